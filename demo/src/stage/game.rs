//! `--workload game`: every character walks in a blend space under two layers, plants its feet and turns its head.
//!
//! It stands for the work that a game gives each character. Its weights and distances need only look plausible, and
//! keep every stage of a pose busy.

use glam::{Vec2, Vec3};
use rigwork_anim::{Animator, Animators, BlendSpace, BoneMask, LayerBlend, LookAt, Rig, RootMotion, TwoBoneIk};
use rigwork_scene::{ClipId, Model, NodeId, Nodes, Scene};

use super::dealing::phase_of;
use crate::Result;

/// Which clips and bones of a model play each part.
pub struct Game {
    gaits: [ClipId; 3],
    upper_clip: ClipId,
    additive_clip: ClipId,
    /// The lowest bone that carries both feet and the head.
    root: NodeId,
    upper_body: BoneMask,
    /// Each with where it rests, in model space.
    feet: [(NodeId, Vec3); 2],
    head: (NodeId, Vec3),
    height: f32,
    seconds: f32,
}

/// `bone`, then its parent, and so on.
fn lineage(nodes: &Nodes, bone: NodeId) -> impl Iterator<Item = NodeId> {
    std::iter::successors(Some(bone), |&bone| nodes.get(bone).ok()?.parent())
}

impl Game {
    /// Goes by the usual names, and without them by the skeleton's shape and the order of the clips.
    pub fn new(model: &Model, rig: &Rig) -> Result<Self> {
        let nodes = model.nodes();
        let at = |bone: NodeId| nodes.globals()[bone.index()].translation();
        let is_named = |name: &str, word: &str| name.to_lowercase().contains(word);

        // The feet and the head: by name, or else the lowest joint on each side and the highest of all. IK needs two
        // bones above each.
        let joints = model.assets().skins().first().map_or(&[][..], |skin| &skin.joints);
        let tips = joints.iter().copied().filter(|&joint| lineage(nodes, joint).nth(2).is_some());
        let pick = |word: &str, side: f32, upward: f32| {
            let mut on_side = tips.clone().filter(|&joint| at(joint).x * side >= 0.0);
            let furthest = on_side.clone().max_by(|&a, &b| (at(a).y * upward).total_cmp(&(at(b).y * upward)));
            on_side.find(|&joint| nodes.get(joint).is_ok_and(|node| is_named(node.name(), word))).or(furthest)
        };
        let too_simple = || "the game workload needs a skinned character with two legs, a head and a clip";
        let feet = [pick("foot", 1.0, -1.0).ok_or_else(too_simple)?, pick("foot", -1.0, -1.0).ok_or_else(too_simple)?];
        let head = pick("head", 0.0, 1.0).ok_or_else(too_simple)?;

        // The root is where their lines meet, and the spine is the next bone toward the head.
        let carries_feet = |bone: NodeId| feet.iter().all(|&foot| lineage(nodes, foot).any(|above| above == bone));
        let root = lineage(nodes, head).find(|&bone| carries_feet(bone)).ok_or_else(too_simple)?;
        let spine = lineage(nodes, head).take_while(|&bone| bone != root).last().ok_or_else(too_simple)?;

        // The clips: by name, or else by their order.
        let clips = model.assets().clips();
        let clip = |word: &str, otherwise: usize| {
            let index = clips.iter().position(|clip| is_named(&clip.name, word)).or(otherwise.checked_rem(clips.len()));
            index.map(ClipId::new).ok_or_else(too_simple)
        };
        Ok(Self {
            gaits: [clip("walk", 0)?, clip("run", 1)?, clip("idle", 2)?],
            upper_clip: clip("wave", 3)?,
            additive_clip: clip("idle", 4)?,
            root,
            upper_body: BoneMask::new(rig).with_branch(spine, 1.0)?,
            feet: feet.map(|foot| (foot, at(foot))),
            head: (head, at(head)),
            height: model.bounds().size().y,
            seconds: 0.0,
        })
    }

    /// Starts one member of a crowd, at phases of its own.
    pub fn start(&self, animator: &mut Animator, member: u32) -> Result<()> {
        let phase = phase_of(member);
        let space = BlendSpace::plane(self.gaits.into_iter().zip([Vec2::ZERO, Vec2::X, Vec2::Y]));
        let space = animator.add_blend_space("Move", &space)?;
        animator.play(space)?;
        animator.seek(space, phase)?;
        animator.set_blend_position(space, Vec2::new(0.2 + 0.25 * phase, 0.2), 0.0)?;
        animator.set_root_motion(Some(RootMotion::new(self.root).moving_instance()))?;

        let upper = (LayerBlend::Override, Some(&self.upper_body), self.upper_clip, 0.8);
        for (blend, mask, clip, weight) in [upper, (LayerBlend::Additive, None, self.additive_clip, 0.5)] {
            let layer = animator.add_layer(blend, mask)?;
            animator.layer_mut(layer)?.start(clip, weight, 0.0)?;
            animator.seek(clip, phase * animator.clip(clip)?.duration())?;
        }
        Ok(())
    }

    /// Sets every goal anew, as it is `seconds` later: the feet tread in turn, and the gaze sweeps from side to side.
    pub fn aim(&mut self, animators: &mut Animators, scene: &Scene, seconds: f32) -> Result<()> {
        self.seconds += seconds;
        for (id, animator) in animators.iter_mut() {
            let Some(instance) = scene.get(id) else { continue };
            let in_world = |rest: Vec3, offset: Vec3| instance.placement().transform_point(rest + offset * self.height);
            // A triangle wave from -1 to 1, once a second. The offsets below are in the character's heights.
            let sway = ((self.seconds + phase_of(instance.user_id())).fract() - 0.5).abs() * 4.0 - 1.0;
            for (&(foot, rest), side) in self.feet.iter().zip([sway, -sway]) {
                let step = TwoBoneIk::new(foot, in_world(rest, Vec3::new(0.0, 0.06 * side.max(0.0), 0.08 * side)));
                animator.set_two_bone_ik(step.with_pole(in_world(rest, Vec3::new(0.0, 0.2, 1.0))))?;
            }
            let (head, rest) = self.head;
            animator.set_look_at(LookAt::new(head, in_world(rest, Vec3::new(2.0 * sway, 0.2, 2.0))).with_limit(1.0))?;
        }
        Ok(())
    }
}
