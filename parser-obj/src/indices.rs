//! The file's separate indices.

use std::ops::Range;

/// The zero-based indices of one corner of a triangle, line or point.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Corner {
    /// Indexes [`Obj::positions`](crate::Obj::positions) and [`Obj::colors`](crate::Obj::colors).
    pub position: u32,
    /// Indexes [`Obj::texcoords`](crate::Obj::texcoords), or is [`Corner::NONE`].
    pub texcoord: u32,
    /// Indexes [`Obj::normals`](crate::Obj::normals), or is [`Corner::NONE`].
    pub normal: u32,
}

impl Corner {
    /// Stands for the index of a texture coordinate or normal that a corner does not have.
    pub const NONE: u32 = u32::MAX;
}

/// The indices of one optional attribute. Scans repeat the position index, which then is stored once.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) enum Stream {
    #[default]
    Absent,
    SameAsPositions,
    Own(Vec<u32>),
}

impl Stream {
    fn as_slice<'a>(&'a self, positions: &'a [u32]) -> Option<&'a [u32]> {
        match self {
            Self::Absent => None,
            Self::SameAsPositions => Some(positions),
            Self::Own(indices) => Some(indices),
        }
    }
}

/// The corners of all triangles (three each), line segments (two each) or points, as flat arrays of zero-based indices.
///
/// Every index is in range or, for texture coordinates and normals, [`Corner::NONE`].
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Indices {
    pub(crate) positions: Vec<u32>,
    pub(crate) texcoords: Stream,
    pub(crate) normals: Stream,
}

impl Indices {
    /// The number of corners.
    pub fn len(&self) -> usize {
        self.positions.len()
    }

    /// Whether there are no corners.
    pub fn is_empty(&self) -> bool {
        self.positions.is_empty()
    }

    /// Each corner's position index.
    pub fn positions(&self) -> &[u32] {
        &self.positions
    }

    /// Each corner's texture coordinate index, or `None` when no corner has one.
    pub fn texcoords(&self) -> Option<&[u32]> {
        self.texcoords.as_slice(&self.positions)
    }

    /// Each corner's normal index, or `None` when no corner has one.
    pub fn normals(&self) -> Option<&[u32]> {
        self.normals.as_slice(&self.positions)
    }

    /// The corners in `range`, such as that of a [`Part`](crate::Part).
    ///
    /// # Panics
    /// When `range` reaches past [`len`](Self::len).
    #[inline]
    pub fn corners(&self, range: Range<usize>) -> impl ExactSizeIterator<Item = Corner> + Clone + '_ {
        let [texcoords, normals] =
            [self.texcoords(), self.normals()].map(|all| all.map_or(&[][..], |all| &all[range.clone()]));
        self.positions[range].iter().enumerate().map(move |(at, &position)| Corner {
            position,
            texcoord: texcoords.get(at).copied().unwrap_or(Corner::NONE),
            normal: normals.get(at).copied().unwrap_or(Corner::NONE),
        })
    }

    /// One more than the largest index of a position, a texture coordinate and a normal.
    pub(crate) fn reach(&self) -> [usize; 3] {
        // As an `i32`, `Corner::NONE` is -1 and every real index is itself.
        let reach =
            |indices: &[u32]| (indices.iter().fold(-1, |largest, &index| largest.max(index as i32)) + 1) as usize;
        let positions = reach(&self.positions);
        let [texcoords, normals] = [&self.texcoords, &self.normals].map(|stream| match stream {
            Stream::Absent => 0,
            Stream::SameAsPositions => positions,
            Stream::Own(indices) => reach(indices),
        });
        [positions, texcoords, normals]
    }

    /// The arrays that are stored, for rearranging corners in all of them alike.
    pub(crate) fn arrays_mut(&mut self) -> impl Iterator<Item = &mut Vec<u32>> {
        let own = [&mut self.texcoords, &mut self.normals].into_iter().filter_map(|stream| match stream {
            Stream::Own(indices) => Some(indices),
            _ => None,
        });
        std::iter::once(&mut self.positions).chain(own)
    }
}
