//! The connected pieces of a surface, and which of them are too small to see.

use glam::Vec3;

use super::clusters::Cluster;
use super::surface::Surface;
use crate::Aabb;

/// The most of a model's area that may vanish. Leaves and bricks are each too small to see, and together are not.
const MOST_VANISHED_AREA: f64 = 0.02;
/// Keeps rounding from taking some of many equal pieces.
const JUST_UNDER: f32 = 0.999;

#[derive(Clone, Copy)]
pub(super) struct Piece {
    /// The diagonal of its box.
    pub size: f32,
    area: f32,
}

pub(super) struct Pieces {
    pub all: Vec<Piece>,
    /// By point, its piece's index in `all`.
    pub of_point: Vec<usize>,
}

impl Pieces {
    pub fn new(surface: &Surface<'_>) -> Self {
        // Join the points at one position, and then those of each triangle.
        let mut leaders: Vec<u32> = surface.points.iter().map(|point| point.first_here).collect();
        for &[a, b, c] in surface.indices.as_chunks().0 {
            for other in [b, c] {
                let [first, second] = [a, other].map(|point| leader(&mut leaders, point));
                leaders[first.max(second) as usize] = first.min(second);
            }
        }

        // A leader is the lowest point of its piece, so it is met first.
        let mut boxes: Vec<Aabb> = Vec::new();
        let mut of_point = Vec::with_capacity(leaders.len());
        for (point, &position) in (0..).zip(&surface.positions) {
            let piece = of_point.get(leader(&mut leaders, point) as usize).copied().unwrap_or(boxes.len());
            boxes.resize(boxes.len().max(piece + 1), Aabb::EMPTY);
            boxes[piece] = boxes[piece].including(Vec3::from(position));
            of_point.push(piece);
        }

        // A morph may grow what is hidden inside the model at rest.
        let is_morphed = surface.members.iter().any(|member| !member.geometry.morph_targets.is_empty());
        let size = |bounds: &Aabb| if is_morphed { f32::INFINITY } else { bounds.size().length() };
        let mut all: Vec<Piece> = boxes.iter().map(|bounds| Piece { size: size(bounds), area: 0.0 }).collect();
        for &triangle in surface.indices.as_chunks::<3>().0 {
            all[of_point[triangle[0] as usize]].area += surface.cross(triangle).length() / 2.0;
        }
        Self { all, of_point }
    }
}

/// Follows `leaders` to the point that leads itself, and halves the way for the next time.
fn leader(leaders: &mut [u32], mut point: u32) -> u32 {
    while leaders[point as usize] != point {
        leaders[point as usize] = leaders[leaders[point as usize] as usize];
        point = leaders[point as usize];
    }
    point
}

/// The size, in the model's units, below which all pieces together are little enough to do without.
pub(super) struct Vanishing(f32);

impl Vanishing {
    pub fn new<'a>(clusters: impl Iterator<Item = (&'a Cluster<'a>, &'a Pieces)>) -> Self {
        let mut pieces: Vec<(f32, f64)> = Vec::new();
        for (cluster, own) in clusters {
            let area_scale = f64::from(cluster.stretch).powi(2) * cluster.uses;
            pieces
                .extend(own.all.iter().map(|piece| (piece.size * cluster.stretch, f64::from(piece.area) * area_scale)));
        }
        pieces.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut allowance = MOST_VANISHED_AREA * pieces.iter().map(|&(_, area)| area).sum::<f64>();
        for (size, area) in pieces {
            allowance -= area;
            if allowance < 0.0 {
                return Self(size * JUST_UNDER);
            }
        }
        Self(0.0)
    }

    /// The size of the smallest piece that stays at a level with this `error`.
    pub fn smallest_piece(&self, error: f32) -> f32 {
        self.0.min(error)
    }
}
