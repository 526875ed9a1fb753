//! Where a buffer or an image is.

use std::borrow::Cow;
use std::fmt;

use rigwork_json::Reader;

use crate::field::{Context, Field};
use crate::{Error, base64};

/// The `uri` of a buffer or an image: embedded data, or a reference to a file.
#[derive(Clone, PartialEq, Eq)]
pub struct Uri<'a>(Cow<'a, str>);

impl Uri<'_> {
    /// The text as written.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The reference with its percent escapes decoded once, or `None` for a data URI.
    ///
    /// Raw spaces, other scripts and a `%` that starts no escape are kept. It comes from the file, so it may be
    /// absolute, hold `..` or be a URL.
    pub fn path(&self) -> Option<Cow<'_, str>> {
        if self.after_data_scheme().is_some() {
            return None;
        }
        Some(match percent_decode(self.0.as_bytes()) {
            Cow::Borrowed(_) => Cow::Borrowed(self.as_str()),
            Cow::Owned(bytes) => String::from_utf8(bytes).map_or(Cow::Borrowed(self.as_str()), Cow::Owned),
        })
    }

    /// Decodes a data URI of any media type.
    ///
    /// # Errors
    /// Fails if this is not a data URI, or its base64 is malformed.
    pub fn data(&self) -> Result<Vec<u8>, Error> {
        let parts = self.after_data_scheme().and_then(|rest| rest.split_once(','));
        let (header, payload) = parts.ok_or_else(|| Error::invalid("", "expected a data URI, with a comma"))?;
        let payload = payload.as_bytes();
        if !header.rsplit(';').next().is_some_and(|last| last.trim().eq_ignore_ascii_case("base64")) {
            return Ok(percent_decode(payload).into_owned());
        }
        // Some writers escape the `+`, `/` and `=` of base64.
        base64::decode(payload)
            .or_else(|_| base64::decode(&percent_decode(payload)))
            .map_err(|at| Error::invalid("", format_args!("the data URI has invalid base64 at character {at}")))
    }

    fn after_data_scheme(&self) -> Option<&str> {
        const SCHEME: &str = "data:";
        let (scheme, rest) = self.0.split_at_checked(SCHEME.len())?;
        scheme.eq_ignore_ascii_case(SCHEME).then_some(rest)
    }
}

impl fmt::Debug for Uri<'_> {
    /// Shows only the start, as embedded data can be huge.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN_BYTES: usize = 120;
        let shown = &self.0[..self.0.floor_char_boundary(SHOWN_BYTES)];
        write!(f, "Uri({shown:?}{})", if shown.len() < self.0.len() { "..." } else { "" })
    }
}

impl<'a> Field<'a> for Uri<'a> {
    fn read(reader: &mut Reader<'a>, _: &mut Context<'_>) -> Result<Self, Error> {
        Ok(Self(reader.string()?))
    }

    fn read_optional(reader: &mut Reader<'a>, context: &mut Context<'_>) -> Result<Option<Self>, Error> {
        let uri = Self::read(reader, context)?;
        if uri.0.is_empty() {
            context.ignore(reader, "is empty, and is treated as absent");
        }
        Ok(Some(uri).filter(|uri| !uri.0.is_empty()))
    }
}

fn percent_decode(text: &[u8]) -> Cow<'_, [u8]> {
    if !text.contains(&b'%') {
        return Cow::Borrowed(text);
    }
    let digit = |at: usize| char::from(*text.get(at)?).to_digit(16);
    let mut decoded = Vec::with_capacity(text.len());
    let mut at = 0;
    while let Some(&byte) = text.get(at) {
        let (byte, length) = match (byte, digit(at + 1), digit(at + 2)) {
            (b'%', Some(high), Some(low)) => ((high << 4 | low) as u8, 3),
            _ => (byte, 1),
        };
        decoded.push(byte);
        at += length;
    }
    Cow::Owned(decoded)
}
