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

/// The contents of every `.gltf` and `.glb` file in the corpus, in the order of their paths.
///
/// # Errors
/// Says where it looked when there is no corpus.
pub fn gltf_corpus() -> Result<Vec<Vec<u8>>, Skipped> {
    let paths = corpus_files("gltf", &["gltf", "glb"])?;
    Ok(paths.iter().map(|path| std::fs::read(path).expect("a listed file is readable")).collect())
}

/// The files with one of `extensions` in the subfolders of the corpus's `folder`, sorted.
///
/// # Errors
/// Says where it looked when there is no such folder.
pub fn corpus_files(folder: &str, extensions: &[&str]) -> Result<Vec<PathBuf>, Skipped> {
    let entries = |folder| std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut paths: Vec<_> = entries(corpus_path(folder)?).flat_map(entries).collect();
    paths.retain(|path| extensions.iter().any(|extension| path.extension() == Some(extension.as_ref())));
    paths.sort();
    Ok(paths)
}
