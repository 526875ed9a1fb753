//! Rows that measure `anim`.

use crate::Row;

/// The rows of this group.
pub const ROWS: &[Row] = &[];
