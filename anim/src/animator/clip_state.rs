//! Reads one clip's settings and progress.

use std::fmt;
use std::ops::Range;

use glam::Vec2;
use rigwork_scene::ClipId;

use super::Animator;
use crate::LoopMode;
use crate::playback::{ClipSettings, SpaceState, Voice};

/// One clip as an [`Animator`] has it. Of a clip that plays on several layers, it shows the lowest.
#[derive(Clone, Copy)]
pub struct ClipState<'a> {
    pub(super) animator: &'a Animator,
    pub(super) clip: usize,
}

impl<'a> ClipState<'a> {
    /// Its id, which saves looking up its name again.
    pub fn id(&self) -> ClipId {
        ClipId::new(self.clip)
    }

    /// The name that the animator knows it by.
    pub fn name(&self) -> &'a str {
        self.animator.library().name(self.clip)
    }

    /// The seconds that it takes at normal speed. For a blend space this follows the position.
    pub fn duration(&self) -> f32 {
        self.animator.library().duration(self.clip)
    }

    /// See [`Animator::set_loop_mode`].
    pub fn loop_mode(&self) -> LoopMode {
        self.settings().mode
    }

    /// See [`Animator::set_loop_range`].
    pub fn loop_range(&self) -> Option<Range<f32>> {
        self.settings().loop_range.clone()
    }

    /// See [`Animator::set_fade_time`].
    pub fn fade_time(&self) -> f32 {
        self.settings().fade_time
    }

    /// See [`Animator::set_clip_speed`].
    pub fn speed(&self) -> f32 {
        self.settings().speed
    }

    /// Its time, or zero when it is stopped.
    pub fn time(&self) -> f32 {
        self.voice().map_or(0.0, |voice| voice.clock.time)
    }

    /// Its part of its layer's total weight, from 0 to 1.
    pub fn weight(&self) -> f32 {
        let mut weights = self.animator.mixers().map(|(_, mixer)| mixer.weight_of(self.clip));
        weights.find(|&weight| weight > 0.0).unwrap_or(0.0)
    }

    /// Whether it was started, and has neither been told to stop nor [finished](Self::is_finished).
    pub fn is_playing(&self) -> bool {
        self.voice().is_some_and(|voice| voice.is_wanted() && !voice.clock.is_finished())
    }

    /// Whether it played once and is holding its last pose.
    pub fn is_finished(&self) -> bool {
        self.voice().is_some_and(|voice| voice.clock.is_finished())
    }

    /// See [`Animator::set_clip_paused`].
    pub fn is_paused(&self) -> bool {
        self.voice().is_some_and(|voice| voice.clock.paused)
    }

    /// Where a blend space stands; `None` for a plain clip.
    pub fn blend_position(&self) -> Option<Vec2> {
        self.animator.library().space(self.clip).map(SpaceState::position)
    }

    fn settings(&self) -> &'a ClipSettings {
        self.animator.library().settings(self.clip)
    }

    fn voice(&self) -> Option<&'a Voice> {
        self.animator.mixers().find_map(|(_, mixer)| Some(&mixer.voices[mixer.newest(self.clip)?]))
    }
}

impl fmt::Debug for ClipState<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ClipState")
            .field("name", &self.name())
            .field("time", &self.time())
            .field("weight", &self.weight())
            .finish_non_exhaustive()
    }
}
