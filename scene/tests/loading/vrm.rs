use rigwork_scene::glam::Vec3;
use rigwork_scene::{Loader, MaterialFactor, MaterialId, Model, NodeId, Parameter};

use crate::{assert_near, load_with, warnings};

/// Node 0 carries a face with three morph targets, and 1. That carries 2, which carries 3, and 4.
fn load(extensions: &str) -> Model {
    let json = format!(
        r#"{{"asset": {{"version": "2.0"}}, "extensions": {{{extensions}}},
        "nodes": [{{"mesh": 0, "children": [1]}}, {{"children": [2, 4]}}, {{"children": [3]}}, {{}}, {{}}],
        "materials": [{{"name": "Skin"}}],
        "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}, "material": 0,
            "targets": [{{"POSITION": 0}}, {{"POSITION": 0}}, {{"POSITION": 0}}]}}]}}],
        "accessors": [{{"componentType": 5126, "type": "VEC3", "count": 3, "min": [0, 0, 0], "max": [0, 0, 0]}}]}}"#
    );
    load_with(Loader::new(), &[("dancer.vrm", json.as_bytes())]).unwrap()
}

/// The morph weights and the skin's colour, after a smile and then `weights`.
fn face(model: &Model, weights: &[(&str, f32)]) -> (Vec<f32>, [f32; 4]) {
    let mut instance = model.instance();
    for weights in [&[("happy", 1.0)], weights] {
        model.avatar().unwrap().express(&mut instance, weights).unwrap();
    }
    let color = instance.parameter(Parameter::Material(MaterialId::new(0), MaterialFactor::BaseColor));
    (instance.nodes().morph_weights().to_vec(), color.unwrap())
}

#[test]
fn expressions_add_up_and_suppress_each_other_as_vrm_1_says() {
    let model = load(
        r#""VRMC_vrm": {"humanoid": {"humanBones": {"hips": {"node": 1}}}, "expressions": {
            "preset": {
                "happy": {"overrideBlink": "blend", "overrideMouth": "block", "morphTargetBinds": [{"node": 0, "index": 0, "weight": 0.5}],
                    "materialColorBinds": [{"material": 0, "type": "color", "targetValue": [1, 0, 0, 1]}]},
                "blink": {"overrideBlink": "block", "morphTargetBinds": [{"node": 0, "index": 1, "weight": 1}]},
                "blinkLeft": {"isBinary": true, "morphTargetBinds": [{"node": 0, "index": 1, "weight": 1}]},
                "aa": {"morphTargetBinds": [{"node": 0, "index": 2, "weight": 1}]}},
            "custom": {"smirk": {"morphTargetBinds": [{"node": 0, "index": 0, "weight": 0.25}]}}}}"#,
    );
    assert_eq!(model.avatar().unwrap().bone("hips"), Some(NodeId::new(1)));
    assert_eq!(face(&model, &[]), (vec![0.0; 3], [1.0; 4]));
    assert_eq!(face(&model, &[("blink", 7.0), ("aa", 0.5)]).0, [0.0, 1.0, 0.5]);
    let mixed = face(&model, &[("happy", 0.25), ("smirk", 1.0), ("blink", 1.0), ("aa", 1.0)]);
    assert_eq!(mixed, (vec![0.375, 0.75, 0.0], [1.0, 0.75, 0.75, 1.0]));
    let wink = |own, happy| face(&model, &[("blinkLeft", own), ("happy", happy)]).0[1];
    assert_eq!([wink(0.4, 0.0), wink(0.6, 0.0), wink(0.6, 0.1)], [0.0, 1.0, 0.0]);

    let refusal = model.avatar().unwrap().express(&mut model.instance(), &[("glad", 1.0)]).unwrap_err();
    assert_eq!(refusal.to_string(), "there is no expression \"glad\"");
}

#[test]
fn springs_name_their_colliders_and_a_bad_index_is_only_a_warning() {
    let model = load(
        r#""VRMC_springBone": {
            "colliders": [{"node": 99, "shape": {"sphere": {}}}, {"node": 0, "shape": {"capsule": {"radius": 0.5, "tail": [0, 1, 0]}}}],
            "colliderGroups": [{"colliders": [0, 1]}],
            "springs": [{"joints": [{"node": 2, "gravityPower": 2}, {"node": 3}], "colliderGroups": [0, 0], "center": 0}]}"#,
    );
    let avatar = model.avatar().unwrap();
    let [spring] = avatar.springs() else { panic!("{avatar:?}") };
    assert_eq!(
        (spring.tail, spring.center, &spring.colliders[..]),
        (Some(NodeId::new(3)), Some(NodeId::new(0)), &[0][..])
    );
    let [joint] = spring.joints[..] else { panic!("{spring:?}") };
    assert_eq!((joint.node.index(), joint.stiffness, joint.drag, joint.gravity), (2, 1.0, 0.5, Vec3::NEG_Y * 2.0));
    assert_eq!((avatar.colliders()[0].ends, avatar.colliders()[0].radius), ([Vec3::ZERO, Vec3::Y], 0.5));
    let expected = "dancer.vrm /extensions/VRMC_springBone/colliders/0/node: VRM data names a node that is not there";
    assert_eq!(warnings(&model), [expected]);
    assert!(load("").avatar().is_none());
}

#[test]
fn vrm_0_comes_out_in_the_terms_of_vrm_1() {
    let model = load(
        r#""VRM": {"humanoid": {"humanBones": [{"bone": "leftThumbProximal", "node": 2}, {"bone": "leftThumbIntermediate", "node": 3}]},
            "blendShapeMaster": {"blendShapeGroups": [
                {"name": "Joy", "presetName": "joy", "binds": [{"mesh": 0, "index": 1, "weight": 50}],
                    "materialValues": [{"materialName": "Skin", "propertyName": "_Color", "targetValue": [0, 1, 1, 1]}]},
                {"name": "Pout", "presetName": "unknown"}]},
            "secondaryAnimation": {"colliderGroups": [{"node": 0, "colliders": [{"offset": {"x": 1, "y": 2, "z": 3}, "radius": 1}]}],
                "boneGroups": [{"bones": [1, 2], "stiffiness": 4, "center": -1, "colliderGroups": [0]}]}}"#,
    );
    let avatar = model.avatar().unwrap();
    assert!(avatar.bones().eq([("leftThumbMetacarpal", NodeId::new(2)), ("leftThumbProximal", NodeId::new(3))]));
    assert!(avatar.expressions().iter().map(|expression| expression.name()).eq(["happy", "Pout"]));
    assert_eq!(face(&model, &[("happy", 0.5)]), (vec![0.0, 0.25, 0.0], [0.5, 1.0, 1.0, 1.0]));

    // Each bone under a root swings once, though 2 is named as a root too.
    let chains: Vec<Vec<_>> =
        avatar.springs().iter().map(|spring| spring.joints.iter().map(|joint| joint.node.index()).collect()).collect();
    assert_eq!(chains, [vec![1, 2, 3], vec![4]]);
    assert_eq!((avatar.springs()[1].joints[0].stiffness, avatar.springs()[1].center), (4.0, None));
    assert_near(avatar.colliders()[0].ends[1].as_ref(), &[1.0, 2.0, -3.0]);
    assert!(model.warnings().is_empty());
}
