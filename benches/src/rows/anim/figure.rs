//! Generated characters: 64 joints in limbs of seven that branch from earlier ones, and clips in which every track moves.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};
use rigwork_scene::{
    Channel, Clip, Geometry, InfluenceSet, Interpolation, Mat3x4, Material, Mesh, Model, ModelBuilder, Node, NodeId,
    NodePart, PrimitiveMode, Property, Skin, Transform,
};

use crate::inputs::Random;

pub const JOINTS: usize = 64;
const KEYS: usize = 31;
/// In metres, the most that a joint lies from its parent along each axis.
const BONE: f32 = 0.1;

pub fn random_vector(random: &mut Random) -> Vec3 {
    Vec3::from_array([(); 3].map(|()| random.between(-1.0, 1.0)))
}

/// Two clips, and a single vertex so that the skin has a palette.
pub fn bare_skeleton() -> Model {
    let mut random = Random::new(64);
    let mut builder = limbs(&mut random);
    let inverse_binds = (0..JOINTS).map(|_| super::skin::random_joint_matrix(&mut random).into()).collect();
    add_skin(&mut builder, inverse_binds, vec![[0.0; 3]]);
    for _ in 0..2 {
        builder.add_clip(Clip::new(
            "",
            (0..JOINTS).flat_map(|joint| swaying_channels(joint, None, 0.0, &mut random)).collect(),
        ));
    }
    builder.build().expect("the model is valid")
}

/// With bones of fixed lengths and a vertex beside each joint, so that a rig can bound it and measure errors at its skin.
/// Each clip takes the root `stride` ahead.
pub fn skinned(clip_count: usize, stride: f32) -> Model {
    let mut random = Random::new(64);
    let mut builder = limbs(&mut random);
    let mut rest: Vec<Vec3> = Vec::new();
    let mut globals: Vec<Mat3x4> = Vec::new();
    for joint in 0..JOINTS {
        let node = builder.node_mut(NodeId::new(joint)).expect("the joint exists");
        let rotation = Quat::from_scaled_axis(random_vector(&mut random) * 0.3);
        node.transform =
            Transform { translation: random_vector(&mut random).normalize() * BONE, rotation, scale: Vec3::ONE };
        rest.push(node.transform.translation);
        globals.push(node.parent.map_or(Mat3x4::IDENTITY, |parent| globals[parent.index()]) * node.transform.into());
    }
    let inverse_binds = globals.iter().map(|global| global.try_inverse().expect("no joint is scaled")).collect();
    add_skin(
        &mut builder,
        inverse_binds,
        globals.iter().map(|global| global.transform_point(Vec3::X * BONE).into()).collect(),
    );
    for _ in 0..clip_count {
        let channels = (0..JOINTS).flat_map(|joint| swaying_channels(joint, Some(rest[joint]), stride, &mut random));
        builder.add_clip(Clip::new("", channels.collect()));
    }
    builder.build().expect("the model is valid")
}

fn limbs(random: &mut Random) -> ModelBuilder {
    let mut builder = ModelBuilder::new();
    for joint in 0..JOINTS {
        let mut node = Node::new("");
        node.parent =
            joint.checked_sub(1).map(|last| NodeId::new(if last % 7 == 0 { random.below(last / 2 + 1) } else { last }));
        builder.add_node(node);
    }
    builder
}

/// Each of `points` follows the joint with its index.
fn add_skin(builder: &mut ModelBuilder, inverse_binds: Vec<Mat3x4>, points: Vec<[f32; 3]>) {
    let skin = builder.add_skin(Skin::new("", (0..JOINTS).map(NodeId::new).collect(), inverse_binds));
    let joints = (0..points.len() as u16).map(|joint| [joint, 0, 0, 0]).collect();
    let weights = vec![[1.0, 0.0, 0.0, 0.0]; points.len()];
    let mut geometry = Geometry::new(PrimitiveMode::Points, points);
    geometry.influences.push(InfluenceSet { joints, weights });
    let mesh = builder.add_mesh(Mesh::new(geometry).expect("the mesh is valid"));
    let part = NodePart::new(mesh, builder.add_material(Material::new(""))).with_skin(skin);
    builder.node_mut(NodeId::new(0)).expect("the root exists").parts.push(part);
}

/// `rest` is the joint's translation, if every clip is to sway about the same one. The root also goes `stride` ahead.
fn swaying_channels(joint: usize, rest: Option<Vec3>, stride: f32, random: &mut Random) -> [Channel; 3] {
    let times: Vec<_> = (0..KEYS).map(|key| key as f32 / (KEYS - 1) as f32).collect();
    let phase = random.between(0.0, TAU);
    let [offset, axis, lean] = [(); 3].map(|()| random_vector(random));
    let middle = rest.unwrap_or(offset * BONE);
    let ahead = if joint == 0 { Vec3::Z * stride } else { Vec3::ZERO };
    let channel = |property, value: &dyn Fn(f32, f32) -> Vec<f32>| {
        let values: Vec<_> = times.iter().flat_map(|&time| value(time, (time * TAU + phase).sin())).collect();
        Channel::new(NodeId::new(joint), property, Interpolation::Linear, times.clone(), values)
    };
    [
        channel(Property::Translation, &|time, sway| (middle + axis * sway * 0.02 + ahead * time).to_array().into()),
        channel(Property::Rotation, &|_, sway| {
            Quat::from_scaled_axis(lean * 0.3 + axis * sway * 0.5).to_array().into()
        }),
        channel(Property::Scale, &|_, sway| (Vec3::ONE + lean * sway * 0.03).to_array().into()),
    ]
}
