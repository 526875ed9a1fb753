//! The light of a frame: the environment, the sun and its shadows, the ground, and the models' own lights.

mod environment;
mod maps;
mod prefilter;
mod punctual;
mod shadow;
mod studio;

use ash::vk;
use bytemuck::Zeroable;
pub use environment::Environment;
use glam::{Mat4, Vec3};
pub(crate) use maps::{LightMaps, SHADOW_FORMAT, ScreenMaps};
use rigwork_scene::{Projection, Scene, View};
pub(crate) use shadow::ShadowFit;

use crate::layouts::{FrameData, LightData};
use crate::settings::{Background, Ground, Lighting, PictureChannel, Settings, Sun};
use crate::variant::{Variant, When};

const REFERENCE_SUN: Sun = Sun { direction: Vec3::new(-0.4, -0.7, -0.6), color: [1.0; 3], illuminance: 3.0 };

/// The ground's radius over that of the scene.
const GROUND_REACH: f32 = 3.6;

pub(crate) fn trilinear() -> vk::SamplerCreateInfo<'static> {
    vk::SamplerCreateInfo::default()
        .mag_filter(vk::Filter::LINEAR)
        .min_filter(vk::Filter::LINEAR)
        .mipmap_mode(vk::SamplerMipmapMode::LINEAR)
        .max_lod(vk::LOD_CLAMP_NONE)
        .address_mode_u(vk::SamplerAddressMode::CLAMP_TO_EDGE)
        .address_mode_v(vk::SamplerAddressMode::CLAMP_TO_EDGE)
}

pub(crate) fn shadow_sampler() -> vk::SamplerCreateInfo<'static> {
    trilinear()
        .mipmap_mode(vk::SamplerMipmapMode::NEAREST)
        .compare_enable(true)
        .compare_op(vk::CompareOp::GREATER_OR_EQUAL)
}

/// What the settings come to for one frame.
pub(crate) struct FrameLight {
    pub(crate) data: Box<FrameData>,
    /// The bits of the lighting that is in use.
    pub(crate) variant: Variant,
    pub(crate) has_ground: bool,
    /// Whether the environment shows as the background.
    pub(crate) has_sky: bool,
    punctual: Vec<LightData>,
}

impl FrameLight {
    pub(crate) fn new() -> Self {
        Self {
            data: Box::new(FrameData::zeroed()),
            variant: Variant::empty(),
            has_ground: false,
            has_sky: false,
            punctual: Vec::new(),
        }
    }

    /// Sets up everything but the shadows, which are fitted while culling if this returns a fit to do so.
    pub(crate) fn begin(&mut self, settings: &Settings, scene: &Scene, view: &View, aspect: f32) -> Option<ShadowFit> {
        let shaded = settings.channel == PictureChannel::Shaded;
        self.punctual.clear();
        if shaded && settings.lighting == Lighting::File {
            punctual::gather(scene, view.eye, &mut self.punctual);
        }
        let studio = shaded && settings.lighting != Lighting::Reference && self.punctual.is_empty();
        let sun = if settings.lighting == Lighting::Reference { REFERENCE_SUN } else { settings.sun };
        let travel = sun.direction.normalize_or(Vec3::NEG_Y);
        let (sine, cosine) = settings.environment_rotation.sin_cos();

        let data = &mut *self.data;
        (data.eye, data.backward) = (view.eye.into(), (-view.forward()).into());
        data.orthographic = f32::from(matches!(view.projection, Projection::Orthographic { .. }));
        data.exposure = settings.exposure;
        data.toward_sun = (-travel).into();
        data.sun_color =
            if self.punctual.is_empty() { sun.color.map(|share| share * sun.illuminance) } else { [0.0; 3] };
        (data.environment_turn, data.environment_intensity) = ([cosine, sine], settings.environment_intensity);
        data.light_count = self.punctual.len() as u32;
        data.lights[..self.punctual.len()].copy_from_slice(&self.punctual);

        self.variant = Variant::ENVIRONMENT.when(studio && settings.environment_intensity > 0.0)
            | Variant::LIGHTS.when(!self.punctual.is_empty());
        self.has_ground = settings.ground.is_some_and(|ground| studio && self.place_ground(&ground, scene, view.eye));
        self.has_sky = shaded && settings.background == Background::Environment;
        let shadows = settings.shadows.filter(|_| studio && sun.illuminance > 0.0)?;
        Some(ShadowFit::new(view, aspect, travel, shadows))
    }

    /// Returns whether there is anything to stand on it.
    fn place_ground(&mut self, ground: &Ground, scene: &Scene, eye: Vec3) -> bool {
        let bounds = ground.bounds.unwrap_or_else(|| scene.bounds());
        let centre = bounds.center().with_y(ground.height.unwrap_or(bounds.min.y));
        self.data.ground_disc = (centre - eye).extend(bounds.sphere().radius * GROUND_REACH).into();
        self.data.ground_color = ground.color;
        !bounds.is_empty()
    }

    pub(crate) fn set_shadows(&mut self, fit: &ShadowFit) {
        let (projection, texel_width) = fit.projection();
        self.data.shadow_projection = projection.to_cols_array();
        self.data.shadow_texel = 1.0 / fit.size as f32;
        self.data.shadow_normal_offset = texel_width * shadow::NORMAL_OFFSET_TEXELS;
        self.variant |= Variant::SHADOWS;
    }

    /// From positions relative to the eye to the shadow map's clip space, if there are shadows.
    pub(crate) fn shadow_projection(&self) -> Option<Mat4> {
        (self.variant.contains(Variant::SHADOWS)).then(|| Mat4::from_cols_array(&self.data.shadow_projection))
    }
}
