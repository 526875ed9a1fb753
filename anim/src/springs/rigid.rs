//! A rotation and then a translation.

use std::ops::Mul;

use glam::{Quat, Vec3};
use rigwork_scene::{Mat3x4, Transform};

use crate::same_bits::Rotation;
use crate::saved::saved_struct;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Rigid {
    pub rotation: Quat,
    pub position: Vec3,
}

saved_struct!(Rigid { rotation, position });

impl Rigid {
    /// Without the scale and the shear of `matrix`.
    pub fn of(matrix: &Mat3x4) -> Self {
        Self { rotation: Transform::from_matrix_lossy(matrix).rotation, position: matrix.translation() }
    }

    pub fn apply(&self, point: Vec3) -> Vec3 {
        self.rotation.turn(point) + self.position
    }

    pub fn inverse(&self) -> Self {
        let rotation = self.rotation.conjugate();
        Self { rotation, position: -rotation.turn(self.position) }
    }

    /// About this `share` of it, and exactly so at 0 and 1.
    pub fn part(&self, share: f32) -> Self {
        Self { rotation: self.rotation.part(share), position: self.position * share }
    }

    /// What leads from the space of `other` to this one's. Subtracting first keeps precision far from the origin.
    pub fn toward(&self, other: &Self) -> Self {
        let back = self.rotation.conjugate();
        Self { rotation: back.after(other.rotation).unit(), position: back.turn(other.position - self.position) }
    }

    pub fn is_finite(&self) -> bool {
        self.rotation.is_finite() && self.position.is_finite()
    }
}

impl Mul for Rigid {
    type Output = Self;

    /// `self` after `first`.
    fn mul(self, first: Self) -> Self {
        Self { rotation: self.rotation.after(first.rotation), position: self.apply(first.position) }
    }
}
