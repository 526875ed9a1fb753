//! Which material an instance draws each part with.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::{DrawPart, Error, MaterialId, ModelInstance, Result, VariantId};

/// An instance's variant and slot overrides. Instances with equal choices and topology use the same materials.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct MaterialChoice {
    variant: Option<VariantId>,
    slots: BTreeMap<MaterialId, MaterialId>,
}

impl ModelInstance {
    /// Draws the parts in `slot` with another of the model's materials, or with the default again for `None`.
    /// Instances with the same override still share their draws.
    ///
    /// # Errors
    /// When the model lacks either material.
    pub fn set_material(&mut self, slot: MaterialId, material: Option<MaterialId>) -> Result<()> {
        let count = self.assets().materials.len();
        if let Some(unknown) = material.into_iter().chain([slot]).find(|id| id.index() >= count) {
            return Err(Error::not_found(unknown));
        }
        self.choose_materials(|choice| {
            match material {
                Some(material) => choice.slots.insert(slot, material),
                None => choice.slots.remove(&slot),
            };
        });
        Ok(())
    }

    /// The material in `slot`: its override, or else its default.
    pub fn material(&self, slot: MaterialId) -> MaterialId {
        self.material_choice().and_then(|choice| choice.slots.get(&slot).copied()).unwrap_or(slot)
    }

    /// The chosen material variant.
    pub fn variant(&self) -> Option<VariantId> {
        self.material_choice()?.variant
    }

    /// Chooses a material variant, or none.
    ///
    /// # Errors
    /// When the model has no such variant.
    pub fn set_variant(&mut self, variant: Option<VariantId>) -> Result<()> {
        if let Some(unknown) = variant.filter(|id| id.index() >= self.assets().variants.len()) {
            return Err(Error::not_found(unknown));
        }
        self.choose_materials(|choice| choice.variant = variant);
        Ok(())
    }

    /// The material that `part` is drawn with. The variant picks the slot, and the slot's override then applies.
    pub fn material_of(&self, part: &DrawPart) -> MaterialId {
        let slot_under = |variant| self.nodes.get(part.node).ok()?.parts().get(part.part)?.material_under(variant);
        self.material(self.variant().and_then(slot_under).unwrap_or(part.material))
    }

    /// `None` when it draws every part with its default material.
    #[inline]
    pub(crate) fn material_choice(&self) -> Option<&Arc<MaterialChoice>> {
        self.overrides.as_ref()?.materials.as_ref()
    }

    fn choose_materials(&mut self, change: impl FnOnce(&mut MaterialChoice)) {
        let materials = &mut self.overrides_mut().materials;
        let choice = Arc::make_mut(materials.get_or_insert_default());
        change(choice);
        if *choice == MaterialChoice::default() {
            *materials = None;
        }
    }
}
