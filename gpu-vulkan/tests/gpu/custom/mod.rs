//! The caller's own vertex shader, fragment shader and descriptor set.

use ash::vk;
use rigwork_scene::glam::Vec3;
use rigwork_scene::{Lamp, Light, LightKind, MorphTarget};
use rigwork_vulkan::{DeviceHandles, Error, PictureChannel, SHADER_INCLUDES, ShaderDescription, Tonemap};

use crate::support::*;

/// Runs `test` with a set that holds `colors` as a uniform buffer.
fn with_swatches(
    handles: DeviceHandles,
    colors: [[f32; 4]; 2],
    test: impl FnOnce(vk::DescriptorSetLayout, vk::DescriptorSet),
) {
    let device = &handles.device;
    let ty = vk::DescriptorType::UNIFORM_BUFFER;
    let info = vk::BufferCreateInfo::default().size(32).usage(vk::BufferUsageFlags::UNIFORM_BUFFER);
    let mappable = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
    let binding = vk::DescriptorSetLayoutBinding::default().descriptor_type(ty).descriptor_count(1);
    let bindings = [binding.stage_flags(vk::ShaderStageFlags::FRAGMENT)];
    let sizes = [vk::DescriptorPoolSize { ty, descriptor_count: 1 }];
    // SAFETY: every object is made from live ones, and destroyed only after the device is idle.
    unsafe {
        let buffer = device.create_buffer(&info, None).unwrap();
        let needs = device.get_buffer_memory_requirements(buffer);
        let types = handles.instance.get_physical_device_memory_properties(handles.physical_device).memory_types;
        let index = (0..32)
            .find(|&at| needs.memory_type_bits >> at & 1 == 1 && types[at as usize].property_flags.contains(mappable));
        let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index.unwrap());
        let memory = device.allocate_memory(&info, None).unwrap();
        device.bind_buffer_memory(buffer, memory, 0).unwrap();
        device.map_memory(memory, 0, 32, Default::default()).unwrap().cast::<[[f32; 4]; 2]>().write(colors);

        let layouts = [device
            .create_descriptor_set_layout(&vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings), None)
            .unwrap()];
        let pool = device
            .create_descriptor_pool(&vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes), None)
            .unwrap();
        let set = device
            .allocate_descriptor_sets(
                &vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts),
            )
            .unwrap()[0];
        let range = [vk::DescriptorBufferInfo { buffer, offset: 0, range: 32 }];
        device.update_descriptor_sets(
            &[vk::WriteDescriptorSet::default().dst_set(set).descriptor_type(ty).buffer_info(&range)],
            &[],
        );

        test(layouts[0], set);

        device.device_wait_idle().unwrap();
        device.destroy_descriptor_pool(pool, None);
        device.destroy_descriptor_set_layout(layouts[0], None);
        device.destroy_buffer(buffer, None);
        device.free_memory(memory, None);
    }
}

#[test]
fn custom_shaders_batch_read_their_own_set_and_move_their_shadows() {
    let mut bench = Bench::showing(PictureChannel::Shaded);
    bench.settings_mut().sun.direction = Vec3::new(0.0, -1.0, -1.0);
    bench.settings_mut().environment_intensity = 0.0;
    bench.settings_mut().tonemap = Tonemap::None;
    with_swatches(bench.handles().clone(), [RED, BLUE], |layout, set| {
        let description = ShaderDescription::new("swatch", include_bytes!("spirv/swatch.frag.spv"))
            .with_vertex(include_bytes!("spirv/shift.vert.spv"))
            .with_set(layout, set);
        let mut material = colored(WHITE);
        // SAFETY: scripts/shaders built both from this crate's includes, and nothing draws once the set is gone.
        material.shader = Some(unsafe { bench.resources_mut().add_shader(&description) }.unwrap());
        let tile = model(square(0.8), material);
        let wall = model(square(4.0), colored(WHITE));
        let tiles = [(0, -1.0), (1, 1.0)].map(|(id, x)| {
            let mut instance = tile.instance().at(Vec3::ONE.with_x(0.0));
            instance.set_user_id(id);
            instance.set_user_data([x, 0.0, 0.0, 0.0]);
            instance
        });
        let picture = bench.picture(&scene_of(tiles.into_iter().chain([wall.instance()])));
        for (x, y, color) in [(-1.0, 1.0, RED), (1.0, 1.0, BLUE), (1.0, 0.0, [0.0, 0.0, 0.0, 1.0])] {
            picture.assert_at(x, y, color);
        }
        assert!(picture.at(0.0, 0.0)[1] > 0.5);
        assert_eq!(bench.stats().draw_calls, 2);
    });
}

#[test]
fn source_text_is_not_taken_for_spirv() {
    let description = ShaderDescription::new("text", SHADER_INCLUDES[0].1.as_bytes());
    // SAFETY: the bytes are refused before they reach the driver.
    assert!(matches!(unsafe { Bench::new().resources_mut().add_shader(&description) }, Err(Error::Invalid(_))));
}

#[test]
fn the_published_includes_are_complete() {
    let included =
        SHADER_INCLUDES.iter().flat_map(|(_, text)| text.lines()).filter_map(|line| line.strip_prefix("#include "));
    let paths: Vec<_> = included.map(|name| format!("rigwork/{}", name.trim_matches('"'))).collect();
    assert!(!paths.is_empty() && paths.iter().all(|path| SHADER_INCLUDES.iter().any(|(listed, _)| listed == path)));
}

#[test]
fn a_custom_shader_draws_its_materials_layers_and_can_add_its_own() {
    let mut bench = untonemapped();
    let description = ShaderDescription::new("varnish", include_bytes!("spirv/varnish.frag.spv"));
    // SAFETY: scripts/shaders built it from this crate's includes.
    let shader = unsafe { bench.resources_mut().add_shader(&description) }.unwrap();
    let mut draw = |shader, clearcoat, added| {
        let mut material = colored(RED);
        material.shader = shader;
        material.clearcoat = clearcoat;
        material.sheen_color = [0.0, 0.5, 0.0];
        let mut instance = model(rigwork_scene::shapes::sphere(2.0, 32), material).instance();
        instance.set_user_data([added, 0.0, 0.0, 0.0]);
        bench.picture(&scene_of([instance]))
    };
    let [bare, coated] = [0.0, 1.0].map(|clearcoat| draw(None, clearcoat, 0.0));
    assert!(bare.share_unlike(&coated) > 0.1);
    assert_eq!(draw(Some(shader), 0.0, 0.0).share_unlike(&bare), 0.0);
    assert_eq!(draw(Some(shader), 0.0, 1.0).share_unlike(&coated), 0.0);
}

#[test]
fn a_shader_written_against_the_first_release_draws_right() {
    let mut bench = untonemapped();
    bench.settings_mut().sun.direction = Vec3::new(0.0, -1.0, -1.0);
    let description = ShaderDescription::new("released", include_bytes!("spirv/released.frag.spv"))
        .with_vertex(include_bytes!("spirv/released.vert.spv"));
    let mut material = colored(WHITE);
    // SAFETY: scripts/shaders built both from this crate's includes.
    material.shader = Some(unsafe { bench.resources_mut().add_shader(&description) }.unwrap());
    let mut geometry = square(0.8);
    geometry.morph_targets = vec![MorphTarget::new("up", vec![[0.0, 1.0, 0.0]; 4])];
    let tile = model(geometry, material);
    let tiles = [(-1.0, 0.25, 0.5), (1.0, 1.0, 0.125)];
    let mut scene = scene_of(tiles.map(|(x, weight, z)| {
        let mut instance = tile.instance().at(Vec3::X * x);
        instance.nodes_mut().morph_weights_mut()[0] = weight;
        instance.nodes_mut().transforms_mut()[0].translation.z = z;
        instance
    }));
    scene.lamps_mut().add(Lamp::new(Light::new(LightKind::Directional)).facing(Vec3::NEG_Z));
    // Off the picture, it shades the second tile.
    scene.add(model(square(1.0), colored(WHITE)).instance().at(Vec3::new(1.0, 4.0, 3.125)));

    let first = scene.iter().next().unwrap().0;
    let picture = bench.picture(&scene);
    picture.assert_at(-1.0, 0.25, [srgb(0.25), srgb(0.5), srgb(matte(1.0)), 1.0]);
    picture.assert_at(1.0, 1.0, [1.0, srgb(0.125), 0.0, 1.0]);
    // The second tile is not touched, but its pose moves up to where the first's was.
    bench.picture(&scene);
    scene.remove(first);
    bench.picture(&scene).assert_at(1.0, 1.0, [1.0, srgb(0.125), 0.0, 1.0]);
}
