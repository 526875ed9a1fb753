//! JSON tokens to tables, in one pass.
//!
//! That pass notes only the offsets of faults. For a file that has any, a second finds their JSON pointers.

mod header;
mod pointer;

use rigwork_json::Reader;

use crate::error::Warnings;
use crate::field::{Context, Field};
use crate::{Error, Options, Tables, WarningKind};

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
