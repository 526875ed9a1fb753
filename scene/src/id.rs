//! One index type for each of a model's tables.

use std::fmt;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident $noun:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(transparent)]
        pub struct $name(u32);

        impl $name {
            /// The id with this index. An index past `u32::MAX` gives an id that names nothing.
            #[inline]
            pub const fn new(index: usize) -> Self {
                Self(if index > u32::MAX as usize { u32::MAX } else { index as u32 })
            }

            /// The position in its table.
            #[inline]
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{} {}", $noun, self.0)
            }
        }
    )*};
}

ids! {
    /// Names a node. A loaded node's id is its index in the file. Ids never shift and are never reused.
    NodeId "node";
    /// Names one of a model's meshes.
    MeshId "mesh";
    /// Names one of a model's materials, and the slot that an instance can override with another.
    MaterialId "material";
    /// Names one of a model's images.
    ImageId "image";
    /// Names one of a model's skins.
    SkinId "skin";
    /// Names one of a model's clips.
    ClipId "clip";
    /// Names one of a model's cameras.
    CameraId "camera";
    /// Names one of a model's lights.
    LightId "light";
    /// Names one of a model's material variants.
    VariantId "variant";
    /// Names a fragment shader that was registered with a renderer.
    ShaderId "shader";
}
