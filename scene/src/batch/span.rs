//! Cuts a group into *spans*, whose members can be planned as one.

use std::ops::Range;

use super::Windows;
use super::group::Group;
use super::input::Input;
use crate::{DrawPart, ModelInstance};

/// Consecutive members of a group that can share runs. It is the whole group, unless that is painted, is wound by
/// its animation, or lies in several windows.
pub(super) struct Span<'a> {
    pub group: &'a Group,
    pub members: Range<u32>,
    pub windows: Windows,
    /// An instance that stands for all of them.
    pub slot: usize,
    pub instance: &'a ModelInstance,
}

impl<'a> Span<'a> {
    /// The span of `group` that starts at the member `start`.
    pub fn starting_at(input: &Input<'a>, group: &'a Group, start: u32) -> Self {
        let rest = input.groups.members_in(&(start..group.members.end));
        let windows = input.windows_of(group, rest[0]);
        let shares_windows = |member: &u32| input.windows_of(group, *member) == windows;

        // Paint and animated winding differ from member to member.
        let is_alone = group.painted || input.winds_each(group);
        let count = if is_alone {
            1
        } else if rest.last().is_some_and(shares_windows) {
            rest.len()
        } else {
            // Windows rise with the members.
            rest.partition_point(shares_windows)
        };
        let slot = if is_alone { input.groups.slot_of(rest[0]) } else { group.example as usize };
        Self { group, members: start..start + count as u32, windows, slot, instance: input.scene.instance_at(slot) }
    }

    /// Whether the copy of `part` whose matrix is `matrix` has clockwise front faces.
    pub fn is_mirrored(&self, input: &Input, part: &DrawPart, matrix: usize) -> bool {
        let nodes = self.instance.nodes();

        // Mirrored both in the model and by its placement, it is not mirrored.
        let in_model = if !part.skinned && input.winds_each(self.group) {
            input.matrix(self.slot, matrix).determinant() < 0.0
        } else {
            nodes.is_mirrored(part, matrix)
        };
        in_model != self.group.mirrored
    }
}
