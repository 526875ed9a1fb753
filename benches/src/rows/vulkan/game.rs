//! A frame's CPU work for characters as games ship them, half of whom are out of view.

use std::hint::black_box;

use glam::{Affine3A, Vec3};
use rigwork_scene::Scene;

use super::frame::{CHARACTERS, view_of};
use super::{ours, plain};
use crate::rows::anim::game::{FRAMES_BEFORE_COMPARING, assert_same_poses};
use crate::rows::anim::plain::game;
use crate::rows::anim::plain::pose::numbers;
use crate::rows::anim::recipe::{Cast, Crowd, Palettes, Uses};
use crate::rows::anim::{assert_close, at_load};
use crate::{Case, Side, Skipped, Work, simd};

/// Takes a character behind the camera, by more than the two sides' bounds can differ.
const OUT_OF_VIEW: Vec3 = Vec3::new(0.0, 0.0, 1000.0);

struct PlainFrame {
    crowd: game::Crowd,
    batcher: plain::Batcher,
    visible: Vec<usize>,
    palette_len: usize,
    palettes: Vec<Affine3A>,
    rest_weights: Vec<f32>,
    weights: Vec<f32>,
}

impl PlainFrame {
    fn run(&mut self) {
        self.crowd.advance();
        for (index, placement) in self.crowd.placements().enumerate() {
            self.batcher.set_placement(index, placement);
        }
        self.visible.clear();
        self.batcher.run(|index| self.visible.push(index));
        let palettes = self.palettes.chunks_exact_mut(self.palette_len);
        let outputs = palettes.zip(self.weights.chunks_exact_mut(self.rest_weights.len()));
        for (&index, (palette, weights)) in self.visible.iter().zip(outputs) {
            self.crowd.pose(index, palette);
            weights.copy_from_slice(&self.rest_weights);
        }
    }
}

pub(super) fn frame() -> Result<Vec<Case>, Skipped> {
    let clips = ["Walk", "Run", "Idle", "Wave", "Idle"];
    let cast = Cast::named(rigwork::character(), clips, ["Hips", "Spine", "LeftFoot", "RightFoot", "Head"]);
    let (rig, remark) = at_load("rig", || simd::rig(&cast.model));
    let mut scene = Scene::new();
    let mut crowd = Crowd::new(&cast, &rig, Uses::GAME, CHARACTERS, &mut scene);
    crowd.animators.set_parallel(false);
    let view = view_of(&scene);
    for (&id, start) in crowd.ids.iter().zip(&mut crowd.starts).step_by(2) {
        start.position += OUT_OF_VIEW;
        scene[id].set_position(start.position);
    }

    let layout = cast.model.nodes().layout();
    let instances = scene.iter().map(|(_, instance)| instance);
    let mut peer = PlainFrame {
        crowd: game::Crowd::new(&cast, Uses::GAME, &crowd.starts),
        batcher: plain::Batcher::new(std::slice::from_ref(&cast.model), instances, view.clone()),
        visible: Vec::new(),
        palette_len: layout.palette_len(),
        palettes: vec![Affine3A::IDENTITY; CHARACTERS / 2 * layout.palette_len()],
        rest_weights: cast.model.nodes().morph_weights().to_vec(),
        weights: vec![0.0; CHARACTERS / 2 * layout.weight_count()],
    };
    let mut frame = ours::Frame::new(scene, view);
    let mut ours = move |frame: &mut ours::Frame| {
        crowd.advance(&mut frame.scene);
        frame.run(|targets| crowd.animators.evaluate(targets));
    };
    for _ in 0..FRAMES_BEFORE_COMPARING {
        ours(&mut frame);
        peer.run();
    }

    assert_eq!(peer.visible.len(), CHARACTERS / 2);
    assert_same_poses("palettes", &frame.palettes, &peer.palettes);
    assert_close("morph weights", &frame.weights, &peer.weights, 1e-4);
    // Root motion rounds differently on each side, so the draws are compared at one side's placements.
    let placements: Vec<_> = frame.scene.iter().map(|(_, instance)| *instance.placement()).collect();
    assert_close("placements", &numbers(&placements), &numbers(&peer.crowd.placements().collect::<Vec<_>>()), 1e-3);
    for (index, &placement) in placements.iter().enumerate() {
        peer.batcher.set_placement(index, placement.into());
    }
    peer.batcher.run(|_| ());
    peer.batcher.assert_agrees(&frame);

    Ok(vec![Case {
        input: "10,000 built-in characters, half in view".into(),
        work: Work::Elements(CHARACTERS as u64),
        ours: Side::new("rigwork", move || ours(black_box(&mut frame))),
        peers: vec![Side::new("plain loops", move || black_box(&mut peer).run())],
        remark,
    }])
}

/// Posing alone, with the `rayon` feature against without.
pub(super) fn on_all_cores() -> Result<Vec<Case>, Skipped> {
    let cast = Cast::generated();
    let rig = simd::rig(&cast.model);
    let [(ours, our_palettes), (peer, peer_palettes)] =
        [("rigwork", true), ("one thread", false)].map(|(name, parallel)| {
            let mut scene = Scene::new();
            let mut crowd = Crowd::new(&cast, &rig, Uses::GAME, CHARACTERS, &mut scene);
            crowd.animators.set_parallel(parallel);
            crowd.advance(&mut scene);
            let mut palettes = Palettes::new(&crowd, &scene);
            palettes.fill(&mut crowd, &scene);
            let first = palettes.matrices.clone();
            (Side::new(name, move || black_box(&mut palettes).fill(&mut crowd, &scene)), first)
        });
    assert!(our_palettes == peer_palettes, "threads changed the poses");
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    Ok(vec![Case {
        input: "posing 10,000 game characters of 64 joints".into(),
        work: Work::Elements(CHARACTERS as u64),
        ours,
        peers: vec![peer],
        remark: Some(format!("{cores} cores")),
    }])
}
