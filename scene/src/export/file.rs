//! Writes a file whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Replaces the file at `path` with `bytes` in one step.
pub(super) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        // A pipe or a device is there to be written to, not replaced. A folder fails here.
        return fs::write(path, bytes);
    }
    if existing.as_ref().is_some_and(|existing| existing.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
    }
    // A link stays a link, and what it points to is replaced.
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let (draft_path, mut draft) = create_beside(&path)?;
    let written = draft.write_all(bytes).and_then(|()| draft.sync_all());
    if let Some(existing) = existing {
        // Some file systems have no permissions to set.
        draft.set_permissions(existing.permissions()).ok();
    }
    drop(draft);
    written.and_then(|()| fs::rename(&draft_path, &path)).inspect_err(|_| _ = fs::remove_file(&draft_path))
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
