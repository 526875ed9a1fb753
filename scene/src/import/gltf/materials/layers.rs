//! The `KHR_materials_*` extensions, from their text to a material's fields. A faulty member keeps its default.

use std::fmt::Arguments;
use std::slice;

use rigwork_glb as glb;
use rigwork_json::Value;

use crate::asset::layer::LayerExtension;
use crate::import::gltf::textures::Textures;
use crate::import::gltf::{Importer, json_tree};
use crate::{Material, Result, TextureSlot, WarningKind};

impl Importer<'_, '_> {
    pub(super) fn read_layers(
        &mut self,
        extra: &glb::Extra<'_>,
        material: &mut Material,
        textures: &mut Textures,
        place: Arguments<'_>,
    ) -> Result<()> {
        for layer in LayerExtension::ALL {
            let Some(json) = extra.extension(layer.name) else { continue };
            material.loaded_layers.add_extension(layer.name, json);
            let tree = json_tree(json);
            let member = |key| tree.get(key).filter(|value| **value != Value::Null);
            let ignore = |importer: &mut Self, key, fault: &str| {
                let place = format_args!("{place}/extensions/{}/{key}", layer.name);
                importer.warn(WarningKind::Repaired, place, format!("{key} is ignored: {fault}"));
            };
            for (factor, key) in layer.factors() {
                let Some(value) = member(key) else { continue };
                let target = material.factor_mut(factor);
                match numbers(value, target.len()) {
                    Some(numbers) => target.copy_from_slice(&numbers),
                    None if target.len() == 1 => ignore(self, key, "it is not a finite number"),
                    None => ignore(self, key, "it is not a colour of finite numbers"),
                }
            }
            for (slot, key) in layer.slots() {
                let Some(json) = member(key).map(Value::to_string) else { continue };
                match self.document.parse_texture_info(&json) {
                    Ok(info) => {
                        *material.texture_mut(slot) = textures.in_slot(self, &info)?;
                        if slot == TextureSlot::ClearcoatNormal {
                            material.clearcoat_normal_scale = info.scale;
                        }
                    }
                    Err(error) => ignore(self, key, error.message()),
                }
            }
        }
        // Exporters write a distance of zero for a volume that absorbs nothing.
        if material.attenuation_distance <= 0.0 {
            material.attenuation_distance = f32::INFINITY;
        }
        Ok(())
    }
}

/// The first `count` numbers of `value`, so that a colour may have a spare alpha. A double can overflow a float.
fn numbers(value: &Value, count: usize) -> Option<Vec<f32>> {
    let items = value.as_array().unwrap_or(slice::from_ref(value)).get(..count)?;
    let narrow = |number: f64| number.is_finite().then(|| (number as f32).clamp(f32::MIN, f32::MAX));
    items.iter().map(|item| narrow(item.as_f64()?)).collect()
}
