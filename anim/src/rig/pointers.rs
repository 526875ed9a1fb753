//! The clips' pointer channels, prepared as the plain numbers of a skeleton that has no joints.
//!
//! So they fade, blend and layer by the same stages as morph weights do. They are kept apart from the pose because
//! lights, cameras and visibility are needed before culling, and a pose only after it.

use std::collections::BTreeMap;
use std::ops::Range;

use rigwork_scene::{Assets, Channel, Clip, Interpolation, Nodes, PointerTarget};

use crate::clip::pointer_target;
use crate::{DataError, PreparedClip, Skeleton, Track, TrackTarget};

const CHECKED: &str = "a model's clips have been checked";

#[derive(Debug, Clone)]
pub(crate) struct Pointers {
    /// Sorted, each with where its numbers lie.
    pub targets: Vec<(PointerTarget, Range<usize>)>,
    pub skeleton: Skeleton,
    /// One for each of the rig's clips.
    pub clips: Vec<PointerClip>,
}

#[derive(Debug, Clone)]
pub(crate) struct PointerClip {
    pub prepared: PreparedClip,
    /// The indices of the targets that it drives.
    pub driven: Vec<usize>,
}

impl Pointers {
    /// `None` if no clip drives a parameter or a node's visibility.
    pub fn new(nodes: &Nodes, assets: &Assets) -> Option<Self> {
        let mut rests = BTreeMap::new();
        for channel in assets.clips().iter().flat_map(|clip| &clip.channels) {
            if let Some(target) = pointer_target(channel)
                && let Some(rest) = rest_value(target, channel, nodes, assets)
            {
                rests.entry(target).or_insert(rest);
            }
        }
        if rests.is_empty() {
            return None;
        }

        let mut numbers = Vec::new();
        let mut targets = Vec::new();
        for (target, rest) in rests {
            targets.push((target, numbers.len()..numbers.len() + target.width()));
            numbers.extend(&rest[..target.width()]);
        }
        let skeleton = Skeleton::with_palette(&[], &[], &numbers).expect(CHECKED);
        let clips =
            assets.clips().iter().map(|clip| PointerClip::new(clip, &targets, &skeleton).expect(CHECKED)).collect();
        Some(Self { targets, skeleton, clips })
    }

    /// Its channels for other targets than these are left out.
    pub fn add_clip(&mut self, clip: &Clip) -> Result<(), DataError> {
        self.clips.push(PointerClip::new(clip, &self.targets, &self.skeleton)?);
        Ok(())
    }
}

/// What shows when no clip drives `target`. `None` if the model lacks it, or it is a part of the pose.
fn rest_value(target: PointerTarget, channel: &Channel, nodes: &Nodes, assets: &Assets) -> Option<[f32; 4]> {
    let mut rest = match target {
        PointerTarget::Parameter(parameter) => assets.parameter(parameter)?,
        PointerTarget::Visible(node) => [f32::from(nodes.get(node).ok()?.is_visible()), 0.0, 0.0, 0.0],
        _ => return None,
    };
    // Nothing can fade from a distance without limit, so the first key stands in for it.
    if !rest[0].is_finite() {
        rest[0] = channel.values[usize::from(channel.interpolation == Interpolation::CubicSpline)];
    }
    Some(rest)
}

impl PointerClip {
    fn new(clip: &Clip, targets: &[(PointerTarget, Range<usize>)], skeleton: &Skeleton) -> Result<Self, DataError> {
        let mut bound = Vec::new();
        for channel in &clip.channels {
            let Some(target) = pointer_target(channel) else { continue };
            let Ok(index) = targets.binary_search_by_key(&target, |&(target, _)| target) else { continue };
            // Any key but zero shows a node, and all such must weigh the same in a blend.
            let is_switch = matches!(target, PointerTarget::Visible(_));
            let switches: Option<Vec<f32>> =
                is_switch.then(|| channel.values.iter().map(|&key| f32::from(key != 0.0)).collect());
            bound.push((index, channel, switches));
        }
        let mut tracks = Vec::new();
        for (index, channel, switches) in &bound {
            let numbers = &targets[*index].1;
            let target = TrackTarget::MorphWeights { first: numbers.start, count: numbers.len() };
            let values = switches.as_deref().unwrap_or(&channel.values);
            tracks.push(Track::new(target, channel.interpolation, &channel.times, values));
        }
        Ok(Self {
            prepared: PreparedClip::new(skeleton, &tracks)?,
            driven: bound.iter().map(|&(index, ..)| index).collect(),
        })
    }
}
