//! How a rig is prepared.

use rigwork_scene::{Model, ModelInstance};

use super::Rig;

/// The default error, in metres and as a share of a smaller model's radius.
const DEFAULT_ERROR: f32 = 0.5e-3;

/// Prepares a [`Rig`] with other settings than [`Rig::new`] does.
///
/// ```
/// # let model = rigwork_scene::ModelBuilder::new().build().unwrap();
/// let rig = rigwork_anim::RigOptions::new().with_clip_error(1.0).prepare(&model);
/// ```
#[derive(Debug, Clone, Default, PartialEq)]
pub struct RigOptions {
    /// In metres.
    pub(super) clip_error: Option<f32>,
}

impl RigOptions {
    /// The settings of [`Rig::new`].
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets a clip move any vertex up to this many `millimetres` from where the model's own keys put it, taking the
    /// model's unit as a metre. Within that, keys are quantised and those that interpolation reproduces are dropped. The
    /// model keeps its own keys, and so does export.
    ///
    /// Anything but a positive, finite number asks for no error. The default is half a millimetre, and less in
    /// proportion for a model whose radius is below a metre.
    #[must_use]
    pub fn with_clip_error(self, millimetres: f32) -> Self {
        let is_allowance = millimetres > 0.0 && millimetres.is_finite();
        Self { clip_error: Some(if is_allowance { millimetres * 1e-3 } else { 0.0 }) }
    }

    /// As [`Rig::new`].
    pub fn prepare(&self, model: &Model) -> Rig {
        Rig::prepare(model.key(), model.nodes(), model.assets(), model.avatar(), self, None)
    }

    /// As [`Rig::from_instance`].
    pub fn prepare_instance(&self, instance: &ModelInstance) -> Rig {
        Rig::prepare(instance.model_key(), instance.nodes(), &instance.assets(), None, self, None)
    }

    /// In metres.
    pub(super) fn clip_error(&self, rest_radius: f32) -> f32 {
        self.clip_error.unwrap_or(DEFAULT_ERROR * rest_radius.min(1.0))
    }
}
