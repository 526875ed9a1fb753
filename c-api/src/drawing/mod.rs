//! Rigwork's Vulkan renderer, offscreen or in the engine's device.

mod device;
mod embedded;

use bytemuck::Zeroable;
use rigwork_vulkan::{Background, EmbeddedRenderer, Error, Ground, Renderer, RendererOptions, Settings, Tonemap};

use crate::failure::{Failure, Result, RigworkResult, guard};
use crate::handles::{Handle, handle};
use crate::pointers::{In, Out, growable};
use crate::scene::{RigworkScene, change_scene};
use crate::values::{RigworkVec3, finite, or_default};
use crate::view::RigworkView;

/// Draws scenes with Vulkan 1.3.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkRenderer {
    pub bits: u64,
}
handle!(RigworkRenderer, AnyRenderer, "renderer");

#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkSettings {
    pub size: usize,
    /// The way that the sun's light travels.
    pub sun_direction: RigworkVec3,
    /// In lux.
    pub sun_illuminance: f32,
    /// Multiplies the light of the surroundings; 1 by default.
    pub environment_intensity: f32,
    /// Multiplies all light; 1 by default.
    pub exposure: f32,
    /// Offscreen, samples a pixel; 4 by default.
    pub samples: u32,
    /// Leaves colours linear and unbounded, for an HDR attachment.
    pub no_tonemap: bool,
    pub no_shadows: bool,
    /// Offscreen, draws a floor under the scene.
    pub ground: bool,
    /// Offscreen, leaves the background clear.
    pub transparent: bool,
}

/// What the last frame drew.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkStats {
    pub size: usize,
    pub visible: u64,
    pub draw_calls: u64,
    pub triangles: u64,
    pub posed_on_gpu: u64,
}

growable!(RigworkSettings, RigworkStats);

pub enum AnyRenderer {
    Offscreen(Box<Renderer>),
    Embedded(Box<EmbeddedRenderer>),
}

impl AnyRenderer {
    fn offscreen(&mut self) -> Result<&mut Renderer> {
        match self {
            Self::Offscreen(renderer) => Ok(renderer),
            Self::Embedded(_) => {
                Err(Failure::invalid("the renderer is embedded, so it draws through rigwork_renderer_record"))
            }
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let code = match error {
            Error::Scene(error) => return error.into(),
            Error::OutOfMemory { .. } => RigworkResult::ErrorLimit,
            Error::Unsupported(_) => RigworkResult::ErrorUnsupported,
            Error::Invalid(_) => RigworkResult::ErrorInvalid,
            _ => RigworkResult::ErrorDevice,
        };
        Self::new(code, error)
    }
}

/// A renderer with a device of its own, which draws pictures of this size.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_renderer_create_offscreen(
    width: u32,
    height: u32,
    renderer: Out<RigworkRenderer>,
) -> RigworkResult {
    guard(|| {
        renderer.put("renderer", || {
            let offscreen = Renderer::offscreen(&RendererOptions::new(width, height))?;
            Ok(RigworkRenderer::create(AnyRenderer::Offscreen(Box::new(offscreen))))
        })
    })
}

/// Destroy an embedded renderer after its frames have finished, and before the device.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_renderer_destroy(renderer: RigworkRenderer) -> RigworkResult {
    guard(|| renderer.destroy())
}

/// Sets how pictures look, from the next frame on. What is left zero goes back to its default.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_renderer_set_settings(
    renderer: RigworkRenderer,
    settings: In<RigworkSettings>,
) -> RigworkResult {
    guard(|| {
        renderer.write(|renderer| {
            let settings = checked_settings(&settings.options("settings")?)?;
            match renderer {
                AnyRenderer::Offscreen(renderer) => *renderer.settings_mut() = settings,
                AnyRenderer::Embedded(renderer) => *renderer.settings_mut() = settings,
            }
            Ok(())
        })
    })
}

fn checked_settings(given: &RigworkSettings) -> Result<Settings> {
    finite(&[given.sun_illuminance, given.environment_intensity, given.exposure], "settings")?;
    let mut settings = Settings::default();
    settings.sun.direction = or_default(given.sun_direction.checked("sun_direction")?, settings.sun.direction);
    settings.sun.illuminance = or_default(given.sun_illuminance, settings.sun.illuminance);
    settings.environment_intensity = or_default(given.environment_intensity, settings.environment_intensity);
    settings.exposure = or_default(given.exposure, settings.exposure);
    settings.samples = or_default(given.samples, settings.samples);
    settings.shadows.take_if(|_| given.no_shadows);
    settings.ground = given.ground.then(Ground::default);
    if given.no_tonemap {
        settings.tonemap = Tonemap::None;
    }
    if given.transparent {
        settings.background = Background::Transparent;
    }
    Ok(settings)
}

/// Culls, poses and draws one frame offscreen. It does not wait for the GPU.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_renderer_draw(
    renderer: RigworkRenderer,
    scene: RigworkScene,
    view: RigworkView,
) -> RigworkResult {
    change_scene(scene, |world| {
        renderer.write(|renderer| {
            view.write(|view| {
                let mut frame = renderer.offscreen()?.begin(&world.scene, view)?;
                world.animators.write_recipes(frame.recipes());
                world.animators.evaluate(frame.poses());
                Ok(frame.draw()?)
            })
        })
    })
}

/// Waits for the last offscreen frame, and copies it as sRGB with four bytes a pixel, from the top left.
#[unsafe(no_mangle)]
pub extern "C" fn rigwork_renderer_read_picture(
    renderer: RigworkRenderer,
    mut rgba: Out<u8>,
    capacity: usize,
    count: Out<usize>,
) -> RigworkResult {
    guard(|| {
        renderer.write(|renderer| {
            rgba.list(capacity, "rgba", &count, renderer.offscreen()?.read_picture()?.rgba().iter().copied())
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn rigwork_renderer_stats(renderer: RigworkRenderer, stats: Out<RigworkStats>) -> RigworkResult {
    guard(|| {
        renderer.read(|renderer| {
            let last = match renderer {
                AnyRenderer::Offscreen(renderer) => renderer.stats(),
                AnyRenderer::Embedded(renderer) => renderer.stats(),
            };
            let described = RigworkStats {
                size: 0,
                visible: last.visible as u64,
                draw_calls: last.draw_calls as u64,
                triangles: last.triangles,
                posed_on_gpu: last.posed_on_gpu as u64,
            };
            stats.describe("stats", &described)
        })
    })
}
