//! Writes one of a script's models as a GLB.

use std::io::Write;

use rigwork_scene::{Compression, Model, ModelInstance};

use super::world::World;
use crate::output::{self, Format, OutputFile};
use crate::{Result, about};

impl World {
    /// In its rest pose at the origin, with the materials that it wears and the nodes that the script has hidden.
    pub fn save(&self, actor: usize, path: &str, compresses: bool) -> Result<()> {
        let path = self.path(path);
        let file = OutputFile::create(&path, Format::Glb)?;
        let instance = &self.scene[self.instance_of(actor)?];
        let mut model = self.asset_of(actor)?.borrow().model.with_paint(instance)?;
        wear_materials_of(instance, &mut model)?;
        let mut nodes = model.nodes_mut();
        for (&node, &is_visible) in &self.actors[actor].visibility {
            nodes.set_visible(node, is_visible)?;
        }
        drop(nodes);

        let glb = if compresses { model.to_compressed_glb(&Compression::default()) } else { model.to_glb() };
        let glb = glb.map_err(|error| about(Some(&path), error.into()))?;
        output::warn(glb.warnings());
        file.file().write_all(glb.bytes()).map_err(|error| file.failure(error))?;
        file.finish()
    }
}

/// Makes the instance's variant and slots the defaults of the model's parts.
fn wear_materials_of(instance: &ModelInstance, model: &mut Model) -> Result<()> {
    if let Some(variant) = instance.variant() {
        model.apply_variant(variant)?;
    }
    let before = model.nodes().clone();
    let mut nodes = model.nodes_mut();
    for node in before.iter() {
        for (index, original) in node.parts().iter().enumerate() {
            let mut part = original.clone();
            for level in part.levels.iter_mut().flatten() {
                level.material = instance.material(level.material);
            }
            if part != *original {
                nodes.replace_part(node.id(), index, part)?;
            }
        }
    }
    Ok(())
}
