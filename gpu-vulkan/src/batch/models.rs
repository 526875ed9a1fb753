//! The models that a frame draws.

use std::sync::Arc;

use rigwork_scene::{AlphaMode, Assets, ChannelTarget, Clip, Interpolation, ModelInstance, Property, Stamp};
use rustc_hash::FxHashMap;

/// A model that the frame draws.
#[derive(Debug)]
pub struct FrameModel {
    /// Its [`key`](rigwork_scene::Model::key).
    pub key: Stamp,
    /// Its assets, as they were when the frame began.
    pub assets: Arc<Assets>,
    /// The scene index of one of its instances.
    pub instance: u32,
    pub(super) dithers: bool,
    pub(super) blends: bool,
    /// Whether a clip can turn a part inside out.
    pub(super) clips_mirror: bool,
}

/// What is remembered of a model between frames.
#[derive(Debug, Default)]
struct Known {
    frame: u64,
    /// Its place in that frame's list.
    index: u32,
    /// Clips are only ever added, so each is looked at once.
    clips_seen: usize,
    clips_mirror: bool,
}

#[derive(Debug, Default)]
pub(super) struct Models {
    pub(super) used: Vec<FrameModel>,
    known: FxHashMap<Stamp, Known>,
    frame: u64,
}

/// A model that was not drawn for this many frames is forgotten.
const MEMORY_FRAMES: u64 = 1024;

impl Models {
    pub(super) fn begin_frame(&mut self) {
        self.used.clear();
        self.frame += 1;
        if self.frame.is_multiple_of(MEMORY_FRAMES) {
            self.known.retain(|_, known| known.frame + MEMORY_FRAMES >= self.frame);
        }
    }

    pub(super) fn end_frame(&mut self) {
        self.used.clear();
    }

    /// The place of the instance's model in `used`.
    pub(super) fn index_of(&mut self, instance: &ModelInstance, scene_index: u32) -> u32 {
        let known = self.known.entry(instance.model_key()).or_default();
        if known.frame != self.frame {
            let assets = instance.assets();
            known.clips_mirror |= assets.clips().iter().skip(known.clips_seen).any(mirrors);
            (known.frame, known.index, known.clips_seen) = (self.frame, self.used.len() as u32, assets.clips().len());
            self.used.push(FrameModel {
                key: instance.model_key(),
                instance: scene_index,
                dithers: assets.materials().iter().any(|material| material.lod_dither),
                blends: assets.materials().iter().any(|material| material.alpha_mode == AlphaMode::Blend),
                clips_mirror: known.clips_mirror,
                assets,
            });
        }
        known.index
    }
}

/// Whether the clip has a scale key with a negative component.
fn mirrors(clip: &Clip) -> bool {
    let scales = clip
        .channels
        .iter()
        .filter(|channel| matches!(channel.target, ChannelTarget::Node { property: Property::Scale, .. }));
    scales.into_iter().any(|channel| {
        // A cubic key's value lies between its two tangents.
        let (skip, step) = if channel.interpolation == Interpolation::CubicSpline { (1, 3) } else { (0, 1) };
        channel.values.chunks(3).skip(skip).step_by(step).flatten().any(|&value| value < 0.0)
    })
}
