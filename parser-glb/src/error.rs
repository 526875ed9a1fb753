//! Faults that stop parsing, and those that are repaired.

use std::fmt::{self, Write};

type Source = Box<dyn std::error::Error + Send + Sync>;

/// Why a file or its data cannot be read. It displays as `/accessors/3: needs 480 bytes, bufferView 2 has 360`.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    pointer: String,
    /// A place in the JSON text that has yet to be turned into `pointer`.
    offset: Option<usize>,
    cause: String,
    source: Option<Source>,
}

/// The kinds of [`Error`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The JSON is malformed, or holds the wrong kind of value.
    Json,
    /// The JSON is not UTF-8.
    Encoding,
    /// The file or a buffer ends too early.
    Truncated,
    /// The file is not glTF 2.0.
    Version,
    /// The file requires an extension that was not accepted.
    UnsupportedExtension,
    /// A limit of [`Options`](crate::Options) is passed, or memory ran out.
    Limit,
    /// A reference, range or value breaks the specification.
    Invalid,
    /// A buffer could not be fetched, or was not provided.
    MissingData,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, pointer: impl fmt::Display, cause: impl fmt::Display) -> Self {
        let pointer = printable(pointer);
        let cause = printable(cause);
        Self(Box::new(Details { kind, pointer, offset: None, cause, source: None }))
    }

    #[cold]
    pub(crate) fn invalid(pointer: impl fmt::Display, cause: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Invalid, pointer, cause)
    }

    /// A fault in the JSON value that ends at `offset`, or is being read there.
    #[cold]
    pub(crate) fn at_offset(kind: ErrorKind, offset: usize, cause: impl fmt::Display) -> Self {
        let mut error = Self::new(kind, "", cause);
        error.0.offset = Some(offset);
        error
    }

    pub(crate) fn with_source(mut self, source: impl Into<Source>) -> Self {
        self.0.source = Some(source.into());
        self
    }

    pub(crate) fn with_pointer(mut self, pointer: impl fmt::Display) -> Self {
        self.0.pointer = printable(pointer);
        self
    }

    pub(crate) fn offset(&self) -> Option<usize> {
        self.0.offset
    }

    /// The kind of fault.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The JSON pointer of the faulty value. It is empty for the file as a whole.
    pub fn pointer(&self) -> &str {
        &self.0.pointer
    }

    /// The cause, without the place. Control characters from the file are escaped.
    pub fn message(&self) -> &str {
        &self.0.cause
    }

    #[cold]
    pub(crate) fn from_json(error: rigwork_json::Error) -> Self {
        let kind = match error.kind() {
            rigwork_json::ErrorKind::Truncated => ErrorKind::Truncated,
            rigwork_json::ErrorKind::DepthLimit => ErrorKind::Limit,
            rigwork_json::ErrorKind::InvalidUtf8 => ErrorKind::Encoding,
            _ => ErrorKind::Json,
        };
        Self::at_offset(kind, error.offset() + 1, &error).with_source(error)
    }
}

impl From<rigwork_json::Error> for Error {
    #[inline]
    fn from(error: rigwork_json::Error) -> Self {
        Self::from_json(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_placed(f, &self.0.pointer, &self.0.cause)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.source.as_deref().map(|source| source as _)
    }
}

/// A fault that was repaired or does no harm.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Warning {
    kind: WarningKind,
    pointer: String,
    cause: String,
}

/// The kinds of [`Warning`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WarningKind {
    /// The GLB container has a wrong length or wrong padding.
    Container,
    /// A value is invalid, and is treated as absent.
    IgnoredValue,
    /// A node is listed twice, or a scene's root has a parent.
    Hierarchy,
    /// An attribute has an unusual type or too many elements.
    Attribute,
    /// A required extension is unsupported, and [`Options::best_effort`](crate::Options::best_effort) is on.
    UnsupportedExtension,
}

impl Warning {
    /// The kind of fault.
    pub fn kind(&self) -> WarningKind {
        self.kind
    }

    /// The JSON pointer of the faulty value. It is empty for the file as a whole.
    pub fn pointer(&self) -> &str {
        &self.pointer
    }

    /// The cause, without the place. Control characters from the file are escaped.
    pub fn message(&self) -> &str {
        &self.cause
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_placed(f, &self.pointer, &self.cause)
    }
}

/// An exporter repeats its faults in every object, so only the first few of each kind are kept.
pub(crate) const MAX_WARNINGS_PER_KIND: usize = 16;

#[derive(Debug, Clone, Default)]
pub(crate) struct Warnings(pub(crate) Vec<Warning>);

impl Warnings {
    #[cold]
    pub(crate) fn add(&mut self, kind: WarningKind, pointer: impl fmt::Display, cause: impl fmt::Display) {
        if self.0.iter().filter(|warning| warning.kind == kind).count() < MAX_WARNINGS_PER_KIND {
            self.0.push(Warning { kind, pointer: printable(pointer), cause: printable(cause) });
        }
    }
}

fn write_placed(f: &mut fmt::Formatter<'_>, pointer: &str, cause: &str) -> fmt::Result {
    if pointer.is_empty() { f.write_str(cause) } else { write!(f, "{pointer}: {cause}") }
}

/// Messages quote the file, so they are kept short and free of control characters.
fn printable(text: impl fmt::Display) -> String {
    const MAX_LENGTH: usize = 600;
    let mut shown = String::new();
    for character in text.to_string().chars() {
        if shown.len() > MAX_LENGTH {
            return shown + "...";
        } else if character.is_control() {
            // Writing to a `String` cannot fail.
            let _ = write!(shown, "{}", character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}
