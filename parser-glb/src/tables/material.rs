//! Materials, textures, images and samplers. Colour factors are linear.

use std::borrow::Cow;

use super::{BufferViewIndex, ImageIndex, SamplerIndex, TextureIndex};
use crate::Uri;
use crate::field::{color, json_enum, json_object};

json_object! {
    /// A surface's look. `Material::default()` is what a primitive without a material has.
    Material {
        /// A label, which need not be unique.
        "name" => name: Option<Cow<'a, str>>,
        /// The metallic-roughness model's inputs.
        "pbrMetallicRoughness" => pbr: MetallicRoughness<'a>,
        /// A tangent-space normal map.
        "normalTexture" => normal_texture: Option<Box<TextureInfo<'a>>>,
        /// Ambient occlusion, in the red channel.
        "occlusionTexture" => occlusion_texture: Option<Box<TextureInfo<'a>>>,
        /// Emitted colour, in sRGB.
        "emissiveTexture" => emissive_texture: Option<Box<TextureInfo<'a>>>,
        /// Emitted colour.
        "emissiveFactor" by color => emissive_factor: [f32; 3],
        /// What alpha does.
        "alphaMode" => alpha_mode: AlphaMode,
        /// The alpha below which a masked surface is cut out.
        "alphaCutoff" => alpha_cutoff: f32 = 0.5,
        /// Whether back faces are drawn.
        "doubleSided" => double_sided: bool,
    }
    extensions {
        /// A multiplier for emission, from `KHR_materials_emissive_strength`.
        "KHR_materials_emissive_strength" / "emissiveStrength" => emissive_strength: f32 = 1.0,
        /// Present if `KHR_materials_unlit` turns lighting off.
        "KHR_materials_unlit" => unlit: Option<Unlit>,
        /// The inputs of the archived `KHR_materials_pbrSpecularGlossiness`.
        "KHR_materials_pbrSpecularGlossiness" => specular_glossiness: Option<Box<SpecularGlossiness<'a>>>,
    }
}

/// The mark of `KHR_materials_unlit`, which has no settings.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub struct Unlit;

impl<'a> crate::field::Field<'a> for Unlit {
    fn read(reader: &mut rigwork_json::Reader<'a>, _: &mut crate::field::Context<'_>) -> Result<Self, crate::Error> {
        reader.skip()?;
        Ok(Self)
    }
}

json_enum! {
    /// What a material's alpha does.
    AlphaMode from str or warn {
        /// Nothing.
        "OPAQUE" => Opaque,
        /// Cuts the surface out below the cutoff.
        "MASK" => Mask,
        /// Blends the surface over what is behind it.
        "BLEND" => Blend,
    }
}

json_object! {
    /// The inputs of the metallic-roughness model. Each factor multiplies its texture.
    MetallicRoughness {
        /// Colour and alpha.
        "baseColorFactor" by color => base_color_factor: [f32; 4] = [1.0; 4],
        /// Colour in sRGB, and alpha.
        "baseColorTexture" => base_color_texture: Option<Box<TextureInfo<'a>>>,
        /// From 0 (dielectric) to 1 (metal).
        "metallicFactor" => metallic_factor: f32 = 1.0,
        /// From 0 (smooth) to 1 (rough).
        "roughnessFactor" => roughness_factor: f32 = 1.0,
        /// Roughness in the green channel, and metalness in the blue.
        "metallicRoughnessTexture" => metallic_roughness_texture: Option<Box<TextureInfo<'a>>>,
    }
}

json_object! {
    /// The inputs of the specular-glossiness model. Each factor multiplies its texture.
    SpecularGlossiness {
        /// Diffuse colour and alpha.
        "diffuseFactor" by color => diffuse_factor: [f32; 4] = [1.0; 4],
        /// Diffuse colour in sRGB, and alpha.
        "diffuseTexture" => diffuse_texture: Option<Box<TextureInfo<'a>>>,
        /// Specular colour.
        "specularFactor" by color => specular_factor: [f32; 3] = [1.0; 3],
        /// From 0 (rough) to 1 (smooth).
        "glossinessFactor" => glossiness_factor: f32 = 1.0,
        /// Specular colour in sRGB, and glossiness in alpha.
        "specularGlossinessTexture" => specular_glossiness_texture: Option<Box<TextureInfo<'a>>>,
    }
}

json_object! {
    /// A material's use of a texture.
    TextureInfo {
        /// The texture. Some exporters write an unused slot without one.
        "index" => index: Option<TextureIndex>,
        /// The `n` of the `TEXCOORD_n` attribute to use.
        "texCoord" => tex_coord: u32,
        /// For a normal map, a multiplier for x and y.
        "scale" => scale: f32 = 1.0,
        /// For an occlusion map, how much of it applies.
        "strength" => strength: f32 = 1.0,
    }
    extensions {
        /// The transform of `KHR_texture_transform`.
        "KHR_texture_transform" => transform: Option<TextureTransform<'a>>,
    }
}

json_object! {
    /// A change to texture coordinates: scale, then rotation, then offset.
    TextureTransform {
        /// Added last.
        "offset" => offset: [f32; 2],
        /// In radians: u' = cos * u + sin * v, and v' = -sin * u + cos * v.
        "rotation" => rotation: f32,
        /// Applied first.
        "scale" => scale: [f32; 2] = [1.0; 2],
        /// Replaces the slot's own `tex_coord`.
        "texCoord" => tex_coord: Option<u32>,
    }
}

json_object! {
    /// An image and how to sample it.
    Texture {
        /// A label, which need not be unique.
        "name" => name: Option<Cow<'a, str>>,
        /// A PNG or JPEG image.
        "source" => source: Option<ImageIndex>,
        /// Without one, the texture repeats and filtering is the renderer's choice.
        "sampler" => sampler: Option<SamplerIndex>,
    }
    extensions {
        /// A KTX2 image to prefer to `source`, from `KHR_texture_basisu`.
        "KHR_texture_basisu" / "source" => basisu_source: Option<ImageIndex>,
        /// A WebP image to prefer to `source`, from `EXT_texture_webp`.
        "EXT_texture_webp" / "source" => webp_source: Option<ImageIndex>,
    }
}

json_object! {
    /// An encoded image, in a buffer view or at a URI.
    Image {
        /// A label, which need not be unique.
        "name" => name: Option<Cow<'a, str>>,
        /// A file or embedded data.
        "uri" => uri: Option<Uri<'a>>,
        /// The encoded bytes.
        "bufferView" => buffer_view: Option<BufferViewIndex>,
        /// The stated format. It is often wrong, so trust the leading bytes instead.
        "mimeType" => mime_type: Option<Cow<'a, str>>,
    }
}

json_object! {
    /// Filtering and wrapping.
    Sampler {
        /// A label, which need not be unique.
        "name" => name: Option<Cow<'a, str>>,
        /// For texels larger than pixels. Any choice of mip level in it has no meaning.
        "magFilter" => mag_filter: Option<Filter>,
        /// For texels smaller than pixels.
        "minFilter" => min_filter: Option<Filter>,
        /// Along u.
        "wrapS" => wrap_s: Wrap,
        /// Along v.
        "wrapT" => wrap_t: Wrap,
    }
}

json_enum! {
    /// How texels, and then mip levels, are chosen.
    Filter from u64 or warn {
        /// Blended texels of the first level.
        9729 => Linear,
        /// The nearest texel of the first level.
        9728 => Nearest,
        /// The nearest texel of the nearest level.
        9984 => NearestMipmapNearest,
        /// Blended texels of the nearest level.
        9985 => LinearMipmapNearest,
        /// The nearest texels of two levels, blended.
        9986 => NearestMipmapLinear,
        /// Blended texels of two levels, blended.
        9987 => LinearMipmapLinear,
    }
}

json_enum! {
    /// What lies outside 0 to 1.
    Wrap from u64 or warn {
        /// The image again.
        10497 => Repeat,
        /// The edge's texels.
        33071 => ClampToEdge,
        /// The image again, mirrored every other time.
        33648 => MirroredRepeat,
    }
}
