//! ufbx's values as ours.

use glam::{Mat3, Vec3};

use crate::math::unit_rotation;
use crate::{Mat3x4, NodeId, Transform};

pub(super) fn vector(vector: ufbx::Vec3) -> Vec3 {
    Vec3::new(vector.x as f32, vector.y as f32, vector.z as f32)
}

pub(super) fn rotation(rotation: ufbx::Quat) -> [f32; 4] {
    [rotation.x, rotation.y, rotation.z, rotation.w].map(|number| number as f32)
}

pub(super) fn transform(transform: &ufbx::Transform) -> Transform {
    Transform {
        translation: vector(transform.translation),
        rotation: unit_rotation(rotation(transform.rotation)),
        scale: vector(transform.scale),
    }
}

pub(super) fn matrix(m: &ufbx::Matrix) -> Mat3x4 {
    let linear = [m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22].map(|number| number as f32);
    let translation = [m.m03, m.m13, m.m23].map(|number| number as f32);
    Mat3x4::from_linear_translation(Mat3::from_cols_array(&linear), translation.into())
}

pub(super) fn node_id(node: &ufbx::Node) -> NodeId {
    NodeId::new(node.element.typed_id as usize)
}

/// Maya names no mesh, camera or light, only the node that carries it.
pub(super) fn name(element: &ufbx::Element) -> &str {
    match element.instances.first() {
        Some(node) if element.name.is_empty() => {
            &node.parent.as_ref().filter(|_| node.is_geometry_transform_helper).unwrap_or(node).element.name
        }
        _ => &element.name,
    }
}
