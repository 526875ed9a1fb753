//! A node as given to a builder or an edit.

use crate::asset::all_finite;
use crate::error::ensure;
use crate::{Assets, CameraId, Error, Extras, LightId, Mat3x4, NodeId, NodePart, Result, Transform};

/// Everything about one node, to add it to a model or an instance.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Node {
    /// Need not be unique.
    pub name: String,
    /// `None` for a root.
    pub parent: Option<NodeId>,
    /// Relative to the parent.
    pub transform: Transform,
    /// A local matrix, which wins over `transform` and over clips.
    pub matrix: Option<Mat3x4>,
    /// What it draws.
    pub parts: Vec<NodePart>,
    /// The weights of its parts' morph targets. Missing ones are zero, and spare ones are dropped.
    pub morph_weights: Vec<f32>,
    /// Its unskinned parts are drawn once at each of these, relative to the node; when empty, once at the node.
    pub copies: Vec<Transform>,
    /// A hidden node hides its descendants too.
    pub visible: bool,
    /// When false, rays that select pass through it and its descendants.
    pub selectable: bool,
    /// When false, rays that hover pass through it and its descendants.
    pub hoverable: bool,
    /// The camera that it carries.
    pub camera: Option<CameraId>,
    /// The light that it carries.
    pub light: Option<LightId>,
    /// Application data.
    pub extras: Extras,
}

impl Node {
    /// A visible root at the origin that draws nothing.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            parent: None,
            transform: Transform::IDENTITY,
            matrix: None,
            parts: Vec::new(),
            morph_weights: Vec::new(),
            copies: Vec::new(),
            visible: true,
            selectable: true,
            hoverable: true,
            camera: None,
            light: None,
            extras: Extras::default(),
        }
    }

    /// As a child of `parent`.
    #[must_use]
    pub fn with_parent(self, parent: NodeId) -> Self {
        Self { parent: Some(parent), ..self }
    }

    /// With this local transform.
    #[must_use]
    pub fn with_transform(self, transform: Transform) -> Self {
        Self { transform, ..self }
    }

    /// With one more part.
    #[must_use]
    pub fn with_part(mut self, part: NodePart) -> Self {
        self.parts.push(part);
        self
    }

    /// Checks all but the links to other nodes.
    pub(crate) fn validate(&self, assets: &Assets) -> Result<()> {
        ensure!(self.transform.is_finite(), "its transform is not finite");
        ensure!(self.matrix.as_ref().is_none_or(Mat3x4::is_finite), "its matrix is not finite");
        ensure!(self.copies.iter().all(Transform::is_finite), "the transform of a copy is not finite");
        ensure!(all_finite(&self.morph_weights), "a morph weight is not finite");
        if let Some(camera) = self.camera.filter(|camera| camera.index() >= assets.cameras.len()) {
            return Err(Error::not_found(camera));
        }
        if let Some(light) = self.light.filter(|light| light.index() >= assets.lights.len()) {
            return Err(Error::not_found(light));
        }
        for part in &self.parts {
            part.validate(assets)?;
        }
        Ok(())
    }
}
