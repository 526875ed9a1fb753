//! Removes unfinished files when a signal ends the process, which runs no destructor.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rigwork_scene::internal::Draft;

/// The drafts that may still exist. `None` until the signals are watched.
fn drafts() -> MutexGuard<'static, Option<Vec<PathBuf>>> {
    static DRAFTS: Mutex<Option<Vec<PathBuf>>> = Mutex::new(None);
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Starts a draft of the file at `path` that Ctrl-C, SIGTERM and SIGHUP will not leave behind.
pub fn guard(path: &Path) -> io::Result<Draft> {
    // Opening a pipe waits for its reader, which must not happen under the lock, and makes no draft.
    if path.exists() && !path.is_file() {
        return Draft::create(path);
    }
    // Under the lock, a signal finds the draft either not yet made or listed.
    let mut drafts = drafts();
    #[cfg(unix)]
    if drafts.is_none() {
        signals::watch()?;
    }
    let drafts = drafts.get_or_insert_default();
    drafts.retain(|draft| draft.exists());
    let draft = Draft::create(path)?;
    drafts.extend(draft.temporary_path().map(Path::to_owned));
    Ok(draft)
}

#[cfg(unix)]
mod signals {
    use std::ffi::c_int;
    use std::io;

    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    use signal_hook::iterator::Signals;

    pub fn watch() -> io::Result<()> {
        let mut signals = Signals::new([SIGINT, SIGTERM, SIGHUP].into_iter().filter(|&signal| !is_ignored(signal)))?;
        std::thread::Builder::new().spawn(move || {
            let Some(signal) = signals.forever().next() else { return };
            // The lock is held to the end, so that no new draft is made.
            let drafts = super::drafts();
            for draft in drafts.iter().flatten() {
                _ = std::fs::remove_file(draft);
            }
            // Whoever waits for the process must learn that the signal ended it.
            _ = signal_hook::low_level::emulate_default_handler(signal);
        })?;
        Ok(())
    }

    /// Whether the process was started to outlast `signal`, as `nohup` starts it.
    #[allow(unsafe_code)]
    fn is_ignored(signal: c_int) -> bool {
        // SAFETY: all zeros are a valid `sigaction`. With no new action, the call only writes the current one to it.
        unsafe {
            let mut current: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &raw mut current) == 0 && current.sa_sigaction == libc::SIG_IGN
        }
    }
}
