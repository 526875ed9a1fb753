//! Arithmetic that gives the same bits on every system, as lockstep play needs.
//!
//! The platform's trigonometry and powers differ in their last bits; `libm` is plain arithmetic. glam's `Quat`, `Vec4`
//! and `Vec3A` add lanes in another order on each CPU, and fuse some products; only what they do lane by lane is safe,
//! and so are `Vec3` and `Mat3`. `clippy.toml` bans the methods that differ, but it cannot ban an operator: write
//! [`Rotation::after`] and [`Rotation::turn`] for a `Quat`'s `*`.

use glam::{Quat, Vec3, Vec4, Vec4Swizzles};
pub(crate) use libm::{atan2f as atan2, expf as exp, powf as pow, sincosf as sin_cos};

/// The rotation by `angle` about the unit vector `axis`.
pub(crate) fn about_axis(axis: Vec3, angle: f32) -> Quat {
    let (sine, cosine) = sin_cos(0.5 * angle);
    Quat::from_vec4((axis * sine).extend(cosine))
}

/// `vector`, turned about +Y.
pub(crate) fn about_y(vector: Vec3, angle: f32) -> Vec3 {
    let (sine, cosine) = sin_cos(angle);
    Vec3::new(vector.x * cosine + vector.z * sine, vector.y, vector.z * cosine - vector.x * sine)
}

/// Of two vectors or two quaternions.
#[inline]
pub(crate) fn dot<T: Into<Vec4>>(a: T, b: T) -> f32 {
    let products = a.into() * b.into();
    (products.x + products.z) + (products.y + products.w)
}

#[inline]
pub(crate) fn distance(a: Vec4, b: Vec4) -> f32 {
    dot(a - b, a - b).sqrt()
}

/// At unit length, unless it is too short or too long to have a direction.
#[inline]
pub(crate) fn try_unit(vector: Vec4) -> Option<Vec4> {
    let inverse = dot(vector, vector).sqrt().recip();
    (inverse.is_finite() && inverse > 0.0).then(|| vector * inverse)
}

/// What stands in for `Quat`'s own arithmetic.
pub(crate) trait Rotation {
    /// The product `self * first`.
    fn after(self, first: Self) -> Self;
    fn turn(self, vector: Vec3) -> Vec3;
    /// At unit length. It must have a direction.
    fn unit(self) -> Self;
    /// About this `share` of it, the short way round, and exactly so at 0 and 1.
    fn part(self, share: f32) -> Self;
}

impl Rotation for Quat {
    #[inline]
    fn after(self, first: Self) -> Self {
        let first = Vec4::from(first);
        let by_x = first.wzyx() * self.x * Vec4::new(1.0, -1.0, 1.0, -1.0);
        let by_y = first.zwxy() * self.y * Vec4::new(1.0, 1.0, -1.0, -1.0);
        let by_z = first.yxwz() * self.z * Vec4::new(-1.0, 1.0, 1.0, -1.0);
        Self::from_vec4((first * self.w + by_x) + (by_y + by_z))
    }

    #[inline]
    fn turn(self, vector: Vec3) -> Vec3 {
        let axis = self.xyz();
        let kept = vector * (self.w * self.w - axis.length_squared());
        kept + axis * (vector.dot(axis) * 2.0) + axis.cross(vector) * (self.w * 2.0)
    }

    #[inline]
    fn unit(self) -> Self {
        self / dot(self, self).sqrt()
    }

    #[inline]
    fn part(self, share: f32) -> Self {
        let near = if self.w < 0.0 { -self } else { self };
        (Self::IDENTITY * (1.0 - share) + near * share).unit()
    }
}
