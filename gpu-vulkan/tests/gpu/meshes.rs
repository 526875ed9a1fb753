//! Primitive modes, normals, winding and poses.

use rigwork_scene::glam::{Mat3, Quat, Vec3};
use rigwork_scene::{Channel, Clip, Geometry, Interpolation, Mat3x4, Mesh, MeshId, Model, ModelBuilder};
use rigwork_scene::{MorphTarget, NodeId, PrimitiveMode, Property, Sphere, Texture, TextureSlot, Transform};
use rigwork_vulkan::PictureChannel;

use crate::support::*;

#[test]
fn every_primitive_mode_covers_what_it_should() {
    // The centres of four pixels, 32 apart.
    let corners =
        [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|[x, y]| [x + 1.0 / 32.0, y + 1.0 / 32.0, 0.0]);
    let mut bench = Bench::new();
    for (mode, indices, pixels) in [
        (PrimitiveMode::Points, None, 4),
        (PrimitiveMode::Lines, None, 64),
        (PrimitiveMode::LineStrip, None, 96),
        (PrimitiveMode::LineLoop, None, 128),
        (PrimitiveMode::Triangles, Some(vec![0, 1, 2, 0, 2, 3]), 1024),
        (PrimitiveMode::TriangleStrip, Some(vec![0, 1, 3, 2]), 1024),
        (PrimitiveMode::TriangleFan, None, 1024),
    ] {
        let mut geometry = Geometry::new(mode, corners.into());
        geometry.indices = indices;
        let found = bench.picture_of(&model(geometry, colored(RED))).count(RED);
        assert!(found.abs_diff(pixels) <= pixels / 16, "{mode:?} covers {found} pixels, not {pixels}");
    }
}

#[test]
fn an_empty_scene_and_an_empty_mesh_draw_nothing() {
    let mut bench = Bench::showing(PictureChannel::Shaded);
    let too_short = model(Geometry::new(PrimitiveMode::Triangles, vec![[0.0; 3], [1.0; 3]]), colored(RED));
    for scene in [scene_of([]), scene_of([too_short.instance()])] {
        assert_eq!(bench.picture(&scene).count(NOTHING), (SIDE * SIDE) as usize);
        assert_eq!(bench.stats().draw_calls, 0);
    }
}

#[test]
fn more_vertices_than_short_indices_reach() {
    let mut geometry = Geometry::new(PrimitiveMode::Triangles, vec![[0.0; 3]; 70_000]);
    geometry.positions.extend(square(2.0).positions);
    geometry.indices = Some([0, 1, 2, 2, 1, 3].map(|corner| 70_000 + corner).into());
    assert_eq!(Bench::new().picture_of(&model(geometry, colored(RED))).count(RED), 1024);
}

#[test]
fn dark_vertex_colours_keep_their_shade() {
    let mut geometry = square(4.0);
    geometry.colors = vec![[0.001, 0.005, 0.5, 1.0]; 4];
    Bench::new().picture_of(&model(geometry, colored(WHITE))).assert_at(
        0.0,
        0.0,
        [srgb(0.001), srgb(0.005), srgb(0.5), 1.0],
    );
}

#[test]
fn normals_are_right_under_stretch_whether_given_or_flat() {
    let mut bench = Bench::showing(PictureChannel::Normal);
    for normals in [vec![[0.0, 0.0, 1.0]; 4], Vec::new()] {
        let mut geometry = square(2.0);
        geometry.normals = normals;
        let mut instance =
            model(geometry, colored(RED)).instance().with_placement(Transform::from_scale(Vec3::new(2.0, 1.0, 1.0)));
        instance.nodes_mut().transform_mut(NodeId::new(0)).unwrap().rotation =
            Quat::from_rotation_y(45f32.to_radians());
        let expected = Vec3::new(0.5, 0.0, 1.0).normalize() * 0.5 + 0.5;
        bench.picture(&scene_of([instance])).assert_at(0.0, 0.0, expected.extend(1.0).into());
    }
}

#[test]
fn mirrored_instances_and_nodes_keep_their_front() {
    let model = model(square(0.9), colored(RED));
    let sign = |mirrored: bool| Vec3::new(if mirrored { -1.0 } else { 1.0 }, 1.0, 1.0);
    let cases = [(-1.5, false, false), (-0.5, true, false), (0.5, false, true), (1.5, true, true)];
    let scene = scene_of(cases.map(|(x, placement, node)| {
        let mut instance = model.instance().with_placement(Transform::from_scale(sign(placement))).at(Vec3::X * x);
        instance.nodes_mut().transform_mut(NodeId::new(0)).unwrap().scale = sign(node);
        instance
    }));
    let mut bench = Bench::showing(PictureChannel::Normal);
    let picture = bench.picture(&scene);
    for (x, ..) in cases {
        picture.assert_at(x, 0.0, [0.5, 0.5, 1.0, 1.0]);
    }
    assert_eq!(bench.stats().draw_calls, 2);

    bench.view.look_at(Vec3::Z * -10.0, Vec3::ZERO);
    assert_eq!(bench.picture(&scene).count(NOTHING), (SIDE * SIDE) as usize);
}

#[test]
fn a_written_pose_is_drawn_even_mirrored_and_an_unanswered_one_stands() {
    let mut model = model(square(0.9), colored(RED));
    let flip = Channel::new(NodeId::new(0), Property::Scale, Interpolation::Linear, vec![0.0], vec![-1.0, 1.0, 1.0]);
    model.add_clip(Clip::new("flip", vec![flip])).unwrap();
    let scene = scene_of([-1.0, 1.0].map(|x| {
        let mut instance = model.instance().at(Vec3::X * x);
        instance.set_animated_bounds(Some(Sphere { center: Vec3::ZERO, radius: 2.0 }));
        instance
    }));
    let mut bench = Bench::new();
    let mut view = bench.view.clone();
    let mut frame = bench.begin(&scene, &mut view).unwrap();
    let poses = frame.poses();
    assert_eq!(poses.requests.len(), 2);
    poses.palettes[poses.requests[0].palette_start] =
        Mat3x4::from_linear_translation(Mat3::from_diagonal(Vec3::new(-1.0, 1.0, 1.0)), Vec3::Y);
    poses.requests[0].written = true;
    frame.draw().unwrap();
    let picture = Picture(bench.read_picture().unwrap());
    picture.assert_at(-1.0, 1.0, RED);
    picture.assert_at(-1.0, 0.0, NOTHING);
    picture.assert_at(1.0, 0.0, RED);
}

#[test]
fn a_replaced_mesh_shows_in_the_next_frame() {
    let mut model = model(square(1.0), colored(RED));
    let scene = scene_of([model.instance()]);
    let mut bench = Bench::new();
    assert_eq!(bench.picture(&scene).count(RED), 256);
    model.replace_mesh(MeshId::new(0), Mesh::new(square(2.0)).unwrap()).unwrap();
    assert_eq!(bench.picture(&scene).count(RED), 1024);
}

#[test]
fn four_samples_smooth_an_edge_and_the_wireframe_marks_it() {
    let turned = Transform::from_rotation(Quat::from_rotation_z(0.3));
    let scene = scene_of([model(square(2.0), colored(RED)).instance().with_placement(turned)]);
    let mut bench = Bench::new();
    let partly_covered =
        |picture: &Picture| picture.pixels().iter().filter(|pixel| (1..255).contains(&pixel[3])).count();
    let plain = bench.picture(&scene);
    assert_eq!(partly_covered(&plain), 0);
    bench.settings_mut().samples = 4;
    let smooth = bench.picture(&scene);
    assert!(partly_covered(&smooth) > 60);
    assert!(smooth.pixels().iter().all(|pixel| pixel[3] == 0 || pixel[0] == 255), "alpha is straight");

    bench.settings_mut().samples = 1;
    bench.settings_mut().wireframe = true;
    assert!((60..200).contains(&(plain.count(RED) - bench.picture(&scene).count(RED))));
}

#[test]
fn targets_change_colours_and_each_uv_set() {
    let weighted = |model: &Model, weight: f32| {
        let mut instance = model.instance();
        instance.nodes_mut().morph_weights_mut().copy_from_slice(&[1.0, weight]);
        scene_of([instance])
    };
    let morphed = |change: &dyn Fn(&mut MorphTarget)| {
        let mut geometry = square(1.0);
        geometry.uv_sets = vec![vec![[0.25, 0.5]; 4]; 3];
        geometry.morph_targets = vec![MorphTarget::new("right", vec![[1.0, 0.0, 0.0]; 4]), MorphTarget::default()];
        change(&mut geometry.morph_targets[1]);
        geometry
    };
    let mut bench = Bench::new();

    let mut geometry = morphed(&|target| target.colors = vec![[-1.0, 0.5, 4.0, 0.0]; 4]);
    geometry.colors = vec![RED; 4];
    let tinted = model(geometry, colored([1.0, 1.0, 0.5, 1.0]));
    bench.picture(&weighted(&tinted, 0.0)).assert_at(1.0, 0.0, RED);
    bench.picture(&weighted(&tinted, 0.5)).assert_at(1.0, 0.0, [srgb(0.5), srgb(0.25), srgb(0.5), 1.0]);

    for (moved_set, read_set) in [(0, 0), (1, 1), (2, 2), (0, 1), (1, 2)] {
        let geometry = morphed(&|target| {
            target.uv_sets = vec![Vec::new(); 3];
            target.uv_sets[moved_set] = vec![[1.0, 0.0]; 4];
        });
        let mut builder = ModelBuilder::new();
        let mut texture = Texture::new(builder.add_image(strip(&[[255, 0, 0, 255], [255; 4]])));
        texture.uv_set = read_set as u32;
        let mut material = colored(WHITE);
        *material.texture_mut(TextureSlot::BaseColor) = Some(texture);
        let picture = bench.picture(&weighted(&finish(builder, geometry, material), 0.5));
        picture.assert_at(1.0, 0.0, if moved_set == read_set { WHITE } else { RED });
    }
}

#[test]
fn a_node_millions_of_metres_out_is_drawn_as_at_the_origin() {
    let far = Vec3::new(4.2e6, 1.1e6, -4.6e6);
    let mut instance = model(square(0.7), colored(RED)).instance();
    instance.nodes_mut().transforms_mut()[0].rotation = Quat::from_rotation_z(0.4);
    let mut bench = Bench::new();
    let at_home = bench.picture(&scene_of([instance.clone()]));
    instance.nodes_mut().transforms_mut()[0].translation = far;
    bench.view.eye += far;
    assert!(at_home.count(RED) > 100 && bench.picture(&scene_of([instance])).share_unlike(&at_home) < 0.002);
}
