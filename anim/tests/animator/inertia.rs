use rigwork_anim::glam::{Quat, Vec3};
use rigwork_anim::{Animator, LayerBlend, Rig, SimdPath};

use crate::crowd::assert_bounded;
use crate::puppet::*;

#[test]
fn an_inertial_switch_keeps_the_pose_and_its_speed_and_samples_one_clip() {
    for path in SimdPath::available() {
        let model = model();
        let mut puppet =
            Puppet { animator: Animator::new(&Rig::new(&model).with_path(path)), instance: model.instance() };
        puppet.animator.play("Slide").unwrap();
        puppet.step(1.0);
        puppet.animator.inertialize("Lift", 0.5).unwrap();
        assert_eq!(puppet.animator.samples().count(), 1);
        puppet.step(0.0).assert_at(PROP, [1.0, 0.0, 0.0]);
        puppet.step(0.001).assert_at(PROP, [1.001, 0.0, 0.0]);
        for _ in 0..5 {
            puppet.animator.inertialize("Lift", 0.5).unwrap();
            puppet.step(0.1);
        }
        puppet.assert_at(PROP, [0.0, 2.004, 0.0]);
    }
}

#[test]
fn rotations_and_morph_weights_on_a_layer_ease_out_and_go_back_to_rest() {
    let mut puppet = Puppet::playing("Grin");
    let layer = puppet.animator.add_layer(LayerBlend::Override, None).unwrap();
    puppet.animator.layer_mut(layer).unwrap().play("Bow").unwrap();
    puppet.step(0.5);
    puppet.animator.layer_mut(layer).unwrap().inertialize("Lean", 1.0).unwrap();
    puppet.step(0.002).assert_turned(SPINE, Quat::from_rotation_x(0.502));
    // This one interrupts the first.
    puppet.animator.inertialize("Slide", 1.0).unwrap();
    puppet.step(0.002).assert_turned(THIGH, Quat::from_rotation_x(0.504));
    puppet.assert_weights([0.504, 0.0, 0.0]);
    puppet.step(1.0).assert_turned(SPINE, Quat::from_rotation_z(0.8));
    puppet.assert_weights([0.0, 0.25, 0.0]);
    assert_eq!(puppet.local(THIGH).rotation, Quat::IDENTITY);
}

#[test]
fn bounds_hold_the_pose_of_the_clip_that_was_left() {
    let model = model();
    let mut crowd = Crowd::default();
    let id = crowd.add(&model, &Rig::new(&model), "Lean");
    crowd.advance(0.1);
    crowd.animator(id).inertialize("Bow", 1.0).unwrap();
    crowd.advance(0.0);
    crowd.draw(1.0);
    assert_near(crowd.drawn_at(id, PROP), Vec3::Z * 8.0);
    assert_bounded(&crowd, id);
}
