//! What batching takes and gives.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::Windows;
use crate::{MaterialId, MeshId};

/// What changes how parts are batched.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BatchOptions {
    /// Treats blended materials as opaque ones.
    pub blend_as_opaque: bool,
    /// Keeps levels of detail apart even where they draw the same mesh.
    pub split_levels: bool,
    /// Tells parts apart, for `Batcher::write_ids`.
    #[doc(hidden)]
    pub ids: bool,
}

/// When a batch is drawn. Phases compare in the order of drawing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Phase {
    /// It hides what is behind it.
    Opaque,
    /// It discards fragments, so it waits until the depth buffer rejects the most.
    Masked,
    /// It is mixed with what is behind it.
    Blended,
}

/// One instanced draw in each pass where its range of items is not empty.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Batch {
    /// When it is drawn. Shadows need no order, so blended parts cast theirs from batches with nothing `visible`.
    pub phase: Phase,
    /// An index into [`Batcher::models`](crate::Batcher::models).
    pub model: usize,
    /// One of that model's meshes.
    pub mesh: MeshId,
    /// One of that model's materials.
    pub material: MaterialId,
    /// Whether the mesh is skinned, not placed by one matrix.
    pub skinned: bool,
    /// Whether its front faces are clockwise.
    pub mirrored: bool,
    /// The level of detail with [`BatchOptions::split_levels`], and otherwise zero.
    pub level: usize,
    /// Which part of each buffer its items count from.
    pub windows: Windows,
    /// Whether any of its items has paint.
    pub painted: bool,
    /// Whether it must dither by each record's [`fade`](crate::Record::fade).
    pub fading: bool,
    /// The items in view.
    pub visible: Range<u32>,
    /// The items that cast shadows.
    pub casters: Range<u32>,
}

/// One copy of one part of one instance. Each index counts from the start of the batch's window of its buffer.
///
/// For a model whose materials name [shaders](crate::Material::shader), `matrix` and `weights` count from those of the
/// [`Record`](crate::Record) instead.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Item {
    /// The instance's record.
    pub record: u32,
    /// The matrix that places a rigid mesh in model space, or that of a skin's first joint.
    pub matrix: u32,
    /// The weight of the mesh's first morph target.
    pub weights: u32,
    /// The colour of its first vertex, or [`NO_PAINT`](Self::NO_PAINT).
    pub paint: u32,
}

impl Item {
    /// The mesh keeps its own colours.
    pub const NO_PAINT: u32 = u32::MAX;
}

/// How long a frame's first buffers must be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct GroupRoom {
    /// The number of records. Each instance of the scene has a place, drawn or not.
    pub records: usize,
    /// The number of palette matrices.
    pub matrices: usize,
    /// The number of morph weights.
    pub weights: usize,
}

/// How long a frame's last buffers must be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct ItemRoom {
    /// The number of items.
    pub items: usize,
    /// The number of paint colours.
    pub paint: usize,
}
