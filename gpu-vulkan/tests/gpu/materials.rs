//! Textures, alpha, overrides, paint and team colour.

use rigwork_scene::glam::{Vec2, Vec3};
use rigwork_scene::{AlphaMode, Brush, Filter, ImageId, MaterialId, Model, ModelBuilder, ShaderId, Texture};
use rigwork_scene::{Geometry, TextureSlot, Wrap};
use rigwork_vulkan::{Background, Error, PictureChannel, Tonemap};

use crate::support::*;

const RED_GREEN: [[u8; 4]; 2] = [[255, 0, 0, 255], [0, 255, 0, 255]];

fn textured(geometry: Geometry, slot: TextureSlot, pixels: &[[u8; 4]], change: impl FnOnce(&mut Texture)) -> Model {
    let mut builder = ModelBuilder::new();
    let mut texture = Texture::new(builder.add_image(strip(pixels)));
    texture.sampler.mag_filter = Filter::Nearest;
    change(&mut texture);
    finish(builder, geometry, colored(WHITE).with_texture(slot, texture))
}

#[track_caller]
fn assert_halves(picture: &Picture, left: [f32; 4], right: [f32; 4]) {
    picture.assert_at(-1.0, 0.0, left);
    picture.assert_at(1.0, 0.0, right);
}

#[test]
fn a_texture_follows_its_uv_set_transform_and_wrap() {
    let mut geometry = square(4.0);
    let reversed: Vec<_> = geometry.uv_sets[0].iter().map(|[u, v]| [1.0 - u, *v]).collect();
    geometry.uv_sets.extend([reversed.clone(), geometry.uv_sets[0].clone(), reversed]);
    let mut bench = Bench::new();
    let mut draw = |change: &dyn Fn(&mut Texture)| {
        bench.picture_of(&textured(geometry.clone(), TextureSlot::BaseColor, &RED_GREEN, change))
    };
    for (set, left, right) in [(0, RED, GREEN), (1, GREEN, RED), (2, RED, GREEN), (3, GREEN, RED)] {
        assert_halves(&draw(&|texture| texture.uv_set = set), left, right);
    }
    for (wrap, left, right) in
        [(Wrap::Repeat, RED, GREEN), (Wrap::MirroredRepeat, GREEN, RED), (Wrap::ClampToEdge, GREEN, GREEN)]
    {
        assert_halves(
            &draw(&|texture| (texture.transform.offset, texture.sampler.wrap_u) = (Vec2::X, wrap)),
            left,
            right,
        );
    }
    let turned = draw(&|texture| texture.transform.rotation = std::f32::consts::FRAC_PI_2);
    turned.assert_at(0.0, 1.0, RED);
    turned.assert_at(0.0, -1.0, GREEN);
}

#[test]
fn a_mesh_may_skip_uv_sets() {
    let mut geometry = square(4.0);
    geometry.uv_sets.splice(..0, [Vec::new(), Vec::new(), Vec::new()]);
    let model = textured(geometry, TextureSlot::BaseColor, &RED_GREEN, |texture| texture.uv_set = 3);
    assert_halves(&Bench::new().picture_of(&model), RED, GREEN);
}

#[test]
fn uvs_too_far_out_for_half_floats_keep_their_precision() {
    let mut geometry = square(4.0);
    for [u, _] in &mut geometry.uv_sets[0] {
        *u += 3000.5;
    }
    let picture = Bench::new().picture_of(&textured(geometry, TextureSlot::BaseColor, &RED_GREEN, |_| {}));
    assert_halves(&picture, GREEN, RED);
}

#[test]
fn mipmaps_average_in_linear_light() {
    let stripes = [[0, 0, 0, 255], [255; 4]].repeat(512);
    let picture = Bench::new().picture_of(&textured(square(4.0), TextureSlot::BaseColor, &stripes, |_| {}));
    picture.assert_at(0.3, 0.0, [srgb(0.5), srgb(0.5), srgb(0.5), 1.0]);
}

#[test]
fn each_data_slot_reaches_its_channel() {
    let mut bench = Bench::new();
    for (slot, channel, expected) in [
        (TextureSlot::MetallicRoughness, PictureChannel::Roughness, [0.4; 3]),
        (TextureSlot::MetallicRoughness, PictureChannel::Metallic, [0.8; 3]),
        (TextureSlot::Occlusion, PictureChannel::Occlusion, [0.2; 3]),
        (TextureSlot::Emissive, PictureChannel::Emissive, [0.2, 0.4, 0.8]),
    ] {
        let mut model = textured(square(4.0), slot, &[[51, 102, 204, 255]], |_| {});
        model
            .edit_material(MaterialId::new(0), |material| (material.metallic, material.emissive) = (1.0, [1.0; 3]))
            .unwrap();
        bench.settings_mut().channel = channel;
        bench.picture_of(&model).assert_at(0.0, 0.0, [expected[0], expected[1], expected[2], 1.0]);
    }
}

#[test]
fn a_normal_map_bends_alike_with_and_without_tangents_and_reverses_behind() {
    let mut bench = Bench::showing(PictureChannel::Normal);
    for tangents in [vec![[1.0, 0.0, 0.0, 1.0]; 4], Vec::new()] {
        let mut geometry = square(4.0);
        geometry.tangents = tangents;
        // The unit vector (0.48, 0.6, 0.64).
        let mut model = textured(geometry, TextureSlot::Normal, &[[189, 204, 209, 255]], |_| {});
        model.edit_material(MaterialId::new(0), |material| material.double_sided = true).unwrap();
        bench.view.look_at(Vec3::Z * 10.0, Vec3::ZERO);
        bench.picture_of(&model).assert_at(0.0, 0.0, [0.74, 0.8, 0.82, 1.0]);
        bench.view.look_at(Vec3::Z * -10.0, Vec3::ZERO);
        bench.picture_of(&model).assert_at(0.0, 0.0, [0.26, 0.2, 0.18, 1.0]);
    }
}

#[test]
fn a_mask_cuts_at_its_cutoff() {
    let mut model = textured(square(4.0), TextureSlot::BaseColor, &[[255, 0, 0, 70], [255, 0, 0, 90]], |_| {});
    model.edit_material(MaterialId::new(0), |material| material.alpha_mode = AlphaMode::Mask { cutoff: 0.3 }).unwrap();
    assert_halves(&Bench::new().picture_of(&model), NOTHING, RED);
}

#[test]
fn blended_parts_go_back_to_front_and_batch_only_with_neighbours() {
    let glass = |[red, green, blue, _]: [f32; 4]| {
        let mut material = colored([red, green, blue, 0.5]);
        material.alpha_mode = AlphaMode::Blend;
        material.unlit = true;
        model(square(4.0), material)
    };
    let red = glass(RED);
    let blue = glass(BLUE);
    let mut bench = Bench::showing(PictureChannel::Shaded);
    bench.settings_mut().tonemap = Tonemap::None;
    bench.settings_mut().background = Background::Color([0; 3]);
    let layers = [(&red, 3.0), (&red, 0.0), (&blue, 2.0), (&red, 1.0)];
    let picture = bench.picture(&scene_of(layers.map(|(model, z)| model.instance().at(Vec3::Z * z))));
    picture.assert_at(0.0, 0.0, [srgb(0.5 + 0.125 + 0.0625), 0.0, srgb(0.25), 1.0]);
    assert_eq!(bench.stats().draw_calls, 3);

    bench.settings_mut().background = Background::Transparent;
    bench.picture_of(&blue).assert_at(0.0, 0.0, [0.0, 0.0, 1.0, 0.5]);
}

#[test]
fn slot_overrides_show_and_equal_ones_share_a_draw() {
    let mut model = model(square(0.9), colored(RED));
    let green = model.add_material(colored(GREEN)).unwrap();
    let scene = scene_of([-1.5, -0.5, 0.5, 1.5].map(|x| {
        let mut instance = model.instance().at(Vec3::X * x);
        instance.set_material(MaterialId::new(0), (x.abs() > 1.0).then_some(green)).unwrap();
        instance
    }));
    let mut bench = Bench::new();
    let picture = bench.picture(&scene);
    for (x, color) in [(-1.5, GREEN), (-0.5, RED), (0.5, RED), (1.5, GREEN)] {
        picture.assert_at(x, 0.0, color);
    }
    assert_eq!(bench.stats().draw_calls, 2);
}

#[test]
fn paint_belongs_to_one_instance_and_splits_no_batch() {
    let model = model(square(0.9), colored(WHITE));
    let scene = scene_of([(-1.0, Some(RED)), (0.0, None), (1.0, Some(BLUE))].map(|(x, color)| {
        let mut instance = model.instance().at(Vec3::X * x);
        if let Some(color) = color {
            assert_eq!(instance.paint(&Brush::new(Vec3::X * x, 9.0, color)).unwrap(), 4);
        }
        instance
    }));
    let mut bench = Bench::new();
    let picture = bench.picture(&scene);
    assert_halves(&picture, RED, BLUE);
    picture.assert_at(0.0, 0.0, WHITE);
    assert_eq!(bench.stats().draw_calls, 1);
}

#[test]
fn a_tint_multiplies_unless_a_mask_makes_it_a_team_colour() {
    let mut model = textured(square(4.0), TextureSlot::TintMask, &RED_GREEN, |_| {});
    model.edit_material(MaterialId::new(0), |material| material.base_color = [1.0, 1.0, 0.0, 1.0]).unwrap();
    let mut instance = model.instance();
    instance.set_tint([0.0, 1.0, 1.0, 1.0]);
    let scene = scene_of([instance]);
    let mut bench = Bench::new();
    assert_halves(&bench.picture(&scene), [0.0, 1.0, 1.0, 1.0], [1.0, 1.0, 0.0, 1.0]);

    model.edit_material(MaterialId::new(0), |material| *material.texture_mut(TextureSlot::TintMask) = None).unwrap();
    assert_halves(&bench.picture(&scene), GREEN, GREEN);
}

#[test]
fn a_replaced_image_shows_in_the_next_frame_and_the_old_one_goes() {
    let mut model = textured(square(4.0), TextureSlot::BaseColor, &RED_GREEN, |_| {});
    let scene = scene_of([model.instance()]);
    let mut bench = Bench::new();
    for _ in 0..2 {
        bench.picture(&scene);
    }
    bench.wait().unwrap();
    let before = bench.resources().memory_usage();
    model.replace_image(ImageId::new(0), strip(&[[0, 0, 255, 255], [255; 4]])).unwrap();
    assert_halves(&bench.picture(&scene), BLUE, WHITE);
    bench.wait().unwrap();
    assert_eq!(bench.resources().memory_usage(), before);
}

#[test]
fn a_shader_that_was_never_added_is_an_error() {
    let mut material = colored(RED);
    material.shader = Some(ShaderId::new(3));
    let error = Bench::new().try_draw(&scene_of([model(square(1.0), material).instance()])).unwrap_err();
    assert!(matches!(&error, Error::Invalid(text) if text.contains("shader 3")), "{error}");
}
