//! Bakes the change from Blender's axes to the engine's into everything that has a direction.
//!
//! With R for the change, a vector v becomes R v and a transform M becomes R M R⁻¹. R only swaps and negates axes, so
//! nothing is rounded, and it is a rotation, so winding and tangent signs stay.

use glam::{Mat3, Quat, Vec3};

use crate::import::Context;
use crate::{Channel, ChannelTarget, Geometry, Mat3x4, Mesh, ModelBuilder, Node, NodeId, Property, Result, Transform};

#[derive(Clone, Copy)]
struct Change {
    s3o_compat: bool,
}

impl Change {
    fn vector(self, [x, y, z]: [f32; 3]) -> [f32; 3] {
        // Subtracting from zero, unlike negating, never gives -0.
        if self.s3o_compat { [0.0 - x, z, y] } else { [x, z, 0.0 - y] }
    }

    /// For a quaternion or a tangent.
    fn vector_and_scalar(self, [x, y, z, w]: [f32; 4]) -> [f32; 4] {
        let [x, y, z] = self.vector([x, y, z]);
        [x, y, z, w]
    }

    fn scale([x, y, z]: [f32; 3]) -> [f32; 3] {
        [x, z, y]
    }

    fn rotation(self) -> Mat3 {
        Mat3::from_cols_array_2d(&Mat3::IDENTITY.to_cols_array_2d().map(|axis| self.vector(axis)))
    }

    fn transform(self, transform: &mut Transform) {
        transform.translation = self.vector(transform.translation.into()).into();
        transform.rotation = Quat::from_array(self.vector_and_scalar(transform.rotation.into()));
        transform.scale = Self::scale(transform.scale.into()).into();
    }

    fn matrix(self, matrix: &mut Mat3x4) {
        let linear = self.rotation() * matrix.linear() * self.rotation().transpose();
        *matrix = Mat3x4::from_linear_translation(linear, Vec3::from(self.vector(matrix.translation().into())));
    }

    fn geometry(self, geometry: &mut Geometry) {
        let targets = geometry.morph_targets.iter_mut();
        let offsets = targets.flat_map(|target| [&mut target.positions, &mut target.normals, &mut target.tangents]);
        for vector in offsets.chain([&mut geometry.positions, &mut geometry.normals]).flatten() {
            *vector = self.vector(*vector);
        }
        for tangent in &mut geometry.tangents {
            *tangent = self.vector_and_scalar(*tangent);
        }
    }

    /// The change is linear, so it serves a cubic key's tangents too.
    fn channel(self, channel: &mut Channel) {
        fn each<const N: usize>(values: &[f32], change: impl Fn([f32; N]) -> [f32; N]) -> Vec<f32> {
            values.as_chunks().0.iter().flat_map(|&value| change(value)).collect()
        }
        let ChannelTarget::Node { property, .. } = channel.target else { return };
        channel.values = match property {
            Property::Translation => each(&channel.values, |value| self.vector(value)).into(),
            Property::Rotation => each(&channel.values, |value| self.vector_and_scalar(value)).into(),
            Property::Scale => each(&channel.values, Self::scale).into(),
            Property::MorphWeights => return,
        };
    }
}

pub(super) fn convert(builder: &mut ModelBuilder, s3o_compat: bool, context: &Context<'_>) -> Result<()> {
    let change = Change { s3o_compat };
    let mut converted = std::collections::HashMap::new();
    for mesh in &mut builder.assets.meshes {
        let stamp = mesh.stamp();
        *mesh = match converted.get(&stamp) {
            Some(known) => Mesh::clone(known),
            None => {
                let mut geometry = mesh.geometry()?.clone();
                change.geometry(&mut geometry);
                converted.entry(stamp).or_insert(Mesh::new(geometry)?).clone()
            }
        };
    }
    for matrix in builder.assets.skins.iter_mut().flat_map(|skin| &mut skin.inverse_binds) {
        change.matrix(matrix);
    }
    builder.has_checked_clips = false;
    for channel in builder.assets.clips.iter_mut().flat_map(|clip| &mut clip.channels) {
        // Channels that shared their values no longer do.
        context.spend(size_of_val(&*channel.values) as u64)?;
        change.channel(channel);
    }
    for node in &mut builder.nodes {
        for transform in node.copies.iter_mut().chain([&mut node.transform]) {
            change.transform(transform);
        }
        if let Some(matrix) = &mut node.matrix {
            change.matrix(matrix);
        }
    }
    keep_aim(builder, change);
    Ok(())
}

/// Cameras and lights look along their node's -Z, which no vertex carries, so each moves to a child turned by R.
fn keep_aim(builder: &mut ModelBuilder, change: Change) {
    let turn = Transform::from_rotation(Quat::from_mat3(&change.rotation()));
    for index in 0..builder.nodes.len() {
        let node = &mut builder.nodes[index];
        let camera = node.camera.take();
        let light = node.light.take();
        if camera.is_some() || light.is_some() {
            let child = Node::new(format!("{} aim", node.name)).with_parent(NodeId::new(index)).with_transform(turn);
            builder.add_node(Node { camera, light, ..child });
        }
    }
}
