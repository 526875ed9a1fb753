//! Animations to clips, with their keys as authored.

use std::fmt::Arguments;

use rigwork_glb::{self as glb, AccessorIndex, TargetPath};

use super::keys::finite_keys;
use super::shared_keys::{Numbers, SharedKeys};
use super::{Importer, add_inner, extras, spend_on, text};
use crate::asset::split_pointer;
use crate::error::ensure;
use crate::{Channel, ChannelTarget, Clip, Interpolation, NodeId, PointerTarget, Property, Result, WarningKind};

impl Importer<'_, '_> {
    pub(super) fn add_clips(&mut self) -> Result<()> {
        let document = self.document;
        if document.animations.is_empty() {
            return Ok(());
        }
        let morph_count = |mesh: &glb::Mesh<'_>| mesh.primitives.iter().map(|primitive| primitive.targets.len()).max();
        let morph_counts: Vec<usize> = document.meshes.iter().map(|mesh| morph_count(mesh).unwrap_or(0)).collect();
        let mut shared = SharedKeys::new(document);
        for (clip, animation) in document.animations.iter().enumerate() {
            spend_on::<Channel>(self.context, animation.channels.len() + 1)?;
            let mut channels = Vec::with_capacity(animation.channels.len());
            for (index, channel) in animation.channels.iter().enumerate() {
                let place = format_args!("/animations/{clip}/channels/{index}");
                let Some(target) = self.target(&channel.target) else { continue };
                let sampler = &animation.samplers[channel.sampler as usize];
                let width = self.width(&target, sampler, &morph_counts);
                let added = self.add_channel(&mut channels, target, sampler, width, &mut shared, place);
                let Some(added) = added.map_err(|error| error.at(place))? else { continue };
                if let Some(pointer) = &channel.target.pointer
                    && !self.can_play(added, &morph_counts)
                {
                    let message = format!("the pointer {pointer:?} is kept, but cannot be played");
                    self.warn(WarningKind::Skipped, place, message);
                }
                added.extras = extras(&channel.extra);
                add_inner(&mut added.extras, "target", &channel.target.extra);
                add_inner(&mut added.extras, "sampler", &sampler.extra);
                self.add_accessor_label(&mut added.extras, "input", sampler.input);
                self.add_accessor_label(&mut added.extras, "output", sampler.output);
            }
            self.builder.add_clip(Clip { name: text(&animation.name), channels, extras: extras(&animation.extra) });
        }
        self.builder.has_checked_clips = true;
        Ok(())
    }

    /// A pointer to a property that core glTF can animate is played like any other channel.
    fn target(&self, target: &glb::ChannelTarget<'_>) -> Option<ChannelTarget> {
        let property = match target.path? {
            TargetPath::Translation => Property::Translation,
            TargetPath::Rotation => Property::Rotation,
            TargetPath::Scale => Property::Scale,
            TargetPath::Weights => Property::MorphWeights,
            _ => {
                let pointer = target.pointer.as_deref()?;
                return Some(self.node_property(pointer).unwrap_or_else(|| ChannelTarget::Pointer(pointer.into())));
            }
        };
        Some(ChannelTarget::Node { node: NodeId::new(target.node?.get()), property })
    }

    fn node_property(&self, pointer: &str) -> Option<ChannelTarget> {
        let (node, property) =
            split_pointer(pointer, "/nodes/").filter(|&(node, _)| node < self.document.nodes.len())?;
        let node = NodeId::new(node);
        let property = match property {
            "translation" => Property::Translation,
            "rotation" => Property::Rotation,
            "scale" => Property::Scale,
            "weights" => Property::MorphWeights,
            _ => return None,
        };
        Some(ChannelTarget::Node { node, property })
    }

    /// Whether the file has what the channel drives, and that is as wide as its keys.
    fn can_play(&self, channel: &Channel, morph_counts: &[usize]) -> bool {
        let ChannelTarget::Pointer(pointer) = &channel.target else { return true };
        let node = |id: NodeId| self.document.nodes.get(id.index());
        match PointerTarget::parse(pointer).filter(|target| target.width() == channel.width()) {
            Some(PointerTarget::Parameter(parameter)) => self.builder.assets.parameter(parameter).is_some(),
            Some(PointerTarget::Visible(id)) => node(id).is_some(),
            Some(PointerTarget::MorphWeight(id, target)) => {
                node(id).and_then(|node| node.mesh).is_some_and(|mesh| target < morph_counts[mesh.get()])
            }
            None => false,
        }
    }

    /// The numbers in one value of `target`.
    fn width(&self, target: &ChannelTarget, sampler: &glb::AnimationSampler<'_>, morph_counts: &[usize]) -> usize {
        let output = &self.document[sampler.output];
        match *target {
            ChannelTarget::Node { property: Property::Rotation, .. } => 4,
            ChannelTarget::Node { property: Property::MorphWeights, node } => {
                self.document.nodes[node.index()].mesh.map_or(0, |mesh| morph_counts[mesh.get()])
            }
            ChannelTarget::Node { .. } => 3,
            ChannelTarget::Pointer(_) => {
                let per_value = (output.count as usize).checked_div(self.value_count(sampler)).unwrap_or(1);
                per_value.max(1) * output.shape.components()
            }
        }
    }

    fn value_count(&self, sampler: &glb::AnimationSampler<'_>) -> usize {
        let per_key = if sampler.interpolation == glb::Interpolation::CubicSpline { 3 } else { 1 };
        (self.document[sampler.input].count as usize).saturating_mul(per_key)
    }

    /// Returns the channel where it stays, unless it is skipped.
    fn add_channel<'l>(
        &mut self,
        channels: &'l mut Vec<Channel>,
        target: ChannelTarget,
        sampler: &glb::AnimationSampler<'_>,
        width: usize,
        shared: &mut SharedKeys,
        place: Arguments<'_>,
    ) -> Result<Option<&'l mut Channel>> {
        let accessors = self.accessors;
        let count = self.value_count(sampler);
        if count == 0 || width == 0 {
            let message = "a channel with no keys, or with weights for a node that has no morph targets, is skipped";
            self.warn(WarningKind::Skipped, place, message);
            return Ok(None);
        }

        // Read the keys, and fit the values to the number of times.
        let Numbers { all: times, are_finite } = self.times(sampler.input, shared, place)?;
        let numbers = accessors.read_floats(sampler.output, self.context)?;
        let given = numbers.len();
        let needed = count.saturating_mul(width);
        let is_weights = matches!(target, ChannelTarget::Node { property: Property::MorphWeights, .. });
        let values = if given == needed {
            shared.values(&target, &numbers)
        } else if is_weights && given > 0 && given % count == 0 {
            self.warn(WarningKind::Repaired, place, "a channel has more or fewer weights than its mesh has targets");
            spend_on::<f32>(self.context, needed)?;
            let weight = |value: &[f32], target: usize| value.get(target).copied().unwrap_or(0.0);
            let fitted =
                numbers.chunks(given / count).flat_map(|value| (0..width).map(move |target| weight(value, target)));
            Numbers::new(&fitted.collect::<Vec<_>>())
        } else {
            ensure!(given > needed, "has {given} numbers for {} keys, and needs {needed}", times.len());
            self.warn(WarningKind::Repaired, place, "a channel has more values than keys; the rest are ignored");
            Numbers::new(&numbers[..needed])
        };
        let interpolation = match sampler.interpolation {
            glb::Interpolation::Step => Interpolation::Step,
            glb::Interpolation::CubicSpline => Interpolation::CubicSpline,
            _ => Interpolation::Linear,
        };

        // Mend the keys that are not finite.
        channels.push(Channel { target, interpolation, times, values: values.all, extras: Default::default() });
        if let Some(channel) = channels.pop_if(|_| !(are_finite && values.are_finite)) {
            self.warn(WarningKind::Repaired, place, "a key that is not finite is passed over");
            spend_on::<f32>(self.context, channel.times.len() + channel.values.len())?;
            let Some(mended) = finite_keys(channel) else { return Ok(None) };
            channels.push(mended);
        }
        Ok(channels.last_mut())
    }

    fn times(&mut self, input: AccessorIndex, shared: &mut SharedKeys, place: Arguments<'_>) -> Result<Numbers> {
        if let Some(times) = &shared.times[input.get()] {
            // Sharing saves the memory, but each channel's keys are still checked and prepared.
            return spend_on::<f32>(self.context, times.all.len()).map(|()| times.clone());
        }
        let accessors = self.accessors;
        let mut times = accessors.read::<f32>(input, self.context)?;
        let finite = || times.iter().filter(|time| time.is_finite());
        if !finite().is_sorted() {
            self.warn(WarningKind::Repaired, place, "a key that is earlier than the one before takes that one's time");
            let mut latest = f32::MIN;
            for time in times.to_mut().iter_mut().filter(|time| time.is_finite()) {
                latest = time.max(latest);
                *time = latest;
            }
        }
        self.check_stated_range(input, &times[..1], &times[times.len() - 1..], true);
        Ok(shared.times[input.get()].insert(Numbers::new(&times)).clone())
    }
}
