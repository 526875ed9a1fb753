use rigwork_scene::glam::Vec3;
use rigwork_scene::{
    Geometry, InfluenceSet, Mat3x4, Material, MaterialId, Mesh, MeshId, Model, ModelBuilder, MorphTarget, Node, NodeId,
    NodePart, PrimitiveMode, Skin, Transform,
};

pub const BODY: NodeId = NodeId::new(0);
pub const ARM: NodeId = NodeId::new(1);
pub const HAND: NodeId = NodeId::new(2);
pub const MESH: MeshId = MeshId::new(0);
pub const PAINT: MaterialId = MaterialId::new(0);

/// A unit right triangle in the XY plane.
pub fn triangle() -> Geometry {
    Geometry::new(PrimitiveMode::Triangles, vec![[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]])
}

pub fn moved(x: f32, y: f32, z: f32) -> Transform {
    Transform::from_translation(Vec3::new(x, y, z))
}

pub fn builder_with(geometry: Geometry) -> ModelBuilder {
    let mut builder = ModelBuilder::new();
    builder.add_mesh(Mesh::new(geometry).unwrap());
    builder.add_material(Material::new("paint"));
    builder
}

pub fn checked(builder: ModelBuilder) -> Model {
    let model = builder.build().unwrap();
    model.validate().unwrap();
    model
}

/// body > arm (1 m along X) > hand (2 m up); body and hand draw a triangle.
pub fn chain() -> Model {
    let mut builder = builder_with(triangle());
    builder.add_node(Node::new("body").with_part(NodePart::new(MESH, PAINT)));
    builder.add_node(Node::new("arm").with_parent(BODY).with_transform(moved(1.0, 0.0, 0.0)));
    let hand = Node::new("hand").with_parent(ARM).with_transform(moved(0.0, 2.0, 0.0));
    builder.add_node(hand.with_part(NodePart::new(MESH, PAINT)));
    checked(builder)
}

/// Node 0 draws a triangle whose top follows node 2 and whose base follows node 1. Its morph lifts the top 3 m in Z.
pub fn skinned() -> Model {
    let mut geometry = triangle();
    let joints = vec![[0; 4], [0; 4], [1, 0, 0, 0]];
    geometry.influences.push(InfluenceSet { joints, weights: vec![[1.0, 0.0, 0.0, 0.0]; 3] });
    geometry.morph_targets.push(MorphTarget::new("lift", vec![[0.0; 3], [0.0; 3], [0.0, 0.0, 3.0]]));
    let mut builder = builder_with(geometry);
    let skin = builder.add_skin(Skin::new("rig", vec![ARM, HAND], vec![Mat3x4::IDENTITY; 2]));
    builder.add_node(Node::new("body").with_part(NodePart::new(MESH, PAINT).with_skin(skin)));
    builder.add_node(Node::new("arm"));
    builder.add_node(Node::new("hand").with_parent(ARM));
    checked(builder)
}

/// One triangle at each of three levels, which change at screen sizes 0.5 and 0.25.
pub fn three_levels() -> Model {
    let mut builder = builder_with(triangle());
    let mut reversed = triangle();
    reversed.positions.reverse();
    let coarse = builder.add_mesh(Mesh::new(reversed).unwrap());
    let part = NodePart::new(MESH, PAINT).with_level(MESH, PAINT).with_level(coarse, PAINT);
    builder.add_node(Node::new("body").with_part(part));
    checked(builder)
}
