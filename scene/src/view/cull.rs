//! Finds what a view sees, and at which level.
//!
//! Culling reads the scene's digest, and only the few instances that have layers or level settings of their own. With
//! each level the view remembers the range of screen sizes over which that level holds, so the same vector pass that
//! tests the frustum finds the few instances whose level must be picked again.

use std::sync::Arc;

use super::lens::Lens;
use super::lod::bias_factor;
use super::memory::{LevelState, Memory, Sight};
use super::{Casters, LodSettings, View, Visibility};
use crate::digest::{Digest, Flags};
use crate::mask::{BLOCK, has_lane, lanes};
use crate::{InstanceId, ModelInstance, Scene, Sphere};

/// Asked of each shadow caster, with its world bounds and whether it is in view.
type WantsShadow<'a> = &'a mut dyn FnMut(&Sphere, bool) -> bool;

/// Which instances a view keeps. Every kind but `Picture` serves a light, and marks what it keeps as shadow casters.
#[derive(Debug, Clone, Copy)]
pub enum Subset<'a> {
    /// What is in view, and the shadow casters in this volume.
    Picture(Option<&'a super::Frustum>),
    /// The shadow casters in view.
    Casters,
    /// Those of these that are in view.
    CastersAmong(&'a Casters),
    /// The shadow casters within this distance of the eye, in any direction.
    CastersAround(f32),
    /// These, wherever they are. Their indices must rise.
    Listed(&'a [InstanceId]),
}

impl View {
    /// Finds the instances that may be seen in a picture whose width over height is `aspect`, and picks their levels of
    /// detail. Each call is one frame of the view's transitions. Once warm, it allocates nothing.
    ///
    /// A renderer calls this itself. An engine with its own renderer passes the result to a
    /// [`Batcher`](crate::Batcher), or walks it.
    pub fn cull<'a>(&'a mut self, scene: &'a Scene, aspect: f32) -> Visibility<'a> {
        self.cull_blocks(scene, scene.digest(), aspect, Subset::Picture(None), None)
    }

    /// As [`cull`](Self::cull), and also keeps the shadow casters that `wants_shadow` accepts. It is given the world
    /// bounds of each instance that [casts a shadow](ModelInstance::casts_shadow), and whether that is in view.
    /// [`Frustum`](crate::Frustum) has the usual tests.
    pub fn cull_with_shadows<'a>(
        &'a mut self,
        scene: &'a Scene,
        aspect: f32,
        mut wants_shadow: impl FnMut(&Sphere, bool) -> bool,
    ) -> Visibility<'a> {
        self.cull_blocks(scene, scene.digest(), aspect, Subset::Picture(None), Some(&mut wants_shadow))
    }

    /// Culls for one of a frame's views. All but the first are given the `first`, so that they find the scene as it did
    /// even if another thread edits a model meanwhile.
    #[doc(hidden)]
    pub fn cull_subset<'a>(
        &'a mut self,
        scene: &'a Scene,
        first: Option<&Visibility>,
        aspect: f32,
        subset: Subset,
    ) -> Visibility<'a> {
        let digest = first.map_or_else(|| scene.digest(), |first| Arc::clone(&first.digest));
        match subset {
            Subset::Picture(Some(volume)) => {
                self.cull_blocks(scene, digest, aspect, subset, Some(&mut |bounds, _| volume.may_see(bounds)))
            }
            _ => self.cull_blocks(scene, digest, aspect, subset, None),
        }
    }

    fn cull_blocks<'a>(
        &'a mut self,
        scene: &'a Scene,
        digest: Arc<Digest>,
        aspect: f32,
        subset: Subset,
        mut wants_shadow: Option<WantsShadow>,
    ) -> Visibility<'a> {
        let lens = Lens::new(self, aspect);
        let lens = if let Subset::CastersAround(reach) = subset { lens.all_round(reach) } else { lens };
        let settings = self.lod;
        let picker = LevelPicker { scene, digest: &digest, lens: &lens, settings, scale: bias_factor(settings.bias) };

        // Ask what has changed since this view last looked. Under other settings, everything has.
        let memory = &mut self.memory;
        let known = memory.made_for.take().filter(|&(_, known)| known == settings);
        let changes = digest.history.since(known.map(|(revision, _)| revision));
        memory.resize(digest.flags.len());

        for (block, (spheres, flags)) in digest.spheres.iter().zip(&digest.flags).enumerate() {
            // Measure the whole block against the lens, and keep what this kind of view wants of it.
            let measures = lens.measure(spheres, &memory.ranges[block]);
            let shown = drawn_in_layers(scene, block, flags, self.layers) & !measures.too_small;
            let inside = shown & !measures.outside;
            let mut sight = Sight { shown, ..Sight::default() };
            match subset {
                Subset::Picture(_) => sight.in_view = inside,
                Subset::Casters | Subset::CastersAround(_) => sight.casts = inside & flags.casts,
                Subset::CastersAmong(casters) => sight.casts = inside & casters.masks[block],
                Subset::Listed(ids) => sight.casts = flags.drawn & listed_in(block, ids),
            }

            // What is out of view may still cast a shadow into it.
            if let Some(wants_shadow) = &mut wants_shadow {
                for lane in lanes(shown & flags.casts) {
                    let is_wanted = wants_shadow(&spheres.sphere(lane), has_lane(sight.in_view, lane));
                    sight.casts |= u64::from(is_wanted) << lane;
                }
            }

            // A level stands if the slot was seen last frame with the same shape, is in no transition, and is still
            // within that level's range of sizes. Pick the others again.
            let before = memory.sights[block];
            let settled = measures.in_range & before.seen() & !before.changing & !changes(block).reshaped;
            for lane in lanes(sight.seen() & !settled) {
                let is_changing = picker.settle(memory, block, lane, has_lane(before.seen(), lane));
                sight.changing |= u64::from(is_changing) << lane;
            }
            memory.sights[block] = sight;
        }
        drop(changes);
        memory.made_for = Some((digest.history.revision(), settings));
        Visibility { scene, digest, view: self, lens, makes_picture: matches!(subset, Subset::Picture(_)) }
    }
}

/// The slots of a block that have something to draw in one of `layers`.
#[inline]
fn drawn_in_layers(scene: &Scene, block: usize, flags: &Flags, layers: u32) -> u64 {
    if layers == u32::MAX {
        return flags.drawn;
    }

    // Most instances are in the first layer alone. Only the others are read.
    let mut drawn = if layers & 1 == 0 { 0 } else { flags.drawn & !flags.layered };
    for lane in lanes(flags.drawn & flags.layered) {
        let own_layers = scene.instance_at(block * BLOCK + lane).layers();
        drawn |= u64::from(own_layers & layers != 0) << lane;
    }
    drawn
}

/// The slots of a block that are among `ids`, which rise.
fn listed_in(block: usize, ids: &[InstanceId]) -> u64 {
    let from_here = &ids[ids.partition_point(|id| id.index() / BLOCK < block)..];
    let in_block = from_here.iter().take_while(|id| id.index() / BLOCK == block);
    in_block.fold(0, |mask, id| mask | (1 << (id.index() % BLOCK)))
}

/// How one frame picks levels.
struct LevelPicker<'a> {
    scene: &'a Scene,
    digest: &'a Digest,
    lens: &'a Lens,
    settings: LodSettings,
    /// The view's factor on screen sizes.
    scale: f32,
}

impl LevelPicker<'_> {
    /// Picks the level of one instance, and moves its transition on by a frame. Returns whether that goes on.
    #[inline(never)]
    fn settle(&self, memory: &mut Memory, block: usize, lane: usize, was_seen: bool) -> bool {
        let slot = block * BLOCK + lane;
        let shape = self.digest.shape(slot);
        let levels = &shape.levels;

        // The instance itself is read only if it has a bias or a forced level.
        let adjusted = has_lane(self.digest.flags[block].adjusted, lane).then(|| self.scene.instance_at(slot));
        let scale = adjusted.map_or(self.scale, |instance| self.scale * bias_factor(instance.lod_bias()));

        // What the view remembers may be of an earlier instance in this slot.
        let generation = self.scene.generation_at(slot);
        let before = memory.states[block][lane];
        let continues = was_seen && before.generation == generation;

        // Pick the level, and the range of sizes over which it will stand.
        let (level, range) = match adjusted.and_then(ModelInstance::forced_lod).or(self.settings.forced_level) {
            Some(forced) => (forced.min(levels.last.into()) as u16, f32::NEG_INFINITY..f32::INFINITY),
            None => {
                // What has just appeared has no level to stay at.
                let hysteresis = if continues { self.settings.hysteresis } else { 0.0 };
                let size = self.lens.screen_size(&self.digest.spheres[block], lane);
                let level = levels.pick(size, before.level, scale, hysteresis);
                (level, levels.range(level, scale, self.settings.hysteresis))
            }
        };

        // Start, retrace or continue its transition. What has just appeared has none.
        let mut transition = before.transition;
        transition.step(before.level, level, self.settings.transition_frames);
        // An edit may have taken away the level that it is leaving.
        transition.previous_level = transition.previous_level.min(levels.last);
        if !continues || transition.previous_level == level {
            transition.frames_left = 0;
        }

        // Remember it all for grouping and for the next frame.
        memory.states[block][lane] = LevelState { generation, level, transition };
        memory.classes[block][lane] = shape.first_class + u32::from(level);
        memory.ranges[block].set(lane, range);
        transition.frames_left > 0
    }
}
