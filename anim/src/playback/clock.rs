//! A clip's time, and the way it went in the last update.
//!
//! An update does not list what it passes. It leaves a [`Sweep`], which says where the clock set out, where it stopped
//! and how many ends it reached in between.

use std::ops::Range;

/// What a clip does at its ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
#[non_exhaustive]
pub enum LoopMode {
    /// Holds the last pose until it is stopped or faded out.
    Once,
    /// Starts again from the other end.
    #[default]
    Loop,
    /// Turns round, and so plays back and forth.
    PingPong,
}

/// How far a clock has got in its life.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Progress {
    /// No update has seen it, so it may yet start from either end.
    New,
    /// It was put at its time, where events have not fired.
    Positioned,
    Moving,
    /// It plays once, and has reached an end.
    Finished,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Clock {
    pub time: f32,
    pub paused: bool,
    pub(super) mode: LoopMode,
    pub(super) progress: Progress,
    /// On the way back of a ping-pong.
    pub(super) returning: bool,
}

/// Where a clock went in one update. Events and root motion are worked out from this when asked for, so a step may
/// be any size and needs no memory.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Sweep {
    pub from: f32,
    pub to: f32,
    /// How often it reached an end.
    pub arrivals: u32,
    pub mode: LoopMode,
    /// The way that it set out.
    pub forward: bool,
    pub moved: bool,
    pub(super) includes_start: bool,
}

/// A stretch of a [`Sweep`] without a wrap or a turn.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Leg {
    pub from: f32,
    pub to: f32,
    pub forward: bool,
    /// Whether something exactly at `from` is passed. What is at `to` always is.
    pub includes_start: bool,
    /// Whether it closes by reaching an end.
    pub arrives: bool,
}

impl Clock {
    pub fn new(mode: LoopMode) -> Self {
        Self { time: 0.0, paused: false, mode, progress: Progress::New, returning: false }
    }

    pub fn mode(&self) -> LoopMode {
        self.mode
    }

    pub fn set_mode(&mut self, mode: LoopMode) {
        if mode != self.mode {
            let progress = if self.is_finished() { Progress::Moving } else { self.progress };
            *self = Self { mode, progress, returning: false, ..*self };
        }
    }

    pub fn is_finished(&self) -> bool {
        self.progress == Progress::Finished
    }

    /// Whether it has moved since it was started or put at its time.
    pub fn is_under_way(&self) -> bool {
        matches!(self.progress, Progress::Moving | Progress::Finished)
    }

    pub fn seek(&mut self, time: f32) {
        self.time = time;
        self.progress = Progress::Positioned;
    }

    /// As [`seek`](Self::seek), to a time whose events another clip has fired.
    pub fn join(&mut self, time: f32) {
        self.time = time;
        self.progress = Progress::Moving;
    }

    /// Puts a clock that no update has seen at the end that it starts from.
    #[inline]
    pub fn choose_start(&mut self, speed: f32, end: f32) {
        if self.progress == Progress::New {
            self.seek(if speed < 0.0 { end } else { 0.0 });
        }
    }

    #[inline]
    pub fn heads_forward(&self, speed: f32) -> bool {
        (speed >= 0.0) != self.returning
    }

    /// Its time after running for `seconds` at `speed`, were it to stop at either end.
    pub fn time_ahead(&self, seconds: f32, speed: f32, end: f32) -> f32 {
        let mut placed = *self;
        placed.choose_start(speed, end);
        let distance = if self.paused { 0.0 } else { seconds * speed.abs().min(f32::MAX) };
        (placed.time + if self.heads_forward(speed) { distance } else { -distance }).clamp(0.0, end)
    }

    /// [`advance`](Self::advance) for a clock that is going forward, and stops short of `end`. Any other stays as it is.
    #[inline(always)]
    pub fn coast(&mut self, seconds: f32, speed: f32, end: f32) -> Option<Sweep> {
        let from = self.time;
        let distance = seconds * speed;
        let is_coasting = self.progress == Progress::Moving && !self.paused && !self.returning;
        if !(is_coasting && distance > 0.0 && from + distance < end) {
            return None;
        }
        self.time = from + distance;
        Some(Sweep { from, to: self.time, mode: self.mode, forward: true, moved: true, ..Sweep::default() })
    }

    /// Runs for `seconds` at `speed`, turning at `start` and `end`. Most steps do not need to know the start.
    #[inline(always)]
    pub fn advance(&mut self, seconds: f32, speed: f32, start: impl Fn() -> f32, end: f32) -> Sweep {
        self.choose_start(speed, end);
        let distance = seconds * speed.abs();
        // An overflowing speed times no time at all is NaN.
        if self.paused || distance == 0.0 || distance.is_nan() {
            return Sweep::default();
        }
        let forward = self.heads_forward(speed);
        let includes_start = self.progress == Progress::Positioned;
        let end_ahead = if forward { end } else { start() };
        // A clip plays forward into its loop range, but going back before that it would never meet an end.
        let from = if forward { self.time } else { self.time.max(end_ahead) };

        let room = (end_ahead - from).abs();
        let mut arrivals = 0;
        if distance < room {
            let reached = if forward { from + distance } else { from - distance };
            self.time = if forward && reached > end { end } else { reached };
            self.progress = Progress::Moving;
        } else {
            arrivals = self.pass_end(forward, f64::from(distance.min(f32::MAX)) - f64::from(room), start()..end);
        }
        Sweep { from, to: self.time, arrivals, mode: self.mode, forward, moved: true, includes_start }
    }

    /// Goes `beyond` the end ahead, and returns how many ends that reaches.
    #[inline(never)]
    fn pass_end(&mut self, forward: bool, beyond: f64, span: Range<f32>) -> u32 {
        if self.mode == LoopMode::Once {
            let end = end_ahead(forward, &span);
            let was_there = self.is_finished() && self.time == end;
            self.time = end;
            self.progress = Progress::Finished;
            return u32::from(!was_there);
        }
        self.progress = Progress::Moving;
        let length = f64::from(span.end - span.start);
        if length == 0.0 {
            return 0;
        }

        // Whole lengths only count as arrivals, and an odd number of those leaves a ping-pong going the other way.
        let left = beyond % length;
        let arrivals = ((beyond - left) / length).round() + 1.0;
        let turned = self.mode == LoopMode::PingPong && arrivals % 2.0 == 1.0;
        self.returning ^= turned;
        self.time = if forward != turned { (span.start + left as f32).min(span.end) } else { span.end - left as f32 };
        arrivals as u32
    }
}

fn end_ahead(forward: bool, span: &Range<f32>) -> f32 {
    if forward { span.end } else { span.start }
}

impl Sweep {
    /// Its stretches in order, for a clock that turns at the ends of `span`.
    pub fn legs(self, span: Range<f32>) -> impl Iterator<Item = Leg> {
        let last = if self.mode == LoopMode::Once { 0 } else { self.arrivals };
        (0..=last).filter(move |_| self.moved).map(move |index| {
            let forward = self.forward != (self.mode == LoopMode::PingPong && index % 2 == 1);
            Leg {
                from: if index == 0 { self.from } else { end_ahead(!forward, &span) },
                to: if index == last { self.to } else { end_ahead(forward, &span) },
                forward,
                includes_start: if index == 0 { self.includes_start } else { self.mode == LoopMode::Loop },
                arrives: index < self.arrivals,
            }
        })
    }
}

impl Leg {
    pub fn passes(&self, time: f32) -> bool {
        let is_past_start = if self.forward { time > self.from } else { time < self.from };
        let is_reached = if self.forward { time <= self.to } else { time >= self.to };
        is_reached && (is_past_start || self.includes_start && time == self.from)
    }
}
