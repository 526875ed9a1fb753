//! The transport controls, which drive every instance of the focused model together.

use std::collections::BTreeMap;

use rigwork_anim::graph::Value;
use rigwork_anim::{Animator, Animators, ClipState, LoopMode};

use super::world::World;
use crate::flags::DrawingFlags;
use crate::{Result, stage};

pub struct Playback {
    pub is_paused: bool,
    /// Multiplies all time, fades included.
    pub speed: f32,
    pub is_looping: bool,
    /// The seconds that a change of clip takes.
    pub fade: f32,
    /// Whether the clips are dealt out over the crowd.
    pub is_mixed: bool,
    /// The morph weights that the user holds against the clips.
    pub held_morphs: BTreeMap<String, f32>,
    /// The values that the user has given to a graph's parameters.
    pub(super) held_parameters: BTreeMap<String, Value>,
    /// Stands for the times and weights of the last frame.
    fingerprint: u64,
}

impl Default for Playback {
    fn default() -> Self {
        Self {
            is_paused: false,
            speed: 1.0,
            is_looping: true,
            fade: 0.3,
            is_mixed: false,
            held_morphs: BTreeMap::new(),
            held_parameters: BTreeMap::new(),
            fingerprint: 0,
        }
    }
}

/// The clip that `animator` plays or is fading to; of several, the heaviest.
pub fn current_clip(animator: &Animator) -> Option<ClipState<'_>> {
    let clips = (0..animator.clip_count()).filter_map(|index| animator.clip(index).ok());
    clips
        .filter(|clip| clip.is_playing() || clip.is_finished())
        .max_by(|a, b| a.is_playing().cmp(&b.is_playing()).then(a.weight().total_cmp(&b.weight())))
}

impl Playback {
    /// Takes on the choices that a new model was staged with.
    pub fn start_from(&mut self, flags: &DrawingFlags) {
        self.is_paused = false;
        self.is_mixed = flags.crowd.all_clips;
        self.held_parameters.clear();
        self.held_morphs = flags.posing.morph.iter().cloned().collect();
    }

    /// The time that passes in the scene during `seconds`.
    pub fn scale(&self, seconds: f32) -> f32 {
        if self.is_paused { 0.0 } else { seconds * self.speed }
    }

    /// Whether any pose differs from that at the call before, or may by the next.
    pub fn has_moved(&mut self, animators: &Animators) -> bool {
        let samples = animators.iter().flat_map(|(_, animator)| animator.samples());
        // A polynomial hash, by any large odd factor.
        let mix = |sum: u64, value: f32| sum.wrapping_mul(1_000_003).wrapping_add(value.to_bits().into());
        let fingerprint = samples.fold(0, |sum, sample| mix(mix(sum, sample.time), sample.weight));
        let moves_by_itself = |animator: &Animator| animator.graph().is_some() || animator.are_springs_moving();
        std::mem::replace(&mut self.fingerprint, fingerprint) != fingerprint
            || !self.is_paused && animators.iter().any(|(_, animator)| moves_by_itself(animator))
    }

    /// Whether the focused instance's clip or graph is running.
    pub fn is_running(&self, world: &World) -> bool {
        let plays_clip = world.animator().and_then(current_clip).is_some_and(|clip| clip.is_playing());
        !self.is_paused && (plays_clip || world.graph().is_some())
    }

    /// Pauses or resumes. With nothing to resume, it starts the clip that has ended, or else the first.
    pub fn toggle(&mut self, world: &mut World) -> Result<()> {
        if world.graph().is_some() {
            self.is_paused ^= true;
            return Ok(());
        }
        let Some(animator) = world.animator().filter(|animator| animator.clip_count() > 0) else { return Ok(()) };
        match current_clip(animator).map(|clip| (clip.id().index(), clip.is_finished())) {
            Some((_, false)) => {
                self.is_paused = !self.is_paused;
                Ok(())
            }
            Some(_) if self.is_mixed => self.mix(world),
            ended => self.play(world, Some(ended.map_or(0, |(index, _)| index))),
        }
    }

    /// Fades to a clip, or to the rest pose.
    pub fn play(&mut self, world: &mut World, clip: Option<usize>) -> Result<()> {
        self.is_mixed = false;
        self.start(world, |_, _| clip)
    }

    /// Deals all the clips out over the crowd.
    pub fn mix(&mut self, world: &mut World) -> Result<()> {
        self.is_mixed = true;
        self.start(world, |member, clip_count| Some(stage::deal(member, clip_count)))
    }

    fn start(&mut self, world: &mut World, clip_of: impl Fn(u32, usize) -> Option<usize>) -> Result<()> {
        self.is_paused = false;
        for (member, animator) in world.clip_players() {
            let Some(clip) = clip_of(member, animator.clip_count()) else {
                animator.stop_all(self.fade)?;
                continue;
            };
            let is_new = animator.clip(clip)?.weight() == 0.0;
            animator.set_loop_mode(clip, self.loop_mode())?;
            animator.crossfade(clip, self.fade)?;
            if is_new && self.is_looping {
                animator.seek(clip, stage::phase_of(member) * animator.clip(clip)?.duration())?;
            }
        }
        Ok(())
    }

    /// Moves along the list of clips, and round its ends.
    pub fn step_clip(&mut self, world: &mut World, by: isize) -> Result<()> {
        let Some(animator) = world.animator().filter(|animator| animator.clip_count() > 0) else { return Ok(()) };
        let next = current_clip(animator).map_or(by.min(0), |clip| clip.id().index() as isize + by);
        let next = next.rem_euclid(animator.clip_count() as isize) as usize;
        self.play(world, Some(next))
    }

    /// Pauses with the focused instance at `time`. The rest of a looping crowd moves by as much, and so keeps its phases.
    pub fn seek(&mut self, world: &mut World, time: f32) -> Result<()> {
        let Some(focused) = world.animator().and_then(current_clip) else { return Ok(()) };
        let time = time.clamp(0.0, focused.duration());
        let focus = world.focus.map(|id| id.index() as u32);
        let shift = time - focused.time();
        self.is_paused = true;
        for (member, animator) in world.clip_players() {
            let Some(clip) = current_clip(animator) else { continue };
            let id = clip.id();
            let duration = clip.duration();
            let shifted = clip.time() + shift;
            let keeps_phase = Some(member) != focus && self.is_looping && duration > 0.0;
            // A paused fade would leave the clip showing only in part.
            animator.crossfade(id, 0.0)?;
            animator.seek(id, if keeps_phase { shifted.rem_euclid(duration) } else { time })?;
        }
        Ok(())
    }

    pub fn toggle_looping(&mut self, world: &mut World) -> Result<()> {
        self.is_looping = !self.is_looping;
        self.apply_looping(world)
    }

    pub fn apply_looping(&self, world: &mut World) -> Result<()> {
        for (_, animator) in world.clip_players() {
            let differing = current_clip(animator).filter(|clip| clip.loop_mode() != self.loop_mode());
            if let Some(clip) = differing.map(|clip| clip.id()) {
                animator.set_loop_mode(clip, self.loop_mode())?;
            }
        }
        Ok(())
    }

    fn loop_mode(&self) -> LoopMode {
        if self.is_looping { LoopMode::Loop } else { LoopMode::Once }
    }

    pub fn hold_morph(&mut self, world: &mut World, name: &str, weight: f32) -> Result<()> {
        self.held_morphs.insert(name.to_owned(), weight);
        for (_, animator) in world.troupe() {
            animator.set_morph_weight(name, weight)?;
        }
        Ok(())
    }

    /// Hands every held morph back to the clips.
    pub fn release_morphs(&mut self, world: &mut World) -> Result<()> {
        for name in std::mem::take(&mut self.held_morphs).keys() {
            // In a script's scene, it may have been held on another model.
            for (_, animator) in world.troupe() {
                _ = animator.clear_morph_weight(name);
            }
        }
        Ok(())
    }
}
