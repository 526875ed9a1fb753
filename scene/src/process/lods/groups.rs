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

pub(super) struct Group<'a> {
    pub members: Vec<Member<'a>>,
    /// The most that a length in its meshes grows on the way to the posed model.
    pub stretch: f32,
    /// How many times the model draws it.
    pub uses: f64,
    /// The model's size in the units of its meshes.
    pub model_size: f32,
    /// The positions, as bits, at which another group has a vertex too.
    pub pinned: HashSet<[u32; 3]>,
    /// To the model's space, where it is first drawn.
    placement: Mat3x4,
}

pub(super) fn only_level(part: &NodePart) -> Option<PartLevel> {
    if let [only] = part.levels[..] { only } else { None }
}

/// The groups of the parts that have one level, and the size of the posed model.
pub(super) fn of(model: &Model) -> Result<(Vec<Group<'_>>, f32)> {
    let assets = model.assets();
    let stretches = Stretches::new(model);
    let mut groups: Vec<Group<'_>> = Vec::new();
    // The group of each mesh, and its place there.
    let mut places: HashMap<MeshId, (usize, usize)> = HashMap::new();
    for node in model.nodes().iter() {
        let mut own_groups = HashMap::new();
        for (part, drawn) in node.parts().iter().filter_map(|part| Some((part, only_level(part)?))) {
            let mesh = &assets.meshes()[drawn.mesh.index()];
            let geometry = mesh.geometry().map_err(|error| error.at(drawn.mesh))?;
            if mesh.triangle_count() == 0 || !mesh.bounds().size().max_element().is_normal() {
                continue;
            }
            let skin = part.skin.filter(|_| mesh.joint_count() > 0);
            let look = Look::of(assets, part, drawn.material);
            let &mut (group, member) = places.entry(drawn.mesh).or_insert_with(|| {
                let group = *own_groups.entry((skin, part.enabled)).or_insert_with(|| {
                    groups.push(Group::new(if skin.is_some() { Mat3x4::IDENTITY } else { node.global() }));
                    groups.len() - 1
                });
                groups[group].members.push(Member { id: drawn.mesh, mesh, geometry, look });
                (group, groups[group].members.len() - 1)
            });
            let group = &mut groups[group];
            group.members[member].look.widen_to(look);
            group.stretch = group.stretch.max(stretches.of_part(node, part, mesh));
            if member == 0 {
                group.uses += node.copies().len().max(1) as f64;
            }
        }
    }

    let sizes = groups.iter().map(|group| group.bounds().size().length() * group.stretch);
    let model_size = sizes.fold(model.bounds().size().length(), f32::max).min(f32::MAX);
    for group in &mut groups {
        for member in &mut group.members {
            member.look = member.look.settled(member.geometry);
        }
        // What a scale of zero hides may be shown again by the game.
        if !group.stretch.is_normal() {
            group.stretch = 1.0;
        }
        group.model_size =
            (model_size / group.stretch).clamp(group.bounds().size().max_element().min(f32::MAX), f32::MAX);
    }
    pin_contacts(&mut groups);
    Ok((groups, model_size))
}

impl Group<'_> {
    fn new(placement: Mat3x4) -> Self {
        Self { members: Vec::new(), stretch: 0.0, uses: 0.0, model_size: 0.0, pinned: HashSet::new(), placement }
    }

    pub fn bounds(&self) -> Aabb {
        self.members.iter().fold(Aabb::EMPTY, |bounds, member| bounds.union(member.mesh.bounds()))
    }

    /// Each vertex's position, and the bits of its place in the model.
    fn placed_positions(&self) -> impl Iterator<Item = ([f32; 3], [u32; 3])> {
        let positions = self.members.iter().flat_map(|member| &member.geometry.positions);
        positions.map(|&at| (at, self.placement.transform_point(Vec3::from(at)).to_array().map(bits)))
    }
}

/// Groups are simplified apart, so a vertex that two of them have must stay if it lies on an open edge.
fn pin_contacts(groups: &mut [Group<'_>]) {
    if groups.len() < 2 {
        return;
    }
    // `None` once a second group has come by.
    let mut owners = HashMap::<[u32; 3], Option<usize>>::new();
    for (index, group) in groups.iter().enumerate() {
        for (_, place) in group.placed_positions() {
            owners.entry(place).or_insert(Some(index)).take_if(|owner| *owner != index);
        }
    }
    for group in groups {
        let shared = group.placed_positions().filter(|(_, place)| owners[place].is_none());
        group.pinned = shared.map(|(at, _)| at.map(bits)).collect();
    }
}
