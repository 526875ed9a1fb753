//! The typed tables. Fields carry the specification's names and defaults.

mod animation;
mod attributes;
mod extra;
mod index;
mod material;
mod mesh;
mod node;
mod storage;
mod uri;

use std::borrow::Cow;

pub use animation::*;
pub use attributes::*;
pub use extra::*;
pub use index::*;
pub use material::*;
pub use mesh::*;
pub use node::*;
pub use storage::*;
pub use uri::*;

use crate::field::json_object;

json_object! {
    /// The top level of a file. Indexing it with an index from another file may panic.
    Tables requires ["asset"] {
        /// Facts about the file.
        "asset" => asset: Asset<'a>,
        /// The extensions that the file says it uses.
        "extensionsUsed" => extensions_used: Vec<Cow<'a, str>>,
        /// The extensions without which the file cannot be shown.
        "extensionsRequired" => extensions_required: Vec<Cow<'a, str>>,
        /// The scene to show.
        "scene" => scene: Option<SceneIndex>,
        /// Sets of root nodes.
        "scenes" => scenes: Vec<Scene<'a>>,
        /// The nodes, which form a forest.
        "nodes" => nodes: Vec<Node<'a>>,
        /// The meshes.
        "meshes" => meshes: Vec<Mesh<'a>>,
        /// The skins.
        "skins" => skins: Vec<Skin<'a>>,
        /// The animations.
        "animations" => animations: Vec<Animation<'a>>,
        /// The cameras.
        "cameras" => cameras: Vec<Camera<'a>>,
        /// The materials.
        "materials" => materials: Vec<Material<'a>>,
        /// Pairs of image and sampler.
        "textures" => textures: Vec<Texture<'a>>,
        /// The encoded images.
        "images" => images: Vec<Image<'a>>,
        /// The texture samplers.
        "samplers" => samplers: Vec<Sampler<'a>>,
        /// Typed arrays within buffer views.
        "accessors" => accessors: Vec<Accessor<'a>>,
        /// Ranges of buffers.
        "bufferViews" => buffer_views: Vec<BufferView<'a>>,
        /// Blocks of binary data.
        "buffers" => buffers: Vec<Buffer<'a>>,
    }
    extensions {
        /// The lights of `KHR_lights_punctual`.
        "KHR_lights_punctual" / "lights" => lights: Vec<Light<'a>>,
        /// The variants of `KHR_materials_variants`.
        "KHR_materials_variants" / "variants" => variants: Vec<Variant<'a>>,
    }
}

json_object! {
    /// Facts about a file.
    Asset requires ["version"] {
        /// The glTF version that the file follows; its major number is 2.
        "version" => version: Cow<'a, str>,
        /// The oldest glTF version that can read the file.
        "minVersion" => min_version: Option<Cow<'a, str>>,
        /// The program that wrote the file.
        "generator" => generator: Option<Cow<'a, str>>,
        /// A notice to credit the author.
        "copyright" => copyright: Option<Cow<'a, str>>,
    }
}
