//! Plain two-bone IK and look-at, which work out only the chains that they need.

use glam::{Affine3A, Quat, Vec3};
use rigwork_scene::{NodeId, Nodes, Transform};

fn matrix(Transform { translation, rotation, scale }: Transform) -> Affine3A {
    Affine3A::from_scale_rotation_translation(scale, rotation, translation)
}

fn arc(from: Vec3, to: Vec3) -> Quat {
    let to = to.normalize();
    let from = from.normalize();
    Quat::from_vec4(from.cross(to).extend(1.0 + from.dot(to)).normalize_or(glam::Vec4::X))
}

/// A bone and its ancestors, the root first.
pub struct Chain(Vec<usize>);

impl Chain {
    pub fn new(nodes: &Nodes, bone: NodeId) -> Self {
        let lineage = std::iter::successors(Some(bone), |&bone| nodes.get(bone).ok()?.parent());
        let mut joints: Vec<_> = lineage.map(NodeId::index).collect();
        joints.reverse();
        Self(joints)
    }

    /// Bends the last three bones so that the tip reaches `target` and the middle one faces `pole`.
    pub fn reach(&self, pose: &mut [Transform], placement: Affine3A, target: Vec3, pole: Vec3) {
        let &[ref above @ .., hip, knee, foot] = &self.0[..] else { return };
        let to_limb = above.iter().fold(placement, |global, &joint| global * matrix(pose[joint])).inverse();
        let origin = pose[hip].translation;
        let target = to_limb.transform_point3(target) - origin;
        let thigh = matrix(pose[hip]);
        let foot_in_thigh = matrix(pose[knee]).transform_point3(pose[foot].translation);
        let knee_at = thigh.transform_vector3(pose[knee].translation);
        let foot_at = thigh.transform_vector3(foot_in_thigh);

        // Swing onto the line to the target, and twist about it toward the pole. A straight limb is hardly twisted.
        let along = target.normalize();
        let swing = arc(foot_at, along);
        let side = (to_limb.transform_point3(pole) - origin).reject_from_normalized(along).normalize();
        let upper = knee_at.length();
        let twist = arc((swing * knee_at).reject_from_normalized(along) + side * (0.1 * upper), side);

        // The law of cosines places the knee.
        let lower = knee_at.distance(foot_at);
        let span = target.length().clamp((upper - lower).abs(), upper + lower);
        let ahead = (upper * upper - lower * lower + span * span) / (2.0 * span);
        let corner = along * ahead + side * (upper * upper - ahead * ahead).max(0.0).sqrt();
        pose[hip].rotation = arc(twist * swing * knee_at, corner) * twist * swing * pose[hip].rotation;

        let goal = pose[hip].rotation.conjugate() * (along * span) / pose[hip].scale;
        pose[knee].rotation =
            arc(foot_in_thigh - pose[knee].translation, goal - pose[knee].translation) * pose[knee].rotation;
    }

    /// Turns the last bone so that its `forward` faces `target`, by no more than `limit`.
    pub fn look(&self, pose: &mut [Transform], placement: Affine3A, forward: Vec3, target: Vec3, limit: f32) {
        let &[ref above @ .., bone] = &self.0[..] else { return };
        let to_parent = above.iter().fold(placement, |global, &joint| global * matrix(pose[joint])).inverse();
        let Transform { translation, rotation, scale } = pose[bone];
        let (axis, angle) =
            arc(rotation * (scale * forward), to_parent.transform_point3(target) - translation).to_axis_angle();
        pose[bone].rotation = Quat::from_axis_angle(axis, angle.min(limit)) * rotation;
    }
}
