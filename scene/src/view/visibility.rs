//! The result of culling.

use std::fmt;
use std::sync::Arc;

use super::View;
use super::lens::Lens;
use super::memory::Sight;
use crate::digest::Digest;
use crate::mask::{BLOCK, has_lane, lanes};
use crate::{InstanceId, Scene};

/// What a view sees of a scene in one frame, as [`View::cull`] found it.
pub struct Visibility<'a> {
    pub(crate) scene: &'a Scene,
    pub(crate) digest: Arc<Digest>,
    pub(crate) view: &'a View,
    pub(crate) lens: Lens,
    /// False for the view of a light.
    pub(crate) makes_picture: bool,
}

/// An instance that a frame must draw.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Visible {
    /// The instance.
    pub instance: InstanceId,
    /// Its level of detail, for [`Layout::parts`](crate::Layout::parts).
    pub level: usize,
    /// The level that it is fading from while `fade` is below 1, and otherwise `level`.
    pub previous_level: usize,
    /// The share of the pixels that a dithering material draws at `level`.
    pub fade: f32,
    /// Its bounding sphere's diameter over the picture's height.
    pub screen_size: f32,
    /// False when only its shadow may be seen.
    pub in_view: bool,
    /// Whether it goes into the shadow map.
    pub casts_shadow: bool,
}

impl<'a> Visibility<'a> {
    /// The scene that was culled.
    pub fn scene(&self) -> &'a Scene {
        self.scene
    }

    /// The number of instances to draw, in view or for their shadows.
    pub fn len(&self) -> usize {
        self.sights().iter().map(|sight| sight.seen().count_ones() as usize).sum()
    }

    /// Whether there is nothing to draw.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The instances to draw, by rising [`InstanceId::index`].
    pub fn iter(&self) -> impl Iterator<Item = Visible> {
        let blocks = self.sights().iter().enumerate();
        blocks.flat_map(move |(index, sight)| lanes(sight.seen()).map(move |lane| self.describe(index * BLOCK + lane)))
    }

    /// The instances that have lights, seen or not.
    #[doc(hidden)]
    pub fn lit_instances(&self) -> impl Iterator<Item = InstanceId> {
        let blocks = self.digest.flags.iter().enumerate();
        blocks.flat_map(move |(index, flags)| lanes(flags.lit).map(move |lane| self.scene.id_at(index * BLOCK + lane)))
    }

    /// `slot` must be seen.
    #[inline]
    pub(crate) fn describe(&self, slot: usize) -> Visible {
        let block = slot / BLOCK;
        let lane = slot % BLOCK;
        let sight = self.sights()[block];
        let state = self.view.memory.states[block][lane];
        let level = state.level.into();
        let transition = has_lane(sight.changing, lane).then_some(state.transition);
        Visible {
            instance: self.scene.id_at(slot),
            level,
            previous_level: transition.map_or(level, |transition| transition.previous_level.into()),
            fade: transition.map_or(1.0, |transition| transition.progress(self.view.lod.transition_frames)),
            screen_size: self.screen_size(slot),
            in_view: has_lane(sight.in_view, lane),
            casts_shadow: has_lane(sight.casts, lane),
        }
    }

    #[inline]
    pub(crate) fn screen_size(&self, slot: usize) -> f32 {
        self.lens.screen_size(&self.digest.spheres[slot / BLOCK], slot % BLOCK)
    }

    /// For each block.
    #[inline]
    pub(crate) fn sights(&self) -> &'a [Sight] {
        &self.view.memory.sights
    }
}

impl fmt::Debug for Visibility<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
