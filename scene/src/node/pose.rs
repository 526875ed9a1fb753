//! The part of a node tree that animation changes.

use std::any::Any;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::panic::RefUnwindSafe;
use std::sync::{Arc, OnceLock};

use crate::{Aabb, Mat3x4, NodeId, Stamp, Transform};

/// What the writer of a pose leaves in it for itself. It is cloned with the pose and outlasts every edit.
pub type PoseNote = Option<Arc<dyn Any + Send + Sync + RefUnwindSafe>>;

/// `locals` and `globals` are indexed by node id.
#[derive(Clone)]
pub(super) struct Pose {
    pub stamp: Stamp,
    pub locals: Vec<Transform>,
    /// Few nodes have one, and animating never changes them, so they are sparse and shared separately.
    pub matrices: Arc<BTreeMap<NodeId, Mat3x4>>,
    pub globals: Vec<Mat3x4>,
    pub morph_weights: Vec<f32>,
    /// The first bounds asked for, with the topology and geometry stamps that they hold for.
    pub bounds: OnceLock<([Stamp; 2], Aabb)>,
    pub note: PoseNote,
}

impl fmt::Debug for Pose {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pose")
            .field("locals", &self.locals)
            .field("morph_weights", &self.morph_weights)
            .finish_non_exhaustive()
    }
}

impl Pose {
    pub fn new() -> Self {
        Self {
            stamp: Stamp::fresh(),
            locals: Vec::new(),
            matrices: Arc::default(),
            globals: Vec::new(),
            morph_weights: Vec::new(),
            bounds: OnceLock::new(),
            note: None,
        }
    }

    #[inline]
    pub fn local_matrix(&self, id: NodeId) -> Mat3x4 {
        self.matrices.get(&id).copied().unwrap_or_else(|| self.locals[id.index()].into())
    }

    /// Adds the next node, but for its global transform.
    #[inline]
    pub fn push(&mut self, transform: Transform, matrix: Option<Mat3x4>) {
        if let Some(matrix) = matrix {
            Arc::make_mut(&mut self.matrices).insert(NodeId::new(self.locals.len()), matrix);
        }
        self.locals.push(transform);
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
#[expect(missing_debug_implementations, reason = "the note is opaque")]
pub struct PoseMut<'a> {
    /// Indexed by node id.
    pub locals: &'a mut [Transform],
    /// Indexed by node id.
    pub globals: &'a mut [Mat3x4],
    /// As the layout places them.
    pub morph_weights: &'a mut [f32],
    /// The writer's own.
    pub note: &'a mut PoseNote,
}
