//! A number on its way to another.

/// Moves to its target in a straight line.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub(crate) struct Fade {
    pub value: f32,
    pub target: f32,
    pub seconds_left: f32,
}

impl Fade {
    pub fn at(value: f32) -> Self {
        Self { value, target: value, seconds_left: 0.0 }
    }

    /// Heads for `target` from where it is. Asking again for the same target never puts off the arrival, so a game may
    /// ask on every frame.
    pub fn go_to(&mut self, target: f32, seconds: f32) {
        self.seconds_left = if target == self.target { self.seconds_left.min(seconds) } else { seconds };
        self.target = target;
        if self.seconds_left == 0.0 {
            self.value = target;
        }
    }

    /// Whether it has arrived, and advancing would change none of its bits.
    #[inline(always)]
    pub fn is_settled(&self) -> bool {
        self.seconds_left.to_bits() == 0 && self.value.to_bits() == self.target.to_bits()
    }

    #[inline]
    pub fn advance(&mut self, seconds: f32) {
        if seconds >= self.seconds_left {
            *self = Self::at(self.target);
        } else {
            self.value += (self.target - self.value) * (seconds / self.seconds_left);
            self.seconds_left -= seconds;
        }
    }
}
