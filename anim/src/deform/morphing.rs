//! Adds weighted morph deltas to one attribute.
//!
//! Each patch of the result stays in registers while every target that moves it is added, so the work is one load for
//! a register of deltas, or less. Patches are taken in order, and so each target's deltas are read as one stream.

use std::num::NonZero;

use rigwork_scene::internal::prefetch_next;

use super::morph_targets::{Attribute, GROUP_TARGETS, Movers};
use super::patches::{Deltas, PATCH_FLOATS, PATCH_TILES, Patches};
use crate::simd::{Floats16, Register, Stage};

type Patch = [f32; PATCH_FLOATS];
type Sums = [Floats16; PATCH_TILES];

/// What a call works in, kept so that a warm one allocates nothing.
#[derive(Clone, Default)]
pub(super) struct MorphScratch {
    groups: Vec<TargetGroup>,
}

/// A group of targets, part of the way through the patches.
#[derive(Clone)]
struct TargetGroup {
    /// A bit for each target whose weight is not zero.
    active: u64,
    weights: [f32; GROUP_TARGETS],
    /// Each target's next patch of deltas.
    cursors: [usize; GROUP_TARGETS],
}

impl TargetGroup {
    const IDLE: Self = Self { active: 0, weights: [0.0; GROUP_TARGETS], cursors: [0; GROUP_TARGETS] };

    /// `unit` is what the stored deltas are multiplied by.
    #[inline(always)]
    fn begin(&mut self, weights: &[f32], first_deltas: &[usize], unit: f32) {
        self.active = weights.iter().rfold(0, |later, &weight| later << 1 | u64::from(weight != 0.0));
        for (own, &weight) in self.weights.iter_mut().zip(weights) {
            *own = weight * unit;
        }
        self.cursors[..first_deltas.len()].copy_from_slice(first_deltas);
    }

    /// The weighted sum of the next patch of each of `targets`, which has a bit for each.
    #[inline(always)]
    fn sum<R: Register, D: Deltas>(&mut self, mut targets: NonZero<u64>, deltas: &[D]) -> Sums {
        let mut sums = Sums::default();
        loop {
            let target = targets.trailing_zeros() as usize;
            let patch = &deltas[self.cursors[target]];
            prefetch_next(patch);
            let weight = R::splat(self.weights[target]);
            for (tile, sum) in sums.iter_mut().enumerate() {
                for register in 0..R::PER_TILE {
                    patch.read::<R>(tile, register).mul_add(weight, R::read(sum, register)).write(sum, register);
                }
            }
            self.cursors[target] += 1;
            let Some(later) = NonZero::new(targets.get() & (targets.get() - 1)) else { return sums };
            targets = later;
        }
    }
}

pub(super) struct Morph<'a> {
    pub attribute: &'a Attribute,
    pub weights: &'a [f32],
    pub source: &'a [f32],
    pub out: &'a mut [f32],
    pub scratch: &'a mut MorphScratch,
}

impl Stage for Morph<'_> {
    #[inline(always)]
    fn run<R: Register>(self) {
        match &self.attribute.deltas {
            Patches::Floats(deltas) => self.add_all::<R, _>(deltas, 1.0),
            Patches::Shorts(deltas, unit) => self.add_all::<R, _>(deltas, *unit),
            Patches::Bytes(deltas, unit) => self.add_all::<R, _>(deltas, *unit),
        }
    }
}

impl Morph<'_> {
    #[inline(always)]
    fn add_all<R: Register, D: Deltas>(self, deltas: &[D], unit: f32) {
        let Self { attribute, weights, source, out, scratch } = self;
        scratch.groups.resize_with(weights.len().div_ceil(GROUP_TARGETS), || TargetGroup::IDLE);
        let given = weights.chunks(GROUP_TARGETS).zip(attribute.first_deltas.chunks(GROUP_TARGETS));
        for (group, (weights, first_deltas)) in scratch.groups.iter_mut().zip(given) {
            group.begin(weights, first_deltas, unit);
        }
        let mut targets = Targets { movers: &attribute.movers, deltas, groups: &mut scratch.groups };

        // Whole patches go straight from the source to the output.
        let (source_patches, source_rest) = source.as_chunks();
        let (out_patches, out_rest) = out.as_chunks_mut();
        for (patch, (source, out)) in source_patches.iter().zip(out_patches).enumerate() {
            targets.add::<R>(patch, source, out);
        }

        // What is left goes through a padded copy.
        let mut last = [0.0; PATCH_FLOATS];
        last[..source_rest.len()].copy_from_slice(source_rest);
        targets.add::<R>(source_patches.len(), &last.clone(), &mut last);
        out_rest.copy_from_slice(&last[..out_rest.len()]);
    }
}

/// The targets of an attribute, part of the way through its patches.
struct Targets<'a, D> {
    /// Those of the patches still to come.
    movers: &'a [Movers],
    deltas: &'a [D],
    groups: &'a mut [TargetGroup],
}

impl<D: Deltas> Targets<'_, D> {
    /// Must be called for each patch in turn. `out` is never read.
    #[inline(always)]
    fn add<R: Register>(&mut self, patch: usize, source: &Patch, out: &mut Patch) {
        // Between groups the sums are in memory. Carried through both loops, they would be copied on every turn.
        let mut so_far = None;
        while let [movers, later @ ..] = self.movers
            && movers.patch == patch
        {
            self.movers = later;
            let group = &mut self.groups[movers.group];
            let Some(targets) = NonZero::new(movers.targets & group.active) else { continue };
            let sums = group.sum::<R, D>(targets, self.deltas);
            if so_far.is_none() && later.first().is_none_or(|next| next.patch != patch) {
                return add_sums::<R, D>(sums, source, out);
            }
            let so_far = so_far.get_or_insert(*source);
            add_sums::<R, D>(sums, &so_far.clone(), so_far);
        }
        *out = *so_far.as_ref().unwrap_or(source);
    }
}

#[inline(always)]
fn add_sums<R: Register, D: Deltas>(sums: Sums, source: &Patch, out: &mut Patch) {
    for index in 0..PATCH_TILES {
        let mut sum = sums[index];
        if let Some(leak) = D::leak(index) {
            add_times::<R>(&mut sum, &sums[index - 1], -leak);
        }
        let mut result = Floats16(source.as_chunks().0[index]);
        add_times::<R>(&mut result, &sum, 1.0);
        out.as_chunks_mut().0[index] = result.0;
    }
}

#[inline(always)]
fn add_times<R: Register>(sum: &mut Floats16, other: &Floats16, factor: f32) {
    for register in 0..R::PER_TILE {
        R::read(other, register).mul_add(R::splat(factor), R::read(sum, register)).write(sum, register);
    }
}
