use fastrand::Rng;
use rigwork_anim::glam::{Quat, Vec3};
use rigwork_anim::{Collider, Rig, Spring, SpringChain, Springs, Transform};
use rigwork_scene::{Loader, NodeId};

use crate::crowd::assert_bounded;
use crate::puppet::*;

const FRAME: f32 = 1.0 / 60.0;
const TIP: NodeId = NodeId::new(4);

/// Four bones of 0.25 that point back from the origin, and swing from the second on.
fn tailed(spring: Spring, finish: impl FnOnce(SpringChain) -> SpringChain) -> Puppet {
    let mut puppet = Puppet::of(&rope(5, Vec3::NEG_Z * 0.25, Vec::new()));
    let rig = puppet.animator.rig().clone();
    let chain = SpringChain::between(&rig, 1, 3, spring).unwrap().with_tail_bone(TIP);
    puppet.animator.set_springs(Some(&Springs::new(&rig, &[finish(chain)]).unwrap())).unwrap();
    puppet.step(FRAME);
    puppet
}

fn tip_in_model(puppet: &Puppet) -> Vec3 {
    puppet.instance.nodes().globals()[TIP.index()].translation()
}

#[test]
fn at_sixty_frames_a_second_it_is_the_algorithm_of_the_vrm_specification() {
    let stiffness = 0.7;
    let drag = 0.2;
    let gravity = Vec3::new(0.1, -0.3, 0.0);
    let mut puppet =
        tailed(Spring::default().with_stiffness(stiffness).with_drag(drag).with_gravity(gravity), |chain| chain);
    puppet.animator.reset_springs();
    let mut tails = [2.0, 3.0, 4.0].map(|bones| [Vec3::NEG_Z * 0.25 * bones; 2]);
    for frame in 0..90 {
        let position = Vec3::X * (frame as f32 * 0.2).sin() * 0.3;
        let mut rotation = Quat::from_rotation_y(frame as f32 * 0.02);
        puppet.instance.set_placement(Transform { translation: position, rotation, scale: Vec3::ONE });
        let mut head = position + rotation * Vec3::NEG_Z * 0.25;
        for [before, tail] in &mut tails {
            let axis = rotation * Vec3::NEG_Z;
            let next = *tail + (*tail - *before) * (1.0 - drag) + (axis * stiffness + gravity) * FRAME;
            let direction = (next - head).normalize();
            rotation = Quat::from_rotation_arc(axis, direction) * rotation;
            head += direction * 0.25;
            *before = std::mem::replace(tail, head);
        }
        let miss = puppet.step(FRAME).world(TIP).translation().distance(head);
        assert!(miss < 2e-3, "frame {frame} is off by {miss}");
    }
}

#[test]
fn the_swing_hardly_depends_on_the_frame_rate_and_comes_to_rest() {
    let swung = |rate: u16| {
        let mut puppet = tailed(Spring::default().with_drag(0.3), |chain| chain);
        for frame in 1..=rate / 2 {
            puppet.instance.set_position(Vec3::X * 1.5 * f32::from(frame) / f32::from(rate));
            puppet.step(f32::from(rate).recip());
        }
        puppet
    };
    let mut usual = swung(60);
    assert!(tip_in_model(&usual).x < -0.3);
    for rate in [10, 30, 144, 1000] {
        let gap = tip_in_model(&swung(rate)).distance(tip_in_model(&usual));
        assert!(gap < 0.03, "{rate} frames a second differ by {gap}");
    }
    assert!(usual.animator.are_springs_moving());
    for _ in 0..20 {
        usual.step(0.25);
    }
    assert_near(tip_in_model(&usual), Vec3::NEG_Z);
    assert!(!usual.animator.are_springs_moving());
}

#[test]
fn neither_a_teleport_nor_the_motion_of_its_center_swings_a_chain() {
    let moved = |puppet: &mut Puppet, translation, yaw| {
        puppet.instance.set_placement(Transform {
            translation,
            rotation: Quat::from_rotation_y(yaw),
            scale: Vec3::ONE,
        });
        tip_in_model(puppet.step(FRAME))
    };
    let mut puppet = tailed(Spring::default(), |chain| chain);
    assert_near(moved(&mut puppet, Vec3::X * 500.0, 0.0), Vec3::NEG_Z);
    assert_near(moved(&mut puppet, Vec3::X * 500.0, 2.0), Vec3::NEG_Z);
    assert!(moved(&mut puppet, Vec3::new(500.0, 0.1, 0.0), 2.0).y < -0.05);
    assert_near(
        moved(&mut tailed(Spring::default(), |chain| chain.with_center(NodeId::new(0))), Vec3::Y * 0.1, 0.1),
        Vec3::NEG_Z,
    );
}

#[test]
fn tips_keep_out_of_spheres_and_capsules() {
    let limp = Spring::default().with_stiffness(0.0).with_gravity(Vec3::NEG_Y).with_radius(0.05);
    let center = Vec3::new(0.0, -0.5, -0.2);
    let ends = [center - Vec3::X, center + Vec3::X * 3.0];
    for collider in [Collider::sphere(NodeId::new(0), center, 0.3), Collider::capsule(NodeId::new(0), ends, 0.3)] {
        let mut puppet = tailed(limp, |chain| chain.with_colliders(&[collider]));
        let mut nearest = f32::INFINITY;
        for _ in 0..200 {
            puppet.step(FRAME);
            nearest = (2..5)
                .map(|bone| puppet.world(NodeId::new(bone)).translation().distance(center))
                .fold(nearest, f32::min);
        }
        assert!((0.33..0.351).contains(&nearest), "{nearest}");
    }
}

#[test]
fn a_chain_that_hangs_from_another_swings_as_one_long_chain_does() {
    let spring = Spring::default().with_gravity(Vec3::NEG_Y * 0.5);
    let mut whole = tailed(spring, |chain| chain);
    let mut split = whole.clone();
    let rig = whole.animator.rig().clone();
    let part = |first: usize, last: usize| {
        SpringChain::between(&rig, first, last, spring).unwrap().with_tail_bone(NodeId::new(last + 1))
    };
    split.animator.set_springs(Some(&Springs::new(&rig, &[part(2, 3), part(1, 1)]).unwrap())).unwrap();
    for _ in 0..20 {
        whole.step(0.25);
        split.step(0.25);
    }
    for frame in 0..40 {
        for puppet in [&mut whole, &mut split] {
            puppet.instance.set_position(Vec3::X * frame as f32 * 0.02);
            puppet.step(FRAME);
        }
        assert!(tip_in_model(&split).distance(tip_in_model(&whole)) < 1e-3);
    }
    let message = Springs::new(&rig, &[part(1, 2), part(2, 3)]).unwrap_err().to_string();
    assert!(message.starts_with("spring chain 1: ") && message.contains("has a spring already"), "{message}");
}

#[test]
fn springs_stay_finite_and_in_bounds_whatever_happens_to_them() {
    for seed in 0..30 {
        let rng = &mut Rng::with_seed(seed);
        let size = |rng: &mut Rng| [0.0, 1e-30, 1e-3, 1.0, 1.0, 1.0, 1e3, 1e30][rng.usize(..8)] * rng.f32();
        let model = rope(6, random_vector(rng) * size(rng).min(1.0), Vec::new());
        let rig = Rig::new(&model);
        let mut crowd = Crowd::default();
        let spring = Spring::default().with_stiffness(size(rng)).with_drag(size(rng).min(1.0)).with_radius(size(rng));
        let chain = SpringChain::between(&rig, 1, 5, spring.with_gravity(random_vector(rng) * size(rng))).unwrap();
        let collider =
            Collider::capsule(NodeId::new(rng.usize(..6)), [Vec3::ZERO, random_vector(rng) * size(rng)], size(rng));
        let id = crowd.scene.add(model.instance());
        let springs = Springs::new(&rig, &[chain.with_colliders(&[collider])]).unwrap();
        crowd.animators.attach(id, &rig).set_springs(Some(&springs)).unwrap();
        for frame in 0..40 {
            let rotation = Quat::from_scaled_axis(random_vector(rng) * size(rng).min(3.0));
            let scale = if frame % 8 == 7 { random_vector(rng) * size(rng) } else { Vec3::ONE };
            crowd.scene[id].set_placement(Transform { translation: random_vector(rng) * size(rng), rotation, scale });
            crowd.animator(id).override_rotation(2, Quat::from_scaled_axis(random_vector(rng)), rng.f32()).unwrap();
            crowd.advance(size(rng) * 0.1);
            let is_sound = |local: &Transform| local.is_finite() && local.rotation.is_normalized();
            assert!(crowd.scene[id].nodes().transforms().iter().all(is_sound), "frame {frame} of seed {seed}");
            assert_bounded(&crowd, id);
        }
    }
}

#[test]
fn one_call_swings_the_hair_of_a_vrm_file() {
    let text = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
        "nodes": [{"children": [1]}, {"children": [2], "translation": [0, 1, 0]}, {"translation": [0.5, 0, 0]}],
        "extensions": {
            "VRMC_vrm": {"specVersion": "1.0", "humanoid": {"humanBones": {"hips": {"node": 0}}}},
            "VRMC_springBone": {"specVersion": "1.0",
                "colliders": [{"node": 0, "shape": {"sphere": {"offset": [0, 0.5, 0], "radius": 0.5}}}],
                "colliderGroups": [{"colliders": [0]}],
                "springs": [{"colliderGroups": [0], "joints": [{"node": 1, "stiffness": 0, "gravityPower": 1}, {"node": 2}]}]}}}"#;
    let model = Loader::new().load_bytes(text.as_bytes(), "hair.gltf").unwrap();
    let mut puppet = Puppet::of(&model);
    let springs = Springs::of_avatar(puppet.animator.rig(), model.avatar().unwrap()).unwrap();
    puppet.animator.set_springs(Some(&springs)).unwrap();
    for _ in 0..20 {
        puppet.step(0.25);
    }
    // It has fallen onto the sphere, where the two radii make an equilateral triangle.
    assert!(puppet.world(NodeId::new(2)).translation().distance(Vec3::new(0.433, 0.75, 0.0)) < 0.01);
}
