//! Application data that rides along with a model.

use std::sync::Arc;

/// An object's glTF `extras` and the extensions that Rigwork does not interpret, each as JSON text.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Extras(Option<Arc<Content>>);

#[derive(Debug, Clone, Default, PartialEq, Eq)]
struct Content {
    json: Option<String>,
    extensions: Vec<(String, String)>,
}

impl Extras {
    /// Whether there is nothing here.
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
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

    fn content_mut(&mut self) -> &mut Content {
        Arc::make_mut(self.0.get_or_insert_default())
    }
}
