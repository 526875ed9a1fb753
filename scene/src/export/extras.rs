//! The `extras` and `extensions` of any object, and which foreign extensions are safe to keep.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use rigwork_json::{ObjectWriter, Options, Raw, Value};

use super::document::{Document, object};
use crate::{Extras, WarningKind};

/// Extensions that are written from the model's own data, or that describe how the source was stored. Text that
/// rides along under one of these names is stale.
const NEVER_COPIED: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "MSFT_lod",
    "RIGWORK_material",
];

/// Endings of member names that hold amounts, which cannot be indices.
const AMOUNTS: &[&str] = &["color", "distance", "factor", "intensity", "radius", "scale", "strength", "version"];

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

/// The names of the extensions met so far.
pub(super) struct Extensions {
    pub used: BTreeSet<String>,
    pub required: BTreeSet<&'static str>,
    pub refused: BTreeSet<String>,
}

impl Extensions {
    pub fn new(refused: BTreeSet<String>) -> Self {
        Self { used: BTreeSet::new(), required: BTreeSet::new(), refused }
    }

    pub fn some_kept_in_part(&self) -> bool {
        !self.used.is_disjoint(&self.refused)
    }

    pub fn write(&self, root: &mut ObjectWriter<'_>) {
        if !self.used.is_empty() {
            root.values("extensionsUsed", &self.used);
        }
        if !self.required.is_empty() {
            root.values("extensionsRequired", &self.required);
        }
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
        let mut extensions: BTreeMap<&str, &str> = BTreeMap::new();
        for (name, json) in foreign_extensions(extras) {
            if self.admit_extension(name, parse(json).is_some_and(|value| refers_to_nothing(name, &value)), &place) {
                extensions.entry(name).or_insert(json);
            }
        }
        extensions.extend(additions.extensions.iter().map(|(name, json)| (name.as_str(), json.as_str())));
        if !extensions.is_empty() {
            to.object("extensions", |all| extensions.iter().for_each(|(name, json)| all.member(name, Raw(json)).end()));
            self.extensions.used.extend(extensions.into_keys().map(str::to_owned));
        }
        self.write_application_data(to, extras.json(), place, additions.extra);
    }

    /// Whether to write a foreign extension. One that is not written is named in a warning.
    pub fn admit_extension(&mut self, name: &str, is_safe: bool, place: impl Display) -> bool {
        if !is_safe {
            self.extensions.refused.insert(name.to_owned());
        }
        let admitted = !self.extensions.refused.contains(name);
        if !admitted {
            let message = format!("extension {name:?} was left out: it may refer to data that has moved or gone");
            self.warn(WarningKind::Skipped, place, message);
        }
        admitted
    }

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
    extras.extensions().filter(|(name, _)| !NEVER_COPIED.contains(name))
}

pub(super) fn parse(json: &str) -> Option<Value> {
    Value::parse_with(json.as_bytes(), Options::default().allow_non_finite(true).allow_half_surrogates(true)).ok()
}

/// Whether an extension is sure to mean the same once the document's tables are renumbered and its side files gone.
pub(super) fn refers_to_nothing(name: &str, extension: &Value) -> bool {
    // The only indices in XMP are into its own packets.
    extension.as_object().is_some() && (name == "KHR_xmp_json_ld" || !may_refer(name, "", extension))
}

/// The depth of a `Value` is capped by its parser.
fn may_refer(extension: &str, key: &str, value: &Value) -> bool {
    let is_amount =
        || extension.starts_with("KHR_materials_") || AMOUNTS.iter().any(|end| key.to_lowercase().ends_with(end));
    match value {
        Value::Number(number) => number.as_u64().is_some() && (key == "index" || !is_amount()),
        Value::String(text) => text.starts_with('/') || (key == "uri" && !text.starts_with("data:")),
        Value::Array(items) => items.iter().any(|item| may_refer(extension, key, item)),
        Value::Object(members) => members.iter().any(|(key, member)| may_refer(extension, key, member)),
        Value::Null | Value::Bool(_) => false,
    }
}
