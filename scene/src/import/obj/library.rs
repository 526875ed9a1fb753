//! Finds and reads the material libraries.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use rigwork_obj::{Mtl, Name, Obj};

use super::{convert_warning, place};
use crate::import::Context;
use crate::{ErrorKind, Result, Warning, WarningKind};

/// The materials of all libraries, by name. The first definition of a name counts.
#[derive(Default)]
pub(super) struct Libraries {
    files: Vec<(PathBuf, Mtl)>,
    known_paths: HashSet<PathBuf>,
    /// Indices of file and material.
    by_bytes: HashMap<Vec<u8>, (usize, usize)>,
    by_loose_name: HashMap<String, (usize, usize)>,
    /// Whether a warning already explains why materials are unknown.
    pub is_incomplete: bool,
}

impl Libraries {
    pub fn read(obj: &Obj, context: &mut Context<'_>) -> Result<Self> {
        let mut libraries = Self::default();
        for statement in obj.libraries() {
            for failure in libraries.read_statement(&statement.to_text(), context)? {
                libraries.is_incomplete = true;
                let warning = Warning::new(WarningKind::MissingFile, format!("material library {failure}"));
                context.warn(warning.at(place(statement.line())));
            }
        }
        Ok(libraries)
    }

    /// A material, and the path of its library.
    pub fn find(&self, name: &Name) -> Option<(&rigwork_obj::Material, &Path)> {
        let loosely = || self.by_loose_name.get(&loosen(name));
        let &(file, material) = self.by_bytes.get(name.as_bytes()).or_else(loosely)?;
        let (path, mtl) = &self.files[file];
        Some((&mtl.materials()[material], path))
    }

    /// A statement names one file, perhaps with spaces, or several. Gives the reason for each that cannot be read.
    fn read_statement(&mut self, text: &str, context: &mut Context<'_>) -> Result<Vec<String>> {
        let Some(whole_failure) = self.read_file(text, context)? else { return Ok(Vec::new()) };
        let names = split_names(without_comment(text));
        if names == [text] {
            return Ok(vec![whole_failure]);
        }
        let mut failures = Vec::new();
        for name in &names {
            failures.extend(self.read_file(name, context)?);
        }
        Ok(if failures.len() == names.len() { vec![whole_failure] } else { failures })
    }

    fn read_file(&mut self, reference: &str, context: &mut Context<'_>) -> Result<Option<String>> {
        let file = match context.read_side_file(context.folder(), reference) {
            Ok(file) => file,
            Err(error) if error.kind() == ErrorKind::Io => return Ok(Some(error.message().to_owned())),
            Err(error) => return Err(error),
        };
        if !self.known_paths.insert(file.path.clone()) {
            return Ok(None);
        }
        let mtl = Mtl::parse(&file.data);
        context.spend(size_of_val(mtl.materials()) as u64)?;
        for warning in mtl.warnings() {
            context.warn(convert_warning(warning).in_file(file.path.display()));
        }
        for (index, material) in mtl.materials().iter().enumerate() {
            let found = (self.files.len(), index);
            self.by_bytes.entry(material.name.as_bytes().to_vec()).or_insert(found);
            self.by_loose_name.entry(loosen(&material.name)).or_insert(found);
        }
        self.files.push((file.path, mtl));
        Ok(None)
    }
}

/// A `#` that stands alone starts a comment; one before a number, as in `Material #25`, does not.
pub(super) fn without_comment(text: &str) -> &str {
    let starts_comment = |&(at, _): &(usize, &str)| {
        text[..at].ends_with([' ', '\t']) && !text[at + 1..].starts_with(|next: char| next.is_ascii_digit())
    };
    text.match_indices('#').find(starts_comment).map_or(text, |(at, _)| text[..at].trim_end())
}

/// Evens out what differs when the two files were saved or edited apart: encoding, case, blanks, quotes and comments.
fn loosen(name: &Name) -> String {
    let text = name.to_text();
    without_comment(&text).trim_matches('"').split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

/// Splits at quotes, else after each `.mtl`, else at blanks.
fn split_names(text: &str) -> Vec<&str> {
    if text.starts_with('"') {
        return text.split('"').map(str::trim).filter(|name| !name.is_empty()).collect();
    }
    let lower_case = text.to_ascii_lowercase();
    if !lower_case.ends_with(".mtl") {
        return text.split_whitespace().collect();
    }
    let ends = lower_case.match_indices(".mtl").map(|(at, extension)| at + extension.len());
    let ends = ends.filter(|&end| text[end..].chars().next().is_none_or(char::is_whitespace));
    ends.scan(0, |start, end| Some(text[std::mem::replace(start, end)..end].trim())).collect()
}
