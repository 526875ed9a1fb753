//! Adds weighted morph deltas to one attribute.
//!
//! Each patch of the result stays in registers while every target that moves it is added, so the work is one load for
//! each eight deltas. Patches are taken in order, and so each target's deltas are read as one stream.

use super::morph_targets::{Attribute, Deltas, GROUP_TARGETS, Movers, PATCH_CHUNKS, PATCH_FLOATS};
use crate::simd::{Kernel, LANES, Lanes};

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
    fn new(weights: &[f32], first_deltas: &[usize]) -> Self {
        let mut group = Self { active: 0, weights: [0.0; GROUP_TARGETS], cursors: [0; GROUP_TARGETS] };
        for (target, (&weight, &first)) in weights.iter().zip(first_deltas).enumerate() {
            group.active |= u64::from(weight != 0.0) << target;
            group.weights[target] = weight;
            group.cursors[target] = first;
        }
        group
    }
}

pub(super) struct Morph<'a> {
    pub attribute: &'a Attribute,
    pub weights: &'a [f32],
    pub source: &'a [f32],
    pub out: &'a mut [f32],
    pub scratch: &'a mut MorphScratch,
}

impl Morph<'_> {
    #[inline(always)]
    fn by_patches<S: PatchSums>(self) {
        let Self { attribute, weights, source, out, scratch } = self;
        let groups = weights.chunks(GROUP_TARGETS).zip(attribute.first_deltas.chunks(GROUP_TARGETS));
        scratch.groups.clear();
        scratch.groups.extend(groups.map(|(weights, first_deltas)| TargetGroup::new(weights, first_deltas)));
        let mut targets = Targets { movers: &attribute.movers, deltas: &attribute.deltas, groups: &mut scratch.groups };

        // Whole patches go straight from the source to the output.
        let (source_patches, source_rest) = source.as_chunks();
        let (out_patches, out_rest) = out.as_chunks_mut();
        for (patch, (source, out)) in source_patches.iter().zip(out_patches).enumerate() {
            targets.add(patch, S::read(source)).write(out);
        }

        // What is left goes through a padded copy.
        let mut last = [0.0; PATCH_FLOATS];
        last[..source_rest.len()].copy_from_slice(source_rest);
        targets.add(source_patches.len(), S::read(&last)).write(&mut last);
        out_rest.copy_from_slice(&last[..out_rest.len()]);
    }
}

/// The targets of an attribute, part of the way through its patches.
struct Targets<'a> {
    /// Those of the patches still to come.
    movers: &'a [Movers],
    deltas: &'a [Deltas],
    groups: &'a mut [TargetGroup],
}

impl Targets<'_> {
    /// Must be called for each patch in turn.
    #[inline(always)]
    fn add<S: PatchSums>(&mut self, patch: usize, mut sums: S) -> S {
        while let [movers, later @ ..] = self.movers
            && movers.patch == patch
        {
            self.movers = later;
            let group = &mut self.groups[movers.group];

            // Go over the set bits: the targets that move this patch and have any weight.
            let mut left = movers.targets & group.active;
            while left != 0 {
                let target = left.trailing_zeros() as usize;
                left &= left - 1;
                sums.add(&self.deltas[group.cursors[target]], group.weights[target]);
                group.cursors[target] += 1;
            }
        }
        sums
    }
}

impl Kernel for Morph<'_> {
    fn scalar(self) {
        self.by_patches::<OneByOne>();
    }

    #[inline(always)]
    fn wide<L: Lanes>(self) {
        self.by_patches::<[L; PATCH_CHUNKS]>();
    }
}

/// One patch of the result.
trait PatchSums {
    fn read(source: &[f32; PATCH_FLOATS]) -> Self;
    fn add(&mut self, deltas: &Deltas, weight: f32);
    fn write(self, out: &mut [f32; PATCH_FLOATS]);
}

struct OneByOne([f32; PATCH_FLOATS]);

impl PatchSums for OneByOne {
    fn read(source: &[f32; PATCH_FLOATS]) -> Self {
        Self(*source)
    }

    fn add(&mut self, deltas: &Deltas, weight: f32) {
        for (sum, delta) in self.0.iter_mut().zip(deltas.0.iter().flat_map(|chunk| chunk.0)) {
            *sum += delta * weight;
        }
    }

    fn write(self, out: &mut [f32; PATCH_FLOATS]) {
        *out = self.0;
    }
}

impl<L: Lanes> PatchSums for [L; PATCH_CHUNKS] {
    #[inline(always)]
    fn read(source: &[f32; PATCH_FLOATS]) -> Self {
        let mut sums = [L::splat(0.0); PATCH_CHUNKS];
        for (sum, chunk) in sums.iter_mut().zip(source.as_chunks::<LANES>().0) {
            *sum = L::from_array(chunk);
        }
        sums
    }

    #[inline(always)]
    fn add(&mut self, deltas: &Deltas, weight: f32) {
        let weight = L::splat(weight);
        for (sum, chunk) in self.iter_mut().zip(&deltas.0) {
            *sum = L::load(chunk).mul_add(weight, *sum);
        }
    }

    #[inline(always)]
    fn write(self, out: &mut [f32; PATCH_FLOATS]) {
        for (sum, chunk) in self.iter().zip(out.as_chunks_mut::<LANES>().0) {
            *chunk = sum.to_array();
        }
    }
}
