//! Animation keys as authored.

use std::sync::Arc;

use super::all_finite;
use crate::error::ensure;
use crate::{Extras, NodeId, Result};

/// A named animation. It starts at time zero and holds each channel's first key until that key's time.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct Clip {
    /// Need not be unique. A model calls an unnamed clip "Animation 0" and so on, by its index.
    pub name: String,
    /// The animated properties.
    pub channels: Vec<Channel>,
    /// Application data.
    pub extras: Extras,
}

impl Clip {
    /// A clip of these channels.
    pub fn new(name: impl Into<String>, channels: Vec<Channel>) -> Self {
        Self { name: name.into(), channels, extras: Extras::default() }
    }

    /// The time of the last key, in seconds.
    pub fn duration(&self) -> f32 {
        self.channels.iter().filter_map(|channel| channel.times.last().copied()).fold(0.0, f32::max)
    }

    pub(crate) fn validate(&self, node_count: usize) -> Result<()> {
        for (index, channel) in self.channels.iter().enumerate() {
            // Neighbouring channels mostly share their times.
            let knows_times =
                self.channels[..index].last().is_some_and(|last| Arc::ptr_eq(&last.times, &channel.times));
            channel
                .validate(node_count, knows_times)
                .map_err(|error| crate::Error::invalid(format!("channel {index} {}", error.message())))?;
        }
        Ok(())
    }
}

/// The keys of one property.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Channel {
    /// What it drives.
    pub target: ChannelTarget,
    /// How it moves between keys.
    pub interpolation: Interpolation,
    /// Seconds, never decreasing; one at least. Channels may share them.
    pub times: Arc<[f32]>,
    /// [`width`](Self::width) numbers a key. A cubic key has three such groups: in-tangent, value, out-tangent.
    /// Channels may share these too.
    pub values: Arc<[f32]>,
    /// Application data.
    pub extras: Extras,
}

impl Channel {
    /// A channel that drives a node's `property`.
    pub fn new(
        node: NodeId,
        property: Property,
        interpolation: Interpolation,
        times: impl Into<Arc<[f32]>>,
        values: impl Into<Arc<[f32]>>,
    ) -> Self {
        let target = ChannelTarget::Node { node, property };
        Self { target, interpolation, times: times.into(), values: values.into(), extras: Extras::default() }
    }

    /// The numbers in one value: 3 for a translation or scale, 4 for a rotation, one for each morph weight.
    pub fn width(&self) -> usize {
        self.values.len().checked_div(self.times.len() * self.groups_per_key()).unwrap_or(0)
    }

    fn groups_per_key(&self) -> usize {
        if self.interpolation == Interpolation::CubicSpline { 3 } else { 1 }
    }

    fn validate(&self, node_count: usize, knows_times: bool) -> Result<()> {
        let keys = self.times.len();
        ensure!(keys > 0, "has no keys");
        // NaN is in order with nothing, so times that are in order are finite if their ends are.
        let are_usable = || self.times.is_sorted() && self.times[0].is_finite() && self.times[keys - 1].is_finite();
        ensure!(knows_times || are_usable(), "has times that go backwards or are not finite");
        ensure!(all_finite(&self.values), "has a value that is not finite");
        let width = match self.target {
            ChannelTarget::Node { property: Property::Translation | Property::Scale, .. } => 3,
            ChannelTarget::Node { property: Property::Rotation, .. } => 4,
            _ => self.width().max(1),
        };
        let given = self.values.len();
        let needed = keys * self.groups_per_key() * width;
        ensure!(given == needed, "has {given} numbers for {keys} keys, and needs {needed}");
        if let ChannelTarget::Node { node, .. } = self.target {
            ensure!(node.index() < node_count, "drives {node}, but there are {node_count} nodes");
        }
        Ok(())
    }
}

/// What a channel drives.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum ChannelTarget {
    /// A property of a node. The channel does nothing where that node was removed.
    Node {
        /// The node.
        node: NodeId,
        /// Its property.
        property: Property,
    },
    /// Any other property, as a `KHR_animation_pointer` JSON pointer whose indices are this model's ids.
    /// It is played if it names a [`PointerTarget`](crate::PointerTarget) that the model has.
    Pointer(String),
}

/// An animated property of a node.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Property {
    /// `x, y, z`.
    Translation,
    /// A quaternion, `x, y, z, w`.
    Rotation,
    /// `x, y, z`.
    Scale,
    /// One weight for each morph target.
    MorphWeights,
}

/// How a value moves between keys.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub enum Interpolation {
    /// Holds each key until the next.
    Step,
    /// In a straight line; rotations take the short arc at a steady speed.
    #[default]
    Linear,
    /// Along a Hermite spline.
    CubicSpline,
}

impl Interpolation {
    /// Among the groups of numbers in a channel, the first that is a value and the step to the next. A cubic key's
    /// value lies between its two tangents.
    pub(crate) fn first_value_and_step(self) -> (usize, usize) {
        if self == Self::CubicSpline { (1, 3) } else { (0, 1) }
    }
}
