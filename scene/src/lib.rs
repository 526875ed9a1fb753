#![doc = include_str!("../README.md")]
#![deny(unsafe_code)]

// The modules form layers, lowest first. A module uses only those of lower layers.

// 1. Plain values.
mod error;
mod extras;
mod id;
mod mask;
mod math;
mod prefetch;
mod stamp;

// 2. What a load or an export reports.
mod warning;

// 3. Encoded images and their decoders.
mod image;

// 4. What a model shares: meshes, materials, skins, clips, cameras and lights.
mod asset;

// 5. Node trees, and what is made of assets alone.
mod lamp;
mod node;
pub mod shapes;

// 6. What a model and its instances hold in common.
mod shared;

// 7. One placed copy of a model.
mod instance;

// 8. VRM characters, and the storage of a scene's instances.
mod avatar;
mod slots;

// 9. Models, and the dense arrays that a frame reads in place of instances.
mod digest;
mod model;

// 10. Scenes, and the processing of models.
mod process;
mod scene;

// 11. Files in and out, culling, and poses for a GPU.
#[cfg(feature = "export")]
mod export;
#[cfg(any(feature = "gltf", feature = "obj"))]
mod import;
mod recipe;
mod view;

// 12. Instanced draws.
mod batch;

pub use glam;

pub use crate::asset::{
    AlphaMode, Assets, Attribute, Camera, Channel, ChannelTarget, Clip, Filter, Geometry, InfluenceSet, Interpolation,
    Light, LightKind, Material, MaterialFactor, Mesh, MorphTarget, Parameter, PointerTarget, PrimitiveMode, Projection,
    Property, Sampler, Skin, Texture, TextureSlot, UvTransform, Wrap,
};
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
pub use crate::import::{DiskResolver, FileData, Format, Limits, Loader, MemoryResolver, Profile, Resolver};
pub use crate::instance::{Brush, ModelInstance};
pub use crate::lamp::{Lamp, LampId, Lamps};
pub use crate::math::{Aabb, Mat3x4, Sphere, Transform};
#[cfg(feature = "recoil")]
pub use crate::model::RecoilProperties;
pub use crate::model::{Model, ModelBuilder, ModelScene};
pub use crate::node::{DrawPart, Layout, Node, NodePart, NodeRef, Nodes, NodesMut, PartLevel};
#[cfg(feature = "simplify")]
pub use crate::process::LodGeneration;
pub use crate::scene::{InstanceId, NodeRequest, PoseRequest, PoseTargets, Scene};
pub use crate::shared::Disposable;
pub use crate::stamp::Stamp;
pub use crate::view::{DepthDirection, Frustum, LodSettings, View, Visibility, Visible};
pub use crate::warning::{Warning, WarningKind};

/// What Rigwork's other crates need and users do not. Nothing here is kept compatible.
#[doc(hidden)]
pub mod internal {
    pub use crate::batch::{PoseCopies, PoseCopy, Trail};
    #[cfg(feature = "export")]
    pub use crate::export::file::Draft;
    pub use crate::instance::{model_has_own_values, write_pointers, write_pose};
    pub use crate::node::{PoseMut, PoseNote, pose_note};
    pub use crate::prefetch::{Spot, Upcoming, prefetch, prefetch_at, prefetch_next};
    pub use crate::recipe::*;
    pub use crate::scene::prefetch_instance;
    pub use crate::view::{CasterBounds, Casters, Subset};
}
