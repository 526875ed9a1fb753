//! Shares a rig's clips with another model that has the same skeleton.
//!
//! Keys lie in the order of a skeleton's places. So the other model's skeleton gives each animated bone the place that it
//! has here, leaves the remaining places vacant, and puts its own further nodes after them. Its nodes may have any ids.

use std::sync::Arc;

use rigwork_scene::{Clip, Model, NodeId, NodeRef, Transform};

use super::clip::RigClip;
use super::names::{bone_names, first_indices};
use super::{Reach, Rig, RigData, RigOptions, lineage};
use crate::animator_error::Result;
use crate::{AnimatorError, AnimatorErrorKind, Skeleton};

/// How far two exports of one rest pose may differ, in each number or as a share of a larger one.
const TOLERANCE: f32 = 1e-4;

impl Rig {
    /// A rig for `model`, which has that model's clips and then this rig's, whose keys are not copied.
    ///
    /// Bones are matched by name. Each that a clip moves must have the same ancestors and rest pose in both, or be
    /// missing from `model`. Morph weights are shared if both have the same targets, and materials are not. A clip's
    /// error stays as it was measured on this rig's model.
    ///
    /// # Errors
    /// A bone differs, or none is found. [`Retarget`](crate::Retarget) carries clips between such skeletons.
    pub fn share_with(&self, model: &Model) -> Result<Self> {
        let lender = &*self.data;

        // Prepare the model's own rig, on a skeleton that has the lender's places.
        let counterparts = match_bones(lender, model)?;
        let skeleton = Skeleton::in_places_of(model.nodes(), &lender.skeleton, &counterparts);
        let options = RigOptions { clip_error: Some(lender.clip_error) };
        let mut rig =
            Self::prepare(model.key(), model.nodes(), model.assets(), model.avatar(), &options, Some(skeleton));

        // Add the lender's clips, which then fit as they are.
        let data = Arc::make_mut(&mut rig.data);
        let has_same_morphs = data.morphs.names == lender.morphs.names
            && data.morphs.weights == lender.morphs.weights
            && data.nodes.morph_weights() == lender.nodes.morph_weights();
        for clip in &lender.clips {
            data.clip_indices.entry(clip.name.clone()).or_insert(data.clips.len());
            data.clips.push(RigClip::new(&clip.name, clip.prepared.on_skeleton(&data.skeleton, has_same_morphs)));
            if let Some(pointers) = &mut data.pointers {
                Arc::make_mut(pointers).add_clip(&Clip::default()).expect("it has no channel to be faulty");
            }
        }

        // The bounds must hold for those too.
        Arc::make_mut(&mut data.survey).add_lent(&lender.survey, &counterparts, has_same_morphs);
        data.reach = Arc::new(Reach::new(&data.nodes, &data.survey));
        data.measure_clips();
        Ok(rig.with_path(lender.path))
    }
}

/// By the lender's node id, the model's node for each animated bone and each of its ancestors.
fn match_bones(lender: &RigData, model: &Model) -> Result<Vec<Option<NodeId>>> {
    let own_indices = first_indices(bone_names(model.nodes()));
    let mut counterparts = vec![None; lender.nodes.id_count()];
    let mut is_taken = vec![false; model.nodes().id_count()];
    for bone in lender.nodes.parents_first().filter(|bone| lender.survey.nodes[bone.id().index()].has_track) {
        let Some(&namesake) = own_indices.get(bone.name()) else { continue };
        let differs = |cause: &str| {
            AnimatorError::new(
                AnimatorErrorKind::OtherRig,
                format_args!("the skeletons differ: bone {:?} {cause}", bone.name()),
            )
        };

        // Climb both skeletons together, up to what is matched already. Ancestors may have other names.
        let mut own_lineage = lineage(model.nodes(), NodeId::new(namesake));
        for lent in lineage(&lender.nodes, bone.id()) {
            let own = own_lineage.next().ok_or_else(|| differs("has other ancestors"))?;
            if counterparts[lent.index()] == Some(own) {
                break;
            }
            let [Ok(lent_node), Ok(own_node)] = [lender.nodes.get(lent), model.nodes().get(own)] else { break };
            let is_free = counterparts[lent.index()].is_none() && !std::mem::replace(&mut is_taken[own.index()], true);
            if !is_free || lent_node.parent().is_some() != own_node.parent().is_some() {
                return Err(differs("has other ancestors"));
            }
            if !rest_alike(&lent_node, &own_node) {
                return Err(differs("or an ancestor has another rest pose"));
            }
            counterparts[lent.index()] = Some(own);
        }
    }
    if counterparts.iter().all(Option::is_none) {
        return Err(AnimatorError::new(
            AnimatorErrorKind::OtherRig,
            "the model has none of the bones that the clips move",
        ));
    }
    Ok(counterparts)
}

fn rest_alike(lent: &NodeRef, own: &NodeRef) -> bool {
    let Transform { translation, rotation, scale } = lent.transform();
    let other = own.transform();
    translation.abs_diff_eq(other.translation, TOLERANCE * translation.length().max(1.0))
        && scale.abs_diff_eq(other.scale, TOLERANCE * scale.abs().max_element())
        && (rotation.abs_diff_eq(other.rotation, TOLERANCE) || rotation.abs_diff_eq(-other.rotation, TOLERANCE))
        && lent.matrix() == own.matrix()
}
