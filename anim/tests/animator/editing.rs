use fastrand::Rng;
use rigwork_anim::glam::{Quat, Vec3};
use rigwork_anim::graph::{Description, Graph, Layer, State};
use rigwork_anim::{Animator, ClipEditor, Interpolation, Mat3x4, PreparedClip, Rig, RootMotion, Skeleton, Transform};
use rigwork_scene::{Channel, ChannelTarget, Clip, Model, ModelBuilder, Node, NodeId, Property};

use crate::puppet::*;

/// Each bone with its parent, its position and its partner. The fingers' names do not tell their sides.
const BODY: [(&str, Option<usize>, [f32; 3], usize); 8] = [
    ("Hips", None, [0.0, 1.0, 0.0], 0),
    ("Spine", Some(0), [0.0, 1.3, 0.1], 1),
    ("mixamorig:LeftArm", Some(1), [0.2, 1.5, 0.0], 3),
    ("mixamorig:RightArm", Some(1), [-0.2, 1.5, 0.0], 2),
    ("hand.r", Some(3), [-0.6, 1.4, 0.1], 5),
    ("hand.l", Some(2), [0.6, 1.4, 0.1], 4),
    ("Bone.007", Some(4), [-0.7, 1.4, 0.2], 7),
    ("Bone.008", Some(5), [0.7, 1.4, 0.2], 6),
];

/// Every bone has axes of its own, and the whole is turned by `facing`.
fn symmetric_body(rng: &mut Rng, facing: Quat) -> Model {
    let mut builder = ModelBuilder::new();
    let mut globals: Vec<Mat3x4> = Vec::new();
    for (name, parent, position, _) in BODY {
        let rotation = Quat::from_scaled_axis(random_vector(rng) * 2.0);
        globals.push(Transform { translation: facing * Vec3::from(position), rotation, scale: Vec3::ONE }.into());
        let above = parent.map_or(Mat3x4::IDENTITY, |parent| globals[parent].try_inverse().unwrap());
        let mut node =
            Node::new(name).with_transform(Transform::from_matrix_lossy(&(above * globals[globals.len() - 1])));
        node.parent = parent.map(NodeId::new);
        builder.add_node(node);
    }
    builder.build().unwrap()
}

fn wild_clip(rng: &mut Rng, interpolation: Interpolation) -> Clip {
    let groups = if interpolation == Interpolation::CubicSpline { 12 } else { 4 };
    let mut channels = Vec::new();
    for node in (0..BODY.len()).map(NodeId::new) {
        let times = [0.2, 0.5, 1.0, 1.5 + node.index() as f32 * 0.1];
        let turns: Vec<_> = (0..groups).flat_map(|_| Quat::from_scaled_axis(random_vector(rng)).to_array()).collect();
        let shifts: Vec<_> = (0..groups).flat_map(|_| random_vector(rng).to_array()).collect();
        channels.push(Channel::new(node, Property::Rotation, interpolation, times, turns));
        channels.push(Channel::new(node, Property::Translation, interpolation, times, shifts));
    }
    Clip::new("Wild", channels)
}

fn globals(model: &Model, clip: &Clip, time: f32) -> Vec<Mat3x4> {
    let prepared = PreparedClip::from_clip(&Skeleton::from_nodes(model.nodes()), clip).unwrap();
    let mut globals: Vec<Mat3x4> = Vec::new();
    for node in model.nodes().iter() {
        let above = node.parent().map_or(Mat3x4::IDENTITY, |parent| globals[parent.index()]);
        globals.push(above * prepared.sample_joint(node.id().index(), time).into());
    }
    globals
}

const INTERPOLATIONS: [Interpolation; 3] = [Interpolation::Linear, Interpolation::Step, Interpolation::CubicSpline];

#[test]
fn a_mirrored_clip_moves_each_bone_as_the_mirror_image_of_its_partner() {
    let rng = &mut Rng::with_seed(3);
    let facings = [(Quat::IDENTITY, Vec3::X), (Quat::from_rotation_y(std::f32::consts::FRAC_PI_2), Vec3::Z)];
    for ((facing, across), interpolation) in
        facings.into_iter().flat_map(|facing| INTERPOLATIONS.map(|kind| (facing, kind)))
    {
        let model = symmetric_body(rng, facing);
        let clip = wild_clip(rng, interpolation);
        let mirrored = ClipEditor::new(&model).mirrored(&clip).unwrap();
        let reflection = Mat3x4::from(Transform::from_scale(Vec3::ONE - 2.0 * across));
        let skinning =
            |clip, bone: usize| globals(&model, clip, 0.7)[bone] * model.nodes().globals()[bone].try_inverse().unwrap();
        for (bone, (name, .., partner)) in BODY.into_iter().enumerate() {
            let expected = reflection * skinning(&clip, partner) * reflection;
            assert!(skinning(&mirrored, bone).abs_diff_eq(&expected, 1e-3), "{name}, {interpolation:?}");
        }
    }
}

#[test]
fn a_trimmed_clip_is_the_same_curve() {
    let rng = &mut Rng::with_seed(4);
    let model = symmetric_body(rng, Quat::IDENTITY);
    let editor = ClipEditor::new(&model);
    for (interpolation, range) in INTERPOLATIONS.into_iter().flat_map(|kind| [(kind, 0.1..2.1), (kind, 0.5..0.8)]) {
        let clip = wild_clip(rng, interpolation);
        let trimmed = editor.trimmed(&clip, range.clone()).unwrap();
        assert_eq!(trimmed.duration(), range.end - range.start);
        for time in (0..21).map(|step| trimmed.duration() * step as f32 / 20.3) {
            let mut pairs = globals(&model, &trimmed, time).into_iter().zip(globals(&model, &clip, range.start + time));
            assert!(pairs.all(|(cut, whole)| cut.abs_diff_eq(&whole, 2e-3)), "{interpolation:?} at {time}");
        }
        assert!(editor.trimmed(&clip, 1.0..9.0).is_err());
    }
}

#[test]
fn a_clip_in_place_keeps_its_bob_and_loses_its_travel() {
    let model = model();
    let in_place = |name, motion| {
        let clip = &model.assets().clips()[model.assets().find_clip(name).unwrap().index()];
        globals(&model, &ClipEditor::new(&model).in_place(clip, motion).unwrap(), 0.5)[HIPS.index()]
    };
    assert_near(in_place("March", RootMotion::new(HIPS)).translation(), [0.0, 1.5, 0.0]);
    let corner = in_place("Corner", RootMotion::new(HIPS).with_turning());
    assert!(corner.abs_diff_eq(&Mat3x4::from_translation(Vec3::Y), 1e-4));
}

#[test]
fn a_graph_state_and_a_layer_play_a_mirrored_clip() {
    let mut model = symmetric_body(&mut Rng::with_seed(1), Quat::IDENTITY);
    let [left_arm, right_arm] = [2, 3].map(NodeId::new);
    let mut keys = wild_clip(&mut Rng::with_seed(2), Interpolation::Linear).channels;
    keys.retain(|channel| matches!(channel.target, ChannelTarget::Node { node, .. } if node == left_arm));
    let wave = Clip::new("Wave", keys);
    let mut other_hand = ClipEditor::new(&model).mirrored(&wave).unwrap();
    other_hand.name = "WaveRight".into();
    model.add_clip(wave).unwrap();
    let rig = Rig::new(&model).with_clips([&other_hand]).unwrap();

    // The base layer waves with the left arm, and a layer over it with the right.
    let base = Layer::new("Base").with_states([State::clip("Left", "Wave")]);
    let arm = Layer::new("Arm").with_branch(BODY[right_arm.index()].0, 1.0);
    let description = Description::new([], [base, arm.with_states([State::clip("Right", "WaveRight")])]);
    let mut puppet = Puppet { animator: Animator::new(&rig), instance: model.instance() };
    puppet.animator.set_graph(Some(&Graph::new(&rig, description).unwrap())).unwrap();
    puppet.step(0.7);

    let [left_finger, right_finger] = [7, 6].map(|bone| puppet.world(NodeId::new(bone)).translation());
    assert!(left_finger.distance(BODY[7].2.into()) > 0.1);
    assert_near(right_finger, left_finger * Vec3::new(-1.0, 1.0, 1.0));
}
