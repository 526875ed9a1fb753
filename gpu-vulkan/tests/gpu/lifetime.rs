//! Uploads, disposal, and errors.

use ash::vk;
use rigwork_scene::glam::Vec3;
use rigwork_scene::{ErrorKind, Image, Model, ModelBuilder, Pixels, Texture, TextureSlot, shapes};
use rigwork_vulkan::{DeviceChoice, Error, Renderer, RendererOptions};

use crate::support::*;

/// A green ball with a texture of `side` squared pixels.
fn ball(side: u32) -> Model {
    let mut builder = ModelBuilder::new();
    let pixels = Pixels::new(side, side, [0, 255, 0, 255].repeat((side * side) as usize)).unwrap();
    let texture = Texture::new(builder.add_image(Image::from_pixels("green", pixels)));
    finish(builder, shapes::sphere(1.0, 16), colored(WHITE).with_texture(TextureSlot::BaseColor, texture))
}

#[test]
fn two_hundred_rounds_of_load_draw_dispose_leave_nothing_behind() {
    let mut bench = Bench::new();
    let round = |bench: &mut Bench, index: usize| {
        let model = ball(16);
        bench.try_draw(&scene_of([model.instance()])).unwrap();
        assert_eq!(model.managed().len(), 1);
        if index.is_multiple_of(2) {
            model.dispose();
        }
    };
    for index in 0..2 {
        round(&mut bench, index);
    }
    bench.wait().unwrap();
    let before = bench.resources().memory_usage();
    for index in 0..200 {
        round(&mut bench, index);
        let held = bench.resources().memory_usage().handles;
        assert!(before.handles < held && held < before.handles + 40, "{held} handles in round {index}");
    }
    bench.wait().unwrap();
    assert_eq!(bench.resources().memory_usage(), before);
}

#[test]
fn either_side_may_go_first_with_frames_in_flight() {
    let kept = ball(4);
    let mut first = Bench::new();
    let dropped = ball(4);
    first.try_draw(&scene_of([kept.instance(), dropped.instance().at(Vec3::X)])).unwrap();
    drop(dropped);
    first.try_draw(&scene_of([kept.instance()])).unwrap();
    drop(first);

    Bench::new().picture_of(&kept).assert_at(0.0, 0.0, GREEN);
    assert_eq!(kept.managed().len(), 2);
    kept.dispose();
}

#[test]
fn a_disposed_model_is_an_error_and_the_renderer_goes_on() {
    let model = ball(4);
    let mut bench = Bench::new();
    let scene = scene_of([model.instance()]);
    bench.try_draw(&scene).unwrap();
    model.dispose();
    assert!(matches!(bench.try_draw(&scene), Err(Error::Scene(error)) if error.kind() == ErrorKind::Disposed));
    bench.picture_of(&ball(4)).assert_at(0.0, 0.0, GREEN);
}

#[test]
fn a_frame_that_is_given_up_loses_no_upload() {
    let scene = scene_of([ball(8).instance()]);
    let mut bench = Bench::new();
    let mut view = bench.view.clone();
    for _ in 0..3 {
        drop(bench.begin(&scene, &mut view).unwrap());
    }
    bench.picture(&scene).assert_at(0.0, 0.0, GREEN);
}

#[test]
fn a_budget_spreads_an_upload_and_the_cpu_copies_can_go() {
    const BUDGET: u64 = 10_000;
    let mut model = ball(128);
    let mut bench = Bench::new();
    bench.resources_mut().set_upload_budget(Some(BUDGET));
    bench.resources_mut().upload(&model).unwrap();
    model.release_cpu_copies();
    let scene = scene_of([model.instance()]);
    let mut frames = 0;
    while !bench.resources().is_resident(&model) {
        let picture = bench.picture(&scene);
        assert!((1..=BUDGET).contains(&bench.stats().uploaded_bytes));
        picture.assert_at(0.0, 0.0, if bench.stats().pending_bytes == 0 { GREEN } else { NOTHING });
        frames += 1;
    }
    assert!((7..=10).contains(&frames), "{frames} frames");

    let elsewhere = Bench::new().try_draw(&scene);
    assert!(matches!(elsewhere, Err(Error::Scene(error)) if error.kind() == ErrorKind::Disposed));
}

#[test]
fn running_out_of_memory_is_an_error_that_passes() {
    let scene = scene_of([ball(256).instance()]);
    let mut bench = Bench::new();
    let mut failures = 0;
    // Each step lets the frame get a little further.
    for limit in (0..).map(|step| step * 20_000) {
        bench.resources_mut().set_memory_limit(Some(limit));
        match bench.try_draw(&scene) {
            Err(Error::OutOfMemory { .. }) => failures += 1,
            Err(other) => panic!("{other}"),
            Ok(()) => break,
        }
        bench.wait().unwrap();
    }
    assert!(failures > 20);
    bench.resources_mut().set_memory_limit(None);
    Picture(bench.read_picture().unwrap()).assert_at(0.0, 0.0, GREEN);
}

#[test]
fn disposing_of_a_model_makes_room_for_the_very_next_frame() {
    let first = ball(256);
    let mut bench = Bench::new();
    for _ in 0..2 {
        bench.picture_of(&first);
    }
    bench.wait().unwrap();
    // Room for a second model's staging, but not for its image as well.
    let limit = bench.resources().memory_usage().bytes + 400_000;
    bench.resources_mut().set_memory_limit(Some(limit));
    let scene = scene_of([ball(256).instance()]);
    assert!(matches!(bench.try_draw(&scene), Err(Error::OutOfMemory { .. })));
    first.dispose();
    bench.picture(&scene).assert_at(0.0, 0.0, GREEN);
}

#[test]
fn sizes_and_sample_counts_change_and_bad_ones_are_errors() {
    let scene = scene_of([ball(4).instance()]);
    let mut bench = Bench::new();
    assert!(matches!(bench.read_picture(), Err(Error::Invalid(_))));
    for (width, height, samples) in [(0, 8, 1), (1 << 20, 8, 1), (8, 8, 3)] {
        bench.resize(width, height);
        bench.settings_mut().samples = samples;
        assert!(matches!(bench.try_draw(&scene), Err(Error::Unsupported(_))));
    }
    for (width, height, samples) in [(33, 17, 4), (1, 1, 1)] {
        bench.resize(width, height);
        bench.settings_mut().samples = samples;
        let picture = bench.picture(&scene);
        assert_eq!((picture.0.width(), picture.0.height()), (width, height));
        assert!(picture.count(GREEN) > 0);
    }
}

#[test]
fn a_device_is_chosen_by_name_and_a_miss_lists_those_there_are() {
    let name = Bench::new().stats().device.clone();
    let mut options = RendererOptions::new(8, 8);
    options.device = name.to_uppercase().parse().unwrap();
    assert_eq!(Renderer::offscreen(&options).unwrap().stats().device, name);
    for missing in ["no such device".parse().unwrap(), DeviceChoice::Index(99)] {
        options.device = missing;
        assert!(matches!(Renderer::offscreen(&options), Err(Error::NoDevice(text)) if text.contains(&name)));
    }
}

#[test]
fn validation_reports_a_missing_barrier_and_a_leak_to_the_caller() {
    let mut options = RendererOptions::new(8, 8);
    options.validate = true;
    let renderer = Renderer::offscreen(&options).unwrap();
    let device = &renderer.handles().device;
    let info = vk::BufferCreateInfo::default().size(16).usage(vk::BufferUsageFlags::TRANSFER_DST);
    // SAFETY: the faults to be reported are harmless: the commands are never submitted, and the objects only leak.
    unsafe {
        let buffer = device.create_buffer(&info, None).unwrap();
        let needs = device.get_buffer_memory_requirements(buffer);
        let info = vk::MemoryAllocateInfo::default().memory_type_index(needs.memory_type_bits.trailing_zeros());
        device
            .bind_buffer_memory(buffer, device.allocate_memory(&info.allocation_size(needs.size), None).unwrap(), 0)
            .unwrap();
        let pool = device.create_command_pool(&Default::default(), None).unwrap();
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        let commands = device.allocate_command_buffers(&info).unwrap()[0];
        device.begin_command_buffer(commands, &Default::default()).unwrap();
        for value in 0..2 {
            device.cmd_fill_buffer(commands, buffer, 0, 16, value);
        }
    }
    let log = renderer.validation_log();
    assert!(log.take().iter().any(|message| message.contains("SYNC-HAZARD")));
    drop(renderer);
    assert!(log.take().iter().any(|message| message.contains("VkBuffer")));
}
