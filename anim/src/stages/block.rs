//! As many characters of one skeleton as a register has lanes.
//!
//! Each is staged in planes of its own, and all are then transposed into [`Joints`].

use rigwork_scene::{Mat3x4, Transform};

use super::joints::{Joints, NormaliseJoints, Transpose, TransposeBack};
use super::staging::{Scratch, grow};
use super::{Goal, Scope, Staging};
use crate::SimdPath;
use crate::pose::{Extent, Planes, Property, Selection, SkeletonData, Tree};
use crate::simd::matrix::MATRIX_FLOATS;
use crate::simd::{Floats16, TILE};

/// Room for two placed feet, two hands, a head and two eyes, so that setting a goal later allocates nothing here.
const USUAL_GOALS: usize = 9;

/// All calls between two of [`begin`](Self::begin) must be for the same skeleton.
#[derive(Debug, Clone, Default)]
pub(crate) struct Block {
    pub(super) path: SimdPath,
    /// These three have one for each lane at least. Those past `count` hold anything.
    pub(super) poses: Vec<Planes>,
    pub(super) scopes: [Scope; TILE],
    pub(super) aims: Vec<Aims>,
    pub(super) count: usize,
    /// They hold the poses only while the block is transposed.
    pub(super) joints: Joints,
    is_transposed: bool,
    /// The joints that any character wants.
    selection: Selection,
    /// How many places any goal may turn.
    pub(super) turned_places: u32,
    pub(super) scratch: Scratch,
    /// The most that all the memory has room for.
    room: Extent,
    /// For the walk: its matrices, and where idle lanes write.
    pub(super) matrices: Vec<Floats16>,
    pub(super) discarded: Vec<Mat3x4>,
}

/// What one lane aims for.
#[derive(Debug, Clone, Default)]
pub(super) struct Aims {
    pub goals: Vec<Goal>,
    /// The rows of the matrix from model space to that of the goals.
    pub placement: Floats16,
}

impl Block {
    /// Empties the block, and gets it ready for characters of `skeleton` that are walked through `tree`.
    #[inline]
    pub fn begin(&mut self, path: SimdPath, skeleton: &SkeletonData, tree: &Tree) {
        self.path = path;
        self.clear();
        if self.aims.len() < path.width() || skeleton.whole().exceeds(self.room) {
            self.make_room(self.room.max(skeleton.whole()));
        }
        self.joints.make_room(skeleton.whole(), path.width());
        self.make_room_to_walk(tree);
    }

    /// Runs `work` with `joints` in place of its own, so that the poses outlast the block's next use.
    #[inline]
    pub fn keeping(&mut self, joints: &mut Joints, work: impl FnOnce(&mut Self)) {
        std::mem::swap(&mut self.joints, joints);
        work(self);
        std::mem::swap(&mut self.joints, joints);
        self.is_transposed = false;
    }

    /// As [`keeping`](Self::keeping), for joints that were kept of `count` characters. They can only be walked.
    #[inline]
    pub fn resuming(
        &mut self,
        path: SimdPath,
        tree: &Tree,
        joints: &mut Joints,
        count: usize,
        work: impl FnOnce(&mut Self),
    ) {
        self.clear();
        self.path = path;
        self.make_room_to_walk(tree);
        self.count = count;
        self.is_transposed = true;
        self.keeping(joints, work);
        self.count = 0;
    }

    #[inline]
    fn make_room_to_walk(&mut self, tree: &Tree) {
        grow(&mut self.matrices, (tree.cell_count() * MATRIX_FLOATS * self.path.width()).div_ceil(TILE));
        grow(&mut self.discarded, tree.slots.len().max(tree.joint_count()));
    }

    #[cold]
    fn make_room(&mut self, room: Extent) {
        self.room = room;
        self.scratch.make_room(room);
        grow(&mut self.aims, self.path.width());
        grow(&mut self.poses, self.path.width());
        for (aims, pose) in self.aims.iter_mut().zip(&mut self.poses) {
            pose.make_room(room);
            aims.goals.reserve(USUAL_GOALS.saturating_sub(aims.goals.len()));
        }
    }

    #[inline]
    pub fn clear(&mut self) {
        for aims in &mut self.aims[..self.count] {
            aims.goals.clear();
        }
        self.count = 0;
        self.is_transposed = false;
        self.selection = Selection::NONE;
        self.turned_places = 0;
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.count == self.path.width()
    }

    /// The goals that the next character will have. There are none unless they are put here.
    #[inline(always)]
    pub fn next_goals(&mut self) -> &mut Vec<Goal> {
        &mut self.aims[self.count].goals
    }

    /// Adds a character in the rest pose. The block must be neither full nor transposed.
    #[inline]
    pub fn add<'a>(&'a mut self, skeleton: &'a SkeletonData, scope: Scope) -> Staging<'a> {
        let pose = &mut self.poses[self.count];
        pose.extent = Extent::NOTHING;
        self.scopes[self.count] = scope;
        self.count += 1;
        self.selection = self.selection | scope.selection;
        Staging { path: self.path, skeleton, scope, pose, scratch: &mut self.scratch }
    }

    /// Says what leads from model space to that of the goals, for the character that was added last.
    /// They turn only joints at the first so many `places`.
    #[inline(always)]
    pub fn place_goals(&mut self, placement: &Mat3x4, places: u32) {
        self.turned_places = self.turned_places.max(places);
        self.aims[self.count - 1].placement.0[..MATRIX_FLOATS].copy_from_slice(placement.rows.as_flattened());
    }

    /// Takes a character back through further stages, as after its goals.
    #[inline(always)]
    pub fn restage<'a>(&'a mut self, lane: usize, skeleton: &'a SkeletonData) -> Staging<'a> {
        if std::mem::take(&mut self.is_transposed) {
            self.path.run_stage(TransposeBack { poses: &mut self.poses, joints: &mut self.joints });
        }
        Staging {
            path: self.path,
            skeleton,
            scope: self.scopes[lane],
            pose: &mut self.poses[lane],
            scratch: &mut self.scratch,
        }
    }

    /// Puts a character in each lane, unless that is done.
    pub(super) fn transpose(&mut self, skeleton: &SkeletonData) {
        if std::mem::replace(&mut self.is_transposed, true) {
            return;
        }

        // Every character needs values as far as any has them. Morph weights stay with their characters.
        let poses = &mut self.poses[..self.count];
        let mut turned = Extent::NOTHING;
        turned[Property::Rotation] = self.turned_places;
        let mut extent =
            poses.iter().fold(turned.in_whole_registers(self.path.width()), |all, pose| all.max(pose.extent));
        extent[Property::MorphWeight] = 0;
        for pose in poses {
            pose.cover(&skeleton.rest, extent);
        }
        self.joints.extent = extent;
        self.joints.selection = self.selection;
        self.path.run_stage(Transpose { poses: &self.poses, joints: &mut self.joints });
    }

    /// Brings the rotations to unit length, so that they can be read.
    pub fn normalise(&mut self, skeleton: &SkeletonData) {
        self.transpose(skeleton);
        self.path.run_stage(NormaliseJoints(&mut self.joints));
    }

    /// One character's transform at a place. The block must have been [normalised](Self::normalise).
    #[inline]
    pub fn local(&self, lane: usize, place: usize, skeleton: &SkeletonData) -> Transform {
        Transform {
            translation: self.value(Property::Translation, lane, place, skeleton).into(),
            rotation: glam::Quat::from_array(self.value(Property::Rotation, lane, place, skeleton)),
            scale: self.value(Property::Scale, lane, place, skeleton).into(),
        }
    }

    #[inline(always)]
    fn value<const N: usize>(
        &self,
        property: Property,
        lane: usize,
        place: usize,
        skeleton: &SkeletonData,
    ) -> [f32; N] {
        let posed = self.joints.value(property, place, lane, self.path.width());
        posed.unwrap_or_else(|| skeleton.rest.value(property, place))
    }

    /// One character's morph weights, which are never transposed.
    #[inline]
    pub fn morph_weights<'a>(&'a mut self, lane: usize, skeleton: &'a SkeletonData) -> &'a [f32] {
        let pose = &mut self.poses[lane];
        if pose.extent[Property::MorphWeight] == 0 {
            return &skeleton.rest.morph_weights()[..skeleton.weight_count];
        }
        pose.cover(&skeleton.rest, Extent::new(0, skeleton.weight_count).in_whole_registers(self.path.width()));
        &pose.morph_weights()[..skeleton.weight_count]
    }
}
