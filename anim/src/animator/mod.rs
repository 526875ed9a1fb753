//! One character's playback, and the calls that drive it.
//!
//! An [`Animator`] is only state: the clocks of its clips, and [`Addons`] for all else. Most modules here add the
//! calls for one feature. Five go over all features, so a new one has a line in each: [`staging`] takes the state
//! through the stages, [`recipe`] hands it to a GPU, [`margin`] bounds it, [`store`] lists what it drives, and [`save`]
//! writes it as bytes. One that time changes also has a line in [`steady`].

mod addons;
mod bones;
mod clip_state;
mod clips;
mod expressions;
mod feet;
mod follow;
mod goals;
mod graph;
mod inertia;
mod layers;
mod margin;
mod markers;
mod mask;
mod morphs;
mod overrides;
mod pointers;
mod posing;
mod prefetch;
mod recipe;
mod rig_change;
mod root_motion;
mod save;
mod springs;
mod staging;
mod steady;
mod store;
mod workspace;
mod written;

use std::sync::Arc;

use addons::{Addons, WatchedAddons};
pub use clip_state::ClipState;
pub use feet::{FootPlacement, Ground};
pub use layers::LayerMut;
pub use mask::BoneMask;
pub(crate) use posing::{Subject, Wanted, pose_block};
pub(crate) use recipe::WrittenMasks;
use rigwork_scene::{ModelInstance, Nodes};
use smallvec::SmallVec;
pub(crate) use workspace::Workspace;

use crate::animator_error::{Result, finite, not_negative};
use crate::playback::{Library, Mixer, Settings, events_of};
use crate::reuse::clone_by_field;
use crate::rig::{Binding, Receipt, fresh_id};
use crate::{AnimatorError, AnimatorErrorKind, Event, Rig, Sample};

/// Plays a [`Rig`]'s clips on one character.
///
/// All state is its own, down to the names, loop modes and fade times of the clips. A pose is built in this order:
/// the clips, the [layers](Self::add_layer), [overrides](Self::override_rotation), [IK](Self::set_two_bone_ik), a
/// [pose from outside](Self::write_pose), and [springs](Self::set_springs).
///
/// It follows edits to the instance's nodes, also in mid-fade. What nothing is driving keeps the value that it was
/// given, and that becomes its rest pose; what a clip is driving is written over. A matrix set on a node wins over
/// everything.
///
/// Every call that takes a clip, a bone or a morph target fails when there is no such thing, and every call that takes
/// a number fails when it is not finite. Times are in seconds, and fade times are never negative.
#[derive(Debug)]
#[repr(C)] // Keeps what every update reads ahead of the spare voices.
pub struct Animator {
    rig: Rig,
    /// Names it and its clones in the [`Receipt`] of a pose that they stored.
    author: u64,
    /// Clones share the settings until one of them makes a change.
    settings: Option<Arc<Settings>>,
    addons: WatchedAddons,
    /// For the instance that it last met, unless that had the rig's own nodes.
    binding: Option<Box<Binding>>,
    speed: f32,
    paused: bool,
    base: Mixer,
}

clone_by_field!(Animator { rig, author, settings, addons, binding, speed, paused, base });

impl Animator {
    /// An animator that plays nothing yet. This allocates nothing.
    pub fn new(rig: &Rig) -> Self {
        Self {
            rig: rig.clone(),
            author: fresh_id(),
            settings: None,
            addons: WatchedAddons::default(),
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

    /// Lets `seconds` pass, applies root motion [if asked to](crate::RootMotion::moving_instance), and keeps the pose
    /// in the instance's nodes. Only the first update allocates, and the first after the nodes were edited.
    ///
    /// # Errors
    /// As for [`advance`](Self::advance) and [`store_pose`](Self::store_pose).
    pub fn update(&mut self, seconds: f32, instance: &mut ModelInstance) -> Result<()> {
        self.check_model(instance)?;
        self.advance(seconds)?;
        if let Some(placement) = self.moved_placement(instance) {
            instance.set_placement(placement);
        }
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

    /// [`advance`](Self::advance), for `seconds` that have been checked.
    #[inline(always)]
    pub(crate) fn run(&mut self, seconds: f32) {
        let seconds = if self.paused { 0.0 } else { seconds };
        if self.addons.is_none() || self.steady().is_some() {
            self.run_voices(seconds);
        } else {
            self.run_any_way(seconds);
        }
    }

    #[inline(never)]
    fn run_any_way(&mut self, seconds: f32) {
        match self.addons_mut().graph.take() {
            Some(graph) => self.run_graph(graph, seconds),
            None => {
                self.run_clocks(seconds);
                self.note_if_steady();
            }
        }
    }

    /// The clocks of the clips on every layer.
    #[inline(always)]
    fn run_voices(&mut self, seconds: f32) {
        let (spaces, layers) = match self.addons.quietly() {
            Some(addons) => (&mut addons.spaces[..], &mut addons.layers[..]),
            None => Default::default(),
        };
        // Blend spaces glide first, since their weights set the pace of the voices that play them.
        for space in spaces.iter_mut() {
            space.advance(seconds);
        }
        let library = || Library { rig: &self.rig, spaces, settings: self.settings.as_deref() };
        self.base.advance(seconds, self.speed, library);
        for layer in layers {
            layer.mixer.advance(seconds, self.speed, library);
        }
    }

    /// All that time changes but a graph.
    #[inline(always)]
    fn run_clocks(&mut self, seconds: f32) {
        self.run_voices(seconds);
        if let Some(Addons { spaces, layers, written, inertia, feet, swing, .. }) = self.addons.as_deref_mut() {
            let library = Library { rig: &self.rig, spaces, settings: self.settings.as_deref() };
            for layer in layers {
                layer.fade(seconds, self.speed, library);
            }
            if let Some(inertia) = inertia {
                inertia.advance(seconds);
            }
            if let Some(feet) = feet {
                feet.seconds = (feet.seconds + seconds).min(f32::MAX);
            }
            if let Some(swing) = swing {
                swing.advance(seconds);
            }
            written.weight.advance(seconds);
        }
    }

    /// The states that a graph left and entered in the last update, and then what the clips passed: layer by layer, clip
    /// by clip, and in order within each clip.
    ///
    /// Each passing is reported exactly once, however large the step and whichever the direction. The next update
    /// replaces them.
    pub fn events(&self) -> impl Iterator<Item = Event<'_>> {
        let of_clips = self.mixers().flat_map(|(layer, mixer)| events_of(mixer, layer, self.library()));
        self.graph_events().chain(of_clips)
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

    /// Stops every clip at once, and ends all else that moves the pose, from overrides to the graph. Layers, blend
    /// spaces and the clips' settings stay. The next update shows the rest pose.
    #[doc(alias = "reset_to_bind_pose")]
    pub fn reset_to_rest_pose(&mut self) {
        for mixer in self.mixers_mut() {
            mixer.stop(None, 0.0);
        }
        if let Some(addons) = self.addons.as_deref_mut() {
            addons.overrides.clear();
            addons.morph_weights.clear();
            addons.expressions = None;
            addons.goals.clear();
            addons.written.clear();
            addons.graph = None;
            addons.followed = None;
            addons.feet = None;
            addons.swing = None;
            if let Some(inertia) = &mut addons.inertia {
                inertia.end();
            }
        }
    }

    /// Puts back the state that a clone saved, for a saved game or a rollback. From here on it behaves exactly as the
    /// clone would have. It allocates nothing unless `saved` uses something that this does not.
    ///
    /// What was written to the instance since is not taken for edits. Assigning a clone of this animator does as well,
    /// but this also takes the state of any other.
    ///
    /// # Errors
    /// `saved` plays another rig.
    pub fn restore(&mut self, saved: &Self) -> Result<()> {
        if saved.rig != self.rig {
            return Err(AnimatorError::new(AnimatorErrorKind::OtherRig, "the saved animator plays another rig"));
        }
        self.settings.clone_from(&saved.settings);
        self.addons.clone_from(&saved.addons);
        self.base.voices.clone_from(&saved.base.voices);
        self.speed = saved.speed;
        self.paused = saved.paused;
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
        let spaces = self.addons.as_ref().map_or(&[][..], |addons| &addons.spaces);
        Library { rig: &self.rig, spaces, settings: self.settings.as_deref() }
    }

    #[inline]
    fn addons_mut(&mut self) -> &mut Addons {
        self.addons.get_or_insert_default()
    }

    pub(crate) fn check_model(&self, instance: &ModelInstance) -> Result<()> {
        if instance.model_key() == self.rig.data.model_key {
            return Ok(());
        }
        Err(AnimatorError::new(AnimatorErrorKind::OtherRig, "the rig was made from another model than the instance"))
    }

    /// How `nodes` differ from the rig's, if that is known.
    #[inline]
    pub(crate) fn binding(&self, nodes: &Nodes) -> Option<&Binding> {
        Some(self.last_binding()).filter(|binding| binding.holds_for(nodes))
    }

    /// The [`binding`](Self::binding) for the nodes that it last met.
    #[inline]
    pub(crate) fn last_binding(&self) -> &Binding {
        self.binding.as_deref().unwrap_or(&self.rig.data.binding)
    }

    /// Takes up any edits to the instance, so that its [`binding`](Self::binding) is known.
    #[inline(always)]
    pub(crate) fn bind(&mut self, instance: &ModelInstance) -> Result<()> {
        if self.binding(instance.nodes()).is_some() { Ok(()) } else { self.bind_anew(instance) }
    }

    #[inline(never)]
    fn bind_anew(&mut self, instance: &ModelInstance) -> Result<()> {
        self.check_model(instance)?;
        let rig = &*self.rig.data;
        let binding = self.binding.get_or_insert_with(|| Box::new(rig.binding.clone()));
        binding.take_up(rig, instance.nodes(), Receipt::find(instance.nodes(), self.author));
        Ok(())
    }

    /// The clips that the base layer plays, and the rest pose, with weights that sum to one. Their blend is that layer's
    /// pose, unless [started](Self::start) weights sum to more than one and are normalised bone by bone.
    pub fn samples(&self) -> impl Iterator<Item = Sample<'_>> + Clone {
        let (balanced, left) = self.base.balance();
        let scale = if self.base.is_overfull() { balanced } else { 1.0 };
        let mut samples = SmallVec::<[Sample; staging::INLINE_SAMPLES]>::new();
        self.base.visit_clips(self.library(), |clip, time, weight| {
            samples.push(Sample::new(&self.rig.data.clips[clip].prepared, time, weight * scale));
        });
        samples.extend((left > 0.0).then(|| Sample::new(&self.rig.data.rest_clip, 0.0, left)));
        samples.into_iter()
    }
}

#[inline]
pub(crate) fn check_step(seconds: f32) -> Result<f32> {
    not_negative("a time step", seconds)
}
