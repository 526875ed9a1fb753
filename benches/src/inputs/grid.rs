//! A square grid of `side` by `side` vertices.

use glam::Vec3;

use super::Random;

/// The positions of a jittered, bumpy grid centred on the origin.
pub fn terrain(random: &mut Random, side: usize, size: f32) -> Vec<[f32; 3]> {
    let position = |index: usize| {
        let [u, v] = [index % side, index / side].map(|step| (step as f32 + 0.5 * random.unit()) / side as f32 - 0.5);
        let height = u * u - v * v + random.between(-0.01, 0.01);
        [u * size, height * size, v * size]
    };
    (0..side * side).map(position).collect()
}

/// Unit vectors that point roughly upwards.
pub fn normals(random: &mut Random, count: usize) -> Vec<[f32; 3]> {
    (0..count).map(|_| Vec3::new(random.unit() - 0.5, 1.0, random.unit() - 0.5).normalize().to_array()).collect()
}

/// Coordinates that span the unit square.
pub fn texcoords(side: usize) -> Vec<[f32; 2]> {
    (0..side * side).map(|index| [index % side, index / side].map(|step| step as f32 / (side - 1) as f32)).collect()
}

/// The zero-based corners of each cell, counter-clockwise.
pub fn quads(side: usize) -> impl Iterator<Item = [usize; 4]> {
    let corners = (0..side - 1).flat_map(move |row| row * side..(row + 1) * side - 1);
    corners.map(move |corner| [corner, corner + side, corner + side + 1, corner + 1])
}

/// Two triangles for each cell.
pub fn triangles(side: usize) -> impl Iterator<Item = [usize; 3]> {
    quads(side).flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]])
}
