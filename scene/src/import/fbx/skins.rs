//! Skin deformers to skins and vertex weights.
//!
//! A control point with no weight stays with its mesh's node in FBX. So that node is one more joint, after the bones.

use super::polygons::{Polygons, sum_weights};
use super::{Importer, convert, moved_skins, place};
use crate::error::ensure;
use crate::{InfluenceSet, Mat3x4, Result, Skin, SkinId, WarningKind};

/// A mesh may have several, and every program uses the first.
pub(super) fn deformer(mesh: &ufbx::Mesh) -> Option<&ufbx::SkinDeformer> {
    mesh.skin_deformers.first().map(|deformer| &**deformer).filter(|deformer| !deformer.clusters.is_empty())
}

fn weights(deformer: &ufbx::SkinDeformer, point: usize) -> &[ufbx::SkinWeight] {
    let Some(vertex) = deformer.vertices.get(point) else { return &[] };
    &deformer.weights.as_ref()[vertex.weight_begin as usize..][..vertex.num_weights as usize]
}

impl Importer<'_, '_> {
    /// Gives the skin of each node that carries `owner`.
    pub(super) fn add_skins(
        &mut self,
        deformer: &ufbx::SkinDeformer,
        cage: &ufbx::Mesh,
        owner: &ufbx::Element,
    ) -> Result<Vec<SkinId>> {
        let bone_count = deformer.clusters.len();
        ensure!(bone_count <= usize::from(u16::MAX), "its skin has {bone_count} bones, more than 16-bit indices reach");
        if deformer.vertices.iter().any(|vertex| vertex.dq_weight > 0.0) {
            let message = "dual quaternion skinning is drawn as linear skinning";
            self.warn(WarningKind::Approximated, place("mesh", owner), message);
        }
        let has_unweighted = (0..cage.num_vertices).any(|point| weights(deformer, point).is_empty());

        let binding = moved_skins::binding(owner);
        let mut skins = Vec::new();
        for node in &owner.instances {
            self.spend(bone_count, size_of::<[Mat3x4; 2]>(), "bones")?;
            let clusters = deformer.clusters.iter();
            let bones: Vec<_> = clusters.map(|cluster| cluster.bone_node.as_deref().unwrap_or(node)).collect();
            let inverse_binds = deformer.clusters.iter().map(|cluster| convert::matrix(&cluster.geometry_to_bone));
            let joints = self.joints_for(node, binding, &bones)?;
            let mut skin = Skin::new(convert::name(owner), joints, inverse_binds.collect::<Vec<_>>());
            if has_unweighted {
                skin.joints.push(convert::node_id(node));
                skin.inverse_binds.push(Mat3x4::IDENTITY);
            }
            skins.push(self.builder.add_skin(skin));
        }
        Ok(skins)
    }

    /// The weights of vertices that have these `points` of `polygons`, heaviest first.
    pub(super) fn influences(
        &self,
        deformer: &ufbx::SkinDeformer,
        polygons: &Polygons,
        points: &[u32],
    ) -> Result<Vec<InfluenceSet>> {
        let mut sets: Vec<InfluenceSet> = Vec::new();
        let mut shares = Vec::new();
        for (vertex, &point) in points.iter().enumerate() {
            gather_shares(deformer, polygons, point, &mut shares);
            while sets.len() * 4 < shares.len() {
                self.spend(points.len(), size_of::<([u16; 4], [f32; 4])>(), "vertices")?;
                sets.push(InfluenceSet { joints: vec![[0; 4]; points.len()], weights: vec![[0.0; 4]; points.len()] });
            }
            for (rank, &(joint, weight)) in shares.iter().enumerate() {
                sets[rank / 4].joints[vertex][rank % 4] = joint;
                sets[rank / 4].weights[vertex][rank % 4] = weight;
            }
        }
        Ok(sets)
    }
}

/// Fills `shares` with the joints that move `point` of `polygons` and their weights, heaviest first.
fn gather_shares(deformer: &ufbx::SkinDeformer, polygons: &Polygons, point: u32, shares: &mut Vec<(u16, f32)>) {
    let own_node = [ufbx::SkinWeight { cluster_index: deformer.clusters.len() as u32, weight: 1.0 }];
    shares.clear();
    for (source, share) in polygons.sources_of(point) {
        let listed = weights(deformer, source as usize);
        let listed = if listed.is_empty() { &own_node } else { listed };
        let total: f64 = listed.iter().map(|entry| entry.weight).sum();
        shares.extend(listed.iter().map(|entry| (entry.cluster_index as u16, (entry.weight / total) as f32 * share)));
    }
    sum_weights(shares);
    shares.sort_by(|a, b| b.1.total_cmp(&a.1));
}
