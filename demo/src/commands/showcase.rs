//! `rigwork` with no command.

use super::render::Render;
use crate::{Result, flags, output};

const PICTURE: &str = "rigwork.png";
const LOOK: [&str; 2] = ["--all-clips", "--ground"];

pub fn run() -> Result<()> {
    #[cfg(feature = "viewer")]
    if crate::viewer::check_display().is_ok() {
        // Few enough to stay responsive on a software device, with levels of detail for when the slider adds more.
        return flags::from_words::<super::view::View>(&[&LOOK[..], &["--instances=9", "--lods=4"]].concat()).run();
    }
    flags::from_words::<Render>(&[&LOOK[..], &["--instances=25", "--output", PICTURE]].concat()).run()?;
    output::print(&format!("There is no display, so the built-in crowd was drawn to {PICTURE}"))
}
