//! Everything that the command writes.

mod picture;
mod stats;
mod terminal;

pub use picture::PictureFile;
pub use stats::{FrameTimes, stats_json};
pub use terminal::{note, print, printable, progress, spinner, warn};
