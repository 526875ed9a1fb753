//! What a node draws.

use crate::error::ensure;
use crate::{Assets, Error, MaterialId, MeshId, Result, SkinId, VariantId};

/// A mesh and its material, at one level of detail.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct PartLevel {
    /// What is drawn.
    pub mesh: MeshId,
    /// The slot that gives its material.
    pub material: MaterialId,
}

/// One thing that a node draws: a mesh, a material and perhaps a skin.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct NodePart {
    /// What is drawn at each level of detail, finest first; `None` draws nothing at that level. The last entry
    /// also serves every coarser level.
    pub levels: Vec<Option<PartLevel>>,
    /// Moves the vertices in place of the node's own transform. A mesh with no skin weights ignores it.
    pub skin: Option<SkinId>,
    /// The slot to use under each material variant.
    pub variants: Vec<(VariantId, MaterialId)>,
    /// A disabled part is not drawn.
    pub enabled: bool,
}

impl NodePart {
    /// A part that is the same at every level of detail.
    pub fn new(mesh: MeshId, material: MaterialId) -> Self {
        Self { levels: vec![Some(PartLevel { mesh, material })], skin: None, variants: Vec::new(), enabled: true }
    }

    /// Deformed by `skin`.
    #[must_use]
    pub fn with_skin(self, skin: SkinId) -> Self {
        Self { skin: Some(skin), ..self }
    }

    /// With one more, coarser level.
    #[must_use]
    pub fn with_level(mut self, mesh: MeshId, material: MaterialId) -> Self {
        self.levels.push(Some(PartLevel { mesh, material }));
        self
    }

    /// What is drawn at `level`.
    pub fn level(&self, level: usize) -> Option<PartLevel> {
        *self.levels.get(level).or(self.levels.last())?
    }

    pub(crate) fn material_under(&self, variant: VariantId) -> Option<MaterialId> {
        self.variants.iter().find(|(candidate, _)| *candidate == variant).map(|&(_, material)| material)
    }

    /// The morph weights that its meshes take. The part must be valid for `assets`.
    pub(crate) fn morph_count(&self, assets: &Assets) -> usize {
        let count = |level: &PartLevel| assets.meshes[level.mesh.index()].morph_names().len();
        self.levels.iter().flatten().map(count).max().unwrap_or(0)
    }

    pub(crate) fn validate(&self, assets: &Assets) -> Result<()> {
        let known_material = |id: MaterialId| assets.materials.get(id.index()).ok_or_else(|| Error::not_found(id));
        let skin = self.skin.map(|id| assets.skins.get(id.index()).ok_or_else(|| Error::not_found(id))).transpose()?;
        for &PartLevel { mesh, material } in self.levels.iter().flatten() {
            known_material(material)?;
            let needed = assets.meshes.get(mesh.index()).ok_or_else(|| Error::not_found(mesh))?.joint_count();
            let given = skin.map_or(needed, |skin| skin.joints.len());
            ensure!(needed <= given, "{mesh} uses joint {}, but its skin has {given} joints", needed - 1);
        }
        for &(variant, material) in &self.variants {
            known_material(material)?;
            assets.variants.get(variant.index()).ok_or_else(|| Error::not_found(variant))?;
        }
        Ok(())
    }
}
