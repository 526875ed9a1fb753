//! The sections of a KTX2 file.
//!
//! The ktx2 crate's own reader also parses the data format descriptor, which is not needed here, and panics on some.

use ktx2::{Header, KeyValueDataIterator, Level, LevelIndex};

use super::super::damaged;
use crate::Result;
use crate::error::ensure;

pub struct Container<'a> {
    pub header: Header,
    /// Largest first; one at least.
    pub levels: Vec<Level<'a>>,
    keys: &'a [u8],
}

impl<'a> Container<'a> {
    pub fn new(bytes: &'a [u8]) -> Result<Self> {
        let truncated = || damaged("the KTX2 is truncated");
        let section = |start: u64, length: u64| {
            let rest = usize::try_from(start).ok().and_then(|start| bytes.get(start..));
            rest.and_then(|rest| rest.get(..usize::try_from(length).ok()?)).ok_or_else(truncated)
        };
        let (header, rest) = bytes.split_first_chunk().ok_or_else(truncated)?;
        let header = Header::from_bytes(header).map_err(damaged)?;
        let longer_side = header.pixel_width.max(header.pixel_height).max(1);
        ensure!(header.level_count <= longer_side.ilog2() + 1, "it has more mip levels than its size allows");

        let entries = rest.as_chunks().0.get(..header.level_count.max(1) as usize).ok_or_else(truncated)?;
        let level = |entry| {
            let LevelIndex { byte_offset, byte_length, uncompressed_byte_length } = LevelIndex::from_bytes(entry);
            Ok(Level { data: section(byte_offset, byte_length)?, uncompressed_byte_length })
        };
        let levels = entries.iter().map(level).collect::<Result<_>>()?;
        let keys = section(header.index.kvd_byte_offset.into(), header.index.kvd_byte_length.into())?;
        Ok(Self { header, levels, keys })
    }

    pub fn value(&self, key: &str) -> Option<&'a [u8]> {
        KeyValueDataIterator::new(self.keys).find(|(found, _)| *found == key).map(|(_, value)| value)
    }
}
