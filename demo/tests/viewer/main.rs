//! The viewer, driven as a user drives it, on an X server of each test's own. It needs Xvfb and xdotool.

mod clips;
mod desktop;
mod dropping;
mod editing;
#[cfg(target_os = "linux")]
mod faults;
mod files;
mod graphs;
mod input;
mod models;
mod panels;
mod picture;
mod running;
#[cfg(feature = "lua")]
mod scripts;
#[cfg(target_os = "linux")]
mod wayland;
mod window;
