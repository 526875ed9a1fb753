//! Drawing into the engine's command buffers and attachments.

use std::ffi::c_void;

use bytemuck::Zeroable;
use rigwork_scene::DepthDirection;
use rigwork_vulkan::ash::vk;
use rigwork_vulkan::{Attachments, Pass};

use super::device::{RigworkCommandBuffer, RigworkDevice};
use super::{AnyRenderer, RigworkRenderer};
use crate::failure::{Failure, Result, RigworkResult, guard};
use crate::handles::Handle;
use crate::pointers::{In, Out};
use crate::scene::{RigworkScene, change_scene};
use crate::values::{meaning, or_default};
use crate::view::{RigworkView, checked_aspect};

/// What a pass draws: everything; the same in two steps, with room for the engine's sky between; or depth alone.
pub const RIGWORK_PASS_COLOR: u32 = 0;
pub const RIGWORK_PASS_OPAQUE: u32 = 1;
pub const RIGWORK_PASS_BLENDED: u32 = 2;
pub const RIGWORK_PASS_DEPTH: u32 = 3;

type MakePass = fn(Attachments, vk::Rect2D) -> Pass;

const PASSES: [(u32, MakePass); 4] = [
    (RIGWORK_PASS_COLOR, Pass::color),
    (RIGWORK_PASS_OPAQUE, Pass::opaque),
    (RIGWORK_PASS_BLENDED, Pass::blended),
    (RIGWORK_PASS_DEPTH, Pass::depth),
];

/// One of the engine's passes. The callback gets it zeroed, so it can grow without a size.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkPass {
    /// A RIGWORK_PASS constant.
    pub kind: u32,
    /// A VkFormat, or zero for no colour attachment. Colour is linear and premultiplied, so 8 bits should be sRGB.
    pub color_format: i32,
    /// A VkFormat.
    pub depth_format: i32,
    /// 1 by default.
    pub samples: u32,
    pub x: i32,
    pub y: i32,
    pub width: u32,
    pub height: u32,
    /// By default depth is reversed, and is cleared to 0.
    pub forward_depth: bool,
}

/// Called with `index` counting from zero. It ends the rendering that it began last time, if any. Then it either returns
/// false, or begins dynamic rendering in the command buffer, describes that in `pass` and returns true. It must not throw.
pub type RigworkNextPass = Option<extern "C" fn(user: *mut c_void, index: u32, pass: *mut RigworkPass) -> bool>;

impl RigworkPass {
    fn checked(&self) -> Result<Pass> {
        let depth = vk::Format::from_raw(self.depth_format);
        let attachments = match self.color_format {
            0 => Attachments::depth_only(depth),
            color => Attachments::new(vk::Format::from_raw(color), depth),
        };
        let samples = or_default(self.samples, 1);
        if !samples.is_power_of_two() || self.depth_format == 0 || self.width == 0 || self.height == 0 {
            return Err(Failure::invalid("a pass needs a depth format, an area, and samples that are a power of two"));
        }
        let area = vk::Rect2D {
            offset: vk::Offset2D { x: self.x, y: self.y },
            extent: vk::Extent2D { width: self.width, height: self.height },
        };
        let make = meaning(&PASSES, self.kind, "kind")?;
        let direction = if self.forward_depth { DepthDirection::Forward } else { DepthDirection::Reversed };
        Ok(make(attachments.with_samples(vk::SampleCountFlags::from_raw(samples)), area)
            .with_depth_direction(direction))
    }
}

/// A renderer that borrows the engine's device, and never submits, waits or touches a queue.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_renderer_create_embedded(
    device: In<RigworkDevice>,
    renderer: Out<RigworkRenderer>,
) -> RigworkResult {
    guard(|| {
        renderer.put("renderer", || {
            Ok(RigworkRenderer::create(AnyRenderer::Embedded(Box::new(device.options("device")?.renderer()?))))
        })
    })
}

/// Records one frame: first its uploads, posing and shadows, and then each pass that `next_pass` begins.
///
/// `commands` must be a primary buffer that is recording and outside any rendering. Submit it once, after those of earlier
/// frames, to a queue with graphics and compute. The passes change the bound pipeline, sets, buffers and dynamic state.
/// If one fails it is left empty, the callback is still called until it returns false, and the first failure is returned.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_renderer_record(
    renderer: RigworkRenderer,
    scene: RigworkScene,
    view: RigworkView,
    aspect: f32,
    commands: RigworkCommandBuffer,
    next_pass: RigworkNextPass,
    user: *mut c_void,
) -> RigworkResult {
    change_scene(scene, |world| {
        renderer.write(|renderer| {
            view.write(|view| {
                let AnyRenderer::Embedded(renderer) = renderer else {
                    return Err(Failure::invalid(
                        "the renderer is offscreen, so it draws through rigwork_renderer_draw",
                    ));
                };
                let next_pass = next_pass.ok_or_else(|| Failure::invalid("`next_pass` is null"))?;
                let mut frame = renderer.begin(&world.scene, view, checked_aspect(aspect)?)?;
                world.animators.write_recipes(frame.recipes());
                world.animators.evaluate(frame.poses());
                let mut frame = commands.prepare(frame)?;

                // The callback must end its last pass whatever happens, so a failure does not leave the loop.
                let mut outcome = Ok(());
                for index in 0.. {
                    let mut pass = RigworkPass::zeroed();
                    if !next_pass(user, index, &raw mut pass) {
                        break;
                    }
                    outcome = outcome.and(pass.checked().and_then(|pass| commands.record(&mut frame, &pass)));
                }
                outcome
            })
        })
    })
}
