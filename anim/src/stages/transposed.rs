//! A transposed block, read joint by joint with a character in each lane.

use rigwork_scene::{Mat3x4, Transform};

use super::block::Character;
use crate::pose::{Extent, Planes, Property, Step, Tree};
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
            return R::splat_all(self.rest.value(property, place));
        }

        // The picture in `block` shows why the joint is in this character's planes.
        let plane = self.characters[..R::WIDTH][place % R::WIDTH].pose.plane(property);
        let first = place / TILE * N;
        R::read_all(plane[first..first + N].try_into().expect("a tile has N components"), place / R::WIDTH)
    }

    /// The matrix that leads from a joint's space to its parent's.
    #[inline(always)]
    pub fn local<R: Register>(&self, step: &Step) -> WideMatrix<R> {
        // A joint that no character moves has its matrix ready.
        let [rotations, translations, scales, _] = self.extent.0;
        if step.place() >= rotations.max(translations).max(scales) as usize {
            return matrix::splat(&step.still);
        }
        let translation = self.read(Property::Translation, step);
        matrix::compose(translation, self.read(Property::Rotation, step), self.read(Property::Scale, step))
    }

    /// From the space of the joint at step `bottom` up to that of step `top`, or without one to the model's.
    #[inline(always)]
    pub fn chain<R: Register>(&self, bottom: Option<usize>, top: Option<usize>) -> WideMatrix<R> {
        R::apart(
            #[inline(always)]
            || {
                let mut product = None;
                let mut next = bottom;
                while let Some(index) = next.filter(|_| next != top) {
                    let step = &self.tree.steps[index];
                    let local = self.local::<R>(step);
                    product = Some(match &product {
                        Some(below) => matrix::multiply(&local, below),
                        None => local,
                    });
                    next = step.parent();
                }
                product.unwrap_or(matrix::splat(&Mat3x4::IDENTITY))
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
                let turned = R::normalize_or(quaternion::multiply(by, before), before);
                R::write_all(R::zeroed().all_if_less(weight, turned, before), tile, place / R::WIDTH);
            },
        );
    }
}
