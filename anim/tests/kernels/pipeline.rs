//! Random mixes of stages, on every path and through every way of posing, against the oracle.

use fastrand::Rng;
use rigwork_anim::glam::Vec3;
use rigwork_anim::{
    Animators, Goal, JointMask, LayerBlend, LookAt, Mat3x4, Pose, PosedMeshes, Poser, Rig, RigOptions, RootMotion,
    RootPath, Sample, SimdPath, TrackTarget,
};
use rigwork_scene::{ClipId, InstanceId, ModelInstance, NodeId, PoseRequest, PoseTargets, Scene};

use crate::mix::Mix;
use crate::oracle::{self, Oracle};
use crate::random;
use crate::reference::{assert_matrix, widen};
use crate::stock::{CLIPS, MORPHS, ROOT, Stock};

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
pub fn draw(animators: &mut Animators, scene: &Scene, ids: &[InstanceId]) -> Vec<(Vec<Mat3x4>, Vec<f32>)> {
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
                let joint_count = stock.rest.locals.len();
                let rider = scene.add(stock.model.instance());
                let bone = joint_count - 1 - rng.usize(..2) % joint_count;
                animators.attach_to_bone(rider, id, bone, Mat3x4::IDENTITY).unwrap();
                riders.push((rider, bone));
            }
            animators.advance(0.0, &mut scene).unwrap();
            let drawn = draw(&mut animators, &scene, &ids);
            let mut stored = scene.clone();
            animators.clone().store_poses(&mut stored).unwrap();

            for (index, (&id, (mix, expected))) in ids.iter().zip(mixes.iter().zip(&expected)).enumerate() {
                let context = format!("seed {seed}, character {index} on {path}");

                // As it is drawn, in its crowd and alone.
                assert_pose(&drawn[index].0, &drawn[index].1, &scene[id], mix, expected, &context);
                assert_eq!(
                    draw(&mut animators, &scene, &[id])[0],
                    drawn[index],
                    "{context}: its neighbours changed a bit"
                );

                // As it is stored in its nodes.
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

                // As one bone is asked for, and as a rider sits on one.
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

/// An unoptimised build gives every inlined kernel room of its own, and a main thread on Windows has this much.
#[test]
fn every_stage_fits_a_stack_of_one_megabyte() {
    let pose_a_crowd = || {
        let rng = &mut Rng::with_seed(7);
        let stock = Stock::new(rng, 17);
        for path in SimdPath::available() {
            let rig = Rig::new(&stock.model).with_path(path);
            let mut scene = Scene::new();
            let mut animators = Animators::new();
            let mut ids = Vec::new();
            for mix in (0..40).map(|_| Mix::new(rng, &stock)) {
                ids.push(scene.add(mix.instance(&stock)));
                mix.drive(animators.attach(ids[ids.len() - 1], &rig)).unwrap();
            }
            animators.advance(0.1, &mut scene).unwrap();
            assert!(draw(&mut animators, &scene, &ids).iter().flat_map(|(palette, _)| palette).all(Mat3x4::is_finite));
        }
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(pose_a_crowd).unwrap().join().unwrap();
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
