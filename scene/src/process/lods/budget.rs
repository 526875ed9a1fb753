//! Shares a level's triangles out among the clusters, so that each strays as far from its original as any other.
//!
//! Halving every mesh alike would ruin a helmet of 200 triangles to spare a face of 2,000 that could lose far more.

use super::clusters::Cluster;
use super::simplify::Simplifier;
use crate::Result;

/// Halvings of the range of errors, in which the one that meets the budget is looked for.
const SEARCH_STEPS: usize = 48;
/// Each halving counts as at least this share of the model's size, so that flat meshes too are simplified by degrees.
const LEAST_STEP: f32 = 1e-6;

/// How a cluster's error grows as its triangles get fewer.
pub(super) struct ErrorCurve {
    /// Errors in the model's units, rising from zero, each with its number of triangles.
    samples: Vec<(f64, f64)>,
    uses: f64,
}

impl ErrorCurve {
    /// Simplifies to a half, a quarter and so on, until the error is past `largest_error` or nothing more can go.
    pub fn measure(simplifier: &Simplifier<'_>, cluster: &Cluster<'_>, largest_error: f32) -> Result<Self> {
        let mut triangles = simplifier.triangle_count();
        let mut error = 0.0;
        let mut samples = vec![(0.0, triangles as f64)];
        while triangles > 1 && error <= largest_error {
            let simplified = simplifier.simplify(triangles / 2, cluster.model_size)?;
            let count = simplified.indices.len() / 3;
            if count == 0 || count >= triangles {
                break;
            }
            error = (simplified.error * cluster.stretch).max(error + LEAST_STEP * cluster.model_size * cluster.stretch);
            samples.push((f64::from(error), count as f64));
            if count > triangles / 2 {
                break;
            }
            triangles = count;
        }
        Ok(Self { samples, uses: cluster.uses })
    }

    fn triangles_at(&self, error: f64) -> f64 {
        let next = self.samples.partition_point(|&(sampled, _)| sampled <= error);
        let (low_error, many) = self.samples[next.saturating_sub(1)];
        let Some(&(high_error, few)) = self.samples.get(next) else { return many };
        // On a smooth surface the error grows as one over the number of triangles.
        let share = (error - low_error) / (high_error - low_error);
        (many.recip() + (few.recip() - many.recip()) * share).recip()
    }
}

/// The triangles of each cluster, such that the model draws `ratio` of the `latest`, or more if `max_error` demands it. A
/// cluster that would keep more than the `worthwhile` share of its triangles keeps them all.
pub(super) fn share_out(
    curves: &[ErrorCurve],
    latest: &[usize],
    ratio: f32,
    worthwhile: f32,
    max_error: f32,
) -> Vec<usize> {
    let counts_at = |error: f64| {
        curves.iter().zip(latest).map(move |(curve, &latest)| {
            let count = curve.triangles_at(error) as usize;
            if count as f32 <= latest as f32 * worthwhile { count } else { latest }
        })
    };
    let drawn = |(count, curve): (usize, &ErrorCurve)| count as f64 * curve.uses;
    let budget = latest.iter().copied().zip(curves).map(drawn).sum::<f64>() * f64::from(ratio);
    let mut range = 0.0..f64::from(max_error);
    for _ in 0..SEARCH_STEPS {
        let middle = range.start.midpoint(range.end);
        if counts_at(middle).zip(curves).map(drawn).sum::<f64>() > budget {
            range.start = middle;
        } else {
            range.end = middle;
        }
    }
    counts_at(range.end).collect()
}
