//! One level of subdivision: Catmull and Clark, "Recursively Generated B-Spline Surfaces on Arbitrary Topological
//! Meshes", 1978, with the creases of DeRose, Kass and Truong, "Subdivision Surfaces in Character Animation", 1998.
//!
//! Every corner becomes a quad, between its point, the middles of its two edges and the middle of its face. Each new
//! point is a weighted mean of others. The means are kept as stencils, which then serve for any kind of value.
//!
//! ufbx can subdivide too, but reads freed memory where 16 edges meet.

use std::collections::BTreeMap;
use std::ops::Range;

/// Which points of an open edge stay where they are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pinned {
    None,
    /// Those that belong to one face.
    Corners,
    Border,
    /// Every point, inside too, so that faces are only cut up.
    All,
}

/// Faces over numbered points. A sharpness is the number of levels for which an edge or a point stays sharp.
pub(super) struct Net {
    /// Each face's place in `corners`. It has three at least.
    pub faces: Vec<Range<usize>>,
    /// By corner, its point.
    pub corners: Vec<u32>,
    /// By point, its sharpness.
    pub points: Vec<f32>,
    /// The sharpness of the edges that have some, by [`edge_key`].
    pub creases: BTreeMap<[u32; 2], f32>,
    pub pinned: Pinned,
}

/// For each new point, the values that it is a mean of. They are numbered through the old points and on through the new
/// ones, since edges and points use the middles of faces.
#[derive(Default)]
pub(super) struct Stencils {
    terms: Vec<(u32, f32)>,
    ends: Vec<usize>,
}

struct Edge {
    /// The new point in its middle.
    middle: u32,
    face_count: usize,
    /// The values in the middles of its first two faces.
    faces: [u32; 2],
    sharpness: f32,
}

/// What lies around one point.
#[derive(Default, Clone)]
struct Ring {
    /// The far end of each edge, and its sharpness.
    edges: Vec<(u32, f32)>,
    /// The value in the middle of each face.
    faces: Vec<u32>,
    is_on_border: bool,
    /// More than two faces meet in one of its edges.
    is_on_fin: bool,
}

pub(super) fn edge_key(from: u32, to: u32) -> [u32; 2] {
    [from.min(to), from.max(to)]
}

impl Net {
    /// The points before the one at `corner` of `face`, at it and after it.
    fn around(&self, face: &Range<usize>, corner: usize) -> [u32; 3] {
        [face.len() - 1, 0, 1].map(|step| self.corners[face.start + (corner - face.start + step) % face.len()])
    }

    /// The next level. Its points are the middles of the faces, then the old points moved, then the middles of the edges.
    pub fn refine(&self) -> (Self, Stencils) {
        let mut stencils = Stencils::default();
        let mut rings = vec![Ring::default(); self.points.len()];
        let mut edges: BTreeMap<[u32; 2], Edge> = BTreeMap::new();

        // A face's middle is the mean of its corners.
        for (face, middle) in self.faces.iter().zip(self.points.len() as u32..) {
            stencils.push(self.corners[face.clone()].iter().map(|&point| (point, 1.0 / face.len() as f32)));
            for corner in face.clone() {
                let [_, point, next] = self.around(face, corner);
                rings[point as usize].faces.push(middle);
                let unmet = Edge { middle: 0, face_count: 0, faces: [middle; 2], sharpness: 0.0 };
                let edge = edges.entry(edge_key(point, next)).or_insert(unmet);
                edge.face_count += 1;
                edge.faces[1] = middle;
            }
        }

        // An edge is sharp unless it lies between just two faces.
        let first_moved = self.faces.len() as u32;
        for ((key, edge), middle) in edges.iter_mut().zip(first_moved + self.points.len() as u32..) {
            let is_smooth = edge.face_count == 2 && self.pinned != Pinned::All;
            edge.middle = middle;
            edge.sharpness = if is_smooth { self.creases.get(key).copied().unwrap_or(0.0) } else { f32::INFINITY };
            for [near, far] in [*key, [key[1], key[0]]] {
                let ring = &mut rings[near as usize];
                ring.edges.push((far, edge.sharpness));
                ring.is_on_border |= edge.face_count == 1;
                ring.is_on_fin |= edge.face_count > 2;
            }
        }

        for (point, ring) in (0..).zip(&rings) {
            self.move_point(point, ring, &mut stencils);
        }

        // An edge's middle is the mean of its ends and, unless it is sharp, of its faces' middles.
        let mut creases = BTreeMap::new();
        for (ends, edge) in &edges {
            let of_face = (1.0 - edge.sharpness.min(1.0)) / 4.0;
            let terms = ends.map(|end| (end, 0.5 - of_face)).into_iter().chain(edge.faces.map(|face| (face, of_face)));
            stencils.push(terms);
            if edge.sharpness > 1.0 {
                creases.extend(ends.map(|end| (edge_key(first_moved + end, edge.middle), edge.sharpness - 1.0)));
            }
        }

        // Join them up, with the quads in the order of the old corners.
        let mut corners = Vec::with_capacity(4 * self.corners.len());
        for (face, middle) in self.faces.iter().zip(0..) {
            for corner in face.clone() {
                let [previous, point, next] = self.around(face, corner);
                let middle_toward = |other| edges[&edge_key(point, other)].middle;
                corners.extend([first_moved + point, middle_toward(next), middle, middle_toward(previous)]);
            }
        }
        let mut points = vec![0.0; stencils.ends.len()];
        for (moved, sharpness) in points[first_moved as usize..].iter_mut().zip(&self.points) {
            *moved = (sharpness - 1.0).max(0.0);
        }
        let faces = (0..corners.len()).step_by(4).map(|start| start..start + 4).collect();
        (Self { faces, corners, points, creases, pinned: self.pinned }, stencils)
    }

    /// Adds the stencil of an old point: a blend of the smooth rule, the rule along a crease, and staying put.
    fn move_point(&self, point: u32, ring: &Ring, stencils: &mut Stencils) {
        let sharp = || ring.edges.iter().filter(|&&(_, sharpness)| sharpness > 0.0);
        let is_pinned = match self.pinned {
            Pinned::None => false,
            Pinned::Corners => ring.faces.len() == 1,
            Pinned::Border => ring.is_on_border,
            Pinned::All => true,
        };
        let is_stuck = is_pinned || ring.is_on_fin || ring.edges.len() < 2 || sharp().count() > 2;
        let staying = if is_stuck { 1.0 } else { self.points[point as usize].min(1.0) };
        let mean_sharpness = sharp().map(|&(_, sharpness)| sharpness).sum::<f32>() / 2.0;
        let creased = if sharp().count() == 2 { (1.0 - staying) * mean_sharpness.min(1.0) } else { 0.0 };
        let smooth = 1.0 - staying - creased;

        // Smooth, each neighbour and each face counts 1/n² of n edges. Along a crease its two neighbours count an eighth.
        let of_each = smooth / ring.edges.len().max(1).pow(2) as f32;
        let neighbours = ring.edges.iter().map(|&(far, _)| far).chain(ring.faces.iter().copied());
        let others = neighbours.map(|value| (value, of_each)).chain(sharp().map(|&(far, _)| (far, creased / 8.0)));
        let own = 1.0 - others.clone().map(|(_, weight)| weight).sum::<f32>();
        stencils.push(others.chain([(point, own)]));
    }
}

impl Stencils {
    fn push(&mut self, terms: impl Iterator<Item = (u32, f32)>) {
        self.terms.extend(terms.filter(|&(_, weight)| weight > 0.0));
        self.ends.push(self.terms.len());
    }

    /// The values of the new points, given those of the old. `mean` takes values with their weights.
    pub fn apply<T>(&self, mut values: Vec<T>, mean: impl Fn(&mut dyn Iterator<Item = (&T, f32)>) -> T) -> Vec<T> {
        let old_count = values.len();
        let mut start = 0;
        for &end in &self.ends {
            let value = mean(&mut self.terms[start..end].iter().map(|&(at, weight)| (&values[at as usize], weight)));
            values.push(value);
            start = end;
        }
        values.split_off(old_count)
    }
}
