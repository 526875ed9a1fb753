//! The instructions that Rigwork poses, skins and morphs with, so that one CPU can time each path that it has.

use std::sync::OnceLock;

use rigwork_anim::{Rig, SimdPath};
use rigwork_scene::Model;

static PINNED: OnceLock<SimdPath> = OnceLock::new();

/// The fastest, unless [another was asked for](take_path_flag).
pub fn path() -> SimdPath {
    *PINNED.get_or_init(SimdPath::best)
}

/// A rig on that [`path`].
pub fn rig(model: &Model) -> Rig {
    Rig::new(model).with_path(path())
}

/// Removes `--path NAME` from `arguments`, and pins that path for the rest of the program.
///
/// # Errors
/// This CPU has no path of that name, or another is in use already.
pub fn take_path_flag(arguments: &mut Vec<String>) -> Result<(), String> {
    let Some(flag) = arguments.iter().position(|argument| argument == "--path") else { return Ok(()) };
    let name = arguments.get(flag + 1).map_or("", String::as_str);
    let Some(path) = SimdPath::available().find(|path| path.to_string() == name) else {
        let names: Vec<_> = SimdPath::available().map(|path| path.to_string()).collect();
        return Err(format!("--path takes one of those that this CPU has: {}", names.join(" ")));
    };
    arguments.drain(flag..flag + 2);
    PINNED.set(path).map_err(|_| "--path came after a path was in use".into())
}
