#![doc = include_str!("../README.md")]
#![deny(unsafe_code)]

#[allow(unsafe_code)]
mod arch;
mod container;
mod data;
mod document;
mod error;
mod options;
mod parse;
mod tables;
mod validate;

pub use rigwork_json;

pub use container::{Container, write_glb};
pub use data::{Buffers, Element, SparseValues, Uri};
pub use document::Document;
pub use error::{Error, ErrorKind, Warning, WarningKind};
pub use options::{Options, TYPED_EXTENSIONS};
pub use tables::*;
