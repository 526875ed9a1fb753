//! The first stage: samples clips and sums them into a pose, a register of joints at a time.
//!
//! A value of a clip is what the clip *holds* there plus its interpolated keys; `clip::table` has the layout. Each
//! value is weighted and added to the pose at once, so a sample is never stored. Rotations are summed like vectors, and
//! are not normalised here: the hierarchy divides by their squared length anyway.
//!
//! One loop serves the base blend and override layers. They differ only in their [`Weighting`].

use glam::{Quat, Vec3};

use super::weighting::{Alone, Everywhere, Moving, Weighting, WhereDriven, add_weighted};
use super::{LayerShare, Staging};
use crate::clip::{AtTime, ClipData, KeyFormat, Keys, Rows, Shorts, WholeFloats};
use crate::pose::{Coverage, Extent, PerProperty, Planes, Property, Selection, Tile, tile_of, tile_of_mut};
use crate::same_bits::Rotation;
use crate::simd::{Floats16, Register, Stage, TILE};
use crate::{RootPath, Sample, SimdPath};

impl Staging<'_> {
    /// Replaces the pose with the weighted mean of `samples`.
    #[inline(always)]
    pub fn blend<'c>(&mut self, samples: impl Iterator<Item = Sample<'c>> + Clone) {
        let samples = samples.filter(Sample::counts);

        // Find the total weight, and how far any of the clips differs from the rest pose.
        let mut total = 0.0;
        let mut changes = Extent::NOTHING;
        for sample in samples.clone() {
            self.prefetch_keys(&sample);
            total += sample.weight;
            changes = changes.max(sample.clip.data.changes);
        }
        self.pose.extent = self.extent_for(changes);

        // The first sample replaces whatever the planes hold, which saves clearing them.
        let mut sums = PoseSums {
            path: self.path,
            pose: self.pose,
            selection: self.scope.selection,
            held: &mut self.scratch.held,
        };
        let total = total.min(f32::MAX);
        for (index, Sample { clip, time, weight, root }) in samples.enumerate() {
            let weight = weight / total;
            if index == 0 {
                sums.start(&clip.data, root, time, weight)
            } else {
                sums.add(&clip.data, root, time, weight)
            }
        }
    }

    /// Asks for a sample's keys, unless its clip has been played lately. A crowd of many clips would wait for each.
    #[inline(always)]
    pub(super) fn prefetch_keys(&mut self, sample: &Sample) {
        let clip = &*sample.clip.data;
        let recent = &mut self.scratch.recent_clips;
        let slot = clip.number as usize % recent.len();
        let last_in_slot = std::mem::replace(&mut recent[slot], clip.number);
        if last_in_slot != clip.number {
            clip.table.prefetch(sample.time);
        }
    }
}

/// A pose that samples are summed into, up to its extent.
///
/// Its methods take a sample field by field, which keeps those in registers.
pub(super) struct PoseSums<'a> {
    pub path: SimdPath,
    pub pose: &'a mut Planes,
    pub selection: Selection,
    pub held: &'a mut [Floats16],
}

impl PoseSums<'_> {
    /// Replaces the sums with a sample.
    #[inline(never)]
    pub fn start(&mut self, clip: &ClipData, root: Option<&RootPath>, time: f32, weight: f32) {
        self.accumulate(clip, root, time, Everywhere::<true>(weight));
    }

    #[inline(never)]
    fn add(&mut self, clip: &ClipData, root: Option<&RootPath>, time: f32, weight: f32) {
        self.accumulate(clip, root, time, Everywhere::<false>(weight));
    }

    /// Replaces the sums with a sample where its clip [moves](crate::clip::ClipPlane::moving), and leaves the others unspecified.
    #[inline(never)]
    pub fn start_where_moving(&mut self, sample: &Sample) {
        self.accumulate(&sample.clip.data, sample.root, sample.time, Moving);
    }

    /// Adds a sample only where its clip has tracks, times each value's own amount.
    pub fn add_where_driven(&mut self, sample: &Sample, amounts: &PerProperty<Vec<Floats16>>) {
        self.accumulate(&sample.clip.data, sample.root, sample.time, WhereDriven { weight: sample.weight, amounts });
    }

    /// Plays a layer that has only this sample over the sums, in one pass.
    #[inline(never)]
    pub fn add_alone(&mut self, sample: &Sample, share: &LayerShare) {
        self.accumulate(&sample.clip.data, sample.root, sample.time, Alone { weight: sample.weight.min(1.0), share });
    }

    /// Adds a clip at `time`. With a `root`, that bone's motion is left out.
    #[inline(always)]
    fn accumulate<W: Weighting>(&mut self, clip: &ClipData, root: Option<&RootPath>, time: f32, weighting: W) {
        self.path.run_stage(AddSample { clip, root, time, weighting, sums: self });
    }

    #[cold]
    fn turn(&mut self, place: usize, by: Quat) {
        if place < self.pose.extent[Property::Rotation] as usize {
            let turned = by.after(Quat::from_array(self.pose.value(Property::Rotation, place)));
            self.pose.set_value(Property::Rotation, place, turned.as_ref());
        }
    }

    #[inline(always)]
    fn shift(&mut self, place: usize, by: Vec3) {
        // Past the extent this changes only what is unspecified.
        if let Some(tile) = tile_of_mut(self.pose.plane_mut(Property::Translation), place / TILE) {
            f32::write_all((by + Vec3::from_array(f32::read_all(tile, place))).into(), tile, place);
        }
    }
}

struct AddSample<'a, 'b, W> {
    clip: &'a ClipData,
    root: Option<&'a RootPath>,
    time: f32,
    weighting: W,
    sums: &'a mut PoseSums<'b>,
}

impl<W: Weighting> Stage for AddSample<'_, '_, W> {
    #[inline(always)]
    fn run<R: Register>(mut self) {
        let table = &self.clip.table;
        let rows = table.timeline.locate(self.time);
        let root = self.root.filter(|root| root.moves() && self.sums.selection.has(root.place()));
        let turn = root.and_then(|root| root.turn(self.time, rows));
        if let Some((root, turn)) = root.zip(turn).filter(|_| !W::STARTS) {
            // Turning the sum with the root, and back afterwards, leaves the sample turned back and all else as it was.
            self.sums.turn(root.place(), turn);
        }
        match &table.keys {
            Keys::Floats(keys) => {
                self.add_planes(&Rows::<R, WholeFloats>::new(table, bytemuck::cast_slice(keys), rows))
            }
            Keys::Shorts(keys) => self.add_planes(&Rows::<R, Shorts>::new(table, keys, rows)),
        }

        // Take the root's travel out again, at the weight that it went in with.
        if let Some(root) = root {
            let weight = self.weighting.of_translation(root.place());
            self.sums.shift(root.place(), root.shift(self.time, rows) * -weight);
            if let Some(turn) = turn {
                self.sums.turn(root.place(), turn.conjugate());
            }
        }
    }
}

impl<W: Weighting> AddSample<'_, '_, W> {
    #[inline(always)]
    fn add_planes<R: Register, K: KeyFormat>(&mut self, rows: &Rows<R, K>) {
        self.add_plane::<R, K, 3>(Property::Translation, rows);
        self.add_plane::<R, K, 4>(Property::Rotation, rows);
        self.add_plane::<R, K, 3>(Property::Scale, rows);
        self.add_plane::<R, K, 1>(Property::MorphWeight, rows);
    }

    #[inline(always)]
    fn add_plane<R: Register, K: KeyFormat, const N: usize>(&mut self, property: Property, rows: &Rows<R, K>) {
        let Self { clip, time, weighting, .. } = *self;
        let PoseSums { path, pose, selection, held: scratch } = self.sums;
        if pose.extent[property] == 0 {
            return;
        }
        let plane = &clip.planes[property];
        let coverage = Coverage::new(property, pose.extent, selection.and(weighting.selection(plane)));

        // Strands have timelines of their own, so they are sampled first and then count as held.
        let mut held = &plane.held[..];
        if !plane.strands.is_empty() {
            let with_strands = &mut scratch[..held.len()];
            add_strands::<N>(*path, AddStrands { clip, property, time, coverage, out: with_strands.as_chunks_mut().0 });
            held = with_strands;
        }

        let sums = &mut pose.plane_mut(property)[..coverage.tile_count() * N];
        let rest =
            |index: usize| tile_of(clip.skeleton.data.rest.plane(property), index).expect("a rest pose is whole");

        // Float keys are whole values, so the tiles that a baked clip begins with need no look-up. Adding a negative zero
        // compiles to nothing.
        let mut baked = 0;
        if K::IS_WHOLE && plane.strands.is_empty() {
            for (sums, tile) in sums.as_chunks_mut().0.iter_mut().zip(&clip.tiles[..clip.unbroken_tiles]) {
                if tile.runs[property].lanes == 0 || !coverage.has_whole(baked) {
                    break;
                }
                let job = TileJob { property, index: baked, driven: tile.driven[property], weighting, coverage };
                job.add_whole(sums, &[Floats16([-0.0; TILE]); N], &rows.of_run(tile.runs[property]));
                baked += 1;
            }
        }

        for tile in &clip.tiles[baked..] {
            let index = tile.index as usize;
            let Some(sums) = tile_of_mut::<N>(sums, index) else { break };
            let held = tile_of(held, tile.held[property] as usize).unwrap_or_else(|| rest(index));
            let job = TileJob { property, index, driven: tile.driven[property], weighting, coverage };
            let run = tile.runs[property];
            // Morph weights move only in strands, which `held` has already.
            if run.lanes == 0 || property == Property::MorphWeight {
                job.add_still::<R, N>(sums, held);
            } else if let Some(whole) = run.whole().filter(|_| !K::IS_WHOLE && coverage.has_whole(index)) {
                job.add_whole(sums, held, &rows.of_run(whole));
            } else {
                let keys = rows.of_run(run);
                job.add::<R, N>(
                    sums,
                    #[inline(always)]
                    |register| keys.add_to(R::read_all(held, register), register),
                );
            }
        }

        // Where the clip has no track at all, it is the rest pose.
        if W::FILLS {
            for index in clip.unbroken_tiles..coverage.tile_count() {
                if let Some(sums) = tile_of_mut::<N>(sums, index).filter(|_| !clip.has_tile(index)) {
                    TileJob { property, index, driven: 0, weighting, coverage }.add_still::<R, N>(sums, rest(index));
                }
            }
        }
    }
}

/// Adds one tile of one clip to the sums.
struct TileJob<W> {
    property: Property,
    index: usize,
    driven: u16,
    weighting: W,
    coverage: Coverage,
}

impl<W: Weighting> TileJob<W> {
    /// For a tile in which everything moves and is wanted, as in a baked clip. Its offsets and tests fold into constants.
    #[inline(always)]
    fn add_whole<R: Register, K: KeyFormat, const N: usize>(
        &self,
        sums: &mut Tile<N>,
        held: &Tile<N>,
        keys: &AtTime<R, K>,
    ) {
        // Two short loops let the CPU overlap a tile's registers, which one long chain of results would not.
        let mut values = [[R::zeroed(); N]; TILE];
        for (register, value) in values[..R::PER_TILE].iter_mut().enumerate() {
            *value = keys.add_to(R::read_all(held, register), register);
        }
        for (register, &value) in values[..R::PER_TILE].iter().enumerate() {
            self.add_register(sums, register, value);
        }
    }

    #[inline(always)]
    fn add_register<R: Register, const N: usize>(&self, sums: &mut Tile<N>, register: usize, value: [R; N]) {
        let weight = self.weighting.of_register::<R>(self.property, self.index, register, self.driven);
        R::write_all(add_weighted::<R, W, N>(R::read_all(sums, register), value, weight), sums, register);
    }

    #[inline(always)]
    fn add_still<R: Register, const N: usize>(&self, sums: &mut Tile<N>, values: &Tile<N>) {
        self.add::<R, N>(
            sums,
            #[inline(always)]
            |register| R::read_all(values, register),
        );
    }

    #[inline(always)]
    fn add<R: Register, const N: usize>(&self, sums: &mut Tile<N>, value_of: impl Fn(usize) -> [R; N]) {
        self.coverage.visit_tile::<R>(
            self.index,
            #[inline(always)]
            |register| self.add_register(sums, register, value_of(register)),
        );
    }
}

/// Copies a plane's held tiles, and adds its strands to them.
struct AddStrands<'a, const N: usize> {
    clip: &'a ClipData,
    property: Property,
    time: f32,
    coverage: Coverage,
    out: &'a mut [Tile<N>],
}

/// Kept out of line, so that there is one copy of it for all ways of weighting.
#[inline(never)]
fn add_strands<const N: usize>(path: SimdPath, stage: AddStrands<N>) {
    path.run_stage(stage);
}

impl<const N: usize> Stage for AddStrands<'_, N> {
    #[inline(always)]
    fn run<R: Register>(self) {
        let Self { clip, property, time, coverage, out } = self;
        let plane = &clip.planes[property];
        for (out, held) in out.iter_mut().zip(plane.held.as_chunks().0) {
            *out = *held;
        }
        for strand in &plane.strands {
            if (0..R::PER_TILE).any(|register| coverage.has::<R>(strand.tile, register)) {
                let tile = &mut out[clip.tile(strand.tile).held[property] as usize];
                strand.add_to::<R, N>(time, tile, 0..R::PER_TILE);
            }
        }
    }
}
