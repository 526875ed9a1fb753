//! One load by each side, to vertex arrays, keys and decoded images.

use std::path::Path;

use gltf::animation::util::ReadOutputs;
use rigwork_scene::{Loader, Model};

/// What both sides must agree on.
#[derive(Debug, Default, PartialEq)]
pub struct Totals {
    corners: usize,
    /// The wrapping sum of the bits of every distinct vertex position, which depends on no order.
    position_bits: u32,
    key_values: usize,
    pixels: u64,
}

/// A peer's result: what an engine would copy out of it.
#[derive(Debug, Default)]
pub struct Arrays {
    positions: Vec<Vec<f32>>,
    indices: Vec<Vec<u32>>,
    attributes: Vec<Vec<f32>>,
    joints: Vec<Vec<[u16; 4]>>,
    keys: Vec<Vec<f32>>,
    images: Vec<gltf::image::Data>,
}

/// Loads with Rigwork.
///
/// # Panics
/// When the file is refused.
pub fn with_rigwork(path: &Path) -> Model {
    Loader::new().decode_images(true).load(path).expect("the input is valid")
}

/// The library that [`with_peer`] uses for this file.
pub fn peer_name(path: &Path) -> &'static str {
    if path.extension() == Some("obj".as_ref()) { "tobj" } else { "gltf" }
}

/// Loads with tobj or the gltf crate.
///
/// # Panics
/// When the file is refused.
pub fn with_peer(path: &Path) -> Arrays {
    let mut arrays = Arrays::default();
    if peer_name(path) == "tobj" {
        for tobj::Model { mesh, .. } in tobj::load_obj(path, &tobj::GPU_LOAD_OPTIONS).expect("the input is valid").0 {
            arrays.positions.push(mesh.positions);
            arrays.indices.push(mesh.indices);
            arrays.attributes.extend([mesh.normals, mesh.texcoords]);
        }
    } else {
        let (document, buffers, images) = gltf::import(path).expect("the input is valid");
        arrays.images = images;
        arrays.read_gltf(&document, &buffers);
    }
    arrays
}

fn flat<const N: usize>(vectors: impl Iterator<Item = [f32; N]>) -> Vec<f32> {
    vectors.collect::<Vec<_>>().into_flattened()
}

impl Arrays {
    fn read_gltf(&mut self, document: &gltf::Document, buffers: &[gltf::buffer::Data]) {
        let data = |buffer: gltf::Buffer<'_>| Some(&buffers[buffer.index()].0[..]);
        for primitive in document.meshes().flat_map(|mesh| mesh.primitives()) {
            let reader = primitive.reader(data);
            self.positions.extend(reader.read_positions().map(flat));
            self.indices.extend(reader.read_indices().map(|indices| indices.into_u32().collect()));
            self.attributes.extend(reader.read_normals().map(flat));
            self.attributes.extend(reader.read_tex_coords(0).map(|uvs| flat(uvs.into_f32())));
            self.attributes.extend(reader.read_weights(0).map(|weights| flat(weights.into_f32())));
            self.joints.extend(reader.read_joints(0).map(|joints| joints.into_u16().collect()));
        }
        for channel in document.animations().flat_map(|animation| animation.channels()) {
            let reader = channel.reader(data);
            self.attributes.extend(reader.read_inputs().map(Iterator::collect));
            self.keys.extend(reader.read_outputs().map(|outputs| match outputs {
                ReadOutputs::Translations(vectors) | ReadOutputs::Scales(vectors) => flat(vectors),
                ReadOutputs::Rotations(rotations) => flat(rotations.into_f32()),
                ReadOutputs::MorphTargetWeights(weights) => weights.into_f32().collect(),
            }));
        }
    }

    /// To compare with [`totals`].
    pub fn totals(&self) -> Totals {
        Totals {
            corners: self.indices.iter().map(Vec::len).sum(),
            position_bits: sum_of_bits(self.positions.iter().flatten()),
            key_values: self.keys.iter().map(Vec::len).sum(),
            pixels: self.images.iter().map(|image| u64::from(image.width) * u64::from(image.height)).sum(),
        }
    }
}

/// To compare with [`Arrays::totals`].
pub fn totals(model: &Model) -> Totals {
    let assets = model.assets();
    let geometries = || assets.meshes().iter().filter_map(|mesh| mesh.geometry().ok());
    let pixels = assets.images().iter().filter_map(|image| image.pixels().ok());
    Totals {
        corners: geometries().map(|geometry| geometry.corner_count()).sum(),
        position_bits: sum_of_bits(geometries().flat_map(|geometry| geometry.positions.as_flattened())),
        key_values: assets.clips().iter().flat_map(|clip| &clip.channels).map(|channel| channel.values.len()).sum(),
        pixels: pixels.map(|pixels| pixels.rgba().len() as u64 / 4).sum(),
    }
}

fn sum_of_bits<'a>(values: impl Iterator<Item = &'a f32>) -> u32 {
    values.fold(0, |sum, value| sum.wrapping_add(value.to_bits()))
}
