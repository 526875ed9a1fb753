//! Joins chunks, in file order, into an [`Obj`].
//!
//! A chunk was read without knowing what came before it. This is where its relative indices, its line numbers and its
//! current object, group and material get their meaning, and where indices are checked.

use super::chunk::{
    Chunk, LARGEST_ABSOLUTE, LINE_LANE, RELATIVE_ORIGIN, RawCorner, Setting, Summary, TRIANGLES, WHITE,
};
use crate::indices::Stream;
use crate::name::NameTable;
use crate::obj::State;
use crate::triangulate::triangulate;
use crate::{Attribute, Corner, Error, ErrorKind, Indices, Obj, Part, WarningKind, remainder};

/// An index beyond the elements read so far. Some files list faces first, so it is judged at the end.
#[derive(Debug, Clone, Copy)]
struct Suspect {
    index: u32,
    line: usize,
}

/// Marks a [`Suspect`] that no later element can make valid.
const BEFORE_THE_FIRST: u32 = u32::MAX;
/// With more unknown statements than this and no position, text that fails is taken for something other than OBJ.
const MOST_UNKNOWN_STATEMENTS: usize = 2;

#[derive(Debug, Default)]
pub struct Merger {
    pub limit: usize,
    obj: Obj,
    painted_colors: Vec<[f32; 3]>,
    lines: usize,
    has_settings: bool,
    state: State,
    /// The corners of triangles, lines and points that parts cover so far.
    covered: [u32; 3],
    objects: NameTable,
    groups: NameTable,
    materials: NameTable,
    libraries: NameTable,
    /// By attribute, each larger than the one before: the first index out of range is always among them.
    suspects: [Vec<Suspect>; 3],
}

impl Merger {
    pub fn new(limit: usize) -> Self {
        Self { limit, ..Self::default() }
    }

    pub fn append(&mut self, chunk: &mut Chunk) -> Result<(), Error> {
        if let Some(failure) = chunk.failure.take() {
            return Err(self.explain(failure, chunk));
        }
        self.check_limit(chunk)?;

        // What counts corners goes first, while the lists still end where this chunk begins.
        let counts_before = self.counts();
        self.append_vertices(chunk);
        self.apply_settings(chunk);
        let first = self.obj.indices[TRIANGLES].len() as u32;
        self.obj.polygons.extend(chunk.polygons.iter().map(|corners| first + corners.start..first + corners.end));

        // Make every index absolute. The summary tells whether there is a relative one.
        for (corners, summary) in chunk.corners.iter_mut().zip(&mut chunk.summaries) {
            if summary.largest[..LINE_LANE].iter().any(|&index| index > LARGEST_ABSOLUTE) {
                resolve_relative(corners, counts_before);
                *summary = Summary::of(corners);
            }
        }

        // Note the indices that are out of range so far, and copy the corners.
        self.note_suspects(chunk);
        for ((indices, corners), summary) in self.obj.indices.iter_mut().zip(&chunk.corners).zip(&chunk.summaries) {
            append_corners(indices, corners, summary);
        }
        self.obj.warnings.append(&mut chunk.warnings, self.lines);
        self.lines += chunk.lines;
        Ok(())
    }

    pub fn finish(mut self) -> Result<Obj, Error> {
        let has_unknown = self.obj.warnings().iter().any(|it| matches!(it.kind(), WarningKind::UnknownStatement(_)));
        // An export of an empty scene has settings and nothing else; other text has the odd line that looks like one.
        if self.obj.positions.is_empty() && (has_unknown || !self.has_settings && self.suspects[0].is_empty()) {
            return Err(Error { kind: ErrorKind::NotObj, line: None });
        }
        self.judge_suspects()?;
        self.end_part(self.obj.indices.each_ref().map(Indices::len));
        let mut obj = self.obj;

        // Either every position has a colour, or none.
        if obj.colors.is_empty() {
            obj.colors = self.painted_colors;
        }
        if !obj.colors.is_empty() {
            obj.colors.resize(obj.positions.len(), WHITE);
        }

        // Now that all positions are known, the fans that spill outside their polygons are cut again.
        let positions = &obj.positions[..];
        let triangles = &mut obj.indices[TRIANGLES];
        let is_complete = if obj.remainders.is_empty() {
            triangulate(|index| positions[index as usize].map(f64::from), &obj.polygons, triangles)
        } else {
            obj.remainders.resize(positions.len(), [0.0; 3]);
            triangulate(
                |index| remainder::restore(positions, &obj.remainders, index as usize),
                &obj.polygons,
                triangles,
            )
        };
        if !is_complete {
            obj.warnings.add(WarningKind::TangledPolygon, None);
        }
        [obj.objects, obj.groups, obj.materials, obj.libraries] =
            [self.objects, self.groups, self.materials, self.libraries].map(|table| table.names);
        Ok(obj)
    }

    /// Prose can have a line that starts with `f` or `v`; that is no reason to take it for a damaged OBJ file.
    fn explain(&self, failure: Error, chunk: &Chunk) -> Error {
        let warnings = self.obj.warnings().iter().chain(&chunk.warnings.0);
        let unknown = warnings.filter(|warning| matches!(warning.kind(), WarningKind::UnknownStatement(_)));
        if self.obj.positions.is_empty()
            && chunk.positions.is_empty()
            && unknown.map(|it| it.count()).sum::<usize>() > MOST_UNKNOWN_STATEMENTS
        {
            return Error { kind: ErrorKind::NotObj, line: None };
        }
        Error { line: failure.line.map(|line| line + self.lines), ..failure }
    }

    fn counts(&self) -> [usize; 3] {
        [self.obj.positions.len(), self.obj.texcoords.len(), self.obj.normals.len()]
    }

    fn check_limit(&self, chunk: &Chunk) -> Result<(), Error> {
        let vertices = self.counts().into_iter().zip(chunk.counts());
        let corners = self.obj.indices.iter().map(Indices::len).zip(chunk.corners.iter().map(Vec::len));
        if vertices.chain(corners).any(|(before, added)| before + added > self.limit) {
            return Err(Error { kind: ErrorKind::TooManyElements { limit: self.limit }, line: None });
        }
        Ok(())
    }

    fn append_vertices(&mut self, chunk: &Chunk) {
        if !chunk.colors.is_empty() {
            self.obj.colors.resize(self.obj.positions.len(), WHITE);
            self.obj.colors.extend_from_slice(&chunk.colors);
        }
        if !chunk.remainders.is_empty() {
            self.obj.remainders.resize(self.obj.positions.len(), [0.0; 3]);
            self.obj.remainders.extend_from_slice(&chunk.remainders);
        }
        self.painted_colors.extend_from_slice(&chunk.painted_colors);
        self.obj.positions.extend_from_slice(&chunk.positions);
        self.obj.texcoords.extend_from_slice(&chunk.texcoords);
        self.obj.normals.extend_from_slice(&chunk.normals);
    }

    fn apply_settings(&mut self, chunk: &Chunk) {
        self.has_settings |= !chunk.events.is_empty();
        for event in &chunk.events {
            self.end_part(std::array::from_fn(|list| self.obj.indices[list].len() + event.corners_before[list]));
            let line = self.lines + event.line;
            match event.setting.clone() {
                Setting::Object(name) => {
                    self.state.object = self.objects.intern(&chunk.names[name], line);
                    self.state.group = None;
                }
                Setting::Group(name) => self.state.group = self.groups.intern(&chunk.names[name], line),
                Setting::Material(name) => self.state.material = self.materials.intern(&chunk.names[name], line),
                Setting::Library(name) => _ = self.libraries.intern(&chunk.names[name], line),
                Setting::SmoothingGroup(group) => self.state.smoothing_group = group,
            }
        }
    }

    /// Gives the corners up to `ends` to the current state.
    fn end_part(&mut self, ends: [usize; 3]) {
        let ends = ends.map(|end| end as u32);
        if ends == self.covered {
            return;
        }
        let mut starts = std::mem::replace(&mut self.covered, ends);
        // A setting that changed nothing starts no new part.
        if let Some(last) = self.obj.parts.pop_if(|last| last.state == self.state) {
            starts = last.ranges.map(|range| range.start);
        }
        self.obj.parts.push(Part { state: self.state, ranges: std::array::from_fn(|list| starts[list]..ends[list]) });
    }

    fn note_suspects(&mut self, chunk: &Chunk) {
        for (lane, count) in self.counts().into_iter().enumerate() {
            let suspects = &mut self.suspects[lane];
            let mut largest = suspects.last().map_or(0, |suspect| suspect.index).max(count as u32);
            if chunk.summaries.iter().all(|summary| summary.largest[lane] <= largest) {
                continue;
            }
            // Triangles, lines and points are kept apart, but the first fault in the file is the one to report.
            let mut beyond: Vec<_> = chunk.corners.iter().flatten().filter(|corner| corner[lane] > largest).collect();
            beyond.sort_by_key(|corner| corner[LINE_LANE]);
            for corner in beyond {
                if corner[lane] > largest {
                    largest = corner[lane];
                    suspects.push(Suspect { index: largest, line: self.lines + corner[LINE_LANE] as usize });
                }
            }
        }
    }

    fn judge_suspects(&mut self) -> Result<(), Error> {
        for (lane, (attribute, count)) in Attribute::ALL.into_iter().zip(self.counts()).enumerate() {
            let Some(suspect) = self.suspects[lane].iter().find(|suspect| suspect.index as usize > count) else {
                continue;
            };
            if attribute == Attribute::Position || count > 0 {
                let index = if suspect.index == BEFORE_THE_FIRST { 0 } else { suspect.index.into() };
                let kind = ErrorKind::IndexOutOfRange { attribute, index, count };
                return Err(Error { kind, line: Some(suspect.line) });
            }
            // Indices of an attribute that the file has none of are dropped.
            self.obj.warnings.add(WarningKind::AbsentAttribute(attribute), Some(suspect.line));
            for indices in &mut self.obj.indices {
                let stream = if attribute == Attribute::Normal { &mut indices.normals } else { &mut indices.texcoords };
                *stream = Stream::Absent;
            }
        }
        Ok(())
    }
}

/// Leaves absolute indices alone. Both outcomes are worked out for each, so that the loop has no branch.
fn resolve_relative(corners: &mut [RawCorner], counts_before: [usize; 3]) {
    let origins = counts_before.map(|count| RELATIVE_ORIGIN - count as u32);
    for corner in corners {
        for (index, origin) in corner.iter_mut().zip(origins) {
            let resolved = if *index > origin { *index - origin } else { BEFORE_THE_FIRST };
            *index = if *index > LARGEST_ABSOLUTE { resolved } else { *index };
        }
    }
}

/// The zero-based indices of one lane. An absent one wraps round to [`Corner::NONE`].
fn zero_based<const LANE: usize>(corners: &[RawCorner]) -> impl Iterator<Item = u32> {
    corners.iter().map(|corner| corner[LANE].wrapping_sub(1))
}

fn append_corners(indices: &mut Indices, corners: &[RawCorner], summary: &Summary) {
    if !corners.is_empty() {
        append_stream::<1>(&mut indices.texcoords, &indices.positions, corners, summary);
        append_stream::<2>(&mut indices.normals, &indices.positions, corners, summary);
        indices.positions.extend(zero_based::<0>(corners));
    }
}

fn append_stream<const LANE: usize>(stream: &mut Stream, positions: &[u32], corners: &[RawCorner], summary: &Summary) {
    let is_absent = summary.largest[LANE] == 0;
    let is_same = summary.difference[LANE] == 0;
    // A stream gets an array of its own only once it is neither wholly absent nor a copy of the positions.
    match stream {
        Stream::Absent if is_absent => {}
        Stream::Absent if is_same && positions.is_empty() => *stream = Stream::SameAsPositions,
        Stream::SameAsPositions if is_same => {}
        Stream::Absent => *stream = Stream::Own(vec![Corner::NONE; positions.len()]),
        Stream::SameAsPositions => *stream = Stream::Own(positions.to_vec()),
        Stream::Own(_) => {}
    }
    if let Stream::Own(indices) = stream {
        indices.extend(zero_based::<LANE>(corners));
    }
}
