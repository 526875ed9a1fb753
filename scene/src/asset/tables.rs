//! A model's tables of shared data.

use std::sync::Arc;

use crate::{Camera, Clip, ClipId, Image, Light, Material, MaterialId, Mesh, Skin, Stamp, VariantId};

/// A model's meshes, materials, images, skins, clips, cameras and lights at one moment. Each slice is indexed by
/// its kind of id. Tables only grow, so an id stays valid in every later state.
#[derive(Debug, Clone)]
pub struct Assets {
    pub(crate) stamp: Stamp,
    /// Changes only when a mesh is replaced, so that other edits keep cached bounds.
    pub(crate) geometry_stamp: Stamp,
    pub(crate) meshes: Vec<Mesh>,
    pub(crate) materials: Vec<Material>,
    pub(crate) images: Vec<Image>,
    pub(crate) skins: Vec<Skin>,
    pub(crate) clips: Vec<Clip>,
    pub(crate) cameras: Vec<Camera>,
    pub(crate) lights: Vec<Light>,
    pub(crate) variants: Vec<String>,
    pub(crate) lod_screen_sizes: Arc<[f32]>,
}

impl Assets {
    pub(crate) fn new() -> Self {
        let stamp = Stamp::fresh();
        Self {
            stamp,
            geometry_stamp: stamp,
            meshes: Vec::new(),
            materials: Vec::new(),
            images: Vec::new(),
            skins: Vec::new(),
            clips: Vec::new(),
            cameras: Vec::new(),
            lights: Vec::new(),
            variants: Vec::new(),
            lod_screen_sizes: Arc::default(),
        }
    }

    /// Changes with every edit to any table.
    pub fn stamp(&self) -> Stamp {
        self.stamp
    }

    /// The meshes of every level of detail.
    pub fn meshes(&self) -> &[Mesh] {
        &self.meshes
    }

    /// The materials. Each is also the default of the slot that has its id and name.
    pub fn materials(&self) -> &[Material] {
        &self.materials
    }

    /// The images.
    pub fn images(&self) -> &[Image] {
        &self.images
    }

    /// The skins.
    pub fn skins(&self) -> &[Skin] {
        &self.skins
    }

    /// The clips.
    pub fn clips(&self) -> &[Clip] {
        &self.clips
    }

    /// The cameras.
    pub fn cameras(&self) -> &[Camera] {
        &self.cameras
    }

    /// The lights.
    pub fn lights(&self) -> &[Light] {
        &self.lights
    }

    /// The names of the material variants.
    pub fn variants(&self) -> &[String] {
        &self.variants
    }

    /// The first material, and so the first slot, with this name.
    pub fn find_material(&self, name: &str) -> Option<MaterialId> {
        self.materials.iter().position(|material| material.name == name).map(MaterialId::new)
    }

    /// The first clip with this name.
    pub fn find_clip(&self, name: &str) -> Option<ClipId> {
        self.clips.iter().position(|clip| clip.name == name).map(ClipId::new)
    }

    /// The first variant with this name.
    pub fn find_variant(&self, name: &str) -> Option<VariantId> {
        self.variants.iter().position(|variant| variant == name).map(VariantId::new)
    }

    /// The bounding sphere's diameter over the picture's height, below which `level` is used. Level 0 is also
    /// used above its size. Where the model gives no size, each level has half that of the one before.
    pub fn lod_screen_size(&self, level: usize) -> f32 {
        Self::screen_size_among(&self.lod_screen_sizes, level)
    }

    #[inline]
    pub(crate) fn screen_size_among(given: &[f32], level: usize) -> f32 {
        given.get(level).copied().unwrap_or_else(|| {
            /// By then the factor is zero in `f32`.
            const MOST_HALVINGS: usize = 255;
            let halvings = level - given.len().saturating_sub(1);
            given.last().unwrap_or(&1.0) * 0.5f32.powi(halvings.min(MOST_HALVINGS) as i32)
        })
    }
}
