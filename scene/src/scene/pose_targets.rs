//! Where animation and drawing meet.

use crate::{InstanceId, Mat3x4, NodeId, Scene};

/// A renderer's request for the pose of one instance that it is about to draw.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct PoseRequest {
    /// The instance. Its [`Layout`](crate::Layout) says how many matrices and weights it takes.
    pub instance: InstanceId,
    /// Where its palette starts in [`PoseTargets::palettes`].
    pub palette_start: usize,
    /// Where its morph weights start in [`PoseTargets::weights`].
    pub weights_start: usize,
    /// Its bounding sphere's diameter over the picture's height, for posing distant characters less often.
    pub screen_size: f32,
    /// Set this after writing the whole pose, and leave the other fields as they are.
    /// If it stays false, the instance is drawn as its nodes stand.
    pub written: bool,
}

impl PoseRequest {
    /// A request that is not yet answered.
    #[inline]
    pub fn new(instance: InstanceId, palette_start: usize, weights_start: usize, screen_size: f32) -> Self {
        Self { instance, palette_start, weights_start, screen_size, written: false }
    }
}

/// A renderer's question about where an animated node is, because it carries a light.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct NodeRequest {
    /// The instance, which need not be drawn.
    pub instance: InstanceId,
    /// One of its nodes.
    pub node: NodeId,
    /// From the node's space to the model's. It starts as the nodes stand, and is for the animator to replace.
    pub global: Mat3x4,
}

impl NodeRequest {
    /// A request whose answer so far is `global`.
    pub fn new(instance: InstanceId, node: NodeId, global: Mat3x4) -> Self {
        Self { instance, node, global }
    }
}

/// The memory that one frame's poses go to. A renderer offers it, and an animator fills it.
///
/// There is a request for each drawn instance that has
/// [animated bounds](crate::ModelInstance::set_animated_bounds). Their ranges rise and do not overlap. The slices may
/// be mapped GPU memory, which is very slow to read: only write to them.
#[derive(Debug)]
#[non_exhaustive]
pub struct PoseTargets<'a> {
    /// The scene being drawn.
    pub scene: &'a Scene,
    /// What is asked for.
    pub requests: &'a mut [PoseRequest],
    /// Model-space matrices.
    pub palettes: &'a mut [Mat3x4],
    /// Morph weights.
    pub weights: &'a mut [f32],
    /// Single nodes that are asked about.
    pub nodes: &'a mut [NodeRequest],
}

impl<'a> PoseTargets<'a> {
    /// Offers these slices.
    pub fn new(
        scene: &'a Scene,
        requests: &'a mut [PoseRequest],
        palettes: &'a mut [Mat3x4],
        weights: &'a mut [f32],
    ) -> Self {
        Self { scene, requests, palettes, weights, nodes: &mut [] }
    }
}
