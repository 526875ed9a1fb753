//! The part of a node tree that animation changes.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::{Aabb, Mat3x4, NodeId, Stamp, Transform};

/// `locals` and `globals` are indexed by node id.
#[derive(Debug, Clone)]
pub(super) struct Pose {
    pub stamp: Stamp,
    pub locals: Vec<Transform>,
    /// Few nodes have one, and animating never changes them, so they are sparse and shared separately.
    pub matrices: Arc<BTreeMap<NodeId, Mat3x4>>,
    pub globals: Vec<Mat3x4>,
    pub morph_weights: Vec<f32>,
    /// The first bounds asked for, with the topology and geometry stamps that they hold for.
    pub bounds: OnceLock<([Stamp; 2], Aabb)>,
}

impl Pose {
    pub fn new() -> Self {
        let (locals, matrices, globals, morph_weights, bounds) = Default::default();
        Self { stamp: Stamp::fresh(), locals, matrices, globals, morph_weights, bounds }
    }

    #[inline]
    pub fn local_matrix(&self, id: NodeId) -> Mat3x4 {
        self.matrices.get(&id).copied().unwrap_or_else(|| self.locals[id.index()].into())
    }

    /// Makes room for `count` morph weights, which start as `initial` and then zeros.
    pub fn allocate_weights(&mut self, initial: &[f32], count: usize) -> Range<u32> {
        let start = self.morph_weights.len();
        self.morph_weights.extend(initial.iter().copied().chain(std::iter::repeat(0.0)).take(count));
        start as u32..self.morph_weights.len() as u32
    }

    pub fn refresh(&mut self, order: &[(NodeId, Option<NodeId>)]) {
        for &(id, parent) in order {
            let local = self.local_matrix(id);
            self.globals[id.index()] = parent.map_or(local, |parent| self.globals[parent.index()] * local);
        }
        self.renew();
    }

    /// Makes it a new state, of which nothing is known yet.
    #[inline]
    pub fn renew(&mut self) {
        self.bounds = OnceLock::new();
        self.stamp = Stamp::fresh();
    }
}

/// An instance's pose, open for writing. The writer keeps `globals` in step with `locals` and the nodes' matrices.
#[derive(Debug)]
pub struct PoseMut<'a> {
    /// Indexed by node id.
    pub locals: &'a mut [Transform],
    /// Indexed by node id.
    pub globals: &'a mut [Mat3x4],
    /// As the layout places them.
    pub morph_weights: &'a mut [f32],
}
