//! Random mixes of stages, on every path and through every way of posing, against the oracle.

use fastrand::Rng;
use rigwork_anim::glam::{DVec3, DVec4, Quat, Vec3};
use rigwork_anim::{
    Animator, Animators, BoneMask, Goal, Interpolation, JointMask, LayerBlend, LookAt, Mat3x4, MorphTarget, Pose,
    PosedMeshes, Poser, Rig, RigOptions, RootMotion, RootPath, Sample, SimdPath, TrackTarget, Transform, TwoBoneIk,
};
use rigwork_scene::{
    Channel, Clip, ClipId, Geometry, InstanceId, Material, Mesh, Model, ModelBuilder, ModelInstance, Node, NodeId,
    NodePart, PoseRequest, PoseTargets, PrimitiveMode, Property, Scene,
};

use crate::oracle::{self, Oracle, Playing};
use crate::random;
use crate::reference::{Keys, assert_matrix, widen};

const CLIPS: usize = 6;
const MORPHS: usize = 18;
/// It has no parent, gives the root motion, and has the mesh with morph targets.
const ROOT: usize = 0;

/// A random model, with the keys of its clips.
struct Stock {
    model: Model,
    rest: Oracle,
    clips: Vec<Vec<Keys>>,
}

fn random_clip(rng: &mut Rng, joint_count: usize) -> Vec<Keys> {
    let steps = [4, 16, 1 << 16][rng.usize(..3)];
    let mut clip = random::clip(rng, joint_count, 0, steps);
    // The root walks and turns about +Y, so that the oracle knows its motion without measuring.
    clip.retain(|keys| keys.target.joint() != Some(ROOT));
    let mut add = |target, values| {
        clip.push(Keys { target, interpolation: Interpolation::Linear, times: vec![0.0, 0.7, 2.0], values })
    };
    let tilt = random::rotation(rng);
    add(TrackTarget::Translation(ROOT), (0..9).map(|_| random::number(rng)).collect());
    add(
        TrackTarget::Rotation(ROOT),
        (0..3).flat_map(|_| (Quat::from_rotation_y(random::number(rng)) * tilt).to_array()).collect(),
    );
    if rng.bool() {
        add(
            TrackTarget::MorphWeights { first: 0, count: MORPHS },
            (0..3 * MORPHS).map(|_| random::number(rng)).collect(),
        );
    }
    clip
}

fn channel(Keys { target, interpolation, times, values }: &Keys) -> Channel {
    let property = match target {
        TrackTarget::Translation(_) => Property::Translation,
        TrackTarget::Rotation(_) => Property::Rotation,
        TrackTarget::Scale(_) => Property::Scale,
        _ => Property::MorphWeights,
    };
    Channel::new(NodeId::new(target.joint().unwrap_or(ROOT)), property, *interpolation, &times[..], &values[..])
}

impl Stock {
    fn new(rng: &mut Rng, joint_count: usize) -> Self {
        let mut builder = ModelBuilder::new();
        let material = builder.add_material(Material::new(""));
        let mut rest = Oracle { parents: Vec::new(), locals: Vec::new(), weights: vec![0.0; MORPHS] };
        for joint in 0..joint_count {
            let mut geometry =
                Geometry::new(PrimitiveMode::Triangles, (0..3).map(|_| random::vector(rng).into()).collect());
            let morph = |_| MorphTarget::new("", vec![(random::vector(rng) * 0.1).into(); 3]);
            geometry.morph_targets = (0..if joint == ROOT { MORPHS } else { 0 }).map(morph).collect();
            let mut node = Node::new("").with_transform(random::transform(rng));
            node.parent = (joint != ROOT && rng.u8(..20) > 0).then(|| NodeId::new(rng.usize(joint / 3..joint)));
            // Joints that draw nothing, or little, take other places in the skeleton.
            if joint == ROOT || rng.u8(..4) > 0 {
                node.parts.push(NodePart::new(builder.add_mesh(Mesh::new(geometry).unwrap()), material));
            }
            rest.parents.push(node.parent.map(NodeId::index));
            rest.locals.push(node.transform.into());
            builder.add_node(node);
        }
        let clips: Vec<_> = (0..CLIPS).map(|_| random_clip(rng, joint_count)).collect();
        for clip in &clips {
            builder.add_clip(Clip::new("", clip.iter().map(channel).collect()));
        }
        Self { model: builder.build().unwrap(), rest, clips }
    }

    fn random_joint(&self, rng: &mut Rng) -> usize {
        rng.usize(..self.rest.locals.len())
    }

    fn playing(&self, layer: &Layer) -> Vec<Playing<'_>> {
        layer.clips.iter().map(|&(clip, time, weight)| (&self.clips[clip][..], time, weight)).collect()
    }
}

struct Layer {
    blend: LayerBlend,
    /// Each with its time and weight.
    clips: Vec<(usize, f32, f32)>,
    weight: f32,
    mask: Option<Vec<f32>>,
}

enum Aim {
    Look { joint: usize, target: Vec3, forward: Vec3, limit: f32, weight: f32 },
    Reach { joints: [usize; 3], target: Vec3, pole: Option<Vec3>, keeps_tip: bool, weight: f32 },
}

/// All that one character uses.
struct Mix {
    placement: Transform,
    hidden: Option<usize>,
    edited: Option<(usize, Transform)>,
    /// The base comes first.
    layers: Vec<Layer>,
    /// Whether the root's turning is taken out too.
    root_motion: Option<bool>,
    overrides: Vec<(TrackTarget, Transform, f32)>,
    held_weight: Option<(usize, f32)>,
    aims: Vec<Aim>,
    written: Option<(Vec<Transform>, f32)>,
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
    fn new(rng: &mut Rng, stock: &Stock) -> Self {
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
        let [override_count, aim_count] = [rng.usize(..3), rng.usize(..4)];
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

    fn is_overfull(&self) -> bool {
        self.layers[0].clips.iter().map(|&(.., weight)| weight).sum::<f32>() > 1.0
    }

    fn expected(&self, stock: &Stock) -> Oracle {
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

    fn root_settings(&self) -> Option<RootMotion> {
        let along_ground = RootMotion::new(NodeId::new(ROOT));
        self.root_motion.map(|turning| if turning { along_ground.with_turning() } else { along_ground })
    }

    /// With targets in the world.
    fn goal(&self, aim: &Aim) -> Result<TwoBoneIk, LookAt> {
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

    fn instance(&self, stock: &Stock) -> ModelInstance {
        let mut instance = stock.model.instance().with_placement(self.placement);
        if let Some(joint) = self.hidden {
            instance.nodes_mut().set_visible(NodeId::new(joint), false).unwrap();
        }
        if let Some((joint, local)) = self.edited {
            instance.nodes_mut().transforms_mut()[joint] = local;
        }
        instance
    }

    fn drive(&self, animator: &mut Animator) -> Result<(), rigwork_anim::AnimatorError> {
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
    fn tolerance(&self) -> f64 {
        if self.aims.is_empty() { 3e-4 } else { 6e-3 }
    }
}

#[track_caller]
fn assert_pose(
    palette: &[Mat3x4],
    weights: &[f32],
    instance: &ModelInstance,
    mix: &Mix,
    expected: &Oracle,
    context: &str,
) {
    for (&matrix, node) in palette.iter().zip(instance.nodes().layout().slot_nodes()) {
        assert_matrix(matrix, expected.global(node.index()), mix.tolerance(), context);
    }
    assert_eq!(weights.len(), MORPHS);
    assert!(
        weights.iter().zip(&expected.weights).all(|(&got, want)| (f64::from(got) - want).abs() < 1e-4),
        "{context}"
    );
}

/// Each character's palette and morph weights, as a renderer gets them.
fn draw(animators: &mut Animators, scene: &Scene, ids: &[InstanceId]) -> Vec<(Vec<Mat3x4>, Vec<f32>)> {
    let room = scene[ids[0]].nodes().id_count();
    let mut requests: Vec<_> =
        ids.iter().enumerate().map(|(index, &id)| PoseRequest::new(id, index * room, index * MORPHS, 1.0)).collect();
    let mut palettes = vec![Mat3x4::IDENTITY; ids.len() * room];
    let mut weights = vec![f32::NAN; ids.len() * MORPHS];
    animators.evaluate(PoseTargets::new(scene, &mut requests, &mut palettes, &mut weights));
    assert!(requests.iter().all(|request| request.written));
    palettes
        .chunks(room)
        .zip(weights.chunks(MORPHS))
        .map(|(palette, weights)| (palette.to_vec(), weights.to_vec()))
        .collect()
}

fn assert_within_bounds(stored: &ModelInstance, bounds: rigwork_scene::Sphere, context: &str) {
    let check = |part: rigwork_anim::PosedPart| {
        for &position in part.vertices.positions {
            assert!(
                Vec3::from(position).distance(bounds.center) <= bounds.radius,
                "{context}: {position:?} is outside {bounds:?}"
            );
        }
    };
    PosedMeshes::new().for_each_part(&stored.clone().with_placement(Mat3x4::IDENTITY), 0, check).unwrap();
}

fn exact_rig(stock: &Stock, path: SimdPath) -> Rig {
    RigOptions::new().with_clip_error(0.0).prepare(&stock.model).with_path(path)
}

#[test]
fn crowds_with_any_mix_of_stages_agree_with_the_oracle_and_stay_in_their_bounds() {
    for seed in 0..15 {
        let rng = &mut Rng::with_seed(seed);
        let stock = Stock::new(rng, [1, 5, 16, 17, 45][seed as usize % 5]);
        let mixes: Vec<_> = (0..27).map(|_| Mix::new(rng, &stock)).collect();
        let expected: Vec<_> = mixes.iter().map(|mix| mix.expected(&stock)).collect();
        for path in SimdPath::available() {
            let rig = exact_rig(&stock, path);
            let mut scene = Scene::new();
            let mut animators = Animators::new();
            animators.set_storing_poses(false);
            let ids: Vec<_> = mixes.iter().map(|mix| scene.add(mix.instance(&stock))).collect();
            let mut riders = Vec::new();
            for (&id, mix) in ids.iter().zip(&mixes) {
                mix.drive(animators.attach(id, &rig)).unwrap();
                riders.push((
                    scene.add(stock.model.instance()),
                    stock.rest.locals.len() - 1 - rng.usize(..2) % stock.rest.locals.len(),
                ));
                animators
                    .attach_to_bone(riders[riders.len() - 1].0, id, riders[riders.len() - 1].1, Mat3x4::IDENTITY)
                    .unwrap();
            }
            animators.advance(0.0, &mut scene).unwrap();
            let drawn = draw(&mut animators, &scene, &ids);
            let mut stored = scene.clone();
            animators.clone().store_poses(&mut stored).unwrap();

            for (index, (&id, (mix, expected))) in ids.iter().zip(mixes.iter().zip(&expected)).enumerate() {
                let context = format!("seed {seed}, character {index} on {path}");
                assert_pose(&drawn[index].0, &drawn[index].1, &scene[id], mix, expected, &context);
                assert_eq!(
                    draw(&mut animators, &scene, &[id])[0],
                    drawn[index],
                    "{context}: its neighbours changed a bit"
                );

                let nodes = stored[id].nodes();
                assert_pose(
                    &nodes.palette().collect::<Vec<_>>(),
                    nodes.morph_weights(),
                    &stored[id],
                    mix,
                    expected,
                    &context,
                );
                assert_within_bounds(&stored[id], scene[id].animated_bounds().unwrap(), &context);

                let joint = stock.random_joint(rng);
                let animator = animators.get(id).unwrap();
                assert_matrix(nodes.transforms()[joint], expected.locals[joint].matrix(), mix.tolerance(), &context);
                assert_matrix(
                    animator.local_transform(joint, &scene[id]).unwrap(),
                    expected.locals[joint].matrix(),
                    mix.tolerance(),
                    &context,
                );
                assert_matrix(
                    animator.model_transform(joint, &scene[id]).unwrap(),
                    expected.global(joint),
                    mix.tolerance(),
                    &context,
                );
                let (rider, bone) = riders[index];
                assert_matrix(
                    *scene[rider].placement(),
                    widen(mix.placement) * expected.global(bone),
                    mix.tolerance(),
                    &context,
                );
            }
        }
    }
}

/// Takes a pose through the public stages up to the goals, which it returns.
fn stage_by_hand(poser: &mut Poser, rig: &Rig, mix: &Mix, pose: &mut Pose) -> Vec<Goal> {
    let skeleton = rig.skeleton();
    let clips: Vec<_> = (0..CLIPS).map(|clip| rig.clip(ClipId::new(clip)).unwrap()).collect();
    let paths: Vec<_> =
        clips.iter().filter_map(|clip| Some(RootPath::new(clip, mix.root_settings()?).unwrap())).collect();
    let sample = |&(clip, time, weight): &(usize, f32, f32)| {
        paths.get(clip).map_or(Sample::new(clips[clip], time, weight), |path| path.sample(time, weight))
    };
    pose.reset(skeleton);
    let (joint, local) = mix.edited.unwrap();
    pose.set_local(joint, local);
    for layer in &mix.layers {
        let masked = |mask: &Vec<f32>| {
            (0..mask.len()).fold(JointMask::new(skeleton), |all, joint| all.with_joint(joint, mask[joint]).unwrap())
        };
        let samples: Vec<_> = layer.clips.iter().map(sample).collect();
        poser.layer(layer.blend, &samples, layer.weight, layer.mask.as_ref().map(masked).as_ref(), pose).unwrap();
    }
    let goal = |aim| match mix.goal(aim) {
        Ok(ik) => Goal::two_bone(skeleton, ik).unwrap(),
        Err(look_at) => Goal::look_at(skeleton, look_at).unwrap(),
    };
    mix.aims.iter().map(goal).collect()
}

#[test]
fn the_public_stages_agree_with_the_oracle() {
    for seed in 100..130 {
        let rng = &mut Rng::with_seed(seed);
        let stock = Stock::new(rng, [3, 9, 33][seed as usize % 3]);
        let edited = Some((stock.random_joint(rng), random::transform(rng)));
        let mix = Mix { edited, overrides: Vec::new(), held_weight: None, written: None, ..Mix::new(rng, &stock) };
        let expected = mix.expected(&stock);
        for path in SimdPath::available() {
            let rig = exact_rig(&stock, path);
            let mut poser = Poser::with_path(path);
            let mut pose = Pose::new(rig.skeleton());
            let goals = stage_by_hand(&mut poser, &rig, &mix, &mut pose);
            let context = format!("seed {seed} on {path}");

            let mut palette = vec![Mat3x4::IDENTITY; rig.skeleton().palette_len()];
            poser
                .batch(rig.skeleton(), &mut palette)
                .push_pose_with_goals(0, &pose, &goals, &mix.placement.into())
                .unwrap();
            assert_pose(&palette, pose.morph_weights(), &stock.model.instance(), &mix, &expected, &context);

            poser.solve(&goals, &mix.placement.into(), &mut pose).unwrap();
            for (joint, local) in expected.locals.iter().enumerate() {
                assert_matrix(pose.local(joint), local.matrix(), mix.tolerance(), &context);
            }
        }
    }
}

#[test]
fn a_root_path_gives_the_motion_between_two_times() {
    let stock = Stock::new(&mut Rng::with_seed(1), 2);
    let rig = exact_rig(&stock, SimdPath::best());
    let path =
        RootPath::new(rig.clip(ClipId::new(0)).unwrap(), RootMotion::new(NodeId::new(ROOT)).with_vertical()).unwrap();
    let [from, to] =
        [0.2, 1.5].map(|time| oracle::track(&stock.clips[0], TrackTarget::Translation(ROOT), time).unwrap());
    assert!(path.motion(0.2, 1.5).translation.abs_diff_eq((to - from).truncate().as_vec3(), 1e-5));
    let held = rig.skeleton().sample_joint(ROOT, [path.sample(1.5, 1.0)]).unwrap();
    assert!(held.translation.abs_diff_eq(rig.clip(ClipId::new(0)).unwrap().sample_joint(ROOT, 0.0).translation, 1e-5));
}

#[test]
fn the_public_stages_refuse_what_is_of_another_skeleton() {
    let rng = &mut Rng::with_seed(2);
    let [small, large] = [2, 30].map(|joint_count| Rig::new(&Stock::new(rng, joint_count).model));
    let mut poser = Poser::new();
    let mut pose = Pose::new(small.skeleton());
    let foreign_sample = [Sample::new(large.clip(ClipId::new(0)).unwrap(), 0.0, 1.0)];
    let foreign_goal = [Goal::look_at(large.skeleton(), LookAt::new(NodeId::new(29), Vec3::X)).unwrap()];
    assert!(poser.layer(LayerBlend::Override, &foreign_sample, 1.0, None, &mut pose).is_err());
    assert!(poser.layer(LayerBlend::Additive, &[], 1.0, Some(&JointMask::new(large.skeleton())), &mut pose).is_err());
    assert!(poser.layer(LayerBlend::Override, &[], f32::NAN, None, &mut pose).is_err());
    assert!(poser.solve(&foreign_goal, &Mat3x4::IDENTITY, &mut pose).is_err());
    assert!(Goal::look_at(small.skeleton(), LookAt::new(NodeId::new(29), Vec3::X)).is_err());
    assert!(JointMask::new(small.skeleton()).with_branch(29, 1.0).is_err());
    assert_eq!(pose, Pose::new(small.skeleton()));
}
