//! One character's local transforms and morph weights.

use std::fmt;

use rigwork_scene::Transform;

use super::Skeleton;
use super::block::{self, Block};

/// Each joint's transform relative to its parent, and the morph weights.
///
/// Sample into one with [`Poser::sample`](crate::Poser::sample) when it needs editing before it becomes a palette.
/// `clone_from` reuses the memory.
#[derive(PartialEq)]
pub struct Pose {
    pub(super) skeleton: Skeleton,
    pub(super) blocks: Vec<Block>,
    pub(super) weights: Vec<f32>,
}

impl Pose {
    /// The rest pose of `skeleton`.
    pub fn new(skeleton: &Skeleton) -> Self {
        Self {
            skeleton: skeleton.clone(),
            blocks: skeleton.data.rest.clone(),
            weights: skeleton.rest_morph_weights().to_vec(),
        }
    }

    /// Becomes the rest pose of `skeleton`, which may be another one than before, reusing the memory.
    pub fn reset(&mut self, skeleton: &Skeleton) {
        self.copy(skeleton, &skeleton.data.rest, skeleton.rest_morph_weights());
    }

    fn copy(&mut self, skeleton: &Skeleton, blocks: &[Block], weights: &[f32]) {
        if self.skeleton != *skeleton {
            self.skeleton = skeleton.clone();
        }
        blocks.clone_into(&mut self.blocks);
        weights.clone_into(&mut self.weights);
    }

    /// The skeleton that this is a pose of.
    pub fn skeleton(&self) -> &Skeleton {
        &self.skeleton
    }

    /// A joint's transform relative to its parent.
    ///
    /// # Panics
    /// If the skeleton has no such joint.
    pub fn local(&self, joint: usize) -> Transform {
        block::read(&self.blocks, self.skeleton.place(joint))
    }

    /// Sets a joint's transform relative to its parent. A joint with a [fixed matrix](crate::Joint::with_matrix)
    /// keeps using that.
    ///
    /// # Panics
    /// If the skeleton has no such joint.
    pub fn set_local(&mut self, joint: usize, transform: Transform) {
        block::write(&mut self.blocks, self.skeleton.place(joint), &transform);
    }

    /// The morph weights, in the order of [`Skeleton::rest_morph_weights`].
    pub fn morph_weights(&self) -> &[f32] {
        &self.weights
    }

    /// The morph weights, to change them.
    pub fn morph_weights_mut(&mut self) -> &mut [f32] {
        &mut self.weights
    }
}

impl Clone for Pose {
    fn clone(&self) -> Self {
        Self { skeleton: self.skeleton.clone(), blocks: self.blocks.clone(), weights: self.weights.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.copy(&source.skeleton, &source.blocks, &source.weights);
    }
}

impl fmt::Debug for Pose {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let locals: Vec<_> = (0..self.skeleton.joint_count()).map(|joint| self.local(joint)).collect();
        f.debug_struct("Pose").field("locals", &locals).field("weights", &self.weights).finish()
    }
}
