#![doc = include_str!("../README.md")]
#![deny(unsafe_code)]

// The modules form layers, and each uses only those listed before it.

mod error;
mod options;

// Bytes.
mod base64_alphabet;

#[allow(unsafe_code)]
mod arch;
mod base64;
mod container;

// JSON to tables.
mod field;

mod tables;

mod parse;
mod validate;

// What a caller holds: the tables once they are checked, and then their binary data.
mod document;

mod data;

pub use rigwork_json;

pub use container::{Container, write_glb};
pub use data::{Buffers, Element, SparseValues};
pub use document::Document;
pub use error::{Error, ErrorKind, Warning, WarningKind};
pub use options::{Options, TYPED_EXTENSIONS};
pub use tables::*;
