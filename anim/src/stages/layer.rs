//! The stages that blend any number of clips, and play them over the pose below, for one character.
//!
//! An override layer gives a weighted mean in which the pose below has all the weight that the clips leave. So that pose
//! is first thinned out to its share, value by value, and the clips are then summed into it as in the base blend.

use arrayvec::ArrayVec;

use super::Staging;
use super::additive::OnTop;
use super::mixing::{Alone, WhereDriven};
use super::playlist::Entry;
use crate::pose::{Coverage, Extent, Planes, Property, Selection, Weights};
use crate::simd::{Register, Stage};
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

impl<'a> LayerShare<'a> {
    /// The samples that have any weight.
    #[inline(always)]
    fn counting(&self) -> impl Iterator<Item = &'a Sample<'a>> + use<'a> {
        self.samples.iter().filter(|sample| sample.counts())
    }

    /// For each value of a register, the total weight of the clips that drive it.
    #[inline(always)]
    fn driving_weight<R: Register>(&self, property: Property, tile: usize, register: usize) -> R {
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
    fn masked_weight<R: Register>(&self, property: Property, tile: usize, register: usize) -> R {
        match self.mask {
            Some(mask) => R::read(&mask.weights()[property][tile], register) * R::splat(self.weight),
            None => R::splat(self.weight),
        }
    }
}

impl Staging<'_> {
    /// Replaces the pose with the weighted mean of `samples`.
    #[inline(always)]
    pub fn blend<'c>(&mut self, samples: impl Iterator<Item = Sample<'c>> + Clone) {
        let samples = samples.filter(Sample::counts);
        let total = samples.clone().fold(0.0, |total, sample| total + sample.weight).min(f32::MAX);
        self.sum(samples.map(|sample| Sample { weight: sample.weight / total, ..sample }));
    }

    /// As [`blend`](Self::blend), for weights that sum to one. It gives the bits that a [`Playlist`](super::Playlist) does.
    #[inline(always)]
    pub fn sum<'c>(&mut self, samples: impl Iterator<Item = Sample<'c>> + Clone) {
        self.pose.extent = Extent::NOTHING;
        let mut entries = ArrayVec::<Entry, 8>::new();
        let mut continues = false;
        for sample in samples.clone() {
            if entries.is_full() {
                // The pose is begun with the first few, and must then have room for what all of them change.
                if !continues {
                    for later in samples.clone() {
                        self.pose.widen(&later.clip.data.changes, &self.scope.limit, self.path.width());
                    }
                }
                self.as_lanes().0.blend(&mut entries, std::mem::replace(&mut continues, true));
                entries.clear();
            }
            entries.push(Entry::new(0, &sample));
        }
        self.as_lanes().0.blend(&mut entries, continues);
    }

    /// Plays a layer over the pose so far, on the joints that both its mask and the scope want.
    pub fn layer(&mut self, blend: LayerBlend, share: &LayerShare) {
        let LayerShare { weight, mask, .. } = *share;
        let is_overfull = share.counting().map(|sample| sample.weight).sum::<f32>() > 1.0;
        let replaces = blend == LayerBlend::Override;

        // One clip takes its own share of the pose, and so do additive ones that need not be scaled down.
        if share.samples.len() == 1 || !replaces && !is_overfull {
            for sample in share.counting() {
                let sample = Sample { weight: sample.weight.min(1.0), ..*sample };
                let entry = &mut [Entry::new(0, &sample).on_layer(blend, weight, mask)];
                let mut lanes = self.as_lanes().0;
                if replaces { lanes.add_layers::<Alone>(entry) } else { lanes.add_layers::<OnTop>(entry) }
            }
            return;
        }

        // Others share each value among them first.
        let changes = share.counting().fold(Extent::NOTHING, |all, sample| all.max(sample.clip.data.changes));
        self.pose.cover_changes(&self.skeleton.rest, changes, self.scope.limit, self.path.width());
        let reach = mask.map_or(Selection::ALL, JointMask::selection);
        let selection = reach.and(self.scope.selection.in_whole_registers(self.path.width()));
        let amounts = &mut self.scratch.amounts;
        self.path.run_stage(ShareOut { share, is_overfull, replaces, selection, pose: self.pose, amounts });
        let (mut lanes, amounts) = self.as_lanes();
        for sample in share.counting() {
            let entry = &mut [Entry { factors: Some(amounts), ..Entry::new(0, sample).on_layer(blend, 1.0, mask) }];
            if replaces { lanes.add_layers::<WhereDriven>(entry) } else { lanes.add_layers::<OnTop>(entry) }
        }
    }
}

/// Notes the factor on the weights of a layer's clips, and scales a pose that they replace down to what they leave it.
struct ShareOut<'a> {
    share: &'a LayerShare<'a>,
    /// Whether their weights sum to more than one.
    is_overfull: bool,
    replaces: bool,
    selection: Selection,
    pose: &'a mut Planes,
    amounts: &'a mut Weights,
}

impl Stage for ShareOut<'_> {
    #[inline(always)]
    fn run<R: Register>(mut self) {
        self.share_plane::<R, 4>(Property::Rotation);
        self.share_plane::<R, 3>(Property::Translation);
        self.share_plane::<R, 3>(Property::Scale);
        self.share_plane::<R, 1>(Property::MorphWeight);
    }
}

impl ShareOut<'_> {
    #[inline(always)]
    fn share_plane<R: Register, const N: usize>(&mut self, property: Property) {
        let one = R::splat(1.0);
        let coverage = Coverage::new(property, self.pose.extent, self.selection);
        let tiles = coverage.tiles_mut::<N>(self.pose.plane_mut(property));
        for (index, (tile, amounts)) in tiles.iter_mut().zip(&mut self.amounts[property]).enumerate() {
            for register in 0..R::PER_TILE {
                // A root's travel is taken out by its amount, even where it is not selected.
                if !coverage.has::<R>(index, register) {
                    R::zeroed().write(amounts, register);
                    continue;
                }

                // The clips take `amount * driving` of each value, which is one at most.
                let driving: R = self.share.driving_weight(property, index, register);
                let mut amount: R = self.share.masked_weight(property, index, register);
                if self.is_overfull {
                    amount = amount / driving.max(one);
                }
                amount.write(amounts, register);
                if self.replaces {
                    R::write_all(thinned(R::read_all(tile, register), amount * driving), tile, register);
                }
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
