//! The obj importer.

use super::Context;
use crate::{Error, ErrorKind, ModelBuilder, Result};

pub(super) fn import(
    _bytes: &[u8],
    _file: Option<&super::FileData>,
    _context: &mut Context<'_>,
) -> Result<ModelBuilder> {
    Err(Error::new(ErrorKind::Unsupported, "this build has no obj importer"))
}
