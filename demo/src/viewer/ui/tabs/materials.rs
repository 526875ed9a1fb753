//! The Materials tab: variants, the list of materials and the chosen one's factors and textures.

use egui::{Align2, Color32, CursorIcon, Rect, Rgba, ScrollArea, Sense, Ui, Vec2};
use rigwork_scene::{AlphaMode, Assets, Image, Material, MaterialFactor, MaterialId, NodeId, TextureSlot, VariantId};

use super::thumbnails::Thumbnails;
use crate::viewer::state::Viewer;
use crate::viewer::ui::kit::{self, theme};
use crate::viewer::ui::texture::TextureDialog;

const ENTRY_HEIGHT: f32 = 34.0;
const DETAILS_HEIGHT: f32 = 240.0;
const FACT_HEIGHT: f32 = 20.0;
const TEXTURE_SIDE: f32 = 44.0;

/// The factors that most materials leave alone, with their labels. A group is shown if any of it is set.
const LAYERS: &[&[(MaterialFactor, &str)]] = {
    use MaterialFactor::*;
    &[
        &[(NormalScale, "Normal scale")],
        &[(OcclusionStrength, "Occlusion")],
        &[(Ior, "Refraction index")],
        &[(Specular, "Specular"), (SpecularColor, "Specular colour")],
        &[(Clearcoat, "Coat"), (ClearcoatRoughness, "Coat roughness"), (ClearcoatNormalScale, "Coat normal scale")],
        &[(SheenColor, "Sheen colour"), (SheenRoughness, "Sheen roughness")],
        &[(Anisotropy, "Anisotropy"), (AnisotropyRotation, "Its angle (rad)")],
        &[
            (Iridescence, "Iridescence"),
            (IridescenceIor, "Film index"),
            (IridescenceThicknessMin, "Film from (nm)"),
            (IridescenceThicknessMax, "Film to (nm)"),
        ],
        &[(Transmission, "Transmission")],
        &[(Thickness, "Thickness"), (AttenuationColor, "Fades to"), (AttenuationDistance, "Fades over (m)")],
        &[(Dispersion, "Dispersion")],
        &[(DiffuseTransmission, "Translucency"), (DiffuseTransmissionColor, "Its colour")],
    ]
};

#[derive(Default)]
pub struct MaterialsTab {
    chosen: usize,
    /// The selection whose material was last chosen for the user.
    followed: Option<(NodeId, MaterialId)>,
    thumbnails: Thumbnails,
    pub opened: Option<TextureDialog>,
}

impl MaterialsTab {
    pub fn show(&mut self, ui: &mut Ui, viewer: &mut Viewer) {
        variants(ui, viewer);
        let Some(instance) = viewer.world.instance() else { return };
        let assets = instance.assets();
        let parts = instance.nodes().layout().parts(0);
        let selection = viewer.world.selected.zip(viewer.world.selected_material());
        let is_new = std::mem::replace(&mut self.followed, selection) != selection;
        let reveal = selection.filter(|_| is_new).map(|(_, material)| material.index());
        self.chosen = reveal.unwrap_or(self.chosen);
        let mut is_drawn = vec![false; assets.materials().len()];
        for part in parts {
            is_drawn[instance.material_of(part).index()] = true;
        }

        kit::heading(ui, &kit::counted(is_drawn.len() as u64, "material"), None);
        if let Some(material) = assets.materials().get(self.chosen) {
            let height = DETAILS_HEIGHT + FACT_HEIGHT * layer_rows(material).count() as f32;
            super::footer(ui, "material", height, |ui| self.details(ui, material, &assets));
        }
        let area = ScrollArea::vertical().id_salt("materials").auto_shrink(false);
        kit::list_rows(ui, area, (is_drawn.len(), ENTRY_HEIGHT), reveal, |ui, index| {
            let material = &assets.materials()[index];
            let (row, response) = kit::list_row(ui, ENTRY_HEIGHT, index == self.chosen);
            let [red, green, blue, _] = material.base_color.map(|value| value.clamp(0.0, 1.0));
            let image = material.texture(TextureSlot::BaseColor).map(|texture| &assets.images()[texture.image.index()]);
            let swatch = Align2::LEFT_CENTER.align_size_within_rect(Vec2::splat(24.0), row);
            self.swatch(ui, swatch, image, Rgba::from_rgb(red, green, blue).into());
            let name = kit::name_or(&material.name, "Material", index);
            kit::paint_entry(
                ui,
                row.with_min_x(swatch.right() + 10.0),
                &name,
                if is_drawn[index] { "" } else { "not drawn" },
            );
            if response.clicked() {
                self.chosen = index;
            }
        });
    }

    fn swatch(&mut self, ui: &Ui, area: Rect, image: Option<&Image>, tint: Color32) {
        match image.and_then(|image| self.thumbnails.of(ui.ctx(), image)) {
            Some(texture) => egui::Image::new((texture, area.size())).tint(tint).corner_radius(5).paint_at(ui, area),
            None => _ = ui.painter().rect_filled(area, 5, tint),
        }
        ui.painter().rect_stroke(area, 5, (1.0, theme::RAIL), egui::StrokeKind::Outside);
    }

    fn details(&mut self, ui: &mut Ui, material: &Material, assets: &Assets) {
        let numbers = |values: &[f32]| values.iter().map(|value| format!("{value:.2}")).collect::<Vec<_>>().join(",  ");
        kit::heading(ui, &kit::name_or(&material.name, "Material", self.chosen), None);
        kit::fact(ui, "Base colour", &numbers(&material.base_color));
        kit::fact(ui, "Metallic", &numbers(&[material.metallic]));
        kit::fact(ui, "Roughness", &numbers(&[material.roughness]));
        kit::fact(ui, "Emissive", &numbers(&material.emissive.map(|value| value * material.emissive_strength)));
        for &(factor, label) in layer_rows(material) {
            kit::fact(ui, label, &numbers(material.factor(factor)));
        }
        let coverage = match material.alpha_mode {
            AlphaMode::Mask { cutoff } => format!("Masked below {cutoff:.2}"),
            AlphaMode::Blend => "Blended".to_owned(),
            _ => "Opaque".to_owned(),
        };
        let sides = if material.double_sided { ", double-sided" } else { "" };
        let light = if material.unlit { ", unlit" } else { "" };
        kit::fact(ui, "Surface", &format!("{coverage}{sides}{light}"));

        kit::heading(ui, &kit::counted(material.textures().count() as u64, "texture"), None);
        ui.horizontal_wrapped(|ui| {
            for (slot, texture) in material.textures() {
                let image = &assets.images()[texture.image.index()];
                let (area, response) = ui.allocate_exact_size(Vec2::splat(TEXTURE_SIDE), Sense::click());
                self.swatch(ui, area, Some(image), Color32::WHITE);
                let name = kit::name_or(&image.name, "Image", texture.image.index());
                let role = slot.name().replace('_', " ");
                let hint = format!("{role}\n{name}\n{} × {}\nClick to open it", image.width(), image.height());
                if response.on_hover_cursor(CursorIcon::PointingHand).on_hover_text(hint).clicked() {
                    self.opened = Some(TextureDialog::new(image, format!("{name}  ·  {role}")));
                }
            }
        });
    }
}

fn layer_rows(material: &Material) -> impl Iterator<Item = &'static (MaterialFactor, &'static str)> {
    let plain = Material::new("");
    let is_set = move |&(factor, _): &(MaterialFactor, &str)| material.factor(factor) != plain.factor(factor);
    LAYERS.iter().copied().filter(move |layer| layer.iter().any(&is_set)).flatten()
}

fn variants(ui: &mut Ui, viewer: &mut Viewer) {
    let Some(instance) = viewer.world.instance().filter(|instance| !instance.assets().variants().is_empty()) else {
        return;
    };
    let assets = instance.assets();
    let mut variant = instance.variant();
    let named = assets
        .variants()
        .iter()
        .zip(0..)
        .map(|(name, index)| (Some(VariantId::new(index)), kit::name_or(name, "Variant", index)));
    let options: Vec<_> = [(None, "Default".to_owned())].into_iter().chain(named).collect();
    ui.add_space(10.0);
    if kit::choice(ui, "Variant", &mut variant, &options) {
        viewer.edit(|_, world| world.set_variant(variant));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_factor_has_a_row() {
        use MaterialFactor::*;
        let mut shown = vec![BaseColor, Metallic, Roughness, Emissive, EmissiveStrength, AlphaCutoff];
        shown.extend(LAYERS.concat().into_iter().map(|(factor, _)| factor));
        shown.sort();
        assert_eq!(shown, MaterialFactor::ALL);
    }
}
