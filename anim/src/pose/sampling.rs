//! Samples clips and blends them into local transforms, eight joints at a time.

use glam::{Quat, Vec4};
use rigwork_scene::Transform;

use super::block::{self, Block, Changed, Changes};
use super::clip::ClipData;
use super::track::Between;
use super::{PreparedClip, Skeleton, slerp};
use crate::DataError;
use crate::simd::{Floats8, Kernel, LANES, Lanes};

/// One clip's share of a pose.
///
/// A pose is the weighted mean of its samples, joint by joint, with the rest pose standing in for missing tracks.
/// Rotations are summed on the near side of one another and normalised. Without any weight it is the rest pose.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Sample<'a> {
    /// The clip.
    pub clip: &'a PreparedClip,
    /// Seconds from the clip's start. The end keys hold outside the clip, so looping is up to the caller.
    pub time: f32,
    /// Relative to the other samples' weights. One that is not positive and finite counts as zero.
    pub weight: f32,
}

impl<'a> Sample<'a> {
    /// `clip` at `time` seconds, with this weight in the blend.
    #[inline]
    pub fn new(clip: &'a PreparedClip, time: f32, weight: f32) -> Self {
        Self { clip, time, weight }
    }

    #[inline(always)]
    fn counts(&self) -> bool {
        self.weight > 0.0 && self.weight.is_finite()
    }
}

/// Samples that are known to be for one skeleton. Yields those that count, with weights that sum to one.
#[derive(Clone)]
pub(super) struct Mix<I> {
    samples: I,
    total: f32,
    pub changes: Changes,
}

impl<'a, I: Iterator<Item = Sample<'a>> + Clone> Mix<I> {
    #[inline]
    pub(super) fn new(skeleton: &Skeleton, samples: I) -> Result<Self, DataError> {
        let (mut total, mut changes) = (0.0, Changes::NONE);
        for sample in samples.clone() {
            skeleton.check_same("a clip", sample.clip.skeleton())?;
            changes = changes | sample.clip.data.changes;
            total += if sample.counts() { sample.weight } else { 0.0 };
        }
        Ok(Self { samples, total: total.min(f32::MAX), changes })
    }

    /// The blended transform of the joint at `place`.
    pub(super) fn joint(self, skeleton: &Skeleton, place: usize) -> Transform {
        let weighted = self.map(|Sample { clip, time, weight }| {
            let Transform { translation, rotation, scale } = clip.data.sample_place(place, time);
            (translation * weight, Vec4::from(rotation) * weight, scale * weight)
        });
        match weighted.reduce(|sum, next| (sum.0 + next.0, sum.1 + slerp::on_side_of(sum.1, next.1), sum.2 + next.2)) {
            Some((translation, sum, scale)) => {
                Transform { translation, rotation: Quat::from_vec4(slerp::unit(sum)), scale }
            }
            None => block::read(&skeleton.data.rest, place),
        }
    }

    #[inline]
    pub(super) fn drives_weights(&self) -> bool {
        self.samples.clone().any(|sample| sample.clip.data.weight_tracks().len() > 0)
    }

    /// Writes the blended morph weights over `out`.
    pub(super) fn morph_weights(self, rest: &[f32], sampled: &mut Vec<f32>, out: &mut [f32]) {
        out.copy_from_slice(rest);
        // Sized now, so that a clip with morph tracks can fade in later without an allocation.
        sampled.resize(rest.len(), 0.0);
        for Sample { clip, time, weight } in self.filter(|sample| sample.clip.data.weight_tracks().len() > 0) {
            sampled.copy_from_slice(rest);
            for track in clip.data.weight_tracks() {
                track.sample(time, &mut sampled[track.target.range()]);
            }
            for ((out, sampled), rest) in out.iter_mut().zip(&*sampled).zip(rest) {
                *out += (sampled - rest) * weight;
            }
        }
    }
}

impl<'a, I: Iterator<Item = Sample<'a>>> Iterator for Mix<I> {
    type Item = Sample<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Sample<'a>> {
        self.samples.find(Sample::counts).map(|sample| Sample { weight: sample.weight / self.total, ..sample })
    }
}

/// Fills `out` with the first blocks of a blended pose.
pub(super) struct SampleBlocks<'a, I> {
    pub skeleton: &'a Skeleton,
    pub mix: Mix<I>,
    /// Whether the pose is for reading. For making matrices, rotations may have any length and only
    /// the mix's changes are written.
    pub complete: bool,
    pub spare: &'a mut Vec<Block>,
    pub out: &'a mut [Block],
}

impl<'a, I: Iterator<Item = Sample<'a>> + Clone> Kernel for SampleBlocks<'_, I> {
    fn scalar(self) {
        self.out.fill(Block::IDENTITY);
        for place in 0..self.skeleton.joint_count().min(self.out.len() * LANES) {
            block::write(self.out, place, &self.mix.clone().joint(self.skeleton, place));
        }
    }

    #[inline(always)]
    fn wide<L: Lanes>(mut self) {
        let Some(first) = self.mix.next() else {
            return self.out.copy_from_slice(&self.skeleton.data.rest[..self.out.len()]);
        };
        let wanted = if self.complete { Changes::ALL } else { self.mix.changes };
        add_sample::<L, true>(first, wanted, self.spare, self.out);
        for sample in self.mix {
            add_sample::<L, false>(sample, wanted, self.spare, self.out);
        }
        if self.complete {
            for block in self.out {
                L::store_all(L::normalize(L::load_all(&block.rotation)), &mut block.rotation);
            }
        }
    }
}

/// Adds a weighted sample to `sums`, or starts them with it if it is the `FIRST`.
#[inline(always)]
fn add_sample<L: Lanes, const FIRST: bool>(
    sample: Sample,
    wanted: Changes,
    spare: &mut Vec<Block>,
    sums: &mut [Block],
) {
    let clip = &*sample.clip.data;
    if clip.loose.is_empty() {
        return add_table::<L, FIRST>(clip, sample.time, sample.weight, wanted, sums);
    }
    spare.resize(sums.len(), Block::IDENTITY);
    add_table::<L, true>(clip, sample.time, 1.0, wanted, spare);
    sample_loose_tracks(clip, sample.time, spare);
    for (index, (sum, block)) in sums.iter_mut().zip(spare).enumerate() {
        add_block::<L, FIRST>(
            block,
            [false; 3],
            &mut Rows::none(),
            L::splat(sample.weight),
            wanted.of_block(index),
            sum,
        );
    }
}

fn sample_loose_tracks(clip: &ClipData, time: f32, blocks: &mut [Block]) {
    for (place, track) in clip.loose.iter().map(|&index| clip.track(index)) {
        let Some(block) = blocks.get_mut(place / LANES) else { return };
        let mut value = [0.0; 4];
        track.sample(time, &mut value[..track.width()]);
        block::write_lane(&mut block.components_mut()[track.target.range()], place % LANES, &value);
    }
}

#[inline(always)]
fn add_table<L: Lanes, const FIRST: bool>(
    clip: &ClipData,
    time: f32,
    weight: f32,
    wanted: Changes,
    sums: &mut [Block],
) {
    let mut rows = Rows::<L>::at(clip, time);
    let mut driven = clip.table.blocks.as_slice();
    for (index, (sum, rest)) in sums.iter_mut().zip(&clip.skeleton.data.rest).enumerate() {
        let (held, moving) = match driven {
            [block, later @ ..] if block.index == index => {
                driven = later;
                (&block.held, block.moving)
            }
            _ => (rest, [false; 3]),
        };
        add_block::<L, FIRST>(held, moving, &mut rows, L::splat(weight), wanted.of_block(index), sum);
    }
}

#[inline(always)]
fn add_block<L: Lanes, const FIRST: bool>(
    held: &Block,
    moving: [bool; 3],
    rows: &mut Rows<L>,
    weight: L,
    wanted: Changed,
    sum: &mut Block,
) {
    if wanted.translation {
        let translation = if moving[0] { rows.next_vector() } else { L::load_all(&held.translation) };
        add_weighted::<L, 3, FIRST>(translation, weight, &mut sum.translation);
    }

    let rotation = if moving[1] { rows.next_rotation() } else { L::load_all(&held.rotation) };
    let signed = if FIRST { weight } else { weight.flip_sign(L::dot(&rotation, &L::load_all(&sum.rotation))) };
    add_weighted::<L, 4, FIRST>(rotation, signed, &mut sum.rotation);

    if wanted.scale {
        let scale = if moving[2] { rows.next_vector() } else { L::load_all(&held.scale) };
        add_weighted::<L, 3, FIRST>(scale, weight, &mut sum.scale);
    }
}

#[inline(always)]
fn add_weighted<L: Lanes, const N: usize, const FIRST: bool>(values: [L; N], weight: L, sums: &mut [Floats8; N]) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum = if FIRST { value * weight } else { value.mul_add(weight, L::load(sum)) }.store();
    }
}

/// What is left of the two rows around a time.
struct Rows<'a, L> {
    from: &'a [Floats8],
    to: &'a [Floats8],
    fraction: L,
    /// The slerp weights of `from` and `to`, as polynomials in the arc.
    series: [[f32; 3]; 2],
}

impl<'a, L: Lanes> Rows<'a, L> {
    #[inline(always)]
    fn none() -> Self {
        Self { from: &[], to: &[], fraction: L::splat(0.0), series: [[0.0; 3]; 2] }
    }

    #[inline(always)]
    fn at(clip: &'a ClipData, time: f32) -> Self {
        let table = &clip.table;
        if table.times.is_empty() {
            return Self::none();
        }
        let Between { from, to, fraction } = table.locate(time);
        Self {
            from: &table.rows[from * table.row_len..][..table.row_len],
            to: &table.rows[to * table.row_len..][..table.row_len],
            fraction: L::splat(fraction),
            series: [slerp::weight_series(1.0 - fraction), slerp::weight_series(fraction)],
        }
    }

    #[inline(always)]
    fn take<const N: usize>(row: &mut &'a [Floats8]) -> [L; N] {
        let (taken, rest) = row.split_first_chunk().expect("a row holds all that moves");
        *row = rest;
        L::load_all(taken)
    }

    #[inline(always)]
    fn next_vector(&mut self) -> [L; 3] {
        let (mut vector, to) = (Self::take::<3>(&mut self.from), Self::take::<3>(&mut self.to));
        for (from, to) in vector.iter_mut().zip(to) {
            *from = (to - *from).mul_add(self.fraction, *from);
        }
        vector
    }

    #[inline(always)]
    fn next_rotation(&mut self) -> [L; 4] {
        let ([x, y, z, w, arc], to) = (Self::take::<5>(&mut self.from), Self::take::<5>(&mut self.to));
        let (from_weight, to_weight) = (polynomial(self.series[0], arc), polynomial(self.series[1], arc));
        let mut rotation = [x, y, z, w];
        for (from, to) in rotation.iter_mut().zip(to) {
            *from = to.mul_add(to_weight, *from * from_weight);
        }
        rotation
    }
}

#[inline(always)]
fn polynomial<L: Lanes>([constant, linear, square]: [f32; 3], x: L) -> L {
    L::splat(square).mul_add(x, L::splat(linear)).mul_add(x, L::splat(constant))
}
