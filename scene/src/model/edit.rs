//! Changing a model's assets. Every instance sees these changes.

use super::builder::{push, push_clip};
use super::validate;
use crate::error::ensure;
use crate::{
    Assets, Clip, ClipId, Error, Image, ImageId, Material, MaterialId, Mesh, MeshId, Model, Result, Skin, SkinId,
    Stamp, VariantId,
};

impl Model {
    pub(crate) fn edit_assets<R>(&mut self, change: impl FnOnce(&mut Assets) -> R) -> R {
        self.shared.assets.edit(&mut self.assets, change)
    }

    /// Adds a material, for new parts or to override a slot with.
    ///
    /// # Errors
    /// When it uses an image that the model lacks, or a number that is not finite.
    pub fn add_material(&mut self, material: Material) -> Result<MaterialId> {
        material.validate(self.assets.images.len())?;
        Ok(self.edit_assets(|assets| MaterialId::new(push(&mut assets.materials, material))))
    }

    /// Changes a material.
    ///
    /// # Errors
    /// When there is no such material, and as [`add_material`](Self::add_material). Nothing changes then.
    pub fn edit_material(&mut self, id: MaterialId, change: impl FnOnce(&mut Material)) -> Result<()> {
        let mut material = self.assets.materials.get(id.index()).ok_or_else(|| Error::not_found(id))?.clone();
        change(&mut material);
        material.validate(self.assets.images.len()).map_err(|error| error.at(id))?;
        self.edit_assets(|assets| assets.materials[id.index()] = material);
        Ok(())
    }

    /// Makes the materials of `variant` the defaults of the model's parts. Like any edit to its nodes, this reaches
    /// only instances made afterwards; [`set_variant`](crate::ModelInstance::set_variant) changes one instance.
    ///
    /// # Errors
    /// When there is no such variant.
    pub fn apply_variant(&mut self, variant: VariantId) -> Result<()> {
        self.assets.variants.get(variant.index()).ok_or_else(|| Error::not_found(variant))?;
        let before = self.nodes.clone();
        let mut nodes = self.nodes_mut();
        for node in before.iter() {
            for (index, part) in node.parts().iter().enumerate() {
                let Some(material) = part.material_under(variant) else { continue };
                let mut part = part.clone();
                for level in part.levels.iter_mut().flatten() {
                    level.material = material;
                }
                nodes.replace_part(node.id(), index, part)?;
            }
        }
        Ok(())
    }

    /// Adds an image.
    pub fn add_image(&mut self, image: Image) -> ImageId {
        self.edit_assets(|assets| ImageId::new(push(&mut assets.images, image)))
    }

    /// Replaces an image in every texture that uses it.
    ///
    /// # Errors
    /// When there is no such image.
    pub fn replace_image(&mut self, id: ImageId, image: Image) -> Result<()> {
        self.assets.images.get(id.index()).ok_or_else(|| Error::not_found(id))?;
        self.edit_assets(|assets| assets.images[id.index()] = image);
        Ok(())
    }

    /// Adds a mesh, for new parts.
    pub fn add_mesh(&mut self, mesh: Mesh) -> MeshId {
        self.edit_assets(|assets| MeshId::new(push(&mut assets.meshes, mesh)))
    }

    /// Replaces a mesh in every part that uses it. Paint on the old mesh no longer shows.
    ///
    /// # Errors
    /// When there is no such mesh, or the new one does not fit the poses of existing instances. It must have as many
    /// morph targets as the old one, have skin weights just when that had, and use no joint that a skin of it lacks.
    pub fn replace_mesh(&mut self, id: MeshId, mesh: Mesh) -> Result<()> {
        let old = self.assets.meshes.get(id.index()).ok_or_else(|| Error::not_found(id))?;
        let before = old.morph_names().len();
        let after = mesh.morph_names().len();
        ensure!(before == after, "{id} has {before} morph targets, and its replacement has {after}");
        let before = old.joint_count();
        let after = mesh.joint_count();
        ensure!((before == 0) == (after == 0), "only one of {id} and its replacement has skin weights");
        if after > before {
            // An instance may have paired the mesh with any skin that was large enough for it.
            let sizes = self.assets.skins.iter().map(|skin| skin.joints.len());
            let smallest = sizes.filter(|&size| size >= before).min().unwrap_or(after);
            ensure!(
                after <= smallest,
                "the replacement of {id} needs {after} joints, and a skin for it has {smallest}"
            );
        }
        self.edit_assets(|assets| {
            assets.meshes[id.index()] = mesh;
            assets.geometry_stamp = Stamp::fresh();
        });
        Ok(())
    }

    /// Adds a skin, for new parts.
    ///
    /// # Errors
    /// When it names a node that the model never had, or its matrices do not match its joints.
    pub fn add_skin(&mut self, skin: Skin) -> Result<SkinId> {
        skin.validate(self.nodes.id_count())?;
        Ok(self.edit_assets(|assets| SkinId::new(push(&mut assets.skins, skin))))
    }

    /// Adds a clip.
    ///
    /// # Errors
    /// When it drives a node that the model never had, or its values do not match its times.
    pub fn add_clip(&mut self, clip: Clip) -> Result<ClipId> {
        clip.validate(self.nodes.id_count())?;
        Ok(self.edit_assets(|assets| push_clip(&mut assets.clips, clip)))
    }

    /// Sets the [screen size](Assets::lod_screen_size) of each level of detail, level 0 first.
    ///
    /// # Errors
    /// When a size is negative, not finite, or above the one before.
    pub fn set_lod_screen_sizes(&mut self, sizes: &[f32]) -> Result<()> {
        validate::lod_screen_sizes(sizes)?;
        self.edit_assets(|assets| assets.lod_screen_sizes = sizes.into());
        Ok(())
    }

    /// Frees the vertex arrays and images, for use once a renderer has uploaded them. Posing, culling and drawing by
    /// that renderer go on; export, ray casts, painting and new uploads give a `Disposed` error.
    pub fn release_cpu_copies(&mut self) {
        self.notes.source = Default::default();
        self.edit_assets(|assets| {
            for mesh in &mut assets.meshes {
                mesh.release();
            }
            for image in &mut assets.images {
                image.release();
            }
        });
    }
}
