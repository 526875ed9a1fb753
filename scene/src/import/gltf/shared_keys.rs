//! Keys that the channels of a file have in common, so that each is held once.

use std::sync::Arc;

use rigwork_glb::Document;

use crate::asset::all_finite;
use crate::{ChannelTarget, Property};

#[derive(Clone)]
pub(super) struct Numbers {
    pub all: Arc<[f32]>,
    pub are_finite: bool,
}

impl Numbers {
    pub fn new(numbers: &[f32]) -> Self {
        Self { are_finite: all_finite(numbers), all: numbers.into() }
    }
}

pub(super) struct SharedKeys {
    /// By accessor, those read so far. The channels of a clip mostly share them.
    pub times: Vec<Option<Numbers>>,
    /// By node, those of the latest channel for its translation, rotation and scale.
    values: Vec<[Option<Numbers>; 3]>,
}

impl SharedKeys {
    pub fn new(document: &Document<'_>) -> Self {
        Self { times: vec![None; document.accessors.len()], values: vec![Default::default(); document.nodes.len()] }
    }

    /// Exporters that bake every bone repeat, in each clip, the values of those that stand still.
    pub fn values(&mut self, target: &ChannelTarget, numbers: &[f32]) -> Numbers {
        let latest = match *target {
            ChannelTarget::Node { node, property: Property::Translation } => &mut self.values[node.index()][0],
            ChannelTarget::Node { node, property: Property::Rotation } => &mut self.values[node.index()][1],
            ChannelTarget::Node { node, property: Property::Scale } => &mut self.values[node.index()][2],
            _ => return Numbers::new(numbers),
        };
        let bits = bytemuck::cast_slice::<f32, u32>;
        match latest {
            Some(earlier) if bits(&earlier.all) == bits(numbers) => earlier.clone(),
            _ => latest.insert(Numbers::new(numbers)).clone(),
        }
    }
}
