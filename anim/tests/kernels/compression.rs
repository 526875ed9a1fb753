//! A rig's clips are smaller than their keys, and move no vertex further from its place than was allowed.

use fastrand::Rng;
use rigwork_anim::glam::{Quat, Vec3};
use rigwork_anim::{Animator, Interpolation, Pose, PosedMeshes, Poser, Rig, RigOptions, Sample, SimdPath, Transform};
use rigwork_scene::{
    Channel, Clip, ClipId, Geometry, Material, Mesh, Model, ModelBuilder, Node, NodeId, NodePart, PrimitiveMode,
    Property,
};

use crate::random;

const SECONDS: f32 = 2.0;
const KEYS: usize = 121;

/// Thirty joints about `bone` apart that sway at 60 keys a second, some in straight lines and some hardly at all.
fn swaying(rng: &mut Rng, bone: f32) -> Model {
    let mut builder = ModelBuilder::new();
    let material = builder.add_material(Material::new(""));
    let times: Vec<_> = (0..KEYS).map(|key| key as f32 * SECONDS / (KEYS - 1) as f32).collect();
    let mut channels = Vec::new();
    for joint in 0..30 {
        let geometry =
            Geometry::new(PrimitiveMode::Triangles, (0..3).map(|_| (random::vector(rng) * bone).into()).collect());
        let part = NodePart::new(builder.add_mesh(Mesh::new(geometry).unwrap()), material);
        let offset = random::vector(rng) * bone;
        let mut node = Node::new("").with_transform(Transform::from_translation(offset)).with_part(part);
        node.parent = (joint > 0).then(|| NodeId::new(rng.usize(joint / 2..joint)));
        let id = builder.add_node(node);

        let axis = random::vector(rng) * [1e-5, 0.1, 0.6][rng.usize(..3)];
        let pace = rng.f32() * 3.0;
        let sway = |time: f32| if joint % 4 == 0 { time } else { (time * pace).sin() };
        let mut add = |property, value: &dyn Fn(f32) -> Vec<f32>| {
            let values: Vec<_> = times.iter().flat_map(|&time| value(sway(time))).collect();
            channels.push(Channel::new(id, property, Interpolation::Linear, &times[..], values));
        };
        add(Property::Rotation, &|sway| Quat::from_scaled_axis(axis * sway).to_array().into());
        match joint % 5 {
            0 => add(Property::Translation, &|sway| (offset + axis * sway * bone).to_array().into()),
            1 => add(Property::Scale, &|sway| (Vec3::ONE + axis * sway * 0.1).to_array().into()),
            _ => {}
        }
    }
    // A jump must stay where it is.
    channels.push(Channel::new(
        NodeId::new(3),
        Property::Translation,
        Interpolation::Step,
        [0.0, 1.0],
        [0.0, 0.0, 0.0, bone, 0.0, 0.0],
    ));
    builder.add_clip(Clip::new("", channels));
    builder.build().unwrap()
}

fn vertices(model: &Model, rig: &Rig, time: f32) -> Vec<Vec3> {
    let mut instance = model.instance();
    let mut animator = Animator::new(rig);
    animator.play(0).unwrap();
    animator.update(time, &mut instance).unwrap();
    let mut positions = Vec::new();
    PosedMeshes::new()
        .for_each_part(&instance, 0, |part| positions.extend(part.vertices.positions.iter().map(|&at| Vec3::from(at))))
        .unwrap();
    positions
}

fn bytes(rig: &Rig) -> usize {
    rig.clip(ClipId::new(0)).unwrap().size_in_bytes()
}

#[test]
fn no_vertex_strays_further_than_the_error_and_more_error_takes_less_memory() {
    for (seed, bone) in [(1, 0.2), (2, 0.2), (3, 20.0)] {
        let rng = &mut Rng::with_seed(seed);
        let model = swaying(rng, bone);
        let exact = RigOptions::new().with_clip_error(0.0).prepare(&model);
        let mut sizes = vec![bytes(&exact)];
        for millimetres in [0.02, 1.0, 10.0] {
            let rig = RigOptions::new().with_clip_error(millimetres).prepare(&model);
            sizes.push(bytes(&rig));
            for path in SimdPath::available() {
                let [rig, exact] = [&rig, &exact].map(|rig| rig.clone().with_path(path));
                for time in (0..12).map(|_| rng.f32() * SECONDS).chain([1.0, 1.0_f32.next_down()]) {
                    let pairs = vertices(&model, &rig, time).into_iter().zip(vertices(&model, &exact, time));
                    let furthest = pairs.map(|(a, b)| a.distance(b)).fold(0.0, f32::max) * 1e3;
                    assert!(
                        furthest <= millimetres,
                        "seed {seed} on {path}: {furthest} mm at {time}, not {millimetres}"
                    );
                }
            }
        }
        assert!(sizes.is_sorted_by(|a, b| a >= b), "{sizes:?}");
        // At 1 mm, a character of human size takes a third of its floats at most.
        assert!(bone > 1.0 || sizes[2] * 3 < sizes[0], "{sizes:?}");
    }
}

#[test]
fn the_default_error_shrinks_with_a_tiny_model() {
    let model = swaying(&mut Rng::with_seed(1), 0.002);
    let [default, exact] =
        [RigOptions::new(), RigOptions::new().with_clip_error(0.0)].map(|options| options.prepare(&model));
    let pairs = vertices(&model, &default, 0.77).into_iter().zip(vertices(&model, &exact, 0.77));
    assert!(pairs.map(|(a, b)| a.distance(b)).fold(0.0, f32::max) < 0.5e-3 * model.bounds().sphere().radius);
    assert!(bytes(&default) * 2 < bytes(&exact));
}

#[test]
fn a_constant_that_is_a_hair_off_the_rest_pose_becomes_it() {
    let held = |scale: f32, millimetres: f32| {
        let mut model = swaying(&mut Rng::with_seed(1), 0.2);
        let mut clip = model.assets().clips()[0].clone();
        clip.channels.push(Channel::new(NodeId::new(29), Property::Scale, Interpolation::Linear, [0.0], [scale; 3]));
        let clip = model.add_clip(clip).unwrap();
        let rig = RigOptions::new().with_clip_error(millimetres).prepare(&model);
        rig.clip(clip).unwrap().sample_joint(29, 0.0).scale.x
    };
    assert_eq!([held(1.00001, 1.0), held(1.00001, 0.0), held(1.01, 1.0)], [1.0, 1.00001, 1.01]);
}

#[test]
fn joints_without_keys_stay_exactly_at_rest_among_many_that_move() {
    const STILL: [usize; 3] = [2, 9, 15];
    let rng = &mut Rng::with_seed(4);
    let mut builder = ModelBuilder::new();
    let times: Vec<_> = (0..KEYS).map(|key| key as f32 * SECONDS / (KEYS - 1) as f32).collect();
    let mut channels = Vec::new();
    for joint in 0..16 {
        let id = builder.add_node(Node::new(""));
        let axis = random::vector(rng);
        let mut add = |property, values: Vec<f32>| {
            channels.push(Channel::new(id, property, Interpolation::Linear, &times[..], values));
        };
        if !STILL.contains(&joint) {
            add(
                Property::Rotation,
                times.iter().flat_map(|time| Quat::from_scaled_axis(axis * time.sin()).to_array()).collect(),
            );
            add(Property::Translation, times.iter().flat_map(|time| (axis * time.sin()).to_array()).collect());
        }
    }
    builder.add_clip(Clip::new("", channels));
    let model = builder.build().unwrap();
    let [exact, packed] = [0.0, 1.0].map(|error| RigOptions::new().with_clip_error(error).prepare(&model));
    assert!(bytes(&packed) * 3 < bytes(&exact) * 2);

    for path in SimdPath::available() {
        let [wanted, got] = [&exact, &packed].map(|rig| {
            let mut pose = Pose::new(rig.skeleton());
            let sample = Sample::new(rig.clip(ClipId::new(0)).unwrap(), 0.777, 1.0);
            Poser::with_path(path).sample([sample], &mut pose).unwrap();
            pose
        });
        for joint in 0..16 {
            let [wanted, got] = [wanted.local(joint), got.local(joint)];
            assert!(got.translation.abs_diff_eq(wanted.translation, 1e-3), "joint {joint} on {path}");
            assert!(got.rotation.abs_diff_eq(wanted.rotation, 1e-3), "joint {joint} on {path}");
            assert_eq!(got == Transform::IDENTITY, STILL.contains(&joint), "joint {joint} on {path}");
        }
    }
}
