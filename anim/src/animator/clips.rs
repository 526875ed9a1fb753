//! Playing clips, and each clip's settings.

use std::fmt;
use std::sync::Arc;

use glam::Vec2;
use rigwork_scene::ClipId;

use super::Animator;
use crate::animator_error::{Result, fade_time, finite, require};
use crate::playback::{ClipSettings, Marker, SpaceState, Voice};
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

    /// Fades `clip` to `weight`, from 0 to 1, and leaves the other clips of the base layer playing.
    ///
    /// On each bone, the weights of the clips that drive it are scaled down to a sum of one. With less, the rest pose
    /// makes up the difference. So clips for different bones all play in full.
    pub fn start<'k>(&mut self, clip: impl Into<ClipSelector<'k>>, weight: f32, fade: f32) -> Result<()> {
        self.base_layer().start(clip, weight, fade)
    }

    /// Fades a clip out, on every layer.
    pub fn stop<'k>(&mut self, clip: impl Into<ClipSelector<'k>>, fade: f32) -> Result<()> {
        let (clip, fade) = (self.library().resolve(clip.into())?, fade_time(fade)?);
        self.mixers_mut().for_each(|mixer| mixer.stop(Some(clip), fade));
        Ok(())
    }

    /// Fades every clip out, on every layer.
    pub fn stop_all(&mut self, fade: f32) -> Result<()> {
        let fade = fade_time(fade)?;
        self.mixers_mut().for_each(|mixer| mixer.stop(None, fade));
        Ok(())
    }

    /// Jumps to `time`, clamped to the clip. Nothing on the way fires an event or counts as root motion.
    ///
    /// # Errors
    /// The clip is not playing.
    pub fn seek<'k>(&mut self, clip: impl Into<ClipSelector<'k>>, time: f32) -> Result<()> {
        let time = finite("a time", time)?;
        self.change_playing(clip.into(), |voice| voice.clock.seek(time.clamp(0.0, voice.length)))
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
        self.settings_mut(clip).name = Some(name.into());
        Ok(())
    }

    /// Sets what a clip does at its ends, now and whenever it is played. Clips loop by default.
    pub fn set_loop_mode<'k>(&mut self, clip: impl Into<ClipSelector<'k>>, mode: LoopMode) -> Result<()> {
        let clip = self.library().resolve(clip.into())?;
        self.settings_mut(clip).mode = mode;
        self.voices_mut(clip).for_each(|voice| voice.clock.set_mode(mode));
        Ok(())
    }

    /// Sets one clip's speed, now and whenever it is played. A clip that starts in reverse starts from its end.
    pub fn set_clip_speed<'k>(&mut self, clip: impl Into<ClipSelector<'k>>, speed: f32) -> Result<()> {
        let (clip, speed) = (self.library().resolve(clip.into())?, finite("a speed", speed)?);
        self.settings_mut(clip).speed = speed;
        self.voices_mut(clip).for_each(|voice| voice.speed = speed);
        Ok(())
    }

    /// Sets the fade time that [`play`](Self::play) uses for a clip. It starts as zero.
    pub fn set_fade_time<'k>(&mut self, clip: impl Into<ClipSelector<'k>>, fade: f32) -> Result<()> {
        let (clip, fade) = (self.library().resolve(clip.into())?, fade_time(fade)?);
        self.settings_mut(clip).fade_time = fade;
        Ok(())
    }

    /// Asks for an [event](Self::events) whenever a clip passes `time`, or sets out from exactly there.
    ///
    /// A blend space fires its own markers and those of its heaviest clip. When that changes between two namesakes, such
    /// as the same step of a walk and of a run, the earlier clip keeps the lead until both are passed.
    ///
    /// # Errors
    /// `time` is outside the clip.
    pub fn add_marker<'k>(&mut self, clip: impl Into<ClipSelector<'k>>, time: f32, name: &str) -> Result<()> {
        let clip = self.library().resolve(clip.into())?;
        let length = self.library().length(clip);
        require("a marker's time", time, (0.0..=length).contains(&time), &format!("from 0 to {length}"))?;
        let markers = &mut self.settings_mut(clip).markers;
        markers.insert(markers.partition_point(|marker| marker.time <= time), Marker { time, name: name.into() });
        Ok(())
    }

    /// Removes a clip's markers.
    pub fn clear_markers<'k>(&mut self, clip: impl Into<ClipSelector<'k>>) -> Result<()> {
        let clip = self.library().resolve(clip.into())?;
        self.settings_mut(clip).markers.clear();
        Ok(())
    }

    /// Adds a blend space, which is played, faded and set up like any clip. Its time is the phase that its clips share,
    /// from 0 to 1, and its position starts at the first of them.
    ///
    /// # Errors
    /// It has no clip, two at one position, or another blend space among them.
    pub fn add_blend_space(&mut self, name: impl Into<String>, space: &BlendSpace) -> Result<ClipId> {
        let (state, clip) = (SpaceState::new(space, self.library())?, self.clip_count());
        self.advanced_mut().spaces.push(state);
        self.settings_mut(clip).name = Some(name.into());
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
        match index.zip(self.advanced.as_mut()) {
            Some((index, advanced)) => advanced.spaces[index].move_to(position, fade_time(fade)?),
            None => Err(AnimatorError::invalid(format_args!("clip {selector} is not a blend space"))),
        }
    }

    fn settings_mut(&mut self, clip: usize) -> &mut ClipSettings {
        Arc::make_mut(self.settings.get_or_insert_default()).entry(clip).or_default()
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
            return Err(AnimatorError::new(
                AnimatorErrorKind::NotPlaying,
                format_args!("clip {selector} is not playing"),
            ));
        }
        voices.for_each(change);
        Ok(())
    }
}

/// One clip as an [`Animator`] has it. Of a clip that plays on several layers, it shows the lowest.
#[derive(Clone, Copy)]
pub struct ClipState<'a> {
    animator: &'a Animator,
    clip: usize,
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
