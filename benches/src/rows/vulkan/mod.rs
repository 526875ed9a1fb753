//! Rows that measure the CPU side of drawing. None needs a device.

mod batch;
mod frame;
mod ours;
mod plain;

use crate::Row;

/// The rows of this group.
pub const ROWS: &[Row] = &[
    Row { name: "batch", target: Some(2.0), prepare: batch::props },
    Row { name: "frame", target: Some(5.0), prepare: frame::crowd },
    Row { name: "crowd-threads", target: None, prepare: frame::crowd_on_all_cores },
];

const ASPECT: f32 = 16.0 / 9.0;

/// An instance that a side draws, as its mesh and its user id.
type Drawn = (u32, u32);
