//! The clips as one animator knows them: the rig's, then its own blend spaces, each with its own settings.

use std::ops::Range;

use rigwork_scene::ClipId;

use super::{ClipSettings, LoopMode, Settings, SpaceState, Timing};
use crate::animator_error::Result;
use crate::{AnimatorError, ClipSelector, Rig};

/// Here a "clip" index may also be that of a blend space.
#[derive(Clone, Copy)]
pub(crate) struct Library<'a> {
    pub rig: &'a Rig,
    pub spaces: &'a [SpaceState],
    pub settings: Option<&'a Settings>,
}

impl<'a> Library<'a> {
    pub fn count(self) -> usize {
        self.rig.clip_count() + self.spaces.len()
    }

    pub fn settings(self, clip: usize) -> &'a ClipSettings {
        Settings::of(self.settings, clip)
    }

    pub fn name(self, clip: usize) -> &'a str {
        self.settings(clip).name.as_deref().unwrap_or_else(|| &self.rig.data.clips[clip].name)
    }

    pub fn find(self, name: &str) -> Option<usize> {
        if self.settings.is_some_and(|settings| settings.0.iter().any(|(_, clip)| clip.name.is_some())) {
            return (0..self.count()).find(|&clip| self.name(clip) == name);
        }
        self.rig.find_clip(name).map(ClipId::index)
    }

    pub fn resolve(self, selector: ClipSelector) -> Result<usize> {
        let names = (0..self.count()).map(|clip| (clip, self.name(clip)));
        selector
            .index(|index| index < self.count(), |name| self.find(name))
            .ok_or_else(|| AnimatorError::not_found("clip", selector, names))
    }

    #[inline]
    pub fn space(self, clip: usize) -> Option<&'a SpaceState> {
        self.spaces.get(clip.checked_sub(self.rig.clip_count())?)
    }

    /// The time at which a clip ends. A blend space's time is its phase, which ends at one.
    pub fn length(self, clip: usize) -> f32 {
        self.rig.data.clips.get(clip).map_or(1.0, |clip| clip.duration)
    }

    /// The seconds that a clip takes at normal speed.
    pub fn duration(self, clip: usize) -> f32 {
        self.space(clip).map_or_else(|| self.length(clip), |space| space.duration)
    }

    /// The times between which a run of a clip in `mode` turns.
    pub fn span(self, clip: usize, mode: LoopMode) -> Range<f32> {
        self.settings(clip).span(mode, self.length(clip))
    }

    /// How much of a clip's time passes in a second at normal speed.
    #[inline]
    pub fn pace(self, clip: usize) -> f32 {
        self.space(clip).map_or(1.0, |space| space.pace)
    }

    /// Calls `visit` with each of the rig's clips that make up a clip: its index, its weight and its timing.
    #[inline(always)]
    pub fn visit_blended(self, clip: usize, mut visit: impl FnMut(usize, f32, Timing<'a>)) {
        let Some(space) = self.space(clip) else { return visit(clip, 1.0, Timing::UNCHANGED) };
        for (entry, &weight) in space.layout.clips.iter().zip(&space.weights) {
            visit(entry.clip, weight, entry.timing());
        }
    }

    /// Takes now any memory that playing a clip on an additive layer needs.
    pub fn prepare_additive(self, clip: usize) {
        self.visit_blended(clip, |entry, _, _| _ = self.rig.data.clips[entry].prepared.data.first_frame());
    }
}
