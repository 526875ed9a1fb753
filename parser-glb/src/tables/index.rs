//! References between tables. Reading one records it, so none can escape the check against its table's length.

use std::fmt;
use std::num::NonZeroU32;
use std::ops::Index;

use rigwork_json::Reader;

use super::*;
use crate::Error;
use crate::field::{Context, Field, References, invalid_value};

/// Declares the index of each table. It holds its number plus one, so that an optional index takes no more room.
macro_rules! indices {
    ($($index:ident => $table:ident: $entry:ident, $key:literal;)+) => {
        impl References {
            pub(crate) fn check(&self, tables: &Tables<'_>) -> Result<(), Error> {
                $(self.$table.check($key, tables.$table.len())?;)+
                Ok(())
            }
        }

        $(
            #[doc = concat!("An entry of [`Tables::", stringify!($table), "`].")]
            #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
            pub struct $index(NonZeroU32);

            impl $index {
                /// The index of entry number `index`. Past `u32::MAX - 1` it saturates, and so refers to nothing.
                #[inline]
                pub fn new(index: usize) -> Self {
                    Self(NonZeroU32::MIN.saturating_add(u32::try_from(index).unwrap_or(u32::MAX)))
                }

                /// The entry's number, from zero.
                #[inline]
                pub fn get(self) -> usize {
                    self.0.get() as usize - 1
                }
            }

            impl Default for $index {
                fn default() -> Self {
                    Self::new(0)
                }
            }

            impl fmt::Debug for $index {
                fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                    write!(f, "{}({self})", stringify!($index))
                }
            }

            impl fmt::Display for $index {
                fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                    self.get().fmt(f)
                }
            }

            impl<'a> Index<$index> for Tables<'a> {
                type Output = $entry<'a>;

                #[inline]
                fn index(&self, index: $index) -> &$entry<'a> {
                    &self.$table[index.get()]
                }
            }

            impl<'a> Field<'a> for $index {
                #[inline(always)]
                fn read(reader: &mut Reader<'a>, context: &mut Context<'_>) -> Result<Self, Error> {
                    let index = context.references.$table.read(reader)?;
                    index.map(Self).ok_or_else(|| invalid_value(reader, "expected an index, found -1"))
                }

                #[inline(always)]
                fn read_optional(reader: &mut Reader<'a>, context: &mut Context<'_>) -> Result<Option<Self>, Error> {
                    let index = context.references.$table.read(reader)?;
                    if index.is_none() {
                        context.ignore(reader, "is -1, and is treated as absent");
                    }
                    Ok(index.map(Self))
                }
            }
        )+
    };
}

indices! {
    SceneIndex => scenes: Scene, "scenes";
    NodeIndex => nodes: Node, "nodes";
    MeshIndex => meshes: Mesh, "meshes";
    SkinIndex => skins: Skin, "skins";
    CameraIndex => cameras: Camera, "cameras";
    LightIndex => lights: Light, "lights";
    MaterialIndex => materials: Material, "materials";
    VariantIndex => variants: Variant, "variants";
    TextureIndex => textures: Texture, "textures";
    ImageIndex => images: Image, "images";
    SamplerIndex => samplers: Sampler, "samplers";
    AccessorIndex => accessors: Accessor, "accessors";
    BufferViewIndex => buffer_views: BufferView, "bufferViews";
    BufferIndex => buffers: Buffer, "buffers";
}
