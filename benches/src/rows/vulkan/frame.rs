//! A frame's CPU work for a crowd of the built-in character: clocks, culling, batching and poses.

use std::hint::black_box;

use glam::{Affine3A, Vec3};
use rigwork_anim::{Animators, Rig};
use rigwork_scene::{Mat3x4, Model, PoseRequest, PoseTargets, Projection, Scene, View};

use super::{ASPECT, ours, plain};
use crate::inputs::Random;
use crate::rows::anim::plain::pose;
use crate::rows::anim::{assert_close, at_load};
use crate::{Case, Side, Skipped, Work, simd};

const SIDE: u32 = 100;
pub(super) const CHARACTERS: usize = (SIDE * SIDE) as usize;
const STEP: f32 = 1.0 / 60.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Playing {
    OneClip,
    /// Blended, as in the `pose` row.
    TwoClips,
}

#[derive(Clone, Copy)]
struct Playback {
    clip: usize,
    time: f32,
    weight: f32,
}

/// The second has no weight in a character that plays one clip.
type Character = [Playback; 2];

/// Each character on a grid, playing its own clips from its own times.
fn populate(model: &Model, rig: &Rig, playing: Playing) -> (Scene, Animators, Vec<Character>) {
    let mut scene = Scene::new();
    let mut animators = Animators::new();
    let mut random = Random::new(10);
    let clips = model.assets().clips();
    let add = |id: u32| {
        let mut instance = model.instance().at(Vec3::new((id % SIDE) as f32, 0.0, (id / SIDE) as f32) * 1.5);
        instance.set_user_id(id);
        let first = random.below(clips.len());
        let second = (first + 1 + random.below(clips.len() - 1)) % clips.len();
        let blend = if playing == Playing::TwoClips { random.between(0.05, 0.95) } else { 0.0 };
        let playback =
            |(clip, weight): (usize, f32)| Playback { clip, weight, time: random.between(0.0, clips[clip].duration()) };
        let character = [(first, 1.0 - blend), (second, blend)].map(playback);
        let animator = animators.attach(scene.add(instance), rig);
        for Playback { clip, time, weight } in character.into_iter().filter(|playback| playback.weight > 0.0) {
            animator.start(clip, weight, 0.0).and_then(|()| animator.seek(clip, time)).expect("the clip exists");
        }
        character
    };
    let characters = (0..SIDE * SIDE).map(add).collect();
    (scene, animators, characters)
}

struct PlainCrowd {
    characters: Vec<Character>,
    /// Each with its duration.
    clips: Vec<(pose::Clip, f32)>,
    batcher: plain::Batcher,
    visible: Vec<usize>,
    poser: pose::Poser,
    rest_weights: Vec<f32>,
    other_weights: Vec<f32>,
    palettes: Vec<Affine3A>,
    weights: Vec<f32>,
}

impl PlainCrowd {
    fn new(model: &Model, scene: &Scene, view: View, characters: Vec<Character>) -> Self {
        let nodes = model.nodes();
        Self {
            characters,
            clips: model.assets().clips().iter().map(|clip| (pose::Clip::new(clip, nodes), clip.duration())).collect(),
            batcher: plain::Batcher::new(std::slice::from_ref(model), scene.iter().map(|(_, instance)| instance), view),
            visible: Vec::new(),
            poser: pose::Poser::new(nodes),
            rest_weights: nodes.morph_weights().to_vec(),
            other_weights: nodes.morph_weights().to_vec(),
            palettes: vec![Affine3A::IDENTITY; CHARACTERS * nodes.layout().palette_len()],
            weights: vec![0.0; CHARACTERS * nodes.layout().weight_count()],
        }
    }

    fn run(&mut self) {
        for playback in self.characters.as_flattened_mut() {
            let time = playback.time + STEP;
            let duration = self.clips[playback.clip].1;
            playback.time = if time < duration { time } else { time - duration };
        }
        self.visible.clear();
        self.batcher.run(|index| self.visible.push(index));
        let palette_len = self.palettes.len() / CHARACTERS;
        let outputs =
            self.palettes.chunks_exact_mut(palette_len).zip(self.weights.chunks_exact_mut(self.rest_weights.len()));
        for (&index, (palette, weights)) in self.visible.iter().zip(outputs) {
            let [first, second] = self.characters[index];
            self.poser.sample(&self.clips[first.clip].0, first.time);
            weights.copy_from_slice(&self.rest_weights);
            self.clips[first.clip].0.sample_morph_weights(first.time, weights);
            if second.weight > 0.0 {
                self.poser.blend(&self.clips[second.clip].0, second.time, second.weight);
                self.other_weights.copy_from_slice(&self.rest_weights);
                self.clips[second.clip].0.sample_morph_weights(second.time, &mut self.other_weights);
                for (own, other) in weights.iter_mut().zip(&self.other_weights) {
                    *own += (other - *own) * second.weight;
                }
            }
            self.poser.write_palette(palette);
        }
    }
}

/// Sees all of `scene`, from above and from +Z.
pub(super) fn view_of(scene: &Scene) -> View {
    let mut view = View::looking_at(Vec3::new(0.0, 1.0, 2.0), Vec3::ZERO);
    view.frame(&scene.bounds(), ASPECT);
    if let Projection::Perspective { far, .. } = &mut view.projection {
        *far = Some(10_000.0);
    }
    view
}

pub(super) fn crowd(playing: Playing) -> Result<Vec<Case>, Skipped> {
    let model = rigwork::character();
    let (rig, remark) = at_load("rig", || simd::rig(&model));
    let (scene, mut animators, characters) = populate(&model, &rig, playing);
    animators.set_parallel(false);
    let view = view_of(&scene);

    let mut plain = PlainCrowd::new(&model, &scene, view.clone(), characters);
    let mut frame = ours::Frame::new(scene, view);
    let mut ours = move |frame: &mut ours::Frame| {
        animators.advance(STEP, &mut frame.scene).expect("the characters can be played");
        frame.run(|targets| animators.evaluate(targets));
    };
    ours(&mut frame);
    plain.run();
    assert_eq!(plain.visible.len(), CHARACTERS);
    plain.batcher.assert_agrees(&frame);
    assert_close("palettes", &pose::numbers(&frame.palettes), &pose::numbers(&plain.palettes), 0.01);
    assert_close("morph weights", &frame.weights, &plain.weights, 1e-4);
    Ok(vec![Case {
        input: format!(
            "10,000 built-in characters, {}",
            if playing == Playing::TwoClips { "two clips" } else { "one clip" }
        ),
        work: Work::Elements(CHARACTERS as u64),
        ours: Side::new("rigwork", move || ours(black_box(&mut frame))),
        peers: vec![Side::new("plain loops", move || black_box(&mut plain).run())],
        remark,
    }])
}

/// Posing alone, with the `rayon` feature against without.
pub(super) fn crowd_on_all_cores() -> Result<Vec<Case>, Skipped> {
    let model = rigwork::character();
    let rig = simd::rig(&model);
    let layout = model.nodes().layout();
    let palette_len = layout.palette_len();
    let weight_count = layout.weight_count();
    let [(ours, our_palettes), (peer, peer_palettes)] =
        [("rigwork", true), ("one thread", false)].map(|(name, parallel)| {
            let (scene, mut animators, _) = populate(&model, &rig, Playing::TwoClips);
            animators.set_parallel(parallel);
            let request = |(index, (id, _))| PoseRequest::new(id, index * palette_len, index * weight_count, 1.0);
            let mut requests: Vec<_> = scene.iter().enumerate().map(request).collect();
            let mut palettes = vec![Mat3x4::IDENTITY; CHARACTERS * palette_len];
            let mut weights = vec![0.0; CHARACTERS * weight_count];
            let mut run = move |palettes: &mut [Mat3x4]| {
                for request in requests.iter_mut() {
                    request.written = false;
                }
                animators.evaluate(PoseTargets::new(&scene, &mut requests, palettes, &mut weights));
            };
            run(&mut palettes);
            let first = palettes.clone();
            (Side::new(name, move || run(black_box(&mut palettes))), first)
        });
    assert!(our_palettes == peer_palettes, "threads changed the poses");
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    Ok(vec![Case {
        input: "posing 10,000 built-in characters".into(),
        work: Work::Elements(CHARACTERS as u64),
        ours,
        peers: vec![peer],
        remark: Some(format!("{cores} cores")),
    }])
}
