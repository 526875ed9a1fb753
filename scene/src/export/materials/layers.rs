//! The `KHR_materials_*` extensions, from a material's fields.

use rigwork_json::{ObjectWriter, Value};

use crate::asset::foreign::parse;
use crate::asset::layer::LayerExtension;
use crate::export::Document;
use crate::export::extras::Additions;
use crate::{Extras, Material, MaterialFactor, MaterialId, TextureSlot};

/// Whether any of the extension's factors or slots is not at its default.
fn is_used(layer: LayerExtension, material: &Material) -> bool {
    let plain = Material::new("");
    layer.factors().any(|(factor, _)| material.factor(factor) != plain.factor(factor))
        || layer.slots().any(|(slot, _)| material.texture(slot).is_some())
}

/// Whether the fields say what to write. They do not where the caller has edited the extension's text instead.
pub(super) fn follows_fields(layer: LayerExtension, material: &Material) -> bool {
    let loaded = material.loaded_layers.extension(layer.name);
    loaded == material.extras.extension(layer.name) || (loaded.is_none() && is_used(layer, material))
}

impl Document<'_> {
    pub(super) fn add_layers(&mut self, additions: &mut Additions, id: MaterialId, material: &Material) {
        for layer in LayerExtension::ALL.into_iter().filter(|&layer| follows_fields(layer, material)) {
            let path = format!("/materials/{}/extensions/{}", id.index(), layer.name);
            let text = material.extras.extension(layer.name).and_then(parse);
            // Dispersion is only valid beside a volume, however thin.
            let is_needed = layer.name == "KHR_materials_volume" && material.dispersion != 0.0;
            if !(is_used(layer, material) || text.is_some() || is_needed || self.is_animated(&path)) {
                continue;
            }
            if layer.name == "KHR_materials_anisotropy" && !self.admit_with_tangents(layer.name, id, material) {
                continue;
            }
            additions.extension(layer.name, |to| {
                self.write_factors(to, layer, id, material);
                self.write_slots((to, &path), layer, id, material);
                self.write_other_members(to, layer, id, &text.unwrap_or_default());
            });
        }
    }

    fn write_factors(&mut self, to: &mut ObjectWriter<'_>, layer: LayerExtension, id: MaterialId, material: &Material) {
        let plain = Material::new("");
        for (factor, key) in layer.factors().filter(|&(factor, _)| material.factor(factor) != plain.factor(factor)) {
            let what = factor.name().replace('_', " ");
            match *material.factor(factor) {
                // Between zero, which stands for infinity, and one there is no index of refraction.
                [ior] if factor == MaterialFactor::Ior && ior != 0.0 => {
                    to.member(key, self.clamp(id, &what, ior, [1.0, f32::MAX]))
                }
                [value] => to.member(key, self.clamp(id, &what, value, factor.range())),
                ref color => to.values(key, color.iter().map(|&value| self.clamp(id, &what, value, factor.range()))),
            };
        }
    }

    fn write_slots(
        &mut self,
        (to, path): (&mut ObjectWriter<'_>, &str),
        layer: LayerExtension,
        id: MaterialId,
        material: &Material,
    ) {
        for (slot, key) in layer.slots().filter(|&(slot, _)| material.texture(slot).is_some()) {
            let scale = (slot == TextureSlot::ClearcoatNormal).then_some(("scale", material.clearcoat_normal_scale));
            if scale.is_none() || self.admit_with_tangents(key, id, material) {
                self.write_texture((to, path), key, material.texture(slot), scale);
            }
        }
    }

    /// What the extension's text holds beside its factors and textures.
    fn write_other_members(&mut self, to: &mut ObjectWriter<'_>, layer: LayerExtension, id: MaterialId, text: &Value) {
        let mut extras = Extras::default();
        for (key, value) in text.as_object().unwrap_or_default() {
            let is_known =
                layer.factors().any(|(_, known)| known == key) || layer.slots().any(|(_, known)| known == key);
            match key.as_str() {
                "extras" => extras.set_json(value.to_string()),
                "extensions" => {
                    for (name, json) in value.as_object().unwrap_or_default() {
                        extras.add_extension(name, json.to_string());
                    }
                }
                // A texture that has no slot was not read.
                _ if is_known || value.get("index").is_some() => {}
                _ => to.member(key, value).end(),
            }
        }
        self.write_extras(to, &extras, id, Additions::default());
    }
}
