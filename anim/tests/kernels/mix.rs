//! Makes a random mix of stages for one character, and plays it on an animator and on the oracle.

use fastrand::Rng;
use rigwork_anim::glam::{DVec3, DVec4, Vec3};
use rigwork_anim::{Animator, BoneMask, LayerBlend, LookAt, Mat3x4, RootMotion, TrackTarget, Transform, TwoBoneIk};
use rigwork_scene::{ModelInstance, NodeId};

use crate::oracle::{self, Oracle, Playing};
use crate::random;
use crate::reference::Keys;
use crate::stock::{CLIPS, MORPHS, ROOT, Stock};

pub struct Layer {
    pub blend: LayerBlend,
    /// Each with its time and weight.
    pub clips: Vec<(usize, f32, f32)>,
    pub weight: f32,
    pub mask: Option<Vec<f32>>,
}

impl Stock {
    fn playing(&self, layer: &Layer) -> Vec<Playing<'_>> {
        layer.clips.iter().map(|&(clip, time, weight)| (&self.clips[clip][..], time, weight)).collect()
    }
}

pub enum Aim {
    Look { joint: usize, target: Vec3, forward: Vec3, limit: f32, weight: f32 },
    Reach { joints: [usize; 3], target: Vec3, pole: Option<Vec3>, keeps_tip: bool, weight: f32 },
}

/// All that one character uses.
pub struct Mix {
    pub placement: Transform,
    pub hidden: Option<usize>,
    pub edited: Option<(usize, Transform)>,
    /// The base comes first.
    pub layers: Vec<Layer>,
    /// Whether the root's turning is taken out too.
    pub root_motion: Option<bool>,
    pub overrides: Vec<(TrackTarget, Transform, f32)>,
    pub held_weight: Option<(usize, f32)>,
    pub aims: Vec<Aim>,
    pub written: Option<(Vec<Transform>, f32)>,
}

fn weight(rng: &mut Rng) -> f32 {
    [0.0, 1.0, rng.f32(), rng.f32()][rng.usize(..4)]
}

fn sometimes<T>(rng: &mut Rng, make: impl FnOnce(&mut Rng) -> T) -> Option<T> {
    (rng.u8(..3) == 0).then(|| make(rng))
}

fn random_aim(rng: &mut Rng, stock: &Stock, tip: usize) -> Aim {
    let target = stock.rest.global(tip).w_axis.truncate().as_vec3() + random::vector(rng);
    let above: Vec<_> =
        std::iter::successors(stock.rest.parents[tip], |&joint| stock.rest.parents[joint]).take(4).collect();
    if above.len() < 2 || rng.u8(..3) == 0 {
        return Aim::Look {
            joint: tip,
            target,
            forward: random::vector(rng),
            limit: rng.f32() * 4.0,
            weight: weight(rng),
        };
    }
    let middle = rng.usize(..above.len() - 1);
    let joints = [above[rng.usize(middle + 1..above.len())], above[middle], tip];
    Aim::Reach {
        joints,
        target,
        pole: rng.bool().then(|| random::vector(rng) * 9.0),
        keeps_tip: rng.bool(),
        weight: weight(rng),
    }
}

impl Mix {
    pub fn new(rng: &mut Rng, stock: &Stock) -> Self {
        let joint_count = stock.rest.locals.len();
        // A clip has one time in all the layers of an animator, so each is used once.
        let mut unused: Vec<_> = (0..CLIPS).collect();
        rng.shuffle(&mut unused);
        let layer = |rng: &mut Rng, unused: &mut Vec<usize>, is_base: bool| {
            let count = rng.usize(..=3).min(unused.len());
            let most = if rng.bool() { 1.0 } else { 1.0 / count as f32 };
            let clips =
                unused.drain(..count).map(|clip| (clip, rng.f32() * 2.0, (0.05 + 0.9 * rng.f32()) * most)).collect();
            if is_base {
                return Layer { blend: LayerBlend::Override, clips, weight: 1.0, mask: None };
            }
            let blend = [LayerBlend::Override, LayerBlend::Additive, LayerBlend::AdditiveFromRest][rng.usize(..3)];
            let reached = rng.usize(..=joint_count);
            let mask = rng
                .bool()
                .then(|| (0..joint_count).map(|joint| if joint >= reached { weight(rng) } else { 0.0 }).collect());
            Layer { blend, clips, weight: weight(rng), mask }
        };
        let property =
            |rng: &mut Rng| [TrackTarget::Translation, TrackTarget::Rotation, TrackTarget::Scale][rng.usize(..3)];
        let mut joints: Vec<_> = (0..joint_count).collect();
        rng.shuffle(&mut joints);
        let override_count = rng.usize(..3);
        let aim_count = rng.usize(..4);
        Self {
            placement: random::transform(rng),
            hidden: sometimes(rng, |rng| rng.usize(..2) % joint_count + joint_count / 2)
                .filter(|&joint| joint < joint_count),
            edited: sometimes(rng, |rng| (stock.random_joint(rng), random::transform(rng))),
            layers: (0..rng.usize(1..=3)).map(|index| layer(rng, &mut unused, index == 0)).collect(),
            root_motion: sometimes(rng, Rng::bool),
            overrides: joints
                .iter()
                .rev()
                .take(override_count)
                .map(|&joint| (property(rng)(joint), random::transform(rng), weight(rng)))
                .collect(),
            held_weight: sometimes(rng, |rng| (rng.usize(..MORPHS), random::number(rng) * 4.0)),
            aims: joints.iter().take(aim_count).map(|&tip| random_aim(rng, stock, tip)).collect(),
            written: sometimes(rng, |rng| ((0..joint_count).map(|_| random::transform(rng)).collect(), weight(rng))),
        }
    }

    pub fn is_overfull(&self) -> bool {
        self.layers[0].clips.iter().map(|&(.., weight)| weight).sum::<f32>() > 1.0
    }

    /// The pose that the oracle gives for it, stage by stage.
    pub fn expected(&self, stock: &Stock) -> Oracle {
        let read = |clip: &[Keys], value, time| {
            let [start, now] = [oracle::track(clip, value, 0.0)?, oracle::track(clip, value, time)?];
            Some(match (value, self.root_motion) {
                (TrackTarget::Translation(ROOT), Some(_)) => DVec4::new(start.x, now.y, start.z, 0.0),
                (TrackTarget::Rotation(ROOT), Some(true)) => start,
                _ => now,
            })
        };
        let with = |locals: &[(usize, Transform)]| {
            let mut pose = stock.rest.clone();
            for &(joint, local) in locals {
                pose.locals[joint] = local.into();
            }
            pose
        };

        let mut pose = with(self.edited.as_slice());
        let is_plain_mean = self.edited.is_none() && !self.is_overfull();
        if is_plain_mean {
            pose.blend(&stock.playing(&self.layers[0]), read);
        }
        for layer in &self.layers[usize::from(is_plain_mean)..] {
            let amount = |value: TrackTarget| {
                layer.weight * layer.mask.as_ref().map_or(1.0, |mask| mask[value.joint().unwrap_or(ROOT)])
            };
            pose.layer(layer.blend, &stock.playing(layer), &stock.rest, |value| amount(value).into(), read);
        }
        for &(value, target, weight) in &self.overrides {
            pose.pull(value, &with(&[(value.joint().unwrap(), target)]), weight.into());
        }
        if let Some((index, value)) = self.held_weight {
            pose.weights[index] = value.into();
        }
        for aim in &self.aims {
            match *aim {
                Aim::Look { joint, target, forward, limit, weight } => {
                    pose.look_at(joint, target.as_dvec3(), forward.as_dvec3(), limit.into(), weight.into());
                }
                Aim::Reach { joints, target, pole, keeps_tip, weight } => {
                    pose.two_bone(joints, target.as_dvec3(), pole.map(DVec3::from), keeps_tip, weight.into());
                }
            }
        }
        if let Some((locals, weight)) = &self.written {
            pose.pull_joints(&with(&locals.iter().copied().enumerate().collect::<Vec<_>>()), (*weight).into());
        }
        pose
    }

    pub fn root_settings(&self) -> Option<RootMotion> {
        let along_ground = RootMotion::new(NodeId::new(ROOT));
        self.root_motion.map(|turning| if turning { along_ground.with_turning() } else { along_ground })
    }

    /// Either kind of goal, with targets in the world.
    pub fn goal(&self, aim: &Aim) -> Result<TwoBoneIk, LookAt> {
        let in_world = |point| Mat3x4::from(self.placement).transform_point(point);
        match *aim {
            Aim::Look { joint, target, forward, limit, weight } => {
                Err(LookAt::new(NodeId::new(joint), in_world(target))
                    .with_forward(forward)
                    .with_limit(limit)
                    .with_weight(weight))
            }
            Aim::Reach { joints, target, pole, keeps_tip, weight } => {
                let [upper, middle, tip] = joints.map(NodeId::new);
                let ik = TwoBoneIk::new(tip, in_world(target)).with_bones(upper, middle).with_weight(weight);
                let ik = pole.map_or(ik, |pole| ik.with_pole(in_world(pole)));
                Ok(if keeps_tip { ik.keeping_tip_rotation() } else { ik })
            }
        }
    }

    pub fn instance(&self, stock: &Stock) -> ModelInstance {
        let mut instance = stock.model.instance().with_placement(self.placement);
        if let Some(joint) = self.hidden {
            instance.nodes_mut().set_visible(NodeId::new(joint), false).unwrap();
        }
        if let Some((joint, local)) = self.edited {
            instance.nodes_mut().transforms_mut()[joint] = local;
        }
        instance
    }

    /// Sets a fresh animator up to use it.
    pub fn drive(&self, animator: &mut Animator) -> Result<(), rigwork_anim::AnimatorError> {
        let rig = animator.rig().clone();
        for (index, Layer { blend, clips, weight, mask }) in self.layers.iter().enumerate() {
            let mut id = rigwork_anim::LayerId::BASE;
            if index > 0 {
                let masked = |mask: &Vec<f32>| {
                    mask.iter()
                        .enumerate()
                        .try_fold(BoneMask::new(&rig), |all, (joint, &own)| all.with_bone(joint, own))
                };
                id = animator.add_layer(*blend, mask.as_ref().map(masked).transpose()?.as_ref())?;
                animator.layer_mut(id)?.set_weight(*weight, 0.0)?;
            }
            for &(clip, time, weight) in clips {
                animator.layer_mut(id)?.start(clip, weight, 0.0)?;
                animator.seek(clip, time)?;
            }
        }
        animator.set_root_motion(self.root_settings())?;
        for &(value, target, weight) in &self.overrides {
            match value {
                TrackTarget::Translation(joint) => animator.override_translation(joint, target.translation, weight)?,
                TrackTarget::Rotation(joint) => animator.override_rotation(joint, target.rotation, weight)?,
                _ => animator.override_scale(value.joint().unwrap(), target.scale, weight)?,
            }
        }
        if let Some((index, value)) = self.held_weight {
            animator.set_morph_weight(index, value)?;
        }
        for aim in &self.aims {
            match self.goal(aim) {
                Ok(ik) => animator.set_two_bone_ik(ik)?,
                Err(look_at) => animator.set_look_at(look_at)?,
            }
        }
        if let Some((locals, weight)) = &self.written {
            animator.write_pose(locals)?;
            animator.fade_written_pose(*weight, 0.0)?;
        }
        Ok(())
    }

    /// A limb that is nearly straight turns by the square root of the rounding in its length.
    pub fn tolerance(&self) -> f64 {
        if self.aims.is_empty() { 3e-4 } else { 6e-3 }
    }
}
