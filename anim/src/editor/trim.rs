//! Cuts a channel at two times without changing its curve in between.

use std::ops::Range;

use glam::Vec4;
use rigwork_scene::{Channel, ChannelTarget, Interpolation, Property};

use crate::clip::{Between, slerp};

/// The keys inside `range`, with a new one at each end. `channel` must have a value.
pub(super) fn channel(channel: &Channel, range: Range<f32>) -> Channel {
    let key_len = channel.values.len() / channel.times.len();
    let mut times = vec![0.0];
    let mut values = key_at(channel, Between::at(&channel.times, range.start));
    for (&time, key) in channel.times.iter().zip(channel.values.chunks_exact(key_len)) {
        if range.start < time && time < range.end {
            times.push(time - range.start);
            values.extend(key);
        }
    }
    if range.end > range.start {
        times.push(range.end - range.start);
        values.extend(key_at(channel, Between::just_before(&channel.times, range.end)));
    }

    // A spline stands still before its first key and after its last, whatever their outer tangents say.
    if channel.interpolation == Interpolation::CubicSpline && times.len() > 2 {
        let width = channel.width();
        let last = values.len() - 3 * channel.width();
        if range.start < channel.times[0] {
            values[3 * width..][..width].fill(0.0);
        }
        if range.end > channel.times[channel.times.len() - 1] {
            values[last - width..last].fill(0.0);
        }
    }
    super::with_keys(channel, channel.interpolation, times, values)
}

/// A key that lies on the curve.
fn key_at(channel: &Channel, Between { from, to, fraction }: Between) -> Vec<f32> {
    let width = channel.width();
    let group = |index: usize| &channel.values[index * width..][..width];
    match channel.interpolation {
        Interpolation::Step => group(from).to_vec(),
        Interpolation::Linear if is_rotation(channel) && width == 4 => {
            let [start, end] = [from, to].map(|key| slerp::unit(Vec4::from_slice(group(key))));
            slerp::slerp(start, end, fraction).to_array().into()
        }
        Interpolation::Linear => group(from).iter().zip(group(to)).map(|(a, b)| a + (b - a) * fraction).collect(),
        Interpolation::CubicSpline => {
            let seconds = channel.times[to] - channel.times[from];
            let mut key = vec![0.0; 3 * width];
            for axis in 0..width {
                // The Hermite segment as a polynomial in the fraction.
                let [start, leaving, arriving, end] =
                    [from * 3 + 1, from * 3 + 2, to * 3, to * 3 + 1].map(|index| group(index)[axis]);
                let linear = leaving * seconds;
                let cubic = linear + arriving * seconds - 2.0 * (end - start);
                let square = end - start - linear - cubic;

                // Both tangents of the new key are the curve's slope there, per second.
                let slope = linear + fraction * (2.0 * square + fraction * 3.0 * cubic);
                key[axis] = if seconds > 0.0 { slope / seconds } else { 0.0 };
                key[width + axis] = start + fraction * (linear + fraction * (square + fraction * cubic));
                key[2 * width + axis] = key[axis];
            }
            key
        }
    }
}

fn is_rotation(channel: &Channel) -> bool {
    matches!(channel.target, ChannelTarget::Node { property: Property::Rotation, .. })
}
