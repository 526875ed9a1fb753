//! Wavefront OBJ and MTL to a model.

mod geometry;
mod indexing;
mod library;
mod maps;
mod material;
mod meshes;
mod normals;
mod origins;
mod sides;
pub(super) mod texels;
mod tree;

use rigwork_obj::{Attribute, Obj, Parser};

use super::{Context, FileData};
use crate::{Error, ErrorKind, ModelBuilder, Result, Warning, WarningKind};

/// How much text each thread is given at a time. Only that much of a mapped file is in memory at once.
const CHUNK_BYTES: usize = 2 << 20;

/// A smaller file is not worth waking threads for.
const SMALLEST_SHARED: usize = CHUNK_BYTES / 4;

/// The most that an element of any of the parser's arrays takes.
const ELEMENT_BYTES: u64 = 12;

/// About what a node or a mesh takes, apart from its name and arrays.
const OVERHEAD_BYTES: u64 = 512;

/// `file` holds `bytes`, if a resolver gave them.
pub(super) fn import(bytes: &[u8], file: Option<&FileData>, context: &mut Context<'_>) -> Result<ModelBuilder> {
    let obj = parse(bytes, file, context)?;
    for warning in obj.warnings() {
        context.warn(convert_warning(warning));
    }
    let mut builder = ModelBuilder::new();
    material::add_materials(&obj, &mut builder, context)?;
    let mut sets = tree::add_nodes(&obj, &mut builder, context)?;
    sides::show_open_shells_from_behind(&obj, &sets, &mut builder);
    origins::set_origins(&obj, &mut sets, &mut builder);
    meshes::add_meshes(obj, &sets, &mut builder, context)?;
    Ok(builder)
}

fn parse(bytes: &[u8], file: Option<&FileData>, context: &Context<'_>) -> Result<Obj> {
    // The parser's arrays must fit the budget too.
    let affordable = usize::try_from(context.limits().max_decoded_bytes / ELEMENT_BYTES).unwrap_or(usize::MAX);
    let limit_name = if affordable < context.limits().max_elements { "max_decoded_bytes" } else { "max_elements" };
    let convert = |error| convert_error(error, limit_name);
    let mut parser = Parser::new().max_elements(context.limits().max_elements.min(affordable));
    let threads = if bytes.len() > SMALLEST_SHARED { thread_count() } else { 1 };
    let mut start = 0;
    for chunk in bytes.chunks(CHUNK_BYTES * threads) {
        parser.feed_parallel(chunk, |work| spread(work, threads)).map_err(convert)?;
        if let Some(file) = file {
            file.evict(start..start + chunk.len());
        }
        start += chunk.len();
    }
    parser.finish().map_err(convert)
}

fn thread_count() -> usize {
    #[cfg(feature = "rayon")]
    return rayon::current_num_threads();
    #[cfg(not(feature = "rayon"))]
    1
}

#[cfg_attr(not(feature = "rayon"), expect(unused_variables))]
fn spread(work: &(dyn Fn() + Sync), threads: usize) {
    #[cfg(feature = "rayon")]
    if threads > 1 {
        return rayon::in_place_scope(|scope| {
            for _ in 1..threads {
                scope.spawn(|_| work());
            }
            work();
        });
    }
    work();
}

fn place(line: usize) -> String {
    format!("line {line}")
}

fn convert_error(error: rigwork_obj::Error, limit_name: &str) -> Error {
    let converted = match error.kind() {
        rigwork_obj::ErrorKind::NotObj => {
            Error::new(ErrorKind::Unsupported, "this is not an OBJ, glTF, FBX or BVH file")
        }
        kind @ rigwork_obj::ErrorKind::TooManyElements { .. } => {
            Error::new(ErrorKind::Limit, format!("{kind} (set by {limit_name})"))
        }
        kind => Error::invalid(kind.to_string()),
    };
    match error.line() {
        Some(line) => converted.at(place(line)),
        None => converted,
    }
}

fn convert_warning(warning: &rigwork_obj::Warning) -> Warning {
    use rigwork_obj::WarningKind as Cause;

    let (kind, remedy) = match warning.kind() {
        Cause::NotFinite(Attribute::Normal) => (WarningKind::Repaired, "; it was made from the faces"),
        Cause::NotFinite(Attribute::Texcoord) => (WarningKind::Repaired, "; it was set to zero"),
        Cause::NotFinite(_) => (WarningKind::Skipped, "; it was left out"),
        Cause::AbsentAttribute(_) => (WarningKind::Repaired, ""),
        Cause::TangledPolygon => (WarningKind::Approximated, ""),
        _ => (WarningKind::Skipped, ""),
    };
    let more = if warning.count() > 1 { format!(" (and {} more)", warning.count() - 1) } else { String::new() };
    let converted = Warning::new(kind, format!("{}{remedy}{more}", warning.kind()));
    match warning.line() {
        Some(line) => converted.at(place(line)),
        None => converted,
    }
}
