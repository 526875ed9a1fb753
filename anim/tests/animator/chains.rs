//! Chains, joint limits, spread look-ats and offsets.

use fastrand::Rng;
use rigwork_anim::glam::{Quat, Vec3};
use rigwork_anim::{ChainIk, JointLimit, LookAt, Rig, SimdPath, Transform};
use rigwork_scene::NodeId;

use crate::crowd::assert_bounded;
use crate::puppet::*;

const TOP: NodeId = NodeId::new(0);

/// A straight chain, one metre long, with the id of its tip.
fn tentacle(bones: usize) -> (Puppet, NodeId) {
    (Puppet::of(&rope(bones + 1, Vec3::Y / bones as f32, Vec::new())), NodeId::new(bones))
}

fn angle(puppet: &Puppet, bone: usize) -> f32 {
    puppet.local(NodeId::new(bone)).rotation.angle_between(Quat::IDENTITY)
}

#[test]
fn a_chain_of_any_length_meets_targets_within_its_reach_in_any_placement() {
    let rng = &mut Rng::with_seed(8);
    for bones in [2, 3, 8, 30] {
        let (mut puppet, tip) = tentacle(bones);
        for case in 0..8 {
            let rotation = Quat::from_scaled_axis(random_vector(rng) * 2.0);
            let scale = random_vector(rng).signum() * (1.0 + rng.f32());
            puppet.instance.set_placement(Transform { translation: random_vector(rng), rotation, scale });
            // The first lies straight along the chain.
            let direction = if case == 0 { Vec3::Y } else { random_vector(rng).normalize() };
            let target = puppet.instance.placement().transform_point(direction * (0.3 + 0.65 * rng.f32()));
            puppet.animator.set_chain_ik(ChainIk::new(TOP, tip, target).keeping_tip_rotation()).unwrap();
            let miss = puppet.step(0.0).world(tip).translation().distance(target);
            assert!(miss < 1e-3, "{bones} bones miss target {case} by {miss}");
            assert_near(puppet.instance.nodes().globals()[bones].transform_vector(Vec3::X), Vec3::X);
        }
    }
}

#[test]
fn a_chain_follows_a_target_smoothly_out_of_its_reach_and_takes_a_weight() {
    let (mut puppet, tip) = tentacle(6);
    let mut middle = None;
    for step in 0..100 {
        let target = Vec3::new(0.5 + step as f32 * 0.01, 0.5, 0.0);
        puppet.animator.set_chain_ik(ChainIk::new(TOP, tip, target)).unwrap();
        let now = puppet.step(0.0).world(NodeId::new(3)).translation();
        assert!(middle.replace(now).is_none_or(|before| before.distance(now) < 0.05), "step {step}");
    }
    assert!(puppet.world(tip).translation().distance(Vec3::new(1.49, 0.5, 0.0).normalize()) < 0.02);
    puppet.animator.set_chain_ik(ChainIk::new(TOP, tip, Vec3::X).with_weight(0.5)).unwrap();
    puppet.step(0.0).assert_at(tip, [0.5, 0.5, 0.0]);
    assert!(puppet.animator.set_chain_ik(ChainIk::new(tip, TOP, Vec3::X)).is_err());
}

#[test]
fn a_chain_makes_up_for_its_limits_on_every_path_and_beside_any_neighbour() {
    let model = rope(6, Vec3::Y * 0.2, Vec::new());
    let tip = NodeId::new(5);
    let target = Vec3::new(0.5, 0.6, 0.1);
    for path in SimdPath::available() {
        let rig = Rig::new(&model).with_path(path);
        let mut crowd = Crowd::default();
        let ids = [target, -target].map(|target| {
            let id = crowd.scene.add(model.instance());
            crowd.animators.attach(id, &rig).set_chain_ik(ChainIk::new(TOP, tip, target)).unwrap();
            id
        });
        crowd.animator(ids[0]).set_joint_limit(JointLimit::cone(TOP, Vec3::Y, 0.1)).unwrap();
        crowd.animator(ids[0]).set_joint_limit(JointLimit::hinge(NodeId::new(3), Vec3::Z, -0.2..=0.0)).unwrap();
        let mut alone = Puppet { animator: crowd.animator(ids[0]).clone(), instance: model.instance() };
        alone.step(0.0).assert_at(tip, target.into());
        assert!(alone.world(TOP).transform_vector(Vec3::Y).angle_between(Vec3::Y) < 0.101);
        alone.assert_turned(NodeId::new(3), Quat::from_rotation_z(-0.2));
        assert_near(
            alone.animator.world_transform(2, &alone.instance).unwrap().translation(),
            alone.world(NodeId::new(2)).translation(),
        );
        crowd.advance(0.0);
        assert_eq!(crowd.scene[ids[0]].nodes().transforms(), alone.instance.nodes().transforms());
        assert_bounded(&crowd, ids[1]);
    }
}

#[test]
fn a_limit_clamps_swing_and_twist_apart_and_leaves_the_rest_alone() {
    let mut puppet = Puppet::new();
    puppet.animator.set_joint_limit(JointLimit::cone(SPINE, Vec3::Y, 0.5).with_twist(-0.1..=0.3)).unwrap();
    let turned = |swing, twist| Quat::from_rotation_x(swing) * Quat::from_rotation_y(twist);
    for (given, expected) in [((0.4, 0.2), (0.4, 0.2)), ((1.5, 0.2), (0.5, 0.2)), ((-0.9, -2.0), (-0.5, -0.1))] {
        puppet.animator.override_rotation(SPINE, turned(given.0, given.1), 1.0).unwrap();
        puppet.step(0.0).assert_turned(SPINE, turned(expected.0, expected.1));
    }
    puppet.animator.clear_joint_limit(SPINE).unwrap();
    puppet.step(0.0).assert_turned(SPINE, turned(-0.9, -2.0));
}

#[test]
fn a_look_at_with_an_up_direction_does_not_roll_the_head() {
    let target = Vec3::new(3.0, 4.5, 1.0);
    let roll = |look_at: LookAt| {
        let mut puppet = Puppet::new();
        puppet.animator.set_look_at(look_at).unwrap();
        let head = puppet.step(0.0).world(HEAD);
        assert_near(head.transform_vector(Vec3::Z), (target - head.translation()).normalize());
        head.transform_vector(Vec3::X).y.abs()
    };
    let look_at = LookAt::new(HEAD, target);
    assert!(roll(look_at) > 0.3);
    assert!(roll(look_at.with_up(Vec3::Y)) < 1e-4 && roll(look_at.with_up(Vec3::Y).spread_from(HIPS)) < 1e-4);
}

#[test]
fn a_spread_look_at_shares_its_turn_equally_within_its_limit() {
    let (mut puppet, tip) = tentacle(3);
    let look_at = LookAt::new(tip, Vec3::new(5.0, 1.0, 0.0)).spread_from(NodeId::new(1)).with_limit(1.2);
    puppet.animator.set_look_at(look_at.with_weight(0.75)).unwrap();
    puppet.step(0.0);
    assert_near(Vec3::from_array([1, 2, 3].map(|bone| angle(&puppet, bone))), [0.3; 3]);
    assert_eq!(angle(&puppet, 0), 0.0);
    assert!(puppet.animator.set_look_at(LookAt::new(TOP, Vec3::X).spread_from(tip)).is_err());
}

#[test]
fn offsets_add_to_clips_and_overrides_and_stay_in_bounds() {
    let model = model();
    let mut crowd = Crowd::default();
    let id = crowd.add(&model, &Rig::new(&model), "Bow");
    let animator = crowd.animator(id);
    animator.offset_rotation(SPINE, Quat::from_rotation_y(1.0), 0.5).unwrap();
    animator.offset_translation(HIPS, Vec3::NEG_Y * 20.0, 0.5).unwrap();
    animator.override_translation(HIPS, Vec3::X, 1.0).unwrap();
    crowd.advance(0.25);
    assert_bounded(&crowd, id);
    let mut puppet = Puppet { animator: crowd.animator(id).clone(), instance: crowd.scene[id].clone() };
    puppet.assert_at(HIPS, [1.0, -10.0, 0.0]);
    puppet.assert_turned(SPINE, Quat::from_rotation_x(0.25) * Quat::from_rotation_y(0.5));
    puppet.animator.clear_overrides(HIPS).unwrap();
    puppet.step(0.0).assert_at(HIPS, [0.0, 1.0, 0.0]);
}
