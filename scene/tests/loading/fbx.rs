use rigwork_scene::glam::{Vec2, Vec3};
use rigwork_scene::{AlphaMode, ErrorKind, Limits, Loader, Model, Property, TextureSlot};

use crate::{assert_near, geometry, keys, load_with, map, material, png, survives_damage, warnings};

const SAIL: &str = include_str!("sail.fbx");
const RED: [u8; 4] = [255, 0, 0, 255];

#[track_caller]
fn load(text: &str, side_files: &[(&str, &[u8])]) -> Model {
    load_with(Loader::new(), &[&[("ship/sail.fbx", text.as_bytes())], side_files].concat()).unwrap()
}

/// The vertex that rests at `position` in model space.
#[track_caller]
fn vertex_at(model: &Model, position: [f32; 3]) -> usize {
    let sail = model.nodes().globals()[model.nodes().find("Sail").unwrap().index()];
    let is_there = |local: &[f32; 3]| sail.transform_point((*local).into()).abs_diff_eq(position.into(), 1e-5);
    geometry(model, 0).positions.iter().position(is_there).unwrap()
}

#[test]
fn units_axes_and_uvs_come_out_as_in_gltf() {
    for text in [SAIL.to_owned(), SAIL.replace('\n', "\r\n"), format!("\u{FEFF}{SAIL}")] {
        let model = load(&text, &[]);
        let sail = geometry(&model, 0);
        assert_eq!((sail.name.as_str(), sail.positions.len(), sail.triangle_count()), ("Sail", 4, 2));
        let corner = vertex_at(&model, [1.0, 2.0, 0.0]);
        assert_eq!(sail.uv_sets[0][corner], [1.0, 0.25]);
        let node = model.nodes().get(model.nodes().find("Sail").unwrap()).unwrap();
        assert_near(node.global().transform_vector(sail.normals[corner].into()).as_ref(), &[0.0, 0.0, 1.0]);
    }
}

#[test]
fn pivots_and_geometric_transforms_move_the_mesh_and_not_its_children() {
    let properties = r#""Model::Sail", "Mesh" {
        Properties70:  {
            P: "RotationPivot", "Vector3D", "Vector", "",100,0,0
            P: "Lcl Rotation", "Lcl Rotation", "", "A",0,0,180
            P: "GeometricTranslation", "Vector3D", "Vector", "",0,0,50
        }"#;
    let text = SAIL.replace(r#""Model::Sail", "Mesh" {"#, properties).replace(r#""OO",2,0"#, r#""OO",2,1"#);
    let model = load(&text.replace(r#"C: "OO",7,3"#, "").replace(r#"C: "OO",9,3"#, ""), &[]);
    assert_near(model.bounds().min.as_ref(), &[1.0, 0.5, 0.0]);
    assert_near(model.bounds().max.as_ref(), &[2.0, 2.5, 0.0]);
    let mast = model.nodes().globals()[model.nodes().find("Mast").unwrap().index()];
    assert_near(mast.translation().as_ref(), &[2.0, 0.0, 0.0]);
}

#[test]
fn weights_are_normalised_and_an_unweighted_vertex_stays_with_its_node() {
    let model = load(SAIL, &[]);
    let joint_of = |position| {
        let set = &geometry(&model, 0).influences[0];
        let vertex = vertex_at(&model, position);
        assert_eq!(set.weights[vertex], [1.0, 0.0, 0.0, 0.0]);
        model.nodes().get(model.assets().skins()[0].joints[usize::from(set.joints[vertex][0])]).unwrap().name()
    };
    assert_eq!([joint_of([0.0, 2.0, 0.0]), joint_of([0.0; 3])], ["Mast", "Sail"]);
}

#[test]
fn a_blend_channel_passes_through_its_in_between_shape() {
    let model = load(SAIL, &[]);
    assert_eq!(model.assets().meshes()[0].morph_names(), ["Ripple", "Billow"]);
    assert_eq!(model.nodes().morph_weights(), [0.5, 0.0]);
    let billow = &geometry(&model, 0).morph_targets[1];
    assert_eq!(billow.vertices, Some(vec![vertex_at(&model, [1.0, 2.0, 0.0]) as u32]));
    assert_near(&[Vec3::from(billow.positions[0]).length()], &[0.5]);

    let (times, weights) = keys(&model, "Sail", Property::MorphWeights);
    assert_near(times, &[0.0, 1.0, 2.0]);
    assert_near(weights, &[0.0, 0.0, 1.0, 0.0, 0.0, 1.0]);
}

#[test]
fn a_take_is_cut_to_its_range_and_an_empty_one_is_left_out() {
    let model = load(SAIL, &[]);
    let names: Vec<_> = model.assets().clips().iter().map(|clip| clip.name.as_str()).collect();
    assert_eq!(names, ["Hoist"]);
    let (times, positions) = keys(&model, "Mast", Property::Translation);
    assert_near(times, &[0.0, 1.0, 2.0]);
    assert_near(positions, &[0.0, 0.5, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 0.0]);

    let running_on = load(&SAIL.replace("; extrapolation", "Post-Extrapolation:  {\nType: K\nRepetition: -1\n}"), &[]);
    let (_, positions) = keys(&running_on, "Mast", Property::Translation);
    assert_near(positions.last_chunk::<3>().unwrap(), &[0.0, 1.5, 0.0]);
}

fn from_maya(text: &str) -> String {
    let application = r#"FBXVersion: 7400
        SceneInfo: "SceneInfo::GlobalInfo", "UserData" {
            Properties70:  {
                P: "Original|ApplicationName", "KString", "", "", "Maya"
            }
        }"#;
    text.replace("FBXVersion: 7400", application)
}

fn smoothed(text: &str, levels: u32) -> String {
    text.replace("\t\tVertices: *12", &format!("Smoothness: 3\nPreviewDivisionLevels: {levels}\nVertices: *12"))
}

#[test]
fn a_smoothed_mesh_is_subdivided_with_its_skin_and_shapes() {
    let model = load(&from_maya(&smoothed(SAIL, 1)), &[]);
    let sail = geometry(&model, 0);
    assert_eq!((sail.positions.len(), sail.triangle_count()), (9, 8));

    // On an open edge, a point keeps three quarters of itself and takes an eighth of each neighbour.
    let corner = vertex_at(&model, [0.875, 1.75, 0.0]);
    assert_near(&sail.uv_sets[0][corner], &[1.0, 0.25]);
    assert_near(&sail.influences[0].weights[corner], &[0.875, 0.125, 0.0, 0.0]);
    let billow = &sail.morph_targets[1];
    let entry = billow.vertices.as_ref().unwrap().iter().position(|&vertex| vertex as usize == corner).unwrap();
    assert_near(&[Vec3::from(billow.positions[entry]).length()], &[0.75 * 0.5]);

    let asks_too_much = load(&from_maya(&smoothed(SAIL, 30)), &[]);
    assert_eq!(geometry(&asks_too_much, 0).triangle_count(), 2 * 4 * 4 * 4);
    assert!(warnings(&asks_too_much).iter().any(|warning| warning.contains("3 times where the file asks for 30")));
    assert_eq!(geometry(&load(&smoothed(SAIL, 1), &[]), 0).triangle_count(), 2, "ZBrush marks every mesh so");
    survives_damage(from_maya(&smoothed(SAIL, 2)).as_bytes(), 11);
}

#[test]
fn the_tip_of_a_smoothed_cone_sinks_by_the_rule_for_its_edges() {
    const SIDES: usize = 16;
    let rim = (0..SIDES).map(|side| Vec2::from_angle(side as f32 / SIDES as f32 * std::f32::consts::TAU) * 100.0);
    let points: String = rim.map(|at| format!(",{},{},0", at.x, at.y)).collect();
    let sides: Vec<_> = (1..=SIDES).map(|side| format!("0,{side},-{}", side % SIDES + 2)).collect();
    let text = from_maya(&smoothed(SAIL, 1))
        .replace("*12 {\n\t\t\ta: 0,0,0,100,0,0,100,0,200,0,0,200", &format!("*51 {{\na: 0,0,100{points}"))
        .replace("*4 {\n\t\t\ta: 0,1,2,-4", &format!("*48 {{\na: {}", sides.join(",")));
    // (n - 2) / n of the tip, and 1 / n² of each of the n faces' middles, which are a third of the way up.
    vertex_at(&load(&text, &[]), [0.0, 14.0 / 16.0 + 1.0 / 48.0, 0.0]);
}

#[test]
fn a_skinned_mesh_that_maya_moved_after_binding_keeps_the_move_and_its_clips() {
    let moved = r#"Pose: 20, "Pose::Bind", "BindPose" {
        PoseNode:  {
            Node: 1
            Matrix: *16 {
                a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1
            }
        }
    }
    Model: 1, "Model::Sail", "Mesh" {
        Properties70:  {
            P: "Lcl Translation", "Lcl Translation", "", "A",300,0,0
        }"#;
    let text = SAIL.replace(r#"Model: 1, "Model::Sail", "Mesh" {"#, moved);
    let joint_of = |model: &Model| {
        let joint = model.nodes().get(model.assets().skins()[0].joints[0]).unwrap();
        (joint.name().to_owned(), joint.global().translation().x.round())
    };
    assert_eq!(joint_of(&load(&text, &[])), ("Mast".into(), 0.0));

    let model = load(&from_maya(&text), &[]);
    assert_eq!(joint_of(&model), ("Mast (for Sail)".into(), 3.0));
    assert_eq!(keys(&model, "Mast (for Sail)", Property::Translation), keys(&model, "Mast", Property::Translation));

    let both_in_one_group = from_maya(&text).replace(r#""OO",2,0"#, r#""OO",2,1"#);
    assert_eq!(joint_of(&load(&both_in_one_group, &[])), ("Mast".into(), 3.0));
}

#[test]
fn a_geometry_cache_plays_as_one_morph_target_a_frame() {
    let objects = r#"Deformer: 20, "Deformer::", "VertexCacheDeformer" {
    }
    Cache: 21, "Cache::", "" {
        Properties70:  {
            P: "CacheFileName", "KString", "", "", "sail_fpc\wind.pc2"
        }
    }
    Material: 4,"#;
    let text = SAIL
        .replace("Material: 4,", objects)
        .replace(r#"C: "OO",1,0"#, "C: \"OO\",1,0\nC: \"OO\",20,3\nC: \"OO\",21,20");
    // A version, 4 points, from frame 24, every 48 frames, twice. The second time the sail has blown 1 m away.
    let header =
        [1_u32.to_le_bytes(), 4_u32.to_le_bytes(), 24_f32.to_le_bytes(), 48_f32.to_le_bytes(), 2_u32.to_le_bytes()];
    let frames =
        [0.0, 100.0].map(|y| [0.0, y, 0.0, 100.0, y, 0.0, 100.0, y, 200.0, 0.0, y, 200.0].map(f32::to_le_bytes));
    let cache = [b"POINTCACHE2\0", header.as_flattened(), frames.as_flattened().as_flattened()].concat();

    let model = load(&text, &[("ship/sail_fpc/wind.pc2", &cache)]);
    let sail = geometry(&model, 0);
    assert_eq!(
        (model.assets().meshes()[0].morph_names(), sail.influences.len()),
        (&["Frame 0", "Frame 1"].map(String::from)[..], 0)
    );
    assert_near(sail.morph_targets[1].positions.as_flattened(), [[0.0, 1.0, 0.0]; 4].as_flattened());
    let (times, weights) = keys(&model, "Sail", Property::MorphWeights);
    assert_eq!((times, weights), (&[0.0, 2.0][..], &[1.0, 0.0, 0.0, 1.0][..]));

    let cut_short = [("ship/sail_fpc/wind.pc2", &cache[..cache.len() - 4])];
    for (files, cause) in [(&[][..], "wind.pc2 not found"), (&cut_short, "4 points at 3 s")] {
        let model = load(&text, files);
        assert!(warnings(&model).iter().any(|warning| warning.ends_with(cause)), "{:?}", model.warnings());
        assert_eq!(model.assets().meshes()[0].morph_names(), ["Ripple", "Billow"]);
    }
}

#[test]
fn a_texture_is_found_beside_the_file_or_in_it_and_replaces_its_colour() {
    let missing = load(SAIL, &[]);
    assert_near(&material(&missing).base_color, &[0.2, 0.4, 0.6, 1.0]);
    assert_eq!(warnings(&missing), [r#"ship/sail.fbx texture "Weave": image ..\art\weave.png not found"#]);

    let image = png(1, &[RED]);
    for path in ["ship/weave.png", "ship/sail.fbm/weave.png", "ship/textures/weave.png"] {
        let model = load(SAIL, &[(path, &image)]);
        assert_eq!((map(&model, TextureSlot::BaseColor), material(&model).base_color), (&[RED][..], [1.0; 4]));
        // FBX's (1, 1) is scaled to (2, 3).
        let transform = material(&model).texture(TextureSlot::BaseColor).unwrap().transform;
        assert_near(transform.to_affine().transform_point2(Vec2::X).as_ref(), &[2.0, -2.0]);
    }

    const DIGITS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let bit = |at: usize| image.get(at / 8).map_or(0, |byte| usize::from(byte >> (7 - at % 8) & 1));
    let digit = |index: usize| char::from(DIGITS[(0..6).fold(0, |sum, at| sum * 2 + bit(index * 6 + at))]);
    let base64: String = (0..image.len().div_ceil(3) * 4).map(digit).collect();
    let embedded = load(&SAIL.replace("; content", &format!("Content: , \"{base64}\"")), &[]);
    assert_eq!((map(&embedded, TextureSlot::BaseColor), embedded.warnings()), (&[RED][..], &[][..]));
}

#[test]
fn transparency_comes_from_the_factor_or_from_a_map() {
    let with_factor =
        |factor: &str| load(&SAIL.replace(r#""Number", "", "A",0"#, &format!(r#""Number", "", "A",{factor}"#)), &[]);
    let faded = with_factor("0.25");
    assert_eq!((material(&faded).base_color[3], material(&faded).alpha_mode), (0.75, AlphaMode::Blend));
    assert_eq!(material(&with_factor("1")).alpha_mode, AlphaMode::Opaque);

    let mask = png(2, &[[0, 0, 0, 255], [255; 4]]);
    let cut_out =
        load(&SAIL.replace(r#"5,4, "DiffuseColor""#, r#"5,4, "TransparentColor""#), &[("ship/weave.png", &mask)]);
    assert_eq!(map(&cut_out, TextureSlot::BaseColor), [[255, 255, 255, 0], [255; 4]]);
    assert_eq!(material(&cut_out).alpha_mode, AlphaMode::Mask { cutoff: 0.5 });
}

#[test]
fn a_bad_file_or_one_past_a_limit_is_refused_with_its_cause() {
    let refusal =
        |limits: Limits, bytes: &[u8]| Loader::new().limits(limits).load_bytes(bytes, "sail.fbx").unwrap_err();
    let cut = refusal(Limits::default(), b"Kaydara FBX Binary  \0\x1A\0\xE8\x1C\0\0\xFF");
    assert_eq!((cut.kind(), cut.file()), (ErrorKind::Invalid, Some("sail.fbx")));
    assert!(cut.place().is_some() && cut.message().contains("cut short"), "{cut}");
    let infinite = refusal(Limits::default(), SAIL.replace("a: 0,0,0,100,", "a: 0,0,1e300,100,").as_bytes());
    assert_eq!(infinite.to_string(), "sail.fbx mesh \"Sail\": has positions that are not finite");

    let mut few_bytes = Limits::default();
    few_bytes.max_decoded_bytes = 10_000;
    let mut few_elements = Limits::default();
    few_elements.max_elements = 5;
    for (limits, name) in [(few_bytes, "max_decoded_bytes"), (few_elements, "max_elements")] {
        let error = refusal(limits, SAIL.as_bytes());
        assert!(error.kind() == ErrorKind::Limit && error.message().contains(name), "{error}");
    }
    survives_damage(SAIL.as_bytes(), 7);
}
