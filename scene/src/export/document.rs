//! The glTF document as it is being written, and its top level.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt::Display;

use rigwork_json::{ObjectWriter, Raw, Style, write_object};

use super::arrays::Arrays;
use super::buffer::Buffer;
use super::extras::{Additions, Extensions};
use super::meshes::Primitive;
use super::textures::Textures;
use crate::{ChannelTarget, MaterialId, Model, Stamp, Warning, WarningKind};

/// The compact text of one object.
pub(super) fn object(members: impl FnOnce(&mut ObjectWriter<'_>)) -> String {
    write_object(Style::Compact, members)
}

/// `None` for a value that glTF assumes anyway.
pub(super) fn unless<T: PartialEq>(value: T, default: T) -> Option<T> {
    (value != default).then_some(value)
}

/// One of the document's arrays, with each entry as JSON text.
#[derive(Default)]
pub(super) struct Table(Vec<String>);

impl Table {
    pub fn push(&mut self, entry: String) -> usize {
        self.0.push(entry);
        self.0.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// glTF allows no empty array.
    pub fn write(&self, parent: &mut ObjectWriter<'_>, key: &str) {
        if !self.is_empty() {
            parent.values(key, self.0.iter().map(|entry| Raw(entry)));
        }
    }
}

/// Hash maps here only answer look-ups. Whatever decides the order of the output is ordered.
pub(super) struct Document<'a> {
    pub model: &'a Model,
    pub buffer: Buffer,
    pub extensions: Extensions,
    pub textures: Textures,
    pub tables: Tables,
    pub written_arrays: HashMap<Stamp, Arrays>,
    /// The accessors of each node's copies, which all its levels and helpers share.
    pub written_copies: HashMap<crate::NodeId, [usize; 3]>,
    pub written_meshes: HashMap<Vec<Primitive<'a>>, usize>,
    /// The materials of primitives that have no tangents.
    pub lacking_tangents: HashSet<MaterialId>,
    /// The most UV sets that any mesh has.
    pub uv_set_count: usize,
    pub warnings: Vec<Warning>,
    warned: HashSet<(String, String)>,
    animated_pointers: BTreeSet<&'a str>,
}

#[derive(Default)]
pub(super) struct Tables {
    pub scenes: Table,
    pub nodes: Table,
    pub meshes: Table,
    pub skins: Table,
    pub materials: Table,
    pub animations: Table,
    pub cameras: Table,
    pub lights: Table,
}

impl<'a> Document<'a> {
    pub fn new(model: &'a Model, refused_extensions: BTreeSet<String>) -> Self {
        let assets = model.assets();
        let channels = assets.clips().iter().flat_map(|clip| &clip.channels);
        let pointers = channels.filter_map(|channel| match &channel.target {
            ChannelTarget::Pointer(pointer) => Some(pointer.as_str()),
            ChannelTarget::Node { .. } => None,
        });
        let geometries = assets.meshes().iter().filter_map(|mesh| mesh.geometry().ok());
        Self {
            model,
            buffer: Buffer::default(),
            extensions: Extensions::new(refused_extensions),
            textures: Textures::default(),
            tables: Tables::default(),
            written_arrays: HashMap::new(),
            written_copies: HashMap::new(),
            written_meshes: HashMap::new(),
            lacking_tangents: HashSet::new(),
            uv_set_count: geometries.map(|geometry| geometry.uv_sets.len()).max().unwrap_or(0),
            warnings: Vec::new(),
            warned: HashSet::new(),
            animated_pointers: pointers.collect(),
        }
    }

    pub fn warn(&mut self, kind: WarningKind, place: impl Display, message: impl Into<String>) {
        let (place, message) = (place.to_string(), message.into());
        if self.warned.insert((place.clone(), message.clone())) {
            self.warnings.push(Warning::new(kind, message).at(place));
        }
    }

    /// `value` within what glTF allows, with a warning if it was not. NaN becomes `low`.
    pub fn clamp(&mut self, place: impl Display, what: &str, value: f32, [low, high]: [f32; 2]) -> f32 {
        let clamped = value.max(low).min(high);
        if clamped != value {
            self.warn(WarningKind::Repaired, place, format!("its {what} was brought into the range that glTF allows"));
        }
        clamped
    }

    /// Whether a pointer channel drives a member of the object at `path`, which must then be written even if it
    /// holds only defaults.
    pub fn is_animated(&self, path: impl Display) -> bool {
        if self.animated_pointers.is_empty() {
            return false;
        }
        let prefix = format!("{path}/");
        self.animated_pointers.range(prefix.as_str()..).next().is_some_and(|pointer| pointer.starts_with(&prefix))
    }

    pub fn finish(&mut self) -> String {
        let model = self.model;
        object(|root| {
            root.object("asset", |asset| {
                asset.member("version", "2.0").member("generator", "Rigwork");
                asset.optional("copyright", unless(model.copyright(), ""));
                self.write_extras(asset, model.asset_extras(), "asset", Additions::default());
            });
            let additions = self.root_extensions();
            self.write_extras(root, model.extras(), "model", additions);
            self.extensions.write(root);

            let tables = &self.tables;
            root.optional("scene", (!tables.scenes.is_empty()).then(|| model.chosen_scene().unwrap_or(0)));
            tables.scenes.write(root, "scenes");
            tables.nodes.write(root, "nodes");
            tables.meshes.write(root, "meshes");
            tables.skins.write(root, "skins");
            tables.animations.write(root, "animations");
            tables.cameras.write(root, "cameras");
            tables.materials.write(root, "materials");
            self.textures.write(root);
            self.buffer.write(root);
        })
    }

    fn root_extensions(&self) -> Additions {
        let mut additions = Additions::default();
        if !self.tables.lights.is_empty() {
            additions.extension("KHR_lights_punctual", |extension| self.tables.lights.write(extension, "lights"));
        }
        let variants = self.model.assets().variants();
        if !variants.is_empty() {
            additions.extension("KHR_materials_variants", |extension| {
                extension.objects("variants", variants, |variant, name| variant.member("name", name).end());
            });
        }
        additions
    }
}
