//! Plain measurements that the tests compare with.

use rigwork_scene::glam::{Mat3, Vec3};
use rigwork_scene::{Geometry, Mat3x4, Model};

pub fn corners(geometry: &Geometry) -> impl Iterator<Item = [Vec3; 3]> {
    geometry.triangles().map(|triangle| triangle.map(|vertex| Vec3::from(geometry.positions[vertex as usize])))
}

pub fn area(triangles: impl Iterator<Item = [Vec3; 3]>) -> f32 {
    triangles.map(|[a, b, c]| f64::from((b - a).cross(c - a).length()) / 2.0).sum::<f64>() as f32
}

pub fn volume(triangles: impl Iterator<Item = [Vec3; 3]>) -> f32 {
    triangles.map(|[a, b, c]| f64::from(a.dot(b.cross(c))) / 6.0).sum::<f64>() as f32
}

/// Checks that normals follow the winding, tangents follow U, and bitangents run against V.
pub fn assert_frames_fit(geometry: &Geometry) {
    for (triangle, [a, b, c]) in geometry.triangles().zip(corners(geometry)) {
        let [[u0, v0], [u1, v1], [u2, v2]] = triangle.map(|vertex| geometry.uv_sets[0][vertex as usize]);
        let uv_area = (u1 - u0) * (v2 - v0) - (u2 - u0) * (v1 - v0);
        let along_u = ((b - a) * (v2 - v0) - (c - a) * (v1 - v0)) / uv_area;
        let along_v = ((c - a) * (u1 - u0) - (b - a) * (u2 - u0)) / uv_area;
        for vertex in triangle.map(|vertex| vertex as usize) {
            let [x, y, z, sign] = geometry.tangents[vertex];
            let normal = Vec3::from(geometry.normals[vertex]);
            let tangent = Vec3::new(x, y, z);
            let place = format!("{} vertex {vertex}", geometry.name);
            assert!(normal.is_normalized() && tangent.is_normalized() && normal.dot(tangent).abs() < 1e-4, "{place}");
            assert!(normal.dot((b - a).cross(c - a).normalize()) > 0.9, "normal of {place}");
            assert!(tangent.dot(along_u.normalize()) > 0.9, "tangent of {place}");
            assert!((normal.cross(tangent) * sign).dot(along_v) < 0.0, "bitangent of {place}");
        }
    }
}

/// Stretches X, and leans Y toward X.
pub fn sheared() -> Mat3x4 {
    Mat3x4::from_linear_translation(Mat3::from_cols(Vec3::X * 2.0, Vec3::new(0.7, 1.0, 0.0), Vec3::Z), Vec3::Z * 3.0)
}

/// The model-space triangles of the rigid parts at `level`, each wound as it is seen.
pub fn drawn(model: &Model, level: usize) -> Vec<[Vec3; 3]> {
    let mut triangles = Vec::new();
    for part in model.nodes().layout().parts(level).iter().filter(|part| !part.skinned) {
        let geometry = model.assets().meshes()[part.mesh.index()].geometry().unwrap();
        for matrix in part.palette.clone().map(|slot| model.nodes().palette_slot(slot)) {
            let wound =
                corners(geometry).map(|[a, b, c]| if matrix.determinant() < 0.0 { [a, c, b] } else { [a, b, c] });
            triangles.extend(wound.map(|triangle| triangle.map(|corner| matrix.transform_point(corner))));
        }
    }
    triangles
}

/// Checks that both hold the same triangles, in any order.
pub fn assert_same_triangles(left: &[[Vec3; 3]], right: &[[Vec3; 3]]) {
    assert!(!left.is_empty() && left.len() == right.len(), "{} triangles against {}", left.len(), right.len());
    for triangle in left {
        let matches = |other: &[Vec3; 3]| triangle.iter().zip(other).all(|(a, b)| a.abs_diff_eq(*b, 1e-4));
        assert!(right.iter().any(matches), "{triangle:?} is missing");
    }
}
