//! One pose's model-space matrices, and its palette from those.
//!
//! A block with one character would leave most lanes idle, so here the lanes are joints, and then rows of a matrix.

use rigwork_scene::Mat3x4;

use crate::SimdPath;
use crate::pose::{Planes, Property, SkeletonData, Tree};
use crate::simd::{Kernel, Lanes, Register, TILE, matrix};

/// Writes each joint's model-space matrix at the joint's index.
pub(super) struct Globals<'a> {
    pub skeleton: &'a SkeletonData,
    /// In full.
    pub pose: &'a Planes,
    pub out: &'a mut [Mat3x4],
}

impl Globals<'_> {
    #[inline(always)]
    fn write<R: Register>(self, multiply: impl Fn(&Mat3x4, &Mat3x4) -> Mat3x4) {
        let Self { skeleton, pose, out } = self;

        // Write each joint's local matrix where its result will go, a register of joints at a time.
        for (group, joints) in skeleton.by_place.chunks(R::WIDTH).enumerate() {
            let tile = group * R::WIDTH / TILE;
            let translation = R::read_all(&pose.tiles(Property::Translation)[tile], group);
            let rotation = R::read_all(&pose.tiles(Property::Rotation)[tile], group);
            let scale = R::read_all(&pose.tiles(Property::Scale)[tile], group);
            R::split_matrices(&matrix::compose(translation, rotation, scale), |lane, local| {
                if let Some(out) = joints.get(lane).and_then(|&joint| out.get_mut(joint as usize)) {
                    *out = local;
                }
            });
        }

        // Multiply down the tree. Parents come first, so theirs are finished.
        for step in &skeleton.tree.steps {
            let local = if step.is_posed() { out[step.joint as usize] } else { step.still };
            out[step.joint as usize] = match step.parent() {
                Some(parent) => multiply(&out[skeleton.tree.steps[parent].joint as usize], &local),
                None => local,
            };
        }
    }
}

impl Kernel for Globals<'_> {
    fn scalar(self) {
        self.write::<f32>(multiply_scalar);
    }

    #[inline(always)]
    fn wide<L: Lanes>(self) {
        self.write::<L>(
            #[inline(always)]
            |left, right| matrix::multiply_single::<L>(left, right),
        );
    }
}

/// Writes the palette of `tree` for its joints' model-space matrices. `out` is never read.
pub(crate) fn write_palette(path: SimdPath, tree: &Tree, globals: &[Mat3x4], out: &mut [Mat3x4]) {
    path.run(Palette { tree, globals, out });
}

struct Palette<'a> {
    tree: &'a Tree,
    globals: &'a [Mat3x4],
    out: &'a mut [Mat3x4],
}

impl Kernel for Palette<'_> {
    fn scalar(self) {
        for slot in &self.tree.slots {
            self.out[slot.index as usize] = multiply_scalar(&self.globals[slot.joint as usize], &slot.offset);
        }
    }

    #[inline(always)]
    fn wide<L: Lanes>(self) {
        for slot in &self.tree.slots {
            self.out[slot.index as usize] =
                matrix::multiply_single::<L>(&self.globals[slot.joint as usize], &slot.offset);
        }
    }
}

fn multiply_scalar(left: &Mat3x4, right: &Mat3x4) -> Mat3x4 {
    Mat3x4 { rows: matrix::multiply(&left.rows, &right.rows) }
}
