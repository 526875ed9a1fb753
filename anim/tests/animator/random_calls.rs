//! Random calls on one character of a crowd. After each, the pose is finite and inside its bounds, the weights sum to
//! one, every way of posing agrees, and the pose has moved no more than the time that has passed explains.

use fastrand::Rng;
use rigwork_anim::glam::{Quat, Vec2, Vec3};
use rigwork_anim::{
    Animator, AnimatorError, AnimatorErrorKind, BlendSpace, BoneMask, LayerBlend, LayerId, LookAt, LoopMode, Mat3x4,
    Rig, RootMotion, Transform, TwoBoneIk,
};
use rigwork_scene::{Clip, InstanceId, ModelInstance, Node, NodeId, Property};

use crate::crowd::assert_bounded;
use crate::puppet::*;

const CLIPS: usize = 5;
const SHORTEST_FADE: f32 = 0.25;
const FRAME: f32 = 0.004;
/// In units a second. The clips span about one unit, and take at least `SHORTEST_FADE` to fade or to get there.
const FASTEST: f32 = 20.0;

fn vector(rng: &mut Rng) -> Vec3 {
    Vec3::new(rng.f32(), rng.f32(), rng.f32()) - 0.5
}

fn bone(rng: &mut Rng) -> NodeId {
    NodeId::new(rng.usize(..BONES.len()))
}

/// Ends as it starts, so that looping is smooth, and drives some of the bones.
pub fn cycle(rng: &mut Rng) -> Clip {
    let seconds = 0.5 + rng.f32();
    let mut channels = Vec::new();
    for _ in 0..4 {
        let [start, middle] = [vector(rng), vector(rng)];
        let keys = [start, middle, start];
        channels.push(match rng.u8(..4) {
            0 => slide(bone(rng), seconds, &keys.map(Into::into)),
            1 => channel(bone(rng), Property::Scale, seconds, &keys.map(|key| (key * 0.5 + 1.0).to_array())),
            2 => channel(HEAD, Property::MorphWeights, seconds, &keys.map(|key| [key.x, key.y])),
            _ => {
                channel(bone(rng), Property::Rotation, seconds, &keys.map(|key| Quat::from_scaled_axis(key).to_array()))
            }
        });
    }
    Clip::new("", channels)
}

fn character(rng: &mut Rng) -> (Crowd, InstanceId) {
    let model = model_with((0..CLIPS).map(|_| cycle(rng)).collect());
    let mut crowd = Crowd::default();
    let rig = Rig::new(&model);
    let id = crowd.add(&model, &rig, "Animation 0");
    let animator = crowd.animator(id);
    animator.add_blend_space("Space", &BlendSpace::plane([(0, Vec2::ZERO), (1, Vec2::X), (2, Vec2::Y)])).unwrap();
    animator.add_layer(LayerBlend::Override, Some(&BoneMask::new(&rig).with_branch(SPINE, 0.8).unwrap())).unwrap();
    animator.add_layer(if rng.u8(..3) == 0 { LayerBlend::Additive } else { LayerBlend::Override }, None).unwrap();
    animator.set_root_motion(rng.bool().then(|| RootMotion::new(HIPS).with_turning())).unwrap();
    animator.write_pose(rig.nodes().transforms()).unwrap();
    (crowd, id)
}

pub fn smooth_call(rng: &mut Rng, animator: &mut Animator) -> Result<(), AnimatorError> {
    let clip = rng.usize(..=CLIPS);
    let fade = SHORTEST_FADE + rng.f32() * 0.25;
    let layer = LayerId::new(rng.usize(1..3));
    match rng.u8(..16) {
        0..4 => animator.crossfade(clip, fade),
        4 => animator.start(clip, rng.f32(), fade),
        5 => animator.stop(clip, fade),
        6 => animator.stop_all(fade),
        7 if rng.bool() => animator.layer_mut(layer)?.start(clip, rng.f32(), fade),
        7 => animator.layer_mut(layer)?.crossfade(clip, fade),
        8 => animator.layer_mut(layer)?.set_weight(rng.f32(), fade),
        9 => animator.set_speed(rng.f32() * 3.0 - 1.5),
        10 => animator.set_clip_speed(clip, rng.f32() * 2.0 - 1.0),
        11 => animator.set_loop_mode(clip, [LoopMode::Once, LoopMode::Loop, LoopMode::PingPong][rng.usize(..3)]),
        12 => animator.set_blend_position("Space", vector(rng).truncate() + 0.5, fade),
        13 => animator.set_clip_paused(clip, rng.bool()),
        14 => animator.fade_written_pose(f32::from(rng.u8(..4) == 0), fade).or_else(|_| animator.stop_all(fade)),
        _ => {
            animator.set_paused(rng.u8(..4) == 0);
            Ok(())
        }
    }
}

pub fn instant_call(rng: &mut Rng, animator: &mut Animator) -> Result<(), AnimatorError> {
    match rng.u8(..12) {
        0..3 => animator.seek(rng.usize(..=CLIPS), rng.f32() * 2.0),
        3..6 => animator.crossfade(rng.usize(..=CLIPS), 0.0),
        6 => animator.override_rotation(bone(rng), Quat::from_scaled_axis(vector(rng)), rng.f32()),
        7 => animator.override_translation(bone(rng), vector(rng), rng.f32()),
        8 => animator.set_morph_weight(rng.usize(..2), rng.f32() * 1.2),
        9 => animator.set_look_at(LookAt::new(bone(rng), Vec3::Z * 50.0 + vector(rng) * 20.0).with_limit(0.3)),
        _ => {
            animator.reset_to_rest_pose();
            Ok(())
        }
    }
}

/// Some of these fail, on a node that is gone or a move under itself, and then change nothing.
pub fn edit_nodes(rng: &mut Rng, instance: &mut ModelInstance) {
    let mut nodes = instance.nodes_mut();
    let node = bone(rng);
    let _ = match rng.u8(..7) {
        0 => nodes.add(Node::new("Extra").with_parent(node)).map(drop),
        1 => nodes.remove(node),
        2 => nodes.set_parent(node, Some(bone(rng))),
        3 => nodes.set_visible(node, rng.bool()),
        4 => nodes.set_matrix(node, rng.bool().then(|| Mat3x4::from_translation(vector(rng)))),
        5 => nodes.transform_mut(node).map(|transform| transform.translation = vector(rng)),
        _ => nodes.transform_mut(node).map(|transform| transform.rotation = Quat::from_scaled_axis(vector(rng))),
    };
}

pub struct Snapshot {
    locals: Vec<Transform>,
    weights: Vec<f32>,
}

impl Snapshot {
    pub fn of(instance: &ModelInstance) -> Self {
        Self { locals: instance.nodes().transforms().to_vec(), weights: instance.nodes().morph_weights().to_vec() }
    }

    /// The furthest that any one value has moved.
    pub fn distance(&self, other: &Self) -> f32 {
        let bones = self.locals.iter().zip(&other.locals).flat_map(|(a, b)| {
            let turn = (a.rotation - b.rotation).length().min((a.rotation + b.rotation).length());
            [a.translation.distance(b.translation), turn, a.scale.distance(b.scale)]
        });
        bones.chain(self.weights.iter().zip(&other.weights).map(|(a, b)| (a - b).abs())).fold(0.0, f32::max)
    }
}

/// Advances, checks all that holds for any pose, and returns the pose.
fn frame(crowd: &mut Crowd, id: InstanceId, seconds: f32) -> Snapshot {
    crowd.advance(seconds);
    crowd.draw(1.0);
    assert_bounded(crowd, id);
    let mut animator = crowd.animator(id).clone();
    let mut posed = crowd.scene[id].clone();
    assert!((animator.samples().map(|sample| sample.weight).sum::<f32>() - 1.0).abs() < 1e-4);
    animator.store_pose(&mut posed).unwrap();
    let nodes = posed.nodes();
    assert!(nodes.transforms().iter().all(|local| local.is_finite() && local.rotation.is_normalized()));

    let (palette, weights) = crowd.drawn(id);
    assert!(palette.iter().zip(nodes.palette()).all(|(drawn, stored)| drawn.abs_diff_eq(&stored, 1e-3)));
    assert!(weights.iter().zip(nodes.morph_weights()).all(|(drawn, stored)| (drawn - stored).abs() < 1e-4));
    if let Some(last) = nodes.parents_first().last() {
        let alone = crowd.animators.get(id).unwrap().model_transform(last.id(), &crowd.scene[id]).unwrap();
        assert!(alone.abs_diff_eq(&last.global(), 1e-3));
    }
    Snapshot::of(&posed)
}

fn run(seed: u64) {
    let rng = &mut Rng::with_seed(seed);
    let (mut crowd, id) = character(rng);
    let mut pose = frame(&mut crowd, id, 0.0);
    for call in 0..60 {
        let kind = rng.u8(..10);
        let outcome = match kind {
            0 => instant_call(rng, crowd.animator(id)),
            1 if seed.is_multiple_of(2) => {
                crowd.animators.store_poses(&mut crowd.scene).unwrap();
                edit_nodes(rng, &mut crowd.scene[id]);
                Ok(())
            }
            _ => smooth_call(rng, crowd.animator(id)),
        };
        assert!(outcome.err().is_none_or(|error| error.kind() == AnimatorErrorKind::NotPlaying));
        let edited = Snapshot::of(&crowd.scene[id]);
        let still = frame(&mut crowd, id, 0.0);
        match kind {
            0 => {}
            // Each value either keeps its edit or goes on as it was, unless a look-at has to make up for the edit.
            1 if seed.is_multiple_of(2) => {
                let moves = |pose: &Snapshot, joint: usize| {
                    pose.locals[joint].translation.distance(still.locals[joint].translation) > 1e-4
                };
                assert!((0..BONES.len()).all(|joint| !moves(&pose, joint) || !moves(&edited, joint)), "{seed}, {call}");
            }
            _ => assert!(still.distance(&pose) < 1e-4, "call {call} of seed {seed} jumps"),
        }
        let moved = frame(&mut crowd, id, FRAME).distance(&still);
        assert!(moved < FASTEST * FRAME, "the frame after call {call} of seed {seed} moves by {moved}");
        pose = frame(&mut crowd, id, rng.f32() * 0.2);
    }
}

#[test]
fn random_calls_keep_the_pose_finite_bounded_and_smooth() {
    for seed in 0..40 {
        run(seed);
    }
}

#[test]
fn small_steps_through_fades_and_ends_never_jump() {
    for seed in 100..106 {
        let rng = &mut Rng::with_seed(seed);
        let (mut crowd, id) = character(rng);
        let mut puppet = Puppet { animator: crowd.animator(id).clone(), instance: crowd.scene[id].clone() };
        let mut pose = Snapshot::of(&puppet.step(0.0).instance);
        for step in 0..1500 {
            if step % 25 == 0 {
                smooth_call(rng, &mut puppet.animator).ok();
            }
            let before = std::mem::replace(&mut pose, Snapshot::of(&puppet.step(FRAME).instance));
            assert!(pose.distance(&before) < FASTEST * FRAME, "step {step} of seed {seed} jumps");
        }
    }
}

#[test]
fn ik_stays_finite_on_collapsed_and_distant_limbs() {
    for (scale, target) in [(0.0, 1.0), (1e-25, 1.0), (1.0, 1e38), (1e15, 0.0)] {
        for collapsed in [HIPS, THIGH, SHIN] {
            let mut puppet = Puppet::playing("Bow");
            puppet.animator.override_scale(collapsed, Vec3::splat(scale), 1.0).unwrap();
            let target = Vec3::splat(target);
            puppet
                .animator
                .set_two_bone_ik(TwoBoneIk::new(FOOT, target).with_pole(target).keeping_tip_rotation())
                .unwrap();
            puppet.animator.set_look_at(LookAt::new(FOOT, target)).unwrap();
            assert!(puppet.step(0.5).instance.nodes().transforms().iter().all(Transform::is_finite));
        }
    }
}
