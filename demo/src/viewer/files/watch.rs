//! Notices when a model's files change, by polling, which works alike on every system and on network drives.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// A file's length and time of change; `None` while it is missing.
type Version = Option<(u64, Option<SystemTime>)>;

#[derive(Debug, Clone, Copy)]
struct Versions {
    loaded: Version,
    last_seen: Version,
}

#[derive(Debug, Clone, Default)]
pub struct Watch(BTreeMap<PathBuf, Versions>);

impl Watch {
    /// Call this before reading the file, so that a change during the read counts.
    pub fn add(&mut self, path: &Path) {
        let version = version_of(path);
        self.0.entry(path.to_owned()).or_insert(Versions { loaded: version, last_seen: version });
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.keys().map(PathBuf::as_path)
    }

    pub fn merge(&mut self, newer: Self) {
        self.0.extend(newer.0);
    }

    /// True once for each change, when every file has also stayed the same since the call before. That lets an
    /// exporter finish writing.
    pub fn has_changed(&mut self) -> bool {
        let mut differs = false;
        let mut is_settled = true;
        for (path, versions) in &mut self.0 {
            let version = version_of(path);
            differs |= version != versions.loaded;
            is_settled &= version == std::mem::replace(&mut versions.last_seen, version);
        }
        if differs && is_settled {
            for versions in self.0.values_mut() {
                versions.loaded = versions.last_seen;
            }
        }
        differs && is_settled
    }
}

fn version_of(path: &Path) -> Version {
    path.metadata().ok().map(|metadata| (metadata.len(), metadata.modified().ok()))
}

#[cfg(test)]
mod tests {
    use std::fs;

    #[test]
    fn a_change_is_reported_once_after_the_writing_stops() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("missing at first.mtl");
        let mut watch = super::Watch::default();
        watch.add(&path);
        assert!(!watch.has_changed());
        for text in ["newmtl", "newmtl paint"] {
            fs::write(&path, text).unwrap();
            assert!(!watch.has_changed());
        }
        assert!(watch.has_changed());
        assert!(!watch.has_changed());
    }
}
