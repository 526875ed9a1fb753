//! The sun, shadows, environments, punctual lights and tone mapping.

use std::f32::consts::PI;

use rigwork_scene::glam::Vec3;
use rigwork_scene::{AlphaMode, Light, LightKind, ModelBuilder, MorphTarget, Node, Transform, shapes};
use rigwork_vulkan::{Background, Environment, Ground, Lighting, PictureChannel};

use crate::support::*;

#[test]
fn the_reference_light_follows_the_specification() {
    let mut bench = untonemapped();
    bench.settings_mut().lighting = Lighting::Reference;
    let lit = 3.0 * matte(Vec3::new(0.4, 0.7, 0.6).normalize().z);
    let wall = model(square(4.0), colored(WHITE));
    bench.picture_of(&wall).assert_at(0.0, 0.0, grey(lit));
    bench.settings_mut().exposure = 0.5;
    bench.picture_of(&wall).assert_at(0.0, 0.0, grey(lit / 2.0));
}

#[test]
fn point_and_spot_lights_fall_off() {
    let mut bench = untonemapped();
    bench.settings_mut().lighting = Lighting::File;
    let spot = LightKind::Spot { inner_angle: 0.1, outer_angle: 0.3 };
    // Two metres up and 1.5 aside, the light is 2.5 away.
    let aside = 4.0 / 2.5f32.powi(2) * matte(0.8);
    for (kind, range, below, aside) in [
        (LightKind::Point, None, 1.0, aside),
        (LightKind::Point, Some(2.4), 1.0 - (2.0f32 / 2.4).powi(4), 0.0),
        (spot, None, 1.0, 0.0),
    ] {
        let mut builder = ModelBuilder::new();
        let mut light = Light::new(kind);
        light.intensity = 4.0;
        light.range = range;
        let mut lamp = Node::new("lamp").with_transform(Transform::from_translation(Vec3::Z * 2.0));
        lamp.light = Some(builder.add_light(light));
        builder.add_node(lamp);
        let picture = bench.picture_of(&finish(builder, square(4.0), colored(WHITE)));
        picture.assert_at(0.0, 0.0, grey(below * matte(1.0)));
        picture.assert_at(1.5, 0.0, grey(aside));
    }
}

#[test]
fn white_balls_vanish_in_an_even_environment() {
    let mut bench = untonemapped();
    bench.settings_mut().sun.illuminance = 0.0;
    bench.settings_mut().environment = Some(Environment::from_equirectangular(2, 1, &[0.5; 6]).unwrap());
    for (metallic, roughness) in [(1.0, 0.0), (1.0, 0.5), (1.0, 1.0), (0.0, 0.3)] {
        let mut material = colored(WHITE);
        material.metallic = metallic;
        material.roughness = roughness;
        let picture = bench.picture_of(&model(shapes::sphere(2.0, 32), material));
        for x in [0.0, 1.7] {
            picture.assert_at(x, 0.0, grey(0.5));
        }
    }
}

#[test]
fn a_mirror_shows_each_side_of_the_environment_where_it_belongs() {
    // Red lies toward +X, green upward and blue toward +Z.
    let pixels = (0..64 * 32).flat_map(|index| {
        let around = ((index % 64) as f32 + 0.5) / 32.0 * PI - PI;
        let down = ((index / 64) as f32 + 0.5) / 32.0 * PI;
        [around.sin() * down.sin(), down.cos(), -around.cos() * down.sin()].map(|toward| f32::from(toward > 0.8))
    });
    let mut bench = untonemapped();
    bench.settings_mut().sun.illuminance = 0.0;
    bench.settings_mut().environment =
        Some(Environment::from_equirectangular(64, 32, &Vec::from_iter(pixels)).unwrap());
    let mut chrome = colored(WHITE);
    chrome.metallic = 1.0;
    chrome.roughness = 0.0;
    let ball = model(shapes::sphere(2.0, 48), chrome);
    let picture = bench.picture_of(&ball);
    for (x, y, color) in [(1.41, 0.0, RED), (0.0, 1.41, GREEN), (0.0, 0.0, BLUE), (-1.41, 0.0, grey(0.0))] {
        picture.assert_at(x, y, color);
    }
    bench.settings_mut().environment_rotation = PI / 2.0;
    bench.picture_of(&ball).assert_at(1.41, 0.0, BLUE);
    assert!(Environment::from_equirectangular(2, 2, &[0.0; 6]).is_err());
}

#[test]
fn shadows_fall_from_off_screen_morphed_and_masked_casters() {
    let mut bench = untonemapped();
    bench.settings_mut().sun.direction = Vec3::new(-1.0, 0.0, -1.0);
    bench.settings_mut().environment_intensity = 0.0;
    let wall = model(square(4.0), colored(WHITE));
    let mut geometry = square(2.0);
    geometry.colors = vec![NOTHING, WHITE, NOTHING, WHITE];
    geometry.morph_targets = vec![MorphTarget::new("up", vec![[0.0, 1.0, 0.0]; 4])];
    let mut material = colored(WHITE);
    material.alpha_mode = AlphaMode::Mask { cutoff: 0.5 };
    let mut caster = model(geometry, material).instance().at(Vec3::new(6.0, 0.0, 6.0));
    caster.nodes_mut().morph_weights_mut()[0] = 1.0;
    let beside = caster.clone().at(Vec3::new(6.0, 30.0, 6.0));

    let picture = bench.picture(&scene_of([wall.instance(), caster.clone(), beside]));
    let lit = picture.at(-1.5, -1.5);
    assert!(lit[0] > 0.5);
    picture.assert_at(0.5, 1.0, grey(0.0));
    picture.assert_at(-0.5, 1.0, lit);
    picture.assert_at(0.5, -0.5, lit);
    assert_eq!((bench.stats().visible, bench.stats().draw_calls, bench.stats().shadow_draw_calls), (1, 1, 2));

    caster.set_casts_shadow(false);
    let unshadowed = bench.picture(&scene_of([wall.instance(), caster]));
    assert!(unshadowed.pixels().iter().all(|pixel| pixel == &unshadowed.pixels()[0]), "the wall shadows itself");
}

#[test]
fn a_clear_ground_shows_only_the_shadow() {
    let mut bench = untonemapped();
    let mut ground = Ground::default();
    ground.color[3] = 0.0;
    bench.settings_mut().ground = Some(ground);
    bench.settings_mut().sun.direction = Vec3::new(1.0, -1.0, 0.0);
    bench.view.look_at(Vec3::Y * 10.0, Vec3::ZERO);
    let picture = bench.picture_of(&model(shapes::cuboid(Vec3::ONE), colored(RED)));
    assert!(picture.at(0.8, 0.0)[3] > 0.2);
    picture.assert_at(-0.8, 0.0, NOTHING);
}

#[test]
fn the_tone_map_is_neutral_and_spares_the_background() {
    let mut bench = Bench::showing(PictureChannel::Shaded);
    bench.settings_mut().background = Background::Color([10, 128, 250]);
    let mut draw = |color: [f32; 4]| {
        let mut material = colored(color);
        material.unlit = true;
        bench.picture_of(&model(square(2.0), material))
    };
    let dim = draw([0.5, 0.3, 0.1, 1.0]);
    dim.assert_at(0.0, 0.0, [srgb(0.46), srgb(0.26), srgb(0.06), 1.0]);
    assert_eq!(dim.pixels()[0], [10, 128, 250, 255]);
    // A peak of 4 is squeezed to 0.98345, and 31% of the colour turns white.
    draw([4.0, 0.0, 0.0, 1.0]).assert_at(0.0, 0.0, [srgb(0.98345), srgb(0.3064), srgb(0.3064), 1.0]);
}
