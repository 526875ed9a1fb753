use rigwork_anim::glam::Vec2;
use rigwork_anim::graph::*;
use rigwork_anim::{AnimatorErrorKind, LayerId, LoopMode, Rig};

use crate::puppet::*;

fn describe(states: impl IntoIterator<Item = State>, transitions: impl IntoIterator<Item = Transition>) -> Description {
    let parameters = [
        Parameter::new("speed", 0.0),
        Parameter::new("ammo", 3),
        Parameter::new("armed", false),
        Parameter::trigger("go"),
    ];
    Description::new(parameters, [Layer::new("Base").with_states(states).with_transitions(transitions)])
}

/// After its first update.
fn running(description: Description) -> Puppet {
    let mut puppet = Puppet::new();
    let graph = Graph::new(puppet.animator.rig(), description).unwrap();
    puppet.animator.set_graph(Some(&graph)).unwrap();
    puppet.step(0.0);
    puppet
}

fn abc() -> [State; 3] {
    [State::clip("A", "Slide"), State::clip("B", "Lift"), State::clip("C", "Lean")]
}

fn state_after(puppet: &mut Puppet, seconds: f32) -> String {
    let animator = &puppet.step(seconds).animator;
    let state = animator.graph_status(LayerId::BASE).unwrap().state;
    animator.graph().unwrap().description().layers[0].states[state].name.clone()
}

#[test]
fn a_transition_waits_for_all_its_conditions_and_then_crossfades() {
    let transition = Transition::new("A", "B", 1.0)
        .when(Condition::above("speed", 0.5))
        .when(Condition::new("ammo", Comparison::AtMost, 2))
        .when(Condition::on("armed"));
    let mut puppet = running(describe(abc(), [transition]));
    assert_eq!(event_names(&puppet.animator), ["+A"]);
    for (name, value) in [("speed", Value::Float(0.5)), ("ammo", 2.into()), ("armed", true.into())] {
        puppet.animator.set_parameter(name, value).unwrap();
        assert_eq!(state_after(&mut puppet, 0.25), "A");
    }
    puppet.animator.set_parameter("speed", 1).unwrap();
    puppet.step(0.25).assert_at(PROP, [0.75, 0.25, 0.0]);
    assert_eq!(event_names(&puppet.animator), ["-A", "+B"]);
    let status = puppet.animator.graph_status(LayerId::BASE).unwrap();
    assert_eq!((status.state, status.progress, status.transition), (1, 0.25, Some((0, 0.25))));
    assert_eq!(puppet.animator.parameter("speed").unwrap(), Value::Float(1.0));
    assert!(puppet.animator.set_parameter("ammo", 1.5).is_err() && puppet.animator.trigger("armed").is_err());
    assert!(puppet.animator.set_parameter("speed", f32::NAN).is_err());
}

#[test]
fn every_layer_sees_a_trigger_which_is_then_used_up() {
    let go = |from, to| Transition::new(from, to, 0.0).when(Condition::on("go"));
    let mut description = describe(abc(), [go("A", "B"), go("B", "C")]);
    let upper = Layer::new("Upper").with_branch("Spine", 1.0).with_weight_parameter("speed");
    let states = [State::empty("Off"), State::clip("Bowing", "Bow").with_loop_mode(LoopMode::Once)];
    let back = Transition::new("Bowing", "Off", 0.0).with_exit_time(1.0);
    description.layers.push(upper.with_states(states).with_transitions([go("Off", "Bowing"), back]));
    let mut puppet = running(description);
    puppet.animator.set_parameter("speed", 0.5).unwrap();
    puppet.animator.trigger("go").unwrap();
    assert_eq!(event_names(&puppet.step(0.5).animator), ["-A", "+B", "-Off", "+Bowing"]);
    puppet.assert_turned(SPINE, rigwork_anim::glam::Quat::from_rotation_x(0.25));
    puppet.assert_turned(THIGH, Default::default());
    assert_eq!(state_after(&mut puppet, 0.5), "B");
    assert_eq!(event_names(&puppet.step(0.1).animator), ["-Bowing", "+Off"]);
    puppet.assert_turned(SPINE, Default::default());
}

#[test]
fn a_loop_is_left_only_as_it_passes_its_exit_time() {
    let transitions = [
        Transition::new("A", "B", 0.0).with_exit_time(0.5).when(Condition::on("armed")),
        Transition::new("B", "C", 0.0).with_exit_time(2.5),
        Transition::new("C", "A", 0.0).with_exit_time(0.5).with_start(0.25),
    ];
    let mut puppet = running(describe(abc(), transitions));
    puppet.step(1.5);
    puppet.step(0.1);
    puppet.animator.set_parameter("armed", true).unwrap();
    assert_eq!([1.0, 0.5, 2.4, 0.2, 0.6].map(|seconds| state_after(&mut puppet, seconds)), ["A", "A", "B", "B", "C"]);
    // A single pose has no length, so its cycle is a second.
    puppet.step(0.0).assert_at(PROP, [0.5, 0.0, 0.0]);
}

#[test]
fn priority_chooses_and_the_rule_of_a_fade_says_what_interrupts_it() {
    use Interruption::*;
    for (rule, priority, expected) in [(Always, 0, "C"), (ByPriority, 1, "B"), (ByPriority, 2, "C"), (Never, 9, "B")] {
        let transitions = [
            Transition::new("A", "C", 1.0),
            Transition::new("A", "B", 1.0).with_priority(1).with_interruption(rule),
            Transition::from_any("C", 1.0).with_priority(priority).when(Condition::on("armed")),
        ];
        let mut puppet = running(describe(abc(), transitions));
        assert_eq!(event_names(&puppet.animator), ["+A", "-A", "+B"]);
        puppet.animator.set_parameter("armed", true).unwrap();
        assert_eq!(state_after(&mut puppet, 1.0), expected);
        assert_eq!(state_after(&mut puppet, 1.0), "C");
        assert!(event_names(&puppet.step(0.1).animator).is_empty(), "a transition from any state is not taken again");
    }
}

fn nested() -> [State; 6] {
    [
        State::machine("Ground", "Still"),
        State::machine("Still", "A").inside("Ground"),
        State::clip("A", "Slide").inside("Still"),
        State::clip("B", "Lift").inside("Ground"),
        State::clip("C", "Lean"),
        State::clip("D", "Bow"),
    ]
}

#[test]
fn machines_are_entered_from_outside_in_and_left_from_inside_out() {
    let go = |from, to| Transition::new(from, to, 0.0).when(Condition::on("go"));
    let mut puppet = running(describe(nested(), [go("A", "B"), go("Ground", "C"), go("C", "Ground")]));
    assert_eq!(event_names(&puppet.animator), ["+Ground", "+Still", "+A"]);
    let expected: [&[&str]; 3] =
        [&["-A", "-Still", "+B"], &["-B", "-Ground", "+C"], &["-C", "+Ground", "+Still", "+A"]];
    for events in expected {
        puppet.animator.trigger("go").unwrap();
        assert_eq!(event_names(&puppet.step(0.1).animator), events);
    }
    assert!(puppet.animator.is_in_state("Ground").unwrap() && !puppet.animator.is_in_state("B").unwrap());
}

#[test]
fn travel_takes_the_shortest_way_and_shows_each_state_on_it() {
    let never = |from, to| Transition::new(from, to, 0.5).when(Condition::below("speed", -1.0));
    let hurt = Transition::from_any("B", 0.0).when(Condition::on("go")).with_priority(1);
    let transitions = [never("A", "B"), never("B", "C"), never("Still", "C"), never("C", "D").only_for_travel(), hurt];
    let mut puppet = running(describe(nested(), transitions));
    let mut interrupted = puppet.clone();
    let mut visited = Vec::new();
    for _ in 0..4 {
        puppet.animator.travel("D").unwrap();
        visited.push(state_after(&mut puppet, 0.3));
    }
    assert_eq!(visited, ["C", "C", "D", "D"]);
    assert_eq!(puppet.animator.travel("A").unwrap_err().to_string(), r#"no transitions lead from state "D" to "A""#);
    puppet.animator.jump_to("Ground", 0.0).unwrap();
    assert_eq!(state_after(&mut puppet, 0.1), "A");

    interrupted.animator.travel("D").unwrap();
    assert_eq!(interrupted.step(0.1).animator.graph_status(LayerId::BASE).unwrap().destination, Some(5));
    interrupted.animator.trigger("go").unwrap();
    assert_eq!([1.0, 1.0].map(|seconds| state_after(&mut interrupted, seconds)), ["B", "B"]);
}

#[test]
fn parameters_move_a_blend_space_and_set_a_speed_and_a_pause_holds_the_graph() {
    let space = State::line("Go", "speed", [("Slide", 0.0), ("Lift", 4.0)], 0.0).with_speed_parameter("speed");
    let out = Transition::new("Go", "Off", 0.0).when(Condition::on("armed"));
    let mut puppet =
        running(describe([space, State::empty("Off")], [out]).with_markers([ClipMarker::new("Lift", 0.25, "m")]));
    puppet.animator.set_parameter("speed", 3.0).unwrap();
    // A cycle takes 1.25 s, at three times the speed.
    puppet.step(0.125).assert_at(PROP, [0.25 * 0.6, 0.75 * 1.2, 0.0]);
    assert_eq!(event_names(&puppet.animator), ["m"]);
    assert_eq!(puppet.animator.clip("Go").unwrap().blend_position(), Some(Vec2::X * 3.0));
    puppet.animator.set_parameter("armed", true).unwrap();
    puppet.animator.set_paused(true);
    assert_eq!(state_after(&mut puppet, 1.0), "Go");
}

#[test]
fn a_faulty_graph_is_refused_with_the_name_of_its_state() {
    let rig = Rig::new(&model());
    let to_b = || Transition::new("A", "B", 0.1);
    let cases = [
        (
            describe([State::clip("A", "Slid")], []),
            r#"layer "Base": state "A": there is no clip "Slid"; the clips are 0 "Slide""#,
        ),
        (describe([State::empty("A"), State::empty("A")], []), r#"two states called "A""#),
        (describe([], []), "a layer needs a state"),
        (describe([State::machine("M", "A"), State::empty("A")], []), r#"state "M": its entry "A" is not inside it"#),
        (
            describe([State::machine("M", "M").inside("M")], []),
            r#"state "M": "M" must be a machine, and be listed before"#,
        ),
        (
            describe([State::line("S", "ammo", [("Bow", 0.0)], 0.0)], []),
            r#"state "S": parameter "ammo" must be a float"#,
        ),
        (describe([State::line("S", "speed", [], 0.0)], []), r#"state "S": a blend space needs a clip"#),
        (describe(abc(), [Transition::new("A", "Z", 0.1)]), r#"from "A" to "Z": there is no state "Z""#),
        (describe(abc(), [Transition::from_any("A", -1.0)]), r#"from any state to "A": a fade time must be"#),
        (describe(abc(), [to_b().when(Condition::on("speed"))]), "`speed == true` does not suit a float"),
        (describe(abc(), [to_b().when(Condition::on("sped"))]), r#"there is no parameter "sped""#),
        (describe(abc(), []).with_markers([ClipMarker::sync("Bow", 3.0, "m")]), r#"clip "Bow": a marker's time"#),
    ];
    for (description, expected) in cases {
        let message = Graph::new(&rig, description).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
    let graph = Graph::new(&rig, describe(abc(), [])).unwrap();
    assert_eq!(Puppet::new().animator.set_graph(Some(&graph)).unwrap_err().kind(), AnimatorErrorKind::OtherRig);
}
