//! Clips from a model's channels.

use std::borrow::Cow;

use rigwork_scene::{Channel, ChannelTarget, Clip, PointerTarget, Property};

use super::{Draft, Precision, PreparedClip, Track, TrackTarget};
use crate::{DataError, Skeleton};

impl PreparedClip {
    /// Prepares a model's clip for a skeleton that was [made from its nodes](Skeleton::from_nodes), at full precision.
    ///
    /// Channels for nodes that the skeleton lacks, for morph targets that a node lacks and for other properties are
    /// skipped, but count toward the duration.
    ///
    /// # Errors
    /// As for [`PreparedClip::new`]. A clip that belongs to a model has been checked, and gives none.
    pub fn from_clip(skeleton: &Skeleton, clip: &Clip) -> Result<Self, DataError> {
        Ok(Draft::from_clip(skeleton, clip)?.pack(skeleton, Precision::Floats))
    }
}

impl Draft {
    pub fn from_clip(skeleton: &Skeleton, clip: &Clip) -> Result<Self, DataError> {
        let channels = clip.channels.iter().enumerate();
        let bound: Vec<_> = channels.filter_map(|(index, channel)| Some((index, bind(skeleton, channel)?))).collect();
        let mut tracks = Vec::with_capacity(bound.len());
        for (index, (target, values)) in &bound {
            let Channel { interpolation, times, .. } = &clip.channels[*index];
            let track = Track { target: *target, interpolation: *interpolation, times, values };
            track.check(skeleton).map_err(|error| error.within("channel", *index))?;
            tracks.push(track);
        }
        Ok(Self::new(skeleton, &tracks, clip.duration()))
    }
}

/// What a pointer channel drives, if its keys are as wide as that.
pub(crate) fn pointer_target(channel: &Channel) -> Option<PointerTarget> {
    let ChannelTarget::Pointer(pointer) = &channel.target else { return None };
    PointerTarget::parse(pointer).filter(|target| target.width() == channel.width())
}

/// What a channel drives in `skeleton`, and its values for that.
fn bind<'a>(skeleton: &Skeleton, channel: &'a Channel) -> Option<(TrackTarget, Cow<'a, [f32]>)> {
    if let Some(PointerTarget::MorphWeight(node, target)) = pointer_target(channel) {
        let first = skeleton.data.weight_ranges.get(node.index())?.clone().nth(target)?;
        return Some((TrackTarget::MorphWeights { first, count: 1 }, Cow::Borrowed(&channel.values)));
    }
    let ChannelTarget::Node { node, property } = channel.target else { return None };
    let joint = Some(node.index()).filter(|&joint| joint < skeleton.joint_count())?;
    let mut values = Cow::Borrowed(&*channel.values);
    let target = match property {
        Property::Translation => TrackTarget::Translation(joint),
        Property::Rotation => TrackTarget::Rotation(joint),
        Property::Scale => TrackTarget::Scale(joint),
        Property::MorphWeights => {
            let range = skeleton.data.weight_ranges.get(joint)?;
            let count = Some(range.len().min(channel.width())).filter(|&count| count > 0)?;
            if count < channel.width() {
                values = channel.values.chunks_exact(channel.width()).flat_map(|key| &key[..count]).copied().collect();
            }
            TrackTarget::MorphWeights { first: range.start, count }
        }
        _ => return None,
    };
    Some((target, values))
}
