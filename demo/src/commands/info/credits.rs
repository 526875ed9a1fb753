//! Who made a model and under which licence, from its `KHR_xmp_json_ld` packet or else its asset's extras.

use rigwork_json::Value;
use rigwork_scene::{Extras, Model};

const XMP: &str = "KHR_xmp_json_ld";
/// The properties that may state a licence, the most exact first.
const LICENSE_PROPERTIES: [&str; 5] =
    ["model3d:spdxLicense", "cc:license", "xmpRights:UsageTerms", "xmpRights:WebStatement", "dc:rights"];

pub struct Credits {
    pub authors: Vec<String>,
    pub license: Option<String>,
}

impl Credits {
    pub fn of(model: &Model) -> Self {
        let packet = asset_packet(model).unwrap_or_default();
        let extras = model.asset_extras().json().and_then(parse).unwrap_or_default();
        let first_stated = |properties: &[&str], key: &str| {
            let values = properties.iter().map(|name| packet.get(name)).chain([extras.get(key)]);
            values.flatten().map(texts).find(|texts| !texts.is_empty()).unwrap_or_default()
        };
        Self {
            authors: first_stated(&["dc:creator"], "author"),
            license: first_stated(&LICENSE_PROPERTIES, "license").into_iter().next(),
        }
    }
}

fn parse(json: &str) -> Option<Value> {
    Value::parse(json.as_bytes()).ok()
}

/// The packet that is about the file as a whole.
fn asset_packet(model: &Model) -> Option<Value> {
    let extension = |extras: &Extras| parse(extras.extension(XMP)?);
    let index = extension(model.asset_extras())?.get("packet")?.as_u64()?;
    extension(model.extras())?.get("packets")?.as_array()?.get(usize::try_from(index).ok()?).cloned()
}

/// The texts in a JSON-LD value: itself, the items of its list or set, or its wording in each language.
fn texts(value: &Value) -> Vec<String> {
    let holds_text = |key: &str| !matches!(key, "@type" | "@language" | "@context");
    match value {
        Value::String(text) if !text.is_empty() => vec![text.clone()],
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        Value::Object(members) => {
            members.iter().filter(|(key, _)| holds_text(key)).flat_map(|(_, member)| texts(member)).collect()
        }
        _ => Vec::new(),
    }
}
