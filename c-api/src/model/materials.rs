//! Reading materials and images in place.

use bytemuck::Zeroable;
use rigwork_scene::{AlphaMode, Filter, Wrap};

use super::RigworkModel;
use super::kinds::{TEXTURES, alpha_modes};
use crate::failure::{RigworkResult, guard};
use crate::handles::Handle;
use crate::pointers::{Out, growable};
use crate::values::{RIGWORK_NONE, RigworkString, constant, entry, meaning, start_of};

/// What lies outside a texture.
pub const RIGWORK_WRAP_REPEAT: u32 = 0;
pub const RIGWORK_WRAP_MIRROR: u32 = 1;
pub const RIGWORK_WRAP_CLAMP: u32 = 2;

const WRAPS: [(u32, Wrap); 3] = [
    (RIGWORK_WRAP_REPEAT, Wrap::Repeat),
    (RIGWORK_WRAP_MIRROR, Wrap::MirroredRepeat),
    (RIGWORK_WRAP_CLAMP, Wrap::ClampToEdge),
];

/// The core of a glTF material. Colours are linear, and each factor multiplies its texture.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkMaterialInfo {
    pub size: usize,
    pub name: RigworkString,
    pub base_color: [f32; 4],
    /// With its strength multiplied in.
    pub emissive: [f32; 3],
    pub metallic: f32,
    pub roughness: f32,
    pub normal_scale: f32,
    pub occlusion_strength: f32,
    /// A RIGWORK_ALPHA constant.
    pub alpha_mode: u32,
    pub alpha_cutoff: f32,
    pub double_sided: bool,
    pub unlit: bool,
}

#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkTextureInfo {
    pub size: usize,
    /// RIGWORK_NONE if the material has no such texture.
    pub image: u32,
    pub uv_set: u32,
    /// Two rows that multiply (u, v, 1).
    pub uv_transform: [[f32; 3]; 2],
    /// RIGWORK_WRAP constants, along U and V.
    pub wrap: [u32; 2],
    /// Whether texels are shown as squares when magnified.
    pub nearest: bool,
    pub srgb: bool,
}

#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkImageInfo {
    pub size: usize,
    pub name: RigworkString,
    pub width: u32,
    pub height: u32,
    /// Four bytes a pixel, from the top left.
    pub rgba: *const u8,
}

growable!(RigworkMaterialInfo, RigworkTextureInfo, RigworkImageInfo);

#[unsafe(no_mangle)]
pub extern "C" fn rigwork_model_material(
    model: RigworkModel,
    material: u32,
    info: Out<RigworkMaterialInfo>,
) -> RigworkResult {
    guard(|| {
        model.read(|model| {
            let material = entry(model.assets().materials(), material, "material")?;
            let alpha_cutoff = if let AlphaMode::Mask { cutoff } = material.alpha_mode { cutoff } else { 0.0 };
            let described = RigworkMaterialInfo {
                size: 0,
                name: material.name.as_str().into(),
                base_color: material.base_color,
                emissive: material.emissive.map(|channel| channel * material.emissive_strength),
                metallic: material.metallic,
                roughness: material.roughness,
                normal_scale: material.normal_scale,
                occlusion_strength: material.occlusion_strength,
                alpha_mode: constant(&alpha_modes(alpha_cutoff), &material.alpha_mode),
                alpha_cutoff,
                double_sided: material.double_sided,
                unlit: material.unlit,
            };
            info.describe("info", &described)
        })
    })
}

/// `texture` is a RIGWORK_TEXTURE constant.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_model_texture(
    model: RigworkModel,
    material: u32,
    texture: u32,
    info: Out<RigworkTextureInfo>,
) -> RigworkResult {
    guard(|| {
        model.read(|model| {
            let slot = meaning(&TEXTURES, texture, "texture")?;
            let Some(texture) = entry(model.assets().materials(), material, "material")?.texture(slot) else {
                return info.describe("info", &RigworkTextureInfo { image: RIGWORK_NONE, ..Zeroable::zeroed() });
            };
            let columns = texture.transform.to_affine().to_cols_array_2d();
            let described = RigworkTextureInfo {
                size: 0,
                image: texture.image.index() as u32,
                uv_set: texture.uv_set,
                uv_transform: [0, 1].map(|row| columns.map(|column| column[row])),
                wrap: [texture.sampler.wrap_u, texture.sampler.wrap_v].map(|wrap| constant(&WRAPS, &wrap)),
                nearest: texture.sampler.mag_filter == Filter::Nearest,
                srgb: slot.is_srgb(),
            };
            info.describe("info", &described)
        })
    })
}

/// Decodes the image, if that has not been done.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_model_image(model: RigworkModel, image: u32, info: Out<RigworkImageInfo>) -> RigworkResult {
    guard(|| {
        model.read(|model| {
            let image = entry(model.assets().images(), image, "image")?;
            let pixels = image.pixels()?;
            let name = image.name.as_str().into();
            let described = RigworkImageInfo {
                size: 0,
                name,
                width: pixels.width(),
                height: pixels.height(),
                rgba: start_of(pixels.rgba()),
            };
            info.describe("info", &described)
        })
    })
}
