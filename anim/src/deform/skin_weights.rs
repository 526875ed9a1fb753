//! Joints and weights, checked and rearranged for eight vertices at a time.
//!
//! Each eight are a [`Group`], which is stored in whichever of two forms is quicker to blend.

use std::fmt;

use rigwork_scene::InfluenceSet;

use crate::DataError;
use crate::simd::{Floats8, LANES};

/// A mesh's joints and weights, ready for [`Deformer::skin`](crate::Deformer::skin).
#[derive(Clone, Default)]
pub struct PreparedSkin {
    vertex_count: usize,
    palette_len: usize,
    /// The palette indices that have any weight. Other fields refer to joints by position in this list.
    pub(super) used_joints: Vec<u16>,
    /// One for every eight vertices. Each takes its count of items from the lists below.
    pub(super) groups: Vec<Group>,
    pub(super) shared_joints: Vec<u16>,
    /// For each of `shared_joints`, its weight in each of the eight vertices.
    pub(super) shared_weights: Vec<Floats8>,
    pub(super) own_sets: Vec<OwnSet>,
}

/// How the matrices of eight neighbouring vertices are blended.
#[derive(Debug, Clone, Copy)]
pub(super) enum Group {
    /// They have few joints between them, as in most of a real mesh, so each joint is applied to all eight at once.
    Shared { joints: u32 },
    /// Each vertex fetches its own joints.
    Own { sets: u32 },
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct OwnSet {
    pub weights: [[f32; 4]; LANES],
    pub joints: [[u16; 4]; LANES],
}

/// Sharing this many joints costs as much as one set of own ones.
const SHARED_JOINTS_PER_SET: usize = 6;

/// A joint and its weight.
pub(super) type Influence = (u16, f32);

impl PreparedSkin {
    /// Takes any number of sets of four influences, whose joints are indices into the palette.
    ///
    /// Each vertex's weights are scaled to sum to one. A joint without weight is ignored, and a vertex without any
    /// weight follows its first joint.
    ///
    /// # Errors
    /// There is no set, the slices differ in length, or a weight is not finite.
    pub fn new(sets: &[InfluenceSet]) -> Result<Self, DataError> {
        DataError::check_at_least("influence sets", sets.len(), 1)?;
        let vertex_count = sets[0].joints.len();
        for (index, set) in sets.iter().enumerate() {
            DataError::check_length("joints", set.joints.len(), vertex_count)
                .and_then(|()| DataError::check_length("weights", set.weights.len(), vertex_count))
                .and_then(|()| DataError::check_finite("weights", set.weights.as_flattened()))
                .map_err(|error| error.within("influence set", index))?;
        }
        let mut skin = Self { vertex_count, ..Self::default() };
        let mut positions_in_used = Vec::new();
        let mut joints_of_group = Vec::new();
        let mut influences: [Vec<Influence>; LANES] = Default::default();
        for first in (0..vertex_count).step_by(LANES) {
            // A last, partial group is padded with its last vertex.
            for (vertex, list) in (first..).zip(&mut influences) {
                gather(sets, vertex.min(vertex_count - 1), list);
                for (joint, _) in list.iter_mut() {
                    *joint = skin.position_in_used(*joint, &mut positions_in_used);
                }
            }
            skin.push_group(&influences, &mut joints_of_group);
        }
        skin.palette_len = positions_in_used.len();
        Ok(skin)
    }

    /// A skin that moves every vertex by the palette's first matrix.
    pub(crate) fn rigid(vertex_count: usize) -> Self {
        let groups = vertex_count.div_ceil(LANES);
        Self {
            vertex_count,
            palette_len: 1,
            used_joints: vec![0],
            groups: vec![Group::Shared { joints: 1 }; groups],
            shared_joints: vec![0; groups],
            shared_weights: vec![Floats8([1.0; LANES]); groups],
            own_sets: Vec::new(),
        }
    }

    /// The number of vertices.
    pub fn vertex_count(&self) -> usize {
        self.vertex_count
    }

    /// The length of the shortest palette that has every joint in use.
    pub fn palette_len(&self) -> usize {
        self.palette_len
    }

    /// Where a joint is in `used_joints`, which gains it if need be. `known` has the answers so far, by joint.
    fn position_in_used(&mut self, joint: u16, known: &mut Vec<Option<u16>>) -> u16 {
        known.resize(known.len().max(usize::from(joint) + 1), None);
        *known[usize::from(joint)].get_or_insert_with(|| {
            self.used_joints.push(joint);
            (self.used_joints.len() - 1) as u16
        })
    }

    fn push_group(&mut self, influences: &[Vec<Influence>; LANES], joints: &mut Vec<u16>) {
        let set_count = influences.iter().map(|list| list.len().div_ceil(4)).max().unwrap_or(0);
        joints.clear();
        joints.extend(influences.iter().flatten().map(|&(joint, _)| joint));
        joints.sort_unstable();
        joints.dedup();
        if joints.len() <= set_count * SHARED_JOINTS_PER_SET {
            self.push_shared(influences, joints);
        } else {
            self.push_own(influences, set_count);
        }
    }

    fn push_shared(&mut self, influences: &[Vec<Influence>; LANES], sorted_joints: &[u16]) {
        self.groups.push(Group::Shared { joints: sorted_joints.len() as u32 });
        let first = self.shared_joints.len();
        self.shared_joints.extend(sorted_joints);
        self.shared_weights.resize(self.shared_joints.len(), Floats8::default());
        for (lane, list) in influences.iter().enumerate() {
            for &(joint, weight) in list {
                self.shared_weights[first + sorted_joints.partition_point(|&other| other < joint)].0[lane] += weight;
            }
        }
    }

    fn push_own(&mut self, influences: &[Vec<Influence>; LANES], set_count: usize) {
        self.groups.push(Group::Own { sets: set_count as u32 });
        let first = self.own_sets.len();
        self.own_sets.resize(first + set_count, OwnSet::default());
        for (lane, list) in influences.iter().enumerate() {
            for (index, &influence) in list.iter().enumerate() {
                let set = &mut self.own_sets[first + index / 4];
                (set.joints[lane][index % 4], set.weights[lane][index % 4]) = influence;
            }
        }
    }

    /// Each group's data, in order.
    #[inline(always)]
    pub(super) fn group_data(&self) -> GroupReader<'_> {
        GroupReader {
            groups: self.groups.iter(),
            joints: &self.shared_joints,
            weights: &self.shared_weights,
            sets: &self.own_sets,
        }
    }
}

/// Replaces `list` with the influences of `vertex`, normalised.
fn gather(sets: &[InfluenceSet], vertex: usize, list: &mut Vec<Influence>) {
    list.clear();
    let all = sets.iter().flat_map(|set| set.joints[vertex].into_iter().zip(set.weights[vertex]));
    list.extend(all.filter(|&(_, weight)| weight != 0.0));
    let total: f32 = list.iter().map(|&(_, weight)| weight).sum();
    if total.is_normal() {
        for (_, weight) in list.iter_mut() {
            *weight /= total;
        }
    } else {
        list.clear();
        list.push((sets[0].joints[vertex][0], 1.0));
    }
}

pub(super) enum GroupData<'a> {
    Shared(&'a [u16], &'a [Floats8]),
    Own(&'a [OwnSet]),
}

impl GroupData<'_> {
    /// Calls `visit` with each influence on one of the eight vertices.
    pub(super) fn visit_influences(&self, lane: usize, mut visit: impl FnMut(Influence)) {
        match *self {
            Self::Shared(joints, weights) => {
                for (&joint, of_all) in joints.iter().zip(weights) {
                    visit((joint, of_all.0[lane]));
                }
            }
            Self::Own(sets) => {
                for set in sets {
                    for influence in set.joints[lane].into_iter().zip(set.weights[lane]) {
                        visit(influence);
                    }
                }
            }
        }
    }
}

pub(super) struct GroupReader<'a> {
    groups: std::slice::Iter<'a, Group>,
    joints: &'a [u16],
    weights: &'a [Floats8],
    sets: &'a [OwnSet],
}

impl<'a> Iterator for GroupReader<'a> {
    type Item = GroupData<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<GroupData<'a>> {
        Some(match *self.groups.next()? {
            Group::Shared { joints } => {
                GroupData::Shared(self.joints.split_off(..joints as usize)?, self.weights.split_off(..joints as usize)?)
            }
            Group::Own { sets } => GroupData::Own(self.sets.split_off(..sets as usize)?),
        })
    }
}

impl fmt::Debug for PreparedSkin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PreparedSkin")
            .field("vertex_count", &self.vertex_count)
            .field("palette_len", &self.palette_len)
            .finish_non_exhaustive()
    }
}
