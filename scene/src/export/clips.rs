//! Clips as glTF animations.

use std::collections::{HashMap, HashSet};

use super::Document;

use super::elements::{Elements, Usage, bounds, element_type};
use super::extras::Additions;
use super::hierarchy::Hierarchy;
use super::keys::Keys;
#[cfg(feature = "compress")]
use super::packing::Packing;
use super::table::{Table, object};
use crate::asset::attribute::{Component, Storage};
use crate::asset::foreign::is_foreign;
use crate::asset::split_pointer;
use crate::{Channel, ChannelTarget, Clip, ClipId, Interpolation, NodeId, Property, Result, WarningKind};

/// The ends of the pointers to properties that are true or false.
const BOOLEANS: [&str; 3] = ["/visible", "/selectable", "/hoverable"];

/// What a channel drives, in the file's numbering.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Target {
    Node(usize, Property),
    Pointer(String),
    /// glTF allows this, and ignores the channel.
    Nothing,
}

/// A channel as it will be written.
struct Track<'a> {
    target: Target,
    keys: Keys,
    channel: &'a Channel,
}

#[derive(Default)]
struct Animation {
    samplers: Table,
    written_samplers: HashMap<String, usize>,
    channels: Table,
}

impl Document<'_> {
    pub fn add_clips(&mut self, hierarchy: &Hierarchy<'_>) -> Result<()> {
        for (id, clip) in (0..).map(ClipId::new).zip(self.model.assets().clips()) {
            // An animation needs a channel, and leaving the clip out would renumber the later ones.
            let idle = Channel::new(NodeId::new(0), Property::Scale, Interpolation::Step, [clip.duration()], [1.0; 3]);
            let mut tracks = self.tracks(id, clip, hierarchy);
            if tracks.is_empty() {
                tracks.push(Track { target: Target::Nothing, keys: Keys::new(&idle, 3, &[]), channel: &idle });
            }
            #[cfg(feature = "compress")]
            self.thin(&mut tracks);

            let mut animation = Animation::default();
            for track in &tracks {
                self.add_channel(&mut animation, id, track)?;
            }
            let entry = object(|entry| {
                entry.member("name", &clip.name);
                animation.channels.write(entry, "channels");
                animation.samplers.write(entry, "samplers");
                self.write_extras(entry, &clip.extras, id, Additions::default());
            });
            self.tables.animations.push(entry);
        }
        Ok(())
    }

    fn tracks<'c>(&mut self, id: ClipId, clip: &'c Clip, hierarchy: &Hierarchy<'_>) -> Vec<Track<'c>> {
        // Of two channels with one target, the later wins.
        let mut tracks = Vec::new();
        let mut driven = HashSet::new();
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
            tracks.extend(fresh.map(|(target, keys)| Track { target, keys, channel }));
        }
        tracks.reverse();
        tracks
    }

    /// Drops needless keys, and the tracks that only repeat the rest pose. The clip keeps its length.
    #[cfg(feature = "compress")]
    fn thin(&self, tracks: &mut Vec<Track<'_>>) {
        let Packing::Compressed(quantizer) = self.packing else { return };
        let end_of = |track: &Track<'_>| track.keys.times[track.keys.times.len() - 1];
        let end = tracks.iter().map(end_of).fold(0.0, f32::max);
        let at_rest: Vec<_> = tracks
            .extract_if(.., |track| {
                let Some((node, property)) = self.driven_node(track) else { return false };
                quantizer.thin(&mut track.keys, node, property, end) && track.channel.extras.is_empty()
            })
            .collect();

        // If the longest tracks were all at rest, one of them stays to hold the length.
        if tracks.iter().all(|track| end_of(track) < end) {
            tracks.extend(at_rest.into_iter().take(1));
        }
    }

    #[cfg(feature = "compress")]
    fn driven_node(&self, track: &Track<'_>) -> Option<(crate::NodeRef<'_>, Property)> {
        match (&track.target, &track.channel.target) {
            (Target::Node(..), &ChannelTarget::Node { node, property }) => {
                Some((self.model.nodes().get(node).ok()?, property))
            }
            _ => None,
        }
    }

    /// One channel may give several targets, since the parts that its morph weights reach may be on several nodes.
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
        let mut keys = Keys::new(channel, channel.width(), &[]);
        if is_boolean(pointer) && keys.interpolation == Interpolation::Linear {
            keys.interpolation = Interpolation::Step;
        }
        Some((Target::Pointer(moved), keys))
    }

    /// `pointer` in the file's numbering, if what it names is there.
    fn moved_pointer(&self, pointer: &str, hierarchy: &Hierarchy<'_>) -> Option<String> {
        // Every extension on its path must be in the file.
        let is_written = |rest: &str| self.extensions.used.contains(rest.split('/').next().unwrap_or(rest));
        if !pointer.split("/extensions/").skip(1).all(is_written) {
            return None;
        }

        // Nodes and meshes may have moved.
        if let Some((id, rest)) = split_pointer(pointer, "/nodes/") {
            return Some(format!("/nodes/{}/{rest}", hierarchy.index(NodeId::new(id))?));
        }
        if let Some((index, rest)) = split_pointer(pointer, "/meshes/") {
            return Some(format!("/meshes/{}/{rest}", self.meshes.moved(index)?));
        }

        // A foreign extension's text is written as it was.
        if pointer.strip_prefix("/extensions/").and_then(|rest| rest.split('/').next()).is_some_and(is_foreign) {
            return Some(pointer.to_owned());
        }

        // The other tables keep their indices.
        let assets = self.model.assets();
        let unmoved = [
            ("/materials/", assets.materials().len()),
            ("/cameras/", assets.cameras().len()),
            ("/extensions/KHR_lights_punctual/lights/", assets.lights().len()),
        ];
        let exists =
            |(table, count): (&str, usize)| split_pointer(pointer, table).is_some_and(|(index, _)| index < count);
        unmoved.into_iter().any(exists).then(|| pointer.to_owned())
    }

    fn add_channel(&mut self, animation: &mut Animation, clip: ClipId, track: &Track<'_>) -> Result<()> {
        let extras = &track.channel.extras;
        let sampler = animation.written_samplers.entry(self.sampler(clip, track)?);
        let sampler = *sampler.or_insert_with_key(|entry| animation.samplers.push(entry.clone()));
        animation.channels.push(object(|channel| {
            channel.member("sampler", sampler).object("target", |to| {
                let mut additions = Additions::default();
                match &track.target {
                    Target::Node(node, property) => to.member("node", node).member("path", path(*property)).end(),
                    Target::Nothing => to.member("path", path(Property::Scale)).end(),
                    Target::Pointer(pointer) => {
                        to.member("path", "pointer");
                        additions.extension("KHR_animation_pointer", |own| own.member("pointer", pointer).end());
                    }
                }
                self.write_extras(to, &extras.inner("target").extras, clip, additions);
            });
            self.write_extras(channel, extras, clip, Additions::default());
        }));
        Ok(())
    }

    fn sampler(&mut self, clip: ClipId, track: &Track<'_>) -> Result<String> {
        let Track { keys, channel, .. } = track;
        let mut notes = self.accessor_notes(channel.extras.inner("input"), clip);
        notes.bounds = Some(bounds(&keys.times, 1));
        let input = self.buffer.add(Elements::floats(&keys.times, 1), Usage::Keys, &notes);
        let notes = self.accessor_notes(channel.extras.inner("output"), clip);
        let output = self.buffer.add(self.key_values(track)?, Usage::Keys, &notes);
        let interpolation = match keys.interpolation {
            Interpolation::Linear => None,
            Interpolation::Step => Some("STEP"),
            Interpolation::CubicSpline => Some("CUBICSPLINE"),
        };
        Ok(object(|sampler| {
            sampler.member("input", input).member("output", output).optional("interpolation", interpolation);
            self.write_label(sampler, channel.extras.inner("sampler"), clip);
        }))
    }

    fn key_values(&self, track: &Track<'_>) -> Result<Elements> {
        #[cfg(feature = "compress")]
        if let Packing::Compressed(quantizer) = self.packing
            && let Some((node, property)) = self.driven_node(track)
        {
            return quantizer.key_values(&track.keys, node, property);
        }
        let Keys { values, width, .. } = &track.keys;
        Ok(match &track.target {
            Target::Pointer(pointer) if is_boolean(pointer) => Elements::integers(
                values.iter().map(|&value| i64::from(value != 0.0)),
                1,
                Storage::whole(Component::U8),
            ),
            Target::Pointer(pointer) if pointer.ends_with("/weights") => Elements::floats(values, 1),
            Target::Node(_, Property::MorphWeights) => Elements::floats(values, 1),
            _ => Elements::floats(values, *width),
        })
    }
}

fn is_boolean(pointer: &str) -> bool {
    BOOLEANS.iter().any(|end| pointer.ends_with(end))
}

fn path(property: Property) -> &'static str {
    match property {
        Property::Translation => "translation",
        Property::Rotation => "rotation",
        Property::Scale => "scale",
        Property::MorphWeights => "weights",
    }
}
