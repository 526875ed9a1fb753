//! Several views in one frame, and picking in them.

use ash::vk;
use rigwork_scene::glam::Vec3;
use rigwork_scene::{AlphaMode, Mat3x4, ModelBuilder, Node, Scene, Sphere, Transform, View};
use rigwork_vulkan::{Error, PictureChannel, Viewport};

use crate::support::*;

fn area(x: i32, y: i32, side: u32) -> vk::Rect2D {
    vk::Rect2D { offset: vk::Offset2D { x, y }, extent: vk::Extent2D { width: side, height: side } }
}

#[test]
fn each_view_has_its_own_camera_and_layers_and_poses_are_made_once() {
    let mut bench = Bench::new();
    let mut hero = model(square(2.0), colored(RED)).instance();
    hero.set_animated_bounds(Some(Sphere { center: Vec3::ZERO, radius: 3.0 }));
    let mut marker = model(square(1.0), colored(GREEN)).instance().at(Vec3::new(-1.0, 1.0, 1.0));
    marker.set_layers(0b10);
    let beyond = model(square(2.0), colored(BLUE)).instance().at(Vec3::X * 5.0);
    let backdrop = model(square(1.0), colored(WHITE)).instance().at(Vec3::new(1.5, 1.5, 0.0));
    let scene = scene_of([hero, marker, beyond, backdrop]);

    let mut main = bench.view.clone();
    main.layers = 0b01;
    let mut map = bench.view.clone();
    map.projection =
        rigwork_scene::Projection::Orthographic { half_width: 8.0, half_height: 8.0, near: 0.0, far: 20.0 };
    // The inset is the top right quarter, once it is cut to the picture.
    let viewports = &mut [Viewport::new(&mut main, area(0, 0, SIDE)), Viewport::new(&mut map, area(32, -8, 40))];
    let mut frame = bench.begin_views(&scene, viewports).unwrap();
    let poses = frame.poses();
    let [request] = poses.requests else { panic!("two views ask for one pose") };
    poses.palettes[request.palette_start] = Mat3x4::from(Transform::from_translation(Vec3::NEG_Y));
    request.written = true;
    frame.pick([58, 16]);
    frame.draw().unwrap();

    let picture = Picture(bench.read_picture().unwrap());
    let in_map = |x: f32, y: f32| (1.0 + x / 8.0, 1.0 + y / 8.0);
    let of_main = [((-0.5, -1.5), RED), ((-0.5, 0.25), NOTHING), ((-1.0, 1.0), NOTHING), ((1.6, 1.6), NOTHING)];
    let of_map = [(in_map(0.0, -1.0), RED), (in_map(-1.0, 1.0), GREEN), (in_map(5.0, 0.0), BLUE)];
    for ((x, y), color) in of_main.into_iter().chain(of_map) {
        picture.assert_at(x, y, color);
    }
    assert_eq!(bench.stats().visible, 2 + 4);
    assert_eq!(bench.picked(&scene).unwrap().unwrap().instance.index(), 2);
    assert!(matches!(bench.begin_views(&scene, &mut []), Err(Error::Invalid(_))));
}

#[test]
fn a_lit_inset_with_glass_is_the_picture_that_its_view_draws_alone() {
    let mut glass = colored(WHITE);
    glass.transmission = 1.0;
    glass.roughness = 0.0;
    let things = [(4.0, colored(WHITE), 0.0), (1.0, colored(RED), 1.0), (3.0, glass, 2.0)];
    let scene = scene_of(things.map(|(side, material, z)| model(square(side), material).instance().at(Vec3::Z * z)));
    let mut bench = untonemapped();
    let mut view = bench.view.clone();
    let mut other = View::looking_at(Vec3::new(9.0, 3.0, 9.0), Vec3::ZERO);
    let viewports = &mut [Viewport::new(&mut other, area(0, 0, SIDE)), Viewport::new(&mut view, area(32, 32, 32))];
    bench.begin_views(&scene, viewports).unwrap().draw().unwrap();
    assert_eq!(bench.stats().shadow_maps, 2);
    let both = Picture(bench.read_picture().unwrap());
    bench.resize(32, 32);
    let alone = bench.picture(&scene);
    let inset = both.pixels().chunks(SIDE as usize).skip(32).flat_map(|row| &row[32..]);
    assert!(inset.zip(alone.pixels()).all(|(a, b)| (0..4).all(|at| a[at].abs_diff(b[at]) <= 2)));
}

/// Two nodes that draw one mesh with one material, and between them a node with a masked and a blended part.
fn shelf() -> Scene {
    let mut builder = ModelBuilder::new();
    let same = part(&mut builder, square(0.8), colored(RED));
    let mut masked = colored(WHITE);
    let mut blended = colored([0.0, 0.0, 1.0, 0.2]);
    masked.alpha_mode = AlphaMode::Mask { cutoff: 0.5 };
    blended.alpha_mode = AlphaMode::Blend;
    let mut half = square(1.0);
    half.colors = vec![NOTHING, WHITE, NOTHING, WHITE];
    for position in &mut half.positions {
        position[2] = 0.5;
    }
    let parts = [part(&mut builder, half, masked), part(&mut builder, square(1.0), blended)];
    for x in [-1.2, 1.2] {
        builder.add_node(
            Node::new("end").with_transform(Transform::from_translation(Vec3::X * x)).with_part(same.clone()),
        );
    }
    builder.add_node(parts.into_iter().fold(Node::new("middle"), Node::with_part));
    let shelf = builder.build().unwrap();
    scene_of([-1.0, 1.0].map(|y| shelf.instance().at(Vec3::Y * y)))
}

/// Points of the shelves, each with its instance, node, part and material.
const ON_SHELF: [([f32; 2], [usize; 4]); 5] = [
    ([-1.2, 1.0], [1, 0, 0, 0]),
    ([1.2, 1.0], [1, 1, 0, 0]),
    ([1.2, -1.0], [0, 1, 0, 0]),
    ([0.25, -1.0], [0, 2, 0, 1]),
    ([-0.25, -1.0], [0, 2, 1, 2]),
];

#[test]
fn a_pick_finds_the_instance_node_part_and_material() {
    let mut bench = untonemapped();
    let scene = shelf();
    bench.settings_mut().samples = 4;
    let mut view = bench.view.clone();
    let mut pick = |pixel| {
        let mut frame = bench.begin(&scene, &mut view).unwrap();
        frame.pick(pixel);
        frame.draw().unwrap();
        let found = bench.picked(&scene).unwrap()?;
        Some([found.instance.index(), found.node.index(), found.part, found.material.index()])
    };
    for ([x, y], expected) in ON_SHELF {
        assert_eq!(pick([x + 2.0, 2.0 - y].map(|along| (along * 16.0) as u32)), Some(expected));
    }
    assert_eq!([[32, 32], [SIDE, 3], [u32::MAX; 2]].map(pick), [None; 3]);
}

#[test]
fn a_viewport_of_casters_hides_nothing_from_a_pick() {
    let scene = scene_of([model(square(2.0), colored(RED)).instance()]);
    let mut bench = Bench::new();
    let mut view = bench.view.clone();
    let mut light = View::looking_at(Vec3::Z, Vec3::Z * 2.0);
    let whole = area(0, 0, SIDE);
    let viewports = &mut [Viewport::new(&mut view, whole), Viewport::casters(&mut light, whole)];
    let mut frame = bench.begin_views(&scene, viewports).unwrap();
    frame.pick([SIDE / 2; 2]);
    frame.draw().unwrap();
    assert!(bench.picked(&scene).unwrap().is_some());
}

#[test]
fn the_id_channel_tells_parts_apart_in_no_more_draws() {
    let mut bench = Bench::showing(PictureChannel::Id);
    let picture = bench.picture(&shelf());
    let colors = ON_SHELF.map(|([x, y], _)| picture.at(x, y));
    assert!((0..colors.len()).all(|index| colors[index][3] == 1.0 && !colors[..index].contains(&colors[index])));
    assert_eq!(bench.stats().draw_calls, 3);
}
