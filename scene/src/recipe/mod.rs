//! Poses as *recipes*: which clips a character plays, at what times and weights, for a GPU to turn into matrices.
//!
//! An animator writes [tables](Tables) once and recipes on every frame, and a renderer uploads both as they are. All is
//! counted in *quads* of four 32-bit words. The compute shader `pose.glsl` of `rigwork-vulkan` reads them.

mod table;

use std::sync::Arc;

use glam::{Quat, Vec3};
use rustc_hash::FxHashMap;
pub use table::{ClipTableBuilder, JointSource, Table, TableJoint, Tables};

use crate::{InstanceId, Stamp};

/// Four words.
pub type Quad = [u32; 4];

/// Stands for an index where there is nothing to point at.
const NONE: u32 = u32::MAX;

/// A recipe counts its steps in sixteen bits.
const MOST_STEPS: usize = u16::MAX as usize;

/// What a step after the base blend does. The shader has the same numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StepKind {
    /// A layer that replaces the pose below.
    Override = 0,
    /// A layer that adds how far its clips are from their first frames.
    Additive = 1,
    /// A layer that adds how far its clips are from the rest pose.
    AdditiveFromRest = 2,
    /// Sets one morph weight.
    HeldWeight = 3,
}

/// One character that could have a recipe.
#[derive(Debug, Clone, Copy)]
pub struct RecipeRequest {
    /// Which.
    pub instance: InstanceId,
    /// The stamps of its topology and its pose, where they are known without reading the instance.
    pub stamps: Option<[Stamp; 2]>,
}

/// What an animator does with each request. It is a trait so that the tables can be borrowed from it.
pub trait RecipeWriter {
    /// Adds the character's steps and returns its tables, or adds nothing.
    fn write(&mut self, request: RecipeRequest, recipes: &mut Recipes) -> Option<&Arc<Tables>>;
}

/// The characters that share tables and the windows of their poses, and so one dispatch.
#[derive(Debug)]
pub struct RecipeList {
    /// What they are posed from.
    pub tables: Arc<Tables>,
    /// Of the palettes and of the morph weights.
    pub windows: [u32; 2],
    /// For each: where its palette and its weights go, its first step, and its counts of base samples and of steps.
    pub jobs: Vec<Quad>,
}

/// One frame's recipes.
///
/// A recipe is the samples of the base blend, whose weights sum to one, and then any layers, each followed by its
/// samples.
#[derive(Debug, Default)]
pub struct Recipes {
    steps: Vec<Quad>,
    /// Masks and held roots.
    extras: Vec<Quad>,
    lists: Vec<RecipeList>,
    list_indices: FxHashMap<(Stamp, [u32; 2]), usize>,
    last_list: usize,
    spare_jobs: Vec<Vec<Quad>>,
    count: usize,
    /// Of the recipe that is being written.
    first_step: usize,
    base_end: usize,
    layer: usize,
    /// How many quads the device binds.
    most_quads: usize,
}

impl Recipes {
    /// Starts a frame for a device that binds `most_bytes` of a buffer.
    pub fn clear(&mut self, most_bytes: usize) {
        self.steps.clear();
        self.extras.clear();
        self.list_indices.clear();
        // In reverse, so that each list of the next frame gets the memory that it had in this one.
        for mut list in self.lists.drain(..).rev() {
            list.jobs.clear();
            self.spare_jobs.push(list.jobs);
        }
        self.count = 0;
        self.first_step = 0;
        self.most_quads = most_bytes / size_of::<Quad>();
    }

    /// The number of characters.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The steps of all recipes.
    pub fn steps(&self) -> &[Quad] {
        &self.steps
    }

    /// What the steps point at.
    pub fn extras(&self) -> &[Quad] {
        &self.extras
    }

    /// The characters.
    pub fn lists(&self) -> &[RecipeList] {
        &self.lists
    }

    /// Adds a clip to the base blend or to the last layer. `hold` is from [`add_hold`](Self::add_hold).
    #[inline]
    pub fn add_sample(&mut self, clip: usize, time: f32, weight: f32, hold: Option<u32>) {
        self.steps.push([clip as u32, time.to_bits(), weight.to_bits(), hold.unwrap_or(NONE)]);
    }

    /// Describes how far a sample's root, the joint at `place`, is moved and turned back for root motion.
    pub fn add_hold(&mut self, place: usize, shift: Vec3, turn: Quat) -> u32 {
        let [x, y, z] = shift.to_array().map(f32::to_bits);
        self.extras.extend([[x, y, z, place as u32], turn.to_array().map(f32::to_bits)]);
        self.extras.len() as u32 - 2
    }

    /// Adds a mask, which any number of this frame's layers can use: a weight for each place, then for each morph
    /// weight.
    pub fn add_mask(&mut self, joints: &[f32], morph_weights: &[f32]) -> u32 {
        let start = self.extras.len();
        self.extras.resize(start + (joints.len() + morph_weights.len()).div_ceil(4), [0; 4]);
        let words: &mut [f32] = bytemuck::cast_slice_mut(&mut self.extras[start..]);
        words[..joints.len()].copy_from_slice(joints);
        words[joints.len()..][..morph_weights.len()].copy_from_slice(morph_weights);
        start as u32
    }

    /// Ends the base blend, which is the rest pose if it has no sample.
    #[inline]
    pub fn end_base(&mut self) {
        self.base_end = self.steps.len();
    }

    /// Starts a layer.
    pub fn begin_layer(&mut self, kind: StepKind, weight: f32, mask: Option<u32>) {
        self.layer = self.steps.len();
        self.steps.push([kind as u32, 0, weight.to_bits(), mask.unwrap_or(NONE)]);
    }

    /// Ends the layer.
    pub fn end_layer(&mut self) {
        self.steps[self.layer][1] = (self.steps.len() - self.layer - 1) as u32;
    }

    /// Sets a morph weight, over what the steps so far give.
    pub fn hold_weight(&mut self, index: usize, value: f32) {
        self.steps.push([StepKind::HeldWeight as u32, 0, value.to_bits(), index as u32]);
    }

    /// Makes a recipe of the steps since the last, unless the device could not take it. Says whether it did.
    #[inline(always)]
    pub(crate) fn finish(&mut self, tables: &Arc<Tables>, windows: [u32; 2], offsets: [u32; 2]) -> bool {
        let step_count = self.steps.len() - self.first_step;
        let fits = step_count <= MOST_STEPS
            && self.steps.len() + self.extras.len() + self.count < self.most_quads
            && tables.largest_part <= self.most_quads;
        if !fits {
            self.steps.truncate(self.first_step);
            return false;
        }

        // Neighbouring characters mostly go to the same list.
        let is_same = |list: &RecipeList| Arc::ptr_eq(&list.tables, tables) && list.windows == windows;
        if !self.lists.get(self.last_list).is_some_and(is_same) {
            self.switch_list(tables, windows);
        }
        let base_count = self.base_end - self.first_step;
        let counts = base_count | (step_count << u16::BITS);
        self.lists[self.last_list].jobs.push([offsets[0], offsets[1], self.first_step as u32, counts as u32]);
        self.first_step = self.steps.len();
        self.count += 1;
        true
    }

    #[inline(never)]
    fn switch_list(&mut self, tables: &Arc<Tables>, windows: [u32; 2]) {
        self.last_list = *self.list_indices.entry((tables.skeleton.stamp, windows)).or_insert_with(|| {
            let jobs = self.spare_jobs.pop().unwrap_or_default();
            self.lists.push(RecipeList { tables: Arc::clone(tables), windows, jobs });
            self.lists.len() - 1
        });
    }
}
