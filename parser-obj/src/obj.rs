//! A parsed OBJ file.

use std::ops::Range;

use crate::indices::Stream;
use crate::warning::Warnings;
use crate::{Corner, Error, Indexer, Indices, Name, Parser, Warning, remainder};

/// A run of consecutive triangles, lines and points that share object, group, material and smoothing group.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Part {
    pub(crate) state: State,
    /// Corners of triangles, lines and points.
    pub(crate) ranges: [Range<u32>; 3],
}

/// What `o`, `g`, `usemtl` and `s` have set.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct State {
    pub object: Option<u32>,
    pub group: Option<u32>,
    pub material: Option<u32>,
    pub smoothing_group: u32,
}

impl Part {
    /// Indexes [`Obj::objects`].
    pub fn object(&self) -> Option<usize> {
        self.state.object.map(|index| index as usize)
    }

    /// Indexes [`Obj::groups`]. A new object starts in no group.
    pub fn group(&self) -> Option<usize> {
        self.state.group.map(|index| index as usize)
    }

    /// Indexes [`Obj::materials`]. A material stays in force across objects and groups.
    pub fn material(&self) -> Option<usize> {
        self.state.material.map(|index| index as usize)
    }

    /// The smoothing group, or `None` where faces are flat (`s off`, `s 0` or no `s` yet).
    pub fn smoothing_group(&self) -> Option<u32> {
        Some(self.state.smoothing_group).filter(|&group| group != 0)
    }

    /// Its corners in [`Obj::triangles`].
    pub fn triangles(&self) -> Range<usize> {
        widen(&self.ranges[0])
    }

    /// Its corners in [`Obj::lines`].
    pub fn lines(&self) -> Range<usize> {
        widen(&self.ranges[1])
    }

    /// Its corners in [`Obj::points`].
    pub fn points(&self) -> Range<usize> {
        widen(&self.ranges[2])
    }
}

pub(crate) fn widen(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

/// The geometry of an OBJ file, in flat arrays. Values are as written: no axis is flipped and no normal is made.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Obj {
    pub(crate) positions: Vec<[f32; 3]>,
    /// One for each position, or none at all.
    pub(crate) remainders: Vec<[f32; 3]>,
    pub(crate) colors: Vec<[f32; 3]>,
    pub(crate) texcoords: Vec<[f32; 2]>,
    pub(crate) normals: Vec<[f32; 3]>,
    /// Triangles, lines and points.
    pub(crate) indices: [Indices; 3],
    pub(crate) polygons: Vec<Range<u32>>,
    pub(crate) parts: Vec<Part>,
    pub(crate) objects: Vec<Name>,
    pub(crate) groups: Vec<Name>,
    pub(crate) materials: Vec<Name>,
    pub(crate) libraries: Vec<Name>,
    pub(crate) warnings: Warnings,
}

impl Obj {
    /// Parses a whole file on this thread. [`Parser`] takes it in pieces, on several threads or with another limit.
    ///
    /// # Errors
    /// When a number or corner cannot be read, an index is out of range, or the bytes are not an OBJ file.
    pub fn parse(bytes: &[u8]) -> Result<Self, Error> {
        let mut parser = Parser::new();
        parser.feed(bytes)?;
        parser.finish()
    }

    /// The `v` statements. A fourth number, the weight of a free-form control point, is dropped.
    pub fn positions(&self) -> &[[f32; 3]] {
        &self.positions
    }

    /// Whether some coordinate is 4,096 or more from zero, where [`positions`](Self::positions) loses fine detail.
    /// In survey coordinates, which run to millions, it is off by up to a quarter of a unit.
    pub fn has_far_positions(&self) -> bool {
        !self.remainders.is_empty()
    }

    /// A position to about 14 digits if it is [far](Self::has_far_positions), and otherwise as
    /// [`positions`](Self::positions) has it.
    ///
    /// # Panics
    /// When there is no such position.
    #[inline]
    pub fn precise_position(&self, index: usize) -> [f64; 3] {
        remainder::restore(&self.positions, &self.remainders, index)
    }

    /// An RGB colour for each position, white where it has none; empty when none has.
    ///
    /// Colours come from `v x y z r g b` or from ZBrush's `#MRGB` comments.
    pub fn colors(&self) -> &[[f32; 3]] {
        &self.colors
    }

    /// The `vt` statements, with the origin at the bottom left. A third number is dropped.
    pub fn texcoords(&self) -> &[[f32; 2]] {
        &self.texcoords
    }

    /// The `vn` statements, which need not have unit length.
    pub fn normals(&self) -> &[[f32; 3]] {
        &self.normals
    }

    /// The faces, in file order and with their winding. One of n corners, convex or not, gives n - 2 triangles.
    pub fn triangles(&self) -> &Indices {
        &self.indices[0]
    }

    /// The `l` statements, as separate segments.
    pub fn lines(&self) -> &Indices {
        &self.indices[1]
    }

    /// The `p` statements.
    pub fn points(&self) -> &Indices {
        &self.indices[2]
    }

    /// For each face of four or more corners, in order, the corners of [`triangles`](Self::triangles) that it became.
    pub fn polygons(&self) -> impl ExactSizeIterator<Item = Range<usize>> + '_ {
        self.polygons.iter().map(widen)
    }

    /// Runs that cover all triangles, lines and points, in file order. None is empty.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// The distinct names of `o` statements.
    pub fn objects(&self) -> &[Name] {
        &self.objects
    }

    /// The distinct names of `g` statements. The whole rest of the line is one name.
    pub fn groups(&self) -> &[Name] {
        &self.groups
    }

    /// The distinct names of `usemtl` statements.
    pub fn materials(&self) -> &[Name] {
        &self.materials
    }

    /// The distinct `mtllib` statements. One with spaces may name one file or several: try it whole, then split it.
    pub fn libraries(&self) -> &[Name] {
        &self.libraries
    }

    /// What was skipped or repaired.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings.0
    }

    /// Rearranges the vertices so that one index serves all arrays, as a GPU wants.
    ///
    /// Afterwards [`texcoords`](Self::texcoords) and [`normals`](Self::normals) are each empty or as long as
    /// [`positions`](Self::positions), and [`Indices::positions`] indexes them all. Parts stay as they were. Where only
    /// some corners have a texture coordinate or normal, the others get zeros. Unused vertices may be dropped.
    #[must_use]
    pub fn into_single_index(mut self) -> Self {
        if self.indices.iter().all(Indices::is_empty) {
            // A point cloud pairs its arrays by order alone.
            self.drop_unpaired_arrays();
            return self;
        }
        let used = || self.indices.iter().filter(|indices| !indices.is_empty());
        let has_texcoords = used().any(|indices| indices.texcoords != Stream::Absent);
        let has_normals = used().any(|indices| indices.normals != Stream::Absent);
        let [texcoords, normals] =
            [has_texcoords, has_normals].map(|has| if has { Stream::SameAsPositions } else { Stream::Absent });
        if !used().all(|indices| indices.texcoords == texcoords && indices.normals == normals) {
            self.split_vertices(has_texcoords, has_normals);
        }
        self.texcoords.resize(if has_texcoords { self.positions.len() } else { 0 }, [0.0; 2]);
        self.normals.resize(if has_normals { self.positions.len() } else { 0 }, [0.0; 3]);
        for indices in self.indices.iter_mut().filter(|indices| !indices.is_empty()) {
            indices.texcoords = texcoords.clone();
            indices.normals = normals.clone();
        }
        self
    }

    /// Keeps the first `parts` parts, and frees the later corners and the vertices after the last that is still used.
    /// No index changes. Converting a large file from its end, with a few calls of this, nearly halves peak memory.
    pub fn truncate(&mut self, parts: usize) {
        let Some(first_dropped) = self.parts.get(parts) else { return };
        let ends = first_dropped.ranges.clone().map(|range| range.start as usize);
        self.parts.truncate(parts);
        let polygons = self.polygons.partition_point(|polygon| (polygon.start as usize) < ends[0]);
        shorten(&mut self.polygons, polygons);
        let mut counts = [0; 3];
        for (indices, end) in self.indices.iter_mut().zip(ends) {
            for array in indices.arrays_mut() {
                shorten(array, end);
            }
            let reach = indices.reach();
            counts = std::array::from_fn(|attribute| reach[attribute].max(counts[attribute]));
        }
        shorten(&mut self.positions, counts[0]);
        shorten(&mut self.remainders, counts[0]);
        shorten(&mut self.colors, counts[0]);
        shorten(&mut self.texcoords, counts[1]);
        shorten(&mut self.normals, counts[2]);
    }

    fn drop_unpaired_arrays(&mut self) {
        if self.texcoords.len() != self.positions.len() {
            self.texcoords = Vec::new();
        }
        if self.normals.len() != self.positions.len() {
            self.normals = Vec::new();
        }
    }

    fn split_vertices(&mut self, has_texcoords: bool, has_normals: bool) {
        let mut indexer = Indexer::with_capacity(self.positions.len());
        for indices in &mut self.indices {
            let positions = indices.corners(0..indices.len()).map(|corner| indexer.index(corner)).collect();
            *indices = Indices { positions, ..Indices::default() };
        }
        let vertices = indexer.vertices();
        self.positions = gather(&self.positions, vertices, |corner| corner.position);
        for values in [&mut self.remainders, &mut self.colors].into_iter().filter(|values| !values.is_empty()) {
            *values = gather(values, vertices, |corner| corner.position);
        }
        if has_texcoords {
            self.texcoords = gather(&self.texcoords, vertices, |corner| corner.texcoord);
        }
        if has_normals {
            self.normals = gather(&self.normals, vertices, |corner| corner.normal);
        }
    }
}

fn shorten<T>(values: &mut Vec<T>, length: usize) {
    values.truncate(length);
    values.shrink_to_fit();
}

fn gather<T: Copy + Default>(values: &[T], vertices: &[Corner], index: impl Fn(&Corner) -> u32) -> Vec<T> {
    vertices.iter().map(|corner| values.get(index(corner) as usize).copied().unwrap_or_default()).collect()
}
