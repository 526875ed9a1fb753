//! Culling, levels of detail, grouping and instance data for a field of props, of which a tenth move each frame.

use std::f32::consts::TAU;
use std::hint::black_box;

use glam::{Affine3A, Quat, Vec3};
use rigwork_scene::{
    InstanceId, Mat3x4, Material, Mesh, Model, ModelBuilder, Node, NodePart, Projection, Scene, Transform, View, shapes,
};

use super::{ours, plain};
use crate::inputs::Random;
use crate::{Case, Side, Skipped, Work};

const INSTANCES: u32 = 100_000;
const MODELS: usize = 100;
/// Half the side of the field, in metres.
const REACH: f32 = 300.0;

/// Each instance moves in one of this many frames.
const TURNS: usize = 10;
/// How far it moves, in metres.
const STRIDE: f32 = 0.25;

/// The moves of each frame, which repeat once every instance has stepped aside and back.
fn moves(scene: &Scene, random: &mut Random) -> Vec<Vec<(InstanceId, Mat3x4)>> {
    let mut instances: Vec<_> = scene.iter().collect();
    for last in (1..instances.len()).rev() {
        instances.swap(last, random.below(last + 1));
    }
    let mut frames = Vec::new();
    for shift in [STRIDE, 0.0] {
        for turn in instances.chunks(instances.len() / TURNS) {
            let step = Mat3x4::from_translation(Vec3::X * shift);
            let mut frame: Vec<_> = turn.iter().map(|&(id, instance)| (id, step * *instance.placement())).collect();
            frame.sort_by_key(|&(id, _)| id);
            frames.push(frame);
        }
    }
    frames
}

/// Each model has from one to `most_parts` parts.
pub(super) fn props(most_parts: usize) -> Result<Vec<Case>, Skipped> {
    let mut random = Random::new(100);
    let models: Vec<_> = (0..MODELS).map(|index| prop(random.between(0.5, 2.0), 1 + index % most_parts)).collect();
    let mut scene = Scene::new();
    for id in 0..INSTANCES {
        let placement = Transform {
            translation: Vec3::new(random.between(-REACH, REACH), 0.0, random.between(-REACH, REACH)),
            rotation: Quat::from_rotation_y(random.between(0.0, TAU)),
            scale: Vec3::splat(random.between(0.7, 1.4)),
        };
        let mut instance = models[random.below(MODELS)].instance().with_placement(placement);
        instance.set_user_id(id);
        instance.set_tint([random.unit(), random.unit(), random.unit(), 1.0]);
        scene.add(instance);
    }
    // From the field's edge, which sees most of it and every level.
    let mut view = View::looking_at(Vec3::new(0.0, 12.0, REACH), Vec3::ZERO);
    if let Projection::Perspective { near, far, .. } = &mut view.projection {
        (*near, *far) = (0.1, Some(1000.0));
    }

    // The peer has no hysteresis, and without it both sides pick the same levels.
    view.lod.hysteresis = 0.0;

    let our_moves = moves(&scene, &mut random);
    let as_plain = |frame: &Vec<(InstanceId, Mat3x4)>| frame.iter().map(|&(id, to)| (id.index(), to.into())).collect();
    let plain_moves: Vec<Vec<(usize, Affine3A)>> = our_moves.iter().map(as_plain).collect();
    let mut plain = plain::Batcher::new(&models, scene.iter().map(|(_, instance)| instance), view.clone());
    let mut ours = ours::Frame::new(scene, view);

    let mut our_turn = 0;
    let mut run_ours = move |ours: &mut ours::Frame| {
        for &(id, placement) in &our_moves[our_turn % our_moves.len()] {
            ours.scene[id].set_placement(placement);
        }
        our_turn += 1;
        ours.run(|_| ());
    };
    let mut plain_turn = 0;
    let mut run_plain = move |plain: &mut plain::Batcher| {
        for &(index, placement) in &plain_moves[plain_turn % plain_moves.len()] {
            plain.set_placement(index, placement);
        }
        plain_turn += 1;
        plain.run(|_| ());
    };
    // The first frame writes everything, and the later ones only what moved.
    for _ in 0..3 {
        run_ours(&mut ours);
        run_plain(&mut plain);
    }
    plain.assert_agrees(&ours);
    Ok(vec![Case {
        input: format!("100,000 instances of 100 models, a tenth moving, parts in each: 1 to {most_parts}"),
        work: Work::Elements(INSTANCES.into()),
        remark: Some(format!("{} parts in {} draws", ours.drawn().len(), ours.draw_count())),
        ours: Side::new("rigwork", move || run_ours(black_box(&mut ours))),
        peers: vec![Side::new("counting sort", move || run_plain(black_box(&mut plain)))],
    }])
}

/// Each part has its own material and four levels of detail.
fn prop(radius: f32, parts: usize) -> Model {
    let mut builder = ModelBuilder::new();
    let mut node = Node::new("");
    for _ in 0..parts {
        let material = builder.add_material(Material::new(""));
        let [finest, coarser @ ..] = [16, 12, 8, 4]
            .map(|segments| builder.add_mesh(Mesh::new(shapes::sphere(radius, segments)).expect("a shape is valid")));
        let add_level = |part: NodePart, mesh| part.with_level(mesh, material);
        node.parts.push(coarser.into_iter().fold(NodePart::new(finest, material), add_level));
    }
    builder.add_node(node);
    builder.set_lod_screen_sizes(&[1.0, 0.06, 0.03, 0.015]);
    builder.build().expect("the model is valid")
}
