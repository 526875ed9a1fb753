//! `rigwork` with no command.

use super::render::Render;
use crate::{Result, flags, output};

const PICTURE: &str = "rigwork.png";
/// Small enough to stay responsive on a software device.
const CROWD: [&str; 3] = ["--instances=25", "--all-clips", "--ground"];

pub fn run() -> Result<()> {
    #[cfg(feature = "viewer")]
    if crate::viewer::check_display().is_ok() {
        return flags::from_words::<super::view::View>(&[&CROWD[..], &["--lods=4"]].concat()).run();
    }
    flags::from_words::<Render>(&[&CROWD[..], &["--output", PICTURE]].concat()).run()?;
    output::print(&format!("There is no display, so the built-in crowd was drawn to {PICTURE}"))
}
