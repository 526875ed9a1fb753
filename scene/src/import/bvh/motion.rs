//! The `MOTION` section: a row of numbers for each frame becomes keys.

use std::sync::Arc;

use glam::{DQuat, DVec3, Quat};

use super::hierarchy::{Column, Joint};
use super::words::Words;
use crate::import::Context;
use crate::{Channel, Error, ErrorKind, Interpolation, Property, Result, Warning, WarningKind};

/// One joint's keys so far. A list stays empty if the joint has no column for it.
#[derive(Clone, Default)]
struct Keys {
    translations: Vec<[f32; 3]>,
    rotations: Vec<[f32; 4]>,
}

/// Reads what follows the word `MOTION`. The first frame is at time zero.
pub(super) fn read(words: &mut Words<'_>, joints: &[Joint], context: &mut Context<'_>) -> Result<Vec<Channel>> {
    words.expect("Frames")?;
    words.expect(":")?;
    let stated_frames = words.count()?;
    for keyword in ["Frame", "Time", ":"] {
        words.expect(keyword)?;
    }
    let frame_time = words.number()?;
    if frame_time <= 0.0 && stated_frames > 1 {
        return Err(words.error(format!("the frame time is {frame_time}, and must be above zero")));
    }

    // The rows decide the number of frames, so a false count allocates nothing.
    let column_count: usize = joints.iter().map(|joint| joint.columns.len()).sum();
    let mut keys = vec![Keys::default(); joints.len()];
    let mut frames = 0;
    while column_count > 0 && words.bytes_left() > 0 {
        check_room(frames, joints.len(), context).map_err(|error| error.at(words.place()))?;
        for (joint, keys) in joints.iter().zip(&mut keys) {
            read_key(words, joint, keys)?;
        }
        if !words.is_at_line_end() {
            return Err(
                words.error(format!("frame {frames} does not have the {column_count} numbers that the joints list"))
            );
        }
        frames += 1;
    }
    if frames != stated_frames && column_count > 0 {
        let message = format!("the file states {stated_frames} frames and has {frames}");
        context.warn(Warning::new(WarningKind::Repaired, message).at(words.place()));
    }

    let times: Arc<[f32]> = (0..frames).map(|frame| (frame as f64 * frame_time) as f32).collect();
    let mut channels = Vec::new();
    for (joint, keys) in joints.iter().zip(keys) {
        let translations = (Property::Translation, keys.translations.into_flattened());
        for (property, values) in [translations, (Property::Rotation, keys.rotations.into_flattened())] {
            if !values.is_empty() {
                channels.push(Channel::new(joint.node, property, Interpolation::Linear, times.clone(), values));
            }
        }
    }
    Ok(channels)
}

fn check_room(frames: usize, joint_count: usize, context: &Context<'_>) -> Result<()> {
    let limit = context.limits().max_elements;
    if frames >= limit {
        return Err(Error::new(
            ErrorKind::Limit,
            format!("there are more frames than the limit max_elements of {limit}"),
        ));
    }
    context.spend((joint_count * size_of::<([f32; 3], [f32; 4])>()) as u64)
}

/// A position replaces the joint's offset along its axis. Rotations apply from the last listed to the first.
fn read_key(words: &mut Words<'_>, joint: &Joint, keys: &mut Keys) -> Result<()> {
    let mut translation = None;
    let mut rotation = None;
    for &column in &joint.columns {
        let number = words.number()?;
        match column {
            Column::Position(axis) => translation.get_or_insert(joint.offset)[axis] = number as f32,
            Column::Rotation(axis) => {
                *rotation.get_or_insert(DQuat::IDENTITY) *=
                    DQuat::from_axis_angle(DVec3::AXES[axis], number.to_radians());
            }
        }
    }
    keys.translations.extend(translation.map(|translation| translation.to_array()));
    if let Some(rotation) = rotation.map(DQuat::as_quat) {
        // Neighbouring keys get the same sign, for players that do not take the short arc.
        let is_opposite = keys.rotations.last().is_some_and(|&last| Quat::from_array(last).dot(rotation) < 0.0);
        keys.rotations.push(if is_opposite { -rotation } else { rotation }.to_array());
    }
    Ok(())
}
