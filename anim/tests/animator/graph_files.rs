use rigwork_anim::Rig;
use rigwork_anim::graph::*;

use crate::puppet::*;

const EVERY_KEY: &str = r#"{
  "rigwork_graph": 1,
  "parameters": [
    {"name": "x", "type": "float", "value": 2}, {"name": "y \"é\"", "type": "float"}, {"name": "n", "type": "int", "value": -3},
    {"name": "on", "type": "bool", "value": true}, {"name": "go", "type": "trigger"}
  ],
  "markers": [{"clip": "Bow", "time": 0.1, "name": "left", "sync": true}, {"clip": "Bow", "time": 1, "name": "end"}],
  "layers": [
    {
      "name": "Base",
      "states": [
        {"name": "M", "entry": "Line"},
        {"name": "Line", "in": "M", "blend_space": {"parameters": ["x"], "glide": 0.1, "clips": [{"clip": "Bow", "at": 1}]}},
        {"name": "Plane", "blend_space": {"parameters": ["x", "y \"é\""], "clips": [{"clip": "Lift", "at": [1, 2]}]}},
        {"name": "Clip", "clip": "Slide", "loop": "ping_pong", "speed": -0.3, "speed_parameter": "x"}
      ],
      "transitions": [
        {"from": "M", "to": "Clip", "when": ["go", ["on", "==", false], ["x", ">=", 0.1], ["n", "!=", 2]], "in_step": true},
        {"to": "Plane", "exit_time": 0.9, "fade": 0.2, "blend": "inertial", "start": 0.5, "priority": -2,
         "interruption": "by_priority", "travel_only": true}
      ]
    },
    {"name": "Upper", "blend": "additive", "weight": 0.5, "weight_parameter": "x", "states": [{"name": "Off"}],
     "mask": [{"bone": "Spine"}, {"bone": "Head", "weight": 0}]}
  ]
}"#;

#[test]
fn a_file_is_read_as_code_would_write_it_and_survives_a_round_trip() {
    let description = Description::from_json(format!("\u{feff}{}", EVERY_KEY.replace('\n', "\r\n"))).unwrap();
    let expected = Transition::from_any("Plane", 0.2)
        .with_exit_time(0.9)
        .with_blend(Blend::Inertial)
        .with_start(0.5)
        .with_priority(-2)
        .with_interruption(Interruption::ByPriority)
        .only_for_travel();
    assert_eq!(description.layers[0].transitions[1], expected);
    assert_eq!(description.layers[0].states[1], State::line("Line", "x", [("Bow", 1.0)], 0.1).inside("M"));
    assert_eq!(description.parameters[0], Parameter::new("x", 2.0));
    assert_eq!(Description::from_json(description.to_json()).unwrap(), description);
    Graph::new(&Rig::new(&model()), description).unwrap();
}

#[test]
fn a_fault_in_a_file_is_reported_with_its_place() {
    let cases = [
        (r#"graph": 1"#, r#"graph": 2, "new": 0"#, "/rigwork_graph: this version of Rigwork reads only version 1"),
        (r#""rigwork_graph""#, r#""asset""#, r#"the graph: needs the key "rigwork_graph""#),
        (r#""fade""#, r#""fades""#, r#"/layers/0/transitions/1: has the unknown key "fades""#),
        (r#""fade""#, r#""start""#, r#"has the key "start" twice"#),
        ("ping_pong", "bounce", r#"/layers/0/states/3/loop: must be one of ["loop", "once", "ping_pong"]"#),
        ("-3", "0.5", "/parameters/2/value: does not suit the type int"),
        ("0.9", "1e99", "/layers/0/transitions/1/exit_time: must be a number"),
        (r#""entry""#, r#""clip": "Bow", "entry""#, "/layers/0/states/0: can have only one of"),
        (r#""layers":"#, r#""layers""#, "line 8"),
    ];
    for (from, to, expected) in cases {
        let message = Description::from_json(EVERY_KEY.replace(from, to)).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_damaged_file_is_refused_or_runs() {
    let mut puppet = Puppet::new();
    let mut ran = 0;
    for (index, byte) in (0..EVERY_KEY.len()).flat_map(|index| b"9-M".map(|byte| (index, byte))) {
        let mut text = EVERY_KEY.as_bytes().to_vec();
        text[index] = byte;
        if let Ok(graph) =
            Description::from_json(text).and_then(|description| Graph::new(puppet.animator.rig(), description))
        {
            puppet.animator.set_graph(Some(&graph)).unwrap();
            assert!(puppet.step(0.3).world(PROP).is_finite());
            ran += 1;
        }
    }
    assert!(ran > 20);
}
