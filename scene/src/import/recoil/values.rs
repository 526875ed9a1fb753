//! Lua's values, and its operators on them. A failure is its cause alone; the parser adds the line.

use std::collections::HashMap;
use std::rc::Rc;

use super::math::{self, Definition, Function};

/// The longest string that may be a key or come from `..`. Without a limit, forty lines could ask for a terabyte.
const LONGEST_TEXT: usize = 1024;

#[derive(Debug, Clone)]
pub(super) enum Value {
    Nil,
    Boolean(bool),
    Number(f64),
    Text(Rc<str>),
    /// An index into the file's tables, so that two names for one table share it.
    Table(usize),
    /// The `math` library.
    Math,
    Function(Function),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Boolean(bool),
    /// Its bits.
    Number(u64),
    Text(Rc<str>),
}

impl Key {
    pub fn number(number: f64) -> Self {
        // Adding zero makes the two zeros one.
        Self::Number((number + 0.0).to_bits())
    }
}

#[derive(Debug)]
pub(super) struct Entry {
    pub value: Value,
    pub line: usize,
    /// Rises with each assignment in the file.
    pub order: usize,
}

pub(super) type Table = HashMap<Key, Entry>;

impl Value {
    fn kind(&self) -> &'static str {
        match self {
            Self::Nil => "nil",
            Self::Boolean(_) => "a boolean",
            Self::Number(_) => "a number",
            Self::Text(_) => "a string",
            Self::Table(_) | Self::Math => "a table",
            Self::Function(_) => "a function",
        }
    }

    pub fn is_not(&self, wanted: &str) -> String {
        format!("expected {wanted}, found {}", self.kind())
    }

    pub fn to_number(&self) -> Result<f64, String> {
        if let Self::Number(number) = *self { Ok(number) } else { Err(self.is_not("a number")) }
    }

    pub fn to_key(&self) -> Result<Key, String> {
        match self {
            Self::Boolean(boolean) => Ok(Key::Boolean(*boolean)),
            Self::Number(number) => Ok(Key::number(*number)),
            Self::Text(text) => check_length(text.len()).map(|()| Key::Text(Rc::clone(text))),
            _ => Err(self.is_not("a key")),
        }
    }

    /// `self[key]`.
    pub fn index(&self, key: &Key, tables: &[Table]) -> Result<Self, String> {
        match (self, key) {
            (&Self::Table(table), _) => Ok(tables[table].get(key).map_or(Self::Nil, |entry| entry.value.clone())),
            (Self::Math, Key::Text(name)) => match math::definition(name) {
                Some(Definition::Constant(number)) => Ok(Self::Number(number)),
                Some(Definition::Function(function)) => Ok(Self::Function(function)),
                None => Err(format!("`math.{name:.40}` is not one of the constants and functions that are read")),
            },
            _ => Err(self.is_not("a table")),
        }
    }

    pub fn call(&self, arguments: &[f64]) -> Result<Self, String> {
        let Self::Function(function) = self else { return Err(self.is_not("a function of `math`")) };
        function.call(arguments).map(Self::Number).ok_or_else(|| "this function needs more numbers".to_owned())
    }

    /// `self .. right`.
    pub fn join(&self, right: &Self) -> Result<Self, String> {
        let [left, right] = [self, right].map(|value| match value {
            Self::Text(text) => Ok(Rc::clone(text)),
            Self::Number(number) => Ok(number.to_string().into()),
            _ => Err(value.is_not("a string")),
        });
        let parts = [left?, right?];
        check_length(parts[0].len() + parts[1].len())?;
        Ok(Self::Text(parts.concat().into()))
    }
}

fn check_length(length: usize) -> Result<(), String> {
    if length > LONGEST_TEXT {
        return Err(format!("a key or a joined string is past the limit of {LONGEST_TEXT} bytes"));
    }
    Ok(())
}
