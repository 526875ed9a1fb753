//! Keeps the clips of a crossfade in step: the new one starts where the old one is, and all share one pace.

use std::ops::Range;

use super::warp::beat_at;
use super::{Library, Voice};

/// The stretch from one sync marker to the next, in the time of its clip. It may run on past the clip's end.
struct Beat<'a> {
    name: &'a str,
    times: Range<f32>,
    /// At normal speed.
    seconds: f32,
}

/// The beats of a blend space or of a plain clip, in order. Only one of the two lists has any.
fn beats(clip: usize, library: Library<'_>) -> impl Iterator<Item = Beat<'_>> {
    let of_space = library.space(clip).into_iter().flat_map(|space| {
        let share = (space.layout.beats.len() as f32).recip();
        space.layout.beats.iter().enumerate().map(move |(index, name)| Beat {
            name,
            times: index as f32 * share..(index + 1) as f32 * share,
            seconds: space.beat_seconds(index),
        })
    });
    let markers = library.settings(clip).sync_markers();
    let next_lap = markers.clone().take(1).map(move |first| first.time + library.length(clip));
    let ends = markers.clone().skip(1).map(|marker| marker.time).chain(next_lap);
    let of_clip = markers.zip(ends).map(|(start, end)| Beat {
        name: &start.name,
        times: start.time..end,
        seconds: end - start.time,
    });
    of_space.chain(of_clip)
}

/// The beat that a voice is in, and how far through it. `None` if its clip has no sync markers.
fn current_beat<'a>(voice: &Voice, library: Library<'a>) -> Option<(Beat<'a>, f32)> {
    let time = voice.clock.time;
    if let Some(space) = library.space(voice.clip()).filter(|space| space.is_synced()) {
        let (index, fraction) = beat_at(time, space.layout.beats.len());
        return Some((beats(voice.clip(), library).nth(index)?, fraction));
    }
    // Before its first marker, a clip is still in its last beat.
    let all = || beats(voice.clip(), library);
    let beat = all().find(|beat| beat.times.contains(&time)).or_else(|| all().last())?;
    let lap = if time < beat.times.start { library.length(voice.clip()) } else { 0.0 };
    let fraction = (time + lap - beat.times.start) / beat.seconds;
    Some((beat, fraction))
}

/// The time at which `clip` is in step with `leader`: as far through the same beat, or else through its whole cycle.
pub(super) fn matching_time(leader: &Voice, clip: usize, library: Library) -> f32 {
    let length = library.length(clip);
    let by_beat = current_beat(leader, library).and_then(|(leading, fraction)| {
        let Range { start, end } = beats(clip, library).find(|beat| beat.name == leading.name)?.times;
        Some((start + (end - start) * fraction) % length)
    });
    let time = by_beat.unwrap_or(leader.clock.time / library.length(leader.clip()) * length);
    if time.is_finite() { time.clamp(0.0, length) } else { 0.0 }
}

/// The pace that the voices of a crossfade share: the weighted mean of how long their beats, or else cycles, take.
pub(super) struct SharedPace {
    by_beats: bool,
    seconds: f32,
}

impl SharedPace {
    pub fn new(voices: &[Voice], library: Library) -> Self {
        let by_beats = voices.iter().all(|voice| beats(voice.clip(), library).next().is_some());
        let mut pace = Self { by_beats, seconds: 0.0 };
        let mut total = 0.0;
        for voice in voices {
            if let Some(seconds) = pace.own_seconds(voice, library) {
                pace.seconds += seconds * voice.weight.value;
                total += voice.weight.value;
            }
        }
        pace.seconds /= total;
        pace
    }

    /// The factor on a voice's speed.
    pub fn factor(&self, voice: &Voice, library: Library) -> f32 {
        self.own_seconds(voice, library).filter(|_| self.seconds.is_normal()).map_or(1.0, |own| own / self.seconds)
    }

    /// `None` for a voice that stands still.
    fn own_seconds(&self, voice: &Voice, library: Library) -> Option<f32> {
        let seconds =
            if self.by_beats { current_beat(voice, library)?.0.seconds } else { library.duration(voice.clip()) };
        Some(seconds / voice.speed.abs()).filter(|seconds| seconds.is_normal())
    }
}
