//! One module for each subcommand.

mod batch;
mod bench;
mod convert;
mod info;
mod render;
#[cfg(feature = "lua")]
mod run;
mod showcase;
#[cfg(feature = "viewer")]
mod view;

use std::fmt::Display;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::{Result, output};

/// View, inspect, render, convert and script glTF, VRM, FBX, BVH and OBJ models.
///
/// With no command, it shows a crowd of the built-in character in a window, or in rigwork.png when there is no display.
#[derive(Debug, Parser)]
#[command(name = "rigwork", version, max_term_width = 120)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Shows models in a window
    #[cfg(feature = "viewer")]
    View(view::View),
    /// Describes a model; needs no Vulkan
    Info(info::Info),
    /// Draws a model to a PNG, or its clip to an animated PNG
    Render(render::Render),
    /// Writes models as self-contained GLB files; needs no Vulkan
    Convert(convert::Convert),
    /// Runs a Lua script; needs Vulkan only if the script draws
    #[cfg(feature = "lua")]
    Run(run::Run),
    /// Times an animated crowd on this machine's CPU and GPU
    Bench(bench::Bench),
    /// Prints a completion script for a shell
    Completions {
        /// The shell to write it for
        shell: clap_complete::Shell,
    },
}

/// Does what the command line says.
pub fn run() -> Result<()> {
    let matches = Cli::command().get_matches();
    if let Some(("info" | "render" | "convert", flags)) = matches.subcommand() {
        crate::flags::warn_of_idle_flags(flags);
    }
    Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()).run()
}

/// Ends the process as for any other wrong usage of `subcommand`.
fn wrong_usage(subcommand: &str, message: impl Display) -> ! {
    let mut command = Cli::command();
    command.build();
    let mut command = command.find_subcommand(subcommand).cloned().unwrap_or(command);
    command.error(clap::error::ErrorKind::InvalidValue, output::printable(&message.to_string())).exit()
}

impl Cli {
    fn run(self) -> Result<()> {
        match self.command {
            None => showcase::run(),
            #[cfg(feature = "viewer")]
            Some(Command::View(view)) => view.run(),
            Some(Command::Info(info)) => info.run(),
            Some(Command::Render(render)) => render.run(),
            Some(Command::Convert(convert)) => convert.run(),
            #[cfg(feature = "lua")]
            Some(Command::Run(script)) => script.run(),
            Some(Command::Bench(bench)) => bench.run(),
            Some(Command::Completions { shell }) => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "rigwork", &mut script);
                output::print(String::from_utf8(script)?.trim_end())
            }
        }
    }
}
