//! The script's inputs. They come from plain arithmetic, so that only the animator could differ between targets.

use rigwork_anim::glam::{Quat, Vec3};

/// A linear congruential generator with Knuth's MMIX constants. A crate's sequence could change with its version.
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, limit: u32) -> u32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as u32 % limit
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len() as u32) as usize]
    }

    /// From 0 to 1.
    pub fn share(&mut self) -> f32 {
        self.below(1 << 24) as f32 / (1 << 24) as f32
    }

    /// Each component within `reach` of zero.
    pub fn vector(&mut self, reach: f32) -> Vec3 {
        (Vec3::new(self.share(), self.share(), self.share()) * 2.0 - 1.0) * reach
    }

    /// By up to about four times `reach` radians about each axis.
    pub fn rotation(&mut self, reach: f32) -> Quat {
        rotation(self.vector(reach))
    }
}

/// From its axis times the tangent of a quarter of its angle, which needs no trigonometry.
pub fn rotation(tangent: Vec3) -> Quat {
    let square = tangent.length_squared();
    Quat::from_vec4((tangent * 2.0).extend(1.0 - square) / (1.0 + square))
}
