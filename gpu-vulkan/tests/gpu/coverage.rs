//! What hides what within one blended mesh, and what a mask covers from afar.

use rigwork_scene::glam::Vec3;
use rigwork_scene::{AlphaMode, Geometry, Image, Material, ModelBuilder, Pixels, PrimitiveMode, Texture, TextureSlot};
use rigwork_vulkan::Background;

use crate::support::*;

/// One mesh of a red square at Z = 1 and then a green one at Z = -1, which faces away if the mesh is `hollow`.
fn near_then_far(hollow: bool) -> Geometry {
    let corners = [[-2.0, -2.0], [2.0, -2.0], [2.0, 2.0], [-2.0, -2.0], [2.0, 2.0], [-2.0, 2.0]];
    let mut far = corners.map(|[x, y]| [x, y, -1.0]);
    if hollow {
        far.reverse();
    }
    let mut geometry = Geometry::new(PrimitiveMode::Triangles, [corners.map(|[x, y]| [x, y, 1.0]), far].concat());
    geometry.colors = [[RED; 6], [GREEN; 6]].concat();
    geometry.uv_sets = vec![geometry.positions.iter().map(|&[x, ..]| [x / 4.0 + 0.5, 0.5]).collect()];
    geometry
}

fn blended(alpha: f32) -> Material {
    let mut material = unlit([1.0, 1.0, 1.0, alpha]);
    material.alpha_mode = AlphaMode::Blend;
    material
}

fn over_black() -> Bench {
    let mut bench = untonemapped();
    bench.settings_mut().background = Background::Color([0; 3]);
    bench
}

#[test]
fn a_blended_mesh_hides_its_own_far_side_where_alpha_is_one() {
    over_black().picture_of(&model(near_then_far(false), blended(1.0))).assert_at(0.0, 0.0, RED);
}

#[test]
fn the_solid_texels_of_an_atlas_hide_and_the_others_do_not() {
    let mut builder = ModelBuilder::new();
    let atlas = Texture::new(builder.add_image(strip(&[[[255; 4]; 4], [[255, 255, 255, 128]; 4]].concat())));
    let material = blended(1.0).with_texture(TextureSlot::BaseColor, atlas);
    let picture = over_black().picture_of(&finish(builder, near_then_far(false), material));
    picture.assert_at(-1.0, 0.0, RED);
    assert!(picture.at(1.0, 0.0)[..2].iter().all(|&channel| channel > 0.4));
}

#[test]
fn a_hollow_blended_mesh_shows_its_near_wall_over_its_far_one() {
    let mut material = blended(0.8);
    material.double_sided = true;
    let shell = model(near_then_far(true), material);
    let mut bench = over_black();
    bench.picture_of(&shell).assert_at(0.0, 0.0, [srgb(0.8), srgb(0.16), 0.0, 1.0]);
    // The walls of two instances do not mix: from the front they are red, green, red, green.
    let pair = scene_of([shell.instance(), shell.instance().at(Vec3::Z * 3.0)]);
    bench.picture(&pair).assert_at(0.0, 0.0, [srgb(0.832), srgb(0.1664), 0.0, 1.0]);
    bench.view.look_at(Vec3::Z * -10.0, Vec3::ZERO);
    bench.picture_of(&shell).assert_at(0.0, 0.0, [srgb(0.16), srgb(0.8), 0.0, 1.0]);
}

#[test]
fn a_mask_keeps_its_cover_however_small_its_texels_get() {
    const SIDE_IN_TEXELS: u32 = 256;
    let scattered = |x: u32, y: u32| {
        (x * 7919 + y * 104_729).wrapping_mul(2_654_435_761).rotate_left(13).wrapping_mul(2_246_822_519) >> 30 == 0
    };
    let lattice = |x: u32, y: u32| x.is_multiple_of(2) && y.is_multiple_of(2);
    let mut bench = Bench::new();
    for is_leaf in [&scattered as &dyn Fn(u32, u32) -> bool, &lattice] {
        let texels = (0..SIDE_IN_TEXELS.pow(2)).map(|at| is_leaf(at % SIDE_IN_TEXELS, at / SIDE_IN_TEXELS));
        let rgba = texels.flat_map(|leaf| [0, 255, 0, if leaf { 255 } else { 0 }]).collect();
        let image = Image::from_pixels("leaves", Pixels::new(SIDE_IN_TEXELS, SIDE_IN_TEXELS, rgba).unwrap());
        for repeats in [1.0, 4.0, 64.0] {
            let mut builder = ModelBuilder::new();
            let mut texture = Texture::new(builder.add_image(image.clone()));
            texture.transform.scale *= repeats;
            let mut material = colored(WHITE).with_texture(TextureSlot::BaseColor, texture);
            material.alpha_mode = AlphaMode::Mask { cutoff: 0.5 };
            let picture = bench.picture_of(&finish(builder, square(4.0), material));
            let cover = picture.count(GREEN) as f32 / (SIDE * SIDE) as f32;
            assert!((0.15..0.4).contains(&cover), "a quarter became {cover} at {repeats} repeats");
        }
    }
}

#[test]
fn a_mask_on_a_shrunken_gradient_keeps_a_clean_edge() {
    let ramp: Vec<_> = (0..=u8::MAX).map(|alpha| [0, 255, 0, alpha]).collect();
    let mut builder = ModelBuilder::new();
    let mut material =
        colored(WHITE).with_texture(TextureSlot::BaseColor, Texture::new(builder.add_image(strip(&ramp))));
    material.alpha_mode = AlphaMode::Mask { cutoff: 0.75 };
    let picture = Bench::new().picture_of(&finish(builder, square(4.0), material));
    let rows: Vec<_> = picture.pixels().chunks(SIDE as usize).collect();
    assert!(rows.iter().all(|row| *row == rows[0]));
    picture.assert_at(0.9, 0.0, NOTHING);
    picture.assert_at(1.1, 0.0, GREEN);
}
