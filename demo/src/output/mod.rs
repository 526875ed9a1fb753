//! Everything that the command writes.

mod file;
mod format;
mod interruption;
mod picture;
mod stats;
mod terminal;

pub use file::OutputFile;
pub use format::Format;
pub use picture::PictureFile;
pub use stats::{FrameTimes, stats_json};
pub use terminal::{Overall, note, print, printable, progress, spinner, warn};
