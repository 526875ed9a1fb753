//! Rows that measure `obj`.

use crate::Row;

/// The rows of this group.
pub const ROWS: &[Row] = &[];
