//! The viewer, driven as a user drives it, on an X server of each test's own. It needs Xvfb and xdotool.

mod desktop;
mod files;
mod input;
mod models;
mod picture;
mod running;
#[cfg(feature = "lua")]
mod scripts;
mod window;
