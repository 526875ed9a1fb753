//! The stage that adds to a pose how far clips are from a reference pose.
//!
//! Each clip is sampled alone into scratch planes. The change from the reference to that sample is then applied to the
//! pose in part: a translation or a morph weight is added, a rotation follows in the joint's own space, and a scale
//! multiplies.

use super::sample::PoseSums;
use super::staging::Scratch;
use super::weighting::{Everywhere, Moving};
use super::{LayerBlend, LayerShare, Staging};
use crate::Sample;
use crate::pose::{Coverage, PerProperty, Planes, Property, Selection};
use crate::simd::quaternion::{self, Share};
use crate::simd::{Register, Stage};

impl Staging<'_> {
    pub(super) fn add_all_on_top(&mut self, blend: LayerBlend, share: &LayerShare, selection: Selection) {
        let is_overfull = share.is_overfull();
        for sample in share.counting() {
            self.add_on_top(blend, sample, share, is_overfull, selection);
        }
    }

    /// Adds one of a layer's samples.
    #[inline(always)]
    pub(super) fn add_on_top(
        &mut self,
        blend: LayerBlend,
        sample: &Sample,
        share: &LayerShare,
        is_overfull: bool,
        selection: Selection,
    ) {
        self.prefetch_clip(sample);

        // Past its changes, a clip is the rest pose at every time, and so adds nothing.
        let clip = &*sample.clip.data;
        self.cover_changes(clip.changes);

        // Sample the clip alone, at full weight.
        let Scratch { held, addend, .. } = self.scratch;
        addend.extent = self.pose.extent;
        let mut sums = PoseSums { path: self.path, pose: addend, selection, held };
        let (reference, differing) = if blend == LayerBlend::Additive {
            // What stands still stays at its first frame.
            sums.add(sample, Moving);
            (clip.first_frame(), clip.planes.0.each_ref().map(|plane| plane.moving))
        } else {
            sums.add(sample, Everywhere::<true>(1.0));
            (&self.skeleton.rest, [Selection::ALL; 4])
        };
        let selections = PerProperty(differing.map(|differing| differing.and(selection)));

        // Apply its difference from the reference, as far as the clip, the layer and the mask count.
        let share = &LayerShare { weight: share.weight * sample.weight, samples: share.samples, mask: share.mask };
        self.path.run_stage(AddOnTop { share, is_overfull, selections, addend, reference, pose: self.pose });
    }
}

struct AddOnTop<'a> {
    /// Its weight includes that of the clip in `addend`.
    share: &'a LayerShare<'a>,
    is_overfull: bool,
    selections: PerProperty<Selection>,
    addend: &'a Planes,
    reference: &'a Planes,
    pose: &'a mut Planes,
}

impl Stage for AddOnTop<'_> {
    #[inline(always)]
    fn run<R: Register>(mut self) {
        // Most layers count alike for every value.
        if self.share.mask.is_none() && !self.is_overfull {
            let even = Share::new(R::splat(self.share.weight));
            self.add_planes(
                #[inline(always)]
                |_, _, _| even,
            );
        } else {
            R::apart(
                #[inline(always)]
                || self.add_unevenly::<R>(),
            );
        }
    }
}

impl AddOnTop<'_> {
    #[inline(always)]
    fn add_unevenly<R: Register>(&mut self) {
        let Self { share, is_overfull, .. } = *self;
        let one = R::splat(1.0);
        self.add_planes(
            #[inline(always)]
            |property, tile, register| {
                let mut amount: R = share.masked_weight(property, tile, register);
                // Clips that drive one value share a weight of one between them.
                if is_overfull {
                    amount = (amount / share.driving_weight::<R>(property, tile, register).max(one)).min(one);
                }
                Share::new(amount)
            },
        );
    }

    /// `share_of`, which must be `#[inline(always)]`, takes a plane, one of its tiles and a register of that.
    #[inline(always)]
    fn add_planes<R: Register>(&mut self, share_of: impl Fn(Property, usize, usize) -> Share<R>) {
        self.add_plane::<R, Turned, 4>(Property::Rotation, &share_of);
        self.add_plane::<R, Moved, 3>(Property::Translation, &share_of);
        self.add_plane::<R, Grown, 3>(Property::Scale, &share_of);
        self.add_plane::<R, Moved, 1>(Property::MorphWeight, &share_of);
    }

    #[inline(always)]
    fn add_plane<R: Register, C: Change<N>, const N: usize>(
        &mut self,
        property: Property,
        share_of: &impl Fn(Property, usize, usize) -> Share<R>,
    ) {
        if self.pose.extent[property] == 0 {
            return;
        }
        let coverage = Coverage::new(property, self.pose.extent, self.selections[property]);
        let references = coverage.tiles::<N>(self.reference.plane(property));
        let samples = coverage.tiles::<N>(self.addend.plane(property));
        let tiles = coverage.tiles_mut::<N>(self.pose.plane_mut(property));
        for (index, (tile, (reference, sample))) in tiles.iter_mut().zip(references.iter().zip(samples)).enumerate() {
            coverage.visit_tile::<R>(
                index,
                #[inline(always)]
                |register| {
                    let [from, to] = [R::read_all(reference, register), R::read_all(sample, register)];
                    let changed = C::apply(R::read_all(tile, register), from, to, &share_of(property, index, register));
                    R::write_all(changed, tile, register);
                },
            );
        }
    }
}

/// How a property of `N` components is added.
trait Change<const N: usize> {
    /// `below`, after a share of what leads from one value to another.
    fn apply<R: Register>(below: [R; N], from: [R; N], to: [R; N], share: &Share<R>) -> [R; N];
}

struct Moved;
struct Turned;
struct Grown;

impl<const N: usize> Change<N> for Moved {
    #[inline(always)]
    fn apply<R: Register>(below: [R; N], from: [R; N], to: [R; N], share: &Share<R>) -> [R; N] {
        R::mul_add_all(R::subtract_all(to, from), share.amount(), below)
    }
}

impl Change<4> for Turned {
    #[inline(always)]
    fn apply<R: Register>(below: [R; 4], from: [R; 4], to: [R; 4], share: &Share<R>) -> [R; 4] {
        quaternion::multiply(below, share.of(quaternion::multiply(quaternion::opposite(from), to)))
    }
}

impl Change<3> for Grown {
    #[inline(always)]
    fn apply<R: Register>(mut below: [R; 3], from: [R; 3], to: [R; 3], share: &Share<R>) -> [R; 3] {
        for axis in 0..3 {
            // Nothing leads from a scale of zero to another.
            let gain = (to[axis] - from[axis]) / from[axis];
            let gain = gain.abs().if_less(R::splat(f32::INFINITY), gain, R::zeroed());
            below[axis] = (gain * share.amount()).mul_add(below[axis], below[axis]);
        }
        below
    }
}
