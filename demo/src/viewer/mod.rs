//! The interactive viewer.
//!
//! `files` loads and watches models, `state` is what the user looks at and changes, `ui` shows that state and turns
//! input into changes, and `window` runs them once a frame.

mod files;
mod state;
mod ui;
mod window;

use std::mem;
use std::path::{Path, PathBuf};

use rigwork_anim::Animators;
use rigwork_scene::Scene;

use self::files::Files;
#[cfg(feature = "lua")]
pub use self::state::Loan;
use self::state::{OnFrame, Viewer, World};
pub use self::window::check_display;
use crate::Result;
use crate::flags::DrawingFlags;

/// A scene that its owner drives, and gets back when the window closes.
pub struct Show<'a> {
    pub title: &'a str,
    pub flags: &'a DrawingFlags,
    /// Closes the window after this many.
    pub frames: Option<u32>,
    pub scene: &'a mut Scene,
    pub animators: &'a mut Animators,
    /// Runs before each frame. No time passes for it while the viewer is paused.
    pub on_frame: &'a mut OnFrame<'a>,
}

/// Shows `paths` one at a time, or the built-in character, and returns the last frame's statistics as JSON.
pub fn view(paths: &[PathBuf], graph: Option<&Path>, flags: &DrawingFlags, frames: Option<u32>) -> Result<String> {
    check_display()?;
    let mut viewer = Viewer::new(flags)?;
    // Nobody reads the window of a run that closes itself, so there every failure ends it.
    viewer.files = Some(Files::open(paths, graph, flags, frames.is_some())?);
    window::run(&mut viewer, flags, frames, None)
}

/// Returns when the user closes the window, or `on_frame` breaks or fails.
#[cfg_attr(not(feature = "lua"), allow(dead_code))]
pub fn show(show: Show<'_>) -> Result<()> {
    let mut viewer = Viewer::new(show.flags)?;
    viewer.title = show.title.to_owned();
    viewer.world = World::new(mem::take(show.scene), mem::take(show.animators));
    let shown = window::run(&mut viewer, show.flags, show.frames, Some(show.on_frame));
    *show.scene = viewer.world.scene;
    *show.animators = viewer.world.animators;
    shown.map(drop)
}
