//! A crowd's palettes: two clips sampled and blended for each character, then the hierarchy.

use std::f32::consts::TAU;
use std::hint::black_box;

use glam::{Affine3A, Quat, Vec3};
use rigwork_anim::{Poser, PreparedClip, Sample, Skeleton};
use rigwork_scene::{
    Channel, Clip, Geometry, InfluenceSet, Interpolation, Mat3x4, Material, Mesh, Model, ModelBuilder, Node, NodeId,
    NodePart, PrimitiveMode, Property, Skin,
};

use super::{CESIUM_MAN, KNIGHT, assert_close, at_load, load, plain};
use crate::inputs::Random;
use crate::{Case, Side, Skipped, Work};

const CHARACTERS: usize = 1000;
const JOINTS: usize = 64;
const KEYS: usize = 31;

/// The plain loop's nlerp strays this far from slerp, in metres or in a matrix's rotation part.
const TOLERANCE: f32 = 0.01;

pub(super) fn generated() -> Result<Vec<Case>, Skipped> {
    let model = generated_model();
    Ok(vec![case("64 joints", &model, [0, 1].map(|clip| &model.assets().clips()[clip]))])
}

pub(super) fn real() -> Result<Vec<Case>, Skipped> {
    let (knight, man) = (load(KNIGHT)?, load(CESIUM_MAN)?);
    let named = |name| &knight.assets().clips()[knight.assets().find_clip(name).expect("the clip exists").index()];
    Ok(vec![
        case("KayKitKnight", &knight, ["Walking_A", "Running_A"].map(named)),
        case("CesiumMan", &man, [&man.assets().clips()[0]; 2]),
    ])
}

#[derive(Clone, Copy)]
struct Character {
    times: [f32; 2],
    /// The second clip's share.
    blend: f32,
}

fn case(input: &str, model: &Model, clips: [&Clip; 2]) -> Case {
    let mut random = Random::new(7);
    let durations = clips.map(Clip::duration);
    let mut character =
        || Character { times: durations.map(|end| random.between(0.0, end)), blend: random.between(0.05, 0.95) };
    let crowd: Vec<_> = (0..CHARACTERS).map(|_| character()).collect();

    let ((skeleton, prepared), remark) = at_load("skeleton and clips", || {
        let skeleton = Skeleton::from_nodes(model.nodes());
        let prepared = clips.map(|clip| PreparedClip::from_clip(&skeleton, clip).expect("a model's clip is valid"));
        (skeleton, prepared)
    });
    let palette_len = skeleton.palette_len();
    let (mut poser, our_crowd) = (Poser::new(), crowd.clone());
    let mut ours = move |palettes: &mut [Mat3x4]| {
        let mut batch = poser.batch(&skeleton, palettes);
        for (index, &Character { times, blend }) in our_crowd.iter().enumerate() {
            let first = Sample::new(&prepared[0], times[0], 1.0 - blend);
            let second = Sample::new(&prepared[1], times[1], blend);
            batch.push(index * palette_len, [first, second]).expect("the palette fits");
        }
    };

    let plain_clips = clips.map(|clip| plain::pose::Clip::new(clip, model.nodes()));
    let mut plain_poser = plain::pose::Poser::new(model.nodes());
    let mut plain = move |palettes: &mut [Affine3A]| {
        for (character, palette) in crowd.iter().zip(palettes.chunks_exact_mut(palette_len)) {
            plain_poser.sample(&plain_clips[0], character.times[0]);
            plain_poser.blend(&plain_clips[1], character.times[1], character.blend);
            plain_poser.write_palette(palette);
        }
    };

    let mut our_palettes = vec![Mat3x4::IDENTITY; CHARACTERS * palette_len];
    let mut plain_palettes = vec![Affine3A::IDENTITY; CHARACTERS * palette_len];
    ours(&mut our_palettes);
    plain(&mut plain_palettes);
    assert_close(input, &plain::pose::numbers(&our_palettes), &plain::pose::numbers(&plain_palettes), TOLERANCE);
    Case {
        input: input.into(),
        work: Work::Elements(CHARACTERS as u64),
        ours: Side::new("rigwork", move || ours(black_box(&mut our_palettes))),
        peers: vec![Side::new("plain loop", move || plain(black_box(&mut plain_palettes)))],
        remark,
    }
}

pub(super) fn random_vector(random: &mut Random) -> Vec3 {
    Vec3::from_array([(); 3].map(|()| random.between(-1.0, 1.0)))
}

/// Limbs of seven joints that branch from earlier ones, and two clips in which every track moves.
fn generated_model() -> Model {
    let mut random = Random::new(64);
    let mut builder = ModelBuilder::new();
    for joint in 0..JOINTS {
        let mut node = Node::new("");
        node.parent =
            joint.checked_sub(1).map(|last| NodeId::new(if last % 7 == 0 { random.below(last / 2 + 1) } else { last }));
        builder.add_node(node);
    }
    let inverse_binds = (0..JOINTS).map(|_| super::skin::random_joint_matrix(&mut random).into()).collect();
    let skin = builder.add_skin(Skin::new("", (0..JOINTS).map(NodeId::new).collect(), inverse_binds));
    let mut point = Geometry::new(PrimitiveMode::Points, vec![[0.0; 3]]);
    point.influences.push(InfluenceSet { joints: vec![[0; 4]], weights: vec![[1.0, 0.0, 0.0, 0.0]] });
    let mesh = builder.add_mesh(Mesh::new(point).expect("the mesh is valid"));
    let part = NodePart::new(mesh, builder.add_material(Material::new(""))).with_skin(skin);
    builder.node_mut(NodeId::new(0)).expect("the root exists").parts.push(part);
    for _ in 0..2 {
        builder.add_clip(Clip::new("", (0..JOINTS).flat_map(|joint| swaying_channels(joint, &mut random)).collect()));
    }
    builder.build().expect("the model is valid")
}

fn swaying_channels(joint: usize, random: &mut Random) -> [Channel; 3] {
    let times: Vec<_> = (0..KEYS).map(|key| key as f32 / (KEYS - 1) as f32).collect();
    let phase = random.between(0.0, TAU);
    let [offset, axis, lean] = [(); 3].map(|()| random_vector(random));
    let channel = |property, value: &dyn Fn(f32) -> Vec<f32>| {
        let values: Vec<_> = times.iter().flat_map(|time| value((time * TAU + phase).sin())).collect();
        Channel::new(NodeId::new(joint), property, Interpolation::Linear, times.clone(), values)
    };
    [
        channel(Property::Translation, &|sway| (offset * 0.1 + axis * sway * 0.02).to_array().into()),
        channel(Property::Rotation, &|sway| Quat::from_scaled_axis(lean * 0.3 + axis * sway * 0.5).to_array().into()),
        channel(Property::Scale, &|sway| (Vec3::ONE + lean * sway * 0.03).to_array().into()),
    ]
}
