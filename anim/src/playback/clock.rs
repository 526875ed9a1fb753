//! A clip's time, and the way it went in the last update.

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

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Stage {
    /// No update has seen it, so it may yet start from either end.
    New,
    /// It was put at its time, where events have not fired.
    Placed,
    Moving,
    /// It plays once, and has reached an end.
    Finished,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Clock {
    pub time: f32,
    pub paused: bool,
    mode: LoopMode,
    stage: Stage,
    /// On the way back of a ping-pong.
    returning: bool,
}

/// Where a clock went in one update. Events and root motion are worked out from this when asked for, so a step may
/// be any size and needs no memory.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Travel {
    pub from: f32,
    pub to: f32,
    /// How often it reached an end.
    pub arrivals: u32,
    pub mode: LoopMode,
    /// The way that it set out.
    pub forward: bool,
    pub moved: bool,
    includes_start: bool,
}

/// A stretch of a [`Travel`] without a wrap or a turn.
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
        Self { time: 0.0, paused: false, mode, stage: Stage::New, returning: false }
    }

    pub fn mode(&self) -> LoopMode {
        self.mode
    }

    pub fn set_mode(&mut self, mode: LoopMode) {
        if mode != self.mode {
            let stage = if self.is_finished() { Stage::Moving } else { self.stage };
            *self = Self { mode, stage, returning: false, ..*self };
        }
    }

    pub fn is_finished(&self) -> bool {
        self.stage == Stage::Finished
    }

    /// Whether it has moved since it was started or put at its time.
    pub fn is_under_way(&self) -> bool {
        matches!(self.stage, Stage::Moving | Stage::Finished)
    }

    pub fn seek(&mut self, time: f32) {
        (self.time, self.stage) = (time, Stage::Placed);
    }

    /// Runs for `seconds` at `speed` through a clip that is `length` long.
    #[inline]
    pub fn advance(&mut self, seconds: f32, speed: f32, length: f32) -> Travel {
        if self.stage == Stage::New {
            self.seek(if speed < 0.0 { length } else { 0.0 });
        }
        let distance = seconds * speed.abs();
        // An overflowing speed times no time at all is NaN.
        if self.paused || distance == 0.0 || distance.is_nan() {
            return Travel::default();
        }
        let (from, forward) = (self.time, (speed > 0.0) != self.returning);
        let includes_start = self.stage == Stage::Placed;
        let room = if forward { length - from } else { from };
        let mut arrivals = 0;
        if distance < room {
            self.time = if forward { (from + distance).min(length) } else { from - distance };
            self.stage = Stage::Moving;
        } else {
            arrivals = self.pass_end(forward, f64::from(distance.min(f32::MAX)) - f64::from(room), length);
        }
        Travel { from, to: self.time, arrivals, mode: self.mode, forward, moved: true, includes_start }
    }

    /// Goes `beyond` the end ahead, and returns how many ends that reaches.
    fn pass_end(&mut self, forward: bool, beyond: f64, length: f32) -> u32 {
        if self.mode == LoopMode::Once {
            let end = end_ahead(forward, length);
            let was_there = self.is_finished() && self.time == end;
            (self.time, self.stage) = (end, Stage::Finished);
            return u32::from(!was_there);
        }
        self.stage = Stage::Moving;
        if length == 0.0 {
            return 0;
        }
        let left = beyond % f64::from(length);
        let arrivals = ((beyond - left) / f64::from(length)).round() + 1.0;
        let turned = self.mode == LoopMode::PingPong && arrivals % 2.0 == 1.0;
        self.returning ^= turned;
        self.time = if forward != turned { left as f32 } else { length - left as f32 };
        arrivals as u32
    }
}

fn end_ahead(forward: bool, length: f32) -> f32 {
    if forward { length } else { 0.0 }
}

impl Travel {
    /// Its stretches in order, through a clip that is `length` long.
    pub fn legs(self, length: f32) -> impl Iterator<Item = Leg> {
        let last = if self.mode == LoopMode::Once { 0 } else { self.arrivals };
        (0..=last).filter(move |_| self.moved).map(move |index| {
            let forward = self.forward != (self.mode == LoopMode::PingPong && index % 2 == 1);
            Leg {
                from: if index == 0 { self.from } else { end_ahead(!forward, length) },
                to: if index == last { self.to } else { end_ahead(forward, length) },
                forward,
                includes_start: if index == 0 { self.includes_start } else { self.mode == LoopMode::Loop },
                arrives: index < self.arrivals,
            }
        })
    }
}
