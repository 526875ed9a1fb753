//! The calls that export a model, and the file that they give.

use std::fmt;
use std::path::Path;

#[cfg(feature = "compress")]
use super::compress::{Compression, Quantizer};
use super::extras::Refusals;
use super::packing::Packing;
use super::{Document, file};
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
    /// What was loaded from glTF keeps its index, unless something before it was removed. Meshes and images that an
    /// edit has put out of use, or that were built and never used, are left out.
    ///
    /// # Errors
    /// [`Disposed`](ErrorKind::Disposed) after [`release_cpu_copies`](Self::release_cpu_copies),
    /// [`Limit`](ErrorKind::Limit) past the format's 4 GiB, and when a node's transform is not finite.
    pub fn to_glb(&self) -> Result<Glb> {
        write_glb(self, &Packing::Exact)
    }

    /// As [`to_glb`](Self::to_glb), with geometry and keys welded, ordered, rounded and encoded. Nodes, names and
    /// indices are the same. A reader needs `EXT_meshopt_compression` and `KHR_mesh_quantization`.
    ///
    /// # Errors
    /// As `to_glb`, and when a setting is out of range.
    #[cfg(feature = "compress")]
    pub fn to_compressed_glb(&self, settings: &Compression) -> Result<Glb> {
        write_glb(self, &Packing::Compressed(Quantizer::new(self, settings)?))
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

fn write_glb(model: &Model, packing: &Packing) -> Result<Glb> {
    let mut document = Document::new(model, packing, Refusals::new());
    let mut chunks = document.write_chunks()?;
    if document.extensions.some_kept_in_part() {
        // The objects of one extension may refer to each other, so it is kept everywhere or nowhere.
        document = Document::new(model, packing, document.extensions.refused);
        chunks = document.write_chunks()?;
    }
    let (json, binary) = chunks;
    let bytes = rigwork_glb::write_glb(json.as_bytes(), &binary);
    Ok(Glb {
        bytes: bytes.map_err(|error| Error::new(ErrorKind::Limit, error.to_string()))?,
        warnings: document.warnings,
    })
}
