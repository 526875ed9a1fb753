//! Nearest-point search in an implicit k-d tree (Bentley, "Multidimensional binary search trees", 1975).

use glam::Vec3;

use crate::Aabb;

#[derive(Clone, Copy)]
struct Point {
    position: Vec3,
    index: usize,
    /// The axis along which this point splits its run.
    axis: usize,
}

/// The middle point of each run splits the rest, so the depth is logarithmic.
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

fn arrange(run: &mut [Point]) {
    if run.len() > 1 {
        let axis = Aabb::from_points(run.iter().map(|point| point.position)).size().max_position();
        let (below, middle, above) =
            run.select_nth_unstable_by(run.len() / 2, |a, b| a.position[axis].total_cmp(&b.position[axis]));
        middle.axis = axis;
        arrange(below);
        arrange(above);
    }
}

fn search(run: &[Point], query: Vec3, best: &mut (f32, Option<usize>)) {
    let (below, rest) = run.split_at(run.len() / 2);
    let Some((middle, above)) = rest.split_first() else { return };
    let distance = middle.position.distance_squared(query);
    if distance < best.0 {
        *best = (distance, Some(middle.index));
    }
    let beyond = query[middle.axis] - middle.position[middle.axis];
    let (near, far) = if beyond < 0.0 { (below, above) } else { (above, below) };
    search(near, query, best);
    if beyond * beyond < best.0 {
        search(far, query, best);
    }
}
