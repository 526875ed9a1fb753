//! The models that a script has loaded. Each file is read once, however many instances it gives.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use glam::Vec3;
use rigwork_anim::Rig;
use rigwork_scene::{Material, Mesh, Model, ModelBuilder, ModelInstance, Node, NodePart, shapes};

use crate::flags::LoadingFlags;
use crate::{Result, output};

/// What a script asks to load.
pub enum Source {
    File(PathBuf, Format),
    Character,
    /// Of this size, around the origin.
    Box(Vec3),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Any,
    Obj,
    Gltf,
}

#[derive(PartialEq, Eq, Hash)]
enum Key {
    File(PathBuf),
    Character,
    Box([u32; 3]),
}

struct Entry {
    model: Model,
    rig: Rig,
    /// The formats that its file is known to load as.
    formats: Vec<Format>,
}

#[derive(Default)]
pub struct Library(HashMap<Key, Entry>);

impl Library {
    pub fn instance(&mut self, source: &Source, flags: &LoadingFlags) -> Result<(ModelInstance, Rig)> {
        let (key, format) = match source {
            Source::File(path, format) => (Key::File(path.canonicalize().unwrap_or_else(|_| path.clone())), *format),
            Source::Character => (Key::Character, Format::Any),
            Source::Box(size) => (Key::Box(size.to_array().map(f32::to_bits)), Format::Any),
        };
        if let Some(entry) = self.0.get(&key).filter(|entry| format == Format::Any || entry.formats.contains(&format)) {
            return Ok((entry.model.instance(), entry.rig.clone()));
        }
        let model = match source {
            Source::File(path, format) => read(path, *format, flags)?,
            Source::Character => rigwork::character(),
            Source::Box(size) => block(*size)?,
        };
        let entry = self.0.entry(key).or_insert_with(|| {
            output::warn(model.warnings());
            Entry { rig: Rig::new(&model), model, formats: Vec::new() }
        });
        entry.formats.push(format);
        Ok((entry.model.instance(), entry.rig.clone()))
    }
}

fn read(path: &Path, format: Format, flags: &LoadingFlags) -> Result<Model> {
    flags.load_as(path, |loader, path| match format {
        Format::Any => loader.load(path),
        Format::Obj => loader.load_obj(path),
        Format::Gltf => loader.load_gltf(path),
    })
}

fn block(size: Vec3) -> Result<Model> {
    let mut builder = ModelBuilder::new();
    let part =
        NodePart::new(builder.add_mesh(Mesh::new(shapes::cuboid(size))?), builder.add_material(Material::new("box")));
    builder.add_node(Node::new("Box").with_part(part));
    Ok(builder.build()?)
}
