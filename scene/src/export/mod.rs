//! Writes a model as one self-contained, valid GLB.
//!
//! A `Document` holds the file as it grows: JSON text in tables, and bytes in a buffer. Each module here adds one kind
//! of glTF object to it, in the order that `Document::write_chunks` gives. Two rules decide most of what they do:
//!
//! - What came from a glTF file keeps its index, because an extension that Rigwork does not know may name it.
//! - Where a model allows more than glTF does, the output is mended, with a warning if that shows.

mod arrays;
mod buffer;
mod cameras;
mod chunk;
mod clips;
#[cfg(feature = "compress")]
mod compress;
mod elements;
mod extras;
pub(crate) mod file;
mod glb;
mod hierarchy;
mod images;
mod keys;
mod materials;
mod mending;
mod meshes;
mod moves;
mod nodes;
mod packing;
mod part_sets;
mod scenes;
mod shear;
mod table;
mod textures;
mod written_levels;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt::Display;

use self::arrays::Arrays;
use self::buffer::Buffer;
use self::chunk::MESHOPT;
#[cfg(feature = "compress")]
pub use self::compress::Compression;
use self::extras::{Additions, Extensions, Refusals};
pub use self::glb::Glb;
use self::hierarchy::Hierarchy;
use self::images::Images;
use self::meshes::Meshes;
use self::moves::Moves;
use self::packing::Packing;
use self::table::{Table, object, unless};
use self::textures::Textures;
use crate::asset::foreign::is_foreign;
use crate::model::source::{Source, SourceView};
use crate::{Channel, ChannelTarget, MaterialId, Model, NodeId, Result, Stamp, VariantId, Warning, WarningKind};

/// Hash maps here only answer look-ups. Whatever decides the order of the output is ordered.
struct Document<'a> {
    model: &'a Model,
    source: &'a Source,
    packing: &'a Packing,
    buffer: Buffer<'a>,
    moves: Moves,
    images: Images,
    extensions: Extensions,
    textures: Textures,
    tables: Tables,
    /// By the stamp of the mesh that owns the vertices.
    written_arrays: HashMap<Stamp, Arrays>,
    /// The accessors of each node's copies, which all its levels and helpers share.
    written_copies: HashMap<NodeId, Vec<(String, usize)>>,
    meshes: Meshes<'a>,
    /// The material that import made up, if a reader would make up the same.
    implied_material: Option<MaterialId>,
    /// The materials of primitives that have no tangents.
    lacking_tangents: HashSet<MaterialId>,
    /// The most UV sets that any mesh has.
    uv_set_count: usize,
    warnings: Vec<Warning>,
    warned: HashSet<(String, String)>,
    animated_pointers: BTreeSet<&'a str>,
}

#[derive(Default)]
struct Tables {
    scenes: Table,
    nodes: Table,
    skins: Table,
    materials: Table,
    animations: Table,
    cameras: Table,
    lights: Table,
}

impl<'a> Document<'a> {
    fn new(model: &'a Model, packing: &'a Packing, refused: Refusals) -> Self {
        let assets = model.assets();
        let channels = assets.clips().iter().flat_map(|clip| &clip.channels);
        let pointers = channels.filter_map(|channel| match &channel.target {
            ChannelTarget::Pointer(pointer) => Some(pointer.as_str()),
            ChannelTarget::Node { .. } => None,
        });
        let geometries = assets.meshes().iter().filter_map(|mesh| mesh.vertices().ok());
        Self {
            model,
            source: &model.notes.source,
            packing,
            buffer: Buffer::new(!packing.is_exact()),
            moves: Moves::default(),
            images: Images::default(),
            extensions: Extensions { refused, ..Extensions::default() },
            implied_material: implied_material(model),
            textures: Textures::default(),
            tables: Tables::default(),
            written_arrays: HashMap::new(),
            written_copies: HashMap::new(),
            meshes: Meshes::default(),
            lacking_tangents: HashSet::new(),
            uv_set_count: geometries.map(|geometry| geometry.uv_sets.len()).max().unwrap_or(0),
            warnings: Vec::new(),
            warned: HashSet::new(),
            animated_pointers: pointers.collect(),
        }
    }

    /// Returns the JSON and the binary chunk.
    fn write_chunks(&mut self) -> Result<(String, Vec<u8>)> {
        // Plan first: no extension can be judged before it is known which indices have moved.
        let mut hierarchy = Hierarchy::new(self.model, &mut self.moves)?;
        self.note_lost_skins();
        self.plan_meshes(&hierarchy);

        // Reserve the indices of accessors and views, before anything else can take them.
        self.hold_source_storage();

        // Skins and scenes may add helper nodes, and the stand-ins for levels of detail must be the last.
        let skins = self.add_skins(&mut hierarchy);
        self.add_scenes(&mut hierarchy);
        hierarchy.add_stand_ins();

        // The file's meshes keep their indices, and nodes add any others.
        self.add_source_meshes()?;
        self.add_nodes(&hierarchy, &skins)?;

        // What a material may have depends on its meshes' tangents.
        self.add_materials()?;
        self.add_cameras_and_lights();

        // A clip may point only into extensions that are written, so clips come last.
        self.foresee_root_extensions();
        self.add_clips(&hierarchy)?;
        self.finish()
    }

    /// Each warning is given once for each place.
    fn warn(&mut self, kind: WarningKind, place: impl Display, message: impl Into<String>) {
        let place = place.to_string();
        let message = message.into();
        if self.warned.insert((place.clone(), message.clone())) {
            self.warnings.push(Warning::new(kind, message).at(place));
        }
    }

    /// `value` within what glTF allows, with a warning if it was not. NaN becomes `low`.
    fn clamp(&mut self, place: impl Display, what: &str, value: f32, [low, high]: [f32; 2]) -> f32 {
        let clamped = value.max(low).min(high);
        if clamped != value {
            self.warn(WarningKind::Repaired, place, format!("its {what} was brought into the range that glTF allows"));
        }
        clamped
    }

    /// Whether a pointer channel drives a member of the object at `path`, which must then be written even if it
    /// holds only defaults.
    fn is_animated(&self, path: impl Display) -> bool {
        if self.animated_pointers.is_empty() {
            return false;
        }
        let prefix = format!("{path}/");
        self.animated_pointers.range(prefix.as_str()..).next().is_some_and(|pointer| pointer.starts_with(&prefix))
    }

    /// Gives the accessors and views that an extension may name the indices that they had.
    fn hold_source_storage(&mut self) {
        let source = self.source;
        for SourceView { index, label, bytes } in &source.views {
            let label = self.label_text(label, format_args!("/bufferViews/{index}"));
            self.buffer.hold_view(*index, bytes, label);
        }
        for (index, accessor) in &source.accessors {
            let notes = self.accessor_notes(&accessor.label, format_args!("/accessors/{index}"));
            self.buffer.hold_accessor(*index, accessor, notes);
        }
    }

    /// Lays out the buffer, and writes the top level around the tables.
    fn finish(&mut self) -> Result<(String, Vec<u8>)> {
        let model = self.model;
        let chunk = std::mem::take(&mut self.buffer).finish()?;
        if chunk.decoded_length > 0 {
            self.extensions.need(MESHOPT);
        }
        let buffer_label = self.label_text(&self.source.buffer, "/buffers/0");
        let json = object(|root| {
            root.object("asset", |asset| {
                asset.member("version", "2.0").member("generator", "Rigwork");
                asset.optional("copyright", unless(model.copyright(), ""));
                self.write_extras(asset, model.asset_extras(), "asset", Additions::default());
            });
            let additions = self.root_extensions();
            self.write_extras(root, model.extras(), "model", additions);
            self.extensions.write(root, &self.source.required_extensions);

            let tables = &self.tables;
            root.optional("scene", (!tables.scenes.is_empty()).then(|| model.chosen_scene().unwrap_or(0)));
            tables.scenes.write(root, "scenes");
            tables.nodes.write(root, "nodes");
            self.meshes.table.write(root, "meshes");
            tables.skins.write(root, "skins");
            tables.animations.write(root, "animations");
            tables.cameras.write(root, "cameras");
            tables.materials.write(root, "materials");
            self.textures.write(root);
            self.images.table.write(root, "images");
            chunk.write(root, &buffer_label);
        });
        Ok((json, chunk.bytes))
    }

    /// Notes the foreign extensions of the document as a whole, which are written last and which clips may point into.
    fn foresee_root_extensions(&mut self) {
        let names = self.model.extras().extensions().map(|(name, _)| name);
        let kept = names.filter(|&name| is_foreign(name) && !self.extensions.refused.contains_key(name));
        self.extensions.used.extend(kept.map(str::to_owned));
    }

    fn root_extensions(&mut self) -> Additions {
        let mut additions = Additions::default();
        if !self.tables.lights.is_empty() {
            additions.extension("KHR_lights_punctual", |extension| self.tables.lights.write(extension, "lights"));
        }
        let variants = self.model.assets().variants();
        if !variants.is_empty() {
            additions.extension("KHR_materials_variants", |extension| {
                extension.objects("variants", variants.iter().enumerate(), |variant, (index, name)| {
                    variant.member("name", name);
                    if let Some(extras) = self.source.variant_extras.get(index) {
                        self.write_extras(variant, extras, VariantId::new(index), Additions::default());
                    }
                });
            });
        }
        additions
    }
}

/// The default material, as long as it is unchanged, is still the last, and is not named by a variant or a clip.
fn implied_material(model: &Model) -> Option<MaterialId> {
    let (id, loaded) = model.notes.source.default_material.as_ref()?;
    let assets = model.assets();
    let mut variants = model.nodes().iter().flat_map(|node| node.parts()).flat_map(|part| &part.variants);
    let mut channels = assets.clips().iter().flat_map(|clip| &clip.channels);
    let path = format!("/materials/{}/", id.index());
    let drives_it =
        |channel: &Channel| matches!(&channel.target, ChannelTarget::Pointer(pointer) if pointer.starts_with(&path));
    let is_named = variants.any(|(_, material)| material == id) || channels.any(drives_it);
    let is_last_and_unchanged = assets.materials().get(id.index()..)? == [loaded.clone()];
    (is_last_and_unchanged && !is_named).then_some(*id)
}
