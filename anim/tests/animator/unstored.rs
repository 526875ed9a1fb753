//! Crowds whose poses are not kept in their nodes.

use rigwork_anim::glam::{Quat, Vec3};
use rigwork_anim::{LayerBlend, LookAt, Mat3x4, Rig, Transform, TwoBoneIk};
use rigwork_scene::{
    Clip, Geometry, InfluenceSet, InstanceId, Material, MaterialId, Mesh, MeshId, Model, ModelBuilder, Node, NodePart,
    PrimitiveMode, Skin,
};

use crate::crowd::assert_bounded;
use crate::puppet::*;

fn one(model: &Model, clip: &str) -> (Crowd, InstanceId) {
    let mut crowd = Crowd::default();
    crowd.animators.set_storing_poses(false);
    let id = crowd.add(model, &Rig::new(model), clip);
    (crowd, id)
}

#[test]
fn whatever_a_character_uses_its_nodes_are_left_alone_and_its_bounds_hold() {
    let model = model();
    let (mut crowd, id) = one(&model, "Slide");
    crowd.scene[id].nodes_mut().set_visible(PROP, false).unwrap();
    let animator = crowd.animator(id);
    let layer = animator.add_layer(LayerBlend::Additive, None).unwrap();
    animator.layer_mut(layer).unwrap().play("March").unwrap();
    animator.override_scale(SPINE, Vec3::splat(3.0), 1.0).unwrap();
    animator.override_rotation(ROOT, Quat::from_rotation_z(2.0), 1.0).unwrap();
    animator.set_morph_weight("Smile", 30.0).unwrap();
    animator.set_two_bone_ik(TwoBoneIk::new(FOOT, Vec3::X * 9.0)).unwrap();
    animator.write_pose(&[Transform::from_translation(Vec3::X); 8]).unwrap();
    animator.fade_written_pose(0.2, 0.0).unwrap();
    crowd.advance(0.9);
    crowd.draw(1.0);
    assert!(crowd.requests[0].written);
    assert_eq!(crowd.scene[id].nodes().pose_stamp(), model.nodes().pose_stamp());
    assert_bounded(&crowd, id);
}

#[test]
fn an_added_part_and_a_shown_node_are_drawn_and_bounded_without_storing() {
    let mut model = model();
    model.nodes_mut().set_visible(PROP, false).unwrap();
    let (mut crowd, id) = one(&model, "Lift");
    let far_out = Transform::from_translation(Vec3::Z * 7.0);
    let lance = Node::new("Lance").with_parent(PROP).with_transform(far_out);
    let lance =
        crowd.scene[id].nodes_mut().add(lance.with_part(NodePart::new(MeshId::new(0), MaterialId::new(0)))).unwrap();
    crowd.scene[id].nodes_mut().set_visible(PROP, true).unwrap();
    let edited = crowd.scene[id].nodes().pose_stamp();
    crowd.advance(0.5);
    crowd.draw(1.0);
    assert_near(crowd.drawn_at(id, lance), [0.0, 2.0, 7.0]);
    assert_eq!(crowd.scene[id].nodes().pose_stamp(), edited);
    assert_bounded(&crowd, id);
}

#[test]
fn a_game_finds_its_feet_between_the_clocks_and_the_goals() {
    let model = model();
    let (mut crowd, id) = one(&model, "March");
    let boot = crowd.scene.add(model.instance());
    crowd.animators.attach_to_bone(boot, id, FOOT, Mat3x4::IDENTITY).unwrap();
    crowd.animator(id).add_marker("March", 0.2, "step").unwrap();
    crowd.animator(id).set_two_bone_ik(TwoBoneIk::new(FOOT, Vec3::NEG_X)).unwrap();

    crowd.animators.advance_clocks(0.25, &mut crowd.scene).unwrap();
    let animator = crowd.animators.get_mut(id).unwrap();
    let foot = animator.world_transform_before_ik(FOOT, &crowd.scene[id]).unwrap().translation();
    assert_near(foot, [0.2, 0.25, 0.5]);
    animator.set_two_bone_ik(TwoBoneIk::new(FOOT, foot.with_y(0.6))).unwrap();
    crowd.animators.settle(&mut crowd.scene).unwrap();

    assert_near(crowd.scene[boot].placement().translation(), [0.2, 0.6, 0.5]);
    assert_eq!(crowd.animators.events().count(), 1);
}

#[test]
fn a_goal_of_no_weight_changes_no_bit() {
    let (mut crowd, id) = one(&model(), "Bow");
    crowd.advance(0.3);
    crowd.draw(1.0);
    let without = crowd.drawn(id);
    let bounds = crowd.scene[id].animated_bounds();
    crowd.animator(id).set_look_at(LookAt::new(ROOT, Vec3::X).with_weight(0.0)).unwrap();
    crowd.advance(0.0);
    crowd.draw(1.0);
    assert_eq!((crowd.drawn(id), crowd.scene[id].animated_bounds()), (without, bounds));
}

#[test]
fn a_distant_character_leaves_its_small_joints_at_rest() {
    // Enough fingers that the last lies past the first register of any width.
    let mut model = model();
    let finger = Node::new("Finger").with_parent(HEAD).with_part(NodePart::new(MeshId::new(0), MaterialId::new(0)));
    let fingers: Vec<_> = (0..24).map(|_| model.nodes_mut().add(finger.clone()).unwrap()).collect();
    let channels = fingers.iter().chain(&[SPINE]).map(|&bone| turn(bone, 0.0, Vec3::Y, &[1.0]));
    model.add_clip(Clip::new("Fidget", channels.collect())).unwrap();
    let (mut crowd, id) = one(&model, "Fidget");
    crowd.animators.set_smallest_joint(0.01);
    crowd.advance(0.1);
    for (screen_size, angle) in [(1.0, 2.0), (0.05, 1.0)] {
        crowd.draw(screen_size);
        assert_near(crowd.drawn(id).0[fingers[23].index()].transform_vector(Vec3::Z), Vec3::Z.rotate_y(angle));
    }
}

#[test]
fn bones_that_move_no_vertex_come_after_those_that_do_however_far_they_go() {
    let mut builder = ModelBuilder::new();
    let root = builder.add_node(Node::new("Root"));
    let [control, limb] = ["Control", "Limb"].map(|name| builder.add_node(Node::new(name).with_parent(root)));
    let mut geometry = Geometry::new(PrimitiveMode::Points, vec![[0.0, 1.0, 0.0]]);
    geometry.influences.push(InfluenceSet { joints: vec![[1, 0, 0, 0]], weights: vec![[1.0, 0.0, 0.0, 0.0]] });
    let skin = builder.add_skin(Skin::new("", vec![control, limb], vec![Mat3x4::IDENTITY; 2]));
    let part = NodePart::new(builder.add_mesh(Mesh::new(geometry).unwrap()), builder.add_material(Material::new("")));
    builder.node_mut(root).unwrap().parts.push(part.with_skin(skin));
    builder.add_clip(Clip::new(
        "",
        vec![slide(control, 1.0, &[[0.0; 3], [5.0; 3]]), turn(limb, 1.0, Vec3::X, &[0.0, 1.0])],
    ));
    assert_eq!(Rig::new(&builder.build().unwrap()).skeleton().order(), [0, 2, 1]);
}
