//! How numbers become bytes: exactly, or rounded for compression.

use std::borrow::Cow;

#[cfg(feature = "compress")]
use super::compress::Quantizer;
use super::elements::{Elements, Meaning, Prepared};
use crate::asset::attribute::{Component, Storage};
use crate::{InfluenceSet, Mesh, Result};

/// The types that hold a number from 0 to 1, narrowest first.
const UNIT_TYPES: [Storage; 2] = [Storage::unit(Component::U8), Storage::unit(Component::U16)];

pub(super) enum Packing {
    Exact,
    #[cfg(feature = "compress")]
    Compressed(Quantizer),
}

#[cfg_attr(not(feature = "compress"), expect(unused_variables))]
impl Packing {
    pub fn is_exact(&self) -> bool {
        matches!(self, Self::Exact)
    }

    /// `levels` are triangle lists over the vertices of `mesh`.
    pub fn prepare<'a>(&self, mesh: &'a Mesh, levels: &[&'a [u32]]) -> Result<Prepared<'a>> {
        match self {
            Self::Exact => {
                let levels = levels.iter().copied().map(Cow::Borrowed).collect();
                Ok(Prepared { geometry: Cow::Borrowed(mesh.geometry()?), levels })
            }
            #[cfg(feature = "compress")]
            Self::Compressed(quantizer) => quantizer.prepare(mesh, levels),
        }
    }

    /// An attribute of the prepared `mesh`.
    pub fn vertices(&self, mesh: &Mesh, meaning: Meaning, values: &[f32], width: usize) -> Result<Elements> {
        Ok(match (self, meaning) {
            (_, Meaning::Other(storage)) => Elements::narrowest(values, width, &[storage]),
            (Self::Exact, Meaning::Uv | Meaning::Color) => Elements::narrowest(values, width, &UNIT_TYPES),
            (Self::Exact, _) => Elements::floats(values, width),
            #[cfg(feature = "compress")]
            (Self::Compressed(quantizer), _) => quantizer.vertices(mesh, meaning, values, width)?,
        })
    }

    /// Morph offsets of the prepared `mesh`, which read as floats.
    pub fn offsets(&self, mesh: &Mesh, meaning: Meaning, values: &[f32], width: usize) -> Elements {
        match self {
            Self::Exact => Elements::floats(values, width),
            #[cfg(feature = "compress")]
            Self::Compressed(quantizer) => quantizer.offsets(mesh, meaning, values, width),
        }
    }

    /// As [`offsets`](Self::offsets), for those that are given for every vertex, and so may be padded.
    pub fn dense_offsets(&self, mesh: &Mesh, meaning: Meaning, values: &[f32], width: usize) -> Elements {
        // Small offsets keep changing sign, which costs least in a single byte.
        let bytes = Storage::unit(Component::I8);
        if !self.is_exact() && meaning == Meaning::Direction && bytes.holds(values) {
            return Elements::rounded(values, width, bytes);
        }
        self.offsets(mesh, meaning, values, width)
    }

    /// The joints and the weights of each set. Each vertex's weights must sum to one.
    pub fn influences(&self, sets: Vec<InfluenceSet>) -> Vec<[Elements; 2]> {
        #[cfg(feature = "compress")]
        let sets = match self {
            // Whoever gives a vertex more than four joints wants small weights to count.
            Self::Compressed(_) if sets.len() == 1 => super::compress::with_weights_in_bytes(sets),
            _ => sets,
        };
        // Integer weights must sum to exactly one.
        let fits = |storage: &Storage| {
            let weights_of = |vertex: usize| sets.iter().flat_map(move |set| set.weights[vertex]);
            let sum = |vertex: usize| weights_of(vertex).map(|weight| (weight * storage.one()).round()).sum::<f32>();
            sets.iter().all(|set| storage.holds(set.weights.as_flattened()))
                && (0..sets.first().map_or(0, |set| set.weights.len())).all(|vertex| sum(vertex) == storage.one())
        };
        let weight_type = UNIT_TYPES.into_iter().find(fits);
        let pack = |set: &InfluenceSet| {
            let joints = set.joints.as_flattened();
            let component = if joints.iter().all(|&joint| joint <= 255) { Component::U8 } else { Component::U16 };
            [
                Elements::integers(joints.iter().copied().map(i64::from), 4, Storage::whole(component)),
                Elements::narrowest(set.weights.as_flattened(), 4, weight_type.as_slice()),
            ]
        };
        sets.iter().map(pack).collect()
    }
}
