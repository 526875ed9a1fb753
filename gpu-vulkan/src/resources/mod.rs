//! What a renderer keeps on its device for models, and how it gets there.

mod cover;
mod edit;
mod factors;
mod geometry;
mod material;
mod pack;
mod texture;
mod varied;

use std::fmt;
use std::sync::{Arc, Mutex, Weak};

pub use edit::ResourcesMut;
pub(crate) use pack::PackedMesh;
use rigwork_scene::{Assets, Disposable, ErrorKind, Model, ModelInstance, Nodes, Stamp};
use rustc_hash::FxHashMap;

use self::geometry::GpuMesh;
use self::material::Materials;
use self::texture::Textures;
use crate::constants::shared;
use crate::error::Result;
use crate::gpu::{Gpu, MemoryUsage, lock};
use crate::pipelines::{Pipelines, SetLayouts};
use crate::upload::{Ticket, Uploads, Urgency};

/// What a renderer keeps on its device: models' geometry and images, and the caller's shaders.
///
/// A model is uploaded when it is first drawn, and again in part when it is edited. Its resources are one of its
/// [managed disposables](Model::managed): they go with it, once the frames in flight have finished. The renderer keeps
/// no model alive, and either may be dropped first.
pub struct Resources {
    pub(crate) gpu: Arc<Gpu>,
    pub(crate) uploads: Uploads,
    pub(crate) pipelines: Pipelines,
    textures: Textures,
    models: FxHashMap<Stamp, GpuModel>,
    /// The keys of the models that were disposed of since the last look.
    released: Arc<Mutex<Vec<Stamp>>>,
}

#[derive(Default)]
pub(crate) struct GpuModel {
    /// The state of the assets that it matches.
    assets: Option<Stamp>,
    /// When it can first be drawn.
    ticket: Ticket,
    pub(crate) meshes: Vec<GpuMesh>,
    pub(crate) materials: Materials,
    /// Whether it has been seen with a node so far out that its vertices need an anchor to keep their shape.
    pub(crate) has_far_nodes: bool,
    /// The topology and the pose that were last looked at for that.
    measured: Option<[Stamp; 2]>,
}

impl GpuModel {
    fn look_for_far_nodes(&mut self, nodes: &Nodes) {
        const STEP: f32 = shared("ANCHOR_STEP") as f32;
        let state = [nodes.topology_stamp(), nodes.pose_stamp()];
        if !self.has_far_nodes && self.measured.replace(state) != Some(state) {
            self.has_far_nodes = nodes.palette().any(|matrix| matrix.translation().abs().max_element() >= STEP);
        }
    }
}

/// The model's side of its resources. It holds no Vulkan object, so it can outlive the renderer and the device.
struct Lease {
    model: Stamp,
    device: String,
    released: Weak<Mutex<Vec<Stamp>>>,
}

impl Disposable for Lease {
    fn label(&self) -> String {
        format!("GPU resources on {}", self.device)
    }

    fn dispose(self: Box<Self>) {
        if let Some(released) = self.released.upgrade() {
            lock(&released).push(self.model);
        }
    }
}

/// What it takes to put one model on the device.
struct Uploader<'a> {
    gpu: &'a Arc<Gpu>,
    layouts: &'a SetLayouts,
    uploads: &'a mut Uploads,
    textures: &'a mut Textures,
    urgency: Urgency,
}

fn set_or_push<T>(list: &mut Vec<T>, index: usize, item: T) {
    match list.get_mut(index) {
        Some(slot) => *slot = item,
        None => list.push(item),
    }
}

impl Resources {
    pub(crate) fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let mut uploads = Uploads::new(gpu);
        let textures = Textures::new(gpu, &mut uploads)?;
        let pipelines = Pipelines::new(gpu)?;
        Ok(Self {
            gpu: gpu.clone(),
            uploads,
            pipelines,
            textures,
            models: FxHashMap::default(),
            released: Arc::default(),
        })
    }

    /// Whether the model is on the device, or will be with the next frame's copies. Until then it is not drawn.
    pub fn is_resident(&self, model: &Model) -> bool {
        !model.is_disposed() && self.resident(model.key()).is_some()
    }

    /// All that the renderer holds on the device, its attachments and per-frame buffers included.
    pub fn memory_usage(&self) -> MemoryUsage {
        self.gpu.usage()
    }

    /// The driver's cache of the pipelines that were built, to keep for a later run. See
    /// [`ResourcesMut::restore_pipelines`].
    ///
    /// # Errors
    /// When memory runs out.
    pub fn save_pipelines(&self) -> Result<Vec<u8>> {
        self.gpu.save_pipelines()
    }

    /// Takes effect on each model at its next update.
    pub(crate) fn set_anisotropic(&mut self, anisotropic: bool) {
        self.textures.anisotropic = anisotropic;
    }

    pub(crate) fn resident(&self, model: Stamp) -> Option<&GpuModel> {
        self.models.get(&model).filter(|held| held.assets.is_some() && self.uploads.has_reached(held.ticket))
    }

    /// Those of a model that has been [updated](Self::update).
    pub(crate) fn materials_mut(&mut self, model: Stamp) -> &mut Materials {
        &mut self.models.entry(model).or_default().materials
    }

    /// A model that has been [updated](Self::update), whether or not its copies have been made.
    pub(crate) fn for_warming(&mut self, model: Stamp) -> (&GpuModel, &mut Pipelines) {
        (self.models.entry(model).or_default(), &mut self.pipelines)
    }

    /// Retires the resources of the models that are gone.
    pub(crate) fn release_disposed(&mut self) {
        let mut released = lock(&self.released);
        if !released.is_empty() {
            for model in released.drain(..) {
                self.models.remove(&model);
            }
            self.uploads.forget_cancelled();
        }
    }

    /// Brings the instance's model up to date with `assets`. After a failure, another call goes on where this stopped.
    pub(crate) fn update(&mut self, instance: &ModelInstance, assets: &Assets) -> Result<()> {
        let key = instance.model_key();
        if instance.is_disposed() {
            return Err(rigwork_scene::Error::new(ErrorKind::Disposed, "a model in the scene was disposed").into());
        }

        // A model that is new here is to say when it is disposed of.
        if !self.models.contains_key(&key) {
            instance.manage(Lease {
                model: key,
                device: self.gpu.name.clone(),
                released: Arc::downgrade(&self.released),
            })?;
        }
        let held = self.models.entry(key).or_default();
        held.look_for_far_nodes(instance.nodes());
        let is_current = !held.materials.is_stale && held.materials.anisotropic == self.textures.anisotropic;
        if is_current && held.assets == Some(assets.stamp()) {
            return Ok(());
        }

        // A model that is being shown cannot wait for the budget, or it would flicker.
        let shown = held.assets.is_some() && self.uploads.has_reached(held.ticket);
        let mut uploader = Uploader {
            gpu: &self.gpu,
            layouts: &self.pipelines.layouts,
            uploads: &mut self.uploads,
            textures: &mut self.textures,
            urgency: if shown { Urgency::Now } else { Urgency::UnderBudget },
        };
        uploader.update_materials(&mut held.materials, assets)?;
        uploader.update_meshes(&mut held.meshes, assets.meshes(), held.materials.texels_per_uv(assets))?;
        held.assets = Some(assets.stamp());
        if !shown {
            held.ticket = self.uploads.ticket();
        }
        Ok(())
    }
}

impl fmt::Debug for Resources {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Resources")
            .field("models", &self.models.len())
            .field("usage", &self.gpu.usage())
            .finish_non_exhaustive()
    }
}
