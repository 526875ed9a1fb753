//! The stage that adds to a pose how far clips are from a reference pose.
//!
//! Each clip is sampled alone into scratch planes. The change from the reference to that sample is then applied to the
//! pose in part: a translation or a morph weight is added, a rotation follows in the joint's own space, and a scale
//! multiplies.

use super::sample::PoseSums;
use super::staging::Scratch;
use super::{LayerBlend, LayerShare, Staging};
use crate::Sample;
use crate::pose::{Coverage, PerProperty, Planes, Property, Selection};
use crate::simd::quaternion::{self, Quaternion};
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
        self.prefetch_keys(sample);

        // Past its changes, a clip is the rest pose at every time, and so adds nothing.
        let clip = &*sample.clip.data;
        self.cover_changes(clip.changes);

        // Sample the clip alone, at full weight.
        let Scratch { held, addend, .. } = self.scratch;
        addend.extent = self.pose.extent;
        let mut sums = PoseSums { path: self.path, pose: addend, selection, held };
        let (reference, differing) = if blend == LayerBlend::Additive {
            // What stands still stays at its first frame.
            sums.start_where_moving(sample);
            (clip.first_frame(), clip.planes.0.each_ref().map(|plane| plane.moving))
        } else {
            sums.start(clip, sample.root, sample.time, 1.0);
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
    addend: &'a mut Planes,
    reference: &'a Planes,
    pose: &'a mut Planes,
}

impl Stage for AddOnTop<'_> {
    #[inline(always)]
    fn run<R: Register>(mut self) {
        self.add_plane::<R, Turned, 4>(Property::Rotation);
        self.add_plane::<R, Moved, 3>(Property::Translation);
        self.add_plane::<R, Grown, 3>(Property::Scale);
        self.add_plane::<R, Moved, 1>(Property::MorphWeight);
    }
}

impl AddOnTop<'_> {
    #[inline(always)]
    fn add_plane<R: Register, C: Change<N>, const N: usize>(&mut self, property: Property) {
        let coverage = Coverage::new(property, self.addend.extent, self.selections[property]);
        if coverage.tile_count() == 0 {
            return;
        }
        let changes = &mut self.addend.tiles_mut::<N>(property)[..coverage.tile_count()];

        // Two short passes let the CPU overlap their registers, which one long chain of results would not.
        for (index, (tile, reference)) in changes.iter_mut().zip(self.reference.tiles(property)).enumerate() {
            coverage.visit_tile::<R>(
                index,
                #[inline(always)]
                |register| {
                    let change = C::between(R::read_all(reference, register), R::read_all(tile, register));
                    R::write_all(change, tile, register);
                },
            );
        }
        for (index, (tile, change)) in self.pose.tiles_mut(property).iter_mut().zip(&*changes).enumerate() {
            coverage.visit_tile::<R>(
                index,
                #[inline(always)]
                |register| {
                    let mut amount: R = self.share.masked_weight(property, index, register);

                    // Clips that drive one value share a weight of one between them.
                    if self.is_overfull {
                        amount = amount / self.share.driving_weight::<R>(property, index, register).max(R::splat(1.0));
                    }
                    let changed = C::apply(R::read_all(tile, register), R::read_all(change, register), amount);
                    R::write_all(changed, tile, register);
                },
            );
        }
    }
}

/// How a property of `N` components is added.
trait Change<const N: usize> {
    /// What leads from one value to another.
    fn between<R: Register>(from: [R; N], to: [R; N]) -> [R; N];
    /// `below`, after `amount` of such a change.
    fn apply<R: Register>(below: [R; N], change: [R; N], amount: R) -> [R; N];
}

struct Moved;
struct Turned;
struct Grown;

impl<const N: usize> Change<N> for Moved {
    #[inline(always)]
    fn between<R: Register>(from: [R; N], to: [R; N]) -> [R; N] {
        R::subtract_all(to, from)
    }

    #[inline(always)]
    fn apply<R: Register>(below: [R; N], change: [R; N], amount: R) -> [R; N] {
        R::mul_add_all(change, amount, below)
    }
}

impl Change<4> for Turned {
    #[inline(always)]
    fn between<R: Register>(from: Quaternion<R>, to: Quaternion<R>) -> [R; 4] {
        let [x, y, z] = quaternion::log(quaternion::multiply(quaternion::opposite(from), to));
        [x, y, z, to[3]]
    }

    #[inline(always)]
    fn apply<R: Register>(below: Quaternion<R>, [x, y, z, _]: [R; 4], amount: R) -> Quaternion<R> {
        quaternion::multiply(below, quaternion::exp(R::scale_all([x, y, z], amount)))
    }
}

impl Change<3> for Grown {
    #[inline(always)]
    fn between<R: Register>(from: [R; 3], mut to: [R; 3]) -> [R; 3] {
        for axis in 0..3 {
            // Nothing leads from a scale of zero to another.
            let gain = (to[axis] - from[axis]) / from[axis];
            to[axis] = gain.abs().if_less(R::splat(f32::INFINITY), gain, R::zeroed());
        }
        to
    }

    #[inline(always)]
    fn apply<R: Register>(mut below: [R; 3], change: [R; 3], amount: R) -> [R; 3] {
        for axis in 0..3 {
            below[axis] = (change[axis] * amount).mul_add(below[axis], below[axis]);
        }
        below
    }
}
