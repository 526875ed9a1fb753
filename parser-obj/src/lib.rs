#![doc = include_str!("../README.md")]
#![deny(unsafe_code)]

mod error;
mod indexer;
mod indices;
mod mtl;
mod name;
mod obj;
mod parse;
mod remainder;
mod text;
mod triangulate;
mod warning;

pub use error::{Attribute, Error, ErrorKind};
pub use indexer::Indexer;
pub use indices::{Corner, Indices};
pub use mtl::{Map, MapChannel, MapKind, Material, Mtl};
pub use name::Name;
pub use obj::{Obj, Part};
pub use parse::Parser;
pub use warning::{Warning, WarningKind};
