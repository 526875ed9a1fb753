//! Trigonometry and powers that give the same bits on every system, as lockstep play needs.
//!
//! The platform's functions differ in their last bits, and so do glam's that call them. `libm` is plain arithmetic.

use glam::{Quat, Vec3};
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
