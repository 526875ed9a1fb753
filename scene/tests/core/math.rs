use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rigwork_scene::glam::{EulerRot, Mat3, Mat4, Quat, Vec2, Vec3};
use rigwork_scene::{Aabb, Mat3x4, Transform, UvTransform};

fn transforms() -> impl Strategy<Value = Transform> {
    let scale = prop_oneof![4 => 0.01f32..50.0, 2 => -50.0f32..-0.01, 1 => Just(0.0)];
    ([-9.0f32..9.0, -9.0..9.0, -9.0..9.0], [-3.0f32..3.0, -3.0..3.0, -3.0..3.0], prop::array::uniform3(scale)).prop_map(
        |(translation, [x, y, z], scale)| Transform {
            translation: translation.into(),
            rotation: Quat::from_euler(EulerRot::XYZ, x, y, z),
            scale: scale.into(),
        },
    )
}

fn by_glam(transform: Transform) -> Mat4 {
    Mat4::from_scale_rotation_translation(transform.scale, transform.rotation, transform.translation)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn products_agree_with_glam(a in transforms(), b in transforms()) {
        let product = Mat3x4::from(a) * Mat3x4::from(b);
        prop_assert!(Mat4::from(product).abs_diff_eq(by_glam(a) * by_glam(b), 2e-3));
        prop_assert_eq!(Mat3x4::from_mat4(product.into()), product);
    }

    #[test]
    fn mirrored_and_flat_matrices_split_and_rejoin(transform in transforms()) {
        let matrix = Mat3x4::from(transform);
        let split = Transform::from_matrix_lossy(&matrix);
        prop_assert!(split.rotation.is_normalized());
        prop_assert!(Mat3x4::from(split).abs_diff_eq(&matrix, 2e-4), "{split:?}");
    }

    #[test]
    fn bounds_hold_under_shear(a in transforms(), b in transforms()) {
        let matrix = Mat3x4::from(a) * Mat3x4::from(b);
        let cube = Aabb { min: Vec3::NEG_ONE, max: Vec3::splat(2.0) };
let sphere = cube.sphere().transformed(&matrix);
let around = cube.transformed(&matrix);
        for corner in cube.corners().map(|corner| matrix.transform_point(corner)) {
            prop_assert!(corner.distance(sphere.center) <= sphere.radius * 1.0001 + 1e-4);
            prop_assert!(corner.cmple(around.max + 1e-2).all() && corner.cmpge(around.min - 1e-2).all());
        }
    }
}

#[test]
fn shear_is_not_split() {
    let shear = Mat3::from_cols(Vec3::X, Vec3::new(0.1, 1.0, 0.0), Vec3::Z);
    assert_eq!(Transform::try_from_matrix(&Mat3x4::from_linear_translation(shear, Vec3::ZERO)), None);
    let turned = Transform::from_rotation(Quat::from_rotation_y(1.0));
    assert!(Transform::try_from_matrix(&turned.into()).is_some());
}

#[test]
fn only_solid_transforms_invert() {
    let solid = Mat3x4::from(Transform { scale: Vec3::new(2.0, -1.0, 4.0), ..crate::fixtures::moved(1.0, 2.0, 3.0) });
    assert!((solid.try_inverse().unwrap() * solid).abs_diff_eq(&Mat3x4::IDENTITY, 1e-6));
    assert_eq!(Mat3x4::from(Transform::from_scale(Vec3::X)).try_inverse(), None);
}

#[test]
fn uvs_are_scaled_then_turned_then_offset() {
    let quarter_turn = std::f32::consts::FRAC_PI_2;
    let transform = UvTransform { offset: Vec2::new(10.0, 20.0), rotation: quarter_turn, scale: Vec2::new(2.0, 3.0) };
    assert!(transform.to_affine().transform_point2(Vec2::ONE).abs_diff_eq(Vec2::new(13.0, 18.0), 1e-5));
}
