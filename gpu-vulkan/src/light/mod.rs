//! The light of a frame: the environment, the sun, punctual lights, their shadows, and the ground.

mod cascades;
mod clusters;
mod given;
mod maps;
mod prefilter;
mod punctual;
mod shadow;

use bytemuck::Zeroable;
pub(crate) use clusters::Clusters;
pub use given::{ShadowMap, ShadowTiles};
use glam::Vec3;
pub(crate) use maps::{LightMaps, ScreenMaps};
use rigwork_scene::{Scene, Sphere, Visibility};
pub(crate) use shadow::FrameShadows;

use self::punctual::Punctuals;
use crate::layouts::FrameData;
use crate::settings::{Background, Ground, Lighting, PictureChannel, Settings, Sun};
use crate::variant::{Variant, When};
use crate::viewport::Camera;

/// As [`Lighting::Reference`] promises.
const REFERENCE_SUN: Sun = Sun { direction: Vec3::new(-0.4, -0.7, -0.6), color: [1.0; 3], illuminance: 3.0 };

/// The ground's radius over that of the scene.
const GROUND_REACH: f32 = 3.6;

/// Which kinds of punctual light a frame has.
#[derive(Clone, Copy)]
pub(crate) struct Sources {
    pub(crate) models: bool,
    pub(crate) lamps: bool,
}

impl Sources {
    /// Whether the environment and the sun shine beside them.
    fn keep_studio(self, settings: &Settings) -> bool {
        let is_replaced =
            settings.lighting == Lighting::Reference || settings.lighting == Lighting::File && self.models;
        settings.channel == PictureChannel::Shaded && !is_replaced
    }

    /// The bits of the lighting that they come to. An engine may have given a shadow map.
    pub(crate) fn variant(self, settings: &Settings, shadows_are_given: bool) -> Variant {
        let studio = self.keep_studio(settings);
        let has_shadows = settings.shadows.is_some() || shadows_are_given;
        Variant::ENVIRONMENT.when(studio && settings.environment_intensity > 0.0)
            | Variant::SHADOWS.when(studio && has_shadows && settings.sun.illuminance > 0.0)
            | Variant::LIGHTS.when(self.models || self.lamps)
    }

    /// All that can shine under these settings.
    pub(crate) fn allowed(settings: &Settings) -> Self {
        let lamps = settings.channel == PictureChannel::Shaded && settings.lighting != Lighting::Reference;
        Self { models: lamps && settings.lighting != Lighting::Studio, lamps }
    }
}

/// What the settings come to for one frame.
pub(crate) struct FrameLight {
    /// What all views have in common.
    pub(crate) data: Box<FrameData>,
    /// The bits of the lighting that is in use.
    pub(crate) variant: Variant,
    /// Its centre and radius.
    pub(crate) ground: Option<Sphere>,
    /// Whether the environment shows as the background.
    pub(crate) has_sky: bool,
    pub(crate) punctuals: Punctuals,
    pub(crate) shadows: FrameShadows,
}

impl FrameLight {
    pub(crate) fn new() -> Self {
        Self {
            data: Box::new(FrameData::zeroed()),
            variant: Variant::empty(),
            ground: None,
            has_sky: false,
            punctuals: Punctuals::default(),
            shadows: FrameShadows::default(),
        }
    }

    /// Sets up everything but the shadows, given what any of the frame's views sees.
    pub(crate) fn begin(&mut self, settings: &Settings, seen: &Visibility) {
        // Gather the punctual lights.
        let allowed = Sources::allowed(settings);
        self.shadows.clear();
        self.punctuals.clear();
        let models = allowed.models && self.punctuals.add_of_models(seen, settings.lighting == Lighting::Mixed);
        let lamps = allowed.lamps && !seen.scene().lamps().is_empty();
        if lamps {
            self.punctuals.add_lamps(seen.scene());
        }
        let sources = Sources { models, lamps };

        // The sun and the environment.
        let is_reference = settings.lighting == Lighting::Reference;
        let sun = if is_reference { REFERENCE_SUN } else { settings.sun };
        let illuminance = if is_reference || sources.keep_studio(settings) { sun.illuminance } else { 0.0 };
        let (sine, cosine) = settings.environment_rotation.sin_cos();
        let data = &mut *self.data;
        data.exposure = settings.exposure;
        data.toward_sun = (-sun.direction.normalize_or(Vec3::NEG_Y)).into();
        data.sun_color = sun.color.map(|share| share * illuminance);
        data.environment_turn = [cosine, sine];
        data.environment_intensity = settings.environment_intensity;

        // What the passes must draw.
        self.variant = sources.variant(settings, self.shadows.given.is_some());
        self.ground =
            settings.ground.filter(|_| allowed.lamps).and_then(|ground| self.lay_ground(&ground, seen.scene()));
        self.has_sky = settings.channel == PictureChannel::Shaded && settings.background == Background::Environment;
    }

    /// `None` if there is nothing to stand on it.
    fn lay_ground(&mut self, ground: &Ground, scene: &Scene) -> Option<Sphere> {
        let bounds = Some(ground.bounds.unwrap_or_else(|| scene.bounds())).filter(|bounds| !bounds.is_empty())?;
        self.data.ground_color = ground.color;
        let center = bounds.center().with_y(ground.height.unwrap_or(bounds.min.y));
        Some(Sphere { center, radius: bounds.sphere().radius * GROUND_REACH })
    }

    /// Fits the sun's cascades to the view with this `number`, if they are ours to draw.
    pub(crate) fn add_view(&mut self, settings: &Settings, number: usize, camera: &Camera, seen: &Visibility) {
        let are_ours = self.variant.contains(Variant::SHADOWS) && self.shadows.given.is_none() && camera.makes_picture;
        if let Some(shadows) = settings.shadows.filter(|_| are_ours) {
            self.shadows.add_cascades(number, camera, seen, -Vec3::from(self.data.toward_sun), &shadows);
        }
    }

    /// All that the view with this `number` is told of the light. Its lights are added to `clusters`.
    pub(crate) fn describe(&self, number: usize, camera: &Camera, clusters: &mut Clusters) -> FrameData {
        let mut data = *self.data;
        data.eye = camera.eye.into();
        data.backward = (-camera.forward()).into();
        data.orthographic = camera.is_orthographic.into();
        data.ground_disc = self.ground.map_or([0.0; 4], |disc| (disc.center - camera.eye).extend(disc.radius).into());
        self.shadows.describe(number, camera, &self.punctuals, &mut data);
        if self.variant.contains(Variant::LIGHTS) {
            clusters.add(camera, &self.punctuals, &mut data);
        }
        data
    }
}
