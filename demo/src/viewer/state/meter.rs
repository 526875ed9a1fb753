//! The counts and times of recent frames, steadied so that they can be read.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use rigwork_vulkan::Stats;

use crate::output::FrameTimes;

const READING_TIME: Duration = Duration::from_millis(400);

#[derive(Default)]
pub struct Meter {
    /// Of the last frame.
    pub stats: Stats,
    /// What the animators' clocks, or the script, took in the last frame.
    pub advance: Duration,
    /// Of a recent frame.
    pub times: Option<FrameTimes>,
    /// `None` while frames are drawn only as they are needed.
    pub frames_per_second: Option<f32>,
    /// The seconds between recent frames that followed each other at once, oldest first.
    pub intervals: VecDeque<f32>,
    /// When the figures were last renewed, and the frames since.
    reading: Option<(Instant, u32)>,
    is_behind: bool,
}

impl Meter {
    pub const KEPT_FRAMES: usize = 90;

    /// `interval` is the time since the frame before, unless the viewer was at rest in between.
    pub fn record(&mut self, stats: &Stats, advance: Duration, interval: Option<Duration>) {
        self.is_behind = true;
        self.stats.clone_from(stats);
        self.advance = advance;
        self.intervals.extend(interval.map(|interval| interval.as_secs_f32()));
        self.intervals.drain(..self.intervals.len().saturating_sub(Self::KEPT_FRAMES));

        // The figures are renewed at the first frame after a rest, and then once for each reading time.
        let reading = self.reading.filter(|_| interval.is_some()).map(|(start, frames)| (start, frames + 1));
        self.reading = reading;
        if reading.is_none_or(|(start, _)| start.elapsed() >= READING_TIME) {
            let rate = reading.map(|(start, frames)| frames as f32 / start.elapsed().as_secs_f32());
            self.frames_per_second = rate;
            self.times = Some(FrameTimes::new(stats, advance));
            self.reading = Some((Instant::now(), 0));
        }
    }

    /// The picture stands still, and `stats` are final for it.
    pub fn rest(&mut self, stats: &Stats) {
        self.is_behind = self.reading.take().is_some();
        self.frames_per_second = None;
        self.times = Some(FrameTimes::new(stats, self.advance));
    }

    /// A frame shows the figures of the one before, so one that changes them needs another after it.
    pub fn is_behind(&self) -> bool {
        self.is_behind
    }
}
