//! One character on its way through the stages that work across joints.

use std::ops::BitOr;

use crate::SimdPath;
use crate::pose::{Extent, PerProperty, Planes, Property, Selection, SkeletonData};
use crate::simd::{Floats16, TILE};

/// How much of a pose is wanted. What lies outside is unspecified.
#[derive(Debug, Clone, Copy)]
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
    /// A clip's held values with its strands added.
    pub held: PerProperty<Vec<Floats16>>,
    /// The numbers of the clips that were sampled last, whose keys are likely to be in the cache.
    pub recent_clips: [u32; 32],
    /// How much of each value a layer's clips take.
    pub amounts: PerProperty<Vec<Floats16>>,
    /// The clip that is being added on top.
    pub addend: Planes,
}

impl Scratch {
    pub fn make_room(&mut self, extent: Extent) {
        self.addend.make_room(extent);
        for property in Property::ALL {
            let tiles = (extent[property] as usize).div_ceil(TILE);
            grow(&mut self.amounts[property], tiles);
            grow(&mut self.held[property], tiles * property.components());
        }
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

    /// The same, as far as a stage must go to show `changes`. Most layers change no more than the pose below them.
    #[inline(always)]
    pub(super) fn cover_changes(&mut self, changes: Extent) {
        if changes.exceeds(self.pose.extent) {
            self.cover(self.extent_for(changes));
        }
    }

    /// Lets goals turn the joints at the first so many places.
    #[inline(always)]
    pub fn get_ready_to_turn(&mut self, places: u32) {
        if places > self.pose.extent[Property::Rotation] {
            self.cover_value(Property::Rotation, places as usize - 1);
        }
    }

    /// Replaces the pose with `source`, which differs from the rest pose only within `changes`.
    #[inline]
    pub fn start_from(&mut self, source: &Planes, changes: Extent) {
        self.pose.extent = Extent::NOTHING;
        self.pose.cover(source, changes.in_whole_registers(self.path.width()));
    }
}
