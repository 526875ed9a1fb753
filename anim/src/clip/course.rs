//! A root's travel as stretches at steady velocities, which give that of a short step with one look-up.

use glam::{Vec3, Vec3A, Vec4};

use super::timeline::Timeline;

#[derive(Debug, Clone, Default)]
pub(super) struct Course {
    timeline: Timeline,
    /// For each time, the velocity in model space from then on, and that time. One more never starts.
    stretches: Box<[Vec4]>,
}

impl Course {
    /// Through `points`, one at each time. It stands still after the last. A course that jumps knows no step.
    pub fn new(timeline: &Timeline, points: &[Vec4]) -> Self {
        let stretch = |(&[start, end], &[from, to]): (&[f32; 2], &[Vec4; 2])| {
            Some(((to - from).truncate() / (end - start)).extend(start)).filter(|stretch| stretch.is_finite())
        };
        let times = timeline.times();
        let still = times.last().into_iter().chain(&[f32::MAX]).map(|&start| Some(Vec3::ZERO.extend(start)));
        let stretches: Option<_> =
            times.array_windows().zip(points.array_windows()).map(stretch).chain(still).collect();
        Self { timeline: timeline.clone(), stretches: stretches.unwrap_or_default() }
    }

    /// The travel in a step that goes forward and past one key at most, as most do.
    #[inline(always)]
    pub fn short_travel(&self, from: f32, to: f32) -> Option<Vec3A> {
        let key = self.timeline.likely_key(from)?;
        let [stretch, next, last] = self.stretches.get(key..key + 3)? else { return None };
        if !(stretch.w <= from && from <= to && from <= next.w && to <= last.w) {
            return None;
        }
        let passing = if to < next.w { to } else { next.w };
        Some(Vec3A::from_vec4(*stretch * (passing - from) + *next * (to - passing)))
    }
}
