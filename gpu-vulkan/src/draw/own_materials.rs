//! The materials of instances that have values of their own, in one buffer, so that such instances still share draws.
//!
//! A material is *varied* once any instance has had a value for it. Each instance with values gets a copy of
//! each of its model's varied materials, with those values in it. The model's other instances share plain copies.
//! A table gives, for each record, where its instance's copies start.

use rigwork_scene::internal::model_has_own_values;
use rigwork_scene::{Batcher, ModelInstance, Scene};

use super::buffers::FrameBuffers;
use crate::error::{Error, Result};
use crate::layouts::MaterialData;
use crate::resources::Resources;

/// Everything in the buffer is counted in these.
const STRIDE: usize = size_of::<MaterialData>();

fn has_material_values(instance: &ModelInstance) -> bool {
    instance.parameters().any(|(parameter, _)| parameter.material().is_some())
}

/// Marks the materials that the frame varies, and fills the buffers. Returns the number of bytes written. The frame's
/// models must be up to date on the device.
pub(super) fn write(
    scene: &Scene,
    batcher: &Batcher,
    record_count: usize,
    resources: &mut Resources,
    buffers: &mut FrameBuffers,
) -> Result<u64> {
    let models = batcher.models().iter().filter(|model| model_has_own_values(&scene[model.instance]));
    if models.clone().next().is_none() {
        return Ok(0);
    }
    let instances = || {
        let drawn = batcher.drawn_records(scene).map(|(record, id)| (record, &scene[id]));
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
    let mut records = 0;
    let mut copies: usize = models.clone().map(|model| resources.materials_mut(model.key).varied.len()).sum();
    for (_, instance) in instances() {
        records += 1;
        if has_material_values(instance) {
            copies += resources.materials_mut(instance.model_key()).varied.len();
        }
    }
    let most = resources.gpu.limits.max_storage_buffer_range as usize / STRIDE;
    if copies > most {
        let reason = format!("the instances in view have {copies} materials of their own, and the device binds {most}");
        return Err(Error::Unsupported(reason));
    }
    let table = buffers.own_starts.room(record_count)?;
    let bytes = buffers.own_materials.room(copies * STRIDE)?;

    // Write each model's plain copies, and then those of its instances.
    let mut next = 0;
    for model in models {
        let materials = resources.materials_mut(model.key);
        materials.plain_start = next;
        next += materials.write_copies(None, &mut bytes[next * STRIDE..]);
    }
    for (record, instance) in instances() {
        let materials = resources.materials_mut(instance.model_key());
        if has_material_values(instance) {
            table[record] = next as u32;
            next += materials.write_copies(Some(instance), &mut bytes[next * STRIDE..]);
        } else {
            table[record] = materials.plain_start as u32;
        }
    }
    Ok((copies * STRIDE + records * size_of::<u32>()) as u64)
}
