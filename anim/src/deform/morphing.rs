//! Adds weighted morph deltas to one attribute.
//!
//! Each block of the result stays in registers while every target that moves it is added, so the work is one load for
//! each eight deltas. Blocks are taken in order, and so each target's deltas are read as one stream.

use super::morph_targets::{Attribute, BLOCK_CHUNKS, BLOCK_FLOATS, Deltas, GROUP_TARGETS, Movers};
use crate::simd::{Kernel, LANES, Lanes};

/// What a call works in, kept so that a warm one allocates nothing.
#[derive(Clone, Default)]
pub(super) struct MorphScratch {
    groups: Vec<Group>,
}

/// A group of targets, part of the way through the blocks.
#[derive(Clone)]
struct Group {
    /// A bit for each target whose weight is not zero.
    active: u64,
    weights: [f32; GROUP_TARGETS],
    /// Each target's next block of deltas.
    cursors: [usize; GROUP_TARGETS],
}

impl Group {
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
    fn by_blocks<S: Sums>(self) {
        let Self { attribute, weights, source, out, scratch } = self;
        let groups = weights.chunks(GROUP_TARGETS).zip(attribute.first_deltas.chunks(GROUP_TARGETS));
        scratch.groups.clear();
        scratch.groups.extend(groups.map(|(weights, first_deltas)| Group::new(weights, first_deltas)));
        let mut targets = Targets { movers: &attribute.movers, deltas: &attribute.deltas, groups: &mut scratch.groups };

        let (source_blocks, source_rest) = source.as_chunks();
        let (out_blocks, out_rest) = out.as_chunks_mut();
        for (block, (source, out)) in source_blocks.iter().zip(out_blocks).enumerate() {
            targets.add(block, S::read(source)).write(out);
        }
        let mut last = [0.0; BLOCK_FLOATS];
        last[..source_rest.len()].copy_from_slice(source_rest);
        targets.add(source_blocks.len(), S::read(&last)).write(&mut last);
        out_rest.copy_from_slice(&last[..out_rest.len()]);
    }
}

/// The targets of an attribute, part of the way through its blocks.
struct Targets<'a> {
    /// Those of the blocks still to come.
    movers: &'a [Movers],
    deltas: &'a [Deltas],
    groups: &'a mut [Group],
}

impl Targets<'_> {
    /// Must be called for each block in turn.
    #[inline(always)]
    fn add<S: Sums>(&mut self, block: usize, mut sums: S) -> S {
        while let [movers, later @ ..] = self.movers
            && movers.block == block
        {
            self.movers = later;
            let group = &mut self.groups[movers.group];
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
        self.by_blocks::<OneByOne>();
    }

    #[inline(always)]
    fn wide<L: Lanes>(self) {
        self.by_blocks::<[L; BLOCK_CHUNKS]>();
    }
}

/// One block of the result.
trait Sums {
    fn read(source: &[f32; BLOCK_FLOATS]) -> Self;
    fn add(&mut self, deltas: &Deltas, weight: f32);
    fn write(self, out: &mut [f32; BLOCK_FLOATS]);
}

struct OneByOne([f32; BLOCK_FLOATS]);

impl Sums for OneByOne {
    fn read(source: &[f32; BLOCK_FLOATS]) -> Self {
        Self(*source)
    }

    fn add(&mut self, deltas: &Deltas, weight: f32) {
        for (sum, delta) in self.0.iter_mut().zip(deltas.0.iter().flat_map(|chunk| chunk.0)) {
            *sum += delta * weight;
        }
    }

    fn write(self, out: &mut [f32; BLOCK_FLOATS]) {
        *out = self.0;
    }
}

impl<L: Lanes> Sums for [L; BLOCK_CHUNKS] {
    #[inline(always)]
    fn read(source: &[f32; BLOCK_FLOATS]) -> Self {
        let mut sums = [L::splat(0.0); BLOCK_CHUNKS];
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
    fn write(self, out: &mut [f32; BLOCK_FLOATS]) {
        for (sum, chunk) in self.iter().zip(out.as_chunks_mut::<LANES>().0) {
            *chunk = sum.to_array();
        }
    }
}
