use std::f32::consts::PI;

use rigwork_scene::glam::{Vec2, Vec3};
use rigwork_scene::{Mesh, shapes};

use crate::measure::{area, assert_frames_fit, corners, volume};

#[test]
fn shapes_have_their_size_area_volume_and_winding() {
    let cases = [
        (shapes::cuboid(Vec3::new(1.0, 2.0, 3.0)), [1.0, 2.0, 3.0], 22.0, 6.0),
        (shapes::plane(Vec2::new(2.0, 3.0), 4), [2.0, 0.0, 3.0], 6.0, 0.0),
        (shapes::sphere(2.0, 64), [4.0; 3], 16.0 * PI, 32.0 * PI / 3.0),
        (shapes::cylinder(1.0, 3.0, 64), [2.0, 3.0, 2.0], 8.0 * PI, 3.0 * PI),
        (shapes::cone(3.0, 4.0, 64), [6.0, 4.0, 6.0], 24.0 * PI, 12.0 * PI),
        (shapes::capsule(1.0, 2.0, 64), [2.0, 4.0, 2.0], 8.0 * PI, 10.0 * PI / 3.0),
    ];
    for (shape, size, expected_area, expected_volume) in cases {
        assert!((area(corners(&shape)) - expected_area).abs() <= expected_area * 0.005, "{}", shape.name);
        assert!((volume(corners(&shape)) - expected_volume).abs() <= expected_volume * 0.005, "{}", shape.name);
        assert!(shape.uv_sets[0].as_flattened().iter().all(|value| (0.0..=1.0).contains(value)));
        assert_frames_fit(&shape);
        let bounds = Mesh::new(shape).unwrap().bounds();
        assert!(bounds.size().abs_diff_eq(size.into(), 1e-5) && bounds.center().abs_diff_eq(Vec3::ZERO, 1e-5));
    }
}

#[test]
fn odd_arguments_give_usable_geometry_or_an_error() {
    assert_eq!(shapes::cone(1.0, 1.0, 0).triangle_count(), 6);
    assert_eq!(shapes::cylinder(1.0, 1.0, u32::MAX).triangle_count(), 4096);
    assert_eq!(Mesh::new(shapes::sphere(0.0, 8)).unwrap().triangle_count(), 0);
    assert!(Mesh::new(shapes::capsule(f32::NAN, 1.0, 8)).is_err());
}
