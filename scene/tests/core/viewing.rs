use rigwork_scene::glam::{Quat, Vec2, Vec3};
use rigwork_scene::*;

use crate::fixtures::*;

fn seen(view: &mut View, scene: &Scene) -> Vec<Visible> {
    view.cull(scene, 1.0).iter().collect()
}

/// At the origin, looking down -Z, with a right angle of view.
fn square_view() -> View {
    let mut view = View::default();
    view.projection = Projection::perspective(std::f32::consts::FRAC_PI_2);
    view
}

struct Approach {
    view: View,
    scene: Scene,
    id: InstanceId,
}

impl Approach {
    fn new() -> Self {
        let mut scene = Scene::new();
        Self { view: square_view(), id: scene.add(three_levels().instance()), scene }
    }

    /// One frame with the instance at this screen size.
    fn at_size(&mut self, size: f32) -> Option<Visible> {
        let distance = std::f32::consts::FRAC_1_SQRT_2 / size;
        self.scene[self.id].set_position(Vec3::new(-0.5, -0.5, -distance));
        seen(&mut self.view, &self.scene).pop()
    }

    fn level_at(&mut self, size: f32) -> usize {
        self.at_size(size).unwrap().level
    }
}

#[test]
fn a_setting_counts_from_the_next_frame_and_ends_with_its_instance() {
    let settings: [fn(&mut ModelInstance); 3] =
        [|it| it.set_layers(2), |it| it.set_forced_lod(Some(2)), |it| it.set_lod_bias(8.0)];
    for change in settings {
        let mut approach = Approach::new();
        approach.view.layers = 1;
        approach.view.lod.transition_frames = 0;
        let plain = approach.scene[approach.id].clone();
        assert_eq!(approach.level_at(0.9), 0);
        change(&mut approach.scene[approach.id]);
        assert_ne!(approach.at_size(0.9).map(|visible| visible.level), Some(0));
        approach.scene[approach.id] = plain;
        assert_eq!(approach.level_at(0.9), 0);

        approach.view.layers = 2;
        assert_eq!(approach.at_size(0.9), None);
    }
}

#[test]
fn instances_outside_the_frustum_are_culled() {
    let model = chain();
    let mut scene = Scene::new();
    for [x, y, z] in [[0.0, 0.0, -10.0], [0.0, 0.0, 10.0], [30.0, 0.0, -10.0], [0.0, -30.0, -10.0], [0.0, 0.0, -1e7]] {
        scene.add(model.instance().at(Vec3::new(x, y, z)));
    }
    let indices: Vec<_> = seen(&mut square_view(), &scene).iter().map(|visible| visible.instance.index()).collect();
    assert_eq!(indices, [0, 4]);
}

#[test]
fn a_pose_that_leaves_the_rest_box_is_still_seen() {
    let mut view = square_view();
    let mut scene = Scene::new();
    let id = scene.add(skinned().instance().at(Vec3::new(50.0, 0.0, -5.0)));
    let resting = scene[id].clone();
    assert!(seen(&mut view, &scene).is_empty());

    scene[id].nodes_mut().transform_mut(HAND).unwrap().translation.x = -50.0;
    assert_eq!(seen(&mut view, &scene).len(), 1);

    scene[id] = resting.clone();
    scene[id].nodes_mut().morph_weights_mut()[0] = -30.0;
    assert_eq!(seen(&mut view, &scene).len(), 1);

    scene[id] = resting;
    scene[id].set_animated_bounds(Some(Sphere { center: Vec3::ZERO, radius: 50.0 }));
    assert_eq!(seen(&mut view, &scene).len(), 1);
}

#[test]
fn levels_follow_screen_size_with_hysteresis() {
    let mut approach = Approach::new();
    assert!((approach.at_size(0.8).unwrap().screen_size - 0.8).abs() < 1e-5);
    let levels = [0.48, 0.44, 0.52, 0.56, 0.01, 0.26, 2.0].map(|size| approach.level_at(size));
    assert_eq!(levels, [0, 1, 1, 0, 2, 2, 0]);
    assert_eq!(Approach::new().level_at(0.48), 1, "a first frame has no level to stay at");
}

#[test]
fn biases_add_and_forced_levels_win() {
    let mut approach = Approach::new();
    approach.view.lod.bias = 1.0;
    assert_eq!(approach.level_at(0.7), 1);
    approach.scene[approach.id].set_lod_bias(1.0);
    assert_eq!(approach.level_at(0.7), 2);
    approach.view.lod.forced_level = Some(0);
    assert_eq!(approach.level_at(0.01), 0);
    approach.scene[approach.id].set_forced_lod(Some(1000));
    assert_eq!(approach.level_at(2.0), 2);
    approach.view.lod.min_screen_size = 0.02;
    assert_eq!(approach.at_size(0.01), None);
}

/// A triangle with seven levels, and its bounds.
fn seven_levels(side: f32) -> (Model, Sphere) {
    let corners = vec![[0.0; 3], [side, 0.0, 0.0], [0.0, side, 0.0]];
    let mut builder = ModelBuilder::new();
    let mesh = builder.add_mesh(Mesh::new(Geometry::new(PrimitiveMode::Triangles, corners)).unwrap());
    let material = builder.add_material(Material::new(""));
    let part = (1..7).fold(NodePart::new(mesh, material), |part, _| part.with_level(mesh, material));
    builder.add_node(Node::new("").with_part(part));
    let model = builder.build().unwrap();
    let sphere = model.bounds().sphere();
    (model, sphere)
}

#[test]
fn a_mixed_scene_is_culled_as_each_instance_would_be_alone() {
    let models: Vec<_> = (1..=40).map(|step| seven_levels(step as f32 * 0.1)).collect();
    let mut scene = Scene::new();
    let mut view = square_view();
    let mut expected = Vec::new();
    let frustum = Frustum::new(&view.projection_matrix(1.0, DepthDirection::Reversed));
    for index in 0..301 {
        let wave = |rate: f32| (index as f32 * rate).sin();
        let translation = Vec3::new(wave(1.3) * 60.0, wave(0.7) * 9.0, wave(2.9) * 50.0 - 40.0);
        let stretch =
            Mat3x4::from(Transform { translation, ..Transform::from_scale(Vec3::new(wave(5.1) * 3.0, 1.0, 0.5)) });
        let placement = stretch * Transform::from_rotation(Quat::from_rotation_z(index as f32)).into();
        let (model, sphere) = &models[index * 7 % models.len()];
        scene.add(model.instance().with_placement(placement));
        let world = sphere.transformed(&placement);
        // Each level is used below half the size of the one before.
        let level = (-(world.radius / world.center.length()).log2()).clamp(0.0, 6.0) as usize;
        if index % 11 != 0 && frustum.may_see(&world) {
            expected.push((index, level));
        }
    }
    let gaps: Vec<_> = scene.iter().map(|(id, _)| id).step_by(11).collect();
    for id in gaps {
        drop(scene.remove(id));
    }
    assert!((0..7).skip(2).all(|level| expected.iter().any(|found| found.1 == level)));
    for _frame in 0..2 {
        let found = seen(&mut view, &scene);
        assert_eq!(found.iter().map(|found| (found.instance.index(), found.level)).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_transition_takes_its_frames() {
    let mut approach = Approach::new();
    approach.view.lod.transition_frames = 4;
    assert_eq!(approach.at_size(1.0).unwrap().fade, 1.0);
    let frames = [(); 5].map(|()| approach.at_size(0.3).unwrap());
    assert_eq!(frames.map(|frame| frame.fade), [0.25, 0.5, 0.75, 1.0, 1.0]);
    assert_eq!((frames[1].previous_level, frames[1].level), (0, 1));
}

#[test]
fn framing_shows_the_whole_box_at_any_scale() {
    let flat = Projection::Orthographic { half_width: 1.0, half_height: 1.0, near: 0.0, far: 1.0 };
    for (scale, projection) in [(1e-3, Projection::default()), (1e4, Projection::default()), (3.0, flat)] {
        let bounds = Aabb { min: Vec3::new(1.0, 2.0, 3.0) * scale, max: Vec3::new(5.0, 3.0, 4.0) * scale };
        let mut view = View::looking_at(Vec3::new(1.0, 0.5, 2.0), Vec3::ZERO);
        view.projection = projection;
        view.frame(&bounds, 1.5);
        for direction in [DepthDirection::Reversed, DepthDirection::Forward] {
            let to_clip = view.projection_matrix(1.5, direction) * view.view_matrix();
            let corners = bounds.corners().map(|corner| to_clip.project_point3(corner));
            let reach = corners.iter().map(|corner| corner.truncate().abs().max_element()).fold(0.0, f32::max);
            assert!((0.85..1.0).contains(&reach) && corners.iter().all(|corner| (0.0..=1.0).contains(&corner.z)));
        }
    }
}

#[test]
fn near_and_far_land_on_the_ends_of_the_depth_range() {
    let mut view = View::default();
    view.projection = Projection::Perspective { fov_y: 1.0, aspect: None, near: 2.0, far: Some(10.0) };
    let depths =
        |direction| [-2.0, -10.0].map(|z| view.projection_matrix(1.0, direction).project_point3(Vec3::Z * z).z);
    assert_eq!((depths(DepthDirection::Reversed), depths(DepthDirection::Forward)), ([1.0, 0.0], [0.0, 1.0]));
}

#[test]
fn a_ray_leaves_through_its_point_of_the_picture() {
    let (origin, direction) = square_view().ray_through(Vec2::new(1.0, 0.0), 2.0);
    assert!(origin == Vec3::ZERO && direction.abs_diff_eq(Vec3::new(2.0, 1.0, -1.0).normalize(), 1e-6));
}

#[test]
fn an_animated_instance_is_as_large_as_its_animator_says() {
    let mut approach = Approach::new();
    let instance = &mut approach.scene[approach.id];
    let sphere = instance.model_bounds().sphere();
    instance.set_animated_radius(Some(sphere.radius * 8.0));
    assert_eq!(approach.level_at(0.1), 2, "it is not animated yet");
    approach.scene[approach.id].set_animated_bounds(Some(Sphere { radius: 100.0, ..sphere }));
    assert_eq!(approach.level_at(0.1), 0);
    approach.scene[approach.id].set_animated_radius(None);
    assert_eq!(approach.level_at(0.1), 2);
}

#[test]
fn a_camera_shows_all_that_its_author_framed_in_a_picture_of_any_shape() {
    // Both reach 2 m to the side and 1 m up, 5 m away.
    let perspective = Projection::Perspective { fov_y: 2.0 * 0.2_f32.atan(), aspect: Some(2.0), near: 0.1, far: None };
    let flat = Projection::Orthographic { half_width: 2.0, half_height: 1.0, near: 0.1, far: 9.0 };
    for projection in [perspective, flat] {
        for (aspect, expected) in [(1.0, [1.0, 0.5]), (2.0, [1.0, 1.0]), (4.0, [0.5, 1.0])] {
            let mut view = View::default();
            view.fit_projection(projection, aspect);
            let corner =
                view.projection_matrix(aspect, DepthDirection::Reversed).project_point3(Vec3::new(2.0, 1.0, -5.0));
            assert!(corner.truncate().abs_diff_eq(expected.into(), 1e-5), "{projection:?} at {aspect}: {corner}");
        }
    }
}
