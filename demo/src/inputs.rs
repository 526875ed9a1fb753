//! Remembers every file that the command reads, so that it never writes over one.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use clap::builder::{PathBufValueParser, TypedValueParser};
use rigwork_scene::{DiskResolver, FileData, Resolver};

fn files_read() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    static FILES_READ: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    FILES_READ.lock().unwrap_or_else(PoisonError::into_inner)
}

fn note(path: &Path) {
    files_read().insert(path.to_owned());
}

/// Parses an argument that names a file to read. It is noted at once, as an output may be made before it is read.
pub fn path_parser() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().map(|path| {
        note(&path);
        path
    })
}

/// The name by which the file at `path` was read, if it was. Any spelling of it and any link to it counts.
pub fn name_read_by(path: &Path) -> Option<PathBuf> {
    if !path.is_file() {
        return None;
    }
    files_read().iter().find(|read| is_same_file(read, path)).cloned()
}

/// Whether both name one regular file. Comparing opens them, which would wait for ever on a pipe.
pub fn is_same_file(first: &Path, second: &Path) -> bool {
    first.is_file() && second.is_file() && same_file::is_same_file(first, second).unwrap_or(false)
}

/// Reads a model's files, and notes each.
pub struct Disk(pub DiskResolver);

impl Resolver for Disk {
    fn read(&self, path: &Path) -> io::Result<FileData> {
        let found = self.0.locate(path);
        note(&found);
        self.0.read(&found)
    }
}
