//! Questions about meshes as they are posed: their vertices, their surface, and what a ray hits.

mod box_tree;
mod posed;
mod posed_meshes;
mod ray;
mod raycast;
mod surface;
mod work;

pub use posed_meshes::{PosedMeshes, PosedPart};
pub use ray::Ray;
pub use raycast::RayHit;
pub use surface::Surface;
