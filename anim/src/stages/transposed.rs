//! A transposed block, read joint by joint with a character in each lane.

use rigwork_scene::{Mat3x4, Transform};

use super::Goal;
use super::joints::{Joints, ROTATION_FLOATS, Registers, rotation_of};
use crate::pose::{Planes, Property, Step, Tree};
use crate::simd::Register;
use crate::simd::matrix::{self, WideMatrix};
use crate::simd::quaternion::{self, Quaternion};
use crate::simd::vector::Vector;

/// What a stage makes a [`Transposed`] of, once it knows its register.
pub(super) struct Posed<'a> {
    pub joints: &'a mut Joints,
    /// By lane, while they are being solved.
    pub goals: &'a [&'a [Goal]],
    pub rest: &'a Planes,
    pub tree: &'a Tree,
}

/// Past the end of a property's registers, the rest pose stands in.
pub(super) struct Transposed<'a, R> {
    registers: Registers<'a, R>,
    /// How many of the first places any character may move. The others have their [still](Step::still) matrices.
    moved_places: usize,
    pub goals: &'a [&'a [Goal]],
    pub rest: &'a Planes,
    pub tree: &'a Tree,
}

impl<'a, R: Register> Transposed<'a, R> {
    #[inline(always)]
    pub fn new(Posed { joints, goals, rest, tree }: Posed<'a>) -> Self {
        let registers = joints.registers();
        let moved_places = registers.rotations.len().max(registers.translations.len()).max(registers.scales.len());
        Self { registers, moved_places, goals, rest, tree }
    }

    /// `step` must be posed.
    #[inline(always)]
    fn rotation_with_gain(&self, step: &Step) -> [R; ROTATION_FLOATS] {
        match self.registers.rotations.get(step.place()) {
            Some(&rotation) => rotation,
            None => matrix::with_gain(R::splat_all(self.rest.value(Property::Rotation, step.place()))),
        }
    }

    /// The matrix that leads from a joint's space to its parent's.
    #[inline(always)]
    pub fn local(&self, step: &Step) -> WideMatrix<R> {
        if step.place() >= self.moved_places {
            return matrix::splat(if R::IS_FUSED { &step.fused_still } else { &step.still });
        }
        let rigid = matrix::rigid(self.translation(step), self.rotation_with_gain(step));
        let is_scaled = step.is_scaled || step.place() < self.registers.scales.len();
        if is_scaled { matrix::scaled(rigid, self.scale(step)) } else { rigid }
    }

    /// From the space of the joint at step `bottom` up to that of step `top`, or without one to the model's.
    #[inline(always)]
    pub fn chain(&self, bottom: Option<usize>, top: Option<usize>) -> WideMatrix<R> {
        R::apart(
            #[inline(always)]
            || {
                let Some(bottom) = bottom.filter(|_| bottom != top) else { return matrix::splat(&Mat3x4::IDENTITY) };
                let mut step = &self.tree.steps[bottom];
                let mut product = self.local(step);
                while let Some(parent) = step.parent().filter(|&parent| Some(parent) != top) {
                    step = &self.tree.steps[parent];
                    product = matrix::multiply(&self.local(step), &product);
                }
                product
            },
        )
    }

    #[inline(always)]
    pub fn translation(&self, step: &Step) -> Vector<R> {
        match self.registers.translations.get(step.place()) {
            Some(&translation) => translation,
            None => R::splat_all(step.still_translation),
        }
    }

    /// `step` must be posed.
    #[inline(always)]
    pub fn scale(&self, step: &Step) -> Vector<R> {
        match self.registers.scales.get(step.place()) {
            Some(&scale) => scale,
            None => R::splat_all(step.still_scale),
        }
    }

    #[inline(always)]
    pub fn rotation(&self, step: &Step) -> Quaternion<R> {
        if step.is_posed() {
            return rotation_of(self.rotation_with_gain(step));
        }
        R::splat_all(Transform::from_matrix_lossy(&step.still).rotation.into())
    }

    /// Turns a joint about its own origin by a rotation in its parent's space, in the lanes whose `weight` is above
    /// zero. A fixed matrix wins, and so does the old rotation over one that is not finite.
    #[inline(always)]
    pub fn turn(&mut self, step: &Step, by: Quaternion<R>, weight: R) {
        let Some(rotation) = self.registers.rotations.get_mut(step.place()) else { return };
        R::apart(
            #[inline(always)]
            || {
                let before = rotation_of(*rotation);
                let product = quaternion::multiply(by, before);
                // Seeing that some lanes stay, the compiler would use masked stores, which take AMD's CPUs twelve cycles.
                let before = std::hint::black_box(before);
                let turned = R::normalize_or(product, before);
                *rotation = matrix::with_gain(R::zeroed().all_if_less(weight, turned, before));
            },
        );
    }
}
