//! The one way in which the command writes a file: whole or not at all, and never over one that it has read.

use std::fmt::Display;
use std::fs::File;
use std::path::{Path, PathBuf};

use rigwork_scene::internal::Draft;

use super::{Format, interruption};
use crate::{Failure, Result, inputs};

/// A file that is being written beside its destination, which it replaces only when finished.
pub struct OutputFile {
    path: PathBuf,
    draft: Draft,
}

impl OutputFile {
    pub fn create(path: &Path, format: Format) -> Result<Self> {
        if let Some(name) = inputs::name_read_by(path) {
            return Err(unwritable(
                path,
                format_args!("it would replace {}, which this command reads", name.display()),
            ));
        }
        Self::replacing_an_input(path, format)
    }

    /// As [`create`](Self::create), for a file that is meant to be rewritten.
    pub fn replacing_an_input(path: &Path, format: Format) -> Result<Self> {
        // A link is written through, so the name at its other end counts too.
        for name in [path, &path.canonicalize().unwrap_or_default()] {
            format.check_name(name).map_err(|failure| unwritable(name, failure))?;
        }
        let draft = interruption::guard(path).map_err(|error| unwritable(path, error))?;
        Ok(Self { path: path.to_owned(), draft })
    }

    /// Where the content goes.
    pub fn file(&self) -> &File {
        self.draft.file()
    }

    /// Names this file in an error that came of writing it.
    pub fn failure(&self, cause: impl Display) -> Failure {
        unwritable(&self.path, cause)
    }

    pub fn finish(self) -> Result<()> {
        self.draft.commit().map_err(|error| unwritable(&self.path, error))
    }
}

fn unwritable(path: &Path, cause: impl Display) -> Failure {
    format!("cannot write {}: {cause}", path.display()).into()
}
