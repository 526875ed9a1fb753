//! A mesh's triangles in a tree of boxes, so that a question about each of many copies need not visit them all.
//!
//! Each run of triangles is split at its median along the longest side of its box, and searched by branch and bound.

use glam::Vec3;
use rigwork_scene::{Aabb, Geometry};

/// A run of at most this many triangles is not split.
const LEAF: usize = 8;

/// One of a mesh's triangles.
#[derive(Debug, Clone, Copy)]
pub(super) struct Triangle {
    /// Among the mesh's [triangles](Geometry::triangles).
    pub index: u32,
    pub vertices: [u32; 3],
}

impl Triangle {
    pub fn all_of(geometry: &Geometry) -> impl Iterator<Item = Self> {
        geometry.triangles().zip(0..).map(|(vertices, index)| Self { index, vertices })
    }

    #[inline]
    pub fn corners(&self, positions: &[[f32; 3]]) -> [Vec3; 3] {
        self.vertices.map(|vertex| positions[vertex as usize].into())
    }
}

/// Something that looks for the triangle with the least of some number.
pub(super) trait Seeker {
    /// No triangle inside `bounds` has less.
    fn least_within(&self, bounds: &Aabb) -> f64;
    /// Only a triangle with less than this is of interest.
    fn best(&self) -> f64;
    fn consider(&mut self, triangle: Triangle);
}

#[derive(Debug, Clone)]
pub(super) struct BoxTree {
    /// The root's run is all of them, and each node's two children have the halves of its run.
    triangles: Vec<Triangle>,
    /// The children of node `n` are `2n + 1` and `2n + 2`.
    boxes: Vec<Aabb>,
}

impl BoxTree {
    pub fn new(geometry: &Geometry) -> Self {
        let boxed = |triangle: Triangle| (Aabb::from_points(triangle.corners(&geometry.positions)), triangle);
        let mut run: Vec<_> = Triangle::all_of(geometry).map(boxed).collect();

        // Halving leaves at most the next power of two of leaves, and a binary tree has twice that many nodes.
        let mut boxes = vec![Aabb::EMPTY; 2 * run.len().div_ceil(LEAF).next_power_of_two()];
        arrange(&mut run, 0, &mut boxes);
        Self { triangles: run.into_iter().map(|(_, triangle)| triangle).collect(), boxes }
    }

    /// Shows `seeker` the triangles that may be of interest. Returns how many boxes and triangles that took.
    pub fn search(&self, seeker: &mut impl Seeker) -> usize {
        1 + self.descend(0, &self.triangles, seeker.least_within(&self.boxes[0]), seeker)
    }

    /// `least` is what `seeker` makes of the node's box.
    fn descend(&self, node: usize, run: &[Triangle], least: f64, seeker: &mut impl Seeker) -> usize {
        if least >= seeker.best() {
            return 0;
        }
        if run.len() <= LEAF {
            for &triangle in run {
                seeker.consider(triangle);
            }
            return run.len();
        }
        // The more promising child goes first, and may rule out the other.
        let (lower, upper) = run.split_at(run.len() / 2);
        let child = |node: usize, run| (node, run, seeker.least_within(&self.boxes[node]));
        let mut children = [child(2 * node + 1, lower), child(2 * node + 2, upper)];
        if children[1].2 < children[0].2 {
            children.swap(0, 1);
        }
        children.into_iter().map(|(node, run, least)| 1 + self.descend(node, run, least, seeker)).sum()
    }
}

/// Fills in the box of `node`, and orders its `run` so that each half is a child's.
fn arrange(run: &mut [(Aabb, Triangle)], node: usize, boxes: &mut [Aabb]) {
    boxes[node] = run.iter().fold(Aabb::EMPTY, |total, &(bounds, _)| total.union(bounds));
    if run.len() > LEAF {
        let axis = boxes[node].size().max_position();
        let middle = |bounds: &Aabb| bounds.min[axis] + bounds.max[axis];
        let half = run.len() / 2;
        run.select_nth_unstable_by(half, |a, b| middle(&a.0).total_cmp(&middle(&b.0)));
        let (lower, upper) = run.split_at_mut(half);
        arrange(lower, 2 * node + 1, boxes);
        arrange(upper, 2 * node + 2, boxes);
    }
}
