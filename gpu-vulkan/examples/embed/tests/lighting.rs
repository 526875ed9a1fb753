//! The engine's own shadow maps and environment light our materials.

use rigwork_scene::{Lamp, Light, LightKind, Projection};
use rigwork_vulkan::{ShadowMap, ShadowTiles};

use super::*;

/// A wall across the view, and a post that stands two metres before its middle.
fn wall_and_post() -> Result<(Scene, View)> {
    let mut scene = slabs(&[&Material::new("wall"), &Material::new("post")])?;
    let post = scene.iter().last().ok_or("there is no post")?.0;
    scene[post].set_placement(rigwork_scene::Transform {
        translation: Vec3::Z * 2.0,
        scale: Vec3::new(0.02, 1.0, 1.0),
        ..Default::default()
    });
    let mut view = View::looking_at(Vec3::Z * 5.0, Vec3::ZERO);
    view.projection = Projection::Orthographic { half_width: 1.0, half_height: 3.0 / ASPECT, near: 0.0, far: 9.0 };
    Ok((scene, view))
}

/// The colour at this x, from -3 to 3, halfway up.
fn color_at(picture: &Pixels, x: f32) -> &[u8] {
    let column = ((x / 6.0 + 0.5) * SIZE.width as f32) as u32;
    &picture.rgba()[4 * (SIZE.height / 2 * SIZE.width + column) as usize..][..3]
}

#[test]
fn the_engines_shadow_map_shades_the_sun_and_a_lamp() -> Result<()> {
    with_engine(|engine| {
        for depth in [DepthDirection::Reversed, DepthDirection::Forward] {
            // A red sun from the left and a blue lamp from the right each have half of the map.
            let (mut scene, mut view) = wall_and_post()?;
            let mut blue = Light::new(LightKind::Spot { inner_angle: 0.7, outer_angle: 0.8 });
            blue.color = [0.0, 0.0, 1.0];
            blue.intensity = 60.0;
            let lamp = scene.lamps_mut().add(Lamp::new(blue).at(Vec3::new(2.0, 0.0, 4.0)).facing(Vec3::ZERO));
            let mut lights = [-4.0, 2.0].map(|x| View::looking_at(Vec3::new(x, 0.0, 4.0), Vec3::ZERO));
            lights[0].projection = Projection::Orthographic { half_width: 3.0, half_height: 3.0, near: 0.0, far: 12.0 };
            lights[1].projection = Projection::Perspective { fov_y: 1.6, aspect: None, near: 0.1, far: Some(20.0) };
            let flip = Mat4::from_scale(Vec3::new(1.0, -1.0, 1.0));
            let matrices =
                lights.each_ref().map(|light| flip * light.projection_matrix(1.0, depth) * light.view_matrix());
            let areas = [0, 240].map(|x| vk::Rect2D {
                offset: vk::Offset2D { x, y: 10 },
                extent: vk::Extent2D { width: 240, height: 240 },
            });

            let map = Target::new(engine, SIZE, vk::SampleCountFlags::TYPE_1, depth)?;
            let target = plain_target(engine)?;
            let mut renderer = renderer_on(engine)?;
            let settings = renderer.settings_mut();
            settings.shadows = None;
            settings.environment_intensity = 0.0;
            settings.tonemap = Tonemap::None;
            settings.sun.direction = lights[0].forward();
            settings.sun.color = [1.0, 0.0, 0.0];
            let [sun, spot] = &mut lights;
            let frame = renderer
                .begin_views(&scene, &mut [Viewport::casters(sun, areas[0]), Viewport::casters(spot, areas[1])])?;
            // SAFETY: as in `draw`.
            engine.submit(|commands| unsafe {
                let mut frame = frame.prepare(commands)?;
                map.depth_pass(commands, SIZE.into(), |attachments| {
                    let pass =
                        |index: usize| Pass::casters(attachments, areas[index], matrices[index]).with_viewport(index);
                    for index in 0..2 {
                        frame.record(commands, &pass(index).with_depth_direction(depth))?;
                    }
                    Ok(())
                })
            })?;

            // SAFETY: the image is ready for shaders, and outlives the renderer.
            unsafe {
                renderer.set_shadow_map(Some(ShadowMap::new(map.as_shadow_map()?, SIZE, depth, ShadowTiles::default())))
            };
            let tiles = renderer.shadow_tiles_mut().ok_or("there are no tiles")?;
            tiles.add_cascade(matrices[0], areas[0]);
            tiles.add_lamp(lamp, matrices[1], areas[1]);
            finish(engine, renderer.begin(&scene, &mut view, ASPECT)?, &target)?;
            assert_eq!(renderer.stats().shadow_maps, 0);
            let picture = target.read()?;
            let lit = [-1.9, 1.0, 1.95].map(|x| [0, 2].map(|channel| color_at(&picture, x)[channel] > 60));
            assert_eq!(lit, [[true, false], [true, true], [false, true]], "{depth:?}");
        }
        Ok(())
    })
}

#[test]
fn the_engines_cube_is_the_environment() -> Result<()> {
    with_engine(|engine| {
        let device = &engine.handles.device;
        let format = vk::Format::R16G16B16A16_SFLOAT;
        let info = vk::ImageCreateInfo::default()
            .flags(vk::ImageCreateFlags::CUBE_COMPATIBLE)
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(vk::Extent2D { width: 2, height: 2 }.into())
            .mip_levels(2)
            .array_layers(6)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_DST);
        let whole =
            vk::ImageSubresourceRange::default().aspect_mask(vk::ImageAspectFlags::COLOR).level_count(2).layer_count(6);
        let (scene, mut view) = wall_and_post()?;
        let target = plain_target(engine)?;
        // SAFETY: the cube is bound and filled before it is given, and destroyed after the renderer.
        unsafe {
            let cube = device.create_image(&info, None)?;
            let memory =
                engine.allocate(device.get_image_memory_requirements(cube), vk::MemoryPropertyFlags::DEVICE_LOCAL)?;
            device.bind_image_memory(cube, memory, 0)?;
            let info = vk::ImageViewCreateInfo::default().image(cube).view_type(vk::ImageViewType::CUBE).format(format);
            let cube_view = device.create_image_view(&info.subresource_range(whole), None)?;
            engine.submit(|commands| {
                use vk::{AccessFlags2 as Access, ImageLayout as Layout, PipelineStageFlags2 as Stage};
                let change = |from, to| {
                    let barrier = vk::ImageMemoryBarrier2::default()
                        .image(cube)
                        .subresource_range(whole)
                        .old_layout(from)
                        .new_layout(to);
                    let barrier = barrier.src_stage_mask(Stage::ALL_COMMANDS).src_access_mask(Access::MEMORY_WRITE);
                    let barriers = [barrier
                        .dst_stage_mask(Stage::ALL_COMMANDS)
                        .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE)];
                    device.cmd_pipeline_barrier2(
                        commands,
                        &vk::DependencyInfo::default().image_memory_barriers(&barriers),
                    );
                };
                change(Layout::UNDEFINED, Layout::TRANSFER_DST_OPTIMAL);
                // A mirror would show red, and a matte wall takes the last level's green.
                for (level, float32) in (0..).zip([[1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 1.0]]) {
                    let range = [whole.base_mip_level(level).level_count(1)];
                    device.cmd_clear_color_image(
                        commands,
                        cube,
                        Layout::TRANSFER_DST_OPTIMAL,
                        &vk::ClearColorValue { float32 },
                        &range,
                    );
                }
                change(Layout::TRANSFER_DST_OPTIMAL, Layout::SHADER_READ_ONLY_OPTIMAL);
                Ok(())
            })?;

            let mut renderer = renderer_on(engine)?;
            renderer.settings_mut().sun.illuminance = 0.0;
            renderer.settings_mut().tonemap = Tonemap::None;
            renderer.set_environment(Some((cube_view, 2)));
            finish(engine, renderer.begin(&scene, &mut view, ASPECT)?, &target)?;
            assert!(matches!(color_at(&target.read()?, 1.0), [0, 250..=255, 0]));
            drop(renderer);
            device.destroy_image_view(cube_view, None);
            device.destroy_image(cube, None);
            device.free_memory(memory, None);
        }
        Ok(())
    })
}
