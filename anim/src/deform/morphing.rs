//! Adds weighted morph deltas to one attribute.

use super::morph_targets::{Attribute, STRIP_CHUNKS};
use crate::simd::{Floats8, Kernel, LANES, Lanes};

pub(super) struct Morph<'a> {
    pub attribute: &'a Attribute,
    pub weights: &'a [f32],
    pub source: &'a [f32],
    pub out: &'a mut [f32],
}

/// One target's chunks in one strip: their places, their deltas and the target's weight.
type WeightedSpan<'a> = (&'a [u8], &'a [Floats8], f32);
type Strip = [Floats8; STRIP_CHUNKS];

impl Morph<'_> {
    #[inline(always)]
    fn by_strips<A: AddSpan>(self) {
        let Self { attribute, weights, source, out } = self;
        let mut sums: Strip = [Floats8::default(); STRIP_CHUNKS];
        let mut later_spans = attribute.spans.as_slice();
        let strips = source.chunks(STRIP_CHUNKS * LANES).zip(out.chunks_mut(STRIP_CHUNKS * LANES));
        for (strip, (source, out)) in strips.enumerate() {
            let spans;
            (spans, later_spans) = later_spans.split_at(later_spans.partition_point(|span| span.strip == strip));
            if spans.iter().all(|span| weights[span.target] == 0.0) {
                out.copy_from_slice(&source[..out.len()]);
                continue;
            }
            bytemuck::cast_slice_mut(&mut sums)[..source.len()].copy_from_slice(source);
            for span in spans {
                let weight = weights[span.target];
                if weight != 0.0 {
                    A::add(
                        (&attribute.places[span.chunks.clone()], &attribute.deltas[span.chunks.clone()], weight),
                        &mut sums,
                    );
                }
            }
            out.copy_from_slice(&bytemuck::cast_slice(&sums)[..out.len()]);
        }
    }
}

impl Kernel for Morph<'_> {
    fn scalar(self) {
        self.by_strips::<OneByOne>();
    }

    #[inline(always)]
    fn wide<L: Lanes>(self) {
        self.by_strips::<L>();
    }
}

trait AddSpan {
    fn add(span: WeightedSpan, sums: &mut Strip);
}

struct OneByOne;

impl AddSpan for OneByOne {
    fn add((places, deltas, weight): WeightedSpan, sums: &mut Strip) {
        for (&place, deltas) in places.iter().zip(deltas) {
            for (sum, delta) in sums[usize::from(place)].0.iter_mut().zip(deltas.0) {
                *sum += delta * weight;
            }
        }
    }
}

impl<L: Lanes> AddSpan for L {
    #[inline(always)]
    fn add((places, deltas, weight): WeightedSpan, sums: &mut Strip) {
        let weight = L::splat(weight);
        for (&place, deltas) in places.iter().zip(deltas) {
            let sum = &mut sums[usize::from(place)];
            *sum = L::load(deltas).mul_add(weight, L::load(sum)).store();
        }
    }
}
