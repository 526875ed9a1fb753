//! Culling and batching, which remember much between frames, against an oracle that does not.

use std::num::NonZeroU32;

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use rigwork_scene::glam::{Quat, Vec3};
use rigwork_scene::*;

use crate::fixtures::*;
use crate::frames::{Drawn, Engine};
use crate::oracle::Oracle;

/// Two views with their own engines, on a scene that is edited at random and now and then swapped with a clone.
struct World {
    random: TestRng,
    models: Vec<Model>,
    scene: Scene,
    other_scene: Scene,
    views: [(View, Oracle); 2],
    engines: [Engine; 2],
    next_user_id: u32,
}

impl World {
    fn new(seed: u8) -> Self {
        let mut copied = chain();
        let copies = vec![moved(0.0, 0.0, 1.0), Transform::from_scale(Vec3::new(-1.0, 1.0, 1.0)), moved(2.0, 0.0, 0.0)];
        copied.nodes_mut().set_copies(HAND, copies).unwrap();
        let mut models = vec![chain(), copied, skinned(), three_levels(), three_levels()];
        for model in &mut models {
            let mut other = Material::new("other");
            other.lod_dither = seed.is_multiple_of(2);
            model.add_material(other).unwrap();
        }
        let mut small = WindowSizes::default();
        let size = |count| NonZeroU32::new(count).unwrap();
        small.records = size(50);
        small.matrices = size(11);
        small.weights = size(3);
        small.paint = size(10);
        Self {
            random: TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]),
            models,
            scene: Scene::new(),
            other_scene: Scene::new(),
            views: [Vec3::Z, Vec3::X].map(|side| (View::looking_at(side * 15.0, Vec3::ZERO), Oracle::default())),
            engines: [Engine::default(), Engine::with_windows(small)],
            next_user_id: 0,
        }
    }

    fn point(&mut self, reach: f32) -> Vec3 {
        Vec3::from_array([(); 3].map(|()| self.random.random_range(-reach..reach)))
    }

    fn transform(&mut self, reach: f32) -> Transform {
        let mirror = if self.random.random_ratio(1, 5) { -1.0 } else { 1.0 };
        Transform {
            translation: self.point(reach),
            rotation: Quat::from_scaled_axis(self.point(2.0)),
            scale: (self.point(0.5) + 1.0) * Vec3::new(mirror, 1.0, 1.0),
        }
    }

    fn any_id(&mut self) -> Option<InstanceId> {
        self.scene.iter().nth(self.random.random_range(0..self.scene.len().max(1))).map(|(id, _)| id)
    }

    /// A fresh instance, or a clone of one with all its edits.
    fn any_instance(&mut self) -> ModelInstance {
        let fresh = self.models[self.random.random_range(0..self.models.len())].instance();
        let original = self.any_id().filter(|_| self.random.random_ratio(1, 3));
        let mut instance = original.map_or(fresh, |id| self.scene[id].clone()).with_placement(self.transform(12.0));
        self.next_user_id += 1;
        instance.set_user_id(self.next_user_id);
        instance
    }

    fn edit_instance(&mut self) {
        let Some(id) = self.any_id() else { return };
        let placement = self.transform(12.0);
        let local = self.transform(2.0);
        let point = self.point(1.0);
        let replacement = self.any_instance();
        let random = &mut self.random;
        let instance = &mut self.scene[id];
        let node = NodeId::new(random.random_range(0..instance.nodes().id_count()));
        let on = random.random_bool(0.5);
        match random.random_range(0..16) {
            0..3 => instance.set_position(instance.placement().translation() + point),
            3 => instance.set_placement(placement),
            4 => instance.set_tint(point.extend(1.0).into()),
            5 => instance.set_casts_shadow(on),
            6 => instance.set_lod_bias(if on { point.x * 2.0 } else { 0.0 }),
            7 => instance.set_forced_lod(on.then(|| random.random_range(0..4))),
            8 => instance.nodes_mut().set_visible(node, on).unwrap(),
            9 => *instance.nodes_mut().transform_mut(node).unwrap() = local,
            10 => instance.nodes_mut().morph_weights_mut().fill(point.x),
            11 => instance.set_material(PAINT, on.then_some(MaterialId::new(1))).unwrap(),
            12 => instance.set_animated_bounds(on.then_some(Sphere { center: point, radius: 4.0 })),
            13 => instance.set_animated_radius(on.then_some(point.x + 1.5)),
            14 if on && instance.nodes().layout().level_count() == 1 && instance.nodes().id_count() > 1 => {
                instance.set_vertex_colors(BODY, 0, &[[random.random_range(0..200); 4]; 3]).unwrap();
            }
            14 => instance.clear_paint(),
            _ => *instance = replacement,
        }
    }

    fn edit_model(&mut self) {
        let index = self.random.random_range(0..self.models.len());
        let random = &mut self.random;
        let model = &mut self.models[index];
        let size = random.random_range(0.1..0.4);
        match random.random_range(0..3) {
            0 => model.set_lod_screen_sizes(&[1.0, size, size * 0.6]).unwrap(),
            1 => {
                let mut geometry = model.assets().meshes()[0].geometry().unwrap().clone();
                geometry.positions[1][0] = size * 10.0;
                model.replace_mesh(MESH, Mesh::new(geometry).unwrap()).unwrap();
            }
            _ => {
                let modes = [AlphaMode::Opaque, AlphaMode::Blend, AlphaMode::Mask { cutoff: 0.5 }];
                let change = |material: &mut Material| {
                    material.alpha_mode = modes[random.random_range(0..modes.len())];
                    material.lod_dither = random.random_bool(0.5);
                };
                model.edit_material(PAINT, change).unwrap();
            }
        }
    }

    fn edit_view(&mut self) {
        let eye = self.point(20.0);
        let target = self.point(3.0);
        let random = &mut self.random;
        let view = &mut self.views[random.random_range(0..2)].0;
        match random.random_range(0..9) {
            0..3 => view.look_at(eye, target),
            3 => view.lod.bias = random.random_range(-2.0..1.0),
            4 => view.lod.forced_level = random.random_ratio(1, 4).then_some(1),
            5 => view.lod.min_screen_size = random.random_range(-0.1..0.1),
            6 => view.lod.transition_frames = random.random_range(0..6),
            7 => view.projection = Projection::Orthographic { half_width: 8.0, half_height: 8.0, near: 2.0, far: 25.0 },
            _ => view.projection = Projection::Perspective { fov_y: 0.9, aspect: None, near: 3.0, far: Some(25.0) },
        }
    }

    fn edit(&mut self) {
        match self.random.random_range(0..100) {
            0..12 => {
                let instance = self.any_instance();
                self.scene.add(instance);
            }
            12..20 => drop(self.any_id().map(|id| self.scene.remove(id))),
            20..24 => self.edit_model(),
            24..30 => self.edit_view(),
            30 => self.other_scene = self.scene.clone(),
            31 => std::mem::swap(&mut self.scene, &mut self.other_scene),
            32 => {
                for (_, instance) in self.scene.iter_mut().step_by(3) {
                    instance.set_position(instance.placement().translation() * 0.9);
                }
            }
            _ => self.edit_instance(),
        }
    }
}

/// In an order that does not depend on batching.
fn sorted(mut drawn: Vec<Drawn>) -> Vec<Drawn> {
    drawn.sort_by_cached_key(|part| {
        let numbers: Vec<_> = part.matrices[0].rows.as_flattened().iter().map(|number| number.to_bits()).collect();
        (part.record.user_id, part.record.fade.to_bits(), part.is_shadow, part.mesh, part.paint.clone(), numbers)
    });
    drawn
}

#[test]
fn random_edits_are_drawn_as_the_oracle_draws_them() {
    let mut parts = [0; 4];
    for seed in 0..6 {
        let mut world = World::new(seed);
        for _ in 0..130 {
            let instance = world.any_instance();
            world.scene.add(instance);
        }
        world.other_scene = world.scene.clone();
        for frame in 0..120 {
            for _ in 0..world.random.random_range(0..12) {
                world.edit();
            }
            // The second view falls further behind than the scene remembers, and the views trade engines.
            let view_count = if (40..65).contains(&frame) { 1 } else { world.random.random_range(1..=2) };
            for (index, (view, oracle)) in world.views.iter_mut().enumerate().take(view_count) {
                let drawn = world.engines[(index + frame / 30) % 2].draw(&world.scene, view);
                assert!(drawn.iter().filter(|part| !part.is_shadow).is_sorted_by_key(|part| part.phase));
                let drawn = sorted(drawn);
                let expected = sorted(oracle.draw(&world.scene, view));
                for (part, expected) in drawn.iter().zip(&expected) {
                    assert_eq!(part, expected, "seed {seed}, frame {frame}, view {index}");
                    let kinds =
                        [part.record.fade < 0.0, part.paint.is_some(), part.phase == Phase::Blended, part.mirrored];
                    parts = std::array::from_fn(|kind| parts[kind] + usize::from(kinds[kind]));
                }
                assert_eq!(drawn.len(), expected.len(), "seed {seed}, frame {frame}, view {index}");
            }
        }
    }
    assert!(parts.iter().all(|&count| count > 500), "too few fading, painted, blended or mirrored: {parts:?}");
}

/// A row of instances along -X, where no shadow is wanted, and a view that sees them all.
fn row(model: &Model, count: u32) -> (Scene, Vec<InstanceId>, View) {
    let mut scene = Scene::new();
    let ids = (0..count).map(|index| scene.add(model.instance().at(Vec3::NEG_X * (10 + index) as f32))).collect();
    let mut view = View::default();
    view.frame(&scene.bounds(), 1.0);
    (scene, ids, view)
}

#[test]
fn a_record_is_written_once_to_each_buffer_until_its_instance_changes() {
    let (mut scene, ids, mut view) = row(&chain(), 200);
    let mut engine = Engine::default();
    let mut written_in_three_frames = |scene: &Scene| {
        [(); 3].map(|()| {
            engine.draw(scene, &mut view);
            engine.records_written
        })
    };
    assert_eq!(written_in_three_frames(&scene), [200, 200, 0]);
    scene[ids[7]].set_tint([0.5; 4]);
    scene[ids[99]].set_position(Vec3::NEG_X * 1e6);
    assert_eq!(written_in_three_frames(&scene), [1, 1, 0], "one that is out of view waits");
    assert_eq!(written_in_three_frames(&scene.clone()), [0; 3]);
}

#[test]
fn stored_poses_hidden_nodes_and_changed_materials_split_only_the_draws_that_differ() {
    let mut model = chain();
    let [skin, gold] = ["skin", "gold"].map(|name| model.add_material(Material::new(name)).unwrap());
    model.nodes_mut().replace_part(HAND, 0, NodePart::new(MESH, skin)).unwrap();
    let (mut scene, ids, mut view) = row(&model, 90);
    for (index, &id) in ids.iter().enumerate() {
        scene[id].nodes_mut().transform_mut(ARM).unwrap().translation.y = index as f32 * 0.01;
        match index % 3 {
            0 => scene[id].nodes_mut().set_visible(HAND, false).unwrap(),
            1 => scene[id].set_material(skin, Some(gold)).unwrap(),
            _ => {}
        }
    }
    let mut engine = Engine::default();
    engine.draw(&scene, &mut view);
    let draws: Vec<_> = engine.batcher.batches().iter().map(|batch| (batch.material, batch.visible.len())).collect();
    assert_eq!(draws, [(PAINT, 90), (skin, 30), (gold, 30)]);
}

#[test]
fn blended_parts_are_drawn_back_to_front_as_they_are_animated() {
    let mut model = three_levels();
    model.edit_material(PAINT, |material| material.alpha_mode = AlphaMode::Blend).unwrap();
    let mut scene = Scene::new();
    // The animator lifts the first from the back to the front.
    for (user_id, z) in [(900, -8.0), (1, -3.0), (3, -5.0), (5, -4.0)] {
        let id = scene.add(model.instance().at(Vec3::new(-2.0, 0.0, z)));
        scene[id].set_user_id(user_id);
        scene[id].set_animated_bounds(Some(Sphere { center: Vec3::ZERO, radius: 1.0 }).filter(|_| user_id != 3));
    }
    let drawn = Engine::default().draw(&scene, &mut View::looking_at(Vec3::Z * 20.0, Vec3::ZERO));
    assert_eq!(drawn.iter().map(|part| part.record.user_id).collect::<Vec<_>>(), [3, 5, 1, 900]);
}

#[test]
fn a_skin_is_wound_by_its_node_and_not_by_its_joints() {
    for (node, is_mirrored) in [(BODY, true), (ARM, false), (HAND, false)] {
        let (mut scene, ids, mut view) = row(&skinned(), 1);
        scene[ids[0]].nodes_mut().transform_mut(node).unwrap().scale.z = -1.0;
        assert_eq!(Engine::default().draw(&scene, &mut view)[0].mirrored, is_mirrored, "{node}");
    }
}

#[test]
fn a_pose_larger_than_a_window_is_refused() {
    let (scene, _, mut view) = row(&chain(), 1);
    let mut sizes = WindowSizes::default();
    sizes.matrices = NonZeroU32::MIN;
    let error = Batcher::with_window_sizes(sizes).group(&view.cull(&scene, 1.0)).unwrap_err();
    assert_eq!(
        (error.kind(), error.message()),
        (ErrorKind::Limit, "an instance has 2 matrices, and the device binds 1")
    );
}

#[test]
fn a_scene_that_was_drawn_keeps_no_model_alive() {
    struct Token(#[expect(dead_code, reason = "it is only held")] std::sync::Arc<()>);
    impl Disposable for Token {
        fn label(&self) -> String {
            String::new()
        }
    }
    let model = chain();
    let token = std::sync::Arc::new(());
    model.manage(Token(token.clone())).unwrap();
    let (mut scene, _, mut view) = row(&model, 3);
    Engine::default().draw(&scene, &mut view);
    drop(model);
    scene.clear();
    assert_eq!(std::sync::Arc::strong_count(&token), 1);
}
