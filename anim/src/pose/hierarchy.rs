//! One character's model-space matrices, and its palette from those.

use rigwork_scene::Mat3x4;

use super::block::{self, Block};
use super::skeleton::SkeletonData;
use crate::simd::{Kernel, LANES, Lanes, matrix};

/// Writes each joint's model-space matrix at the joint's index, as far as `blocks` reach.
pub(super) struct Globals<'a> {
    pub skeleton: &'a SkeletonData,
    pub blocks: &'a [Block],
    pub out: &'a mut [Mat3x4],
}

impl Globals<'_> {
    /// The parent's model-space matrix, and the local one in force.
    #[inline(always)]
    fn factors(&self, joint: u32, posed: Mat3x4) -> (Mat3x4, Mat3x4) {
        let link = self.skeleton.links[joint as usize];
        (
            link.parent.map_or(Mat3x4::IDENTITY, |parent| self.out[parent as usize]),
            link.fixed_matrix.map_or(posed, |index| self.skeleton.fixed_matrices[index as usize]),
        )
    }
}

impl Kernel for Globals<'_> {
    fn scalar(self) {
        for (place, &joint) in self.skeleton.order.iter().enumerate().take(self.blocks.len() * LANES) {
            let mut transform = block::read(self.blocks, place);
            transform.rotation = glam::Quat::from_vec4(super::slerp::unit(transform.rotation.into()));
            let (parent, local) = self.factors(joint, transform.into());
            self.out[joint as usize] = multiply_scalar(&parent, &local);
        }
    }

    #[inline(always)]
    fn wide<L: Lanes>(self) {
        for (block, joints) in self.blocks.iter().zip(self.skeleton.order.chunks(LANES)) {
            let locals = matrix::split(&matrix::from_components(L::load_all(block.components())));
            for (&joint, local) in joints.iter().zip(locals) {
                let (parent, local) = self.factors(joint, local);
                self.out[joint as usize] = matrix::multiply_single::<L>(&parent, &local);
            }
        }
    }
}

pub(super) struct Palette<'a> {
    pub skeleton: &'a SkeletonData,
    pub globals: &'a [Mat3x4],
    pub out: &'a mut [Mat3x4],
}

impl Kernel for Palette<'_> {
    fn scalar(self) {
        for slot in &self.skeleton.slots {
            self.out[slot.index as usize] = multiply_scalar(&self.globals[slot.joint as usize], &slot.offset);
        }
    }

    #[inline(always)]
    fn wide<L: Lanes>(self) {
        for slot in &self.skeleton.slots {
            self.out[slot.index as usize] =
                matrix::multiply_single::<L>(&self.globals[slot.joint as usize], &slot.offset);
        }
    }
}

fn multiply_scalar(left: &Mat3x4, right: &Mat3x4) -> Mat3x4 {
    let mut product = [[0.0_f32; 4]; 3];
    for (product_row, left_row) in product.iter_mut().zip(&left.rows) {
        product_row[3] = left_row[3];
        for (factor, right_row) in left_row.iter().zip(&right.rows) {
            for (sum, value) in product_row.iter_mut().zip(right_row) {
                *sum += factor * value;
            }
        }
    }
    Mat3x4 { rows: product }
}
