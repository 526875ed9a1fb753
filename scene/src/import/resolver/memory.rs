//! Files held in memory.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::{fmt, io};

use super::{FileData, Resolver};

/// Serves the files that it was given, and never touches the disk. Paths match in any letter case, unless several do.
#[derive(Clone, Default)]
pub struct MemoryResolver {
    files: HashMap<String, Arc<[u8]>>,
    /// The first path given for each lower-case spelling.
    spellings: HashMap<String, String>,
}

impl MemoryResolver {
    /// A resolver with no files.
    pub fn new() -> Self {
        Self::default()
    }

    /// With one more file, which replaces any of that path.
    #[must_use]
    pub fn with_file(mut self, path: impl AsRef<Path>, bytes: impl Into<Arc<[u8]>>) -> Self {
        let path = normalize(path.as_ref());
        self.spellings.entry(path.to_lowercase()).or_insert_with(|| path.clone());
        self.files.insert(path, bytes.into());
        self
    }
}

impl Resolver for MemoryResolver {
    fn read(&self, path: &Path) -> io::Result<FileData> {
        let path = normalize(path);
        let bytes = self.files.get(&path).or_else(|| self.files.get(self.spellings.get(&path.to_lowercase())?));
        bytes.cloned().map(FileData::new).ok_or_else(|| io::ErrorKind::NotFound.into())
    }
}

impl fmt::Debug for MemoryResolver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MemoryResolver").field("files", &self.files.keys()).finish()
    }
}

/// With single forward slashes, and without the `.` and `..` that can be removed.
fn normalize(path: &Path) -> String {
    let path = path.to_string_lossy();
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")) {
        if part != ".." || parts.pop_if(|last| *last != "..").is_none() {
            parts.push(part);
        }
    }
    parts.join("/")
}
