//! Where to look for a file that a model names.

use std::path::{Path, PathBuf};

/// How many trailing parts of a path from another machine are tried, as in `assets/textures/wood.png`.
const LONGEST_TAIL: usize = 3;
const FILE_URL: &str = "file://";

/// Whether `reference` starts with a URL scheme other than `file`. One letter is a Windows drive.
pub(super) fn is_url(reference: &str) -> bool {
    reference.split_once("://").is_some_and(|(scheme, _)| {
        let is_scheme = scheme.len() > 1 && scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
        is_scheme && !scheme.eq_ignore_ascii_case("file")
    })
}

/// The paths to try, best first. `folder` holds the file that made the reference.
pub(super) fn candidates(folder: &Path, reference: &str) -> Vec<PathBuf> {
    // Split it into parts, whichever system wrote it.
    let reference = reference.replace('\\', "/");
    let is_file_url = reference.get(..FILE_URL.len()).is_some_and(|scheme| scheme.eq_ignore_ascii_case(FILE_URL));
    let reference = if is_file_url { &reference[FILE_URL.len()..] } else { &reference };
    let has_drive = matches!(reference.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
    let is_absolute = has_drive || reference.starts_with('/');
    let parts = reference[if has_drive { "C:".len() } else { 0 }..].split('/');
    let parts: Vec<&str> = parts.filter(|part| !matches!(*part, "" | ".")).collect();
    let within_folder = |parts: &[&str]| folder.join(parts.iter().collect::<PathBuf>());

    // A relative path is tried as written.
    let mut paths = Vec::new();
    if !is_absolute {
        paths.push(within_folder(&parts));
    }

    // One that leads elsewhere may be from its author's machine, so its last parts are tried beside the model.
    if is_absolute || parts.first() == Some(&"..") {
        let named = parts.iter().rev().take(LONGEST_TAIL).take_while(|part| **part != "..").count();
        paths.extend((1..=named).rev().map(|length| within_folder(&parts[parts.len() - length..])));
    }

    // Last, an absolute path as it is. Two slashes name another machine, which Windows would contact.
    if Path::new(reference).is_absolute() && !reference.starts_with("//") && !reference.starts_with("/?") {
        paths.push(reference.into());
    }
    paths
}
