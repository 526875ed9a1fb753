//! Finds points within a triangle: Bentley, "Multidimensional Binary Search Trees" (1975).

use super::{Point, turn};

const LEAF_POINTS: usize = 12;

/// A balanced k-d tree. Node `n` has the children `2n + 1` and `2n + 2`, each with half its points.
#[derive(Debug, Default)]
pub struct PointTree {
    points: Vec<(Point, u32)>,
    /// The lowest and highest corner of each node.
    boxes: Vec<[Point; 2]>,
}

impl PointTree {
    pub fn build(&mut self, points: &[Point]) {
        self.points.clear();
        self.points.extend(points.iter().copied().zip(0..));
        self.boxes.resize(2 * points.len().div_ceil(LEAF_POINTS).next_power_of_two(), [[0.0; 2]; 2]);
        build_node(&mut self.boxes, 0, &mut self.points);
    }

    /// Whether `accept` holds for the index of a point in or on the counter-clockwise `triangle`. Counts its `steps`.
    pub fn any_within(&self, triangle: [Point; 3], steps: &mut usize, accept: impl Fn(u32) -> bool) -> bool {
        let search = Search { boxes: &self.boxes, triangle, bounds: bounds_of(triangle), accept };
        search.visit(0, &self.points, steps)
    }
}

fn bounds_of(points: impl IntoIterator<Item = Point>) -> [Point; 2] {
    points.into_iter().fold([[f64::INFINITY; 2], [f64::NEG_INFINITY; 2]], |[low, high], [x, y]| {
        [[low[0].min(x), low[1].min(y)], [high[0].max(x), high[1].max(y)]]
    })
}

/// Recurses at most 30 deep, since each level halves the points.
fn build_node(boxes: &mut [[Point; 2]], node: usize, points: &mut [(Point, u32)]) {
    let [low, high] = bounds_of(points.iter().map(|&(point, _)| point));
    boxes[node] = [low, high];
    if points.len() > LEAF_POINTS {
        let axis = usize::from(high[1] - low[1] > high[0] - low[0]);
        let middle = points.len() / 2;
        points.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
        let (left, right) = points.split_at_mut(middle);
        build_node(boxes, 2 * node + 1, left);
        build_node(boxes, 2 * node + 2, right);
    }
}

struct Search<'a, F> {
    boxes: &'a [[Point; 2]],
    triangle: [Point; 3],
    bounds: [Point; 2],
    accept: F,
}

impl<F: Fn(u32) -> bool> Search<'_, F> {
    fn visit(&self, node: usize, points: &[(Point, u32)], steps: &mut usize) -> bool {
        *steps += 1;
        if !self.touches(self.boxes[node]) {
            return false;
        }
        if points.len() <= LEAF_POINTS {
            return points.iter().any(|&(point, index)| self.touches([point; 2]) && (self.accept)(index));
        }
        let (left, right) = points.split_at(points.len() / 2);
        self.visit(2 * node + 1, left, steps) || self.visit(2 * node + 2, right, steps)
    }

    /// A box misses the triangle if an axis or one of the triangle's edges separates them.
    #[inline]
    fn touches(&self, [low, high]: [Point; 2]) -> bool {
        let [a, b, c] = self.triangle;
        let reaches_inside = |from: Point, to: Point| {
            let innermost =
                [if to[1] > from[1] { low[0] } else { high[0] }, if to[0] > from[0] { high[1] } else { low[1] }];
            turn(from, to, innermost) >= 0.0
        };
        (0..2).all(|axis| low[axis] <= self.bounds[1][axis] && high[axis] >= self.bounds[0][axis])
            && reaches_inside(a, b)
            && reaches_inside(b, c)
            && reaches_inside(c, a)
    }
}
