//! One character's local transforms and morph weights.

use std::fmt;

use rigwork_scene::Transform;

use super::{Planes, Skeleton};

/// Each joint's transform relative to its parent, and the morph weights.
///
/// Sample into one with [`Poser::sample`](crate::Poser::sample) when it needs editing before it becomes a palette.
/// `clone_from` reuses the memory.
pub struct Pose {
    pub(crate) skeleton: Skeleton,
    /// Always in full.
    pub(crate) planes: Planes,
}

impl Pose {
    /// The rest pose of `skeleton`.
    pub fn new(skeleton: &Skeleton) -> Self {
        Self { skeleton: skeleton.clone(), planes: skeleton.data.rest.clone() }
    }

    /// Becomes the rest pose of `skeleton`, which may be another one than before, reusing the memory.
    pub fn reset(&mut self, skeleton: &Skeleton) {
        self.copy(skeleton, &skeleton.data.rest);
    }

    fn copy(&mut self, skeleton: &Skeleton, planes: &Planes) {
        if self.skeleton != *skeleton {
            self.skeleton = skeleton.clone();
        }
        self.planes.clone_from(planes);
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
        self.planes.transform(self.skeleton.place(joint))
    }

    /// Sets a joint's transform relative to its parent. A joint with a [fixed matrix](crate::Joint::with_matrix)
    /// keeps using that.
    ///
    /// # Panics
    /// If the skeleton has no such joint.
    pub fn set_local(&mut self, joint: usize, transform: Transform) {
        self.planes.set_transform(self.skeleton.place(joint), &transform);
    }

    /// The morph weights, in the order of [`Skeleton::rest_morph_weights`].
    pub fn morph_weights(&self) -> &[f32] {
        &self.planes.morph_weights()[..self.skeleton.data.weight_count]
    }

    /// The morph weights, to change them.
    pub fn morph_weights_mut(&mut self) -> &mut [f32] {
        &mut self.planes.morph_weights_mut()[..self.skeleton.data.weight_count]
    }
}

impl Clone for Pose {
    fn clone(&self) -> Self {
        Self { skeleton: self.skeleton.clone(), planes: self.planes.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.copy(&source.skeleton, &source.planes);
    }
}

impl PartialEq for Pose {
    fn eq(&self, other: &Self) -> bool {
        self.skeleton == other.skeleton
            && (0..self.skeleton.joint_count()).all(|joint| self.local(joint) == other.local(joint))
            && self.morph_weights() == other.morph_weights()
    }
}

impl fmt::Debug for Pose {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let locals: Vec<_> = (0..self.skeleton.joint_count()).map(|joint| self.local(joint)).collect();
        f.debug_struct("Pose").field("locals", &locals).field("weights", &self.morph_weights()).finish()
    }
}
