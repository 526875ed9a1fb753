//! Warming pipelines, keeping them between runs, and counting the vertex shader's work.

use rigwork_scene::glam::Vec3;
use rigwork_scene::{AlphaMode, Lamp, Light, LightKind, ModelBuilder, Node};
use rigwork_vulkan::Ground;

use crate::support::*;

#[test]
fn a_warmed_model_builds_no_pipeline_when_it_is_drawn() {
    let mut builder = ModelBuilder::new();
    let mut blended = colored(BLUE);
    blended.alpha_mode = AlphaMode::Blend;
    let parts = [colored(RED), blended].map(|material| part(&mut builder, square(1.0), material));
    builder.add_node(parts.into_iter().fold(Node::new("both"), Node::with_part));
    let model = builder.build().unwrap();

    let mut bench = untonemapped();
    bench.settings_mut().ground = Some(Ground::default());
    bench.warm(&model).unwrap();
    bench.picture(&scene_of([]));
    let warmed = bench.stats().pipelines;
    let mut scene = scene_of([model.instance()]);
    bench.picture(&scene);
    scene.lamps_mut().add(Lamp::new(Light::new(LightKind::Point)).at(Vec3::Z));
    bench.picture(&scene);
    assert_eq!(bench.stats().pipelines, warmed);
    bench.picture_of(&crate::support::model(square(1.0), unlit(RED)));
    assert!(bench.stats().pipelines > warmed);
}

#[test]
fn a_saved_cache_is_restored_and_a_damaged_one_is_refused() {
    let mut bench = Bench::new();
    let tile = model(square(1.0), colored(RED));
    let first = bench.picture_of(&tile);
    let saved = bench.resources().save_pipelines().unwrap();
    let mut bench = Bench::new();
    // SAFETY: the bytes are a saved cache, or are damaged by accident as a file may be.
    let mut restore = |bytes: &[u8]| unsafe { bench.resources_mut().restore_pipelines(bytes) }.unwrap();
    for at in (0..saved.len()).step_by(saved.len().div_ceil(100)) {
        let mut damaged = saved.clone();
        damaged[at] ^= 1;
        assert!(!restore(&damaged) && !restore(&saved[..at]), "{at}");
    }
    assert!(restore(&saved));
    assert!(bench.picture_of(&tile) == first);
}

#[test]
fn vertex_invocations_are_counted() {
    let mut bench = Bench::new();
    let tile = model(square(1.0), colored(RED));
    bench.picture(&scene_of([(); 10].map(|()| tile.instance())));
    let Some(count) = bench.stats().vertex_invocations else {
        return println!("SKIPPED: {} has no pipeline statistics", bench.stats().device);
    };
    assert!((40..=60).contains(&count), "{count}");
}
