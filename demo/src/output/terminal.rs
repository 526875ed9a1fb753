//! Results go to standard output; messages and progress go to standard error.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rigwork_scene::Warning;

use crate::Result;

/// Prints a result. A reader that stops early, as `head` does, is no failure.
pub fn print(text: &str) -> Result<()> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(format!("standard output: {error}").into()),
        _ => Ok(()),
    }
}

/// Tells the user something. Later lines are indented, so that text from a file cannot pass for another message.
pub fn note(message: impl Display) {
    let lines: Vec<_> = message.to_string().lines().map(printable).collect();
    // There is nowhere left to report a failure to.
    let write = || _ = writeln!(io::stderr(), "{}", lines.join("\n  "));
    match &*overall_bar() {
        Some(bar) => bar.suspend(write),
        None => write(),
    }
}

pub fn warn<'a>(warnings: impl IntoIterator<Item = &'a Warning>) {
    for warning in warnings {
        note(format_args!("warning: {warning}"));
    }
}

/// `text` with the characters that could drive a terminal, or reorder a line, written as escapes.
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        // Unicode's bidirectional embeddings, overrides and isolates.
        let reorders = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if character.is_control() && character != '\t' || reorders {
            safe.extend(character.escape_default());
        } else {
            safe.push(character);
        }
    }
    safe
}

/// Shows on a terminal that work of unknown length is going on, until dropped.
pub fn spinner(message: impl Display) -> ProgressBar {
    if overall_bar().is_some() {
        return ProgressBar::hidden();
    }
    let spinner = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
    spinner.set_message(printable(&message.to_string()));
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(Duration::from_millis(120));
    }
    spinner
}

/// Shows on a terminal how many of `steps` are done, until dropped.
pub fn progress(message: &'static str, steps: u32) -> ProgressBar {
    if overall_bar().is_some() {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{msg} {bar:30} {pos}/{len}, {eta} left");
    let bar = ProgressBar::new(steps.into()).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    bar.with_message(message).with_finish(ProgressFinish::AndClear)
}

fn overall_bar() -> MutexGuard<'static, Option<ProgressBar>> {
    static BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);
    BAR.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Shows on a terminal how many files are done, in place of the progress of each, until dropped.
pub struct Overall {
    done: AtomicUsize,
}

impl Overall {
    pub fn start(files: usize) -> Self {
        let bar = progress("Files", u32::try_from(files).unwrap_or(u32::MAX));
        *overall_bar() = Some(bar);
        Self { done: AtomicUsize::new(0) }
    }

    /// Counts one more as done, and returns how many are.
    pub fn advance(&self) -> usize {
        if let Some(bar) = &*overall_bar() {
            bar.inc(1);
        }
        self.done.fetch_add(1, Ordering::Relaxed) + 1
    }
}

impl Drop for Overall {
    fn drop(&mut self) {
        *overall_bar() = None;
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn control_characters_become_escapes() {
        assert_eq!(super::printable("Épée\u{1b}[2J\n\u{202e}"), r"Épée\u{1b}[2J\n\u{202e}");
    }
}
