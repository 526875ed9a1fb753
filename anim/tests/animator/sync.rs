//! Sync markers, loop ranges and one-shots.

use rigwork_anim::glam::{Vec2, Vec3};
use rigwork_anim::{Animator, AnimatorErrorKind, BlendSpace, LayerBlend, LayerId, LoopMode, Rig, RootMotion};

use crate::puppet::*;

/// Slide takes 2 s and Lift 1 s. They start on different feet, and both limp.
fn with_footfalls() -> Puppet {
    let mut puppet = Puppet::new();
    puppet.animator.set_sync_markers("Slide", &[(0.2, "left"), (1.4, "right")]).unwrap();
    puppet.animator.set_sync_markers("Lift", &[(0.1, "right"), (0.7, "left")]).unwrap();
    puppet
}

fn blend(animator: &mut Animator, clips: [&str; 2], x: f32) {
    animator.add_blend_space("Go", &BlendSpace::line(clips.into_iter().zip([0.0, 1.0]))).unwrap();
    animator.set_blend_position("Go", Vec2::X * x, 0.0).unwrap();
    animator.play("Go").unwrap();
}

#[track_caller]
fn assert_times(puppet: &Puppet, expected: &[f32]) {
    let times: Vec<_> = puppet.animator.samples().map(|sample| sample.time).collect();
    assert!(
        times.len() == expected.len() && times.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.005),
        "{times:?}"
    );
}

#[test]
fn the_clips_of_a_blend_space_reach_their_footfalls_together() {
    let mut puppet = with_footfalls();
    blend(&mut puppet.animator, ["Slide", "Lift"], 0.5);
    assert_times(puppet.step(0.0), &[0.2, 0.7]);
    // From left to right takes the mean of 1.2 s and 0.4 s, and back that of 0.8 s and 0.6 s.
    assert_times(puppet.step(0.8), &[1.4, 0.1]);
    assert_times(puppet.step(0.35), &[1.8, 0.4]);
    assert_times(puppet.step(0.35 + 3.0 + 0.4), &[0.8, 0.9]);
}

#[test]
fn each_footfall_fires_once_while_the_position_moves() {
    for speed in [1.0, -1.0] {
        let mut puppet = with_footfalls();
        blend(&mut puppet.animator, ["Slide", "Lift"], 0.0);
        puppet.animator.set_speed(speed).unwrap();
        let mut steps = Vec::new();
        for frame in 0..600 {
            puppet.animator.set_blend_position("Go", Vec2::X * (frame % 7) as f32 / 6.0, 0.0).unwrap();
            steps.extend(event_names(&puppet.step(0.037).animator).into_iter().filter(|name| name != "Loop"));
        }
        assert!(steps.len() > 25 && steps.windows(2).all(|pair| pair[0] != pair[1]), "{steps:?}");
    }
}

#[test]
fn a_clip_of_one_cycle_plays_twice_beside_one_of_two_and_keeps_its_travel() {
    let mut puppet = Puppet::new();
    blend(&mut puppet.animator, ["Slide", "March"], 1.0);
    puppet.animator.set_sync_markers("Slide", &[(0.0, "l"), (0.5, "r"), (1.0, "l"), (1.5, "r")]).unwrap();
    puppet.animator.set_sync_markers("March", &[(0.25, "r"), (0.5, "l")]).unwrap();
    puppet.animator.set_root_motion(Some(RootMotion::new(HIPS))).unwrap();
    assert_eq!(puppet.animator.clip("Go").unwrap().duration(), 2.0);
    for seconds in [0.3, 0.4, 1.1, 0.7, 5.3] {
        assert_near(puppet.step(seconds).animator.root_motion().translation, Vec3::Z * 2.0 * seconds);
    }
    let message = puppet.animator.set_sync_markers("March", &[(0.1, "hop")]).unwrap_err().to_string();
    assert!(message.starts_with(r#""March" and "Slide" share a blend space"#), "{message}");
}

#[test]
fn a_crossfade_in_step_starts_on_the_same_foot_and_stays_there() {
    let mut puppet = with_footfalls();
    puppet.animator.play("Slide").unwrap();
    puppet.step(0.5);
    puppet.animator.crossfade_in_step("Lift", 1.0).unwrap();
    assert_times(puppet.step(0.001), &[0.5, 0.8]);
    let landed = (0..900).any(|_| event_names(&puppet.step(0.001).animator).contains(&"right".into()));
    assert!(landed);
    assert_times(&puppet, &[1.4, 0.1]);

    let mut unmarked = Puppet::playing("Slide");
    unmarked.step(0.5);
    unmarked.animator.crossfade_in_step("Lift", 0.0).unwrap();
    assert_times(&unmarked, &[0.25]);
}

#[test]
fn a_clip_plays_into_its_loop_range_and_out_of_it() {
    let mut puppet = Puppet::playing("March");
    puppet.animator.set_root_motion(Some(RootMotion::new(HIPS))).unwrap();
    puppet.animator.set_loop_range("March", Some(0.5..0.75)).unwrap();
    for (time, name) in [(0.25, "in"), (0.625, "loop"), (0.875, "out")] {
        puppet.animator.add_marker("March", time, name).unwrap();
    }
    assert_times(puppet.step(1.05), &[0.55]);
    assert_eq!(event_names(&puppet.animator), ["in", "loop", "Loop", "loop", "Loop"]);
    assert_near(puppet.animator.root_motion().translation, Vec3::Z * 2.1);
    puppet.animator.set_speed(-1.0).unwrap();
    assert_times(puppet.step(0.1), &[0.7]);
    puppet.animator.set_speed(1.0).unwrap();
    puppet.animator.set_loop_mode("March", LoopMode::Once).unwrap();
    assert_eq!(event_names(&puppet.step(1.0).animator), ["out", "End"]);
    assert!(puppet.animator.set_loop_range("March", Some(0.5..1.5)).is_err());
}

#[test]
fn a_one_shot_fades_out_by_itself_whatever_the_step() {
    for steps in [1, 7] {
        let mut puppet = Puppet::playing("Lean");
        let layer = puppet.animator.add_layer(LayerBlend::Override, None).unwrap();
        puppet.animator.layer_mut(layer).unwrap().play_once("Slide", 0.1, 0.5).unwrap();
        for _ in 0..steps {
            puppet.step(1.75 / steps as f32);
        }
        puppet.assert_at(PROP, [0.875, 0.0, 4.0]);
        puppet.step(0.5).assert_at(PROP, [0.0, 0.0, 8.0]);
        assert_eq!(event_names(&puppet.animator), ["End"]);
        puppet.animator.layer_mut(layer).unwrap().play("Slide").unwrap();
        puppet.step(1.9).assert_at(PROP, [1.9, 0.0, 0.0]);
        assert!(puppet.animator.layer_mut(LayerId::BASE).unwrap().play_once("Slide", 0.0, 0.0).is_err());
    }
}

#[test]
fn each_layer_seeks_alone() {
    let mut puppet = Puppet::playing("Slide");
    let id = puppet.animator.add_layer(LayerBlend::Additive, None).unwrap();
    let mut layer = puppet.animator.layer_mut(id).unwrap();
    assert_eq!(layer.seek("Slide", 1.0).unwrap_err().kind(), AnimatorErrorKind::NotPlaying);
    layer.play("Slide").unwrap();
    layer.seek("Slide", 1.0).unwrap();
    assert_eq!(layer.time("Slide").unwrap(), 1.0);
    puppet.step(0.25).assert_at(PROP, [1.5, 0.0, 0.0]);
}

#[test]
fn animators_that_are_set_up_alike_share_their_markers_and_blend_spaces() {
    let rig = Rig::new(&model());
    let set_up = |marker_count: usize| {
        let mut animator = Animator::new(&rig);
        blend(&mut animator, ["Slide", "Lift"], 0.5);
        for index in 0..marker_count {
            animator.add_marker("Lift", index as f32 / 50.0, "a long name for a footfall").unwrap();
        }
        animator
    };
    let mut kept = Vec::with_capacity(4);
    let mut bytes = |marker_count| allocation_counter::measure(|| kept.push(set_up(marker_count))).bytes_current;
    let [_, plain, first, second] = [0, 0, 50, 50].map(&mut bytes);
    assert!(first > 2000 && second <= plain && plain < 500, "{plain}, {first} and {second} bytes");
}
