//! Rows that measure `vulkan`.

use crate::Row;

/// The rows of this group.
pub const ROWS: &[Row] = &[];
