//! The expressions of a VRM model.
//!
//! They are mixed when one is set, into morph weights and material parameters. The pipeline then holds those as it does
//! morph weights that were set by hand, so a face that does not change costs no mixing.

use rigwork_scene::Parameter;

use super::Animator;
use crate::ExpressionSelector;
use crate::animator_error::{Result, unit_weight};
use crate::reuse::clone_by_field;
use crate::rig::{Expressions, Margin};

#[derive(Debug)]
pub(super) struct ExpressionMix {
    /// By expression, the weight that it was set to. The other fields follow from this.
    pub given: Vec<Option<f32>>,
    /// What the expressions that are set hold, by rising index and by rising parameter.
    pub morph_weights: Vec<(usize, f32)>,
    pub parameters: Vec<(Parameter, [f32; 4])>,
    pub margin: Margin,
}

clone_by_field!(ExpressionMix { given, morph_weights, parameters, margin });

impl ExpressionMix {
    /// `given` has an entry for each of `expressions`.
    pub fn new(given: Vec<Option<f32>>, expressions: &Expressions) -> Self {
        let mut mix = Self { given, morph_weights: Vec::new(), parameters: Vec::new(), margin: Margin::NONE };
        mix.renew(expressions);
        mix
    }

    fn renew(&mut self, expressions: &Expressions) {
        self.morph_weights.clear();
        self.parameters.clear();

        // Each expression adds its effect, at the weight that the others leave it.
        let shown = expressions.avatar.shown_weights(|index| self.given[index].unwrap_or(0.0));
        for ((effect, given), weight) in expressions.effects.iter().zip(&self.given).zip(shown) {
            if given.is_none() {
                continue;
            }
            for &(index, gain) in &effect.morph_weights {
                *entry(&mut self.morph_weights, index, 0.0) += gain * weight;
            }
            for change in &effect.parameters {
                let value = entry(&mut self.parameters, change.parameter, change.rest);
                for (component, gain) in value.iter_mut().zip(change.gain) {
                    *component += gain * weight;
                }
            }
        }

        // Several that move one target can take it past the range that the rig's bounds cover.
        let margins = self.morph_weights.iter().map(|&(_, value)| Margin::of_morph_weight(value));
        self.margin = margins.fold(Margin::NONE, Margin::or);
    }
}

/// The value of `key` in a sorted list, which gains it as `initial` if need be.
pub(super) fn entry<K: Ord + Copy, V>(list: &mut Vec<(K, V)>, key: K, initial: V) -> &mut V {
    let index = list.binary_search_by_key(&key, |&(key, _)| key).unwrap_or_else(|index| {
        list.insert(index, (key, initial));
        index
    });
    &mut list[index].1
}

impl Animator {
    /// Shows one of a VRM model's [expressions](rigwork_scene::Avatar::expressions) at `weight`, from 0 to 1.
    ///
    /// The expressions that are set add up, and suppress each other as the file says. They hold the morph weights, colours
    /// and UV transforms that they use, whatever the clips do and even at a weight of 0, until they are
    /// [cleared](Self::clear_expression). A [morph weight that is set](Self::set_morph_weight) wins over them.
    ///
    /// # Errors
    /// There is no such expression, or the weight is out of range.
    pub fn set_expression<'k>(&mut self, expression: impl Into<ExpressionSelector<'k>>, weight: f32) -> Result<()> {
        self.give_expression(expression.into(), Some(unit_weight(weight)?))
    }

    /// Hands what an expression uses back to the clips, or to the model.
    ///
    /// # Errors
    /// There is no such expression.
    pub fn clear_expression<'k>(&mut self, expression: impl Into<ExpressionSelector<'k>>) -> Result<()> {
        self.give_expression(expression.into(), None)
    }

    /// The weight that an expression was [set](Self::set_expression) to, or zero.
    ///
    /// # Errors
    /// There is no such expression.
    pub fn expression<'k>(&self, expression: impl Into<ExpressionSelector<'k>>) -> Result<f32> {
        let index = self.rig.data.expression(expression.into())?;
        Ok(self.given_expression(index).unwrap_or(0.0))
    }

    #[inline]
    pub(super) fn expression_mix(&self) -> Option<&ExpressionMix> {
        self.addons.as_ref()?.expressions.as_deref()
    }

    fn given_expression(&self, index: usize) -> Option<f32> {
        self.expression_mix()?.given[index]
    }

    fn give_expression(&mut self, selector: ExpressionSelector, weight: Option<f32>) -> Result<()> {
        let index = self.rig.data.expression(selector)?;
        if self.given_expression(index) == weight {
            return Ok(());
        }
        let expressions = self.rig.data.expressions.as_deref().expect("the rig has the expression");
        let unset = || Box::new(ExpressionMix::new(vec![None; expressions.effects.len()], expressions));
        let mix = self.addons.get_or_insert_default().expressions.get_or_insert_with(unset);
        mix.given[index] = weight;
        mix.renew(expressions);
        Ok(())
    }
}
