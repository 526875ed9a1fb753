//! Settings, blend spaces and voices in a saved animator.

use std::sync::Arc;

use glam::Vec2;

use super::clock::{Clock, Progress};
use super::voice::Demand;
use super::{
    BlendSpace, FURTHEST_POSITION, Fade, Library, LoopMode, Marker, Mixer, Settings, SpaceLayout, SpaceState, Sweep,
    Voice, check_loop_range,
};
use crate::Rig;
use crate::animator_error::{Result, fade_time};
use crate::saved::{Input, Saved, check, put_list, saved_choice, saved_struct};

/// How far rounding can take a fade past its range, as a share of that.
const OVERSHOOT: f32 = 1e-3;

saved_choice!(LoopMode, [LoopMode::Once, LoopMode::Loop, LoopMode::PingPong]);
saved_choice!(Progress, [Progress::New, Progress::Positioned, Progress::Moving, Progress::Finished]);
saved_struct!(Fade { value, target, seconds_left });
saved_struct!(Marker { time, name, is_sync });
saved_struct!(Clock { time, paused, mode, progress, returning });
saved_struct!(Sweep { from, to, arrivals, mode, forward, moved, includes_start });
saved_struct!(Voice { clip, end, speed, clock, weight, sweep, mean_weight, leader, demand, keeps_step });

impl Saved for Demand {
    fn put(&self, out: &mut Vec<u8>) {
        self.0.put(out);
    }

    fn take(input: &mut Input) -> Result<Self> {
        input.take().map(Self)
    }
}

impl Fade {
    pub fn check_weight(self) -> Result<Self> {
        self.check_range(0.0, 1.0, "a weight")
    }

    fn check_range(self, least: f32, most: f32, what: &str) -> Result<Self> {
        let slack = OVERSHOOT * most;
        let is_in_range = (least - slack..=most + slack).contains(&self.value) && (least..=most).contains(&self.target);
        check(is_in_range && self.seconds_left >= 0.0, what).map(|()| self)
    }
}

impl Library<'_> {
    /// Writes the settings, and then the blend spaces.
    pub fn put(self, out: &mut Vec<u8>) {
        put_list(out, self.settings.map_or(&[], |settings| &settings.0), |(clip, settings), out| {
            clip.put(out);
            settings.name.put(out);
            settings.mode.put(out);
            settings.fade_time.put(out);
            settings.speed.put(out);
            settings.loop_range.put(out);
            put_list(out, settings.markers(), Marker::put);
        });
        put_list(out, self.spaces, |space, out| {
            put_list(out, &space.layout.clips, |entry, out| (entry.clip, entry.position).put(out));
            space.position.put(out);
        });
    }

    /// Reads what [`put`](Self::put) wrote.
    pub fn take(input: &mut Input, rig: &Rig) -> Result<(Settings, Vec<SpaceState>)> {
        let of_rig = Library { rig, spaces: &[], settings: None };
        let mut settings = Settings::default();
        input.list(|input| {
            let clip: usize = input.take()?;
            check(settings.0.last().is_none_or(|&(last, _)| last < clip), "a clip's index")?;
            let own = settings.of_mut(clip);
            own.name = input.take()?;
            own.mode = input.take()?;
            own.fade_time = fade_time(input.take()?)?;
            own.speed = input.take()?;
            own.loop_range = input.optional(|input| check_loop_range(input.take()?, of_rig.length(clip)))?;
            own.set_markers(input.take()?, of_rig.length(clip))
        })?;

        let spaces = input.list(|input| {
            let clips: Vec<(usize, Vec2)> = input.take()?;
            check(clips.iter().all(|&(clip, _)| clip < rig.clip_count()), "a clip of a blend space")?;
            let layout = SpaceLayout::new(&BlendSpace::plane(clips), Library { settings: Some(&settings), ..of_rig })?;
            let position: [Fade; 2] = input.take()?;
            for axis in position {
                axis.check_range(-FURTHEST_POSITION, FURTHEST_POSITION, "a position in a blend space")?;
            }
            Ok(SpaceState::at(rig.data.shared.share(Arc::new(layout)), position))
        })?;

        let end = rig.clip_count() + spaces.len();
        let is_named = |clip| Settings::of(Some(&settings), clip).name.is_some();
        let is_complete =
            settings.0.last().is_none_or(|&(last, _)| last < end) && (rig.clip_count()..end).all(is_named);
        check(is_complete, "the number of blend spaces").map(|()| (settings, spaces))
    }
}

impl Mixer {
    pub fn put(&self, out: &mut Vec<u8>) {
        put_list(out, &self.voices, Voice::put);
    }

    pub fn take(input: &mut Input, library: Library) -> Result<Self> {
        let voices: Vec<Voice> = input.take()?;
        for voice in &voices {
            check(voice.clip() < library.count(), "a playing clip")?;
            let clips = library.space(voice.clip()).map_or(1, |space| space.weights.len());
            check(usize::from(voice.leader) < clips, "the leading clip of a blend space")?;
            let is_in_clip = |time: f32| (0.0..=library.length(voice.clip())).contains(&time);
            let is_in_span = voice.end == voice.span(library).end && voice.clock.time <= voice.end;
            check(
                is_in_span && [voice.clock.time, voice.sweep.from, voice.sweep.to].into_iter().all(is_in_clip),
                "a time",
            )?;
            voice.weight.check_weight()?;
        }
        Ok(Self { voices: voices.into_iter().collect() })
    }
}
