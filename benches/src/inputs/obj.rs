//! Large OBJ files.

use std::fmt::Write;

use super::{File, Random, grid};

/// Vertices along each edge of scan.obj, which then has about 100 MB.
pub const SCAN_SIDE: usize = 692;
const SCAN_GROUPS: usize = 32;
const SCAN_MATERIALS: usize = 8;
const QUADS_SIDE: usize = 580;
const SEAMS_SIDE: usize = 400;

/// scan.obj, scan.mtl, quads.obj and seams.obj.
pub fn files() -> Vec<File> {
    let files =
        [("scan.obj", scan(SCAN_SIDE)), ("scan.mtl", scan_mtl()), ("quads.obj", quads()), ("seams.obj", seams())];
    files.map(|(name, bytes)| File { name, bytes }).into()
}

/// Triangles in groups with materials. A corner's three indices are equal, as in a photogrammetry scan.
pub fn scan(side: usize) -> Vec<u8> {
    let mut text = String::from("mtllib scan.mtl\n");
    write_vertices(&mut text, &mut Random::new(3), side);
    let faces_per_group = (2 * (side - 1).pow(2)).div_ceil(SCAN_GROUPS);
    for (index, triangle) in grid::triangles(side).enumerate() {
        if index % faces_per_group == 0 {
            let group = index / faces_per_group;
            _ = writeln!(text, "g patch{group}\nusemtl surface{}", group % SCAN_MATERIALS);
        }
        let [a, b, c] = triangle.map(|corner| corner + 1);
        _ = writeln!(text, "f {a}/{a}/{a} {b}/{b}/{b} {c}/{c}/{c}");
    }
    text.into_bytes()
}

/// The materials of [`scan`].
pub fn scan_mtl() -> Vec<u8> {
    let mut text = String::new();
    let mut random = Random::new(5);
    for index in 0..SCAN_MATERIALS {
        _ = writeln!(text, "newmtl surface{index}");
        write_vectors(&mut text, "Kd", &[[random.unit(), random.unit(), random.unit()]]);
    }
    text.into_bytes()
}

/// Quads with positions only.
pub fn quads() -> Vec<u8> {
    let mut text = String::new();
    write_vectors(&mut text, "v", &grid::terrain(&mut Random::new(4), QUADS_SIDE, 40.0));
    for [a, b, c, d] in grid::quads(QUADS_SIDE).map(|quad| quad.map(|corner| corner + 1)) {
        _ = writeln!(text, "f {a} {b} {c} {d}");
    }
    text.into_bytes()
}

/// Triangles whose three indices differ, with a hard edge on every fourth row, as a modelling tool writes them.
pub fn seams() -> Vec<u8> {
    let mut text = String::new();
    let count = SEAMS_SIDE * SEAMS_SIDE;
    write_vertices(&mut text, &mut Random::new(6), SEAMS_SIDE);
    for triangle in grid::triangles(SEAMS_SIDE) {
        let band = triangle[0] / SEAMS_SIDE / 4;
        text.push('f');
        for corner in triangle {
            _ = write!(text, " {}/{}/{}", corner + 1, count - corner, (corner + 7 * band) % count + 1);
        }
        text.push('\n');
    }
    text.into_bytes()
}

fn write_vertices(text: &mut String, random: &mut Random, side: usize) {
    write_vectors(text, "v", &grid::terrain(random, side, 40.0));
    write_vectors(text, "vt", &grid::texcoords(side));
    write_vectors(text, "vn", &grid::normals(random, side * side));
}

fn write_vectors<const N: usize>(text: &mut String, keyword: &str, vectors: &[[f32; N]]) {
    for vector in vectors {
        text.push_str(keyword);
        for value in vector {
            _ = write!(text, " {value:.6}");
        }
        text.push('\n');
    }
}
