//! A VRM model's expressions, held by an animator.

use rigwork_anim::{Animator, AnimatorErrorKind, Animators, Rig};
use rigwork_scene::{Clip, Loader, MaterialFactor, MaterialId, Model, NodeId, Parameter, Property};

use crate::puppet::*;

const SKIN: Parameter = Parameter::Material(MaterialId::new(0), MaterialFactor::BaseColor);
const WHITE: [f32; 4] = [1.0; 4];

/// A face whose three morph targets smile, blink and open the mouth. Its clip holds them at 0.125, 0.25 and 0.5.
fn face() -> Model {
    let text = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}], "materials": [{}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0,
            "targets": [{"POSITION": 0}, {"POSITION": 0}, {"POSITION": 0}]}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3, "min": [0, 0, 0], "max": [1, 1, 0]}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"byteLength": 36,
            "uri": "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}],
        "extensions": {"VRMC_vrm": {"specVersion": "1.0", "humanoid": {"humanBones": {"hips": {"node": 0}}}, "expressions": {
            "preset": {
                "happy": {"overrideBlink": "blend", "morphTargetBinds": [{"node": 0, "index": 0, "weight": 1}],
                    "materialColorBinds": [{"material": 0, "type": "color", "targetValue": [1, 0, 0, 1]}]},
                "blink": {"morphTargetBinds": [{"node": 0, "index": 1, "weight": 1}]}},
            "custom": {"grin": {"morphTargetBinds": [{"node": 0, "index": 0, "weight": 1}]}}}}}}"#;
    let mut model = Loader::new().load_bytes(text.as_bytes(), "face.gltf").unwrap();
    let talk = channel(NodeId::new(0), Property::MorphWeights, 1.0, &[[0.125, 0.25, 0.5]; 2]);
    model.add_clip(Clip::new("Talk", vec![talk])).unwrap();
    model
}

#[track_caller]
fn assert_face(puppet: &mut Puppet, weights: [f32; 3], skin: [f32; 4]) {
    puppet.step(0.1).assert_weights(weights);
    assert_eq!(puppet.instance.parameter(SKIN), Some(skin));
}

#[test]
fn expressions_mix_over_the_clips_until_they_are_cleared() {
    let mut puppet = Puppet::of(&face());
    puppet.animator.play("Talk").unwrap();
    puppet.animator.set_expression("happy", 0.25).unwrap();
    assert_face(&mut puppet, [0.25, 0.25, 0.5], [1.0, 0.75, 0.75, 1.0]);

    puppet.animator.set_expression("blink", 1.0).unwrap();
    puppet.animator.set_expression("grin", 0.5).unwrap();
    assert_face(&mut puppet, [0.75, 0.75, 0.5], [1.0, 0.75, 0.75, 1.0]);
    assert_eq!(puppet.animator.expression("blink"), Ok(1.0));

    puppet.animator.set_morph_weight("1", 0.0).unwrap();
    puppet.animator.clear_expression("happy").unwrap();
    puppet.animator.clear_expression("grin").unwrap();
    assert_face(&mut puppet, [0.125, 0.0, 0.5], WHITE);

    puppet.animator.set_expression("happy", 1.0).unwrap();
    assert_face(&mut puppet, [1.0, 0.0, 0.5], [1.0, 0.0, 0.0, 1.0]);
    puppet.animator.reset_to_rest_pose();
    assert_face(&mut puppet, [0.0; 3], WHITE);
}

#[test]
fn a_face_is_saved_and_rolled_back() {
    let model = face();
    let mut puppet = Puppet::of(&model);
    let blank = puppet.animator.clone();
    puppet.animator.set_expression("happy", 0.5).unwrap();
    let saved = puppet.animator.save();
    puppet.step(0.1);

    puppet.animator.restore(&blank).unwrap();
    assert_face(&mut puppet, [0.0; 3], WHITE);

    let mut loaded = Puppet::of(&model);
    loaded.animator.load(&saved).unwrap();
    assert_eq!(loaded.animator.save(), saved);
    assert_face(&mut loaded, [0.5, 0.0, 0.0], [1.0, 0.5, 0.5, 1.0]);

    let mut without_expressions = Animator::new(&Rig::from_instance(&model.instance()));
    assert_eq!(without_expressions.load(&saved).unwrap_err().kind(), AnimatorErrorKind::OtherRig);
}

#[test]
fn a_crowd_draws_a_face_inside_its_bounds_and_changes_it_without_allocating() {
    let model = face();
    let mut crowd = Crowd::default();
    let id = crowd.add(&model, &Rig::new(&model), "Talk");
    crowd.advance(0.1);
    let usual_radius = crowd.scene[id].animated_bounds().unwrap().radius;

    let mut snapshot = Animators::new();
    let mut round = |crowd: &mut Crowd| {
        for weight in [0.5, 1.0] {
            crowd.animator(id).set_expression("happy", weight).unwrap();
            snapshot.restore(&crowd.animators);
            crowd.animator(id).set_expression("grin", weight).unwrap();
            crowd.advance(0.1);
            crowd.draw(1.0);
            crowd.animators.restore(&snapshot);
        }
    };
    round(&mut crowd);
    assert_eq!(allocation_counter::measure(|| round(&mut crowd)).count_total, 0);
    assert_eq!(crowd.drawn(id).1, [2.0, 0.25, 0.5]);
    assert!(crowd.scene[id].animated_bounds().unwrap().radius >= usual_radius + 1.0);
}

#[test]
fn a_wrong_name_or_weight_is_refused() {
    let animator = &mut Puppet::of(&face()).animator;
    let message = animator.set_expression("glad", 1.0).unwrap_err().to_string();
    assert!(message.starts_with(r#"there is no expression "glad"; the expressions are 0 "#), "{message}");
    assert_eq!(animator.set_expression("happy", f32::NAN).unwrap_err().kind(), AnimatorErrorKind::Invalid);
    assert_eq!(Puppet::new().animator.clear_expression(0).unwrap_err().kind(), AnimatorErrorKind::NotFound);
}
