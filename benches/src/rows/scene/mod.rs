//! Rows that measure `scene`.

use crate::Row;

/// The rows of this group.
pub const ROWS: &[Row] = &[];
