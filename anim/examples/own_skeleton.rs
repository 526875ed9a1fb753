//! Animates an engine's own skeleton, with no model: a crowd of waving two-joint arms.

use std::f32::consts::FRAC_PI_2;

use rigwork_anim::glam::{Quat, Vec3};
use rigwork_anim::{
    DataError, Interpolation, Joint, Mat3x4, Poser, PreparedClip, Sample, Skeleton, Track, TrackTarget, Transform,
};

const ELBOW: usize = 1;
const CHARACTERS: usize = 5;

fn main() -> Result<(), DataError> {
    let shoulder = Joint::new(None, Transform::IDENTITY);
    let elbow =
        Joint::new(Some(0), Transform::from_translation(Vec3::X)).with_inverse_bind(Mat3x4::from_translation(-Vec3::X));
    let skeleton = Skeleton::new(&[shoulder, elbow])?;

    let keys = [Quat::IDENTITY, Quat::from_rotation_z(FRAC_PI_2)].map(|key| key.to_array());
    let bend = Track::new(TrackTarget::Rotation(ELBOW), Interpolation::Linear, &[0.0, 1.0], keys.as_flattened());
    let wave = PreparedClip::new(&skeleton, &[bend])?;

    // In an engine, this slice would be a mapped GPU buffer and the poser would live from frame to frame.
    let mut palettes = vec![Mat3x4::IDENTITY; CHARACTERS * skeleton.palette_len()];
    let mut poser = Poser::new();
    let mut batch = poser.batch(&skeleton, &mut palettes);
    for character in 0..CHARACTERS {
        let sample = Sample::new(&wave, character as f32 * 0.25, 1.0);
        batch.push(character * skeleton.palette_len(), [sample])?;
    }
    drop(batch);

    for (character, palette) in palettes.chunks(skeleton.palette_len()).enumerate() {
        println!("character {character}: the hand is at {:.2}", palette[ELBOW].transform_point(Vec3::X * 2.0));
    }
    Ok(())
}
