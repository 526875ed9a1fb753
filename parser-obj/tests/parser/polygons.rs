//! Triangulation keeps a polygon's area and winding.

use std::f64::consts::TAU;
use std::fmt::Write;

use proptest::prelude::*;
use rigwork_obj::Obj;

use crate::{parse, seeded};

type Point = [f32; 2];

/// One face in the plane at right angles to `axis`. Its texture coordinates repeat its points, in reverse order.
fn face(points: &[Point], axis: usize) -> Obj {
    let mut text = String::new();
    for (&[x, y], [u, v]) in points.iter().zip(points.iter().rev()) {
        let mut position = [x, y, 3.0];
        position.rotate_right(axis);
        writeln!(text, "v {} {} {}\nvt {u} {v}", position[0], position[1], position[2]).unwrap();
    }
    text.push('f');
    for corner in 1..=points.len() {
        write!(text, " {corner}/-{corner}").unwrap();
    }
    parse(text)
}

fn signed_area(points: &[Point]) -> f64 {
    let edges = points.iter().zip(points.iter().cycle().skip(1));
    edges.map(|(a, b)| f64::from(a[0]) * f64::from(b[1]) - f64::from(a[1]) * f64::from(b[0])).sum::<f64>() / 2.0
}

#[track_caller]
fn assert_covered(points: &[Point], axis: usize) {
    let obj = face(points, axis);
    let expected = signed_area(points);
    assert_eq!((obj.triangles().len(), obj.warnings()), (3 * (points.len() - 2), &[][..]));
    for corner in obj.triangles().corners(0..obj.triangles().len()) {
        assert_eq!(obj.texcoords()[corner.texcoord as usize], points[corner.position as usize]);
    }
    let triangles = obj.triangles().positions().as_chunks::<3>().0.iter();
    let total: f64 = triangles.map(|triangle| signed_area(&triangle.map(|index| points[index as usize])).abs()).sum();
    assert!(
        (total - expected.abs()).abs() <= 1e-6 * expected.abs(),
        "{total} for {expected}: {:?}",
        &points[..points.len().min(40)]
    );
}

/// From every first corner, and both ways round.
#[track_caller]
fn assert_always_covered(points: &[[i32; 2]]) {
    let mut points: Vec<Point> = points.iter().map(|point| point.map(|value| value as f32)).collect();
    for turn in 0..2 * points.len() {
        assert_covered(&points, turn % 3);
        points.rotate_left(1);
        if turn + 1 == points.len() {
            points.reverse();
        }
    }
}

fn star(radii: impl ExactSizeIterator<Item = f64>) -> Vec<Point> {
    let step = TAU / radii.len() as f64;
    let point =
        |(index, radius): (usize, f64)| [f64::cos, f64::sin].map(|it| (it(index as f64 * step) * radius) as f32);
    radii.enumerate().map(point).collect()
}

#[test]
fn concave_quads_and_outlines_with_straight_corners() {
    assert_always_covered(&[[0, 0], [4, 0], [1, 1], [0, 4]]);
    assert_always_covered(&[[0, 0], [1, 0], [2, 0], [0, 2]]);
    assert_always_covered(&[[0, 0], [1, 0], [2, 0], [3, 0], [3, 2], [2, 2], [2, 1], [1, 1], [1, 2], [0, 2], [0, 1]]);
}

#[test]
fn repeated_corners_and_spikes() {
    assert_always_covered(&[[0, 0], [4, 0], [4, 4], [2, 1], [0, 4], [0, 0]]);
    assert_always_covered(&[[0, 0], [4, 0], [4, 4], [2, 1], [2, 1], [2, 1], [0, 4]]);
    assert_always_covered(&[[0, 0], [4, 0], [6, 0], [4, 0], [4, 4], [2, 1], [0, 4]]);
}

#[test]
fn holes_joined_by_bridges() {
    assert_always_covered(&[[0, 0], [6, 0], [6, 6], [0, 6], [0, 0], [2, 2], [2, 4], [4, 4], [4, 2], [2, 2]]);
    let first_hole = [[0, 0], [1, 1], [1, 3], [3, 3], [3, 1], [1, 1], [0, 0]];
    let second_hole = [[8, 0], [7, 1], [5, 1], [5, 3], [7, 3], [7, 1], [8, 0]];
    assert_always_covered(&[&first_hole[..], &second_hole, &[[8, 4], [0, 4]]].concat());
}

/// A quadratic method would run out of its budget of steps here, and warn.
#[test]
fn huge_polygons() {
    let teeth =
        (0..5000).flat_map(|tooth| [[0, 1], [0, 9], [1, 9], [1, 1]].map(|[x, y]| [(2 * tooth + x) as f32, y as f32]));
    assert_covered(&teeth.chain([[10_000.0, 0.0], [0.0, 0.0]]).collect::<Vec<_>>(), 0);
    assert_covered(&star((0..20_000).map(|corner| [500.0, 1000.0][corner % 2])), 1);
    let spiral = |step: i32, offset: f64| {
        [f64::cos, f64::sin].map(|it| (it(f64::from(step) / 20.0) * (f64::from(step) + offset)) as f32)
    };
    let strip = (0..5000).map(|step| spiral(step, 150.0)).chain((0..5000).rev().map(|step| spiral(step, 100.0)));
    assert_covered(&strip.collect::<Vec<_>>(), 2);
}

#[test]
fn a_huge_scribble_is_given_up_with_a_warning() {
    let points: Vec<Point> = (0..5000u32).map(|at| [at * at % 1009, at * at % 997].map(|value| value as f32)).collect();
    let obj = face(&points, 0);
    assert_eq!(
        (obj.triangles().len(), obj.warnings()[0].kind()),
        (3 * 4998, &rigwork_obj::WarningKind::TangledPolygon)
    );
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn stars(radii in prop::collection::vec(1.0..100.0, 4..60), axis in 0..3usize) {
        assert_covered(&star(radii.into_iter()), axis);
    }

    /// Tiles and buildings are full of corners that line up.
    #[test]
    fn skylines(columns in prop::collection::vec((1..4i32, 1..4i32), 1..7)) {
        let side = |height: &dyn Fn((i32, i32)) -> i32| -> Vec<[i32; 2]> {
            columns.iter().zip(0..).flat_map(|(&column, x)| [[x, height(column)], [x + 1, height(column)]]).collect()
        };
        let mut outline = side(&|(below, _)| -below);
        outline.extend(side(&|(_, above)| above).into_iter().rev());
        assert_always_covered(&outline);
    }

    #[test]
    fn a_scribble_still_gives_its_count_of_triangles(points in prop::collection::vec([0..6u8, 0..6u8], 3..80)) {
        let points: Vec<Point> = points.into_iter().map(|point| point.map(f32::from)).collect();
        prop_assert_eq!(face(&points, 0).triangles().len(), 3 * (points.len() - 2));
    }
}
