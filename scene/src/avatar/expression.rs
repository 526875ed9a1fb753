//! Expressions: named mixes of morph weights, colours and UV offsets, combined as `VRMC_vrm` 1.0 specifies.

use super::Avatar;
use crate::error::ensure;
use crate::{Error, ModelInstance, NodeId, Parameter, Result};

/// For each area of the face that a game drives by itself, the member that suppresses it, and its expressions.
pub(crate) const FACE_AREAS: [(&str, &[&str]); 3] = [
    ("overrideMouth", &["aa", "ih", "ou", "ee", "oh"]),
    ("overrideBlink", &["blink", "blinkLeft", "blinkRight"]),
    ("overrideLookAt", &["lookUp", "lookDown", "lookLeft", "lookRight"]),
];

/// A face that an [`Avatar`] can make.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Expression {
    pub(crate) name: String,
    pub(crate) driver: Option<NodeId>,
    pub(crate) morphs: Vec<MorphShare>,
    /// What each parameter gains at full weight.
    pub(crate) changes: Vec<(Parameter, [f32; 4])>,
    /// Whether it is only ever on or off.
    pub(crate) is_binary: bool,
    /// What it does to each of [`FACE_AREAS`].
    pub(crate) suppressions: [Suppression; 3],
}

/// The weight of one morph target at an expression's full weight.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct MorphShare {
    pub node: NodeId,
    pub target: usize,
    pub weight: f32,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[cfg_attr(not(feature = "gltf"), expect(dead_code))]
pub(crate) enum Suppression {
    #[default]
    None,
    /// In full, as soon as the expression shows at all.
    Block,
    /// By the expression's weight.
    Blend,
}

impl Expression {
    /// A VRM 1.0 preset, such as `happy`, `aa` or `blinkLeft`, or the author's own name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// In a VRMA file, the node whose X translation is the expression's weight.
    pub fn driver(&self) -> Option<NodeId> {
        self.driver
    }

    fn area(&self) -> Option<usize> {
        FACE_AREAS.iter().position(|(_, names)| names.contains(&self.name.as_str()))
    }

    /// For `rigwork-anim`: a node, the index of one of its morph targets, and what that gains at full weight.
    #[doc(hidden)]
    pub fn morph_gains(&self) -> impl Iterator<Item = (NodeId, usize, f32)> {
        self.morphs.iter().map(|share| (share.node, share.target, share.weight))
    }

    /// For `rigwork-anim`: what each parameter gains at full weight.
    #[doc(hidden)]
    pub fn parameter_gains(&self) -> &[(Parameter, [f32; 4])] {
        &self.changes
    }

    /// The weight that it asks for, before others suppress it.
    fn own_weight(&self, given: f32) -> f32 {
        if self.is_binary { f32::from(given > 0.5) } else { given.clamp(0.0, 1.0) }
    }
}

impl Avatar {
    /// Gives `instance` the face that `weights` mix, each an expression's name and a weight from 0 to 1. Expressions
    /// that are not named have no weight. It sets the morph weights, colours and UV transforms that any expression
    /// uses.
    ///
    /// These are edits to the instance. An animator's `set_expression` plays over its clips, and is saved with it.
    ///
    /// # Errors
    /// There is no such expression, a weight is not finite, or the instance is of another model.
    pub fn express(&self, instance: &mut ModelInstance, weights: &[(&str, f32)]) -> Result<()> {
        for (name, weight) in weights {
            ensure!(weight.is_finite(), "the weight of expression {name:?} is not finite");
            if self.expressions.iter().all(|expression| expression.name != *name) {
                return Err(Error::not_found(format_args!("expression {name:?}")));
            }
        }
        self.express_morphs(instance, weights)?;

        // Start from the model's values, and add each expression's share of its change.
        for (parameter, _) in self.expressions.iter().flat_map(|expression| &expression.changes) {
            instance.clear_parameter(*parameter);
        }
        for (expression, weight) in self.shown(weights).filter(|(_, weight)| *weight > 0.0) {
            for &(parameter, change) in &expression.changes {
                let before = instance.parameter(parameter).unwrap_or_default();
                let value: [f32; 4] = std::array::from_fn(|index| before[index] + change[index] * weight);
                instance.set_parameter(parameter, &value[..parameter.width()])?;
            }
        }
        Ok(())
    }

    fn express_morphs(&self, instance: &mut ModelInstance, weights: &[(&str, f32)]) -> Result<()> {
        let mut nodes = instance.nodes_mut();
        for (node, target, _) in self.morph_shares(&[]) {
            if let Some(weight) = nodes.node_morph_weights_mut(node)?.get_mut(target) {
                *weight = 0.0;
            }
        }
        for (node, target, share) in self.morph_shares(weights) {
            if let Some(weight) = nodes.node_morph_weights_mut(node)?.get_mut(target) {
                *weight += share;
            }
        }
        Ok(())
    }

    /// What every expression adds to the morph weights under `weights`: a node, the index of one of its targets, and a
    /// share that may be zero. A target's weight is the sum of its shares. Unknown names are passed over.
    #[doc(hidden)]
    pub fn morph_shares(&self, weights: &[(&str, f32)]) -> impl Iterator<Item = (NodeId, usize, f32)> {
        self.shown(weights).flat_map(|(expression, weight)| {
            expression.morphs.iter().map(move |share| (share.node, share.target, share.weight * weight))
        })
    }

    /// Each expression with the weight that is left to it. Of several weights for one name, the last counts.
    fn shown(&self, weights: &[(&str, f32)]) -> impl Iterator<Item = (&Expression, f32)> {
        let given = move |index: usize| {
            let named = weights.iter().rfind(|(name, _)| *name == self.expressions[index].name);
            named.map_or(0.0, |&(_, weight)| weight)
        };
        self.expressions.iter().zip(self.shown_weights(given))
    }

    /// For `rigwork-anim` too: the weight that is left to each expression once the others have suppressed its area, from
    /// the weight that is `given` to the expression at an index.
    #[doc(hidden)]
    pub fn shown_weights(&self, given: impl Fn(usize) -> f32) -> impl Iterator<Item = f32> {
        // Add up how much of each area is suppressed. No expression suppresses its own.
        let mut suppressed = [0.0_f32; FACE_AREAS.len()];
        for (index, expression) in self.expressions.iter().enumerate() {
            let weight = expression.own_weight(given(index));
            if weight == 0.0 {
                continue;
            }
            for area in (0..FACE_AREAS.len()).filter(|&area| Some(area) != expression.area()) {
                suppressed[area] += match expression.suppressions[area] {
                    Suppression::None => 0.0,
                    Suppression::Block => f32::from(weight > 0.0),
                    Suppression::Blend => weight,
                };
            }
        }
        // One that is only on or off gives way to any suppression at all.
        self.expressions.iter().enumerate().map(move |(index, expression)| {
            let weight = expression.own_weight(given(index));
            if weight == 0.0 {
                return weight;
            }
            let lost = expression.area().map_or(0.0, |area| suppressed[area].min(1.0));
            let kept = if expression.is_binary { f32::from(lost == 0.0) } else { 1.0 - lost };
            weight * kept
        })
    }
}
