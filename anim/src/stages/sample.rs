//! Samples one clip into one pose, a register of joints at a time.
//!
//! A value of a clip is what the clip *holds* there plus its interpolated keys; `clip::table` has the layout. Each
//! value is mixed into the pose at once, so a sample is never stored. Rotations are summed like vectors, and are not
//! normalised here: the hierarchy divides by their squared length anyway.
//!
//! One loop serves the base blend and every kind of layer. They differ only in their [`Mixing`].

use std::marker::PhantomData;

use glam::Vec3;

use super::errands::Errands;
use super::mixing::{Mixing, Terms};
use super::patch::Patch;
use super::playlist::Entry;
use crate::SimdPath;
use crate::clip::{AtTime, KeyFormat, Keys, Rows, Run, Shorts, Tiling, WholeFloats};
use crate::pose::{Coverage, Planes, Property, Selection, Tile, tile_of, tile_of_mut};
use crate::simd::quaternion::Share;
use crate::simd::{Floats16, Register, TILE};

/// What the samples of one skeleton share.
pub(super) struct Sampler<'a> {
    pub path: SimdPath,
    pub rest: &'a Planes,
    pub patch: &'a mut Patch,
    pub errands: &'a mut Errands,
}

impl Sampler<'_> {
    /// Mixes an entry whose rows have been found into `pose`, as far as that one's extent and `selection` say.
    #[inline(always)]
    pub fn add<R: Register, M: Mixing>(&mut self, entry: &Entry, selection: Selection, pose: &mut Planes) {
        self.errands.run_some();
        let Entry { clip, rows, .. } = *entry;
        let root = entry.root.filter(|root| root.moves());
        let is_plain = !pose.extent.exceeds(clip.plain) && !root.is_some_and(|root| root.turns());
        let tiling = if is_plain { &clip.tiling } else { self.patch.make(self.path, entry, pose.extent, selection) };

        let reference = if M::IS_RELATIVE && !entry.is_from_rest { clip.first_frame() } else { self.rest };
        let sample =
            Sampling::<M> { entry, tiling, is_plain, selection, rest: self.rest, reference, mixing: PhantomData };
        let table = &clip.table;
        match &table.keys {
            Keys::Floats(keys) => {
                sample.add(&Rows::<R, WholeFloats>::new(table, bytemuck::cast_slice(keys), rows), pose)
            }
            Keys::Shorts(keys) => sample.add(&Rows::<R, Shorts>::new(table, keys, rows), pose),
        }

        // Take the root's travel out again, at the weight that it went in with.
        if let Some(root) = root {
            let weight = if M::FILLS { entry.weight } else { entry.weight_of(Property::Translation, root.place()) };
            if weight != 0.0 {
                shift(pose, root.place(), root.shift(entry.time, rows) * -weight);
            }
        }
    }
}

#[inline(always)]
fn shift(pose: &mut Planes, place: usize, by: Vec3) {
    // Past the extent and the selection, this changes only what is unspecified.
    if let Some(tile) = tile_of_mut(pose.plane_mut(Property::Translation), place / TILE) {
        f32::write_all((by + Vec3::from_array(f32::read_all(tile, place))).into(), tile, place);
    }
}

struct Sampling<'a, M> {
    entry: &'a Entry<'a>,
    /// It has every tile of the pose's extent.
    tiling: &'a Tiling,
    /// Whether that is the clip's own.
    is_plain: bool,
    selection: Selection,
    rest: &'a Planes,
    reference: &'a Planes,
    mixing: PhantomData<M>,
}

impl<M: Mixing> Sampling<'_, M> {
    #[inline(always)]
    fn add<R: Register, K: KeyFormat>(&self, rows: &Rows<R, K>, pose: &mut Planes) {
        // In the order of a row, whose keys may still be on their way from memory. Each plane is apart, since all four in
        // one function overflow a small stack in an unoptimised build.
        R::apart(
            #[inline(always)]
            || self.add_plane::<R, K, 4>(Property::Rotation, rows, pose),
        );
        R::apart(
            #[inline(always)]
            || self.add_plane::<R, K, 3>(Property::Translation, rows, pose),
        );
        R::apart(
            #[inline(always)]
            || self.add_plane::<R, K, 3>(Property::Scale, rows, pose),
        );
        R::apart(
            #[inline(always)]
            || self.add_plane::<R, K, 1>(Property::MorphWeight, rows, pose),
        );
    }

    #[inline(always)]
    fn add_plane<R: Register, K: KeyFormat, const N: usize>(
        &self,
        property: Property,
        rows: &Rows<R, K>,
        pose: &mut Planes,
    ) {
        if pose.extent[property] == 0 {
            return;
        }
        let Self { entry, tiling, mut selection, .. } = *self;
        if M::IS_RELATIVE && !entry.is_from_rest {
            // What stands still stays at its first frame.
            selection = selection.and(entry.clip.planes[property].moving);
        }
        let coverage = Coverage::new(property, pose.extent, selection);
        let sums = coverage.tiles_mut::<N>(pose.plane_mut(property));
        let rests = coverage.tiles::<N>(self.rest.plane(property));
        let references = coverage.tiles::<N>(self.reference.plane(property));
        let tiles = &tiling.tiles[..coverage.tile_count()];
        let held = &tiling.held[property][..];
        let factors = entry.factors(property);
        let share = &Share::new(R::splat(entry.weight));

        for (index, ((sums, tile), (rest, reference))) in
            sums.iter_mut().zip(tiles).zip(rests.iter().zip(references)).enumerate()
        {
            let held = tile_of(held, tile.held[property] as usize).unwrap_or(rest);
            let terms =
                Terms { property, share, factors: factors.get(index), driven: tile.driven[property], reference };
            let job = TileJob::<R, M, N> { index, coverage, terms, mixing: PhantomData };
            let run = tile.runs[property];
            // Morph weights move only in strands, which `held` has already.
            if run.lanes == 0 || property == Property::MorphWeight {
                if M::FILLS || job.terms.driven != 0 {
                    job.add(
                        sums,
                        #[inline(always)]
                        |register| R::read_all(held, register),
                    );
                }
            } else if K::IS_WHOLE && self.is_plain {
                // Float keys are whole values. Adding a negative zero compiles to nothing.
                job.add_keys(sums, &[Floats16([-0.0; TILE]); N], &rows.of_run(run));
            } else if K::IS_WHOLE || run.is_dense {
                // Each arm gets only its own code.
                job.add_keys(sums, held, &rows.of_run(Run { is_dense: true, ..run }));
            } else {
                job.add_keys(sums, held, &rows.of_run(Run { is_dense: false, ..run }));
            }
        }
    }
}

/// Mixes one tile of one clip into a pose.
struct TileJob<'a, R, M, const N: usize> {
    index: usize,
    coverage: Coverage,
    terms: Terms<'a, R, N>,
    mixing: PhantomData<M>,
}

impl<R: Register, M: Mixing, const N: usize> TileJob<'_, R, M, N> {
    #[inline(always)]
    fn add_keys<K: KeyFormat>(&self, sums: &mut Tile<N>, held: &Tile<N>, keys: &AtTime<R, K>) {
        self.add(
            sums,
            #[inline(always)]
            |register| keys.add_to(R::read_all(held, register), register),
        );
    }

    #[inline(always)]
    fn add(&self, sums: &mut Tile<N>, value_of: impl Fn(usize) -> [R; N]) {
        self.coverage.visit_tile::<R>(
            self.index,
            #[inline(always)]
            |register| {
                let value = value_of(register);
                R::write_all(M::mix(&self.terms, register, R::read_all(sums, register), value), sums, register);
            },
        );
    }
}
