use std::f32::consts::FRAC_PI_2;

use rigwork_anim::glam::{Quat, Vec3};
use rigwork_anim::{LayerBlend, Mat3x4, Transform};

use crate::puppet::*;

#[test]
fn one_bone_is_read_without_posing_the_instance() {
    let Puppet { mut animator, instance } = Puppet::playing("Bow");
    let instance = instance.at(Vec3::X * 10.0);
    let layer = animator.add_layer(LayerBlend::Additive, None).unwrap();
    animator.layer_mut(layer).unwrap().play("March").unwrap();
    animator.advance(0.5).unwrap();
    let head = Vec3::new(0.0, 2.0 + 0.5 * 0.5_f32.cos(), 1.0 + 0.5 * 0.5_f32.sin());
    assert_near(animator.model_transform("Head", &instance).unwrap().translation(), head);
    assert_near(animator.world_transform(HEAD, &instance).unwrap().translation(), head + Vec3::X * 10.0);
    assert_near(animator.local_transform(2, &instance).unwrap().rotation.to_scaled_axis(), [0.5, 0.0, 0.0]);
    assert_eq!(instance.nodes().pose_stamp(), animator.rig().nodes().pose_stamp());
    assert!(animator.local_transform("Tail", &instance).unwrap_err().to_string().contains(r#"3 "Head""#));
}

#[test]
fn overrides_pull_on_playing_clips_and_let_go() {
    let mut puppet = Puppet::playing("Bow");
    puppet.animator.override_rotation("Spine", Quat::from_rotation_x(-1.0) * 3.0, 0.25).unwrap();
    puppet.animator.override_translation("Spine", Vec3::new(1.0, 0.5, 0.0), 0.5).unwrap();
    puppet.animator.override_scale("Head", Vec3::splat(3.0), 1.0).unwrap();
    puppet.step(0.6).assert_turned(SPINE, Quat::from_rotation_x(0.2));
    puppet.assert_turned(THIGH, Quat::from_rotation_x(0.6));
    puppet.assert_at(SPINE, [0.5, 1.5, 0.0]);
    assert_eq!(puppet.local(HEAD).scale, Vec3::splat(3.0));

    puppet.animator.clear_overrides("Spine").unwrap();
    puppet.animator.override_scale("Head", Vec3::ZERO, 0.0).unwrap();
    puppet.step(0.0).assert_turned(SPINE, Quat::from_rotation_x(0.6));
    puppet.assert_at(SPINE, [0.0, 1.5, 0.0]);
    assert_eq!(puppet.local(HEAD).scale, Vec3::ONE);
    assert!(puppet.animator.override_rotation("Spine", Quat::from_array([0.0; 4]), 1.0).is_err());
}

#[test]
fn a_morph_name_sets_every_mesh_and_wins_over_clips() {
    let mut puppet = Puppet::playing("Grin");
    assert_eq!(puppet.animator.rig().morph_names(), ["Smile", "Blink"]);
    puppet.step(0.5).assert_weights([0.5, 0.0, 0.0]);
    assert_eq!(puppet.animator.morph_weight(0, &puppet.instance), Ok(0.5));
    puppet.animator.set_morph_weight("Smile", 0.9).unwrap();
    assert_eq!(puppet.animator.morph_weight("Smile", &puppet.instance), Ok(0.9));
    puppet.step(0.25).assert_weights([0.9, 0.0, 0.9]);
    puppet.animator.clear_morph_weight("Smile").unwrap();
    puppet.step(0.0).assert_weights([0.75, 0.0, 0.0]);
}

#[test]
fn a_reset_clears_everything_and_touches_no_other_character() {
    let mut puppet = Puppet::playing("Lean");
    puppet.animator.set_morph_weight("Blink", 1.0).unwrap();
    puppet.animator.override_translation(FOOT, Vec3::ONE, 1.0).unwrap();
    puppet.animator.set_look_at(rigwork_anim::LookAt::new(HEAD, Vec3::X)).unwrap();
    let mut twin = puppet.step(0.5).clone();
    puppet.animator.reset_to_rest_pose();
    puppet.step(0.5).assert_weights([0.0, 0.25, 0.0]);
    assert_eq!(puppet.instance.nodes().globals(), puppet.animator.rig().nodes().globals());
    twin.step(0.5).assert_at(PROP, [0.0, 0.0, 8.0]);
    twin.assert_weights([0.0, 1.0, 0.0]);
}

#[test]
fn a_written_pose_is_faded_to_and_from() {
    let mut puppet = Puppet::playing("Slide");
    assert!(puppet.animator.fade_written_pose(1.0, 1.0).is_err());
    let mut locals = puppet.instance.nodes().transforms().to_vec();
    assert!(puppet.animator.write_pose(&locals[1..]).is_err());
    locals[PROP.index()].translation.y = 4.0;
    locals[SPINE.index()].rotation = Quat::from_rotation_y(1.0);
    puppet.animator.write_pose(&locals).unwrap();
    puppet.animator.fade_written_pose(1.0, 1.0).unwrap();
    puppet.step(0.25).assert_at(PROP, [0.25 * 0.75, 1.0, 0.0]);
    puppet.assert_turned(SPINE, Quat::from_rotation_y(0.25));
    puppet.step(0.75).assert_at(PROP, [0.0, 4.0, 0.0]);
    puppet.animator.fade_written_pose(0.0, 0.5).unwrap();
    puppet.step(0.25).assert_at(PROP, [1.25 * 0.5, 2.0, 0.0]);
    puppet.step(0.25).assert_turned(SPINE, Quat::IDENTITY);
}

#[test]
fn a_pose_in_world_space_carries_the_bones_that_it_leaves_out() {
    let mut puppet = Puppet::new();
    puppet.instance.set_position(Vec3::X * 10.0);
    let lying = Mat3x4::from(Transform {
        translation: Vec3::X * 12.0,
        ..Transform::from_rotation(Quat::from_rotation_x(FRAC_PI_2))
    });
    let bones = [(SHIN, Mat3x4::from_translation(Vec3::splat(3.0))), (HIPS, lying)];
    puppet.animator.write_world_pose(&bones, &puppet.instance).unwrap();
    puppet.animator.fade_written_pose(1.0, 0.0).unwrap();
    puppet.step(0.0).assert_at(HEAD, [12.0, 0.0, 1.0]);
    puppet.assert_at(FOOT, [3.0, 2.5, 3.0]);
}
