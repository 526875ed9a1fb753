//! Morph weights by name.

use rigwork_scene::ModelInstance;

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
        let (morph, weight) = (self.rig.morph(morph.into())?, finite("a morph weight", weight)?);
        let weights = &mut self.advanced_mut().morph_weights;
        match weights.binary_search_by_key(&morph, |&(morph, _)| morph) {
            Ok(index) => weights[index].1 = weight,
            Err(index) => weights.insert(index, (morph, weight)),
        }
        Ok(())
    }

    /// Hands a morph target back to the clips, or to its default weight.
    pub fn clear_morph_weight<'k>(&mut self, morph: impl Into<MorphSelector<'k>>) -> Result<()> {
        let morph = self.rig.morph(morph.into())?;
        for advanced in self.advanced.iter_mut() {
            advanced.morph_weights.retain(|&(held, _)| held != morph);
        }
        Ok(())
    }

    /// The morph weights that were set by hand, placed as in the rig, with their values.
    #[inline]
    pub(crate) fn held_weights(&self) -> impl Iterator<Item = (usize, f32)> {
        let held = self.advanced.as_ref().map_or(&[][..], |advanced| &advanced.morph_weights);
        held.iter()
            .flat_map(|&(morph, value)| self.rig.data.morphs.weights[morph].iter().map(move |&weight| (weight, value)))
    }
}
