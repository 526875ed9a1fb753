//! JSON tokens to tables, in one pass.

mod fields;
mod header;
mod macros;
mod pointer;

pub(crate) use fields::{Field, color};
pub(crate) use macros::{json_enum, json_object, place_of};
use rigwork_json::Reader;

use crate::error::{MAX_WARNINGS_PER_KIND, Warnings};
use crate::tables::References;
use crate::{Error, ErrorKind, Options, Tables, WarningKind};

/// What reading a value needs besides its tokens.
pub(crate) struct Context<'o> {
    options: &'o Options,
    json_length: usize,
    table_bytes: u64,
    pub(crate) references: References,
    /// The ends of ignored values. Tracking a path all along would slow every file, so pointers are worked out later.
    ignored: Vec<(usize, &'static str)>,
}

impl<'o> Context<'o> {
    fn new(options: &'o Options, json_length: usize) -> Self {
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

/// JSON as exporters really write it.
fn json_options(options: &Options) -> rigwork_json::Options {
    rigwork_json::Options::default().max_depth(options.max_depth).allow_non_finite(true).allow_half_surrogates(true)
}

/// Reads one value apart from its file, and checks its indices against that file's `tables`.
pub(crate) fn fragment<'a, T: Field<'a>>(json: &'a str, tables: &Tables<'_>) -> Result<T, Error> {
    let options = Options::default();
    let mut reader = Reader::with_options(json.as_bytes(), json_options(&options));
    let mut context = Context::new(&options, json.len());
    let value = T::read(&mut reader, &mut context)?;
    reader.finish()?;
    context.references.check(tables).map(|()| value)
}

/// Reads the tables and checks the version, the required extensions and every index.
pub(crate) fn tables<'a>(json: &'a [u8], options: &Options, warnings: &mut Warnings) -> Result<Tables<'a>, Error> {
    let json_options = json_options(options);
    let mut reader = Reader::with_options(json, json_options);
    let mut context = Context::new(options, json.len());
    let read = Tables::read(&mut reader, &mut context).and_then(|mut tables| {
        reader.finish()?;
        // Some exporters always write `"scene": 0`.
        if tables.scenes.is_empty() && tables.scene.take().is_some() {
            context.references.forget_scenes();
            warnings.add(WarningKind::IgnoredValue, "/scene", "is ignored, as there are no scenes");
        }
        context.references.check(&tables)?;
        Ok(tables)
    });
    match read {
        Ok(tables) => {
            header::Header::of(&tables).check(options, warnings)?;
            let pointers = pointer::pointers(json, json_options, context.ignored.iter().map(|&(offset, _)| offset));
            for (pointer, (_, cause)) in pointers.iter().zip(&context.ignored) {
                warnings.add(WarningKind::IgnoredValue, pointer, cause);
            }
            Ok(tables)
        }
        Err(error) => {
            // Another version, an unknown extension or a cut explains the fault better than the fault does.
            let header = header::Header::scan(Reader::with_options(json, json_options));
            header.check(options, warnings)?;
            let error = header.truncation.map_or(error, Error::from);
            Err(match pointer::pointers(json, json_options, error.offset()).pop() {
                Some(pointer) => error.with_pointer(pointer),
                None => error,
            })
        }
    }
}
