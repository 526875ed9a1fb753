//! The mesh: its solids, and the morph targets of its face.

mod face;
mod head;
mod limbs;
mod trunk;

use glam::Vec3;
use rigwork_scene::{Geometry, MorphTarget};

use super::skeleton::{Side, Skeleton};
use super::surface::Surface;
use face::Expression;

pub fn geometry(skeleton: &Skeleton) -> Geometry {
    // The face comes first, so that its vertices have the same indices on their own as in the whole.
    let mut surface = face::surface(skeleton, &Expression::NEUTRAL);
    let morph =
        |(name, expression): (&str, Expression)| difference(name, &surface, &face::surface(skeleton, &expression));
    let morph_targets = Expression::NAMED.map(morph).into();

    head::add(&mut surface, skeleton);
    trunk::add(&mut surface, skeleton);
    for side in Side::BOTH {
        limbs::add(&mut surface, skeleton, side);
    }
    let mut geometry = surface.into_geometry("Panda");
    geometry.morph_targets = morph_targets;
    geometry
}

/// The sparse target that turns `from` into `to`.
fn difference(name: &str, from: &Surface, to: &Surface) -> MorphTarget {
    let moved: Vec<usize> = (0..to.positions.len()).filter(|&at| to.positions[at] != from.positions[at]).collect();
    let offsets = |from: &[Vec3], to: &[Vec3]| moved.iter().map(|&at| (to[at] - from[at]).to_array()).collect();
    let mut target = MorphTarget::new(name, offsets(&from.positions, &to.positions));
    target.normals = offsets(&from.normals, &to.normals);
    target.vertices = Some(moved.iter().map(|&vertex| vertex as u32).collect());
    target
}
