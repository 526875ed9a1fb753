#![doc = include_str!("../README.md")]
#![deny(unsafe_code, clippy::disallowed_methods)]

mod animator;
mod animator_error;
mod clip;
mod crowd;
mod data_error;
mod deform;
mod editor;
pub mod graph;
mod playback;
mod pose;
mod query;
mod retarget;
mod reuse;
mod rig;
mod same_bits;
mod selector;
mod simd;
mod springs;
mod stages;
mod stored;

pub use glam;
pub use rigwork_scene;
pub use rigwork_scene::{InfluenceSet, Interpolation, Mat3x4, MorphTarget, Transform};

pub use crate::animator::{Animator, BoneMask, ClipState, FootPlacement, Ground, LayerId, LayerMut};
pub use crate::animator_error::{AnimatorError, AnimatorErrorKind};
pub use crate::clip::{PreparedClip, RootMotion, RootPath, Sample, Track, TrackTarget};
pub use crate::crowd::Animators;
pub use crate::data_error::{DataError, DataErrorKind};
pub use crate::deform::{Deformer, PreparedMorphs, PreparedSkin, Vertices, VerticesMut};
pub use crate::editor::ClipEditor;
pub use crate::graph::Graph;
pub use crate::playback::{BlendSpace, Event, EventKind, LoopMode};
pub use crate::pose::{Joint, JointMask, PaletteSlot, Pose, Skeleton};
pub use crate::query::{PosedMeshes, PosedPart, Ray, RayHit, Surface};
pub use crate::retarget::Retarget;
pub use crate::rig::{Rig, RigOptions};
pub use crate::selector::{BoneSelector, ClipSelector, MorphSelector, Selector};
pub use crate::simd::SimdPath;
pub use crate::springs::{Collider, Spring, SpringChain, Springs};
pub use crate::stages::{ChainIk, Goal, JointLimit, LayerBlend, LookAt, PoseBatch, Poser, TwoBoneIk};
