//! What was skipped or repaired.

use std::fmt;
use std::mem::discriminant;

use crate::Attribute;

/// The cause of a [`Warning`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum WarningKind {
    /// A statement with this keyword, which the format does not have, was skipped.
    UnknownStatement(String),
    /// A free-form curve or surface was skipped.
    FreeForm,
    /// A face with fewer than three corners, or a line with fewer than two, was skipped.
    TooFewCorners,
    /// A value is infinite or not a number. It is kept as written.
    NotFinite(Attribute),
    /// Corners index an array that the file does not have at all. Those indices were dropped.
    AbsentAttribute(Attribute),
    /// A polygon crosses itself so often that part of it was cut as a fan.
    TangledPolygon,
    /// The statement with this keyword has a value that cannot be read, and was skipped.
    InvalidValue(String),
}

impl WarningKind {
    fn is_like(&self, other: &Self) -> bool {
        match self {
            Self::NotFinite(_) | Self::AbsentAttribute(_) => self == other,
            _ => discriminant(self) == discriminant(other),
        }
    }
}

impl fmt::Display for WarningKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownStatement(keyword) => write!(f, "unknown statement {keyword:?} skipped"),
            Self::FreeForm => f.write_str("free-form curve or surface skipped; export it as polygons"),
            Self::TooFewCorners => f.write_str("face or line with too few corners skipped"),
            Self::NotFinite(attribute) => write!(f, "{attribute} is not a finite number"),
            Self::AbsentAttribute(attribute) => write!(f, "{attribute} indices ignored: the file has no {attribute}"),
            Self::TangledPolygon => f.write_str("a polygon is too tangled to triangulate and was partly cut as a fan"),
            Self::InvalidValue(keyword) => write!(f, "{keyword:?} skipped: its value cannot be read"),
        }
    }
}

/// Something that was skipped or repaired. Each kind is reported once, at its first line, with a count.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Warning {
    kind: WarningKind,
    line: Option<usize>,
    count: usize,
}

impl Warning {
    /// The cause.
    pub fn kind(&self) -> &WarningKind {
        &self.kind
    }

    /// The first line that it applies to, counted from one, where that is known.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    /// How often it occurred.
    pub fn count(&self) -> usize {
        self.count
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(line) = self.line {
            write!(f, "line {line}: ")?;
        }
        self.kind.fmt(f)?;
        if self.count > 1 {
            write!(f, " (and {} more)", self.count - 1)?;
        }
        Ok(())
    }
}

/// Collects warnings, one of each kind, so that a damaged file cannot make millions.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Warnings(pub Vec<Warning>);

impl Warnings {
    pub fn add(&mut self, kind: WarningKind, line: Option<usize>) {
        self.merge(Warning { kind, line, count: 1 });
    }

    /// Empties `later`, whose lines are counted from `lines_before`, into this list.
    pub fn append(&mut self, later: &mut Self, lines_before: usize) {
        for warning in later.0.drain(..) {
            self.merge(Warning { line: warning.line.map(|line| line + lines_before), ..warning });
        }
    }

    fn merge(&mut self, warning: Warning) {
        match self.0.iter_mut().find(|known| known.kind.is_like(&warning.kind)) {
            Some(known) => known.count += warning.count,
            None => self.0.push(warning),
        }
    }
}
