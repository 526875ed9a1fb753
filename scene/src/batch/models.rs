//! The models that a frame draws.
//!
//! Each is listed once a frame, with a snapshot of its assets. What takes a search of its materials and clips is
//! remembered from frame to frame, under the stamp of those assets.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Phase;
use crate::{AlphaMode, Assets, ChannelTarget, Clip, InstanceId, MaterialId, Property, Stamp, Visibility};

/// A model that was not drawn for this many frames is forgotten.
const MEMORY_FRAMES: u64 = 1024;

/// A model that a frame draws.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct DrawnModel {
    /// Its [`key`](crate::Model::key).
    pub key: Stamp,
    /// Its assets, as they were when the frame began.
    pub assets: Arc<Assets>,
    /// One of its instances.
    pub instance: InstanceId,
    pub(super) traits: Traits,
}

impl DrawnModel {
    /// The phase that draws a material, and whether it dithers between levels.
    #[inline]
    pub(super) fn phase_and_dither(&self, material: MaterialId) -> (Phase, bool) {
        // Most models have neither kind, and then the material need not come from memory.
        if !(self.traits.blends || self.traits.masks || self.traits.dithers) {
            return (Phase::Opaque, false);
        }
        let material = &self.assets.materials()[material.index()];
        let phase = match material.alpha_mode {
            AlphaMode::Blend => Phase::Blended,
            AlphaMode::Mask { .. } => Phase::Masked,
            _ => Phase::Opaque,
        };
        (phase, material.lod_dither)
    }
}

/// What about a model makes batching take a slower way.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Traits {
    pub dithers: bool,
    pub blends: bool,
    pub masks: bool,
    /// Whether a clip can turn a part inside out.
    pub clips_mirror: bool,
    /// Whether a material has a shader of the caller's, which may ask a record where its pose is.
    pub has_shaders: bool,
}

/// What is remembered of a model between frames.
#[derive(Debug, Default)]
struct Known {
    frame: u64,
    /// In that frame's list.
    index: u32,
    /// Of the assets that `traits` hold for.
    stamp: Option<Stamp>,
    /// Clips are only ever added, so each is looked at once.
    clips_seen: usize,
    traits: Traits,
}

impl Known {
    fn study(&mut self, assets: &Assets) {
        if self.stamp.replace(assets.stamp()) != Some(assets.stamp()) {
            self.traits.dithers = assets.materials().iter().any(|material| material.lod_dither);
            self.traits.blends = assets.materials().iter().any(|material| material.alpha_mode == AlphaMode::Blend);
            self.traits.masks =
                assets.materials().iter().any(|material| matches!(material.alpha_mode, AlphaMode::Mask { .. }));
            self.traits.has_shaders = assets.materials().iter().any(|material| material.shader.is_some());
            self.traits.clips_mirror |= assets.clips().iter().skip(self.clips_seen).any(mirrors);
            self.clips_seen = assets.clips().len();
        }
    }
}

/// A shape that the frame draws.
#[derive(Debug, Clone, Copy)]
pub(super) struct DrawnShape {
    /// An index into the drawn models.
    pub model: u32,
    /// The slot of one of its instances.
    pub example: u32,
}

#[derive(Debug, Default)]
pub(super) struct Models {
    drawn: Vec<DrawnModel>,
    by_shape: Vec<Option<DrawnShape>>,
    known: FxHashMap<Stamp, Known>,
    frame: u64,
}

impl Models {
    pub fn begin_frame(&mut self, shape_count: usize) {
        self.drawn.clear();
        self.by_shape.clear();
        self.by_shape.resize(shape_count, None);
        self.frame += 1;
        if self.frame.is_multiple_of(MEMORY_FRAMES) {
            self.known.retain(|_, known| known.frame + MEMORY_FRAMES >= self.frame);
        }
    }

    pub fn end_frame(&mut self) {
        self.drawn.clear();
    }

    pub fn swap_drawn(&mut self, other: &mut Vec<DrawnModel>) {
        std::mem::swap(&mut self.drawn, other);
    }

    pub fn drawn(&self) -> &[DrawnModel] {
        &self.drawn
    }

    /// Notes that the frame draws the shape with this number, which the instance in `slot` has.
    #[inline]
    pub fn note_shape(&mut self, visibility: &Visibility, shape: usize, slot: usize) -> DrawnShape {
        *self.by_shape[shape].get_or_insert_with(|| {
            let instance = visibility.scene.instance_at(slot);
            let known = self.known.entry(instance.model_key()).or_default();

            // The model's first shape in this frame lists it.
            if known.frame != self.frame {
                let assets = instance.assets();
                known.study(&assets);
                known.frame = self.frame;
                known.index = self.drawn.len() as u32;
                let id = visibility.scene.id_at(slot);
                self.drawn.push(DrawnModel { key: instance.model_key(), assets, instance: id, traits: known.traits });
            }
            DrawnShape { model: known.index, example: slot as u32 }
        })
    }
}

/// Whether the clip has a scale key with a negative component.
fn mirrors(clip: &Clip) -> bool {
    let mut scales = clip
        .channels
        .iter()
        .filter(|channel| matches!(channel.target, ChannelTarget::Node { property: Property::Scale, .. }));
    scales.any(|channel| {
        let (first, step) = channel.interpolation.first_value_and_step();
        channel.values.chunks(3).skip(first).step_by(step).flatten().any(|&value| value < 0.0)
    })
}
