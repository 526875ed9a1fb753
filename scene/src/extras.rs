//! Application data that rides along with a model.

use std::sync::Arc;

/// The key under which the extras of an accessor or an image hold the label of its buffer view.
#[cfg(any(feature = "gltf", feature = "export"))]
pub(crate) const VIEW_KEY: &str = "bufferView";

/// An object's glTF `extras` and the extensions that Rigwork does not interpret, each as JSON text.
#[derive(Debug, Clone, Default, Eq)]
pub struct Extras(Option<Arc<Content>>);

#[derive(Debug, Clone, Default, PartialEq, Eq)]
struct Content {
    json: Option<String>,
    extensions: Vec<(String, String)>,
    /// For export, the labels of the glTF objects inside or behind this one that a model has no type for, each by the
    /// key of its member: a camera's `perspective`, a primitive's `POSITION`.
    inner: Vec<(String, Label)>,
}

/// What any glTF object may say about itself.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Label {
    pub name: String,
    pub extras: Extras,
}

impl PartialEq for Extras {
    fn eq(&self, other: &Self) -> bool {
        self.json() == other.json() && self.extensions().eq(other.extensions())
    }
}

impl Extras {
    /// Whether there is nothing here.
    pub fn is_empty(&self) -> bool {
        self.json().is_none() && self.extensions().next().is_none()
    }

    /// The `extras` value.
    pub fn json(&self) -> Option<&str> {
        self.0.as_ref()?.json.as_deref()
    }

    /// Sets the `extras` value. Export leaves out text that is not JSON, with a warning.
    pub fn set_json(&mut self, json: impl Into<String>) {
        self.content_mut().json = Some(json.into());
    }

    /// Each extension's name and value, in the order added.
    pub fn extensions(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().flat_map(|content| &content.extensions).map(|(name, json)| (name.as_str(), json.as_str()))
    }

    /// The value of the first extension with this name.
    pub fn extension(&self, name: &str) -> Option<&str> {
        self.extensions().find(|(candidate, _)| *candidate == name).map(|(_, json)| json)
    }

    /// Adds an extension.
    pub fn add_extension(&mut self, name: impl Into<String>, json: impl Into<String>) {
        self.content_mut().extensions.push((name.into(), json.into()));
    }

    pub(crate) fn remove_extension(&mut self, name: &str) {
        if self.extension(name).is_some() {
            self.content_mut().extensions.retain(|(candidate, _)| candidate != name);
            self.0.take_if(|content| **content == Content::default());
        }
    }

    #[cfg(feature = "export")]
    pub(crate) fn inner(&self, key: &str) -> &Label {
        static NONE: Label = Label { name: String::new(), extras: Extras(None) };
        let mut labels = self.0.iter().flat_map(|content| &content.inner);
        labels.find(|(candidate, _)| candidate == key).map_or(&NONE, |(_, label)| label)
    }

    #[cfg(feature = "gltf")]
    #[inline]
    pub(crate) fn add_inner(&mut self, key: impl std::fmt::Display, label: Label) {
        if !label.name.is_empty() || label.extras.0.is_some() {
            self.content_mut().inner.push((key.to_string(), label));
        }
    }

    fn content_mut(&mut self) -> &mut Content {
        Arc::make_mut(self.0.get_or_insert_default())
    }
}
