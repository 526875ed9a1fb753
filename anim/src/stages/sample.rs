//! The first stage: samples clips and sums them into a pose, a register of joints at a time.
//!
//! A value of a clip is what the clip *holds* there plus its interpolated keys; `clip::table` has the layout. Each
//! value is weighted and added to the pose at once, so a sample is never stored. Rotations are summed like vectors, and
//! are not normalised here: the hierarchy divides by their squared length anyway.
//!
//! One loop serves the base blend and override layers. They differ only in their [`Weighting`].

use glam::{Quat, Vec3};

use super::Staging;
use super::weighting::{Everywhere, ONES, Weighting, add_weighted};
use crate::clip::{AtTime, ClipData, ClipTile, KeyFormat, Keys, Rows, Run, Shorts, WholeFloats};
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
            self.prefetch_clip(&sample);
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
        for (index, sample) in samples.enumerate() {
            let weight = sample.weight / total;
            if index == 0 {
                sums.add(&sample, Everywhere::<true>(weight));
            } else {
                sums.add(&sample, Everywhere::<false>(weight));
            }
        }
    }

    /// Asks for a sample's memory, unless its clip has been played lately. A crowd of many clips would wait for each.
    #[inline(always)]
    pub(super) fn prefetch_clip(&mut self, sample: &Sample) {
        let clip = &*sample.clip.data;
        let recent = &mut self.scratch.recent_clips;
        let slot = clip.number as usize % recent.len();
        let last_in_slot = std::mem::replace(&mut recent[slot], clip.number);
        if last_in_slot != clip.number {
            clip.prefetch(sample.time);
        }
    }
}

/// A pose that samples are summed into, up to its extent.
pub(super) struct PoseSums<'a> {
    pub path: SimdPath,
    pub pose: &'a mut Planes,
    pub selection: Selection,
    pub held: &'a mut PerProperty<Vec<Floats16>>,
}

impl PoseSums<'_> {
    /// It is the weighting that says how much the sample counts.
    #[inline(always)]
    pub fn add(&mut self, &Sample { clip, time, root, .. }: &Sample, weighting: impl Weighting) {
        self.path.run_stage(AddSample { clip: &clip.data, root, time, weighting, sums: self });
    }

    /// Strands have timelines of their own, so they are sampled first and then count as held.
    #[inline(never)]
    fn sample_strands(&mut self, clip: &ClipData, time: f32) {
        self.path.run_stage(AddStrands { clip, time, sums: self });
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
    /// The bone whose motion is left out.
    root: Option<&'a RootPath>,
    time: f32,
    weighting: W,
    sums: &'a mut PoseSums<'b>,
}

impl<W: Weighting> Stage for AddSample<'_, '_, W> {
    #[inline(always)]
    fn run<R: Register>(mut self) {
        let Self { clip, time, weighting, .. } = self;
        if clip.has_strands {
            self.sums.sample_strands(clip, time);
        }
        let table = &clip.table;
        let rows = table.timeline.locate(time);
        let root = self.root.filter(|root| root.moves() && self.sums.selection.has(root.place()));
        let turn = root.and_then(|root| root.turn(time, rows));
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
            let weight = weighting.of_translation(root.place());
            if weight != 0.0 {
                self.sums.shift(root.place(), root.shift(time, rows) * -weight);
            }
        }
        if let Some((root, turn)) = root.zip(turn) {
            self.sums.turn(root.place(), turn.conjugate());
        }
    }
}

impl<W: Weighting> AddSample<'_, '_, W> {
    #[inline(always)]
    fn add_planes<R: Register, K: KeyFormat>(&mut self, rows: &Rows<R, K>) {
        // In the order of a row, whose keys may still be on their way from memory.
        self.add_plane::<R, K, 4>(Property::Rotation, rows);
        self.add_plane::<R, K, 3>(Property::Translation, rows);
        self.add_plane::<R, K, 3>(Property::Scale, rows);
        self.add_plane::<R, K, 1>(Property::MorphWeight, rows);
    }

    #[inline(always)]
    fn add_plane<R: Register, K: KeyFormat, const N: usize>(&mut self, property: Property, rows: &Rows<R, K>) {
        let Self { clip, weighting, .. } = *self;
        let PoseSums { pose, selection, held: with_strands, .. } = self.sums;
        if pose.extent[property] == 0 {
            return;
        }
        let plane = &clip.planes[property];
        let coverage = Coverage::new(property, pose.extent, selection.and(weighting.selection(plane)));
        let sums = coverage.tiles_mut::<N>(pose.plane_mut(property));
        let rest = coverage.tiles::<N>(clip.skeleton.data.rest.plane(property));
        let held = if plane.strands.is_empty() { &plane.held } else { &with_strands[property][..plane.held.len()] };

        let factors = weighting.factors(property);

        let mut tiles = &clip.tiles[..];
        for (index, (sums, rest)) in sums.iter_mut().zip(rest).enumerate() {
            // Where the clip has no track at all, it is the rest pose.
            let tile = match tiles {
                [next, later @ ..] if next.index as usize == index => {
                    tiles = later;
                    next
                }
                _ if W::FILLS => &ClipTile::UNDRIVEN,
                _ => continue,
            };
            let held = tile_of(held, tile.held[property] as usize).unwrap_or(rest);
            let job = TileJob {
                index,
                driven: tile.driven[property],
                factors: factors.get(index).unwrap_or(&ONES),
                weighting,
                coverage,
            };
            let run = tile.runs[property];
            // Morph weights move only in strands, which `held` has already.
            if run.lanes == 0 || property == Property::MorphWeight {
                job.add::<R, N>(
                    sums,
                    #[inline(always)]
                    |register| R::read_all(held, register),
                );
            } else if K::IS_WHOLE && plane.strands.is_empty() {
                // Float keys are whole values. Adding a negative zero compiles to nothing.
                job.add_keys(sums, &[Floats16([-0.0; TILE]); N], &rows.of_run(run));
            } else if K::IS_WHOLE || run.lanes == u16::MAX {
                // Here the offsets and shuffles fold into constants.
                job.add_keys(sums, held, &rows.of_run(Run { lanes: u16::MAX, ..run }));
            } else {
                job.add_keys(sums, held, &rows.of_run(run));
            }
        }
    }
}

/// Adds one tile of one clip to the sums.
struct TileJob<'a, W> {
    index: usize,
    driven: u16,
    factors: &'a Floats16,
    weighting: W,
    coverage: Coverage,
}

impl<W: Weighting> TileJob<'_, W> {
    #[inline(always)]
    fn add_keys<R: Register, K: KeyFormat, const N: usize>(
        &self,
        sums: &mut Tile<N>,
        held: &Tile<N>,
        keys: &AtTime<R, K>,
    ) {
        self.add::<R, N>(
            sums,
            #[inline(always)]
            |register| keys.add_to(R::read_all(held, register), register),
        );
    }

    #[inline(always)]
    fn add<R: Register, const N: usize>(&self, sums: &mut Tile<N>, value_of: impl Fn(usize) -> [R; N]) {
        self.coverage.visit_tile::<R>(
            self.index,
            #[inline(always)]
            |register| {
                let value = value_of(register);
                let weight = self.weighting.of_register::<R>(self.factors, register, self.driven);
                R::write_all(add_weighted::<R, W, N>(R::read_all(sums, register), value, weight), sums, register);
            },
        );
    }
}

/// Copies the held tiles of each plane that has strands, and adds those to them.
struct AddStrands<'a, 'b> {
    clip: &'a ClipData,
    time: f32,
    sums: &'a mut PoseSums<'b>,
}

impl Stage for AddStrands<'_, '_> {
    #[inline(always)]
    fn run<R: Register>(mut self) {
        self.add_plane::<R, 4>(Property::Rotation);
        for property in [Property::Translation, Property::Scale] {
            self.add_plane::<R, 3>(property);
        }
        self.add_plane::<R, 1>(Property::MorphWeight);
    }
}

impl AddStrands<'_, '_> {
    #[inline(always)]
    fn add_plane<R: Register, const N: usize>(&mut self, property: Property) {
        let Self { clip, time, .. } = *self;
        let plane = &clip.planes[property];
        if plane.strands.is_empty() || self.sums.pose.extent[property] == 0 {
            return;
        }
        let coverage = Coverage::new(property, self.sums.pose.extent, self.sums.selection);
        let out = self.sums.held[property].as_chunks_mut::<N>().0;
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
