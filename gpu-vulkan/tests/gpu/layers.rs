//! The layers over and under a surface, against their specifications' formulas where the light comes from the eye.

use std::f32::consts::{FRAC_PI_2, PI};

use rigwork_scene::glam::{Vec2, Vec3};
use rigwork_scene::{Filter, Material, MaterialFactor, ModelBuilder, Texture, TextureSlot, shapes};
use rigwork_vulkan::Environment;

use crate::support::*;

/// One lux that travels this way, and no other light.
fn sunlit(direction: Vec3) -> Bench {
    let mut bench = untonemapped();
    let settings = bench.settings_mut();
    settings.sun.direction = direction;
    settings.sun.color = [1.0; 3];
    settings.sun.illuminance = 1.0;
    settings.environment_intensity = 0.0;
    bench
}

fn changed(color: [f32; 4], change: impl FnOnce(&mut Material)) -> Material {
    let mut material = colored(color);
    material.roughness = 0.5;
    change(&mut material);
    material
}

fn wall(bench: &mut Bench, material: Material) -> Picture {
    bench.picture_of(&model(square(4.0), material))
}

/// GGX and its masking where normal, light and eye are in line.
fn peak(roughness: f32) -> f32 {
    1.0 / (4.0 * PI * roughness.powi(4))
}

fn dielectric(head_on: f32) -> f32 {
    head_on * peak(0.5) + (1.0 - head_on) / PI
}

#[test]
fn each_layer_takes_its_share_of_the_light() {
    let mut bench = sunlit(Vec3::NEG_Z);
    let mut check = |change: &dyn Fn(&mut Material), expected| {
        wall(&mut bench, changed(WHITE, change)).assert_at(0.0, 0.0, grey(expected));
    };
    check(&|material| material.ior = 3.0, dielectric(0.25));
    check(&|material| material.specular = 0.0, dielectric(0.0));
    // The product is clamped before the factor applies.
    check(&|material| (material.specular_color, material.specular) = ([100.0; 3], 0.25), dielectric(0.25));
    check(&|material| (material.ior, material.specular_color) = (0.0, [0.5; 3]), dielectric(0.5));
    check(
        &|material| (material.clearcoat, material.clearcoat_roughness) = (1.0, 0.35),
        0.96 * dielectric(0.04) + 0.04 * peak(0.35),
    );
    check(&|material| material.diffuse_transmission = 1.0, 0.04 * peak(0.5));
    // One of the two alphas rises from a quarter to 1.
    check(&|material| (material.metallic, material.anisotropy) = (1.0, 1.0), peak(0.5) / 4.0);
}

#[test]
fn a_leaf_is_lit_from_behind_and_does_not_shadow_itself() {
    let leaf =
        changed(WHITE, |leaf| (leaf.diffuse_transmission, leaf.diffuse_transmission_color) = (0.5, [0.0, 1.0, 0.0]));
    wall(&mut sunlit(Vec3::Z), leaf).assert_at(0.0, 0.0, [0.0, srgb(0.96 * 0.5 / PI), 0.0, 1.0]);
}

#[test]
fn a_highlight_stretches_along_the_turned_tangent() {
    let mut bench = sunlit(Vec3::new(-1.0, 0.0, -1.0));
    let [along, across] = [0.0, FRAC_PI_2].map(|turn| {
        let brushed =
            changed(WHITE, |metal| (metal.metallic, metal.anisotropy, metal.anisotropy_rotation) = (1.0, 1.0, turn));
        wall(&mut bench, brushed).at(0.0, 0.0)[0]
    });
    assert!(along > 2.0 * across, "{along} and {across}");
}

#[test]
fn a_film_reflects_the_wavelengths_that_fit_it() {
    let mut bench = sunlit(Vec3::NEG_Z);
    // Over a thinner medium a film is brightest where it is a quarter of a wave thick, and darkest at a half.
    let [fits_green, cancels_green] = [0.25, 0.5].map(|waves| {
        let film = changed([0.0, 0.0, 0.0, 1.0], |film| {
            film.iridescence = 1.0;
            film.iridescence_ior = 2.0;
            film.iridescence_thickness_max = waves * 540.0 / 2.0;
        });
        wall(&mut bench, film).at(0.0, 0.0)
    });
    assert!(fits_green[1] > 0.5 && cancels_green[1] < 0.3, "{fits_green:?} and {cancels_green:?}");
    assert!(cancels_green[2] > cancels_green[1] + 0.1);
}

#[test]
fn sheen_lights_the_rim_of_a_black_ball() {
    let velvet = changed([0.0, 0.0, 0.0, 1.0], |cloth| {
        cloth.specular = 0.0;
        cloth.sheen_color = [1.0, 0.0, 0.0];
        cloth.sheen_roughness = 0.5;
    });
    let picture = sunlit(Vec3::NEG_Z).picture_of(&model(shapes::sphere(2.0, 48), velvet));
    picture.assert_at(0.0, 0.0, grey(0.0));
    assert!(picture.at(1.8, 0.0)[0] > 0.3 && picture.at(1.8, 0.0)[1] == 0.0);
}

#[test]
fn white_balls_with_layers_vanish_in_an_even_environment() {
    let mut bench = untonemapped();
    bench.settings_mut().sun.illuminance = 0.0;
    bench.settings_mut().environment = Some(Environment::from_equirectangular(2, 1, &[0.5; 6]).unwrap());
    let layered = changed(WHITE, |all| {
        all.ior = 2.0;
        all.clearcoat = 1.0;
        all.sheen_color = [1.0; 3];
        all.sheen_roughness = 0.6;
        all.anisotropy = 0.7;
        all.diffuse_transmission = 0.5;
    });
    let picture = bench.picture_of(&model(shapes::sphere(2.0, 32), layered));
    picture.assert_at(0.0, 0.0, grey(0.5));
    picture.assert_at(1.7, 0.0, grey(0.5));
}

#[test]
fn each_texture_scales_its_factor_through_its_own_uv_set_and_transform() {
    use {MaterialFactor as Factor, TextureSlot as Slot};
    let everything = changed([0.8, 0.6, 0.4, 1.0], |all| {
        all.ior = 2.5;
        all.clearcoat = 1.0;
        all.clearcoat_roughness = 0.6;
        all.sheen_color = [1.0; 3];
        all.sheen_roughness = 0.8;
        all.anisotropy = 0.9;
        all.iridescence = 0.5;
        all.iridescence_thickness_min = 0.0;
        all.transmission = 0.5;
        all.thickness = 1.0;
        all.attenuation_distance = 1.0;
        all.attenuation_color = [0.3; 3];
        all.diffuse_transmission = 0.5;
    });
    let mut ball = shapes::sphere(2.0, 24);
    let vertices = ball.positions.len();
    ball.uv_sets.extend([vec![[0.25, 0.0]; vertices], vec![[0.1, 0.0]; vertices]]);
    let mut bench = untonemapped();
    bench.settings_mut().exposure = 1.5;
    let plain = bench.picture_of(&model(ball.clone(), everything.clone()));
    // A fifth, in the channel that the slot reads; 124 is that in sRGB.
    let red = [51, 255, 255, 255];
    let green = [255, 51, 255, 255];
    let alpha = [255, 255, 255, 51];
    let color = [124, 124, 124, 255];
    for (slot, factor, texel) in [
        (Slot::Specular, Factor::Specular, alpha),
        (Slot::SpecularColor, Factor::SpecularColor, color),
        (Slot::Clearcoat, Factor::Clearcoat, red),
        (Slot::ClearcoatRoughness, Factor::ClearcoatRoughness, green),
        (Slot::SheenColor, Factor::SheenColor, color),
        (Slot::SheenRoughness, Factor::SheenRoughness, alpha),
        (Slot::Iridescence, Factor::Iridescence, red),
        (Slot::IridescenceThickness, Factor::IridescenceThicknessMax, green),
        (Slot::Transmission, Factor::Transmission, red),
        (Slot::Thickness, Factor::Thickness, green),
        (Slot::DiffuseTransmission, Factor::DiffuseTransmission, alpha),
        (Slot::DiffuseTransmissionColor, Factor::DiffuseTransmissionColor, color),
    ] {
        let mut builder = ModelBuilder::new();
        let mut texture = Texture::new(builder.add_image(strip(&[[255; 4], texel])));
        texture.uv_set = 2;
        texture.transform.offset = Vec2::X * 0.6;
        texture.sampler.mag_filter = Filter::Nearest;
        let mapped = bench.picture_of(&finish(builder, ball.clone(), everything.clone().with_texture(slot, texture)));
        let mut scaled = everything.clone();
        for number in scaled.factor_mut(factor) {
            *number *= 0.2;
        }
        assert!(mapped.share_unlike(&bench.picture_of(&model(ball.clone(), scaled))) < 0.01, "{slot:?}");
        assert!(mapped.share_unlike(&plain) > 0.02, "{slot:?} changes nothing");
    }
}
