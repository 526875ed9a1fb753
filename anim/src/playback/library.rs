//! The clips as one animator knows them: the rig's, then its own blend spaces, each with its own settings.

use std::collections::BTreeMap;

use rigwork_scene::ClipId;

use super::{LoopMode, Marker, SpaceState};
use crate::animator_error::Result;
use crate::{AnimatorError, ClipSelector, Rig};

#[derive(Debug, Clone)]
pub(crate) struct ClipSettings {
    /// Replaces the name that the model gives.
    pub name: Option<String>,
    pub mode: LoopMode,
    pub fade_time: f32,
    pub speed: f32,
    /// By rising time.
    pub markers: Vec<Marker>,
}

static UNCHANGED: ClipSettings =
    ClipSettings { name: None, mode: LoopMode::Loop, fade_time: 0.0, speed: 1.0, markers: Vec::new() };

impl Default for ClipSettings {
    fn default() -> Self {
        UNCHANGED.clone()
    }
}

/// Only for the clips whose settings were changed, so that an animator's size does not follow the number of clips.
pub(crate) type Settings = BTreeMap<usize, ClipSettings>;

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
        self.settings.and_then(|settings| settings.get(&clip)).unwrap_or(&UNCHANGED)
    }

    pub fn name(self, clip: usize) -> &'a str {
        self.settings(clip).name.as_deref().unwrap_or_else(|| &self.rig.data.clips[clip].name)
    }

    pub fn find(self, name: &str) -> Option<usize> {
        if self.settings.is_some_and(|settings| settings.values().any(|clip| clip.name.is_some())) {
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

    /// How much of a clip's time passes in a second at normal speed.
    #[inline]
    pub fn pace(self, clip: usize) -> f32 {
        self.space(clip).map_or(1.0, |space| if space.duration > 0.0 { space.duration.recip() } else { 0.0 })
    }

    /// Calls `visit` with each of the rig's clips that make up a clip: its index, its weight, and its seconds for one
    /// unit of the clip's time.
    #[inline(always)]
    pub fn visit_members(self, clip: usize, mut visit: impl FnMut(usize, f32, f32)) {
        let Some(space) = self.space(clip) else { return visit(clip, 1.0, 1.0) };
        for member in &space.members {
            visit(member.clip, member.weight, member.duration);
        }
    }
}
