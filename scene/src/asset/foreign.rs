//! What can be told about an extension that Rigwork does not interpret.
//!
//! Nothing says which of its numbers are indices, or into which table. So any whole number may be one, and an extension
//! is safe to keep as long as every index that it could hold still names the same thing.

use rigwork_json::{Options, Value};

use super::layer::LayerExtension;

/// Extensions that are written from the model's own data, or that describe how the source was stored. Text that
/// rides along under one of these names is stale.
const INTERPRETED: &[&str] = &[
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
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "MSFT_lod",
    "RIGWORK_material",
];

/// How the names start of extensions whose specifications have no index into the document, but for texture references.
const WITHOUT_INDICES: &[&str] = &["KHR_materials_", "KHR_xmp", "VRMC_materials_"];

/// Likewise for those with no index of an accessor or a buffer view.
#[cfg(feature = "gltf")]
const WITHOUT_STORAGE: &[&str] =
    &["EXT_texture_", "KHR_implicit_shapes", "KHR_interactivity", "KHR_physics_", "MSFT_texture_", "VRM"];

pub(crate) fn is_foreign(name: &str) -> bool {
    !INTERPRETED.contains(&name)
}

#[cfg(feature = "gltf")]
pub(crate) fn may_name_storage(name: &str) -> bool {
    !WITHOUT_STORAGE.iter().any(|start| name.starts_with(start))
}

/// Kept JSON text as a tree. `None` if it is not JSON, or too deep for one.
pub(crate) fn parse(json: &str) -> Option<Value> {
    Value::parse_with(json.as_bytes(), Options::default().allow_non_finite(true).allow_half_surrogates(true)).ok()
}

/// The numbers in an extension that may be indices into the document's tables.
pub(crate) fn possible_indices(name: &str, extension: &Value) -> Vec<usize> {
    let is_known = LayerExtension::named(name).is_some() || WITHOUT_INDICES.iter().any(|start| name.starts_with(start));
    let mut found = Vec::new();
    if is_foreign(name) && !is_known {
        add_whole_numbers(extension, &mut found);
    }
    found
}

/// The depth of a `Value` is capped by its parser.
fn add_whole_numbers(value: &Value, found: &mut Vec<usize>) {
    match value {
        Value::Number(number) => found.extend(number.as_u64().and_then(|number| usize::try_from(number).ok())),
        // The steps of a JSON pointer.
        Value::String(text) if text.starts_with('/') => {
            found.extend(text.split('/').filter_map(|step| step.parse::<usize>().ok()));
        }
        Value::Array(items) => {
            for item in items {
                add_whole_numbers(item, found);
            }
        }
        Value::Object(members) => {
            for (_, member) in members {
                add_whole_numbers(member, found);
            }
        }
        _ => {}
    }
}
