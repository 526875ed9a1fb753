//! Rows that measure `anim`.

mod figure;
pub(super) mod game;
mod graph;
mod morph;
pub(super) mod plain;
mod pose;
pub mod recipe;
mod skin;

use rigwork_scene::Model;

use crate::host::Instant;
use crate::{Row, Skipped, corpus_path};

/// The rows of this group.
pub const ROWS: &[Row] = &[
    Row { name: "pose", target: Some(7.0), prepare: pose::generated },
    Row { name: "pose-real", target: Some(4.5), prepare: pose::real },
    Row { name: "pose-many-clips", target: Some(7.0), prepare: pose::many_clips },
    Row { name: "pose-game", target: Some(7.0), prepare: game::generated },
    Row { name: "pose-game-real", target: Some(6.0), prepare: game::real },
    Row { name: "graph", target: Some(4.0), prepare: graph::generated },
    Row { name: "skin", target: Some(1.8), prepare: skin::generated },
    Row { name: "skin-real", target: Some(2.5), prepare: skin::real },
    Row { name: "morph", target: Some(4.0), prepare: morph::real },
];

const KNIGHT: &str = "gltf/KayKitKnight/Knight.glb";
const CESIUM_MAN: &str = "gltf/CesiumMan/CesiumMan.glb";

fn load(relative: &str) -> Result<Model, Skipped> {
    Ok(Model::load(corpus_path(relative)?).expect("the corpus model loads"))
}

/// Runs the work that Rigwork does once at load, and says how long it took.
pub(super) fn at_load<T>(what: &str, prepare: impl FnOnce() -> T) -> (T, Option<String>) {
    let started = Instant::now();
    let prepared = prepare();
    (prepared, Some(format!("{what} once: {:.2} ms", started.elapsed().as_secs_f64() * 1e3)))
}

/// Asserts that both sides gave the same numbers.
pub(super) fn assert_close(what: &str, ours: &[f32], plain: &[f32], tolerance: f32) {
    assert!(ours.len() == plain.len() && !ours.is_empty(), "{what}: {} numbers against {}", ours.len(), plain.len());
    for (index, (ours, plain)) in ours.iter().zip(plain).enumerate() {
        assert!((ours - plain).abs() <= tolerance, "{what}: number {index} is {ours} against {plain}");
    }
}
