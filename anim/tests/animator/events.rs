use rigwork_anim::{Animator, EventKind, LayerBlend, LoopMode};

use crate::puppet::*;

/// Slide, with `a` at its start, `b` at 0.5, `c` at 1.5 and `d` at its end.
fn marked(mode: LoopMode, speed: f32) -> Animator {
    let mut animator = Puppet::playing("Slide").animator;
    for (time, name) in [(1.5, "c"), (0.0, "a"), (2.0, "d"), (0.5, "b")] {
        animator.add_marker("Slide", time, name).unwrap();
    }
    animator.set_loop_mode("Slide", mode).unwrap();
    animator.set_speed(speed).unwrap();
    animator
}

/// The markers' names, with `|` for a loop and `.` for an end.
pub fn fired(animator: &mut Animator, seconds: f32) -> String {
    animator.advance(seconds).unwrap();
    let spell = |kind| match kind {
        EventKind::Marker(name) => name,
        EventKind::Loop => "|",
        _ => ".",
    };
    animator.events().map(|event| spell(event.kind)).collect()
}

#[test]
fn each_passing_fires_once_whatever_the_steps() {
    let cases = [
        (LoopMode::Once, 1.0, "abcd."),
        (LoopMode::Once, -1.0, "dcba."),
        (LoopMode::Loop, 1.0, "abcd|abcd|abcd|ab"),
        (LoopMode::Loop, -1.0, "dcba|dcba|dcba|dc"),
        (LoopMode::PingPong, 1.0, "abcd|cba|bcd|c"),
        (LoopMode::PingPong, -1.0, "dcba|bcd|cba|b"),
    ];
    for (mode, speed, expected) in cases {
        // Some of these steps land exactly on markers and ends, and some never do.
        for steps in [1, 2, 3, 7, 14, 28, 421] {
            let mut animator = marked(mode, speed);
            let all: String = (0..steps).map(|_| fired(&mut animator, 7.0 / steps as f32)).collect();
            assert_eq!(all, expected, "{mode:?} at speed {speed} in {steps} steps");
        }
    }
}

#[test]
fn standing_or_turning_on_a_marker_does_not_fire_it_again() {
    let mut animator = marked(LoopMode::Loop, 1.0);
    assert_eq!(fired(&mut animator, 0.0), "");
    assert_eq!(fired(&mut animator, 0.5), "ab");
    assert_eq!(fired(&mut animator, 0.0), "");
    animator.set_speed(-1.0).unwrap();
    assert_eq!(fired(&mut animator, 0.25), "");
}

#[test]
fn a_seek_skips_markers_and_keeps_the_last_events() {
    let mut animator = marked(LoopMode::Once, 1.0);
    animator.advance(0.25).unwrap();
    animator.seek("Slide", 1.5).unwrap();
    assert_eq!(animator.events().count(), 1);
    assert_eq!(fired(&mut animator, 0.25), "c");
}

#[test]
fn a_clip_fires_only_while_it_has_weight() {
    let mut animator = marked(LoopMode::Loop, 1.0);
    animator.stop_all(1.0).unwrap();
    assert_eq!(fired(&mut animator, 10.0), "ab");
    assert!(animator.events().all(|event| event.weight == 0.5));
    assert_eq!(fired(&mut animator, 10.0), "");
}

#[test]
fn a_single_pose_ends_once_and_never_loops() {
    let mut animator = Puppet::playing("Lean").animator;
    assert_eq!(fired(&mut animator, 1.0), "");
    animator.set_loop_mode("Lean", LoopMode::Once).unwrap();
    assert_eq!([fired(&mut animator, 1.0), fired(&mut animator, 1.0)], [".", ""]);
    assert!(animator.add_marker("Lean", 0.1, "late").is_err());
}

#[test]
fn an_event_names_its_clip_and_layer() {
    let mut animator = Puppet::new().animator;
    let layer = animator.add_layer(LayerBlend::Override, None).unwrap();
    animator.layer_mut(layer).unwrap().play("Lift").unwrap();
    animator.advance(1000.5).unwrap();
    assert_eq!(animator.events().filter(|event| event.layer == layer && event.clip.index() == 1).count(), 1000);
}
