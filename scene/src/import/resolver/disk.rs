//! Files on disk.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use encoding_rs::WINDOWS_1252;

use super::{Backing, FileData, Mapping, Resolver};

/// Smaller files are quicker to read than to map.
const SMALLEST_MAPPED: u64 = 1 << 20;
/// Smaller folders are listed afresh for each look-up.
const SMALLEST_REMEMBERED: usize = 256;
/// How far up from a missing file a folder that exists is looked for. Each try costs a walk of the whole path.
const MOST_ANCESTORS: usize = 256;

/// Reads regular files from disk. A path that does not exist as spelled is matched in any letter case.
///
/// Files of a megabyte or more are mapped into memory while the model loads, and must not be changed or shortened
/// meanwhile. Where another process might do that, use [`without_mapping`](Self::without_mapping).
#[derive(Debug, Default)]
pub struct DiskResolver {
    root: Option<PathBuf>,
    never_maps: bool,
    /// Keeps many misspelt references into one large folder from taking quadratic time.
    listings: Mutex<HashMap<PathBuf, Listing>>,
}

#[derive(Debug)]
struct Listing {
    modified: Option<SystemTime>,
    /// By their folded spelling.
    names: HashMap<String, OsString>,
}

impl DiskResolver {
    /// Follows any path, `../textures/` included.
    pub fn new() -> Self {
        Self::default()
    }

    /// Refuses every file that lies outside `root` once links are resolved, for services that open strangers' files.
    pub fn confined_to(root: impl Into<PathBuf>) -> Self {
        Self { root: Some(root.into()), ..Self::default() }
    }

    /// Copies every file into memory, whatever its size.
    #[must_use]
    pub fn without_mapping(self) -> Self {
        Self { never_maps: true, ..self }
    }

    /// The path that [`read`](Resolver::read) opens for `path`: itself, unless it exists only in another letter case.
    pub fn locate(&self, path: &Path) -> PathBuf {
        if path.exists() { None } else { self.respell(path) }.unwrap_or_else(|| path.to_owned())
    }

    /// Corrects the letter case of each part that does not exist as spelled.
    fn respell(&self, path: &Path) -> Option<PathBuf> {
        let mut found = PathBuf::new();
        for part in path.components() {
            match part {
                Component::Normal(name) if found.join(name).symlink_metadata().is_err() => {
                    let name = self.find_entry(or_current(&found), name)?;
                    found.push(name);
                }
                _ => found.push(part),
            }
        }
        Some(found)
    }

    fn find_entry(&self, folder: &Path, name: &OsStr) -> Option<OsString> {
        let modified = folder.metadata().ok()?.modified().ok();
        let mut listings = self.listings.lock().unwrap_or_else(PoisonError::into_inner);
        let remembered = listings.remove(folder).filter(|listing| modified.is_some() && listing.modified == modified);
        let listing = remembered.or_else(|| {
            let mut names: Vec<_> = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.file_name()).collect();
            // Of names that differ only in case, the same one wins on every system.
            names.sort_unstable();
            Some(Listing { modified, names: names.into_iter().map(|name| (fold(&name), name)).collect() })
        })?;
        let entry = listing.names.get(&fold(name)).cloned();
        if listing.names.len() >= SMALLEST_REMEMBERED {
            listings.insert(folder.to_owned(), listing);
        }
        entry
    }

    fn read_regular_file(&self, path: &Path) -> io::Result<FileData> {
        // Checked before opening, which would wait for ever on a pipe, and again on what was opened.
        regular_size(&path.metadata()?)?;
        let file = File::open(path)?;
        let size = regular_size(&file.metadata()?)?;
        if size >= SMALLEST_MAPPED
            && !self.never_maps
            && let Ok(mapping) = Mapping::new(&file, size)
        {
            return Ok(FileData(Backing::Mapped(mapping)));
        }
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(usize::try_from(size).unwrap_or(usize::MAX))?;
        file.take(size).read_to_end(&mut bytes)?;
        Ok(bytes.into())
    }
}

impl Resolver for DiskResolver {
    fn read(&self, path: &Path) -> io::Result<FileData> {
        let path = &self.locate(path);
        match &self.root {
            Some(root) => self.read_regular_file(&confine(path, root)?),
            None => self.read_regular_file(path),
        }
    }
}

/// The real path of a file within `root`. Outside it, the answer does not tell whether the file exists.
fn confine(path: &Path, root: &Path) -> io::Result<PathBuf> {
    let real_root = or_current(root).canonicalize();
    let real_root = real_root.map_err(|error| io::Error::other(format!("root folder {}: {error}", root.display())))?;
    let real_path = path.canonicalize();
    let nearest = match &real_path {
        Ok(real_path) => Some(real_path.clone()),
        Err(_) => path.ancestors().take(MOST_ANCESTORS).find_map(|ancestor| or_current(ancestor).canonicalize().ok()),
    };
    if nearest.is_some_and(|nearest| nearest.starts_with(&real_root)) {
        return real_path;
    }
    Err(io::Error::new(io::ErrorKind::PermissionDenied, format!("it is outside the root folder {}", root.display())))
}

fn or_current(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() { Path::new(".") } else { folder }
}

fn regular_size(metadata: &Metadata) -> io::Result<u64> {
    let message = if metadata.is_dir() { "it is a folder, not a regular file" } else { "it is not a regular file" };
    metadata.is_file().then_some(metadata.len()).ok_or_else(|| io::Error::new(io::ErrorKind::InvalidInput, message))
}

/// In lower case. A name that is not UTF-8, as old archives leave them, is read as the OBJ parser reads a reference to
/// it.
fn fold(name: &OsStr) -> String {
    let legacy = || WINDOWS_1252.decode_without_bom_handling(name.as_encoded_bytes()).0.to_lowercase();
    name.to_str().map_or_else(legacy, str::to_lowercase)
}
