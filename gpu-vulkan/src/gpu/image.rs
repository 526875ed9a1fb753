//! Images, their views, and samplers.

use std::ops::Range;
use std::sync::Arc;

use ash::vk;

use super::memory::Backing;
use super::{Gpu, MemoryKind, MemoryRequest, Owned};
use crate::error::{During, Error, Result};

#[derive(Clone, Copy)]
pub(crate) struct ImageDescription<'a> {
    pub(crate) name: &'a str,
    pub(crate) size: [u32; 2],
    pub(crate) format: vk::Format,
    pub(crate) usage: vk::ImageUsageFlags,
    pub(crate) levels: u32,
    pub(crate) samples: u32,
    pub(crate) cube: bool,
}

impl<'a> ImageDescription<'a> {
    /// A flat image of one level and one sample.
    pub(crate) fn new(name: &'a str, size: [u32; 2], format: vk::Format, usage: vk::ImageUsageFlags) -> Self {
        Self { name, size, format, usage, levels: 1, samples: 1, cube: false }
    }

    /// A texture with every level down to one pixel, to be filled by copies and blits.
    pub(crate) fn texture(name: &'a str, size: [u32; 2], format: vk::Format) -> Self {
        use vk::ImageUsageFlags as Usage;
        let usage = Usage::SAMPLED | Usage::TRANSFER_DST | Usage::TRANSFER_SRC;
        Self { levels: size[0].max(size[1]).max(1).ilog2() + 1, ..Self::new(name, size, format, usage) }
    }
}

pub(crate) struct Image {
    view: Owned<vk::ImageView>,
    handle: Owned<vk::Image>,
    _backing: Backing,
    pub(crate) size: [u32; 2],
    pub(crate) format: vk::Format,
    pub(crate) whole: vk::ImageSubresourceRange,
}

impl Image {
    pub(crate) fn new(gpu: &Arc<Gpu>, description: &ImageDescription) -> Result<Self> {
        let ImageDescription { name, size: [width, height], format, usage, levels, samples, cube } = *description;
        let largest = gpu.limits.max_image_dimension2_d;
        if width.min(height) == 0 || width.max(height) > largest {
            let reason = format!("{name} is {width}x{height}, and the device allows 1 to {largest} pixels a side");
            return Err(Error::Unsupported(reason));
        }
        let whole = vk::ImageSubresourceRange::default()
            .aspect_mask(aspect(format))
            .level_count(levels)
            .layer_count(if cube { 6 } else { 1 });
        let info = vk::ImageCreateInfo::default()
            .flags(if cube { vk::ImageCreateFlags::CUBE_COMPATIBLE } else { vk::ImageCreateFlags::empty() })
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(vk::Extent3D { width, height, depth: 1 })
            .mip_levels(levels)
            .array_layers(whole.layer_count)
            .samples(vk::SampleCountFlags::from_raw(samples))
            .usage(usage);
        let device = gpu.device();
        // SAFETY: the size was checked above, callers use formats that Vulkan or an enabled feature guarantees, and the
        // image is bound once, to memory that meets its requirements.
        let (handle, backing) = unsafe {
            let handle = Owned::new(gpu, device.create_image(&info, None).during("create an image")?);
            let requirements = device.get_image_memory_requirements(handle.raw());
            let backing =
                Backing::new(gpu, &MemoryRequest { name, requirements, kind: MemoryKind::Device, is_linear: false })?;
            device
                .bind_image_memory(handle.raw(), backing.block.memory, backing.block.offset)
                .during("bind an image")?;
            (handle, backing)
        };
        gpu.set_name(handle.raw(), name);
        let kind = if cube { vk::ImageViewType::CUBE } else { vk::ImageViewType::TYPE_2D };
        let view = create_view(gpu, handle.raw(), format, kind, whole)?;
        Ok(Self { view, handle, _backing: backing, size: [width, height], format, whole })
    }

    pub(crate) fn raw(&self) -> vk::Image {
        self.handle.raw()
    }

    pub(crate) fn view(&self) -> vk::ImageView {
        self.view.raw()
    }

    /// A view of one level's layers, for a compute shader to write.
    pub(crate) fn level_view(&self, level: u32) -> Result<Owned<vk::ImageView>> {
        let range = self.levels(level..level + 1);
        create_view(&self.handle.gpu, self.raw(), self.format, vk::ImageViewType::TYPE_2D_ARRAY, range)
    }

    pub(crate) fn levels(&self, levels: Range<u32>) -> vk::ImageSubresourceRange {
        self.whole.base_mip_level(levels.start).level_count(levels.end - levels.start)
    }

    pub(crate) fn level_size(&self, level: u32) -> [u32; 2] {
        self.size.map(|side| (side >> level).max(1))
    }

    pub(super) fn level_layers(&self, level: u32) -> vk::ImageSubresourceLayers {
        vk::ImageSubresourceLayers::default().aspect_mask(self.whole.aspect_mask).mip_level(level).layer_count(1)
    }
}

fn aspect(format: vk::Format) -> vk::ImageAspectFlags {
    match format {
        vk::Format::D16_UNORM | vk::Format::X8_D24_UNORM_PACK32 | vk::Format::D32_SFLOAT => vk::ImageAspectFlags::DEPTH,
        _ => vk::ImageAspectFlags::COLOR,
    }
}

pub(super) fn create_view(
    gpu: &Arc<Gpu>,
    image: vk::Image,
    format: vk::Format,
    kind: vk::ImageViewType,
    range: vk::ImageSubresourceRange,
) -> Result<Owned<vk::ImageView>> {
    let info = vk::ImageViewCreateInfo::default().image(image).view_type(kind).format(format).subresource_range(range);
    // SAFETY: callers pass a live image with its own format and a range inside it.
    Ok(Owned::new(gpu, unsafe { gpu.device().create_image_view(&info, None) }.during("create an image view")?))
}

pub(crate) fn sampler(gpu: &Arc<Gpu>, info: &vk::SamplerCreateInfo) -> Result<Owned<vk::Sampler>> {
    // No image has a third axis, and Arm's GPUs sample faster where all three wrap alike.
    let info = &info.address_mode_w(info.address_mode_v);
    // SAFETY: callers ask for anisotropy only where it is enabled; nothing else in a sampler is optional.
    Ok(Owned::new(gpu, unsafe { gpu.device().create_sampler(info, None) }.during("create a sampler")?))
}

/// A sampler that blends texels and mip levels, and stops at the edges.
pub(crate) fn trilinear() -> vk::SamplerCreateInfo<'static> {
    vk::SamplerCreateInfo::default()
        .mag_filter(vk::Filter::LINEAR)
        .min_filter(vk::Filter::LINEAR)
        .mipmap_mode(vk::SamplerMipmapMode::LINEAR)
        .max_lod(vk::LOD_CLAMP_NONE)
        .address_mode_u(vk::SamplerAddressMode::CLAMP_TO_EDGE)
        .address_mode_v(vk::SamplerAddressMode::CLAMP_TO_EDGE)
}
