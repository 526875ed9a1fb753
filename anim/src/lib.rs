#![doc = include_str!("../README.md")]
#![deny(unsafe_code, clippy::disallowed_methods)]

// The modules form layers. Each group uses only the groups above it.

// Errors, names and arithmetic.
mod animator_error;
mod data_error;
mod reuse;
mod same_bits;
mod selector;
mod simd;

// What poses are made of, and the bytes of a saved animator.
mod pose;
mod saved;

// Keys and vertices, in the forms that the kernels read.
mod clip;
mod deform;

// From clips to palettes, and questions about posed meshes.
mod query;
mod stages;

// What the characters of one model share.
mod rig;

// What works from a rig or a model: clocks, springs, and new clips.
mod editor;
mod playback;
mod retarget;
mod springs;

// State machines, which choose what is played.
pub mod graph;

// One character.
mod animator;

// The characters of a scene.
mod crowd;

pub use glam;
pub use rigwork_scene;
pub use rigwork_scene::{InfluenceSet, Interpolation, Mat3x4, MorphTarget, Transform};

pub use crate::animator::{Animator, BoneMask, ClipState, FootPlacement, Ground, LayerMut};
pub use crate::animator_error::{AnimatorError, AnimatorErrorKind};
pub use crate::clip::{PreparedClip, RootMotion, RootPath, Sample, Track, TrackTarget};
pub use crate::crowd::Animators;
pub use crate::data_error::{DataError, DataErrorKind};
pub use crate::deform::{Deformer, PreparedMorphs, PreparedSkin, Vertices, VerticesMut};
pub use crate::editor::ClipEditor;
pub use crate::graph::Graph;
pub use crate::playback::{BlendSpace, Event, EventKind, LayerId, LoopMode};
pub use crate::pose::{Joint, JointMask, PaletteSlot, Pose, Skeleton};
pub use crate::query::{PosedMeshes, PosedPart, Ray, RayHit, Surface};
pub use crate::retarget::Retarget;
pub use crate::rig::{Rig, RigOptions};
pub use crate::selector::{BoneSelector, ClipSelector, ExpressionSelector, MorphSelector, Selector};
pub use crate::simd::SimdPath;
pub use crate::springs::{Collider, Spring, SpringChain, Springs};
pub use crate::stages::{ChainIk, Goal, JointLimit, LayerBlend, LookAt, PoseBatch, Poser, TwoBoneIk};
