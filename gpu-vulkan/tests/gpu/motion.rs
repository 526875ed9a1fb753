//! Motion vectors, seen through their channel, and posed vertices.

use rigwork_scene::glam::{Quat, Vec3};
use rigwork_scene::{
    InfluenceSet, InstanceId, Mat3x4, Model, ModelBuilder, MorphTarget, Node, Scene, Skin, Sphere, Transform,
};
use rigwork_vulkan::PictureChannel;

use crate::support::*;

/// The colour of a point that has moved this many metres to the right and up.
fn moved(x: f32, y: f32) -> [f32; 4] {
    [0.5 + 2.0 * x, 0.5 - 2.0 * y, 0.5, 1.0]
}

/// A square whose left edge follows the first joint and right edge the second, and that a target lifts by a metre.
fn flag() -> Model {
    let mut geometry = square(1.0);
    let joints = [0, 1, 0, 1].map(|joint| [joint, 0, 0, 0]).into();
    geometry.influences = vec![InfluenceSet { joints, weights: vec![[1.0, 0.0, 0.0, 0.0]; 4] }];
    geometry.morph_targets = vec![MorphTarget::new("up", vec![[0.0, 1.0, 0.0]; 4])];
    let mut builder = ModelBuilder::new();
    let joints = ["pole", "tip"].map(|name| builder.add_node(Node::new(name)));
    let skin = builder.add_skin(Skin::new("skin", joints.into(), vec![Mat3x4::IDENTITY; 2]));
    let part = part(&mut builder, geometry, colored(WHITE)).with_skin(skin);
    builder.add_node(Node::new("cloth").with_part(part));
    builder.build().unwrap()
}

#[test]
fn moving_skinned_and_morphed_instances_and_the_camera_each_give_their_motion() {
    for storage_range in [u32::MAX, 1] {
        let mut bench = Bench::showing(PictureChannel::Motion);
        bench.limit_storage_range(storage_range);
        let flag = flag();
        let mut scene = Scene::new();
        // These come first among the poses, so all the others' positions change when they come and go.
        let mut small = flag.instance().with_placement(Transform::from_scale(Vec3::splat(0.01)));
        small.set_animated_bounds(Some(Sphere { center: Vec3::ZERO, radius: 1.0 }));
        let corners = [(-1.0, 1.0), (1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)];
        let [carried, skinned, morphed, _still] =
            corners.map(|(x, y)| scene.add(flag.instance().at(Vec3::new(x, y, 0.0))));
        assert_eq!(bench.picture(&scene).at(-1.0, 1.0), bench.picture(&scene).at(1.0, -1.0));

        let mut crowd = Vec::new();
        for step in [1.0, 2.0, 3.0] {
            scene[carried].set_position(Vec3::new(-1.0 + 0.1 * step, 1.0, 0.0));
            scene[skinned].nodes_mut().transforms_mut()[1].translation.y = -0.1 * step;
            scene[morphed].nodes_mut().morph_weights_mut()[0] = 0.1 * step;
            if crowd.is_empty() {
                crowd.extend((0..300 * step as usize).map(|_| scene.add(small.clone())));
            } else {
                for id in crowd.drain(..) {
                    scene.remove(id);
                }
            }
            let picture = bench.picture(&scene);
            picture.assert_at(-0.9, 1.0, moved(0.1, 0.0));
            picture.assert_at(1.25, 0.9, moved(0.0, -0.078));
            picture.assert_at(-1.0, -0.9, moved(0.0, 0.1));
            picture.assert_at(1.0, -1.0, moved(0.0, 0.0));
        }

        bench.view.eye.x += 0.1;
        let picture = bench.picture(&scene);
        for (x, y) in corners {
            picture.assert_at(x, y, moved(-0.1, 0.0));
        }
    }
}

#[test]
fn a_frame_that_is_given_up_leaves_no_trail() {
    let mut bench = Bench::showing(PictureChannel::Motion);
    let mut scene = Scene::new();
    let id = scene.add(flag().instance());
    bench.picture(&scene);
    let mut view = bench.view.clone();
    scene[id].set_position(Vec3::Y);
    drop(bench.begin(&scene, &mut view).unwrap());
    scene[id].set_position(Vec3::X * 0.1);
    bench.picture(&scene).assert_at(0.0, 0.0, moved(0.1, 0.0));
}

#[test]
fn posed_vertices_are_written_for_what_is_asked_even_out_of_view() {
    let mut bench = Bench::new();
    let mut scene = Scene::new();
    let ids: [InstanceId; 3] = [0.0, 1.0, 500.0].map(|x| scene.add(flag().instance().at(Vec3::X * x)));
    let turn = Quat::from_rotation_y(1.0);
    scene[ids[2]].nodes_mut().transforms_mut()[1].rotation = turn;
    scene[ids[2]].nodes_mut().morph_weights_mut()[0] = 0.5;
    for id in [ids[2], ids[0], ids[2]] {
        bench.request_vertices(id).unwrap();
    }
    bench.picture(&scene);
    assert_eq!(bench.stats().visible, 2);

    let (vertices, meshes) = bench.read_vertices().unwrap();
    assert_eq!((vertices.len(), meshes.len()), (8, 2));
    for (id, lift, turn) in [(ids[0], 0.0, Quat::IDENTITY), (ids[2], 0.5, turn)] {
        let mesh = meshes.iter().find(|mesh| mesh.part.instance == id).unwrap();
        for (vertex, rest) in vertices[mesh.vertices.clone()].iter().zip(square(1.0).positions) {
            let turn = if rest[0] > 0.0 { turn } else { Quat::IDENTITY };
            assert!(Vec3::from_slice(&vertex.position).abs_diff_eq(turn * (Vec3::from(rest) + Vec3::Y * lift), 1e-5));
            assert!(Vec3::from_slice(&vertex.normal).abs_diff_eq(turn * Vec3::Z, 1e-3));
        }
    }
    bench.picture(&scene);
    assert!(bench.read_vertices().unwrap().0.is_empty());
}
