//! The materials of instances that have values of their own, in one buffer, so that such instances still share draws.
//!
//! A material is *varied* once any instance has had a value for it. Each instance with values gets a block: a copy of
//! each of its model's varied materials, with those values in it. The model's other instances share one plain block.
//! The buffer starts with a table that gives, for each place in the scene, where that instance's block starts.

use rigwork_scene::internal::model_has_own_values;
use rigwork_scene::{DrawnModel, ModelInstance, Visibility};

use super::buffers::Stream;
use crate::error::{Error, Result};
use crate::layouts::MaterialData;
use crate::resources::Resources;

/// Everything in the buffer is counted in these.
const STRIDE: usize = size_of::<MaterialData>();

fn has_material_values(instance: &ModelInstance) -> bool {
    instance.parameters().any(|(parameter, _)| parameter.material().is_some())
}

/// Marks the materials that the frame varies, and fills the buffer. The `models` must be up to date on the device.
pub(super) fn write(
    visibility: &Visibility,
    models: &[DrawnModel],
    resources: &mut Resources,
    buffer: &mut Stream<u8>,
) -> Result<()> {
    let scene = visibility.scene();
    let models = models.iter().filter(|model| model_has_own_values(&scene[model.instance]));
    if models.clone().next().is_none() {
        return Ok(());
    }
    let instances = || {
        let drawn = visibility.iter().map(|visible| (visible.instance.index(), &scene[visible.instance]));
        drawn.filter(|(_, instance)| model_has_own_values(instance))
    };

    // A newly varied factor can call for another pipeline and more textures.
    for (_, instance) in instances() {
        resources.materials_mut(instance.model_key()).note_varied(instance);
    }
    for model in models.clone() {
        resources.update(&scene[model.instance], &model.assets)?;
    }

    // Make room.
    let mut places = 0;
    let mut copies: usize = models.clone().map(|model| resources.materials_mut(model.key).varied.len()).sum();
    for (place, instance) in instances() {
        places = place + 1;
        if has_material_values(instance) {
            copies += resources.materials_mut(instance.model_key()).varied.len();
        }
    }
    let first_block = (places * size_of::<u32>()).div_ceil(STRIDE);
    let most = resources.gpu.limits.max_storage_buffer_range as usize / STRIDE;
    if first_block + copies > most {
        let reason = format!("the instances in view have {copies} materials of their own, and the device binds {most}");
        return Err(Error::Unsupported(reason));
    }
    let (table, blocks) = buffer.room((first_block + copies) * STRIDE)?.split_at_mut(first_block * STRIDE);
    let table: &mut [u32] = bytemuck::cast_slice_mut(table);

    // Write each model's plain block, and then those of its instances.
    let mut next = 0;
    for model in models {
        let materials = resources.materials_mut(model.key);
        materials.plain_block = first_block + next;
        next += materials.write_block(None, &mut blocks[next * STRIDE..]);
    }
    for (place, instance) in instances() {
        let materials = resources.materials_mut(instance.model_key());
        if has_material_values(instance) {
            table[place] = (first_block + next) as u32;
            next += materials.write_block(Some(instance), &mut blocks[next * STRIDE..]);
        } else {
            table[place] = materials.plain_block as u32;
        }
    }
    Ok(())
}
