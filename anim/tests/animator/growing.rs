//! Clips added to a rig, and shared with other models.

use rigwork_anim::glam::{Vec2, Vec3};
use rigwork_anim::graph::{Description, Graph, Layer, State};
use rigwork_anim::{BlendSpace, Rig, RootMotion};
use rigwork_scene::Clip;

use crate::crowd::assert_bounded;
use crate::puppet::*;

fn topple() -> Clip {
    Clip::new("Topple", vec![turn(ROOT, 1.0, Vec3::X, &[0.0, 3.0]), slide(ROOT, 1.0, &[[0.0; 3], [9.0, 0.0, 0.0]])])
}

#[test]
fn a_character_plays_on_through_a_change_of_rig_and_then_has_the_new_clips() {
    let (model, mut crowd) = (model(), Crowd::default());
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
