//! `rigwork view`.

use std::path::PathBuf;

use crate::flags::DrawingFlags;
use crate::{Result, output, viewer};

#[derive(Debug, clap::Args)]
pub struct View {
    /// Model files, shown one at a time [default: the built-in character]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Run a graph file on the models, with controls for its parameters
    #[arg(long, value_name = "FILE.json", conflicts_with_all = ["clip", "all_clips", "workload"])]
    graph: Option<PathBuf>,
    /// Close the window after this many frames of the model
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    frames: Option<u32>,
    /// Print the last frame's counts and timings as JSON
    #[arg(long)]
    stats: bool,
    #[command(flatten)]
    flags: DrawingFlags,
}

impl View {
    pub fn run(self) -> Result<()> {
        let stats = viewer::view(&self.files, self.graph.as_deref(), &self.flags, self.frames)?;
        if self.stats { output::print(&stats) } else { Ok(()) }
    }
}
