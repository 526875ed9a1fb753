//! What a glTF file held that the model has no place for, and the order in which it held the rest.
//!
//! Import fills this in and export reads it, so that what was not edited comes out as it went in and at the same index.
//! Export checks each record against the model before it trusts it, so no edit has to keep it up to date.
#![cfg_attr(not(all(feature = "gltf", feature = "export")), allow(dead_code))]

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::asset::attribute::Storage;
use crate::extras::Label;
use crate::node::SharedParts;
use crate::{Attribute, Extras, ImageId, Material, MaterialId, Node, NodeId, NodePart, Sampler, Stamp, Texture};

/// Each list is by the file's index. All is empty for a model that was not loaded from glTF.
#[derive(Debug, Clone, Default)]
pub(crate) struct Source {
    pub meshes: Vec<SourceMesh>,
    /// The mesh of each node.
    pub node_meshes: Vec<Option<u32>>,
    pub textures: Vec<SourceTexture>,
    pub samplers: Vec<SourceSampler>,
    pub images: Vec<SourceImage>,
    pub variant_extras: Vec<Extras>,
    pub levels: SourceLevels,
    /// What a node's copies have beside their transforms.
    pub copy_attributes: HashMap<NodeId, Vec<Attribute>>,
    /// The material that import added for primitives that have none.
    pub default_material: Option<(MaterialId, Material)>,
    /// The meshes whose tangents import made.
    pub generated_tangents: HashSet<Stamp>,
    pub required_extensions: Vec<String>,
    /// Whether a foreign extension holds a number that may be an index. No table may then close up.
    pub has_foreign_indices: bool,
    /// The accessors that such a number may name, with their indices.
    pub accessors: Vec<(usize, SourceAccessor)>,
    /// Likewise for the buffer views that nothing else uses.
    pub views: Vec<SourceView>,
    /// Of the first buffer, which in a GLB is the binary chunk.
    pub buffer: Label,
}

#[derive(Debug, Clone)]
pub(crate) struct SourceMesh {
    pub parts: SharedParts,
    pub weights: Vec<f32>,
    pub was_drawn: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct SourceTexture {
    pub label: Label,
    pub sampler: Option<usize>,
    /// Its plain image, and then those of its extensions.
    pub images: Vec<usize>,
    /// What materials got for it.
    pub loaded: Option<Texture>,
    pub was_used: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct SourceSampler {
    pub label: Label,
    pub sampler: Sampler,
    pub states_mag_filter: bool,
    pub states_min_filter: bool,
}

#[derive(Debug, Clone)]
pub(crate) enum SourceImage {
    /// One of the model's, and its stamp as loaded.
    Loaded(ImageId, Stamp),
    /// A fallback, a thumbnail, or any other that nothing draws.
    Kept { label: Label, bytes: Arc<[u8]>, media_type: String },
    /// Loading has warned of it.
    Broken,
    /// Nothing draws it, and it cannot be read.
    Missing,
}

/// `MSFT_lod` as it was written, and what it takes to undo its joining into the nodes' parts.
#[derive(Debug, Clone, Default)]
pub(crate) struct SourceLevels {
    pub chains: Vec<Chain>,
    pub joined: Vec<JoinedNode>,
    /// The stand-ins that were taken off the end of the nodes, from `first_dropped` on, each with its owner.
    pub dropped: Vec<(Node, NodeId)>,
    pub first_dropped: usize,
    /// The model's, as loaded.
    pub screen_sizes: Arc<[f32]>,
}

#[derive(Debug, Clone)]
pub(crate) struct Chain {
    pub owner: NodeId,
    pub stand_ins: Vec<NodeId>,
    /// `MSFT_screencoverage`, as JSON text.
    pub coverage: Option<String>,
}

/// A node before and after its levels were joined.
#[derive(Debug, Clone)]
pub(crate) struct JoinedNode {
    pub id: NodeId,
    pub written_parts: Vec<NodePart>,
    pub joined_parts: Vec<NodePart>,
    pub role: Role,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// It stayed where it was in the tree.
    InTree,
    /// Its parts became a level of this node's.
    BareStandIn(NodeId),
    /// It was a root, and was hung beside this node.
    HungStandIn(NodeId),
}

#[derive(Debug, Clone)]
pub(crate) struct SourceAccessor {
    pub label: Label,
    pub storage: Storage,
    /// Its `type`.
    pub shape: String,
    pub count: usize,
    /// Tightly packed.
    pub bytes: Vec<u8>,
    pub bounds: [Vec<f32>; 2],
}

#[derive(Debug, Clone)]
pub(crate) struct SourceView {
    pub index: usize,
    pub label: Label,
    pub bytes: Arc<[u8]>,
}
