//! Queries on meshes that are drawn many times, or far from the origin.

use fastrand::Rng;
use rigwork_anim::glam::{DVec3, Quat, Vec3};
use rigwork_anim::{PosedMeshes, Transform};
use rigwork_scene::{Aabb, ErrorKind, Model, NodeId, Scene, shapes};

use crate::queries::{bendable_square, model_of};

fn point(rng: &mut Rng) -> Vec3 {
    Vec3::from_array([(); 3].map(|()| rng.f32() * 2.0 - 1.0))
}

/// An egg that does not lie around its origin, turned at random for each copy.
fn copies(segments: u32, count: usize, mut scale: impl FnMut(&mut Rng) -> Vec3) -> Model {
    let mut egg = shapes::sphere(1.0, segments as _);
    for position in &mut egg.positions {
        *position = (Vec3::from(*position) * Vec3::new(1.0, 2.0, 0.5) + 0.3).into();
    }
    let mut model = model_of(egg);
    let rng = &mut Rng::with_seed(5);
    let copy = |_| Transform {
        translation: point(rng) * 9.0,
        rotation: Quat::from_scaled_axis(point(rng) * 3.0),
        scale: scale(rng),
    };
    model.nodes_mut().set_copies(NodeId::new(0), (0..count).map(copy).collect()).unwrap();
    model
}

/// Every triangle of every copy, anticlockwise from its front.
fn every_triangle(model: &Model) -> Vec<[Vec3; 3]> {
    let mut all = Vec::new();
    let visit = |part: rigwork_anim::PosedPart| {
        all.extend(part.triangles().map(|[a, b, c]| if part.mirrored { [a, c, b] } else { [a, b, c] }));
    };
    PosedMeshes::new().for_each_part(&model.instance(), 0, visit).unwrap();
    all
}

/// Even scales of either sign, two uneven ones that recur, and some that never do.
fn mixed_scale(rng: &mut Rng) -> Vec3 {
    let kinds = [Vec3::ONE, Vec3::NEG_ONE, Vec3::new(1.0, 3.0, -0.5), Vec3::new(1.0, 0.0, 1.0), point(rng)];
    kinds[rng.usize(..kinds.len())] * (0.5 + rng.f32())
}

#[test]
fn the_surface_of_copies_is_that_of_all_their_triangles() {
    let model = copies(10, 80, mixed_scale);
    let triangles = every_triangle(&model);
    let mut area = 0.0;
    let mut moment = DVec3::ZERO;
    let mut volume = 0.0;
    for [a, b, c] in triangles.iter().map(|corners| corners.map(|corner| corner.as_dvec3())) {
        let own = (b - a).cross(c - a).length() / 2.0;
        area += own;
        moment += (a + b + c) / 3.0 * own;
        volume += a.dot(b.cross(c)) / 6.0;
    }
    let bounds = Aabb::from_points(triangles.iter().flatten().copied());

    let surface = PosedMeshes::new().surface(&model.instance()).unwrap();
    assert_eq!(surface.triangles, triangles.len() as u64);
    assert!((surface.area / area - 1.0).abs() < 1e-5 && (surface.volume / volume - 1.0).abs() < 1e-5, "{surface:?}");
    assert!(surface.centroid.abs_diff_eq(moment / area, 1e-4), "{surface:?}");
    assert!(surface.bounds.min.abs_diff_eq(bounds.min, 1e-5) && surface.bounds.max.abs_diff_eq(bounds.max, 1e-5));
}

#[test]
fn a_ray_through_many_copies_meets_what_a_walk_of_each_would() {
    let model = copies(10, 400, mixed_scale);
    let rng = &mut Rng::with_seed(6);
    let mut scene = Scene::new();
    let mut with_tree = PosedMeshes::new();
    with_tree.surface(&model.instance()).unwrap();
    scene.add(model.instance());
    // Each copy as the only one of a model of its own is always walked.
    let mut alone = Scene::new();
    for &copy in model.nodes().get(NodeId::new(0)).unwrap().copies() {
        alone.add(model_of(model.assets().meshes()[0].geometry().unwrap().clone()).instance().with_placement(copy));
    }
    let mut hits = 0;
    for _ in 0..60 {
        let ray = (point(rng) * 12.0, point(rng));
        let found = with_tree.raycast(&scene, ray).unwrap().map(|hit| (hit.copy, hit.distance));
        assert_eq!(
            found,
            PosedMeshes::new().raycast(&alone, ray).unwrap().map(|hit| (hit.instance.index(), hit.distance))
        );
        hits += usize::from(found.is_some());
    }
    assert!((10..60).contains(&hits), "{hits}");
}

/// Walking each copy would pass the limit, so an answer shows that none was.
#[test]
fn a_forest_is_measured_and_hit_and_one_that_shares_nothing_is_refused() {
    let mut meshes = PosedMeshes::new();
    let one = meshes.surface(&copies(200, 1, |_| Vec3::ONE).instance()).unwrap();
    let forest = copies(200, 20_000, |_| Vec3::splat(2.0));
    let all = meshes.surface(&forest.instance()).unwrap();
    assert!(all.triangles > 700_000_000 && (all.area / one.area / 80_000.0 - 1.0).abs() < 1e-5, "{all:?}");

    let mut stack = copies(200, 1, |_| Vec3::ONE);
    stack.nodes_mut().set_copies(NodeId::new(0), vec![Transform::IDENTITY; 20_000]).unwrap();
    let mut scene = Scene::new();
    scene.add(stack.instance());
    let hit = meshes.raycast(&scene, (Vec3::new(0.31, 0.31, 5.0), Vec3::NEG_Z)).unwrap().unwrap();
    assert!((hit.point.z - 0.8).abs() < 1e-3, "{hit:?}");

    let error = meshes.surface(&copies(200, 20_000, point).instance()).unwrap_err();
    assert!(error.kind() == ErrorKind::Limit && error.message().contains("500000000"), "{error}");
}

#[test]
fn a_node_far_from_the_origin_keeps_its_shape() {
    let far = Vec3::new(4.2e6, 1.1e6, -4.6e6);
    for model in [model_of(shapes::cuboid(Vec3::splat(0.7))), bendable_square()] {
        let mut instance = model.instance();
        instance.nodes_mut().transforms_mut()[0].scale = Vec3::splat(0.3);
        let at_home = PosedMeshes::new().surface(&instance).unwrap();
        instance.nodes_mut().transforms_mut()[0].translation = far;
        let away = PosedMeshes::new().surface(&instance).unwrap();
        assert!((away.area - at_home.area).abs() < 1e-9, "{away:?}");
        assert!(away.centroid.abs_diff_eq(at_home.centroid + far.as_dvec3(), 1e-6), "{away:?}");

        let mut scene = Scene::new();
        scene.add(instance);
        let ray = (far + Vec3::Z, at_home.centroid.as_vec3() - Vec3::Z);
        assert!(PosedMeshes::new().raycast(&scene, ray).unwrap().is_some());
    }
}

#[test]
fn a_skin_is_mirrored_by_its_node_and_not_by_its_joints() {
    for (node, normal) in [(0, Vec3::Z), (2, Vec3::NEG_Z)] {
        let mut scene = Scene::new();
        let id = scene.add(bendable_square().instance());
        scene[id].nodes_mut().transforms_mut()[node].scale.z = -1.0;
        let hit = PosedMeshes::new().raycast(&scene, (Vec3::splat(0.4), Vec3::NEG_Z)).unwrap().unwrap();
        assert_eq!(hit.normal, normal);
    }
}
