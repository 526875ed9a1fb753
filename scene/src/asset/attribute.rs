//! Per-vertex data that Rigwork carries and does not draw.

use super::all_finite;
use crate::Result;
use crate::error::ensure;

/// A further colour set, an application's own attribute, or one of an extension.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Attribute {
    /// As glTF has it: `COLOR_1`, `_TEMPERATURE` or `KHR_gaussian_splatting:SCALE`.
    pub name: String,
    /// The numbers in one value, from 1 to 4.
    pub width: usize,
    /// One value after another.
    pub values: Vec<f32>,
    /// How its file stored each number, which export does again if they still fit.
    pub(crate) storage: Storage,
}

/// One of glTF's component types.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(not(feature = "gltf"), allow(dead_code))]
pub(crate) enum Component {
    I8 = 5120,
    U8 = 5121,
    I16 = 5122,
    U16 = 5123,
    U32 = 5125,
    F32 = 5126,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Storage {
    pub component: Component,
    /// Whether the largest integer stands for one.
    pub normalized: bool,
}

impl Storage {
    pub const FLOAT: Self = Self { component: Component::F32, normalized: false };
}

impl Attribute {
    /// An attribute of `width` numbers a vertex.
    pub fn new(name: impl Into<String>, width: usize, values: Vec<f32>) -> Self {
        Self { name: name.into(), width, values, storage: Storage::FLOAT }
    }

    /// The same attribute with these of its values. One that it does not have gives zeros.
    pub(crate) fn select(&self, entries: &[u32]) -> Self {
        let value = |&entry: &u32| {
            let given = self.values.chunks_exact(self.width).nth(entry as usize);
            given.unwrap_or(&[0.0; 4][..self.width]).iter().copied()
        };
        Self { name: self.name.clone(), values: entries.iter().flat_map(value).collect(), ..*self }
    }

    pub(crate) fn validate(&self, count: usize) -> Result<()> {
        let Self { name, width, values, .. } = self;
        ensure!((1..=4).contains(width), "attribute {name:?} has {width} numbers in a value");
        ensure!(values.len() == count * width, "attribute {name:?} has {} numbers for {count} vertices", values.len());
        ensure!(all_finite(values), "attribute {name:?} has a number that is not finite");
        Ok(())
    }

    /// Whether glTF allows an attribute of this name and width beside those that [`Geometry`](crate::Geometry) has
    /// fields for.
    #[cfg(any(feature = "gltf", feature = "export"))]
    pub(crate) fn is_allowed(name: &str, width: usize) -> bool {
        match name.strip_prefix("COLOR_") {
            Some(set) => set.parse::<u32>().is_ok_and(|set| set > 0) && width >= 3,
            None => name.starts_with('_') || name.contains(':'),
        }
    }
}
