//! What is seen through transmissive surfaces.

use rigwork_scene::glam::{Quat, Vec3};
use rigwork_scene::{AlphaMode, Material, ModelInstance, Transform};
use rigwork_vulkan::{Background, PictureChannel, Tonemap};

use crate::support::*;

/// No light, so that only what shows through is seen.
fn dark() -> Bench {
    let mut bench = untonemapped();
    bench.settings_mut().sun.illuminance = 0.0;
    bench.settings_mut().environment_intensity = 0.0;
    bench
}

/// It reflects nothing.
fn glass(color: [f32; 4]) -> Material {
    let mut material = colored(color);
    material.transmission = 1.0;
    material.roughness = 0.0;
    material.specular = 0.0;
    material
}

fn placed(material: Material, transform: Transform) -> ModelInstance {
    model(square(8.0), material).instance().with_placement(transform)
}

/// `pane` before a wall that is white on the left and black on the right.
fn before_an_edge(bench: &mut Bench, pane: ModelInstance) -> Picture {
    let half = |color, x| placed(unlit(color), Transform::from_translation(Vec3::new(x, 0.0, -6.0)));
    bench.picture(&scene_of([pane, half(WHITE, -4.0), half(grey(0.0), 4.0)]))
}

#[test]
fn glass_tints_what_is_behind_it_with_any_number_of_samples() {
    let mut bench = dark();
    for samples in [1, 4] {
        bench.settings_mut().samples = samples;
        bench.settings_mut().exposure = 0.5;
        let picture = before_an_edge(&mut bench, placed(glass([1.0, 0.5, 0.0, 1.0]), Transform::IDENTITY));
        picture.assert_at(-0.1, 0.0, [srgb(0.5), srgb(0.25), 0.0, 1.0]);
        picture.assert_at(0.1, 0.0, grey(0.0));
    }
    bench.settings_mut().channel = PictureChannel::BaseColor;
    before_an_edge(&mut bench, placed(glass(RED), Transform::IDENTITY)).assert_at(1.0, 0.0, RED);
}

#[test]
fn roughness_blurs_the_scene() {
    let mut frosted = glass(WHITE);
    frosted.roughness = 0.6;
    let picture = before_an_edge(&mut dark(), placed(frosted, Transform::IDENTITY));
    assert!(picture.at(-0.2, 0.0)[0] < 0.95 && picture.at(0.2, 0.0)[0] > 0.3);
}

#[test]
fn a_volume_bends_splits_and_absorbs_as_deep_as_its_node_is_scaled() {
    let mut bench = dark();
    let mut block = glass(WHITE);
    block.attenuation_color = [0.5; 3];
    block.attenuation_distance = 1.0;
    let slanted = Transform { rotation: Quat::from_rotation_y(0.8), scale: Vec3::splat(2.0), ..Transform::IDENTITY };
    let thin = before_an_edge(&mut bench, placed(block.clone(), slanted));
    thin.assert_at(-0.1, 0.0, WHITE);
    thin.assert_at(0.1, 0.0, grey(0.0));

    // By Snell's law the ray turns 0.301 radians, which moves it 0.59 to the left over two metres.
    block.thickness = 1.0;
    let thick = before_an_edge(&mut bench, placed(block.clone(), slanted));
    thick.assert_at(0.5, 0.0, grey(0.25));
    thick.assert_at(0.7, 0.0, grey(0.0));

    block.dispersion = 20.0;
    let split = before_an_edge(&mut bench, placed(block, slanted));
    split.assert_at(0.67, 0.0, [0.0, 0.0, srgb(0.25), 1.0]);
}

#[test]
fn glass_shows_the_background_and_stays_clear_where_there_is_none() {
    let mut bench = dark();
    let pane = model(square(2.0), glass([1.0, 1.0, 1.0, 1.0]));
    bench.picture_of(&pane).assert_at(0.0, 0.0, NOTHING);
    bench.settings_mut().background = Background::Color([40, 100, 200]);
    bench.settings_mut().tonemap = Tonemap::Neutral;
    let picture = bench.picture_of(&pane);
    picture.assert_at(0.0, 0.0, picture.at(1.5, 0.0));
}

#[test]
fn glass_sees_the_solid_texels_of_blended_parts() {
    let mut label = unlit(GREEN);
    label.alpha_mode = AlphaMode::Blend;
    let behind = placed(label, Transform::from_translation(Vec3::NEG_Z));
    dark().picture(&scene_of([behind, placed(glass(WHITE), Transform::IDENTITY)])).assert_at(0.0, 0.0, GREEN);
}

#[test]
fn panes_share_a_draw_and_cast_no_shadow() {
    let mut bench = untonemapped();
    bench.settings_mut().sun.direction = Vec3::new(0.0, -1.0, -1.0);
    bench.settings_mut().environment_intensity = 0.0;
    let wall = model(square(4.0), colored(WHITE));
    for (metallic, is_shadowed) in [(0.0, false), (1.0, true)] {
        let mut material = glass(WHITE);
        material.metallic = metallic;
        let pane = model(square(0.8), material);
        let panes = [-1.0, 1.0].map(|x| pane.instance().at(Vec3::new(x, 1.0, 1.0)));
        let picture = bench.picture(&scene_of(panes.into_iter().chain([wall.instance()])));
        assert_eq!(picture.at(1.0, 0.0)[0] < 0.1, is_shadowed);
        assert_eq!(bench.stats().draw_calls, 2);
    }
}
