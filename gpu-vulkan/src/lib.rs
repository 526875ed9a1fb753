#![doc = include_str!("../README.md")]
#![deny(unsafe_code)]

// The modules form layers, and each uses only those listed before it.

// What Rust and the shaders agree on.
mod constants;
mod error;
mod layouts;

// Vulkan behind safe wrappers.
mod gpu;
mod shaders;
mod upload;

// What a caller asks for, and is told.
mod environment;
mod settings;
mod stats;
mod viewport;

// What lasts on the device from frame to frame.
mod variant;

mod pipelines;

mod light;
mod resources;

// The steps of a frame.
mod draw;

// The two renderers: on an engine's device, and on one of our own.
mod embed;
mod target;

pub use ash;
pub use glam;
#[cfg(feature = "window")]
pub use raw_window_handle;
pub use rigwork_scene;

pub use crate::draw::{PosedMesh, PosedVertex, ShaderDescription};
pub use crate::embed::{EmbeddedFrame, EmbeddedRenderer, Pass, PreparedFrame};
pub use crate::environment::Environment;
pub use crate::error::{Error, Result};
pub use crate::gpu::{
    Attachments, DeviceChoice, DeviceHandles, MemoryAllocator, MemoryBlock, MemoryKind, MemoryRequest, MemoryUsage,
    OptionalFeatures, Requirements, ValidationLog,
};
#[doc(hidden)]
pub use crate::layouts::InstanceData;
pub use crate::light::{ShadowMap, ShadowTiles};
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
