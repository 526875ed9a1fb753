//! Shapes made by turning a profile about Y. The seam of the image lies toward -Z.

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{Vec2, Vec3};

use super::{MOST_SEGMENTS, Vertex, add_grid, empty_shape};
use crate::Geometry;

/// A point of a profile. In both vectors, X points away from the axis.
#[derive(Clone, Copy)]
struct Ring {
    position: Vec2,
    normal: Vec2,
}

/// A sphere with an equirectangular image.
pub fn sphere(radius: f32, segments: u32) -> Geometry {
    Geometry { name: "sphere".to_owned(), ..capsule(radius, 0.0, segments) }
}

/// A cylinder of `length` with a half sphere on each end, so that its full height is `length + 2 * radius`.
pub fn capsule(radius: f32, length: f32, segments: u32) -> Geometry {
    let segments = clamped(segments);
    let steps = segments.div_ceil(4);

    // A quarter circle from the pole, whose last normal is exactly level.
    let top_half = (0..=steps).map(|step| {
        let (sine, cosine) = (FRAC_PI_2 * step as f32 / steps as f32).sin_cos();
        let normal = if step == steps { Vec2::X } else { Vec2::new(sine, cosine) };
        Ring { position: normal * radius + Vec2::Y * length / 2.0, normal }
    });

    // Mirror it. With no length between them, the halves share their last ring.
    let flip = Vec2::new(1.0, -1.0);
    let bottom_half =
        top_half.clone().rev().map(|ring| Ring { position: ring.position * flip, normal: ring.normal * flip });
    let mut profile: Vec<Ring> = top_half.chain(bottom_half).collect();
    profile.dedup_by_key(|ring| ring.position);
    let mut shape = empty_shape("capsule");
    add_side(&mut shape, &profile, segments);
    shape
}

/// A closed cylinder.
pub fn cylinder(radius: f32, height: f32, segments: u32) -> Geometry {
    cut_cone("cylinder", radius, radius, height, clamped(segments))
}

/// A closed cone that points up.
pub fn cone(radius: f32, height: f32, segments: u32) -> Geometry {
    cut_cone("cone", 0.0, radius, height, clamped(segments))
}

fn clamped(segments: u32) -> u32 {
    segments.clamp(3, MOST_SEGMENTS)
}

fn cut_cone(name: &str, top_radius: f32, bottom_radius: f32, height: f32, segments: u32) -> Geometry {
    let top = Vec2::new(top_radius, height / 2.0);
    let bottom = Vec2::new(bottom_radius, -height / 2.0);
    let normal = (bottom - top).perp().normalize_or(Vec2::X);
    let mut shape = empty_shape(name);
    add_side(&mut shape, &[top, bottom].map(|position| Ring { position, normal }), segments);
    for (rim, facing) in [(top, 1.0), (bottom, -1.0)] {
        if rim.x != 0.0 {
            add_cap(&mut shape, rim, facing, segments);
        }
    }
    shape
}

/// The horizontal direction of a column. The last column is exactly the first, so that no crack opens.
fn outward(column: u32, segments: u32) -> Vec3 {
    let (sine, cosine) = (TAU * (column % segments) as f32 / segments as f32).sin_cos();
    Vec3::new(-sine, 0.0, -cosine)
}

/// Turns `profile`, given from top to bottom. V grows in step with the distance along it.
fn add_side(shape: &mut Geometry, profile: &[Ring], segments: u32) {
    let mut distances = vec![0.0];
    for pair in profile.windows(2) {
        distances.push(distances[distances.len() - 1] + pair[0].position.distance(pair[1].position));
    }
    let total = distances[distances.len() - 1].max(f32::MIN_POSITIVE);
    add_grid(shape, segments, profile.len() as u32 - 1, |column, row| {
        let ring = profile[row as usize];
        let outward = outward(column, segments);
        let turned = |point: Vec2| outward * point.x + Vec3::Y * point.y;
        let uv = Vec2::new(column as f32 / segments as f32, distances[row as usize] / total);
        Vertex { position: turned(ring.position), normal: turned(ring.normal), tangent: Vec3::Y.cross(outward), uv }
    });
}

/// Adds a disc that looks up (`facing` 1) or down (-1), and shows the circle within the image.
fn add_cap(shape: &mut Geometry, rim: Vec2, facing: f32, segments: u32) {
    add_grid(shape, segments, 1, |column, row| {
        let on_rim = (row == 1) == (facing > 0.0);
        let offset = if on_rim { outward(column, segments) } else { Vec3::ZERO };
        let uv = Vec2::new(offset.x, offset.z * facing) * 0.5 + 0.5;
        Vertex { position: offset * rim.x + Vec3::Y * rim.y, normal: Vec3::Y * facing, tangent: Vec3::X, uv }
    });
}
