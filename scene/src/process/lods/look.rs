//! What a mesh's UVs mean for its picture, which decides whether a seam in them must be kept.

use std::collections::HashSet;

use glam::{Vec2, Vec4};

use crate::process::fingerprint::bits;
use crate::{Assets, Geometry, Image, MaterialId, NodePart, Texture, TextureSlot};

/// How many texels are read on the way from one side of a seam to the other.
const SAMPLES_ACROSS_A_SEAM: u32 = 16;
/// The most that their sRGB channels may differ, of 1, for the seam to be invisible.
const SAME_COLOR: f32 = 0.08;
/// Islands further apart than this in UV may only happen to have one colour.
const WIDEST_SEAM: f32 = 0.03;

/// An unwrapped mesh has fewer, on average. One with more was projected face by face.
const MOST_UVS_A_POSITION: f32 = 1.3;

#[derive(Clone, Copy)]
pub(super) enum Look<'a> {
    /// No texture reads them, though a game may yet give the mesh one.
    Plain,
    /// No texture reads them, and they are cut into too many pieces to be meant for one.
    Unmapped,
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

    /// Once all the uses of `geometry` are known.
    pub fn settled(self, geometry: &Geometry) -> Self {
        let (Self::Plain, Some(uvs)) = (self, geometry.uv_sets.first().filter(|uvs| !uvs.is_empty())) else {
            return self;
        };
        let used = geometry.triangles().flatten().map(|vertex| vertex as usize);
        let split: HashSet<_> =
            used.map(|vertex| (geometry.positions[vertex].map(bits), uvs[vertex].map(bits))).collect();
        let whole: HashSet<_> = split.iter().map(|&(position, _)| position).collect();
        if split.len() as f32 > whole.len() as f32 * MOST_UVS_A_POSITION { Self::Unmapped } else { self }
    }

    /// The sRGB colour and the alpha that `uv` picks.
    fn color_at(self, uv: Vec2) -> Option<Vec4> {
        let Self::Colored(image, texture) = self else { return None };
        let pixels = image.pixels().ok()?;
        let at = texture.transform.to_affine().transform_point2(uv).fract_gl();
        let texel = |share: f32, size: u32| ((share * size as f32) as usize).min(size as usize - 1);
        let index = texel(at.y, pixels.height()) * pixels.width() as usize + texel(at.x, pixels.width());
        Some(Vec4::from(pixels.rgba().as_chunks::<4>().0[index].map(f32::from)) / 255.0)
    }

    /// Whether a triangle may have corners on both sides of a seam between these UVs.
    pub fn hides_seam(self, from: Vec2, to: Vec2) -> bool {
        match self {
            Self::Unmapped => true,
            Self::Plain | Self::Detailed => false,
            Self::Colored(..) => {
                let Some(first) = self.color_at(from).filter(|_| from.distance(to) <= WIDEST_SEAM) else {
                    return false;
                };
                let color = |step: u32| self.color_at(from.lerp(to, step as f32 / SAMPLES_ACROSS_A_SEAM as f32));
                (1..=SAMPLES_ACROSS_A_SEAM).filter_map(color).all(|color| color.abs_diff_eq(first, SAME_COLOR))
            }
        }
    }
}
