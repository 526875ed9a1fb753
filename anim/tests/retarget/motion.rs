use std::f32::consts::{FRAC_PI_2, PI};

use rigwork_anim::glam::{Quat, Vec3, vec3};
use rigwork_anim::{Mat3x4, Transform};
use rigwork_scene::{Clip, Model};

use crate::person::{Person, assert_near, borrowed_pose, pose};

const TIMES: [f32; 3] = [0.0, 0.4, 0.9];

/// Checks that `target`, a model of `person`, does the dance as `expected` transforms the plain person's.
#[track_caller]
fn assert_dances(source: &Model, clip: &Clip, person: &Person, target: &Model, expected: impl Fn(Vec3) -> Vec3) {
    let plain = Person::new();
    for time in TIMES {
        let wanted = pose(&plain.model(), plain.dance(Vec3::Y, 1.0), time);
        let actual = borrowed_pose(source, clip, target, time);
        for bone in &plain.bones {
            let position = |pose: &[Mat3x4], person: &Person| pose[person.id(&bone.role).index()].translation();
            assert_near(
                position(&actual, person),
                expected(position(&wanted, &plain)),
                &format!("{} at {time}", bone.role),
            );
        }
    }
}

#[track_caller]
fn assert_borrows_the_dance(person: &Person, expected: impl Fn(Vec3) -> Vec3) {
    let plain = Person::new();
    assert_dances(&plain.model(), &plain.dance(Vec3::Y, 1.0), person, &person.model(), expected);
}

/// With every node turned and the hips moved, as if saved in mid-motion.
fn stale(person: &Person) -> Model {
    let mut model = person.model();
    let mut nodes = model.nodes_mut();
    for (index, transform) in nodes.transforms_mut().iter_mut().enumerate() {
        transform.rotation *= Quat::from_scaled_axis(vec3(0.3, -0.2, 0.1 * (index % 4) as f32));
    }
    nodes.transforms_mut()[0].translation += vec3(0.2, -0.1, 0.3);
    drop(nodes);
    model
}

#[test]
fn a_character_dances_the_way_that_it_faces_and_at_its_own_size() {
    for angle in [FRAC_PI_2, PI, -0.7] {
        let place = |position| Quat::from_rotation_y(angle) * position * 0.5;
        assert_borrows_the_dance(&Person::new().with_odd_axes().moved(|bone| place(bone.position)), place);
    }
}

#[test]
fn matching_by_name_turns_the_motion_too_and_points_every_bone_alike() {
    let plain = Person::new();
    let turn = Quat::from_rotation_y(FRAC_PI_2);
    let short_shins = Person::new()
        .moved(|bone| turn * if bone.position.y == 0.5 { bone.position.with_y(0.3) } else { bone.position });
    let clip =
        rigwork_anim::Retarget::new(&plain.model(), &short_shins.model()).clip(&plain.dance(Vec3::Y, 1.0)).unwrap();
    let wanted = pose(&plain.model(), plain.dance(Vec3::Y, 1.0), 0.2);
    let actual = pose(&short_shins.model(), clip, 0.2);
    for (from, to) in [("RightUpLeg", "RightLeg"), ("RightLeg", "RightFoot"), ("Spine", "Spine1")] {
        let way = |pose: &[Mat3x4]| {
            (pose[plain.id(to).index()].translation() - pose[plain.id(from).index()].translation()).normalize()
        };
        assert_near(way(&actual), turn * way(&wanted), from);
    }
}

#[test]
fn arms_that_rest_lower_are_raised_first() {
    let a_pose = Person::new().with_odd_axes().moved(|bone| {
        let past_shoulder = (bone.position.x.abs() - 0.2).max(0.0);
        bone.position + vec3(-0.4 * bone.position.x.signum(), -0.8, 0.0) * past_shoulder
    });
    assert_borrows_the_dance(&a_pose, |position| position);
}

#[test]
fn the_rest_pose_is_the_bound_one_where_the_nodes_are_stale() {
    let plain = Person::new();
    let odd = Person::new().with_odd_axes();
    let mut dance = plain.dance(Vec3::Y, 1.0);
    assert_dances(&plain.model(), &dance, &odd, &stale(&odd), |position| position);

    // A stale source has keys for every bone. With no skin, only a target of its build can say how it rests.
    let still =
        plain.bones.iter().map(|bone| plain.clip(|_| Vec3::Y, &[(&bone.role, &|_| Quat::IDENTITY)]).channels.remove(1));
    let unkeyed: Vec<_> =
        still.filter(|still| dance.channels.iter().all(|keyed| keyed.target != still.target)).collect();
    dance.channels.extend(unkeyed);
    assert_dances(&stale(&plain), &dance, &odd, &odd.model(), |position| position);
    assert_dances(&stale(&plain.clone().without_skin()), &dance, &plain, &plain.model(), |position| position);
}

#[test]
fn motion_capture_that_rests_at_the_origin_is_put_on_the_floor() {
    let capture = Person::new().without_skin().moved(|bone| (bone.position - Vec3::Y) * 100.0);
    let odd = Person::new().with_odd_axes();
    // Its floor need not be at zero.
    for standing in [1.0, 1.06] {
        assert_dances(&capture.model(), &capture.dance(Vec3::Y * standing, 100.0), &odd, &odd.model(), |position| {
            position
        });
    }
}

#[test]
fn feet_that_rest_tilted_are_flat_where_the_capture_plants_them() {
    let capture = Person::new().without_skin().moved(|bone| bone.position - Vec3::Y);
    let tilt = |_| Quat::from_rotation_x(0.3);
    let standing = capture.clip(|_| Vec3::Y * 1.05, &[("LeftFoot", &tilt), ("RightFoot", &tilt)]);
    let target = Person::new().with_odd_axes();
    for (bone, place) in target.bones.iter().zip(borrowed_pose(&capture.model(), &standing, &target.model(), 0.5)) {
        assert_near(place.translation(), bone.position, &bone.role);
    }
}

#[test]
fn bones_that_hang_from_the_root_are_carried_along() {
    let mut flat = Person::new().with_odd_axes();
    flat.insert_above("Hips", "Root", Vec3::ZERO);
    for bone in
        flat.bones.iter_mut().filter(|bone| ["Foot", "Shoulder", "UpLeg"].iter().any(|part| bone.role.ends_with(part)))
    {
        bone.parent = Some("Root".into());
    }
    assert_borrows_the_dance(&flat, |position| position);
}

#[test]
fn planted_feet_stay_planted_under_other_proportions() {
    // A squat, in which the source's equal thighs and shins keep its ankles still.
    let source = Person::new();
    let thigh = |time: f32| Quat::from_rotation_x(-time);
    let shin = |time: f32| Quat::from_rotation_x(2.0 * time);
    let legs: [(&str, &dyn Fn(f32) -> Quat); 6] = [
        ("LeftUpLeg", &thigh),
        ("LeftLeg", &shin),
        ("LeftFoot", &thigh),
        ("RightUpLeg", &thigh),
        ("RightLeg", &shin),
        ("RightFoot", &thigh),
    ];
    let squat = source.clip(|time| Vec3::Y * (0.2 + 0.8 * time.cos()), &legs);

    // Turning these bones alone would slide the feet by a quarter of a metre.
    let target = Person::new().with_odd_axes().moved(|bone| match bone.position {
        knee if knee.y == 0.5 => vec3(knee.x * 2.0, 0.35, 0.0),
        leg if leg.y < 1.0 => leg * vec3(2.0, 1.0, 1.5),
        other => other,
    });
    for time in TIMES {
        let pose = borrowed_pose(&source.model(), &squat, &target.model(), time);
        let position = |role| pose[target.id(role).index()].translation();
        assert_near(position("LeftFoot"), vec3(0.2, 0.1, 0.0), "the ankle");
        assert_near(position("RightToeBase"), vec3(-0.2, 0.0, 0.225), "the toe");
        assert!(
            position("LeftLeg").z >= -1e-3 && (position("LeftLeg").distance(position("LeftFoot")) - 0.25).abs() < 1e-4
        );
        assert_near(position("Hips"), Vec3::Y * (0.2 + 0.8 * time.cos()), "the pelvis");
    }
}

#[test]
fn twist_bones_take_their_share_of_a_twist() {
    let source = Person::new();
    let roll = |time: f32| Quat::from_rotation_x(time);
    let clip = source.clip(|_| Vec3::Y, &[("LeftHand", &roll), ("RightArm", &roll)]);
    let mut target = Person::new();
    target.insert_above("LeftHand", "LeftForeArm.001", vec3(0.625, 1.5, 0.0));
    target.add_chain(Some("RightArm"), "", &[("upperarm_twist_01_r", [-0.2, 1.5, 0.0])]);

    let pose = borrowed_pose(&source.model(), &clip, &target.model(), 0.8);
    for (role, angle) in
        [("LeftForeArm", 0.0), ("LeftForeArm.001", 0.4), ("LeftHand", 0.8), ("upperarm_twist_01_r", 0.0)]
    {
        let rotation = Transform::from_matrix_lossy(&pose[target.id(role).index()]).rotation;
        assert_near(rotation * Vec3::Y, roll(angle) * Vec3::Y, role);
    }
}

#[test]
fn a_skeleton_with_no_size_gives_finite_keys() {
    let plain = Person::new();
    let collapsed = Person::new().moved(|_| Vec3::ZERO);
    let shinless = Person::new().moved(|bone| bone.position.with_y(bone.position.y.max(0.5)));
    for (source, target) in [(&plain, &collapsed), (&collapsed, &plain), (&plain, &shinless), (&shinless, &plain)] {
        let clip = rigwork_anim::Retarget::by_roles(&source.model(), &target.model())
            .clip(&source.dance(Vec3::Y, 1.0))
            .unwrap();
        assert!(pose(&target.model(), clip, 0.5).iter().all(Mat3x4::is_finite));
    }
}
