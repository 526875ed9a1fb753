//! The colours that a crowd wears.

use rigwork_scene::{Model, TextureSlot};

const TEAM_COLORS: [[u8; 3]; 7] = [
    [0x2f, 0x8f, 0xd6],
    [0xe8, 0x55, 0x4d],
    [0x3c, 0xb3, 0x7a],
    [0xf5, 0xbd, 0x3c],
    [0x8e, 0x6b, 0xd8],
    [0xf2, 0x86, 0xb0],
    [0x2b, 0xb8, 0xc4],
];

/// Linear RGBA; one at least. Unless some were `chosen`, only a model with a tint mask gets any colour.
pub fn to_deal(model: &Model, chosen: &[[u8; 3]]) -> Vec<[f32; 4]> {
    let materials = model.assets().materials();
    let colors: &[[u8; 3]] = match chosen {
        [] if materials.iter().any(|material| material.texture(TextureSlot::TintMask).is_some()) => &TEAM_COLORS,
        [] => &[[u8::MAX; 3]],
        chosen => chosen,
    };
    colors.iter().map(|color| color.map(linear)).map(|[red, green, blue]| [red, green, blue, 1.0]).collect()
}

fn linear(encoded: u8) -> f32 {
    let value = f32::from(encoded) / 255.0;
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}
