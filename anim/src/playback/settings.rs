//! What an animator was told about each clip: its name, loop, speed and markers.

use std::ops::Range;
use std::sync::Arc;

use super::LoopMode;
use crate::AnimatorError;
use crate::animator_error::{Result, require};

/// A named moment of a clip.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Marker {
    pub time: f32,
    pub name: Box<str>,
    /// Whether clips are kept in step by it.
    pub is_sync: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct ClipSettings {
    /// Replaces the name that the model gives.
    pub name: Option<Arc<str>>,
    pub mode: LoopMode,
    pub fade_time: f32,
    pub speed: f32,
    /// Where it turns round or starts again, unless that is at its ends.
    pub loop_range: Option<Range<f32>>,
    /// By rising time. They stay shared when another setting is changed.
    pub markers: Option<Arc<[Marker]>>,
}

static UNCHANGED: ClipSettings =
    ClipSettings { name: None, mode: LoopMode::Loop, fade_time: 0.0, speed: 1.0, loop_range: None, markers: None };

/// Only for the clips whose settings were changed, by rising index, so that its size does not follow the number of clips.
#[derive(Debug, Clone, PartialEq, Default)]
pub(crate) struct Settings(pub Vec<(usize, ClipSettings)>);

impl Settings {
    pub fn of(settings: Option<&Self>, clip: usize) -> &ClipSettings {
        settings.and_then(|settings| Some(&settings.0[settings.search(clip).ok()?].1)).unwrap_or(&UNCHANGED)
    }

    pub fn of_mut(&mut self, clip: usize) -> &mut ClipSettings {
        let index = self.search(clip).unwrap_or_else(|index| {
            self.0.insert(index, (clip, UNCHANGED.clone()));
            index
        });
        &mut self.0[index].1
    }

    fn search(&self, clip: usize) -> Result<usize, usize> {
        self.0.binary_search_by_key(&clip, |&(clip, _)| clip)
    }
}

impl ClipSettings {
    pub fn markers(&self) -> &[Marker] {
        self.markers.as_deref().unwrap_or_default()
    }

    pub fn sync_markers(&self) -> impl Iterator<Item = &Marker> + Clone {
        self.markers().iter().filter(|marker| marker.is_sync)
    }

    /// Replaces the markers of a clip that is `length` long. Those at one time keep their order.
    pub fn set_markers(&mut self, mut markers: Vec<Marker>, length: f32) -> Result<()> {
        markers.sort_by(|a, b| a.time.total_cmp(&b.time));
        let mut last_sync = None;
        for &Marker { time, is_sync, .. } in &markers {
            if !(0.0..=length).contains(&time) {
                require("a marker's time", time, false, &format!("from 0 to {length}"))?;
            }
            if is_sync && (time == length || last_sync.replace(time) == Some(time)) {
                return Err(AnimatorError::invalid(format_args!(
                    "sync markers need times of their own, before the clip's end, and {time} is not one"
                )));
            }
        }
        self.markers = (!markers.is_empty()).then(|| markers.into());
        Ok(())
    }

    /// The times between which a run in `mode` turns, through a clip that is `length` long.
    pub fn span(&self, mode: LoopMode, length: f32) -> Range<f32> {
        self.loop_range.clone().filter(|_| mode != LoopMode::Once).unwrap_or(0.0..length)
    }
}

pub(crate) fn check_loop_range(range: Range<f32>, length: f32) -> Result<Range<f32>> {
    if 0.0 <= range.start && range.start < range.end && range.end <= length {
        return Ok(range);
    }
    Err(AnimatorError::invalid(format_args!("a loop range must rise and lie within 0 to {length}, unlike {range:?}")))
}
