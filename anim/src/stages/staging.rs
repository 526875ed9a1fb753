//! One character on its way through the stages that work across joints.

use std::ops::BitOr;
use std::slice;

use super::errands::Errands;
use super::patch::Patch;
use super::playlist::{LanePoses, RecentClips};
use super::sample::Sampler;
use crate::SimdPath;
use crate::pose::{Extent, Planes, Property, Selection, SkeletonData, Weights};
use crate::simd::TILE;

/// How much of a pose is wanted. What lies outside is unspecified.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Scope {
    /// Clips are sampled up to here, and the rest pose stands for the remainder.
    pub limit: Extent,
    pub selection: Selection,
}

impl Scope {
    /// The joints at the first `places`, and as many morph weights.
    #[inline]
    pub fn first(places: usize, morph_weights: usize) -> Self {
        Self { limit: Extent::new(places, morph_weights), selection: Selection::ALL }
    }

    #[inline]
    pub fn whole(skeleton: &SkeletonData) -> Self {
        Self { limit: skeleton.whole(), selection: Selection::ALL }
    }
}

impl BitOr for Scope {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self { limit: self.limit.max(other.limit), selection: self.selection | other.selection }
    }
}

/// Memory that the stages share. No result depends on what it holds.
#[derive(Debug, Clone, Default)]
pub(super) struct Scratch {
    patch: Patch,
    recent: RecentClips,
    pub errands: Errands,
    /// How much of each value a layer's clips take.
    pub amounts: Weights,
}

impl Scratch {
    pub fn make_room(&mut self, extent: Extent) {
        self.patch.make_room(extent);
        for property in Property::ALL {
            grow(&mut self.amounts[property], (extent[property] as usize).div_ceil(TILE));
        }
    }

    /// Lends itself to mixing samples into `poses`, but for the amounts, which those may refer to.
    #[inline(always)]
    pub fn lanes<'a>(
        &'a mut self,
        path: SimdPath,
        skeleton: &'a SkeletonData,
        poses: &'a mut [Planes],
        scopes: &'a [Scope],
    ) -> (LanePoses<'a>, &'a Weights) {
        let sampler = Sampler { path, rest: &skeleton.rest, patch: &mut self.patch, errands: &mut self.errands };
        (LanePoses { sampler, recent: &mut self.recent, poses, scopes }, &self.amounts)
    }
}

/// Scratch memory never shrinks, so that it can serve many skeletons.
pub(super) fn grow<T: Clone + Default>(scratch: &mut Vec<T>, len: usize) {
    scratch.resize(len.max(scratch.len()), T::default());
}

/// A pose that stages can be applied to. Its rotations may have any length.
///
/// The clips and masks that it is given must be of its skeleton.
pub(crate) struct Staging<'a> {
    pub(super) path: SimdPath,
    pub(super) skeleton: &'a SkeletonData,
    pub scope: Scope,
    pub(super) pose: &'a mut Planes,
    pub(super) scratch: &'a mut Scratch,
}

impl Staging<'_> {
    /// With its pose in the first lane.
    #[inline(always)]
    pub(super) fn as_lanes(&mut self) -> (LanePoses<'_>, &Weights) {
        self.scratch.lanes(self.path, self.skeleton, slice::from_mut(self.pose), slice::from_ref(&self.scope))
    }

    /// How far a stage must go to show `changes`.
    #[inline]
    pub(super) fn extent_for(&self, changes: Extent) -> Extent {
        changes.min(self.scope.limit).in_whole_registers(self.path.width())
    }

    /// Fills in the rest pose, so that the planes hold `wanted` themselves.
    #[inline(always)]
    pub(super) fn cover(&mut self, wanted: Extent) {
        self.pose.cover(&self.skeleton.rest, wanted.in_whole_registers(self.path.width()));
    }

    /// Replaces the pose with `source`, which differs from the rest pose only within `changes`.
    #[inline]
    pub fn start_from(&mut self, source: &Planes, changes: Extent) {
        self.pose.extent = Extent::NOTHING;
        self.pose.cover(source, changes.in_whole_registers(self.path.width()));
    }
}
