use rigwork_scene::glam::{Quat, Vec3};
use rigwork_scene::{
    Channel, Clip, Geometry, Interpolation, Material, MaterialId, Mesh, Model, ModelBuilder, ModelScene, MorphTarget,
    Node, NodePart, PrimitiveMode, Property, Transform, shapes,
};

use crate::measure::{assert_frames_fit, assert_same_triangles, drawn, sheared};

/// A builder with one material, and a part that draws a box in it.
fn with_box() -> (ModelBuilder, NodePart) {
    let mut builder = ModelBuilder::new();
    builder.add_material(Material::new("paint"));
    let part = part_of(&mut builder, shapes::cuboid(Vec3::ONE));
    (builder, part)
}

fn part_of(builder: &mut ModelBuilder, geometry: Geometry) -> NodePart {
    NodePart::new(builder.add_mesh(Mesh::new(geometry).unwrap()), MaterialId::new(0))
}

fn at(x: f32, part: &NodePart) -> Node {
    Node::new("").with_transform(Transform::from_translation(Vec3::X * x)).with_part(part.clone())
}

/// Merges, checks that the same is drawn, and returns the geometry of each part.
fn merged(model: &mut Model) -> Vec<Geometry> {
    let before = drawn(model, 0);
    model.merge_static().unwrap();
    model.validate().unwrap();
    assert_same_triangles(&before, &drawn(model, 0));
    let meshes = model.nodes().layout().parts(0).iter().map(|part| &model.assets().meshes()[part.mesh.index()]);
    meshes.map(|mesh| mesh.geometry().unwrap().clone()).collect()
}

#[test]
fn mirrored_and_sheared_nodes_keep_their_winding_normals_and_tangents() {
    let (mut builder, part) = with_box();
    let mirror = builder.add_node(at(0.0, &part).with_transform(Transform::from_scale(Vec3::new(-1.0, 3.0, 1.0))));
    let turned = Transform::from_rotation(Quat::from_rotation_z(0.6));
    builder.add_node(at(0.0, &part).with_transform(turned).with_parent(mirror));
    let leaning = builder.add_node(at(0.0, &part));
    builder.node_mut(leaning).unwrap().matrix = Some(sheared());
    let mut model = builder.build().unwrap();
    let earlier = model.instance();

    let [geometry] = &merged(&mut model)[..] else { panic!("one material should give one part") };
    assert_frames_fit(geometry);
    assert_eq!(earlier.nodes().layout().parts(0).len(), 3);
}

#[test]
fn missing_attributes_take_the_values_they_were_drawn_with() {
    let (mut builder, part) = with_box();
    let mut fan = Geometry::new(PrimitiveMode::TriangleFan, vec![[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
    fan.colors = vec![[1.0, 0.0, 0.0, 1.0]; 3];
    let fan = part_of(&mut builder, fan);
    let line = part_of(&mut builder, Geometry::new(PrimitiveMode::LineLoop, vec![[0.0; 3], [1.0; 3], [2.0; 3]]));
    builder.add_node(at(0.0, &part).with_part(fan).with_part(line.clone()));
    builder.add_node(at(5.0, &line));

    let [triangles, lines] = &merged(&mut builder.build().unwrap())[..] else { panic!("lines should stay apart") };
    assert_eq!((triangles.colors[0], triangles.colors[24]), ([1.0; 4], [1.0, 0.0, 0.0, 1.0]));
    assert_eq!(
        (&triangles.normals[24..], &triangles.uv_sets[0][24..]),
        (&[[0.0, 0.0, 1.0]; 3][..], &[[0.0; 2]; 3][..])
    );
    assert_eq!(lines.lines().len(), 6);
}

#[test]
fn what_moves_hides_or_morphs_keeps_working() {
    let (mut builder, part) = with_box();
    let mut morphing = shapes::cuboid(Vec3::ONE);
    morphing.morph_targets.push(MorphTarget::new("grow", morphing.positions.clone()));
    let morphing = part_of(&mut builder, morphing);
    let [door, hidden] = [0.0, 2.0].map(|x| builder.add_node(at(x, &part)));
    builder.node_mut(hidden).unwrap().visible = false;
    for x in [4.0, 6.0] {
        builder.add_node(at(x, &part).with_parent(door));
        builder.add_node(at(x + 10.0, &part).with_parent(hidden));
        builder.add_node(at(x + 20.0, &part).with_part(morphing.clone()));
    }
    let slide = Channel::new(door, Property::Translation, Interpolation::Linear, [0.0], [0.0, 9.0, 0.0]);
    builder.add_clip(Clip::new("open", vec![slide]));
    let [mut plain, mut model] = [builder.clone(), builder].map(|builder| builder.build().unwrap());

    // The door, what hangs from it, two morphing parts, and the rest.
    assert_eq!(merged(&mut model).len(), 5);
    for model in [&mut plain, &mut model] {
        model.nodes_mut().transform_mut(door).unwrap().translation.y = 9.0;
        model.nodes_mut().set_visible(hidden, true).unwrap();
    }
    assert_same_triangles(&drawn(&plain, 0), &drawn(&model, 0));
}

#[test]
fn every_scene_and_level_shows_what_it_did() {
    let (mut builder, part) = with_box();
    let coarse = builder.add_mesh(Mesh::new(shapes::cone(1.0, 1.0, 3)).unwrap());
    let detailed = part.clone().with_level(coarse, MaterialId::new(0));
    let [a, b, shared, other] =
        [(0.0, &part), (2.0, &detailed), (4.0, &part), (6.0, &part)].map(|(x, part)| builder.add_node(at(x, part)));
    builder.add_scene(ModelScene::new("first", vec![a, b, shared]));
    builder.add_scene(ModelScene::new("second", vec![shared, other]));
    let [mut plain, mut model] = [builder.clone(), builder].map(|builder| builder.build().unwrap());

    assert_eq!(merged(&mut model).len(), 2);
    for (scene, level) in [(0, 1), (1, 0), (0, 0)] {
        plain.choose_scene(scene).and(model.choose_scene(scene)).unwrap();
        assert_same_triangles(&drawn(&plain, level), &drawn(&model, level));
    }
}

#[test]
fn parts_far_from_the_origin_keep_their_shape() {
    let (mut builder, _) = with_box();
    let small = part_of(&mut builder, shapes::cuboid(Vec3::splat(0.3)));
    for x in [4.2e6, 4.2e6 + 2.0] {
        builder.add_node(at(x, &small));
    }
    let mut model = builder.build().unwrap();
    let bounds = model.bounds();
    model.merge_static().unwrap();
    let [part] = model.nodes().layout().parts(0) else { panic!("they were not merged") };
    assert!(model.assets().meshes()[part.mesh.index()].bounds().size().abs_diff_eq(Vec3::new(2.3, 0.3, 0.3), 1e-3));
    assert!(model.bounds().center().abs_diff_eq(bounds.center(), 0.5));
}

#[test]
fn lines_that_would_multiply_past_the_limit_stay_unmerged() {
    let (mut builder, _) = with_box();
    let mut scribble = Geometry::new(PrimitiveMode::Lines, vec![[0.0; 3], [1.0; 3]]);
    scribble.indices = Some([0, 1].repeat(60_000));
    let part = part_of(&mut builder, scribble);
    for x in 0..1000 {
        builder.add_node(at(x as f32, &part));
    }
    let mut model = builder.build().unwrap();
    model.merge_static().unwrap();
    assert_eq!(model.nodes().layout().parts(0).len(), 1000);
}
