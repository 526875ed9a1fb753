//! Writes a file whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// A file that is written beside its destination, which it replaces only when committed.
#[derive(Debug)]
pub struct Draft {
    file: File,
    /// The draft's path and the destination's. `None` for a pipe or a device, which is written to, not replaced.
    paths: Option<(PathBuf, PathBuf)>,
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
        let destination = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let (draft, file) = create_beside(&destination)?;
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

    /// Puts what was written in the destination's place, in one step.
    pub fn commit(mut self) -> io::Result<()> {
        if let Some((draft, destination)) = &self.paths {
            self.file.sync_all()?;
            fs::rename(draft, destination)?;
        }
        self.paths = None;
        Ok(())
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        if let Some((draft, _)) = &self.paths {
            fs::remove_file(draft).ok();
        }
    }
}

/// Replaces the file at `path` with `bytes`.
pub(super) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let draft = Draft::create(path)?;
    draft.file().write_all(bytes)?;
    draft.commit()
}

/// A new file in the same folder, since a rename is atomic only within one file system.
fn create_beside(path: &Path) -> io::Result<(PathBuf, File)> {
    let mut attempt = 0u32;
    loop {
        let draft = path.with_file_name(format!(".rigwork-{}-{attempt}.tmp", std::process::id()));
        match File::create_new(&draft) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists && attempt < 10_000 => attempt += 1,
            created => return created.map(|file| (draft, file)),
        }
    }
}
