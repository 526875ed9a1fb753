//! What the clips passed in the last update.
//!
//! Events are not stored. They are read off each voice's sweep when asked for, one leg at a time.

use rigwork_scene::ClipId;

use super::blend_space::SpaceClip;
use super::clock::Leg;
use super::{LayerId, Library, LoopMode, Marker, Mixer, Voice};

/// Something that a clip passed in the last update.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Event<'a> {
    /// What happened.
    pub kind: EventKind<'a>,
    /// The clip or blend space that was asked to play. For a state that has none, an id that names nothing.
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
    /// A [graph](crate::Graph) entered the state with this name. A machine is entered before the states inside it.
    Enter(&'a str),
    /// A graph left the state with this name. Its clip may still be fading out.
    Leave(&'a str),
}

/// The events of each clip of `mixer` in turn, in the order that they were passed.
pub(crate) fn events_of<'a>(mixer: &'a Mixer, layer: LayerId, library: Library<'a>) -> impl Iterator<Item = Event<'a>> {
    mixer.voices.iter().flat_map(move |voice| {
        let event = move |kind| Event { kind, clip: ClipId::new(voice.clip()), layer, weight: voice.mean_weight };
        voice.sweep.legs(voice.span(library)).flat_map(move |leg| passed(voice, leg, library)).map(event)
    })
}

/// The events of one leg: the clip's own markers, then those of a blend space's leading clip, then the end.
fn passed<'a>(voice: &Voice, leg: Leg, library: Library<'a>) -> impl Iterator<Item = EventKind<'a>> + use<'a> {
    let own = markers_on(leg, library.settings(voice.clip()).markers(), 1.0);
    let leader = library.space(voice.clip()).map(|space| &space.layout.clips[usize::from(voice.leader)]);
    let borrowed = leader.into_iter().flat_map(move |leader| {
        let markers = library.settings(leader.clip).markers();

        // The leader's markers are in its own seconds. A warp turns them into phases, and without one they are only
        // scaled.
        let mut warped = warped_markers(leader, markers).filter(move |&(phase, _)| leg.passes(phase));
        let in_order = std::iter::from_fn(move || if leg.forward { warped.next() } else { warped.next_back() });
        let unwarped = if leader.warp.is_none() { markers } else { &[] };
        markers_on(leg, unwarped, leader.duration).chain(in_order.map(|(_, marker)| marker))
    });
    let arrival = if voice.sweep.mode == LoopMode::Once { EventKind::End } else { EventKind::Loop };
    own.chain(borrowed).map(|marker| EventKind::Marker(&marker.name)).chain(leg.arrives.then_some(arrival))
}

/// The phases at which a clip passes its `markers`, or nothing if it has no warp.
fn warped_markers<'a>(
    entry: &'a SpaceClip,
    markers: &'a [Marker],
) -> impl DoubleEndedIterator<Item = (f32, &'a Marker)> + Clone {
    entry.warp.iter().flat_map(|warp| warp.phases(markers, entry.duration))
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

/// Whether a blend space at `phase` can go from firing one clip's markers to another's without losing or doubling one.
///
/// That is so when both have passed each name equally often. A name that they do not have equally often in a whole cycle
/// cannot be matched up, and does not count.
pub(super) fn can_hand_over([from, to]: [&SpaceClip; 2], phase: f32, library: Library) -> bool {
    // How often a clip has a name in a cycle, and how often before and after `phase`.
    let tally = |entry: &SpaceClip, name: &str| {
        let markers = library.settings(entry.clip).markers();
        let unwarped = markers.iter().filter(|_| entry.warp.is_none()).map(|marker| (marker.time, marker));
        let namesakes = unwarped.chain(warped_markers(entry, markers)).filter(|(_, marker)| *marker.name == *name);
        // What lies exactly at the time has been passed in either direction, so it is counted apart.
        let now = if entry.warp.is_some() { phase } else { phase * entry.duration };
        let before = namesakes.clone().filter(|&(at, _)| at < now).count();
        let after = namesakes.clone().filter(|&(at, _)| at > now).count();
        (namesakes.count(), [before, after])
    };
    library.settings(from.clip).markers().iter().all(|marker| {
        let (old_total, old_sides) = tally(from, &marker.name);
        let (new_total, new_sides) = tally(to, &marker.name);
        old_total != new_total || old_sides == new_sides
    })
}
