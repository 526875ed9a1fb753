//! A crowd that is shared among threads goes exactly as it does on one.

use fastrand::Rng;
use rigwork_anim::glam::{Vec2, Vec3};
use rigwork_anim::{BlendSpace, LayerBlend, Mat3x4, Rig, RootMotion, Spring, SpringChain, Springs};
use rigwork_scene::InstanceId;

use crate::puppet::*;
use crate::random_calls::{edit_nodes, instant_call, smooth_call};

/// Enough for several shares, also after some have gone.
const CHARACTERS: usize = 5000;

fn populate(rng: &mut Rng) -> (Crowd, Vec<InstanceId>) {
    let model = model();
    let rig = Rig::new(&model);
    let chain = SpringChain::between(&rig, THIGH, FOOT, Spring::default()).unwrap();
    let springs = Springs::new(&rig, &[chain]).unwrap();
    let mut crowd = Crowd::default();
    let ids: Vec<_> = (0..CHARACTERS).map(|_| crowd.add(&model, &rig, "March")).collect();
    for pair in ids.chunks(2) {
        let animator = crowd.animator(pair[0]);
        animator.add_blend_space("Space", &BlendSpace::plane([(0, Vec2::ZERO), (1, Vec2::X), (2, Vec2::Y)])).unwrap();
        animator.add_layer(LayerBlend::Override, None).unwrap();
        animator.add_layer(LayerBlend::Additive, None).unwrap();
        animator.set_root_motion(rng.bool().then(|| RootMotion::new(HIPS).moving_instance())).unwrap();
        match rng.u8(..20) {
            0 => animator.set_springs(Some(&springs)).unwrap(),
            1 => crowd.animators.attach_to_bone(pair[1], pair[0], HEAD, Mat3x4::from_translation(Vec3::Y)).unwrap(),
            2 => crowd.animators.follow_skeleton(pair[1], pair[0]).unwrap(),
            _ => {}
        }
    }
    (crowd, ids)
}

/// All that a game can see of each frame, a line for each character.
fn play(parallel: bool) -> Vec<String> {
    let rng = &mut Rng::with_seed(7);
    let (mut crowd, mut ids) = populate(rng);
    crowd.animators.set_parallel(parallel);
    let mut seen = Vec::new();
    for frame in 0..8 {
        crowd.animators.set_storing_poses(frame < 4);
        // Neighbours and the last go too, since a member that is gone can take another's seat.
        for index in [ids.len() - 1, ids.len() - 2, 3000, 3000, rng.usize(..3000)] {
            crowd.scene.remove(ids.remove(index));
        }
        for _ in 0..300 {
            let id = ids[rng.usize(..ids.len())];
            match rng.u8(..8) {
                0 => edit_nodes(rng, &mut crowd.scene[id]),
                1 => _ = instant_call(rng, crowd.animator(id)),
                _ => _ = smooth_call(rng, crowd.animator(id)),
            }
        }

        let Crowd { animators, scene, .. } = &mut crowd;
        let outcome = match frame % 2 {
            0 => animators.advance(0.3, scene),
            _ => animators.advance_clocks(0.3, scene).and_then(|()| animators.settle(scene)),
        };
        seen.push(format!("{outcome:?}"));
        for (id, animator) in animators.iter() {
            let instance = &scene[id];
            let room = (instance.animated_bounds(), instance.animated_radius());
            let events: Vec<_> = animator.events().collect();
            let bone = animator.model_transform(FOOT, instance);
            let nodes = instance.nodes().globals();
            seen.push(format!("{frame} {id:?} {:?} {room:?} {events:?} {bone:?} {nodes:?}", instance.placement()));
        }
    }
    seen
}

#[test]
fn threads_change_no_pose_bound_placement_event_or_order() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    let shared = pool.install(|| play(true));
    let alone = play(false);
    assert_eq!(shared.len(), alone.len());
    for (shared, alone) in shared.iter().zip(&alone) {
        assert_eq!(shared, alone);
    }
}
