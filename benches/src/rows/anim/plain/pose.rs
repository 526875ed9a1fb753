//! Plain posing: arrays of structs, a binary search for each channel, and nlerp.

use glam::{Affine3A, Quat, Vec3};
use rigwork_scene::{ChannelTarget, Interpolation, Mat3x4, Nodes, Property, Transform};

#[derive(Clone)]
pub(super) struct Channel<T> {
    pub joint: usize,
    times: Vec<f32>,
    pub values: Vec<T>,
}

impl<T: Copy> Channel<T> {
    #[inline(always)]
    pub fn sample(&self, time: f32, lerp: impl Fn(T, T, f32) -> T) -> T {
        let next = self.times.partition_point(|&key| key <= time);
        if next == 0 || next == self.times.len() {
            return self.values[next.saturating_sub(1)];
        }
        let fraction = (time - self.times[next - 1]) / (self.times[next] - self.times[next - 1]);
        lerp(self.values[next - 1], self.values[next], fraction)
    }
}

#[derive(Default)]
pub struct Clip {
    pub(super) translations: Vec<Channel<Vec3>>,
    pub(super) rotations: Vec<Channel<Quat>>,
    pub(super) scales: Vec<Channel<Vec3>>,
    /// One for each morph weight; `joint` is the weight's index.
    weights: Vec<Channel<f32>>,
}

impl Clip {
    pub fn new(clip: &rigwork_scene::Clip, nodes: &Nodes) -> Self {
        let mut plain = Self::default();
        for channel in &clip.channels {
            let ChannelTarget::Node { node, property } = channel.target else { continue };
            assert_eq!(channel.interpolation, Interpolation::Linear, "the plain loop plays linear keys");
            let joint = node.index();
            let times = channel.times.to_vec();
            let keys = channel.values.chunks(channel.width());
            match property {
                Property::Translation => {
                    plain.translations.push(Channel { joint, times, values: keys.map(Vec3::from_slice).collect() })
                }
                Property::Rotation => {
                    plain.rotations.push(Channel { joint, times, values: keys.map(Quat::from_slice).collect() })
                }
                Property::Scale => {
                    plain.scales.push(Channel { joint, times, values: keys.map(Vec3::from_slice).collect() })
                }
                _ => {
                    let range = nodes.get(node).expect("the node exists").morph_weight_range();
                    plain.weights.extend(range.enumerate().map(|(target, joint)| Channel {
                        joint,
                        times: times.clone(),
                        values: keys.clone().map(|key| key[target]).collect(),
                    }));
                }
            }
        }
        plain
    }

    fn sample(&self, time: f32, pose: &mut [Transform]) {
        for channel in &self.translations {
            pose[channel.joint].translation = channel.sample(time, Vec3::lerp);
        }
        for channel in &self.rotations {
            pose[channel.joint].rotation = channel.sample(time, Quat::lerp);
        }
        for channel in &self.scales {
            pose[channel.joint].scale = channel.sample(time, Vec3::lerp);
        }
    }

    /// Overwrites the morph weights that the clip drives.
    #[cfg(feature = "vulkan")]
    pub fn sample_morph_weights(&self, time: f32, weights: &mut [f32]) {
        for channel in &self.weights {
            weights[channel.joint] = channel.sample(time, |from, to, fraction| from + (to - from) * fraction);
        }
    }
}

struct Joint {
    index: usize,
    parent: Option<usize>,
}

/// A skeleton, and the scratch to pose one character on it.
pub struct Poser {
    parents_first: Vec<Joint>,
    rest: Vec<Transform>,
    /// Each palette slot's joint and inverse bind matrix.
    slots: Vec<(usize, Affine3A)>,
    pub(super) pose: Vec<Transform>,
    other_pose: Vec<Transform>,
    pub(super) globals: Vec<Affine3A>,
}

impl Poser {
    pub fn new(nodes: &Nodes) -> Self {
        assert_eq!(nodes.matrices().count(), 0, "the plain loop takes no sheared nodes");
        let joint = |node: rigwork_scene::NodeRef| Joint {
            index: node.id().index(),
            parent: node.parent().map(|id| id.index()),
        };
        let slots = nodes.layout().slot_nodes().iter().zip(nodes.layout().slot_offsets());
        let rest = nodes.transforms().to_vec();
        Self {
            parents_first: nodes.parents_first().map(joint).collect(),
            slots: slots.map(|(node, &offset)| (node.index(), offset.into())).collect(),
            pose: rest.clone(),
            other_pose: rest.clone(),
            globals: vec![Affine3A::IDENTITY; rest.len()],
            rest,
        }
    }

    pub fn sample(&mut self, clip: &Clip, time: f32) {
        self.pose.copy_from_slice(&self.rest);
        clip.sample(time, &mut self.pose);
    }

    /// Moves the pose toward a second clip.
    pub fn blend(&mut self, clip: &Clip, time: f32, weight: f32) {
        self.other_pose.copy_from_slice(&self.rest);
        clip.sample(time, &mut self.other_pose);
        for (pose, other) in self.pose.iter_mut().zip(&self.other_pose) {
            pose.translation = pose.translation.lerp(other.translation, weight);
            pose.rotation = pose.rotation.lerp(other.rotation, weight);
            pose.scale = pose.scale.lerp(other.scale, weight);
        }
    }

    /// Replaces the pose with the mean of clips at times, whose weights sum to one.
    pub fn mean<'a>(&mut self, clips: impl Iterator<Item = (&'a Clip, f32, f32)>) {
        self.pose.fill(Transform { translation: Vec3::ZERO, rotation: Quat::from_array([0.0; 4]), scale: Vec3::ZERO });
        for (clip, time, weight) in clips {
            self.other_pose.copy_from_slice(&self.rest);
            clip.sample(time, &mut self.other_pose);
            for (sum, other) in self.pose.iter_mut().zip(&self.other_pose) {
                sum.translation += other.translation * weight;
                sum.rotation = sum.rotation + other.rotation * weight.copysign(sum.rotation.dot(other.rotation));
                sum.scale += other.scale * weight;
            }
        }
        for sum in &mut self.pose {
            sum.rotation = sum.rotation.normalize();
        }
    }

    pub fn write_palette(&mut self, palette: &mut [Affine3A]) {
        for joint in &self.parents_first {
            let Transform { translation, rotation, scale } = self.pose[joint.index];
            let local = Affine3A::from_scale_rotation_translation(scale, rotation, translation);
            self.globals[joint.index] = joint.parent.map_or(local, |parent| self.globals[parent] * local);
        }
        for (out, &(joint, inverse_bind)) in palette.iter_mut().zip(&self.slots) {
            *out = self.globals[joint] * inverse_bind;
        }
    }
}

/// The numbers of palettes in either form, for comparing them.
pub fn numbers(palettes: &[impl Into<Mat3x4> + Copy]) -> Vec<f32> {
    palettes.iter().flat_map(|&matrix| matrix.into().rows).flatten().collect()
}
