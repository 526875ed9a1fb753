//! What is compressed comes back within the stated errors.

use rigwork_scene::glam::{Quat, Vec2, Vec3};
use rigwork_scene::{
    Attribute, Channel, Clip, Compression, Geometry, InfluenceSet, Interpolation, Loader, Material, Mesh, Model,
    MorphTarget, Node, NodePart, Property, Transform, shapes,
};

use super::{builder_of, builder_of_box, json_at};

fn compressed(model: &Model) -> Model {
    let glb = model.to_compressed_glb(&Compression::default()).unwrap();
    let copy = Loader::new().strict(true).load_bytes(glb.bytes(), "copy.glb").unwrap();
    copy.validate().unwrap();
    copy
}

/// With an attribute by which each vertex can be found again.
fn numbered(mut geometry: Geometry) -> Geometry {
    geometry.attributes.push(Attribute::new("_NUMBER", 1, (0..geometry.positions.len()).map(|at| at as f32).collect()));
    geometry
}

/// Each vertex of `copy`, with its number in the original.
fn pairs(copy: &Geometry) -> impl Iterator<Item = (usize, usize)> {
    copy.attributes[0].values.iter().map(|&number| number as usize).enumerate()
}

#[test]
fn vertices_and_sparse_offsets_are_within_their_steps() {
    let mut ball = numbered(shapes::sphere(1.0, 48));
    let weights = ball.positions.iter().map(|&[x, ..]| [0.5 + x / 3.0, 0.5 - x / 3.0, 0.0, 0.0]).collect();
    ball.influences.push(InfluenceSet { joints: vec![[0, 1, 0, 0]; ball.positions.len()], weights });
    let dent = |&[_, y, _]: &[f32; 3]| [0.0, (0.99 - y).min(0.0) * 9.0, 0.0];
    ball.morph_targets.push(MorphTarget::new("dent", ball.positions.iter().map(dent).collect()));
    let model = builder_of(ball.clone(), Material::new("")).0.build().unwrap();

    let glb = model.to_compressed_glb(&Compression::default()).unwrap();
    assert!(glb.bytes().len() * 3 < model.to_glb().unwrap().bytes().len());
    assert_eq!(json_at(&glb, "extensionsRequired").unwrap(), r#"["EXT_meshopt_compression","KHR_mesh_quantization"]"#);
    let offsets = json_at(&glb, "meshes/0/primitives/0/targets/0/POSITION").unwrap();
    assert!(json_at(&glb, &format!("accessors/{offsets}/sparse")).is_some());

    let copy = compressed(&model);
    let copy = copy.assets().meshes()[0].geometry().unwrap();
    assert_eq!(copy.triangle_count(), ball.triangle_count());
    let near = |a: [f32; 3], b: [f32; 3], most: f32| Vec3::from(a).abs_diff_eq(b.into(), most);
    for (own, original) in pairs(copy) {
        assert!(near(copy.positions[own], ball.positions[original], 2.0 / 32_768.0));
        assert!(Vec3::from(copy.normals[own]).angle_between(ball.normals[original].into()) < 1.3_f32.to_radians());
        assert!(Vec2::from(copy.uv_sets[0][own]).abs_diff_eq(ball.uv_sets[0][original].into(), 1.0 / 8192.0));
        let set = &copy.influences[0];
        let first_joint: f32 =
            (0..4).filter(|&slot| set.joints[own][slot] == 0).map(|slot| set.weights[own][slot]).sum();
        assert!((first_joint - ball.influences[0].weights[original][0]).abs() < 1.0 / 255.0);
        let target = &copy.morph_targets[0];
        let entry = target.vertices.as_ref().unwrap().binary_search(&(own as u32));
        assert!(near(
            entry.map_or([0.0; 3], |entry| target.positions[entry]),
            dent(&ball.positions[original]),
            2.0 / 32_768.0
        ));
    }
}

#[test]
fn offsets_to_normals_come_back_whether_or_not_a_byte_holds_them() {
    for reach in [0.5, 1.9] {
        let mut ball = numbered(shapes::sphere(1.0, 8));
        let mut target = MorphTarget::new("", ball.positions.clone());
        target.normals = ball.normals.iter().map(|normal| normal.map(|number| -number * reach)).collect();
        ball.morph_targets.push(target);
        let copy = compressed(&builder_of(ball.clone(), Material::new("")).0.build().unwrap());
        let copy = copy.assets().meshes()[0].geometry().unwrap();
        for (own, original) in pairs(copy) {
            let offset = Vec3::from(copy.morph_targets[0].normals[own]);
            assert!(offset.abs_diff_eq(ball.morph_targets[0].normals[original].into(), 0.01));
        }
    }
}

#[test]
fn a_cup_in_a_landscape_and_a_rock_far_from_the_origin_keep_their_shapes() {
    let mut rock = numbered(shapes::sphere(1.0, 8));
    for position in &mut rock.positions {
        position[0] += 40_000.0;
    }
    let cup = numbered(shapes::sphere(0.05, 8));
    let (mut builder, _, part) = builder_of(shapes::plane(Vec2::splat(5000.0), 2), Material::new(""));
    for geometry in [&cup, &rock] {
        let part =
            NodePart::new(builder.add_mesh(Mesh::new(geometry.clone()).unwrap()), part.levels[0].unwrap().material);
        builder.add_node(Node::new("").with_part(part));
    }
    let copy = compressed(&builder.build().unwrap());
    for (mesh, geometry, most) in [(1, &cup, 0.1 / 2048.0), (2, &rock, 0.01)] {
        let copy = copy.assets().meshes()[mesh].geometry().unwrap();
        for (own, original) in pairs(copy) {
            assert!(Vec3::from(copy.positions[own]).abs_diff_eq(geometry.positions[original].into(), most));
        }
    }
}

#[test]
fn needless_keys_and_channels_go_and_each_clip_keeps_its_length() {
    let (mut builder, first, _) = builder_of_box();
    builder.node_mut(first).unwrap().transform = Transform::from_scale(Vec3::splat(2.0));
    let times: Vec<f32> = (0..=200_u8).map(|key| f32::from(key) / 100.0).collect();
    let channel = |property, values: Vec<f32>| Channel::new(first, property, Interpolation::Linear, &times[..], values);
    let wobble = |time: f32| Quat::from_rotation_x((time * 30.0).sin());
    let at_rest = channel(Property::Scale, [2.0; 3].repeat(201));
    let slide = channel(Property::Translation, times.iter().flat_map(|&time| [time, 0.0, 0.0]).collect());
    let shake = channel(Property::Rotation, times.iter().flat_map(|&time| wobble(time).to_array()).collect());
    builder.add_clip(Clip::new("moving", vec![at_rest.clone(), slide, shake]));
    builder.add_clip(Clip::new("still", vec![at_rest]));

    let copy = compressed(&builder.build().unwrap());
    let [moving, still] = copy.assets().clips() else { panic!() };
    let [slide, shake] = &moving.channels[..] else { panic!("{:?}", moving.channels.len()) };
    assert_eq!((&slide.times[..], &slide.values[..]), (&[0.0, 2.0][..], &[0.0, 0.0, 0.0, 2.0, 0.0, 0.0][..]));
    for (&time, &key) in shake.times.iter().zip(shake.values.as_chunks().0) {
        assert!([1.0, -1.0].into_iter().any(|sign| (Quat::from_array(key) * sign).abs_diff_eq(wobble(time), 2e-4)));
    }
    assert_eq!([moving.duration(), still.duration()], [2.0; 2]);
}

#[test]
fn settings_are_checked() {
    let mut settings = Compression::default();
    settings.position_bits = 40;
    let error = builder_of_box().0.build().unwrap().to_compressed_glb(&settings).unwrap_err();
    assert!(error.to_string().contains("position bits"));
}
