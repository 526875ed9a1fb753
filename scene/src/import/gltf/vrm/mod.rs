//! The VRM extensions to an [`Avatar`]. Their JSON stays in the model's extras too, and that is what export writes.
//!
//! VRM data never stops a load: an entry that names nothing is left out, with a warning.

mod expressions;
mod springs;

use std::sync::Arc;

use glam::Vec3;
use rigwork_json::Value;

use super::{Importer, json_tree};
use crate::{Avatar, NodeId, Result, WarningKind};

/// A JSON value with its pointer. A member that is absent reads as `null`.
#[derive(Clone)]
struct Json<'a> {
    value: &'a Value,
    pointer: String,
}

impl<'a> Json<'a> {
    fn get(&self, key: &str) -> Self {
        Self { value: self.value.get(key).unwrap_or(&Value::Null), pointer: format!("{}/{key}", self.pointer) }
    }

    fn items(&self) -> impl Iterator<Item = Self> + use<'a> {
        let pointer = self.pointer.clone();
        let values = self.value.as_array().unwrap_or_default().iter().enumerate();
        values.map(move |(index, value)| Self { value, pointer: format!("{pointer}/{index}") })
    }

    fn members(&self) -> impl Iterator<Item = (&'a str, Self)> + use<'a> {
        let pointer = self.pointer.clone();
        let members = self.value.as_object().unwrap_or_default().iter();
        members.map(move |(key, value)| (key.as_str(), Self { value, pointer: format!("{pointer}/{key}") }))
    }

    fn text(&self) -> &'a str {
        self.value.as_str().unwrap_or_default()
    }

    fn number_or(&self, default: f32) -> f32 {
        self.value.as_f64().map(|number| number as f32).filter(|number| number.is_finite()).unwrap_or(default)
    }

    fn numbers_or<const N: usize>(&self, mut numbers: [f32; N]) -> [f32; N] {
        for (number, item) in numbers.iter_mut().zip(self.items()) {
            *number = item.number_or(*number);
        }
        numbers
    }

    /// A vector of VRM 0.x, which is written in Unity's space, where Z runs the other way.
    fn unity_vector(&self) -> Vec3 {
        Vec3::from(["x", "y", "z"].map(|axis| self.get(axis).number_or(0.0))) * Vec3::new(1.0, 1.0, -1.0)
    }
}

impl Importer<'_, '_> {
    /// The nodes and materials must have been added.
    pub(super) fn add_avatar(&mut self) -> Result<()> {
        const NAMES: [&str; 4] = ["VRM", "VRMC_vrm", "VRMC_vrm_animation", "VRMC_springBone"];
        let trees = NAMES.map(|name| self.builder.notes.extras.extension(name).map(json_tree));
        if trees.iter().all(Option::is_none) {
            return Ok(());
        }
        let [legacy, character, animation, springs] = std::array::from_fn(|index| {
            trees[index].as_ref().map(|value| Json { value, pointer: format!("/extensions/{}", NAMES[index]) })
        });

        let mut avatar = Avatar::default();
        if let Some(root) = character.or(animation) {
            for (name, bone) in root.get("humanoid").get("humanBones").members() {
                avatar.bones.extend(self.vrm_node(&bone.get("node")).map(|node| (name.to_owned(), node)));
            }
            avatar.expressions = self.expressions(&root.get("expressions"))?;
        } else if let Some(root) = legacy {
            for bone in root.get("humanoid").get("humanBones").items() {
                let name = current_bone_name(bone.get("bone").text());
                avatar.bones.extend(self.vrm_node(&bone.get("node")).map(|node| (name, node)));
            }
            avatar.expressions = self.legacy_expressions(&root.get("blendShapeMaster"))?;
            self.add_legacy_springs(&root.get("secondaryAnimation"), &mut avatar)?;
        }
        if let Some(root) = springs {
            self.add_springs(&root, &mut avatar)?;
        }
        self.builder.notes.avatar = Some(Arc::new(avatar));
        Ok(())
    }

    /// An index into a table of `count` things, each a `what`. VRM 0.x writes -1 for none.
    fn vrm_index(&mut self, item: &Json<'_>, count: usize, what: &str) -> Option<usize> {
        let index = item.value.as_u64().filter(|&index| index < count as u64);
        if index.is_none() && *item.value != Value::Null && item.value.as_i64() != Some(-1) {
            self.warn(WarningKind::Skipped, &item.pointer, format!("VRM data names a {what} that is not there"));
        }
        index.map(|index| index as usize)
    }

    fn vrm_node(&mut self, item: &Json<'_>) -> Option<NodeId> {
        self.vrm_index(item, self.document.nodes.len(), "node").map(NodeId::new)
    }
}

/// VRM 1.0 moved the names of the thumb's bones one toward the wrist.
fn current_bone_name(legacy: &str) -> String {
    legacy.replace("ThumbProximal", "ThumbMetacarpal").replace("ThumbIntermediate", "ThumbProximal")
}
