//! Playing clips, and each clip's settings.

use std::ops::Range;
use std::sync::Arc;

use glam::Vec2;
use rigwork_scene::ClipId;

use super::{Animator, ClipState};
use crate::animator_error::{Result, fade_time, finite};
use crate::playback::{ClipSettings, SpaceLayout, SpaceState, Voice, check_loop_range};
use crate::{AnimatorError, AnimatorErrorKind, BlendSpace, ClipSelector, LoopMode};

impl Animator {
    /// The number of clips: the rig's, then the [blend spaces](Self::add_blend_space).
    pub fn clip_count(&self) -> usize {
        self.library().count()
    }

    /// The first clip that this animator knows by `name`.
    pub fn find_clip(&self, name: &str) -> Option<ClipId> {
        self.library().find(name).map(ClipId::new)
    }

    /// A clip's settings and progress.
    pub fn clip<'k>(&self, clip: impl Into<ClipSelector<'k>>) -> Result<ClipState<'_>> {
        Ok(ClipState { animator: self, clip: self.library().resolve(clip.into())? })
    }

    /// [`crossfade`](Self::crossfade) over the clip's [own fade time](Self::set_fade_time).
    pub fn play<'k>(&mut self, clip: impl Into<ClipSelector<'k>>) -> Result<()> {
        self.base_layer().play(clip)
    }

    /// Fades `clip` in and every other clip of the base layer out, starting from the pose as it is. A `fade` of zero
    /// switches at once.
    ///
    /// This may be called on every frame: a clip that is playing goes on from where it is, and one that plays once then
    /// holds its last pose. Asked for afresh, a clip that plays once and has ended or is fading out starts again.
    pub fn crossfade<'k>(&mut self, clip: impl Into<ClipSelector<'k>>, fade: f32) -> Result<()> {
        self.base_layer().crossfade(clip, fade)
    }

    /// As [`crossfade`](Self::crossfade), for clips whose feet must not cross. `clip` starts as far between the same two
    /// [sync markers](Self::set_sync_markers) as the heaviest clip is, or without such as far through its cycle. While
    /// the fade lasts, all share one pace.
    pub fn crossfade_in_step<'k>(&mut self, clip: impl Into<ClipSelector<'k>>, fade: f32) -> Result<()> {
        self.base_layer().crossfade_in_step(clip, fade)
    }

    /// Switches to `clip` at once, and lets the difference from the pose as it was die away over `seconds`. The bones
    /// keep their speeds too, and only the new clip is sampled meanwhile.
    ///
    /// Events, root motion and animated materials are the new clip's from the start. The first call takes memory for
    /// two poses. Like [`crossfade`](Self::crossfade), this may be called on every frame.
    pub fn inertialize<'k>(&mut self, clip: impl Into<ClipSelector<'k>>, seconds: f32) -> Result<()> {
        self.base_layer().inertialize(clip, seconds)
    }

    /// Fades `clip` to `weight`, from 0 to 1, and leaves the other clips of the base layer playing.
    ///
    /// On each bone, the weights of the clips that drive it are scaled down to a sum of one. With less, the rest pose
    /// makes up the difference. So clips for different bones all play in full.
    pub fn start<'k>(&mut self, clip: impl Into<ClipSelector<'k>>, weight: f32, fade: f32) -> Result<()> {
        self.base_layer().start(clip, weight, fade)
    }

    /// Fades a clip out, on every layer.
    pub fn stop<'k>(&mut self, clip: impl Into<ClipSelector<'k>>, fade: f32) -> Result<()> {
        let clip = self.library().resolve(clip.into())?;
        let fade = fade_time(fade)?;
        for mixer in self.mixers_mut() {
            mixer.stop(Some(clip), fade);
        }
        Ok(())
    }

    /// Fades every clip out, on every layer.
    pub fn stop_all(&mut self, fade: f32) -> Result<()> {
        let fade = fade_time(fade)?;
        for mixer in self.mixers_mut() {
            mixer.stop(None, fade);
        }
        Ok(())
    }

    /// Jumps to `time`, clamped to the clip. Nothing on the way fires an event or counts as root motion.
    ///
    /// # Errors
    /// The clip is not playing.
    pub fn seek<'k>(&mut self, clip: impl Into<ClipSelector<'k>>, time: f32) -> Result<()> {
        let time = finite("a time", time)?;
        self.change_playing(clip.into(), |voice| voice.clock.seek(time.clamp(0.0, voice.end)))
    }

    /// Holds or releases one clip's clock. Its fades go on.
    ///
    /// # Errors
    /// The clip is not playing.
    pub fn set_clip_paused<'k>(&mut self, clip: impl Into<ClipSelector<'k>>, paused: bool) -> Result<()> {
        self.change_playing(clip.into(), |voice| voice.clock.paused = paused)
    }

    /// Gives a clip another name, for this animator alone.
    pub fn rename_clip<'k>(&mut self, clip: impl Into<ClipSelector<'k>>, name: impl Into<String>) -> Result<()> {
        let clip = self.library().resolve(clip.into())?;
        self.settings_mut(clip).name = Some(name.into().into());
        Ok(())
    }

    /// Sets what a clip does at its ends, now and whenever it is played. Clips loop by default.
    pub fn set_loop_mode<'k>(&mut self, clip: impl Into<ClipSelector<'k>>, mode: LoopMode) -> Result<()> {
        let clip = self.library().resolve(clip.into())?;
        self.settings_mut(clip).mode = mode;
        for voice in self.voices_mut(clip) {
            voice.clock.set_mode(mode);
        }
        self.fit_spans();
        Ok(())
    }

    /// Has a clip loop or turn round between two of its times, or with `None` at its ends again.
    ///
    /// It still starts at time zero, so what lies before the range plays once. A clip that plays
    /// [once](LoopMode::Once) ignores the range, so setting that mode lets it play out. A later time is clamped to it.
    ///
    /// # Errors
    /// The range is empty, or does not lie within the clip.
    pub fn set_loop_range<'k>(&mut self, clip: impl Into<ClipSelector<'k>>, range: Option<Range<f32>>) -> Result<()> {
        let clip = self.library().resolve(clip.into())?;
        let range = range.map(|range| check_loop_range(range, self.library().length(clip))).transpose()?;
        self.settings_mut(clip).loop_range = range;
        self.fit_spans();
        Ok(())
    }

    /// Has every voice take up a change of its clip's loop mode or range.
    fn fit_spans(&mut self) {
        for layer in 0..self.layer_count() {
            let (mixer, library) = self.mixer_with_library(layer);
            for voice in &mut mixer.voices {
                voice.fit_span(library);
            }
        }
    }

    /// Sets one clip's speed, now and whenever it is played. A clip that starts in reverse starts from its end.
    pub fn set_clip_speed<'k>(&mut self, clip: impl Into<ClipSelector<'k>>, speed: f32) -> Result<()> {
        let clip = self.library().resolve(clip.into())?;
        let speed = finite("a speed", speed)?;
        self.settings_mut(clip).speed = speed;
        for voice in self.voices_mut(clip) {
            voice.speed = speed;
        }
        Ok(())
    }

    /// Sets the fade time that [`play`](Self::play) uses for a clip. It starts as zero.
    pub fn set_fade_time<'k>(&mut self, clip: impl Into<ClipSelector<'k>>, fade: f32) -> Result<()> {
        let clip = self.library().resolve(clip.into())?;
        let fade = fade_time(fade)?;
        self.settings_mut(clip).fade_time = fade;
        Ok(())
    }

    /// Adds a blend space, which is played, faded and set up like any clip. Its time is the phase that its clips share,
    /// from 0 to 1, and its position starts at the first of them.
    ///
    /// # Errors
    /// It has no clip, two at one position, another blend space among them, or clips whose sync markers disagree.
    pub fn add_blend_space(&mut self, name: impl Into<String>, space: &BlendSpace) -> Result<ClipId> {
        let state = SpaceState::new(self.share_layout(SpaceLayout::new(space, self.library())?));
        let clip = self.clip_count();
        let spaces = &mut self.addons_mut().spaces;
        spaces.reserve_exact(1);
        spaces.push(state);
        self.settings_mut(clip).name = Some(name.into().into());
        self.share_settings();
        Ok(ClipId::new(clip))
    }

    /// Glides to `position` in a blend space, over `fade` seconds. One on a line ignores `position.y`.
    ///
    /// # Errors
    /// The clip is not a blend space.
    pub fn set_blend_position<'k>(
        &mut self,
        space: impl Into<ClipSelector<'k>>,
        position: Vec2,
        fade: f32,
    ) -> Result<()> {
        let selector = space.into();
        let index = self.library().resolve(selector)?.checked_sub(self.rig.clip_count());
        match index.zip(self.addons.quietly()) {
            Some((index, addons)) => addons.spaces[index].move_to(position, fade_time(fade)?),
            None => Err(AnimatorError::invalid(format_args!("clip {selector} is not a blend space"))),
        }
    }

    pub(super) fn settings_mut(&mut self, clip: usize) -> &mut ClipSettings {
        Arc::make_mut(self.settings.get_or_insert_default()).of_mut(clip)
    }

    /// Takes the settings of another animator of the rig that was set up alike, if there is one.
    pub(super) fn share_settings(&mut self) {
        self.settings = self.settings.take().map(|own| self.rig.data.shared.share(own));
    }

    pub(super) fn share_layout(&self, layout: SpaceLayout) -> Arc<SpaceLayout> {
        self.rig.data.shared.share(Arc::new(layout))
    }

    fn voices_mut(&mut self, clip: usize) -> impl Iterator<Item = &mut Voice> {
        self.mixers_mut().flat_map(|mixer| &mut mixer.voices).filter(move |voice| voice.clip() == clip)
    }

    /// Changes the latest run of a clip on each layer.
    fn change_playing(&mut self, selector: ClipSelector, change: impl Fn(&mut Voice)) -> Result<()> {
        let clip = self.library().resolve(selector)?;
        let mut voices =
            self.mixers_mut().filter_map(|mixer| mixer.newest(clip).map(|index| &mut mixer.voices[index])).peekable();
        if voices.peek().is_none() {
            return Err(not_playing(selector));
        }
        for voice in voices {
            change(voice);
        }
        Ok(())
    }
}

pub(super) fn not_playing(clip: ClipSelector) -> AnimatorError {
    AnimatorError::new(AnimatorErrorKind::NotPlaying, format_args!("clip {clip} is not playing"))
}
