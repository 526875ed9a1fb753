//! The environment as the background, and ambient occlusion.

use std::f32::consts::{FRAC_PI_2, PI};

use rigwork_scene::glam::Vec3;
use rigwork_scene::{Scene, View, shapes};
use rigwork_vulkan::{AmbientOcclusion, Background, Environment, Ground};

use crate::support::*;

/// Red toward -X and green toward +X above the horizon, and blue below it.
fn quarters() -> Bench {
    let pixel = |at: usize| match (at / 64 < 16, at % 64 < 32) {
        (true, true) => [1.0, 0.0, 0.0],
        (true, false) => [0.0, 1.0, 0.0],
        (false, _) => [0.0, 0.0, 1.0],
    };
    let rgb: Vec<f32> = (0..64 * 32).flat_map(pixel).collect();
    let mut bench = untonemapped();
    bench.settings_mut().environment = Some(Environment::from_equirectangular(64, 32, &rgb).unwrap());
    bench.settings_mut().background = Background::Environment;
    bench.settings_mut().sun.illuminance = 0.0;
    bench
}

#[test]
fn the_background_is_the_environment_sharp_or_blurred() {
    let mut bench = quarters();
    bench.view = View::looking_at(Vec3::Z, Vec3::ZERO);
    let sharp = bench.picture(&Scene::new());
    for (x, y, color) in [(-0.5, 0.5, RED), (0.5, 0.5, GREEN), (0.0, -0.5, BLUE)] {
        sharp.assert_at(x, y, color);
    }
    bench.settings_mut().exposure = 0.5;
    bench.picture(&Scene::new()).assert_at(0.5, 0.5, [0.0, srgb(0.5), 0.0, 1.0]);
    bench.settings_mut().background_blur = 0.8;
    assert!(bench.picture(&Scene::new()).at(0.5, 0.5)[..3].iter().all(|&channel| channel > 0.2));
}

#[test]
fn the_background_turns_with_the_light() {
    let mut bench = quarters();
    let mut chrome = colored(WHITE);
    chrome.metallic = 1.0;
    chrome.roughness = 0.0;
    let scene = scene_of([model(shapes::sphere(1.0, 32), chrome).instance()]);
    // A ball's rim mirrors what is behind it.
    for (turn, color) in [(FRAC_PI_2, GREEN), (-FRAC_PI_2, RED), (PI, RED)] {
        bench.settings_mut().environment_rotation = turn;
        let picture = bench.picture(&scene);
        picture.assert_at(1.5, 1.5, color);
        let mirrored = picture.at(0.2, 0.85);
        assert_eq!(mirrored[0] > mirrored[1], color == RED, "{mirrored:?} at {turn}");
    }
}

#[test]
fn ambient_occlusion_dims_the_ground_and_a_box_where_they_meet() {
    let mut bench = untonemapped();
    bench.settings_mut().sun.illuminance = 0.0;
    bench.settings_mut().ground = Some(Ground::default());
    bench.settings_mut().background = Background::Color([128; 3]);
    bench.view.look_at(Vec3::new(0.0, 7.0, 7.0), Vec3::ZERO);
    let block = model(shapes::cuboid(Vec3::splat(2.0)), colored(WHITE));
    let open = bench.picture_of(&block);
    bench.settings_mut().ambient_occlusion = Some(AmbientOcclusion::default());
    let dimmed = bench.picture_of(&block);
    // The box's front meets the ground at a height of -1.41 in the picture.
    for y in [-1.3, -1.5] {
        assert!(dimmed.at(0.0, y)[0] < open.at(0.0, y)[0] - 0.03, "at {y}");
    }
    for (x, y) in [(0.0, 0.7), (0.0, -0.2), (1.9, 1.5)] {
        dimmed.assert_at(x, y, open.at(x, y));
    }
    bench.settings_mut().ambient_occlusion = None;
    assert!(bench.picture_of(&block) == open);
}
