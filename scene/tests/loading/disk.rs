//! The disk resolver.

use std::fs;
use std::path::{Path, PathBuf};

use rigwork_scene::{DiskResolver, ErrorKind, Loader, Model, Resolver};

use crate::{TRIANGLE, checked, geometry, material, painted_triangle, png, warnings};

/// A fresh folder with `models/a.obj`, whose colour map is `reference`, and an image at `Textures/Wood.png`.
fn project(name: &str, reference: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("loading").join(name);
    _ = fs::remove_dir_all(&folder);
    for (path, bytes) in [
        ("models/a.obj", painted_triangle("A.MTL").into_bytes()),
        ("models/a.mtl", format!("newmtl paint\nmap_Kd {reference}").into_bytes()),
        ("Textures/Wood.png", png(1, &[[1; 4]])),
    ] {
        fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
        fs::write(folder.join(path), bytes).unwrap();
    }
    folder
}

fn load(loader: Loader, project: &Path) -> Model {
    checked(loader.load(project.join("models/a.obj"))).unwrap()
}

#[test]
fn relative_paths_are_followed_in_any_letter_case() {
    let folder = project("relative", r"..\textures\WOOD.PNG");
    for loader in [Loader::new(), Loader::new().root(&folder)] {
        let model = load(loader, &folder);
        assert_eq!((warnings(&model), material(&model).textures().count()), (vec![], 1));
    }
}

#[test]
fn a_root_keeps_out_what_lies_outside_and_does_not_tell_what_exists() {
    let folder = project("outside", "../Textures/Wood.png");
    let model = load(Loader::new().root(folder.join("models")), &folder);
    assert!(material(&model).textures().count() == 0 && warnings(&model)[0].contains("outside the root"));

    let resolver = DiskResolver::confined_to(folder.join("models"));
    let refusal = |path| resolver.read(&folder.join(path)).unwrap_err().to_string();
    assert_eq!(refusal("Textures/Wood.png"), refusal("Textures/absent.png"));
}

#[cfg(unix)]
#[test]
fn a_root_resolves_links() {
    let folder = project("links", "link.png");
    std::os::unix::fs::symlink("../Textures/Wood.png", folder.join("models/link.png")).unwrap();
    assert_eq!(material(&load(Loader::new().root(&folder), &folder)).textures().count(), 1);
    assert_eq!(material(&load(Loader::new().root(folder.join("models")), &folder)).textures().count(), 0);
}

#[test]
fn only_regular_files_are_read() {
    let folder = project("regular", "../Textures");
    assert!(warnings(&load(Loader::new(), &folder))[0].contains("not a regular file"));
    assert_eq!(Model::load(&folder).unwrap_err().kind(), ErrorKind::Io);
    #[cfg(unix)]
    {
        assert!(std::process::Command::new("mkfifo").arg(folder.join("pipe")).status().unwrap().success());
        assert!(Model::load(folder.join("pipe")).unwrap_err().message().contains("not a regular file"));
    }
}

#[test]
fn a_mapped_file_of_several_blocks_reads_like_a_copied_one() {
    let path = project("large", "").join("large.obj");
    fs::write(&path, format!("{TRIANGLE}#{}\nf -3 -2 -1\n", "-".repeat(9000)).repeat(1000)).unwrap();
    let mapped = checked(Model::load(&path)).unwrap();
    let copied = checked(Loader::new().resolver(DiskResolver::new().without_mapping()).load(&path)).unwrap();
    assert_eq!(geometry(&mapped, 0).triangle_count(), 1000);
    assert!(geometry(&mapped, 0) == geometry(&copied, 0));
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_name_in_windows_1252_is_found_by_a_library_in_the_same() {
    use std::os::unix::ffi::OsStrExt;

    // "Škoda.png", whose first letter Latin-1 lacks.
    let name = b"\x8Akoda.png";
    let folder = project("legacy", "");
    fs::write(folder.join("models/a.mtl"), [b"newmtl paint\nmap_Kd ", &name[..]].concat()).unwrap();
    fs::write(folder.join("models").join(std::ffi::OsStr::from_bytes(name)), png(1, &[[1; 4]])).unwrap();
    let model = load(Loader::new(), &folder);
    assert_eq!((warnings(&model), material(&model).textures().count()), (vec![], 1));
}
