//! The materials that instances have had values of their own for.

use rigwork_scene::{Material, MaterialFactor, ModelInstance, Parameter};

use super::factors;
use super::material::Materials;
use crate::layouts::{CutoffData, MaterialData};

/// A set of a material's factors.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Factors(u64);

const _: () = assert!(MaterialFactor::ALL.len() <= u64::BITS as usize);

impl Factors {
    pub(super) fn contains(self, factor: MaterialFactor) -> bool {
        self.0 >> factor as u32 & 1 != 0
    }

    fn insert(&mut self, factor: MaterialFactor) {
        self.0 |= 1 << factor as u32;
    }
}

pub(crate) struct Varied {
    /// Those that instances have varied. A layer is shaded if any of its factors is here, whatever their values.
    pub(super) factors: Factors,
    /// The model's material, and a copy that takes one instance's values at a time.
    plain: Material,
    scratch: Material,
    /// How much of its data the shaders read.
    length: usize,
}

impl Varied {
    pub(super) fn follow(&mut self, material: &Material, length: usize) {
        if self.plain != *material {
            self.plain.clone_from(material);
            self.scratch.clone_from(material);
        }
        self.length = length;
    }
}

impl Materials {
    /// Makes the materials that `instance` has values for varied ones, from the next update on.
    pub(crate) fn note_varied(&mut self, instance: &ModelInstance) {
        for (parameter, _) in instance.parameters() {
            let Some(rank) = parameter.material().and_then(|id| self.ranks.get_mut(id.index())) else { continue };
            let rank = *rank.get_or_insert_with(|| {
                let blank = || Material::new("");
                self.varied.push(Varied { factors: Factors::default(), plain: blank(), scratch: blank(), length: 0 });
                self.is_stale = true;
                self.varied.len() - 1
            });
            let factors = &mut self.varied[rank].factors;
            if let Parameter::Material(_, factor) = parameter
                && !factors.contains(factor)
            {
                factors.insert(factor);
                self.is_stale = true;
            }
        }
    }

    /// Writes each varied material with the instance's values, a whole [`MaterialData`] apart. Returns their number.
    pub(crate) fn write_copies(&mut self, instance: Option<&ModelInstance>, copies: &mut [u8]) -> usize {
        // Apply the instance's values to the scratch copies.
        let rank_of = |parameter: Parameter| *self.ranks.get(parameter.material()?.index())?;
        let values = instance.into_iter().flat_map(ModelInstance::parameters);
        let values = values.filter_map(|(parameter, value)| Some((rank_of(parameter)?, parameter, value)));
        for (rank, parameter, value) in values.clone() {
            self.varied[rank].scratch.apply(parameter, value);
        }

        // Write those.
        for (varied, bytes) in self.varied.iter().zip(copies.chunks_exact_mut(size_of::<MaterialData>())) {
            // The cutoffs of the mip levels are always read from the model's material.
            let data = factors::material_data(&varied.scratch, CutoffData::default());
            bytes[..varied.length].copy_from_slice(&bytemuck::bytes_of(&data)[..varied.length]);
        }

        // Undo the values, which is cheaper than copying each material again.
        for (rank, parameter, _) in values {
            let Varied { plain, scratch, .. } = &mut self.varied[rank];
            scratch.apply(parameter, plain.parameter(parameter).unwrap_or_default());
        }
        self.varied.len()
    }
}
