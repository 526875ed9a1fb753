//! The moments at which a clip has to be sampled, for straight lines between them to follow it.

use rigwork_scene::{Clip, Interpolation};

const KEYS_A_SECOND: f32 = 30.0;
const SPLINE_KEYS_A_SECOND: f32 = 60.0;
/// Keeps the number of keys in step with the file's, however long a gap is.
const MOST_PIECES_A_GAP: f32 = 32.0;

/// Rising, from zero to the clip's end.
pub(super) fn of(clip: &Clip) -> Vec<f32> {
    // Every key's time, and the moment before each jump.
    let mut keys = vec![0.0];
    for channel in &clip.channels {
        let jumps = |pair: &&[f32]| channel.interpolation == Interpolation::Step || pair[0] == pair[1];
        let before_jumps = channel.times.windows(2).filter(jumps).map(|pair| pair[1].next_down());
        keys.extend(channel.times.iter().copied().chain(before_jumps).filter(|&time| time > 0.0));
    }
    keys.sort_by(f32::total_cmp);
    keys.dedup();

    // Cut long gaps into pieces, since what is straight for the source's joints is not so for the target's.
    let has_spline = clip.channels.iter().any(|channel| channel.interpolation == Interpolation::CubicSpline);
    let rate = if has_spline { SPLINE_KEYS_A_SECOND } else { KEYS_A_SECOND };
    let pieces = keys.windows(2).flat_map(|pair| {
        let start = pair[0];
        let gap = pair[1] - pair[0];
        let count = (gap * rate).round().clamp(1.0, MOST_PIECES_A_GAP);
        (0..count as u32).map(move |piece| start + gap * (piece as f32 / count))
    });
    pieces.chain(keys.last().copied()).collect()
}
