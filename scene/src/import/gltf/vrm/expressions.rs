//! VRM 1.0's expressions, and VRM 0.x's blend shape groups as expressions.

use super::super::{Importer, spend_on};
use super::Json;
use crate::asset::padded;
use crate::avatar::{FACE_AREAS, MorphShare, Suppression};
use crate::{Expression, Material, MaterialFactor, MaterialId, NodeId, Parameter, Result, TextureSlot};

/// VRM 0.x writes weights in percent.
const LEGACY_FULL_WEIGHT: f32 = 100.0;

/// The presets that VRM 1.0 renamed. `unknown` is how VRM 0.x marks an author's own.
const RENAMED_PRESETS: [(&str, &str); 15] = [
    ("a", "aa"),
    ("i", "ih"),
    ("u", "ou"),
    ("e", "ee"),
    ("o", "oh"),
    ("joy", "happy"),
    ("sorrow", "sad"),
    ("fun", "relaxed"),
    ("blink_l", "blinkLeft"),
    ("blink_r", "blinkRight"),
    ("lookup", "lookUp"),
    ("lookdown", "lookDown"),
    ("lookleft", "lookLeft"),
    ("lookright", "lookRight"),
    ("unknown", ""),
];

impl Importer<'_, '_> {
    pub(super) fn expressions(&mut self, root: &Json<'_>) -> Result<Vec<Expression>> {
        let mut expressions = Vec::new();
        for (name, item) in root.get("preset").members().chain(root.get("custom").members()) {
            let mut expression = named(name, &item);
            expression.driver = self.vrm_node(&item.get("node"));
            expression.suppressions = FACE_AREAS.map(|(member, _)| match item.get(member).text() {
                "block" => Suppression::Block,
                "blend" => Suppression::Blend,
                _ => Suppression::None,
            });
            for bind in item.get("morphTargetBinds").items() {
                if let Some(node) = self.vrm_node(&bind.get("node")) {
                    expression.morphs.extend(self.morph_share(node, &bind, 1.0));
                }
            }
            for bind in item.get("materialColorBinds").items() {
                let factor = match bind.get("type").text() {
                    "color" => MaterialFactor::BaseColor,
                    "emissionColor" => MaterialFactor::Emissive,
                    // The others are MToon's, which is not drawn.
                    _ => continue,
                };
                if let Some((id, material)) = self.bound_material(&bind) {
                    expression.changes.push(color_change(id, material, factor, &bind));
                }
            }
            for bind in item.get("textureTransformBinds").items() {
                let scale = bind.get("scale").numbers_or([1.0; 2]);
                let offset = bind.get("offset").numbers_or([0.0; 2]);
                if let Some((id, material)) = self.bound_material(&bind) {
                    expression.changes.extend(uv_changes(id, material, scale, offset));
                }
            }
            spend_on::<(Parameter, [f32; 4])>(self.context, expression.changes.len())?;
            expressions.push(expression);
        }
        Ok(expressions)
    }

    pub(super) fn legacy_expressions(&mut self, root: &Json<'_>) -> Result<Vec<Expression>> {
        // A bind names a mesh, and so stands for every node that has that mesh.
        let mut nodes_of_mesh = vec![Vec::new(); self.document.meshes.len()];
        for (index, node) in self.document.nodes.iter().enumerate() {
            if let Some(mesh) = node.mesh {
                nodes_of_mesh[mesh.get()].push(NodeId::new(index));
            }
        }
        let mut expressions = Vec::new();
        for item in root.get("blendShapeGroups").items() {
            let preset = item.get("presetName").text();
            let preset = RENAMED_PRESETS.iter().find(|(old, _)| *old == preset).map_or(preset, |(_, new)| new);
            let mut expression = named(if preset.is_empty() { item.get("name").text() } else { preset }, &item);
            for bind in item.get("binds").items() {
                let Some(mesh) = self.vrm_index(&bind.get("mesh"), nodes_of_mesh.len(), "mesh") else { continue };
                spend_on::<MorphShare>(self.context, nodes_of_mesh[mesh].len())?;
                for &node in &nodes_of_mesh[mesh] {
                    expression.morphs.extend(self.morph_share(node, &bind, LEGACY_FULL_WEIGHT));
                }
            }
            for bind in item.get("materialValues").items() {
                // The search is charged, since a file could ask for many through many materials.
                spend_on::<u8>(self.context, self.builder.assets.materials.len())?;
                expression.changes.extend(self.legacy_changes(&bind));
            }
            expressions.push(expression);
        }
        Ok(expressions)
    }

    /// VRM 0.x names a material, and a property of its Unity shader.
    fn legacy_changes(&self, bind: &Json<'_>) -> Vec<(Parameter, [f32; 4])> {
        let assets = &self.builder.assets;
        let Some(id) = assets.find_material(bind.get("materialName").text()) else { return Vec::new() };
        let material = &assets.materials[id.index()];
        match bind.get("propertyName").text() {
            "_Color" => vec![color_change(id, material, MaterialFactor::BaseColor, bind)],
            "_EmissionColor" => vec![color_change(id, material, MaterialFactor::Emissive, bind)],
            "_MainTex_ST" => {
                let [scale_u, scale_v, offset_u, offset_v] = bind.get("targetValue").numbers_or([1.0, 1.0, 0.0, 0.0]);
                // Unity's V runs upward.
                uv_changes(id, material, [scale_u, scale_v], [offset_u, 1.0 - offset_v - scale_v])
            }
            _ => Vec::new(),
        }
    }

    /// `full` is the weight that the file writes for all of a target.
    fn morph_share(&mut self, node: NodeId, bind: &Json<'_>, full: f32) -> Option<MorphShare> {
        let mesh = self.builder.nodes[node.index()].parts.first().and_then(|part| part.level(0));
        let count = mesh.map_or(0, |level| self.builder.assets.meshes[level.mesh.index()].morph_names().len());
        let target = self.vrm_index(&bind.get("index"), count, "morph target")?;
        Some(MorphShare { node, target, weight: (bind.get("weight").number_or(full) / full).clamp(0.0, 1.0) })
    }

    fn bound_material(&mut self, bind: &Json<'_>) -> Option<(MaterialId, &Material)> {
        let index = self.vrm_index(&bind.get("material"), self.document.materials.len(), "material")?;
        Some((MaterialId::new(index), &self.builder.assets.materials[index]))
    }
}

fn named(name: &str, item: &Json<'_>) -> Expression {
    let is_binary = item.get("isBinary").value.as_bool().unwrap_or(false);
    Expression { name: name.to_owned(), is_binary, ..Expression::default() }
}

fn color_change(id: MaterialId, material: &Material, factor: MaterialFactor, bind: &Json<'_>) -> (Parameter, [f32; 4]) {
    let own = material.factor(factor);
    (Parameter::Material(id, factor), change(own, &bind.get("targetValue").numbers_or(padded(own))))
}

/// One transform serves every texture of the material.
fn uv_changes(id: MaterialId, material: &Material, scale: [f32; 2], offset: [f32; 2]) -> Vec<(Parameter, [f32; 4])> {
    let mut changes = Vec::new();
    for &slot in TextureSlot::ALL {
        if let Some(texture) = material.texture(slot) {
            changes.push((Parameter::TextureScale(id, slot), change(texture.transform.scale.as_ref(), &scale)));
            changes.push((Parameter::TextureOffset(id, slot), change(texture.transform.offset.as_ref(), &offset)));
        }
    }
    changes
}

fn change(from: &[f32], to: &[f32]) -> [f32; 4] {
    std::array::from_fn(|index| from.get(index).map_or(0.0, |from| to[index] - from))
}
