use rigwork_anim::glam::{Quat, Vec3};
use rigwork_anim::{
    AnimatorErrorKind, Interpolation, LayerBlend, LookAt, Mat3x4, PosedMeshes, Rig, RootMotion, SimdPath, TwoBoneIk,
};
use rigwork_scene::{Channel, Clip, InstanceId, Mesh, MeshId, Model, Property};

use crate::puppet::*;

fn one(model: &Model, clip: &str) -> (Crowd, InstanceId) {
    let mut crowd = Crowd::default();
    let id = crowd.add(model, &Rig::new(model), clip);
    (crowd, id)
}

/// Checks every vertex of the current pose against the bounds that culling would use.
#[track_caller]
pub fn assert_bounded(crowd: &Crowd, id: InstanceId) {
    let mut posed = crowd.scene[id].clone().with_placement(Mat3x4::IDENTITY);
    let Some(bounds) = posed.animated_bounds() else { return };
    crowd.animators.get(id).unwrap().clone().store_pose(&mut posed).unwrap();
    let check = |part: rigwork_anim::PosedPart| {
        for &position in part.vertices.positions {
            assert!(
                Vec3::from(position).distance(bounds.center) <= bounds.radius,
                "{position:?} is outside {bounds:?}"
            );
        }
    };
    PosedMeshes::new().for_each_part(&posed, 0, check).unwrap();
}

#[test]
fn interleaved_rigs_are_posed_on_every_path_without_touching_nodes() {
    let model = model();
    let mut crowd = Crowd::default();
    let rigs: Vec<_> = SimdPath::available().map(|path| Rig::new(&model).with_path(path)).collect();
    let ids: Vec<_> = (0..1100).map(|index| crowd.add(&model, &rigs[index % rigs.len()], "Slide")).collect();
    for (index, &id) in ids.iter().enumerate() {
        crowd.animator(id).seek("Slide", index as f32 * 0.001).unwrap();
        crowd.animator(id).crossfade("Grin", 1.0).unwrap();
    }
    crowd.advance(0.5);
    crowd.draw(1.0);
    for (index, &id) in ids.iter().enumerate() {
        assert_near(crowd.drawn_at(id, PROP), [(index as f32 * 0.001 + 0.5) * 0.5, 0.0, 0.0]);
        assert_eq!(crowd.drawn(id).1, [0.25, 0.125, 0.0]);
        assert_eq!(crowd.scene[id].nodes().pose_stamp(), model.nodes().pose_stamp());
    }
}

#[test]
fn root_motion_and_set_morph_weights_reach_a_batched_pose() {
    let (mut crowd, id) = one(&model(), "March");
    crowd.animator(id).set_root_motion(Some(RootMotion::new(HIPS).moving_instance())).unwrap();
    crowd.animator(id).set_morph_weight("Smile", 0.5).unwrap();
    crowd.advance(1.25);
    crowd.draw(1.0);
    assert!(crowd.requests[0].written);
    assert_near(crowd.scene[id].placement().translation(), [0.0, 0.0, 2.5]);
    assert_near(crowd.drawn_at(id, HEAD), [0.0, 2.25, 0.0]);
    assert_eq!(crowd.drawn(id).1, [0.5, 0.25, 0.5]);
}

#[test]
fn clocks_and_events_go_on_without_posing() {
    let (mut crowd, id) = one(&model(), "Slide");
    crowd.advance(4.5);
    assert_eq!(crowd.animators.events().map(|(of, _)| of).collect::<Vec<_>>(), [id, id]);
    crowd.draw(1.0);
    assert_near(crowd.drawn_at(id, PROP), [0.5, 0.0, 0.0]);
}

#[test]
fn an_override_moves_the_pose_into_the_nodes_until_it_ends() {
    let (mut crowd, id) = one(&model(), "Slide");
    crowd.animator(id).override_translation(HEAD, Vec3::Y * 100.0, 1.0).unwrap();
    crowd.advance(0.5);
    assert!(crowd.scene[id].bounds().max.y > 101.5);
    assert_bounded(&crowd, id);
    crowd.animator(id).clear_overrides(HEAD).unwrap();
    crowd.advance(0.5);
    assert!(crowd.scene[id].animated_bounds().unwrap().radius < 5.0 && crowd.scene[id].bounds().max.y < 3.0);
}

#[test]
fn a_clip_that_mirrors_is_kept_in_the_nodes() {
    let flip = Clip::new("Flip", vec![channel(PROP, Property::Scale, 1.0, &[[1.0; 3], [-1.0, 1.0, 1.0]])]);
    let (mut crowd, id) = one(&model_with(vec![flip]), "Flip");
    crowd.animators.set_storing_poses(false);
    crowd.advance(0.75);
    assert_eq!(crowd.scene[id].nodes().globals()[PROP.index()].determinant(), -0.5);
}

#[test]
fn an_edit_between_advance_and_evaluate_is_drawn() {
    let (mut crowd, id) = one(&model(), "Slide");
    crowd.advance(0.5);
    crowd.scene[id].nodes_mut().set_visible(HEAD, false).unwrap();
    crowd.scene[id].nodes_mut().set_parent(PROP, Some(HIPS)).unwrap();
    crowd.draw(1.0);
    assert_near(crowd.drawn_at(id, PROP), [0.5, 1.0, 0.0]);
}

#[test]
fn stored_poses_serve_readers_and_keep_the_fast_path() {
    let (mut crowd, id) = one(&model(), "Slide");
    crowd.advance(0.5);
    crowd.animators.store_poses(&mut crowd.scene).unwrap();
    crowd.advance(0.5);
    crowd.draw(1.0);
    assert_near(crowd.scene[id].nodes().globals()[PROP.index()].translation(), [0.5, 0.0, 0.0]);
    assert_near(crowd.drawn_at(id, PROP), [1.0, 0.0, 0.0]);
    assert!(crowd.animators.detach(id, &mut crowd.scene).is_some());
    crowd.draw(1.0);
    assert!(crowd.requests.is_empty() && crowd.animators.is_empty());
    assert_near(crowd.drawn_at(id, PROP), [1.0, 0.0, 0.0]);
}

#[test]
fn bounds_hold_a_blend_that_swings_outside_both_clips_and_a_spline_that_overshoots() {
    let pose = |name, angle| Clip::new(name, vec![turn(THIGH, 0.0, Vec3::Z, &[angle])]);
    let keys = [[0.0; 3], [0.0; 3], [40.0, 0.0, 0.0], [-40.0, 0.0, 0.0], [0.0; 3], [0.0; 3]];
    let fling = Channel::new(HEAD, Property::Translation, Interpolation::CubicSpline, [0.0, 1.0], keys.as_flattened());
    let swell = vec![
        channel(HIPS, Property::Scale, 1.0, &[[1.0; 3], [3.0; 3]]),
        channel(HEAD, Property::MorphWeights, 1.0, &[[0.0; 2], [-20.0, 30.0]]),
    ];
    for clips in [[pose("A", 0.2), pose("B", 2.9)], [Clip::new("A", vec![fling]), Clip::new("B", swell)]] {
        let (mut crowd, id) = one(&model_with(clips.into()), "A");
        crowd.animator(id).crossfade("B", 2.0).unwrap();
        let layer = crowd.animator(id).add_layer(LayerBlend::Override, None).unwrap();
        crowd.animator(id).layer_mut(layer).unwrap().crossfade("A", 4.0).unwrap();
        for _ in 0..40 {
            crowd.advance(0.11);
            assert!(crowd.scene[id].animated_bounds().is_some());
            assert_bounded(&crowd, id);
        }
    }
}

#[test]
fn bounds_follow_the_clip_and_a_replaced_mesh() {
    let mut model = model();
    let (mut crowd, id) = one(&model, "Bow");
    crowd.advance(0.5);
    assert!(crowd.scene[id].animated_bounds().unwrap().radius < 2.0, "Lean's eight metres must not count");
    let mut geometry = model.assets().meshes()[0].geometry().unwrap().clone();
    geometry.positions[0] = [50.0; 3];
    model.replace_mesh(MeshId::new(0), Mesh::new(geometry).unwrap()).unwrap();
    crowd.advance(0.0);
    assert_bounded(&crowd, id);
}

#[test]
fn removed_instances_lose_their_animators_and_a_foreign_one_stops_no_other() {
    let model = model();
    let mut crowd = Crowd::default();
    let rig = Rig::new(&model);
    let [replaced, removed, kept] = [(); 3].map(|()| crowd.add(&model, &rig, "Slide"));
    crowd.scene.remove(replaced);
    let foreign = crowd.add(&crate::puppet::model(), &rig, "Lift");
    crowd.scene.remove(removed);
    assert_eq!(crowd.animators.advance(0.5, &mut crowd.scene).unwrap_err().kind(), AnimatorErrorKind::OtherRig);
    assert_eq!(
        [replaced, removed, kept, foreign].map(|id| crowd.animators.get(id).is_some()),
        [false, false, true, true]
    );
    crowd.draw(1.0);
    assert_near(crowd.drawn_at(kept, PROP), [0.5, 0.0, 0.0]);
}

#[test]
fn riders_follow_in_the_same_frame_in_any_order() {
    let model = model();
    let mut crowd = Crowd::default();
    let rig = Rig::new(&model);
    let sword = crowd.scene.add(model.instance());
    let [rider, horse] = ["Lift", "Slide"].map(|clip| crowd.add(&model, &rig, clip));
    crowd.scene[horse].set_position(Vec3::Z * 10.0);
    crowd.animator(rider).override_rotation(PROP, Quat::from_rotation_y(std::f32::consts::PI), 1.0).unwrap();
    crowd.animators.attach_to_bone(sword, rider, "Prop", Mat3x4::from_translation(Vec3::Z)).unwrap();
    crowd.animators.attach_to_bone(rider, horse, PROP, Mat3x4::IDENTITY).unwrap();
    assert!(crowd.animators.attach_to_bone(horse, rider, PROP, Mat3x4::IDENTITY).is_err());
    crowd.advance(0.5);
    assert_near(crowd.scene[sword].placement().translation(), [0.5, 2.0, 9.0]);

    crowd.scene.remove(horse);
    crowd.advance(0.25);
    assert_near(crowd.scene[sword].placement().translation(), [0.5, 3.0, 9.0]);
    assert_eq!([rider, sword].map(|id| crowd.animators.detach_from_bone(id)), [false, true]);
}

#[test]
fn distant_characters_are_posed_in_turns_and_near_ones_always() {
    let model = model();
    let mut crowd = Crowd::default();
    let rig = Rig::new(&model);
    let ids = [(); 8].map(|()| crowd.add(&model, &rig, "Slide"));
    crowd.animators.set_distant_interval(0.1, 4);
    for frame in 1..=12 {
        crowd.advance(0.125);
        crowd.draw(if frame < 12 { 0.05 } else { 0.2 });
        let mut lags = ids.map(|id| frame - (crowd.drawn_at(id, PROP).x * 8.0).round() as i32);
        lags.sort();
        match frame {
            1 | 12 => assert_eq!(lags, [0; 8]),
            4.. => assert_eq!(lags, [0, 0, 1, 1, 2, 2, 3, 3]),
            _ => assert!(lags[7] < frame),
        }
    }
}

#[test]
fn a_removed_instance_cannot_take_its_successors_animator() {
    let model = model();
    let (mut crowd, removed) = one(&model, "Grin");
    crowd.scene.remove(removed);
    let successor = crowd.add(&model, &Rig::new(&model), "Slide");
    assert_eq!(successor.index(), removed.index());
    crowd.animators.attach(removed, &Rig::new(&model)).play("Grin").unwrap();
    crowd.advance(0.5);
    crowd.draw(1.0);
    assert_near(crowd.drawn_at(successor, PROP), [0.5, 0.0, 0.0]);
}

#[test]
fn goals_that_are_set_after_advancing_are_drawn() {
    for (stores, is_reparented) in [(true, false), (false, false), (true, true)] {
        let (mut crowd, id) = one(&model(), "Slide");
        crowd.animators.set_storing_poses(stores);
        if is_reparented {
            crowd.scene[id].nodes_mut().set_parent(PROP, Some(HIPS)).unwrap();
        }
        let aim = |crowd: &mut Crowd, side: f32| {
            crowd.animator(id).set_look_at(LookAt::new(HEAD, Vec3::new(5.0 * side, 2.0, 0.0))).unwrap();
            crowd.animator(id).set_two_bone_ik(TwoBoneIk::new(FOOT, Vec3::new(0.2, 0.5, 0.5 * side))).unwrap();
        };
        aim(&mut crowd, 1.0);
        crowd.advance(0.1);
        aim(&mut crowd, -1.0);
        crowd.draw(1.0);
        assert_near(crowd.drawn_at(id, FOOT), [0.2, 0.5, -0.5]);
        assert_near(crowd.drawn(id).0[HEAD.index()].transform_vector(Vec3::Z), Vec3::NEG_X);
    }
}

#[test]
fn assigning_a_clone_back_without_its_scene_undoes_a_later_override() {
    for was_stored_before in [false, true] {
        let (mut crowd, id) = one(&model(), "Slide");
        if was_stored_before {
            crowd.animator(id).override_translation(FOOT, Vec3::X, 1.0).unwrap();
        }
        crowd.advance(0.5);
        let saved = crowd.animators.clone();
        crowd.animator(id).override_translation(HEAD, Vec3::Y * 100.0, 1.0).unwrap();
        crowd.animator(id).set_morph_weight("Blink", 3.0).unwrap();
        crowd.advance(0.5);
        crowd.animators = saved;
        crowd.advance(0.25);
        crowd.draw(1.0);
        assert_near(crowd.drawn_at(id, HEAD), [0.0, 2.0, 0.0]);
        assert_near(crowd.drawn_at(id, PROP), [0.75, 0.0, 0.0]);
        assert_eq!(crowd.drawn(id).1, [0.0, 0.25, 0.0]);
    }
}

#[test]
fn a_clip_that_enlarges_a_character_raises_its_radius_and_others_leave_it() {
    let grow = Clip::new("Grow", vec![channel(ROOT, Property::Scale, 0.0, &[[100.0; 3]])]);
    let model = model_with(vec![grow, Clip::new("Bow", vec![turn(SPINE, 1.0, Vec3::X, &[0.0, 1.0])])]);
    for (clip, factor) in [("Bow", 1.0), ("Grow", 100.0)] {
        let (mut crowd, id) = one(&model, clip);
        crowd.advance(0.5);
        let radius = crowd.scene[id].animated_radius().unwrap() / model.bounds().sphere().radius;
        assert!((radius / factor - 1.0).abs() < 1e-3, "{clip}: {radius}");
    }
}
