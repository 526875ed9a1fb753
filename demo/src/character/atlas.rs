//! Where each painted area lies in the character's images.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{UVec2, Vec2, uvec2, vec2};
use rigwork_scene::{Pixels, Result};

use super::paint::{self, Paint};

/// Tiles take whole cells, which keeps them apart in the smaller mip levels.
const CELL: u32 = 32;
const SIDE: u32 = 8 * CELL;
/// Texels around each tile that repeat its edge.
const MARGIN: f32 = 4.0;

/// A rectangle of the images, which shows `paint` between `from` and `to`.
pub struct Tile {
    corner: UVec2,
    size: UVec2,
    from: Vec2,
    to: Vec2,
    paint: fn(Vec2) -> Paint,
}

const ANY: [f32; 2] = [0.0, 0.0];
const AROUND: [f32; 2] = [0.0, PI];
const DISC: [f32; 2] = [-1.0, 1.0];

pub static HEAD: Tile = Tile::new([0, 0, 5, 5], AROUND, [FRAC_PI_2, -FRAC_PI_2], paint::head);
pub static EYE: Tile = Tile::new([5, 0, 2, 2], DISC, DISC, paint::eye);
pub static MOUTH: Tile = Tile::new([7, 0, 1, 1], DISC, DISC, paint::mouth);
pub static NOSE: Tile = Tile::new([7, 1, 1, 1], DISC, DISC, paint::nose);
pub static TORSO: Tile = Tile::new([5, 2, 3, 3], AROUND, [0.92, 0.44], paint::torso);
pub static EAR: Tile = Tile::new([0, 5, 2, 2], AROUND, [0.25, 0.0], paint::ear);
pub static SHOE: Tile = Tile::new([2, 5, 2, 3], AROUND, [0.15, 0.0], paint::shoe);
pub static SLEEVE: Tile = Tile::new([5, 5, 1, 3], ANY, [0.0, 0.34], paint::sleeve);
pub static LEG: Tile = Tile::new([4, 5, 1, 3], ANY, [0.55, 0.1], paint::leg);
pub static TAIL: Tile = Tile::new([7, 5, 1, 3], ANY, [0.0, 1.0], paint::tail);
pub static PALE_FUR: Tile = Tile::new([0, 7, 1, 1], ANY, ANY, |_| paint::CREAM);
pub static DARK_FUR: Tile = Tile::new([1, 7, 1, 1], ANY, ANY, |_| paint::COCOA);
pub static HOOD: Tile = Tile::new([6, 5, 1, 2], ANY, ANY, |_| paint::HOODIE);
pub static SCARF: Tile = Tile::new([6, 7, 1, 1], ANY, ANY, |_| paint::GOLD);

static TILES: [&Tile; 14] =
    [&HEAD, &EYE, &MOUTH, &NOSE, &TORSO, &EAR, &SHOE, &SLEEVE, &LEG, &TAIL, &PALE_FUR, &DARK_FUR, &HOOD, &SCARF];

impl Tile {
    /// `cells` is the column, row, width and height. A range of no length says that the paint does not vary that way.
    const fn new(cells: [u32; 4], across: [f32; 2], down: [f32; 2], paint: fn(Vec2) -> Paint) -> Self {
        let corner = uvec2(cells[0] * CELL, cells[1] * CELL);
        let size = uvec2(cells[2] * CELL, cells[3] * CELL);
        Self { corner, size, from: vec2(across[0], down[0]), to: vec2(across[1], down[1]), paint }
    }

    pub fn uv(&self, at: Vec2) -> Vec2 {
        let share = ((at - self.from) / (self.to - self.from)).clamp(Vec2::ZERO, Vec2::ONE);
        let share = Vec2::select(self.from.cmpeq(self.to), Vec2::splat(0.5), share);
        (self.corner.as_vec2() + MARGIN + share * self.inner_size()) / SIDE as f32
    }

    fn inner_size(&self) -> Vec2 {
        self.size.as_vec2() - 2.0 * MARGIN
    }

    fn paint_texel(&self, texel: UVec2) -> Paint {
        let share = ((texel.as_vec2() + 0.5 - MARGIN) / self.inner_size()).clamp(Vec2::ZERO, Vec2::ONE);
        (self.paint)(self.from + share * (self.to - self.from))
    }
}

/// The colours and the tint mask.
pub fn pixels() -> Result<(Pixels, Pixels)> {
    let mut colors = vec![[0; 4]; (SIDE * SIDE) as usize];
    let mut mask = colors.clone();
    for tile in TILES {
        for texel in (0..tile.size.y).flat_map(|y| (0..tile.size.x).map(move |x| uvec2(x, y))) {
            let [red, green, blue, tint] = tile.paint_texel(texel).to_bytes();
            let index = ((tile.corner.y + texel.y) * SIDE + tile.corner.x + texel.x) as usize;
            colors[index] = [red, green, blue, 255];
            mask[index] = [tint, tint, tint, 255];
        }
    }
    Ok((Pixels::new(SIDE, SIDE, colors.into_flattened())?, Pixels::new(SIDE, SIDE, mask.into_flattened())?))
}
