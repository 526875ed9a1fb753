//! The `extras` and `extensions` of any object, and which foreign extensions are safe to keep.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use rigwork_json::{ObjectWriter, Raw, Value};

use super::Document;
use super::buffer::AccessorNotes;
use super::table::{object, unless};
use crate::asset::foreign::{is_foreign, parse, possible_indices};
use crate::extras::{Label, VIEW_KEY};
use crate::{Extras, WarningKind};

/// What the exporter itself puts among an object's extensions and extras.
#[derive(Default)]
pub(super) struct Additions {
    /// Names and JSON text.
    pub extensions: Vec<(String, String)>,
    pub extra: Option<(&'static str, String)>,
}

impl Additions {
    pub fn extension(&mut self, name: &str, members: impl FnOnce(&mut ObjectWriter<'_>)) {
        self.extensions.push((name.to_owned(), object(members)));
    }
}

/// The names of extensions that are left out, each with the reason.
pub(super) type Refusals = BTreeMap<String, String>;

/// The names of the extensions met so far.
#[derive(Default)]
pub(super) struct Extensions {
    pub used: BTreeSet<String>,
    /// Those that the output cannot be read without, whatever its source said.
    pub needed: BTreeSet<&'static str>,
    pub refused: Refusals,
}

impl Extensions {
    pub fn need(&mut self, name: &'static str) {
        self.used.insert(name.to_owned());
        self.needed.insert(name);
    }

    /// Whether an extension was refused for one object after it was written for another.
    pub fn some_kept_in_part(&self) -> bool {
        self.refused.keys().any(|name| self.used.contains(name))
    }

    /// `required` are those that the source required.
    pub fn write(&self, root: &mut ObjectWriter<'_>, required: &[String]) {
        let is_required = |name: &&String| self.needed.contains(name.as_str()) || required.contains(name);
        root.optional("extensionsUsed", unless(self.used.iter().collect(), Vec::new()));
        root.optional("extensionsRequired", unless(self.used.iter().filter(is_required).collect(), Vec::new()));
    }
}

impl Document<'_> {
    /// Writes an object's `extensions` and `extras`.
    pub fn write_extras(
        &mut self,
        to: &mut ObjectWriter<'_>,
        extras: &Extras,
        place: impl Display,
        additions: Additions,
    ) {
        // The foreign extensions that are still safe, and then the exporter's own, which win.
        let mut extensions: BTreeMap<&str, &str> = BTreeMap::new();
        for (name, json) in foreign_extensions(extras) {
            if self.admit_extension(name, json, &parse(json).unwrap_or_default(), &place) {
                extensions.entry(name).or_insert(json);
            }
        }
        extensions.extend(additions.extensions.iter().map(|(name, json)| (name.as_str(), json.as_str())));
        if !extensions.is_empty() {
            to.object("extensions", |all| {
                for (name, json) in &extensions {
                    all.member(name, Raw(json));
                }
            });
            self.extensions.used.extend(extensions.into_keys().map(str::to_owned));
        }
        self.write_application_data(to, extras.json(), place, additions.extra);
    }

    /// Writes an object's name, `extensions` and `extras`.
    pub fn write_label(&mut self, to: &mut ObjectWriter<'_>, label: &Label, place: impl Display) {
        to.optional("name", unless(label.name.as_str(), ""));
        self.write_extras(to, &label.extras, place, Additions::default());
    }

    /// The text of an object that has only `label`; empty if that is.
    pub fn label_text(&mut self, label: &Label, place: impl Display) -> String {
        if *label == Label::default() { String::new() } else { object(|entry| self.write_label(entry, label, place)) }
    }

    /// The text of the label that import noted for the view of the accessor or image that has `extras`.
    pub fn view_label_text(&mut self, extras: &Extras, place: impl Display) -> String {
        self.label_text(extras.inner(VIEW_KEY), place)
    }

    /// What is said of the accessor that has `label`, as yet without bounds.
    pub fn accessor_notes(&mut self, label: &Label, place: impl Display) -> AccessorNotes {
        AccessorNotes {
            bounds: None,
            label: self.label_text(label, &place),
            view_label: self.view_label_text(&label.extras, &place),
        }
    }

    /// Whether to write a foreign extension whose text is `json`. `unmended` is what of it will be written as it is.
    /// One that is not written is named in a warning.
    pub fn admit_extension(&mut self, name: &str, json: &str, unmended: &Value, place: impl Display) -> bool {
        if let Some(reason) = self.objection_to(name, json, unmended) {
            self.extensions.refused.entry(name.to_owned()).or_insert(reason);
        }
        let Some(reason) = self.extensions.refused.get(name) else {
            if let Some(file) = named_file(unmended) {
                self.warn(
                    WarningKind::Suspicious,
                    place,
                    format!("extension {name:?} names {file:?}, which is not embedded"),
                );
            }
            return true;
        };
        self.warn(WarningKind::Skipped, place, format!("extension {name:?} was left out: {reason}"));
        false
    }

    /// Why the extension may no longer mean what it did, if there is a reason.
    fn objection_to(&self, name: &str, json: &str, unmended: &Value) -> Option<String> {
        if unmended.as_object().is_none() {
            return Some("it is not a JSON object".to_owned());
        }
        let numbers = possible_indices(name, unmended);
        // A packet is named by its index among those of the file that it came from.
        let may_have_indices = !numbers.is_empty() || unmended.get("packet").is_some();
        let displaced = &self.model.notes.displaced_extensions;
        if may_have_indices && !displaced.is_empty() && displaced.contains(&(name.to_owned(), json.to_owned())) {
            return Some("it came with an appended model, and its numbers may be indices into that one".to_owned());
        }
        self.moves.objection_to(&numbers)
    }

    /// Writes `json` as the `extras`. An `extra` member joins it, in place of any with that key.
    fn write_application_data(
        &mut self,
        to: &mut ObjectWriter<'_>,
        json: Option<&str>,
        place: impl Display,
        extra: Option<(&str, String)>,
    ) {
        let value = json.and_then(parse);
        let members = value.as_ref().and_then(Value::as_object);
        if json.is_some() && (value.is_none() || (extra.is_some() && members.is_none())) {
            self.warn(WarningKind::Skipped, place, "its extras were left out: they are not a JSON object");
        }
        let Some((key, text)) = extra else {
            to.optional("extras", json.filter(|_| value.is_some()).map(Raw));
            return;
        };
        to.object("extras", |extras| {
            for (name, value) in members.unwrap_or_default().iter().filter(|(name, _)| name != key) {
                extras.member(name, value);
            }
            extras.member(key, Raw(&text));
        });
    }
}

pub(super) fn foreign_extensions(extras: &Extras) -> impl Iterator<Item = (&str, &str)> {
    extras.extensions().filter(|(name, _)| is_foreign(name))
}

/// The first `uri` in `value` that is not data. The depth of a `Value` is capped by its parser.
fn named_file(value: &Value) -> Option<&str> {
    let own = value.get("uri").and_then(Value::as_str).filter(|uri| !uri.starts_with("data:"));
    let members = value.as_object().unwrap_or_default().iter().map(|(_, member)| member);
    own.or_else(|| members.chain(value.as_array().unwrap_or_default()).find_map(named_file))
}
