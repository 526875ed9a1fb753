//! What a model allows and glTF does not.

use rigwork_scene::glam::{Quat, Vec3};
use rigwork_scene::{
    Channel, Clip, Image, ImageId, InfluenceSet, Interpolation, Mat3x4, Material, MaterialId, Mesh, ModelScene,
    MorphTarget, Node, NodePart, Pixels, Property, Skin, Texture, TextureSlot, shapes,
};

use super::{builder_of, builder_of_box, json_at, reloaded, warns_of};
use crate::measure::{assert_same_triangles, drawn, sheared};

#[test]
fn vertices_and_rotations_are_renormalised() {
    let mut geometry = shapes::cuboid(Vec3::ONE);
    geometry.normals[0] = [0.0; 3];
    geometry.normals[1] = [0.0, 0.0, 5.0];
    geometry.tangents[0] = [3.0, 0.0, 0.0, -0.5];
    geometry.colors = vec![[2.0, -1.0, 0.5, 1.0]; 24];
    geometry.influences =
        vec![InfluenceSet { joints: vec![[1, 0, 1, 7]; 24], weights: vec![[1.0, 2.0, 1.0, 0.0]; 24] }];
    geometry.indices.as_mut().unwrap().push(0);
    let (mut builder, first, _) = builder_of(geometry, Material::new(""));
    builder.node_mut(first).unwrap().transform.rotation = Quat::from_xyzw(0.0, 2.0, 0.0, 0.0);
    let model = builder.build().unwrap();

    assert_eq!(json_at(&model.to_glb().unwrap(), "nodes/0/rotation").unwrap(), "[0,1,0,0]");
    let copy = reloaded(&model);
    let geometry = copy.assets().meshes()[0].geometry().unwrap();
    assert_eq!((&geometry.normals[..2], geometry.tangents[0]), (&[[0.0, 0.0, 1.0]; 2][..], [1.0, 0.0, 0.0, -1.0]));
    assert_eq!((geometry.colors[0], geometry.corner_count()), ([1.0, 0.0, 0.5, 1.0], 36));
    assert_eq!(
        (geometry.influences[0].joints[0], geometry.influences[0].weights[0]),
        ([1, 0, 0, 0], [0.5, 0.5, 0.0, 0.0])
    );
}

#[test]
fn a_sheared_matrix_becomes_two_nodes_and_still_wins_over_clips() {
    for matrix in
        [sheared(), sheared() * Mat3x4 { rows: [[0.0, -1.0, 0.0, 0.0], [-1.0, 0.0, 0.3, 0.0], [0.0, 0.0, 1.0, 1.0]] }]
    {
        let (mut builder, first, _) = builder_of_box();
        builder.node_mut(first).unwrap().matrix = Some(matrix);
        builder
            .add_clip(Clip::new("", vec![Channel::new(first, Property::Scale, Interpolation::Step, [0.0], [2.0; 3])]));
        let model = builder.build().unwrap();

        let copy = reloaded(&model);
        assert_same_triangles(&drawn(&model, 0), &drawn(&copy, 0));
        assert!(copy.nodes().matrices().next().is_none() && copy.assets().clips()[0].channels.is_empty());
    }
}

#[test]
fn keys_rise_from_zero_and_each_target_is_driven_once() {
    let (mut builder, first, _) = builder_of_box();
    let channel = |property, interpolation, times: &[f32], values: &[f32]| {
        Channel::new(first, property, interpolation, times, values)
    };
    let heights = [0.0, 2.0, 6.0, 7.0].map(|height| [0.0, height, 0.0]);
    let channels = vec![
        channel(Property::Translation, Interpolation::Step, &[0.0], &[9.0; 3]),
        channel(Property::Translation, Interpolation::Linear, &[-2.0, -1.0, 1.0, 1.0], heights.as_flattened()),
        channel(
            Property::Rotation,
            Interpolation::CubicSpline,
            &[0.5],
            [[1.0; 4], [0.0, 0.0, 0.0, 3.0], [1.0; 4]].as_flattened(),
        ),
    ];
    builder.add_clip(Clip::new("", channels));

    let expected = [
        channel(
            Property::Translation,
            Interpolation::Linear,
            &[0.0, 1f32.next_down(), 1.0],
            &[0.0, 4.0, 0.0, 0.0, 6.0, 0.0, 0.0, 7.0, 0.0],
        ),
        channel(Property::Rotation, Interpolation::Step, &[0.5], &[0.0, 0.0, 0.0, 1.0]),
    ];
    assert_eq!(reloaded(&builder.build().unwrap()).assets().clips()[0].channels, expected);
}

#[test]
fn parts_that_one_gltf_mesh_cannot_hold_move_to_children() {
    let (mut builder, first, mut disabled) = builder_of_box();
    let mut cone = shapes::cone(1.0, 1.0, 3);
    cone.morph_targets.push(MorphTarget::new("grow", cone.positions.clone()));
    let morphing = NodePart::new(builder.add_mesh(Mesh::new(cone).unwrap()), MaterialId::new(0));
    disabled.enabled = false;
    builder.node_mut(first).unwrap().parts.extend([morphing, disabled]);
    builder.add_clip(Clip::new(
        "",
        vec![Channel::new(first, Property::MorphWeights, Interpolation::Step, [0.0], [0.5, 0.7])],
    ));
    let model = builder.build().unwrap();

    let copy = reloaded(&model);
    assert_same_triangles(&drawn(&model, 0), &drawn(&copy, 0));
    let child = copy.nodes().get(first).unwrap().children()[0];
    assert_eq!(
        copy.assets().clips()[0].channels,
        [Channel::new(child, Property::MorphWeights, Interpolation::Step, [0.0], [0.5])]
    );
}

#[test]
fn joints_get_a_common_root_and_scenes_list_true_roots() {
    let (mut builder, first, _) = builder_of_box();
    let child = builder.add_node(Node::new("child").with_parent(first));
    let apart = builder.add_node(Node::new("apart"));
    let mut skin = Skin::new("", vec![child, apart, apart], vec![Mat3x4::IDENTITY; 3]);
    skin.root = Some(child);
    builder.add_skin(skin);
    builder.add_scene(ModelScene::new("", vec![child, first]));
    builder.add_scene(ModelScene::new("", vec![child]));

    let glb = builder.build().unwrap().to_glb().unwrap();
    let written = ["skins/0/joints", "nodes/2/children", "nodes/4/children", "scenes/0/nodes"]
        .map(|path| json_at(&glb, path).unwrap());
    assert_eq!(written, ["[1,2,3]", "[3]", "[0,2]", "[4]"]);
    assert_eq!(json_at(&glb, "skins/0/skeleton"), None);
    assert!(warns_of(&glb, "scene 1") && !warns_of(&glb, "scene 0"));
}

#[test]
fn listing_a_true_root_shows_nothing_new() {
    let (mut builder, outside, part) = builder_of_box();
    let child = builder.add_node(Node::new("child").with_parent(outside));
    builder.node_mut(child).unwrap().parts.push(part);
    builder.add_scene(ModelScene::new("", vec![child]));
    let model = builder.build().unwrap();

    assert_same_triangles(&drawn(&model, 0), &drawn(&reloaded(&model), 0));
    assert!(!warns_of(&model.to_glb().unwrap(), "scene 0"));
}

#[test]
fn the_skins_of_two_scenes_get_a_root_each() {
    let (mut builder, ..) = builder_of_box();
    for _ in 0..2 {
        let joints = ["left", "right"].map(|name| builder.add_node(Node::new(name))).to_vec();
        builder.add_skin(Skin::new("", joints.clone(), vec![Mat3x4::IDENTITY; 2]));
        builder.add_scene(ModelScene::new("", joints));
    }
    let glb = builder.build().unwrap().to_glb().unwrap();
    let written = ["scenes/0/nodes", "nodes/5/children", "scenes/1/nodes", "nodes/6/children"];
    assert_eq!(written.map(|path| json_at(&glb, path).unwrap()), ["[5]", "[1,2]", "[6]", "[3,4]"]);
}

#[test]
fn a_material_gets_legal_factors_and_every_uv_set_that_it_reads() {
    let mut texture = Texture::new(ImageId::new(0));
    texture.uv_set = u32::MAX;
    let mut material =
        Material::new("").with_base_color([2.0, 0.5, 0.5, 1.0]).with_texture(TextureSlot::BaseColor, texture);
    material.emissive = [4.0, 2.0, 0.0];
    let (mut builder, ..) = builder_of(shapes::cuboid(Vec3::ONE), material);
    builder.add_image(Image::from_pixels("", Pixels::new(1, 1, vec![0; 4]).unwrap()));

    let glb = builder.build().unwrap().to_glb().unwrap();
    let paths = [
        "pbrMetallicRoughness/baseColorTexture/texCoord",
        "emissiveFactor",
        "extensions/KHR_materials_emissive_strength/emissiveStrength",
    ];
    assert_eq!(paths.map(|path| json_at(&glb, &format!("materials/0/{path}")).unwrap()), ["1", "[1,0.5,0]", "4"]);
    assert!(json_at(&glb, "meshes/0/primitives/0/attributes/TEXCOORD_1").is_some() && warns_of(&glb, "base colour"));
}

#[cfg(feature = "legacy-images")]
#[test]
fn an_image_that_gltf_does_not_allow_becomes_png() {
    let tga = [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 24, 0, 30, 20, 10];
    let material = Material::new("").with_texture(TextureSlot::BaseColor, Texture::new(ImageId::new(0)));
    let (mut builder, ..) = builder_of(shapes::cuboid(Vec3::ONE), material);
    builder.add_image(Image::from_encoded("", tga).unwrap());
    let image = reloaded(&builder.build().unwrap()).assets().images()[0].clone();
    assert!(image.encoded().unwrap().1.starts_with(b"\x89PNG"));
    assert_eq!(image.pixels().unwrap().rgba(), [10, 20, 30, 255]);
}
