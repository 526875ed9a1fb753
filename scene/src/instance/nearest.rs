//! Nearest-point search in an implicit k-d tree (Bentley, "Multidimensional binary search trees", 1975).

use glam::Vec3;

use crate::Aabb;

#[derive(Clone, Copy)]
struct Point {
    position: Vec3,
    index: usize,
    /// The axis along which this point splits its subtree.
    axis: usize,
}

/// The middle point of each subtree splits the rest, so the depth is logarithmic.
pub(super) struct NearestPoints(Vec<Point>);

impl NearestPoints {
    pub fn new(positions: impl Iterator<Item = Vec3>) -> Self {
        let mut points: Vec<_> =
            positions.enumerate().map(|(index, position)| Point { position, index, axis: 0 }).collect();
        arrange(&mut points);
        Self(points)
    }

    /// The index of a point that is nearest to `query`, unless there are none.
    pub fn nearest(&self, query: Vec3) -> Option<usize> {
        let mut best = (f32::INFINITY, None);
        search(&self.0, query, &mut best);
        best.1
    }
}

/// Puts the median along the longest axis in the middle, and does the same on each side of it.
fn arrange(subtree: &mut [Point]) {
    if subtree.len() > 1 {
        let axis = Aabb::from_points(subtree.iter().map(|point| point.position)).size().max_position();
        let (below, middle, above) =
            subtree.select_nth_unstable_by(subtree.len() / 2, |a, b| a.position[axis].total_cmp(&b.position[axis]));
        middle.axis = axis;
        arrange(below);
        arrange(above);
    }
}

/// `best` is the least squared distance so far, and the index of that point.
fn search(subtree: &[Point], query: Vec3, best: &mut (f32, Option<usize>)) {
    let (below, rest) = subtree.split_at(subtree.len() / 2);
    let Some((middle, above)) = rest.split_first() else { return };
    let distance = middle.position.distance_squared(query);
    if distance < best.0 {
        *best = (distance, Some(middle.index));
    }

    // Search the query's own side first. The other matters only if the splitting plane is nearer than the best.
    let beyond = query[middle.axis] - middle.position[middle.axis];
    let (near, far) = if beyond < 0.0 { (below, above) } else { (above, below) };
    search(near, query, best);
    if beyond * beyond < best.0 {
        search(far, query, best);
    }
}
