//! Triangulates a polygon by cutting off ears: Meisters, "Polygons Have Ears" (1975).
//!
//! Cutting an ear changes only whether its neighbours are ears, so a queue gives a linear number of tests, and a tree
//! makes each test local. Outlines may touch themselves, as those with a bridge to a hole do. Ones that cross themselves
//! can run out of ears; a budget of steps keeps them from taking quadratic time.

use std::collections::VecDeque;

use super::point_tree::PointTree;
use super::{Point, turn};

/// Steps allowed for each corner and each level of the tree.
const STEPS_PER_CORNER_AND_LEVEL: usize = 64;

/// Running out of ears means going round the whole outline again. A small one may do so for every corner; one that is
/// large and keeps doing so is beyond repair.
const FEWEST_ROUNDS: usize = 6;
const REVISITED_CORNERS: usize = 1 << 17;

#[derive(Debug, Clone, Copy)]
struct Link {
    previous: u32,
    next: u32,
    is_cut: bool,
    /// Rises with each change of a neighbour, which voids the corner's earlier entries in the queue.
    version: u32,
}

#[derive(Debug, Default)]
pub struct EarClipper {
    /// The result: n - 2 triangles of indices into the outline.
    pub triangles: Vec<[u32; 3]>,
    links: Vec<Link>,
    /// Corners to test, with their versions.
    queue: VecDeque<(u32, u32)>,
    /// Some corner that is not cut.
    survivor: u32,
    tree: PointTree,
}

impl EarClipper {
    /// `points` run counter-clockwise. Gives `false` if the budget ran out and the rest became a fan.
    pub fn clip(&mut self, points: &[Point]) -> bool {
        self.start(points);
        let budget = points.len().saturating_mul(STEPS_PER_CORNER_AND_LEVEL * points.len().ilog2() as usize);
        let wanted = points.len() - 2;
        let mut steps = 0;
        let mut cut_at_last_round = None;
        let mut rounds_left = FEWEST_ROUNDS + REVISITED_CORNERS / points.len();
        while self.triangles.len() + 1 < wanted && steps < budget && rounds_left > 0 {
            steps += 1;
            // Cut the next queued corner if it is an ear.
            if let Some((corner, version)) = self.queue.pop_front() {
                let link = self.links[corner as usize];
                if !link.is_cut && link.version == version && self.is_ear(points, corner, &mut steps) {
                    self.cut(corner);
                }
                continue;
            }

            // The queue is empty. Queue every corner again, or force a cut if the last such round made none.
            steps += wanted - self.triangles.len();
            rounds_left -= 1;
            if cut_at_last_round.replace(self.triangles.len()) == Some(self.triangles.len()) {
                self.cut_smallest(points);
            } else {
                self.queue.extend(ring(&self.links, self.survivor).map(|at| (at, self.links[at as usize].version)));
            }
        }

        // What is left is the last triangle, or becomes a fan.
        let is_complete = self.triangles.len() + 1 >= wanted;
        while self.triangles.len() < wanted {
            self.cut(self.survivor);
        }
        is_complete
    }

    /// Links the corners in a ring.
    fn start(&mut self, points: &[Point]) {
        let count = points.len() as u32;
        self.triangles.clear();
        self.queue.clear();
        self.links.clear();
        self.links.extend((0..count).map(|corner| Link {
            previous: (corner + count - 1) % count,
            next: (corner + 1) % count,
            is_cut: false,
            version: 0,
        }));
        self.survivor = 0;
        self.tree.build(points);
        // A repeated corner hides the angle at its twin, so it goes first.
        for corner in 0..count {
            let next = self.links[corner as usize].next;
            if points[corner as usize] == points[next as usize] && self.triangles.len() + 3 < points.len() {
                self.cut(corner);
            }
        }
    }

    fn triangle_at(&self, points: &[Point], corner: u32) -> [Point; 3] {
        let link = self.links[corner as usize];
        [link.previous, corner, link.next].map(|at| points[at as usize])
    }

    fn is_ear(&self, points: &[Point], corner: u32, steps: &mut usize) -> bool {
        let triangle @ [a, b, c] = self.triangle_at(points, corner);
        if a == b || b == c || a == c {
            return true;
        }
        // Only a corner that is not convex can be the first to reach into the triangle.
        let intrudes = |other: u32| {
            let [before, point, after] = self.triangle_at(points, other);
            !self.links[other as usize].is_cut && !triangle.contains(&point) && turn(before, point, after) <= 0.0
        };
        turn(a, b, c) > 0.0 && !self.tree.any_within(triangle, steps, intrudes)
    }

    /// With no ear left, the corner of least area does the least harm.
    fn cut_smallest(&mut self, points: &[Point]) {
        let area = |corner: u32| {
            let [a, b, c] = self.triangle_at(points, corner);
            turn(a, b, c).abs()
        };
        let smallest = ring(&self.links, self.survivor).min_by(|&a, &b| area(a).total_cmp(&area(b)));
        self.cut(smallest.unwrap_or(self.survivor));
    }

    fn cut(&mut self, corner: u32) {
        let Link { previous, next, .. } = self.links[corner as usize];
        self.triangles.push([previous, corner, next]);
        self.links[corner as usize].is_cut = true;
        self.links[previous as usize].next = next;
        self.links[next as usize].previous = previous;
        self.survivor = next;
        // Sending both neighbours to the back spreads the cuts evenly, which keeps triangles small and tests cheap.
        for neighbour in [previous, next] {
            let link = &mut self.links[neighbour as usize];
            link.version += 1;
            self.queue.push_back((neighbour, link.version));
        }
    }
}

/// The corners that are left, from `first` on.
fn ring(links: &[Link], first: u32) -> impl Iterator<Item = u32> {
    std::iter::successors(Some(first), move |&corner| Some(links[corner as usize].next).filter(|&next| next != first))
}
