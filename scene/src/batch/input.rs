//! What the earlier steps of a frame found, as the plan and its runs read it.

use super::group::{Group, Groups};
use super::models::Models;
use super::poses::Poses;
use super::{WindowSizes, Windows};
use crate::{Assets, Mat3x4, Scene};

pub(super) struct Input<'a> {
    pub scene: &'a Scene,
    pub models: &'a Models,
    pub groups: &'a Groups,
    pub poses: &'a Poses,
    pub sizes: WindowSizes,
}

impl Input<'_> {
    pub fn assets(&self, model: u32) -> &Assets {
        &self.models.drawn()[model as usize].assets
    }

    /// One matrix of the instance in `slot`: as animated if that is known, and otherwise as its nodes stand.
    #[inline]
    pub fn matrix(&self, slot: usize, matrix: usize) -> Mat3x4 {
        let standing = || self.scene.instance_at(slot).nodes().palette_slot(matrix);
        self.poses.animated_matrix(slot, matrix).unwrap_or_else(standing)
    }

    /// Whether each member must be wound by its own animated pose.
    pub fn winds_each(&self, group: &Group) -> bool {
        group.animated && self.models.drawn()[group.model as usize].traits.clips_mirror
    }

    pub fn windows_of(&self, group: &Group, member: u32) -> Windows {
        let pose = group.pose.unwrap_or_else(|| self.poses.own(self.groups.slot_of(member)));
        let records = member / self.sizes.records;
        Windows { records, matrices: pose.palette.window, weights: pose.weights.window, paint: 0 }
    }
}
