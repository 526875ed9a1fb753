//! The names, extras and extensions of glTF objects.
//!
//! A model has no type for an accessor or a view, so their labels ride inside the extras of the object that uses them.
//! Export cuts a shared view into one for each accessor. The view's label goes with the first that is read, so it is
//! written once, and costs nothing for the others.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt::Display;

use rigwork_glb::{self as glb, AccessorIndex, BufferViewIndex};

use super::Importer;
use crate::Extras;
use crate::extras::{Label, VIEW_KEY};

pub(super) fn text(optional: &Option<Cow<'_, str>>) -> String {
    optional.as_deref().unwrap_or_default().to_owned()
}

#[inline]
pub(super) fn extras(extra: &glb::Extra<'_>) -> Extras {
    if extra.is_empty() { Extras::default() } else { extras_except(extra, None) }
}

pub(super) fn label(name: &Option<Cow<'_, str>>, extra: &glb::Extra<'_>) -> Label {
    Label { name: text(name), extras: extras(extra) }
}

/// Notes the extras of the object that is member `key` of the one that has `outer`.
#[inline]
pub(super) fn add_inner(outer: &mut Extras, key: &str, extra: &glb::Extra<'_>) {
    if !extra.is_empty() {
        outer.add_inner(key, label(&None, extra));
    }
}

/// Leaves out the extension `read`, which the model holds in its own terms.
pub(super) fn extras_except(extra: &glb::Extra<'_>, read: Option<&str>) -> Extras {
    let mut kept = Extras::default();
    if let Some(json) = extra.extras() {
        kept.set_json(json);
    }
    for (name, json) in extra.extensions().filter(|&(name, _)| Some(name) != read) {
        kept.add_extension(name, json);
    }
    kept
}

/// The label of a buffer or a view. Its extensions are left out: they describe bytes that export lays out afresh.
pub(super) fn storage_label(name: &Option<Cow<'_, str>>, extra: &glb::Extra<'_>) -> Label {
    let mut extras = Extras::default();
    if let Some(json) = extra.extras() {
        extras.set_json(json);
    }
    Label { name: text(name), extras }
}

/// The labels of the views that have any. Only export has a use for them.
pub(super) fn of_views(document: &glb::Document<'_>) -> HashMap<BufferViewIndex, Label> {
    let mut labels = HashMap::new();
    if cfg!(feature = "export") {
        for (index, view) in document.buffer_views.iter().enumerate() {
            if view.name.is_some() || view.extra.extras().is_some() {
                labels.insert(BufferViewIndex::new(index), storage_label(&view.name, &view.extra));
            }
        }
    }
    labels
}

impl Importer<'_, '_> {
    /// Notes the label of the accessor that is member `key` of the object that has `outer`.
    #[inline]
    pub(super) fn add_accessor_label(&mut self, outer: &mut Extras, key: impl Display, index: AccessorIndex) {
        let accessor = &self.document[index];
        if accessor.name.is_some() || !accessor.extra.is_empty() || !self.view_labels.is_empty() {
            outer.add_inner(key, self.accessor_label(accessor));
        }
    }

    /// With the label of its view inside, or for a sparse accessor that has none, of the view of its values.
    pub(super) fn accessor_label(&mut self, accessor: &glb::Accessor<'_>) -> Label {
        let mut label = label(&accessor.name, &accessor.extra);
        let view = accessor.buffer_view.or(accessor.sparse.as_ref().map(|sparse| sparse.values.buffer_view));
        self.take_view_label(&mut label.extras, view);
        label
    }

    /// Moves the label of `view`, if it is still to be had, into the extras of an accessor or an image.
    pub(super) fn take_view_label(&mut self, outer: &mut Extras, view: Option<BufferViewIndex>) {
        if let Some(label) = view.and_then(|view| self.view_labels.remove(&view)) {
            outer.add_inner(VIEW_KEY, label);
        }
    }
}
