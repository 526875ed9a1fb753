use std::fs;
use std::path::PathBuf;

use rigwork_scene::ErrorKind;

use super::builder_of_box;

fn empty_folder(name: &str) -> PathBuf {
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::remove_dir_all(&folder).ok();
    fs::create_dir_all(&folder).unwrap();
    folder
}

#[test]
fn a_save_replaces_the_file_and_a_failed_one_leaves_it() {
    let folder = empty_folder("export-replaces");
    let path = folder.join("box.glb");
    let mut model = builder_of_box().0.build().unwrap();
    fs::write(&path, "old").unwrap();
    model.save_glb(&path).unwrap();
    let saved = model.to_glb().unwrap().into_bytes();
    assert_eq!(fs::read(&path).unwrap(), saved);

    // This fails only at the last step, the rename, since no folder takes so long a name.
    let error = model.save_glb(folder.join("x".repeat(1000))).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Io);
    assert!(model.save_glb(folder.join("absent/box.glb")).unwrap_err().to_string().contains("absent"));
    model.release_cpu_copies();
    assert_eq!(model.save_glb(&path).unwrap_err().kind(), ErrorKind::Disposed);

    assert_eq!(fs::read(&path).unwrap(), saved);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link_and_permissions_stay() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = empty_folder("export-links");
    let file = folder.join("file.glb");
    let link = folder.join("link.glb");
    fs::write(&file, "old").and_then(|()| fs::set_permissions(&file, PermissionsExt::from_mode(0o640))).unwrap();
    symlink(&file, &link).unwrap();
    builder_of_box().0.build().unwrap().save_glb(&link).unwrap();
    assert!(link.is_symlink() && fs::read(&file).unwrap().starts_with(b"glTF"));
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn copies_are_written_once_for_all_levels_of_their_node() {
    let size_with = |levels: usize| {
        let (builder, node, part) = super::builder_of_box();
        let mut model = builder.build().unwrap();
        let drawn = part.level(0).unwrap();
        let mut nodes = model.nodes_mut();
        nodes
            .replace_part(node, 0, (1..levels).fold(part, |part, _| part.with_level(drawn.mesh, drawn.material)))
            .unwrap();
        nodes.set_copies(node, vec![rigwork_scene::Transform::IDENTITY; 10_000]).unwrap();
        drop(nodes);
        model.to_glb().unwrap().bytes().len()
    };
    assert!(size_with(20) < size_with(1) * 11 / 10);
}
