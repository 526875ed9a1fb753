//! A channel's keys, mended where glTF is stricter than a model.

use crate::math::unit_rotation;
use crate::{Channel, Interpolation};

pub(super) struct Keys {
    pub interpolation: Interpolation,
    /// From zero up, and strictly rising.
    pub times: Vec<f32>,
    pub values: Vec<f32>,
    pub width: usize,
}

impl Keys {
    /// The keys of `channel`, with each value cut to `width` numbers or filled up from `defaults`.
    pub fn new(channel: &Channel, width: usize, defaults: &[f32]) -> Self {
        let fit = |value: &[f32]| -> Vec<f32> {
            (0..width).map(|at| value.get(at).or(defaults.get(at)).copied().unwrap_or(0.0)).collect()
        };
        let given = channel.width();
        let values =
            if given == width { channel.values.to_vec() } else { channel.values.chunks(given).flat_map(fit).collect() };
        let mut keys = Self { interpolation: channel.interpolation, times: channel.times.to_vec(), values, width };

        // A number that was filled in stays still, so its two tangents are zero.
        if keys.is_cubic() && given < width {
            for key in keys.values.chunks_mut(3 * width) {
                key[given..width].fill(0.0);
                key[2 * width + given..].fill(0.0);
            }
        }
        keys.start_at_zero();
        keys.separate_times();

        // A spline needs two keys.
        if keys.is_cubic() && keys.times.len() == 1 {
            keys.interpolation = Interpolation::Step;
            keys.values = keys.values[width..2 * width].to_vec();
        }
        keys
    }

    fn is_cubic(&self) -> bool {
        self.interpolation == Interpolation::CubicSpline
    }

    pub fn normalize_rotations(&mut self) {
        // A cubic key's tangents are not rotations.
        let (first, step) = self.interpolation.first_value_and_step();
        for rotation in self.values.as_chunks_mut::<4>().0.iter_mut().skip(first).step_by(step) {
            *rotation = unit_rotation(*rotation).to_array();
        }
    }

    /// A clip never plays before zero, so one key at zero replaces all those before it.
    fn start_at_zero(&mut self) {
        let stride = self.values.len() / self.times.len();
        let unplayed = self.times.partition_point(|&time| time <= 0.0).saturating_sub(1);
        self.times.drain(..unplayed);
        self.values.drain(..unplayed * stride);

        // The key that moves to zero takes the value that the line had there.
        if let [before @ ..0.0, after, ..] = self.times[..]
            && self.interpolation != Interpolation::Step
        {
            let share = -before / (after - before);
            for at in 0..stride {
                self.values[at] += (self.values[stride + at] - self.values[at]) * share;
            }
        }
        if self.times[0] <= 0.0 {
            self.times[0] = 0.0;
        }
    }

    /// Keys at one time are a jump. The later one keeps the time where it can, and the earlier steps back a hair.
    fn separate_times(&mut self) {
        for later in (1..self.times.len()).rev() {
            self.times[later - 1] = self.times[later - 1].min(self.times[later].next_down()).max(0.0);
        }

        // At zero there is no room to step back, so the later ones step forward.
        for later in 1..self.times.len() {
            self.times[later] = self.times[later].max(self.times[later - 1].next_up());
        }
    }
}
