#![doc = include_str!("../README.md")]
#![deny(unsafe_code)]

#[allow(unsafe_code)]
mod arch;
mod error;
mod number;
mod options;
mod reader;
mod scan;
mod tokenizer;
mod value;
mod writer;

pub use error::{Error, ErrorKind};
pub use number::Number;
pub use options::Options;
pub use reader::{Key, Reader, ValueKind};
pub use tokenizer::{Token, Tokenizer};
pub use value::Value;
pub use writer::{ArrayWriter, ObjectWriter, Raw, Style, ToJson, ValueWriter, write_object, write_value};
