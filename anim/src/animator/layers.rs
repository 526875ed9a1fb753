//! Layers: clips played over or on top of those below.

use std::fmt;

use rigwork_scene::internal::Spot;

use super::clips::not_playing;
use super::{Animator, BoneMask};
use crate::animator_error::{Result, fade_time, finite, unit_weight};
use crate::playback::{Cue, Fade, Library, Mixer};
use crate::reuse::clone_by_field;
use crate::{AnimatorError, AnimatorErrorKind, ClipSelector, JointMask, LayerBlend, LayerId, LoopMode};

/// A layer above the base.
#[derive(Debug)]
#[repr(C)] // Keeps what every update reads ahead of the spare voices.
pub(super) struct Layer {
    pub mask: Option<JointMask>,
    pub blend: LayerBlend,
    pub weight: Fade,
    /// While it plays a one-shot, the seconds at the clip's end over which that fades out.
    pub fade_out: Option<f32>,
    pub mixer: Mixer,
}

clone_by_field!(Layer { mixer, blend, mask, weight, fade_out });

impl Layer {
    pub fn new(blend: LayerBlend, mask: Option<JointMask>, weight: f32) -> Self {
        Self { mixer: Mixer::default(), blend, mask, weight: Fade::at(weight), fade_out: None }
    }

    /// Whether time changes no weight in it.
    pub fn is_settled(&self) -> bool {
        self.weight.is_settled() && self.fade_out.is_none() && self.mixer.is_settled()
    }

    /// Its memory, up to the first voice.
    #[inline(always)]
    pub fn spot(&self) -> Spot {
        Spot::new(self, size_of::<Self>() - Mixer::SPARE_BYTES)
    }

    /// For after its mixer has advanced.
    #[inline(always)]
    pub fn fade(&mut self, seconds: f32, speed: f32, library: Library) {
        self.weight.advance(seconds);
        if let Some(fade_out) = self.fade_out {
            self.end_one_shot(fade_out, speed, library);
        }
    }

    /// The weight follows the clip's time, so that it runs out exactly at the end however the clip is stepped or held.
    fn end_one_shot(&mut self, fade_out: f32, speed: f32, library: Library) {
        match self.mixer.voices.iter_mut().rfind(|voice| voice.is_wanted()) {
            Some(voice) if voice.clock.is_finished() => voice.weight = Fade::at(0.0),
            Some(voice) => {
                let seconds_left = (1.0 - voice.share_played(speed)) * library.duration(voice.clip());
                voice.weight.value = voice.weight.value.min(seconds_left / fade_out);
            }
            None => self.fade_out = None,
        }
    }

    #[inline]
    pub fn counts(&self) -> bool {
        self.weight.value > 0.0 && !self.mixer.voices.is_empty()
    }
}

impl Animator {
    /// Adds a layer on top, at full weight and playing nothing. Without a `mask` it reaches every bone.
    ///
    /// # Errors
    /// The mask was made for another rig.
    pub fn add_layer(&mut self, blend: LayerBlend, mask: Option<&BoneMask>) -> Result<LayerId> {
        if mask.is_some_and(|mask| mask.rig().skeleton() != self.rig.skeleton()) {
            return Err(AnimatorError::new(AnimatorErrorKind::OtherRig, "the mask was made for another rig"));
        }
        let layers = &mut self.addons_mut().layers;
        layers.reserve_exact(1);
        layers.push(Layer::new(blend, mask.map(|mask| mask.joints().clone()), 1.0));
        Ok(LayerId::new(layers.len()))
    }

    /// The number of layers, the base included.
    #[inline]
    pub fn layer_count(&self) -> usize {
        self.upper_layers().len() + 1
    }

    /// A layer, to play clips on it.
    ///
    /// # Errors
    /// There is no such layer.
    pub fn layer_mut(&mut self, id: LayerId) -> Result<LayerMut<'_>> {
        let index = id.index();
        let count = self.layer_count();
        if index >= count {
            let message = format_args!("there is no layer {index}; the layers are 0 to {}", count - 1);
            return Err(AnimatorError::new(AnimatorErrorKind::NotFound, message));
        }
        Ok(LayerMut { animator: self, index })
    }

    pub(super) fn base_layer(&mut self) -> LayerMut<'_> {
        LayerMut { animator: self, index: 0 }
    }

    #[inline]
    pub(super) fn mixer_with_library(&mut self, layer: usize) -> (&mut Mixer, Library<'_>) {
        let (spaces, layers) = match self.addons.as_deref_mut() {
            Some(addons) => (&addons.spaces[..], &mut addons.layers[..]),
            None => Default::default(),
        };
        let mixer = layer.checked_sub(1).map_or(&mut self.base, |upper| &mut layers[upper].mixer);
        (mixer, Library { rig: &self.rig, spaces, settings: self.settings.as_deref() })
    }

    #[inline]
    pub(super) fn mixer(&self, layer: usize) -> &Mixer {
        layer.checked_sub(1).map_or(&self.base, |upper| &self.upper_layers()[upper].mixer)
    }

    /// `None` for the base.
    #[inline]
    pub(super) fn upper_layer_mut(&mut self, layer: usize) -> Option<&mut Layer> {
        self.addons.as_mut()?.layers.get_mut(layer.checked_sub(1)?)
    }

    #[inline]
    pub(super) fn upper_layers(&self) -> &[Layer] {
        self.addons.as_ref().map_or(&[], |addons| &addons.layers)
    }

    pub(super) fn mixers(&self) -> impl Iterator<Item = (LayerId, &Mixer)> {
        let upper = self.upper_layers().iter().map(|layer| &layer.mixer);
        (0..).map(LayerId::new).zip([&self.base].into_iter().chain(upper))
    }

    pub(super) fn mixers_mut(&mut self) -> impl Iterator<Item = &mut Mixer> {
        let upper = self.addons.iter_mut().flat_map(|addons| &mut addons.layers).map(|layer| &mut layer.mixer);
        [&mut self.base].into_iter().chain(upper)
    }
}

/// Plays clips on one layer of an [`Animator`]. Its calls fail as the animator's do.
pub struct LayerMut<'a> {
    animator: &'a mut Animator,
    index: usize,
}

impl LayerMut<'_> {
    /// As [`Animator::play`].
    pub fn play<'k>(&mut self, clip: impl Into<ClipSelector<'k>>) -> Result<()> {
        let clip = self.animator.library().resolve(clip.into())?;
        self.crossfade(clip, self.animator.library().settings(clip).fade_time)
    }

    /// As [`Animator::crossfade`].
    pub fn crossfade<'k>(&mut self, clip: impl Into<ClipSelector<'k>>, fade: f32) -> Result<()> {
        self.fade_to(clip.into(), fade, false)
    }

    /// As [`Animator::crossfade_in_step`].
    pub fn crossfade_in_step<'k>(&mut self, clip: impl Into<ClipSelector<'k>>, fade: f32) -> Result<()> {
        self.fade_to(clip.into(), fade, true)
    }

    /// As [`Animator::inertialize`].
    pub fn inertialize<'k>(&mut self, clip: impl Into<ClipSelector<'k>>, seconds: f32) -> Result<()> {
        let clip = self.get_ready(clip.into())?;
        let seconds = fade_time(seconds)?;
        let index = self.index;
        if self.animator.mixer(index).heads_for(clip) {
            return self.crossfade(clip, seconds);
        }
        self.animator.switch_inertially(seconds, |animator| LayerMut { animator, index }.crossfade(clip, 0.0))
    }

    /// Plays a clip once from its start, whatever its loop mode, and then lets the pose below show again.
    ///
    /// It fades in over `fade_in` seconds, and out over the last `fade_out` seconds of the clip. Each call starts it anew.
    ///
    /// # Errors
    /// This is the base layer, which has no pose below it.
    pub fn play_once<'k>(&mut self, clip: impl Into<ClipSelector<'k>>, fade_in: f32, fade_out: f32) -> Result<()> {
        let clip = self.get_ready(clip.into())?;
        let fade_in = fade_time(fade_in)?;
        let fade_out = fade_time(fade_out)?;
        let layer = self.animator.upper_layer_mut(self.index);
        layer.ok_or_else(|| AnimatorError::invalid("the base layer has no pose below it to go back to"))?.fade_out =
            Some(fade_out);
        let speed = self.animator.speed;
        let (mixer, library) = self.animator.mixer_with_library(self.index);
        let cue =
            Cue { clip, mode: LoopMode::Once, speed: library.settings(clip).speed, start: None, keeps_step: false };
        mixer.cue(cue, fade_in, speed, library);
        Ok(())
    }

    /// As [`Animator::start`].
    pub fn start<'k>(&mut self, clip: impl Into<ClipSelector<'k>>, weight: f32, fade: f32) -> Result<()> {
        let clip = self.get_ready(clip.into())?;
        let weight = unit_weight(weight)?;
        let fade = fade_time(fade)?;
        let (mixer, library) = self.take_over();
        mixer.start(clip, weight, fade, library);
        Ok(())
    }

    /// Fades a clip out on this layer.
    pub fn stop<'k>(&mut self, clip: impl Into<ClipSelector<'k>>, fade: f32) -> Result<()> {
        let (mixer, library) = self.animator.mixer_with_library(self.index);
        mixer.stop(Some(library.resolve(clip.into())?), fade_time(fade)?);
        Ok(())
    }

    /// Fades out every clip of this layer, so that the pose below shows again.
    pub fn stop_all(&mut self, fade: f32) -> Result<()> {
        self.animator.mixer_with_library(self.index).0.stop(None, fade_time(fade)?);
        Ok(())
    }

    /// As [`Animator::seek`], on this layer alone.
    pub fn seek<'k>(&mut self, clip: impl Into<ClipSelector<'k>>, time: f32) -> Result<()> {
        let selector = clip.into();
        let time = finite("a time", time)?;
        let (mixer, library) = self.animator.mixer_with_library(self.index);
        let index = mixer.newest(library.resolve(selector)?).ok_or_else(|| not_playing(selector))?;
        let voice = &mut mixer.voices[index];
        voice.clock.seek(time.clamp(0.0, voice.end));
        Ok(())
    }

    /// A clip's time on this layer.
    ///
    /// # Errors
    /// The clip is not playing here.
    pub fn time<'k>(&self, clip: impl Into<ClipSelector<'k>>) -> Result<f32> {
        let selector = clip.into();
        let mixer = self.animator.mixer(self.index);
        let index = mixer.newest(self.animator.library().resolve(selector)?).ok_or_else(|| not_playing(selector))?;
        Ok(mixer.voices[index].clock.time)
    }

    /// How much the layer counts, from 0 to 1.
    pub fn weight(&self) -> f32 {
        self.upper().map_or(1.0, |layer| layer.weight.value)
    }

    /// Fades the layer as a whole to `weight`, from 0 to 1. Its clips play on at any weight.
    ///
    /// # Errors
    /// This is the base layer, which always counts in full.
    pub fn set_weight(&mut self, weight: f32, fade: f32) -> Result<()> {
        let layer = self.animator.upper_layer_mut(self.index);
        let layer = layer.ok_or_else(|| AnimatorError::invalid("the base layer has no weight to set"))?;
        layer.weight.go_to(unit_weight(weight)?, fade_time(fade)?);
        Ok(())
    }

    fn upper(&self) -> Option<&Layer> {
        self.animator.upper_layers().get(self.index.checked_sub(1)?)
    }

    fn fade_to(&mut self, clip: ClipSelector, fade: f32, keeps_step: bool) -> Result<()> {
        let clip = self.get_ready(clip)?;
        let fade = fade_time(fade)?;
        let (mixer, library) = self.take_over();
        mixer.crossfade(clip, fade, keeps_step, library);
        Ok(())
    }

    /// For playing another clip, which is not to be faded out as a one-shot is.
    fn take_over(&mut self) -> (&mut Mixer, Library<'_>) {
        if let Some(layer) = self.animator.upper_layer_mut(self.index) {
            layer.fade_out = None;
        }
        self.animator.mixer_with_library(self.index)
    }

    /// Finds a clip, and takes now any memory that posing it on this layer needs.
    fn get_ready(&self, selector: ClipSelector) -> Result<usize> {
        let library = self.animator.library();
        let clip = library.resolve(selector)?;
        if self.upper().is_some_and(|layer| layer.blend == LayerBlend::Additive) {
            library.prepare_additive(clip);
        }
        Ok(clip)
    }
}

impl fmt::Debug for LayerMut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LayerMut").field("weight", &self.weight()).finish_non_exhaustive()
    }
}
