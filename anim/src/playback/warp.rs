//! How the phase of a blend space becomes the time of one of its clips.
//!
//! Sync markers cut a cycle into *beats*, such as from one footfall to the next. Every beat takes an equal share of the
//! phase, however long it lasts in each clip, so all clips reach their markers together.

use super::Marker;

/// A clip's times at the start of each beat of a cycle, and at its end. They rise on past the clip's duration, into
/// further *laps*.
#[derive(Debug, PartialEq)]
pub(crate) struct Warp(Box<[f32]>);

impl Warp {
    /// Fits a clip's sync markers to `beats`, or gives `None` if its names come in another order. A clip that has a
    /// whole fraction of the beats plays several times in a cycle.
    pub fn fit(markers: &[&Marker], duration: f32, beats: &[Box<str>]) -> Option<Self> {
        // Find the marker from which on, going round, the names are those of the beats.
        let count = markers.len();
        let fits = |first: &usize| (*first..).zip(beats).all(|(index, name)| markers[index % count].name == *name);
        let first = (0..count).find(fits).filter(|_| beats.len().is_multiple_of(count))?;
        let time = |index: usize| markers[index % count].time + (index / count) as f32 * duration;
        Some(Self((first..=first + beats.len()).map(time).collect()))
    }

    pub fn beat_seconds(&self, beat: usize) -> f32 {
        self.0[beat + 1] - self.0[beat]
    }

    pub fn cycle_seconds(&self) -> f32 {
        self.0[self.0.len() - 1] - self.0[0]
    }

    /// The lap that a clip of this `duration` is in at `phase`, and its time there.
    pub fn lap_and_time(&self, phase: f32, duration: f32) -> (u32, f32) {
        let (beat, fraction) = beat_at(phase, self.0.len() - 1);
        let time = self.0[beat] + self.beat_seconds(beat) * fraction;
        let lap = (time / duration) as u32;
        (lap, (time - lap as f32 * duration).clamp(0.0, duration))
    }

    /// Each passing of one of a clip's sorted `markers` in a cycle, by rising phase.
    pub fn phases<'a>(
        &'a self,
        markers: &'a [Marker],
        duration: f32,
    ) -> impl DoubleEndedIterator<Item = (f32, &'a Marker)> + Clone {
        let beats = self.0.len() - 1;
        let laps = 0..=(self.0[beats] / duration) as u32;
        let passings =
            laps.flat_map(move |lap| markers.iter().map(move |marker| (marker.time + lap as f32 * duration, marker)));
        passings.filter(move |(time, _)| (self.0[0]..self.0[beats]).contains(time)).map(move |(time, marker)| {
            let beat = self.0.partition_point(|&start| start <= time) - 1;
            ((beat as f32 + (time - self.0[beat]) / self.beat_seconds(beat)) / beats as f32, marker)
        })
    }
}

/// Which of so many `beats` a phase lies in, and how far through it.
pub(super) fn beat_at(phase: f32, beats: usize) -> (usize, f32) {
    let scaled = phase * beats as f32;
    let beat = (scaled as usize).min(beats - 1);
    (beat, scaled - beat as f32)
}

/// Leads from the time of what is played to that of one of the rig's clips in it.
#[derive(Clone, Copy)]
pub(crate) struct Timing<'a> {
    /// Seconds of the clip for one unit of time. With a warp, its duration.
    pub scale: f32,
    pub warp: Option<&'a Warp>,
}

impl Timing<'_> {
    pub const UNCHANGED: Self = Self { scale: 1.0, warp: None };

    #[inline(always)]
    pub fn seconds_at(self, time: f32) -> f32 {
        self.warp.map_or(time * self.scale, |warp| warp.lap_and_time(time, self.scale).1)
    }
}
