//! Takes the pose of another character's bones, as armour and hair do.
//!
//! Bones are linked by name. Where both skeletons hang a bone from the same parent, its local transform is copied.
//! Where they differ, it goes by way of model space.

use std::sync::Arc;

use rigwork_scene::{Mat3x4, ModelInstance, NodeId, Transform};

use super::{Animator, Wanted, Workspace};
use crate::animator_error::Result;
use crate::reuse::clone_by_field;
use crate::rig::Margin;
use crate::{AnimatorError, AnimatorErrorKind, Rig, Skeleton};

#[derive(Debug)]
pub(super) struct Followed {
    links: Arc<Links>,
    /// One for each link.
    locals: Vec<Transform>,
    pub margin: Margin,
}

clone_by_field!(Followed { links, locals, margin });

#[derive(Debug, PartialEq)]
struct Links {
    leader: Skeleton,
    bones: Vec<Link>,
}

#[derive(Debug, PartialEq)]
struct Link {
    joint: usize,
    place: usize,
    leader: NodeId,
    /// `None` if the parents are linked too, so that the local transform serves as it is. Otherwise the leader's bone for
    /// the nearest linked ancestor, and what leads from that one's space to the parent's at rest.
    detour: Option<(Option<NodeId>, Mat3x4)>,
}

impl Followed {
    /// Links the bones that have one name in both rigs.
    pub fn new(rig: &Rig, leader: &Rig) -> Result<Self> {
        let mut bones = Vec::new();
        // By node: the leader's bone for the nearest linked node at or above it, and the matrix from its space to that one's.
        let mut anchors = vec![(None, Mat3x4::IDENTITY); rig.nodes().id_count()];
        let mut is_linked = vec![false; anchors.len()];
        for node in rig.nodes().parents_first() {
            let joint = node.id().index();
            let (anchor, to_anchor) = node.parent().map_or((None, Mat3x4::IDENTITY), |parent| anchors[parent.index()]);
            anchors[joint] = (anchor, to_anchor * node.local());

            // A bone follows its namesake, unless a matrix holds it.
            let Some(namesake) =
                leader.find_bone(node.name()).filter(|_| !node.name().is_empty() && node.matrix().is_none())
            else {
                continue;
            };
            let is_parallel = node.parent().is_none_or(|parent| is_linked[parent.index()])
                && leader.skeleton().parent(namesake.index()) == anchor.map(NodeId::index);
            let detour = (!is_parallel).then(|| (anchor, to_anchor.try_inverse().unwrap_or_default()));
            bones.push(Link { joint, place: rig.skeleton().place(joint), leader: namesake, detour });
            anchors[joint] = (Some(namesake), Mat3x4::IDENTITY);
            is_linked[joint] = true;
        }
        if bones.is_empty() {
            return Err(AnimatorError::new(
                AnimatorErrorKind::OtherRig,
                "the two skeletons have no bone's name in common",
            ));
        }
        let locals = bones.iter().map(|link| rig.skeleton().rest(link.joint)).collect();
        let links = rig.data.shared.share(Arc::new(Links { leader: leader.skeleton().clone(), bones }));
        Ok(Self { links, locals, margin: Margin::NONE })
    }

    /// Each linked joint's place and transform.
    pub fn locals(&self) -> impl Iterator<Item = (usize, &Transform)> {
        self.links.bones.iter().map(|link| link.place).zip(&self.locals)
    }

    /// Poses the leader, and takes the transform of each linked bone.
    fn copy(&mut self, rig: &Rig, leader: &Animator, instance: &ModelInstance) -> Result<()> {
        Workspace::pose_one(leader, instance, Wanted::Whole, |block, binding| {
            let skeleton = &*leader.rig.skeleton().data;
            block.normalise(skeleton);
            self.margin = Margin::NONE;
            for (link, local) in self.links.bones.iter().zip(&mut self.locals) {
                let mut global = |bone: NodeId| block.global_of_joint(skeleton, &binding.body.tree, bone.index());
                *local = match link.detour {
                    Some((anchor, from_anchor)) => {
                        let from_model = anchor.and_then(|anchor| global(anchor).try_inverse()).unwrap_or_default();
                        Transform::from_matrix_lossy(&(from_anchor * from_model * global(link.leader)))
                    }
                    None => leader.posed_local(block, binding, link.leader, instance.nodes()),
                };
                self.margin = self.margin.plus(rig.data.reach.transform_margin(link.joint, local));
            }
            Ok(())
        })
    }
}

impl Animator {
    /// Puts each bone where the bone of that name is in another character's model space, until this is next called or
    /// [ended](Self::stop_following). Bones that the other lacks keep their own clips and springs.
    ///
    /// Call it on every frame, and give both instances one placement; or have a crowd
    /// [do both](crate::Animators::follow_skeleton). Only the first call allocates.
    ///
    /// # Errors
    /// No bone has a namesake, or `instance` is not of the leader's model.
    pub fn follow(&mut self, leader: &Self, instance: &ModelInstance) -> Result<()> {
        leader.check_model(instance)?;
        self.link_to(&leader.rig)?;
        let followed = self.addons.as_mut().and_then(|addons| addons.followed.as_mut());
        followed.map_or(Ok(()), |followed| followed.copy(&self.rig, leader, instance))
    }

    /// Gives the bones that [followed](Self::follow) another character back to the clips.
    pub fn stop_following(&mut self) {
        if let Some(addons) = self.addons.as_deref_mut() {
            addons.followed = None;
        }
    }

    pub(crate) fn link_to(&mut self, leader: &Rig) -> Result<()> {
        let followed = self.addons.as_ref().and_then(|addons| addons.followed.as_ref());
        if followed.is_none_or(|followed| followed.links.leader != *leader.skeleton()) {
            self.addons_mut().followed = Some(Box::new(Followed::new(&self.rig, leader)?));
        }
        Ok(())
    }
}
