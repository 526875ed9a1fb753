//! The Recoil profile.

use rigwork_scene::glam::{Quat, Vec3};
use rigwork_scene::{AlphaMode, ErrorKind, Loader, Mat3x4, Model, NodeId, Profile, Result, TextureSlot};

use crate::{geometry, load_with, map, material, png, warnings};

/// A skinned, morphed and animated triangle under a turned parent, and a camera. Every array reads one buffer.
fn unit(extras: &str) -> String {
    let accessor = |offset, count, kind| {
        format!(r#"{{"bufferView":0,"byteOffset":{offset},"count":{count},"type":"{kind}","componentType":5126}}"#)
    };
    let accessors =
        [(0, 3, "VEC3"), (36, 3, "VEC4"), (84, 1, "MAT4"), (0, 1, "SCALAR"), (0, 1, "VEC3"), (36, 1, "VEC4")];
    let accessors = accessors.map(|(offset, count, kind)| accessor(offset, count, kind)).join(",");
    format!(
        r#"{{"asset":{{"version":"2.0"}},"scenes":[{{"name":"Tank","nodes":[0],"extras":{extras}}}],
        "nodes":[{{"children":[1,2],"rotation":[0,0.6,0,0.8],"translation":[1,2,3],"scale":[1,2,3]}},
            {{"mesh":0,"skin":0}},{{"camera":0,"matrix":[0,1,0,0,-1,0,0,0,0,0,1,0,4,5,6,1]}}],
        "cameras":[{{"type":"perspective","perspective":{{"yfov":1,"znear":1}}}}],
        "meshes":[{{"weights":[0.5],"primitives":[{{"attributes":{{"POSITION":0,"WEIGHTS_0":1,"JOINTS_0":6,"COLOR_0":1}},
            "targets":[{{"POSITION":0}}]}}]}}],
        "skins":[{{"joints":[2],"inverseBindMatrices":2}}],
        "animations":[{{"samplers":[{{"input":3,"output":4}},{{"input":3,"output":5}}],"channels":[
            {{"sampler":0,"target":{{"node":2,"path":"translation"}}}},{{"sampler":1,"target":{{"node":2,"path":"rotation"}}}},
            {{"sampler":0,"target":{{"node":2,"path":"scale"}}}}]}}],
        "accessors":[{accessors},{{"count":3,"type":"VEC4","componentType":5121}}],
        "bufferViews":[{{"buffer":0,"byteLength":148}}],"buffers":[{{"uri":"tank.bin","byteLength":148}}]}}"#
    )
}

fn load(loader: Loader, extras: &str, more: &[(&str, &[u8])]) -> Result<Model> {
    let positions = [1.0, 2.0, 3.0, -1.0, 0.0, 2.0, 0.0, 5.0, -4.0];
    let inverse_bind = [0.0, 0.0, 1.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 7.0, 8.0, 9.0, 1.0];
    let numbers = [&positions[..], &[0.0, 1.0, 0.0, 0.0].repeat(3), &inverse_bind].concat();
    let gltf = unit(extras);
    let buffer = numbers.into_iter().flat_map(f32::to_le_bytes).collect::<Vec<u8>>();
    load_with(loader, &[&[("tank.gltf", gltf.as_bytes()), ("tank.bin", &buffer)], more].concat())
}

fn recoil() -> Loader {
    Loader::new().profile(Profile::Recoil)
}

fn with_lua(lua: &[u8]) -> Result<Model> {
    load(recoil(), r#"{"tex1":"a.png","tex2":"b.png","radius":4}"#, &[("TANK.lua", lua)])
}

fn posed_vertices(model: &Model) -> Vec<Vec3> {
    let geometry = geometry(model, 0);
    let joint = model.nodes().palette().next().unwrap();
    let morphed = geometry.positions.iter().zip(&geometry.morph_targets[0].positions);
    morphed.map(|(&position, &offset)| joint.transform_point(Vec3::from(position) + 0.5 * Vec3::from(offset))).collect()
}

#[test]
fn the_change_of_axes_is_baked_into_everything() {
    type Change = fn(Vec3) -> Vec3;
    let changes: [(&str, Change); 2] =
        [("{}", |v| Vec3::new(v.x, v.z, -v.y)), (r#"{"s3ocompat":1}"#, |v| Vec3::new(-v.x, v.z, v.y))];
    for (extras, change) in changes {
        let source = load(Loader::new(), extras, &[]).unwrap();
        let model = load(recoil(), extras, &[]).unwrap();
        let expected: Vec<Vec3> = posed_vertices(&source).into_iter().map(change).collect();
        assert!(posed_vertices(&model).iter().zip(&expected).all(|(a, b)| a.abs_diff_eq(*b, 1e-4)));
        assert!(model.recoil().unwrap().mins.abs_diff_eq(expected.iter().copied().reduce(Vec3::min).unwrap(), 1e-4));

        let keys = |channel: usize| &model.assets().clips()[0].channels[channel].values;
        assert_eq!(Vec3::from_slice(keys(0)), change(Vec3::new(1.0, 2.0, 3.0)));
        assert_eq!(Quat::from_slice(keys(1)).xyz(), change(Vec3::Y));
        assert_eq!(**keys(2), [1.0, 3.0, 2.0]);

        let aim = |model: &Model| {
            model.nodes().iter().find(|node| node.camera().is_some()).unwrap().global().transform_vector(Vec3::NEG_Z)
        };
        assert!(aim(&model).abs_diff_eq(change(aim(&source)), 1e-4));

        let root = model.nodes().get(model.nodes().get(NodeId::new(0)).unwrap().parent().unwrap()).unwrap();
        assert_eq!((root.name(), root.parent(), root.global()), ("Tank", None, Mat3x4::IDENTITY));
        assert!(source.recoil().is_none());
    }
}

#[test]
fn defaults_come_from_the_final_bounds() {
    let model = load(recoil(), r#"{"mins":[0,0,0],"MAXS":[2,4,4],"height":"tall","other":{}}"#, &[]).unwrap();
    let unit = model.recoil().unwrap();
    assert_eq!((unit.mid_position, unit.radius, unit.height), (Vec3::new(1.0, 2.0, 2.0), 3.0, 4.0));
    assert!(warnings(&model).iter().any(|warning| warning.contains("height must be a number")));
}

const LUA: &str = "-- a unit\nlocal tank = {\n Tex1 = 'my\\32ta\\z \\u{6E}k.dds', --[==[ radius = 9, ]] ]==]\n [\"MIDPOS\"] = {-1, .5e1; 0x10,};\n \
    fliptextures = 1, invertteamcolor = true, height = nil, pieces = {{}, base = {[1] = [[x]]}}, 7,\n}\nreturn tank\n";

#[test]
fn the_lua_file_overrides_the_extras_however_it_is_saved() {
    let wide: Vec<u8> = format!("\u{FEFF}{LUA}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let returned = LUA.replace("local tank =", "return").replace("return tank", "");
    for lua in [LUA.into(), LUA.replace('\n', "\r").into(), format!("\u{FEFF}{returned}").into(), wide] {
        let model = with_lua(&lua).unwrap();
        let unit = model.recoil().unwrap();
        assert_eq!((&*unit.tex1, &*unit.tex2, unit.radius), ("my tank.dds", "b.png", 4.0));
        assert_eq!(
            (unit.mid_position, unit.flip_textures, unit.invert_team_color),
            (Vec3::new(-1.0, 5.0, 16.0), true, true)
        );
    }
}

#[test]
fn what_cannot_be_worked_out_is_an_error_with_its_line() {
    for lua in [
        "return {\nradius = math.random(3) }",
        "return {\nradius = 1 + {} }",
        "return {\nradius = 1 / 0 }",
        "return {\nradius = math.atan2(1) }",
        "return {\nradius = Game.squareSize }",
        "a = 1\nwhile true do end",
        &format!("a = 'xx'\n{}return {{}}", "a = a .. a ".repeat(60)),
        "return {\nother = function() end }",
        "return {}\nprint(1)",
        "a = {}\nreturn b",
        "return {\ntex1 = 'open\n}",
        "return {\nmins = {1, 2} }",
        "return {\ns3ocompat = 2 }",
    ] {
        let error = with_lua(lua.as_bytes()).unwrap_err();
        assert_eq!((error.file(), error.place()), (Some("tank.lua"), Some("line 2")), "{lua}");
    }
    for opener in ["{", "(", "- ", "2^", "math.abs(", "math["] {
        let error = with_lua(format!("return {}", opener.repeat(100_000)).as_bytes()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Limit, "{opener}");
    }
    assert!((0..LUA.len() - 1).all(|length| with_lua(&LUA.as_bytes()[..length]).is_err()));
}

#[test]
fn arithmetic_variables_and_math_have_their_values() {
    for (expression, radius) in [
        ("2 + 3 * 4 - 1 - 1", 12.0),
        ("-(3 + 1) / -2 / 4", 0.5),
        ("-2 ^ 2 + 2 ^ 3 ^ 2 + 2 ^ -1", 508.5),
        ("-1 % 4", 3.0),
        ("math.max(1, size, 2) + math.floor(math.pi) + root(16)", 31.0),
        ("box[2] * box.scale", 36.0),
    ] {
        let lua = format!(
            "local size, root = 24, math.sqrt\nbox = {{0, size / 2, 0}}; box.scale = 3\n\
            local unit = {{tex1 = 'tank' .. 1 + 1 .. '.dds', midpos = {{0, box[2], 0}}}}\nunit.radius = {expression}\nreturn unit"
        );
        let model = with_lua(lua.as_bytes()).unwrap();
        let unit = model.recoil().unwrap();
        assert_eq!((unit.radius, &*unit.tex1, unit.mid_position.y), (radius, "tank2.dds", 12.0), "{expression}");
    }
}

#[test]
fn a_legacy_code_page_keeps_its_strings_whole() {
    // In Shift JIS, the second byte of the last character is that of a backslash.
    let lua = b"-- \x90\xED\x8E\xD4\x82\xCC\x83\x65\x83\x4E\x83\x58\x83\x60\x83\x83\nreturn {tex1 = '\x90\xED\x8E\xD4\x95\x5C'}";
    assert_eq!(with_lua(lua).unwrap().recoil().unwrap().tex1, "戦車表");
    assert_eq!(with_lua(b"return {tex1 = 'Pi\xE8ce.dds'}").unwrap().recoil().unwrap().tex1, "Pièce.dds");
}

#[test]
fn the_file_with_the_models_whole_name_is_the_only_one_read() {
    let files: [(&str, &[u8]); 2] =
        [("tank.lua", b"return {radius = 1, height = 1}"), ("tank.gltf.lua", b"return {radius = 2}")];
    let model = load(recoil(), r#"{"height":3}"#, &files).unwrap();
    assert_eq!((model.recoil().unwrap().radius, model.recoil().unwrap().height), (2.0, 3.0));
}

#[test]
fn textures_are_the_way_up_that_the_engine_shows_and_vertex_colours_are_dropped() {
    const RED: [u8; 4] = [255, 0, 0, 255];
    const BLUE: [u8; 4] = [0, 0, 255, 255];
    let mut cases = vec![(png(1, &[RED, BLUE]), [BLUE, RED])];
    if cfg!(feature = "legacy-images") {
        cases.push((include_bytes!("images/colour-dxt1.dds").into(), [RED, RED]));
    }
    for (red_on_top, top_left_without_and_with) in cases {
        for (flips, top_left) in [false, true].into_iter().zip(top_left_without_and_with) {
            let extras = format!(r#"{{"tex1":"a","fliptextures":{flips}}}"#);
            let model = load(recoil().recoil_textures("skins"), &extras, &[("skins/a", &red_on_top)]).unwrap();
            assert_eq!(map(&model, TextureSlot::BaseColor)[0], top_left);
            assert!(material(&model).textures().all(|(_, texture)| texture.transform == Default::default()));
            assert!(geometry(&model, 0).colors.is_empty());
        }
    }
    assert_eq!(geometry(&load(recoil(), "{}", &[]).unwrap(), 0).colors.len(), 3);
}

#[test]
fn textures_are_baked_into_maps() {
    let tex1 = png(1, &[[200, 100, 50, 55]]);
    let tex2 = png(2, &[[255, 0, 0, 255], [0, 255, 0, 0]]);
    let textured = |switches: &str| {
        let extras = format!(r#"{{"tex1":"a.png","tex2":"b.png"{switches}}}"#);
        load(recoil().recoil_textures("skins"), &extras, &[("skins/a.png", &tex1), ("skins/b.png", &tex2)]).unwrap()
    };
    let model = textured("");
    assert_eq!(map(&model, TextureSlot::BaseColor), [[200, 100, 50, 255], [200, 100, 50, 0]]);
    assert_eq!(map(&model, TextureSlot::Emissive), [[200, 100, 50, 255], [0, 0, 0, 255]]);
    assert!(matches!(map(&model, TextureSlot::MetallicRoughness), [[_, 255, 0, _], [_, ..64, 0, _]]));
    assert_eq!(
        (map(&model, TextureSlot::TintMask)[0][0], material(&model).alpha_mode),
        (55, AlphaMode::Mask { cutoff: 0.5 })
    );

    let model = textured(r#","invertteamcolor":true,"fliptextures":true"#);
    assert_eq!(map(&model, TextureSlot::TintMask)[0][0], 200);
    let missing = load(recoil().recoil_textures("skins"), r#"{"tex1":"gone.dds"}"#, &[]).unwrap();
    assert!(warnings(&missing).iter().any(|warning| warning.contains("gone.dds")));
}
