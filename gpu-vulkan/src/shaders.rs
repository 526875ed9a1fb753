//! The committed SPIR-V, and the GLSL includes.

use std::sync::Arc;

use crate::error::Result;
use crate::gpu::{Gpu, Shader};

macro_rules! includes {
    ($($path:literal),*) => { &[$(($path, include_str!(concat!("../shaders/", $path)))),*] };
}

/// The GLSL files that your own shaders include, as `(path, text)`.
///
/// A build script can write them to a folder for its shader compiler, so that they always match the crate's version.
pub const SHADER_INCLUDES: &[(&str, &str)] = includes![
    "rigwork/constants.glsl",
    "rigwork/variant.glsl",
    "rigwork/material_fields.glsl",
    "rigwork/bindings.glsl",
    "rigwork/color.glsl",
    "rigwork/clusters.glsl",
    "rigwork/shadow.glsl",
    "rigwork/light.glsl",
    "rigwork/coverage.glsl",
    "rigwork/surface.glsl",
    "rigwork/layers.glsl",
    "rigwork/sheen.glsl",
    "rigwork/thin_film.glsl",
    "rigwork/layered_light.glsl",
    "rigwork/transmission.glsl",
    "rigwork/vertex.glsl",
    "rigwork/fragment.glsl"
];

/// One of our compiled shaders.
pub(crate) struct Spirv(&'static str, &'static [u8]);

impl Spirv {
    pub(crate) fn load(&self, gpu: &Arc<Gpu>) -> Result<Shader> {
        Shader::new(gpu, self.0, self.1)
    }
}

macro_rules! spirv {
    ($name:literal) => {
        Spirv($name, include_bytes!(concat!("../shaders/spirv/", $name, ".spv")))
    };
}

pub(crate) const MESH_VERTEX: Spirv = spirv!("mesh.vert");
pub(crate) const MESH_FRAGMENT: Spirv = spirv!("mesh.frag");
pub(crate) const LAYERED_FRAGMENT: Spirv = spirv!("layered.frag");
pub(crate) const GLASS_SHADOW_FRAGMENT: Spirv = spirv!("glass_shadow.frag");
pub(crate) const DEPTH_FRAGMENT: Spirv = spirv!("depth.frag");
pub(crate) const WIRE_FRAGMENT: Spirv = spirv!("wire.frag");
pub(crate) const GROUND_VERTEX: Spirv = spirv!("ground.vert");
pub(crate) const GROUND_FRAGMENT: Spirv = spirv!("ground.frag");
pub(crate) const SCREEN_VERTEX: Spirv = spirv!("screen.vert");
pub(crate) const OUTPUT_FRAGMENT: Spirv = spirv!("output.frag");
pub(crate) const OUTPUT_MULTISAMPLED_FRAGMENT: Spirv = spirv!("output_multisampled.frag");
pub(crate) const SKY_FRAGMENT: Spirv = spirv!("sky.frag");
pub(crate) const OCCLUSION_FRAGMENT: Spirv = spirv!("occlusion.frag");
pub(crate) const OCCLUSION_BLUR_FRAGMENT: Spirv = spirv!("occlusion_blur.frag");
pub(crate) const PICK_FRAGMENT: Spirv = spirv!("pick.frag");
pub(crate) const POSED_VERTICES_VERTEX: Spirv = spirv!("posed_vertices.vert");
pub(crate) const POSE_LOCALS_COMPUTE: Spirv = spirv!("pose_locals.comp");
pub(crate) const POSE_PALETTES_COMPUTE: Spirv = spirv!("pose_palettes.comp");
pub(crate) const PREFILTER_COMPUTE: Spirv = spirv!("prefilter.comp");
