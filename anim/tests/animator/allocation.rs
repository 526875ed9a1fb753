use rigwork_anim::glam::{Quat, Vec2, Vec3};
use rigwork_anim::{Animator, BlendSpace, LayerBlend, LookAt, Mat3x4, Rig, RootMotion, TwoBoneIk};

use crate::puppet::*;

fn use_everything(animator: &mut Animator) {
    let space = animator.add_blend_space("Go", &BlendSpace::line([("Bow", 0.0), ("March", 1.0)])).unwrap();
    animator.set_blend_position(space, Vec2::X, 3.0).unwrap();
    animator.crossfade(space, 2.0).unwrap();
    animator.add_marker(space, 0.5, "step").unwrap();
    animator.set_root_motion(Some(RootMotion::new(HIPS).with_turning().moving_instance())).unwrap();
    for blend in [LayerBlend::Override, LayerBlend::Additive] {
        let layer = animator.add_layer(blend, None).unwrap();
        animator.layer_mut(layer).unwrap().crossfade("Grin", 1.0).unwrap();
    }
    animator.write_pose(animator.rig().clone().nodes().transforms()).unwrap();
    animator.fade_written_pose(0.5, 2.0).unwrap();
    steer(animator, 0.0);
}

/// What a game sets on every frame.
fn steer(animator: &mut Animator, time: f32) {
    animator.override_rotation(SPINE, Quat::from_rotation_y(time), 0.5).unwrap();
    animator.set_morph_weight("Blink", time).unwrap();
    animator.set_two_bone_ik(TwoBoneIk::new(FOOT, Vec3::Z * time)).unwrap();
    animator.set_look_at(LookAt::new(HEAD, Vec3::X * time)).unwrap();
}

#[test]
fn only_the_first_update_allocates() {
    let mut puppet = Puppet::playing("Slide");
    use_everything(&mut puppet.animator);
    puppet.step(0.0);
    puppet.animator.morph_weight(0, &puppet.instance).unwrap();
    let mut events = 0;
    let counted = allocation_counter::measure(|| {
        for frame in 0..50 {
            steer(&mut puppet.animator, frame as f32);
            events += puppet.step(if frame == 40 { 100.0 } else { 0.1 }).animator.events().count();
            puppet.animator.world_transform("Foot", &puppet.instance).unwrap();
        }
    });
    assert!(events > 200);
    assert_eq!(counted.count_total, 0);
}

#[test]
fn a_warm_crowd_allocates_nothing_even_as_it_crossfades() {
    let model = model();
    let mut crowd = Crowd::default();
    let rig = Rig::new(&model);
    let ids = [(); 20].map(|()| crowd.add(&model, &rig, "Slide"));
    use_everything(crowd.animator(ids[0]));
    crowd.animator(ids[1]).set_morph_weight("Smile", 0.5).unwrap();
    crowd.animators.attach_to_bone(ids[2], ids[3], HEAD, Mat3x4::IDENTITY).unwrap();
    crowd.animators.set_distant_interval(0.1, 3);
    let mut frame = |index: usize| {
        for &id in &ids[1..] {
            // The second of these interrupts the first.
            crowd.animator(id).crossfade(["Lift", "Bow", "Bow", "Grin", "Grin"][index / 4 % 5], 0.6).unwrap();
        }
        crowd.advance(0.1);
        crowd.draw(if index.is_multiple_of(2) { 0.05 } else { 1.0 });
    };
    frame(0);
    let warm = allocation_counter::measure(|| {
        for index in 1..40 {
            frame(index);
        }
    });
    assert_eq!(warm.count_total, 0);
}

#[test]
fn a_warm_crowd_of_game_characters_allocates_nothing_stored_or_not() {
    for stores in [true, false] {
        let model = model();
        let rig = Rig::new(&model);
        let mut crowd = Crowd::default();
        crowd.animators.set_storing_poses(stores);
        crowd.animators.set_smallest_joint(0.01);
        let ids = [(); 20].map(|()| crowd.add(&model, &rig, "Slide"));
        for id in ids {
            use_everything(crowd.animator(id));
            let sword = crowd.scene.add(model.instance());
            crowd.animators.attach_to_bone(sword, id, FOOT, Mat3x4::IDENTITY).unwrap();
        }
        crowd.scene[ids[0]].nodes_mut().set_visible(PROP, false).unwrap();
        let mut frame = |index: usize| {
            let time = index as f32 + 1.0;
            crowd.scene[ids[1]].nodes_mut().transform_mut(ROOT).unwrap().translation.x = time;
            crowd.scene[ids[2]].nodes_mut().set_matrix(PROP, Some(Mat3x4::from_translation(Vec3::Y * time))).unwrap();
            crowd.animators.advance_clocks(0.1, &mut crowd.scene).unwrap();
            for (id, animator) in crowd.animators.iter_mut() {
                animator.world_transform_before_ik(FOOT, &crowd.scene[id]).unwrap();
                steer(animator, time);
            }
            crowd.animators.settle(&mut crowd.scene).unwrap();
            crowd.draw(if index.is_multiple_of(2) { 0.05 } else { 1.0 });
        };
        frame(0);
        frame(1);
        let warm = allocation_counter::measure(|| {
            for index in 2..30 {
                frame(index);
            }
        });
        assert_eq!(warm.count_total, 0, "storing: {stores}");
    }
}

#[test]
fn an_animator_is_small_and_starts_without_the_heap() {
    fn is_shareable<T: Send + Sync + 'static>(_: &T) {}
    let rig = Rig::new(&model());
    is_shareable(&(rig.clone(), Animator::new(&rig), rigwork_anim::Animators::new()));
    assert_eq!(allocation_counter::measure(|| Animator::new(&rig).play("Bow").unwrap()).count_total, 0);
    assert!(size_of::<Animator>() <= 224, "{} bytes", size_of::<Animator>());
}
