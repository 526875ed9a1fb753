//! Loading: side files, limits, images, OBJ and the Recoil profile.
#![cfg(all(feature = "obj", feature = "png"))]

mod disk;
mod images;
#[cfg(feature = "ktx2")]
mod ktx;
mod loader;
mod mtl;
mod obj;
mod properties;
#[cfg(feature = "recoil")]
mod recoil;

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
