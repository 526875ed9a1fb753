//! Reading one field of a table from JSON tokens, within the limits.

mod macros;
mod references;
mod types;

pub(crate) use macros::{index_of, json_enum, json_object};
pub(crate) use references::References;
use rigwork_json::Reader;
pub(crate) use types::color;

use crate::error::MAX_WARNINGS_PER_KIND;
use crate::{Error, ErrorKind, Options};

/// A value that can be read from JSON.
pub(crate) trait Field<'a>: Sized {
    fn read(reader: &mut Reader<'a>, context: &mut Context<'_>) -> Result<Self, Error>;

    /// Reads into a value that has its default. Large types override this, to be built where they will stay.
    #[inline(always)]
    fn read_in_place(&mut self, reader: &mut Reader<'a>, context: &mut Context<'_>) -> Result<(), Error> {
        Self::read(reader, context).map(|value| *self = value)
    }

    /// Replaces any value. Types whose `read_in_place` relies on the default override this.
    #[inline(always)]
    fn read_over(&mut self, reader: &mut Reader<'a>, context: &mut Context<'_>) -> Result<(), Error> {
        self.read_in_place(reader, context)
    }

    /// Reads a field that may be absent. Types that have a way to write "none" override this.
    #[inline(always)]
    fn read_optional(reader: &mut Reader<'a>, context: &mut Context<'_>) -> Result<Option<Self>, Error> {
        Self::read(reader, context).map(Some)
    }

    /// Reads the next object's member `key`, as many extensions only wrap one value. No key reads the value itself.
    fn read_within(
        &mut self,
        key: Option<&str>,
        reader: &mut Reader<'a>,
        context: &mut Context<'_>,
    ) -> Result<(), Error> {
        if key.is_none() {
            return Self::read(reader, context).map(|value| *self = value);
        }
        reader.object(|reader, found| {
            if key == Some(found) {
                *self = Self::read(reader, context)?;
            }
            Ok(())
        })
    }
}

/// What reading a value needs besides its tokens.
pub(crate) struct Context<'o> {
    options: &'o Options,
    json_length: usize,
    table_bytes: u64,
    pub(crate) references: References,
    /// The ends of ignored values. Tracking a path all along would slow every file, so pointers are worked out later.
    pub(crate) ignored: Vec<(usize, &'static str)>,
}

impl<'o> Context<'o> {
    pub(crate) fn new(options: &'o Options, json_length: usize) -> Self {
        Self { options, json_length, table_bytes: 0, references: References::default(), ignored: Vec::new() }
    }

    /// Notes that the value just read is invalid and is treated as absent.
    #[cold]
    pub(crate) fn ignore(&mut self, reader: &Reader<'_>, cause: &'static str) {
        if self.ignored.len() < MAX_WARNINGS_PER_KIND {
            self.ignored.push((reader.offset(), cause));
        }
    }

    /// Checks the limits before an array's item number `count`, of `size` bytes, is stored.
    #[inline]
    pub(crate) fn reserve(&mut self, reader: &Reader<'_>, count: usize, size: usize) -> Result<(), Error> {
        self.table_bytes += size as u64;
        if self.table_bytes > self.options.max_decoded_bytes || count as u64 >= self.options.max_elements {
            return Err(self.past_limit(reader.offset() + 1));
        }
        Ok(())
    }

    /// How many more items to make room for in a long array, whose first `count` took the text from `start` to here.
    ///
    /// Doubling would copy a large table, and touch its memory, twice over. The rest of the text can hold only so many
    /// more such items, and room that is never used costs nothing.
    #[inline(never)]
    pub(crate) fn forecast(&self, reader: &Reader<'_>, start: usize, count: usize, size: usize) -> usize {
        /// The text after an array may be anything, so it never grows to more than 32 times its length at once.
        const MOST_GROWTH: usize = 31;
        let item_length = ((reader.offset() - start) / count).max(1);
        let affordable = self.options.max_decoded_bytes.saturating_sub(self.table_bytes) / size as u64;
        let likely =
            (self.json_length.saturating_sub(reader.offset()) / item_length).min(count.saturating_mul(MOST_GROWTH));
        (likely as u64).min(affordable) as usize
    }

    #[cold]
    fn past_limit(&self, offset: usize) -> Error {
        let Options { max_decoded_bytes, max_elements, .. } = self.options;
        let cause = if self.table_bytes > *max_decoded_bytes {
            format!("the tables are past the limit max_decoded_bytes of {max_decoded_bytes}")
        } else {
            format!("the array is past the limit max_elements of {max_elements}")
        };
        Error::at_offset(ErrorKind::Limit, offset, cause)
    }
}

/// A fault in the value just read.
#[cold]
pub(crate) fn invalid_value(reader: &Reader<'_>, cause: impl std::fmt::Display) -> Error {
    Error::at_offset(ErrorKind::Invalid, reader.offset(), cause)
}
