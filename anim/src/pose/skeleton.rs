//! A joint hierarchy with its rest pose, and what a palette of it holds.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use rigwork_scene::{Mat3x4, Transform};

use super::Sample;
use super::block::{self, Block};
use super::sampling::Mix;
use crate::simd::LANES;
use crate::{DataError, DataErrorKind};

/// Describes one joint of a [`Skeleton`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Joint {
    parent: Option<usize>,
    rest: Transform,
    matrix: Option<Mat3x4>,
    inverse_bind: Mat3x4,
}

impl Joint {
    /// A joint under the one at index `parent`, which may come later in the list. `rest` is relative to the parent.
    pub fn new(parent: Option<usize>, rest: Transform) -> Self {
        Self { parent, rest, matrix: None, inverse_bind: Mat3x4::IDENTITY }
    }

    /// Sets the matrix that takes a mesh's vertices into this joint's space. The default is the identity.
    #[must_use]
    pub fn with_inverse_bind(self, inverse_bind: Mat3x4) -> Self {
        Self { inverse_bind, ..self }
    }

    /// Fixes the joint's local matrix, which may be sheared. It wins over the rest transform, clips and poses.
    #[must_use]
    pub fn with_matrix(self, matrix: Mat3x4) -> Self {
        Self { matrix: Some(matrix), ..self }
    }

    fn check(&self, joint_count: usize) -> Result<(), DataError> {
        self.parent.map_or(Ok(()), |parent| DataError::check_index("parent", parent, joint_count))?;
        DataError::check_finite("rest transform", &block::to_components(&self.rest))?;
        DataError::check_finite("matrix", bytemuck::cast_slice(self.matrix.as_slice()))
    }
}

/// One matrix of a palette: the model-space matrix of `joint`, times `offset`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PaletteSlot {
    /// The joint's index.
    pub joint: usize,
    /// For a skin, the inverse bind matrix.
    pub offset: Mat3x4,
}

/// A joint hierarchy, its rest pose and the layout of its palettes. It is read-only, and clones share it.
///
/// Joints keep the indices that they were given with. Two skeletons are equal when one is a clone of the other.
#[derive(Clone)]
pub struct Skeleton {
    pub(super) data: Arc<SkeletonData>,
}

/// A joint's place is its position in `order`. The joints that a palette depends on come first, depth first.
pub(super) struct SkeletonData {
    /// By place.
    pub order: Vec<u32>,
    /// By place.
    pub rest: Vec<Block>,
    /// By place, up to the last joint that a palette depends on.
    pub steps: Vec<Step>,
    /// Sorted by their joint's place.
    pub slots: Vec<Slot>,
    /// By joint.
    pub links: Vec<Link>,
    pub fixed_matrices: Vec<Mat3x4>,
    /// The number of joints on the longest path through `steps`.
    pub height: usize,
    pub rest_weights: Vec<f32>,
    /// By joint; empty unless the skeleton was made from a node tree.
    pub weight_ranges: Vec<Range<usize>>,
}

#[derive(Clone, Copy)]
pub(super) struct Link {
    pub place: u32,
    pub parent: Option<u32>,
    pub fixed_matrix: Option<u32>,
}

/// One joint, as the walk from the roots to a palette meets it.
pub(super) struct Step {
    /// The number of ancestors.
    pub depth: u32,
    pub slot_count: u32,
    pub fixed_matrix: Option<u32>,
}

pub(super) struct Slot {
    pub offset: Mat3x4,
    pub joint: u32,
    /// The index in the palette.
    pub index: u32,
    /// True for rigid nodes, and for joints that were bound without a rotation.
    pub only_translates: bool,
}

impl Skeleton {
    /// A skeleton without morph weights, whose palette has one skinning matrix for each joint.
    ///
    /// # Errors
    /// A parent does not exist, a joint is its own ancestor, or a number is not finite.
    pub fn new(joints: &[Joint]) -> Result<Self, DataError> {
        let slot = |(index, joint): (usize, &Joint)| PaletteSlot { joint: index, offset: joint.inverse_bind };
        Self::with_palette(joints, &joints.iter().enumerate().map(slot).collect::<Vec<_>>(), &[])
    }

    /// A skeleton with any palette, in which a joint fills any number of slots, and with morph weights.
    ///
    /// The slots' offsets take the place of the joints' inverse bind matrices.
    ///
    /// # Errors
    /// As for [`Skeleton::new`], or a slot's joint does not exist.
    pub fn with_palette(joints: &[Joint], palette: &[PaletteSlot], rest_weights: &[f32]) -> Result<Self, DataError> {
        DataError::check_index("joint or slot", joints.len().max(palette.len()), u32::MAX as usize)?;
        for (index, joint) in joints.iter().enumerate() {
            joint.check(joints.len()).map_err(|error| error.within("joint", index))?;
        }
        for (index, slot) in palette.iter().enumerate() {
            DataError::check_index("joint", slot.joint, joints.len())
                .and_then(|()| DataError::check_finite("offset", bytemuck::cast_slice(&[slot.offset])))
                .map_err(|error| error.within("palette slot", index))?;
        }
        DataError::check_finite("rest weights", rest_weights)?;
        let data = SkeletonData::new(joints, palette, rest_weights.to_vec());
        match data.links.iter().position(|link| link.place == UNREACHED) {
            None => Ok(Self { data: Arc::new(data) }),
            Some(joint) => Err(DataError::new(DataErrorKind::Cycle, "its parents form a loop").within("joint", joint)),
        }
    }

    /// The number of joints.
    pub fn joint_count(&self) -> usize {
        self.data.links.len()
    }

    /// The number of matrices in one character's palette.
    pub fn palette_len(&self) -> usize {
        self.data.slots.len()
    }

    /// Every joint's index, parents before their children.
    pub fn order(&self) -> &[u32] {
        &self.data.order
    }

    /// The morph weights of the rest pose.
    pub fn rest_morph_weights(&self) -> &[f32] {
        &self.data.rest_weights
    }

    /// A joint's parent.
    ///
    /// # Panics
    /// If there is no such joint.
    pub fn parent(&self, joint: usize) -> Option<usize> {
        self.data.links[joint].parent.map(|parent| parent as usize)
    }

    /// A joint's transform relative to its parent, in the rest pose.
    ///
    /// # Panics
    /// If there is no such joint.
    pub fn rest(&self, joint: usize) -> Transform {
        block::read(&self.data.rest, self.place(joint))
    }

    /// The local matrix that a joint has in every pose, if it was [given one](Joint::with_matrix).
    ///
    /// # Panics
    /// If there is no such joint.
    pub fn fixed_matrix(&self, joint: usize) -> Option<Mat3x4> {
        self.data.links[joint].fixed_matrix.map(|index| self.data.fixed_matrices[index as usize])
    }

    /// One joint's local transform in the blend of `samples`, without posing the others.
    ///
    /// # Errors
    /// There is no such joint, or a clip was prepared for another skeleton.
    pub fn sample_joint<'a>(
        &self,
        joint: usize,
        samples: impl IntoIterator<Item = Sample<'a>, IntoIter: Clone>,
    ) -> Result<Transform, DataError> {
        DataError::check_index("joint", joint, self.joint_count())?;
        Ok(Mix::new(self, samples.into_iter())?.joint(self, self.place(joint)))
    }

    pub(super) fn place(&self, joint: usize) -> usize {
        self.data.links[joint].place as usize
    }

    #[inline]
    pub(super) fn check_same(&self, what: &str, other: &Self) -> Result<(), DataError> {
        if self == other {
            return Ok(());
        }
        Err(DataError::new(DataErrorKind::OtherSkeleton, format_args!("{what} was made for another skeleton")))
    }
}

/// The place of a joint that no root leads to.
const UNREACHED: u32 = u32::MAX;

impl SkeletonData {
    /// The joints' indices must be in range.
    pub(super) fn new(joints: &[Joint], palette: &[PaletteSlot], rest_weights: Vec<f32>) -> Self {
        let in_palette = with_ancestors(joints, palette);
        let (mut walk, unused): (Vec<_>, Vec<_>) =
            depth_first(joints).into_iter().partition(|&(joint, _)| in_palette[joint]);
        let step_count = walk.len();
        walk.extend(unused);

        let mut fixed_matrices = Vec::new();
        let link = |joint: &Joint| {
            let fixed_matrix = joint.matrix.map(|_| fixed_matrices.len() as u32);
            fixed_matrices.extend(joint.matrix);
            Link { place: UNREACHED, parent: joint.parent.map(|parent| parent as u32), fixed_matrix }
        };
        let mut links: Vec<_> = joints.iter().map(link).collect();
        let mut rest = vec![Block::IDENTITY; joints.len().div_ceil(LANES)];
        for (place, &(joint, _)) in walk.iter().enumerate() {
            links[joint].place = place as u32;
            let rotation = glam::Quat::from_vec4(super::slerp::unit(joints[joint].rest.rotation.into()));
            block::write(&mut rest, place, &Transform { rotation, ..joints[joint].rest });
        }

        let slot = |(index, slot): (u32, &PaletteSlot)| Slot {
            offset: slot.offset,
            joint: slot.joint as u32,
            index,
            only_translates: slot.offset.linear() == glam::Mat3::IDENTITY,
        };
        let mut slots: Vec<_> = (0..).zip(palette).map(slot).collect();
        slots.sort_by_key(|slot| links[slot.joint as usize].place);
        let mut slot_counts = vec![0; joints.len()];
        palette.iter().for_each(|slot| slot_counts[slot.joint] += 1);
        let step = |&(joint, depth): &(usize, u32)| Step {
            depth,
            slot_count: slot_counts[joint],
            fixed_matrix: links[joint].fixed_matrix,
        };
        let steps: Vec<_> = walk[..step_count].iter().map(step).collect();
        let height = steps.iter().map(|step| step.depth as usize + 1).max().unwrap_or(0);
        let order = walk.iter().map(|&(joint, _)| joint as u32).collect();
        Self { order, rest, steps, slots, links, fixed_matrices, height, rest_weights, weight_ranges: Vec::new() }
    }
}

/// Whether each joint fills a slot or has a descendant that does.
fn with_ancestors(joints: &[Joint], palette: &[PaletteSlot]) -> Vec<bool> {
    let mut marked = vec![false; joints.len()];
    for slot in palette {
        let mut next = Some(slot.joint);
        while let Some(joint) = next.filter(|&joint| !marked[joint]) {
            marked[joint] = true;
            next = joints[joint].parent;
        }
    }
    marked
}

/// The joints that the roots lead to, with their depths.
fn depth_first(joints: &[Joint]) -> Vec<(usize, u32)> {
    let mut children = vec![Vec::new(); joints.len()];
    let mut pending = Vec::new();
    for (index, joint) in joints.iter().enumerate().rev() {
        match joint.parent {
            Some(parent) => children[parent].push(index),
            None => pending.push((index, 0)),
        }
    }
    let mut walk = Vec::with_capacity(joints.len());
    while let Some((joint, depth)) = pending.pop() {
        walk.push((joint, depth));
        pending.extend(children[joint].iter().map(|&child| (child, depth + 1)));
    }
    walk
}

impl PartialEq for Skeleton {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.data, &other.data)
    }
}

impl Eq for Skeleton {}

impl fmt::Debug for Skeleton {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Skeleton")
            .field("joints", &self.joint_count())
            .field("palette_len", &self.palette_len())
            .field("morph_weights", &self.rest_morph_weights().len())
            .finish_non_exhaustive()
    }
}
