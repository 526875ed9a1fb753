//! Tests of the public API.

mod geometry;
mod materials;
mod polygons;
mod properties;
mod text;

use proptest::test_runner::{Config, RngSeed};
use rigwork_obj::{Corner, Obj};

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

#[track_caller]
fn parse(text: impl AsRef<[u8]>) -> Obj {
    let obj = Obj::parse(text.as_ref()).unwrap();
    check_invariants(&obj);
    obj
}

#[track_caller]
fn refusal(text: impl AsRef<[u8]>) -> String {
    Obj::parse(text.as_ref()).unwrap_err().to_string()
}

/// All that the docs promise of any parsed file.
fn check_invariants(obj: &Obj) {
    assert!(obj.colors().is_empty() || obj.colors().len() == obj.positions().len());
    let lists = [obj.triangles(), obj.lines(), obj.points()];
    for (list, corners_each) in lists.into_iter().zip([3, 2, 1]) {
        assert_eq!(list.len() % corners_each, 0);
        for corner in list.corners(0..list.len()) {
            assert!((corner.position as usize) < obj.positions().len());
            assert!(corner.texcoord == Corner::NONE || (corner.texcoord as usize) < obj.texcoords().len());
            assert!(corner.normal == Corner::NONE || (corner.normal as usize) < obj.normals().len());
        }
    }
    let mut covered = [0; 3];
    for part in obj.parts() {
        let ranges = [part.triangles(), part.lines(), part.points()];
        assert_eq!(ranges.clone().map(|range| range.start), covered);
        assert!(ranges.iter().any(|range| !range.is_empty()));
        covered = ranges.map(|range| range.end);
    }
    assert_eq!(covered, lists.map(|list| list.len()));
}
