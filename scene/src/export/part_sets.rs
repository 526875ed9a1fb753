//! Sorts a node's parts into sets that can each be one glTF mesh at every level of detail.

use std::collections::HashMap;

use crate::{Assets, Mesh, NodePart, PartLevel, PrimitiveMode, SkinId};

/// What all the primitives of a glTF mesh must agree on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Deformation {
    pub skin: Option<SkinId>,
    pub morph_count: usize,
}

/// Parts that agree at every level.
pub(super) struct PartSet<'a> {
    pub parts: Vec<&'a NodePart>,
    /// By level; `None` where it draws nothing.
    pub deformations: Vec<Option<Deformation>>,
}

/// In the order of their first parts. A part that draws nothing at any level is in none.
pub(super) fn part_sets<'a>(parts: &'a [NodePart], assets: &Assets) -> Vec<PartSet<'a>> {
    let level_count = parts.iter().map(|part| part.levels.len()).max().unwrap_or(0);
    let mut sets = Vec::<PartSet>::new();
    let mut index_of = HashMap::new();
    for part in parts {
        // Find how the part is deformed at each level.
        let deformation_of = |PartLevel { mesh, .. }| {
            let mesh = Some(&assets.meshes()[mesh.index()]).filter(|mesh| draws_something(mesh))?;
            Some(Deformation {
                skin: part.skin.filter(|_| mesh.joint_count() > 0),
                morph_count: mesh.morph_names().len(),
            })
        };
        let deformations: Vec<_> = (0..level_count).map(|level| part.level(level).and_then(deformation_of)).collect();
        let Some(&first) = deformations.iter().flatten().next() else { continue };
        // A level at which a part is absent fits with any other part.
        let key: Vec<Deformation> = deformations.iter().map(|deformation| deformation.unwrap_or(first)).collect();
        let index = *index_of.entry((part.enabled, key)).or_insert_with(|| {
            sets.push(PartSet { parts: Vec::new(), deformations: vec![None; level_count] });
            sets.len() - 1
        });
        sets[index].parts.push(part);
        for (deformation, own) in sets[index].deformations.iter_mut().zip(deformations) {
            *deformation = deformation.or(own);
        }
    }

    // Join neighbouring sets that never show together.
    sets.dedup_by(|later, earlier| earlier.take_turns_with(later));
    sets
}

impl PartSet<'_> {
    /// Takes in the parts of `other` if no level shows both, so that one chain of stand-ins serves the two. Levels
    /// with variants of their own are such parts.
    fn take_turns_with(&mut self, other: &mut Self) -> bool {
        let is_absent = |set: &Self, level: usize| set.parts.iter().all(|part| part.level(level).is_none());
        let alternate = (0..self.deformations.len()).all(|level| is_absent(self, level) || is_absent(other, level));
        if !alternate || self.parts[0].enabled != other.parts[0].enabled {
            return false;
        }
        self.parts.append(&mut other.parts);
        for (deformation, theirs) in self.deformations.iter_mut().zip(&other.deformations) {
            *deformation = deformation.or(*theirs);
        }
        true
    }
}

/// glTF has no empty primitive. A mesh that was released counts, so that writing it reports the error.
pub(super) fn draws_something(mesh: &Mesh) -> bool {
    if let Some((_, indices)) = mesh.shared_vertices() {
        return !indices.is_empty();
    }
    mesh.geometry().map_or(true, |geometry| {
        let has_points = geometry.mode == PrimitiveMode::Points && geometry.corner_count() > 0;
        has_points || geometry.triangle_count() > 0 || geometry.lines().len() > 0
    })
}
