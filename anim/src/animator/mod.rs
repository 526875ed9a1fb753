//! One character's playback, and the calls that drive it.

mod binding;
mod bones;
mod clips;
mod evaluation;
mod external;
mod layers;
mod mask;
mod morphs;
mod root_motion;

use std::sync::Arc;

use binding::Binding;
use bones::Override;
pub use clips::ClipState;
pub(crate) use evaluation::Workspace;
use external::ExternalPose;
use layers::Layer;
pub use layers::{LayerBlend, LayerId, LayerMut};
pub use mask::BoneMask;
use rigwork_scene::{ModelInstance, Nodes, Stamp};
pub use root_motion::RootMotion;
use root_motion::RootTrack;

use crate::animator_error::{Result, finite, not_negative};
use crate::ik::Constraint;
use crate::playback::{Library, Mixer, Settings, SpaceState, events_of};
use crate::{AnimatorError, AnimatorErrorKind, Event, Rig, Sample};

/// Plays a [`Rig`]'s clips on one character.
///
/// All state is its own, down to the names, loop modes and fade times of the clips. A pose is built in this order:
/// the clips, the [layers](Self::add_layer), [overrides](Self::override_rotation), [IK](Self::set_two_bone_ik), and a
/// [pose from outside](Self::write_pose).
///
/// It follows edits to the instance's nodes, also in mid-fade. What nothing is driving keeps the value that it was
/// given, and that becomes its rest pose; what a clip is driving is written over. A matrix set on a node wins over
/// everything.
///
/// Every call that takes a clip, a bone or a morph target fails when there is no such thing, and every call that takes
/// a number fails when it is not finite. Times are in seconds, and fade times are never negative.
#[derive(Debug, Clone)]
#[repr(C)] // Keeps what every update reads ahead of the spare voices.
pub struct Animator {
    rig: Rig,
    /// The stamp of the instance's pose, while that is known to hold no edits.
    unedited_pose: Stamp,
    /// Clones share the settings until one of them makes a change.
    settings: Option<Arc<Settings>>,
    advanced: Option<Box<Advanced>>,
    binding: Option<Box<Binding>>,
    speed: f32,
    paused: bool,
    base: Mixer,
}

/// What a character that only plays and crossfades clips does without.
#[derive(Debug, Clone, Default)]
struct Advanced {
    spaces: Vec<SpaceState>,
    layers: Vec<Layer>,
    root: Option<RootTrack>,
    overrides: Vec<Override>,
    /// Indices of morph names, with their weights.
    morph_weights: Vec<(usize, f32)>,
    constraints: Vec<Constraint>,
    external: ExternalPose,
}

impl Animator {
    /// An animator that plays nothing yet. This allocates nothing.
    pub fn new(rig: &Rig) -> Self {
        Self {
            rig: rig.clone(),
            unedited_pose: rig.nodes().pose_stamp(),
            settings: None,
            advanced: None,
            binding: None,
            speed: 1.0,
            paused: false,
            base: Mixer::default(),
        }
    }

    /// The rig that it plays.
    #[inline]
    pub fn rig(&self) -> &Rig {
        &self.rig
    }

    /// Lets `seconds` pass, applies root motion [if asked to](RootMotion::moving_instance), and keeps the pose in the
    /// instance's nodes. Only the first update allocates, and the first after the nodes were edited.
    ///
    /// # Errors
    /// As for [`advance`](Self::advance) and [`store_pose`](Self::store_pose).
    pub fn update(&mut self, seconds: f32, instance: &mut ModelInstance) -> Result<()> {
        self.check_model(instance)?;
        self.advance(seconds)?;
        self.move_instance(instance);
        // A clone of a crowd's instance has bounds that nothing would keep up to date.
        instance.set_animated_bounds(None);
        self.store_pose(instance)
    }

    /// Runs the clocks and fades for `seconds`, without posing. It renews the [`events`](Self::events) and the
    /// [`root_motion`](Self::root_motion). A step of zero moves nothing, so a clip that is at its end stays there.
    ///
    /// # Errors
    /// `seconds` is negative. To go backwards, [set a negative speed](Self::set_speed).
    pub fn advance(&mut self, seconds: f32) -> Result<()> {
        self.run(check_step(seconds)?);
        Ok(())
    }

    #[inline]
    pub(crate) fn run(&mut self, seconds: f32) {
        let seconds = if self.paused { 0.0 } else { seconds };
        let mut library = Library { rig: &self.rig, spaces: &[], settings: None };
        if let Some(Advanced { spaces, layers, external, .. }) = self.advanced.as_deref_mut() {
            spaces.iter_mut().for_each(|space| space.advance(seconds, &self.rig));
            library.spaces = spaces;
            for layer in layers {
                layer.weight.advance(seconds);
                layer.mixer.advance(seconds, self.speed, library);
            }
            external.weight.advance(seconds);
        }
        self.base.advance(seconds, self.speed, library);
    }

    /// What the clips passed in the last update: layer by layer, clip by clip, and in order within each clip.
    ///
    /// Each passing is reported exactly once, however large the step and whichever the direction. The next update
    /// replaces them.
    pub fn events(&self) -> impl Iterator<Item = Event<'_>> {
        self.mixers().flat_map(|(layer, mixer)| events_of(mixer, layer, self.library()))
    }

    /// The factor on the speed of every clip.
    pub fn speed(&self) -> f32 {
        self.speed
    }

    /// Sets the factor on the speed of every clip. Negative plays in reverse. Fades take as long as ever.
    pub fn set_speed(&mut self, speed: f32) -> Result<()> {
        self.speed = finite("a speed", speed)?;
        Ok(())
    }

    /// Whether it is [paused](Self::set_paused).
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Holds or releases every clock and fade.
    pub fn set_paused(&mut self, paused: bool) {
        self.paused = paused;
    }

    /// Stops every clip at once, and clears every override, morph weight, IK goal and pose from outside. Layers, blend
    /// spaces and the clips' settings stay. The next update shows the rest pose.
    #[doc(alias = "reset_to_bind_pose")]
    pub fn reset_to_rest_pose(&mut self) {
        self.mixers_mut().for_each(|mixer| mixer.stop(None, 0.0));
        if let Some(advanced) = &mut self.advanced {
            advanced.overrides.clear();
            advanced.morph_weights.clear();
            advanced.constraints.clear();
            advanced.external.clear();
        }
    }

    /// Puts back the state that a clone saved, for a saved game or a rollback. From here on it behaves exactly as the
    /// clone would have.
    ///
    /// Unlike an assignment, it remembers what was written to the instance since, and does not take that for edits.
    ///
    /// # Errors
    /// `saved` plays another rig.
    pub fn restore(&mut self, saved: &Self) -> Result<()> {
        if saved.rig != self.rig {
            return Err(AnimatorError::new(AnimatorErrorKind::OtherRig, "the saved animator plays another rig"));
        }
        self.settings.clone_from(&saved.settings);
        self.advanced.clone_from(&saved.advanced);
        self.base.voices.clone_from(&saved.base.voices);
        (self.speed, self.paused) = (saved.speed, saved.paused);
        Ok(())
    }

    /// Starts afresh on `rig`. With the same rig, it remembers what it wrote to its instance.
    pub(crate) fn restart(&mut self, rig: &Rig) {
        let fresh = Self::new(rig);
        if self.restore(&fresh).is_err() {
            *self = fresh;
        }
    }

    #[inline]
    fn library(&self) -> Library<'_> {
        let spaces = self.advanced.as_ref().map_or(&[][..], |advanced| &advanced.spaces);
        Library { rig: &self.rig, spaces, settings: self.settings.as_deref() }
    }

    fn advanced_mut(&mut self) -> &mut Advanced {
        self.advanced.get_or_insert_default()
    }

    pub(crate) fn check_model(&self, instance: &ModelInstance) -> Result<()> {
        if instance.model_key() == self.rig.data.model_key {
            return Ok(());
        }
        Err(AnimatorError::new(AnimatorErrorKind::OtherRig, "the rig was made from another model than the instance"))
    }

    /// Whether `nodes` differ from the rig's by nothing but a pose that this animator wrote.
    #[inline]
    pub(crate) fn matches(&self, nodes: &Nodes) -> bool {
        nodes.topology_stamp() == self.rig.data.topology && nodes.pose_stamp() == self.unedited_pose
    }

    /// How far the pose can leave the rig's sphere. It is infinite when only posing can tell.
    #[inline]
    pub(crate) fn slack(&self) -> f32 {
        let base = self.base.slack(self.library());
        let Some(advanced) = &self.advanced else { return base };
        let is_free = !advanced.overrides.is_empty()
            || !advanced.constraints.is_empty()
            || advanced.external.weight.value > 0.0
            || advanced.morph_weights.iter().any(|(_, weight)| !(0.0..=1.0).contains(weight));
        if is_free {
            return f32::INFINITY;
        }
        let total = advanced.layers.iter().fold(base, |total, layer| total + layer.slack(self.library()));
        // A root that is held in place mixes its axes from two moments of the clip.
        if advanced.root.is_some() { total * std::f32::consts::SQRT_2 } else { total }
    }

    /// Whether the pose is the blend of [`samples`](Self::samples), but for a root held in place and morph weights set
    /// by hand.
    #[inline]
    pub(crate) fn only_blends(&self) -> bool {
        !self.base.is_overfull()
            && self.advanced.as_ref().is_none_or(|advanced| {
                advanced.overrides.is_empty()
                    && advanced.constraints.is_empty()
                    && advanced.external.weight.value == 0.0
                    && !advanced.layers.iter().any(Layer::counts)
            })
    }

    /// The clips that the base layer plays, and the rest pose, with weights that sum to one. Their blend is that layer's
    /// pose, unless [started](Self::start) weights sum to more than one and are normalised bone by bone.
    #[inline]
    pub fn samples(&self) -> impl Iterator<Item = Sample<'_>> + Clone {
        self.base.shares(self.library()).map(|share| share.sample())
    }
}

#[inline]
pub(crate) fn check_step(seconds: f32) -> Result<f32> {
    not_negative("a time step", seconds)
}
