//! How far a root has turned about the vertical.
//!
//! That is the twist of a swing-twist split, which spins round as a body nears upside down. So each stretch in which the
//! body tips that far is bridged, from when it was last nearly upright to when it is so again.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3};

use crate::same_bits::{self, Rotation};

/// How far each of `turns` has gone about `up`, running on past a whole turn.
pub(super) fn headings(times: &[f32], turns: &[Quat], up: Vec3) -> Vec<f32> {
    /// The cosines of tilts of 30 and of 120 degrees.
    const NEARLY_UPRIGHT: f32 = 0.866;
    const OVERTURNED: f32 = -0.5;

    // Distrust each stretch away from upright in which the body tips over.
    let uprightness: Vec<f32> = turns.iter().map(|&turn| turn.turn(up).dot(up)).collect();
    let mut is_trusted = vec![true; turns.len()];
    let mut start = 0;
    for stretch in uprightness.chunk_by(|&a, &b| (a < NEARLY_UPRIGHT) == (b < NEARLY_UPRIGHT)) {
        if stretch.iter().any(|&cosine| cosine < OVERTURNED) {
            is_trusted[start..start + stretch.len()].fill(false);
        }
        start += stretch.len();
    }

    // Go from one trusted row to the next the short way round, and spread that change over the rows in between.
    let mut headings = vec![0.0; turns.len()];
    let mut last_trusted = 0;
    for (row, turn) in turns.iter().enumerate() {
        let before = headings[last_trusted];
        headings[row] = before;
        if is_trusted[row] {
            let twist = 2.0 * same_bits::atan2(turn.xyz().dot(up), turn.w);
            let change = twist - before - TAU * ((twist - before + PI) / TAU).floor();
            for bridged in last_trusted + 1..row {
                let elapsed = (times[bridged] - times[last_trusted]) / (times[row] - times[last_trusted]);
                // Unlike a clamp, `min` turns the NaN of a jump into a number.
                headings[bridged] += change * elapsed.min(1.0);
            }
            headings[row] += change;
            last_trusted = row;
        }
    }
    headings
}
