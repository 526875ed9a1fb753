//! What a VRM file says about its character: which node is which bone, the face's expressions, and what swings.

mod expression;
mod spring;

pub use expression::Expression;
#[cfg(feature = "gltf")]
pub(crate) use expression::{FACE_AREAS, MorphShare, Suppression};
pub use spring::{AvatarCollider, AvatarSpring, AvatarSpringJoint};

use crate::NodeId;

/// The humanoid bones, expressions and spring bones of a VRM 0.x, VRM 1.0 or VRMA file, all in the terms of VRM 1.0.
///
/// ```no_run
/// let model = rigwork_scene::Model::load("dancer.vrm")?;
/// let avatar = model.avatar().expect("a VRM file");
/// let mut dancer = model.instance();
/// avatar.express(&mut dancer, &[("happy", 0.8), ("blink", 1.0)])?;
/// # Ok::<(), rigwork_scene::Error>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Avatar {
    pub(crate) bones: Vec<(String, NodeId)>,
    pub(crate) expressions: Vec<Expression>,
    pub(crate) springs: Vec<AvatarSpring>,
    pub(crate) colliders: Vec<AvatarCollider>,
}

impl Avatar {
    /// The node of a humanoid bone, by its VRM 1.0 name, such as `hips` or `leftUpperArm`.
    pub fn bone(&self, name: &str) -> Option<NodeId> {
        self.bones().find(|(candidate, _)| *candidate == name).map(|(_, node)| node)
    }

    /// Each humanoid bone's VRM 1.0 name and node.
    pub fn bones(&self) -> impl Iterator<Item = (&str, NodeId)> {
        self.bones.iter().map(|(name, node)| (name.as_str(), *node))
    }

    /// The expressions, presets first.
    pub fn expressions(&self) -> &[Expression] {
        &self.expressions
    }

    /// The chains of bones that swing.
    pub fn springs(&self) -> &[AvatarSpring] {
        &self.springs
    }

    /// What the springs keep out of.
    pub fn colliders(&self) -> &[AvatarCollider] {
        &self.colliders
    }
}
