use std::f32::consts::FRAC_PI_4;

use fastrand::Rng;
use rigwork_anim::glam::{Quat, Vec3};
use rigwork_anim::{LookAt, Transform, TwoBoneIk};

use crate::puppet::*;

fn reaching(ik: TwoBoneIk) -> Puppet {
    let mut puppet = Puppet::new();
    puppet.animator.set_two_bone_ik(ik).unwrap();
    puppet.step(0.0);
    puppet
}

#[test]
fn the_knee_goes_toward_the_pole() {
    // Two bones of 0.5 over a distance of 0.6 make two triangles of 3, 4 and 5.
    for side in [Vec3::Z, Vec3::NEG_Z, Vec3::X] {
        let puppet = reaching(TwoBoneIk::new(FOOT, Vec3::new(0.2, 0.4, 0.0)).with_pole(Vec3::X * 0.2 + side * 9.0));
        puppet.assert_at(FOOT, [0.2, 0.4, 0.0]);
        puppet.assert_at(SHIN, (Vec3::new(0.2, 0.7, 0.0) + side * 0.4).into());
    }
}

#[test]
fn a_target_out_of_reach_straightens_the_limb_and_one_at_its_root_folds_it() {
    reaching(TwoBoneIk::new(FOOT, Vec3::new(0.2, 4.0, 4.0))).assert_at(FOOT, [0.2, 1.6, 0.8]);
    reaching(TwoBoneIk::new(FOOT, Vec3::new(0.2, 1.0, 0.0))).assert_at(FOOT, [0.2, 1.0, 0.0]);
}

#[test]
fn a_weight_turns_the_bones_part_of_the_way_and_the_tip_can_stay_flat() {
    let puppet = reaching(TwoBoneIk::new(FOOT, Vec3::new(0.2, 1.0, 5.0)).with_weight(0.5).keeping_tip_rotation());
    puppet.assert_at(FOOT, [0.2, 1.0 - FRAC_PI_4.cos(), FRAC_PI_4.sin()]);
    assert_near(puppet.world(FOOT).transform_vector(Vec3::Z), Vec3::Z);
}

#[test]
fn reachable_targets_are_met_in_any_pose_and_placement() {
    let rng = &mut Rng::with_seed(5);
    let mut vector = || Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0;
    for _ in 0..200 {
        let mut puppet = Puppet::playing("Bow");
        let rotation = Quat::from_scaled_axis(vector() * 2.0);
        let scale = vector().signum() + vector() * 0.5;
        puppet.instance.set_placement(Transform { translation: vector(), rotation, scale });
        puppet.animator.override_rotation(SHIN, Quat::from_scaled_axis(vector()), 1.0).unwrap();
        let target = puppet.step(vector().x.abs()).world(THIGH).transform_point(vector() * 0.55);
        puppet.animator.set_two_bone_ik(TwoBoneIk::new(FOOT, target).with_pole(vector() * 3.0)).unwrap();
        assert_near(puppet.animator.world_transform(FOOT, &puppet.instance).unwrap().translation(), target);
        puppet.step(0.0).assert_at(FOOT, target.into());
    }
}

#[test]
fn a_limb_may_skip_bones_but_must_be_a_chain() {
    let target = Vec3::new(0.3, 0.5, 0.4);
    let mut puppet = reaching(TwoBoneIk::new(FOOT, target).with_bones(HIPS, SHIN));
    puppet.assert_at(FOOT, target.into());
    puppet.assert_turned(THIGH, Quat::IDENTITY);
    puppet.animator.clear_ik(FOOT).unwrap();
    puppet.step(0.0).assert_at(FOOT, [0.2, 0.0, 0.0]);
    assert!(puppet.animator.set_two_bone_ik(TwoBoneIk::new(HIPS, target)).is_err());
    assert!(puppet.animator.set_two_bone_ik(TwoBoneIk::new(FOOT, target).with_bones(SPINE, SHIN)).is_err());
}

#[test]
fn a_look_at_turns_as_far_as_its_limit_and_weight_allow() {
    let right = LookAt::new(HEAD, Vec3::new(5.0, 2.0, 0.0));
    let cases =
        [(right, 2.0 * FRAC_PI_4), (right.with_limit(0.5), 0.5), (right.with_limit(0.5).with_weight(0.5), 0.25)];
    let mut puppet = Puppet::new();
    for (look_at, angle) in cases {
        puppet.animator.set_look_at(look_at).unwrap();
        puppet.step(0.0).assert_turned(HEAD, Quat::from_rotation_y(angle));
    }
}

#[test]
fn a_look_at_finds_the_front_of_a_turned_bone_and_follows_the_clip() {
    let mut model = model();
    model.nodes_mut().transform_mut(HEAD).unwrap().rotation = Quat::from_rotation_y(2.0 * FRAC_PI_4);
    let mut puppet = Puppet::of(&model);
    let target = Vec3::new(-3.0, 1.0, 2.0);
    puppet.animator.play("Bow").unwrap();
    puppet.animator.set_look_at(LookAt::new(HEAD, target)).unwrap();
    let head = puppet.step(0.7).world(HEAD);
    assert_near(head.transform_vector(Vec3::NEG_X), (target - head.translation()).normalize());
}

#[test]
fn a_look_at_turns_round_to_what_is_behind_it() {
    let mut puppet = Puppet::new();
    for aside in [0.0, 1e-8, 1e-6, 1e-5, 3e-5, 1e-3, 0.1] {
        let sight = Vec3::new(0.6 * aside, 0.8 * aside, -1.0);
        puppet.animator.set_look_at(LookAt::new(HEAD, Vec3::Y * 2.0 + sight)).unwrap();
        assert_near(puppet.step(0.0).world(HEAD).transform_vector(Vec3::Z), sight.normalize());
    }
}
