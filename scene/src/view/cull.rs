//! Finds what a view sees, and at which level.
//!
//! Culling reads the scene's digest, and no instance. With each level the view remembers the range of screen sizes
//! over which that level holds, so the same vector pass that tests the frustum finds the few instances whose level must
//! be picked again.

use super::lens::{BlockRanges, Lens};
use super::lod::{Transition, bias_factor};
use super::{LodSettings, View, Visibility};
use crate::digest::{BLOCK, Digest, has_lane, lanes};
use crate::{ModelInstance, Scene, Sphere, Stamp};

/// What a view last saw of the slots of one block. Each mask has a bit for each.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Sight {
    pub in_view: u64,
    /// It goes into the shadow map.
    pub casts: u64,
    /// It is in the middle of a transition.
    pub changing: u64,
}

impl Sight {
    #[inline]
    pub fn seen(&self) -> u64 {
        self.in_view | self.casts
    }
}

/// The level of detail of one instance.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct LevelState {
    /// Tells whether this is about the instance that is in the slot now.
    generation: u32,
    pub level: u16,
    pub transition: Transition,
}

/// What a view keeps between frames. Each vector has an entry for each block, and counts for the slots that are seen.
#[derive(Debug, Clone, Default)]
pub(crate) struct Memory {
    pub sights: Vec<Sight>,
    /// Each slot's shape and level as one number.
    pub classes: Vec<[u32; BLOCK]>,
    ranges: Vec<BlockRanges>,
    pub(super) states: Vec<[LevelState; BLOCK]>,
    /// The scene's revision and the settings that all this holds for.
    made_for: Option<(Stamp, LodSettings)>,
}

impl Memory {
    fn resize(&mut self, block_count: usize) {
        self.sights.resize(block_count, Sight::default());
        self.classes.resize(block_count, [0; BLOCK]);
        self.ranges.resize(block_count, BlockRanges::default());
        self.states.resize(block_count, [LevelState::default(); BLOCK]);
    }
}

/// Asked of each shadow caster, with its world bounds and whether it is in view.
type WantsShadow<'a> = &'a mut dyn FnMut(&Sphere, bool) -> bool;

impl View {
    /// Finds the instances that may be seen in a picture whose width over height is `aspect`, and picks their levels of
    /// detail. Each call is one frame of the view's transitions. Once warm, it allocates nothing.
    ///
    /// A renderer calls this itself. An engine with its own renderer passes the result to a [`Batcher`](crate::Batcher),
    /// or walks it.
    pub fn cull<'a>(&'a mut self, scene: &'a Scene, aspect: f32) -> Visibility<'a> {
        self.cull_blocks(scene, aspect, None)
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
        self.cull_blocks(scene, aspect, Some(&mut wants_shadow))
    }

    fn cull_blocks<'a>(
        &'a mut self,
        scene: &'a Scene,
        aspect: f32,
        mut wants_shadow: Option<WantsShadow>,
    ) -> Visibility<'a> {
        let digest = scene.digest();
        let lens = Lens::new(self, aspect);
        let settings = self.lod;
        let picker = LevelPicker { scene, digest: &digest, lens: &lens, settings, scale: bias_factor(settings.bias) };
        let memory = &mut self.memory;
        let known = memory.made_for.take().filter(|&(_, known)| known == settings);
        let changes = digest.history.since(known.map(|(revision, _)| revision));
        memory.resize(digest.flags.len());

        for (block, (spheres, flags)) in digest.spheres.iter().zip(&digest.flags).enumerate() {
            // Find what is seen.
            let measures = lens.measure(spheres, &memory.ranges[block]);
            let candidates = flags.drawn & !measures.too_small;
            let mut sight = Sight { in_view: candidates & !measures.outside, casts: 0, changing: 0 };
            if let Some(wants_shadow) = &mut wants_shadow {
                for lane in lanes(candidates & flags.casts) {
                    sight.casts |=
                        u64::from(wants_shadow(&spheres.sphere(lane), has_lane(sight.in_view, lane))) << lane;
                }
            }

            // Pick the levels that may have changed.
            let before = memory.sights[block];
            let settled = measures.in_range & before.seen() & !before.changing & !changes(block).reshaped;
            for lane in lanes(sight.seen() & !settled) {
                sight.changing |= u64::from(picker.settle(memory, block, lane, has_lane(before.seen(), lane))) << lane;
            }
            memory.sights[block] = sight;
        }
        drop(changes);
        memory.made_for = Some((digest.history.revision(), settings));
        Visibility { scene, digest, view: self, lens }
    }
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
        let adjusted = has_lane(self.digest.flags[block].adjusted, lane).then(|| self.scene.instance_at(slot));
        let scale = adjusted.map_or(self.scale, |instance| self.scale * bias_factor(instance.lod_bias()));
        let generation = self.scene.generation_at(slot);
        let before = memory.states[block][lane];
        let continues = was_seen && before.generation == generation;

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

        let mut transition = before.transition;
        transition.step(before.level, level, self.settings.transition_frames);
        // An edit may have taken away the level that it is leaving.
        transition.previous_level = transition.previous_level.min(levels.last);
        if !continues || transition.previous_level == level {
            transition.frames_left = 0;
        }
        memory.states[block][lane] = LevelState { generation, level, transition };
        memory.classes[block][lane] = shape.first_class + u32::from(level);
        memory.ranges[block].set(lane, range);
        transition.frames_left > 0
    }
}
