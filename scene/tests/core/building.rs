use rigwork_scene::glam::Vec3;
use rigwork_scene::*;

use crate::fixtures::*;

fn refusal(change: impl FnOnce(&mut ModelBuilder)) -> String {
    let mut builder = builder_with(triangle());
    builder.add_node(Node::new("body"));
    change(&mut builder);
    builder.build().unwrap_err().to_string()
}

#[test]
fn the_builder_says_what_is_wrong_and_where() {
    let add = |node: Node| move |builder: &mut ModelBuilder| _ = builder.add_node(node);
    assert_eq!(refusal(add(Node::new("loop").with_parent(ARM))), "node 1: it is its own ancestor");
    assert_eq!(refusal(add(Node::new("orphan").with_parent(HAND))), "node 1: there is no node 2 to be its parent");
    let part = NodePart::new(MeshId::new(7), PAINT);
    assert_eq!(refusal(add(Node::new("bare").with_part(part))), "node 1: there is no mesh 7");
    assert_eq!(
        refusal(|builder| _ = builder.add_skin(Skin::new("rig", vec![BODY], Vec::new()))),
        "skin 0: has 1 joints but 0 inverse bind matrices"
    );
    let channel = Channel::new(BODY, Property::Rotation, Interpolation::Linear, [0.0, 1.0], [0.0; 6]);
    assert_eq!(
        refusal(|builder| _ = builder.add_clip(Clip::new("", vec![channel]))),
        "clip 0: channel 0 has 6 numbers for 2 keys, and needs 8"
    );
    assert_eq!(refusal(|builder| builder.choose_scene(3)), "there is no scene 3; the model has 0");
}

#[test]
fn faulty_geometry_is_refused() {
    let refusal = |change: fn(&mut Geometry)| {
        let mut geometry = triangle();
        change(&mut geometry);
        Mesh::new(geometry).unwrap_err().to_string()
    };
    assert_eq!(refusal(|geometry| geometry.indices = Some(vec![0, 1, 3])), "index 3 is past its 3 vertices");
    assert_eq!(refusal(|geometry| geometry.normals = vec![[0.0; 3]]), "has 1 normals for 3 vertices");
    assert_eq!(refusal(|geometry| geometry.positions[1][2] = f32::NAN), "has positions that are not finite");
}

#[test]
fn weights_are_normalised_and_a_weightless_vertex_follows_its_first_joint() {
    let mut geometry = triangle();
    let weights = vec![[2.0, 6.0, 0.0, 0.0], [0.0; 4], [1.0, -1.0, f32::NAN, 0.0]];
    geometry.influences.push(InfluenceSet { joints: vec![[1, 2, 900, 900]; 3], weights });
    let mesh = Mesh::new(geometry).unwrap();
    let set = &mesh.geometry().unwrap().influences[0];
    assert_eq!(set.weights, [[0.25, 0.75, 0.0, 0.0], [1.0, 0.0, 0.0, 0.0], [1.0, 0.0, 0.0, 0.0]]);
    assert_eq!(set.joints[1], [1, 0, 0, 0]);
    assert_eq!(mesh.joint_count(), 3);
}

#[test]
fn a_target_that_moves_few_vertices_is_stored_sparse() {
    let model = skinned();
    let target = &model.assets().meshes()[0].geometry().unwrap().morph_targets[0];
    assert_eq!((target.vertices.as_deref(), &target.positions[..]), (Some(&[2][..]), &[[0.0, 0.0, 3.0]][..]));
}

#[test]
fn every_mode_gives_its_shapes() {
    let shapes = |mode| {
        let geometry = Geometry::new(mode, vec![[0.0; 3]; 4]);
        (geometry.triangles().collect::<Vec<_>>(), geometry.lines().collect::<Vec<_>>())
    };
    assert_eq!(shapes(PrimitiveMode::Points), (vec![], vec![]));
    assert_eq!(shapes(PrimitiveMode::Lines).1, [[0, 1], [2, 3]]);
    assert_eq!(shapes(PrimitiveMode::LineStrip).1, [[0, 1], [1, 2], [2, 3]]);
    assert_eq!(shapes(PrimitiveMode::LineLoop).1, [[0, 1], [1, 2], [2, 3], [3, 0]]);
    assert_eq!(shapes(PrimitiveMode::Triangles).0, [[0, 1, 2]]);
    assert_eq!(shapes(PrimitiveMode::TriangleStrip).0, [[0, 1, 2], [1, 3, 2]]);
    assert_eq!(shapes(PrimitiveMode::TriangleFan).0, [[1, 2, 0], [2, 3, 0]]);
}

#[test]
fn a_deep_chain_listed_children_first_keeps_its_ids() {
    const DEPTH: usize = 100_000;
    let mut builder = ModelBuilder::new();
    for index in 0..DEPTH {
        let mut node = Node::new("link").with_transform(moved(1.0, 0.0, 0.0));
        node.parent = (index + 1 < DEPTH).then(|| NodeId::new(index + 1));
        builder.add_node(node);
    }
    let mut model = builder.build().unwrap();
    assert_eq!(model.nodes().find("link"), Some(BODY));
    assert_eq!(model.nodes().get(BODY).unwrap().global().translation().x, DEPTH as f32);
    model.nodes_mut().remove(NodeId::new(DEPTH - 1)).unwrap();
    assert!(model.nodes().is_empty());
}

#[test]
fn only_the_chosen_scene_is_drawn() {
    let mut builder = builder_with(triangle());
    for name in ["left", "right"] {
        let root = builder.add_node(Node::new(name).with_part(NodePart::new(MESH, PAINT)));
        builder.add_scene(ModelScene::new(name, vec![root]));
    }
    let mut model = checked(builder);
    let drawn = |nodes: &Nodes| nodes.layout().parts(0).iter().map(|part| part.node.index()).collect::<Vec<_>>();
    let early = model.instance();
    model.nodes_mut().add(Node::new("extra").with_part(NodePart::new(MESH, PAINT))).unwrap();
    model.choose_scene(1).unwrap();
    assert_eq!((drawn(early.nodes()), drawn(model.nodes())), (vec![0], vec![1]));
    model.choose_scene(0).unwrap();
    assert_eq!(drawn(model.nodes()), [0, 2]);
    assert_eq!(model.choose_scene(2).unwrap_err().kind(), ErrorKind::NotFound);
}

#[test]
fn copies_and_joints_fill_the_palette() {
    let mut model = skinned();
    let mut fence = Node::new("fence").with_transform(moved(0.0, 5.0, 0.0)).with_part(NodePart::new(MESH, PAINT));
    fence.copies = vec![moved(1.0, 0.0, 0.0), moved(2.0, 0.0, 0.0)];
    let mut nodes = model.nodes_mut();
    nodes.add(fence).unwrap();
    nodes.transform_mut(ARM).unwrap().translation.z = 7.0;
    // The transform of a skinned mesh's own node does not reach its vertices.
    nodes.transform_mut(BODY).unwrap().translation.x = 100.0;
    drop(nodes);
    let origins: Vec<_> = model.nodes().palette().map(|slot| slot.translation()).collect();
    assert_eq!(origins, [Vec3::Z * 7.0, Vec3::Z * 7.0, Vec3::new(1.0, 5.0, 0.0), Vec3::new(2.0, 5.0, 0.0)]);
    let parts = model.nodes().layout().parts(0);
    assert_eq!((parts[0].copy_count(), parts[1].copy_count(), parts[1].weights.clone()), (1, 2, 1..2));
}

#[test]
fn long_lived_types_can_cross_threads() {
    fn cross<T: Send + Sync + 'static>(value: T) -> T {
        std::thread::spawn(move || value).join().unwrap()
    }
    let model = cross(chain());
    let mut scene = Scene::new();
    scene.add(cross(model.instance()));
    assert_eq!(cross((scene, View::default())).0.len(), 1);
}
