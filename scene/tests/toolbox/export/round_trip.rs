//! What is written is read back the same.

use rigwork_scene::glam::{Quat, Vec2, Vec3};
use rigwork_scene::{
    AlphaMode, Camera, Channel, ChannelTarget, Clip, Extras, Filter, Image, ImageId, InfluenceSet, Interpolation,
    Light, LightKind, Loader, Mat3x4, Material, MaterialId, Mesh, Model, ModelBuilder, ModelScene, MorphTarget, Node,
    NodeId, Pixels, Property, Skin, Texture, TextureSlot, Transform, UvTransform, Wrap, shapes,
};

use super::{builder_of, builder_of_box, json_at, reloaded, warns_of};
use crate::measure::{assert_same_triangles, drawn};

fn with_json(json: &str) -> Extras {
    let mut extras = Extras::default();
    extras.set_json(json);
    extras
}

fn rich_material() -> Material {
    let mut texture = Texture::new(ImageId::new(0));
    texture.transform = UvTransform { offset: Vec2::X, rotation: 0.5, scale: Vec2::splat(2.0) };
    texture.sampler.min_filter = Filter::Nearest;
    texture.sampler.wrap_v = Wrap::MirroredRepeat;
    let mut material = Material::new("a \"quoted\"\nname").with_base_color([0.1, 0.2, 0.3, 0.4]);
    for &slot in TextureSlot::ALL.iter() {
        *material.texture_mut(slot) = Some(texture.clone());
    }
    material.emissive = [0.5; 3];
    material.emissive_strength = 4.0;
    material.normal_scale = 0.5;
    material.alpha_mode = AlphaMode::Mask { cutoff: 0.25 };
    material.double_sided = true;
    material.lod_dither = true;
    material.extras = with_json(r#"{"cost":3}"#);
    material
}

fn pointer(path: &str, values: &[f32]) -> Channel {
    let mut channel = Channel::new(NodeId::new(0), Property::Scale, Interpolation::Step, [0.0], values);
    channel.target = ChannelTarget::Pointer(path.to_owned());
    channel
}

/// One of everything.
fn rich_model() -> Model {
    let mut geometry = shapes::cuboid(Vec3::ONE);
    geometry.colors = vec![[0.5; 4]; 24];
    geometry.influences =
        vec![InfluenceSet { joints: vec![[0, 1, 0, 0]; 24], weights: vec![[0.25, 0.75, 0.0, 0.0]; 24] }];
    let corner = (0..24).map(|vertex| [0.0, f32::from(vertex == 5), 0.0]).collect();
    geometry.morph_targets = vec![MorphTarget::new("all", geometry.positions.clone()), MorphTarget::new("one", corner)];
    let (mut builder, first, part) = builder_of(geometry, rich_material());
    builder.add_image(Image::from_pixels("dots", Pixels::new(2, 1, vec![1, 2, 3, 4, 5, 6, 7, 8]).unwrap()));

    let bone =
        builder.add_node(Node::new("bone").with_parent(first).with_transform(Transform::from_scale(Vec3::splat(2.0))));
    let skin = builder.add_skin(Skin::new("skin", vec![first, bone], vec![Mat3x4::from_translation(Vec3::X); 2]));
    let mut skinned = Node::new("skinned").with_part(part.with_skin(skin));
    skinned.parts[0].variants = vec![(builder.add_variant("plain"), builder.add_material(Material::new("plain")))];
    skinned.morph_weights = vec![0.5, 0.0];
    skinned.extras = with_json("[1]");
    skinned.camera = Some(builder.add_camera(Camera::default()));
    skinned.light = Some(builder.add_light(Light::new(LightKind::Spot { inner_angle: 0.1, outer_angle: 0.5 })));
    let skinned = builder.add_node(skinned);
    builder.node_mut(first).unwrap().copies =
        vec![Transform::IDENTITY, Transform::from_rotation(Quat::from_rotation_y(1.0))];
    builder.node_mut(bone).unwrap().visible = false;

    let weights = Channel::new(skinned, Property::MorphWeights, Interpolation::CubicSpline, [0.0, 1.0], [0.5; 12]);
    let color = pointer("/materials/0/pbrMetallicRoughness/baseColorFactor", &[1.0; 4]);
    builder.add_clip(Clip::new("second", vec![weights, color]));
    builder.add_clip(Clip::new("first", vec![pointer("/nodes/2/extensions/KHR_node_visibility/visible", &[1.0])]));
    builder.add_scene(ModelScene::new("empty", Vec::new()));
    let scene = builder.add_scene(ModelScene::new("full", vec![first, skinned]));
    builder.choose_scene(scene);
    builder.set_copyright("Nobody");
    builder.set_extras(with_json(r#"{"level":1}"#));
    builder.build().unwrap()
}

#[test]
fn everything_comes_back() {
    let model = rich_model();
    assert_eq!(model.to_glb().unwrap().warnings(), []);
    let copy = reloaded(&model);
    let ours = model.assets();
    let theirs = copy.assets();
    assert_eq!((ours.materials(), ours.skins(), ours.clips()), (theirs.materials(), theirs.skins(), theirs.clips()));
    assert_eq!(
        (ours.cameras(), ours.lights(), ours.variants()),
        (theirs.cameras(), theirs.lights(), theirs.variants())
    );
    assert_eq!(ours.images()[0].pixels().unwrap(), theirs.images()[0].pixels().unwrap());
    assert_eq!((model.scenes(), model.chosen_scene()), (copy.scenes(), copy.chosen_scene()));
    assert_eq!((model.copyright(), model.extras()), (copy.copyright(), copy.extras()));
    assert_eq!(model.nodes().len(), copy.nodes().len());
    for (node, twin) in model.nodes().iter().zip(copy.nodes().iter()) {
        let node = node.to_node();
        let mut twin = twin.to_node();
        for (part, twin_part) in node.parts.iter().zip(&mut twin.parts) {
            let mut geometry = theirs.meshes()[twin_part.level(0).unwrap().mesh.index()].geometry().unwrap().clone();
            geometry.group_extras = Extras::default();
            assert_eq!(ours.meshes()[0].geometry().unwrap(), &geometry);
            twin_part.levels.clone_from(&part.levels);
        }
        assert_eq!(node, twin);
    }
}

#[test]
fn the_same_model_gives_the_same_bytes() {
    let bytes = |model: &Model| model.to_glb().unwrap().into_bytes();
    assert!(bytes(&rich_model()) == bytes(&rich_model()));
    let once = reloaded(&rich_model());
    assert!(bytes(&once) == bytes(&reloaded(&once)));
}

#[test]
fn an_empty_model_has_no_empty_tables() {
    let glb = ModelBuilder::new().build().unwrap().to_glb().unwrap();
    assert!(["scenes", "scene", "nodes", "buffers", "extensionsUsed"].iter().all(|key| json_at(&glb, key).is_none()));
    assert_eq!(json_at(&glb, "asset/version").unwrap(), r#""2.0""#);
}

#[test]
fn levels_of_detail_come_back_on_leaves_and_on_parents() {
    let (mut builder, first, part) = builder_of_box();
    let coarse = builder.add_mesh(Mesh::new(shapes::cone(1.0, 1.0, 3)).unwrap());
    let mut fading = part.clone().with_level(coarse, MaterialId::new(0));
    fading.levels.push(None);
    builder.node_mut(first).unwrap().parts.push(fading.clone());
    builder.add_node(
        Node::new("leaf").with_parent(first).with_transform(Transform::from_translation(Vec3::Y)).with_part(fading),
    );
    builder.set_lod_screen_sizes(&[1.0, 0.3, 0.07]);
    let model = builder.build().unwrap();

    let copy = reloaded(&model);
    for level in 0..3 {
        assert_same_triangles(&drawn(&model, level), &drawn(&copy, level));
        assert_eq!(model.assets().lod_screen_size(level), copy.assets().lod_screen_size(level));
    }
    assert_eq!(reloaded(&copy).nodes().len(), copy.nodes().len());
}

#[test]
fn removed_nodes_are_renumbered_and_their_meshes_dropped() {
    let (mut builder, first, _) = builder_of_box();
    let kept = builder.add_node(Node::new("kept"));
    let scale = |node| Channel::new(node, Property::Scale, Interpolation::Linear, [2.0], [3.0; 3]);
    builder.add_clip(Clip::new("orphan", vec![scale(first)]));
    builder.add_clip(Clip::new(
        "alive",
        vec![scale(kept), pointer("/nodes/1/extensions/KHR_node_visibility/visible", &[0.0])],
    ));
    let mut model = builder.build().unwrap();
    model.nodes_mut().remove(first).unwrap();

    let copy = reloaded(&model);
    assert!(copy.assets().meshes().is_empty());
    let expected = [scale(NodeId::new(0)), pointer("/nodes/0/extensions/KHR_node_visibility/visible", &[0.0])];
    assert_eq!(copy.assets().clips()[1].channels, expected);
}

#[test]
fn an_extension_is_left_out_everywhere_once_a_node_that_it_may_name_has_moved() {
    let mut material = Material::new("");
    material.extras.add_extension("ACME_look", r#"{"style":"toon","layer":0}"#);
    material.extras.add_extension("ACME_physics", r#"{"sticky":true}"#);
    let (mut builder, first, _) = builder_of(shapes::cuboid(Vec3::ONE), material);
    builder.node_mut(first).unwrap().extras = with_json("not JSON");
    builder.node_mut(first).unwrap().extras.add_extension("ACME_physics", r#"{"collider":{"node":2}}"#);
    let [spare, _] = ["spare", "collider"].map(|name| builder.add_node(Node::new(name)));
    let mut model = builder.build().unwrap();
    assert_eq!(json_at(&model.to_glb().unwrap(), "extensionsUsed").unwrap(), r#"["ACME_look","ACME_physics"]"#);

    model.nodes_mut().remove(spare).unwrap();
    let glb = model.to_glb().unwrap();
    assert_eq!(json_at(&glb, "materials/0/extensions").unwrap(), r#"{"ACME_look":{"style":"toon","layer":0}}"#);
    assert_eq!(json_at(&glb, "extensionsUsed").unwrap(), r#"["ACME_look"]"#);
    assert!(warns_of(&glb, "\"ACME_physics\" was left out: its number 2 may be an index, and node 1 was removed"));
    assert!(warns_of(&glb, "node 0: its extras"));
    assert_eq!(json_at(&glb, "nodes/0/extras"), None);
}

#[cfg(feature = "simplify")]
#[test]
fn levels_share_their_vertices_in_the_file_and_once_loaded_again() {
    let mut model = builder_of(shapes::sphere(1.0, 48), Material::new("")).0.build().unwrap();
    let alone = model.to_glb().unwrap().bytes().len();
    model.generate_lods(&rigwork_scene::LodGeneration::new(4)).unwrap();
    let glb = model.to_glb().unwrap();
    assert_eq!(json_at(&glb, "meshes/3/primitives/0/attributes"), json_at(&glb, "meshes/0/primitives/0/attributes"));
    assert!(glb.bytes().len() < alone * 13 / 10);

    let copy = reloaded(&model);
    assert!(copy.assets().meshes()[1..].iter().all(|level| level.shared_vertices().is_some()));
    assert_same_triangles(&drawn(&model, 3), &drawn(&copy, 3));
    assert!(copy.to_glb().unwrap().bytes() == glb.bytes());
}

#[test]
fn textures_of_unshaded_extensions_keep_their_indices() {
    let pixel = "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
    let source = format!(
        r#"{{"asset":{{"version":"2.0"}},"images":[{{"uri":"{pixel}"}}],"textures":[{{}},{{}},{{"source":0}}],"materials":
        [{{"extensions":{{"ACME_materials_fur":{{"furColorTexture":{{"index":2}},"furLengthTexture":{{"index":9}}}}}}}}]}}"#
    );
    let glb = Loader::new().load_bytes(source.as_bytes(), "fur.gltf").unwrap().to_glb().unwrap();
    assert_eq!(
        json_at(&glb, "materials/0/extensions/ACME_materials_fur").unwrap(),
        r#"{"furColorTexture":{"index":2}}"#
    );
    assert_eq!(json_at(&glb, "textures/2/source").unwrap(), "0");
    assert!(warns_of(&glb, "missing texture"));
}
