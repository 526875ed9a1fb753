//! A clip checked and rearranged for one skeleton.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use glam::Vec4;
use rigwork_scene::{Interpolation, Transform};

use super::block::{Changed, Changes};
use super::key_table::{KeyTable, PlacedTrack};
use super::track::is_close;
use super::{Skeleton, Track, TrackTarget, block, slerp};
use crate::DataError;

/// A clip that is ready to be sampled on one [`Skeleton`]. It is read-only, and clones share it.
///
/// Whatever it has no track for stays in the rest pose.
#[derive(Clone)]
pub struct PreparedClip {
    pub(super) data: Arc<ClipData>,
}

pub(super) struct ClipData {
    pub skeleton: Skeleton,
    pub table: KeyTable,
    /// The joint tracks that move and are not in the table, by index.
    pub loose: Vec<usize>,
    pub changes: Changes,
    duration: f32,
    /// The joint tracks in the skeleton's order, then the weight tracks.
    tracks: Vec<StoredTrack>,
    joint_track_count: usize,
    /// The times and values of all tracks.
    numbers: Vec<f32>,
}

struct StoredTrack {
    /// The joint's place in the skeleton's order; past all of them for morph weights.
    place: usize,
    target: TrackTarget,
    interpolation: Interpolation,
    times: Range<usize>,
    values: Range<usize>,
}

impl PreparedClip {
    /// Copies `tracks`. Of several with one target the last counts, and one without keys is skipped.
    ///
    /// # Errors
    /// A track's target is not in `skeleton`, its times go backwards, a number is not finite, or it has the wrong
    /// number of values.
    pub fn new(skeleton: &Skeleton, tracks: &[Track<'_>]) -> Result<Self, DataError> {
        for (index, track) in tracks.iter().enumerate() {
            track.check(skeleton).map_err(|error| error.within("track", index))?;
        }
        let duration = tracks.iter().filter_map(|track| track.times.last()).fold(0.0, |end: f32, &last| end.max(last));
        Ok(Self::from_checked(skeleton, tracks, duration))
    }

    /// A clip without tracks. Blend it in to ease toward the rest pose.
    pub fn rest(skeleton: &Skeleton) -> Self {
        Self::from_checked(skeleton, &[], 0.0)
    }

    pub(super) fn from_checked(skeleton: &Skeleton, tracks: &[Track<'_>], duration: f32) -> Self {
        let mut numbers = Vec::new();
        let tracks: Vec<_> = in_skeleton_order(skeleton, tracks)
            .into_iter()
            .map(|track| StoredTrack::new(track, &mut numbers))
            .collect();
        numbers.shrink_to_fit();
        let joint_track_count = tracks.partition_point(|track| track.target.joint().is_some());
        let joint_tracks: Vec<_> = tracks[..joint_track_count].iter().map(|track| track.view(&numbers)).collect();
        let changes = joint_tracks.iter().fold(Changes::NONE, |all, track| all | changes_of(skeleton, track));
        let (table, loose) = KeyTable::new(skeleton, &joint_tracks);
        let data = ClipData {
            skeleton: skeleton.clone(),
            table,
            loose,
            changes,
            duration,
            tracks,
            joint_track_count,
            numbers,
        };
        Self { data: Arc::new(data) }
    }

    /// The skeleton that the clip was prepared for.
    pub fn skeleton(&self) -> &Skeleton {
        &self.data.skeleton
    }

    /// The time of the last key, in seconds. A clip starts at zero, and one that ends there is a pose.
    pub fn duration(&self) -> f32 {
        self.data.duration
    }

    /// What the clip has tracks for: joints parents first, then morph weights.
    pub fn targets(&self) -> impl ExactSizeIterator<Item = TrackTarget> + '_ {
        self.data.tracks.iter().map(|track| track.target)
    }

    /// One joint's local transform at `time` seconds, without sampling the others.
    ///
    /// # Panics
    /// If the skeleton has no such joint.
    pub fn sample_joint(&self, joint: usize, time: f32) -> Transform {
        self.data.sample_place(self.data.skeleton.place(joint), time)
    }
}

impl ClipData {
    pub(super) fn track(&self, index: usize) -> PlacedTrack<'_> {
        self.tracks[index].view(&self.numbers)
    }

    #[inline]
    pub(super) fn weight_tracks(&self) -> impl ExactSizeIterator<Item = Track<'_>> {
        (self.joint_track_count..self.tracks.len()).map(|index| self.track(index).1)
    }

    pub(super) fn sample_place(&self, place: usize, time: f32) -> Transform {
        let mut components = block::to_components(&block::read(&self.skeleton.data.rest, place));
        let first = self.tracks.partition_point(|track| track.place < place);
        for stored in self.tracks[first..].iter().take_while(|track| track.place == place) {
            stored.view(&self.numbers).1.sample(time, &mut components[stored.target.range()]);
        }
        block::to_transform(&components)
    }
}

fn changes_of(skeleton: &Skeleton, &(place, track): &PlacedTrack) -> Changes {
    let rest = block::to_components(&block::read(&skeleton.data.rest, place));
    let differs = track.times.len() > 1 || !is_close(track.value(0), &rest[track.target.range()]);
    let translation = differs && matches!(track.target, TrackTarget::Translation(_));
    Changes::at(place, Changed { translation, scale: differs && matches!(track.target, TrackTarget::Scale(_)) })
}

/// The tracks that count, sorted by place.
fn in_skeleton_order<'a>(skeleton: &Skeleton, tracks: &[Track<'a>]) -> Vec<PlacedTrack<'a>> {
    let place = |track: &Track| track.target.joint().map_or(usize::MAX, |joint| skeleton.place(joint));
    let with_values = tracks.iter().rev().filter(|track| !track.values.is_empty());
    let mut placed: Vec<_> = with_values.map(|track| (place(track), *track)).collect();
    placed.sort_by_key(|(place, track)| (*place, track.target.range().start, track.width()));
    placed.dedup_by_key(|(_, track)| track.target);
    placed
}

impl StoredTrack {
    /// Appends the keys to `numbers`: a single one if the track is constant, and rotations at unit length.
    fn new((place, mut track): PlacedTrack, numbers: &mut Vec<f32>) -> Self {
        if track.is_constant() {
            track = Track { interpolation: Interpolation::Step, times: &[0.0], values: track.value(0), ..track };
        }
        let [times, values] = [track.times, track.values].map(|slice| {
            numbers.extend_from_slice(slice);
            numbers.len() - slice.len()..numbers.len()
        });
        if track.target.is_rotation() && !track.is_cubic() {
            for key in numbers[values.clone()].chunks_exact_mut(4) {
                slerp::unit(Vec4::from_slice(key)).write_to_slice(key);
            }
        }
        Self { place, target: track.target, interpolation: track.interpolation, times, values }
    }

    fn view<'a>(&self, numbers: &'a [f32]) -> PlacedTrack<'a> {
        let (times, values) = (&numbers[self.times.clone()], &numbers[self.values.clone()]);
        (self.place, Track { target: self.target, interpolation: self.interpolation, times, values })
    }
}

impl fmt::Debug for PreparedClip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PreparedClip")
            .field("duration", &self.data.duration)
            .field("tracks", &self.data.tracks.len())
            .finish_non_exhaustive()
    }
}
