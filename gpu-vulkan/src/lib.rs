#![doc = include_str!("../README.md")]
#![deny(unsafe_code)]

mod draw;
mod embed;
mod error;
mod gpu;
mod layouts;
mod light;
mod resources;
mod settings;
mod shaders;
mod stats;
mod target;
mod variant;
mod viewport;

pub use ash;
pub use glam;
#[cfg(feature = "window")]
pub use raw_window_handle;
pub use rigwork_scene;

pub use crate::draw::{PosedMesh, PosedVertex, ShaderDescription};
pub use crate::embed::{EmbeddedFrame, EmbeddedRenderer, Pass, PreparedFrame};
pub use crate::error::{Error, Result};
pub use crate::gpu::{
    Attachments, DeviceChoice, DeviceHandles, MemoryAllocator, MemoryBlock, MemoryKind, MemoryRequest, MemoryUsage,
    OptionalFeatures, Requirements, ValidationLog,
};
#[doc(hidden)]
pub use crate::layouts::InstanceData;
pub use crate::light::{Environment, ShadowMap, ShadowTiles};
pub use crate::resources::{Resources, ResourcesMut};
pub use crate::settings::{
    AmbientOcclusion, Background, Ground, Lighting, PictureChannel, Posing, Settings, Shadows, Sun, Tonemap,
};
pub use crate::shaders::SHADER_INCLUDES;
pub use crate::stats::{CpuTimes, GpuTimes, Stats};
pub use crate::target::{Frame, Renderer, RendererOptions};
pub use crate::viewport::Viewport;
#[cfg(feature = "window")]
pub use crate::{
    gpu::Window,
    target::{Overlay, OverlayTarget},
};

const _: () = {
    const fn shareable<T: Send + Sync + 'static>() {}
    shareable::<(Renderer, EmbeddedRenderer, Settings, Error)>();
};
