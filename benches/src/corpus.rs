//! Finds the public models that some rows run on.

use std::path::{Path, PathBuf};

use crate::Skipped;

/// The path of `relative` under `$RIGWORK_CORPUS`, or under `../shared/corpus` beside the checkout.
///
/// # Errors
/// Says where it looked when the file is absent.
pub fn corpus_path(relative: &str) -> Result<PathBuf, Skipped> {
    let beside_checkout = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/corpus");
    let path = std::env::var_os("RIGWORK_CORPUS").map_or_else(beside_checkout, PathBuf::from).join(relative);
    if path.exists() {
        Ok(path)
    } else {
        Err(Skipped(format!("no {}; set RIGWORK_CORPUS to a folder that holds {relative}", path.display())))
    }
}
