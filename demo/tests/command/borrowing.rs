use crate::harness::{Desk, at, number};

/// One bone that goes 3 along Y in a second.
const LIFT: &str =
    "HIERARCHY\nROOT lift\n{\nOFFSET 0 0 0\nCHANNELS 1 Yposition\n}\nMOTION\nFrames: 2\nFrame Time: 1\n0\n3\n";

/// A humanoid whose bones only the VRM data names, and whose smile grows by two each second.
const GREETING: &str = r#"{
    "asset": {"version": "2.0"},
    "extensions": {"VRMC_vrm_animation": {"expressions": {"preset": {"happy": {"node": 0}}}, "humanoid": {"humanBones": {
        "hips": {"node": 1}, "leftUpperArm": {"node": 2}, "leftLowerArm": {"node": 3}, "rightUpperArm": {"node": 4},
        "rightLowerArm": {"node": 5}, "leftUpperLeg": {"node": 6}, "leftLowerLeg": {"node": 7},
        "rightUpperLeg": {"node": 8}, "rightLowerLeg": {"node": 9}}}}},
    "nodes": [{}, {"children": [2, 4, 6, 8]}, {"children": [3]}, {}, {"children": [5]}, {}, {"children": [7]}, {}, {"children": [9]}, {}],
    "animations": [{"name": "Greet", "samplers": [{"input": 0, "output": 1}],
        "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}],
    "buffers": [{"uri": "slider.bin", "byteLength": 68}],
    "bufferViews": [{"buffer": 0, "byteLength": 68}],
    "accessors": [
        {"bufferView": 0, "componentType": 5126, "type": "SCALAR", "count": 2, "byteOffset": 36},
        {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 2, "byteOffset": 44}
    ]
}"#;

#[test]
fn borrowed_clips_follow_the_models_own_and_are_saved_with_it() {
    let desk = Desk::new();
    desk.write("lift.bvh", LIFT);
    // The pair is for the first file alone, and names the model's node by its index.
    let outcome = desk.run("convert slider.gltf out.glb --clips-from lift.bvh --clips-from slider.gltf --bone lift=0");
    assert!(
        outcome.stderr.contains("lift.bvh: borrowed 1 clip; 1 of 2 bones matched by name; at rest: node 1"),
        "{}",
        outcome.stderr
    );
    let info = desk.json("info out.glb --json --clip lift --time 0.5");
    let names = [0, 1, 2].map(|clip| at(&info, &format!("clips/{clip}/name")).as_str().unwrap());
    assert_eq!(names, ["Slide", "lift", "Slide"]);
    assert_eq!(number(&info, "surface/min/1"), 1.5);
}

#[test]
fn a_vrma_clip_finds_its_bones_and_drives_an_expression() {
    let desk = Desk::new();
    desk.write("greeting.vrma", GREETING);
    let outcome = desk.run("info --clips-from greeting.vrma");
    assert!(outcome.stderr.contains("greeting.vrma: borrowed 1 clip; 9 of"), "{}", outcome.stderr);
    assert!(outcome.stderr.contains("matched as a humanoid"), "{}", outcome.stderr);

    // At full weight, the smile doubles the triangle's size.
    let smile = r#""extensions": {"VRMC_vrm": {"expressions": {"preset": {"happy": {"morphTargetBinds": [{"node": 0, "index": 0, "weight": 1}]}}}}, "KHR"#;
    let face = crate::harness::SLIDER.replacen(r#""extensions": {"KHR"#, smile, 1);
    desk.write("face.vrm", face.replace(r#""material": 0,"#, r#""material": 0, "targets": [{"POSITION": 0}],"#));
    let width = |time| {
        number(
            &desk.json(&format!("info face.vrm --json --clips-from greeting.vrma --clip Greet --time {time}")),
            "surface/max/0",
        )
    };
    assert_eq!([width(0.25), width(1.5)], [1.5, 2.0]);
}

#[test]
fn what_cannot_be_borrowed_is_an_error_that_names_the_file() {
    let desk = Desk::new();
    desk.write("lift.bvh", LIFT);
    let faults = [
        ("--clips-from square.obj", "square.obj: it has no clip to lend"),
        ("--clips-from lift.bvh", "lift.bvh: the two models have no bone in common"),
        ("--clips-from lift.bvh --bone lfit=slider", "lfit"),
        ("--clips-from lift.bvh --bone lift=glider", "glider"),
        ("--clips-from absent.fbx", "absent.fbx"),
    ];
    for (flags, expected) in faults {
        let message = desk.fail(&format!("convert slider.gltf out.glb {flags}"), 1);
        assert!(message.contains(expected) && !desk.path("out.glb").exists(), "{message}");
    }
    desk.fail("info slider.gltf --bone a=b", 2);
}
