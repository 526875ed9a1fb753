use rigwork_anim::glam::{Quat, Vec3};
use rigwork_anim::{BoneMask, LayerBlend, LayerId};
use rigwork_scene::{Clip, Property};

use crate::puppet::*;

fn add(puppet: &mut Puppet, blend: LayerBlend, mask: Option<&BoneMask>, clip: &str) -> LayerId {
    let layer = puppet.animator.add_layer(blend, mask).unwrap();
    puppet.animator.layer_mut(layer).unwrap().play(clip).unwrap();
    layer
}

#[test]
fn an_override_reaches_only_masked_bones_that_it_has_tracks_for() {
    let mut puppet = Puppet::playing("Lean");
    let mask = BoneMask::new(puppet.animator.rig()).with_branch("Hips", 1.0).unwrap().with_branch(THIGH, 0.0).unwrap();
    add(&mut puppet, LayerBlend::Override, Some(&mask.with_bone(PROP, 1.0).unwrap()), "Bow");
    puppet.step(0.5).assert_turned(SPINE, Quat::from_rotation_x(0.5));
    puppet.assert_turned(THIGH, Quat::IDENTITY);
    puppet.assert_at(PROP, [0.0, 0.0, 8.0]);
}

#[test]
fn the_weights_of_clip_layer_and_mask_multiply() {
    let mut puppet = Puppet::playing("Lean");
    let mask = BoneMask::new(puppet.animator.rig()).with_bone(PROP, 0.5).unwrap();
    let layer = add(&mut puppet, LayerBlend::Override, Some(&mask), "Slide");
    puppet.animator.layer_mut(layer).unwrap().set_weight(0.0, 2.0).unwrap();
    puppet.animator.layer_mut(layer).unwrap().stop_all(2.0).unwrap();
    puppet.step(1.0).assert_at(PROP, [0.125, 0.0, 7.0]);
    puppet.step(1.0).assert_at(PROP, [0.0, 0.0, 8.0]);
}

#[test]
fn a_crossfade_within_a_layer_hides_the_pose_below() {
    let mut puppet = Puppet::playing("Lean");
    let layer = add(&mut puppet, LayerBlend::Override, None, "Slide");
    puppet.animator.layer_mut(layer).unwrap().crossfade("Lift", 1.0).unwrap();
    puppet.step(0.5).assert_at(PROP, [0.25, 1.0, 0.0]);
}

#[test]
fn an_additive_layer_adds_the_difference_from_its_reference() {
    let pulse = vec![
        slide(PROP, 1.0, &[[1.0, 0.0, 0.0], [3.0, 0.0, 0.0]]),
        turn(PROP, 1.0, Vec3::X, &[0.2, 1.0]),
        channel(PROP, Property::Scale, 1.0, &[[2.0; 3], [6.0; 3]]),
        channel(PROP, Property::MorphWeights, 1.0, &[[0.2], [0.6]]),
    ];
    let stand = vec![slide(PROP, 0.0, &[[0.0, 5.0, 0.0]]), turn(PROP, 0.0, Vec3::Z, &[0.8])];
    let model = model_with(vec![Clip::new("Stand", stand), Clip::new("Pulse", pulse)]);
    // Half way, the clip is at 2, 0.6, 4 and 0.4, and the layer adds half of the difference.
    let cases = [(LayerBlend::Additive, 0.5, 0.2, 1.5, 0.1), (LayerBlend::AdditiveFromRest, 1.0, 0.3, 2.5, 0.2)];
    for (blend, x, angle, scale, smile) in cases {
        let mut puppet = Puppet::of(&model);
        puppet.animator.play("Stand").unwrap();
        let layer = add(&mut puppet, blend, None, "Pulse");
        puppet.animator.layer_mut(layer).unwrap().set_weight(0.5, 0.0).unwrap();
        puppet.step(0.5).assert_at(PROP, [x, 5.0, 0.0]);
        puppet.assert_turned(PROP, Quat::from_rotation_z(0.8) * Quat::from_rotation_x(angle));
        assert_near(puppet.local(PROP).scale, [scale; 3]);
        puppet.assert_weights([0.0, 0.25, smile]);
    }
}

#[test]
fn morph_weights_follow_the_mask_of_their_node() {
    let mut puppet = Puppet::new();
    let mask = BoneMask::new(puppet.animator.rig()).with_bone(HEAD, 0.5).unwrap();
    add(&mut puppet, LayerBlend::Override, Some(&mask), "Grin");
    puppet.step(0.5).assert_weights([0.25, 0.125, 0.0]);
}

#[test]
fn a_foreign_mask_or_layer_is_refused() {
    let mut animator = Puppet::new().animator;
    assert!(animator.add_layer(LayerBlend::Override, Some(&BoneMask::new(Puppet::new().animator.rig()))).is_err());
    assert!(animator.layer_mut(LayerId::new(1)).is_err());
    assert!(animator.layer_mut(LayerId::BASE).unwrap().set_weight(0.5, 0.0).is_err());
}
