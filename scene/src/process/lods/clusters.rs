//! Finds the meshes that are simplified as one surface: those of one node, whose shared edges must move together.

use std::collections::{HashMap, HashSet};

use glam::Vec3;

use super::look::Look;
use crate::process::fingerprint::bits;
use crate::process::stretch::Stretches;
use crate::{Aabb, Geometry, Mat3x4, Mesh, MeshId, Model, NodePart, PartLevel, Result};

pub(super) struct Member<'a> {
    pub id: MeshId,
    pub mesh: &'a Mesh,
    pub geometry: &'a Geometry,
    pub look: Look<'a>,
}

pub(super) struct Cluster<'a> {
    pub members: Vec<Member<'a>>,
    /// The most that a length in its meshes grows on the way to the posed model.
    pub stretch: f32,
    /// How many times the model draws it.
    pub uses: f64,
    /// The model's size in the units of its meshes.
    pub model_size: f32,
    /// The positions, as bits, at which another cluster has a vertex too.
    pub pinned: HashSet<[u32; 3]>,
    /// To the model's space, where it is first drawn.
    placement: Mat3x4,
}

pub(super) fn only_level(part: &NodePart) -> Option<PartLevel> {
    if let [only] = part.levels[..] { only } else { None }
}

/// The clusters of the parts that have one level, and the size of the posed model.
pub(super) fn of(model: &Model) -> Result<(Vec<Cluster<'_>>, f32)> {
    let assets = model.assets();
    let stretches = Stretches::new(model);
    let mut clusters: Vec<Cluster<'_>> = Vec::new();

    // Gather each node's meshes that share a skin. A mesh belongs to the cluster where it is met first, at some index.
    let mut homes: HashMap<MeshId, (usize, usize)> = HashMap::new();
    for node in model.nodes().iter() {
        let mut own_clusters = HashMap::new();
        for (part, drawn) in node.parts().iter().filter_map(|part| Some((part, only_level(part)?))) {
            let mesh = &assets.meshes()[drawn.mesh.index()];
            let geometry = mesh.geometry().map_err(|error| error.at(drawn.mesh))?;
            if mesh.triangle_count() == 0 || !mesh.bounds().size().max_element().is_normal() {
                continue;
            }
            let skin = part.skin.filter(|_| mesh.joint_count() > 0);
            let look = Look::of(assets, part, drawn.material);
            let &mut (cluster, member) = homes.entry(drawn.mesh).or_insert_with(|| {
                let cluster = *own_clusters.entry((skin, part.enabled)).or_insert_with(|| {
                    clusters.push(Cluster::new(if skin.is_some() { Mat3x4::IDENTITY } else { node.global() }));
                    clusters.len() - 1
                });
                clusters[cluster].members.push(Member { id: drawn.mesh, mesh, geometry, look });
                (cluster, clusters[cluster].members.len() - 1)
            });
            let cluster = &mut clusters[cluster];
            cluster.members[member].look.widen_to(look);
            cluster.stretch = cluster.stretch.max(stretches.of_part(node, part, mesh));
            if member == 0 {
                cluster.uses += node.copies().len().max(1) as f64;
            }
        }
    }

    // Now that all uses are known, settle the sizes and what the UVs mean.
    let sizes = clusters.iter().map(|cluster| cluster.bounds().size().length() * cluster.stretch);
    let model_size = sizes.fold(model.bounds().size().length(), f32::max).min(f32::MAX);
    for cluster in &mut clusters {
        for member in &mut cluster.members {
            member.look = member.look.settled(member.geometry);
        }
        // What a scale of zero hides may be shown again by the game.
        if !cluster.stretch.is_normal() {
            cluster.stretch = 1.0;
        }
        cluster.model_size =
            (model_size / cluster.stretch).clamp(cluster.bounds().size().max_element().min(f32::MAX), f32::MAX);
    }
    pin_contacts(&mut clusters);
    Ok((clusters, model_size))
}

impl Cluster<'_> {
    fn new(placement: Mat3x4) -> Self {
        Self { members: Vec::new(), stretch: 0.0, uses: 0.0, model_size: 0.0, pinned: HashSet::new(), placement }
    }

    pub fn bounds(&self) -> Aabb {
        self.members.iter().fold(Aabb::EMPTY, |bounds, member| bounds.union(member.mesh.bounds()))
    }

    /// Each vertex's position, and the bits of that in the model's space.
    fn placed_positions(&self) -> impl Iterator<Item = ([f32; 3], [u32; 3])> {
        let positions = self.members.iter().flat_map(|member| &member.geometry.positions);
        positions.map(|&at| (at, self.placement.transform_point(Vec3::from(at)).to_array().map(bits)))
    }
}

/// Groups are simplified apart, so a vertex that two of them have must stay if it lies on an open edge.
fn pin_contacts(clusters: &mut [Cluster<'_>]) {
    if clusters.len() < 2 {
        return;
    }
    // `None` once a second cluster has come by.
    let mut owners = HashMap::<[u32; 3], Option<usize>>::new();
    for (index, cluster) in clusters.iter().enumerate() {
        for (_, in_model) in cluster.placed_positions() {
            let owner = owners.entry(in_model).or_insert(Some(index));
            if *owner != Some(index) {
                *owner = None;
            }
        }
    }
    for cluster in clusters {
        let shared = cluster.placed_positions().filter(|(_, in_model)| owners[in_model].is_none());
        cluster.pinned = shared.map(|(at, _)| at.map(bits)).collect();
    }
}
