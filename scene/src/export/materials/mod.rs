//! Materials, with the extensions that Rigwork shades and those that it only carries.

mod layers;

use rigwork_json::{ObjectWriter, Value};

use self::layers::follows_fields;
use super::Document;
use super::extras::{Additions, foreign_extensions};
use super::table::{object, unless};
use crate::asset::foreign::parse;
use crate::asset::layer::LayerExtension;
use crate::{AlphaMode, Extras, Material, MaterialId, Result, Texture, TextureSlot, WarningKind};

const UNIT: [f32; 2] = [0.0, 1.0];
/// Of `RIGWORK_material`. Later versions may add members, but never change what one means.
const OWN_EXTENSION_VERSION: u32 = 1;

/// The extensions that are written from their text, and not from the material's fields.
fn carried(material: &Material) -> impl Iterator<Item = (&str, &str)> {
    foreign_extensions(&material.extras)
        .filter(|(name, _)| LayerExtension::named(name).is_none_or(|layer| !follows_fields(layer, material)))
}

/// The texture that a reference in an extension's text means.
fn referred_texture<'m>(material: &'m Material, reference: &Value) -> Option<&'m Texture> {
    let written = reference.get("index")?.as_u64()?;
    let known = &material.extension_textures;
    Some(&known[known.binary_search_by_key(&written, |&(index, _)| index.into()).ok()?].1)
}

fn all_textures(material: &Material) -> Vec<&Texture> {
    let mut textures: Vec<&Texture> = material.textures().map(|(_, texture)| texture).collect();
    for mut extension in carried(material).filter_map(|(_, json)| parse(json)) {
        visit_references(&mut extension, &mut |reference| textures.extend(referred_texture(material, reference)));
    }
    textures
}

impl Document<'_> {
    /// Meshes must have been added.
    pub fn add_materials(&mut self) -> Result<()> {
        let materials = self.model.assets().materials();
        let materials = &materials[..self.implied_material.map_or(materials.len(), MaterialId::index)];
        self.add_textures(&materials.iter().flat_map(all_textures).collect::<Vec<_>>())?;
        for (id, material) in (0..).map(MaterialId::new).zip(materials) {
            if material.shader.is_some() {
                self.warn(WarningKind::Skipped, id, "its custom shader was left out");
            }
            let entry = object(|entry| self.write_material(entry, id, material));
            self.tables.materials.push(entry);
        }
        Ok(())
    }

    /// How many UV sets a mesh needs in order to have all that `material` reads.
    pub fn uv_sets_read_by(&self, material: MaterialId) -> usize {
        let material = &self.model.assets().materials()[material.index()];
        let mut highest = material.textures().map(|(_, texture)| self.uv_set(texture.uv_set.into())).max();
        for mut extension in carried(material).filter_map(|(_, json)| parse(json)) {
            visit_references(&mut extension, &mut |reference| {
                let overriding = reference.get("extensions").and_then(|all| all.get("KHR_texture_transform"));
                let sets = overriding.into_iter().chain([&*reference]).filter_map(|at| at.get("texCoord")?.as_u64());
                highest = highest.max(Some(self.uv_set(sets.max().unwrap_or(0))));
            });
        }
        highest.map_or(0, |set| set + 1)
    }

    fn write_material(&mut self, entry: &mut ObjectWriter<'_>, id: MaterialId, material: &Material) {
        let path = format!("/materials/{}", id.index());
        entry.optional("name", unless(material.name.as_str(), ""));
        entry.object("pbrMetallicRoughness", |pbr| self.write_pbr(pbr, id, material));
        let strength = self.clamp(id, "occlusion strength", material.occlusion_strength, UNIT);
        for (key, slot, factor) in [
            ("normalTexture", TextureSlot::Normal, Some(("scale", material.normal_scale))),
            ("occlusionTexture", TextureSlot::Occlusion, Some(("strength", strength))),
            ("emissiveTexture", TextureSlot::Emissive, None),
        ] {
            self.write_texture((entry, &path), key, material.texture(slot), factor);
        }
        match material.alpha_mode {
            AlphaMode::Opaque => {}
            AlphaMode::Mask { cutoff } => {
                entry.member("alphaMode", "MASK").member("alphaCutoff", cutoff.max(0.0)).end()
            }
            AlphaMode::Blend => entry.member("alphaMode", "BLEND").end(),
        }
        entry.optional("doubleSided", unless(material.double_sided, false));

        // A colour above 1 gives the same light as a darker one with more strength.
        let excess = material.emissive.into_iter().fold(1.0, f32::max);
        let emissive = material.emissive.map(|channel| self.clamp(id, "emission", channel / excess, UNIT));
        let strength = self.clamp(id, "emission", material.emissive_strength * excess, [0.0, f32::MAX]);
        entry.optional("emissiveFactor", unless(emissive, [0.0; 3]));

        let mut additions = self.carried_extensions(id, material);
        self.add_layers(&mut additions, id, material);
        if strength != 1.0 || self.is_animated(format_args!("{path}/extensions/KHR_materials_emissive_strength")) {
            additions.extension("KHR_materials_emissive_strength", |to| to.member("emissiveStrength", strength).end());
        }
        if material.unlit {
            additions.extension("KHR_materials_unlit", |_| {});
        }
        if material.lod_dither || material.texture(TextureSlot::TintMask).is_some() {
            additions.extension("RIGWORK_material", |own| {
                own.member("version", OWN_EXTENSION_VERSION).optional("lodDither", unless(material.lod_dither, false));
                self.write_texture((own, &path), "tintMaskTexture", material.texture(TextureSlot::TintMask), None);
            });
        }
        let mut extras = Extras::default();
        if let Some(json) = material.extras.json() {
            extras.set_json(json);
        }
        self.write_extras(entry, &extras, id, additions);
    }

    fn write_pbr(&mut self, pbr: &mut ObjectWriter<'_>, id: MaterialId, material: &Material) {
        let base_color = material.base_color.map(|channel| self.clamp(id, "base colour", channel, UNIT));
        pbr.optional("baseColorFactor", unless(base_color, [1.0; 4]));
        pbr.optional("metallicFactor", unless(self.clamp(id, "metallic factor", material.metallic, UNIT), 1.0));
        pbr.optional("roughnessFactor", unless(self.clamp(id, "roughness", material.roughness, UNIT), 1.0));
        let path = format!("/materials/{}/pbrMetallicRoughness", id.index());
        self.write_texture((pbr, &path), "baseColorTexture", material.texture(TextureSlot::BaseColor), None);
        let texture = material.texture(TextureSlot::MetallicRoughness);
        self.write_texture((pbr, &path), "metallicRoughnessTexture", texture, None);
        self.write_label(pbr, material.extras.inner("pbrMetallicRoughness"), id);
    }

    /// The material's foreign extensions, with their textures renumbered.
    fn carried_extensions(&mut self, id: MaterialId, material: &Material) -> Additions {
        let mut additions = Additions::default();
        for (name, json) in carried(material) {
            let mut extension = parse(json).unwrap_or_default();
            let mut without_textures = extension.clone();
            visit_references(&mut without_textures, &mut |reference| *reference = Value::Null);
            let needs_tangents =
                name == "KHR_materials_anisotropy" || extension.get("clearcoatNormalTexture").is_some();
            if needs_tangents && !self.admit_with_tangents(name, id, material) {
                continue;
            }
            if self.admit_extension(name, json, &without_textures, id) {
                visit_references(&mut extension, &mut |reference| {
                    *reference = self.moved_reference(reference, material).unwrap_or_else(|| {
                        self.warn(WarningKind::Skipped, id, format!("a missing texture of {name:?} was left out"));
                        Value::Null
                    });
                });
                additions.extensions.push((name.to_owned(), extension.to_string()));
            }
        }
        additions
    }

    /// Whether glTF allows `what`, which needs a tangent space. If not, it is named in a warning.
    fn admit_with_tangents(&mut self, what: &str, id: MaterialId, material: &Material) -> bool {
        let admitted = material.texture(TextureSlot::Normal).is_some() || !self.lacking_tangents.contains(&id);
        if !admitted {
            self.warn(WarningKind::Skipped, id, format!("{what} was left out: its mesh has no tangents"));
        }
        admitted
    }

    /// `reference` with the index that its texture has now.
    fn moved_reference(&mut self, reference: &Value, material: &Material) -> Option<Value> {
        let texture = referred_texture(material, reference)?;
        let index = self.add_texture(texture)?;
        let uv_set = reference.get("texCoord").and_then(Value::as_u64);
        let inner = reference.get("extensions").and_then(Value::as_object).unwrap_or_default();
        self.extensions.used.extend(inner.iter().map(|(name, _)| name.clone()));
        parse(&object(|moved| {
            moved.member("index", index).optional("texCoord", uv_set.map(|set| self.uv_set(set)));
            let others =
                reference.as_object().unwrap_or_default().iter().filter(|(key, _)| key != "index" && key != "texCoord");
            for (key, value) in others {
                moved.member(key, value);
            }
        }))
    }
}

/// Visits each `"someTexture": {"index": n}`, and removes those that `visit` makes null. The depth of a `Value` is
/// capped by its parser.
fn visit_references(value: &mut Value, visit: &mut impl FnMut(&mut Value)) {
    match value {
        Value::Array(items) => {
            for item in items {
                visit_references(item, visit);
            }
        }
        Value::Object(members) => members.retain_mut(|(key, member)| {
            let is_reference = key.ends_with("Texture") && member.get("index").is_some();
            if is_reference {
                visit(member)
            } else {
                visit_references(member, visit)
            }
            !is_reference || *member != Value::Null
        }),
        _ => {}
    }
}
