//! Which joints a layer reaches.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::{PerProperty, Property, Selection, Skeleton};
use crate::DataError;
use crate::simd::{Floats16, TILE};

/// A number for each value of each plane.
pub(crate) type Weights = PerProperty<Vec<Floats16>>;

/// A weight from 0 to 1 for each joint and morph weight of a [`Skeleton`], for [`Poser::layer`](crate::Poser::layer).
/// Clones share it.
///
/// In a skeleton that was [made from nodes](Skeleton::from_nodes), morph weights follow the joint that has the mesh.
#[derive(Clone, PartialEq)]
pub struct JointMask {
    data: Arc<MaskData>,
}

#[derive(Clone, PartialEq)]
struct MaskData {
    skeleton: Skeleton,
    /// The three planes of joints are alike.
    weights: Weights,
    /// Holds every joint whose weight is above zero.
    selection: Selection,
}

impl JointMask {
    /// A mask that reaches nothing.
    pub fn new(skeleton: &Skeleton) -> Self {
        let zeros = skeleton.data.whole().0.map(|count| vec![Floats16::default(); (count as usize).div_ceil(TILE)]);
        let data = MaskData { skeleton: skeleton.clone(), weights: PerProperty(zeros), selection: Selection::NONE };
        Self { data: Arc::new(data) }
    }

    /// With one joint at `weight`.
    ///
    /// # Errors
    /// There is no such joint, or the weight is not from 0 to 1.
    pub fn with_joint(self, joint: usize, weight: f32) -> Result<Self, DataError> {
        DataError::check_index("joint", joint, self.data.skeleton.joint_count())?;
        let step = self.data.skeleton.data.tree.branch(joint).start;
        self.with_steps(step..step + 1, weight)
    }

    /// With a joint and all its descendants at `weight`.
    ///
    /// # Errors
    /// As for [`with_joint`](Self::with_joint).
    pub fn with_branch(self, joint: usize, weight: f32) -> Result<Self, DataError> {
        DataError::check_index("joint", joint, self.data.skeleton.joint_count())?;
        let steps = self.data.skeleton.data.tree.branch(joint);
        self.with_steps(steps, weight)
    }

    /// With one of the skeleton's morph weights at `weight`.
    ///
    /// # Errors
    /// There is no such morph weight, or `weight` is not from 0 to 1.
    pub fn with_morph_weight(mut self, index: usize, weight: f32) -> Result<Self, DataError> {
        DataError::check_index("morph weight", index, self.data.skeleton.data.weight_count)?;
        DataError::check_weight(weight)?;
        bytemuck::cast_slice_mut(&mut Arc::make_mut(&mut self.data).weights[Property::MorphWeight])[index] = weight;
        Ok(self)
    }

    /// With the joints at these steps of the tree, and the morph weights of their meshes, at `weight`.
    fn with_steps(mut self, steps: Range<usize>, weight: f32) -> Result<Self, DataError> {
        DataError::check_weight(weight)?;
        let MaskData { skeleton, weights, selection } = Arc::make_mut(&mut self.data);
        for step in &skeleton.data.tree.steps[steps] {
            let joint = step.joint as usize;
            for property in Property::OF_JOINTS {
                bytemuck::cast_slice_mut(&mut weights[property])[skeleton.place(joint)] = weight;
            }
            if let Some(range) = skeleton.data.weight_ranges.get(joint) {
                bytemuck::cast_slice_mut(&mut weights[Property::MorphWeight])[range.clone()].fill(weight);
            }
            if weight > 0.0 {
                *selection = *selection | Selection::of(skeleton.place(joint));
            }
        }
        Ok(self)
    }

    /// The skeleton that it was made for.
    pub fn skeleton(&self) -> &Skeleton {
        &self.data.skeleton
    }

    pub(crate) fn weight(&self, joint: usize) -> f32 {
        bytemuck::cast_slice(&self.data.weights[Property::Rotation])[self.skeleton().place(joint)]
    }

    #[inline(always)]
    pub(crate) fn weights(&self) -> &Weights {
        &self.data.weights
    }

    #[inline]
    pub(crate) fn selection(&self) -> Selection {
        self.data.selection
    }

    /// For the tiles with one index, a bit for each value whose weight is above zero.
    #[inline]
    pub(crate) fn reached(&self, tile: usize) -> PerProperty<u16> {
        let bits = |weights: &Floats16| (0..TILE).fold(0, |bits, lane| bits | u16::from(weights.0[lane] > 0.0) << lane);
        PerProperty(self.data.weights.0.each_ref().map(|plane| plane.get(tile).map_or(0, bits)))
    }
}

impl fmt::Debug for JointMask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("JointMask").field("skeleton", self.skeleton()).finish_non_exhaustive()
    }
}
