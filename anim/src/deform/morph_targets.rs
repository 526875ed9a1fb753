//! Morph targets, checked and stripped of their zeros.

use std::fmt;

use rigwork_scene::MorphTarget;

use super::patches::{FloatDeltas, PATCH_FLOATS, Patches};
use crate::{DataError, DataErrorKind};

/// A mesh's morph targets, ready for [`Deformer::morph`](crate::Deformer::morph).
///
/// Only the parts of a target that are not zero take memory and time, however the target was given. Offsets that came
/// from a quantised file take a half or a quarter as much, and keep their values.
#[derive(Clone)]
pub struct PreparedMorphs {
    vertex_count: usize,
    target_count: usize,
    pub(super) positions: Attribute,
    pub(super) normals: Attribute,
    pub(super) tangents: Attribute,
}

/// Targets are taken in groups, so that one word has a bit for each.
pub(super) const GROUP_TARGETS: usize = u64::BITS as usize;

/// The patches of one attribute that are not zero, in all targets.
#[derive(Clone, Default)]
pub(super) struct Attribute<D = Patches> {
    /// Sorted by patch, then by group.
    pub movers: Vec<Movers>,
    /// Sorted by target, then by patch.
    pub deltas: D,
    /// For each target, where its deltas start.
    pub first_deltas: Vec<usize>,
}

/// The targets of one group that move one patch.
#[derive(Clone)]
pub(super) struct Movers {
    pub patch: usize,
    pub group: usize,
    /// A bit for each.
    pub targets: u64,
}

impl PreparedMorphs {
    /// Copies what is not zero in `targets`.
    ///
    /// # Errors
    /// A target has the wrong number of offsets or one that is not finite, or lists vertices that are out of order or
    /// not below `vertex_count`.
    pub fn new(vertex_count: usize, targets: &[MorphTarget]) -> Result<Self, DataError> {
        let mut attributes: [Attribute<Vec<FloatDeltas>>; 3] = Default::default();
        for (index, target) in targets.iter().enumerate() {
            let given = [(&target.positions, 3), (&target.normals, 3), (&target.tangents, 4)];
            check(target, vertex_count).map_err(|error| error.within("morph target", index))?;
            for (attribute, (offsets, stride)) in attributes.iter_mut().zip(given) {
                attribute.push_target(offsets, |entry| target.vertex(entry) * stride);
            }
        }
        let [positions, normals, tangents] = attributes.map(Attribute::finish);
        Ok(Self { vertex_count, target_count: targets.len(), positions, normals, tangents })
    }

    /// The number of vertices.
    pub fn vertex_count(&self) -> usize {
        self.vertex_count
    }

    /// The number of targets, and so of weights.
    pub fn target_count(&self) -> usize {
        self.target_count
    }
}

fn check(target: &MorphTarget, vertex_count: usize) -> Result<(), DataError> {
    if let Some(vertices) = &target.vertices {
        if !vertices.is_sorted_by(|a, b| a < b) {
            return Err(DataError::new(DataErrorKind::Order, "its vertices are not in rising order"));
        }
        vertices.last().map_or(Ok(()), |&last| DataError::check_index("vertex", last as usize, vertex_count))?;
    }
    let entries = target.vertices.as_ref().map_or(vertex_count, Vec::len);
    let given = [("positions", &target.positions), ("normals", &target.normals), ("tangents", &target.tangents)];
    for (name, offsets) in given.into_iter().filter(|(_, offsets)| !offsets.is_empty()) {
        DataError::check_length(name, offsets.len(), entries)?;
        DataError::check_finite(name, offsets.as_flattened())?;
    }
    Ok(())
}

impl Attribute<Vec<FloatDeltas>> {
    /// `first_float` says where each offset goes, and rises.
    fn push_target(&mut self, offsets: &[[f32; 3]], first_float: impl Fn(usize) -> usize) {
        let target = self.first_deltas.len();
        self.first_deltas.push(self.deltas.len());
        let mut last_patch = None;
        for (entry, offset) in offsets.iter().enumerate() {
            for (float, &value) in (first_float(entry)..).zip(offset).filter(|&(_, &value)| value != 0.0) {
                let patch = float / PATCH_FLOATS;
                if last_patch.replace(patch) != Some(patch) {
                    self.movers.push(Movers {
                        patch,
                        group: target / GROUP_TARGETS,
                        targets: 1 << (target % GROUP_TARGETS),
                    });
                    self.deltas.push(FloatDeltas([0.0; PATCH_FLOATS]));
                }
                let last = self.deltas.len() - 1;
                self.deltas[last].0[float % PATCH_FLOATS] = value;
            }
        }
    }

    /// Joins the movers of each patch and group, which came one target at a time.
    fn finish(mut self) -> Attribute {
        self.movers.sort_by_key(|movers| movers.patch);
        self.movers.dedup_by(|later, first| {
            let is_same = (later.patch, later.group) == (first.patch, first.group);
            first.targets |= if is_same { later.targets } else { 0 };
            is_same
        });
        self.movers.shrink_to_fit();
        Attribute { movers: self.movers, deltas: Patches::new(self.deltas), first_deltas: self.first_deltas }
    }
}

impl fmt::Debug for PreparedMorphs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PreparedMorphs")
            .field("vertex_count", &self.vertex_count)
            .field("target_count", &self.target_count)
            .finish_non_exhaustive()
    }
}
