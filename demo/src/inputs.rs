//! Remembers every file that the command reads, so that it never writes over one.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use clap::builder::{PathBufValueParser, TypedValueParser};
use rigwork_scene::{DiskResolver, FileData, Resolver};

/// Each with the length that it had, if it was there.
fn files_read() -> MutexGuard<'static, BTreeMap<PathBuf, Option<u64>>> {
    static FILES_READ: Mutex<BTreeMap<PathBuf, Option<u64>>> = Mutex::new(BTreeMap::new());
    FILES_READ.lock().unwrap_or_else(PoisonError::into_inner)
}

fn length_of(path: &Path) -> Option<u64> {
    path.metadata().ok().map(|metadata| metadata.len())
}

pub fn note(path: &Path) {
    files_read().insert(path.to_owned(), length_of(path));
}

/// The size of all the files that have been read.
pub fn bytes_read() -> u64 {
    let mut seen = HashSet::new();
    let files = files_read();
    files.iter().filter(|(path, _)| seen.insert(path.canonicalize().ok())).filter_map(|(_, &length)| length).sum()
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
    // Comparing opens both, which is too slow to do for every pair of thousands of inputs and outputs.
    let length = length_of(path);
    let files = files_read();
    let mut alike =
        files.iter().filter(|&(read, &had)| had.is_none() || had == length || read.file_name() == path.file_name());
    alike.find(|(read, _)| is_same_file(read, path)).map(|(read, _)| read.clone())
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
