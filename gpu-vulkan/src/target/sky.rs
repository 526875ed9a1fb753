//! The environment as the background.

use std::sync::Arc;

use ash::vk;
use bytemuck::{Pod, Zeroable};
use glam::{Mat3, Vec2, Vec3};

use super::screen::ScreenShader;
use crate::draw::Drawer;
use crate::environment::Environment;
use crate::error::Result;
use crate::gpu::{self, Attachments, Commands, Image, Owned};
use crate::settings::Settings;
use crate::shaders;
use crate::viewport::Camera;

/// An orthographic camera's rays all meet one point of the sky, so it is shown as through a lens of 45 degrees.
const ORTHOGRAPHIC_SLOPE: f32 = 0.414;

/// The push constants of shaders/sky.frag.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct SkyData {
    rays: [[f32; 4]; 3],
    brightness: f32,
    blur: f32,
}

impl SkyData {
    pub(super) fn new(settings: &Settings, camera: &Camera) -> Self {
        let slopes = if camera.is_orthographic {
            Vec2::new(camera.aspect, 1.0) * ORTHOGRAPHIC_SLOPE
        } else {
            camera.half_extent
        };
        // The screen's +Y is down, and the camera looks along -Z.
        let from_screen = Mat3::from_diagonal(Vec3::new(slopes.x, -slopes.y, -1.0));
        let rays =
            Mat3::from_rotation_y(-settings.environment_rotation) * Mat3::from_quat(camera.rotation) * from_screen;
        Self {
            rays: rays.to_cols_array_2d().map(|[x, y, z]| [x, y, z, 0.0]),
            brightness: (settings.environment_intensity * settings.exposure).max(0.0),
            blur: settings.background_blur.clamp(0.0, 1.0),
        }
    }
}

/// The picture at its full size, which the lighting does not keep.
pub(super) struct Sky {
    environment: Option<Environment>,
    picture: Arc<Image>,
    sampler: Owned<vk::Sampler>,
    /// With the attachments and the generation of the light maps that it was made for.
    shader: Option<((Attachments, u64), ScreenShader<SkyData>)>,
}

impl Sky {
    /// Makes `held` show the environment of the drawer's settings.
    pub(super) fn update(held: &mut Option<Self>, drawer: &mut Drawer, attachments: Attachments) -> Result<()> {
        let gpu = &drawer.resources.gpu;
        let wanted = &drawer.settings.environment;
        let sky = match held {
            Some(sky) if sky.environment == *wanted => sky,
            _ => held.insert(Self {
                environment: wanted.clone(),
                picture: Environment::or_studio(wanted).upload(gpu, &mut drawer.resources.uploads)?,
                sampler: gpu::sampler(gpu, &gpu::trilinear().address_mode_u(vk::SamplerAddressMode::REPEAT))?,
                shader: None,
            }),
        };
        let made_for = (attachments, drawer.maps.environment_generation);
        if sky.shader.as_ref().is_none_or(|(known, _)| *known != made_for) {
            let pictures = [(sky.picture.view(), sky.sampler.raw()), drawer.maps.environment()];
            sky.shader = Some((made_for, ScreenShader::new(gpu, &shaders::SKY_FRAGMENT, &pictures, attachments)?));
        }
        Ok(())
    }

    pub(super) fn record(&self, commands: &Commands, data: &SkyData) {
        if let Some((_, shader)) = &self.shader {
            shader.record(commands, data);
        }
    }
}
