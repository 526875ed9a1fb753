//! The caller's own shaders, and pipelines that it has kept from an earlier run.

#![allow(unsafe_code)]

use ash::vk;
use rigwork_scene::ShaderId;

use crate::error::{Error, Result};
use crate::gpu::Shader;
use crate::pipelines::CustomShader;
use crate::resources::ResourcesMut;
use crate::variant::TextureSlots;

/// A shader of your own, as SPIR-V compiled against [`SHADER_INCLUDES`](crate::SHADER_INCLUDES).
#[derive(Clone, Copy, Debug)]
pub struct ShaderDescription<'a> {
    name: &'a str,
    fragment: &'a [u8],
    vertex: Option<&'a [u8]>,
    set: Option<(vk::DescriptorSetLayout, vk::DescriptorSet)>,
}

impl<'a> ShaderDescription<'a> {
    /// A fragment shader that includes `rigwork/fragment.glsl`. The name is for messages and debuggers.
    pub fn new(name: &'a str, fragment: &'a [u8]) -> Self {
        Self { name, fragment, vertex: None, set: None }
    }

    /// With a vertex shader that includes `rigwork/vertex.glsl`. It runs in depth and shadow passes too.
    #[must_use]
    pub fn with_vertex(self, vertex: &'a [u8]) -> Self {
        Self { vertex: Some(vertex), ..self }
    }

    /// With your own textures and buffers, bound as set 3. The set has no dynamic offsets.
    #[must_use]
    pub fn with_set(self, layout: vk::DescriptorSetLayout, set: vk::DescriptorSet) -> Self {
        Self { set: Some((layout, set)), ..self }
    }
}

impl ResourcesMut<'_> {
    /// Gives the driver what [`save_pipelines`](crate::Resources::save_pipelines) returned in an earlier run, so that
    /// building those pipelines again is quick. It returns false, and does nothing, for bytes that are damaged or from
    /// another device or driver.
    ///
    /// # Errors
    /// When memory runs out.
    ///
    /// # Safety
    /// Drivers trust their caches. The checks catch accidents and not forgeries, so take the bytes only from where
    /// nobody else can write.
    pub unsafe fn restore_pipelines(&mut self, saved: &[u8]) -> Result<bool> {
        // SAFETY: the caller's promise, and `&mut self` keeps other threads from the cache.
        unsafe { self.gpu.restore_pipelines(saved) }
    }

    /// Adds a shader, for materials to name in [`Material::shader`](rigwork_scene::Material::shader). Ids count up
    /// from zero, so renderers that add the same shaders in the same order can draw the same models.
    ///
    /// # Errors
    /// When the bytes are not SPIR-V, the device has fewer than 24 samplers a stage, or memory runs out.
    ///
    /// # Safety
    /// Drivers trust shaders. The SPIR-V must be valid, have an entry point `main`, be compiled against this version's
    /// includes, and use no resource but theirs and the given set. That set, its layout and what it refers to must
    /// belong to the renderer's device and outlive the renderer.
    pub unsafe fn add_shader(&mut self, description: &ShaderDescription) -> Result<ShaderId> {
        if self.pipelines.layouts.most_slots() != TextureSlots::Layered {
            let name = description.name;
            return Err(Error::Unsupported(format!("the device has too few samplers for the shader {name:?}")));
        }
        let load = |spirv| Shader::new(&self.gpu, description.name, spirv);
        let shader = CustomShader {
            vertex: description.vertex.map(load).transpose()?,
            fragment: load(description.fragment)?,
            layout: self.pipelines.layouts.pipeline_layout(
                &self.gpu,
                TextureSlots::Layered,
                description.set.map(|(layout, _)| layout),
            )?,
            set: description.set.map(|(_, set)| set),
        };
        self.0.pipelines.custom.push(shader);
        Ok(ShaderId::new(self.pipelines.custom.len() - 1))
    }
}
