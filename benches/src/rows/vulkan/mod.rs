//! Rows that measure the CPU side of drawing. None needs a device.

mod batch;
mod frame;
mod game;
mod ours;
mod plain;
mod through_c;

use self::frame::Playing;
use crate::Row;

/// The rows of this group.
pub const ROWS: &[Row] = &[
    Row { name: "batch", target: Some(3.0), prepare: || batch::props(3) },
    Row { name: "batch-one-part", target: Some(3.0), prepare: || batch::props(1) },
    Row { name: "frame", target: Some(5.0), prepare: || frame::crowd(Playing::TwoClips) },
    Row { name: "frame-one-clip", target: None, prepare: || frame::crowd(Playing::OneClip) },
    Row { name: "frame-game", target: Some(8.0), prepare: game::frame },
    Row { name: "pose-through-c", target: Some(0.95), prepare: through_c::pose },
    Row { name: "game-threads", target: Some(1.7), prepare: game::on_all_cores },
    Row { name: "crowd-threads", target: None, prepare: frame::crowd_on_all_cores },
];

const ASPECT: f32 = 16.0 / 9.0;

/// An instance that a side draws, as its mesh and its user id.
type Drawn = (u32, u32);
