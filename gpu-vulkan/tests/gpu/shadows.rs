//! The sun's cascades: sharp near the camera, still while it moves, and cheap far from it.

use rigwork_scene::glam::{Vec2, Vec3};
use rigwork_scene::{Mesh, ModelBuilder, Node, Projection, Scene, shapes};

use crate::support::*;

/// A field with a plate one metre over its middle, and more plates for a kilometre behind it, seen from close by.
fn field() -> (Bench, Scene) {
    let mut bench = untonemapped();
    bench.settings_mut().environment_intensity = 0.0;
    bench.settings_mut().sun.direction = Vec3::NEG_Y;
    bench.view.projection = Projection::perspective(1.0);
    bench.view.look_at(Vec3::new(0.0, 0.8, 2.0), Vec3::ZERO);
    let mut floor = model(shapes::plane(Vec2::splat(3000.0), 1), colored(WHITE)).instance();
    floor.set_casts_shadow(false);
    let plate = model(shapes::plane(Vec2::ONE, 1), colored(WHITE));
    let large = model(shapes::plane(Vec2::splat(8.0), 1), colored(WHITE));
    let far = (1..=40).map(|step| {
        large
            .instance()
            .at(Vec3::new(8.0 * (step % 3 - 1) as f32, 1.0, -25.0) * Vec3::new(step as f32, 1.0, step as f32))
    });
    (bench, scene_of([floor, plate.instance().at(Vec3::Y)].into_iter().chain(far)))
}

/// How bright the floor is at a point.
fn brightness(bench: &Bench, picture: &Picture, point: Vec3) -> f32 {
    let projection = bench.view.projection_matrix(1.0, Default::default()) * bench.view.view_matrix();
    let on_screen = projection.project_point3(point) * 2.0;
    picture.at(on_screen.x, on_screen.y)[0]
}

#[test]
fn near_shadows_are_sharp_in_a_large_world() {
    let (mut bench, scene) = field();
    let mut contrast = |cascades| {
        bench.settings_mut().shadows.as_mut().unwrap().cascades = cascades;
        let picture = bench.picture(&scene);
        assert_eq!(bench.stats().shadow_maps, cascades as usize);
        brightness(&bench, &picture, Vec3::X * 0.6) - brightness(&bench, &picture, Vec3::X * 0.4)
    };
    assert!(contrast(4) > 0.8 && contrast(1) < 0.2);
}

#[test]
fn shadows_keep_still_while_the_camera_creeps() {
    let (mut bench, scene) = field();
    bench.view.projection = Projection::Orthographic { half_width: 2.0, half_height: 2.0, near: 0.0, far: 20.0 };
    bench.settings_mut().shadows.as_mut().unwrap().size = 7;
    bench.settings_mut().sun.direction = Vec3::new(0.5, -1.0, 0.2);
    // Each step is one pixel, and a fraction of a texel. So the picture slides and must not otherwise change.
    let [first, second, third] = [0.0, 1.0, 2.0].map(|step| {
        let aside = Vec3::X * step / 16.0;
        bench.view.look_at(Vec3::Y * 0.9 + aside, aside);
        bench.picture(&scene)
    });
    assert!(first.pixels().iter().any(|pixel| (20..200).contains(&pixel[0])), "no soft edge is in view");
    for (before, after) in [(&first, &second), (&second, &third)] {
        let slid = (0..64 * 64)
            .filter(|index| index % 64 < 63)
            .map(|index| (before.pixels()[index + 1], after.pixels()[index]));
        assert!(slid.into_iter().all(|(before, after)| before[0].abs_diff(after[0]) <= 2));
    }
}

#[test]
fn shadows_are_drawn_from_coarser_levels_and_not_for_specks() {
    let mut builder = ModelBuilder::new();
    let fine = part(&mut builder, shapes::sphere(0.5, 32), colored(WHITE));
    let coarse = builder.add_mesh(Mesh::new(shapes::cuboid(Vec3::splat(0.6))).unwrap());
    let material = builder.add_material(colored(WHITE));
    builder.add_node(Node::new("ball").with_part(fine.with_level(coarse, material)));
    builder.set_lod_screen_sizes(&[1.0, 0.1]);
    let ball = builder.build().unwrap();
    let speck = model(shapes::cuboid(Vec3::splat(0.001)), colored(WHITE));

    // The balls fill a quarter of the picture each, and a sun from the side sees how far apart they are.
    let mut bench = untonemapped();
    bench.settings_mut().sun.direction = Vec3::X;
    let balls = [0.0, -9.0].into_iter().chain([9.0]).map(|z| ball.instance().at(Vec3::Z * z));
    bench.picture(&scene_of(balls.chain([speck.instance().at(Vec3::X)])));
    assert_eq!((bench.stats().visible_by_lod.as_slice(), bench.stats().shadow_triangles), (&[4][..], 3 * 12));
}
