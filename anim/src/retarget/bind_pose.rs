//! Recovers the pose in which a model was bound to its skins.
//!
//! Exporters often save the nodes as they happened to stand, in mid-motion. The inverse bind matrices still say how the
//! joints stood relative to each other, but in the space of the mesh, which a file need not relate to the model's.

use glam::Vec3;
use rigwork_scene::{Mat3x4, NodeId, NodeRef, Nodes, Skin, Transform};

use super::stance::Stance;
use crate::same_bits::{self, Rotation};

/// Bones keep their lengths in any pose. Bind matrices that change them by more than this share describe something else.
const MOST_STRETCH: f32 = 0.25;
/// A difference between two matrices that an exporter's rounding explains, relative to the skeleton's size.
const ROUNDING: f32 = 1e-3;
/// Two scales that differ by less than this share are the same unit.
const SAME_UNIT: f32 = 0.1;

/// One minus the cosine of 60 degrees. A space that is tipped further from the saved pose is not the one that was meant.
const MOST_TILT: f32 = 0.5;

/// A joint, and its matrix in the mesh's space when bound.
type BoundJoint = (NodeId, Mat3x4);

/// `None` if there is no skin.
pub(super) fn bound(nodes: &Nodes, skins: &[Skin]) -> Option<Stance> {
    if skins.is_empty() {
        return None;
    }
    let mut stance = Stance::saved(nodes);
    let mut depths = vec![0_usize; nodes.id_count()];
    let mut mesh_spaces = vec![Mat3x4::IDENTITY; skins.len()];
    for node in nodes.parents_first() {
        depths[node.id().index()] = node.parent().map_or(0, |parent| depths[parent.index()] + 1);
        for skin in node.parts().iter().filter_map(|part| part.skin) {
            mesh_spaces[skin.index()] = node.global();
        }
    }

    // The largest skin places its joints first, and the others fit onto the joints that they share with it.
    let mut by_size: Vec<_> = skins.iter().zip(mesh_spaces).collect();
    by_size.sort_by_key(|(skin, _)| std::cmp::Reverse(skin.joints.len()));
    let mut placed: Vec<Option<Mat3x4>> = vec![None; nodes.id_count()];
    let mut is_stale = false;
    for (skin, mesh_space) in by_size {
        let mut joints = bound_joints(nodes, skin);
        joints.sort_by_key(|(joint, _)| depths[joint.index()]);
        let shared = joints.iter().find_map(|(joint, bound)| Some(placed[joint.index()]? * bound.try_inverse()?));
        let Some(space) = shared.or_else(|| mesh_to_model(nodes, &joints, mesh_space)) else { continue };
        if keeps_lengths(nodes, &joints, space) {
            is_stale |= !is_saved_pose(nodes, &joints, space);
            for (joint, bound) in joints {
                placed[joint.index()].get_or_insert(space * bound);
            }
        }
    }

    // A model that was saved as it was bound keeps its nodes' exact numbers.
    if is_stale {
        stance.pose(|node, above| bound_local(node, &placed, above).unwrap_or(node.transform()));
    }
    Some(stance)
}

fn bound_joints(nodes: &Nodes, skin: &Skin) -> Vec<BoundJoint> {
    let listed = skin.joints.iter().zip(&skin.inverse_binds);
    // A mesh's own node may be a joint, for its unweighted vertices. It says nothing of the skeleton.
    let bones = listed
        .filter(|(joint, _)| nodes.get(**joint).is_ok_and(|node| node.parts().iter().all(|part| part.skin.is_none())));
    bones.filter_map(|(&joint, inverse)| Some((joint, inverse.try_inverse()?))).collect()
}

/// A joint keeps its saved scale, which is more likely a choice of the artist's than a stale frame.
fn bound_local(node: &NodeRef, placed: &[Option<Mat3x4>], above: &Stance) -> Option<Transform> {
    let parent = node.parent().and_then(|parent| placed[parent.index()]).unwrap_or(above.matrix(node.parent()));
    let local = Transform::from_matrix_lossy(&(parent.try_inverse()? * placed[node.id().index()]?));
    let scale = node.transform().scale;
    // Under a mirror, the split may have put the sign on another axis than the node's.
    (local.is_finite() && local.scale.signum() == scale.signum()).then_some(Transform { scale, ..local })
}

/// `joints` starts with the topmost.
fn mesh_to_model(nodes: &Nodes, joints: &[BoundJoint], mesh_space: Mat3x4) -> Option<Mat3x4> {
    // If the topmost joint has not moved, it gives the space.
    let &(top, bound) = joints.first()?;
    let top = nodes.get(top).ok()?;
    let through_top = top.global() * bound.try_inverse()?;
    if is_saved_pose(nodes, joints, through_top) {
        return Some(through_top);
    }

    // It may have, so take the nearest of the spaces that exporters use: the model's, the mesh's and the armature's.
    let moved = Transform::from_matrix_lossy(&through_top);
    let armature = top.parent().map_or(Mat3x4::IDENTITY, |parent| nodes.globals()[parent.index()]);
    let usual = [Mat3x4::IDENTITY, mesh_space, armature].map(|space| Transform::from_matrix_lossy(&space));
    let has_unit = |space: &Transform| (space.scale / moved.scale).abs_diff_eq(Vec3::ONE, SAME_UNIT);
    let tilt = |space: &Transform| 1.0 - moved.rotation.after(space.rotation.inverse()).turn(Vec3::Y).y;
    let turn = |space: &Transform| 1.0 - same_bits::dot(moved.rotation, space.rotation).abs();
    // A space of another unit, as a quantised mesh has, is as far off as one that lies on its side.
    let distance = |space: &Transform| tilt(space) + turn(space) + f32::from(!has_unit(space));
    let nearest = usual.into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
    if has_unit(&nearest) && tilt(&nearest) < MOST_TILT {
        return Some(nearest.into());
    }
    Some(through_top)
}

fn is_saved_pose(nodes: &Nodes, joints: &[BoundJoint], space: Mat3x4) -> bool {
    let saved = |joint: NodeId| nodes.globals()[joint.index()];
    let size = joints.iter().map(|&(joint, _)| saved(joint).translation().length()).fold(0.0, f32::max);
    joints.iter().all(|&(joint, bound)| {
        let bound = space * bound;
        bound.translation().abs_diff_eq(saved(joint).translation(), ROUNDING * size)
            && bound.linear().abs_diff_eq(saved(joint).linear(), ROUNDING * bound.max_stretch())
    })
}

/// Fails for a skin with no bind matrices, which puts every joint at the origin.
fn keeps_lengths(nodes: &Nodes, joints: &[BoundJoint], space: Mat3x4) -> bool {
    let positions: std::collections::HashMap<_, _> =
        joints.iter().map(|(joint, bound)| (*joint, space.transform_point(bound.translation()))).collect();
    let mut total = 0.0;
    let mut stretch = 0.0;
    for node in joints.iter().filter_map(|&(joint, _)| nodes.get(joint).ok()) {
        if let Some((parent, parent_position)) = node.parent().and_then(|parent| positions.get_key_value(&parent)) {
            let saved = node.global().translation().distance(nodes.globals()[parent.index()].translation());
            total += saved;
            stretch += (positions[&node.id()].distance(*parent_position) - saved).abs();
        }
    }
    total > 0.0 && stretch <= MOST_STRETCH * total
}
