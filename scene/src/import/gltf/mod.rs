//! A glTF document to a model. Nodes, materials, skins, clips, cameras, lights and variants keep their indices.

mod accessors;
mod buffers;
mod clips;
#[cfg(feature = "draco")]
mod draco;
mod forecast;
mod keys;
mod labels;
mod lods;
mod materials;
mod meshes;
#[cfg(feature = "meshopt")]
mod meshopt;
mod morphs;
mod nodes;
mod optics;
mod parse;
mod repair;
mod shared_keys;
mod source;
mod stated_range;
mod subset;
mod textures;
mod vertices;
mod vrm;

use std::collections::{HashMap, HashSet};
use std::fmt::Display;

use rigwork_glb as glb;

use self::accessors::Accessors;
use self::labels::{add_inner, extras, extras_except, label, text};
use super::Context;
use crate::extras::Label;
use crate::model::source::Source;
use crate::{Error, ErrorKind, ModelBuilder, Result, Warning, WarningKind};

/// One document on its way into a builder.
struct Importer<'i, 'c> {
    document: &'i glb::Document<'i>,
    accessors: &'i Accessors<'i>,
    context: &'i mut Context<'c>,
    builder: ModelBuilder,
    source: Source,
    /// The labels of the views that no accessor or image has yet taken.
    view_labels: HashMap<glb::BufferViewIndex, Label>,
    warned: HashSet<String>,
}

pub(super) fn import(bytes: &[u8], context: &mut Context<'_>) -> Result<ModelBuilder> {
    // Parse it, fetch its buffers, and refuse at once what is past a limit.
    let mut converted_text = String::new();
    let document = &parse::document(bytes, &mut converted_text, context)?;
    let side_files = buffers::read_side_files(document, context)?;
    forecast::check(document, context)?;
    let accessors = &Accessors::new(document, buffers::assemble(document, &side_files, context)?);

    let mut importer = Importer {
        document,
        accessors,
        context,
        builder: ModelBuilder::new(),
        source: Source::default(),
        view_labels: labels::of_views(document),
        warned: HashSet::new(),
    };

    // Meshes ask their materials whether they need tangents, and nodes ask the clips whether they move.
    importer.add_notes();
    importer.add_materials()?;
    importer.add_optics()?;
    importer.add_skins()?;
    let meshes = importer.add_meshes()?;
    importer.add_clips()?;
    importer.add_nodes(&meshes)?;
    importer.add_scenes();
    importer.add_avatar()?;
    importer.join_lods()?;
    if cfg!(feature = "export") {
        importer.keep_source(meshes)?;
        importer.builder.notes.source = importer.source.into();
    }
    Ok(importer.builder)
}

impl Importer<'_, '_> {
    fn add_notes(&mut self) {
        let notes = &mut self.builder.notes;
        notes.copyright = text(&self.document.asset.copyright);
        notes.extensions_used = self.document.extensions_used.iter().map(|name| name.to_string()).collect();
        notes.extras = extras(&self.document.extra);
        notes.asset_extras = extras(&self.document.asset.extra);
    }

    /// Warns at the first place only, since an exporter repeats its habits in every object.
    fn warn(&mut self, kind: WarningKind, place: impl Display, message: impl Into<String>) {
        let message = message.into();
        if !self.warned.contains(&message) {
            self.context.warn(Warning::new(kind, &message).at(place));
            self.warned.insert(message);
        }
    }
}

/// Charges the budget for `count` values of `T`.
fn spend_on<T>(context: &Context<'_>, count: usize) -> Result<()> {
    context.spend((count as u64).saturating_mul(size_of::<T>() as u64))
}

/// Kept JSON text as a tree, or `null` if it is too deep for one.
pub(super) fn json_tree(json: &str) -> rigwork_json::Value {
    crate::asset::foreign::parse(json).unwrap_or_default()
}

/// Not a `From`, which would put the parser's type in this crate's API.
fn glb_error(error: glb::Error) -> Error {
    let kind = match error.kind() {
        glb::ErrorKind::Version | glb::ErrorKind::UnsupportedExtension => ErrorKind::Unsupported,
        glb::ErrorKind::Limit => ErrorKind::Limit,
        _ => ErrorKind::Invalid,
    };
    let converted = Error::new(kind, error.message());
    if error.pointer().is_empty() { converted } else { converted.at(error.pointer()) }
}

fn feature_needed(extension: &str, feature: &str) -> Error {
    let message = format!("{extension} needs the `{feature}` feature of rigwork-scene, or a file exported without it");
    Error::new(ErrorKind::Unsupported, message)
}
