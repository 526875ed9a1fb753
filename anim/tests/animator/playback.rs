use rigwork_anim::glam::Quat;
use rigwork_anim::{Animator, AnimatorErrorKind, LayerBlend, LayerId, LoopMode, Rig};
use rigwork_scene::{Clip, ClipId};

use crate::puppet::*;

#[test]
fn each_loop_mode_gives_its_own_time() {
    let cases = [
        (LoopMode::Once, 1.0, [0.5, 2.0, 2.0]),
        (LoopMode::Loop, 1.0, [0.5, 0.75, 1.75]),
        (LoopMode::PingPong, 1.0, [0.5, 1.25, 1.75]),
        (LoopMode::Once, -1.0, [1.5, 0.0, 0.0]),
        (LoopMode::Loop, -1.0, [1.5, 1.25, 0.25]),
        (LoopMode::PingPong, -1.0, [1.5, 0.75, 0.25]),
    ];
    for (mode, speed, times) in cases {
        let mut puppet = Puppet::playing("Slide");
        puppet.animator.set_loop_mode("Slide", mode).unwrap();
        puppet.animator.set_speed(speed).unwrap();
        for (step, time) in [0.5, 2.25, 7.0].into_iter().zip(times) {
            puppet.step(step).assert_at(PROP, [time, 0.0, 0.0]);
        }
        assert_eq!(puppet.animator.clip("Slide").unwrap().is_finished(), mode == LoopMode::Once);
    }
}

#[test]
fn a_seek_is_clamped_and_the_end_does_not_wrap() {
    let mut puppet = Puppet::playing("Slide");
    for (asked, time) in [(2.0, 2.0), (9.0, 2.0), (-1.0, 0.0), (0.75, 0.75)] {
        puppet.animator.seek("Slide", asked).unwrap();
        puppet.step(0.0).assert_at(PROP, [time, 0.0, 0.0]);
    }
    assert_eq!(puppet.animator.seek("Lift", 0.0).unwrap_err().kind(), AnimatorErrorKind::NotPlaying);
}

#[test]
fn speeds_multiply_and_pauses_hold() {
    let mut puppet = Puppet::playing("Slide");
    puppet.animator.set_speed(2.0).unwrap();
    puppet.animator.set_clip_speed("Slide", 0.25).unwrap();
    puppet.step(1.0).assert_at(PROP, [0.5, 0.0, 0.0]);

    puppet.animator.stop("Slide", 1.0).unwrap();
    puppet.animator.set_paused(true);
    puppet.step(5.0).assert_at(PROP, [0.5, 0.0, 0.0]);

    puppet.animator.set_paused(false);
    puppet.animator.set_clip_paused("Slide", true).unwrap();
    puppet.step(0.5).assert_at(PROP, [0.25, 0.0, 0.0]);
}

#[test]
fn a_crossfade_is_linear_and_zero_switches_at_once() {
    let mut puppet = Puppet::playing("Slide");
    puppet.step(1.0);
    puppet.animator.crossfade("Lift", 1.0).unwrap();
    puppet.step(0.0).assert_at(PROP, [1.0, 0.0, 0.0]);
    puppet.step(0.25).assert_at(PROP, [1.25 * 0.75, 1.0 * 0.25, 0.0]);
    puppet.animator.crossfade("Lean", 0.0).unwrap();
    puppet.step(0.0).assert_at(PROP, [0.0, 0.0, 8.0]);
}

#[test]
fn an_interrupted_fade_goes_on_from_the_current_weights() {
    let mut puppet = Puppet::playing("Slide");
    puppet.animator.crossfade("Lift", 1.0).unwrap();
    puppet.step(0.5).assert_at(PROP, [0.25, 1.0, 0.0]);
    puppet.animator.crossfade("Lean", 0.5).unwrap();
    puppet.step(0.0).assert_at(PROP, [0.25, 1.0, 0.0]);
    puppet.step(0.25).assert_at(PROP, [0.75 * 0.25, 3.0 * 0.25, 4.0]);
    puppet.step(0.25).assert_at(PROP, [0.0, 0.0, 8.0]);
    assert_eq!(puppet.animator.samples().count(), 1);
}

#[test]
fn asking_for_the_same_clip_on_every_frame_neither_restarts_it_nor_draws_out_its_fade() {
    let mut puppet = Puppet::playing("Lean");
    for _ in 0..4 {
        puppet.animator.crossfade("Slide", 1.0).unwrap();
        puppet.step(0.25);
    }
    puppet.assert_at(PROP, [1.0, 0.0, 0.0]);
}

#[test]
fn a_finished_clip_is_a_source_even_for_its_own_restart() {
    let mut puppet = Puppet::playing("Slide");
    puppet.animator.set_loop_mode("Slide", LoopMode::Once).unwrap();
    puppet.step(3.0);
    puppet.animator.crossfade("Slide", 1.0).unwrap();
    puppet.step(0.0).assert_at(PROP, [2.0, 0.0, 0.0]);
    puppet.step(0.5).assert_at(PROP, [2.0 * 0.5 + 0.5 * 0.5, 0.0, 0.0]);
}

#[test]
fn a_bone_that_one_clip_drives_eases_to_and_from_rest() {
    let mut puppet = Puppet::new();
    puppet.animator.set_fade_time("Lean", 2.0).unwrap();
    puppet.animator.play("Lean").unwrap();
    puppet.step(1.0).assert_turned(SPINE, Quat::from_rotation_z(0.4));
    puppet.step(1.0).assert_turned(SPINE, Quat::from_rotation_z(0.8));
    puppet.animator.crossfade("Slide", 1.0).unwrap();
    puppet.step(0.5).assert_turned(SPINE, Quat::from_rotation_z(0.4));
    puppet.step(0.5).assert_turned(SPINE, Quat::IDENTITY);
    puppet.animator.stop_all(1.0).unwrap();
    puppet.step(0.5).assert_at(PROP, [0.75, 0.0, 0.0]);
    puppet.step(0.5).assert_at(PROP, [0.0; 3]);
}

#[test]
fn started_clips_are_normalised() {
    let mut puppet = Puppet::playing("Slide");
    puppet.animator.start("Lean", 0.25, 0.0).unwrap();
    puppet.step(1.0).assert_at(PROP, [0.8, 0.0, 1.6]);
    assert!((puppet.animator.clip("Lean").unwrap().weight() - 0.2).abs() < 1e-6);
    puppet.animator.stop("Slide", 0.0).unwrap();
    puppet.step(0.0).assert_at(PROP, [0.0, 0.0, 2.0]);
}

#[test]
fn a_clip_is_thinned_only_by_those_that_drive_the_same_property() {
    for on_a_layer in [false, true] {
        let mut puppet = Puppet::new();
        let layer =
            if on_a_layer { puppet.animator.add_layer(LayerBlend::Override, None).unwrap() } else { LayerId::BASE };
        for (clip, weight) in
            [("Slide", 1.0), ("Lift", 1.0), ("Bow", 1.0), ("Grin", 0.5), ("Corner", 1.0), ("March", 1.0)]
        {
            puppet.animator.layer_mut(layer).unwrap().start(clip, weight, 0.0).unwrap();
        }
        puppet.step(0.5).assert_at(PROP, [0.25, 1.0, 0.0]);
        puppet.assert_turned(SPINE, Quat::from_rotation_x(0.5));
        puppet.assert_weights([0.25, 0.125, 0.0]);
        puppet.assert_at(HIPS, [0.0, 1.25, 0.75]);
        puppet.assert_turned(HIPS, Quat::from_rotation_y(std::f32::consts::FRAC_PI_4));
    }
}

#[test]
fn names_and_settings_belong_to_one_animator() {
    let mut renamed = Puppet::new().animator;
    renamed.set_fade_time(1, 0.5).unwrap();
    let untouched = renamed.clone();
    renamed.rename_clip(1, "Jump").unwrap();
    renamed.set_loop_mode("Jump", LoopMode::Once).unwrap();
    assert_eq!((renamed.find_clip("Jump"), renamed.find_clip("Lift")), (Some(ClipId::new(1)), None));
    let clip = untouched.clip("Lift").unwrap();
    assert_eq!((clip.loop_mode(), clip.fade_time(), clip.duration()), (LoopMode::Loop, 0.5, 1.0));
}

#[test]
fn mistakes_are_errors_that_change_nothing() {
    let mut puppet = Puppet::playing("Slide");
    let missing = puppet.animator.play("Run").unwrap_err();
    assert_eq!(missing.kind(), AnimatorErrorKind::NotFound);
    assert!(missing.to_string().starts_with(r#"there is no clip "Run"; the clips are 0 "Slide", 1 "Lift""#));
    for bad in [f32::NAN, f32::INFINITY, -1.0] {
        assert_eq!(puppet.animator.crossfade("Lift", bad).unwrap_err().kind(), AnimatorErrorKind::Invalid);
        assert_eq!(puppet.animator.advance(bad).unwrap_err().kind(), AnimatorErrorKind::Invalid);
    }
    let other = &mut model().instance();
    assert_eq!(puppet.animator.update(1.0, other).unwrap_err().kind(), AnimatorErrorKind::OtherRig);
    puppet.step(0.5).assert_at(PROP, [0.5, 0.0, 0.0]);
}

#[test]
fn huge_steps_and_speeds_stay_inside_the_clip() {
    let mut puppet = Puppet::playing("Slide");
    puppet.animator.set_speed(f32::MAX).unwrap();
    puppet.animator.set_clip_speed("Slide", -f32::MAX).unwrap();
    for step in [0.0, 1e-30, f32::MAX] {
        assert!((0.0..=2.0).contains(&puppet.step(step).local(PROP).translation.x));
    }
}

#[test]
fn a_restored_state_replays_the_same_and_leaves_no_trace() {
    let mut puppet = Puppet::playing("Slide");
    puppet.animator.crossfade("Lift", 1.0).unwrap();
    puppet.step(0.25);
    let mut saved = puppet.clone();
    puppet.animator.play("Bow").unwrap();
    puppet.animator.override_translation(HEAD, [5.0; 3].into(), 1.0).unwrap();
    puppet.step(0.5);

    puppet.animator.restore(&saved.animator).unwrap();
    assert_eq!(puppet.step(0.25).instance.nodes().globals(), saved.step(0.25).instance.nodes().globals());
    puppet.assert_at(PROP, [0.25, 1.0, 0.0]);
    assert_eq!(puppet.animator.restore(&Puppet::new().animator).unwrap_err().kind(), AnimatorErrorKind::OtherRig);
}

#[test]
fn a_long_chain_with_a_clip_for_every_node_is_prepared_and_played() {
    const COUNT: usize = 20_000;
    let mut builder = rigwork_scene::ModelBuilder::new();
    let mut parent = None;
    for index in 0..COUNT {
        let mut node = rigwork_scene::Node::new(index.to_string());
        node.parent = parent;
        let id = builder.add_node(node);
        builder.add_clip(Clip::new("", vec![slide(id, 1.0, &[[0.0; 3], [1.0; 3]])]));
        parent = Some(id);
    }
    let model = builder.build().unwrap();
    let mut puppet = Puppet { animator: Animator::new(&Rig::new(&model)), instance: model.instance() };
    puppet.animator.play("Animation 12345").unwrap();
    puppet.step(0.5).assert_at(parent.unwrap(), [0.5; 3]);
}

#[test]
fn a_clip_that_plays_once_holds_while_it_is_asked_for_on_every_frame() {
    for updates_a_frame in [1, 3] {
        let mut puppet = Puppet::new();
        puppet.animator.set_loop_mode("Lift", LoopMode::Once).unwrap();
        let mut ends = 0;
        for _ in 0..300 {
            puppet.animator.crossfade("Lift", 0.2).unwrap();
            for _ in 0..updates_a_frame {
                ends += puppet.step(1.0 / 60.0).animator.events().count();
            }
        }
        assert_eq!(ends, 1);
        puppet.assert_at(PROP, [0.0, 4.0, 0.0]);

        // After a pause in the asking, it is asked for afresh.
        for _ in 0..10 {
            puppet.step(1.0 / 60.0);
        }
        puppet.animator.play("Lift").unwrap();
        puppet.step(0.25).assert_at(PROP, [0.0, 1.0, 0.0]);
    }
}

#[test]
fn a_clip_that_plays_once_starts_again_whenever_its_end_is_answered() {
    let mut puppet = Puppet::playing("Lift");
    puppet.animator.set_loop_mode("Lift", LoopMode::Once).unwrap();
    let mut ends = 0;
    for _ in 0..80 {
        if puppet.step(0.125).animator.events().count() > 0 {
            ends += 1;
            puppet.animator.play("Lift").unwrap();
        }
    }
    assert_eq!(ends, 10);
}
