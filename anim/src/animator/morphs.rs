//! Morph weights by name.

use rigwork_scene::ModelInstance;

use super::expressions::entry;
use super::{Animator, Wanted, Workspace};
use crate::MorphSelector;
use crate::animator_error::{Result, finite};

impl Animator {
    /// A morph target's weight in the current pose, whether a clip or the caller set it. Of several meshes that share
    /// the name, it is the first one's.
    ///
    /// # Errors
    /// The instance is of another model.
    pub fn morph_weight<'k>(&self, morph: impl Into<MorphSelector<'k>>, instance: &ModelInstance) -> Result<f32> {
        let weight = self.rig.data.morphs.weights[self.rig.morph(morph.into())?][0];
        Workspace::pose_one(self, instance, Wanted::MorphWeights, |block, _| {
            Ok(block.morph_weights(0, &self.rig.skeleton().data)[weight])
        })
    }

    /// Holds a morph target at `weight` on every mesh that has its name, whatever the clips do.
    pub fn set_morph_weight<'k>(&mut self, morph: impl Into<MorphSelector<'k>>, weight: f32) -> Result<()> {
        let morph = self.rig.morph(morph.into())?;
        let weight = finite("a morph weight", weight)?;
        *entry(&mut self.addons_mut().morph_weights, morph, weight) = weight;
        Ok(())
    }

    /// Hands a morph target back to the clips, or to its default weight.
    pub fn clear_morph_weight<'k>(&mut self, morph: impl Into<MorphSelector<'k>>) -> Result<()> {
        let morph = self.rig.morph(morph.into())?;
        if let Some(addons) = self.addons.as_deref_mut() {
            addons.morph_weights.retain(|&(held, _)| held != morph);
        }
        Ok(())
    }

    /// Calls `visit` with the index in the rig and the value of each morph weight that is held: by expressions, and then
    /// by hand. Of two values for one weight, the later counts.
    #[inline]
    pub(super) fn visit_held_weights(&self, mut visit: impl FnMut(usize, f32)) {
        let Some(addons) = self.addons.as_deref() else { return };
        if let Some(mix) = &addons.expressions {
            for &(index, value) in &mix.morph_weights {
                visit(index, value);
            }
        }
        for &(morph, value) in &addons.morph_weights {
            for &index in &self.rig.data.morphs.weights[morph] {
                visit(index, value);
            }
        }
    }
}
