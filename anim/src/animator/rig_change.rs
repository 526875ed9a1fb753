//! Moves an animator to a rig that has more clips.

use std::sync::Arc;

use super::Animator;
use super::root_motion::RootTrack;
use crate::animator_error::Result;
use crate::{AnimatorError, AnimatorErrorKind, Rig};

impl Animator {
    /// Plays on as it is, with the further clips of a rig that was [grown](Rig::with_clips) from its own. Blend spaces
    /// follow the rig's clips, so their ids rise.
    ///
    /// # Errors
    /// `rig` was not grown from this animator's.
    pub fn set_rig(&mut self, rig: &Rig) -> Result<()> {
        if !rig.extends(&self.rig) {
            return Err(AnimatorError::new(AnimatorErrorKind::OtherRig, "the rig was not grown from the animator's"));
        }
        let root = self.root_track().map(|root| RootTrack::new(rig, root.settings)).transpose()?;
        let before = self.rig.clip_count();
        let after = rig.clip_count();
        self.shift_space_settings(before, after);
        for voice in self.mixers_mut().flat_map(|mixer| &mut mixer.voices).filter(|voice| voice.clip() >= before) {
            voice.set_clip(voice.clip() - before + after);
        }
        self.rig = rig.clone();
        self.binding = None;
        if let Some(addons) = self.addons.as_deref_mut() {
            addons.root = root;
        }
        self.measure_margins();
        Ok(())
    }

    /// Moves the settings of blend spaces from after one number of clips to after another.
    pub(super) fn shift_space_settings(&mut self, before: usize, after: usize) {
        let has_spaces = self.settings.as_ref().and_then(|all| all.0.last()).is_some_and(|(clip, _)| *clip >= before);
        if let Some(settings) = self.settings.as_mut().filter(|_| has_spaces && before != after) {
            for (clip, _) in Arc::make_mut(settings).0.iter_mut().filter(|(clip, _)| *clip >= before) {
                *clip += after - before;
            }
            self.share_settings();
        }
    }

    /// Works out again every margin that it keeps, since those depend on what the rig's clips can do.
    pub(super) fn measure_margins(&mut self) {
        let rig = &*self.rig.data;
        let Some(addons) = self.addons.as_deref_mut() else { return };
        for pull in &mut addons.overrides {
            pull.measure_margin(rig);
        }
        if let Some(written) = &mut addons.written.pose {
            written.measure_margin(rig);
        }
        if let Some(inertia) = addons.inertia.as_mut().filter(|inertia| inertia.is_fading()) {
            inertia.measure_margin(rig);
        }
        if let Some(swing) = &mut addons.swing {
            let is_loose = swing.springs.joints().any(|(joint, _)| rig.reach.turn_margin(joint).is_loose);
            swing.is_loose = is_loose;
        }
    }
}
