//! The engine's allocator backs our memory, and its failures are survived.

use std::ffi::{CStr, c_void};
use std::ptr::NonNull;
use std::sync::{Arc, Mutex};

use rigwork_vulkan::{DeviceHandles, Error, MemoryAllocator, MemoryBlock, MemoryKind, MemoryRequest};

use super::*;

#[derive(Default)]
struct Ledger {
    live: usize,
    granted: Vec<(String, MemoryKind)>,
    /// The kinds whose heaps are full.
    full: Vec<MemoryKind>,
    /// After this many more requests, one fails for want of the system's memory.
    fuse: Option<usize>,
}

/// Gives each request memory of its own.
struct Allocator(DeviceHandles, Arc<Mutex<Ledger>>);

// SAFETY: each block is a whole, fitting allocation of coherent memory, which is mapped until it is freed.
unsafe impl MemoryAllocator for Allocator {
    fn allocate(&mut self, request: &MemoryRequest) -> std::result::Result<MemoryBlock, vk::Result> {
        let Self(DeviceHandles { instance, physical_device, device, .. }, ledger) = self;
        let mut ledger = ledger.lock().unwrap();
        if let Some(left) = ledger.fuse.take() {
            ledger.fuse = Some(left.checked_sub(1).ok_or(vk::Result::ERROR_OUT_OF_HOST_MEMORY)?);
        }
        if ledger.full.contains(&request.kind) {
            return Err(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY);
        }
        let is_mapped = request.kind != MemoryKind::Device;
        let flags =
            if is_mapped { vk::MemoryPropertyFlags::HOST_COHERENT } else { vk::MemoryPropertyFlags::DEVICE_LOCAL };
        // SAFETY: the handles are alive, and the type is one that the request allows.
        unsafe {
            let types = instance.get_physical_device_memory_properties(*physical_device).memory_types;
            let fits = |&at: &u32| {
                request.requirements.memory_type_bits >> at & 1 == 1
                    && types[at as usize].property_flags.contains(flags)
            };
            let index = (0..32).find(fits).ok_or(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY)?;
            let info =
                vk::MemoryAllocateInfo::default().allocation_size(request.requirements.size).memory_type_index(index);
            let memory = device.allocate_memory(&info, None)?;
            let mapped =
                is_mapped.then(|| device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())).transpose()?;
            ledger.live += 1;
            ledger.granted.push((request.name.to_owned(), request.kind));
            Ok(MemoryBlock::new(memory, 0, mapped.and_then(|start| NonNull::new(start.cast())), 0))
        }
    }

    fn free(&mut self, block: MemoryBlock) {
        self.1.lock().unwrap().live -= 1;
        // SAFETY: the renderer has finished with it.
        unsafe { self.0.device.free_memory(block.memory, None) }
    }
}

fn renderer_with(engine: &Engine, ledger: &Arc<Mutex<Ledger>>) -> Result<EmbeddedRenderer> {
    let allocator = Allocator(engine.handles.clone(), ledger.clone());
    // SAFETY: as in `draw`.
    let mut renderer =
        unsafe { EmbeddedRenderer::with_allocator(engine.handles.clone(), engine.features, 1, allocator) }?;
    let settings = renderer.settings_mut();
    settings.environment_intensity = 0.0;
    settings.motion = true;
    settings.posing = rigwork_vulkan::Posing::Gpu;
    settings.shadows.as_mut().ok_or("shadows are on by default")?.size = 128;
    Ok(renderer)
}

/// The reeds, with enough copies of the first to outgrow the frame's buffers.
fn crowded() -> Result<(Scene, View)> {
    let (mut scene, view) = reeds::scene()?;
    let reed = scene.iter().nth(1).ok_or("there is no reed")?.1.clone();
    for _ in 0..60 {
        scene.add(reed.clone());
    }
    Ok((scene, view))
}

fn draw_reeds(
    engine: &Engine,
    renderer: &mut EmbeddedRenderer,
    (scene, view): &mut (Scene, View),
    target: &Target,
) -> Result<Pixels> {
    let mut frame = renderer.begin(scene, view, ASPECT)?;
    reeds::sway(frame.poses(), LAST_MOMENT);
    finish(engine, frame, target)?;
    target.read()
}

#[test]
fn full_heaps_fall_back_to_the_systems_memory_and_all_is_given_back() -> Result<()> {
    with_engine(|engine| {
        let target = plain_target(engine)?;
        let mut pictures = Vec::new();
        for full in [vec![], vec![MemoryKind::Upload], vec![MemoryKind::Upload, MemoryKind::Device]] {
            let ledger = Arc::new(Mutex::new(Ledger { full, ..Ledger::default() }));
            pictures.push(draw_reeds(engine, &mut renderer_with(engine, &ledger)?, &mut crowded()?, &target)?);
            let ledger = ledger.lock().unwrap();
            assert!(ledger.live == 0 && ledger.granted.len() > 10);
            // Animators write across characters, which write-combined memory could not bear.
            assert!(!ledger.granted.contains(&("palettes".to_owned(), MemoryKind::Upload)));
        }
        assert!(
            share(&pictures[0], &pictures[0], |found, _| found > 40) > 0.2
                && pictures.iter().all(|picture| *picture == pictures[0])
        );
        Ok(())
    })
}

#[test]
fn any_one_allocation_of_a_frame_may_fail() -> Result<()> {
    with_engine(|engine| {
        let target = plain_target(engine)?;
        let mut world = crowded()?;
        let ledger = Arc::<Mutex<Ledger>>::default();
        let expected = draw_reeds(engine, &mut renderer_with(engine, &ledger)?, &mut world, &target)?;

        // Each try gets one request further than the last would have.
        let mut renderer = renderer_with(engine, &ledger)?;
        let mut failures = 0;
        let picture = loop {
            ledger.lock().unwrap().fuse = Some(failures);
            match draw_reeds(engine, &mut renderer, &mut world, &target) {
                Ok(picture) => break picture,
                Err(error) => assert!(matches!(error.downcast_ref(), Some(Error::OutOfMemory { .. })), "{error}"),
            }
            failures += 1;
        };
        assert!(failures >= 4 && picture == expected, "{failures}");
        drop(renderer);
        assert_eq!(ledger.lock().unwrap().live, 0);
        Ok(())
    })
}

unsafe extern "system" fn refuse_memory(
    _: vk::Device,
    _: *const vk::MemoryAllocateInfo,
    _: *const vk::AllocationCallbacks,
    _: *mut vk::DeviceMemory,
) -> vk::Result {
    vk::Result::ERROR_OUT_OF_HOST_MEMORY
}

#[test]
fn our_own_allocator_reports_a_lack_of_system_memory_as_that() -> Result<()> {
    with_engine(|engine| {
        let DeviceHandles { instance, physical_device, device, .. } = &engine.handles;
        // SAFETY: the functions are the device's own, but for one of the same signature that does nothing.
        let made = unsafe {
            let find = |name: &CStr| match name.to_bytes() {
                b"vkAllocateMemory" => refuse_memory as *const c_void,
                _ => instance
                    .get_device_proc_addr(device.handle(), name.as_ptr())
                    .map_or(std::ptr::null(), |found| found as *const c_void),
            };
            let starved =
                DeviceHandles::new(instance.clone(), *physical_device, ash::Device::load_with(find, device.handle()));
            EmbeddedRenderer::new(starved, engine.features, 1)
        };
        assert!(matches!(made, Err(Error::OutOfMemory { .. })), "{made:?}");
        Ok(())
    })
}
