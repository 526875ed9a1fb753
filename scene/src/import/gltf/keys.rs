//! Mends a channel whose keys are not all finite. A solver that failed on one frame should not cost the whole model.

use crate::asset::all_finite;
use crate::{Channel, Interpolation};

/// Leaves out each key whose time or value is not finite, and flattens such a tangent. `None` if no key is left.
pub(super) fn finite_keys(channel: Channel) -> Option<Channel> {
    let width = channel.width();
    let is_cubic = channel.interpolation == Interpolation::CubicSpline;
    // A cubic key is an in-tangent, the value and an out-tangent.
    let value = if is_cubic { width..2 * width } else { 0..width };
    let key_length = if is_cubic { 3 * width } else { width };

    let mut times = Vec::new();
    let mut values = Vec::new();
    for (&time, key) in channel.times.iter().zip(channel.values.chunks_exact(key_length)) {
        if time.is_finite() && all_finite(&key[value.clone()]) {
            times.push(time);
            values.extend(key.iter().map(|&number| if number.is_finite() { number } else { 0.0 }));
        }
    }

    // The last good value is held to the channel's end, so that the clip keeps its length.
    let end = channel.times.iter().copied().rfind(|time| time.is_finite())?;
    if *times.last()? < end {
        let last_key = values.len() - key_length;
        values[last_key + value.end..].fill(0.0);
        values.extend_from_within(last_key..);
        values[last_key + key_length..][..value.start].fill(0.0);
        times.push(end);
    }
    Some(Channel { times: times.into(), values: values.into(), ..channel })
}
