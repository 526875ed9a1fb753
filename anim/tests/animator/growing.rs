//! Clips added to a rig, and shared with other models.

use rigwork_anim::glam::{Quat, Vec2, Vec3};
use rigwork_anim::graph::{Description, Graph, Layer, State};
use rigwork_anim::{Animator, BlendSpace, BoneMask, LayerBlend, Rig, RootMotion, Transform};
use rigwork_scene::{Clip, ClipId, Model, ModelBuilder, Node, NodeId};

use crate::crowd::assert_bounded;
use crate::puppet::*;

fn topple() -> Clip {
    Clip::new("Topple", vec![turn(ROOT, 1.0, Vec3::X, &[0.0, 3.0]), slide(ROOT, 1.0, &[[0.0; 3], [9.0, 0.0, 0.0]])])
}

#[test]
fn a_character_plays_on_through_a_change_of_rig_and_then_has_the_new_clips() {
    let model = model();
    let mut crowd = Crowd::default();
    let rig = Rig::new(&model);
    let id = crowd.add(&model, &rig, "Slide");
    let animator = crowd.animator(id);
    animator.add_blend_space("Go", &BlendSpace::line([("Slide", 0.0), ("Lift", 1.0)])).unwrap();
    animator.set_blend_position("Go", Vec2::X, 0.0).unwrap();
    animator.set_root_motion(Some(RootMotion::new(HIPS))).unwrap();
    animator.play("Go").unwrap();
    crowd.advance(0.25);

    let grown = rig.with_clips([&topple()]).unwrap();
    assert_eq!((grown.clip_count(), crowd.animators.set_rig(&grown)), (rig.clip_count() + 1, 1));
    crowd.advance(0.25);
    crowd.draw(1.0);
    assert_near(crowd.drawn_at(id, PROP), [0.0, 2.0, 0.0]);
    assert!(crowd.animator(id).clip("Go").unwrap().is_playing() && crowd.animator(id).set_rig(&rig).is_err());

    // No clip of the model moved the root, so neither the bounds nor the ranks of the joints had allowed for that.
    crowd.animators.set_smallest_joint(0.01);
    crowd.animator(id).play("Topple").unwrap();
    crowd.advance(0.9);
    crowd.draw(0.02);
    assert_near(crowd.drawn_at(id, ROOT), [8.1, 0.0, 0.0]);
    assert_bounded(&crowd, id);
}

#[test]
fn a_graph_serves_a_rig_that_was_grown_from_its_own() {
    let mut puppet = Puppet::new();
    let rig = puppet.animator.rig().clone();
    let base = Layer::new("Base").with_states([State::line("Go", "x", [("Slide", 0.0), ("Lift", 1.0)], 0.0)]);
    let graph = Graph::new(&rig, Description::new([rigwork_anim::graph::Parameter::new("x", 1.0)], [base])).unwrap();
    puppet.animator.set_rig(&rig.with_clips([&topple()]).unwrap()).unwrap();
    puppet.animator.set_graph(Some(&graph)).unwrap();
    puppet.step(0.5).assert_at(PROP, [0.0, 2.0, 0.0]);
    assert!(puppet.animator.clip("Go").unwrap().is_playing());
}

#[test]
fn a_faulty_clip_is_refused_by_name() {
    let broken = Clip::new("Broken", vec![slide(ROOT, 1.0, &[[f32::NAN; 3]])]);
    let message = Rig::new(&model()).with_clips([&broken]).unwrap_err().to_string();
    assert!(message.starts_with(r#"clip "Broken": channel 0"#), "{message}");
}

/// The puppet's bones in another order and without Prop, beside a cape with a clip of its own.
fn cousin(spine_height: f32) -> Model {
    let mut builder = ModelBuilder::new();
    let at = |name: &str, position: Vec3| Node::new(name).with_transform(Transform::from_translation(position));
    let cape = builder.add_node(at("Cape", Vec3::NEG_Z).with_parent(NodeId::new(5)));
    for (name, parent, mut position) in BONES[..7].iter().copied().rev() {
        position[1] = if name == "Spine" { spine_height } else { position[1] };
        let mut node = at(if name == "Root" { "Armature" } else { name }, position.into());
        node.parent = parent.map(|parent| NodeId::new(7 - parent.index()));
        builder.add_node(node);
    }
    builder.add_clip(Clip::new("Flutter", vec![turn(cape, 1.0, Vec3::Y, &[0.0, 1.0])]));
    builder.build().unwrap()
}

#[test]
fn another_model_with_the_same_bones_plays_a_rig_s_clips_beside_its_own() {
    let mut lender = Puppet::new();
    let cousin_model = cousin(0.5);
    let rig = lender.animator.rig().share_with(&cousin_model).unwrap();
    assert_eq!((rig.clip_count(), rig.skeleton().order().len()), (8, 8));
    let mut borrower = Puppet { animator: Animator::new(&rig), instance: cousin_model.instance() };
    for puppet in [&mut lender, &mut borrower] {
        let mask = BoneMask::new(puppet.animator.rig()).with_branch("Spine", 1.0).unwrap();
        let layer = puppet.animator.add_layer(LayerBlend::Additive, Some(&mask)).unwrap();
        puppet.animator.layer_mut(layer).unwrap().play("Bow").unwrap();
        for clip in ["Grin", "Lean", "Corner"] {
            puppet.animator.inertialize(clip, 0.5).unwrap();
            puppet.step(0.2);
        }
    }
    for bone in 1..7 {
        assert!(borrower.world(NodeId::new(7 - bone)).abs_diff_eq(&lender.world(NodeId::new(bone)), 1e-5));
    }
    let saved = borrower.animator.save();
    borrower.animator.load(&saved).unwrap();
    borrower.animator.start("Flutter", 1.0, 0.0).unwrap();
    borrower.step(0.5).assert_turned(NodeId::new(0), Quat::from_rotation_y(0.5));

    let message = lender.animator.rig().share_with(&cousin(0.6)).unwrap_err().to_string();
    assert_eq!(message, r#"the skeletons differ: bone "Spine" or an ancestor has another rest pose"#);
}

#[test]
fn shared_keys_take_no_more_memory() {
    let angles: Vec<f32> = (0..5000).map(|key| (key as f32).sin() * 0.3).collect();
    let rig = Rig::new(&model_with(vec![Clip::new("Shiver", vec![turn(SPINE, 100.0, Vec3::X, &angles)])]));
    let cousin = cousin(0.5);
    let mut kept = None;
    let bytes = allocation_counter::measure(|| kept = rig.share_with(&cousin).ok()).bytes_current;
    assert!(kept.is_some() && (bytes as usize) < rig.clip(ClipId::new(0)).unwrap().size_in_bytes() / 2, "{bytes}");
}
