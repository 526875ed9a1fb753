//! Cuts again the polygons that a fan does not cover.
//!
//! Every polygon was read as a fan, which is right for nearly all. A quad can only need its other diagonal. A larger
//! polygon is flattened, and goes to `ear_clipping`. Either way it keeps its number of triangles, and is rewritten in place.

mod ear_clipping;
mod point_tree;

use std::ops::Range;

use self::ear_clipping::EarClipper;
use crate::Indices;
use crate::obj::widen;

type Point = [f64; 2];

/// Twice the area of a triangle, positive when it runs counter-clockwise.
fn turn(a: Point, b: Point, c: Point) -> f64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

/// `polygons` are ranges of `triangles` that hold fans. Gives `false` if one had to be left partly as a fan.
pub fn triangulate(position: impl Fn(u32) -> [f64; 3], polygons: &[Range<u32>], triangles: &mut Indices) -> bool {
    let mut clipper = EarClipper::default();
    let mut outline = Vec::new();
    let mut points = Vec::new();
    let mut corners = Vec::new();
    let mut is_complete = true;
    for range in polygons.iter().map(widen) {
        // Find the new triangles, as corners of the outline.
        let fan = &triangles.positions[range.clone()];
        let order: &[u32] = if let &[a, b, c, _, _, d] = fan {
            if !needs_other_diagonal([position(a), position(b), position(c), position(d)]) {
                continue;
            }
            &[1, 2, 3, 1, 3, 0]
        } else {
            outline.clear();
            outline.extend(outline_of(fan).map(&position));
            if !flatten(&outline, &mut points) || is_covered_by_fan(&points) {
                continue;
            }
            is_complete &= clipper.clip(&points);
            clipper.triangles.as_flattened()
        };

        // Rearrange the indices of every attribute alike.
        for indices in triangles.arrays_mut() {
            let fan = &mut indices[range.clone()];
            corners.clear();
            corners.extend(outline_of(fan));
            for (index, &corner) in fan.iter_mut().zip(order) {
                *index = corners[corner as usize];
            }
        }
    }
    is_complete
}

/// The corners of the polygon that `fan` was made from.
fn outline_of(fan: &[u32]) -> impl Iterator<Item = u32> {
    fan[..2].iter().chain(fan[2..].iter().step_by(3)).copied()
}

/// A normal of the triangle, as long as twice its area.
#[inline]
fn area_vector(a: [f64; 3], b: [f64; 3], c: [f64; 3]) -> [f64; 3] {
    let u = [b[0] - a[0], b[1] - a[1], b[2] - a[2]];
    let v = [c[0] - a[0], c[1] - a[1], c[2] - a[2]];
    [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]]
}

/// Whether, seen along its normal, a quad spills outside when cut from its first corner and not from its second.
#[inline(always)]
fn needs_other_diagonal([a, b, c, d]: [[f64; 3]; 4]) -> bool {
    let halves_face_forward = |[a, b, c, d]: [[f64; 3]; 4]| {
        let dot = |u: [f64; 3], v: [f64; 3]| u[0] * v[0] + u[1] * v[1] + u[2] * v[2];
        // The quad's normal is the sum of these two.
        let first = area_vector(a, b, c);
        let second = area_vector(a, c, d);
        dot(first, first).min(dot(second, second)) + dot(first, second) > 0.0
    };
    !halves_face_forward([a, b, c, d]) && halves_face_forward([b, c, d, a])
}

/// Projects a polygon along the axis nearest its normal, so that it runs counter-clockwise. Fails if it has no area.
///
/// Dropping a coordinate is exact, so corners that coincide or line up still do.
fn flatten(outline: &[[f64; 3]], points: &mut Vec<Point>) -> bool {
    // The signed areas of a fan add up to the normal, whatever the shape.
    let mut normal = [0.0; 3];
    for edge in outline[1..].windows(2) {
        let area = area_vector(outline[0], edge[0], edge[1]);
        normal = std::array::from_fn(|axis| normal[axis] + area[axis]);
    }
    let axis = (0..3).max_by(|&a, &b| normal[a].abs().total_cmp(&normal[b].abs())).unwrap_or(0);
    // The other two axes, in the order that keeps the polygon's sense.
    let u = (axis + 1) % 3;
    let v = (axis + 2) % 3;
    let (u, v) = if normal[axis] > 0.0 { (u, v) } else { (v, u) };
    points.clear();
    points.extend(outline.iter().map(|position| [position[u], position[v]]));
    normal[axis].is_finite() && normal[axis] != 0.0
}

/// Signed triangles always add up to the polygon, so if all are positive none overlaps another or spills outside.
fn is_covered_by_fan(points: &[Point]) -> bool {
    points[1..].windows(2).all(|edge| turn(points[0], edge[0], edge[1]) > 0.0)
}
