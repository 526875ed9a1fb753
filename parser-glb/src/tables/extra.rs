//! What the tables have no fields for.

use rigwork_json::Reader;

use crate::Error;
use crate::field::Context;

/// An object's `extras` and untyped extensions, as the JSON text that the file has.
///
/// The text is well-formed, but may hold `NaN`, `Infinity` or half of a surrogate pair. Parse it with `rigwork-json`
/// or any other library.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub struct Extra<'a>(Option<Box<Members<'a>>>);

/// Boxed, as most objects have none.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
struct Members<'a> {
    extras: Option<&'a str>,
    extensions: Vec<(String, &'a str)>,
}

impl<'a> Extra<'a> {
    /// Whether there are neither extras nor untyped extensions.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// The value of `extras`.
    pub fn extras(&self) -> Option<&'a str> {
        self.0.as_ref()?.extras
    }

    /// The name and value of each untyped extension, in the file's order.
    pub fn extensions(&self) -> impl Iterator<Item = (&str, &'a str)> {
        self.0.iter().flat_map(|members| &members.extensions).map(|(name, json)| (name.as_str(), *json))
    }

    /// The value of the untyped extension `name`.
    pub fn extension(&self, name: &str) -> Option<&'a str> {
        self.extensions().find(|(found, _)| *found == name).map(|(_, json)| json)
    }

    pub(crate) fn read_extras(&mut self, reader: &mut Reader<'a>) -> Result<(), Error> {
        self.0.get_or_insert_default().extras = Some(reader.raw()?);
        Ok(())
    }

    pub(crate) fn read_extension(
        &mut self,
        name: &str,
        reader: &mut Reader<'a>,
        context: &mut Context<'_>,
    ) -> Result<(), Error> {
        let extensions = &mut self.0.get_or_insert_default().extensions;
        context.reserve(reader, extensions.len(), size_of::<(String, &str)>())?;
        extensions.push((name.to_owned(), reader.raw()?));
        Ok(())
    }
}
