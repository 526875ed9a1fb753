//! A JSON value that knows where it is, so that each error can say so.

use std::fmt;

use rigwork_json::Value as Json;

use super::Words;
use crate::AnimatorError;
use crate::animator_error::Result;

pub(super) struct Located<'a> {
    pub json: &'a Json,
    /// A JSON pointer.
    path: String,
}

impl<'a> Located<'a> {
    pub fn root(json: &'a Json) -> Self {
        Self { json, path: String::new() }
    }

    pub fn error(&self, cause: impl fmt::Display) -> AnimatorError {
        let path = if self.path.is_empty() { "the graph" } else { &self.path };
        AnimatorError::invalid(format_args!("{path}: {cause}"))
    }

    /// Fails unless it is an object with some of these keys, each once. A misspelt key must not pass for a default.
    pub fn check_keys(&self, known: &[&str]) -> Result<()> {
        let members = self.json.as_object().ok_or_else(|| self.error("must be an object"))?;
        for (index, (key, _)) in members.iter().enumerate() {
            if !known.contains(&key.as_str()) {
                return Err(self.error(format_args!("has the unknown key {key:?}; the keys are {}", known.join(", "))));
            }
            if members[..index].iter().any(|(earlier, _)| earlier == key) {
                return Err(self.error(format_args!("has the key {key:?} twice")));
            }
        }
        Ok(())
    }

    pub fn optional<T>(&self, key: &str, read: impl FnOnce(&Self) -> Result<T>) -> Result<Option<T>> {
        self.json.get(key).map(|json| read(&Self { json, path: format!("{}/{key}", self.path) })).transpose()
    }

    pub fn required<T>(&self, key: &str, read: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        self.optional(key, read)?.ok_or_else(|| self.error(format_args!("needs the key {key:?}")))
    }

    /// The items of a member, which has none if it is left out.
    pub fn list<T>(&self, key: &str, read: impl Fn(&Self) -> Result<T>) -> Result<Vec<T>> {
        Ok(self.optional(key, |list| list.items()?.iter().map(read).collect())?.unwrap_or_default())
    }

    pub fn items(&self) -> Result<Vec<Self>> {
        let items = self.json.as_array().ok_or_else(|| self.error("must be an array"))?;
        Ok(items
            .iter()
            .enumerate()
            .map(|(index, json)| Self { json, path: format!("{}/{index}", self.path) })
            .collect())
    }

    pub fn text(&self) -> Result<String> {
        self.json.as_str().map(str::to_owned).ok_or_else(|| self.error("must be a string"))
    }

    pub fn switch(&self) -> Result<bool> {
        self.json.as_bool().ok_or_else(|| self.error("must be true or false"))
    }

    pub fn float(&self) -> Result<f32> {
        let number = self.json.as_f64().map(|number| number as f32);
        number.filter(|number| number.is_finite()).ok_or_else(|| self.error("must be a number that fits a float"))
    }

    pub fn int(&self) -> Result<i32> {
        let number = self.json.as_i64().and_then(|number| i32::try_from(number).ok());
        number.ok_or_else(|| self.error("must be a whole number that fits 32 bits"))
    }

    pub fn word<T: Copy>(&self, words: Words<T>) -> Result<T> {
        let found = words.iter().find(|(word, _)| Some(*word) == self.json.as_str());
        found.map(|&(_, meaning)| meaning).ok_or_else(|| {
            self.error(format_args!("must be one of {:?}", words.iter().map(|(word, _)| word).collect::<Vec<_>>()))
        })
    }
}
