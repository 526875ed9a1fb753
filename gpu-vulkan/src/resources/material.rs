//! Materials on the device.

use std::sync::Arc;

use glam::Affine2;
use rigwork_scene::{AlphaMode, Assets, Material, Sampler, ShaderId, Stamp, TextureSlot};
use rustc_hash::FxHashMap;

use super::Uploader;
use crate::error::Result;
use crate::gpu::{DescriptorSet, Image};
use crate::layouts::{MaterialData, SLOT_COUNT};
use crate::shaders::variant::{self, when};

/// In the order of the `RIGWORK_SLOT_` constants.
const SLOTS: [TextureSlot; SLOT_COUNT] = [
    TextureSlot::BaseColor,
    TextureSlot::MetallicRoughness,
    TextureSlot::Normal,
    TextureSlot::Occlusion,
    TextureSlot::Emissive,
    TextureSlot::TintMask,
];

/// A blended material casts a shadow where it is at least this opaque.
const BLENDED_SHADOW_CUTOFF: f32 = 0.5;

/// An image's content, and whether it is read as sRGB.
type ImageKey = (Stamp, bool);

/// What each slot reads.
type Sources = [Option<(ImageKey, Sampler)>; SLOT_COUNT];

/// A descriptor set of textures, which materials that differ only in their factors share.
pub(crate) struct TextureSet {
    pub(crate) set: DescriptorSet,
    variant: u32,
    _images: Vec<Arc<Image>>,
}

pub(crate) struct GpuMaterial {
    pub(crate) textures: Arc<TextureSet>,
    pub(crate) data: MaterialData,
    pub(crate) variant: u32,
    pub(crate) double_sided: bool,
    pub(crate) shader: Option<ShaderId>,
}

/// One model's materials, with the images and sets that they use.
#[derive(Default)]
pub(crate) struct Materials {
    pub(crate) list: Vec<GpuMaterial>,
    sets: FxHashMap<Sources, Arc<TextureSet>>,
    /// Which kind of samplers the sets have.
    pub(super) anisotropic: bool,
    /// `None` for an image that cannot be decoded.
    images: FxHashMap<ImageKey, Option<Arc<Image>>>,
}

impl Materials {
    /// The most texels that one unit of UV spans in any texture, and at least what one added later is likely to.
    pub(super) fn texels_per_uv(&self, assets: &Assets) -> f32 {
        let textures = assets.materials().iter().flat_map(Material::textures);
        let spans = textures.filter_map(|(slot, texture)| {
            let image = self.images.get(&(assets.images()[texture.image.index()].stamp(), slot.is_srgb()))?.as_ref()?;
            Some(image.size[0].max(image.size[1]) as f32 * texture.transform.scale.abs().max_element())
        });
        spans.fold(1024.0, f32::max)
    }
}

impl Uploader<'_> {
    /// Makes `held` match the assets. Where only factors changed, it allocates and uploads nothing.
    pub(super) fn update_materials(&mut self, held: &mut Materials, assets: &Assets) -> Result<()> {
        if held.anisotropic != self.textures.anisotropic {
            held.sets.clear();
        }
        for (index, material) in assets.materials().iter().enumerate() {
            let sources = SLOTS.map(|slot| {
                let texture = material.texture(slot)?;
                Some(((assets.images()[texture.image.index()].stamp(), slot.is_srgb()), texture.sampler))
            });
            let textures = match held.sets.get(&sources) {
                Some(textures) => textures.clone(),
                None => self.texture_set(held, assets, material, sources)?,
            };
            super::set_or_push(&mut held.list, index, describe(material, textures));
        }
        held.anisotropic = self.textures.anisotropic;
        held.sets.retain(|_, set| Arc::strong_count(set) > 1);
        held.images.retain(|_, image| image.as_ref().is_none_or(|image| Arc::strong_count(image) > 1));
        Ok(())
    }

    fn texture_set(
        &mut self,
        held: &mut Materials,
        assets: &Assets,
        material: &Material,
        sources: Sources,
    ) -> Result<Arc<TextureSet>> {
        let blank = (self.textures.blank.view(), self.textures.sampler(self.gpu, Sampler::default())?);
        let (mut bindings, mut images, mut bits) = ([blank; SLOT_COUNT], Vec::new(), 0);
        for (index, slot) in SLOTS.into_iter().enumerate() {
            let Some((texture, (key, sampler))) = material.texture(slot).zip(sources[index]) else { continue };
            let image = match held.images.get(&key) {
                Some(image) => image.clone(),
                None => self.image(&assets.images()[texture.image.index()], slot.is_srgb())?,
            };
            held.images.insert(key, image.clone());
            if let Some(image) = image {
                bindings[index] = (image.view(), self.textures.sampler(self.gpu, sampler)?);
                bits |= variant::TEXTURES << index;
                images.push(image);
            }
        }
        let set = DescriptorSet::new(&self.layouts.material, |set| {
            bindings.into_iter().for_each(|(view, sampler)| set.texture(view, sampler));
        })?;
        let textures = Arc::new(TextureSet { set, variant: bits, _images: images });
        held.sets.insert(sources, textures.clone());
        Ok(textures)
    }
}

fn describe(material: &Material, textures: Arc<TextureSet>) -> GpuMaterial {
    let (alpha, alpha_cutoff) = match material.alpha_mode {
        AlphaMode::Mask { cutoff } => (variant::MASK, cutoff),
        AlphaMode::Blend => (variant::BLEND, BLENDED_SHADOW_CUTOFF),
        _ => (0, 0.0),
    };
    let uv_rows = SLOTS.map(|slot| {
        let texture = material.texture(slot);
        let (transform, set) =
            texture.map_or((Affine2::IDENTITY, 0), |texture| (texture.transform.to_affine(), texture.uv_set));
        let [x, y, offset] = transform.to_cols_array_2d();
        [[x[0], y[0], offset[0], set as f32], [x[1], y[1], offset[1], 0.0]]
    });
    GpuMaterial {
        data: MaterialData {
            base_color: material.base_color,
            // glTF's unlit materials ignore emission.
            emissive: material
                .emissive
                .map(|value| if material.unlit { 0.0 } else { value * material.emissive_strength }),
            alpha_cutoff,
            metallic: material.metallic.clamp(0.0, 1.0),
            roughness: material.roughness.clamp(0.0, 1.0),
            normal_scale: material.normal_scale,
            occlusion_strength: material.occlusion_strength,
            uv_rows,
        },
        variant: textures.variant
            | alpha
            | when(material.unlit, variant::UNLIT)
            | when(material.shader.is_some(), variant::CUSTOM),
        double_sided: material.double_sided,
        shader: material.shader,
        textures,
    }
}
