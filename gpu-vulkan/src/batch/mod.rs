//! From a scene to a few instanced draws, with no Vulkan call and no allocation once warm.
//!
//! The work that is done for each instance is one pass that writes its [`InstanceData`] and puts it in a *group* of
//! instances that draw the same things. Everything about parts, materials and winding is then worked out once a group,
//! and a part's [`Item`]s are filled in straight from the group's list of members.
//!
//! A frame calls [`cull`](Batcher::cull), [`group`](Batcher::group), [`poses`](Batcher::poses),
//! [`write_standing_poses`](Batcher::write_standing_poses), [`plan`](Batcher::plan),
//! [`write_items`](Batcher::write_items) and [`end`](Batcher::end). Each step says how much room the next ones need.

mod blend;
mod group;
mod members;
mod models;
mod plan;
mod shortcuts;
mod window;

use std::ops::Range;

use glam::Vec3;
pub use models::FrameModel;
use rigwork_scene::internal::{self, Visible};
use rigwork_scene::{Mat3x4, ModelInstance, PoseTargets, Scene, Sphere, View};
pub use window::{Capacities, Windows};

use self::group::Groups;
use self::plan::Plan;
use crate::error::Result;
pub use crate::layouts::{InstanceData, Item};

/// What changes how parts are batched.
#[derive(Clone, Copy, Debug, Default)]
pub struct BatchOptions {
    /// Treats blended materials as opaque ones.
    pub blend_as_opaque: bool,
    /// Keeps levels of detail apart even where they draw the same mesh.
    pub split_levels: bool,
}

/// What the parts in one draw have in common. Its order is the order of drawing, which keeps state changes few.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BatchKey {
    /// Whether it discards fragments; such batches go last, when the depth buffer rejects the most.
    pub masked: bool,
    /// An index into [`Batcher::models`].
    pub model: u32,
    /// The index of the model's material.
    pub material: u32,
    /// The index of the model's mesh.
    pub mesh: u32,
    /// Whether the mesh is skinned, not placed by one matrix.
    pub skinned: bool,
    /// Whether its front faces are clockwise.
    pub mirrored: bool,
    /// The level of detail, with [`BatchOptions::split_levels`].
    pub level: u16,
    /// Which part of each buffer it reads.
    pub windows: Windows,
}

/// One instanced draw in each pass where its range of items is not empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Batch {
    /// What it draws.
    pub key: BatchKey,
    /// Whether it is blended. Blended batches come last, back to front.
    pub blended: bool,
    /// Whether any of its items has paint.
    pub painted: bool,
    /// Whether any of its items is changing level by dithering.
    pub fading: bool,
    /// The items in view.
    pub visible: Range<u32>,
    /// The items that cast shadows.
    pub casters: Range<u32>,
}

/// The room that a frame's poses take.
#[derive(Clone, Copy, Debug)]
pub struct PoseRoom {
    /// The number of palette matrices.
    pub matrices: usize,
    /// The number of morph weights.
    pub weights: usize,
}

/// The room that a frame's draws take.
#[derive(Clone, Copy, Debug)]
pub struct ItemRoom {
    /// The number of items.
    pub items: usize,
    /// The number of paint colours.
    pub paint: usize,
}

/// The scratch memory and the result of batching.
#[derive(Debug)]
pub struct Batcher {
    capacities: Capacities,
    visible: Vec<Visible>,
    /// Whether culling has grouped all of `visible` already.
    is_grouped: bool,
    /// Where the camera is, and the way that it looks.
    sight: (Vec3, Vec3),
    groups: Groups,
    plan: Plan,
}

impl Batcher {
    /// For a device that binds at most `storage_range` bytes of a storage buffer at a time.
    pub fn new(storage_range: u32) -> Self {
        let capacities = Capacities::new(storage_range);
        Self {
            capacities,
            visible: Vec::new(),
            is_grouped: false,
            sight: Default::default(),
            groups: Groups::new(capacities),
            plan: Plan::new(capacities),
        }
    }

    /// Culls and picks levels as [`internal::cull`] does. Returns the most [`InstanceData`] that the frame needs.
    ///
    /// If `instances` has that much room, it is filled in the same pass, and must be given to [`group`](Self::group) as
    /// it is. Otherwise `group` fills a larger one.
    pub fn cull(
        &mut self,
        scene: &Scene,
        view: &mut View,
        aspect: f32,
        wants_shadow: impl FnMut(&Sphere, bool) -> bool,
        instances: &mut [InstanceData],
    ) -> usize {
        self.sight = (view.eye, view.forward());
        self.groups.clear();
        self.is_grouped = true;
        let mut records = 0;
        internal::cull(view, scene, aspect, wants_shadow, &mut self.visible, |found| {
            records += group::most_records(found);
            // An error comes again in `group`, which reports it.
            self.is_grouped =
                self.is_grouped && records <= instances.len() && self.groups.collect(scene, found, instances).is_ok();
        });
        records
    }

    /// Writes instance data, groups the instances and lays out their poses.
    ///
    /// # Errors
    /// When one instance's pose is larger than a storage binding.
    pub fn group(&mut self, scene: &Scene, instances: &mut [InstanceData]) -> Result<PoseRoom> {
        if !self.is_grouped {
            self.groups.clear();
            self.groups.collect(scene, &self.visible, instances)?;
        }
        self.groups.sort_members();
        Ok(self.groups.room())
    }

    /// What the frame asks an animator for.
    pub fn poses<'a>(
        &'a mut self,
        scene: &'a Scene,
        palettes: &'a mut [Mat3x4],
        weights: &'a mut [f32],
    ) -> PoseTargets<'a> {
        let room = self.groups.room();
        PoseTargets::new(scene, &mut self.groups.requests, &mut palettes[..room.matrices], &mut weights[..room.weights])
    }

    /// Writes the poses of the instances that nobody posed, as their nodes stand.
    pub fn write_standing_poses(&self, scene: &Scene, palettes: &mut [Mat3x4], weights: &mut [f32]) {
        self.groups.write_standing_poses(scene, palettes, weights);
    }

    /// Works out the [`batches`](Self::batches).
    ///
    /// # Errors
    /// When the frame has more items than a draw can count, or one mesh's paint is larger than a storage binding.
    pub fn plan(&mut self, scene: &Scene, palettes: &[Mat3x4], options: BatchOptions) -> Result<ItemRoom> {
        let (eye, forward) = self.sight;
        self.plan.make(&plan::Input { scene, groups: &self.groups, palettes, eye, forward, options })
    }

    /// Writes what the batches' ranges refer to.
    pub fn write_items(&mut self, scene: &Scene, items: &mut [Item], paint: &mut [[u8; 4]]) {
        self.plan.write(scene, &self.groups, items, paint);
    }

    /// Lets go of the models' assets, which an edit would otherwise have to copy.
    pub fn end(&mut self) {
        self.groups.models.end_frame();
    }

    /// The models that the frame draws.
    pub fn models(&self) -> &[FrameModel] {
        &self.groups.models.used
    }

    /// The draws, in order.
    pub fn batches(&self) -> &[Batch] {
        &self.plan.batches
    }

    /// How many items each kind of window holds.
    pub fn capacities(&self) -> Capacities {
        self.capacities
    }

    /// Counts the instances in view at each level of detail.
    pub fn count_visible(&self, by_level: &mut Vec<usize>) {
        self.groups.count_visible(by_level);
    }
}

/// The instance that culling found at `index`.
#[inline]
pub(crate) fn instance_at(scene: &Scene, index: u32) -> &ModelInstance {
    internal::instance_at(scene, index as usize).expect("the scene does not change during a frame")
}
