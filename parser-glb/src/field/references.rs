//! Checks every index in a file with one comparison for each table: that of the largest.

use std::num::NonZeroU32;

use rigwork_json::Reader;

use super::invalid_value;
use crate::{Error, ErrorKind};

/// The largest reference so far into each table.
#[derive(Debug, Default)]
pub(crate) struct References {
    pub(crate) scenes: Largest,
    pub(crate) nodes: Largest,
    pub(crate) meshes: Largest,
    pub(crate) skins: Largest,
    pub(crate) cameras: Largest,
    pub(crate) lights: Largest,
    pub(crate) materials: Largest,
    pub(crate) variants: Largest,
    pub(crate) textures: Largest,
    pub(crate) images: Largest,
    pub(crate) samplers: Largest,
    pub(crate) accessors: Largest,
    pub(crate) buffer_views: Largest,
    pub(crate) buffers: Largest,
}

impl References {
    pub(crate) fn forget_scenes(&mut self) {
        self.scenes = Largest::default();
    }
}

/// The largest reference into one table. Tables come in any order, so it is checked at the end.
#[derive(Debug, Default)]
pub(crate) struct Largest {
    /// The length that the table must have.
    needed: u32,
    offset: usize,
}

impl Largest {
    /// Returns the index plus one. An optional reference may be -1, which some exporters write for "none".
    #[inline(always)]
    pub(crate) fn read(&mut self, reader: &mut Reader<'_>) -> Result<Option<NonZeroU32>, Error> {
        let successor = u32::try_from(reader.i64()?.wrapping_add(1));
        let successor = successor.map_err(|_| invalid_value(reader, "expected an index"))?;
        if successor > self.needed {
            *self = Self { needed: successor, offset: reader.offset() };
        }
        Ok(NonZeroU32::new(successor))
    }

    pub(crate) fn check(&self, table: &str, length: usize) -> Result<(), Error> {
        if self.needed as usize <= length {
            return Ok(());
        }
        let cause = format!("refers to entry {} of `{table}`, which has {length}", self.needed - 1);
        Err(Error::at_offset(ErrorKind::Invalid, self.offset, cause))
    }
}
