//! What a mesh's UVs mean for its picture, which decides whether a seam in them must be kept.

use glam::{Vec2, Vec4};

use crate::{Assets, Image, MaterialId, NodePart, Texture, TextureSlot};

/// How many texels are read on the way from one side of a seam to the other.
const SAMPLES_ACROSS_A_SEAM: u32 = 16;
/// The most that their sRGB channels may differ, of 1, for the seam to be invisible.
const SAME_COLOR: f32 = 0.05;
/// A palette's swatch is no wider than this in UV. Islands further apart only happen to have one colour.
const WIDEST_SWATCH: f32 = 0.25;

#[derive(Clone, Copy)]
pub(super) enum Look<'a> {
    /// No texture reads them.
    Plain,
    /// They only pick colours from one image.
    Colored(&'a Image, &'a Texture),
    Detailed,
}

impl<'a> Look<'a> {
    pub fn of(assets: &'a Assets, part: &NodePart, material: MaterialId) -> Self {
        let of_material = |id: MaterialId| {
            let mut textures = assets.materials()[id.index()].textures();
            match (textures.next(), textures.next()) {
                (None, _) => Self::Plain,
                (Some((TextureSlot::BaseColor, texture)), None) if texture.uv_set == 0 => {
                    Self::Colored(&assets.images()[texture.image.index()], texture)
                }
                _ => Self::Detailed,
            }
        };
        let mut look = of_material(material);
        for &(_, variant) in &part.variants {
            look.widen_to(of_material(variant));
        }
        look
    }

    /// Makes it hold for another use of the mesh too.
    pub fn widen_to(&mut self, other: Self) {
        *self = match (*self, other) {
            (look, Self::Plain) | (Self::Plain, look) => look,
            (Self::Colored(_, ours), Self::Colored(_, theirs)) if ours == theirs => *self,
            _ => Self::Detailed,
        };
    }

    /// The sRGB colour and the alpha that `uv` picks.
    pub fn color_at(self, uv: Vec2) -> Option<Vec4> {
        let Self::Colored(image, texture) = self else { return None };
        let pixels = image.pixels().ok()?;
        let at = texture.transform.to_affine().transform_point2(uv).fract_gl();
        let texel = |share: f32, size: u32| ((share * size as f32) as usize).min(size as usize - 1);
        let place = texel(at.y, pixels.height()) * pixels.width() as usize + texel(at.x, pixels.width());
        Some(Vec4::from(pixels.rgba().as_chunks::<4>().0[place].map(f32::from)) / 255.0)
    }

    /// Whether a triangle may have corners on both sides of a seam between these UVs.
    pub fn hides_seam(self, from: Vec2, to: Vec2, is_hard_edge: bool) -> bool {
        match self {
            // A game may yet give it a texture, so only the seams that come with faceting are given up.
            Self::Plain => is_hard_edge,
            Self::Detailed => false,
            Self::Colored(..) => {
                let Some(first) = self.color_at(from).filter(|_| from.distance(to) <= WIDEST_SWATCH) else {
                    return false;
                };
                let color = |step: u32| self.color_at(from.lerp(to, step as f32 / SAMPLES_ACROSS_A_SEAM as f32));
                (1..=SAMPLES_ACROSS_A_SEAM).filter_map(color).all(|color| color.abs_diff_eq(first, SAME_COLOR))
            }
        }
    }
}
