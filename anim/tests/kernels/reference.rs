//! The glTF specification's formulas, written out in double precision.

use rigwork_anim::glam::{DMat4, DQuat, DVec3, DVec4, Mat4};
use rigwork_anim::{Interpolation, Mat3x4, PreparedClip, Skeleton, Track, TrackTarget, Transform};

/// A track that owns its keys.
#[derive(Debug, Clone)]
pub struct Keys {
    pub target: TrackTarget,
    pub interpolation: Interpolation,
    pub times: Vec<f32>,
    pub values: Vec<f32>,
}

pub fn prepare(skeleton: &Skeleton, clip: &[Keys]) -> PreparedClip {
    let tracks: Vec<_> = clip
        .iter()
        .map(|Keys { target, interpolation, times, values }| Track::new(*target, *interpolation, times, values))
        .collect();
    PreparedClip::new(skeleton, &tracks).unwrap()
}

impl Keys {
    pub fn at(&self, time: f32) -> Vec<f64> {
        let cubic = self.interpolation == Interpolation::CubicSpline;
        let width = self.values.len() / self.times.len() / if cubic { 3 } else { 1 };
        let element =
            |index: usize| -> Vec<f64> { self.values[index * width..][..width].iter().map(|&x| x.into()).collect() };
        let value = |key: usize| element(if cubic { key * 3 + 1 } else { key });
        let Some(key) = self.times.iter().rposition(|&key| key <= time) else { return value(0) };
        if key + 1 == self.times.len() || self.interpolation == Interpolation::Step {
            return value(key);
        }
        let interval = f64::from(self.times[key + 1]) - f64::from(self.times[key]);
        let t = (f64::from(time) - f64::from(self.times[key])) / interval;
        let from = value(key);
        let to = value(key + 1);
        let terms = if cubic {
            vec![
                (2.0 * t.powi(3) - 3.0 * t * t + 1.0, from),
                (interval * (t.powi(3) - 2.0 * t * t + t), element(key * 3 + 2)),
                (-2.0 * t.powi(3) + 3.0 * t * t, to),
                (interval * (t.powi(3) - t * t), element(key * 3 + 3)),
            ]
        } else if matches!(self.target, TrackTarget::Rotation(_)) {
            let cosine = DVec4::from_slice(&from).dot(DVec4::from_slice(&to));
            let angle = cosine.abs().min(1.0 - 1e-12).acos();
            vec![
                ((angle * (1.0 - t)).sin() / angle.sin(), from),
                (cosine.signum() * (angle * t).sin() / angle.sin(), to),
            ]
        } else {
            vec![(1.0 - t, from), (t, to)]
        };
        (0..width).map(|index| terms.iter().map(|(factor, values)| factor * values[index]).sum()).collect()
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Local {
    pub translation: DVec3,
    pub rotation: DVec4,
    pub scale: DVec3,
}

impl From<Transform> for Local {
    fn from(Transform { translation, rotation, scale }: Transform) -> Self {
        Self { translation: translation.as_dvec3(), rotation: rotation.as_dquat().into(), scale: scale.as_dvec3() }
    }
}

impl Local {
    pub fn matrix(&self) -> DMat4 {
        DMat4::from_scale_rotation_translation(
            self.scale,
            DQuat::from_vec4(self.rotation.normalize()),
            self.translation,
        )
    }
}

/// The locals and morph weights of a weighted blend of clips at times.
pub fn blend(rest: &[Transform], rest_weights: &[f32], samples: &[(&[Keys], f32, f32)]) -> (Vec<Local>, Vec<f64>) {
    let total: f32 = samples.iter().map(|&(_, _, weight)| weight).sum();
    let mut sums = vec![Local::default(); rest.len()];
    let mut weight_sums = vec![0.0; rest_weights.len()];
    for &(clip, time, weight) in samples {
        let mut locals: Vec<Local> = rest.iter().map(|&transform| transform.into()).collect();
        let mut weights: Vec<f64> = rest_weights.iter().map(|&weight| weight.into()).collect();
        for keys in clip {
            let value = keys.at(time);
            match keys.target {
                TrackTarget::Translation(joint) => locals[joint].translation = DVec3::from_slice(&value),
                TrackTarget::Rotation(joint) => locals[joint].rotation = DVec4::from_slice(&value).normalize(),
                TrackTarget::Scale(joint) => locals[joint].scale = DVec3::from_slice(&value),
                TrackTarget::MorphWeights { first, count } => weights[first..first + count].copy_from_slice(&value),
                other => panic!("no formula for {other:?}"),
            }
        }
        let share = f64::from(weight / total);
        for (sum, local) in sums.iter_mut().zip(locals) {
            sum.translation += local.translation * share;
            sum.rotation += local.rotation * if sum.rotation.dot(local.rotation) < 0.0 { -share } else { share };
            sum.scale += local.scale * share;
        }
        for (sum, weight) in weight_sums.iter_mut().zip(weights) {
            *sum += weight * share;
        }
    }
    (sums, weight_sums)
}

pub fn global(parents: &[Option<usize>], locals: &[DMat4], joint: usize) -> DMat4 {
    parents[joint].map_or(locals[joint], |parent| global(parents, locals, parent) * locals[joint])
}

pub fn widen(matrix: impl Into<Mat3x4>) -> DMat4 {
    Mat4::from(matrix.into()).as_dmat4()
}

/// The tolerance is relative to the largest element.
#[track_caller]
pub fn assert_matrix(got: impl Into<Mat3x4>, want: DMat4, tolerance: f64, context: &str) {
    let got = widen(got);
    let largest = want.to_cols_array().iter().fold(0.0, |largest: f64, element| largest.max(element.abs()));
    assert!(got.abs_diff_eq(want, tolerance * largest), "{context}: {got} should be {want}");
}
