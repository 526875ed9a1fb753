//! An engine with its own Vulkan device and its own animation has Rigwork draw into its passes.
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
use rigwork_scene::{DepthDirection, Pixels};
use rigwork_vulkan::{EmbeddedRenderer, Pass, Tonemap, ValidationLog};

use crate::common::Result;
use crate::engine::Engine;
use crate::target::Target;

const SIZE: vk::Extent2D = vk::Extent2D { width: 480, height: 270 };
const ASPECT: f32 = SIZE.width as f32 / SIZE.height as f32;

fn draw(engine: &Engine, samples: vk::SampleCountFlags, depth: DepthDirection, tonemap: Tonemap) -> Result<Pixels> {
    let target = Target::new(engine, SIZE, samples, depth)?;
    let (scene, mut view) = reeds::scene()?;

    // SAFETY: the device was made with the requirements, the engine waits for each frame before it begins the next,
    // and the renderer is dropped at the end of this function, before the engine.
    let mut renderer = unsafe { EmbeddedRenderer::new(engine.handles.clone(), engine.features, 1) }?;
    renderer.settings_mut().tonemap = tonemap;

    for time in [0.0, 0.5, reeds::LAST_MOMENT] {
        let mut frame = renderer.begin(&scene, &mut view, ASPECT)?;
        reeds::sway(frame.poses(), time);
        // SAFETY: the engine hands over a recording command buffer that it submits once, and each `record` is inside
        // a pass over the target's attachments.
        engine.submit(|commands| unsafe {
            let mut frame = frame.prepare(commands)?;
            target.depth_pass(commands, |attachments| {
                frame.record(commands, &Pass::depth(attachments, SIZE.into()).with_depth_direction(depth))
            })?;
            target.color_pass(commands, |attachments| {
                frame.record(commands, &Pass::color(attachments, SIZE.into()).with_depth_direction(depth))
            })
        })?;
    }
    target.read()
}

fn main() -> Result<()> {
    let log = ValidationLog::default();
    let picture = draw(&Engine::new(&log)?, vk::SampleCountFlags::TYPE_4, DepthDirection::Forward, Tonemap::Neutral)?;
    common::check(&log)?;
    common::save(&picture, "embed.png")
}
