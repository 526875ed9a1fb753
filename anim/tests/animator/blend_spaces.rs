use rigwork_anim::glam::Vec2;
use rigwork_anim::{BlendSpace, EventKind};

use crate::events::fired;
use crate::puppet::*;

fn on_a_line() -> Puppet {
    let mut puppet = Puppet::new();
    puppet.animator.add_blend_space("Move", &BlendSpace::line([("Lift", 3.0), ("Lean", 0.0), ("Slide", 1.0)])).unwrap();
    puppet.animator.play("Move").unwrap();
    puppet
}

#[test]
fn neighbours_on_a_line_blend_in_phase() {
    let mut puppet = on_a_line();
    puppet.animator.set_blend_position("Move", Vec2::new(2.5, 9.0), 0.0).unwrap();
    // A quarter of two seconds and three quarters of one make a cycle of 1.25, so this is a phase of 0.4.
    assert_eq!(puppet.animator.clip("Move").unwrap().duration(), 1.25);
    puppet.step(0.5).assert_at(PROP, [0.8 * 0.25, 1.6 * 0.75, 0.0]);
    puppet.step(1.25).assert_at(PROP, [0.8 * 0.25, 1.6 * 0.75, 0.0]);
    for (x, expected) in [(100.0, [0.0, 1.6, 0.0]), (1.0, [0.8, 0.0, 0.0]), (-5.0, [0.0, 0.0, 8.0])] {
        puppet.animator.set_blend_position("Move", Vec2::X * x, 0.0).unwrap();
        puppet.step(0.0).assert_at(PROP, expected);
    }
}

#[test]
fn the_position_glides() {
    let mut puppet = on_a_line();
    puppet.animator.set_blend_position("Move", Vec2::X, 1.0).unwrap();
    assert_eq!(puppet.step(0.25).animator.clip("Move").unwrap().blend_position(), Some(Vec2::new(2.5, 0.0)));
}

#[test]
fn a_plane_gives_each_clip_its_point_and_shares_between() {
    let mut puppet = Puppet::new();
    let corners = [("Slide", Vec2::ZERO), ("Lift", Vec2::X), ("Lean", Vec2::Y), ("Bow", Vec2::ONE)];
    let space = puppet.animator.add_blend_space("Strafe", &BlendSpace::plane(corners)).unwrap();
    puppet.animator.play(space).unwrap();
    puppet.animator.seek(space, 0.5).unwrap();
    let cases = [([1.0, 0.0], [0.0, 2.0, 0.0]), ([0.5, 0.0], [0.5, 1.0, 0.0]), ([0.5, 0.5], [0.25, 0.5, 2.0])];
    for (position, expected) in cases {
        puppet.animator.set_blend_position(space, position.into(), 0.0).unwrap();
        puppet.step(0.0).assert_at(PROP, expected);
    }
}

#[test]
fn it_fires_its_own_markers_and_its_heaviest_clips() {
    let mut animator = on_a_line().animator;
    for (clip, time, name) in [("Move", 0.25, "m"), ("Slide", 1.0, "s"), ("Lift", 0.5, "l")] {
        animator.add_marker(clip, time, name).unwrap();
    }
    animator.set_blend_position("Move", Vec2::X * 1.5, 0.0).unwrap();
    assert_eq!(fired(&mut animator, 1.75 * 1.6), "ms|ms");
}

#[test]
fn a_malformed_space_is_refused() {
    let mut animator = on_a_line().animator;
    for clips in [&[][..], &[("Lift", 1.0), ("Slide", 1.0)], &[("Move", 0.0)], &[("Lift", f32::NAN)]] {
        assert!(animator.add_blend_space("Bad", &BlendSpace::line(clips.iter().copied())).is_err(), "{clips:?}");
    }
    assert!(animator.set_blend_position("Lift", Vec2::ZERO, 0.0).is_err());
}

#[test]
fn each_cycle_has_one_step_while_the_lead_wavers_between_two_clips() {
    for speed in [1.0, -1.0] {
        let rng = &mut fastrand::Rng::with_seed(3);
        let mut animator = Puppet::new().animator;
        let space = animator.add_blend_space("Go", &BlendSpace::line([("Slide", 0.0), ("Lift", 1.0)])).unwrap();
        animator.add_marker("Slide", 0.30 * 2.0, "step").unwrap();
        animator.add_marker("Lift", 0.35, "step").unwrap();
        animator.add_marker("Lift", 0.1, "pant").unwrap();
        animator.set_speed(speed).unwrap();
        animator.play(space).unwrap();
        let [mut cycles, mut steps, mut pants] = [0; 3];
        while cycles < 107 {
            animator.set_blend_position(space, Vec2::X * (0.45 + rng.f32() * 0.1), 0.0).unwrap();
            animator.advance(1.0 / 60.0).unwrap();
            for event in animator.events() {
                match event.kind {
                    EventKind::Marker("step") => steps += 1,
                    EventKind::Marker(_) => pants += 1,
                    _ => {
                        assert_eq!(std::mem::take(&mut steps), 1, "cycle {cycles} at a speed of {speed}");
                        cycles += 1;
                    }
                }
            }
        }
        assert!((30..80).contains(&pants), "both clips must have led: {pants}");
    }
}
