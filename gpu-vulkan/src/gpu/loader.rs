//! Finds the system's Vulkan loader, and keeps threads from racing in it.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use super::lock;

/// Held while an instance or a device is made or destroyed, and while a device's extension is loaded or names an object.
/// For those, Debian 12's loader (1.3.239) walks the process's list of devices with no lock, and crashes if another
/// thread is changing it.
pub(super) fn lock_loader() -> MutexGuard<'static, ()> {
    static LOADER: Mutex<()> = Mutex::new(());
    lock(&LOADER)
}

/// The files to try, best first, where the linker of this `system` has found no loader. `sdk` is the Vulkan SDK's folder.
fn fallback_paths(system: &str, sdk: Option<&Path>) -> Vec<PathBuf> {
    if system != "macos" {
        return Vec::new();
    }
    // The SDK, an application's bundle, Homebrew's two folders and MacPorts'.
    let mut folders = Vec::from_iter(sdk.map(|sdk| sdk.join("lib")));
    folders.extend(
        ["@executable_path/../Frameworks", "/usr/local/lib", "/opt/homebrew/lib", "/opt/local/lib"].map(PathBuf::from),
    );
    // MoltenVK alone will do, but has no validation, so a loader in any folder comes first.
    let names = ["libvulkan.1.dylib", "libMoltenVK.dylib"];
    names.iter().flat_map(|name| folders.iter().map(move |folder| folder.join(name))).collect()
}

pub(super) fn load_entry() -> Result<ash::Entry, ash::LoadingError> {
    // SAFETY: the system's Vulkan loader is trusted, and the entry is kept as long as anything made from it.
    unsafe {
        ash::Entry::load().or_else(|error| {
            let sdk = std::env::var_os("VULKAN_SDK").map(PathBuf::from);
            let paths = fallback_paths(std::env::consts::OS, sdk.as_deref());
            paths.iter().find_map(|path| ash::Entry::load_from(path).ok()).ok_or(error)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_macos_looks_further_and_it_prefers_any_loader_to_moltenvk() {
        let sdk = Some(Path::new("/sdk"));
        assert!(fallback_paths("linux", sdk).is_empty() && fallback_paths("windows", sdk).is_empty());

        let paths = fallback_paths("macos", sdk);
        let rank = |path: &str| paths.iter().position(|tried| tried == Path::new(path)).expect(path);
        assert_eq!(rank("/sdk/lib/libvulkan.1.dylib"), 0);
        for folder in ["@executable_path/../Frameworks", "/usr/local/lib", "/opt/homebrew/lib", "/opt/local/lib"] {
            assert!(rank(&format!("{folder}/libvulkan.1.dylib")) < rank("/sdk/lib/libMoltenVK.dylib"));
        }
        assert_eq!(fallback_paths("macos", None).len(), paths.len() - 2);
    }
}
