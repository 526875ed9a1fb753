//! Transforms and bounding volumes.

mod bounds;
mod mat3x4;
mod transform;

pub use bounds::{Aabb, Sphere};
pub use mat3x4::Mat3x4;
pub use transform::Transform;
#[cfg(any(feature = "gltf", feature = "fbx", feature = "export"))]
pub(crate) use transform::unit_rotation;
