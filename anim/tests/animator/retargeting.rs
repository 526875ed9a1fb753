use rigwork_anim::glam::{Quat, Vec3};
use rigwork_anim::{Interpolation, Retarget, Transform};
use rigwork_scene::{Channel, Clip, Model, ModelBuilder, Node, NodeId, Property};

use crate::puppet::*;

/// The puppet's bones at `position(rest position in model space)`, each with axes of its own and a decorated name.
fn relative(position: impl Fn(Vec3) -> Vec3) -> Model {
    let source = model();
    let mut builder = ModelBuilder::new();
    let axes = |bone: NodeId| Quat::from_scaled_axis(Vec3::new(1.0, -0.7, 0.4) * bone.index() as f32);
    let at = |bone: NodeId| position(source.nodes().globals()[bone.index()].translation());
    for (index, (name, parent, _)) in BONES.into_iter().enumerate() {
        let bone = NodeId::new(index);
        let (undo, origin) = parent.map_or((Quat::IDENTITY, Vec3::ZERO), |parent| (axes(parent).inverse(), at(parent)));
        let mut node = Node::new(format!("rig:{}", name.to_uppercase()));
        node.transform =
            Transform { translation: undo * (at(bone) - origin), rotation: undo * axes(bone), scale: Vec3::ONE };
        node.parent = parent;
        builder.add_node(node);
    }
    builder.build().unwrap()
}

fn play(retarget: &Retarget, source: &Model, mut target: Model, clip: &str, time: f32) -> Puppet {
    let clip = &source.assets().clips()[source.assets().find_clip(clip).unwrap().index()];
    let id = target.add_clip(retarget.clip(clip).unwrap()).unwrap();
    let mut puppet = Puppet::of(&target);
    assert_eq!(puppet.animator.clip(id).unwrap().duration(), clip.duration());
    puppet.animator.play(id).unwrap();
    puppet.step(time);
    puppet
}

#[test]
fn other_axes_and_proportions_give_the_same_motion_at_their_own_size() {
    // Legs twice as long, and a body half as long.
    let tall = || relative(|at| at.with_y(if at.y > 1.0 { 1.5 + at.y * 0.5 } else { at.y * 2.0 }));
    let source = model();
    let retarget = Retarget::new(&source, &tall());
    assert!(retarget.unmatched_source_bones().is_empty() && retarget.unmatched_target_bones().is_empty());
    let (sin, cos) = 0.71_f32.sin_cos();
    let bowing = play(&retarget, &source, tall(), "Bow", 0.71);
    bowing.assert_at(HEAD, [0.0, 2.25 + 0.25 * cos, 0.25 * sin]);
    bowing.assert_at(FOOT, [0.2, 2.0 - 2.0 * cos, -2.0 * sin]);
    play(&retarget, &source, tall(), "March", 0.25).assert_at(FOOT, [0.2, 0.5, 1.0]);
}

#[test]
fn another_rest_pose_is_aligned_unless_the_stance_is_kept() {
    // The leg rests straight out to the side.
    let splayed = || relative(|at| if at.x > 0.0 { Vec3::new(1.2 - at.y, 1.0, 0.0) } else { at });
    let source = model();
    let retarget = Retarget::new(&source, &splayed());
    play(&retarget, &source, splayed(), "Bow", 0.5).assert_at(FOOT, [0.2, 1.0 - 0.5_f32.cos(), -0.5_f32.sin()]);
    play(&retarget.keeping_stance(), &source, splayed(), "Bow", 0.0).assert_at(FOOT, [1.2, 1.0, 0.0]);
}

#[test]
fn unmatched_bones_are_reported_and_can_be_paired() {
    let renamed = || {
        let mut target = model();
        target.nodes_mut().set_name(SPINE, "Back").unwrap();
        target
    };
    let source = model();
    let retarget = Retarget::new(&source, &renamed());
    assert_eq!([retarget.unmatched_source_bones(), retarget.unmatched_target_bones()], [[SPINE], [SPINE]]);
    // The head still turns as it would on the bowing spine, which stays straight.
    let stiff = play(&retarget, &source, renamed(), "Bow", 0.5);
    stiff.assert_turned(HEAD, Quat::from_rotation_x(0.5));
    stiff.assert_at(HEAD, [0.0, 2.0, 0.0]);

    assert!(retarget.clone().with_pair("Spine", "Bak").unwrap_err().to_string().contains("Back"));
    let paired = retarget.with_pair("Spine", "Back").unwrap();
    assert!(paired.unmatched_target_bones().is_empty());
    play(&paired, &source, renamed(), "Bow", 0.5).assert_turned(SPINE, Quat::from_rotation_x(0.5));
    play(&paired, &source, renamed(), "Grin", 0.5).assert_weights([0.5, 0.0, 0.5]);
}

#[test]
fn steps_stay_sharp_and_splines_curved() {
    let jump = Channel::new(
        PROP,
        Property::Translation,
        Interpolation::Step,
        [0.0, 0.5, 1.0],
        [[0.0; 3], [1.0; 3], [1.0; 3]].concat(),
    );
    let keys = [[0.0; 3], [0.0, 1.0, 0.0], [0.0; 3], [0.0; 3], [0.0, 2.0, 0.0], [0.0; 3]].concat();
    let ease = Channel::new(HIPS, Property::Translation, Interpolation::CubicSpline, [0.0, 1.0], keys);
    let source = model_with(vec![Clip::new("Both", vec![jump, ease])]);
    let retarget = Retarget::new(&source, &model());
    play(&retarget, &source, model(), "Both", 0.499).assert_at(PROP, [0.0; 3]);
    play(&retarget, &source, model(), "Both", 0.5).assert_at(PROP, [1.0; 3]);
    play(&retarget, &source, model(), "Both", 0.25).assert_at(HIPS, [0.0, 1.15625, 0.0]);
}

#[test]
fn models_with_nothing_in_common_are_an_error() {
    let source = model();
    assert!(Retarget::new(&source, &ModelBuilder::new().build().unwrap()).clip(&source.assets().clips()[0]).is_err());
}
