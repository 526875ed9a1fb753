//! Draws egui's triangles over the picture, on the renderer's own device.

use std::mem;

use ash::vk;
use egui::{ClippedPrimitive, TextureId, TexturesDelta};
use egui_ash_renderer::allocator::DefaultAllocator;
use egui_ash_renderer::{DynamicRendering, Options, RenderMode};
use rigwork_vulkan::{Overlay, Renderer};

use super::atlas::Atlas;
use crate::Result;

/// It must be dropped before the [`Renderer`] that it was made from.
pub struct Painter {
    backend: egui_ash_renderer::Renderer<DefaultAllocator>,
    device: ash::Device,
    queue: vk::Queue,
    upload_pool: vk::CommandPool,
    atlas: Atlas,
    primitives: Vec<ClippedPrimitive>,
    pixels_per_point: f32,
    /// Textures that the prepared frame is the last to use.
    retiring: Vec<TextureId>,
}

impl Painter {
    pub fn new(renderer: &Renderer) -> Result<Self> {
        let handles = renderer.handles();
        let target = renderer.overlay_target().ok_or("the renderer has no window")?;
        let backend = egui_ash_renderer::Renderer::with_default_allocator(
            &handles.instance,
            handles.physical_device,
            handles.device.clone(),
            RenderMode::DynamicRendering(DynamicRendering {
                color_attachment_format: target.format,
                depth_attachment_format: None,
                stencil_attachment_format: None,
            }),
            Options {
                in_flight_frames: target.frames_in_flight,
                srgb_framebuffer: target.is_srgb,
                ..Options::default()
            },
        )?;
        let pool = vk::CommandPoolCreateInfo::default().queue_family_index(target.queue_family);
        // SAFETY: the device is alive while `renderer` is borrowed, and has a queue of this family.
        let upload_pool = unsafe { handles.device.create_command_pool(&pool, None) }?;
        Ok(Self {
            backend,
            device: handles.device.clone(),
            queue: target.queue,
            upload_pool,
            atlas: Atlas::default(),
            primitives: Vec::new(),
            pixels_per_point: 1.0,
            retiring: Vec::new(),
        })
    }

    /// Takes what the next [`paint`](Self::paint) draws.
    pub fn prepare(
        &mut self,
        renderer: &mut Renderer,
        textures: &mut TexturesDelta,
        primitives: Vec<ClippedPrimitive>,
        pixels_per_point: f32,
    ) -> Result<()> {
        self.primitives = primitives;
        self.pixels_per_point = pixels_per_point;
        let changed = mem::take(&mut textures.set);
        let retired = mem::replace(&mut self.retiring, textures.free.drain().collect());
        if changed.is_empty() && retired.is_empty() {
            return Ok(());
        }
        // Frames in flight may still read the textures. These change only when a new glyph or thumbnail appears.
        renderer.wait()?;
        for id in retired {
            self.backend.free_texture(id)?;
        }
        for (id, changes) in changed {
            // The font atlas is the one texture that is changed in part.
            let whole = if id == TextureId::default() { self.atlas.apply(&changes) } else { changes.last().cloned() };
            if let Some(whole) = whole {
                self.backend.set_texture(self.queue, self.upload_pool, id, &whole)?;
            }
        }
        Ok(())
    }

    pub fn paint(&mut self, overlay: Overlay) -> Result<()> {
        Ok(self.backend.cmd_draw(overlay.command_buffer, overlay.extent, self.pixels_per_point, &self.primitives)?)
    }
}

impl Drop for Painter {
    fn drop(&mut self) {
        // SAFETY: the renderer, and so the device, outlives the painter, and no other thread uses its queue. Once it is
        // idle or lost, nothing uses the pool, nor what the backend destroys next.
        unsafe {
            _ = self.device.device_wait_idle();
            self.device.destroy_command_pool(self.upload_pool, None);
        }
    }
}
