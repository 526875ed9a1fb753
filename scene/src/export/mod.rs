//! Writes a model as one self-contained, valid GLB.

mod arrays;
mod buffer;
mod cameras;
mod clips;
mod document;
mod extras;
pub(crate) mod file;
mod hierarchy;
mod keys;
mod materials;
mod meshes;
mod nodes;
mod scenes;
mod shear;
mod textures;

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;

use self::document::Document;
use self::hierarchy::Hierarchy;
use crate::{Error, ErrorKind, Model, Result, Warning};

/// A model in the GLB format.
#[derive(Clone)]
pub struct Glb {
    bytes: Vec<u8>,
    warnings: Vec<Warning>,
}

impl Glb {
    /// The content of the file.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Takes the content of the file.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// What had to be changed or left out to make it valid glTF.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// Writes it to a file, whole or not at all.
    ///
    /// # Errors
    /// When the file cannot be written. An existing file then stays as it was, and no other is left behind.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        file::replace(path, &self.bytes).map_err(|error| {
            Error::new(ErrorKind::Io, format!("cannot be written: {error}")).in_file(path.display()).with_source(error)
        })
    }
}

impl fmt::Debug for Glb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Glb").field("len", &self.bytes.len()).field("warnings", &self.warnings).finish()
    }
}

impl Model {
    /// Writes the model as a GLB that needs no other file. The same model always gives the same bytes.
    ///
    /// Nodes keep their order, and materials, clips, cameras and lights keep their indices. Meshes that no node
    /// draws and images that no material shows are left out.
    ///
    /// # Errors
    /// [`Disposed`](ErrorKind::Disposed) after [`release_cpu_copies`](Self::release_cpu_copies),
    /// [`Limit`](ErrorKind::Limit) past the format's 4 GiB, and when a node's transform is not finite.
    pub fn to_glb(&self) -> Result<Glb> {
        let (mut json, mut document) = write_document(self, BTreeSet::new())?;
        if document.extensions.some_kept_in_part() {
            // The objects of one extension may refer to each other, so it is kept everywhere or nowhere.
            (json, document) = write_document(self, document.extensions.refused)?;
        }
        let bytes = rigwork_glb::write_glb(json.as_bytes(), document.buffer.bytes())
            .map_err(|error| Error::new(ErrorKind::Limit, error.to_string()))?;
        Ok(Glb { bytes, warnings: document.warnings })
    }

    /// Writes [`to_glb`](Self::to_glb) to a file, and returns its warnings.
    ///
    /// # Errors
    /// As `to_glb`, and when the file cannot be written. An existing file then stays as it was.
    pub fn save_glb(&self, path: impl AsRef<Path>) -> Result<Vec<Warning>> {
        let path = path.as_ref();
        let glb = self.to_glb().map_err(|error| error.in_file(path.display()))?;
        glb.save(path)?;
        Ok(glb.warnings)
    }
}

fn write_document(model: &Model, refused_extensions: BTreeSet<String>) -> Result<(String, Document<'_>)> {
    let mut document = Document::new(model, refused_extensions);
    let mut hierarchy = Hierarchy::new(model)?;
    let skins = document.add_skins(&mut hierarchy);
    document.add_scenes(&mut hierarchy);
    hierarchy.add_stand_ins();
    document.add_nodes(&hierarchy, &skins)?;
    document.add_materials()?;
    document.add_cameras_and_lights();
    document.add_clips(&hierarchy);
    Ok((document.finish(), document))
}
