//! MTL materials and their maps.

use rigwork_scene::glam::Vec2;
use rigwork_scene::{AlphaMode, Loader, Model, TextureSlot, Wrap};

use crate::{TRIANGLE, geometry, load_obj, load_with, map, material, painted_triangle, png, warnings};

const RED: [u8; 4] = [255, 0, 0, 255];
const BLUISH: [u8; 4] = [128, 128, 255, 255];

fn grey(value: u8) -> [u8; 4] {
    [value, value, value, 255]
}

fn paint_with(loader: Loader, statements: &str) -> Model {
    let obj = painted_triangle("model.mtl");
    let mtl = format!("newmtl paint\n{statements}");
    let files: [(&str, &[u8]); 8] = [
        ("art/model.obj", obj.as_bytes()),
        ("art/model.mtl", mtl.as_bytes()),
        ("art/red.png", &png(1, &[RED])),
        ("art/maps/old wood.png", &png(1, &[RED])),
        ("art/leaf.png", &png(2, &[RED, [0, 255, 0, 7]])),
        ("art/normal.png", &png(1, &[BLUISH])),
        ("art/across.png", &png(4, &[0, 50, 100, 150].map(grey))),
        ("art/down.png", &png(1, &[0, 50, 100, 150].map(grey))),
    ];
    load_with(loader, &files).unwrap()
}

fn paint(statements: &str) -> Model {
    paint_with(Loader::new(), statements)
}

#[test]
fn factors() {
    let plain = paint("Kd 0.5 0.25 0\nKs 1 1 1\nNs 30\nKe 4 2 0");
    let plain = material(&plain);
    assert_eq!((plain.base_color, plain.metallic, plain.roughness), ([0.5, 0.25, 0.0, 1.0], 0.0, 0.5));
    assert_eq!((plain.emissive, plain.emissive_strength), ([1.0, 0.5, 0.0], 4.0));
    let pbr = paint("Ns 30\nPr 0.125\nPm 0.75");
    assert_eq!((material(&pbr).metallic, material(&pbr).roughness), (0.75, 0.125));
    assert_eq!(material(&load_obj(&format!("{TRIANGLE}f 1 2 3"))).metallic, 0.0);
}

#[test]
fn an_absent_or_black_colour_beside_a_map_is_white() {
    for (kd, expected) in [("", 1.0), ("Kd 0 0 0", 1.0), ("Kd 0.5 0.5 0.5", 0.5)] {
        assert_eq!(material(&paint(&format!("{kd}\nmap_Kd red.png"))).base_color, [expected, expected, expected, 1.0]);
    }
    assert_eq!(material(&paint("Kd 0 0 0")).base_color, [0.0, 0.0, 0.0, 1.0]);
    assert_eq!(material(&paint("Ke 0 0 0\nmap_Ke red.png")).emissive, [1.0; 3]);
    assert_eq!(material(&paint("Ke 0 0 0\nmap_Ke gone.png")).emissive, [0.0; 3]);
}

#[test]
fn d_and_tr() {
    let cases =
        [("d 1\nTr 1", 1.0, 0), ("Tr 1\nd 0.5", 0.5, 0), ("Tr 0.25", 0.75, 0), ("Tr 1", 1.0, 1), ("d 0", 0.0, 1)];
    for (statements, alpha, warning_count) in cases {
        let model = paint(statements);
        assert_eq!((material(&model).base_color[3], model.warnings().len()), (alpha, warning_count), "{statements}");
        assert_eq!(material(&model).alpha_mode == AlphaMode::Blend, alpha < 1.0);
    }
    assert_eq!(material(&paint_with(Loader::new().invert_tr(true), "Tr 0.25")).base_color[3], 0.25);
}

#[test]
fn paths_as_artists_write_them() {
    for path in [
        r"maps\old wood.png",
        r".\MAPS\Old Wood.PNG",
        r"C:\\Users\\art\\red.png",
        "/home/artist/project/maps/old wood.png",
        r"..\..\elsewhere\red.png",
        "file:///D:/red.png",
        "../art/red.png # the colour",
    ] {
        let model = paint(&format!("map_Kd {path}"));
        assert_eq!((warnings(&model), map(&model, TextureSlot::BaseColor)), (vec![], &[RED][..]), "{path}");
    }
}

#[test]
fn map_options_place_the_texture() {
    let model = paint("map_Kd -o 0.5 0.25 -s 2 3 -clamp on red.png");
    let texture = material(&model).texture(TextureSlot::BaseColor).unwrap();
    // The file's (1, 1) goes to its (2.5, 3.25); both are flipped here.
    assert_eq!(texture.transform.to_affine().transform_point2(Vec2::new(1.0, 0.0)), Vec2::new(2.5, -2.25));
    assert_eq!(texture.sampler.wrap_v, Wrap::ClampToEdge);
}

#[test]
fn a_grey_bump_map_is_heights_and_a_coloured_one_is_normals() {
    let model = paint("map_Bump -bm 0.5 normal.png\nmap_Ns across.png");
    assert_eq!((map(&model, TextureSlot::Normal), material(&model).normal_scale), (&[BLUISH][..], 0.5));
    assert_eq!((material(&model).textures().count(), geometry(&model, 0).tangents.len()), (1, 3));

    // A surface that rises to the right leans left; one that rises toward the bottom leans up.
    let [x, y, z, _] = map(&paint("bump across.png"), TextureSlot::Normal)[1];
    assert!(x < 100 && y == 128 && z > 200, "{x} {y} {z}");
    let [x, y, ..] = map(&paint("bump down.png"), TextureSlot::Normal)[1];
    assert!(x == 128 && y > 156, "{x} {y}");
}

#[test]
fn roughness_and_metal_maps_are_packed() {
    let model = paint("Pm 0\nmap_Pr across.png\nmap_Pm -imfchan r red.png");
    assert_eq!(map(&model, TextureSlot::MetallicRoughness)[2], [255, 100, 255, 255]);
    assert_eq!((material(&model).metallic, material(&model).roughness), (1.0, 1.0));
    assert_eq!(material(&paint("map_Pr across.png")).metallic, 0.0);
}

#[test]
fn an_opacity_map_becomes_alpha() {
    let separate = paint("map_Kd red.png\nmap_d across.png");
    assert_eq!(
        (map(&separate, TextureSlot::BaseColor)[1], material(&separate).alpha_mode),
        ([255, 0, 0, 50], AlphaMode::Blend)
    );
    let own = paint("map_Kd leaf.png\nmap_d leaf.png");
    assert_eq!(map(&own, TextureSlot::BaseColor)[1], [0, 255, 0, 7]);
    assert!(own.assets().images()[0].encoded().is_some());
}

/// The alpha mode and first alpha that `statements` give, where a.png is red with these alphas in rows of `width`.
fn transparency(statements: &str, width: usize, alphas: &[u8]) -> (AlphaMode, u8) {
    let pixels: Vec<_> = alphas.iter().map(|&alpha| [255, 0, 0, alpha]).collect();
    let obj = painted_triangle("a.mtl");
    let mtl = format!("newmtl paint\n{statements}");
    let files = [("a.obj", obj.as_bytes()), ("a.mtl", mtl.as_bytes()), ("a.png", &png(width, &pixels))];
    let model = load_with(Loader::new(), &files).unwrap();
    (material(&model).alpha_mode, map(&model, TextureSlot::BaseColor)[0][3])
}

#[test]
fn only_what_is_translucent_is_blended() {
    const MASK: AlphaMode = AlphaMode::Mask { cutoff: 0.5 };
    let soft_edge = [[0; 7].as_slice(), &[80, 160], &[255; 7]].concat().repeat(16);
    let mut window = soft_edge.clone();
    for row in window.chunks_mut(16).take(5) {
        row[11..].fill(128);
    }
    for (width, alphas, with_map_d, without) in [
        (2, &[255, 255][..], AlphaMode::Opaque, AlphaMode::Opaque),
        (2, &[255, 0], MASK, MASK),
        (16, &soft_edge, MASK, MASK),
        (16, &window, AlphaMode::Blend, AlphaMode::Opaque),
        (2, &[255, 128], AlphaMode::Blend, AlphaMode::Opaque),
        (2, &[0, 0], AlphaMode::Blend, AlphaMode::Opaque),
    ] {
        let modes = ["map_Kd a.png\nmap_d a.png", "map_Kd a.png"].map(|maps| transparency(maps, width, alphas).0);
        assert_eq!(modes, [with_map_d, without], "{alphas:?}");
    }
    assert_eq!(transparency("map_Tr a.png", 2, &[255, 0]), (AlphaMode::Blend, 255));
    assert_eq!(transparency("d 0.5\nmap_d a.png", 2, &[255, 0]), (AlphaMode::Blend, 255));
    assert_eq!(transparency("d 0.5\nmap_Kd a.png", 2, &[0, 0]), (AlphaMode::Blend, 255));
}

#[test]
fn white_in_a_transparency_map_is_clear() {
    let alpha = |model: Model| (map(&model, TextureSlot::BaseColor)[1][3], material(&model).alpha_mode);
    assert_eq!(alpha(paint("map_Tr across.png")), (205, AlphaMode::Blend));
    assert_eq!(alpha(paint_with(Loader::new().invert_tr(true), "map_Tr across.png")), (50, AlphaMode::Blend));
    assert_eq!(alpha(paint("map_Tr across.png\nmap_d across.png")), (50, AlphaMode::Blend));
    assert_eq!(alpha(paint("map_Tr leaf.png")).0, 7);
}

#[test]
fn a_range_moves_and_scales_a_maps_values() {
    let model = paint("map_Kd -mm 0.2 0.4 red.png\nmap_Ke red.png\nmap_Pr -mm 0 2 across.png\nnorm -mm 0 3 normal.png");
    assert_eq!(map(&model, TextureSlot::BaseColor), [[153, 51, 51, 255]]);
    assert_eq!(map(&model, TextureSlot::Emissive), [RED]);
    assert!(map(&model, TextureSlot::MetallicRoughness).iter().map(|texel| texel[1]).eq([0, 100, 200, 255]));
    assert_eq!((map(&model, TextureSlot::Normal), material(&model).normal_scale), (&[BLUISH][..], 3.0));
    assert_eq!(map(&paint("map_Kd leaf.png\nmap_d -mm 0 0.5 leaf.png"), TextureSlot::BaseColor)[0], [255, 0, 0, 128]);
}

#[test]
fn illumination_model_zero_takes_no_light() {
    assert_eq!(["illum 0", "illum 1", ""].map(|statement| material(&paint(statement)).unlit), [true, false, false]);
}

#[test]
fn what_is_missing_is_named() {
    let model = paint("map_Kd gone.png\nmap_Ks shine.png\nmap_Ke https://example.invalid/a.png");
    let expected = [
        "art/model.mtl line 2: image gone.png not found",
        "art/model.mtl line 3: image shine.png not found",
        "art/model.mtl line 4: image https://example.invalid/a.png is a URL, and URLs are not fetched",
    ];
    assert_eq!(warnings(&model).iter().map(|it| it.replace('\\', "/")).collect::<Vec<_>>(), expected);
    let model = load_obj(&painted_triangle("absent.mtl"));
    assert_eq!(warnings(&model), ["model.obj line 1: material library absent.mtl not found"]);
    assert_eq!((material(&model).name.as_str(), geometry(&model, 0).triangle_count()), ("paint", 1));
    assert!(warnings(&load_obj(&format!("{TRIANGLE}usemtl paint\nf 1 2 3")))[0].contains("paint"));
}

#[test]
fn a_library_statement_is_tried_whole_and_then_split() {
    for (statement, warning_count) in
        [("my paint.mtl", 0), ("other.mtl my paint.mtl", 0), (r#""my paint.mtl""#, 0), ("gone.mtl MY PAINT.MTL", 1)]
    {
        let obj = painted_triangle(statement);
        let files =
            [("a.obj", obj.as_bytes()), ("other.mtl", b"newmtl other"), ("my paint.mtl", b"newmtl paint\nKd 1 0 0")];
        let model = load_with(Loader::new(), &files).unwrap();
        assert_eq!(
            (material(&model).base_color, model.warnings().len()),
            ([1.0, 0.0, 0.0, 1.0], warning_count),
            "{statement}"
        );
    }
}

#[test]
fn names_match_across_encodings() {
    let obj = [&b"mtllib a.mtl\nusemtl gel\xE9\n"[..], TRIANGLE.as_bytes(), b"f 1 2 3"].concat();
    let model = load_with(Loader::new(), &[("a.obj", &obj), ("a.mtl", "newmtl Gelé\nKd 0 1 0".as_bytes())]).unwrap();
    assert_eq!((material(&model).name.as_str(), material(&model).base_color), ("gelé", [0.0, 1.0, 0.0, 1.0]));
}
