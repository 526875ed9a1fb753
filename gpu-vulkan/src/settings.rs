//! How a picture looks.

use glam::Vec3;
use rigwork_scene::Aabb;

use crate::constants::shared;
use crate::environment::Environment;

/// How a picture looks. Any of it can change between frames.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// Samples per pixel: 1, or 4 by default. 2 and 8 work where the device has them.
    pub samples: u32,
    /// What shows where no model is.
    pub background: Background,
    /// Blurs [`Background::Environment`], from the default of 0 to 1, as a mirror of this roughness would.
    pub background_blur: f32,
    /// How light is mapped to the display's range.
    pub tonemap: Tonemap,
    /// Multiplies all light before tone mapping; 1 by default, and each doubling is one stop.
    pub exposure: f32,
    /// Where the light comes from.
    pub lighting: Lighting,
    /// The surroundings under [`Lighting::Studio`] and [`Lighting::Mixed`]; `None` is the built-in studio.
    pub environment: Option<Environment>,
    /// Multiplies the environment's light; 1 by default, and 0 turns it off.
    pub environment_intensity: f32,
    /// Turns the environment about +Y, in radians.
    pub environment_rotation: f32,
    /// The sun under [`Lighting::Studio`] and [`Lighting::Mixed`].
    pub sun: Sun,
    /// The shadows of the sun and of spot lights; on by default.
    pub shadows: Option<Shadows>,
    /// Dims the environment's light in creases and where things touch; off by default. Of several views only the
    /// first has it, and only if that fills the picture.
    pub ambient_occlusion: Option<AmbientOcclusion>,
    /// A floor under the scene, with any lighting but [`Lighting::Reference`]; none by default.
    pub ground: Option<Ground>,
    /// What the pixels show.
    pub channel: PictureChannel,
    /// Draws the edges of triangles over them, where the device can.
    pub wireframe: bool,
    /// Colours instances by their level of detail: green, cyan, blue, violet, red, yellow, and round again.
    pub lod_tint: bool,
    /// Where characters are posed.
    pub posing: Posing,
    /// Remembers each frame's poses and placements, for an engine's [motion vectors](crate::Attachments::with_motion).
    pub motion: bool,
    /// Tells the parts of each draw apart, for an engine's [ids](crate::Attachments::with_ids).
    pub ids: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            samples: 4,
            background: Background::default(),
            background_blur: 0.0,
            tonemap: Tonemap::default(),
            exposure: 1.0,
            lighting: Lighting::default(),
            environment: None,
            environment_intensity: 1.0,
            environment_rotation: 0.0,
            sun: Sun::default(),
            shadows: Some(Shadows::default()),
            ambient_occlusion: None,
            ground: None,
            channel: PictureChannel::default(),
            wireframe: false,
            lod_tint: false,
            posing: Posing::default(),
            motion: false,
            ids: false,
        }
    }
}

/// Whether a frame [offers](crate::Frame::recipes) to pose characters on the GPU.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Posing {
    /// When it draws 256 animated instances or more, unless the device is itself a CPU.
    #[default]
    Auto,
    /// Never.
    Cpu,
    /// Always.
    Gpu,
}

/// What shows where no model is. Exposure and tone mapping leave all but the environment alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Background {
    /// A cool grey that darkens toward the corners.
    #[default]
    Studio,
    /// Nothing: the picture's alpha is the models' coverage. A window shows black.
    Transparent,
    /// One sRGB-encoded colour.
    Color([u8; 3]),
    /// The picture of [`Settings::environment`], as bright and as turned as its light is. Channels other than the
    /// shaded one show [`Studio`](Self::Studio).
    Environment,
}

/// How light is mapped to the display's range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tonemap {
    /// Khronos PBR Neutral: base colours come out as authored, and highlights roll off to white.
    #[default]
    Neutral,
    /// None: a picture clips at 1, and an engine's HDR attachment gets the light as it is.
    None,
}

/// Where the light comes from. A scene's [lamps](rigwork_scene::Scene::lamps) shine under all but the reference.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Lighting {
    /// The environment and the sun.
    #[default]
    Studio,
    /// The models' own punctual lights, without shadows, or the studio if there is none.
    File,
    /// One white directional light of 3 lux travelling along (-0.4, -0.7, -0.6) and nothing else, for comparing
    /// with other renderers. Textures are filtered without anisotropy.
    Reference,
    /// The environment, the sun and the models' own lights together. Their spot lights cast shadows.
    Mixed,
}

/// What the pixels show.
///
/// Every channel but [`Shaded`](Self::Shaded) is unlit and not tone mapped, and draws blended and transmissive
/// materials as opaque, without their layers. Colours are sRGB-encoded; other values are stored as they are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum PictureChannel {
    /// The lit picture.
    #[default]
    Shaded,
    /// Factor x texture x vertex colour x tint.
    BaseColor,
    /// The world-space normal after normal mapping, reversed on back faces, as `n * 0.5 + 0.5`.
    Normal,
    /// Metalness as grey.
    Metallic,
    /// Perceptual roughness as grey.
    Roughness,
    /// Ambient occlusion as grey.
    Occlusion,
    /// The emitted colour.
    Emissive,
    /// The fraction of the first UV set, in red and green.
    Uv,
    /// The instance's paint, else the mesh's vertex colour, else white.
    VertexColor,
    /// The base colour's alpha as grey.
    Alpha,
    /// A colour for each part of each instance.
    Id,
    /// Motion since the frame before, to the right in red and down in green: a half plus eight times its share of the
    /// view's width and height.
    Motion,
}

impl PictureChannel {
    pub(crate) fn index(self) -> u32 {
        match self {
            Self::Shaded => const { shared("CHANNEL_SHADED") },
            Self::BaseColor => const { shared("CHANNEL_BASE_COLOR") },
            Self::Normal => const { shared("CHANNEL_NORMAL") },
            Self::Metallic => const { shared("CHANNEL_METALLIC") },
            Self::Roughness => const { shared("CHANNEL_ROUGHNESS") },
            Self::Occlusion => const { shared("CHANNEL_OCCLUSION") },
            Self::Emissive => const { shared("CHANNEL_EMISSIVE") },
            Self::Uv => const { shared("CHANNEL_UV") },
            Self::VertexColor => const { shared("CHANNEL_VERTEX_COLOR") },
            Self::Alpha => const { shared("CHANNEL_ALPHA") },
            Self::Id => const { shared("CHANNEL_ID") },
            Self::Motion => const { shared("CHANNEL_MOTION") },
        }
    }

    pub(crate) fn is_color(self) -> bool {
        matches!(self, Self::Shaded | Self::BaseColor | Self::Emissive | Self::VertexColor)
    }
}

/// A directional light.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sun {
    /// The way its light travels, in world space; of any length.
    pub direction: Vec3,
    /// Linear RGB.
    pub color: [f32; 3],
    /// In lux; 0 turns it off. At an exposure of 1, π lux make a white surface that faces it white.
    pub illuminance: f32,
}

impl Default for Sun {
    fn default() -> Self {
        Self { direction: Vec3::new(0.36, -0.78, -0.56), color: [1.0, 0.96, 0.9], illuminance: 2.5 }
    }
}

/// Filtered shadow maps: the sun's cascades, fitted each frame to each view, and one map for each spot light.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shadows {
    /// A cascade's side in texels; 2048 by default. A spot light's map has half that.
    pub size: u32,
    /// How far from the camera the sun's reach, in metres; unlimited by default. In a large world, nearer is sharper.
    pub distance: f32,
    /// The most cascades for one view, from 1 to the default of 4. A view gets only those that would be sharper.
    pub cascades: u32,
    /// The most spot lights that cast shadows, up to 16; 8 by default. They are the nearest of those in view.
    pub spot_lights: u32,
}

impl Default for Shadows {
    fn default() -> Self {
        Self { size: 2048, distance: f32::INFINITY, cascades: 4, spot_lights: 8 }
    }
}

/// Ambient occlusion, estimated from the depth of the opaque parts in view and of the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AmbientOcclusion {
    /// How far things dim each other, in metres. By default a tenth of the picture's height at any distance.
    pub radius: Option<f32>,
    /// The power that the open share of the surroundings is raised to; 1 by default, and more is darker.
    pub strength: f32,
}

impl Default for AmbientOcclusion {
    fn default() -> Self {
        Self { radius: None, strength: 1.0 }
    }
}

/// A matte disc under the scene that catches its shadows and fades into the background. It hides nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ground {
    /// Linear RGB and opacity. At an opacity of 0 only the shadows show.
    pub color: [f32; 4],
    /// The world-space box that it lies under. By default the scene is measured each frame, as its nodes stand; a
    /// box of your own saves that work, and keeps the ground from following an animation.
    pub bounds: Option<Aabb>,
    /// Its Y in metres; by default the bottom of that box.
    pub height: Option<f32>,
}

impl Default for Ground {
    fn default() -> Self {
        Self { color: [0.23, 0.245, 0.28, 1.0], bounds: None, height: None }
    }
}
