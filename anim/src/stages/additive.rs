//! The stage that adds to a pose how far clips are from a reference pose.
//!
//! Each clip is sampled alone into scratch planes. The change from the reference to that sample is then applied to the
//! pose in part: a translation or a morph weight is added, a rotation follows in the joint's own space, and a scale
//! multiplies.

use super::sample::PoseSums;
use super::staging::Scratch;
use super::{LayerBlend, LayerShare, Staging};
use crate::pose::{Coverage, Planes, Property, Selection};
use crate::simd::quaternion::{self, Quaternion, Turn};
use crate::simd::{Register, Stage, TILE};

impl Staging<'_> {
    pub(super) fn add_on_top(&mut self, blend: LayerBlend, share: &LayerShare, selection: Selection) {
        let is_overfull = share.is_overfull();
        for sample in share.counting() {
            // Past its changes, a clip is the rest pose at every time, and so adds nothing.
            let clip = &*sample.clip.data;
            let extent = self.extent_for(clip.changes);
            self.cover(extent);

            // Sample the clip alone, at full weight.
            let Scratch { held, addend, .. } = self.scratch;
            addend.extent = extent;
            PoseSums { path: self.path, pose: addend, selection, held }.start(clip, sample.root, sample.time, 1.0);

            // Apply its difference from the reference, as far as the clip, the layer and the mask count.
            let reference = if blend == LayerBlend::Additive { clip.first_frame() } else { &self.skeleton.rest };
            let share = &LayerShare { weight: share.weight * sample.weight, samples: share.samples, mask: share.mask };
            self.path.run_stage(AddOnTop { share, is_overfull, selection, addend, reference, pose: self.pose });
        }
    }
}

struct AddOnTop<'a> {
    /// Its weight includes that of the clip in `addend`.
    share: &'a LayerShare<'a>,
    is_overfull: bool,
    selection: Selection,
    addend: &'a Planes,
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
        let coverage = Coverage::new(property, self.addend.extent, self.selection);
        let sources = self.reference.tiles::<N>(property).iter().zip(self.addend.tiles::<N>(property));
        let tiles = &mut self.pose.tiles_mut::<N>(property)[..coverage.tile_count()];
        for (index, (tile, (reference, addend))) in tiles.iter_mut().zip(sources).enumerate() {
            // Two short loops let the CPU overlap a tile's registers, which one long chain of results would not.
            let mut changes = [[R::zeroed(); N]; TILE];
            for (register, change) in changes[..R::PER_TILE].iter_mut().enumerate() {
                if coverage.has::<R>(index, register) {
                    *change = C::between(R::read_all(reference, register), R::read_all(addend, register));
                }
            }
            for (register, &change) in changes[..R::PER_TILE].iter().enumerate() {
                if coverage.has::<R>(index, register) {
                    let mut amount: R = self.share.masked_weight(property, index, register);

                    // Clips that drive one value share a weight of one between them.
                    if self.is_overfull {
                        amount = amount / self.share.driving_weight::<R>(property, index, register).max(R::splat(1.0));
                    }
                    R::write_all(C::apply(R::read_all(tile, register), change, amount), tile, register);
                }
            }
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
        Turn::of_unit(quaternion::multiply(quaternion::opposite(from), to)).0
    }

    #[inline(always)]
    fn apply<R: Register>(below: Quaternion<R>, change: [R; 4], amount: R) -> Quaternion<R> {
        quaternion::multiply(below, Turn(change).by_share(amount))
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
