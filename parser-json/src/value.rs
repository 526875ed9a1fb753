//! A tree for small documents of unknown shape.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Number, Options, Reader, Style, ValueKind, write_value};

/// Trees are built, written and dropped by recursion, so their depth is capped whatever the options say.
const MAX_TREE_DEPTH: usize = 256;

/// An owned JSON value. `Display` writes it as compact JSON.
///
/// ```
/// let extras: rigwork_json::Value = r#"{"targetNames": ["Smile"]}"#.parse()?;
/// let names = extras.get("targetNames").and_then(|names| names.as_array());
/// assert_eq!(names.and_then(|names| names[0].as_str()), Some("Smile"));
/// # Ok::<(), rigwork_json::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Default)]
pub enum Value {
    /// `null`.
    #[default]
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// A number.
    Number(Number),
    /// A string.
    String(String),
    /// An array.
    Array(Vec<Value>),
    /// An object's members in their written order, repeated keys included.
    Object(Vec<(String, Value)>),
}

impl Value {
    /// Parses one strict JSON document.
    ///
    /// # Errors
    /// Fails if the text is not JSON, or is nested more than 128 deep.
    pub fn parse(input: &[u8]) -> Result<Self, Error> {
        Self::parse_with(input, Options::default())
    }

    /// Parses one document with other limits or tolerances.
    ///
    /// # Errors
    /// Fails if the options refuse the text, or it is nested more than 256 deep.
    pub fn parse_with(input: &[u8], options: Options) -> Result<Self, Error> {
        let mut reader = Reader::with_options(input, options.max_depth(options.max_depth.min(MAX_TREE_DEPTH)));
        let value = Self::read(&mut reader)?;
        reader.finish()?;
        Ok(value)
    }

    fn read(reader: &mut Reader<'_>) -> Result<Self, Error> {
        match reader.peek()? {
            ValueKind::Array => Self::read_array(reader),
            ValueKind::Object => Self::read_object(reader),
            kind => Self::read_scalar(reader, kind),
        }
    }

    fn read_array(reader: &mut Reader<'_>) -> Result<Self, Error> {
        let mut items = Vec::new();
        reader.array(|reader| Self::read(reader).map(|item| items.push(item)))?;
        Ok(Self::Array(items))
    }

    fn read_object(reader: &mut Reader<'_>) -> Result<Self, Error> {
        let mut members = Vec::new();
        reader.object(|reader, key| Self::read(reader).map(|value| members.push((key.to_owned(), value))))?;
        Ok(Self::Object(members))
    }

    fn read_scalar(reader: &mut Reader<'_>, kind: ValueKind) -> Result<Self, Error> {
        match kind {
            ValueKind::Bool => reader.bool().map(Self::Bool),
            ValueKind::Number => reader.number().map(Self::Number),
            ValueKind::String => reader.string().map(|text| Self::String(text.into_owned())),
            _ => reader.literal("null").map(|()| Self::Null),
        }
    }

    /// An object's last member named `key`. It searches the members one by one.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.as_object()?.iter().rfind(|(name, _)| name == key).map(|(_, value)| value)
    }

    /// The value of a boolean.
    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(value) = self { Some(*value) } else { None }
    }

    /// The `f64` nearest to a number.
    pub fn as_f64(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(number.as_f64()) } else { None }
    }

    /// The value of a whole number that is not negative.
    pub fn as_u64(&self) -> Option<u64> {
        if let Self::Number(number) = self { number.as_u64() } else { None }
    }

    /// The value of a whole number.
    pub fn as_i64(&self) -> Option<i64> {
        if let Self::Number(number) = self { number.as_i64() } else { None }
    }

    /// The text of a string.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    /// The items of an array.
    pub fn as_array(&self) -> Option<&[Self]> {
        if let Self::Array(items) = self { Some(items) } else { None }
    }

    /// The members of an object.
    pub fn as_object(&self) -> Option<&[(String, Self)]> {
        if let Self::Object(members) = self { Some(members) } else { None }
    }
}

impl FromStr for Value {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::parse(text.as_bytes())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&write_value(Style::Compact, self))
    }
}
