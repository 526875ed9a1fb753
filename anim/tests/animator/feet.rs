use rigwork_anim::glam::Vec3;
use rigwork_anim::{FootPlacement, Ground, Transform};
use rigwork_scene::{Model, Node, NodeId};

use crate::puppet::*;

/// The puppet with a second leg, 0.2 to the other side, and the id of its foot.
pub fn biped() -> (Model, NodeId) {
    let mut model = model();
    let mut parent = HIPS;
    for offset in [Vec3::X * -0.2, Vec3::Y * -0.5, Vec3::Y * -0.5] {
        let node = Node::new("Other").with_parent(parent).with_transform(Transform::from_translation(offset));
        parent = model.nodes_mut().add(node).unwrap();
    }
    (model, parent)
}

fn standing() -> (Puppet, NodeId) {
    let (model, other) = biped();
    let mut puppet = Puppet::of(&model);
    puppet.animator.set_foot_placement(Some(FootPlacement::new(HIPS, [FOOT, other]))).unwrap();
    (puppet, other)
}

fn frame(puppet: &mut Puppet, seconds: f32, height: impl Fn(f32) -> Option<f32>, normal: Vec3) -> &Puppet {
    puppet.animator.advance(seconds).unwrap();
    let ground = |foot: Vec3| Some(Ground::new(foot.with_y(height(foot.x)?), normal));
    puppet.animator.place_feet(&puppet.instance, ground).unwrap();
    puppet.animator.store_pose(&mut puppet.instance).unwrap();
    puppet
}

#[test]
fn on_a_slope_the_pelvis_sinks_to_the_lower_foot_and_both_lie_flat() {
    for scale in [1.0, 2.0] {
        let (mut puppet, other) = standing();
        puppet
            .instance
            .set_placement(Transform { translation: Vec3::Y * 7.0, ..Transform::from_scale(Vec3::splat(scale)) });
        let normal = Vec3::new(-0.5, 1.0, 0.0);
        for _ in 0..2 {
            frame(&mut puppet, 0.1, |x| Some(7.0 + 0.5 * x), normal);
            puppet.assert_at(FOOT, [0.2 * scale, 7.0 + 0.1 * scale, 0.0]);
            puppet.assert_at(other, [-0.2 * scale, 7.0 - 0.1 * scale, 0.0]);
            puppet.assert_at(HIPS, [0.0, 7.0 + 0.9 * scale, 0.0]);
            assert_near(puppet.world(FOOT).transform_vector(Vec3::Y) / scale, normal.normalize());
        }
        assert_near(
            puppet.animator.world_transform_before_ik(HIPS, &puppet.instance).unwrap().translation(),
            Vec3::Y * (7.0 + scale),
        );
        puppet.animator.set_foot_placement(None).unwrap();
        puppet.step(0.0).assert_at(FOOT, [0.2 * scale, 7.0, 0.0]);
    }
}

#[test]
fn a_drop_is_followed_smoothly_and_only_so_far_but_no_foot_sinks_into_a_rise() {
    let (mut puppet, _) = standing();
    frame(&mut puppet, 0.0, |_| Some(0.0), Vec3::Y);
    frame(&mut puppet, 0.05, |_| Some(-0.2), Vec3::Y).assert_at(FOOT, [0.2, -0.2 * (1.0 - (-1.0_f32).exp()), 0.0]);
    frame(&mut puppet, 0.001, |_| Some(0.1), Vec3::Y).assert_at(FOOT, [0.2, 0.1, 0.0]);
    frame(&mut puppet, 5.0, |_| Some(-30.0), Vec3::X).assert_at(FOOT, [0.2, -0.5, 0.0]);
    assert_near(puppet.world(FOOT).transform_vector(Vec3::Y), Vec3::new(1.0, 1.0, 0.0).normalize());
    frame(&mut puppet, 5.0, |_| None, Vec3::Y).assert_at(FOOT, [0.2, 0.0, 0.0]);

    // A planted foot stays while the character is lifted.
    puppet.instance.set_position(Vec3::Y * 0.2);
    frame(&mut puppet, 0.001, |_| Some(0.0), Vec3::Y).assert_at(FOOT, [0.2, 0.0, 0.0]);
    assert!(puppet.animator.place_feet(&puppet.instance, |_| Some(Ground::new(Vec3::NAN, Vec3::Y))).is_err());
    assert!(puppet.animator.set_foot_placement(Some(FootPlacement::new(SPINE, [FOOT]))).is_err());
}
