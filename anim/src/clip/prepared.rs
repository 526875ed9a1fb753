//! A clip checked and rearranged for one skeleton.

use std::fmt;
use std::sync::{Arc, OnceLock};

use glam::{Quat, Vec3};
use rigwork_scene::Transform;
use rigwork_scene::internal::prefetch;

use super::table::{Run, Strand, Table};
use super::{Between, Draft, Precision, Track, TrackTarget};
use crate::pose::{Extent, PerProperty, Planes, Property, Selection, Tile};
use crate::simd::{Floats16, Register, TILE, quaternion};
use crate::{DataError, Skeleton};

/// A clip that is ready to be sampled on one [`Skeleton`]. It is read-only, and clones share it.
///
/// Whatever it has no track for stays in the rest pose.
#[derive(Clone)]
pub struct PreparedClip {
    pub(crate) data: Arc<ClipData>,
}

pub(crate) struct ClipData {
    pub skeleton: Skeleton,
    /// Counts up from clip to clip, and wraps round.
    pub number: u32,
    pub(super) duration: f32,
    /// Past this, it is the rest pose.
    pub changes: Extent,
    /// Within this it has no strands, and its tiling has every tile.
    pub plain: Extent,
    pub tiling: Tiling,
    /// The step and linear keys of joints.
    pub table: Table,
    pub planes: PerProperty<ClipPlane>,
    pub(super) weight_targets: Box<[TrackTarget]>,
    /// What an additive layer measures it from. Few clips are played so.
    pub(super) first_frame: OnceLock<Planes>,
}

/// What a clip holds, and where its keys lie in a row.
#[derive(Debug, Clone, Default)]
pub(crate) struct Tiling {
    /// Those that it has tracks for, by rising index.
    pub tiles: Vec<ClipTile>,
    /// Tiles of the values that do not move.
    pub held: PerProperty<Vec<Floats16>>,
}

impl Tiling {
    /// The [`ClipData::plain`] of a clip with these `planes`.
    pub(super) fn plain_extent(&self, planes: &PerProperty<ClipPlane>) -> Extent {
        let unbroken = (0..).zip(&self.tiles).take_while(|&(index, tile)| tile.index == index).count();
        let places = (unbroken * TILE).min(i32::MAX as usize) as u32;
        PerProperty(planes.0.each_ref().map(|plane| if plane.strands.is_empty() { places } else { 0 }))
    }
}

/// What a clip has for the tiles with one index, in each plane.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ClipTile {
    pub index: u32,
    /// A bit for each value that has a track, even one that holds the rest pose.
    pub driven: PerProperty<u16>,
    /// Which of its plane's held tiles the keys are added to. Past the last, it is the rest pose's.
    pub held: PerProperty<u32>,
    pub runs: PerProperty<Run>,
}

impl ClipTile {
    pub const UNDRIVEN: Self = Self {
        index: u32::MAX,
        driven: PerProperty([0; 4]),
        held: PerProperty([u32::MAX; 4]),
        runs: PerProperty([Run::EMPTY; 4]),
    };
}

#[derive(Debug, Clone, Default)]
pub(crate) struct ClipPlane {
    /// The values that have keys.
    pub moving: Selection,
    /// By rising tile. Each such tile has held values of its own.
    pub strands: Vec<Strand>,
}

impl PreparedClip {
    /// Copies `tracks`, at full precision. Of several with one target the last counts, and one without keys is skipped.
    ///
    /// # Errors
    /// A track's target is not in `skeleton`, its times go backwards, a number is not finite, or it has the wrong
    /// number of values.
    pub fn new(skeleton: &Skeleton, tracks: &[Track<'_>]) -> Result<Self, DataError> {
        for (index, track) in tracks.iter().enumerate() {
            track.check(skeleton).map_err(|error| error.within("track", index))?;
        }
        let duration = tracks.iter().filter_map(|track| track.times.last()).fold(0.0, |end: f32, &last| end.max(last));
        Ok(Draft::new(skeleton, tracks, duration).pack(skeleton, Precision::Floats))
    }

    /// A clip without tracks. Blend it in to ease toward the rest pose.
    pub fn rest(skeleton: &Skeleton) -> Self {
        Draft::new(skeleton, &[], 0.0).pack(skeleton, Precision::Floats)
    }

    /// The same keys, for a skeleton that has the joints which it drives [in the same places](Skeleton::in_places_of).
    pub(crate) fn on_skeleton(&self, skeleton: &Skeleton, keeps_morphs: bool) -> Self {
        let own = &*self.data;
        let mut data = ClipData {
            skeleton: skeleton.clone(),
            tiling: own.tiling.clone(),
            table: own.table.clone(),
            planes: own.planes.clone(),
            weight_targets: own.weight_targets.clone(),
            first_frame: OnceLock::new(),
            ..*own
        };
        if !keeps_morphs {
            let morph = Property::MorphWeight;
            let without_morphs = |mut tile: ClipTile| {
                tile.driven[morph] = 0;
                tile.held[morph] = ClipTile::UNDRIVEN.held[morph];
                Some(tile).filter(|tile| tile.driven != ClipTile::UNDRIVEN.driven)
            };
            data.tiling.tiles = own.tiling.tiles.iter().copied().filter_map(without_morphs).collect();
            data.tiling.held[morph] = Vec::new();
            data.planes[morph] = ClipPlane::default();
            data.plain = data.tiling.plain_extent(&data.planes);
            data.changes[morph] = 0;
            data.weight_targets = Box::default();
        }
        Self { data: Arc::new(data) }
    }

    /// The skeleton that the clip was prepared for.
    #[inline]
    pub fn skeleton(&self) -> &Skeleton {
        &self.data.skeleton
    }

    /// The time of the last key, in seconds. A clip starts at zero, and one that ends there is a pose.
    #[inline]
    pub fn duration(&self) -> f32 {
        self.data.duration
    }

    /// What the clip has tracks for: joints parents first, then morph weights.
    pub fn targets(&self) -> impl ExactSizeIterator<Item = TrackTarget> + '_ {
        let kinds: [fn(usize) -> TrackTarget; 3] =
            [TrackTarget::Translation, TrackTarget::Rotation, TrackTarget::Scale];
        let mut targets = Vec::new();
        for place in self.data.indices() {
            for (property, kind) in Property::OF_JOINTS.into_iter().zip(kinds) {
                if self.data.drives(property, place) {
                    targets.extend(self.skeleton().data.joint_at(place).map(kind));
                }
            }
        }
        targets.extend(&self.data.weight_targets);
        targets.into_iter()
    }

    /// One joint's local transform at `time` seconds, without sampling the others.
    ///
    /// # Panics
    /// If the skeleton has no such joint.
    pub fn sample_joint(&self, joint: usize, time: f32) -> Transform {
        self.data.sample_place(self.data.skeleton.place(joint), time)
    }

    /// The memory that the clip takes, without its skeleton.
    pub fn size_in_bytes(&self) -> usize {
        let data = &*self.data;
        let mut bytes = size_of::<ClipData>() + size_of_val(&*data.tiling.tiles) + size_of_val(&*data.weight_targets);
        bytes += data.table.heap_bytes();
        for (held, ClipPlane { strands, .. }) in data.tiling.held.0.iter().zip(&data.planes.0) {
            bytes += size_of_val(&**held) + size_of_val(&**strands);
            bytes += strands.iter().map(|strand| strand.table.heap_bytes()).sum::<usize>();
        }
        if let Some(frame) = data.first_frame.get() {
            bytes += Property::ALL.iter().map(|&property| size_of_val(frame.plane(property))).sum::<usize>();
        }
        bytes
    }
}

impl ClipData {
    /// Asks for the memory that sampling it between `rows` reads.
    #[inline(never)]
    pub fn prefetch(&self, rows: &Between) {
        prefetch(&*self.tiling.tiles);
        for held in &self.tiling.held.0 {
            prefetch(&**held);
        }
        self.table.prefetch(rows);
    }

    #[inline(always)]
    pub fn tile(&self, index: usize) -> &ClipTile {
        match self.tiling.tiles.get(index) {
            // Most clips drive something in every tile.
            Some(tile) if tile.index as usize == index => tile,
            _ => self.search_tile(index),
        }
    }

    #[inline(never)]
    fn search_tile(&self, index: usize) -> &ClipTile {
        let found = self.tiling.tiles.binary_search_by_key(&index, |tile| tile.index as usize);
        found.map_or(&ClipTile::UNDRIVEN, |position| &self.tiling.tiles[position])
    }

    /// Whether it has a track for the joint at a place, or for a morph weight.
    #[inline]
    pub fn drives(&self, property: Property, index: usize) -> bool {
        self.tile(index / TILE).driven[property] >> (index % TILE) & 1 != 0
    }

    /// Every index in the tiles that it drives.
    fn indices(&self) -> impl Iterator<Item = usize> {
        self.tiling.tiles.iter().flat_map(|tile| tile.index as usize * TILE..(tile.index as usize + 1) * TILE)
    }

    /// The strands of one tile.
    pub fn strands(&self, property: Property, tile: usize) -> &[Strand] {
        let strands = &self.planes[property].strands;
        let start = strands.partition_point(|strand| strand.tile < tile);
        let end = strands.partition_point(|strand| strand.tile <= tile);
        &strands[start..end]
    }

    pub fn sample_place(&self, place: usize, time: f32) -> Transform {
        Transform {
            translation: Vec3::from_array(self.sample_value(Property::Translation, place, time)),
            rotation: Quat::from_array(quaternion::unit(self.sample_value(Property::Rotation, place, time))),
            scale: Vec3::from_array(self.sample_value(Property::Scale, place, time)),
        }
    }

    /// What the sampling stage does, for one lane.
    fn sample_value<const N: usize>(&self, property: Property, index: usize, time: f32) -> [f32; N] {
        let lane = index % TILE;
        let mut held: Tile<N> = *self.held_tile(property, index / TILE);
        for strand in self.strands(property, index / TILE) {
            strand.add_to::<f32, N>(time, &mut held, lane..lane + 1);
        }
        let run = self.tile(index / TILE).runs[property];
        self.table.add_to_lane(f32::read_all(&held, lane), run, lane, self.table.timeline.locate(time))
    }

    /// What the keys of one tile are added to.
    #[inline]
    pub(super) fn held_tile<const N: usize>(&self, property: Property, tile: usize) -> &Tile<N> {
        let own = self.tiling.held[property].as_chunks().0.get(self.tile(tile).held[property] as usize);
        own.unwrap_or(&self.skeleton.data.rest.tiles(property)[tile])
    }

    /// The pose at time zero, in full. The first call allocates it.
    #[inline]
    pub fn first_frame(&self) -> &Planes {
        self.first_frame.get_or_init(|| {
            let skeleton = &*self.skeleton.data;
            let mut frame = skeleton.rest.clone();
            for index in self.indices() {
                if index < skeleton.by_place.len() {
                    frame.set_transform(index, &self.sample_place(index, 0.0));
                }
                if index < skeleton.weight_count {
                    [frame.morph_weights_mut()[index]] = self.sample_value(Property::MorphWeight, index, 0.0);
                }
            }
            frame
        })
    }
}

impl fmt::Debug for PreparedClip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PreparedClip")
            .field("duration", &self.data.duration)
            .field("tracks", &self.targets().len())
            .finish_non_exhaustive()
    }
}
