//! Rows that measure `glb`.

use crate::Row;

/// The rows of this group.
pub const ROWS: &[Row] = &[];
