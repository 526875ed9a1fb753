//! Finds a time among the times of keys.

use std::sync::Arc;

/// A moment between two keys, or on one.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Between {
    pub from: usize,
    pub to: usize,
    pub fraction: f32,
}

impl Between {
    /// Finds `time` among at least one key. At a jump it takes the later key, and NaN takes the first.
    #[inline(always)]
    pub fn at(times: &[f32], time: f32) -> Self {
        Self::after_keys(keys_passed(times, time), times, time)
    }

    /// The limit as `time` is approached from below.
    pub fn just_before(times: &[f32], time: f32) -> Self {
        Self::after_keys(times.partition_point(|&key| key < time), times, time)
    }

    /// When `passed` keys lie before `time`.
    #[inline(always)]
    fn after_keys(passed: usize, times: &[f32], time: f32) -> Self {
        let from = passed.saturating_sub(1);
        let to = passed.min(times.len().saturating_sub(1));
        let fraction = if from == to { 0.0 } else { (time - times[from]) / (times[to] - times[from]) };
        Self { from, to, fraction }
    }
}

/// Out of line, and with a result that fits a register, so that it costs the usual case nothing.
#[inline(never)]
fn keys_passed(times: &[f32], time: f32) -> usize {
    times.partition_point(|&key| key <= time)
}

/// The whole number nearest to one from 0 to four million, and anything for others. A cast would pay for saturating.
#[inline(always)]
fn rounded(number: f32) -> u32 {
    /// Floats around this are whole numbers, and their bits count up with them.
    const WHOLE: f32 = 12_582_912.0;
    (number + WHOLE).to_bits().wrapping_sub(WHOLE.to_bits())
}

/// Keys that are very unevenly spaced get no more buckets than this many each, and are more often searched for.
const MOST_BUCKETS_A_KEY: usize = 4;

/// Times in order, with a table that nearly always finds one without a search.
///
/// Exporters put keys on frames, so buckets of one frame each lie between two keys, also after some were dropped.
#[derive(Debug, Clone, Default)]
pub(crate) struct Timeline {
    times: Arc<[f32]>,
    /// For equal stretches of time, the key before the middle of each.
    buckets: Arc<[u32]>,
    /// The middle of the first bucket, but for a hair that puts a time between two in the later.
    origin: f32,
    buckets_a_second: f32,
}

impl Timeline {
    pub fn new(times: &[f32]) -> Self {
        let &[start, .., end] = times else { return Self { times: times.into(), ..Self::default() } };

        // The shortest gap is taken for one frame.
        let gaps = times.windows(2).map(|pair| pair[1] - pair[0]).filter(|&gap| gap > 0.0);
        let shortest = gaps.fold(f32::MAX, f32::min);
        let frames = ((end - start) / shortest).round() as usize;
        // Gaps of two and three frames have no bucket in common but half of the shorter.
        let wanted = if frames == times.len() - 1 { frames } else { frames.saturating_mul(2) };
        let count = wanted.min(times.len() * MOST_BUCKETS_A_KEY);
        let buckets_a_second = count as f32 / (end - start);
        let key_before =
            |bucket: usize| Between::at(times, start + (bucket as f32 + 0.5) / buckets_a_second).from as u32;
        let origin = start + 0.4999 / buckets_a_second;
        Self { times: times.into(), buckets: (0..count).map(key_before).collect(), origin, buckets_a_second }
    }

    pub fn times(&self) -> &[f32] {
        &self.times
    }

    /// As [`Between::at`]. Without any key, it gives key zero.
    #[inline(always)]
    pub fn locate(&self, time: f32) -> Between {
        match self.by_bucket(time) {
            Some((key, [from, to])) => Between { from: key, to: key + 1, fraction: (time - from) / (to - from) },
            None => Between::at(&self.times, time),
        }
    }

    /// A guess at the key at or before `time`.
    #[inline(always)]
    pub fn likely_key(&self, time: f32) -> Option<usize> {
        let bucket = rounded((time - self.origin) * self.buckets_a_second);
        self.buckets.get(bucket as usize).map(|&key| key as usize)
    }

    /// A bucket is only a guess, so this checks it against the times of its key and the next.
    #[inline(always)]
    fn by_bucket(&self, time: f32) -> Option<(usize, [f32; 2])> {
        let key = self.likely_key(time)?;
        let &[from, to] = self.times.get(key..key + 2)? else { return None };
        (from <= time && time < to).then_some((key, [from, to]))
    }

    pub fn heap_bytes(&self) -> usize {
        size_of_val(&*self.times) + size_of_val(&*self.buckets)
    }
}
