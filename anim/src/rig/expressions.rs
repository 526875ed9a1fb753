//! A VRM model's expressions, with what each one moves found in the rig.

use rigwork_scene::{Assets, Avatar, Expression, Nodes, Parameter};

use super::RigData;
use crate::animator_error::Result;
use crate::{AnimatorError, ExpressionSelector};

#[derive(Debug)]
pub(crate) struct Expressions {
    /// Knows how they suppress each other.
    pub avatar: Avatar,
    /// One for each expression of the avatar.
    pub effects: Vec<Effect>,
}

/// What one expression does at full weight.
#[derive(Debug)]
pub(crate) struct Effect {
    /// Indices of the rig's morph weights, and what each gains.
    pub morph_weights: Vec<(usize, f32)>,
    pub parameters: Vec<ParameterChange>,
}

#[derive(Debug)]
pub(crate) struct ParameterChange {
    pub parameter: Parameter,
    /// The model's own value.
    pub rest: [f32; 4],
    pub gain: [f32; 4],
}

impl Expressions {
    /// `None` if the avatar has none. What the model has lost since it was loaded is left out.
    pub fn new(avatar: &Avatar, nodes: &Nodes, assets: &Assets) -> Option<Self> {
        let effect = |expression: &Expression| {
            let morph_weights = expression.morph_gains().filter_map(|(node, target, gain)| {
                let index = nodes.get(node).ok()?.morph_weight_range().nth(target)?;
                Some((index, gain))
            });
            let parameters = expression.parameter_gains().iter().filter_map(|&(parameter, gain)| {
                Some(ParameterChange { parameter, rest: assets.parameter(parameter)?, gain })
            });
            Effect { morph_weights: morph_weights.collect(), parameters: parameters.collect() }
        };
        let effects: Vec<_> = avatar.expressions().iter().map(effect).collect();
        (!effects.is_empty()).then(|| Self { avatar: avatar.clone(), effects })
    }

    pub fn change_parameters(&self) -> bool {
        self.effects.iter().any(|effect| !effect.parameters.is_empty())
    }
}

impl RigData {
    pub fn expression_names(&self) -> impl Iterator<Item = &str> {
        self.expressions.iter().flat_map(|own| own.avatar.expressions()).map(Expression::name)
    }

    /// The index of an expression.
    pub fn expression(&self, selector: ExpressionSelector) -> Result<usize> {
        let exists = |index| self.expression_names().nth(index).is_some();
        let find = |name: &str| self.expression_names().position(|other| other == name);
        let unknown = || AnimatorError::not_found("expression", selector, self.expression_names().enumerate());
        selector.index(exists, find).ok_or_else(unknown)
    }
}
