//! What went wrong, and where.

use std::fmt;

/// A fault in JSON text, with its place.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Debug, Clone, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    cause: String,
    offset: usize,
    line: usize,
    column: usize,
}

/// The kinds of [`Error`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The text ends before the document does.
    Truncated,
    /// The text breaks the grammar, or is not the kind of value that was asked for.
    Unexpected,
    /// A backslash starts no valid escape, or half of a surrogate pair stands alone.
    InvalidEscape,
    /// A string is not UTF-8.
    InvalidUtf8,
    /// Arrays and objects are nested past [`Options::max_depth`](crate::Options::max_depth).
    DepthLimit,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, cause: &str, input: &[u8], offset: usize) -> Self {
        let before = &input[..offset.min(input.len())];
        let ends_line = |at: usize| before[at] == b'\n' || (before[at] == b'\r' && input.get(at + 1) != Some(&b'\n'));
        let line = 1 + (0..before.len()).filter(|&at| ends_line(at)).count();
        let line_start = (0..before.len()).rfind(|&at| ends_line(at)).map_or(0, |at| at + 1);
        // Every byte of UTF-8 starts a character, except those of the form 10xxxxxx.
        let column = 1 + before[line_start..].iter().filter(|&&byte| byte & 0xC0 != 0x80).count();
        Self(Box::new(Details { kind, cause: cause.to_owned(), offset: before.len(), line, column }))
    }

    /// Something other than `wanted` stands at `offset`.
    #[cold]
    #[inline(never)]
    pub(crate) fn expected(wanted: &str, input: &[u8], offset: usize) -> Self {
        let found = match input.get(offset) {
            None => return Self::new(ErrorKind::Truncated, &format!("truncated: expected {wanted}"), input, offset),
            Some(b'"') => "a string".to_owned(),
            Some(&byte) if byte.is_ascii_graphic() => format!("`{}`", char::from(byte)),
            Some(byte) => format!("byte 0x{byte:02X}"),
        };
        Self::new(ErrorKind::Unexpected, &format!("expected {wanted}, found {found}"), input, offset)
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn too_deep(limit: usize, input: &[u8], offset: usize) -> Self {
        Self::new(ErrorKind::DepthLimit, &format!("nested past the limit max_depth of {limit}"), input, offset)
    }

    /// The kind of fault.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The fault's distance from the start of the input, in bytes.
    pub fn offset(&self) -> usize {
        self.0.offset
    }

    /// The fault's line, from 1. LF, CRLF and CR each end a line.
    pub fn line(&self) -> usize {
        self.0.line
    }

    /// The fault's column, in characters from 1.
    pub fn column(&self) -> usize {
        self.0.column
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at line {}, column {}", self.0.cause, self.0.line, self.0.column)
    }
}

impl std::error::Error for Error {}
