//! Culling, levels of detail, grouping and instance data for a field of props.

use std::f32::consts::TAU;
use std::hash::{BuildHasher, RandomState};

use glam::{Quat, Vec3};
use rigwork_scene::{Material, Mesh, Model, ModelBuilder, Node, NodePart, Projection, Scene, Transform, View, shapes};
use rustc_hash::FxBuildHasher;

use super::{ours, plain};
use crate::inputs::Random;
use crate::{Case, Side, Skipped, Work};

const INSTANCES: u32 = 100_000;
const MODELS: usize = 100;
/// Half the side of the field, in metres.
const REACH: f32 = 300.0;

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

    let mut ours = ours::Frame::new(scene, view.clone());
    ours.run(|_| ());
    let peers = vec![
        peer::<FxBuildHasher>("plain loop", &models, &view, &ours),
        peer::<RandomState>("with std's hasher", &models, &view, &ours),
    ];
    Ok(vec![Case {
        input: format!("100,000 instances of 100 models, parts in each: 1 to {most_parts}"),
        work: Work::Elements(INSTANCES.into()),
        remark: Some(format!("{} parts in {} draws", ours.drawn().len(), ours.draw_count())),
        ours: Side::new("rigwork", move || std::hint::black_box(&mut ours).run(|_| ())),
        peers,
    }])
}

fn peer<S: BuildHasher + Default + 'static>(
    name: &'static str,
    models: &[Model],
    view: &View,
    ours: &ours::Frame,
) -> Side {
    let mut plain = plain::Batcher::<S>::new(models, ours.scene.iter().map(|(_, instance)| instance), view.clone());
    plain.run(|_| ());
    plain.assert_agrees(ours);
    Side::new(name, move || std::hint::black_box(&mut plain).run(|_| ()))
}

/// Each part has its own material and four levels of detail.
fn prop(radius: f32, parts: usize) -> Model {
    let (mut builder, mut node) = (ModelBuilder::new(), Node::new(""));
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
