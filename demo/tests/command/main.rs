//! The `rigwork` command, run as a user runs it.

mod convert;
mod harness;
mod info;
mod render;
mod usage;
