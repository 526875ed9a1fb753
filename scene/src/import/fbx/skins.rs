//! Skin deformers to skins and vertex weights.
//!
//! A control point with no weight stays with its mesh's node in FBX. So that node is one more joint, after the bones.

use super::{Importer, convert, place};
use crate::error::ensure;
use crate::{InfluenceSet, Mat3x4, Result, Skin, SkinId, WarningKind};

/// A difference between two matrices that an exporter's rounding explains.
const ROUNDING: f32 = 1e-3;

/// A mesh may have several, and every program uses the first.
pub(super) fn deformer(mesh: &ufbx::Mesh) -> Option<&ufbx::SkinDeformer> {
    mesh.skin_deformers.first().map(|deformer| &**deformer).filter(|deformer| !deformer.clusters.is_empty())
}

fn weights(deformer: &ufbx::SkinDeformer, point: usize) -> &[ufbx::SkinWeight] {
    let Some(vertex) = deformer.vertices.get(point) else { return &[] };
    &deformer.weights.as_ref()[vertex.weight_begin as usize..][..vertex.num_weights as usize]
}

/// Maya applies such a move on top of the skinning.
fn has_moved_since_binding(node: &ufbx::Node) -> bool {
    let bound = node.bind_pose.as_deref().and_then(|pose| ufbx::get_bone_pose(pose, node));
    let now = convert::matrix(&node.node_to_world);
    bound.is_some_and(|bound| {
        !convert::matrix(&bound.bone_to_world).abs_diff_eq(&now, ROUNDING * now.max_stretch().max(1.0))
    })
}

impl Importer<'_, '_> {
    /// Gives the skin of each node that carries `owner`.
    pub(super) fn add_skins(&mut self, mesh: &ufbx::Mesh, owner: &ufbx::Element) -> Result<Vec<Option<SkinId>>> {
        let Some(deformer) = deformer(mesh) else { return Ok(vec![None; owner.instances.len()]) };
        let bones = deformer.clusters.len();
        ensure!(bones <= usize::from(u16::MAX), "its skin has {bones} bones, more than 16-bit indices reach");
        if deformer.vertices.iter().any(|vertex| vertex.dq_weight > 0.0) {
            let message = "dual quaternion skinning is drawn as linear skinning";
            self.warn(WarningKind::Approximated, place("mesh", owner), message);
        }
        let has_unweighted = (0..mesh.num_vertices).any(|point| weights(deformer, point).is_empty());

        let mut skins = Vec::new();
        for node in &owner.instances {
            self.spend(bones, size_of::<[Mat3x4; 2]>(), "bones")?;
            let mut skin = Skin::new(convert::name(owner), Vec::new(), Vec::new());
            for cluster in &deformer.clusters {
                skin.joints.push(convert::node_id(cluster.bone_node.as_deref().unwrap_or(node)));
                skin.inverse_binds.push(convert::matrix(&cluster.geometry_to_bone));
            }
            if has_unweighted {
                skin.joints.push(convert::node_id(node));
                skin.inverse_binds.push(Mat3x4::IDENTITY);
            }
            if self.scene.metadata.original_application.name == "Maya" && has_moved_since_binding(node) {
                let message = "it was moved after it was bound to its skin; it follows the bones alone, as in glTF";
                self.warn(WarningKind::Approximated, place("mesh", owner), message);
            }
            skins.push(Some(self.builder.add_skin(skin)));
        }
        Ok(skins)
    }

    /// The weights of vertices that have these control `points`, heaviest first.
    pub(super) fn influences(&self, deformer: &ufbx::SkinDeformer, points: &[u32]) -> Result<Vec<InfluenceSet>> {
        let most = points.iter().map(|&point| weights(deformer, point as usize).len()).max().unwrap_or(0);
        let set_count = most.div_ceil(4).max(1);
        self.spend(points.len(), set_count * size_of::<([u16; 4], [f32; 4])>(), "vertices")?;
        let empty = InfluenceSet { joints: vec![[0; 4]; points.len()], weights: vec![[0.0; 4]; points.len()] };
        let mut sets = vec![empty; set_count];
        let own_node = [ufbx::SkinWeight { cluster_index: deformer.clusters.len() as u32, weight: 1.0 }];
        for (vertex, &point) in points.iter().enumerate() {
            let listed = weights(deformer, point as usize);
            for (rank, weight) in if listed.is_empty() { &own_node } else { listed }.iter().enumerate() {
                sets[rank / 4].joints[vertex][rank % 4] = weight.cluster_index as u16;
                sets[rank / 4].weights[vertex][rank % 4] = weight.weight as f32;
            }
        }
        Ok(sets)
    }
}
