//! Rows that measure `json`.

use crate::Row;

/// The rows of this group.
pub const ROWS: &[Row] = &[];
