//! Records of what was repaired or left out.

use std::fmt;

use crate::error::write_located;

/// Why a warning was given.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WarningKind {
    /// A material library, texture or other side file was not found.
    MissingFile,
    /// An image cannot be decoded, so its material does without.
    BadImage,
    /// Faulty data was repaired.
    Repaired,
    /// Something that is not supported was skipped.
    Skipped,
    /// Something is shown by an approximation.
    Approximated,
    /// Something was taken as written, though it is unlikely to be meant.
    Suspicious,
}

/// Something that did not stop a load or an export, but that the model's author would want to know.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Warning {
    kind: WarningKind,
    file: Option<String>,
    place: Option<String>,
    message: String,
}

impl Warning {
    /// A warning with no file or place yet.
    pub fn new(kind: WarningKind, message: impl Into<String>) -> Self {
        Self { kind, file: None, place: None, message: message.into() }
    }

    /// Names the file, unless one is named already.
    #[must_use]
    pub fn in_file(mut self, file: impl fmt::Display) -> Self {
        self.file.get_or_insert_with(|| file.to_string());
        self
    }

    /// Names the place, unless one is named already.
    #[must_use]
    pub fn at(mut self, place: impl fmt::Display) -> Self {
        self.place.get_or_insert_with(|| place.to_string());
        self
    }

    /// Why it was given.
    pub fn kind(&self) -> WarningKind {
        self.kind
    }

    /// The file that it concerns.
    pub fn file(&self) -> Option<&str> {
        self.file.as_deref()
    }

    /// A JSON pointer, a line, or an item of the model.
    pub fn place(&self) -> Option<&str> {
        self.place.as_deref()
    }

    /// The text alone.
    pub fn message(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_located(f, self.file(), self.place(), self.message())
    }
}
