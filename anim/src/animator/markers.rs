//! Named moments of clips, which fire events and keep clips in step.

use std::sync::Arc;

use super::Animator;
use crate::animator_error::Result;
use crate::playback::{Library, Marker, SpaceState};
use crate::{AnimatorError, ClipSelector};

impl Animator {
    /// Asks for an [event](Self::events) whenever a clip passes `time`, or sets out from exactly there.
    ///
    /// A blend space fires its own markers and those of its heaviest clip. When that changes between two namesakes, such
    /// as the same step of a walk and of a run, the earlier clip keeps the lead until both are passed.
    ///
    /// # Errors
    /// `time` is outside the clip.
    pub fn add_marker<'k>(&mut self, clip: impl Into<ClipSelector<'k>>, time: f32, name: &str) -> Result<()> {
        let clip = self.library().resolve(clip.into())?;
        let mut markers = self.library().settings(clip).markers().to_vec();
        markers.push(Marker { time, name: name.into(), is_sync: false });
        self.replace_markers(clip, markers)
    }

    /// Replaces a clip's sync markers: the times and names of what must happen together when it is blended, such as
    /// `[(0.1, "left"), (0.6, "right")]` for its footfalls. They fire events as [other markers](Self::add_marker) do.
    ///
    /// The clips of a blend space then reach markers of one name at once, as do those of a
    /// [`crossfade_in_step`](Self::crossfade_in_step). A clip may start its cycle at any of them, and may hold several
    /// cycles. One without any is stretched evenly.
    ///
    /// # Errors
    /// The clip is a blend space; a time is given twice or is not before the clip's end; or another clip of one of its
    /// blend spaces has other names, or the same in another order.
    pub fn set_sync_markers<'k>(&mut self, clip: impl Into<ClipSelector<'k>>, markers: &[(f32, &str)]) -> Result<()> {
        let selector = clip.into();
        let clip = self.library().resolve(selector)?;
        if self.library().space(clip).is_some() {
            return Err(AnimatorError::invalid(format_args!("blend space {selector} takes its clips' sync markers")));
        }
        let others = self.library().settings(clip).markers().iter().filter(|marker| !marker.is_sync).cloned();
        let given = markers.iter().map(|&(time, name)| Marker { time, name: name.into(), is_sync: true });
        self.replace_markers(clip, others.chain(given).collect())
    }

    /// Removes a clip's markers, its sync markers too.
    ///
    /// # Errors
    /// The sync markers of the other clips of one of its blend spaces do not fit together without it.
    pub fn clear_markers<'k>(&mut self, clip: impl Into<ClipSelector<'k>>) -> Result<()> {
        self.replace_markers(self.library().resolve(clip.into())?, Vec::new())
    }

    fn replace_markers(&mut self, clip: usize, markers: Vec<Marker>) -> Result<()> {
        let before = self.library();
        let mut settings = before.settings.cloned().unwrap_or_default();
        settings.of_mut(clip).set_markers(markers, before.length(clip))?;

        // Blend spaces are fitted to their clips' sync markers. That can fail, so the settings are replaced only
        // afterwards.
        let after = Library { settings: Some(&settings), ..before };
        if !before.settings(clip).sync_markers().eq(after.settings(clip).sync_markers()) && !before.spaces.is_empty() {
            let refit = |space: &SpaceState| {
                Ok(SpaceState::at(self.share_layout(space.layout.refitted(after)?), space.position))
            };
            self.addons_mut().spaces = before.spaces.iter().map(refit).collect::<Result<_>>()?;
        }
        self.settings = Some(Arc::new(settings));
        self.share_settings();
        Ok(())
    }
}
