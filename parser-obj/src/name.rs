//! Names of objects, groups, materials and files.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;
use std::hash::{Hash, Hasher};

use crate::text::encoding::decode_leniently;

/// A name as the file spells it. OBJ declares no encoding, so names are matched as bytes and decoded only for display.
///
/// Names with the same bytes are equal wherever they appear, so a `usemtl` name equals its `newmtl` name.
#[derive(Clone, Default)]
pub struct Name {
    bytes: Box<[u8]>,
    line: usize,
}

impl Name {
    pub(crate) fn new(bytes: &[u8], line: usize) -> Self {
        Self { bytes: bytes.into(), line }
    }

    /// The bytes, without the blanks around them. Those of a UTF-16 file are given as UTF-8.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The name read as UTF-8, or as Windows-1252 (a superset of Latin-1) when it is not valid UTF-8.
    pub fn to_text(&self) -> Cow<'_, str> {
        decode_leniently(&self.bytes)
    }

    /// The line on which the name first appears, counted from one.
    pub fn line(&self) -> usize {
        self.line
    }
}

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        self.bytes == other.bytes
    }
}

impl Eq for Name {}

impl Hash for Name {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.bytes.hash(state);
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_text().fmt(f)
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.to_text())
    }
}

/// Gives each distinct name an index, in order of first appearance.
#[derive(Debug, Default)]
pub(crate) struct NameTable {
    pub names: Vec<Name>,
    index_of: HashMap<Box<[u8]>, u32>,
}

impl NameTable {
    /// An empty name has no index.
    pub fn intern(&mut self, bytes: &[u8], line: usize) -> Option<u32> {
        if bytes.is_empty() {
            return None;
        }
        if let Some(&index) = self.index_of.get(bytes) {
            return Some(index);
        }
        let index = self.names.len() as u32;
        self.index_of.insert(bytes.into(), index);
        self.names.push(Name::new(bytes, line));
        Some(index)
    }
}
