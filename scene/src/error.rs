//! The crate's error type.

use std::fmt;

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, in broad terms.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file could not be read or written.
    Io,
    /// The data breaks the rules of its format, or of a model.
    Invalid,
    /// The data needs a format, extension or Cargo feature that this build lacks.
    Unsupported,
    /// The data is past one of the limits.
    Limit,
    /// Strict loading met something that would otherwise be a warning.
    Strict,
    /// An id or index names nothing.
    NotFound,
    /// The model was disposed, or has released the data asked for.
    Disposed,
}

/// A failure, with its file, its place in that file or model, and its cause.
///
/// Its text is complete. Where a file could not be read or written, its [`source`](std::error::Error::source) is the
/// [`std::io::Error`], for code that acts on the kind.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    file: Option<String>,
    place: Option<String>,
    message: String,
    source: Option<Box<dyn std::error::Error + Send + Sync>>,
}

impl Error {
    /// An error with no file or place yet.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details { kind, file: None, place: None, message: message.into(), source: None }))
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub(crate) fn not_found(what: impl fmt::Display) -> Self {
        Self::new(ErrorKind::NotFound, format!("there is no {what}"))
    }

    /// Names the file, unless one is named already.
    #[must_use]
    pub fn in_file(mut self, file: impl fmt::Display) -> Self {
        self.0.file.get_or_insert_with(|| file.to_string());
        self
    }

    /// Names the place, unless one is named already.
    #[must_use]
    pub fn at(mut self, place: impl fmt::Display) -> Self {
        self.0.place.get_or_insert_with(|| place.to_string());
        self
    }

    /// Attaches the underlying error. The message should already say what a user needs to know of it.
    #[must_use]
    pub fn with_source(mut self, source: impl std::error::Error + Send + Sync + 'static) -> Self {
        self.0.source = Some(Box::new(source));
        self
    }

    /// The kind of failure.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The file at fault.
    pub fn file(&self) -> Option<&str> {
        self.0.file.as_deref()
    }

    /// A JSON pointer, a line, or an item of the model.
    pub fn place(&self) -> Option<&str> {
        self.0.place.as_deref()
    }

    /// The cause alone.
    pub fn message(&self) -> &str {
        &self.0.message
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_located(f, self.file(), self.place(), self.message())
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.0.source.as_deref().map(|source| source as _)
    }
}

/// Writes `file place: message`, leaving out what is unknown.
pub(crate) fn write_located(
    f: &mut fmt::Formatter<'_>,
    file: Option<&str>,
    place: Option<&str>,
    message: &str,
) -> fmt::Result {
    match (file, place) {
        (Some(file), Some(place)) => write!(f, "{file} {place}: {message}"),
        (Some(location), None) | (None, Some(location)) => write!(f, "{location}: {message}"),
        (None, None) => f.write_str(message),
    }
}

/// Returns an [`ErrorKind::Invalid`] error unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::invalid(format!($($message)+)));
        }
    };
}
pub(crate) use ensure;
