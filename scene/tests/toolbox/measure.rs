//! Plain measurements that the tests compare with.

use rigwork_scene::Geometry;
use rigwork_scene::glam::Vec3;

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
            let (normal, tangent) = (Vec3::from(geometry.normals[vertex]), Vec3::new(x, y, z));
            let place = format!("{} vertex {vertex}", geometry.name);
            assert!(normal.is_normalized() && tangent.is_normalized() && normal.dot(tangent).abs() < 1e-4, "{place}");
            assert!(normal.dot((b - a).cross(c - a).normalize()) > 0.9, "normal of {place}");
            assert!(tangent.dot(along_u.normalize()) > 0.9, "tangent of {place}");
            assert!((normal.cross(tangent) * sign).dot(along_v) < 0.0, "bitangent of {place}");
        }
    }
}
