//! What one piece of text holds, read with no knowledge of the pieces before it.

use std::ops::Range;

use crate::text::cursor::Cursor;
use crate::warning::Warnings;
use crate::{Error, ErrorKind, remainder};

/// The indices of position, texture coordinate and normal, then the line within the piece.
///
/// An index is 0 where it is absent, and otherwise counts from one, or from [`RELATIVE_ORIGIN`].
pub type RawCorner = [u32; 4];

/// Where a [`RawCorner`] has its line.
pub const LINE_LANE: usize = 3;

/// Leaves the upper part of `u32` free for relative indices.
pub const MOST_ELEMENTS: usize = 1 << 30;
/// Larger raw indices are relative.
pub const LARGEST_ABSOLUTE: u32 = i32::MAX as u32;
/// The raw index of the last element before this piece.
pub const RELATIVE_ORIGIN: u32 = 3 << 30;
/// A relative index that is out of range in every file.
pub const NEVER_VALID: u32 = LARGEST_ABSOLUTE + 1;

pub const WHITE: [f32; 3] = [1.0; 3];

/// The lists of corners, by their index wherever there is one thing for each.
pub const TRIANGLES: usize = 0;
pub const LINES: usize = 1;
pub const POINTS: usize = 2;

/// A statement that is not geometry. Names are ranges of [`Chunk::names`].
#[derive(Debug, Clone, PartialEq)]
pub enum Setting {
    Object(Range<usize>),
    Group(Range<usize>),
    Material(Range<usize>),
    Library(Range<usize>),
    SmoothingGroup(u32),
}

/// A setting, and where among the corners it takes effect.
#[derive(Debug, Clone, PartialEq)]
pub struct Event {
    pub setting: Setting,
    pub line: usize,
    /// How many corners of triangles, lines and points the piece had by then.
    pub corners_before: [usize; 3],
}

/// What merging needs to know about a list of corners. Lanes are those of a [`RawCorner`].
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Summary {
    pub largest: [u32; 4],
    /// Zero in a lane that always equals the position index.
    pub difference: [u32; 4],
}

impl Summary {
    #[inline]
    pub fn of(corners: &[RawCorner]) -> Self {
        let mut summary = Self::default();
        for corner in corners {
            summary.largest = std::array::from_fn(|lane| summary.largest[lane].max(corner[lane]));
            summary.difference = std::array::from_fn(|lane| summary.difference[lane] | (corner[lane] ^ corner[0]));
        }
        summary
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Chunk {
    pub positions: Vec<[f32; 3]>,
    /// Ends with the last position that is far from the origin.
    pub remainders: Vec<[f32; 3]>,
    /// Ends with the last position that has a colour.
    pub colors: Vec<[f32; 3]>,
    /// ZBrush's colours, which follow the positions in a block of comments.
    pub painted_colors: Vec<[f32; 3]>,
    pub texcoords: Vec<[f32; 2]>,
    pub normals: Vec<[f32; 3]>,
    /// Triangles, lines and points. Polygons are fans until all positions are known.
    pub corners: [Vec<RawCorner>; 3],
    pub summaries: [Summary; 3],
    pub polygons: Vec<Range<u32>>,
    pub events: Vec<Event>,
    pub names: Vec<u8>,
    pub lines: usize,
    pub warnings: Warnings,
    pub failure: Option<Error>,
}

impl Chunk {
    /// Replaces the contents with those of `text`.
    pub fn read(&mut self, text: &[u8], limit: usize) {
        #[cfg(any(
            target_arch = "x86_64",
            all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"),
            all(target_arch = "wasm32", target_feature = "simd128")
        ))]
        if let Some(detected) = super::common::Detected::new() {
            self.read_with(text, limit, |chunk, cursor| detected.read_common_lines(chunk, cursor));
            self.summaries = self.corners.each_ref().map(|corners| detected.summarize(corners));
            return;
        }
        self.read_portably(text, limit);
    }

    pub fn read_portably(&mut self, text: &[u8], limit: usize) {
        self.read_with(text, limit, |_, _| {});
        self.summaries = self.corners.each_ref().map(|corners| Summary::of(corners));
    }

    fn read_with(&mut self, text: &[u8], limit: usize, read_common_lines: impl Fn(&mut Self, &mut Cursor<'_>)) {
        self.clear();
        let mut cursor = Cursor::new(text);
        loop {
            read_common_lines(self, &mut cursor);
            if cursor.is_finished() {
                break;
            }
            if let Err(kind) = self.read_statement(&mut cursor, limit) {
                self.fail(kind, cursor.line);
                break;
            }
            cursor.next_statement();
        }
        self.lines = cursor.line - 1;
    }

    #[cold]
    fn fail(&mut self, kind: ErrorKind, line: usize) {
        self.failure = Some(Error { kind, line: Some(line) });
    }

    fn clear(&mut self) {
        for values in [&mut self.positions, &mut self.colors, &mut self.painted_colors, &mut self.normals] {
            values.clear();
        }
        self.remainders.clear();
        self.texcoords.clear();
        for corners in &mut self.corners {
            corners.clear();
        }
        self.polygons.clear();
        self.events.clear();
        self.names.clear();
        self.warnings.0.clear();
        self.failure = None;
    }

    /// The numbers of positions, texture coordinates and normals.
    #[inline]
    pub fn counts(&self) -> [usize; 3] {
        [self.positions.len(), self.texcoords.len(), self.normals.len()]
    }

    /// Gives the position that comes next a colour.
    #[inline]
    pub fn push_color(&mut self, color: [f32; 3]) {
        self.colors.resize(self.positions.len(), WHITE);
        self.colors.push(color);
    }

    /// Keeps what the position that comes next loses by being `rounded`.
    #[inline(never)]
    pub fn push_remainder(&mut self, written: [f64; 3], rounded: [f32; 3]) {
        self.remainders.resize(self.positions.len(), [0.0; 3]);
        self.remainders.push(remainder::between(written, rounded));
    }

    /// Adds a corner to the face whose triangles begin at `start`.
    #[inline]
    pub fn push_face_corner(&mut self, start: usize, corner: RawCorner) {
        let corners = &mut self.corners[TRIANGLES];
        if corners.len() < start + 3 {
            corners.push(corner);
        } else {
            corners.extend_from_slice(&[corners[start], corners[corners.len() - 1], corner]);
        }
    }

    /// Ends the face whose triangles begin at `start`. One with too few corners is taken back, and gives `false`.
    #[inline]
    pub fn end_face(&mut self, start: usize) -> bool {
        let end = self.corners[TRIANGLES].len();
        if end > start + 3 {
            self.polygons.push(start as u32..end as u32);
        } else if end < start + 3 {
            self.corners[TRIANGLES].truncate(start);
        }
        end >= start + 3
    }
}
