use std::f32::consts::PI;

use fastrand::Rng;
use rigwork_anim::Interpolation::{CubicSpline, Linear, Step};
use rigwork_anim::glam::{Quat, Vec3};
use rigwork_anim::{
    Interpolation, Joint, JointMask, LayerBlend, Pose, Poser, PreparedClip, Sample, SimdPath, Skeleton, Track,
    TrackTarget, Transform,
};

use crate::random;
use crate::reference::{self, assert_matrix};

const REST: Transform = Transform::from_translation(Vec3::new(0.0, 7.0, 0.0));

fn one_joint() -> Skeleton {
    Skeleton::with_palette(&[Joint::new(None, REST)], &[], &[0.5, 0.25, 0.125]).unwrap()
}

fn clip(
    skeleton: &Skeleton,
    target: TrackTarget,
    interpolation: Interpolation,
    times: &[f32],
    values: &[f32],
) -> PreparedClip {
    PreparedClip::new(skeleton, &[Track::new(target, interpolation, times, values)]).unwrap()
}

/// The blend on each path.
fn poses(skeleton: &Skeleton, samples: &[(&PreparedClip, f32, f32)]) -> Vec<Pose> {
    let on_path = |path| {
        let mut pose = Pose::new(skeleton);
        pose.set_local(0, Transform::from_scale(Vec3::NAN));
        let samples = samples.iter().map(|&(clip, time, weight)| Sample::new(clip, time, weight));
        Poser::with_path(path).sample(samples, &mut pose).unwrap();
        pose
    };
    SimdPath::available().map(on_path).collect()
}

#[track_caller]
fn assert_slides(interpolation: Interpolation, times: &[f32], xs: &[f32], expected: &[(f32, f32)]) {
    let skeleton = one_joint();
    let values: Vec<_> = xs.iter().flat_map(|&x| [x, 0.0, 0.0]).collect();
    let clip = clip(&skeleton, TrackTarget::Translation(0), interpolation, times, &values);
    for &(time, x) in expected {
        for pose in poses(&skeleton, &[(&clip, time, 1.0)]) {
            assert!(pose.local(0).translation.abs_diff_eq(Vec3::X * x, 1e-6), "at {time}: {pose:?}");
        }
    }
}

#[test]
fn end_keys_hold_outside_the_clip() {
    let expected = [(f32::NEG_INFINITY, 2.0), (0.0, 2.0), (1.5, 3.0), (3.0, 6.0), (1e30, 6.0), (f32::NAN, 2.0)];
    assert_slides(Linear, &[1.0, 3.0], &[2.0, 6.0], &expected);
}

#[test]
fn one_key_is_a_pose() {
    assert_slides(Linear, &[0.0], &[4.0], &[(0.0, 4.0), (9.0, 4.0)]);
    assert_slides(CubicSpline, &[0.0], &[1.0, 4.0, 2.0], &[(0.0, 4.0), (9.0, 4.0)]);
}

#[test]
fn steps_change_exactly_at_their_keys() {
    let expected = [(1.0_f32.next_down(), 1.0), (1.0, 5.0), (1.9, 5.0), (2.0, 3.0)];
    assert_slides(Step, &[0.0, 1.0, 2.0], &[1.0, 5.0, 3.0], &expected);
}

#[test]
fn two_keys_at_one_time_make_a_jump() {
    assert_slides(Linear, &[0.0, 1.0, 1.0, 2.0], &[0.0, 1.0, 5.0, 7.0], &[(0.5, 0.5), (1.0, 5.0), (1.5, 6.0)]);
}

#[test]
fn spline_tangents_are_scaled_by_the_interval() {
    // Half way: the mean of the values, plus an eighth of the interval times the difference of the tangents.
    assert_slides(CubicSpline, &[0.0, 2.0], &[99.0, 1.0, 4.0, -2.0, 3.0, 99.0], &[(1.0, 3.5), (0.0, 1.0), (2.0, 3.0)]);
    assert_slides(CubicSpline, &[0.0, 2.0], &[0.0, 1.0, 4.0, 0.0, 1.0, 0.0], &[(1.0, 2.0)]);
}

#[test]
fn rotations_turn_the_short_way_at_a_steady_speed() {
    let skeleton = one_joint();
    for degrees in [1.0, 45.0, 91.0, 179.0] {
        let angle = degrees * PI / 180.0;
        let keys = [(Quat::IDENTITY * 3.0).to_array(), (-Quat::from_rotation_z(angle)).to_array()];
        let clip = clip(&skeleton, TrackTarget::Rotation(0), Linear, &[0.0, 1.0], keys.as_flattened());
        for time in (0..=20).map(|step| step as f32 / 20.0) {
            for pose in poses(&skeleton, &[(&clip, time, 1.0)]) {
                let (sine, cosine) = (angle * time).sin_cos();
                assert!(
                    (pose.local(0).rotation * Vec3::X).abs_diff_eq(Vec3::new(cosine, sine, 0.0), 2e-5),
                    "{degrees} at {time}"
                );
            }
        }
    }
}

#[test]
fn a_zero_quaternion_is_the_identity() {
    let skeleton = one_joint();
    let clip = clip(&skeleton, TrackTarget::Rotation(0), Linear, &[0.0], &[0.0; 4]);
    assert!(poses(&skeleton, &[(&clip, 0.0, 1.0)]).iter().all(|pose| pose.local(0) == REST));
}

#[test]
fn the_rest_pose_fills_missing_tracks_and_weights_are_normalised() {
    let skeleton = one_joint();
    let slide = clip(&skeleton, TrackTarget::Translation(0), Linear, &[0.0], &[8.0, 3.0, 0.0]);
    let smile =
        clip(&skeleton, TrackTarget::MorphWeights { first: 1, count: 2 }, Linear, &[0.0, 1.0], &[0.0, 1.0, 1.0, 0.25]);
    for pose in
        poses(&skeleton, &[(&slide, 0.0, 2.0), (&slide, 0.0, f32::NAN), (&smile, 0.5, 6.0), (&slide, 0.0, -1.0)])
    {
        assert_eq!(pose.local(0).translation, Vec3::new(2.0, 6.0, 0.0));
        assert_eq!(pose.morph_weights(), [0.5, 0.4375, 0.5]);
    }
    for samples in [&[][..], &[(&slide, 0.0, 0.0)], &[(&PreparedClip::rest(&skeleton), 0.0, 1.0)]] {
        for pose in poses(&skeleton, samples) {
            assert_eq!((pose.local(0), pose.morph_weights()), (REST, skeleton.rest_morph_weights()));
        }
    }
}

#[test]
fn the_last_track_for_a_target_counts_and_one_without_keys_does_not() {
    let skeleton = one_joint();
    let track = |times, values| Track::new(TrackTarget::Scale(0), Linear, times, values);
    let clip =
        PreparedClip::new(&skeleton, &[track(&[4.0], &[2.0; 3]), track(&[1.0], &[3.0; 3]), track(&[], &[])]).unwrap();
    assert_eq!((clip.duration(), clip.sample_joint(0, 0.0).scale), (4.0, Vec3::splat(3.0)));
    assert_eq!(clip.targets().collect::<Vec<_>>(), [TrackTarget::Scale(0)]);
}

#[test]
fn random_blends_follow_the_specification() {
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let joint_count = [1, 7, 8, 9, 40][seed as usize % 5];
        let steps = [4, 16, 1 << 16][seed as usize % 3];
        let rest: Vec<_> = (0..joint_count).map(|_| random::transform(rng)).collect();
        let joints: Vec<_> = random::parents(rng, joint_count)
            .into_iter()
            .zip(&rest)
            .map(|(parent, &rest)| Joint::new(parent, rest))
            .collect();
        let skeleton = Skeleton::with_palette(&joints, &[], &[0.1, 0.2, 0.3, 0.4]).unwrap();
        let clips: Vec<_> = (0..rng.usize(1..=3)).map(|_| random::clip(rng, joint_count, 4, steps)).collect();
        let prepared: Vec<_> = clips.iter().map(|clip| reference::prepare(&skeleton, clip)).collect();
        for round in 0..6 {
            let time = |rng: &mut Rng| if round % 2 == 0 { rng.i32(-1..10) as f32 / 4.0 } else { rng.f32() * 2.0 };
            let authored: Vec<_> = clips.iter().map(|clip| (&clip[..], time(rng), rng.f32() + 0.1)).collect();
            let (locals, weights) = reference::blend(&rest, skeleton.rest_morph_weights(), &authored);
            let samples: Vec<_> =
                prepared.iter().zip(&authored).map(|(clip, &(_, time, weight))| (clip, time, weight)).collect();
            for pose in poses(&skeleton, &samples) {
                for (joint, local) in locals.iter().enumerate() {
                    assert_matrix(pose.local(joint), local.matrix(), 1e-4, &format!("seed {seed}, joint {joint}"));
                }
                assert!(
                    pose.morph_weights().iter().zip(&weights).all(|(&got, want)| (f64::from(got) - want).abs() < 1e-5)
                );
            }
            let samples = samples.iter().map(|&(clip, time, weight)| Sample::new(clip, time, weight));
            assert_matrix(
                skeleton.sample_joint(0, samples.clone()).unwrap(),
                locals[0].matrix(),
                1e-4,
                "one joint alone",
            );
            let mut alone = [f32::NAN; 4];
            Poser::new().sample_morph_weights(&skeleton, samples, &mut alone).unwrap();
            assert!(alone.iter().zip(&weights).all(|(&got, want)| (f64::from(got) - want).abs() < 1e-5));
        }
    }
}

#[test]
fn a_joint_far_out_on_one_axis_still_moves_along_another() {
    let skeleton = one_joint();
    let clip = clip(&skeleton, TrackTarget::Translation(0), Linear, &[0.0, 1.0], &[4e6, 0.0, 0.0, 4e6, 2.0, 0.0]);
    for pose in poses(&skeleton, &[(&clip, 0.3, 1.0)]) {
        assert_eq!(pose.local(0).translation, Vec3::new(4e6, 0.6, 0.0));
    }
}

#[test]
fn layers_of_a_few_far_apart_joints_leave_all_others_at_rest() {
    // More joints than a selection has bits for, so that it starts over.
    let skeleton = Skeleton::new(&[Joint::new(None, REST); 600]).unwrap();
    let slides = |joints: &[usize]| {
        let track =
            |&joint| Track::new(TrackTarget::Translation(joint), Linear, &[0.0, 1.0], &[0.0, 7.0, 0.0, 8.0, 7.0, 0.0]);
        PreparedClip::new(&skeleton, &joints.iter().map(track).collect::<Vec<_>>()).unwrap()
    };
    let [first, second, added] = [&[3, 70, 599][..], &[70, 200], &[40, 520]].map(slides);
    for (mut pose, path) in
        poses(&skeleton, &[(&first, 0.5, 1.0), (&second, 1.0, 1.0)]).into_iter().zip(SimdPath::available())
    {
        Poser::with_path(path)
            .layer(LayerBlend::Additive, &[Sample::new(&added, 0.125, 1.0)], 1.0, None, &mut pose)
            .unwrap();
        for joint in 0..600 {
            let x = match joint {
                3 | 599 => 2.0,
                70 => 6.0,
                200 => 4.0,
                40 | 520 => 1.0,
                _ => 0.0,
            };
            assert_eq!(pose.local(joint), Transform::from_translation(Vec3::new(x, 7.0, 0.0)), "{joint} on {path}");
        }
    }
}

#[test]
fn an_additive_layer_takes_its_share_of_any_angle() {
    let skeleton = one_joint();
    let axis = Vec3::new(1.0, -2.0, 2.0) / 3.0;
    for angle in (-31..=31).map(|tenths| tenths as f32 / 10.0).chain([1e-4, PI - 1e-3]) {
        // Of a rotation and its negative, the one that is the long way round.
        let key = -Quat::from_axis_angle(axis, angle);
        let clip = clip(&skeleton, TrackTarget::Rotation(0), Linear, &[0.0], &key.to_array());
        for (path, share) in SimdPath::available().flat_map(|path| [0.1, 0.5, 1.0].map(|share| (path, share))) {
            let mut pose = Pose::new(&skeleton);
            let samples = [Sample::new(&clip, 0.0, 1.0)];
            Poser::with_path(path).layer(LayerBlend::AdditiveFromRest, &samples, share, None, &mut pose).unwrap();
            let expected = Quat::from_axis_angle(axis, angle * share);
            assert!(pose.local(0).rotation.abs_diff_eq(expected, 1.5e-5), "{share} of {angle} on {path}: {pose:?}");
        }
    }
}

#[test]
fn an_additive_layer_turns_the_short_way_by_its_weight_times_its_mask() {
    let skeleton = one_joint();
    let half_mask = JointMask::new(&skeleton).with_joint(0, 0.5).unwrap();
    for degrees in (-355..360).step_by(10) {
        let angle = (degrees as f32).to_radians();
        let short_way = if angle.abs() > PI { angle - 2.0 * PI.copysign(angle) } else { angle };
        let turned = clip(&skeleton, TrackTarget::Rotation(0), Linear, &[0.0], Quat::from_rotation_x(angle).as_ref());
        let samples = [Sample::new(&turned, 0.0, 1.0)];
        for (path, tenths) in SimdPath::available().flat_map(|path| (0..=10).map(move |tenths| (path, tenths))) {
            let weight = tenths as f32 / 10.0;
            for (mask, share) in [(None, weight), (Some(&half_mask), 0.5 * weight)] {
                let mut pose = Pose::new(&skeleton);
                Poser::with_path(path).layer(LayerBlend::AdditiveFromRest, &samples, weight, mask, &mut pose).unwrap();
                let [sine, .., cosine] = pose.local(0).rotation.to_array();
                let error = 2.0 * (sine / cosine).atan() - share * short_way;
                assert!(error.abs() < 5e-5, "{share} of {degrees} degrees is off by {error} on {path}");
            }
        }
    }
}

#[test]
fn a_layer_replaces_a_rotation_of_any_length() {
    let skeleton = one_joint();
    let turn = Quat::from_rotation_x(1.0);
    let turned = clip(&skeleton, TrackTarget::Rotation(0), Linear, &[0.0], turn.as_ref());
    for (length, weight, expected) in [(0.0, 1.0, turn), (1e-2, 0.5, Quat::from_rotation_x(0.5)), (1e6, 1.0, turn)] {
        for path in SimdPath::available() {
            let mut pose = Pose::new(&skeleton);
            pose.set_local(0, Transform::from_rotation(Quat::IDENTITY * length));
            let samples = [Sample::new(&turned, 0.0, 1.0)];
            Poser::with_path(path).layer(LayerBlend::Override, &samples, weight, None, &mut pose).unwrap();
            assert!(pose.local(0).rotation.abs_diff_eq(expected, 1e-6), "length {length} on {path}");
        }
    }
}
