//! A character as games ship it, and a crowd of them driven through the animator.

use glam::{Vec2, Vec3};
use rigwork_anim::{Animator, Animators, BlendSpace, BoneMask, LayerBlend, LookAt, Rig, RootMotion, TwoBoneIk};
use rigwork_scene::{
    ClipId, InstanceId, Mat3x4, Model, ModelInstance, NodeId, PoseRequest, PoseTargets, Scene, shapes,
};

use super::{KNIGHT, figure, load};
use crate::Skipped;
use crate::inputs::Random;

/// The length of a frame, in seconds.
pub const STEP: f32 = 1.0 / 60.0;
pub(crate) const UPPER_WEIGHT: f32 = 0.8;
pub(crate) const ADDITIVE_WEIGHT: f32 = 0.5;
pub(crate) const LOOK_LIMIT: f32 = 1.0;

const VALID: &str = "the recipe fits its model";

/// Which clips and bones of a model play each part.
#[derive(Debug)]
pub struct Cast {
    /// The model.
    pub model: Model,
    pub(crate) gaits: [ClipId; 3],
    pub(crate) upper_clip: ClipId,
    pub(crate) additive_clip: ClipId,
    pub(crate) root: NodeId,
    pub(crate) upper_body: Vec<NodeId>,
    pub(crate) feet: [NodeId; 2],
    pub(crate) head: NodeId,
    /// The bone that holds a weapon, and the node that can be hidden.
    pub(crate) gear: Option<[NodeId; 2]>,
}

/// What each character of a crowd uses.
#[derive(Debug, Clone, Copy, Default)]
pub struct Uses {
    /// Three clips in a blend space, with root motion. Otherwise it plays one clip.
    pub blend_space: bool,
    /// A layer on the upper body.
    pub masked_layer: bool,
    /// An additive layer on all joints.
    pub additive_layer: bool,
    /// IK on both feet, and a look-at.
    pub goals: bool,
    /// The goals are set anew on every frame.
    pub aims_anew: bool,
    /// A look-at of weight zero.
    pub idle_goal: bool,
    /// Another instance rides on its hand.
    pub weapon: bool,
    /// One of its nodes is hidden.
    pub hidden_node: bool,
}

impl Uses {
    /// The `pose-game` recipe.
    pub const GAME: Self = Self {
        blend_space: true,
        masked_layer: true,
        additive_layer: true,
        goals: true,
        aims_anew: true,
        idle_goal: false,
        weapon: false,
        hidden_node: false,
    };
}

impl Cast {
    /// The generated character of 64 joints.
    pub fn generated() -> Self {
        Self {
            model: figure::skinned(5, 1.0),
            gaits: [0, 1, 2].map(ClipId::new),
            upper_clip: ClipId::new(3),
            additive_clip: ClipId::new(4),
            root: NodeId::new(0),
            upper_body: (figure::JOINTS / 2..figure::JOINTS).map(NodeId::new).collect(),
            feet: [21, 28].map(NodeId::new),
            head: NodeId::new(42),
            gear: None,
        }
    }

    /// KayKitKnight.
    pub fn knight() -> Result<Self, Skipped> {
        let clips = ["Walking_A", "Running_A", "Running_Strafe_Left", "1H_Melee_Attack_Chop", "Hit_A"];
        let mut cast = Self::named(load(KNIGHT)?, clips, ["root", "spine", "foot.l", "foot.r", "head"]);
        cast.gear = Some(["handslot.r", "Knight_Helmet"].map(|name| cast.model.nodes().find(name).expect(VALID)));
        Ok(cast)
    }

    /// From the names of three gaits, an upper clip and an additive one, and those of the root, the first bone of the
    /// upper body, the feet and the head.
    pub fn named(model: Model, clips: [&str; 5], bones: [&str; 5]) -> Self {
        let [gaits @ .., upper_clip, additive_clip] = clips.map(|name| model.assets().find_clip(name).expect(VALID));
        let [root, spine, feet @ .., head] = bones.map(|name| model.nodes().find(name).expect(VALID));
        let mut upper_body = vec![spine];
        for node in model.nodes().parents_first() {
            if node.parent().is_some_and(|parent| upper_body.contains(&parent)) {
                upper_body.push(node.id());
            }
        }
        Self { model, gaits, upper_clip, additive_clip, root, upper_body, feet, head, gear: None }
    }

    /// A character's animator, before it is put at its own times.
    fn animator(&self, rig: &Rig, uses: Uses) -> Result<Animator, rigwork_anim::AnimatorError> {
        let mut animator = Animator::new(rig);
        if uses.blend_space {
            let space = BlendSpace::plane(self.gaits.into_iter().zip([Vec2::ZERO, Vec2::X, Vec2::Y]));
            let space = animator.add_blend_space("Move", &space)?;
            animator.play(space)?;
            animator.set_root_motion(Some(RootMotion::new(self.root).moving_instance()))?;
        } else {
            animator.play(self.gaits[0])?;
        }
        if uses.masked_layer {
            let mask = self.upper_body.iter().try_fold(BoneMask::new(rig), |mask, &bone| mask.with_bone(bone, 1.0))?;
            let layer = animator.add_layer(LayerBlend::Override, Some(&mask))?;
            animator.layer_mut(layer)?.start(self.upper_clip, UPPER_WEIGHT, 0.0)?;
        }
        if uses.additive_layer {
            let layer = animator.add_layer(LayerBlend::Additive, None)?;
            animator.layer_mut(layer)?.start(self.additive_clip, ADDITIVE_WEIGHT, 0.0)?;
        }
        if uses.idle_goal {
            animator.set_look_at(LookAt::new(self.head, Vec3::Z).with_weight(0.0))?;
        }
        Ok(animator)
    }

    /// The model with its node hidden.
    pub(crate) fn instance(&self, uses: Uses) -> ModelInstance {
        let mut instance = self.model.instance();
        if let Some([_, hidden]) = self.gear.filter(|_| uses.hidden_node) {
            instance.nodes_mut().set_visible(hidden, false).expect(VALID);
        }
        instance
    }
}

/// Where one character starts.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Start {
    pub position: Vec3,
    /// Of the gaits, the upper clip and the additive one, from 0 to 1.
    pub phases: [f32; 3],
    /// The weights of the three gaits, none of which is zero.
    pub weights: [f32; 3],
}

/// The goals of every frame, in model space.
#[derive(Debug, Clone)]
pub(crate) struct Aims {
    /// Each foot's target and pole.
    feet: [[Vec3; 2]; 2],
    gaze: Vec3,
    /// A character takes the next of these on each frame, and adds it to its targets.
    wobbles: [Vec3; 16],
}

impl Aims {
    /// Each foot goes most of the way to where it rests, and the head looks ahead.
    pub fn new(cast: &Cast) -> Self {
        let nodes = cast.model.nodes();
        let parent = |bone: NodeId| nodes.get(bone).ok().and_then(|node| node.parent()).expect(VALID);
        let at = |bone: NodeId| nodes.globals()[bone.index()].translation();
        let feet =
            cast.feet.map(|foot| [at(parent(parent(foot))).lerp(at(foot), 0.8), at(parent(foot)) + Vec3::Z * 2.0]);
        let mut random = Random::new(16);
        let wobbles = std::array::from_fn(|_| figure::random_vector(&mut random) * 0.02);
        Self { feet, gaze: at(cast.head) + Vec3::new(1.0, 0.5, 4.0), wobbles }
    }

    /// In the world: each foot's target and pole, and what the head looks at.
    #[inline]
    pub fn of(&self, turn: usize, to_world: impl Fn(Vec3) -> Vec3) -> ([[Vec3; 2]; 2], Vec3) {
        let wobble = self.wobbles[turn % self.wobbles.len()];
        let foot = |[target, pole]: [Vec3; 2]| [to_world(target + wobble), to_world(pole)];
        ([foot(self.feet[0]), foot(self.feet[1])], to_world(self.gaze + wobble))
    }
}

/// Characters on a grid, each at its own times.
#[derive(Debug)]
pub struct Crowd {
    /// Their animators.
    pub animators: Animators,
    /// The characters, in the order that they were made.
    pub(crate) ids: Vec<InstanceId>,
    pub(crate) weapons: Vec<InstanceId>,
    pub(crate) starts: Vec<Start>,
    uses: Uses,
    feet: [NodeId; 2],
    head: NodeId,
    aims: Aims,
    frame: usize,
}

impl Crowd {
    /// Adds `count` characters to `scene`.
    pub fn new(cast: &Cast, rig: &Rig, uses: Uses, count: usize, scene: &mut Scene) -> Self {
        let template = cast.animator(rig, uses).expect(VALID);
        let mut animators = Animators::new();
        animators.set_storing_poses(false);
        let (ids, weapons, starts) = Default::default();
        let mut crowd = Self {
            animators,
            ids,
            weapons,
            starts,
            uses,
            feet: cast.feet,
            head: cast.head,
            aims: Aims::new(cast),
            frame: 0,
        };
        let mut random = Random::new(11);
        for index in 0..count {
            let position = Vec3::new((index % count.isqrt()) as f32, 0.0, (index / count.isqrt()) as f32) * 1.5;
            let mut instance = cast.instance(uses).at(position);
            instance.set_user_id(index as u32);
            let id = scene.add(instance);
            let animator = crowd.animators.attach(id, rig);
            animator.clone_from(&template);
            let phases = [(); 3].map(|()| random.unit());
            let blend_position = Vec2::new(random.between(0.2, 0.45), random.between(0.2, 0.45));
            let weights = put_at(animator, cast, uses, phases, blend_position).expect(VALID);
            crowd.ids.push(id);
            crowd.starts.push(Start { position, phases, weights });
        }
        if let Some([hand, _]) = cast.gear.filter(|_| uses.weapon) {
            let weapon = weapon();
            for &id in &crowd.ids {
                let rider = scene.add(weapon.instance());
                crowd.animators.attach_to_bone(rider, id, hand, Mat3x4::IDENTITY).expect(VALID);
                crowd.weapons.push(rider);
            }
        }
        if uses.goals {
            crowd.aim(scene);
        }
        crowd
    }

    fn aim(&mut self, scene: &Scene) {
        for (id, animator) in self.animators.iter_mut() {
            let instance = &scene[id];
            let turn = self.frame + instance.user_id() as usize;
            let (feet, gaze) = self.aims.of(turn, |point| instance.placement().transform_point(point));
            let [left, right] =
                [0, 1].map(|side| TwoBoneIk::new(self.feet[side], feet[side][0]).with_pole(feet[side][1]));
            animator.set_two_bone_ik(left).expect(VALID);
            animator.set_two_bone_ik(right).expect(VALID);
            animator.set_look_at(LookAt::new(self.head, gaze).with_limit(LOOK_LIMIT)).expect(VALID);
        }
    }

    /// All that a frame does before culling.
    pub fn advance(&mut self, scene: &mut Scene) {
        self.frame += 1;
        if self.uses.aims_anew {
            self.aim(scene);
        }
        self.animators.advance(STEP, scene).expect(VALID);
    }
}

/// Gives the weights of the gaits.
fn put_at(
    animator: &mut Animator,
    cast: &Cast,
    uses: Uses,
    phases: [f32; 3],
    blend_position: Vec2,
) -> Result<[f32; 3], rigwork_anim::AnimatorError> {
    let clips = [
        (!uses.blend_space, cast.gaits[0]),
        (uses.masked_layer, cast.upper_clip),
        (uses.additive_layer, cast.additive_clip),
    ];
    for ((is_playing, clip), phase) in clips.into_iter().zip(phases) {
        if is_playing {
            animator.seek(clip, phase * animator.clip(clip)?.duration())?;
        }
    }
    if uses.blend_space {
        animator.seek("Move", phases[0])?;
        animator.set_blend_position("Move", blend_position, 0.0)?;
    }
    let mut weights = animator.samples().map(|sample| sample.weight);
    Ok([(); 3].map(|()| weights.next().unwrap_or(0.0)))
}

fn weapon() -> Model {
    let mut builder = rigwork_scene::ModelBuilder::new();
    let mesh = builder.add_mesh(rigwork_scene::Mesh::new(shapes::cuboid(Vec3::new(0.1, 1.0, 0.1))).expect(VALID));
    let part = rigwork_scene::NodePart::new(mesh, builder.add_material(rigwork_scene::Material::new("")));
    builder.add_node(rigwork_scene::Node::new("").with_part(part));
    builder.build().expect(VALID)
}

/// Stands in for a renderer that sees every character.
#[derive(Debug)]
pub struct Palettes {
    requests: Vec<PoseRequest>,
    pub(crate) matrices: Vec<Mat3x4>,
    weights: Vec<f32>,
}

impl Palettes {
    /// With room for each character of `crowd`.
    pub fn new(crowd: &Crowd, scene: &Scene) -> Self {
        Self::for_instances(&crowd.ids, scene)
    }

    /// The instances must be of one model.
    pub(super) fn for_instances(ids: &[InstanceId], scene: &Scene) -> Self {
        let layout = scene[ids[0]].nodes().layout();
        let request =
            |(index, &id)| PoseRequest::new(id, index * layout.palette_len(), index * layout.weight_count(), 1.0);
        Self {
            requests: ids.iter().enumerate().map(request).collect(),
            matrices: vec![Mat3x4::IDENTITY; ids.len() * layout.palette_len()],
            weights: vec![0.0; ids.len() * layout.weight_count()],
        }
    }

    /// Asks for every pose.
    pub fn fill(&mut self, crowd: &mut Crowd, scene: &Scene) {
        self.fill_from(&mut crowd.animators, scene);
    }

    pub(super) fn fill_from(&mut self, animators: &mut Animators, scene: &Scene) {
        for request in &mut self.requests {
            request.written = false;
        }
        animators.evaluate(PoseTargets::new(scene, &mut self.requests, &mut self.matrices, &mut self.weights));
    }
}
