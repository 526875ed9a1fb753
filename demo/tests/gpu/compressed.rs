//! BC7 textures go to the device as they are, with their own mip levels.

use glam::{Vec2, Vec3};
use rigwork_scene::{Image, Material, Mesh, ModelBuilder, Node, NodePart, Scene, Texture, TextureSlot, View, shapes};
use rigwork_vulkan::{PictureChannel, Requirements};

use crate::{picture, validated};

const SIDE: u32 = 254;

/// A block in BC7's mode 6 whose two endpoints are the same colour, with every channel odd.
fn solid_block(color: [u8; 4]) -> [u8; 16] {
    let endpoints = color.iter().rev().fold(0u128, |bits, &channel| (bits << 14) | (u128::from(channel >> 1) * 0x81));
    (1 << 6 | endpoints << 7 | 0b11 << 63).to_le_bytes()
}

/// A KTX2 file of sRGB BC7 with one flat colour in each level.
fn ktx2(colors: &[[u8; 4]]) -> Vec<u8> {
    let count = colors.len() as u32;
    let descriptor_start = 80 + 24 * count;
    let mut words = vec![146, 1, SIDE, SIDE, 0, 0, 1, count, 0, descriptor_start, 44, 0, 0, 0, 0, 0, 0];
    let mut blocks = Vec::new();
    for (level, &color) in colors.iter().enumerate() {
        let bytes = solid_block(color).repeat((SIDE >> level).div_ceil(4).pow(2) as usize);
        words.extend([descriptor_start + 44 + blocks.len() as u32, 0, bytes.len() as u32, 0, bytes.len() as u32, 0]);
        blocks.extend(bytes);
    }
    words.extend([44, 0, 40 << 16 | 2, 0x0002_0186, 0x0303, 16, 0, 127 << 16, 0, 0, !0]);
    b"\xABKTX 20\xBB\r\n\x1A\n"
        .iter()
        .copied()
        .chain(words.into_iter().flat_map(u32::to_le_bytes))
        .chain(blocks)
        .collect()
}

#[test]
fn bc7_stays_compressed_under_a_budget_and_keeps_its_levels() {
    let colors = [[201, 101, 51, 255], [11, 221, 31, 255]];
    let mut builder = ModelBuilder::new();
    let texture = Texture::new(builder.add_image(Image::from_encoded("blocks", ktx2(&colors)).unwrap()));
    let material = builder.add_material(Material::new("flat").with_texture(TextureSlot::BaseColor, texture));
    let mesh = builder.add_mesh(Mesh::new(shapes::plane(Vec2::splat(10.0), 1)).unwrap());
    builder.add_node(Node::new("floor").with_part(NodePart::new(mesh, material)));
    let model = builder.build().unwrap();
    let mut scene = Scene::new();
    scene.add(model.instance());

    validated(64, PictureChannel::BaseColor, |renderer| {
        let handles = renderer.handles();
        // SAFETY: both handles are the live renderer's.
        let requirements = unsafe { Requirements::query(&handles.instance, handles.physical_device) }.unwrap();
        renderer.resources_mut().set_upload_budget(Some(30_000));
        let mut uploaded = 0;
        while !renderer.resources().is_resident(&model) {
            renderer.draw(&scene, &mut View::looking_at(Vec3::Y, Vec3::ZERO)).unwrap();
            uploaded += renderer.stats().uploaded_bytes;
        }
        assert_eq!(uploaded < u64::from(SIDE * SIDE * 2), requirements.optional_features().bc_textures);

        for (height, color) in [(1.0, colors[0]), (11.0, colors[1])] {
            let drawn = picture(renderer, &scene, &mut View::looking_at(Vec3::Y * height, Vec3::ZERO));
            let middle = &drawn.rgba()[(32 * 64 + 32) * 4..][..4];
            assert!(middle.iter().zip(color).all(|(found, wanted)| found.abs_diff(wanted) <= 2), "{middle:?}");
        }
    });
}
