//! The glTF extensions that say whether a pointer can select a node, or hover over it.
//!
//! A loaded node has each both as a field and, as any extension that is not drawn, as text among its extras. Setting
//! the field drops the text, and a field that is off wins over the text in what is exported.

/// An extension with one member, which is true by default.
pub(crate) struct PointingExtension {
    pub name: &'static str,
    #[cfg_attr(not(any(feature = "gltf", feature = "export")), expect(dead_code))]
    pub member: &'static str,
}

pub(crate) const SELECTABILITY: PointingExtension =
    PointingExtension { name: "KHR_node_selectability", member: "selectable" };
pub(crate) const HOVERABILITY: PointingExtension =
    PointingExtension { name: "KHR_node_hoverability", member: "hoverable" };
