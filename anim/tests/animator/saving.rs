use fastrand::Rng;
use rigwork_anim::{Animator, AnimatorErrorKind, Animators, LayerId, SimdPath};

use crate::puppet::*;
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
    let (original, saved) = (puppet.animator.clone(), puppet.animator.save());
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
    let (mut crowd, mut snapshot) = (cast.crowd(3), Animators::new());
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
