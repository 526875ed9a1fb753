//! The small forms that vertex attributes take on the device.

use glam::{Vec2, Vec3};
use half::f16;
use rigwork_scene::Geometry;

/// In texels, how far rounding UVs to half floats may shift a texture.
const MOST_SHIFT: f32 = 0.5;
/// How far it may move a triangle's corner, as a share of the triangle's size in the texture.
const MOST_WARP: f32 = 1.0 / 8.0;

/// Fills `out` with a vertex's weights and joints, heaviest first. The weights sum to exactly `u16::MAX`.
pub(super) fn influences(geometry: &Geometry, vertex: usize, out: &mut Vec<(u16, u16)>) {
    out.clear();
    for set in &geometry.influences {
        let weights = set.weights[vertex].map(|weight| (weight * f32::from(u16::MAX) + 0.5) as u16);
        out.extend(weights.into_iter().zip(set.joints[vertex]));
    }
    out.sort_unstable_by(|a, b| b.cmp(a));
    // The heaviest takes up what rounding has gained or lost.
    let others: u32 = out[1..].iter().map(|&(weight, _)| u32::from(weight)).sum();
    out[0].0 = u32::from(u16::MAX).saturating_sub(others) as u16;
}

pub(super) fn half(value: f32) -> u16 {
    f16::from_f32(value).to_bits()
}

/// Ten bits a component, from 0 to 1022, so that -1, 0 and 1 are all exact.
pub(super) fn direction(vector: [f32; 3]) -> u32 {
    const ZERO: f32 = 511.0;
    // The half makes the cast round to nearest.
    let [x, y, z] = (Vec3::from(vector).normalize_or_zero() * ZERO + (ZERO + 0.5)).to_array().map(|value| value as u32);
    x | y << 10 | z << 20
}

/// A [`direction`], with the bitangent's sign in the two bits that it leaves.
pub(super) fn tangent([x, y, z, sign]: [f32; 4]) -> u32 {
    const POSITIVE: u32 = 0b11 << 30;
    direction([x, y, z]) | if sign >= 0.0 { POSITIVE } else { 0 }
}

/// Square roots spend the eight bits where dark colours need them. The shader squares them again.
pub(super) fn color(&[red, green, blue, alpha]: &[f32; 4]) -> [u8; 4] {
    [red.sqrt(), green.sqrt(), blue.sqrt(), alpha].map(|value| (value * 255.0 + 0.5) as u8)
}

/// Whether half floats would shift the texture by more than half a texel, or warp it across a small triangle.
pub(super) fn half_would_damage(geometry: &Geometry, uvs: &[[f32; 2]], texels: f32) -> bool {
    let error =
        |uv: [f32; 2]| (Vec2::from(uv.map(|value| f16::from_f32(value).to_f32())) - Vec2::from(uv)).abs().max_element();
    let worst = uvs.iter().copied().map(error).fold(0.0, f32::max);
    let is_warped = |corners: [u32; 3]| {
        let [a, b, c] = corners.map(|vertex| Vec2::from(uvs[vertex as usize]));
        let extent = (a.max(b).max(c) - a.min(b).min(c)).max_element();
        // Under a texel, there is no detail to warp.
        extent * texels > 1.0 && worst > extent * MOST_WARP
    };
    worst * texels > MOST_SHIFT || geometry.triangles().any(is_warped)
}
