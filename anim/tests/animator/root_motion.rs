use rigwork_anim::glam::{Quat, Vec2, Vec3};
use rigwork_anim::{BlendSpace, LoopMode, RootMotion, Transform};
use rigwork_scene::{Channel, Clip, Interpolation, Property};

use crate::puppet::*;

fn travelling(clip: &str, root_motion: RootMotion) -> Puppet {
    let mut puppet = Puppet::playing(clip);
    puppet.animator.set_root_motion(Some(root_motion.moving_instance())).unwrap();
    puppet
}

fn walk(puppet: &mut Puppet, seconds: f32, steps: u32) -> Vec3 {
    for _ in 0..steps {
        puppet.step(seconds / steps as f32);
    }
    puppet.instance.placement().translation()
}

#[test]
fn the_motion_leaves_the_pose_and_is_handed_over() {
    let mut puppet = Puppet::playing("March");
    puppet.animator.set_root_motion(Some(RootMotion::new(HIPS))).unwrap();
    puppet.step(0.25).assert_at(HIPS, [0.0, 1.25, 0.0]);
    assert_near(puppet.animator.root_motion().translation, [0.0, 0.0, 0.5]);
    puppet.animator.set_root_motion(Some(RootMotion::new(HIPS).with_vertical())).unwrap();
    puppet.animator.seek("March", 0.5).unwrap();
    puppet.step(0.25).assert_at(HIPS, [0.0, 1.0, 0.0]);
    assert_near(puppet.animator.root_motion().translation, [0.0, -0.25, 0.5]);
    puppet.animator.set_root_motion(None).unwrap();
    puppet.step(0.0).assert_at(HIPS, [0.0, 1.25, 1.5]);
}

#[test]
fn the_distance_is_right_across_ends_whatever_the_steps() {
    let cases = [
        (LoopMode::Loop, 1.0, 6.5),
        (LoopMode::Loop, -1.0, -6.5),
        (LoopMode::Once, 1.0, 2.0),
        (LoopMode::PingPong, 1.0, 1.5),
    ];
    for (mode, speed, distance) in cases {
        for steps in [1, 13, 50] {
            let mut puppet = travelling("March", RootMotion::new(HIPS));
            puppet.animator.set_loop_mode("March", mode).unwrap();
            puppet.animator.set_speed(speed).unwrap();
            assert_near(walk(&mut puppet, 3.25, steps), [0.0, 0.0, distance]);
        }
    }
}

#[test]
fn each_step_moves_as_far_as_the_bone_would_have_across_any_number_of_keys_and_jumps() {
    let times = [0.1, 0.2, 0.25, 0.3, 0.6, 1.0];
    let keys = [0.0, 0.5, 0.4, 1.5, 1.5, 3.0].map(|ahead| [0.3 * ahead * ahead, 1.0, ahead]);
    for interpolation in [Interpolation::Linear, Interpolation::Step] {
        let travel = Channel::new(HIPS, Property::Translation, interpolation, times, keys.as_flattened());
        let model = model_with(vec![Clip::new("Lurch", vec![travel])]);
        for (steps, speed) in [(4, 1.0), (15, 1.0), (20, 1.0), (128, 1.0), (15, -1.0)] {
            let [mut plain, mut held] = [(); 2].map(|()| Puppet::of(&model));
            held.animator.set_root_motion(Some(RootMotion::new(HIPS))).unwrap();
            for puppet in [&mut plain, &mut held] {
                puppet.animator.set_loop_mode("Lurch", LoopMode::Once).unwrap();
                puppet.animator.set_speed(speed).unwrap();
                puppet.animator.play("Lurch").unwrap();
            }
            let mut before = plain.step(0.0).local(HIPS).translation;
            for _ in 0..steps {
                let now = plain.step(1.0 / steps as f32).local(HIPS).translation;
                assert_near(held.step(1.0 / steps as f32).animator.root_motion().translation, now - before);
                before = now;
            }
        }
    }
}

#[test]
fn a_fade_eases_the_speed() {
    for steps in [1, 3, 40] {
        let mut puppet = travelling("Lean", RootMotion::new(HIPS));
        puppet.animator.crossfade("March", 0.5).unwrap();
        assert_near(walk(&mut puppet, 2.0, steps), [0.0, 0.0, 0.5 + 3.0]);
        puppet.animator.crossfade("Lean", 1.5).unwrap();
        assert_near(walk(&mut puppet, 2.0, steps), [0.0, 0.0, 3.5 + 1.5]);
    }
}

#[test]
fn a_clip_for_other_bones_does_not_slow_it() {
    let mut puppet = travelling("March", RootMotion::new(HIPS));
    puppet.animator.start("Grin", 1.0, 0.0).unwrap();
    assert_near(walk(&mut puppet, 2.5, 3), [0.0, 0.0, 5.0]);
}

#[test]
fn turning_clips_go_round_a_square() {
    for steps in [1, 7, 64] {
        let mut puppet = travelling("Corner", RootMotion::new(HIPS).with_turning());
        assert_near(walk(&mut puppet, 2.5, steps), [1.0, 0.0, 0.5]);
        puppet.assert_turned(HIPS, Quat::IDENTITY);
        assert_near(walk(&mut puppet, 1.5, steps), [0.0; 3]);
    }
}

#[test]
fn a_blend_space_moves_at_the_blended_speed() {
    let mut puppet = travelling("Lean", RootMotion::new(HIPS));
    let space = puppet.animator.add_blend_space("Go", &BlendSpace::line([("Bow", 0.0), ("March", 2.0)])).unwrap();
    puppet.animator.set_blend_position(space, Vec2::X * 0.5, 0.0).unwrap();
    puppet.animator.play(space).unwrap();
    assert_near(walk(&mut puppet, 3.0, 4), [0.0, 0.0, 1.5]);
}

#[test]
fn placement_and_pose_together_give_the_clip_under_any_armature() {
    let stagger = vec![
        slide(HIPS, 1.0, &[[1.0, 2.0, 3.0], [4.0, -1.0, 2.0]]),
        turn(HIPS, 1.0, Vec3::new(0.0, 0.6, 0.8), &[0.3, 1.7]),
    ];
    let mut model = model_with(vec![Clip::new("Stagger", stagger)]);
    let armature =
        Transform { translation: Vec3::X, rotation: Quat::from_rotation_x(-1.2), scale: Vec3::new(-0.5, 0.5, 0.5) };
    *model.nodes_mut().transform_mut(ROOT).unwrap() = armature;
    let [mut plain, mut moved] = [(); 2].map(|()| Puppet::of(&model));
    moved.animator.set_root_motion(Some(RootMotion::new(HIPS).with_turning().moving_instance())).unwrap();
    for puppet in [&mut plain, &mut moved] {
        puppet.animator.play(0).unwrap();
        walk(puppet, 0.9, 3);
    }
    assert!(moved.world(FOOT).abs_diff_eq(&plain.world(FOOT), 1e-4));
    assert!(moved.instance.placement().translation().length() > 0.5);
}

#[test]
fn a_roll_keeps_its_heading_and_a_turn_made_meanwhile() {
    for turned in [0.0, 1.0] {
        // Head over heels, about an axis that leans by ten degrees.
        let key = |key: usize| {
            let phase = key as f32 / 24.0;
            let roll = Quat::from_axis_angle(Vec3::new(0.985, 0.174, 0.0).normalize(), phase * std::f32::consts::TAU);
            (Quat::from_rotation_y(turned * phase) * roll).to_array()
        };
        let roll = channel(HIPS, Property::Rotation, 1.0, &std::array::from_fn::<_, 25, _>(key));
        let model = model_with(vec![Clip::new("Roll", vec![roll])]);
        let [mut plain, mut moved] = [(); 2].map(|()| Puppet::of(&model));
        moved.animator.set_root_motion(Some(RootMotion::new(HIPS).with_turning().moving_instance())).unwrap();
        for puppet in [&mut plain, &mut moved] {
            puppet.animator.set_loop_mode("Roll", LoopMode::Once).unwrap();
            puppet.animator.play("Roll").unwrap();
        }
        for frame in 1..=50 {
            assert!(moved.step(0.02).world(FOOT).abs_diff_eq(&plain.step(0.02).world(FOOT), 1e-3), "frame {frame}");
            let ahead = moved.instance.placement().transform_vector(Vec3::Z);
            let stray = ahead.x.atan2(ahead.z) - turned * frame as f32 / 50.0;
            assert!(stray.abs() < if frame < 50 { 0.15 } else { 1e-3 }, "frame {frame} strays by {stray}");
        }
    }
}
