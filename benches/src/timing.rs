//! Times the sides of a case in alternation, so that a busy machine slows them alike.

use std::time::Duration;

use crate::Case;
use crate::host::Instant;

const BUDGET: Duration = Duration::from_millis(800);
const FEWEST_ROUNDS: usize = 3;

/// The fastest run of each side: ours first, then the peers.
///
/// Noise only ever adds time, so the minimum is the steadiest estimate.
pub fn fastest_runs(case: &mut Case) -> Vec<Duration> {
    let mut fastest = vec![Duration::MAX; 1 + case.peers.len()];
    let started = Instant::now();
    let mut rounds = 0;
    while rounds < FEWEST_ROUNDS || started.elapsed() < BUDGET {
        for (side, best) in std::iter::once(&mut case.ours).chain(&mut case.peers).zip(&mut fastest) {
            let before = Instant::now();
            (side.run)();
            *best = before.elapsed().min(*best);
        }
        rounds += 1;
    }
    fastest
}
