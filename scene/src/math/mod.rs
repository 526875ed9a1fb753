//! Transforms and bounding volumes.

mod bounds;
mod mat3x4;
mod transform;

pub use bounds::{Aabb, Sphere};
pub use mat3x4::Mat3x4;
pub use transform::Transform;
pub(crate) use transform::unit_rotation;
