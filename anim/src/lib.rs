//! SIMD skeletal and morph animation for crowds: sampling, blending, IK and skinning.
#![deny(unsafe_code)]

mod data_error;
mod deform;
mod pose;
mod query;
mod simd;

pub use glam;
pub use rigwork_scene::{InfluenceSet, Interpolation, Mat3x4, MorphTarget, Transform};

pub use crate::data_error::{DataError, DataErrorKind};
pub use crate::deform::{Deformer, PreparedMorphs, PreparedSkin, Vertices, VerticesMut};
pub use crate::pose::{Joint, PaletteSlot, Pose, PoseBatch, Poser, PreparedClip, Sample, Skeleton, Track, TrackTarget};
pub use crate::query::{PosedMeshes, PosedPart, Ray, RayHit, Surface};
pub use crate::simd::SimdPath;
