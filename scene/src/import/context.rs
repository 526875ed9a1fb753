//! What an importer needs besides its bytes.

use std::collections::HashMap;
use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use super::format::refuse_lfs_pointer;
use super::limits::Budget;
use super::{FileData, Limits, Resolver, reference};
use crate::{Error, ErrorKind, Image, Result, Warning, WarningKind};

/// A damaged file could otherwise make millions.
const MOST_WARNINGS: usize = 1000;

/// The settings of a loader that importers read.
#[derive(Clone, Default)]
pub(super) struct Options {
    pub limits: Limits,
    pub best_effort: bool,
    pub invert_tr: bool,
    #[cfg(feature = "recoil")]
    pub recoil_textures: Option<PathBuf>,
}

/// One load in progress. The model's file is added to errors and warnings that name none.
pub(super) struct Context<'a> {
    pub options: &'a Options,
    /// The model's file.
    pub path: &'a Path,
    resolver: &'a dyn Resolver,
    budget: Budget,
    warnings: Vec<Warning>,
    warnings_left_out: usize,
    /// So that every reference to a file shares one image.
    images: HashMap<PathBuf, Option<Image>>,
}

/// A file that the model refers to.
pub(super) struct SideFile {
    /// Where it was found.
    pub path: PathBuf,
    pub data: FileData,
}

impl<'a> Context<'a> {
    pub fn new(options: &'a Options, resolver: &'a dyn Resolver, path: &'a Path, size: usize) -> Self {
        let budget = Budget::new(options.limits);
        budget.note_input(size);
        Self { options, path, resolver, budget, warnings: Vec::new(), warnings_left_out: 0, images: HashMap::new() }
    }

    pub fn limits(&self) -> &Limits {
        &self.options.limits
    }

    /// The folder that holds the model's file.
    pub fn folder(&self) -> &'a Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    /// Call before allocating `bytes` for geometry, keys or anything else whose size the file decides.
    pub fn spend(&self, bytes: u64) -> Result<()> {
        self.budget.spend(bytes)
    }

    /// Fails if `expanded` bytes of geometry and keys, or `decoded` bytes in all, are past a limit. Spends nothing.
    #[cfg(feature = "gltf")]
    pub fn check_room(&self, expanded: u64, decoded: u64) -> Result<()> {
        self.budget.check_decoded(decoded).and_then(|()| self.budget.check_expanded(expanded))
    }

    /// How many bytes may still be spent, and the name of the limit that says so.
    #[cfg(feature = "fbx")]
    pub fn room(&self) -> (u64, &'static str) {
        self.budget.room()
    }

    pub fn spend_on_pixels(&self, bytes: u64) -> Result<()> {
        self.budget.spend_on_pixels(bytes)
    }

    pub fn warn(&mut self, warning: Warning) {
        if self.warnings.len() < MOST_WARNINGS {
            self.warnings.push(warning.in_file(self.path.display()));
        } else {
            self.warnings_left_out += 1;
        }
    }

    pub fn into_warnings(mut self) -> Vec<Warning> {
        if self.warnings_left_out > 0 {
            let message = format!("{} more warnings are not listed", self.warnings_left_out);
            self.warnings.push(Warning::new(WarningKind::Skipped, message).in_file(self.path.display()));
        }
        self.warnings
    }

    /// Reads what a file in `folder` calls `reference`, which is not percent-encoded. A failure's message starts with
    /// the reference, as in "a.bin not found"; unless it is a limit, its kind is [`ErrorKind::Io`].
    pub fn read_side_file(&self, folder: &Path, reference: &str) -> Result<SideFile> {
        let file = self.find(folder, reference)?;
        self.budget.note_input(file.data.len());
        self.spend(file.data.len() as u64)?;
        Ok(file)
    }

    /// Looks in each of `folders`, of which there is one at least, and reports the first one's failure.
    pub fn find_in(&self, folders: &[&Path], reference: &str) -> Result<SideFile> {
        let others = folders[1..].iter().filter(|folder| **folder != folders[0]);
        others.fold(self.find(folders[0], reference), |found, folder| {
            found.or_else(|error| self.find(folder, reference).map_err(|_| error))
        })
    }

    /// For an image that the model names but that is not used.
    #[cfg(feature = "obj")]
    pub fn warn_if_missing(&mut self, folders: &[&Path], reference: &str, locate: impl FnOnce(Warning) -> Warning) {
        let key = folders[0].join(reference);
        if !self.images.contains_key(&key)
            && let Err(error) = self.find_in(folders, reference)
        {
            self.images.insert(key, None);
            self.warn(locate(missing_image(&error)));
        }
    }

    fn find(&self, folder: &Path, reference: &str) -> Result<SideFile> {
        let failure = |cause: &dyn Display| Error::new(ErrorKind::Io, format!("{reference}{cause}"));
        if reference::is_url(reference) {
            return Err(failure(&" is a URL, and URLs are not fetched"));
        }
        let mut refusal = None;
        for path in reference::candidates(folder, reference) {
            match self.resolver.read(&path) {
                Ok(data) => {
                    refuse_lfs_pointer(&data).map_err(|error| failure(&format_args!(": {}", error.message())))?;
                    return Ok(SideFile { path, data });
                }
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => _ = refusal.get_or_insert(error),
            }
        }
        Err(match refusal {
            Some(error) => failure(&format_args!(" cannot be read: {error}")).with_source(error),
            None => failure(&" not found").with_source(io::Error::from(io::ErrorKind::NotFound)),
        })
    }

    /// The image that `reference` names in the first of `folders` that has it. One that is missing or undecodable gives
    /// `None` and a warning, located by `locate`; only a limit is an error.
    pub fn image_from_file(
        &mut self,
        folders: &[&Path],
        reference: &str,
        locate: impl FnOnce(Warning) -> Warning,
    ) -> Result<Option<Image>> {
        let key = folders[0].join(reference);
        if let Some(known) = self.images.get(&key) {
            return Ok(known.clone());
        }
        let image = match self.find_in(folders, reference) {
            Ok(file) => {
                self.budget.note_input(file.data.len());
                let name = file.path.file_name().unwrap_or_default().to_string_lossy();
                self.image_from_bytes(&name, &file.data, locate)?
            }
            Err(error) => {
                self.warn(locate(missing_image(&error)));
                None
            }
        };
        self.images.insert(key, image.clone());
        Ok(image)
    }

    /// Copies `bytes` and reads their header; otherwise as [`image_from_file`](Self::image_from_file).
    pub fn image_from_bytes(
        &mut self,
        name: &str,
        bytes: &[u8],
        locate: impl FnOnce(Warning) -> Warning,
    ) -> Result<Option<Image>> {
        match Image::read_header(bytes, self.limits().max_image_side) {
            Ok(header) => {
                self.spend(bytes.len() as u64)?;
                self.budget.spend_on_pixels(header.decoded_bytes())?;
                Ok(Some(Image::with_header(name.into(), header, bytes.into())))
            }
            Err(error) if error.kind() == ErrorKind::Limit => {
                Err(Error::new(ErrorKind::Limit, format!("image {name:?}: {}", error.message())))
            }
            Err(error) => {
                self.warn(locate(Image::warning(name, &error)));
                Ok(None)
            }
        }
    }
}

fn missing_image(error: &Error) -> Warning {
    Warning::new(WarningKind::MissingFile, format!("image {}", error.message()))
}
