//! What shares a draw, levels of detail, and the device's limits.

use rigwork_scene::glam::Vec3;
use rigwork_scene::{Brush, Mesh, Model, ModelBuilder, MorphTarget, Node, NodeId, Sphere, Transform};

use crate::support::*;

#[test]
fn nodes_copies_tints_and_edited_instances_are_one_draw() {
    let mut builder = ModelBuilder::new();
    let part = part(&mut builder, square(0.25), colored(WHITE));
    builder.add_node(Node::new("single").with_part(part.clone()));
    let mut copied = Node::new("copied").with_part(part);
    copied.copies = [0.5, 1.0].map(|y| Transform::from_translation(Vec3::Y * y)).into();
    builder.add_node(copied);
    let model = builder.build().unwrap();

    let mut instances = [-1.0, 0.0, 1.0, 50.0].map(|x| model.instance().at(Vec3::X * x));
    instances[0].set_tint(GREEN);
    instances[1].nodes_mut().transform_mut(NodeId::new(0)).unwrap().translation.y = -1.0;
    instances[2].nodes_mut().set_visible(NodeId::new(0), false).unwrap();
    let mut bench = Bench::new();
    let picture = bench.picture(&scene_of(instances));
    assert_eq!((picture.count(GREEN), picture.count(WHITE)), (3 * 16, 5 * 16));
    picture.assert_at(0.0, -1.0, WHITE);
    let stats = bench.stats();
    assert_eq!((stats.instances, stats.visible, stats.draw_calls, stats.triangles), (4, 3, 1, 16));
    assert!(stats.gpu.is_some_and(|times| !times.main.is_zero()));
}

/// Red at the finest level and blue at the other.
fn two_levels(dither: bool) -> Model {
    let mut builder = ModelBuilder::new();
    let [mut red, mut blue] = [RED, BLUE].map(colored);
    red.lod_dither = dither;
    blue.lod_dither = dither;
    let mesh = builder.add_mesh(Mesh::new(square(2.0)).unwrap());
    let material = builder.add_material(blue);
    let part = part(&mut builder, square(2.0), red).with_level(mesh, material);
    builder.add_node(Node::new("both").with_part(part));
    builder.build().unwrap()
}

#[test]
fn instances_batch_per_level_and_can_be_tinted_by_it() {
    let model = two_levels(false);
    let scene = scene_of([(-1.0, 1.0, 0), (1.0, 1.0, 1), (1.0, -1.0, 1)].map(|(x, y, level)| {
        let mut instance = model.instance().at(Vec3::new(x, y, 0.0));
        instance.set_forced_lod(Some(level));
        instance
    }));
    let mut bench = Bench::new();
    let picture = bench.picture(&scene);
    assert_eq!((picture.count(RED), picture.count(BLUE)), (1024, 2048));
    assert_eq!((&bench.stats().visible_by_lod[..], bench.stats().draw_calls), (&[1, 2][..], 2));

    bench.settings_mut().lod_tint = true;
    let tinted = bench.picture(&scene);
    let low = srgb(0.06);
    let high = srgb(0.8);
    tinted.assert_at(-1.0, 1.0, [low, high, low, 1.0]);
    tinted.assert_at(1.0, 1.0, [low, high, high, 1.0]);
}

#[test]
fn a_dithered_transition_shares_out_the_pixels_and_a_plain_one_cuts() {
    for (dither, red_pixels) in [(true, [768, 512, 256, 0]), (false, [0; 4])] {
        let scene = scene_of([two_levels(dither).instance()]);
        let mut bench = Bench::new();
        bench.view.lod.forced_level = Some(0);
        bench.view.lod.transition_frames = 4;
        assert_eq!(bench.picture(&scene).count(RED), 1024);
        bench.view.lod.forced_level = Some(1);
        for red in red_pixels {
            let picture = bench.picture(&scene);
            assert_eq!((picture.count(RED), picture.count(BLUE)), (red, 1024 - red));
            assert_eq!(bench.stats().visible, 1);
        }
    }
}

#[test]
fn batches_split_at_the_storage_limit_and_draw_the_same() {
    let mut geometry = square(0.06);
    geometry.morph_targets = (0..20).map(|_| MorphTarget::new("up", vec![[0.0, 0.05, 0.0]; 4])).collect();
    geometry.morph_targets[7].positions.fill([0.05, 0.0, 0.0]);
    let model = model(geometry, colored(WHITE));
    let scene = scene_of((0..2000).map(|index| {
        let spot = Vec3::new((index % 50) as f32 / 13.0 - 1.9, (index / 50) as f32 / 11.0 - 1.9, index as f32 / 999.0);
        let mut instance = model.instance().at(spot);
        instance.paint(&Brush::new(spot, 9.0, [RED, GREEN, BLUE][index % 3])).unwrap();
        if index % 7 < 3 {
            instance.nodes_mut().morph_weights_mut()[index % 20] = 1.0;
        }
        instance.set_animated_bounds((index % 5 == 0).then_some(Sphere { center: Vec3::ZERO, radius: 1.0 }));
        instance
    }));
    let mut bench = Bench::new();
    let whole = bench.picture(&scene);
    assert_eq!(bench.stats().draw_calls, 1);
    assert!(whole.count(GREEN) > 300);

    bench.limit_storage_range(24 << 10);
    assert!(bench.picture(&scene) == whole);
    assert!((8..64).contains(&bench.stats().draw_calls), "{:?}", bench.stats());
    assert_eq!(bench.stats().triangles, 4000);
}
