//! Clips as glTF animations.

use std::collections::HashSet;

use super::buffer::{Usage, element_type};
use super::document::{Document, Table, object};
use super::extras::Additions;
use super::hierarchy::Hierarchy;
use super::keys::Keys;
use crate::{Channel, ChannelTarget, Clip, ClipId, Extras, Interpolation, NodeId, Property, WarningKind};

/// What a channel drives, in the file's numbering.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Target {
    Node(usize, Property),
    Pointer(String),
    /// glTF allows this, and ignores the channel.
    Nothing,
}

#[derive(Default)]
struct Animation {
    samplers: Table,
    channels: Table,
}

impl Document<'_> {
    pub fn add_clips(&mut self, hierarchy: &Hierarchy<'_>) {
        for (id, clip) in (0..).map(ClipId::new).zip(self.model.assets().clips()) {
            let animation = self.animation(id, clip, hierarchy);
            let entry = object(|entry| {
                entry.member("name", &clip.name);
                animation.channels.write(entry, "channels");
                animation.samplers.write(entry, "samplers");
                self.write_extras(entry, &clip.extras, id, Additions::default());
            });
            self.tables.animations.push(entry);
        }
    }

    fn animation(&mut self, id: ClipId, clip: &Clip, hierarchy: &Hierarchy<'_>) -> Animation {
        // Of two channels with one target, the later wins.
        let (mut written, mut driven) = (Vec::new(), HashSet::new());
        for channel in clip.channels.iter().rev() {
            if channel.times[0] < 0.0 {
                self.warn(WarningKind::Approximated, id, "its keys before time zero were replaced by one at zero");
            }
            let targets = match &channel.target {
                &ChannelTarget::Node { node, property } => self.node_keys(id, channel, node, property, hierarchy),
                ChannelTarget::Pointer(pointer) => {
                    self.pointer_keys(id, channel, pointer, hierarchy).into_iter().collect()
                }
            };
            let fresh = targets.into_iter().filter(|(target, _)| driven.insert(target.clone()));
            written.extend(fresh.map(|(target, keys)| (target, keys, &channel.extras)));
        }
        let mut animation = Animation::default();
        for (target, keys, extras) in written.iter().rev() {
            self.add_channel(&mut animation, id, target, keys, extras);
        }
        if written.is_empty() {
            // An animation needs a channel, and leaving the clip out would renumber the later ones.
            let idle = Channel::new(NodeId::new(0), Property::Scale, Interpolation::Step, [clip.duration()], [1.0; 3]);
            self.add_channel(&mut animation, id, &Target::Nothing, &Keys::new(&idle, 3, &[]), &idle.extras);
        }
        animation
    }

    fn node_keys(
        &mut self,
        clip: ClipId,
        channel: &Channel,
        id: NodeId,
        property: Property,
        hierarchy: &Hierarchy<'_>,
    ) -> Vec<(Target, Keys)> {
        let (Ok(node), Some(index)) = (self.model.nodes().get(id), hierarchy.index(id)) else { return Vec::new() };
        if property == Property::MorphWeights {
            let keys_for = |&(carrier, width): &(usize, usize)| {
                (Target::Node(carrier, property), Keys::new(channel, width, node.morph_weights()))
            };
            return hierarchy.morphed_by(id).iter().map(keys_for).collect();
        }
        if node.matrix().is_some() {
            self.warn(WarningKind::Skipped, clip, format!("its keys for {id} were left out: that node's matrix wins"));
            return Vec::new();
        }
        let mut keys = Keys::new(channel, channel.width(), &[]);
        if property == Property::Rotation {
            keys.normalize_rotations();
        }
        vec![(Target::Node(index, property), keys)]
    }

    fn pointer_keys(
        &mut self,
        clip: ClipId,
        channel: &Channel,
        pointer: &str,
        hierarchy: &Hierarchy<'_>,
    ) -> Option<(Target, Keys)> {
        let fits_accessor = pointer.ends_with("/weights") || element_type(channel.width()).is_some();
        let Some(moved) = self.moved_pointer(pointer, hierarchy).filter(|_| fits_accessor) else {
            self.warn(
                WarningKind::Skipped,
                clip,
                format!("its keys for {pointer:?} were left out: that is not written"),
            );
            return None;
        };
        Some((Target::Pointer(moved), Keys::new(channel, channel.width(), &[])))
    }

    /// `pointer` in the file's numbering, if what it names is there.
    fn moved_pointer(&self, pointer: &str, hierarchy: &Hierarchy<'_>) -> Option<String> {
        let is_written = |rest: &str| self.extensions.used.contains(rest.split('/').next().unwrap_or(rest));
        if !pointer.split("/extensions/").skip(1).all(is_written) {
            return None;
        }
        let within = |table: &str| {
            let (index, rest) = pointer.strip_prefix(table)?.split_once('/')?;
            Some((index.parse::<usize>().ok()?, rest))
        };
        if let Some((id, rest)) = within("/nodes/") {
            return Some(format!("/nodes/{}/{rest}", hierarchy.index(NodeId::new(id))?));
        }
        let assets = self.model.assets();
        let unmoved = [
            ("/materials/", assets.materials().len()),
            ("/cameras/", assets.cameras().len()),
            ("/extensions/KHR_lights_punctual/lights/", assets.lights().len()),
        ];
        let exists = |(table, count): (&str, usize)| within(table).is_some_and(|(index, _)| index < count);
        unmoved.into_iter().any(exists).then(|| pointer.to_owned())
    }

    fn add_channel(&mut self, animation: &mut Animation, clip: ClipId, target: &Target, keys: &Keys, extras: &Extras) {
        let sampler = animation.samplers.push(self.sampler(target, keys));
        animation.channels.push(object(|channel| {
            channel.member("sampler", sampler).object("target", |to| match target {
                Target::Node(node, property) => to.member("node", node).member("path", path(*property)).end(),
                Target::Nothing => to.member("path", path(Property::Scale)).end(),
                Target::Pointer(pointer) => {
                    let mut additions = Additions::default();
                    additions
                        .extension("KHR_animation_pointer", |extension| extension.member("pointer", pointer).end());
                    self.write_extras(to.member("path", "pointer"), &Extras::default(), clip, additions);
                }
            });
            self.write_extras(channel, extras, clip, Additions::default());
        }));
    }

    fn sampler(&mut self, target: &Target, keys: &Keys) -> String {
        let points_at = |end: &str| matches!(target, Target::Pointer(pointer) if pointer.ends_with(end));
        let input = self.buffer.add_times(&keys.times);
        let output = if points_at("/visible") {
            // A boolean's keys are bytes.
            self.buffer.add(
                &keys.values.iter().map(|&value| u8::from(value != 0.0)).collect::<Vec<_>>(),
                1,
                Usage::Other,
            )
        } else {
            let is_array = points_at("/weights") || matches!(target, Target::Node(_, Property::MorphWeights));
            self.buffer.add(&keys.values, if is_array { 1 } else { keys.width }, Usage::Other)
        };
        let interpolation = match keys.interpolation {
            Interpolation::Linear => None,
            Interpolation::Step => Some("STEP"),
            Interpolation::CubicSpline => Some("CUBICSPLINE"),
        };
        object(|sampler| {
            sampler.member("input", input).member("output", output).optional("interpolation", interpolation).end()
        })
    }
}

fn path(property: Property) -> &'static str {
    match property {
        Property::Translation => "translation",
        Property::Rotation => "rotation",
        Property::Scale => "scale",
        Property::MorphWeights => "weights",
    }
}
