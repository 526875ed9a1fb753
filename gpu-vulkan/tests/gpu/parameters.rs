//! Instances with their own values for materials and lights.

use rigwork_scene::glam::Vec3;
use rigwork_scene::{AlphaMode, Filter, Light, LightKind, MaterialFactor, MaterialId, ModelBuilder, Node, Parameter};
use rigwork_scene::{Model, ModelInstance, Texture, TextureSlot, shapes};
use rigwork_vulkan::Lighting;

use crate::support::*;

const FIRST: MaterialId = MaterialId::new(0);

fn with(model: &Model, x: f32, parameter: Parameter, value: &[f32]) -> ModelInstance {
    let mut instance = model.instance().at(Vec3::X * x);
    instance.set_parameter(parameter, value).unwrap();
    instance
}

#[test]
fn instances_differ_in_one_draw_and_the_others_follow_the_model() {
    let mut builder = ModelBuilder::new();
    let mut texture = Texture::new(builder.add_image(strip(&[[255; 4], [255, 0, 0, 255]])));
    texture.sampler.mag_filter = Filter::Nearest;
    texture.transform.scale.x = 0.5;
    let mut material = colored(WHITE).with_texture(TextureSlot::BaseColor, texture);
    material.alpha_mode = AlphaMode::Mask { cutoff: 0.5 };
    let mut tile = finish(builder, square(0.9), material);
    let color = Parameter::Material(FIRST, MaterialFactor::BaseColor);
    let scene = scene_of([
        with(&tile, -1.5, color, &GREEN),
        tile.instance().at(Vec3::X * -0.5),
        with(&tile, 0.5, Parameter::TextureOffset(FIRST, TextureSlot::BaseColor), &[0.5, 0.0]),
        with(&tile, 1.5, Parameter::Material(FIRST, MaterialFactor::AlphaCutoff), &[2.0]),
    ]);
    let mut bench = Bench::new();
    let picture = bench.picture(&scene);
    for (x, color) in [(-1.5, GREEN), (-0.5, WHITE), (0.5, RED), (1.5, NOTHING)] {
        picture.assert_at(x, 0.0, color);
    }
    assert_eq!(bench.stats().draw_calls, 1);

    tile.edit_material(FIRST, |material| material.base_color = BLUE).unwrap();
    let picture = bench.picture(&scene);
    picture.assert_at(-1.5, 0.0, GREEN);
    picture.assert_at(-0.5, 0.0, BLUE);
}

#[test]
fn each_factor_of_an_instance_looks_as_it_would_in_the_material() {
    let mut bench = untonemapped();
    let ball = |material| model(shapes::sphere(2.0, 24), material);
    let mut plain = colored([0.8, 0.4, 0.2, 1.0]);
    plain.roughness = 0.4;
    plain.sheen_roughness = 0.5;
    let shared = ball(plain.clone());
    let unchanged = bench.picture_of(&shared);
    use MaterialFactor::*;
    for factor in [Metallic, Emissive, Specular, Clearcoat, SheenColor, Iridescence, Transmission, DiffuseTransmission]
    {
        let mut edited = plain.clone();
        edited.factor_mut(factor).fill(0.5);
        let own =
            bench.picture(&scene_of([with(&shared, 0.0, Parameter::Material(FIRST, factor), edited.factor(factor))]));
        assert!(own.share_unlike(&bench.picture_of(&ball(edited))) < 0.02, "{factor:?}");
        assert!(own.share_unlike(&unchanged) > 0.02, "{factor:?} changes nothing");
    }
}

#[test]
fn an_instances_own_cutoff_reaches_its_shadow() {
    let mut bench = untonemapped();
    bench.settings_mut().sun.direction = Vec3::new(0.0, -1.0, -1.0);
    bench.settings_mut().environment_intensity = 0.0;
    let mut material = colored(WHITE);
    material.alpha_mode = AlphaMode::Mask { cutoff: 0.5 };
    let tile = model(square(0.8), material);
    let wall = model(square(4.0), colored(WHITE));
    let tiles = [(-1.0, 0.5), (1.0, 2.0)].map(|(x, cutoff)| {
        with(&tile, 0.0, Parameter::Material(FIRST, MaterialFactor::AlphaCutoff), &[cutoff]).at(Vec3::new(x, 1.0, 1.0))
    });
    let picture = bench.picture(&scene_of(tiles.into_iter().chain([wall.instance()])));
    assert!(picture.at(-1.0, 0.0)[0] < 0.1 && picture.at(1.0, 0.0)[0] > 0.5);
}

#[test]
fn a_light_has_its_instances_colour() {
    let mut builder = ModelBuilder::new();
    let light = builder.add_light(Light::new(LightKind::Directional));
    let mut lamp = Node::new("lamp");
    lamp.light = Some(light);
    builder.add_node(lamp);
    let room = finish(builder, square(4.0), colored(WHITE));
    let mut bench = untonemapped();
    bench.settings_mut().lighting = Lighting::File;
    let [red, green, ..] =
        bench.picture(&scene_of([with(&room, 0.0, Parameter::LightColor(light), &GREEN[..3])])).at(0.0, 0.0);
    assert!(red == 0.0 && green > 0.5);
}
