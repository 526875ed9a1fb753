//! How a character moves over the ground.

use glam::{Quat, Vec3};
use rigwork_scene::Transform;

use crate::same_bits;

/// A turn about +Y, then a translation.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Displacement {
    pub translation: Vec3,
    pub yaw: f32,
}

/// Most roots do not turn, and so need no trigonometry.
#[inline]
pub(super) fn yawed(vector: Vec3, yaw: f32) -> Vec3 {
    if yaw == 0.0 { vector } else { same_bits::about_y(vector, yaw) }
}

impl Displacement {
    /// This, and from where it ends, `next`.
    #[inline]
    pub fn then(self, next: Self) -> Self {
        Self { translation: self.translation + yawed(next.translation, self.yaw), yaw: self.yaw + next.yaw }
    }

    /// What leads from this to `end`.
    #[inline]
    pub fn toward(self, end: Self) -> Self {
        Self { translation: yawed(end.translation - self.translation, -self.yaw), yaw: end.yaw - self.yaw }
    }

    /// So many `times` over, by repeated doubling, so that a step of any length is quick.
    pub fn repeated(mut self, mut times: u32) -> Self {
        let mut total = Self::default();
        while times > 0 {
            if times % 2 == 1 {
                total = total.then(self);
            }
            self = self.then(self);
            times /= 2;
        }
        total
    }

    #[inline]
    pub fn to_transform(self) -> Transform {
        let rotation = if self.yaw == 0.0 { Quat::IDENTITY } else { same_bits::about_axis(Vec3::Y, self.yaw) };
        Transform { translation: self.translation, rotation, scale: Vec3::ONE }
    }
}
