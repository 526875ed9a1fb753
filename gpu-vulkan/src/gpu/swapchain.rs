//! A window's surface and swapchain.

use std::ffi::CStr;
use std::sync::Arc;

use ash::{khr, vk};
use raw_window_handle::{HandleError, HasDisplayHandle, HasWindowHandle};

use super::image::create_view;
use super::loader::lock_loader;
use super::{Gpu, Instance, Owned, Queue};
use crate::error::{During, Error, Result};

/// A window that can be drawn to, such as winit's. Every type with the two raw handles is one.
pub trait Window: HasDisplayHandle + HasWindowHandle + Send + Sync + 'static {}

impl<T: HasDisplayHandle + HasWindowHandle + Send + Sync + 'static> Window for T {}

fn no_handle(error: HandleError) -> Error {
    Error::Invalid(format!("the window cannot be drawn to: {error}"))
}

pub(crate) fn surface_extensions(window: &dyn Window) -> Result<Vec<&'static CStr>> {
    let display = window.display_handle().map_err(no_handle)?.as_raw();
    let names = ash_window::enumerate_required_extensions(display).during("support this kind of window")?;
    // SAFETY: ash-window returns pointers to static C strings.
    Ok(names.iter().map(|&name| unsafe { CStr::from_ptr(name) }).collect())
}

pub(crate) struct Surface {
    raw: vk::SurfaceKHR,
    functions: khr::surface::Instance,
    instance: Arc<Instance>,
    window: Arc<dyn Window>,
}

impl Surface {
    pub(crate) fn new(instance: Arc<Instance>, window: Arc<dyn Window>) -> Result<Arc<Self>> {
        let display = window.display_handle().map_err(no_handle)?.as_raw();
        let handle = window.window_handle().map_err(no_handle)?.as_raw();
        // SAFETY: the surface keeps the window and the instance, which has `surface_extensions`, alive.
        let raw = unsafe { ash_window::create_surface(&instance.entry, &instance.raw, display, handle, None) };
        let functions = khr::surface::Instance::new(&instance.entry, &instance.raw);
        Ok(Arc::new(Self { raw: raw.during("create a surface")?, functions, instance, window }))
    }

    /// Another surface on the same window, in place of a lost one.
    pub(crate) fn renew(&self) -> Result<Arc<Self>> {
        Self::new(self.instance.clone(), self.window.clone())
    }

    pub(crate) fn supports(&self, device: vk::PhysicalDevice, family: u32) -> bool {
        // SAFETY: callers pass a device of this instance and one of its families.
        unsafe { self.functions.get_physical_device_surface_support(device, family, self.raw) }.unwrap_or(false)
    }

    /// Prefers a format that stores what it is given, because user interfaces blend in gamma space.
    pub(crate) fn format(&self, gpu: &Gpu) -> Result<vk::SurfaceFormatKHR> {
        use vk::Format as F;
        // SAFETY: the device was chosen for this surface.
        let formats =
            unsafe { self.functions.get_physical_device_surface_formats(gpu.handles.physical_device, self.raw) };
        let formats = formats.during("list surface formats")?;
        [F::B8G8R8A8_UNORM, F::R8G8B8A8_UNORM, F::A2B10G10R10_UNORM_PACK32, F::B8G8R8A8_SRGB, F::R8G8B8A8_SRGB]
            .map(|format| vk::SurfaceFormatKHR { format, color_space: vk::ColorSpaceKHR::SRGB_NONLINEAR })
            .into_iter()
            .find(|wanted| formats.contains(wanted))
            .ok_or_else(|| Error::Unsupported("the window has no sRGB format".to_owned()))
    }

    fn limits(&self, gpu: &Gpu) -> Result<vk::SurfaceCapabilitiesKHR> {
        // SAFETY: the device was chosen for this surface.
        unsafe { self.functions.get_physical_device_surface_capabilities(gpu.handles.physical_device, self.raw) }
            .during("query a surface")
    }

    /// The size that a swapchain would have now, if `size` were asked for.
    fn extent(&self, gpu: &Gpu, size: [u32; 2]) -> Result<[u32; 2]> {
        let extent = nearest_extent(&self.limits(gpu)?, size);
        Ok([extent.width, extent.height])
    }

    /// Describes a swapchain as near to `size` as the surface allows.
    fn describe(&self, gpu: &Gpu, size: [u32; 2], vsync: bool) -> Result<vk::SwapchainCreateInfoKHR<'static>> {
        let limits = self.limits(gpu)?;
        // SAFETY: the device was chosen for this surface.
        let modes =
            unsafe { self.functions.get_physical_device_surface_present_modes(gpu.handles.physical_device, self.raw) }
                .during("query a surface")?;

        let unlimited = [vk::PresentModeKHR::MAILBOX, vk::PresentModeKHR::IMMEDIATE];
        let mode = unlimited.into_iter().find(|mode| !vsync && modes.contains(mode));
        let most_images = if limits.max_image_count == 0 { u32::MAX } else { limits.max_image_count };
        // Opaque is the lowest bit, so it is taken where there is a choice.
        let alpha = 1 << limits.supported_composite_alpha.as_raw().trailing_zeros().min(3);
        let untransformed = limits.supported_transforms.contains(vk::SurfaceTransformFlagsKHR::IDENTITY);
        Ok(vk::SwapchainCreateInfoKHR::default()
            .surface(self.raw)
            // One more than the display needs, so that there is one to draw into.
            .min_image_count((limits.min_image_count + 1).min(most_images))
            .image_extent(nearest_extent(&limits, size))
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::COLOR_ATTACHMENT)
            .pre_transform(if untransformed {
                vk::SurfaceTransformFlagsKHR::IDENTITY
            } else {
                limits.current_transform
            })
            .composite_alpha(vk::CompositeAlphaFlagsKHR::from_raw(alpha))
            .present_mode(mode.unwrap_or(vk::PresentModeKHR::FIFO))
            .clipped(true))
    }
}

fn nearest_extent(limits: &vk::SurfaceCapabilitiesKHR, [width, height]: [u32; 2]) -> vk::Extent2D {
    // This width says that the window takes its size from the swapchain, as under Wayland.
    if limits.current_extent.width != u32::MAX {
        return limits.current_extent;
    }
    vk::Extent2D {
        width: width.max(limits.min_image_extent.width).min(limits.max_image_extent.width),
        height: height.max(limits.min_image_extent.height).min(limits.max_image_extent.height),
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: swapchains hold their surface, so none is left.
        unsafe { self.functions.destroy_surface(self.raw, None) }
    }
}

struct SwapchainImage {
    raw: vk::Image,
    view: Owned<vk::ImageView>,
    /// One per image: only acquiring an image again proves that its last presentation is done with the semaphore.
    drawn: Owned<vk::Semaphore>,
}

/// An image that must be drawn and presented.
pub(crate) struct Acquired {
    index: u32,
    pub(crate) image: vk::Image,
    pub(crate) view: vk::ImageView,
    /// The one to wait for before drawing, and the one to signal afterwards.
    pub(crate) semaphores: [vk::Semaphore; 2],
}

pub(crate) struct Swapchain {
    raw: vk::SwapchainKHR,
    functions: khr::swapchain::Device,
    images: Vec<SwapchainImage>,
    /// One per frame in flight.
    acquired: Vec<Owned<vk::Semaphore>>,
    pub(crate) size: [u32; 2],
    /// Whether it no longer matches the window, and should be replaced before the next frame.
    pub(crate) stale: bool,
    /// Whether its last frame was shown, but not as well as the window would like.
    is_suboptimal: bool,
    /// Whether it is the answer to a suboptimal one, and has been no better. Another would not be either.
    is_best_effort: bool,
    /// What the last acquire said.
    was_acquired_suboptimal: bool,
    gpu: Arc<Gpu>,
    surface: Arc<Surface>,
}

impl Swapchain {
    pub(crate) const RANGE: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
        aspect_mask: vk::ImageAspectFlags::COLOR,
        base_mip_level: 0,
        level_count: 1,
        base_array_layer: 0,
        layer_count: 1,
    };

    /// Makes the surface's only swapchain, or none while the window has no area. It takes over from `old`, which lets the
    /// window keep its picture meanwhile. A failure retires that one too, so it goes either way.
    pub(crate) fn new(
        gpu: &Arc<Gpu>,
        surface: &Arc<Surface>,
        format: vk::SurfaceFormatKHR,
        size: [u32; 2],
        vsync: bool,
        frames_in_flight: usize,
        old: Option<Self>,
    ) -> Result<Option<Self>> {
        let info = surface
            .describe(gpu, size, vsync)?
            .image_format(format.format)
            .image_color_space(format.color_space)
            .old_swapchain(old.as_ref().map_or(vk::SwapchainKHR::null(), |old| old.raw));
        let size = [info.image_extent.width, info.image_extent.height];
        if size.contains(&0) {
            return Ok(None);
        }
        let functions = {
            let _loader = lock_loader();
            khr::swapchain::Device::new(&gpu.handles.instance, gpu.device())
        };
        // SAFETY: the description follows what the surface reported, and `old` is of this surface and not yet retired.
        let raw = unsafe { functions.create_swapchain(&info, None) }.during("create a swapchain")?;
        let mut swapchain = Self {
            raw,
            functions,
            images: Vec::new(),
            acquired: Vec::new(),
            size,
            stale: false,
            is_suboptimal: false,
            is_best_effort: old.is_some_and(|old| old.is_suboptimal),
            was_acquired_suboptimal: false,
            gpu: gpu.clone(),
            surface: surface.clone(),
        };
        // SAFETY: the swapchain was just made.
        for raw in unsafe { swapchain.functions.get_swapchain_images(raw) }.during("list swapchain images")? {
            let view = create_view(gpu, raw, format.format, vk::ImageViewType::TYPE_2D, Self::RANGE)?;
            swapchain.images.push(SwapchainImage { raw, view, drawn: semaphore(gpu)? });
        }
        swapchain.acquired = (0..frames_in_flight).map(|_| semaphore(gpu)).collect::<Result<_>>()?;
        Ok(Some(swapchain))
    }

    /// The next image, or none if the swapchain is out of date. The frame last drawn in `slot` must have finished.
    pub(crate) fn acquire(&mut self, slot: usize) -> Result<Option<Acquired>> {
        let acquired = self.acquired[slot].raw();
        // SAFETY: the semaphore's last wait was in the slot's finished frame.
        let result = unsafe { self.functions.acquire_next_image(self.raw, u64::MAX, acquired, vk::Fence::null()) };
        // A suboptimal image is acquired all the same, and its semaphore will be signalled, so it must be drawn.
        self.was_acquired_suboptimal = matches!(result, Ok((_, true)));
        self.stale |= result.is_err();
        if result == Err(vk::Result::ERROR_OUT_OF_DATE_KHR) {
            return Ok(None);
        }
        let (index, _) = result.during("acquire a swapchain image")?;
        let image = &self.images[index as usize];
        Ok(Some(Acquired {
            index,
            image: image.raw,
            view: image.view.raw(),
            semaphores: [acquired, image.drawn.raw()],
        }))
    }

    pub(crate) fn present(&mut self, queue: &mut Queue, image: Acquired) -> Result<()> {
        let swapchains = [self.raw];
        let indices = [image.index];
        let info = vk::PresentInfoKHR::default()
            .wait_semaphores(&image.semaphores[1..])
            .swapchains(&swapchains)
            .image_indices(&indices);
        // SAFETY: the image was acquired, and a submission that signals the semaphore left it ready to present.
        let result = unsafe { self.functions.queue_present(queue.raw, &info) };
        self.stale |= result.is_err();
        if result == Err(vk::Result::ERROR_OUT_OF_DATE_KHR) {
            return Ok(());
        }
        self.is_suboptimal = result.during("present")? || self.was_acquired_suboptimal;

        // Some windows call every swapchain suboptimal, as under a scaled or rotated display. So a new one gets one try,
        // and after that only another size is a reason for the next.
        self.is_best_effort &= self.is_suboptimal;
        if self.is_suboptimal {
            self.stale |= !self.is_best_effort || self.surface.extent(&self.gpu, self.size)? != self.size;
        }
        Ok(())
    }
}

fn semaphore(gpu: &Arc<Gpu>) -> Result<Owned<vk::Semaphore>> {
    // SAFETY: the device is alive.
    Ok(Owned::new(
        gpu,
        unsafe { gpu.device().create_semaphore(&Default::default(), None) }.during("create a semaphore")?,
    ))
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        self.images.clear();
        // A lost device fails to wait, and is no longer using anything.
        _ = self.gpu.wait_idle();
        // SAFETY: no work that uses its images is left.
        unsafe { self.functions.destroy_swapchain(self.raw, None) }
    }
}
