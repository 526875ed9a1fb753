//! Materials on the device.

use std::mem::offset_of;
use std::sync::Arc;

use rigwork_scene::{AlphaMode, Assets, Material, MaterialFactor, Sampler, ShaderId, Stamp, TextureSlot};
use rustc_hash::FxHashMap;

use super::Uploader;
use super::cover::AlphaLevels;
use super::factors::{self, SLOTS};
use super::varied::{Factors, Varied};
use crate::error::Result;
use crate::gpu::{DescriptorSet, Image};
use crate::layouts::{CutoffData, MaterialData, SLOT_COUNT, UNIFORM_ALIGNMENT};
use crate::variant::{Features, TextureSlots, Variant, When};

impl TextureSlots {
    fn list(self) -> &'static [TextureSlot] {
        if self == Self::Layered { &SLOTS } else { &SLOTS[..SLOT_COUNT] }
    }
}

/// The side of the texture that a model's UVs are packed for, if it has none as large.
const LIKELY_TEXELS: f32 = 1024.0;

/// An image's content, and whether it is read as sRGB.
type ImageKey = (Stamp, bool);

/// What each slot of a set reads.
type TextureSources = (TextureSlots, [Option<(ImageKey, Sampler)>; SLOTS.len()]);

/// A descriptor set of textures, which materials that differ only in their factors share.
pub(crate) struct TextureSet {
    pub(crate) set: DescriptorSet,
    pub(crate) slots: TextureSlots,
    /// The bits of the core's slots that are filled, and of the layers'.
    variant: Variant,
    features: Features,
    _images: Vec<Arc<Image>>,
}

pub(crate) struct GpuMaterial {
    pub(crate) textures: Arc<TextureSet>,
    /// Where its data starts in [`Materials::uniforms`].
    pub(crate) offset: usize,
    pub(crate) variant: Variant,
    pub(crate) features: Features,
    pub(crate) double_sided: bool,
    /// Whether its alpha can be known to reach 1 without running its fragment shader.
    pub(crate) may_be_solid: bool,
    pub(crate) shader: Option<ShaderId>,
}

/// What was last worked out for a masked material, and from which image and cutoff.
type KnownCutoffs = Option<((Stamp, f32), Option<CutoffData>)>;

/// One model's materials, with the images and sets that they use.
#[derive(Default)]
pub(crate) struct Materials {
    pub(crate) list: Vec<GpuMaterial>,
    /// As much of each one's [`MaterialData`] as its shaders read, at aligned offsets.
    pub(crate) uniforms: Vec<u8>,
    /// Whether any of them is transmissive.
    pub(crate) transmit: bool,
    /// Those that instances have values of their own for, in the order that they were first varied.
    pub(crate) varied: Vec<Varied>,
    /// For each material, its index in `varied`.
    pub(super) ranks: Vec<Option<usize>>,
    /// Whether more was varied since the last update.
    pub(super) is_stale: bool,
    /// Where the plain copies start in the current frame's buffer of instances' materials.
    pub(crate) plain_start: usize,
    sets: FxHashMap<TextureSources, Arc<TextureSet>>,
    /// Which kind of samplers the sets have.
    pub(super) anisotropic: bool,
    /// `None` for an image that cannot be decoded.
    images: FxHashMap<ImageKey, Option<Arc<Image>>>,
    /// Of the images that masked materials show.
    alpha_levels: FxHashMap<Stamp, Option<AlphaLevels>>,
    cutoffs: Vec<KnownCutoffs>,
}

impl Materials {
    /// The most texels that one unit of UV spans in any texture, and at least what one added later is likely to.
    pub(super) fn texels_per_uv(&self, assets: &Assets) -> f32 {
        let textures = assets.materials().iter().flat_map(Material::textures);
        let spans = textures.filter_map(|(slot, texture)| {
            let image = self.images.get(&(assets.images()[texture.image.index()].stamp(), slot.is_srgb()))?.as_ref()?;
            Some(image.size[0].max(image.size[1]) as f32 * texture.transform.scale.abs().max_element())
        });
        spans.fold(LIKELY_TEXELS, f32::max)
    }

    /// How the cutoff of the material at `index` changes with the mip level, if it does.
    fn cutoffs(&mut self, assets: &Assets, index: usize) -> Option<CutoffData> {
        let material = &assets.materials()[index];
        let AlphaMode::Mask { cutoff } = material.alpha_mode else { return None };
        let image = &assets.images()[material.texture(TextureSlot::BaseColor)?.image.index()];
        let texel_cutoff = cutoff / material.base_color[3];
        let source = (image.stamp(), texel_cutoff);
        if self.cutoffs[index].is_none_or(|(known, _)| known != source) {
            let levels = self.alpha_levels.entry(image.stamp()).or_insert_with(|| AlphaLevels::of(image));
            self.cutoffs[index] = Some((source, levels.as_ref().and_then(|levels| levels.cutoffs(texel_cutoff))));
        }
        self.cutoffs[index]?.1
    }

    fn varied_factors(&self, index: usize) -> Factors {
        self.ranks[index].map_or_else(Factors::default, |rank| self.varied[rank].factors)
    }

    /// Appends the uniforms of the material at `index`, and says how to draw it.
    fn describe(&mut self, assets: &Assets, index: usize, textures: Arc<TextureSet>) -> GpuMaterial {
        let material = &assets.materials()[index];
        let cutoffs = self.cutoffs(assets, index);
        let rank = self.ranks[index];
        let varied = self.varied_factors(index);
        let layers = factors::layers(material, varied).when(textures.slots == TextureSlots::Layered);
        let reads_layers = !layers.is_empty() || material.shader.is_some();

        // Most materials need only the start of their data, and every frame copies what is written here.
        let length = match cutoffs {
            _ if reads_layers => size_of::<MaterialData>(),
            Some(_) => offset_of!(MaterialData, layers),
            None => offset_of!(MaterialData, cutoffs),
        };
        let offset = self.uniforms.len();
        let data = MaterialData {
            rank: rank.unwrap_or(0) as u32,
            ..factors::material_data(material, cutoffs.unwrap_or_default())
        };
        if let Some(rank) = rank {
            self.varied[rank].follow(material, length);
        }
        self.uniforms.extend(&bytemuck::bytes_of(&data)[..length]);
        self.uniforms.resize(offset + length.next_multiple_of(UNIFORM_ALIGNMENT), 0);

        GpuMaterial {
            offset,
            variant: textures.variant
                | Variant::MASK.when(matches!(material.alpha_mode, AlphaMode::Mask { .. }))
                | Variant::BLEND.when(material.alpha_mode == AlphaMode::Blend)
                | Variant::UNLIT.when(material.unlit)
                | Variant::CUSTOM.when(material.shader.is_some()),
            features: layers
                | textures.features.when(reads_layers)
                | Features::LEVEL_CUTOFFS.when(cutoffs.is_some())
                | Features::OWN_VALUES.when(rank.is_some()),
            double_sided: material.double_sided,
            may_be_solid: (material.base_color[3] >= 1.0 || varied.contains(MaterialFactor::BaseColor))
                && material.shader.is_none(),
            shader: material.shader,
            textures,
        }
    }
}

impl Uploader<'_> {
    /// Makes `held` match the assets. Where only factors changed, it allocates and uploads nothing.
    pub(super) fn update_materials(&mut self, held: &mut Materials, assets: &Assets) -> Result<()> {
        if held.anisotropic != self.textures.anisotropic {
            held.sets.clear();
        }

        // Describe every material anew, with the set of textures that it had if that still fits.
        held.uniforms.clear();
        held.cutoffs.resize(assets.materials().len(), None);
        held.ranks.resize(assets.materials().len(), None);
        for (index, material) in assets.materials().iter().enumerate() {
            let sources = self.sources(assets, material, held.varied_factors(index));
            let textures = match held.sets.get(&sources) {
                Some(textures) => textures.clone(),
                None => self.texture_set(held, assets, material, sources)?,
            };
            let described = held.describe(assets, index, textures);
            super::set_or_push(&mut held.list, index, described);
        }
        held.transmit = held.list.iter().any(|material| material.features.contains(Features::TRANSMISSION));
        held.anisotropic = self.textures.anisotropic;
        held.is_stale = false;

        // Let go of the sets that no material has, and then of the images that no set has.
        held.sets.retain(|_, set| Arc::strong_count(set) > 1);
        held.images.retain(|_, image| image.as_ref().is_none_or(|image| Arc::strong_count(image) > 1));
        held.alpha_levels.retain(|&image, _| held.images.contains_key(&(image, true)));
        Ok(())
    }

    fn sources(&self, assets: &Assets, material: &Material, varied: Factors) -> TextureSources {
        let sources = SLOTS.map(|slot| {
            let texture = material.texture(slot)?;
            Some(((assets.images()[texture.image.index()].stamp(), slot.is_srgb()), texture.sampler))
        });
        // A layer's images are uploaded even while its factor is zero, since they may be released before it rises.
        let is_layered = sources[SLOT_COUNT..].iter().any(Option::is_some)
            || !factors::layers(material, varied).is_empty()
            || material.shader.is_some();
        (if is_layered { self.layouts.most_slots() } else { TextureSlots::Core }, sources)
    }

    fn texture_set(
        &mut self,
        held: &mut Materials,
        assets: &Assets,
        material: &Material,
        (slots, sources): TextureSources,
    ) -> Result<Arc<TextureSet>> {
        let blank = (self.textures.blank.view(), self.textures.sampler(self.gpu, Sampler::default())?);
        let mut bindings = [blank; SLOTS.len()];
        let mut images = Vec::new();
        let mut core_bits = Variant::empty();
        let mut features = Features::empty();
        for (index, &slot) in slots.list().iter().enumerate() {
            let Some((texture, (key, sampler))) = material.texture(slot).zip(sources[index]) else { continue };
            let image = match held.images.get(&key) {
                Some(image) => image.clone(),
                None => self.image(&assets.images()[texture.image.index()], slot.is_srgb())?,
            };
            held.images.insert(key, image.clone());
            let Some(image) = image else { continue };
            bindings[index] = (image.view(), self.textures.sampler(self.gpu, sampler)?);
            images.push(image);
            if index < SLOT_COUNT {
                core_bits |= Variant::texture(index as u32);
            } else {
                features |= Features::layer_texture(index as u32);
            }
        }
        let set = DescriptorSet::new(self.layouts.material(slots), |set| {
            for &(view, sampler) in &bindings[..slots.list().len()] {
                set.texture(view, sampler);
            }
        })?;
        let textures = Arc::new(TextureSet { set, slots, variant: core_bits, features, _images: images });
        held.sets.insert((slots, sources), textures.clone());
        Ok(textures)
    }
}
