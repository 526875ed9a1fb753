//! `VRMC_springBone`, and VRM 0.x's secondary animation in its terms.

use glam::Vec3;

use super::super::{Importer, spend_on};
use super::Json;
use crate::{Avatar, AvatarCollider, AvatarSpring, AvatarSpringJoint, NodeId, Result};

impl Importer<'_, '_> {
    pub(super) fn add_springs(&mut self, root: &Json<'_>, avatar: &mut Avatar) -> Result<()> {
        // A collider that is left out must not shift the indices of the others.
        let mut kept_as = Vec::new();
        for item in root.get("colliders").items() {
            let collider = self.collider(&item);
            kept_as.push(collider.map(|_| avatar.colliders.len()));
            avatar.colliders.extend(collider);
        }
        let mut groups = Vec::new();
        for group in root.get("colliderGroups").items() {
            let members = group.get("colliders").items();
            groups
                .push(members.filter_map(|item| kept_as[self.vrm_index(&item, kept_as.len(), "collider")?]).collect());
        }

        for item in root.get("springs").items() {
            let mut joints = Vec::new();
            for joint in item.get("joints").items() {
                let direction = Vec3::from(joint.get("gravityDir").numbers_or([0.0, -1.0, 0.0]));
                let node = self.vrm_node(&joint.get("node"));
                joints.extend(node.map(|node| spring_joint(node, &joint, "stiffness", direction)));
            }
            // The last joint only marks where the one before it points.
            let tail = joints.pop().map(|joint| joint.node);
            if !joints.is_empty() {
                let colliders = self.colliders_of(&item, &groups)?;
                let center = self.vrm_node(&item.get("center"));
                avatar.springs.push(AvatarSpring {
                    name: item.get("name").text().into(),
                    joints,
                    tail,
                    colliders,
                    center,
                });
            }
        }
        Ok(())
    }

    fn collider(&mut self, item: &Json<'_>) -> Option<AvatarCollider> {
        let node = self.vrm_node(&item.get("node"))?;
        let (kind, shape) = item.get("shape").members().find(|(kind, _)| matches!(*kind, "sphere" | "capsule"))?;
        let ends = ["offset", if kind == "capsule" { "tail" } else { "offset" }];
        let ends = ends.map(|end| Vec3::from(shape.get(end).numbers_or([0.0; 3])));
        Some(AvatarCollider { node, ends, radius: shape.get("radius").number_or(0.0).max(0.0) })
    }

    /// VRM 0.x names the roots of trees. Everything below a root swings, and each bone points at its first child.
    pub(super) fn add_legacy_springs(&mut self, root: &Json<'_>, avatar: &mut Avatar) -> Result<()> {
        let mut groups = Vec::new();
        for group in root.get("colliderGroups").items() {
            let start = avatar.colliders.len();
            if let Some(node) = self.vrm_node(&group.get("node")) {
                avatar.colliders.extend(group.get("colliders").items().map(|sphere| AvatarCollider {
                    node,
                    ends: [sphere.get("offset").unity_vector(); 2],
                    radius: sphere.get("radius").number_or(0.0).max(0.0),
                }));
            }
            groups.push((start..avatar.colliders.len()).collect());
        }

        let mut swings = vec![false; self.document.nodes.len()];
        for item in root.get("boneGroups").items() {
            let colliders = self.colliders_of(&item, &groups)?;
            let center = self.vrm_node(&item.get("center"));
            let name = item.get("comment").text();
            // The misspelling is the format's.
            let settings = spring_joint(NodeId::new(0), &item, "stiffiness", item.get("gravityDir").unity_vector());
            let mut starts: Vec<_> = item.get("bones").items().filter_map(|bone| self.vrm_node(&bone)).collect();
            starts.reverse();

            // Follow first children down for one chain. Every other child starts a chain of its own.
            while let Some(start) = starts.pop() {
                let mut joints = Vec::new();
                let mut next = Some(start);
                while let Some(node) = next.filter(|node| !swings[node.index()]) {
                    swings[node.index()] = true;
                    joints.push(AvatarSpringJoint { node, ..settings });
                    let children = self.document.nodes[node.index()].children.iter();
                    let mut children = children.map(|child| NodeId::new(child.get()));
                    next = children.next();
                    starts.extend(children);
                }
                if !joints.is_empty() {
                    spend_on::<u8>(self.context, size_of_val(&colliders[..]) + name.len())?;
                    let colliders = colliders.clone();
                    avatar.springs.push(AvatarSpring { name: name.into(), joints, tail: next, colliders, center });
                }
            }
        }
        Ok(())
    }

    fn colliders_of(&mut self, spring: &Json<'_>, groups: &[Vec<usize>]) -> Result<Vec<usize>> {
        let mut colliders = Vec::new();
        for item in spring.get("colliderGroups").items() {
            if let Some(group) = self.vrm_index(&item, groups.len(), "collider group") {
                spend_on::<usize>(self.context, groups[group].len())?;
                colliders.extend(&groups[group]);
            }
        }
        colliders.sort_unstable();
        colliders.dedup();
        Ok(colliders)
    }
}

fn spring_joint(node: NodeId, item: &Json<'_>, stiffness_member: &str, down: Vec3) -> AvatarSpringJoint {
    AvatarSpringJoint {
        node,
        stiffness: item.get(stiffness_member).number_or(1.0).max(0.0),
        drag: item.get("dragForce").number_or(0.5).clamp(0.0, 1.0),
        gravity: down.normalize_or(Vec3::NEG_Y) * item.get("gravityPower").number_or(0.0),
        radius: item.get("hitRadius").number_or(0.0).max(0.0),
    }
}
