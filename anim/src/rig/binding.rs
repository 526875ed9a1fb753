//! How one instance's nodes differ from its rig's, worked out again only after they are edited.

use std::sync::Arc;

use glam::Quat;
use rigwork_scene::{Mat3x4, Nodes, Stamp, Transform};

use super::{Body, Margin, Receipt, RestPose, RigData};
use crate::pose::{Extent, Planes, Property};
use crate::simd::quaternion;

#[derive(Debug, Clone)]
pub(crate) struct Binding {
    /// The state of the nodes that it holds for.
    topology: Stamp,
    pub pose: Stamp,
    pub body: Arc<Body>,
    /// Whether the body has matrices or nodes of its own, and so serves no other character.
    pub has_own_body: bool,
    /// Whether the nodes differ from the rig's by more than a pose that was stored.
    pub is_edited: bool,
    /// `None` while it is the rig's.
    pub rest: Option<Box<EditedRest>>,
    /// For the edits to the rig's joints.
    pub margin: Margin,
    /// Where the instance stood when the pose in its nodes was stored, unless they have been edited since.
    pub stored_at: Option<Mat3x4>,
}

/// An instance's own rest pose.
#[derive(Debug, Clone)]
pub(crate) struct EditedRest {
    /// As the caller wrote it.
    pub values: RestPose,
    pub planes: Planes,
    /// Past this, it is the rig's.
    pub changes: Extent,
}

impl Binding {
    /// For the rig's own nodes.
    pub(super) fn new(body: Body, nodes: &Nodes) -> Self {
        Self {
            topology: nodes.topology_stamp(),
            pose: nodes.pose_stamp(),
            body: Arc::new(body),
            has_own_body: false,
            is_edited: false,
            rest: None,
            margin: Margin::NONE,
            stored_at: None,
        }
    }

    #[inline]
    pub fn holds_for(&self, nodes: &Nodes) -> bool {
        nodes.topology_stamp() == self.topology && nodes.pose_stamp() == self.pose
    }

    /// A character's `own` margin, with that of the edits.
    #[inline(always)]
    pub fn widened(&self, own: Margin) -> Margin {
        if self.is_edited { own.plus(self.margin) } else { own }
    }

    /// Makes it hold for `nodes`, in which `receipt` says what an animator wrote. It must be of the same rig. Editing a
    /// transform, a matrix or a weight again allocates nothing here.
    pub fn take_up(&mut self, rig: &RigData, nodes: &Nodes, receipt: Option<&Receipt>) {
        self.topology = nodes.topology_stamp();
        self.pose = nodes.pose_stamp();
        self.margin = Margin::NONE;
        self.stored_at = None;
        self.take_up_body(rig, nodes);
        self.take_up_rest(rig, nodes, receipt);
        self.is_edited = self.rest.is_some() || !Arc::ptr_eq(&self.body, &rig.binding.body);
    }

    fn take_up_body(&mut self, rig: &RigData, nodes: &Nodes) {
        // A body holds matrices and added nodes itself, so with those it serves only this character. Others are shared.
        let keeps_matrices = nodes.matrices().eq(rig.nodes.matrices());
        let needs_own = !keeps_matrices || nodes.id_count() > rig.nodes.id_count();
        let is_current = self.body.topology == self.topology && self.has_own_body == needs_own;
        self.has_own_body = needs_own;
        if needs_own {
            match Arc::get_mut(&mut self.body).filter(|_| is_current) {
                Some(body) => body.take_up_matrices(rig, nodes),
                None => self.body = Arc::new(Body::new(rig, nodes)),
            }
        } else if self.topology == rig.binding.topology {
            self.body = Arc::clone(&rig.binding.body);
        } else if !is_current {
            self.body = rig.bodies.get(rig, nodes);
        }

        // No clip was surveyed for a node that has a matrix in the rig.
        let is_freed = |(id, _)| nodes.get(id).is_ok_and(|node| node.matrix().is_none());
        if !self.body.is_bounded || rig.nodes.matrices().any(is_freed) {
            self.margin = Margin::UNBOUNDED;
        }
        for (id, matrix) in nodes.matrices() {
            if rig.nodes.get(id).is_ok_and(|node| node.matrix() != Some(matrix)) {
                self.margin = self.margin.plus(rig.reach.matrix_margin(id.index(), &matrix));
            }
        }
    }

    fn take_up_rest(&mut self, rig: &RigData, nodes: &Nodes, receipt: Option<&Receipt>) {
        // See through what an animator wrote, to the values under it. Usually those are the rig's.
        let standing = Standing { rig, nodes, receipt, body: &self.body };
        let rig_locals = rig.nodes.transforms();
        let rig_weights = rig.nodes.morph_weights();
        let locals = (0..rig_locals.len()).map(|joint| standing.rest_local(joint));
        let weights = (0..rig_weights.len()).map(|weight| standing.rest_weight(weight));
        if locals.clone().eq(rig_locals.iter().copied()) && weights.clone().eq(rig_weights.iter().copied()) {
            self.rest = None;
            return;
        }

        // Keep the values as the caller wrote them, to put them back exactly.
        let skeleton = &*rig.skeleton.data;
        let unedited =
            || EditedRest { values: RestPose::default(), planes: Planes::default(), changes: Extent::NOTHING };
        let EditedRest { values, planes, changes } = &mut **self.rest.get_or_insert_with(|| Box::new(unedited()));
        values.locals.clear();
        values.locals.extend(locals);
        values.weights.clear();
        values.weights.extend(weights);

        // Keep them as a pose too, for the stages to start from, and note how far they are from the rig's.
        planes.clone_from(&skeleton.rest);
        *changes = Extent::NOTHING;
        for (joint, local) in values.locals.iter().enumerate().filter(|&(joint, local)| *local != rig_locals[joint]) {
            let place = skeleton.place(joint);
            let rotation = Quat::from_array(quaternion::unit(local.rotation.to_array()));
            planes.set_transform(place, &Transform { rotation, ..*local });
            *changes = changes.max(Extent::new(place + 1, 0));
            self.margin = self.margin.plus(rig.reach.transform_margin(joint, local));
        }
        for (index, &weight) in
            values.weights.iter().enumerate().filter(|&(index, &weight)| weight != rig_weights[index])
        {
            planes.morph_weights_mut()[index] = weight;
            changes.include(Property::MorphWeight, index);
            self.margin = self.margin.or(Margin::of_morph_weight(weight));
        }
    }
}

/// An instance's nodes, seen through what was written to them.
struct Standing<'a> {
    rig: &'a RigData,
    nodes: &'a Nodes,
    receipt: Option<&'a Receipt>,
    body: &'a Body,
}

impl Standing<'_> {
    /// What a joint of the rig shows when nothing drives it.
    fn rest_local(&self, joint: usize) -> Transform {
        let in_rig = &self.rig.nodes.transforms()[joint];
        let mut local = *self.nodes.transforms().get(joint).unwrap_or(in_rig);
        let Some(Receipt { driven, rest, .. }) = self.receipt else { return local };
        for property in Property::OF_JOINTS {
            if driven.has(property, self.rig.skeleton.place(joint)) {
                property.copy(rest.locals.get(joint).unwrap_or(in_rig), &mut local);
            }
        }
        local
    }

    fn rest_weight(&self, weight: usize) -> f32 {
        let in_rig = self.rig.nodes.morph_weights()[weight];
        match self.receipt.filter(|receipt| receipt.driven.has(Property::MorphWeight, weight)) {
            Some(receipt) => receipt.rest.weights.get(weight).copied().unwrap_or(in_rig),
            None => self.body.weight_index(weight).map_or(in_rig, |index| self.nodes.morph_weights()[index]),
        }
    }
}
