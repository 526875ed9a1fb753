//! Samples all joints at once with the SIMD kernels, or the few that are asked for one by one.

use rigwork_scene::Transform;

use crate::playback::Share;
use crate::{Pose, Poser, Rig};

const SAME_SKELETON: &str = "a rig's clips were prepared for its skeleton";

#[derive(Default)]
pub(super) struct Sampler {
    poser: Poser,
    pose: Option<Pose>,
    samples_all: bool,
}

/// A blend of clips, whose joints and morph weights can be read.
pub(super) struct Sampled<'a, I> {
    pose: &'a Pose,
    /// The blend, unless `pose` holds its joints.
    unsampled: Option<I>,
}

impl Sampler {
    pub fn tools(&mut self, rig: &Rig) -> (&mut Poser, &mut Pose) {
        if self.poser.path() != rig.data.path {
            self.poser = Poser::with_path(rig.data.path);
        }
        let pose = self.pose.get_or_insert_with(|| Pose::new(rig.skeleton()));
        if pose.skeleton() != rig.skeleton() {
            pose.reset(rig.skeleton());
        }
        (&mut self.poser, pose)
    }

    /// Gets ready for the clips of `rig`, and for reading all joints or only a few.
    pub fn prepare(&mut self, rig: &Rig, samples_all: bool) {
        self.tools(rig);
        self.samples_all = samples_all;
    }

    pub fn sample<'a, I: Iterator<Item = Share<'a>> + Clone>(&mut self, rig: &Rig, shares: I) -> Sampled<'_, I> {
        let pose = self.pose.as_mut().expect("a sampler is prepared before it is used");
        let samples = shares.clone().map(Share::sample);
        match self.samples_all {
            true => self.poser.sample(samples, pose),
            false => self.poser.sample_morph_weights(rig.skeleton(), samples, pose.morph_weights_mut()),
        }
        .expect(SAME_SKELETON);
        Sampled { pose, unsampled: (!self.samples_all).then_some(shares) }
    }
}

impl<'a, I: Iterator<Item = Share<'a>> + Clone> Sampled<'_, I> {
    #[inline]
    pub fn local(&self, joint: usize) -> Transform {
        match self.unsampled.clone() {
            None => self.pose.local(joint),
            Some(shares) => self.pose.skeleton().sample_joint(joint, shares.map(Share::sample)).expect(SAME_SKELETON),
        }
    }

    pub fn morph_weights(&self) -> &[f32] {
        self.pose.morph_weights()
    }
}
