//! The stage that adds to a pose how far clips are from a reference pose.

use super::sample::Sums;
use super::staging::Scratch;
use super::{LayerBlend, LayerShare, Staging};
use crate::pose::{Groups, Planes, Property, Selection};
use crate::simd::quaternion::{self, Quaternion, Turn};
use crate::simd::{Register, STORED, Stage};

impl Staging<'_> {
    pub(super) fn add_on_top(&mut self, blend: LayerBlend, share: &LayerShare, selection: Selection) {
        let is_overfull = share.is_overfull();
        for sample in share.counting() {
            // Past its changes, a clip is the rest pose at every time, and so adds nothing.
            let clip = &*sample.clip.data;
            let extent = self.extent_for(clip.changes);
            self.cover(extent);
            let Scratch { held, addend, .. } = self.scratch;
            addend.extent = extent;
            Sums { path: self.path, pose: addend, selection, held }.start(clip, sample.root, sample.time, 1.0);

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
        let groups = Groups::new(property, self.addend.extent, self.selection);
        let sources = self.reference.tiles::<N>(property).iter().zip(self.addend.tiles::<N>(property));
        let tiles = &mut self.pose.tiles_mut::<N>(property)[..groups.tile_count()];
        for (index, (tile, (reference, addend))) in tiles.iter_mut().zip(sources).enumerate() {
            // Two short loops let the CPU overlap a tile's registers, which one long chain of results would not.
            let mut changes = [[R::zeroed(); N]; STORED];
            for (part, change) in changes[..R::PARTS].iter_mut().enumerate() {
                if groups.has::<R>(index, part) {
                    *change = C::between(R::read_all(reference, part), R::read_all(addend, part));
                }
            }
            for (part, &change) in changes[..R::PARTS].iter().enumerate() {
                if groups.has::<R>(index, part) {
                    let mut amount: R = self.share.masked_weight(property, index, part);
                    if self.is_overfull {
                        amount = amount / self.share.driving_weight::<R>(property, index, part).max(R::splat(1.0));
                    }
                    R::write_all(C::apply(R::read_all(tile, part), change, amount), tile, part);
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
        quaternion::multiply(below, Turn(change).part(amount))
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
