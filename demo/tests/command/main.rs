//! The `rigwork` command, run as a user runs it.

mod borrowing;
mod convert;
mod drawing;
mod harness;
mod info;
#[cfg(feature = "lua")]
mod lua;
mod many;
mod render;
mod safety;
mod usage;
