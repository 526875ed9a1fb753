//! Skinning and morphing in the vertex shader give what they give on the CPU.

use glam::{Quat, Vec3};
use rigwork_anim::{Animators, PosedMeshes, Rig};
use rigwork_scene::{InfluenceSet, Mat3x4, Material, Mesh, Model, ModelBuilder, ModelInstance, MorphTarget, Node};
use rigwork_scene::{NodePart, Pixels, Scene, Skin, Transform, View, shapes};
use rigwork_vulkan::{PictureChannel, Renderer};

use crate::{picture, validated};

/// The scene as rigid meshes, posed on the CPU.
fn baked(scene: &Scene) -> Scene {
    let mut builder = ModelBuilder::new();
    let material = builder.add_material(Material::new("plain"));
    for (_, instance) in scene.iter() {
        let bake = |posed: rigwork_anim::PosedPart| {
            let mut geometry = posed.geometry.clone();
            geometry.positions = posed.vertices.positions.into();
            geometry.normals = posed.vertices.normals.into();
            (geometry.influences, geometry.morph_targets) = Default::default();
            let mesh = builder.add_mesh(Mesh::new(geometry).unwrap());
            builder.add_node(Node::new("baked").with_part(NodePart::new(mesh, material)));
        };
        PosedMeshes::new().for_each_part(instance, 0, bake).unwrap();
    }
    scene_of(builder.build().unwrap().instance())
}

fn scene_of(instance: ModelInstance) -> Scene {
    let mut scene = Scene::new();
    scene.add(instance);
    scene
}

/// The share of the covered pixels whose normals are more than about three degrees apart.
fn difference(first: &Pixels, second: &Pixels) -> f32 {
    let covered =
        || first.rgba().chunks(4).zip(second.rgba().chunks(4)).filter(|(first, second)| first[3] | second[3] > 0);
    assert!(covered().count() > 3000);
    let differing = covered().filter(|(first, second)| (0..4).any(|at| first[at].abs_diff(second[at]) > 6));
    differing.count() as f32 / covered().count() as f32
}

/// `drawn` must look like `posed` on the CPU, and unlike `other`, which shows that the comparison can fail.
#[track_caller]
fn assert_agrees(renderer: &mut Renderer, view: &mut View, drawn: &Pixels, posed: &Scene, other: &Scene) {
    let [same, apart] = [posed, other].map(|scene| difference(drawn, &picture(renderer, &baked(scene), view)));
    assert!(same < 0.005 && apart > 0.03, "{same} of the pixels differ from the same pose, and {apart} from another");
}

#[test]
fn a_crowd_posed_into_gpu_memory_matches_the_cpu() {
    let model = rigwork::character();
    let rig = Rig::new(&model);
    let mut scene = Scene::new();
    let mut animators = Animators::new();
    for (x, clip, morph) in [(-0.8, "Run", "Smile"), (0.0, "Wave", "Surprise"), (0.8, "Walk", "Blink")] {
        let animator = animators.attach(scene.add(model.instance().at(Vec3::X * x)), &rig);
        animator.play(clip).unwrap();
        animator.set_morph_weight(morph, 1.0).unwrap();
    }
    let at_rest = scene.clone();
    animators.advance(0.4, &mut scene).unwrap();
    validated(256, PictureChannel::Normal, |renderer| {
        let mut view = View::looking_at(Vec3::new(0.5, 1.2, 3.6), Vec3::Y * 0.75);
        let mut frame = renderer.begin(&scene, &mut view).unwrap();
        animators.evaluate(frame.poses());
        frame.draw().unwrap();
        let drawn = renderer.read_picture().unwrap();
        assert_eq!(renderer.stats().draw_calls, 1);
        animators.store_poses(&mut scene).unwrap();
        assert_agrees(renderer, &mut view, &drawn, &scene, &at_rest);
    });
}

const JOINTS: usize = 300;
const TARGETS: usize = 60;

/// A ball with twelve influences a vertex, from 300 joints, and 60 morph targets, of which half are sparse.
fn intricate_ball() -> Model {
    let mut geometry = shapes::sphere(1.0, 32);
    let points: Vec<Vec3> = geometry.positions.iter().map(|&point| point.into()).collect();
    let influences = |set: u16| InfluenceSet {
        joints: points
            .iter()
            .map(|point| [0, 1, 2, 3].map(|at| ((point.y + 1.0) * 140.0) as u16 + set * 4 + at))
            .collect(),
        weights: points.iter().map(|point| [1.0, 2.0, 1.5 + point.x, f32::from(set)]).collect(),
    };
    geometry.influences = (0..3).map(influences).collect();
    let target = |index: usize| {
        let toward = Quat::from_rotation_y(index as f32) * Vec3::Z;
        let threshold = if index.is_multiple_of(2) { 0.7 } else { -0.9 };
        let offsets = |scale: f32| {
            points.iter().map(|point| (toward * scale * (point.dot(toward) - threshold).max(0.0)).into()).collect()
        };
        let mut target = MorphTarget::new("bulge", offsets(0.1));
        target.normals = offsets(0.2);
        target
    };
    geometry.morph_targets = (0..TARGETS).map(target).collect();

    let mut builder = ModelBuilder::new();
    let joints = (0..JOINTS).map(|_| builder.add_node(Node::new("joint"))).collect();
    let skin = builder.add_skin(Skin::new("skin", joints, vec![Mat3x4::IDENTITY; JOINTS]));
    let part =
        NodePart::new(builder.add_mesh(Mesh::new(geometry).unwrap()), builder.add_material(Material::new("plain")));
    builder.add_node(Node::new("ball").with_part(part.with_skin(skin)));
    builder.build().unwrap()
}

#[test]
fn every_influence_set_joint_and_target_counts() {
    let mut skinned = intricate_ball().instance();
    for (index, joint) in skinned.nodes_mut().transforms_mut()[..JOINTS].iter_mut().enumerate() {
        *joint = Transform::from_rotation(Quat::from_rotation_z(index as f32 * 0.004));
        joint.translation.x = (index as f32 * 0.04).sin() * 0.4;
    }
    let mut morphed = skinned.clone();
    for (target, weight) in [(0, 2.0), (7, -0.5), (TARGETS - 2, 3.0), (TARGETS - 1, 1.0)] {
        morphed.nodes_mut().morph_weights_mut()[target] = weight;
    }
    let [rest, skinned, morphed] = [intricate_ball().instance(), skinned, morphed].map(scene_of);
    validated(192, PictureChannel::Normal, |renderer| {
        let mut view = View::looking_at(Vec3::Z * 4.5, Vec3::ZERO);
        for (scene, other) in [(&skinned, &rest), (&morphed, &skinned)] {
            let drawn = picture(renderer, scene, &mut view);
            assert_agrees(renderer, &mut view, &drawn, scene, other);
        }
    });
}
