//! The `rigwork` command.
#![deny(unsafe_code)]

mod commands;
mod flags;
mod inputs;
#[cfg(feature = "lua")]
mod lua;
mod output;
mod stage;
#[cfg(feature = "viewer")]
mod viewer;

use std::process::ExitCode;

/// A failure whose text is the whole message for the user.
type Failure = Box<dyn std::error::Error + Send + Sync>;
type Result<T, E = Failure> = std::result::Result<T, E>;

fn main() -> ExitCode {
    match commands::run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            output::note(format_args!("error: {failure}"));
            ExitCode::FAILURE
        }
    }
}

/// Names the file, if any, that `failure` concerns.
fn about(file: Option<&std::path::Path>, failure: Failure) -> Failure {
    match file {
        Some(file) => format!("{}: {failure}", file.display()).into(),
        None => failure,
    }
}
