//! Makes clips from clips. The results are ordinary ones, so they cost nothing extra to play and can be exported.

mod mirror;
mod pairs;
mod trim;

use std::ops::Range;

use mirror::Mirror;
use rigwork_scene::{Channel, ChannelTarget, Clip, Interpolation, Model, NodeId, Nodes, Property};

use crate::animator_error::Result;
use crate::rig::find_bone;
use crate::{AnimatorError, BoneSelector, PreparedClip, RootMotion, RootPath, Skeleton};

/// Mirrors a model's clips, trims them, and holds them in place. Each result has the name of the clip that it came from.
///
/// ```
/// # use rigwork_anim::{ClipEditor, Rig};
/// # fn add(model: &rigwork_scene::Model, rig: &Rig) -> Result<Rig, rigwork_anim::AnimatorError> {
/// let mut left_handed = ClipEditor::new(model).mirrored(&model.assets().clips()[0])?;
/// left_handed.name = "ThrowLeft".into();
/// rig.with_clips([&left_handed])
/// # }
/// ```
#[derive(Debug, Clone)]
pub struct ClipEditor {
    nodes: Nodes,
    skeleton: Skeleton,
    given_pairs: Vec<[NodeId; 2]>,
}

impl ClipEditor {
    /// For the clips of `model`. Its nodes as they stand are the rest pose.
    pub fn new(model: &Model) -> Self {
        Self { nodes: model.nodes().clone(), skeleton: Skeleton::from_nodes(model.nodes()), given_pairs: Vec::new() }
    }

    /// Makes two bones each other's mirror images, where neither their names nor their positions say so.
    ///
    /// # Errors
    /// There is no such bone.
    pub fn with_pair<'k>(
        mut self,
        one: impl Into<BoneSelector<'k>>,
        other: impl Into<BoneSelector<'k>>,
    ) -> Result<Self> {
        let find = |bone| find_bone(&self.nodes, bone, |name| self.nodes.find(name));
        let pair = [find(one.into())?, find(other.into())?];
        self.given_pairs.push(pair);
        Ok(self)
    }

    /// `clip` with left and right exchanged, travel and turning included. The rest pose should be symmetric.
    ///
    /// Bones are paired by names such as `LeftHand`, `hand.l` and `l_hand`, and else by their positions, and may have any
    /// axes. A bone on one side that has no partner keeps its own keys, as do morph targets and materials.
    ///
    /// # Errors
    /// The clip is not one that a model would accept.
    pub fn mirrored(&self, clip: &Clip) -> Result<Clip> {
        self.prepare(clip)?;
        let mirror = Mirror::new(&self.nodes, &self.given_pairs);
        Ok(with_channels(clip, clip.channels.iter().map(|channel| mirror.channel(channel))))
    }

    /// The stretch of `clip` between two of its times, moved to start at zero.
    ///
    /// # Errors
    /// The range runs backwards or does not lie within the clip, or the clip is not one that a model would accept.
    pub fn trimmed(&self, clip: &Clip, range: Range<f32>) -> Result<Clip> {
        let duration = self.prepare(clip)?.duration();
        if !(0.0 <= range.start && range.start <= range.end && range.end <= duration) {
            let message = format_args!("clip {:?} runs from 0 to {duration}, and has no range {range:?}", clip.name);
            return Err(AnimatorError::invalid(message));
        }
        let keyed = clip.channels.iter().filter(|channel| channel.width() > 0);
        Ok(with_channels(clip, keyed.map(|channel| trim::channel(channel, range.clone()))))
    }

    /// `clip` without the travel that `motion` would take out of it, for a character that the game moves.
    ///
    /// # Errors
    /// There is no such bone, its ancestors flatten it, or the clip is not one that a model would accept.
    pub fn in_place(&self, clip: &Clip, motion: RootMotion) -> Result<Clip> {
        let (times, held): (Vec<_>, Vec<_>) = RootPath::new(&self.prepare(clip)?, motion)?.held_keys().unzip();
        let baked = |channel: &Channel| {
            let values: Vec<f32> = match channel.target {
                ChannelTarget::Node { node, property } if node == motion.bone && !times.is_empty() => match property {
                    Property::Translation => held.iter().flat_map(|local| local.translation.to_array()).collect(),
                    Property::Rotation => held.iter().flat_map(|local| local.rotation.to_array()).collect(),
                    _ => return channel.clone(),
                },
                _ => return channel.clone(),
            };
            with_keys(channel, Interpolation::Linear, times.clone(), values)
        };
        Ok(with_channels(clip, clip.channels.iter().map(baked)))
    }

    fn prepare(&self, clip: &Clip) -> Result<PreparedClip> {
        let in_clip = |error| AnimatorError::invalid(error).within(format_args!("clip {:?}", clip.name));
        PreparedClip::from_clip(&self.skeleton, clip).map_err(in_clip)
    }
}

fn with_channels(clip: &Clip, channels: impl Iterator<Item = Channel>) -> Clip {
    let mut edited = Clip::new(&clip.name, channels.collect());
    edited.extras = clip.extras.clone();
    edited
}

fn with_keys(channel: &Channel, interpolation: Interpolation, times: Vec<f32>, values: Vec<f32>) -> Channel {
    let mut edited = channel.clone();
    edited.interpolation = interpolation;
    edited.times = times.into();
    edited.values = values.into();
    edited
}
