//! Images and samplers on the device.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use ash::vk;
use rigwork_scene::{ErrorKind, Filter, MipLevel, Sampler, TexelFormat, Wrap};
use rustc_hash::FxHashMap;

use super::Uploader;
use crate::error::Result;
use crate::gpu::{self, Gpu, Image, ImageDescription, Owned};
use crate::upload::{Destination, Uploads, Urgency};

/// More taps than this cost bandwidth and can hardly be seen.
const MOST_ANISOTROPY: f32 = 8.0;

/// What all models' materials share.
pub(super) struct Textures {
    /// Fills the slots that have no texture; it is never read.
    pub(super) blank: Arc<Image>,
    /// Whether trilinear samplers are sharpened, where the device can. Pictures for comparing do without.
    pub(super) anisotropic: bool,
    samplers: FxHashMap<(Sampler, bool), Owned<vk::Sampler>>,
}

impl Textures {
    pub(super) fn new(gpu: &Arc<Gpu>, uploads: &mut Uploads) -> Result<Self> {
        let blank = Arc::new(Image::new(gpu, &ImageDescription::texture("blank", [1, 1], vk::Format::R8G8B8A8_UNORM))?);
        uploads.add(Destination::Mip { image: Arc::downgrade(&blank), level: 0, given: 1 }, &[255; 4], Urgency::Now)?;
        Ok(Self { blank, anisotropic: true, samplers: FxHashMap::default() })
    }

    pub(super) fn sampler(&mut self, gpu: &Arc<Gpu>, sampler: Sampler) -> Result<vk::Sampler> {
        Ok(match self.samplers.entry((sampler, self.anisotropic)) {
            Entry::Occupied(made) => made.get().raw(),
            Entry::Vacant(room) => room.insert(gpu::sampler(gpu, &describe(gpu, sampler, self.anisotropic))?).raw(),
        })
    }
}

fn describe(gpu: &Gpu, sampler: Sampler, anisotropic: bool) -> vk::SamplerCreateInfo<'static> {
    let filter = |filter| if filter == Filter::Nearest { vk::Filter::NEAREST } else { vk::Filter::LINEAR };
    let wrap = |wrap| match wrap {
        Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
        Wrap::MirroredRepeat => vk::SamplerAddressMode::MIRRORED_REPEAT,
        Wrap::ClampToEdge => vk::SamplerAddressMode::CLAMP_TO_EDGE,
    };
    let blends_levels = sampler.mip_filter == Some(Filter::Linear);
    let trilinear = blends_levels && [sampler.mag_filter, sampler.min_filter] == [Filter::Linear; 2];
    vk::SamplerCreateInfo::default()
        .mag_filter(filter(sampler.mag_filter))
        .min_filter(filter(sampler.min_filter))
        .mipmap_mode(if blends_levels { vk::SamplerMipmapMode::LINEAR } else { vk::SamplerMipmapMode::NEAREST })
        // A quarter stays on the first level, and still tells minification from magnification.
        .max_lod(if sampler.mip_filter.is_some() { vk::LOD_CLAMP_NONE } else { 0.25 })
        .address_mode_u(wrap(sampler.wrap_u))
        .address_mode_v(wrap(sampler.wrap_v))
        // In software it costs many times the rest of the shading.
        .anisotropy_enable(anisotropic && trilinear && gpu.features.anisotropy && !gpu.is_software)
        .max_anisotropy(gpu.limits.max_sampler_anisotropy.min(MOST_ANISOTROPY))
}

impl Uploader<'_> {
    /// Uploads an image. One that cannot be decoded gives `None`, and its materials are drawn without it.
    pub(super) fn image(&mut self, source: &rigwork_scene::Image, srgb: bool) -> Result<Option<Arc<Image>>> {
        use vk::Format as F;
        let name = format!("the image {:?}", source.name);
        let describe = |[linear, encoded]: [F; 2]| {
            ImageDescription::texture(&name, [source.width(), source.height()], if srgb { encoded } else { linear })
        };
        let plain = describe([F::R8G8B8A8_UNORM, F::R8G8B8A8_SRGB]);

        // Take the best form that it has: compressed levels, its own plain levels, or one level to make the rest from.
        if self.gpu.features.bc_textures
            && let Ok(Some(levels)) = source.mip_levels(TexelFormat::Bc7)
            // Compressed levels cannot be made by blitting, so an image without its own is better off as RGBA.
            && levels.len() > 1
        {
            let compressed = describe([F::BC7_UNORM_BLOCK, F::BC7_SRGB_BLOCK]);
            let count = compressed.levels.min(levels.len() as u32);
            return self.image_from_levels(
                &ImageDescription { levels: count, ..compressed },
                levels.iter().map(MipLevel::bytes),
            );
        }
        if let Ok(Some(levels)) = source.mip_levels(TexelFormat::Rgba8) {
            return self.image_from_levels(&plain, levels.iter().map(MipLevel::bytes));
        }
        match source.pixels() {
            Ok(pixels) => self.image_from_levels(&plain, [pixels.rgba()].into_iter()),
            Err(error) if error.kind() == ErrorKind::Disposed => Err(error.into()),
            Err(_) => Ok(None),
        }
    }

    fn image_from_levels<'a>(
        &mut self,
        description: &ImageDescription,
        levels: impl ExactSizeIterator<Item = &'a [u8]>,
    ) -> Result<Option<Arc<Image>>> {
        let image = Arc::new(Image::new(self.gpu, description)?);
        let given = description.levels.min(levels.len() as u32);
        for (level, bytes) in (0..given).zip(levels) {
            self.uploads.add(Destination::Mip { image: Arc::downgrade(&image), level, given }, bytes, self.urgency)?;
        }
        Ok(Some(image))
    }
}
