use rigwork_scene::{AlphaMode, Image, Material, ModelBuilder, Pixels, Texture, TextureSlot};

/// What becomes of a 4x2 image of alternating `texels` in `slot`, at half its size.
fn halved(texels: [[u8; 4]; 2], slot: TextureSlot, alpha_mode: AlphaMode) -> [u8; 4] {
    let mut builder = ModelBuilder::new();
    let image = builder.add_image(Image::from_pixels("checks", Pixels::new(4, 2, texels.concat().repeat(4)).unwrap()));
    let mut material = Material::new("").with_texture(slot, Texture::new(image));
    material.alpha_mode = alpha_mode;
    builder.add_material(material);
    let mut model = builder.build().unwrap();
    assert_eq!(model.limit_image_size(2).unwrap(), []);
    let image = &model.assets().images()[0];
    assert_eq!((image.name.as_str(), image.width(), image.height()), ("checks", 2, 1));
    image.pixels().unwrap().rgba().as_chunks().0[1]
}

#[test]
fn colours_are_mixed_as_light_and_data_as_numbers() {
    let checks = [[0, 0, 0, 255], [254, 254, 254, 255]];
    assert_eq!(halved(checks, TextureSlot::BaseColor, AlphaMode::Opaque), [187, 187, 187, 255]);
    assert_eq!(halved(checks, TextureSlot::Normal, AlphaMode::Opaque), [127, 127, 127, 255]);
}

#[test]
fn the_colour_under_a_clear_texel_does_not_bleed() {
    let [red, green, _, alpha] = halved([[255, 0, 0, 254], [0, 255, 0, 0]], TextureSlot::BaseColor, AlphaMode::Blend);
    assert!((red, alpha) == (255, 127) && green < 5, "{red} {green} {alpha}");
}
