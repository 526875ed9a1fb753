//! Stepping a crowd's graphs, beside posing that crowd. Here the peer is Rigwork itself, so the ratio is a budget.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use rigwork_anim::graph::{Blend, Condition, Description, Graph, Interruption, Layer, Parameter, State, Transition};
use rigwork_anim::{Animators, LayerId, LoopMode};
use rigwork_scene::Scene;

use super::figure;
use super::recipe::{Palettes, STEP};
use crate::inputs::Random;
use crate::{Case, Side, Skipped, Work, simd};

const CHARACTERS: usize = 10_000;
const CLIPS: usize = 14;
/// Enough for the crowd to spread over every state.
const FRAMES_BEFORE_TIMING: usize = 180;
/// A character does something about this often.
const FRAMES_AN_ACTION: usize = 90;
const TRIGGERS: [&str; 4] = ["jump", "attack", "roll", "hit"];
/// The indices of the parameters, of which the triggers come last.
const SPEED: usize = 0;
const CROUCHING: usize = 1;

const VALID: &str = "the graph fits its model";

/// Twelve states that play something, in and out of two machines.
fn description() -> Description {
    let names: [String; CLIPS] = std::array::from_fn(|clip| format!("Animation {clip}"));
    let looping = |name: &str, clip: usize| State::clip(name, &names[clip]);
    let once = |name: &str, clip: usize| looping(name, clip).with_loop_mode(LoopMode::Once).with_speed(2.0);
    let states = [
        State::machine("Ground", "Idle"),
        looping("Idle", 0).inside("Ground"),
        State::line("Move", "speed", [(&*names[1], 0.5), (&*names[2], 2.0), (&*names[3], 4.0)], 0.1).inside("Ground"),
        looping("Crouch", 4).inside("Ground"),
        looping("Sneak", 5).with_speed_parameter("speed").inside("Ground"),
        State::machine("Air", "Jump"),
        once("Jump", 6).inside("Air"),
        once("Fall", 7).inside("Air"),
        once("Land", 8).inside("Air"),
        once("Slash", 9),
        once("Thrust", 10),
        once("Roll", 11),
        once("Flinch", 12),
        once("Recover", 13),
    ];

    let when = |from: &str, to: &str, condition| Transition::new(from, to, 0.2).when(condition);
    let then = |from: &str, to: &str| Transition::new(from, to, 0.15).with_exit_time(0.8);
    let mut transitions = vec![
        when("Ground", "Air", Condition::on("jump")).with_priority(1),
        when("Ground", "Slash", Condition::on("attack")).with_priority(1),
        when("Ground", "Roll", Condition::on("roll")).with_priority(1).with_interruption(Interruption::Never),
        Transition::from_any("Flinch", 0.1).when(Condition::on("hit")).with_priority(2).with_blend(Blend::Inertial),
        then("Jump", "Fall"),
        then("Fall", "Land"),
        then("Land", "Ground"),
        then("Slash", "Thrust"),
        then("Thrust", "Ground"),
        then("Roll", "Ground"),
        then("Flinch", "Recover"),
        then("Recover", "Ground"),
    ];
    for [still, moving] in [["Idle", "Move"], ["Crouch", "Sneak"]] {
        transitions.push(when(still, moving, Condition::above("speed", 0.5)));
        transitions.push(when(moving, still, Condition::below("speed", 0.4)));
    }
    for [upright, low] in [["Idle", "Crouch"], ["Move", "Sneak"]] {
        transitions.push(when(upright, low, Condition::on("crouching")).keeping_step());
        transitions.push(when(low, upright, Condition::off("crouching")).keeping_step());
    }
    let parameters = [Parameter::new("speed", 0.0), Parameter::new("crouching", false)];
    let base = Layer::new("Base").with_states(states).with_transitions(transitions);
    Description::new(parameters.into_iter().chain(TRIGGERS.map(Parameter::trigger)), [base])
}

struct Game {
    scene: Scene,
    animators: Animators,
    palettes: Palettes,
    /// What the characters do in turn.
    actions: Vec<usize>,
    frame: usize,
}

impl Game {
    /// Sets every speed and a few other parameters, and runs every graph and clock.
    fn step(&mut self) {
        /// A speed rises from 0 to 4 and falls again over this many frames.
        const SPEED_CYCLE: usize = 512;

        self.frame += 1;
        for (index, (_, animator)) in self.animators.iter_mut().enumerate() {
            let turn = self.frame + index * 37;
            let speed = (turn % SPEED_CYCLE).abs_diff(SPEED_CYCLE / 2) as f32 * 8.0 / SPEED_CYCLE as f32;
            animator.set_parameter(SPEED, speed).expect(VALID);
            if turn.is_multiple_of(FRAMES_AN_ACTION) {
                match self.actions[turn / FRAMES_AN_ACTION % self.actions.len()] {
                    action @ (0 | 1) => animator.set_parameter(CROUCHING, action == 1),
                    trigger => animator.trigger(trigger),
                }
                .expect(VALID);
            }
        }
        self.animators.advance_clocks(STEP, &mut self.scene).expect(VALID);
    }

    fn pose(&mut self) {
        self.palettes.fill_from(&mut self.animators, &self.scene);
    }
}

pub(super) fn generated() -> Result<Vec<Case>, Skipped> {
    let model = figure::skinned(CLIPS, 0.0);
    let rig = simd::rig(&model);
    let graph = Graph::new(&rig, description()).expect(VALID);
    let mut scene = Scene::new();
    let mut animators = Animators::new();
    #[cfg(feature = "vulkan")]
    animators.set_parallel(false);
    let ids: Vec<_> = (0..CHARACTERS).map(|_| scene.add(model.instance())).collect();
    for &id in &ids {
        animators.attach(id, &rig).set_graph(Some(&graph)).expect(VALID);
    }
    let mut random = Random::new(12);
    let actions = (0..1021).map(|_| random.below(2 + TRIGGERS.len())).collect();
    let mut game = Game { palettes: Palettes::for_instances(&ids, &scene), scene, animators, actions, frame: 0 };
    for _ in 0..FRAMES_BEFORE_TIMING {
        game.step();
    }

    // Every state is in use, and the palettes are those of the poses that the graphs chose.
    let statuses: Vec<_> =
        game.animators.iter().filter_map(|(_, animator)| animator.graph_status(LayerId::BASE)).collect();
    assert_eq!(statuses.iter().map(|status| status.state).collect::<BTreeSet<_>>().len(), 12);
    game.pose();
    for (&id, palette) in ids.iter().zip(game.palettes.matrices.chunks(figure::JOINTS)).step_by(97) {
        let mut alone = model.instance();
        game.animators.get(id).expect(VALID).clone().store_pose(&mut alone).expect(VALID);
        assert!(alone.nodes().palette().zip(palette).all(|(stored, drawn)| stored.abs_diff_eq(drawn, 1e-4)));
    }

    let fading = statuses.iter().filter(|status| status.transition.is_some()).count();
    let stepped = Rc::new(RefCell::new(game));
    let posed = Rc::clone(&stepped);
    Ok(vec![Case {
        input: "12 states, 64 joints".into(),
        work: Work::Elements(CHARACTERS as u64),
        ours: Side::new("stepping", move || stepped.borrow_mut().step()),
        peers: vec![Side::new("posing", move || posed.borrow_mut().pose())],
        remark: Some(format!("{}% are in a transition", fading * 100 / CHARACTERS)),
    }])
}
