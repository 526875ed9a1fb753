//! Rounds, welds and orders a mesh.

use std::borrow::Cow;

use meshoptimizer_rs::codec::encode_filter_oct;

use super::grid::Grid;
use super::{Quantizer, Treatment};
use crate::asset::attribute::{Component, Storage};
use crate::asset::foreign::is_foreign;
use crate::export::elements::{Elements, Filter, Meaning, Prepared};
use crate::process::order::{Renumbering, TriangleOrder, failure, workspace};
use crate::{Geometry, InfluenceSet, Mesh, Result};

/// Colours are stored in bytes, and their morph offsets as finely.
const COLOR_BITS: u32 = 8;

impl Quantizer {
    pub(in crate::export) fn prepare<'a>(&self, mesh: &Mesh, levels: &[&'a [u32]]) -> Result<Prepared<'a>> {
        let treatment = self.treatment(mesh);
        let mut geometry = mesh.geometry()?.clone();
        // A level's triangles would not get the tangents that the reader makes for the original's.
        if treatment.drops_tangents && levels.is_empty() {
            geometry.tangents = Vec::new();
            for target in &mut geometry.morph_targets {
                target.tangents = Vec::new();
            }
        }
        self.round(&mut geometry, treatment);

        // A primitive's extension may count its vertices or triangles.
        if geometry.triangle_count() == 0 || geometry.extras.extensions().any(|(name, _)| is_foreign(name)) {
            return Ok(Prepared {
                geometry: Cow::Owned(geometry),
                levels: levels.iter().copied().map(Cow::from).collect(),
            });
        }
        // Normals that will be stored alike should weld, but are not to be rounded twice.
        let normals = geometry.normals.clone();
        self.grid_for(treatment, Meaning::Direction).round(geometry.normals.as_flattened_mut());
        let order = if treatment.is_blended { TriangleOrder::Kept } else { TriangleOrder::Compression };
        let mut renumbering = Renumbering::new(&geometry, order)?;
        geometry.normals = normals;

        let levels = levels.iter().map(|level| renumbering.add_triangles(level.iter().copied(), order).map(Cow::Owned));
        let levels = levels.collect::<Result<_>>()?;
        Ok(Prepared {
            geometry: Cow::Owned(geometry.gather_triangles(&renumbering.sources, renumbering.indices)),
            levels,
        })
    }

    fn round(&self, geometry: &mut Geometry, treatment: Treatment) {
        let round = |meaning, numbers: &mut [f32]| self.grid_for(treatment, meaning).round(numbers);
        // As a normalised integer of that many bits has.
        let direction_steps = ((1 << (self.settings.normal_bits.max(8) - 1)) - 1) as f32;
        round(Meaning::Position, geometry.positions.as_flattened_mut());
        for uvs in &mut geometry.uv_sets {
            round(Meaning::Uv, uvs.as_flattened_mut());
        }
        for target in &mut geometry.morph_targets {
            round(Meaning::Position, target.positions.as_flattened_mut());
            for number in target.normals.as_flattened_mut().iter_mut().chain(target.tangents.as_flattened_mut()) {
                *number = (*number * direction_steps).round() / direction_steps;
            }
            round(Meaning::Color, target.colors.as_flattened_mut());
            for uvs in &mut target.uv_sets {
                round(Meaning::Uv, uvs.as_flattened_mut());
            }
        }
    }

    fn grid_for(&self, treatment: Treatment, meaning: Meaning) -> Grid {
        match meaning {
            Meaning::Position => treatment.positions,
            Meaning::Uv => treatment.uvs,
            Meaning::Direction => Grid::across(2.0, self.settings.normal_bits),
            Meaning::Color | Meaning::Other(_) => Grid::across(1.0, COLOR_BITS),
        }
    }

    pub(in crate::export) fn vertices(
        &self,
        mesh: &Mesh,
        meaning: Meaning,
        values: &[f32],
        width: usize,
    ) -> Result<Elements> {
        match meaning {
            Meaning::Direction => self.directions(values, width),
            Meaning::Color => Ok(Elements::rounded(values, width, Storage::unit(Component::U8))),
            _ => Ok(self.offsets(mesh, meaning, values, width)),
        }
    }

    pub(in crate::export) fn offsets(&self, mesh: &Mesh, meaning: Meaning, values: &[f32], width: usize) -> Elements {
        match meaning {
            Meaning::Other(_) => Elements::floats(values, width),
            _ => self.grid_for(self.treatment(mesh), meaning).elements(values, width),
        }
    }

    /// Unit vectors as points on an octahedron: Cigolle and others, "A Survey of Efficient Representations for
    /// Independent Unit Vectors", 2014.
    fn directions(&self, values: &[f32], width: usize) -> Result<Elements> {
        let bits = self.settings.normal_bits;
        let storage = Storage::unit(if bits <= 8 { Component::I8 } else { Component::I16 });
        let stride = 4 * storage.component.size();
        let padded = values.chunks_exact(width).flat_map(crate::asset::padded).collect::<Vec<f32>>();
        let bytes = encode_filter_oct(padded.len() / 4, stride, bits, &padded, &mut workspace()).map_err(failure)?;
        Ok(Elements { bytes, stride, storage, width, filter: Some(Filter::Octahedral) })
    }
}

/// The influences with weights that are multiples of 1/255 and still sum to one.
pub(in crate::export) fn with_weights_in_bytes(mut sets: Vec<InfluenceSet>) -> Vec<InfluenceSet> {
    const WHOLE: f32 = 255.0;
    let mut shares: Vec<(u16, f32)> = Vec::new();
    for vertex in 0..sets.first().map_or(0, |set| set.weights.len()) {
        // Heaviest first, so that neighbouring vertices list their joints alike.
        shares.clear();
        shares.extend(sets.iter().flat_map(|set| set.joints[vertex].into_iter().zip(set.weights[vertex])));
        shares.sort_by(|a, b| b.1.total_cmp(&a.1));

        // Rounding the running sum keeps the total, and no weight is off by a whole step.
        let total: f32 = shares.iter().map(|&(_, weight)| weight).sum();
        let mut sum = 0.0;
        let mut given = 0.0;
        for (slot, &(joint, weight)) in shares.iter().enumerate() {
            sum += weight;
            let steps = (sum / total * WHOLE).round() - given;
            given += steps;
            let set = &mut sets[slot / 4];
            set.joints[vertex][slot % 4] = if steps > 0.0 { joint } else { 0 };
            set.weights[vertex][slot % 4] = steps / WHOLE;
        }
    }
    sets
}
