//! Writes a file whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

/// A file that is written beside its destination, which it replaces only when committed.
#[derive(Debug)]
pub struct Draft {
    file: File,
    /// The draft's path and the destination's. `None` for a pipe or a device, which is written to, not replaced.
    paths: Option<(TempPath, PathBuf)>,
}

impl Draft {
    /// Starts a replacement for the file at `path`.
    pub fn create(path: &Path) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            // A folder fails here.
            return Ok(Self { file: File::create(path)?, paths: None });
        }
        if existing.as_ref().is_some_and(|existing| existing.permissions().readonly()) {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
        }
        // A link stays a link, and what it points to is replaced.
        let destination = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        // A rename is atomic only within one file system. The file is made as any other is, and not as a private one.
        let folder = destination.parent().unwrap_or(&destination);
        let draft = tempfile::Builder::new()
            .prefix(".rigwork-")
            .suffix(".tmp")
            .make_in(folder, |path| File::create_new(path))?;
        let (file, draft) = draft.into_parts();
        if let Some(existing) = existing {
            // Some file systems have no permissions to set.
            file.set_permissions(existing.permissions()).ok();
        }
        Ok(Self { file, paths: Some((draft, destination)) })
    }

    /// Where the content goes.
    pub fn file(&self) -> &File {
        &self.file
    }

    /// The file that would be left if the process ended now.
    pub fn temporary_path(&self) -> Option<&Path> {
        self.paths.as_ref().map(|(draft, _)| &**draft)
    }

    /// Puts what was written in the destination's place, in one step.
    pub fn commit(self) -> io::Result<()> {
        let Some((draft, destination)) = self.paths else { return Ok(()) };
        self.file.sync_all()?;
        Ok(draft.persist(destination)?)
    }
}

/// Replaces the file at `path` with `bytes`.
pub(super) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let draft = Draft::create(path)?;
    draft.file().write_all(bytes)?;
    draft.commit()
}
