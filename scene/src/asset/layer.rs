//! The glTF extensions that a material holds as fields, and which factors and slots belong to each.

use crate::{MaterialFactor, TextureSlot};

/// One `KHR_materials_*` extension that the parser leaves as text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct LayerExtension {
    pub name: &'static str,
}

impl LayerExtension {
    pub const ALL: [Self; 10] = [
        Self { name: "KHR_materials_anisotropy" },
        Self { name: "KHR_materials_clearcoat" },
        Self { name: "KHR_materials_diffuse_transmission" },
        Self { name: "KHR_materials_dispersion" },
        Self { name: "KHR_materials_ior" },
        Self { name: "KHR_materials_iridescence" },
        Self { name: "KHR_materials_sheen" },
        Self { name: "KHR_materials_specular" },
        Self { name: "KHR_materials_transmission" },
        Self { name: "KHR_materials_volume" },
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|layer| layer.name == name)
    }

    /// The member's key, if the path is directly in this extension.
    fn key_of(self, (extension, path): (&str, &'static str)) -> Option<&'static str> {
        (self.name.strip_prefix("KHR_materials_") == Some(extension) && !path.contains('/')).then_some(path)
    }

    /// Each with its key. The scale of a normal map is not among them: it goes with its texture.
    pub fn factors(self) -> impl Iterator<Item = (MaterialFactor, &'static str)> {
        MaterialFactor::ALL.iter().filter_map(move |&factor| Some((factor, self.key_of(factor.gltf_path())?)))
    }

    /// Each with its key.
    pub fn slots(self) -> impl Iterator<Item = (TextureSlot, &'static str)> {
        TextureSlot::ALL.iter().filter_map(move |&slot| Some((slot, self.key_of(slot.gltf_path())?)))
    }
}
