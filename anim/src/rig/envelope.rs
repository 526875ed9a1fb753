//! The range of values that a channel takes.

use rigwork_scene::{Channel, Interpolation};

/// The least and the greatest value of each component, at any time.
pub(super) struct Envelope {
    pub low: Vec<f32>,
    pub high: Vec<f32>,
}

impl Envelope {
    pub fn of(channel: &Channel) -> Self {
        let width = channel.width();
        let mut envelope = Self { low: vec![f32::INFINITY; width], high: vec![f32::NEG_INFINITY; width] };
        let element = |index: usize| channel.values[index * width..][..width].iter().copied();
        for (key, &time) in channel.times.iter().enumerate() {
            if channel.interpolation != Interpolation::CubicSpline {
                envelope.include(element(key));
                continue;
            }
            // A spline overshoots its keys, but stays among the control points of its Bézier form.
            envelope.include(element(key * 3 + 1));
            for (tangent, neighbour) in [(key * 3, key.wrapping_sub(1)), (key * 3 + 2, key + 1)] {
                let third = channel.times.get(neighbour).map_or(0.0, |other| (other - time) / 3.0);
                envelope.include(element(key * 3 + 1).zip(element(tangent)).map(|(at, slope)| at + slope * third));
            }
        }
        envelope
    }

    fn include(&mut self, value: impl Iterator<Item = f32>) {
        for ((low, high), component) in self.low.iter_mut().zip(&mut self.high).zip(value) {
            (*low, *high) = (low.min(component), high.max(component));
        }
    }

    /// A distance from `point` that no value exceeds.
    pub fn distance_from(&self, point: &[f32]) -> f32 {
        let sides = self.low.iter().zip(&self.high).zip(point);
        sides.map(|((low, high), at)| (at - low).max(high - at)).map(|side| side * side).sum::<f32>().sqrt()
    }

    /// The furthest that any one component gets from that of `point`.
    pub fn furthest_component(&self, point: &[f32]) -> f32 {
        let sides = self.low.iter().zip(&self.high).zip(point);
        sides.map(|((low, high), at)| (at - low).max(high - at)).fold(0.0, f32::max)
    }

    /// Whether a component can have another sign than it has in `reference`.
    pub fn changes_sign_from(&self, reference: &[f32]) -> bool {
        let mut sides = self.low.iter().zip(&self.high).zip(reference);
        sides.any(|((&low, &high), &at)| low < 0.0 && at >= 0.0 || high > 0.0 && at <= 0.0)
    }
}
