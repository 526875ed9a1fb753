//! The engine's picture is the one that Rigwork draws by itself.

mod frames;
mod lighting;
mod memory;

use rigwork_scene::glam::{Mat4, Vec3};
use rigwork_scene::{Material, Mesh, ModelBuilder, Node, NodePart, Pixels, Scene, View, shapes};
use rigwork_vulkan::{Background, Renderer, RendererOptions};

use super::*;

const ASPECT: f32 = SIZE.width as f32 / SIZE.height as f32;
const LAST_MOMENT: f32 = reeds::MOMENTS[2];

fn offscreen(samples: u32, tonemap: Tonemap, view_count: usize) -> Result<Pixels> {
    let mut renderer = Renderer::offscreen(&RendererOptions::new(SIZE.width, SIZE.height))?;
    renderer.settings_mut().samples = samples;
    renderer.settings_mut().background = Background::Color([0; 3]);
    renderer.settings_mut().tonemap = tonemap;
    let (scene, mut view) = reeds::scene()?;
    let mut map_view = reeds::map_view();
    let mut viewports = [Viewport::new(&mut view, AREAS[0]), Viewport::new(&mut map_view, AREAS[1])];
    let mut frame = renderer.begin_views(&scene, &mut viewports[..view_count])?;
    reeds::sway(frame.poses(), LAST_MOMENT);
    frame.draw()?;
    Ok(renderer.read_picture()?)
}

fn share(first: &Pixels, second: &Pixels, test: impl Fn(u8, u8) -> bool) -> f32 {
    let pairs = first.rgba().chunks(4).zip(second.rgba().chunks(4));
    pairs.filter(|(first, second)| (0..3).any(|at| test(first[at], second[at]))).count() as f32
        / (SIZE.width * SIZE.height) as f32
}

/// Older Vulkan loaders crash when one thread makes or destroys a device while another names an object. Rigwork guards
/// its own devices against that, but cannot guard an engine's.
fn take_turn() -> std::sync::MutexGuard<'static, ()> {
    static TURN: std::sync::Mutex<()> = std::sync::Mutex::new(());
    TURN.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

#[test]
fn the_picture_matches_the_offscreen_one() -> Result<()> {
    let _turn = take_turn();
    let log = ValidationLog::default();
    // The water is blended after the tone map here, and before it there, which moves its darkest channel a little.
    let cases = [(1, DepthDirection::Reversed, Tonemap::Neutral, 16), (4, DepthDirection::Forward, Tonemap::None, 2)];
    for (samples, depth, tonemap, tolerance) in cases {
        let embedded = draw(&Engine::new(&log)?, vk::SampleCountFlags::from_raw(samples), depth, tonemap)?.read()?;
        let expected = offscreen(samples, tonemap, 2)?;
        assert!(share(&embedded, &expected, |found, _| found > 40) > 0.3);
        let differing = share(&embedded, &expected, |found, expected| found.abs_diff(expected) > tolerance);
        assert!(differing < 0.01, "{differing} of the pixels differ with {samples} samples");
    }
    common::check(&log)
}

/// Runs `test` with an engine, and fails if validation says anything.
fn with_engine(test: impl FnOnce(&Engine) -> Result<()>) -> Result<()> {
    let _turn = take_turn();
    let log = ValidationLog::default();
    test(&Engine::new(&log)?)?;
    common::check(&log)
}

fn renderer_on(engine: &Engine) -> Result<EmbeddedRenderer> {
    // SAFETY: as in `draw`.
    Ok(unsafe { EmbeddedRenderer::new(engine.handles.clone(), engine.features, 1) }?)
}

fn plain_target(engine: &Engine) -> Result<Target<'_>> {
    Target::new(engine, SIZE, vk::SampleCountFlags::TYPE_1, DepthDirection::Reversed)
}

/// Draws a frame of one view over all of a target.
fn finish(engine: &Engine, frame: rigwork_vulkan::EmbeddedFrame, target: &Target) -> Result<()> {
    // SAFETY: as in `draw`.
    engine.submit(|commands| unsafe {
        let mut frame = frame.prepare(commands)?;
        target.depth_pass(commands, SIZE.into(), |_| ());
        target.color_pass(commands, SIZE.into(), |attachments| {
            frame.record(commands, &Pass::color(attachments, SIZE.into()))
        })
    })
}

/// Draws colour in two steps through the engine's own matrix, behind whatever depth the casters left.
fn draw_behind_casters(engine: &Engine, casters_nearness: f32) -> Result<Pixels> {
    let target = Target::new(engine, SIZE, vk::SampleCountFlags::TYPE_1, DepthDirection::Reversed)?;
    let (scene, mut view) = reeds::scene()?;
    let flip = Mat4::from_scale(Vec3::new(1.0, -1.0, 1.0));
    let camera = flip * view.projection_matrix(ASPECT, DepthDirection::Reversed) * view.view_matrix();
    let light = Mat4::from_scale(Vec3::new(1.0, 1.0, casters_nearness)) * camera;
    // SAFETY: as in `draw`.
    let mut renderer = unsafe { EmbeddedRenderer::new(engine.handles.clone(), engine.features, 1) }?;
    renderer.settings_mut().tonemap = Tonemap::None;
    let mut frame = renderer.begin_with_casters(&scene, &mut view, ASPECT, &light)?;
    reeds::sway(frame.poses(), LAST_MOMENT);
    // SAFETY: as in `draw`.
    engine.submit(|commands| unsafe {
        let mut frame = frame.prepare(commands)?;
        target.depth_pass(commands, SIZE.into(), |attachments| {
            assert!(frame.record(commands, &Pass::color(attachments, SIZE.into())).is_err());
            frame.record(commands, &Pass::casters(attachments, SIZE.into(), light))
        })?;
        target.color_pass(commands, SIZE.into(), |attachments| {
            frame.record(commands, &Pass::opaque(attachments, SIZE.into()).with_view_projection(camera))?;
            frame.record(commands, &Pass::blended(attachments, SIZE.into()).with_view_projection(camera))
        })
    })?;
    target.read()
}

#[test]
fn casters_write_depth_and_passes_take_the_engines_matrix() -> Result<()> {
    let _turn = take_turn();
    let log = ValidationLog::default();
    let expected = offscreen(1, Tonemap::None, 1)?;
    let differing = |nearness| -> Result<f32> {
        Ok(share(&draw_behind_casters(&Engine::new(&log)?, nearness)?, &expected, |found, expected| {
            found.abs_diff(expected) > 2
        }))
    };
    assert!(differing(0.1)? < 0.01, "casters that are farther away hide nothing");
    assert!(differing(2.0)? > 0.3, "casters that are nearer hide the scene");
    common::check(&log)
}

#[test]
fn reclaiming_frees_a_dropped_scene_at_once() -> Result<()> {
    let _turn = take_turn();
    let log = ValidationLog::default();
    let engine = Engine::new(&log)?;
    // SAFETY: as in `draw`; the engine has waited for every frame when `reclaim` is called.
    unsafe {
        let mut renderer = EmbeddedRenderer::new(engine.handles.clone(), engine.features, 3)?;
        let (scene, mut view) = reeds::scene()?;
        let frame = renderer.begin(&scene, &mut view, ASPECT)?;
        engine.submit(|commands| frame.prepare(commands).map(drop))?;
        renderer.reclaim();
        let before = renderer.resources().memory_usage();
        drop(scene);
        renderer.reclaim();
        let after = renderer.resources().memory_usage();
        assert!(after.bytes < before.bytes && after.handles < before.handles);
    }
    drop(engine);
    common::check(&log)
}

/// A slab across the whole view, in each of these materials from far to near.
fn slabs(materials: &[&Material]) -> Result<Scene> {
    let mut scene = Scene::new();
    for (depth, &material) in (0_u8..).zip(materials) {
        let mut builder = ModelBuilder::new();
        let mesh = builder.add_mesh(Mesh::new(shapes::cuboid(Vec3::new(20.0, 20.0, 0.1)))?);
        let part = NodePart::new(mesh, builder.add_material(material.clone()));
        builder.add_node(Node::new("slab").with_part(part));
        scene.add(builder.build()?.instance().at(Vec3::Z * f32::from(depth)));
    }
    Ok(scene)
}

#[test]
fn glass_shows_the_engines_scene_color_and_blends_without_one() -> Result<()> {
    let _turn = take_turn();
    let log = ValidationLog::default();
    let engine = Engine::new(&log)?;
    let [red, green] = [[1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 1.0]].map(|color| {
        let mut wall = Material::new("wall").with_base_color(color);
        wall.unlit = true;
        wall
    });
    let mut glass = Material::new("glass");
    glass.transmission = 1.0;
    glass.specular = 0.0;
    let target = || Target::new(&engine, SIZE, vk::SampleCountFlags::TYPE_1, DepthDirection::Reversed);
    let given = target()?;
    let shown = target()?;
    // SAFETY: as in `draw`.
    let mut renderer = unsafe { EmbeddedRenderer::new(engine.handles.clone(), engine.features, 1) }?;
    renderer.settings_mut().tonemap = Tonemap::None;
    renderer.settings_mut().sun.illuminance = 0.0;
    let draw = |renderer: &mut EmbeddedRenderer, target: &Target, materials: &[&Material]| -> Result<Vec<u8>> {
        let scene = slabs(materials)?;
        let frame = renderer.begin(&scene, &mut View::looking_at(Vec3::Z * 5.0, Vec3::ZERO), ASPECT)?;
        // SAFETY: as in `draw`.
        engine.submit(|commands| unsafe {
            let mut frame = frame.prepare(commands)?;
            target.depth_pass(commands, SIZE.into(), |attachments| {
                frame.record(commands, &Pass::depth(attachments, SIZE.into()))
            })?;
            target.color_pass(commands, SIZE.into(), |attachments| {
                frame.record(commands, &Pass::opaque(attachments, SIZE.into()))?;
                frame.record(commands, &Pass::blended(attachments, SIZE.into()))
            })
        })?;
        Ok(target.read()?.rgba()[..3].to_vec())
    };
    assert_eq!(draw(&mut renderer, &shown, &[&red, &glass])?, [255, 0, 0]);
    draw(&mut renderer, &given, &[&green])?;
    // SAFETY: the image is ready for shaders, and outlives the renderer.
    unsafe { renderer.set_scene_color(Some(given.as_texture()?)) };
    assert_eq!(draw(&mut renderer, &shown, &[&red, &glass])?, [0, 255, 0]);
    drop((renderer, given, shown));
    drop(engine);
    common::check(&log)
}
