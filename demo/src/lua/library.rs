//! What a script has loaded. Each file is read once, however many models it goes into.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use glam::Vec3;
use rigwork_scene::{Model, shapes};

use super::asset::{Asset, SharedAsset};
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
    asset: SharedAsset,
    /// The formats that its file is known to load as.
    formats: Vec<Format>,
}

#[derive(Default)]
pub struct Library(HashMap<Key, Entry>);

impl Library {
    pub fn asset(&mut self, source: &Source, flags: &LoadingFlags) -> Result<SharedAsset> {
        let (key, format) = match source {
            Source::File(path, format) => (Key::File(path.canonicalize().unwrap_or_else(|_| path.clone())), *format),
            Source::Character => (Key::Character, Format::Any),
            Source::Box(size) => (Key::Box(size.to_array().map(f32::to_bits)), Format::Any),
        };
        if let Some(entry) = self.0.get(&key).filter(|entry| format == Format::Any || entry.formats.contains(&format)) {
            return Ok(entry.asset.clone());
        }
        let asset = match source {
            Source::File(path, format) => Asset::share(read(path, *format, flags)?),
            Source::Character => Asset::share(rigwork::character()),
            Source::Box(size) => Asset::of_geometry(shapes::cuboid(*size), "Box")?,
        };
        let entry = self.0.entry(key).or_insert_with(|| {
            output::warn(asset.borrow().model.warnings());
            Entry { asset, formats: Vec::new() }
        });
        entry.formats.push(format);
        Ok(entry.asset.clone())
    }
}

fn read(path: &Path, format: Format, flags: &LoadingFlags) -> Result<Model> {
    flags.load_as(path, |loader, path| match format {
        Format::Any => loader.load(path),
        Format::Obj => loader.load_obj(path),
        Format::Gltf => loader.load_gltf(path),
    })
}
