//! A skeleton and its clips as plain data.
//!
//! A *place* numbers a joint in the clips. Each place has three *values*, its translation, rotation and scale, and
//! after those of all places come the morph weights.

use std::sync::Arc;

use super::{NONE, Quad};
use crate::{Mat3x4, Stamp, Transform};

/// Quads that never change.
#[derive(Debug)]
pub struct Table {
    /// Names it.
    pub stamp: Stamp,
    /// Never empty.
    pub quads: Vec<Quad>,
}

/// Where a joint's local matrix comes from.
#[derive(Debug, Clone, Copy)]
pub enum JointSource {
    /// The clips' values for this place, or else this rest transform.
    Posed(usize, Transform),
    /// It is always this.
    Fixed(Mat3x4),
}

/// One joint of a skeleton's table.
#[derive(Debug, Clone, Copy)]
pub struct TableJoint {
    /// An index among the table's joints.
    pub parent: Option<usize>,
    /// Its local matrix.
    pub source: JointSource,
}

/// All that recipes for one skeleton refer to.
#[derive(Debug)]
pub struct Tables {
    /// Four quads for each joint, then four for each slot of the palette, then one for each morph weight.
    pub skeleton: Arc<Table>,
    /// From a [`ClipTableBuilder`].
    pub clips: Arc<Table>,
    /// In the skeleton's table.
    pub joint_count: u32,
    /// In a palette.
    pub slot_count: u32,
    /// Of morph weights.
    pub weight_count: u32,
    /// In the clips.
    pub place_count: u32,
    /// The quads in the larger of the two tables.
    pub(super) largest_part: usize,
}

fn bits(numbers: [f32; 4]) -> Quad {
    numbers.map(f32::to_bits)
}

impl Tables {
    /// Each of `slots` is a joint's index and the matrix that comes before the joint's.
    pub fn new(
        joints: &[TableJoint],
        slots: &[(usize, Mat3x4)],
        rest_weights: &[f32],
        clips: Arc<Table>,
        place_count: usize,
    ) -> Self {
        let mut quads = Vec::with_capacity(4 * (joints.len() + slots.len()) + rest_weights.len() + 1);

        // Each joint: its parent and its place, and then its rest transform or its fixed matrix.
        for joint in joints {
            let (place, rows) = match joint.source {
                JointSource::Posed(place, Transform { translation, rotation, scale }) => {
                    (place as u32, [translation.extend(0.0).into(), rotation.into(), scale.extend(0.0).into()])
                }
                JointSource::Fixed(matrix) => (NONE, matrix.rows),
            };
            quads.push([joint.parent.map_or(NONE, |parent| parent as u32), place, 0, 0]);
            quads.extend(rows.map(bits));
        }

        // Each slot of the palette: its joint, and then its offset.
        for &(joint, offset) in slots {
            quads.push([joint as u32, 0, 0, 0]);
            quads.extend(offset.rows.map(bits));
        }

        // The morph weights at rest. A buffer may not be empty.
        quads.extend(rest_weights.iter().map(|&weight| bits([weight, 0.0, 0.0, 0.0])));
        quads.resize(quads.len().max(1), [0; 4]);
        Self {
            largest_part: quads.len().max(clips.quads.len()),
            skeleton: Arc::new(Table { stamp: Stamp::fresh(), quads }),
            clips,
            joint_count: joints.len() as u32,
            slot_count: slots.len() as u32,
            weight_count: rest_weights.len() as u32,
            place_count: place_count as u32,
        }
    }
}

/// Makes a table of clips.
///
/// It starts with a word for each value of each clip: the quad at which its *track* starts, or zero if it has none. A
/// track is a quad with its number of keys, the word at which their times start and whether it is a spline, and then a
/// quad for each key; for a spline three, as in glTF.
#[derive(Debug)]
pub struct ClipTableBuilder {
    quads: Vec<Quad>,
    value_count: usize,
}

impl ClipTableBuilder {
    /// 128 MiB, which every device binds.
    const MOST_QUADS: usize = 1 << 23;

    /// For clips that have no tracks yet. Here and below, `None` means that the table would be too large.
    pub fn new(clip_count: usize, value_count: usize) -> Option<Self> {
        let quads = clip_count.checked_mul(value_count)?.div_ceil(4).max(1);
        (quads <= Self::MOST_QUADS).then(|| Self { quads: vec![[0; 4]; quads], value_count })
    }

    fn has_room(&self, more: usize) -> Option<()> {
        (self.quads.len() + more <= Self::MOST_QUADS).then_some(())
    }

    /// Adds the times of keys, for any number of tracks to share.
    pub fn add_times(&mut self, times: &[f32]) -> Option<u32> {
        let start = self.quads.len();
        self.has_room(times.len().div_ceil(4))?;
        self.quads.resize(start + times.len().div_ceil(4), [0; 4]);
        bytemuck::cast_slice_mut(&mut self.quads[start..])[..times.len()].copy_from_slice(times);
        Some(start as u32 * 4)
    }

    /// Gives one value of a clip its keys. A single key needs no `times`.
    pub fn add_track(
        &mut self,
        [clip, value]: [usize; 2],
        times: u32,
        is_spline: bool,
        keys: &[[f32; 4]],
    ) -> Option<()> {
        self.has_room(1 + keys.len())?;
        let start = self.quads.len() as u32;
        self.quads.as_flattened_mut()[clip * self.value_count + value] = start;
        let key_count = if is_spline { keys.len() / 3 } else { keys.len() };
        self.quads.push([key_count as u32, times, is_spline.into(), 0]);
        self.quads.extend(keys.iter().copied().map(bits));
        Some(())
    }

    /// The finished table.
    pub fn build(mut self) -> Table {
        self.quads.shrink_to_fit();
        Table { stamp: Stamp::fresh(), quads: self.quads }
    }
}
