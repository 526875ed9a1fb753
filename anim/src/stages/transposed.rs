//! A transposed block, read joint by joint with a character in each lane.

use rigwork_scene::{Mat3x4, Transform};

use super::block::Character;
use crate::pose::{Extent, Planes, Property, Step, Tree, tile_of};
use crate::simd::matrix::{self, WideMatrix};
use crate::simd::quaternion::{self, Quaternion};
use crate::simd::vector::Vector;
use crate::simd::{Register, TILE};

/// Past its extent, the rest pose stands in.
pub(super) struct Transposed<'a> {
    pub characters: &'a mut [Character],
    pub extent: Extent,
    pub rest: &'a Planes,
    pub tree: &'a Tree,
}

impl Transposed<'_> {
    /// One property of a joint, for every character. `step` must be posed.
    #[inline(always)]
    pub fn read<R: Register, const N: usize>(&self, property: Property, step: &Step) -> [R; N] {
        let place = step.place();
        if place >= self.extent[property] as usize {
            return R::splat_all(match property {
                Property::Translation => std::array::from_fn(|axis| step.still.rows[axis][3]),
                Property::Scale => std::array::from_fn(|axis| step.still_scale[axis]),
                _ => self.rest.value(property, place),
            });
        }

        // The picture in `block` shows why the joint is in this character's planes.
        let plane = self.characters[..R::WIDTH][place % R::WIDTH].pose.plane(property);
        R::read_all(tile_of(plane, place / TILE).expect("a plane has room for its extent"), place / R::WIDTH)
    }

    /// Whether any character may move the joint. Otherwise its local matrix is its [still](Step::still) one.
    #[inline(always)]
    pub fn moves(&self, step: &Step) -> bool {
        let [rotations, translations, scales, _] = self.extent.0;
        step.place() < rotations.max(translations).max(scales) as usize
    }

    /// The first half of [`local`](Self::local), for a joint that moves.
    #[inline(always)]
    pub fn rotation_with_gain<R: Register>(&self, step: &Step) -> [R; 5] {
        matrix::with_gain(self.read(Property::Rotation, step))
    }

    /// The second half.
    #[inline(always)]
    pub fn compose<R: Register>(&self, step: &Step, rotation_with_gain: [R; 5]) -> WideMatrix<R> {
        let rigid = matrix::rigid(self.read(Property::Translation, step), rotation_with_gain);
        let is_scaled = step.is_scaled || step.place() < self.extent[Property::Scale] as usize;
        if is_scaled { matrix::scaled(rigid, self.read(Property::Scale, step)) } else { rigid }
    }

    /// The matrix that leads from a joint's space to its parent's.
    #[inline(always)]
    pub fn local<R: Register>(&self, step: &Step) -> WideMatrix<R> {
        if self.moves(step) { self.compose(step, self.rotation_with_gain(step)) } else { matrix::splat(&step.still) }
    }

    /// From the space of the joint at step `bottom` up to that of step `top`, or without one to the model's.
    #[inline(always)]
    pub fn chain<R: Register>(&self, bottom: Option<usize>, top: Option<usize>) -> WideMatrix<R> {
        R::apart(
            #[inline(always)]
            || {
                let Some(bottom) = bottom.filter(|_| bottom != top) else { return matrix::splat(&Mat3x4::IDENTITY) };
                let mut step = &self.tree.steps[bottom];
                let mut product = self.local::<R>(step);
                while let Some(parent) = step.parent().filter(|&parent| Some(parent) != top) {
                    step = &self.tree.steps[parent];
                    product = matrix::multiply(&self.local::<R>(step), &product);
                }
                product
            },
        )
    }

    #[inline(always)]
    pub fn translation<R: Register>(&self, step: &Step) -> Vector<R> {
        if step.is_posed() {
            self.read(Property::Translation, step)
        } else {
            R::splat_all(step.still.translation().into())
        }
    }

    #[inline(always)]
    pub fn rotation<R: Register>(&self, step: &Step) -> Quaternion<R> {
        if step.is_posed() {
            return self.read(Property::Rotation, step);
        }
        R::splat_all(Transform::from_matrix_lossy(&step.still).rotation.into())
    }

    /// Turns a joint about its own origin by a rotation in its parent's space, in the lanes whose `weight` is above
    /// zero. A fixed matrix wins, and so does the old rotation over one that is not finite.
    #[inline(always)]
    pub fn turn<R: Register>(&mut self, step: &Step, by: Quaternion<R>, weight: R) {
        let place = step.place();
        if place >= self.extent[Property::Rotation] as usize {
            return;
        }
        let tile = &mut self.characters[place % R::WIDTH].pose.tiles_mut(Property::Rotation)[place / TILE];
        R::apart(
            #[inline(always)]
            || {
                let before = R::read_all(tile, place / R::WIDTH);
                let product = quaternion::multiply(by, before);
                // Seeing that some lanes stay, the compiler would use masked stores, which take AMD's CPUs twelve cycles.
                let before = std::hint::black_box(before);
                let turned = R::normalize_or(product, before);
                R::write_all(R::zeroed().all_if_less(weight, turned, before), tile, place / R::WIDTH);
            },
        );
    }
}
