//! Why a file was refused.

use std::fmt;

/// One of the three arrays that a corner indexes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Attribute {
    /// `v` statements.
    Position,
    /// `vt` statements.
    Texcoord,
    /// `vn` statements.
    Normal,
}

impl Attribute {
    /// In the order in which a corner lists them.
    pub(crate) const ALL: [Self; 3] = [Self::Position, Self::Texcoord, Self::Normal];
}

impl fmt::Display for Attribute {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Position => "position",
            Self::Texcoord => "texture coordinate",
            Self::Normal => "normal",
        })
    }
}

/// The cause of an [`Error`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The text holds no OBJ statement.
    NotObj,
    /// This text stands where a number should.
    InvalidNumber(String),
    /// This text stands where a corner such as `1/2/3` should.
    InvalidCorner(String),
    /// A `v`, `vt` or `vn` statement ends early.
    TooFewNumbers(Attribute),
    /// A corner refers to something that the file does not have.
    #[non_exhaustive]
    IndexOutOfRange {
        /// The array that it indexes.
        attribute: Attribute,
        /// The index, counted from one. Zero also stands for a negative index that reaches before the first.
        index: u64,
        /// The array's length.
        count: usize,
    },
    /// The file has more of something than [`Parser::max_elements`](crate::Parser::max_elements) allows.
    #[non_exhaustive]
    TooManyElements {
        /// The limit in force.
        limit: usize,
    },
}

impl fmt::Display for ErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotObj => f.write_str("not an OBJ file: it has no OBJ geometry statement"),
            Self::InvalidNumber(text) => write!(f, "{text:?} is not a number"),
            Self::InvalidCorner(text) => write!(f, "{text:?} is not a corner such as 1, 1/2, 1//3 or 1/2/3"),
            Self::TooFewNumbers(Attribute::Texcoord) => f.write_str("a texture coordinate needs a number"),
            Self::TooFewNumbers(attribute) => write!(f, "a {attribute} needs three numbers"),
            Self::IndexOutOfRange { attribute, index: 0, .. } => {
                write!(f, "a {attribute} index is out of range: it is zero, or counts back past the first")
            }
            Self::IndexOutOfRange { attribute, index, count } => {
                write!(f, "{attribute} index {index} is out of range: the file has {count}")
            }
            Self::TooManyElements { limit } => write!(f, "more vertices or corners than the limit of {limit} elements"),
        }
    }
}

/// Why an OBJ file was refused, and where.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    pub(crate) kind: ErrorKind,
    pub(crate) line: Option<usize>,
}

impl Error {
    /// The cause.
    pub fn kind(&self) -> &ErrorKind {
        &self.kind
    }

    /// The line, counted from one, or `None` when the fault lies with the file as a whole.
    pub fn line(&self) -> Option<usize> {
        self.line
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "line {line}: {}", self.kind),
            None => self.kind.fmt(f),
        }
    }
}

impl std::error::Error for Error {}
