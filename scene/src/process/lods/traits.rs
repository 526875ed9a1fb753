//! The numbers besides its position that a point should keep as a surface is simplified.
//!
//! Edge collapse counts how far each of them strays from what the triangles interpolate. Each is weighed here, so that
//! it counts as the move that would change a picture as much.

use glam::{Vec2, Vec3};

use super::clusters::Member;
use super::look::Look;
use super::surface::{Point, Surface};
use crate::Geometry;

// How much a change of 1 in each attribute counts, against a move by the cluster's whole extent.
const NORMAL_WEIGHT: f32 = 0.25;
/// More for the normals of a faceted surface, where a corner that moves changes the shading of whole faces.
const FACET_WEIGHT: f32 = 1.5;
const COLOR_WEIGHT: f32 = 0.1;
const SKIN_WEIGHT: f32 = 0.6;
/// High, since a joint that is cut across also takes the image and the shading along.
const BEND_WEIGHT: f32 = 5.0;
/// An image that slides over the surface changes more pixels than a surface that moves as far, which shows at its outline.
const SLIDE_WEIGHT: f32 = 4.0;
/// A palette's tiny patches would count without limit.
const MOST_UV_WEIGHT: f32 = 8.0;

/// The normal, the UV, the colour, and a summary each of the morph offsets, the skin weights and the bending.
pub(super) type Traits = [[f32; 3]; 6];
pub(super) const TRAIT_COUNT: usize = size_of::<Traits>() / size_of::<f32>();
/// Where the normal lies among the numbers.
pub(super) const OF_NORMAL: std::ops::Range<usize> = 0..3;
/// Where those lie that matter only once the skin is posed.
pub(super) const OF_SKIN: std::ops::Range<usize> = 12..18;

/// By point. `extent` is the longest side of the box around the surface.
pub(super) fn of(surface: &Surface<'_>, extent: f32) -> Vec<Traits> {
    let normal_weight = NORMAL_WEIGHT + FACET_WEIGHT * surface.faceted_share();
    let members: Vec<_> =
        surface.members.iter().map(|member| MemberTraits::new(member, extent, normal_weight)).collect();
    surface.points.iter().map(|point| members[point.member].of(point)).collect()
}

/// What it takes to give the traits of one member's points.
struct MemberTraits<'a> {
    member: &'a Member<'a>,
    normal_weight: f32,
    uv_weight: f32,
    /// By vertex; empty without morph targets.
    morphs: Vec<Vec3>,
    /// By vertex; empty without a skin.
    bends: Vec<Vec3>,
}

impl<'a> MemberTraits<'a> {
    /// `extent` is the longest side of the box around the cluster.
    fn new(member: &'a Member<'a>, extent: f32, normal_weight: f32) -> Self {
        let uv_weight = match member.look {
            Look::Plain | Look::Unmapped => 0.0,
            _ => (SLIDE_WEIGHT * metres_per_uv(member.geometry) / extent).min(MOST_UV_WEIGHT),
        };
        Self {
            member,
            normal_weight,
            uv_weight,
            morphs: morph_summaries(member.geometry, extent),
            bends: bends(member, extent),
        }
    }

    fn of(&self, point: &Point) -> Traits {
        let member = self.member;
        let vertex = point.vertices[0];
        let normal = point.vertices.iter().map(|&vertex| member.normal(vertex)).sum::<Vec3>().normalize_or_zero();
        let color = member.geometry.colors.get(vertex as usize).map_or(Vec3::ZERO, |color| Vec3::from_slice(color));
        // There are too many joints for a channel each. A random mix still changes wherever any of them does.
        let skin: Vec3 =
            member.geometry.influences_of(vertex as usize).map(|(joint, share)| scattered(joint) * share).sum();
        let morph = self.morphs.get(vertex as usize).copied().unwrap_or_default();
        let bend = self.bends.get(vertex as usize).copied().unwrap_or_default();
        let uv = member.uv(vertex).extend(0.0);
        [
            normal * self.normal_weight,
            uv * self.uv_weight,
            color * COLOR_WEIGHT,
            morph,
            skin * SKIN_WEIGHT,
            bend * BEND_WEIGHT,
        ]
        .map(|vector| if vector.is_finite() { vector.to_array() } else { [0.0; 3] })
    }
}

/// Zero when there are no UVs, and infinite when they have no area.
fn metres_per_uv(geometry: &Geometry) -> f32 {
    let Some(uvs) = geometry.uv_sets.first().filter(|uvs| !uvs.is_empty()) else { return 0.0 };
    let mut area = f64::MIN_POSITIVE;
    let mut uv_area = 0.0;
    for triangle in geometry.triangles() {
        let [a, b, c] = triangle.map(|vertex| Vec3::from(geometry.positions[vertex as usize]).as_dvec3());
        area += (b - a).cross(c - a).length();
        let [a, b, c] = triangle.map(|vertex| Vec2::from(uvs[vertex as usize]).as_dvec2());
        uv_area += (b - a).perp_dot(c - a).abs();
    }
    (area / uv_area).sqrt() as f32
}

/// For each vertex, how far it moves when every joint turns at random about the middle of its own vertices.
///
/// Weights that change evenly along a limb still bend it in a curve, which a long triangle would cut across.
fn bends(member: &Member<'_>, extent: f32) -> Vec<Vec3> {
    let geometry = member.geometry;
    let positions = || geometry.positions.iter().map(|&position| Vec3::from(position) / extent).enumerate();
    if member.mesh.joint_count() == 0 {
        return Vec::new();
    }
    let mut sums = vec![(Vec3::ZERO, 0.0_f32); member.mesh.joint_count()];
    for (vertex, position) in positions() {
        for (joint, share) in geometry.influences_of(vertex) {
            sums[joint].0 += position * share;
            sums[joint].1 += share;
        }
    }
    let middles: Vec<Vec3> = sums.into_iter().map(|(sum, shares)| sum / shares.max(f32::MIN_POSITIVE)).collect();
    let bend = |(vertex, position): (usize, Vec3)| {
        let influences = geometry.influences_of(vertex);
        influences.map(|(joint, share)| scattered(joint).cross(position - middles[joint]) * share).sum()
    };
    positions().map(bend).collect()
}

/// For each vertex, a random mix of what the targets add to it.
fn morph_summaries(geometry: &Geometry, extent: f32) -> Vec<Vec3> {
    let mut summaries = vec![Vec3::ZERO; if geometry.morph_targets.is_empty() { 0 } else { geometry.positions.len() }];
    for (index, target) in geometry.morph_targets.iter().enumerate() {
        let mut add =
            |entry: usize, change: Vec3| summaries[target.vertex(entry)] += change * scattered(index).signum();
        for (entry, &offset) in target.positions.iter().enumerate() {
            add(entry, Vec3::from(offset) / extent);
        }
        for (entry, &[red, green, blue, _]) in target.colors.iter().enumerate() {
            add(entry, Vec3::new(red, green, blue) * COLOR_WEIGHT);
        }
        for (entry, &[u, v]) in target.uv_sets.first().into_iter().flatten().enumerate() {
            add(entry, Vec3::new(u, v, 0.0));
        }
    }
    summaries
}

/// Points of the cube from -1 to 1, with those of nearby indices far apart: the R3 low-discrepancy sequence.
fn scattered(index: usize) -> Vec3 {
    /// The first three powers of the root of x⁴ + x³ = 1.
    const STEP: Vec3 = Vec3::new(0.819_172_5, 0.671_043_6, 0.549_700_5);
    /// Beyond this, a float would have too few bits left for the fraction.
    const PERIOD: usize = 4096;
    (STEP * (index % PERIOD) as f32).fract() * 2.0 - 1.0
}
