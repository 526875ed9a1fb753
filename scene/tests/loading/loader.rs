//! Formats, options and limits.

use rigwork_scene::{ErrorKind, Format, Limits, Loader, Model, Result, TextureSlot, WarningKind};

use crate::{TRIANGLE, checked, load_with, material, painted_triangle, png};

fn textured(loader: Loader, image: &[u8]) -> Result<Model> {
    let obj = painted_triangle("a.mtl");
    load_with(
        loader,
        &[("a.obj", obj.as_bytes()), ("a.mtl", b"newmtl paint\nmap_Kd a.png\nmap_Ke a.png"), ("a.png", image)],
    )
}

#[test]
fn other_formats_are_refused_by_name() {
    let binary_stl = [&[7; 80][..], &[1, 0, 0, 0], &[0; 50]].concat();
    let files: [(&[u8], &str); 10] = [
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\n", "Git LFS"),
        (b"solid part\nfacet normal 0 0 1\n", "STL"),
        (&binary_stl, "STL"),
        (b"ply\r\nformat ascii 1.0", "PLY"),
        (b"<?xml version=\"1.0\"?>\n<COLLADA>", "COLLADA"),
        (b"\n<!DOCTYPE html><html>", "HTML"),
        (b"PK\x03\x04", "ZIP"),
        (b"# Blender\nnewmtl paint\n", "MTL"),
        (b"Shopping list\n", "not an OBJ"),
        (b" \n", "empty"),
    ];
    for (bytes, name) in files {
        let message = Loader::new().load_bytes(bytes, "model.obj").unwrap_err().to_string();
        assert!(message.starts_with("model.obj: ") && message.contains(name), "{message}");
    }
}

#[test]
fn content_decides_the_format_unless_one_is_asked_for() {
    let obj = format!("{TRIANGLE}f 1 2 3");
    assert!(checked(Loader::new().load_bytes(obj.as_bytes(), "model.glb")).is_ok());
    let refusal = |format, bytes| Loader::new().format(format).load_bytes(bytes, "model").unwrap_err().kind();
    assert_eq!(refusal(Format::Gltf, obj.as_bytes()), ErrorKind::Unsupported);
    assert_eq!(refusal(Format::Obj, br#"{"asset": {"version": "2.0"}}"#), ErrorKind::Unsupported);
}

#[test]
fn an_error_names_file_line_and_cause() {
    let error = Loader::new().load_bytes(format!("{TRIANGLE}f 1 2 9").as_bytes(), "a.obj").unwrap_err();
    assert_eq!(error.to_string(), "a.obj line 4: position index 9 is out of range: the file has 3");
    assert_eq!(
        Loader::new().scene(1).load_bytes(TRIANGLE.as_bytes(), "a.obj").unwrap_err().kind(),
        ErrorKind::NotFound
    );
}

#[test]
fn strict_loading_turns_a_warning_into_an_error() {
    let error =
        load_with(Loader::new().strict(true), &[("a.obj", painted_triangle("gone.mtl").as_bytes())]).unwrap_err();
    assert_eq!((error.kind(), error.place()), (ErrorKind::Strict, Some("line 1")));
    assert!(textured(Loader::new().strict(true), &png(1, &[[0; 4]])).is_ok());
}

#[test]
fn an_undecodable_image_is_a_warning() {
    let whole = png(8, &[[9; 4]; 64]);
    for image in [&b"GIF89a"[..], b"", &whole[..whole.len() - 20], b"version https://git-lfs.github.com/spec/v1"] {
        let model = textured(Loader::new(), image).unwrap();
        assert_eq!((model.warnings().len(), material(&model).textures().count()), (1, 0));
        assert!(model.warnings()[0].message().contains("a.png"));
    }
}

#[test]
fn damage_past_the_header_shows_when_the_image_is_decoded() {
    let mut image = png(8, &[[9; 4]; 64]);
    image[42..48].fill(0xFF);
    let lazy = textured(Loader::new(), &image).unwrap();
    assert_eq!((lazy.warnings().len(), lazy.decode_images().len()), (0, 1));
    let eager = textured(Loader::new().decode_images(true), &image).unwrap();
    assert_eq!(
        (eager.warnings()[0].kind(), material(&eager).texture(TextureSlot::BaseColor)),
        (WarningKind::BadImage, None)
    );
}

#[test]
fn each_limit_is_named() {
    let image = png(64, &[[0; 4]; 64 * 64]);
    let with = |change: fn(&mut Limits)| {
        let mut limits = Limits::default();
        change(&mut limits);
        textured(Loader::new().limits(limits), &image)
    };
    for (outcome, name) in [
        (with(|limits| limits.max_elements = 2), "max_elements"),
        (with(|limits| limits.max_image_side = 63), "max_image_side"),
        (with(|limits| limits.max_decoded_bytes = 16_000), "max_decoded_bytes"),
    ] {
        let error = outcome.unwrap_err();
        assert!(error.kind() == ErrorKind::Limit && error.message().contains(name), "{error}");
    }
    // Two references to the image share it, so it counts once.
    assert_eq!(with(|limits| limits.max_decoded_bytes = 24_000).unwrap().assets().images().len(), 1);
}

#[test]
fn warnings_are_capped() {
    let text: String = (0..3000).map(|index| format!("usemtl paint{index}\n")).collect();
    let model = load_with(Loader::new(), &[("a.obj", text.as_bytes())]).unwrap();
    assert_eq!((model.warnings().len(), model.warnings()[1000].message()), (1001, "2000 more warnings are not listed"));
}
