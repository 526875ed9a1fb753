use fastrand::Rng;
use rigwork_anim::glam::Vec3;
use rigwork_anim::graph::*;
use rigwork_anim::{
    Animator, AnimatorErrorKind, Animators, FootPlacement, Ground, LayerId, RootMotion, SimdPath, Spring, SpringChain,
    Springs,
};

use crate::puppet::*;
use crate::random_calls::Snapshot;
use crate::random_graphs::{Cast, play};

/// Gives changed bytes a right digest, so that the checks behind that are reached.
fn reseal(bytes: &mut [u8]) {
    let (state, digest) = bytes.split_last_chunk_mut().unwrap();
    let hash = state
        .iter()
        .fold(0xcbf2_9ce4_8422_2325_u64, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    *digest = hash.to_le_bytes();
}

fn busy(seed: u64) -> (Cast, Puppet) {
    let rng = &mut Rng::with_seed(seed);
    let cast = Cast::new(rng, SimdPath::SCALAR);
    let mut crowd = cast.crowd(1);
    for _ in 0..30 {
        play(rng, &mut crowd, true);
    }
    let (id, animator) = crowd.animators.iter_mut().next().unwrap();
    animator.inertialize(4, 1.0).unwrap();
    (cast, Puppet { animator: animator.clone(), instance: crowd.scene[id].clone() })
}

#[test]
fn damaged_bytes_are_refused_and_change_nothing() {
    let (_, Puppet { mut animator, .. }) = busy(1);
    let saved = animator.save();
    for index in 0..saved.len() {
        let mut damaged = saved.clone();
        damaged[index] ^= 1 << (index % 8);
        assert!(animator.load(&damaged).is_err() && animator.load(&saved[..index]).is_err());
    }
    assert_eq!(animator.save(), saved);
}

#[test]
fn any_bytes_behind_a_right_digest_are_refused_or_play() {
    let (_, mut puppet) = busy(2);
    // A chain that cannot reach is slow in a debug build.
    puppet.animator.clear_ik(HEAD).unwrap();
    let original = puppet.animator.clone();
    let saved = puppet.animator.save();
    let mut accepted = 0;
    // Counts, indices and tags are small numbers. Of the bytes of floats, a few serve.
    for index in (0..saved.len() - 8).filter(|index| saved[*index] < 16 || index % 5 == 0) {
        let mut changed = saved.clone();
        changed[index] = if index % 3 == 0 { 0x7e } else { saved[index].wrapping_add(1) };
        reseal(&mut changed);
        puppet.animator.restore(&original).unwrap();
        if puppet.animator.load(&changed).is_ok() {
            accepted += 1;
            let events = puppet.animator.events().take(100).count();
            let status = puppet.animator.graph_status(LayerId::BASE);
            std::hint::black_box((events, status, puppet.animator.root_motion()));
            puppet.step(0.02);
        }
    }
    assert!(accepted > 100, "{accepted}");
}

#[test]
fn foreign_bytes_are_refused_with_the_cause() {
    let (cast, puppet) = busy(3);
    let saved = puppet.animator.save();
    let mut later = saved.clone();
    later[4] = 2;
    let mut without_springs = Animator::new(&cast.rig);
    without_springs.set_graph(Some(&cast.graph)).unwrap();
    let cases = [
        (Puppet::new().animator, &saved[..], AnimatorErrorKind::OtherRig, "its rig had other bones or clips"),
        (
            Animator::new(&cast.rig),
            &saved,
            AnimatorErrorKind::OtherRig,
            "it ran a graph that this animator has not been given",
        ),
        (without_springs, &saved, AnimatorErrorKind::OtherRig, "it had springs that this animator has not been given"),
        (
            puppet.animator.clone(),
            &later,
            AnimatorErrorKind::Invalid,
            "it is of version 2, and this Rigwork reads only 1",
        ),
        (puppet.animator, b"glTF", AnimatorErrorKind::Invalid, "these bytes are not one"),
    ];
    for (mut animator, bytes, kind, cause) in cases {
        let error = animator.load(bytes).unwrap_err();
        assert_eq!((error.kind(), error.to_string()), (kind, format!("the saved animator cannot be loaded: {cause}")));
    }
}

#[test]
fn a_warm_crowd_with_every_stage_allocates_nothing_even_as_it_rolls_back() {
    let rng = &mut Rng::with_seed(4);
    let cast = Cast::new(rng, SimdPath::SCALAR);
    let mut crowd = cast.crowd(3);
    let mut snapshot = Animators::new();
    let inputs = rng.clone();
    let mut round = |crowd: &mut Crowd| {
        let rng = &mut inputs.clone();
        snapshot.restore(&crowd.animators);
        for _ in 0..30 {
            play(rng, crowd, false);
        }
        crowd.animators.restore(&snapshot);
    };
    for _ in 0..60 {
        play(rng, &mut crowd, true);
    }
    round(&mut crowd);
    assert_eq!(allocation_counter::measure(|| round(&mut crowd)).count_total, 0);
}

/// With something of every part of the format in use.
fn showpiece() -> Puppet {
    let mut puppet = Puppet::new();
    let rig = puppet.animator.rig().clone();
    let states = [State::clip("A", "Slide"), State::line("B", "x", [("Lift", 0.0), ("March", 1.0)], 0.5)];
    let inertial = Transition::new("A", "B", 1.0).with_exit_time(0.25).with_blend(Blend::Inertial);
    let base = Layer::new("Base").with_states(states).with_transitions([inertial]);
    let upper = Layer::new("Upper").with_branch("Spine", 0.5).with_states([State::clip("C", "Bow")]);
    let description = Description::new([Parameter::new("x", 0.0)], [base, upper]);
    let graph = Graph::new(&rig, description.with_markers([ClipMarker::sync("Lift", 0.1, "left")])).unwrap();
    let chain = SpringChain::between(&rig, SPINE, HEAD, Spring::default()).unwrap();
    puppet.animator.set_graph(Some(&graph)).unwrap();
    puppet.animator.set_springs(Some(&Springs::new(&rig, &[chain]).unwrap())).unwrap();
    puppet
}

#[test]
fn bytes_of_version_1_still_load() {
    let mut lived = showpiece();
    let animator = &mut lived.animator;
    animator.set_parameter("x", 0.5).unwrap();
    animator.set_root_motion(Some(RootMotion::new(HIPS))).unwrap();
    animator.set_foot_placement(Some(FootPlacement::new(HIPS, [FOOT]))).unwrap();
    animator.place_feet(&lived.instance, |foot| Some(Ground::new(foot + Vec3::Y * 0.1, Vec3::Y))).unwrap();
    animator.offset_translation(ROOT, Vec3::X, 0.5).unwrap();
    animator.set_morph_weight("Blink", 0.75).unwrap();
    animator.write_pose(lived.instance.nodes().transforms()).unwrap();
    animator.fade_written_pose(0.5, 4.0).unwrap();
    lived.step(0.6);
    lived.step(0.2);

    let mut loaded = showpiece();
    loaded.animator.load(include_bytes!("saved-1.bin")).unwrap();
    assert!(Snapshot::of(&loaded.step(0.1).instance).distance(&Snapshot::of(&lived.step(0.1).instance)) < 1e-4);
}
