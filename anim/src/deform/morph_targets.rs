//! Morph targets, checked and stripped of their zeros.

use std::fmt;
use std::ops::Range;

use rigwork_scene::MorphTarget;

use crate::simd::{Floats8, LANES};
use crate::{DataError, DataErrorKind};

/// A mesh's morph targets, ready for [`Deformer::morph`](crate::Deformer::morph).
///
/// Only the parts of a target that are not zero take memory and time, however the target was given.
#[derive(Clone)]
pub struct PreparedMorphs {
    vertex_count: usize,
    target_count: usize,
    pub(super) positions: Attribute,
    pub(super) normals: Attribute,
    pub(super) tangents: Attribute,
}

/// An attribute is taken as a flat list of floats, in chunks of eight and strips of this many chunks. A strip stays in
/// the fastest cache while every target is added to it.
pub(super) const STRIP_CHUNKS: usize = 256;

/// The chunks of one attribute that are not zero, in all targets.
#[derive(Clone, Default)]
pub(super) struct Attribute {
    /// Sorted by strip, then by target.
    pub spans: Vec<Span>,
    /// For each of `deltas`, which chunk of its strip it is for.
    pub places: Vec<u8>,
    pub deltas: Vec<Floats8>,
}

/// What one target adds to one strip.
#[derive(Clone)]
pub(super) struct Span {
    pub strip: usize,
    pub target: usize,
    pub chunks: Range<usize>,
}

impl PreparedMorphs {
    /// Copies what is not zero in `targets`.
    ///
    /// # Errors
    /// A target has the wrong number of offsets or one that is not finite, or lists vertices that are out of order or
    /// not below `vertex_count`.
    pub fn new(vertex_count: usize, targets: &[MorphTarget]) -> Result<Self, DataError> {
        let mut attributes: [Attribute; 3] = Default::default();
        for (index, target) in targets.iter().enumerate() {
            let given = [(&target.positions, 3), (&target.normals, 3), (&target.tangents, 4)];
            check(target, vertex_count).map_err(|error| error.within("morph target", index))?;
            for (attribute, (offsets, stride)) in attributes.iter_mut().zip(given) {
                for (entry, offset) in offsets.iter().enumerate() {
                    attribute.push_offset(index, target.vertex(entry) * stride, offset);
                }
            }
        }
        attributes.iter_mut().for_each(|attribute| attribute.spans.sort_by_key(|span| span.strip));
        let [positions, normals, tangents] = attributes;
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

impl Attribute {
    fn push_offset(&mut self, target: usize, first_float: usize, offset: &[f32; 3]) {
        for (float, &value) in (first_float..).zip(offset).filter(|&(_, &value)| value != 0.0) {
            self.chunk_at(target, float / LANES).0[float % LANES] = value;
        }
    }

    /// The last chunk, after appending one if the last is for something else.
    fn chunk_at(&mut self, target: usize, chunk: usize) -> &mut Floats8 {
        let (strip, place) = (chunk / STRIP_CHUNKS, (chunk % STRIP_CHUNKS) as u8);
        let end = self.deltas.len();
        match self.spans.last_mut() {
            Some(span) if (span.strip, span.target) == (strip, target) => {
                if self.places[end - 1] == place {
                    return &mut self.deltas[end - 1];
                }
                span.chunks.end += 1;
            }
            _ => self.spans.push(Span { strip, target, chunks: end..end + 1 }),
        }
        self.places.push(place);
        self.deltas.push(Floats8::default());
        &mut self.deltas[end]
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
