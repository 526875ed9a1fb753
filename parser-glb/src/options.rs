//! Limits and tolerances.

/// The extensions that a file may require without [`Options::accept_extension`]: the tables have fields for them, and
/// their data needs no geometry decoder.
pub const TYPED_EXTENSIONS: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "MSFT_lod",
];

/// What [`Document::parse_with`](crate::Document::parse_with) accepts. The default limits are far above real use.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Options {
    pub(crate) max_depth: usize,
    pub(crate) max_elements: u64,
    pub(crate) max_decoded_bytes: u64,
    accepted: Vec<String>,
    pub(crate) best_effort: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            max_depth: 128,
            max_elements: 1 << 30,
            max_decoded_bytes: 8 << 30,
            accepted: Vec::new(),
            best_effort: false,
        }
    }
}

impl Options {
    /// Sets how deep JSON arrays and objects may nest. The default is 128. A deep node tree is not nested JSON.
    #[must_use]
    pub fn max_depth(self, max_depth: usize) -> Self {
        Self { max_depth, ..self }
    }

    /// Sets the most elements in one accessor or one JSON array. The default is 2^30.
    #[must_use]
    pub fn max_elements(self, max_elements: u64) -> Self {
        Self { max_elements, ..self }
    }

    /// Sets the most bytes that the tables, one accessor or one compressed view may take. The default is 8 GiB.
    #[must_use]
    pub fn max_decoded_bytes(self, max_decoded_bytes: u64) -> Self {
        Self { max_decoded_bytes, ..self }
    }

    /// Lets files require `name`, because the caller handles it.
    #[must_use]
    pub fn accept_extension(mut self, name: impl Into<String>) -> Self {
        self.accepted.push(name.into());
        self
    }

    /// Turns an unsupported required extension from an error into a warning. The data may then be wrong.
    #[must_use]
    pub fn best_effort(self, best_effort: bool) -> Self {
        Self { best_effort, ..self }
    }

    pub(crate) fn accepts(&self, extension: &str) -> bool {
        TYPED_EXTENSIONS.contains(&extension) || self.accepted.iter().any(|name| name == extension)
    }
}
