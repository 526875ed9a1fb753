//! Characters that play more clips than a block lists at once.

use fastrand::Rng;
use rigwork_anim::glam::Vec3;
use rigwork_anim::{
    Animators, Interpolation, Joint, LayerBlend, Pose, Poser, PreparedClip, Rig, Sample, SimdPath, Skeleton, Track,
    TrackTarget, Transform,
};
use rigwork_scene::{Channel, Clip, NodeId, Property, Scene};

use crate::pipeline::draw;
use crate::random;
use crate::stock::Stock;

#[test]
fn the_last_of_many_samples_may_move_joints_that_none_before_it_does() {
    let chain: Vec<_> = (0..40_usize).map(|joint| Joint::new(joint.checked_sub(1), Transform::IDENTITY)).collect();
    let skeleton = Skeleton::new(&chain).unwrap();
    let moving = |joint| {
        let track = Track::new(TrackTarget::Translation(joint), Interpolation::Linear, &[0.0], &[20.0, 0.0, 0.0]);
        PreparedClip::new(&skeleton, &[track]).unwrap()
    };
    let [first, last] = [moving(0), moving(39)];
    let samples: Vec<_> = [&first; 19].into_iter().chain([&last]).map(|clip| Sample::new(clip, 0.0, 1.0)).collect();
    for path in SimdPath::available() {
        let mut poser = Poser::with_path(path);
        let mut pose = Pose::new(&skeleton);
        pose.set_local(39, Transform::from_translation(Vec3::NAN));
        poser.sample(samples.iter().copied(), &mut pose).unwrap();
        assert!(pose.local(0).translation.abs_diff_eq(Vec3::X * 19.0, 1e-4), "{path}");
        assert!(pose.local(39).translation.abs_diff_eq(Vec3::X, 1e-5), "{path}");

        let heap = allocation_counter::measure(|| poser.sample(samples.iter().copied(), &mut pose).unwrap());
        assert_eq!(heap.count_total, 0, "{path}");
    }
}

#[test]
fn a_crowd_whose_clips_overflow_the_list_has_the_bits_of_each_character_alone() {
    const CLIPS: usize = 14;
    let rng = &mut Rng::with_seed(3);
    let mut stock = Stock::new(rng, 20);
    let clip = |index| {
        let keys: Vec<_> = (0..2).flat_map(|_| random::rotation(rng).to_array()).collect();
        let channel = Channel::new(NodeId::new(index), Property::Rotation, Interpolation::Linear, [0.0, 2.0], keys);
        Clip::new(format!("Turn {index}"), vec![channel])
    };
    for clip in (0..CLIPS).map(clip) {
        stock.model.add_clip(clip).unwrap();
    }

    for path in SimdPath::available() {
        let rig = Rig::new(&stock.model).with_path(path);
        let mut scene = Scene::new();
        let mut animators = Animators::new();
        animators.set_storing_poses(false);
        let ids: Vec<_> = (0..16).map(|_| scene.add(stock.model.instance())).collect();
        for &id in &ids {
            let animator = animators.attach(id, &rig);
            for clip in 0..CLIPS {
                animator.start(clip, rng.f32() / CLIPS as f32, 0.0).unwrap();
            }
            for blend in [[LayerBlend::Override; 5], [LayerBlend::Additive; 5]].concat() {
                let layer = animator.add_layer(blend, None).unwrap();
                animator.layer_mut(layer).unwrap().start(rng.usize(..CLIPS), 0.3, 0.0).unwrap();
            }
        }
        animators.advance(0.4, &mut scene).unwrap();
        for (&id, in_crowd) in ids.iter().zip(draw(&mut animators, &scene, &ids)) {
            assert_eq!(draw(&mut animators, &scene, &[id])[0], in_crowd, "{id:?} on {path}");
        }
    }
}
