//! Drops and rounds the keys of a node's channel.

use meshoptimizer_rs::codec::encode_filter_quat;

use super::Quantizer;
use super::grid::Grid;
use crate::asset::attribute::{Component, Storage};
use crate::export::elements::{Elements, Filter};
use crate::export::keys::Keys;
use crate::process::keys::Curve;
use crate::process::order::{failure, workspace};
use crate::{Interpolation, NodeRef, Property, Result};

/// A bone's translation adds to those of all its ancestors, so it gets this many more bits than a position.
const MORE_TRANSLATION_BITS: u32 = 2;
/// A target may move a vertex by the model's whole size, so a weight has to be nearly as fine as a position.
const WEIGHT_BITS: u32 = 12;
// About what it costs for a channel to have times of its own.
const BYTES_AN_ACCESSOR: usize = 120;
const BYTES_A_TIME: usize = 3;

impl Quantizer {
    /// Drops the keys that interpolation reproduces, if that saves more than it costs. A channel that never moves gets
    /// one key, at `end`. Returns whether it then only repeats the node's rest pose.
    pub(in crate::export) fn thin(&self, keys: &mut Keys, node: NodeRef<'_>, property: Property, end: f32) -> bool {
        if keys.interpolation == Interpolation::CubicSpline {
            return false;
        }
        let tolerance = self.key_grid(keys, node, property).step() / 2.0;
        let is_step = keys.interpolation == Interpolation::Step;
        let curve =
            Curve { times: &keys.times, values: &keys.values, is_step, is_rotation: property == Property::Rotation };
        let stays_near =
            |value: &[f32]| (0..keys.times.len()).all(|key| curve.distance(curve.value(key), value) <= tolerance);

        let rest = node.transform();
        let is_at_rest = stays_near(match property {
            Property::Translation => rest.translation.as_ref(),
            Property::Rotation => rest.rotation.as_ref(),
            Property::Scale => rest.scale.as_ref(),
            Property::MorphWeights => node.morph_weights(),
        });
        if is_at_rest || stays_near(curve.value(0)) {
            keys.values.truncate(keys.width);
            keys.times = vec![end];
            keys.interpolation = Interpolation::Linear;
            return is_at_rest;
        }

        let kept = curve.needed_keys(tolerance);
        if (keys.times.len() - kept.len()) * keys.width > BYTES_AN_ACCESSOR + BYTES_A_TIME * kept.len() {
            let values = kept.iter().flat_map(|&key| curve.value(key)).copied().collect();
            keys.times = kept.iter().map(|&key| keys.times[key]).collect();
            keys.values = values;
        }
        false
    }

    pub(in crate::export) fn key_values(&self, keys: &Keys, node: NodeRef<'_>, property: Property) -> Result<Elements> {
        if property == Property::Rotation && keys.interpolation != Interpolation::CubicSpline {
            let storage = Storage::unit(Component::I16);
            let stride = size_of::<[i16; 4]>();
            let bytes =
                encode_filter_quat(keys.times.len(), stride, self.rotation_bits(), &keys.values, &mut workspace());
            return Ok(Elements {
                bytes: bytes.map_err(failure)?,
                stride,
                storage,
                width: 4,
                filter: Some(Filter::Quaternion),
            });
        }
        let width = if property == Property::MorphWeights { 1 } else { keys.width };
        Ok(self.key_grid(keys, node, property).elements(&keys.values, width))
    }

    fn rotation_bits(&self) -> u32 {
        self.settings.rotation_bits + self.more_key_bits
    }

    fn key_grid(&self, keys: &Keys, node: NodeRef<'_>, property: Property) -> Grid {
        let bits = self.settings.position_bits + MORE_TRANSLATION_BITS + self.more_key_bits;
        let largest = keys.values.iter().fold(0.0, |most: f32, value| most.max(value.abs()));
        match property {
            // A file of clips alone has no size to go by.
            Property::Translation if !self.reaches[node.id().index()].is_normal() => Grid::across(largest, bits),
            Property::Translation => Grid::across(self.reaches[node.id().index()], bits),
            Property::Scale => Grid::across(largest, bits - 1),
            Property::Rotation => Grid::across(1.0, self.rotation_bits() - 1),
            Property::MorphWeights => Grid::across(1.0, WEIGHT_BITS),
        }
    }
}
