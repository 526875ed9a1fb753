use rigwork_anim::glam::{DVec3, Vec3};
use rigwork_anim::{InfluenceSet, Mat3x4, MorphTarget, PosedMeshes, Ray, Surface, Transform};
use rigwork_scene::{
    Brush, ErrorKind, Geometry, Material, Mesh, MeshId, Model, ModelBuilder, Node, NodeId, NodePart, PoseTargets,
    PrimitiveMode, Scene, Skin, Sphere,
};

/// A unit square in the XY plane. Its top edge follows the joint "tip", and its morph target doubles its width.
pub fn bendable_square() -> Model {
    let corners = vec![[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0, 0.0]];
    let mut geometry = Geometry::new(PrimitiveMode::TriangleStrip, corners.clone());
    geometry.normals = vec![[0.0, 0.0, 1.0]; 4];
    geometry
        .influences
        .push(InfluenceSet { joints: vec![[0; 4], [0; 4], [1; 4], [1; 4]], weights: vec![[0.25; 4]; 4] });
    geometry.morph_targets.push(MorphTarget::new("wide", corners.iter().map(|corner| [corner[0], 0.0, 0.0]).collect()));
    let mut builder = ModelBuilder::new();
    let root = builder.add_node(Node::new("root"));
    let tip = builder.add_node(Node::new("tip").with_parent(root));
    let skin = builder.add_skin(Skin::new("", vec![root, tip], vec![Mat3x4::IDENTITY; 2]));
    let part = NodePart::new(builder.add_mesh(Mesh::new(geometry).unwrap()), builder.add_material(Material::new("")));
    // A skin is not placed by its own node.
    builder.add_node(
        Node::new("square").with_transform(Transform::from_scale(Vec3::splat(9.0))).with_part(part.with_skin(skin)),
    );
    builder.build().unwrap()
}

/// The corner of a unit cube at the origin, facing outward.
pub fn tetrahedron() -> Geometry {
    let mut geometry =
        Geometry::new(PrimitiveMode::Triangles, [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z].map(Into::into).into());
    geometry.indices = Some(vec![0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3]);
    geometry
}

pub fn model_of(geometry: Geometry) -> Model {
    let mut builder = ModelBuilder::new();
    let part = NodePart::new(builder.add_mesh(Mesh::new(geometry).unwrap()), builder.add_material(Material::new("")));
    builder.add_node(Node::new("").with_part(part));
    builder.build().unwrap()
}

fn surface(model: &Model) -> Surface {
    PosedMeshes::new().surface(&model.instance()).unwrap()
}

#[test]
fn parts_are_morphed_then_skinned_then_placed() {
    let mut instance = bendable_square().instance().at(Vec3::Z * 5.0);
    let mut nodes = instance.nodes_mut();
    nodes.morph_weights_mut()[0] = 0.5;
    nodes.transforms_mut()[1].scale = Vec3::new(2.0, 3.0, 1.0);
    drop(nodes);
    let mut meshes = PosedMeshes::new();
    let mut seen = Vec::new();
    meshes.for_each_part(&instance, 0, |part| seen.push((part.vertices.positions.to_vec(), part.mirrored))).unwrap();
    assert_eq!(seen, [(vec![[0.0, 0.0, 5.0], [1.5, 0.0, 5.0], [0.0, 3.0, 5.0], [3.0, 3.0, 5.0]], false)]);
    let Surface { triangles, area, volume, centroid, .. } = meshes.surface(&instance).unwrap();
    assert_eq!((triangles, area, volume), (2, 6.75, 0.0));
    assert!(centroid.abs_diff_eq(DVec3::new(7.0 / 6.0, 5.0 / 3.0, 5.0), 1e-12));
}

#[test]
fn volume_keeps_its_sign_under_a_mirror_and_counts_every_copy() {
    let mut model = model_of(tetrahedron());
    let one = surface(&model);
    assert!((one.volume - 1.0 / 6.0).abs() < 1e-12 && (one.area - 1.5 - 0.75_f64.sqrt()).abs() < 1e-12);
    let mirrored = Transform { translation: Vec3::X * -1e5, ..Transform::from_scale(Vec3::new(-2.0, 1.0, 1.0)) };
    model.nodes_mut().set_copies(NodeId::new(0), vec![Transform::IDENTITY, mirrored]).unwrap();
    let two = surface(&model);
    assert!((two.volume - 0.5).abs() < 1e-9, "{two:?}");
    assert_eq!((two.triangles, two.bounds.min, two.bounds.max), (8, Vec3::X * -100_002.0, Vec3::ONE));
}

#[test]
fn points_hidden_nodes_and_degenerate_triangles_have_no_area() {
    assert_eq!(surface(&model_of(Geometry::new(PrimitiveMode::Points, vec![[1.0; 3]; 3]))), Surface::default());
    let mut hidden = model_of(tetrahedron());
    hidden.nodes_mut().set_visible(NodeId::new(0), false).unwrap();
    assert_eq!(surface(&hidden), Surface::default());
    let dot = surface(&model_of(Geometry::new(PrimitiveMode::Triangles, vec![[1.0; 3]; 3])));
    assert_eq!((dot.triangles, dot.area, dot.centroid), (1, 0.0, DVec3::ZERO));
}

#[test]
fn a_replaced_mesh_is_prepared_anew_and_a_released_one_is_an_error() {
    let mut model = model_of(tetrahedron());
    let mut meshes = PosedMeshes::new();
    let instance = model.instance();
    assert_eq!(meshes.surface(&instance).unwrap().triangles, 4);
    let flat = Geometry::new(PrimitiveMode::Triangles, vec![[0.0; 3]; 30]);
    model.replace_mesh(MeshId::new(0), Mesh::new(flat).unwrap()).unwrap();
    assert_eq!(meshes.surface(&instance).unwrap().triangles, 10);
    model.release_cpu_copies();
    assert_eq!(meshes.surface(&instance).unwrap_err().kind(), ErrorKind::Disposed);
}

#[test]
fn a_ray_meets_the_nearest_posed_triangle() {
    let model = bendable_square();
    let mut scene = Scene::new();
    let mut meshes = PosedMeshes::new();
    let [far, near] = [-3.0, -1.0].map(|z| scene.add(model.instance().at(Vec3::Z * z)));
    let ray = Ray::new(Vec3::new(0.75, 0.75, 1.0), Vec3::NEG_Z * 9.0);
    let hit = meshes.raycast(&scene, ray).unwrap().unwrap();
    assert_eq!((hit.instance, hit.node, hit.triangle, hit.distance), (near, NodeId::new(2), 1, 2.0));
    assert_eq!(
        (hit.point, hit.normal, hit.barycentric),
        (Vec3::new(0.75, 0.75, -1.0), Vec3::Z, Vec3::new(0.25, 0.5, 0.25))
    );
    assert_eq!(meshes.raycast(&scene, ray.with_max_distance(1.9)).unwrap(), None);

    scene[near].nodes_mut().transforms_mut()[1].translation = Vec3::Y * -0.5;
    assert_eq!(meshes.raycast(&scene, ray).unwrap().unwrap().instance, far);
    let along_an_edge = (Vec3::new(0.0, 0.25, -9.0), Vec3::Z);
    assert_eq!(meshes.raycast(&scene, along_an_edge).unwrap().unwrap().instance, far);
    for direction in [Vec3::Z, Vec3::ZERO, Vec3::NAN] {
        assert_eq!(meshes.raycast(&scene, (Vec3::splat(0.5), direction)).unwrap(), None);
    }
}

#[test]
fn only_animated_instances_near_the_ray_are_asked_for_a_pose() {
    let model = bendable_square();
    let mut scene = Scene::new();
    let [near, _] = [0.0, 100.0].map(|x| scene.add(model.instance().at(Vec3::X * x)));
    for (_, instance) in scene.iter_mut() {
        instance.set_animated_bounds(Some(Sphere { center: Vec3::ZERO, radius: 9.0 }));
    }
    let ray = (Vec3::new(1.5, 5.5, 1.0), Vec3::NEG_Z);
    let mut meshes = PosedMeshes::new();
    let mut asked = Vec::new();
    let hit = meshes.raycast_animated(&scene, ray, |targets| {
        asked.push(targets.requests[0].instance);
        lift_and_widen(targets);
    });
    assert_eq!((hit.unwrap().unwrap().instance, asked), (near, vec![near]));
    assert_eq!(meshes.raycast(&scene, ray).unwrap(), None);
}

fn lift_and_widen(targets: PoseTargets) {
    targets.palettes.fill(Mat3x4::from_translation(Vec3::Y * 5.0));
    targets.weights.fill(1.0);
    targets.requests[0].written = true;
}

#[test]
fn an_animated_instance_is_painted_where_the_ray_met_it() {
    let mut scene = Scene::new();
    let id = scene.add(bendable_square().instance());
    scene[id].set_animated_bounds(Some(Sphere { center: Vec3::ZERO, radius: 9.0 }));
    let ray = (Vec3::new(1.9, 5.9, 1.0), Vec3::NEG_Z);
    let hit = PosedMeshes::new().raycast_animated(&scene, ray, lift_and_widen).unwrap().unwrap();
    let brush = Brush::new(hit.point, 0.5, [1.0, 0.0, 0.0, 1.0]);
    assert_eq!(scene.paint_animated(id, &brush, |_| ()).unwrap(), 0, "unposed, it is as its nodes stand");
    assert_eq!(scene.paint_animated(id, &brush, lift_and_widen).unwrap(), 1);
    assert_eq!(scene[id].vertex_colors(hit.node, hit.part).unwrap()[2..], [[255; 4], [255, 0, 0, 255]]);
}

#[test]
fn a_ray_that_selects_or_hovers_passes_through_what_is_below_a_node_that_forbids_it() {
    let model = bendable_square();
    let mut scene = Scene::new();
    let [near, middle, far] = [-1.0, -2.0, -3.0].map(|z| scene.add(model.instance().at(Vec3::Z * z)));
    let [root, square] = [0, 2].map(NodeId::new);
    scene[near].nodes_mut().set_parent(square, Some(root)).unwrap();
    scene[near].nodes_mut().set_selectable(root, false).unwrap();
    scene[middle].nodes_mut().set_hoverable(square, false).unwrap();
    let ray = Ray::new(Vec3::splat(0.4), Vec3::NEG_Z);
    let rays = [ray, ray.for_hovering(), ray.for_selecting(), ray.for_selecting().for_hovering()];
    assert_eq!(
        rays.map(|ray| PosedMeshes::new().raycast(&scene, ray).unwrap().unwrap().instance),
        [near, near, middle, far]
    );
}
