//! The stage that plays clips over the pose below.
//!
//! The result is a weighted mean in which the pose below has all the weight that the clips leave. So that pose is first
//! thinned out to its share, value by value, and the clips are then summed into it as in the first stage.

use super::Staging;
use super::sample::PoseSums;
use super::staging::Scratch;
use super::weighting::{Alone, WhereDriven};
use crate::pose::{Coverage, Extent, PerProperty, Planes, Property, Selection};
use crate::simd::{Floats16, Register, Stage};
use crate::{JointMask, Sample};

/// How a layer meets the pose below it. Where its clips have no track, that pose shows unchanged.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
#[non_exhaustive]
pub enum LayerBlend {
    /// Replaces it.
    #[default]
    Override,
    /// Adds how far each clip has moved from its own first frame, as for a recoil or breathing.
    Additive,
    /// Adds how far each clip is from the rig's rest pose, as for a lean that is a single pose.
    AdditiveFromRest,
}

/// A layer's clips, and how much they count.
#[derive(Clone, Copy)]
pub(crate) struct LayerShare<'a> {
    /// Where those that drive a value have more weight than one, they are scaled down.
    pub samples: &'a [Sample<'a>],
    pub weight: f32,
    pub mask: Option<&'a JointMask>,
}

impl LayerShare<'_> {
    /// The samples that have any weight.
    #[inline(always)]
    pub(super) fn counting(&self) -> impl Iterator<Item = &Sample<'_>> {
        self.samples.iter().filter(|sample| sample.counts())
    }

    /// Whether their weights sum to more than one.
    #[inline]
    pub(super) fn is_overfull(&self) -> bool {
        self.counting().map(|sample| sample.weight).sum::<f32>() > 1.0
    }

    /// For each value of a register, the total weight of the clips that drive it.
    #[inline(always)]
    pub(super) fn driving_weight<R: Register>(&self, property: Property, tile: usize, register: usize) -> R {
        let mut total = R::zeroed();
        for sample in self.samples {
            if sample.counts() {
                let driven = R::lanes_of_register(sample.clip.data.tile(tile).driven[property], register);
                total = total + R::splat(sample.weight).keep(driven);
            }
        }
        total
    }

    /// The layer's weight times its mask.
    #[inline(always)]
    pub(super) fn masked_weight<R: Register>(&self, property: Property, tile: usize, register: usize) -> R {
        match self.mask {
            Some(mask) => R::read(&mask.tiles(property)[tile], register) * R::splat(self.weight),
            None => R::splat(self.weight),
        }
    }
}

impl Staging<'_> {
    /// Plays a layer over the pose so far, on the joints that both its mask and the scope want.
    #[inline(always)]
    pub fn layer(&mut self, blend: LayerBlend, share: &LayerShare) {
        let selection = share
            .mask
            .map_or(Selection::ALL, JointMask::selection)
            .and(self.scope.selection.in_whole_registers(self.path.width()));
        match (blend, share.samples) {
            (_, [sample]) if !sample.counts() => {}
            (LayerBlend::Override, [sample]) => self.replace_by_one(sample, share, selection),
            (LayerBlend::Override, _) => self.replace(share, selection),
            (_, [sample]) => self.add_on_top(blend, sample, share, sample.weight > 1.0, selection),
            (_, _) => self.add_all_on_top(blend, share, selection),
        }
    }

    /// One clip needs no pass of its own to thin the pose out.
    #[inline(always)]
    fn replace_by_one(&mut self, sample: &Sample, share: &LayerShare, selection: Selection) {
        self.prefetch_clip(sample);
        self.cover_changes(sample.clip.data.changes);
        let mut sums = PoseSums { path: self.path, pose: self.pose, selection, held: &mut self.scratch.held };
        sums.add(sample, Alone { weight: share.weight * sample.weight.min(1.0), mask: share.mask });
    }

    fn replace(&mut self, share: &LayerShare, selection: Selection) {
        for sample in share.counting() {
            self.prefetch_clip(sample);
        }
        let changes = share.counting().fold(Extent::NOTHING, |all, sample| all.max(sample.clip.data.changes));
        self.cover_changes(changes);
        let Scratch { held, amounts, .. } = self.scratch;
        let mut sums = PoseSums { path: self.path, pose: self.pose, selection, held };
        self.path.run_stage(ThinOut { share, is_overfull: share.is_overfull(), selection, pose: sums.pose, amounts });
        for sample in share.counting() {
            sums.add(sample, WhereDriven { weight: sample.weight, amounts });
        }
    }
}

/// Scales a pose down to the weight that a layer leaves it, and notes the factor on the weights of the layer's clips.
struct ThinOut<'a> {
    share: &'a LayerShare<'a>,
    is_overfull: bool,
    selection: Selection,
    pose: &'a mut Planes,
    amounts: &'a mut PerProperty<Vec<Floats16>>,
}

impl Stage for ThinOut<'_> {
    #[inline(always)]
    fn run<R: Register>(mut self) {
        self.thin_plane::<R, 4>(Property::Rotation);
        self.thin_plane::<R, 3>(Property::Translation);
        self.thin_plane::<R, 3>(Property::Scale);
        self.thin_plane::<R, 1>(Property::MorphWeight);
    }
}

impl ThinOut<'_> {
    #[inline(always)]
    fn thin_plane<R: Register, const N: usize>(&mut self, property: Property) {
        let one = R::splat(1.0);
        let coverage = Coverage::new(property, self.pose.extent, self.selection);
        let tiles = coverage.tiles_mut::<N>(self.pose.plane_mut(property));
        for (index, (tile, amounts)) in tiles.iter_mut().zip(&mut self.amounts[property]).enumerate() {
            for register in 0..R::PER_TILE {
                if !coverage.has::<R>(index, register) {
                    continue;
                }

                // The clips take `amount * driving` of each value, which is one at most.
                let driving: R = self.share.driving_weight(property, index, register);
                let mut amount: R = self.share.masked_weight(property, index, register);
                if self.is_overfull {
                    amount = amount / driving.max(one);
                }
                amount.write(amounts, register);
                R::write_all(thinned(R::read_all(tile, register), amount * driving), tile, register);
            }
        }
    }
}

/// A pose's value at the weight that is left when `taken` goes to others. Four components are a rotation, whose length is
/// its weight in a mean.
#[inline(always)]
fn thinned<R: Register, const N: usize>(value: [R; N], taken: R) -> [R; N] {
    let left = R::splat(1.0) - taken;
    R::scale_all(value, if N == 4 { left / R::nonzero_length_squared(&value).sqrt() } else { left })
}
