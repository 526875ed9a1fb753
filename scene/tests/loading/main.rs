//! Loading: side files, limits, images, OBJ, FBX, BVH, VRM and the Recoil profile.
#![cfg(all(feature = "obj", feature = "png"))]

#[cfg(feature = "bvh")]
mod bvh;
mod disk;
#[cfg(feature = "fbx")]
mod fbx;
mod images;
#[cfg(feature = "ktx2")]
mod ktx;
mod loader;
mod mtl;
mod obj;
mod properties;
#[cfg(feature = "recoil")]
mod recoil;
#[cfg(feature = "gltf")]
mod vrm;

use rigwork_scene::{Geometry, Loader, Material, MemoryResolver, Model, Pixels, Result, TextureSlot};

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";

/// Loads the first of `files`, and checks the model's invariants.
fn load_with(loader: Loader, files: &[(&str, &[u8])]) -> Result<Model> {
    let resolver = files.iter().fold(MemoryResolver::new(), |resolver, &(path, bytes)| resolver.with_file(path, bytes));
    checked(loader.resolver(resolver).load(files[0].0))
}

fn checked(model: Result<Model>) -> Result<Model> {
    model.inspect(|model| model.validate().unwrap())
}

#[track_caller]
fn load_obj(text: &str) -> Model {
    load_with(Loader::new(), &[("model.obj", text.as_bytes())]).unwrap()
}

/// An OBJ file of one triangle with the material `paint`.
fn painted_triangle(library: &str) -> String {
    format!("mtllib {library}\n{TRIANGLE}vt 0 0\nvt 1 0\nvt 0 1\nusemtl paint\nf 1/1 2/2 3/3\n")
}

/// Cuts `file` at every `step`th length, and damages every `step`th byte. Each result is an error or a sound model.
#[cfg(any(feature = "bvh", feature = "fbx"))]
fn survives_damage(file: &[u8], step: usize) {
    for at in (0..file.len()).step_by(step) {
        let mut damaged = file.to_vec();
        damaged[at] = b"9-}{ .e\n"[at % 8];
        for bytes in [&file[..at], &damaged] {
            if let Err(error) = load_with(Loader::new(), &[("damaged", bytes)]) {
                assert_eq!(error.file(), Some("damaged"));
            }
        }
    }
}

/// The keys of a node's property in the first clip, as times and values.
#[cfg(any(feature = "bvh", feature = "fbx"))]
#[track_caller]
fn keys<'a>(model: &'a Model, name: &str, property: rigwork_scene::Property) -> (&'a [f32], &'a [f32]) {
    let target = rigwork_scene::ChannelTarget::Node { node: model.nodes().find(name).unwrap(), property };
    let channel = model.assets().clips()[0].channels.iter().find(|channel| channel.target == target).unwrap();
    (&channel.times, &channel.values)
}

#[cfg(any(feature = "gltf", feature = "fbx"))]
#[track_caller]
fn assert_near(actual: &[f32], expected: &[f32]) {
    let is_near = actual.len() == expected.len() && actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5);
    assert!(is_near, "{actual:?} is not {expected:?}");
}

fn warnings(model: &Model) -> Vec<String> {
    model.warnings().iter().map(ToString::to_string).collect()
}

fn geometry(model: &Model, mesh: usize) -> &Geometry {
    model.assets().meshes()[mesh].geometry().unwrap()
}

fn material(model: &Model) -> &Material {
    &model.assets().materials()[0]
}

/// The pixels in a slot of the first material.
#[track_caller]
fn map(model: &Model, slot: TextureSlot) -> &[[u8; 4]] {
    let pixels: &Pixels =
        model.assets().images()[material(model).texture(slot).unwrap().image.index()].pixels().unwrap();
    pixels.rgba().as_chunks().0
}

fn png(width: usize, pixels: &[[u8; 4]]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, (pixels.len() / width) as u32);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_image_data(pixels.as_flattened()).unwrap();
    bytes
}
