//! Meshes and their primitives.

use std::borrow::Cow;

use super::{AccessorIndex, Attributes, BufferViewIndex, MaterialIndex, VariantIndex};
use crate::field::{json_enum, json_object};

json_object! {
    /// Geometry that nodes place. By convention, `targetNames` in its extras names the morph targets.
    Mesh {
        /// A label, which need not be unique.
        "name" => name: Option<Cow<'a, str>>,
        /// The pieces, each with one material.
        "primitives" => primitives: Vec<Primitive<'a>>,
        /// The default weight of each morph target.
        "weights" => weights: Vec<f32>,
    }
}

json_object! {
    /// Vertices drawn with one material. No attribute has fewer elements than `POSITION`.
    Primitive {
        /// The vertex data.
        "attributes" => attributes: Attributes,
        /// Scalar vertex numbers. Without them the vertices are taken in order.
        "indices" => indices: Option<AccessorIndex>,
        /// Without one, the default material is used.
        "material" => material: Option<MaterialIndex>,
        /// What the vertices form.
        "mode" => mode: Mode,
        /// The morph targets, each holding differences from `attributes`.
        "targets" => targets: Vec<Attributes>,
    }
    extensions {
        /// The compressed form of `KHR_draco_mesh_compression`.
        "KHR_draco_mesh_compression" => draco: Option<Box<Draco<'a>>>,
        /// The materials that variants of `KHR_materials_variants` put here.
        "KHR_materials_variants" / "mappings" => variant_mappings: Vec<VariantMapping<'a>>,
    }
}

json_enum! {
    /// What a primitive's vertices form.
    Mode from u64 or fail {
        /// A triangle for every three.
        4 => Triangles,
        /// A point each.
        0 => Points,
        /// A line for every two.
        1 => Lines,
        /// One closed line.
        2 => LineLoop,
        /// One open line.
        3 => LineStrip,
        /// A triangle for each with the two before it, in alternating winding.
        5 => TriangleStrip,
        /// A triangle for each with the one before it and the first.
        6 => TriangleFan,
    }
}

json_object! {
    /// A primitive's Draco stream. Its accessors give the decoded types, and have views only as a fallback.
    Draco requires ["bufferView", "attributes"] {
        /// The stream.
        "bufferView" => buffer_view: BufferViewIndex,
        /// The unique id of each attribute in the stream.
        "attributes" => attributes: Attributes<u32>,
    }
}

json_object! {
    /// A named choice of materials, from `KHR_materials_variants`.
    Variant {
        /// A label, which need not be unique.
        "name" => name: Option<Cow<'a, str>>,
    }
}

json_object! {
    /// The material that a primitive takes in some variants.
    VariantMapping requires ["material", "variants"] {
        /// The material.
        "material" => material: MaterialIndex,
        /// The variants that use it.
        "variants" => variants: Vec<VariantIndex>,
    }
}
