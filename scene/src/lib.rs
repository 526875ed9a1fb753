#![doc = include_str!("../README.md")]
#![deny(unsafe_code)]

mod asset;
mod avatar;
mod batch;
mod digest;
mod error;
#[cfg(feature = "export")]
mod export;
mod extras;
mod id;
mod image;
#[cfg(any(feature = "gltf", feature = "obj"))]
mod import;
mod instance;
mod lamp;
mod math;
mod model;
mod node;
mod prefetch;
mod process;
mod recipe;
mod scene;
pub mod shapes;
mod slots;
mod stamp;
mod view;
mod warning;

pub use glam;

pub use crate::asset::*;
pub use crate::avatar::{Avatar, AvatarCollider, AvatarSpring, AvatarSpringJoint, Expression};
pub use crate::batch::{
    Batch, BatchOptions, Batcher, DrawnModel, GroupRoom, Item, ItemRoom, Phase, Picked, RecipeTargets, Record,
    RecordState, WindowSizes, Windows,
};
pub use crate::error::{Error, ErrorKind, Result};
#[cfg(feature = "compress")]
pub use crate::export::Compression;
#[cfg(feature = "export")]
pub use crate::export::Glb;
pub use crate::extras::Extras;
pub use crate::id::{CameraId, ClipId, ImageId, LightId, MaterialId, MeshId, NodeId, ShaderId, SkinId, VariantId};
pub use crate::image::{Image, ImageFormat, MipLevel, Pixels, TexelFormat};
#[cfg(any(feature = "gltf", feature = "obj"))]
pub use crate::import::*;
pub use crate::instance::{Brush, ModelInstance};
pub use crate::lamp::{Lamp, LampId, Lamps};
pub use crate::math::{Aabb, Mat3x4, Sphere, Transform};
pub use crate::model::{Disposable, Model, ModelBuilder, ModelScene};
pub use crate::node::{DrawPart, Layout, Node, NodePart, NodeRef, Nodes, NodesMut, PartLevel};
#[cfg(feature = "simplify")]
pub use crate::process::LodGeneration;
pub use crate::scene::{InstanceId, Scene};
pub use crate::stamp::Stamp;
pub use crate::view::{
    DepthDirection, Frustum, LodSettings, NodeRequest, PoseRequest, PoseTargets, View, Visibility, Visible,
};
pub use crate::warning::{Warning, WarningKind};

/// What Rigwork's other crates need and users do not. Nothing here is kept compatible.
#[doc(hidden)]
pub mod internal {
    pub use crate::batch::{PoseCopies, PoseCopy, RecipeRequest, RecipeWriter, Trail};
    #[cfg(feature = "export")]
    pub use crate::export::file::Draft;
    pub use crate::instance::{model_has_own_values, write_pointers, write_pose};
    pub use crate::node::{PoseMut, PoseNote, pose_note};
    pub use crate::prefetch::{prefetch, prefetch_at};
    pub use crate::recipe::*;
    pub use crate::scene::prefetch_instance;
    pub use crate::view::{CasterBounds, Casters, Subset};
}
