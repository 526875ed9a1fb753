//! Seeded inputs.

use fastrand::Rng;
use rigwork_anim::glam::{Quat, Vec3, Vec4};
use rigwork_anim::{Interpolation, TrackTarget, Transform};

use crate::reference::Keys;

pub fn number(rng: &mut Rng) -> f32 {
    rng.f32() * 2.0 - 1.0
}

pub fn vector(rng: &mut Rng) -> Vec3 {
    Vec3::new(number(rng), number(rng), number(rng))
}

pub fn rotation(rng: &mut Rng) -> Quat {
    Quat::from_vec4(Vec4::from((vector(rng), number(rng)))).normalize()
}

pub fn transform(rng: &mut Rng) -> Transform {
    Transform { translation: vector(rng), rotation: rotation(rng), scale: vector(rng) * 0.2 + 1.0 }
}

/// A forest in which parents come before and after their children.
pub fn parents(rng: &mut Rng, count: usize) -> Vec<Option<usize>> {
    let mut order: Vec<_> = (0..count).collect();
    rng.shuffle(&mut order);
    let mut parents = vec![None; count];
    for (place, &joint) in order.iter().enumerate().skip(1) {
        parents[joint] = (rng.u8(..10) > 0).then(|| order[rng.usize(..place)]);
    }
    parents
}

/// Tracks of every kind for most joints and for `weight_count` morph weights. Their times lie on a grid of `steps` in
/// two seconds, so a fine grid gives tracks that have no time in common.
pub fn clip(rng: &mut Rng, joint_count: usize, weight_count: usize, steps: u32) -> Vec<Keys> {
    let kinds = &[Interpolation::Linear, Interpolation::Step, Interpolation::CubicSpline][..rng.usize(1..=3)];
    let joint_targets =
        |joint| [TrackTarget::Translation(joint), TrackTarget::Rotation(joint), TrackTarget::Scale(joint)];
    let weights = (weight_count > 1).then(|| TrackTarget::MorphWeights { first: 1, count: weight_count - 1 });
    let mut tracks = Vec::new();
    let mostly_turns = rng.bool();
    for target in (0..joint_count).flat_map(joint_targets).chain(weights) {
        if rng.u8(..4) > 0 && (!mostly_turns || matches!(target, TrackTarget::Rotation(_)) || rng.u8(..16) == 0) {
            let interpolation = kinds[rng.usize(..kinds.len())];
            tracks.push(track(rng, target, interpolation, steps));
        }
    }
    tracks
}

fn track(rng: &mut Rng, target: TrackTarget, interpolation: Interpolation, steps: u32) -> Keys {
    let mut times: Vec<_> = (0..rng.usize(1..7)).map(|_| rng.u32(..=steps) as f32 * 2.0 / steps as f32).collect();
    times.sort_by(f32::total_cmp);
    let elements = times.len() * if interpolation == Interpolation::CubicSpline { 3 } else { 1 };
    let value = |_| match target {
        TrackTarget::Rotation(_) => rotation(rng).to_array().to_vec(),
        TrackTarget::Scale(_) => transform(rng).scale.to_array().to_vec(),
        TrackTarget::MorphWeights { count, .. } => (0..count).map(|_| number(rng)).collect(),
        _ => vector(rng).to_array().to_vec(),
    };
    Keys { target, interpolation, values: (0..elements).flat_map(value).collect(), times }
}
