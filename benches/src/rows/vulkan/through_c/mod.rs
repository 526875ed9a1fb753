//! Posing a crowd through the C API, beside the same work through Rust.

mod calls;

use rigwork_anim::{Animators, Rig};
use rigwork_scene::{Loader, Mat3x4, PoseRequest, PoseTargets, Scene};

use self::calls::{Crowd, Playback};
use super::frame::CHARACTERS;
use crate::inputs::Random;
use crate::{Case, Side, Skipped, Work};

const STEP: f32 = 1.0 / 60.0;

/// Each built-in character blends two clips. A run advances them all and poses them into the caller's memory.
pub(super) fn pose() -> Result<Vec<Case>, Skipped> {
    let glb = rigwork::character().to_glb().expect("the character is exported").into_bytes();
    let model = Loader::new().load_bytes(&glb, "character.glb").expect("the character loads");
    let palette_length = model.nodes().layout().palette_len();
    let weight_count = model.nodes().layout().weight_count();
    let mut random = Random::new(10);
    let playbacks = [0, 1].map(|clip| {
        let playback = |_| Playback { clip, weight: random.between(0.05, 0.95), time: random.between(0.0, 0.5) };
        (0..CHARACTERS).map(playback).collect::<Vec<_>>()
    });

    let rig = Rig::new(&model);
    let mut scene = Scene::new();
    let mut animators = Animators::new();
    animators.set_storing_poses(false);
    let ids: Vec<_> = (0..CHARACTERS).map(|_| scene.add(model.instance())).collect();
    for &id in &ids {
        animators.attach(id, &rig);
    }
    for (&id, playback) in playbacks.iter().flat_map(|playbacks| ids.iter().zip(playbacks)) {
        let animator = animators.get_mut(id).expect("it was attached");
        let clip = playback.clip as usize;
        animator
            .start(clip, playback.weight, 0.0)
            .and_then(|()| animator.seek(clip, playback.time))
            .expect("the clip exists");
    }
    let mut requests = Vec::new();
    let mut through_rust = move |(palettes, weights): &mut (Vec<Mat3x4>, Vec<f32>)| {
        animators.advance(STEP, &mut scene).expect("the step is finite");
        requests.clear();
        let request = |(index, &id)| PoseRequest::new(id, index * palette_length, index * weight_count, f32::INFINITY);
        requests.extend(ids.iter().enumerate().map(request));
        animators.evaluate(PoseTargets::new(&scene, &mut requests, palettes, weights));
    };

    let crowd = Crowd::new(&glb, &playbacks);
    let through_c =
        move |(palettes, weights): &mut (Vec<Mat3x4>, Vec<f32>)| crowd.advance_and_pose(STEP, palettes, weights);

    let mut rust_poses = (vec![Mat3x4::IDENTITY; CHARACTERS * palette_length], vec![0.0; CHARACTERS * weight_count]);
    let mut c_poses = rust_poses.clone();
    through_rust(&mut rust_poses);
    through_c(&mut c_poses);
    assert!(c_poses == rust_poses && c_poses.0[..palette_length] != c_poses.0[palette_length..][..palette_length]);

    Ok(vec![Case {
        input: format!("{CHARACTERS} built-in characters"),
        work: Work::Elements(CHARACTERS as u64),
        ours: Side::new("through C", move || through_c(&mut c_poses)),
        peers: vec![Side::new("through Rust", move || through_rust(&mut rust_poses))],
        remark: None,
    }])
}
