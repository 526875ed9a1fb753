//! How the picture looks.

use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use image::codecs::hdr::HdrDecoder;
use image::{DynamicImage, ImageDecoder};
use rigwork_vulkan::{
    AmbientOcclusion, Background, Environment, Ground, Lighting, PictureChannel, Posing, Settings, Tonemap,
};

use super::values;
use crate::Result;

/// A "16K" panorama, which takes 1.5 GiB as floats.
const MOST_ENVIRONMENT_PIXELS: u64 = 16_384 * 8_192;

#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Picture")]
pub struct PictureFlags {
    /// In pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = values::size)]
    pub size: [u32; 2],
    /// Samples a pixel
    #[arg(long, default_value = "4")]
    msaa: Samples,
    /// What shows where no model is
    #[arg(long, value_name = "studio|environment|transparent|black|RRGGBB", default_value = "studio", value_parser = background)]
    background: Background,
    /// Blurs the environment as a background, from 0 to 1
    #[arg(long, value_name = "AMOUNT", default_value = "0", value_parser = values::share)]
    background_blur: f32,
    /// How light is mapped to the display's range
    #[arg(long, default_value = "neutral")]
    tonemap: TonemapName,
    /// Where the light comes from
    #[arg(long, default_value = "studio")]
    lighting: LightingName,
    /// What the pixels show
    #[arg(long, default_value = "shaded")]
    channel: ChannelName,
    /// An equirectangular Radiance picture that lights the scene in place of the studio and its sun
    #[arg(long, value_name = "FILE.hdr", value_parser = crate::inputs::path_parser())]
    environment: Option<PathBuf>,
    /// Turns the environment about the vertical
    #[arg(long, value_name = "DEGREES", default_value = "0", value_parser = values::finite, allow_negative_numbers = true)]
    environment_rotation: f32,
    /// The sun's strength [default: the studio's, or 0 with --environment]
    #[arg(long, value_name = "LUX", value_parser = values::not_negative)]
    sun: Option<f32>,
    /// Dim the environment's light in creases and where things touch
    #[arg(long)]
    ambient_occlusion: bool,
    /// Multiplies all light
    #[arg(long, value_name = "FACTOR", default_value = "1", value_parser = values::positive)]
    exposure: f32,
    /// Put a floor under the scene
    #[arg(long)]
    ground: bool,
    /// Leave out the shadows
    #[arg(long)]
    no_shadows: bool,
    /// Draw the edges of triangles
    #[arg(long)]
    wireframe: bool,
    /// Colour instances by their level of detail
    #[arg(long)]
    lod_tint: bool,
    /// Where characters are posed; auto takes the GPU for a large crowd, unless the device is a CPU
    #[arg(long, default_value = "auto", help_heading = "Posing")]
    pose: PosingName,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum PosingName {
    Auto,
    Cpu,
    Gpu,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum Samples {
    #[value(name = "1")]
    One = 1,
    #[value(name = "4")]
    Four = 4,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum TonemapName {
    Neutral,
    None,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum LightingName {
    Studio,
    File,
    Mixed,
    Reference,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum ChannelName {
    Shaded,
    BaseColor,
    Normal,
    Metallic,
    Roughness,
    Occlusion,
    Emissive,
    Uv,
    VertexColor,
    Alpha,
    Id,
    Motion,
}

impl PictureFlags {
    /// Width over height.
    pub fn aspect(&self) -> f32 {
        self.size[0] as f32 / self.size[1] as f32
    }

    pub fn settings(&self) -> Result<Settings> {
        let mut settings = Settings::default();
        settings.samples = self.msaa as u32;
        settings.background = self.background;
        settings.background_blur = self.background_blur;
        settings.tonemap = match self.tonemap {
            TonemapName::Neutral => Tonemap::Neutral,
            TonemapName::None => Tonemap::None,
        };
        settings.lighting = match self.lighting {
            LightingName::Studio => Lighting::Studio,
            LightingName::File => Lighting::File,
            LightingName::Mixed => Lighting::Mixed,
            LightingName::Reference => Lighting::Reference,
        };
        settings.posing = match self.pose {
            PosingName::Auto => Posing::Auto,
            PosingName::Cpu => Posing::Cpu,
            PosingName::Gpu => Posing::Gpu,
        };
        settings.channel = self.channel.into();
        if let Some(path) = &self.environment {
            settings.environment = Some(read_environment(path).map_err(|failure| crate::about(Some(path), failure))?);
            settings.sun.illuminance = 0.0;
        }
        settings.sun.illuminance = self.sun.unwrap_or(settings.sun.illuminance);
        settings.environment_rotation = self.environment_rotation.to_radians();
        settings.ambient_occlusion = self.ambient_occlusion.then(AmbientOcclusion::default);
        settings.exposure = self.exposure;
        settings.ground = self.ground.then(Ground::default);
        settings.shadows.take_if(|_| self.no_shadows);
        settings.wireframe = self.wireframe;
        settings.lod_tint = self.lod_tint;
        Ok(settings)
    }
}

impl From<ChannelName> for PictureChannel {
    fn from(name: ChannelName) -> Self {
        match name {
            ChannelName::Shaded => Self::Shaded,
            ChannelName::BaseColor => Self::BaseColor,
            ChannelName::Normal => Self::Normal,
            ChannelName::Metallic => Self::Metallic,
            ChannelName::Roughness => Self::Roughness,
            ChannelName::Occlusion => Self::Occlusion,
            ChannelName::Emissive => Self::Emissive,
            ChannelName::Uv => Self::Uv,
            ChannelName::VertexColor => Self::VertexColor,
            ChannelName::Alpha => Self::Alpha,
            ChannelName::Id => Self::Id,
            ChannelName::Motion => Self::Motion,
        }
    }
}

fn background(text: &str) -> Result<Background, String> {
    match text {
        "studio" => Ok(Background::Studio),
        "environment" => Ok(Background::Environment),
        "transparent" => Ok(Background::Transparent),
        "black" => Ok(Background::Color([0; 3])),
        _ => values::color(text)
            .map(Background::Color)
            .map_err(|hex| format!("{hex}, or studio, environment, transparent or black")),
    }
}

fn read_environment(path: &Path) -> Result<Environment> {
    let not_radiance = |error| format!("cannot be read as a Radiance HDR picture: {error}");
    let decoder = HdrDecoder::new_nonstrict(BufReader::new(File::open(path)?)).map_err(not_radiance)?;
    let (width, height) = decoder.dimensions();
    if u64::from(width) * u64::from(height) > MOST_ENVIRONMENT_PIXELS {
        return Err(format!("{width}x{height} is past the limit of {MOST_ENVIRONMENT_PIXELS} pixels").into());
    }
    let radiance = DynamicImage::from_decoder(decoder).map_err(not_radiance)?.into_rgb32f();
    Ok(Environment::from_equirectangular(width, height, &radiance)?)
}
