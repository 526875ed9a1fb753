//! The script: three fighters that use every part of the animator, and all that a game reads from them.

use rigwork_anim::glam::{Vec2, Vec3};
use rigwork_anim::graph::{Blend, ClipMarker, Condition, Description, Layer, Parameter, State, Transition};
use rigwork_anim::*;
use rigwork_scene::{InstanceId, PoseRequest, PoseTargets, Scene};

use crate::dice::Dice;
use crate::fighter::{MOVES, bone, fighter};
use crate::record::Record;

pub struct Fight {
    dice: Dice,
    scene: Scene,
    animators: Animators,
    meshes: PosedMeshes,
    /// The first two run a graph, and the last is driven by calls.
    fighters: [InstanceId; 3],
    /// The last fighter's upper body and its additive layer.
    layers: [LayerId; 2],
    /// An instance in the first fighter's hand.
    rider: InstanceId,
    pub record: Record,
    pub events: usize,
    pub hits: usize,
}

fn graph(rig: &Rig) -> Graph {
    let footwork = [("Idle", Vec2::ZERO), ("Walk", Vec2::X), ("Run", Vec2::ONE), ("Kick", Vec2::Y)];
    let once = |name| State::clip(name, name).with_loop_mode(LoopMode::Once);
    let base = Layer::new("Base")
        .with_states([State::plane("Footwork", ["x", "y"], footwork, 0.2), once("Punch"), State::clip("Charge", "Run")])
        .with_transitions([
            Transition::from_any("Punch", 0.15).when(Condition::on("attack")).with_blend(Blend::Inertial),
            Transition::new("Punch", "Footwork", 0.25).with_exit_time(0.8),
            Transition::new("Footwork", "Charge", 0.3).when(Condition::above("x", 0.8)).keeping_step(),
            Transition::new("Charge", "Footwork", 0.2).with_exit_time(1.0).with_blend(Blend::Inertial),
        ]);
    let pain = Layer::new("Pain")
        .with_blend(LayerBlend::Additive)
        .with_branch("Spine", 0.7)
        .with_states([State::empty("Well"), once("Feint")])
        .with_transitions([
            Transition::new("Well", "Feint", 0.1).when(Condition::on("hurt")),
            Transition::new("Feint", "Well", 0.2).with_exit_time(1.0),
        ]);
    let parameters =
        [Parameter::new("x", 0.3), Parameter::new("y", 0.1), Parameter::trigger("attack"), Parameter::trigger("hurt")];
    let steps =
        ["Walk", "Run"].map(|clip| [ClipMarker::sync(clip, 0.1, "left"), ClipMarker::sync(clip, 0.45, "right")]);
    Graph::new(rig, Description::new(parameters, [base, pain]).with_markers(steps.into_iter().flatten())).unwrap()
}

fn tail(rig: &Rig) -> Springs {
    let spring = Spring::default().with_gravity(Vec3::NEG_Y * 0.4).with_radius(0.03);
    let colliders = [
        Collider::sphere(bone("Hips"), Vec3::new(0.0, -0.3, -0.3), 0.2),
        Collider::capsule(bone("LeftUpperLeg"), [Vec3::ZERO, Vec3::NEG_Y * 0.4], 0.25),
    ];
    let chain = SpringChain::between(rig, "Tail", "TailEnd", spring).unwrap().with_tail_bone(bone("TailTip"));
    Springs::new(rig, &[chain.with_colliders(&colliders)]).unwrap()
}

/// Rolling ground.
fn ground(foot: Vec3) -> Option<Ground> {
    let across = foot.x - foot.x.floor();
    Some(Ground::new(foot.with_y(0.6 * across * (1.0 - across)), Vec3::new(1.2 * across - 0.6, 1.0, 0.1)))
}

impl Fight {
    pub fn new() -> Self {
        let mut dice = Dice(17);
        let model = fighter(&mut dice);
        let rig = Rig::new(&model).with_path(SimdPath::PORTABLE);
        let mut scene = Scene::new();
        let mut animators = Animators::new();
        let fighters = [0.9, 1.0, 1.2].map(|size| {
            let place = Transform {
                translation: dice.vector(1.0).with_y(0.0),
                rotation: dice.rotation(0.03),
                scale: Vec3::splat(size),
            };
            let id = scene.add(model.instance().with_placement(place));
            let animator = animators.attach(id, &rig);
            animator.set_root_motion(Some(RootMotion::new(bone("Hips")).with_turning().moving_instance())).unwrap();
            animator
                .set_foot_placement(Some(FootPlacement::new(bone("Hips"), ["LeftFoot", "RightFoot"].map(bone))))
                .unwrap();
            animator.set_springs(Some(&tail(&rig))).unwrap();
            animator.set_joint_limit(JointLimit::cone(bone("Chest"), Vec3::Y, 0.3).with_twist(-0.2..=0.2)).unwrap();
            animator.set_joint_limit(JointLimit::hinge(bone("LeftLowerArm"), Vec3::Y, -2.0..=0.1)).unwrap();
            id
        });
        let graph = graph(&rig);
        for id in &fighters[..2] {
            animators.get_mut(*id).unwrap().set_graph(Some(&graph)).unwrap();
        }
        let last = animators.get_mut(fighters[2]).unwrap();
        last.add_blend_space("Gait", &BlendSpace::line([("Idle", 0.0), ("Walk", 0.4), ("Run", 1.0)])).unwrap();
        last.set_loop_mode("Flinch", LoopMode::PingPong).unwrap();
        last.play("Gait").unwrap();
        let upper_body = BoneMask::new(&rig).with_branch("Spine", 0.9).unwrap();
        let layers =
            [last.add_layer(LayerBlend::Override, Some(&upper_body)), last.add_layer(LayerBlend::Additive, None)]
                .map(Result::unwrap);
        let rider = scene.add(model.instance());
        animators.attach_to_bone(rider, fighters[0], "RightHand", Transform::from_scale(Vec3::splat(0.1))).unwrap();
        let meshes = PosedMeshes::with_path(SimdPath::PORTABLE);
        Self { dice, scene, animators, meshes, fighters, layers, rider, record: Record::new(), events: 0, hits: 0 }
    }

    pub fn play(&mut self, frame: u32) {
        // A server stores poses in the nodes, and a client need not.
        self.animators.set_storing_poses(frame % 100 < 75);
        for index in 0..self.fighters.len() {
            // A chain is held only briefly, since it costs more than all the rest in a build that is not optimised.
            if self.dice.below(2) == 0 {
                self.animators.get_mut(self.fighters[index]).unwrap().clear_ik("LeftHand").unwrap();
            }
            if self.dice.below(3) == 0 {
                self.choose_move(index).unwrap();
            }
            if self.dice.below(4) == 0 {
                self.aim(index).unwrap();
            }
        }
        self.animators.advance_clocks(0.02 + self.dice.share() * 0.06, &mut self.scene).unwrap();
        for (id, animator) in self.animators.iter_mut() {
            animator.place_feet(&self.scene[id], ground).unwrap();
        }
        self.animators.settle(&mut self.scene).unwrap();

        self.read_poses();
        if frame.is_multiple_of(10) {
            self.draw();
            self.strike();
        }
        // As a rollback does, and as a player who joins late.
        if frame.is_multiple_of(50) {
            for (_, animator) in self.animators.iter_mut() {
                let saved = animator.save();
                self.record.bytes(&saved);
                animator.load(&saved).unwrap();
            }
        }
    }

    fn choose_move(&mut self, index: usize) -> Result<(), AnimatorError> {
        let dice = &mut self.dice;
        let animator = self.animators.get_mut(self.fighters[index]).unwrap();
        if animator.graph().is_some() {
            return match dice.below(10) {
                0 => animator.trigger("attack"),
                1 => animator.trigger("hurt"),
                _ => animator.set_parameter(dice.pick(&["x", "y"]), dice.share()),
            };
        }
        let clip = dice.pick(&MOVES);
        let fade = 0.1 + dice.share() * 0.3;
        match dice.below(9) {
            0 => animator.crossfade(clip, fade),
            1 => animator.crossfade_in_step("Gait", fade),
            2 => animator.inertialize(clip, fade),
            3 => animator.set_blend_position("Gait", Vec2::X * dice.share(), fade),
            4 => animator.set_clip_speed(clip, dice.share() * 3.0 - 1.0),
            5 => animator.layer_mut(dice.pick(&self.layers))?.play_once(clip, fade, 0.2),
            6 => animator.layer_mut(dice.pick(&self.layers))?.set_weight(dice.share(), fade),
            7 => {
                // A ragdoll takes over in part.
                let limp = |rest: &Transform| Transform { rotation: dice.rotation(0.1), ..*rest };
                let pose: Vec<_> = animator.rig().nodes().transforms().iter().map(limp).collect();
                animator.write_pose(&pose)?;
                animator.fade_written_pose(dice.pick(&[0.0, 0.0, 0.5]), fade)
            }
            _ => animator.set_morph_weight("Wince", dice.share()),
        }
    }

    /// At where the next fighter's head was, so that a last bit of one pose reaches all the others.
    fn aim(&mut self, index: usize) -> Result<(), AnimatorError> {
        let dice = &mut self.dice;
        let foe = self.fighters[(index + 1) % self.fighters.len()];
        let head = self.animators.get(foe).unwrap().world_transform("Head", &self.scene[foe])?.translation();
        let id = self.fighters[index];
        // A point on the way there, which an arm can sometimes reach.
        let chest = self.scene[id].placement().transform_point(Vec3::Y * 1.3);
        let near = chest + (head - chest).normalize() * dice.share();
        let weight = dice.pick(&[0.4, 1.0]);
        let animator = self.animators.get_mut(id).unwrap();
        match dice.below(8) {
            0 => animator.set_two_bone_ik(
                TwoBoneIk::new(bone("RightHand"), near).with_pole(chest + dice.vector(1.0)).with_weight(weight),
            ),
            1 => animator.set_chain_ik(
                ChainIk::new(bone("Chest"), bone("LeftHand"), near).with_weight(weight).keeping_tip_rotation(),
            ),
            2 => animator.set_look_at(LookAt::new(bone("Head"), head).with_limit(1.0).with_weight(weight)),
            3 => animator.set_look_at(LookAt::new(bone("Head"), head).with_up(Vec3::Y).spread_from(bone("Spine"))),
            4 => animator.offset_rotation("Spine", dice.rotation(0.1), weight),
            5 => animator.override_rotation("Neck", dice.rotation(0.1), weight),
            6 => animator.offset_translation("Chest", dice.vector(0.03), weight),
            _ => animator.clear_ik(dice.pick(&["RightHand", "Head"])),
        }
    }

    fn read_poses(&mut self) {
        self.record.floats(&[*self.scene[self.rider].placement()]);
        for (id, animator) in self.animators.iter() {
            let instance = &self.scene[id];
            self.record.floats(&[*instance.placement()]);
            self.record.floats(instance.nodes().globals());
            self.record.floats(instance.nodes().morph_weights());
            self.record.floats(&animator.root_motion().rotation.to_array());
            self.record.word(animator.events().count() as u32);
            self.events += animator.events().count();
        }
    }

    /// Poses them as a renderer asks.
    fn draw(&mut self) {
        let layout = self.scene[self.fighters[0]].nodes().layout();
        let request = |index: usize| {
            PoseRequest::new(self.fighters[index], index * layout.palette_len(), index * layout.weight_count(), 1.0)
        };
        let mut requests = [0, 1, 2].map(request);
        let mut palettes = vec![Mat3x4::IDENTITY; requests.len() * layout.palette_len()];
        let mut weights = vec![0.0; requests.len() * layout.weight_count()];
        self.animators.evaluate(PoseTargets::new(&self.scene, &mut requests, &mut palettes, &mut weights));
        self.record.floats(&palettes);
        self.record.floats(&weights);
    }

    /// Skins each fighter, and shoots at it.
    fn strike(&mut self) {
        self.animators.store_poses(&mut self.scene).unwrap();
        for id in self.fighters {
            let instance = &self.scene[id];
            let record = &mut self.record;
            let read_part = |part: PosedPart| {
                record.floats(part.vertices.positions);
                record.floats(part.vertices.normals);
                record.floats(part.vertices.tangents);
            };
            self.meshes.for_each_part(instance, 0, read_part).unwrap();

            let chest = instance.placement().transform_point(Vec3::Y);
            let direction = self.dice.vector(1.0).normalize();
            if let Some(hit) = self.meshes.raycast(&self.scene, Ray::new(chest - direction * 2.0, direction)).unwrap() {
                self.record.floats(&[hit.point]);
                self.record.word(hit.triangle as u32);
                self.hits += 1;
            }
        }
    }
}
