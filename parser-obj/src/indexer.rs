//! Turns corners with separate indices into vertices with one index.
//!
//! Most positions have one vertex or a few. So a corner is looked up by its position index and then along a short list,
//! and is hashed only where very many share a position.

use std::collections::HashMap;

use crate::Corner;

/// How many vertices of one position are searched in a list before the rest go to a hash map.
const LONGEST_CHAIN: usize = 12;
const END: u32 = u32::MAX;
/// Positions mostly come in order, so the table grows by many at a time.
const GROWTH: usize = 1024;

/// Gives each distinct [`Corner`] one vertex index, in order of first use.
///
/// [`Obj::into_single_index`](crate::Obj::into_single_index) does this for a whole file. Use an `Indexer` for a mesh
/// per object or material: after [`clear`](Self::clear), the next mesh costs time only for its own corners.
///
/// ```
/// use rigwork_obj::{Indexer, Obj};
///
/// let obj = Obj::parse(b"v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 4 1 2 3")?;
/// let mut indexer = Indexer::new();
/// for part in obj.parts() {
///     indexer.clear();
///     let indices: Vec<u32> = obj.triangles().corners(part.triangles()).map(|corner| indexer.index(corner)).collect();
///     assert_eq!(indices, [0, 1, 2, 0, 2, 3]);
///     assert_eq!(indexer.vertices()[0].position, 3);
/// }
/// # Ok::<(), rigwork_obj::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Indexer {
    vertices: Vec<Corner>,
    /// By position: its first vertex. An entry counts only if that vertex has this position, so none is ever cleared.
    first: Vec<u32>,
    /// By vertex: the next one with the same position.
    next: Vec<u32>,
    /// The vertices that did not fit the list of their position.
    crowded: HashMap<Corner, u32>,
}

impl Indexer {
    /// An indexer with no vertices.
    pub fn new() -> Self {
        Self::default()
    }

    /// An indexer with room for position indices below `positions`. Memory that no corner touches is never written.
    pub fn with_capacity(positions: usize) -> Self {
        Self { first: vec![0; positions], ..Self::default() }
    }

    /// The vertex index of `corner`. Memory grows with the largest position index seen, by four bytes each.
    #[inline]
    pub fn index(&mut self, corner: Corner) -> u32 {
        let position = corner.position as usize;
        if position >= self.first.len() {
            self.first.resize(position + GROWTH, END);
        }
        let first = self.first[position];
        match self.vertices.get(first as usize) {
            Some(&known) if known == corner => first,
            Some(known) if known.position == corner.position => self.index_after(first, corner),
            _ => {
                self.first[position] = self.vertices.len() as u32;
                self.push(corner)
            }
        }
    }

    /// The corner that each vertex index stands for.
    pub fn vertices(&self) -> &[Corner] {
        &self.vertices
    }

    /// Forgets the vertices and keeps the memory.
    pub fn clear(&mut self) {
        self.vertices.clear();
        self.next.clear();
        // Clearing would cost its whole capacity for every later mesh.
        self.crowded = HashMap::new();
    }

    /// Looks among the vertices that follow `vertex` at its position, and adds `corner` if it is not there.
    fn index_after(&mut self, mut vertex: u32, corner: Corner) -> u32 {
        let fresh = self.vertices.len() as u32;
        for _ in 0..LONGEST_CHAIN {
            let next = &mut self.next[vertex as usize];
            if *next == END {
                *next = fresh;
                return self.push(corner);
            }
            vertex = *next;
            if self.vertices[vertex as usize] == corner {
                return vertex;
            }
        }
        let vertex = *self.crowded.entry(corner).or_insert(fresh);
        if vertex == fresh { self.push(corner) } else { vertex }
    }

    #[inline]
    fn push(&mut self, corner: Corner) -> u32 {
        self.vertices.push(corner);
        self.next.push(END);
        self.vertices.len() as u32 - 1
    }
}
