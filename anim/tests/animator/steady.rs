//! What a character remembers from frame to frame never outlasts a change.

use fastrand::Rng;
use rigwork_anim::glam::{Vec2, Vec3};
use rigwork_anim::{
    Animator, AnimatorError, AnimatorErrorKind, BlendSpace, LayerBlend, LayerId, LookAt, Rig, RootMotion, TwoBoneIk,
};
use rigwork_scene::InstanceId;

use crate::puppet::{Crowd, FOOT, HEAD, HIPS, PROP, ROOT, model, model_with};
use crate::random_calls::{cycle, instant_call, smooth_call};

/// The calls that leave a steady character steady, and their near relations that do not.
fn aiming_call(rng: &mut Rng, animator: &mut Animator) -> Result<(), AnimatorError> {
    let target = Vec3::new(rng.f32(), rng.f32(), rng.f32());
    let weight = [0.0, 0.5, 1.0][rng.usize(..3)];
    match rng.u8(..7) {
        0 => animator.set_two_bone_ik(TwoBoneIk::new(FOOT, target).with_weight(weight)),
        1 => animator.set_two_bone_ik(TwoBoneIk::new(FOOT, target).keeping_tip_rotation()),
        2 => animator.set_look_at(LookAt::new([HEAD, PROP][rng.usize(..2)], target).with_weight(weight)),
        3 => animator.clear_ik([FOOT, HEAD, PROP][rng.usize(..3)]),
        4 => animator.set_blend_position("Space", target.truncate(), 0.0),
        5 => animator.layer_mut(LayerId::new(rng.usize(1..3)))?.set_weight(weight, 0.0),
        _ => animator.layer_mut(LayerId::new(rng.usize(1..3)))?.stop_all(0.0),
    }
}

/// A twin that is loaded from bytes knows nothing but its state.
#[test]
fn a_character_is_bounded_and_posed_as_a_twin_that_remembers_nothing() {
    for seed in 0..20 {
        let rng = &mut Rng::with_seed(seed);
        let model = model_with((0..5).map(|_| cycle(rng)).collect());
        let rig = Rig::new(&model);
        let mut crowd = Crowd::default();
        crowd.animators.set_storing_poses(false);
        let [id, twin] = [(); 2].map(|()| crowd.add(&model, &rig, "Animation 0"));
        let animator = crowd.animator(id);
        animator.add_blend_space("Space", &BlendSpace::plane([(0, Vec2::ZERO), (1, Vec2::X), (2, Vec2::Y)])).unwrap();
        for (blend, clip) in [(LayerBlend::Override, 3), (LayerBlend::Additive, 4)] {
            let layer = animator.add_layer(blend, None).unwrap();
            animator.layer_mut(layer).unwrap().start(clip, 0.5, 0.0).unwrap();
        }
        animator.set_root_motion(Some(RootMotion::new(HIPS))).unwrap();
        animator.write_pose(rig.nodes().transforms()).unwrap();

        for call in 0..150 {
            // Steps that outlast every fade let it become steady.
            for _ in 0..rng.usize(..3) {
                crowd.advance(0.3);
            }
            let change = [smooth_call, instant_call, aiming_call, aiming_call][rng.usize(..4)];
            let outcome = change(rng, crowd.animator(id));
            assert!(outcome.err().is_none_or(|error| error.kind() == AnimatorErrorKind::NotPlaying));

            let saved = crowd.animator(id).save();
            crowd.animator(twin).load(&saved).unwrap();
            match rng.bool() {
                true => crowd.animators.settle(&mut crowd.scene).unwrap(),
                false => crowd.advance(0.1),
            }
            crowd.draw(1.0);
            let context = format!("call {call} of seed {seed}");
            assert_eq!(crowd.scene[id].animated_bounds(), crowd.scene[twin].animated_bounds(), "{context}");
            assert_eq!(crowd.drawn(id), crowd.drawn(twin), "{context}");
            assert_eq!(crowd.animator(id).save(), crowd.animator(twin).save(), "{context}");
        }
    }
}

/// It plays `clip`, has an idle layer, and has been left alone long enough to be steady.
fn steady_character(clip: &str) -> (Crowd, InstanceId) {
    let model = model();
    let mut crowd = Crowd::default();
    crowd.animators.set_storing_poses(false);
    let id = crowd.add(&model, &Rig::new(&model), clip);
    crowd.animator(id).add_layer(LayerBlend::Override, None).unwrap();
    crowd.advance(1.0);
    crowd.advance(1.0);
    (crowd, id)
}

#[test]
fn a_clip_that_starts_after_the_last_has_ended_brings_its_own_bounds() {
    let (mut crowd, id) = steady_character("Bow");
    let bowing = crowd.scene[id].animated_bounds();
    crowd.animator(id).stop_all(0.0).unwrap();
    crowd.advance(0.1);
    crowd.animator(id).crossfade("Lean", 0.0).unwrap();
    crowd.animators.settle(&mut crowd.scene).unwrap();

    let (leaning, other) = steady_character("Lean");
    assert_ne!(leaning.scene[other].animated_bounds(), bowing);
    assert_eq!(crowd.scene[id].animated_bounds(), leaning.scene[other].animated_bounds());
}

#[test]
fn a_goal_that_gains_weight_widens_the_bounds() {
    // No clip turns the root, so the bounds do not allow for that until a goal does.
    let look = |weight| LookAt::new(ROOT, Vec3::NEG_Y).with_weight(weight);
    let (mut crowd, id) = steady_character("Bow");
    crowd.animator(id).set_look_at(look(0.0)).unwrap();
    crowd.advance(0.1);
    let before = crowd.scene[id].animated_bounds().unwrap();
    crowd.animator(id).set_look_at(look(1.0)).unwrap();
    crowd.advance(0.1);
    assert!(crowd.scene[id].animated_bounds().unwrap().radius > before.radius);
}
