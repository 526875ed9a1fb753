//! Random graphs, driven at random. No transition makes the pose jump, and a state that is put back replays to the same bits.

use fastrand::Rng;
use rigwork_anim::glam::{Quat, Vec2, Vec3};
use rigwork_anim::graph::*;
use rigwork_anim::{
    Animator, ChainIk, Collider, EventKind, FootPlacement, Ground, JointLimit, LayerBlend, LookAt, LoopMode, Mat3x4,
    Rig, RootMotion, SimdPath, Spring, SpringChain, Springs,
};
use rigwork_scene::{InstanceId, Model};

use crate::crowd::assert_bounded;
use crate::puppet::*;
use crate::random_calls::{Snapshot, cycle};

const CLIPS: [&str; 5] = ["Animation 0", "Animation 1", "Animation 2", "Animation 3", "Animation 4"];
const STATES: usize = 6;
const SHORTEST_FADE: f32 = 0.25;
const FRAME: f32 = 0.004;
/// In units a second. The clips span about one unit, and a beat or a fade takes a tenth of a second at least.
const FASTEST: f32 = 25.0;

fn state_name(layer: usize, index: usize) -> &'static str {
    [["A", "B", "C", "D", "E", "F"], ["a", "b", "c", "d", "e", "f"]][layer][index]
}

/// The first state is a machine, with the next two inside it.
fn random_state(rng: &mut Rng, layer: usize, index: usize) -> State {
    let name = state_name(layer, index);
    let mode = [LoopMode::Once, LoopMode::Loop, LoopMode::Loop, LoopMode::PingPong][rng.usize(..4)];
    let state = match rng.u8(..6) {
        _ if index == 0 => return State::machine(name, state_name(layer, 1)),
        0 => State::empty(name),
        1 | 2 => {
            let first = rng.usize(..3);
            let clips = CLIPS[first..].iter().copied().zip([Vec2::ZERO, Vec2::X, Vec2::Y]);
            State::plane(name, ["x", "y"], clips, SHORTEST_FADE).with_loop_mode(mode)
        }
        3 => State::clip(name, CLIPS[rng.usize(..5)]).with_speed_parameter("x"),
        _ => State::clip(name, CLIPS[rng.usize(..5)]).with_loop_mode(mode).with_speed(rng.f32() * 2.0 - 1.0),
    };
    if index < 3 { state.inside(state_name(layer, 0)) } else { state }
}

fn random_transition(rng: &mut Rng, layer: usize) -> Transition {
    let mut transition = Transition::from_any(state_name(layer, rng.usize(..STATES)), SHORTEST_FADE + rng.f32() * 0.25);
    transition.from = (rng.u8(..5) > 0).then(|| state_name(layer, rng.usize(..STATES)).into());
    transition.exit_time = (rng.u8(..3) == 0).then(|| rng.f32());
    transition.blend = if rng.bool() { Blend::Inertial } else { Blend::Crossfade };
    transition.in_step = rng.u8(..3) == 0;
    transition.start = (!transition.in_step && rng.u8(..3) == 0).then(|| rng.f32());
    transition.priority = rng.i32(-1..2);
    transition.interruption = [Interruption::Always, Interruption::ByPriority, Interruption::Never][rng.usize(..3)];
    let transition = transition.when(Condition::on(["a", "b"][rng.usize(..2)]));
    if rng.bool() { transition.when(Condition::above("x", rng.f32() * 0.5)) } else { transition }
}

/// The first seeds take each path. The others take the one that is quickest in a debug build.
fn path_of(seed: u64) -> SimdPath {
    SimdPath::available().nth(seed as usize).unwrap_or(SimdPath::SCALAR)
}

pub struct Cast {
    pub model: Model,
    pub rig: Rig,
    pub graph: Graph,
    pub springs: Springs,
}

impl Cast {
    pub fn new(rng: &mut Rng, path: SimdPath) -> Self {
        let model = model_with(CLIPS.map(|_| cycle(rng)).into());
        let rig = Rig::new(&model).with_path(path);
        let blend = [LayerBlend::Override, LayerBlend::Additive][rng.usize(..2)];
        let mut layers = [Layer::new("Base"), Layer::new("Upper").with_blend(blend).with_branch("Spine", 0.8)];
        for (index, layer) in layers.iter_mut().enumerate() {
            layer.states = (0..STATES).map(|state| random_state(rng, index, state)).collect();
            layer.transitions = (0..16).map(|_| random_transition(rng, index)).collect();
        }
        let parameters =
            [Parameter::new("x", 0.5), Parameter::new("y", 0.0), Parameter::trigger("a"), Parameter::trigger("b")];
        let mut description = Description::new(parameters, layers);
        for clip in &model.assets().clips()[..3] {
            let names = if rng.bool() { ["left", "right"] } else { ["right", "left"] };
            for (share, name) in [0.1, 0.55].into_iter().zip(names) {
                description.markers.push(ClipMarker::sync(
                    &clip.name,
                    (share + rng.f32() * 0.15) * clip.duration(),
                    name,
                ));
            }
        }
        let chain = SpringChain::between(&rig, SPINE, HEAD, Spring::default().with_gravity(Vec3::X)).unwrap();
        let springs = Springs::new(&rig, &[chain.with_colliders(&[Collider::sphere(HIPS, Vec3::ONE, 0.9)])]).unwrap();
        Self { graph: Graph::new(&rig, description).unwrap(), model, rig, springs }
    }

    /// With only what is shared, as a game would have it before loading.
    pub fn equip(&self, animator: &mut Animator) {
        animator.set_graph(Some(&self.graph)).unwrap();
        animator.set_springs(Some(&self.springs)).unwrap();
    }

    /// Characters that use every stage.
    pub fn crowd(&self, count: usize) -> Crowd {
        let mut crowd = Crowd::default();
        for _ in 0..count {
            let animator = crowd.animators.attach(crowd.scene.add(self.model.instance()), &self.rig);
            self.equip(animator);
            animator.set_root_motion(Some(RootMotion::new(HIPS).with_turning().moving_instance())).unwrap();
            animator.set_foot_placement(Some(FootPlacement::new(HIPS, [FOOT]))).unwrap();
            animator.set_joint_limit(JointLimit::cone(SPINE, Vec3::Y, 0.8)).unwrap();
            animator.set_loop_range(0, Some(0.1..0.4)).unwrap();
            animator.add_layer(LayerBlend::Override, None).unwrap();
            animator.write_pose(self.rig.nodes().transforms()).unwrap();
        }
        crowd
    }
}

/// There may be no way to travel, and an error takes memory.
fn drive(rng: &mut Rng, animator: &mut Animator, may_fail: bool) {
    let state = state_name(rng.usize(..2), rng.usize(..STATES));
    match rng.u8(..8) {
        0 if may_fail => _ = animator.travel(state),
        1 => animator.jump_to(state, SHORTEST_FADE).unwrap(),
        2 | 3 => animator.set_parameter(rng.usize(..2), rng.f32()).unwrap(),
        _ => animator.trigger(rng.usize(2..4)).unwrap(),
    }
}

#[test]
fn no_transition_makes_the_pose_jump() {
    let mut entered = 0;
    for seed in 0..24 {
        let rng = &mut Rng::with_seed(seed);
        let cast = Cast::new(rng, path_of(seed));
        let mut crowd = Crowd::default();
        let id = crowd.scene.add(cast.model.instance());
        crowd.animators.attach(id, &cast.rig).set_graph(Some(&cast.graph)).unwrap();
        crowd.animator(id).set_root_motion(rng.bool().then(|| RootMotion::new(HIPS))).unwrap();
        let mut posed = cast.model.instance();
        let mut frame = |crowd: &mut Crowd, seconds| {
            crowd.advance(seconds);
            entered += crowd.animators.events().filter(|(_, event)| matches!(event.kind, EventKind::Enter(_))).count();
            crowd.animator(id).store_pose(&mut posed).unwrap();
            Snapshot::of(&posed)
        };
        let mut pose = frame(&mut crowd, 0.0);
        for call in 0..50 {
            drive(rng, crowd.animator(id), true);
            // An update of no time takes the transition, and must show the same pose.
            let still = frame(&mut crowd, 0.0);
            assert!(still.distance(&pose) < 1e-4, "call {call} of seed {seed} jumps by {}", still.distance(&pose));
            let moved = frame(&mut crowd, FRAME).distance(&still);
            assert!(moved < FASTEST * FRAME, "the frame after call {call} of seed {seed} moves by {moved}");
            let later = frame(&mut crowd, rng.f32() * 0.3);
            assert_bounded(&crowd, id);
            pose = frame(&mut crowd, FRAME);
            assert!(pose.distance(&later) < FASTEST * FRAME, "a later frame of call {call} of seed {seed} jumps");
        }
    }
    assert!(entered > 600, "only {entered} states were entered");
}

/// One frame of a game, whose inputs come from `rng`.
pub fn play(rng: &mut Rng, crowd: &mut Crowd, may_fail: bool) {
    for (_, animator) in crowd.animators.iter_mut() {
        drive(rng, animator, may_fail);
        let target = random_vector(rng) * 2.0;
        match rng.u8(..12) {
            0 => animator.set_chain_ik(ChainIk::new(SPINE, HEAD, target).with_weight(rng.f32())),
            1 => animator.set_look_at(LookAt::new(HEAD, target).with_up(Vec3::Y).spread_from(SPINE)),
            2 => animator.offset_rotation(HIPS, Quat::from_scaled_axis(target * 0.1), rng.f32()),
            3 => animator.set_morph_weight("Blink", rng.f32()),
            4 => animator.fade_written_pose(f32::from(rng.bool()) * 0.5, 0.3),
            5 => animator.layer_mut(rigwork_anim::LayerId::new(2)).unwrap().play_once(1, 0.0, 0.2),
            _ => Ok(()),
        }
        .unwrap();
    }
    crowd.animators.advance_clocks(rng.f32() * 0.1, &mut crowd.scene).unwrap();
    for (id, animator) in crowd.animators.iter_mut() {
        let ground = |foot: Vec3| Some(Ground::new(foot.with_y(0.3 * foot.x), Vec3::new(-0.3, 1.0, 0.0)));
        animator.place_feet(&crowd.scene[id], ground).unwrap();
    }
    crowd.animators.settle(&mut crowd.scene).unwrap();
    crowd.draw(1.0);
}

/// All that a game can see of some frames.
fn record(seed: u64, crowd: &mut Crowd) -> Vec<String> {
    let rng = &mut Rng::with_seed(seed);
    let frame = |_| {
        play(rng, crowd, true);
        let events: Vec<_> = crowd.animators.events().collect();
        format!("{events:?} {:?} {:?} {:?}", crowd.palettes, crowd.weights, placements(crowd))
    };
    (0..12).map(frame).collect()
}

fn placements(crowd: &Crowd) -> Vec<(InstanceId, Mat3x4)> {
    crowd.scene.iter().map(|(id, instance)| (id, *instance.placement())).collect()
}

#[test]
fn a_restored_or_loaded_crowd_replays_to_the_same_bits() {
    for seed in 0..6 {
        let cast = Cast::new(&mut Rng::with_seed(seed), path_of(seed));
        let mut crowd = cast.crowd(3);
        crowd.animators.set_storing_poses(seed % 2 == 0);
        record(seed + 100, &mut crowd);
        let snapshot = crowd.animators.clone();
        let placed = placements(&crowd);
        let saves: Vec<_> = crowd.animators.iter().map(|(_, animator)| animator.save()).collect();
        let expected = record(seed + 200, &mut crowd);

        // The loaded crowd has a model, a rig and a graph of its own, as another process would.
        let other_cast = Cast::new(&mut Rng::with_seed(seed), path_of(seed));
        let mut loaded = Crowd::default();
        loaded.animators.set_storing_poses(seed % 2 == 0);
        for (&(_, placement), bytes) in placed.iter().zip(&saves) {
            let id = loaded.scene.add(other_cast.model.instance().with_placement(placement));
            let animator = loaded.animators.attach(id, &other_cast.rig);
            other_cast.equip(animator);
            animator.load(bytes).unwrap();
            assert_eq!(animator.save(), *bytes);
        }
        assert_eq!(record(seed + 200, &mut loaded), expected, "seed {seed} loads to other bits");

        if seed % 4 < 2 {
            crowd.animators.detach(placed[0].0, &mut crowd.scene).unwrap();
        }
        crowd.animators.restore(&snapshot);
        for (id, placement) in placed {
            crowd.scene[id].set_placement(placement);
        }
        assert_eq!(record(seed + 200, &mut crowd), expected, "seed {seed} replays to other bits");
    }
}
