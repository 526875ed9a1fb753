//! What the clips passed in the last update.

use rigwork_scene::ClipId;

use super::blend_space::Member;
use super::clock::Leg;
use super::{Library, LoopMode, Mixer, Voice};
use crate::LayerId;

/// Something that a clip passed in the last update.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Event<'a> {
    /// What happened.
    pub kind: EventKind<'a>,
    /// The clip or blend space that was asked to play.
    pub clip: ClipId,
    /// The layer that plays it.
    pub layer: LayerId,
    /// The clip's mean weight in its layer during the update. A clip that is fading out still fires its events.
    pub weight: f32,
}

/// What an [`Event`] reports.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum EventKind<'a> {
    /// The clip passed the [marker](crate::Animator::add_marker) with this name.
    Marker(&'a str),
    /// A looping clip started again, or one that plays back and forth turned round.
    Loop,
    /// A clip that plays once reached its end, which is time zero when it plays in reverse.
    End,
}

/// A named moment of a clip.
#[derive(Debug, Clone)]
pub(crate) struct Marker {
    pub time: f32,
    pub name: Box<str>,
}

/// The events of each clip of `mixer` in turn, in the order that they were passed.
pub(crate) fn events_of<'a>(mixer: &'a Mixer, layer: LayerId, library: Library<'a>) -> impl Iterator<Item = Event<'a>> {
    mixer.voices.iter().flat_map(move |voice| {
        let event = move |kind| Event { kind, clip: ClipId::new(voice.clip()), layer, weight: voice.mean_weight };
        voice.travel.legs(voice.length).flat_map(move |leg| passed(voice, leg, library)).map(event)
    })
}

fn passed<'a>(voice: &Voice, leg: Leg, library: Library<'a>) -> impl Iterator<Item = EventKind<'a>> + use<'a> {
    let own = markers_on(leg, &library.settings(voice.clip()).markers, 1.0);
    let leader = library.space(voice.clip()).map(|space| space.members[usize::from(voice.leader)]);
    let borrowed = leader
        .into_iter()
        .flat_map(move |leader| markers_on(leg, &library.settings(leader.clip).markers, leader.duration));
    let arrival = if voice.travel.mode == LoopMode::Once { EventKind::End } else { EventKind::Loop };
    own.chain(borrowed).map(|marker| EventKind::Marker(&marker.name)).chain(leg.arrives.then_some(arrival))
}

/// Those of the sorted `markers` that `leg` passes, when its times are multiplied by `scale`.
fn markers_on(leg: Leg, markers: &[Marker], scale: f32) -> impl Iterator<Item = &Marker> {
    // The number of markers before `time`, counting those exactly there if asked.
    let before = |time: f32, counts_equal: bool| {
        markers.partition_point(|marker| marker.time < time * scale || counts_equal && marker.time == time * scale)
    };
    let passed = match leg.forward {
        true => before(leg.from, !leg.includes_start)..before(leg.to, true),
        false => before(leg.to, false)..before(leg.from, leg.includes_start),
    };
    (0..passed.len()).map(move |step| &markers[if leg.forward { passed.start + step } else { passed.end - 1 - step }])
}

/// Whether a blend space at `phase` can go from firing one member's markers to another's without losing or doubling one.
///
/// That is so when both have passed each name equally often. A name that they do not have equally often in a whole cycle
/// cannot be matched up, and does not count.
pub(super) fn can_hand_over(members: [Member; 2], phase: f32, library: Library) -> bool {
    let [from, to] = members.map(|member| (&library.settings(member.clip).markers, phase * member.duration));
    let tally = |(markers, time): (&Vec<Marker>, f32), name: &str| {
        let namesakes = markers.iter().filter(|marker| *marker.name == *name);
        // What lies exactly at the time has been passed in either direction, so it is counted apart.
        let before = namesakes.clone().filter(|marker| marker.time < time).count();
        let after = namesakes.clone().filter(|marker| marker.time > time).count();
        (namesakes.count(), [before, after])
    };
    from.0.iter().all(|marker| {
        let (old_total, old_sides) = tally(from, &marker.name);
        let (new_total, new_sides) = tally(to, &marker.name);
        old_total != new_total || old_sides == new_sides
    })
}
