//! An engine with its own Vulkan device, animation and light has Rigwork draw two views, with motion vectors, into its passes.
//!
//! `cargo run -p rigwork-vulkan --example embed [OUT.png]`; it needs the validation layers.

#[path = "../common/mod.rs"]
mod common;
mod engine;
mod reeds;
mod target;
#[cfg(test)]
mod tests;

use ash::vk;
use rigwork_scene::DepthDirection;
use rigwork_vulkan::{EmbeddedRenderer, Pass, Tonemap, ValidationLog, Viewport};

use crate::common::Result;
use crate::engine::Engine;
use crate::target::Target;

const SIZE: vk::Extent2D = vk::Extent2D { width: 480, height: 270 };

/// The picture, and a map in its top right corner.
const AREAS: [vk::Rect2D; 2] = [
    vk::Rect2D { offset: vk::Offset2D { x: 0, y: 0 }, extent: SIZE },
    vk::Rect2D { offset: vk::Offset2D { x: 376, y: 8 }, extent: vk::Extent2D { width: 96, height: 96 } },
];

fn draw(engine: &Engine, samples: vk::SampleCountFlags, depth: DepthDirection, tonemap: Tonemap) -> Result<Target<'_>> {
    let target = Target::new(engine, SIZE, samples, depth)?.with_motion()?;
    let (scene, mut view) = reeds::scene()?;
    let mut map_view = reeds::map_view();

    // SAFETY: the device was made with the requirements, the engine waits for each frame before it begins the next,
    // and the renderer is dropped at the end of this function, before the engine.
    let mut renderer = unsafe { EmbeddedRenderer::new(engine.handles.clone(), engine.features, 1) }?;
    renderer.settings_mut().tonemap = tonemap;
    renderer.settings_mut().motion = true;

    for time in reeds::MOMENTS {
        // Each view is culled by itself, and each reed is posed once for both.
        let viewports = &mut [Viewport::new(&mut view, AREAS[0]), Viewport::new(&mut map_view, AREAS[1])];
        let mut frame = renderer.begin_views(&scene, viewports)?;
        reeds::sway(frame.poses(), time);
        // SAFETY: the engine hands over a recording command buffer that it submits once, and each `record` is inside
        // a pass over the target's attachments.
        engine.submit(|commands| unsafe {
            let mut frame = frame.prepare(commands)?;
            for (index, area) in AREAS.into_iter().enumerate() {
                let mut record =
                    |pass: Pass| frame.record(commands, &pass.with_viewport(index).with_depth_direction(depth));
                target.depth_pass(commands, area, |attachments| record(Pass::depth(attachments, area)))?;
                target.color_pass(commands, area, |attachments| record(Pass::color(attachments, area)))?;
            }
            Ok(())
        })?;
    }
    Ok(target)
}

fn main() -> Result<()> {
    let engine = Engine::new(&ValidationLog::default())?;
    let log = engine.log.clone();
    let target = draw(&engine, vk::SampleCountFlags::TYPE_4, DepthDirection::Forward, Tonemap::Neutral)?;
    let picture = target.read()?;
    let moving = target.read_motion()?.into_iter().filter(|[x, y]| x.hypot(*y) > 1e-4).count();
    println!("{moving} pixels have moved since the frame before");
    drop(target);
    drop(engine);
    common::check(&log)?;
    common::save(&picture, "embed.png")
}
