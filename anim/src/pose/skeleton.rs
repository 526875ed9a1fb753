//! A joint hierarchy with its rest pose, and what a palette of it holds.

use std::collections::HashSet;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use glam::{Quat, Vec3};
use rigwork_scene::{Mat3x4, NodeId, Nodes, Transform};

use super::order::{self, Branch, LEAST_SPANS, TIERS};
use super::{Extent, Importance, Planes, Step, Tree, TreeJoint};
use crate::simd::{TILE, quaternion};
use crate::{AnimatorError, AnimatorErrorKind, DataError, DataErrorKind};

/// Describes one joint of a [`Skeleton`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Joint {
    parent: Option<usize>,
    rest: Transform,
    matrix: Option<Mat3x4>,
    inverse_bind: Mat3x4,
}

impl Joint {
    /// A joint under the one at index `parent`, which may come later in the list. `rest` is relative to the parent.
    pub fn new(parent: Option<usize>, rest: Transform) -> Self {
        Self { parent, rest, matrix: None, inverse_bind: Mat3x4::IDENTITY }
    }

    /// Sets the matrix that takes a mesh's vertices into this joint's space. The default is the identity.
    #[must_use]
    pub fn with_inverse_bind(self, inverse_bind: Mat3x4) -> Self {
        Self { inverse_bind, ..self }
    }

    /// Fixes the joint's local matrix, which may be sheared. It wins over the rest transform, clips and poses.
    #[must_use]
    pub fn with_matrix(self, matrix: Mat3x4) -> Self {
        Self { matrix: Some(matrix), ..self }
    }

    fn check(&self, joint_count: usize) -> Result<(), DataError> {
        self.parent.map_or(Ok(()), |parent| DataError::check_index("parent", parent, joint_count))?;
        let Transform { translation, rotation, scale } = self.rest;
        let components = [translation.as_ref().as_slice(), rotation.as_ref(), scale.as_ref()].concat();
        DataError::check_finite("rest transform", &components)?;
        DataError::check_finite("matrix", bytemuck::cast_slice(self.matrix.as_slice()))
    }
}

/// One matrix of a palette: the model-space matrix of `joint`, times `offset`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PaletteSlot {
    /// The joint's index.
    pub joint: usize,
    /// For a skin, the inverse bind matrix.
    pub offset: Mat3x4,
}

/// A joint hierarchy, its rest pose and the layout of its palettes. It is read-only, and clones share it.
///
/// Joints keep the indices that they were given with. Two skeletons are equal when one is a clone of the other.
#[derive(Clone)]
pub struct Skeleton {
    pub(crate) data: Arc<SkeletonData>,
}

/// In a skeleton that takes its places from another, stands for a joint that only the other has.
const VACANT: u32 = u32::MAX;

/// The joint at each place, and where each tier ends.
type Arrangement = (Vec<u32>, [usize; TIERS]);

pub(crate) struct SkeletonData {
    pub tree: Tree,
    /// The joint at each place, or [`VACANT`].
    pub by_place: Vec<u32>,
    /// The same without the vacant places.
    order: Vec<u32>,
    /// By joint.
    places: Vec<u32>,
    tier_ends: [usize; TIERS],
    /// In full, with unit rotations.
    pub rest: Planes,
    pub weight_count: usize,
    /// By joint: in its own space, what points along the model's +Z at rest.
    pub fronts: Vec<Vec3>,
    /// By joint; empty unless the skeleton was made from a node tree.
    pub weight_ranges: Vec<Range<usize>>,
}

impl Skeleton {
    /// A skeleton without morph weights, whose palette has one skinning matrix for each joint.
    ///
    /// # Errors
    /// A parent does not exist, a joint is its own ancestor, or a number is not finite.
    pub fn new(joints: &[Joint]) -> Result<Self, DataError> {
        let slot = |(index, joint): (usize, &Joint)| PaletteSlot { joint: index, offset: joint.inverse_bind };
        Self::with_palette(joints, &joints.iter().enumerate().map(slot).collect::<Vec<_>>(), &[])
    }

    /// A skeleton with any palette, in which a joint fills any number of slots, and with morph weights.
    ///
    /// The slots' offsets take the place of the joints' inverse bind matrices.
    ///
    /// # Errors
    /// As for [`Skeleton::new`], or a slot's joint does not exist.
    pub fn with_palette(joints: &[Joint], palette: &[PaletteSlot], rest_weights: &[f32]) -> Result<Self, DataError> {
        let most = joints.len().max(palette.len()).max(rest_weights.len());
        DataError::check_index("joint, slot or morph weight", most, i32::MAX as usize)?;
        for (index, joint) in joints.iter().enumerate() {
            joint.check(joints.len()).map_err(|error| error.within("joint", index))?;
        }
        for (index, slot) in palette.iter().enumerate() {
            DataError::check_index("joint", slot.joint, joints.len())
                .and_then(|()| DataError::check_finite("offset", bytemuck::cast_slice(&[slot.offset])))
                .map_err(|error| error.within("palette slot", index))?;
        }
        DataError::check_finite("rest weights", rest_weights)?;
        let tree = Tree::new(&joints.iter().map(|joint| joint.parent).collect::<Vec<_>>(), palette);
        if let Some(joint) = (0..joints.len()).find(|&joint| tree.step(joint).is_none()) {
            return Err(DataError::new(DataErrorKind::Cycle, "its parents form a loop").within("joint", joint));
        }
        Ok(Self {
            data: Arc::new(SkeletonData::new(tree, joints, rest_weights, by_importance(|_| Importance::default()))),
        })
    }

    /// A skeleton with a joint for each node id, whose rest pose is the nodes as they stand.
    ///
    /// Its palette and morph weights follow the nodes' [`Layout`](rigwork_scene::Layout). A removed node becomes a
    /// root that moves nothing.
    pub fn from_nodes(nodes: &Nodes) -> Self {
        Self::from_weighed_nodes(nodes, |_| Importance::default())
    }

    /// As [`from_nodes`](Self::from_nodes), with the joints that matter most in the first places.
    pub(crate) fn from_weighed_nodes(nodes: &Nodes, importance: impl Fn(usize) -> Importance) -> Self {
        Self::from_arranged_nodes(nodes, by_importance(importance))
    }

    /// As [`from_nodes`](Self::from_nodes), with the `counterparts` of `other`'s joints in their places. Those must
    /// include their ancestors.
    pub(crate) fn in_places_of(nodes: &Nodes, other: &Self, counterparts: &[Option<NodeId>]) -> Self {
        Self::from_arranged_nodes(nodes, |tree, _| {
            let counterpart = |place| Some(counterparts[other.data.joint_at(place)?]?.index() as u32);
            // A clip holds values for whole tiles, so no further joint may share a tile with those.
            let places = 0..other.data.by_place.len().next_multiple_of(TILE);
            let mut order: Vec<u32> = places.map(|place| counterpart(place).unwrap_or(VACANT)).collect();

            // The joints without a counterpart follow, depth first.
            let placed: HashSet<u32> = order.iter().copied().collect();
            order.extend(tree.steps.iter().map(|step| step.joint).filter(|joint| !placed.contains(joint)));
            (order, other.data.tier_ends)
        })
    }

    fn from_arranged_nodes(nodes: &Nodes, arrange: impl FnOnce(&Tree, &[Mat3x4]) -> Arrangement) -> Self {
        let mut joints = vec![Joint::new(None, Transform::IDENTITY); nodes.id_count()];
        let mut weight_ranges = vec![0..0; nodes.id_count()];
        for node in nodes.iter() {
            let joint = Joint::new(node.parent().map(NodeId::index), node.transform());
            joints[node.id().index()] = Joint { matrix: node.matrix(), ..joint };
            weight_ranges[node.id().index()] = node.morph_weight_range();
        }
        let data = SkeletonData::new(Tree::of_nodes(nodes), &joints, nodes.morph_weights(), arrange);
        Self { data: Arc::new(SkeletonData { weight_ranges, ..data }) }
    }

    /// The number of joints.
    pub fn joint_count(&self) -> usize {
        self.data.places.len()
    }

    /// The number of matrices in one character's palette.
    pub fn palette_len(&self) -> usize {
        self.data.tree.slots.len()
    }

    /// Every joint's index, parents before their children.
    pub fn order(&self) -> &[u32] {
        &self.data.order
    }

    /// The morph weights of the rest pose.
    pub fn rest_morph_weights(&self) -> &[f32] {
        &self.data.rest.morph_weights()[..self.data.weight_count]
    }

    /// A joint's parent.
    ///
    /// # Panics
    /// If there is no such joint.
    pub fn parent(&self, joint: usize) -> Option<usize> {
        assert!(joint < self.joint_count(), "the skeleton has no such joint");
        self.data.tree.parent(joint)
    }

    /// A joint's transform relative to its parent, in the rest pose.
    ///
    /// # Panics
    /// If there is no such joint.
    pub fn rest(&self, joint: usize) -> Transform {
        self.data.rest.transform(self.place(joint))
    }

    /// The local matrix that a joint has in every pose, if it was [given one](Joint::with_matrix).
    ///
    /// # Panics
    /// If there is no such joint.
    pub fn fixed_matrix(&self, joint: usize) -> Option<Mat3x4> {
        let step = self.data.tree.step(joint).expect("the skeleton has no such joint");
        (!step.is_posed()).then_some(step.still)
    }

    #[inline]
    pub(crate) fn place(&self, joint: usize) -> usize {
        self.data.place(joint)
    }

    #[inline]
    pub(crate) fn check_same(&self, what: &str, other: &Self) -> Result<(), DataError> {
        if self == other {
            return Ok(());
        }
        Err(DataError::new(DataErrorKind::OtherSkeleton, format_args!("{what} was made for another skeleton")))
    }
}

/// Arranges a tree whose steps have these model-space matrices at rest.
fn by_importance(importance: impl Fn(usize) -> Importance) -> impl FnOnce(&Tree, &[Mat3x4]) -> Arrangement {
    move |tree, globals| {
        let branches = tree.steps.iter().zip(globals).map(|(step, global)| Branch {
            parent: step.parent(),
            position: global.translation(),
            is_drawn: step.is_drawn,
            importance: importance(step.joint as usize),
        });
        let (steps_in_order, tier_ends) = order::arrange(branches.collect());
        (steps_in_order.into_iter().map(|step| tree.steps[step].joint).collect(), tier_ends)
    }
}

impl SkeletonData {
    /// `tree` must have all of `joints`.
    fn new(
        mut tree: Tree,
        joints: &[Joint],
        rest_weights: &[f32],
        arrange: impl FnOnce(&Tree, &[Mat3x4]) -> Arrangement,
    ) -> Self {
        let unit_rest = |joint: usize| {
            let rest = joints[joint].rest;
            Transform { rotation: Quat::from_array(quaternion::unit(rest.rotation.to_array())), ..rest }
        };

        // The order depends on where the joints lie at rest.
        tree.set_joints(|joint| TreeJoint::Fixed(joints[joint].matrix.unwrap_or_else(|| unit_rest(joint).into())));
        let globals = tree.still_globals();
        let (order, tier_ends) = arrange(&tree, &globals);

        // Store the rest pose in that order, and note which way each joint faces.
        let mut places = vec![0; joints.len()];
        let mut fronts = vec![Vec3::Z; joints.len()];
        let mut rest = Planes::identity(order.len(), rest_weights.len());
        for (place, &joint) in order.iter().enumerate().filter(|&(_, &joint)| joint != VACANT) {
            places[joint as usize] = place as u32;
            rest.set_transform(place, &unit_rest(joint as usize));
        }
        for (step, global) in tree.steps.iter().zip(&globals) {
            let front = global.try_inverse().unwrap_or_default().transform_vector(Vec3::Z);
            if front.length_squared() > 0.0 && front.length_squared().is_finite() {
                fronts[step.joint as usize] = front;
            }
        }
        rest.morph_weights_mut()[..rest_weights.len()].copy_from_slice(rest_weights);

        // Now the tree can say where a pose holds each joint.
        tree.set_joints(|joint| match joints[joint].matrix {
            Some(matrix) => TreeJoint::Fixed(matrix),
            None => TreeJoint::Posed(places[joint] as usize, unit_rest(joint)),
        });
        Self {
            tree,
            order: order.iter().copied().filter(|&joint| joint != VACANT).collect(),
            by_place: order,
            places,
            tier_ends,
            rest,
            weight_count: rest_weights.len(),
            fronts,
            weight_ranges: Vec::new(),
        }
    }

    #[inline]
    pub fn place(&self, joint: usize) -> usize {
        self.places[joint] as usize
    }

    #[inline]
    pub fn joint_at(&self, place: usize) -> Option<usize> {
        self.by_place.get(place).filter(|&&joint| joint != VACANT).map(|&joint| joint as usize)
    }

    /// The step of the joint whose index is a bone's id.
    #[inline]
    pub fn joint_step(&self, bone: NodeId) -> Result<&Step, AnimatorError> {
        self.tree.step(bone.index()).ok_or_else(|| self.no_such_joint(bone))
    }

    /// A bone's id, as the index of a joint that exists.
    #[inline(always)]
    pub fn joint(&self, bone: NodeId) -> Result<u32, AnimatorError> {
        if bone.index() < self.tree.joint_count() { Ok(bone.index() as u32) } else { Err(self.no_such_joint(bone)) }
    }

    #[cold]
    fn no_such_joint(&self, bone: NodeId) -> AnimatorError {
        let message = format_args!("there is no joint {}; the skeleton has {}", bone.index(), self.places.len());
        AnimatorError::new(AnimatorErrorKind::NotFound, message)
    }

    /// Every joint and morph weight.
    #[inline]
    pub fn whole(&self) -> Extent {
        Extent::new(self.by_place.len(), self.weight_count)
    }

    /// How many places hold the joints that are ranked by size: those that are drawn, and were known to move.
    pub fn ranked_places(&self) -> usize {
        self.tier_ends[TIERS - 1]
    }

    /// How many places hold every joint whose branch spans `share` of the widest branch or more.
    #[inline]
    pub fn places_spanning(&self, share: f32) -> usize {
        match LEAST_SPANS.iter().position(|&least| least <= share) {
            Some(tier) => self.tier_ends[tier],
            None => self.by_place.len(),
        }
    }
}

impl PartialEq for Skeleton {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.data, &other.data)
    }
}

impl Eq for Skeleton {}

impl fmt::Debug for Skeleton {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Skeleton")
            .field("joints", &self.joint_count())
            .field("palette_len", &self.palette_len())
            .field("morph_weights", &self.rest_morph_weights().len())
            .finish_non_exhaustive()
    }
}
