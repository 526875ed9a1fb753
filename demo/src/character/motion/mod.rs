//! The clips. Each is a function from phase to pose, sampled into linear keys.

mod gait;
mod pose;
mod standing;

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::Quat;
use rigwork_scene::{Channel, Clip, Interpolation, NodeId, Property};

use super::skeleton::Skeleton;
use gait::Gait;
use pose::Pose;

pub fn clips(skeleton: &Skeleton) -> [Clip; 4] {
    [
        sample("Idle", 3.0, 36, |phase| standing::idle(skeleton, phase)),
        sample("Walk", Gait::WALK.period, 40, |phase| Gait::WALK.pose(skeleton, phase)),
        sample("Run", Gait::RUN.period, 36, |phase| Gait::RUN.pose(skeleton, phase)),
        sample("Wave", 2.4, 48, |phase| standing::wave(skeleton, phase)),
    ]
}

/// A cosine wave that repeats every 1 and is highest at `peak`.
fn cycle(phase: f32, peak: f32) -> f32 {
    (TAU * (phase - peak)).cos()
}

/// Takes keys at `steps` even intervals. The last repeats the first, so that the clip loops.
fn sample<'a>(name: &str, seconds: f32, steps: usize, pose_at: impl Fn(f32) -> Pose<'a>) -> Clip {
    let poses: Vec<Pose> = (0..=steps).map(|step| pose_at((step % steps) as f32 / steps as f32)).collect();
    let times: Arc<[f32]> = (0..=steps).map(|step| seconds * (step as f32 / steps as f32)).collect();
    let channel = |joint: usize, property: Property, values: Vec<f32>| {
        Channel::new(NodeId::new(joint), property, Interpolation::Linear, Arc::clone(&times), values)
    };
    let skeleton = poses[0].skeleton;
    let hips = poses.iter().flat_map(|pose| pose.hips.to_array());
    let mut channels = vec![channel(skeleton.hips(), Property::Translation, hips.collect())];
    for joint in 0..skeleton.joints().len() {
        let rotations = poses.iter().map(|pose| pose.rotations[joint]);
        if rotations.clone().any(|rotation| rotation != Quat::IDENTITY) {
            let values = rotations.flat_map(|rotation| rotation.normalize().to_array());
            channels.push(channel(joint, Property::Rotation, values.collect()));
        }
    }
    Clip::new(name, channels)
}
