//! Skeletons and clips from a model's nodes and channels.

use std::borrow::Cow;
use std::sync::Arc;

use rigwork_scene::{Channel, ChannelTarget, Clip, NodeId, Nodes, Property, Transform};

use super::skeleton::SkeletonData;
use super::{Joint, PaletteSlot, PreparedClip, Skeleton, Track, TrackTarget};
use crate::DataError;

impl Skeleton {
    /// A skeleton with a joint for each node id, whose rest pose is the nodes as they stand.
    ///
    /// Its palette and morph weights follow the nodes' [`Layout`](rigwork_scene::Layout). A removed node becomes a
    /// root that moves nothing.
    pub fn from_nodes(nodes: &Nodes) -> Self {
        let mut joints = vec![Joint::new(None, Transform::IDENTITY); nodes.id_count()];
        let mut weight_ranges = vec![0..0; nodes.id_count()];
        for node in nodes.iter() {
            let joint = Joint::new(node.parent().map(NodeId::index), node.transform());
            joints[node.id().index()] = node.matrix().map_or(joint, |matrix| joint.with_matrix(matrix));
            weight_ranges[node.id().index()] = node.morph_weight_range();
        }
        let slots = nodes.layout().slot_nodes().iter().zip(nodes.layout().slot_offsets());
        let palette: Vec<_> = slots.map(|(node, &offset)| PaletteSlot { joint: node.index(), offset }).collect();
        let data = SkeletonData::new(&joints, &palette, nodes.morph_weights().to_vec());
        Self { data: Arc::new(SkeletonData { weight_ranges, ..data }) }
    }
}

impl PreparedClip {
    /// Prepares a model's clip for a skeleton that was [made from its nodes](Skeleton::from_nodes).
    ///
    /// Channels for nodes that the skeleton lacks, for morph targets that a node lacks and for other properties are
    /// skipped, but count toward the duration.
    ///
    /// # Errors
    /// As for [`PreparedClip::new`]. A clip that belongs to a model has been checked, and gives none.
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
        Ok(Self::from_checked(skeleton, &tracks, clip.duration()))
    }
}

/// What a channel drives in `skeleton`, and its values for that.
fn bind<'a>(skeleton: &Skeleton, channel: &'a Channel) -> Option<(TrackTarget, Cow<'a, [f32]>)> {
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
