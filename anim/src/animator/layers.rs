//! Layers: clips played over or on top of those below.

use std::fmt;

use super::{Animator, BoneMask};
use crate::animator_error::{Result, fade_time, unit_weight};
use crate::playback::{Fade, Library, Mixer};
use crate::{AnimatorError, AnimatorErrorKind, ClipSelector, JointMask, LayerBlend};

/// Names one of an animator's layers. They count up from the base, and a later one lies over an earlier one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct LayerId(usize);

impl LayerId {
    /// The layer that every animator has, and that its own `play`, `crossfade` and `start` use.
    pub const BASE: Self = Self(0);

    /// The id with this index.
    pub const fn new(index: usize) -> Self {
        Self(index)
    }

    /// How many layers lie below it.
    pub const fn index(self) -> usize {
        self.0
    }
}

#[derive(Debug, Clone)]
pub(super) struct Layer {
    pub mixer: Mixer,
    pub blend: LayerBlend,
    pub mask: Option<JointMask>,
    pub weight: Fade,
}

impl Layer {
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
        if mask.is_some_and(|mask| *mask.rig() != self.rig) {
            return Err(AnimatorError::new(AnimatorErrorKind::OtherRig, "the mask was made for another rig"));
        }
        let layers = &mut self.advanced_mut().layers;
        layers.push(Layer {
            mixer: Mixer::default(),
            blend,
            mask: mask.map(|mask| mask.joints().clone()),
            weight: Fade::at(1.0),
        });
        Ok(LayerId(layers.len()))
    }

    /// The number of layers, the base included.
    pub fn layer_count(&self) -> usize {
        self.upper_layers().len() + 1
    }

    /// A layer, to play clips on it.
    ///
    /// # Errors
    /// There is no such layer.
    pub fn layer_mut(&mut self, id: LayerId) -> Result<LayerMut<'_>> {
        let (index, count) = (id.0, self.layer_count());
        if index >= count {
            let message = format_args!("there is no layer {index}; the layers are 0 to {}", count - 1);
            return Err(AnimatorError::new(AnimatorErrorKind::NotFound, message));
        }
        Ok(self.layer_at(index))
    }

    pub(super) fn base_layer(&mut self) -> LayerMut<'_> {
        self.layer_at(0)
    }

    fn layer_at(&mut self, index: usize) -> LayerMut<'_> {
        let (spaces, layers) = match self.advanced.as_deref_mut() {
            Some(advanced) => (&advanced.spaces[..], &mut advanced.layers[..]),
            None => Default::default(),
        };
        let library = Library { rig: &self.rig, spaces, settings: self.settings.as_deref() };
        match index.checked_sub(1).map(|upper| &mut layers[upper]) {
            Some(Layer { mixer, weight, blend, .. }) => {
                LayerMut { library, mixer, weight: Some(weight), blend: *blend }
            }
            None => LayerMut { library, mixer: &mut self.base, weight: None, blend: LayerBlend::Override },
        }
    }

    #[inline]
    pub(super) fn upper_layers(&self) -> &[Layer] {
        self.advanced.as_ref().map_or(&[], |advanced| &advanced.layers)
    }

    pub(super) fn mixers(&self) -> impl Iterator<Item = (LayerId, &Mixer)> {
        let upper = self.upper_layers().iter().map(|layer| &layer.mixer);
        (0..).map(LayerId).zip([&self.base].into_iter().chain(upper))
    }

    pub(super) fn mixers_mut(&mut self) -> impl Iterator<Item = &mut Mixer> {
        let upper = self.advanced.iter_mut().flat_map(|advanced| &mut advanced.layers).map(|layer| &mut layer.mixer);
        [&mut self.base].into_iter().chain(upper)
    }
}

/// Plays clips on one layer of an [`Animator`]. Its calls fail as the animator's do.
pub struct LayerMut<'a> {
    library: Library<'a>,
    mixer: &'a mut Mixer,
    /// The base layer has none.
    weight: Option<&'a mut Fade>,
    blend: LayerBlend,
}

impl LayerMut<'_> {
    /// As [`Animator::play`].
    pub fn play<'k>(&mut self, clip: impl Into<ClipSelector<'k>>) -> Result<()> {
        let clip = self.library.resolve(clip.into())?;
        self.crossfade(clip, self.library.settings(clip).fade_time)
    }

    /// As [`Animator::crossfade`].
    pub fn crossfade<'k>(&mut self, clip: impl Into<ClipSelector<'k>>, fade: f32) -> Result<()> {
        self.mixer.crossfade(self.get_ready(clip.into())?, fade_time(fade)?, self.library);
        Ok(())
    }

    /// As [`Animator::start`].
    pub fn start<'k>(&mut self, clip: impl Into<ClipSelector<'k>>, weight: f32, fade: f32) -> Result<()> {
        self.mixer.start(self.get_ready(clip.into())?, unit_weight(weight)?, fade_time(fade)?, self.library);
        Ok(())
    }

    /// Fades a clip out on this layer.
    pub fn stop<'k>(&mut self, clip: impl Into<ClipSelector<'k>>, fade: f32) -> Result<()> {
        self.mixer.stop(Some(self.library.resolve(clip.into())?), fade_time(fade)?);
        Ok(())
    }

    /// Fades out every clip of this layer, so that the pose below shows again.
    pub fn stop_all(&mut self, fade: f32) -> Result<()> {
        self.mixer.stop(None, fade_time(fade)?);
        Ok(())
    }

    /// How much the layer counts, from 0 to 1.
    pub fn weight(&self) -> f32 {
        self.weight.as_ref().map_or(1.0, |weight| weight.value)
    }

    /// Fades the layer as a whole to `weight`, from 0 to 1. Its clips play on at any weight.
    ///
    /// # Errors
    /// This is the base layer, which always counts in full.
    pub fn set_weight(&mut self, weight: f32, fade: f32) -> Result<()> {
        let own = self.weight.as_mut().ok_or_else(|| AnimatorError::invalid("the base layer has no weight to set"))?;
        own.go_to(unit_weight(weight)?, fade_time(fade)?);
        Ok(())
    }

    /// Finds a clip, and takes now any memory that posing it on this layer needs.
    fn get_ready(&self, selector: ClipSelector) -> Result<usize> {
        let clip = self.library.resolve(selector)?;
        if self.blend == LayerBlend::Additive {
            self.library.visit_members(clip, |member, _, _| {
                self.library.rig.data.clips[member].prepared.data.first_frame();
            });
        }
        Ok(clip)
    }
}

impl fmt::Debug for LayerMut<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LayerMut").field("weight", &self.weight()).finish_non_exhaustive()
    }
}
