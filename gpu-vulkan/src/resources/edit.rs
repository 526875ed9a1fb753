//! What a caller may change of a renderer's resources.

use std::ops::Deref;

use rigwork_scene::Model;

use super::Resources;
use crate::error::Result;

/// Uploads models ahead, sets budgets and adds shaders. It dereferences to the renderer's [`Resources`].
// Not a `&mut Resources`, with which safe code could swap the resources of two devices.
#[derive(Debug)]
pub struct ResourcesMut<'a>(pub(crate) &'a mut Resources);

impl ResourcesMut<'_> {
    /// Decodes and packs a model now, ahead of its first frame. The copies run with the next frames.
    ///
    /// From here on the renderer needs none of the model's vertices or pixels, so
    /// [`Model::release_cpu_copies`] may follow at once.
    ///
    /// # Errors
    /// When memory runs out, an image or a mesh is too large for the device, or the model was disposed of or has
    /// released its CPU copies.
    pub fn upload(&mut self, model: &Model) -> Result<()> {
        self.0.release_disposed();
        self.0.update(&model.instance(), model.assets())
    }

    /// Spreads the upload of new models over frames, at most `bytes` in each, or lifts the limit with `None`.
    ///
    /// A frame copies one row of an image at the least. Edits to a resident model, and a new environment, are copied
    /// at once, so that nothing flickers; they count against that frame's budget.
    pub fn set_upload_budget(&mut self, bytes: Option<u64>) {
        self.0.uploads.budget = bytes;
    }

    /// Makes anything that would take [`MemoryUsage::bytes`](crate::MemoryUsage::bytes) past `bytes` fail with
    /// [`Error::OutOfMemory`](crate::Error::OutOfMemory), or lifts the limit with `None`.
    pub fn set_memory_limit(&mut self, bytes: Option<u64>) {
        self.0.gpu.set_memory_limit(bytes);
    }
}

impl Deref for ResourcesMut<'_> {
    type Target = Resources;

    fn deref(&self) -> &Resources {
        self.0
    }
}
