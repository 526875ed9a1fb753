//! One placed, posable copy of a model.

mod materials;
mod nearest;
mod paint;
mod parameters;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec3;
pub(crate) use materials::MaterialChoice;
pub use paint::Brush;
use paint::Paint;
use parameters::OwnValues;
pub use parameters::{model_has_own_values, write_pointers};

use crate::node::PoseMut;
use crate::shared::Shared;
use crate::{Aabb, Assets, Disposable, Mat3x4, MeshId, NodeId, Nodes, NodesMut, Result, Sphere, Stamp};

/// A bias is kept in sixteen bits, as a count of these parts of one level.
const LOD_BIAS_STEPS: f32 = 256.0;
/// In place of a forced level. This and the next spare the room that an `Option` would take.
const NOT_FORCED: u8 = u8::MAX;
const NO_BOUNDS: Sphere = Sphere { center: Vec3::ZERO, radius: -1.0 };

/// A copy of a [`Model`](crate::Model) with its own placement, nodes, morph weights and overrides.
///
/// It shares its model's meshes, materials and images, and keeps them alive. It shares its nodes too until it is
/// edited, so making and cloning one is cheap, and editing one never changes another.
#[derive(Debug, Clone)]
#[repr(C)]
pub struct ModelInstance {
    // It fills two cache lines. A move touches only the first.
    placement: Mat3x4,
    user_id: u32,
    lod_bias: i16,
    forced_lod: u8,
    casts_shadow: bool,
    overrides: Option<Arc<Overrides>>,
    shared: Arc<Shared>,
    nodes: Nodes,
    tint: [f32; 4],
    animated_bounds: Sphere,
    /// Negative when there is none.
    animated_radius: f32,
}

/// What few instances set.
#[derive(Debug, Clone, Default)]
struct Overrides {
    /// `None` while every part has its default material.
    materials: Option<Arc<MaterialChoice>>,
    paint: BTreeMap<(NodeId, MeshId), Paint>,
    user_data: [f32; 4],
    layers: Option<u32>,
    values: OwnValues,
}

impl ModelInstance {
    pub(crate) fn new(shared: Arc<Shared>, nodes: Nodes) -> Self {
        Self {
            placement: Mat3x4::IDENTITY,
            shared,
            nodes,
            overrides: None,
            tint: [1.0; 4],
            animated_bounds: NO_BOUNDS,
            animated_radius: NO_BOUNDS.radius,
            user_id: 0,
            lod_bias: 0,
            forced_lod: NOT_FORCED,
            casts_shadow: true,
        }
    }

    /// Moved to `position`.
    #[must_use]
    pub fn at(mut self, position: Vec3) -> Self {
        self.set_position(position);
        self
    }

    /// With this placement.
    #[must_use]
    pub fn with_placement(mut self, placement: impl Into<Mat3x4>) -> Self {
        self.set_placement(placement);
        self
    }

    /// The transform from model space to the world.
    #[inline]
    pub fn placement(&self) -> &Mat3x4 {
        &self.placement
    }

    /// Sets the transform from model space to the world, whatever the number of nodes, in constant time.
    #[inline]
    pub fn set_placement(&mut self, placement: impl Into<Mat3x4>) {
        self.placement = placement.into();
    }

    /// Moves it, keeping its rotation and scale.
    pub fn set_position(&mut self, position: Vec3) {
        self.placement = Mat3x4::from_linear_translation(self.placement.linear(), position);
    }

    /// Its nodes. Their globals are in model space.
    #[inline]
    pub fn nodes(&self) -> &Nodes {
        &self.nodes
    }

    /// Edits its nodes.
    pub fn nodes_mut(&mut self) -> NodesMut<'_> {
        NodesMut::new(&mut self.nodes, &self.shared.assets, Some(&self.shared.topologies))
    }

    /// Its model's [`key`](crate::Model::key).
    #[inline]
    pub fn model_key(&self) -> Stamp {
        self.shared.key
    }

    /// Its model's assets as they are now. This takes a short lock, so hold on to the result within a frame.
    pub fn assets(&self) -> Arc<Assets> {
        self.shared.assets()
    }

    /// A world-space box that holds it as its nodes stand. Around skinned and morphed meshes it is not tight.
    pub fn bounds(&self) -> Aabb {
        self.model_bounds().transformed(&self.placement)
    }

    /// As [`bounds`](Self::bounds), in model space.
    pub fn model_bounds(&self) -> Aabb {
        self.nodes.bounds(&self.assets())
    }

    /// See [`set_animated_bounds`](Self::set_animated_bounds).
    #[inline]
    pub fn animated_bounds(&self) -> Option<Sphere> {
        (self.animated_bounds.radius >= 0.0).then_some(self.animated_bounds)
    }

    /// Says that an animator poses this instance through [`PoseTargets`](crate::PoseTargets), and never outside the
    /// model-space sphere `bounds`. It is then culled by that sphere, and a renderer asks for its pose each frame
    /// that it is drawn. With `None` it is drawn as its nodes stand.
    #[inline]
    pub fn set_animated_bounds(&mut self, bounds: Option<Sphere>) {
        self.animated_bounds = bounds.unwrap_or(NO_BOUNDS);
    }

    /// See [`set_animated_radius`](Self::set_animated_radius).
    #[inline]
    pub fn animated_radius(&self) -> Option<f32> {
        (self.animated_radius >= 0.0).then_some(self.animated_radius)
    }

    /// Says how large it is as animated: the radius of the sphere around its model-space box in a typical pose. While
    /// it has [animated bounds](Self::set_animated_bounds), which are too loose for that, its level of detail is picked
    /// by this. With `None` it is picked by the size of its nodes as they stand.
    #[inline]
    pub fn set_animated_radius(&mut self, radius: Option<f32>) {
        self.animated_radius = radius.unwrap_or(NO_BOUNDS.radius);
    }

    /// Linear RGBA.
    #[inline]
    pub fn tint(&self) -> [f32; 4] {
        self.tint
    }

    /// Sets the linear RGBA colour that multiplies its base colours, or that fills a material's
    /// [tint mask](crate::TextureSlot::TintMask). It splits no batch.
    pub fn set_tint(&mut self, tint: [f32; 4]) {
        self.tint = tint;
    }

    /// A number of the caller's, which shaders can read.
    #[inline]
    pub fn user_id(&self) -> u32 {
        self.user_id
    }

    /// Sets the [`user_id`](Self::user_id).
    pub fn set_user_id(&mut self, id: u32) {
        self.user_id = id;
    }

    /// Four numbers of the caller's, which shaders can read. They start at zero.
    #[inline]
    pub fn user_data(&self) -> [f32; 4] {
        self.overrides.as_ref().map_or([0.0; 4], |overrides| overrides.user_data)
    }

    /// Sets the [`user_data`](Self::user_data).
    pub fn set_user_data(&mut self, data: [f32; 4]) {
        self.overrides_mut().user_data = data;
    }

    /// A bit for each layer that it is in. By default it is in the first alone.
    #[inline]
    pub fn layers(&self) -> u32 {
        self.overrides.as_ref().and_then(|overrides| overrides.layers).unwrap_or(1)
    }

    #[inline]
    pub(crate) fn has_overrides(&self) -> bool {
        self.overrides.is_some()
    }

    /// Shows it, and its shadow, only in the views that have one of these [layers](crate::View::layers).
    pub fn set_layers(&mut self, layers: u32) {
        if layers != self.layers() {
            self.overrides_mut().layers = Some(layers);
        }
    }

    /// Whether it is drawn into shadow maps, as it is by default.
    #[inline]
    pub fn casts_shadow(&self) -> bool {
        self.casts_shadow
    }

    /// Turns its shadow on or off.
    pub fn set_casts_shadow(&mut self, casts_shadow: bool) {
        self.casts_shadow = casts_shadow;
    }

    /// See [`set_lod_bias`](Self::set_lod_bias).
    #[inline]
    pub fn lod_bias(&self) -> f32 {
        f32::from(self.lod_bias) / LOD_BIAS_STEPS
    }

    /// Sets what is added to the view's [bias](crate::LodSettings::bias), to the nearest 1/256. Positive is coarser.
    pub fn set_lod_bias(&mut self, bias: f32) {
        self.lod_bias = (bias * LOD_BIAS_STEPS).round() as i16;
    }

    /// See [`set_forced_lod`](Self::set_forced_lod).
    #[inline]
    pub fn forced_lod(&self) -> Option<usize> {
        (self.forced_lod != NOT_FORCED).then_some(self.forced_lod.into())
    }

    /// Whether it has a bias or a forced level.
    #[inline]
    pub(crate) fn adjusts_lod(&self) -> bool {
        (self.lod_bias != 0) | (self.forced_lod != NOT_FORCED)
    }

    /// Draws it at one level of detail, up to 254, whatever its size and the view's settings. A level past its last
    /// gives the last.
    pub fn set_forced_lod(&mut self, level: Option<usize>) {
        self.forced_lod = level.map_or(NOT_FORCED, |level| level.min(usize::from(NOT_FORCED) - 1) as u8);
    }

    /// As [`Model::manage`](crate::Model::manage) on its model.
    ///
    /// # Errors
    /// When the model was disposed.
    pub fn manage(&self, disposable: impl Disposable) -> Result<()> {
        self.shared.manage(Box::new(disposable))
    }

    /// Whether its model was disposed.
    #[inline]
    pub fn is_disposed(&self) -> bool {
        self.shared.is_disposed()
    }

    pub(crate) fn shared(&self) -> &Arc<Shared> {
        &self.shared
    }

    fn overrides_mut(&mut self) -> &mut Overrides {
        Arc::make_mut(self.overrides.get_or_insert_default())
    }
}

/// Opens the instance's pose for one that was computed elsewhere. Unlike [`NodesMut`], it recomputes nothing.
#[inline]
pub fn write_pose(instance: &mut ModelInstance) -> PoseMut<'_> {
    instance.nodes.write_pose()
}
