use rigwork_anim::glam::{Quat, Vec3};
use rigwork_anim::{AnimatorErrorKind, Mat3x4, MorphTarget, Transform, TwoBoneIk};
use rigwork_scene::{MaterialId, Mesh, Node, NodePart};

use crate::puppet::*;

#[test]
fn an_edit_to_what_is_not_driven_becomes_the_rest_pose() {
    let mut puppet = Puppet::playing("Bow");
    puppet.step(0.1);
    *puppet.instance.nodes_mut().transform_mut(PROP).unwrap() = Transform::from_translation(Vec3::X * 4.0);
    puppet.instance.nodes_mut().morph_weights_mut()[1] = 0.75;
    puppet.step(0.1).assert_at(PROP, [4.0, 0.0, 0.0]);

    puppet.animator.crossfade("Lean", 1.0).unwrap();
    puppet.step(0.25).assert_at(PROP, [3.0, 0.0, 2.0]);
    puppet.animator.play("Grin").unwrap();
    puppet.animator.stop_all(1.0).unwrap();
    puppet.step(0.5).assert_weights([0.25, 0.375, 0.0]);
    puppet.step(0.5).assert_weights([0.0, 0.75, 0.0]);
    puppet.assert_at(PROP, [4.0, 0.0, 0.0]);
}

#[test]
fn a_clip_writes_over_what_it_drives_and_nothing_else() {
    let mut puppet = Puppet::playing("Slide");
    puppet.step(0.5);
    let edit = Transform { translation: Vec3::ONE, rotation: Quat::IDENTITY, scale: Vec3::splat(2.0) };
    *puppet.instance.nodes_mut().transform_mut(PROP).unwrap() = edit;
    assert_eq!(puppet.step(0.5).local(PROP), Transform { translation: Vec3::X, ..edit });
}

#[test]
fn a_matrix_wins_until_it_is_cleared() {
    let mut puppet = Puppet::playing("Slide");
    puppet.instance.nodes_mut().set_matrix(PROP, Some(Mat3x4::from_translation(Vec3::Y))).unwrap();
    puppet.step(0.5).assert_at(PROP, [0.0, 1.0, 0.0]);
    assert_near(puppet.animator.local_transform(PROP, &puppet.instance).unwrap().translation, Vec3::Y);
    puppet.instance.nodes_mut().set_matrix(PROP, None).unwrap();
    puppet.step(0.5).assert_at(PROP, [1.0, 0.0, 0.0]);
}

#[test]
fn nodes_are_added_moved_and_removed_in_mid_fade() {
    let mut puppet = Puppet::playing("Slide");
    puppet.animator.crossfade("Lean", 1.0).unwrap();
    puppet.step(0.25);
    let mut nodes = puppet.instance.nodes_mut();
    let flag =
        nodes.add(Node::new("Flag").with_parent(PROP).with_transform(Transform::from_translation(Vec3::Y))).unwrap();
    nodes.set_parent(PROP, Some(HIPS)).unwrap();
    nodes.remove(SPINE).unwrap();
    drop(nodes);
    puppet.step(0.25).assert_at(flag, [0.25, 2.0, 4.0]);
    assert_near(puppet.animator.model_transform("Flag", &puppet.instance).unwrap().translation(), [0.25, 2.0, 4.0]);
    assert_eq!(
        puppet.animator.model_transform(HEAD, &puppet.instance).unwrap_err().kind(),
        AnimatorErrorKind::NotFound
    );
}

#[test]
fn morph_weights_are_followed_when_a_new_part_moves_them() {
    let mut model = model();
    let mut geometry = model.assets().meshes()[HEAD.index()].geometry().unwrap().clone();
    geometry.morph_targets.push(MorphTarget::new("Frown", vec![[1.0; 3]; 3]));
    let mesh = model.add_mesh(Mesh::new(geometry).unwrap());
    let mut puppet = Puppet::of(&model);
    puppet.animator.play("Grin").unwrap();
    puppet.step(0.25);
    puppet.instance.nodes_mut().add_part(HEAD, NodePart::new(mesh, MaterialId::new(0))).unwrap();
    assert_eq!(puppet.step(0.25).instance.nodes().get(HEAD).unwrap().morph_weights(), [0.5, 0.0, 0.0]);
}

#[test]
fn a_broken_limb_is_an_error_and_the_rest_is_posed() {
    let mut puppet = Puppet::playing("Slide");
    puppet.animator.set_two_bone_ik(TwoBoneIk::new(FOOT, Vec3::ZERO)).unwrap();
    puppet.instance.nodes_mut().set_parent(SHIN, None).unwrap();
    assert_eq!(puppet.animator.update(0.5, &mut puppet.instance).unwrap_err().kind(), AnimatorErrorKind::Invalid);
    puppet.assert_at(PROP, [0.5, 0.0, 0.0]);
}

#[test]
fn an_instance_older_than_the_rig_is_posed() {
    let mut model = model();
    let instance = model.instance();
    model.nodes_mut().add(Node::new("Late")).unwrap();
    let mut puppet = Puppet { instance, ..Puppet::of(&model) };
    puppet.animator.play("Slide").unwrap();
    puppet.step(0.5).assert_at(PROP, [0.5, 0.0, 0.0]);
}

#[test]
fn two_animators_take_turns_on_one_instance() {
    let mut upper = Puppet::playing("Lean");
    let mut lower = rigwork_anim::Animator::new(upper.animator.rig());
    lower.override_translation(FOOT, Vec3::ZERO, 1.0).unwrap();
    for (keeps_playing, head, prop) in [(true, 0.8_f32.cos() * 0.5 + 1.5, 8.0), (false, 2.0, 0.0)] {
        if !keeps_playing {
            upper.animator.stop_all(0.0).unwrap();
        }
        upper.step(0.1);
        lower.update(0.1, &mut upper.instance).unwrap();
        assert!((upper.world(HEAD).translation().y - head).abs() < 1e-4);
        upper.assert_at(PROP, [0.0, 0.0, prop]);
        upper.assert_at(FOOT, [0.2, 0.5, 0.0]);
    }
}
