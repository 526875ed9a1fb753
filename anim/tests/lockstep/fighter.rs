//! A skinned humanoid with a tail and a face, and clips of every kind of track.

use rigwork_anim::glam::Vec3;
use rigwork_anim::{ClipEditor, InfluenceSet, Interpolation, Mat3x4, MorphTarget, Retarget, RootMotion, Transform};
use rigwork_scene::{
    Channel, Clip, Geometry, Material, Mesh, Model, ModelBuilder, Node, NodeId, NodePart, PrimitiveMode, Property, Skin,
};

use crate::dice::{Dice, rotation};

/// Each bone's name, parent and offset. There are more than one register of the widest path holds.
const BONES: [(&str, Option<&str>, [f32; 3]); 22] = [
    ("Root", None, [0.0; 3]),
    ("Hips", Some("Root"), [0.0, 1.0, 0.0]),
    ("Spine", Some("Hips"), [0.0, 0.15, 0.0]),
    ("Chest", Some("Spine"), [0.0, 0.2, 0.01]),
    ("Neck", Some("Chest"), [0.0, 0.2, 0.0]),
    ("Head", Some("Neck"), [0.0, 0.1, 0.02]),
    ("LeftUpperArm", Some("Chest"), [0.2, 0.15, 0.0]),
    ("LeftLowerArm", Some("LeftUpperArm"), [0.3, 0.0, -0.01]),
    ("LeftHand", Some("LeftLowerArm"), [0.25, 0.0, 0.01]),
    ("RightUpperArm", Some("Chest"), [-0.2, 0.15, 0.0]),
    ("RightLowerArm", Some("RightUpperArm"), [-0.3, 0.0, -0.01]),
    ("RightHand", Some("RightLowerArm"), [-0.25, 0.0, 0.01]),
    ("LeftUpperLeg", Some("Hips"), [0.1, -0.05, 0.0]),
    ("LeftLowerLeg", Some("LeftUpperLeg"), [0.0, -0.45, 0.02]),
    ("LeftFoot", Some("LeftLowerLeg"), [0.0, -0.42, -0.02]),
    ("RightUpperLeg", Some("Hips"), [-0.1, -0.05, 0.0]),
    ("RightLowerLeg", Some("RightUpperLeg"), [0.0, -0.45, 0.02]),
    ("RightFoot", Some("RightLowerLeg"), [0.0, -0.42, -0.02]),
    ("Tail", Some("Hips"), [0.0, 0.0, -0.1]),
    ("TailMiddle", Some("Tail"), [0.0, 0.0, -0.2]),
    ("TailEnd", Some("TailMiddle"), [0.0, 0.0, -0.2]),
    ("TailTip", Some("TailEnd"), [0.0, 0.0, -0.2]),
];
const BODY: NodeId = NodeId::new(BONES.len());

pub const MOVES: [&str; 8] = ["Idle", "Walk", "Run", "Punch", "Flinch", "Jab", "Feint", "Kick"];

pub fn bone(name: &str) -> NodeId {
    NodeId::new(BONES.iter().position(|bone| bone.0 == name).unwrap())
}

/// The last three moves are made by mirroring, trimming and retargeting.
pub fn fighter(dice: &mut Dice) -> Model {
    let giant = build(&mut Dice(1), 1.4, &[]);
    let plain = build(&mut Dice(2), 1.0, &[]);
    let punch = &plain.assets().clips()[3];
    let editor = ClipEditor::new(&plain);
    let trimmed = editor.trimmed(punch, 0.13..0.61).unwrap();
    let mut made = [
        editor.mirrored(punch).unwrap(),
        editor.in_place(&trimmed, RootMotion::new(bone("Hips")).with_turning()).unwrap(),
        Retarget::by_roles(&giant, &plain).clip(&giant.assets().clips()[1]).unwrap(),
    ];
    for (clip, name) in made.iter_mut().zip(&MOVES[5..]) {
        clip.name = (*name).into();
    }
    build(dice, 1.0, &made)
}

fn build(dice: &mut Dice, size: f32, more_clips: &[Clip]) -> Model {
    let mut builder = ModelBuilder::new();
    let mut globals: Vec<Mat3x4> = Vec::new();
    for (name, parent, offset) in BONES {
        let rest =
            Transform { rotation: dice.rotation(0.02), ..Transform::from_translation(Vec3::from(offset) * size) };
        let mut node = Node::new(name).with_transform(rest);
        node.parent = parent.map(bone);
        globals.push(node.parent.map_or(Mat3x4::IDENTITY, |parent| globals[parent.index()]) * Mat3x4::from(rest));
        builder.add_node(node);
    }
    let inverse_binds = globals.iter().map(|global| global.try_inverse().unwrap()).collect();
    let skin = builder.add_skin(Skin::new("", (0..BONES.len()).map(NodeId::new).collect(), inverse_binds));
    let part = NodePart::new(builder.add_mesh(body(dice)), builder.add_material(Material::new("")));
    builder.add_node(Node::new("Body").with_part(part.with_skin(skin)));

    let kinds = [
        Interpolation::Linear,
        Interpolation::Linear,
        Interpolation::Linear,
        Interpolation::CubicSpline,
        Interpolation::Step,
    ];
    for (name, interpolation) in MOVES.into_iter().zip(kinds) {
        builder.add_clip(clip(dice, name, interpolation, size));
    }
    for clip in more_clips {
        builder.add_clip(clip.clone());
    }
    builder.build().unwrap()
}

/// Loose triangles about the trunk.
fn body(dice: &mut Dice) -> Mesh {
    const VERTICES: usize = 75;
    /// So many share their joints, and the rest have their own: skinning takes the two differently.
    const ALIKE: usize = 32;

    let mut geometry = Geometry::new(PrimitiveMode::Triangles, Vec::new());
    let mut set = InfluenceSet::default();
    for vertex in 0..VERTICES {
        geometry.positions.push((dice.vector(0.5) + Vec3::Y).into());
        geometry.normals.push(dice.vector(1.0).normalize().into());
        geometry.tangents.push(dice.vector(1.0).normalize().extend(1.0).into());
        set.joints
            .push([1, 2, 3, 4].map(|joint| if vertex < ALIKE { joint } else { dice.below(BONES.len() as u32) as u16 }));
        set.weights.push([(); 4].map(|()| 0.1 + dice.share()));
    }
    geometry.influences.push(set);
    for name in ["Snarl", "Wince"] {
        geometry.morph_targets.push(MorphTarget::new(name, (0..VERTICES).map(|_| dice.vector(0.05).into()).collect()));
    }
    Mesh::new(geometry).unwrap()
}

fn clip(dice: &mut Dice, name: &str, interpolation: Interpolation, size: f32) -> Clip {
    const KEYS: usize = 9;

    let seconds = 0.7 + dice.share() * 0.5;
    let even: Vec<_> = (0..KEYS).map(|key| seconds * key as f32 / (KEYS - 1) as f32).collect();
    let uneven: Vec<_> = even.iter().map(|time| time * time / seconds).collect();
    let mut channels = Vec::new();
    let mut add = |node, property, times: &[f32], value: &mut dyn FnMut(f32) -> Vec<f32>| {
        let mut values = Vec::new();
        for &time in times {
            let key = value(time);
            // A cubic key has a slope on each side.
            let slope: Vec<_> =
                key.iter().filter(|_| interpolation == Interpolation::CubicSpline).map(|part| part * 0.2).collect();
            values.extend([&slope[..], &key, &slope].concat());
        }
        channels.push(Channel::new(node, property, interpolation, times.to_vec(), values));
    };

    // The hips travel and turn, for root motion.
    let pace = dice.share();
    let turn = dice.share() * 0.3;
    let hips = bone("Hips");
    add(hips, Property::Translation, &even, &mut |time| {
        ((Vec3::new(0.0, 1.0, pace * time) + dice.vector(0.03)) * size).to_array().into()
    });
    add(hips, Property::Rotation, &even, &mut |time| {
        rotation(Vec3::Y * turn * time + dice.vector(0.02)).to_array().into()
    });
    for joint in 2..BONES.len() {
        // Some joints are left at rest, so that registers have gaps.
        if dice.below(5) > 0 {
            let times = if dice.below(6) == 0 { &uneven } else { &even };
            add(NodeId::new(joint), Property::Rotation, times, &mut |_| dice.rotation(0.12).to_array().into());
        }
    }
    add(bone("Chest"), Property::Scale, &even, &mut |_| (dice.vector(0.1) + 1.0).to_array().into());
    add(bone("Neck"), Property::Translation, &uneven, &mut |_| (dice.vector(0.02) + Vec3::Y * 0.2).to_array().into());
    add(BODY, Property::MorphWeights, &even, &mut |_| vec![dice.share(), dice.share()]);
    Clip::new(name, channels)
}
