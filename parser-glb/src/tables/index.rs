//! References between tables. Reading one records it, so none can escape the check against its table's length.

use std::fmt;
use std::num::NonZeroU32;
use std::ops::Index;

use rigwork_json::Reader;

use super::*;
use crate::parse::{Context, Field, invalid_value};
use crate::{Error, ErrorKind};

/// The largest reference into one table. Tables come in any order, so it is checked at the end.
#[derive(Debug, Default)]
struct Largest {
    /// The length that the table must have.
    needed: u32,
    offset: usize,
}

impl Largest {
    /// Returns the index plus one. An optional reference may be -1, which some exporters write for "none".
    #[inline(always)]
    fn read(&mut self, reader: &mut Reader<'_>) -> Result<Option<NonZeroU32>, Error> {
        let successor = u32::try_from(reader.i64()?.wrapping_add(1));
        let successor = successor.map_err(|_| invalid_value(reader, "expected an index"))?;
        if successor > self.needed {
            *self = Self { needed: successor, offset: reader.offset() };
        }
        Ok(NonZeroU32::new(successor))
    }

    fn check(&self, table: &str, length: usize) -> Result<(), Error> {
        if self.needed as usize <= length {
            return Ok(());
        }
        let cause = format!("refers to entry {} of `{table}`, which has {length}", self.needed - 1);
        Err(Error::at_offset(ErrorKind::Invalid, self.offset, cause))
    }
}

impl References {
    pub(crate) fn forget_scenes(&mut self) {
        self.scenes = Largest::default();
    }
}

macro_rules! indices {
    ($($index:ident => $table:ident: $entry:ident, $key:literal;)+) => {
        #[derive(Debug, Default)]
        pub(crate) struct References {
            $($table: Largest,)+
        }

        impl References {
            pub(crate) fn check(&self, tables: &Tables<'_>) -> Result<(), Error> {
                $(self.$table.check($key, tables.$table.len())?;)+
                Ok(())
            }
        }

        $(
            #[doc = concat!("A place in [`Tables::", stringify!($table), "`].")]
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
                #[inline]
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
