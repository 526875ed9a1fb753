//! Reading values whose kinds the caller knows.

use std::borrow::Cow;
use std::fmt;

use crate::scan::number::{HALFWAY, NARROWED_BITS};
use crate::scan::{self, LOWER_CASE, byte_at};
use crate::{Error, ErrorKind, Number, Options, Tokenizer};

const BYTE_ORDER_MARK: &[u8] = "\u{FEFF}".as_bytes();
/// Known keys are compared within so many bytes, a fixed length that needs one bounds check. Longer ones go the slow way.
const KEY_WINDOW: usize = 32;

/// What a value's first character says that it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ValueKind {
    /// `null`.
    Null,
    /// `true` or `false`.
    Bool,
    /// A number.
    Number,
    /// A string.
    String,
    /// An array.
    Array,
    /// An object.
    Object,
}

/// A member's name, as [`Reader::object_with_keys`] reports it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Key<'k> {
    /// The known key at this index in the list.
    Known(usize),
    /// Any other key.
    Other(&'k str),
}

/// Pulls one value after another from JSON text, with no tree in between.
///
/// Each method reads the next value, and fails if that is malformed or of another kind. After an error the offset is
/// unspecified; clone the reader first to try again. End with [`finish`](Self::finish) to check that nothing follows.
#[derive(Clone)]
pub struct Reader<'a> {
    pub(crate) input: &'a [u8],
    pub(crate) at: usize,
    depth: usize,
    options: Options,
}

impl<'a> Reader<'a> {
    /// Starts reading strict JSON. A byte order mark is skipped.
    pub fn new(input: &'a [u8]) -> Self {
        Self::with_options(input, Options::default())
    }

    /// Starts reading with other limits or tolerances. A byte order mark is skipped.
    pub fn with_options(input: &'a [u8], options: Options) -> Self {
        let at = if input.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        Self { input, at, depth: 0, options }
    }

    /// How many bytes have been read.
    #[inline]
    pub fn offset(&self) -> usize {
        self.at
    }

    /// The kind of the next value, which stays unread.
    ///
    /// # Errors
    /// Fails if no value starts here.
    #[inline(always)]
    pub fn peek(&mut self) -> Result<ValueKind, Error> {
        let byte = self.next_byte();
        Ok(match byte {
            b'{' => ValueKind::Object,
            b'[' => ValueKind::Array,
            b'"' => ValueKind::String,
            b'-' | b'0'..=b'9' => ValueKind::Number,
            b't' | b'f' => ValueKind::Bool,
            b'n' if !self.at_non_finite(byte) => ValueKind::Null,
            _ if self.at_non_finite(byte) => ValueKind::Number,
            _ => return Err(self.expected("a value")),
        })
    }

    /// Reads the next value if it is `null`, and says whether it was.
    #[inline(always)]
    pub fn take_null(&mut self) -> bool {
        let found = self.next_byte() == b'n' && self.input[self.at..].starts_with(b"null");
        if found {
            self.at += b"null".len();
        }
        found
    }

    /// Reads `true` or `false`.
    #[inline]
    pub fn bool(&mut self) -> Result<bool, Error> {
        match self.next_byte() {
            b't' => self.literal("true").map(|()| true),
            b'f' => self.literal("false").map(|()| false),
            _ => Err(self.expected("`true` or `false`")),
        }
    }

    /// Reads a number.
    #[inline(always)]
    pub fn number(&mut self) -> Result<Number, Error> {
        self.next_byte();
        self.number_here()
    }

    /// Reads a whole number. `100.0` and `1e2` count, below 2^53 in size.
    #[inline(always)]
    pub fn i64(&mut self) -> Result<i64, Error> {
        match self.input.get(self.at..).and_then(scan::number::short_integer) {
            Some((value, length)) => {
                self.at += length;
                Ok(value as i64)
            }
            None => self.any_i64(),
        }
    }

    #[inline(never)]
    fn any_i64(&mut self) -> Result<i64, Error> {
        self.next_byte();
        let input = self.input;
        let start = self.at;
        let other = || Error::new(ErrorKind::Unexpected, "expected a whole number that fits 64 bits", input, start);
        self.number_here()?.as_i64().ok_or_else(other)
    }

    /// Reads a number as the nearest `f32`, which is not always the one nearest to its `f64`.
    #[inline(always)]
    pub fn f32(&mut self) -> Result<f32, Error> {
        match self.input.get(self.at..).and_then(scan::number::short_single) {
            Some((value, length)) => {
                self.at += length;
                Ok(value)
            }
            None => self.any_f32(),
        }
    }

    #[inline(never)]
    fn any_f32(&mut self) -> Result<f32, Error> {
        self.next_byte();
        let start = self.at;
        let wide = self.number_here()?.as_f64();
        // Rounding twice can err only from exactly halfway. That lies elsewhere for a subnormal, which has fewer bits.
        let halfway = wide.to_bits() & NARROWED_BITS == HALFWAY;
        if halfway || (wide.abs() < f64::from(f32::MIN_POSITIVE) && wide != 0.0) {
            return Ok(scan::number::parse(&self.input[start..self.at]).unwrap_or(wide as f32));
        }
        Ok(wide as f32)
    }

    /// Reads a string, which is borrowed unless it holds an escape.
    #[inline(always)]
    pub fn string(&mut self) -> Result<Cow<'a, str>, Error> {
        if self.next_byte() == b'"' { self.string_here() } else { Err(self.expected("a string")) }
    }

    /// Reads an array, calling `item` before each of its values. A value that `item` leaves unread is skipped.
    #[inline(always)]
    pub fn array<E: From<Error>>(&mut self, mut item: impl FnMut(&mut Self) -> Result<(), E>) -> Result<(), E> {
        let mut more = self.begin(b'[', b']', "an array")?;
        while more {
            self.next_byte();
            let start = self.at;
            item(self)?;
            more = self.end_value(start, b']', "`,` or `]`")?;
        }
        Ok(())
    }

    /// Reads an object, calling `member` with each key, repeated ones too. A value that it leaves unread is skipped.
    #[inline(always)]
    pub fn object<E: From<Error>>(
        &mut self,
        mut member: impl FnMut(&mut Self, &str) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut more = self.begin(b'{', b'}', "an object")?;
        while more {
            let key = self.key()?;
            self.next_byte();
            let start = self.at;
            member(self, &key)?;
            more = self.end_value(start, b'}', "`,` or `}`")?;
        }
        Ok(())
    }

    /// Reads an object like [`object`](Self::object), and tells `member` which of the `known` keys it has met.
    ///
    /// This is the fastest way to read many objects of one shape: with `known` a constant, the first twelve keys are
    /// compared with the text directly. Put the commonest first, and mark `member` `#[inline(always)]`. The keys must
    /// not hold characters that JSON would escape.
    #[inline(always)]
    pub fn object_with_keys<E: From<Error>, const N: usize>(
        &mut self,
        known: &[&str; N],
        mut member: impl FnMut(&mut Self, Key<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut more = self.begin(b'{', b'}', "an object")?;
        while more {
            self.next_byte();
            if let Some(window) = self.input.get(self.at..).and_then(<[u8]>::first_chunk) {
                // Written out, so that each call has a constant key, and an inlined `member` shrinks to its one arm.
                macro_rules! try_keys {
                    ($($index:literal)+) => {$(
                        if let Some(key) = known.get($index).filter(|key| starts_with_key(window, key)) {
                            self.at += key.len() + b"\"\":".len();
                            more = self.member_value(Key::Known($index), &mut member)?;
                            continue;
                        }
                    )+};
                }
                try_keys!(0 1 2 3 4 5 6 7 8 9 10 11);
            }
            more = self.any_member(known, &mut member)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn any_member<E: From<Error>>(
        &mut self,
        known: &[&str],
        member: &mut impl FnMut(&mut Self, Key<'_>) -> Result<(), E>,
    ) -> Result<bool, E> {
        let text = self.key()?;
        self.member_value(known.iter().position(|&key| key == text).map_or(Key::Other(&text), Key::Known), member)
    }

    /// Has `member` read the value of `key`, and says whether another member follows.
    #[inline(always)]
    fn member_value<E: From<Error>>(
        &mut self,
        key: Key<'_>,
        member: &mut impl FnMut(&mut Self, Key<'_>) -> Result<(), E>,
    ) -> Result<bool, E> {
        self.next_byte();
        let start = self.at;
        member(self, key)?;
        Ok(self.end_value(start, b'}', "`,` or `}`")?)
    }

    /// Checks the next value, of any kind, and returns its JSON text.
    pub fn raw(&mut self) -> Result<&'a str, Error> {
        self.next_byte();
        let start = self.at;
        self.skip()?;
        // Every string in the value has been checked, and all else is ASCII.
        std::str::from_utf8(&self.input[start..self.at]).map_err(|_| Error::expected("UTF-8", self.input, start))
    }

    /// Checks the next value, of any kind, and moves past it.
    #[inline(never)]
    pub fn skip(&mut self) -> Result<(), Error> {
        self.at = Tokenizer::skip_value(self.clone())?;
        Ok(())
    }

    /// Checks that only white space is left.
    #[inline]
    pub fn finish(&mut self) -> Result<(), Error> {
        self.next_byte();
        if self.at == self.input.len() { Ok(()) } else { Err(self.expected("the end of the text")) }
    }

    /// Opens an array or object and says whether it holds anything. An empty one is closed again.
    #[inline(always)]
    fn begin(&mut self, opener: u8, closer: u8, wanted: &str) -> Result<bool, Error> {
        if self.next_byte() != opener {
            return Err(self.expected(wanted));
        }
        self.open()?;
        let empty = self.next_byte() == closer;
        if empty {
            self.close();
        }
        Ok(!empty)
    }

    /// Moves past the value that began at `start` and the mark after it, and says whether another follows.
    #[inline(always)]
    fn end_value(&mut self, start: usize, closer: u8, wanted: &str) -> Result<bool, Error> {
        if self.at == start {
            self.skip()?;
        }
        self.separator(closer, wanted)
    }

    /// Moves past a comma (true) or `closer` (false).
    #[inline(always)]
    pub(crate) fn separator(&mut self, closer: u8, wanted: &str) -> Result<bool, Error> {
        let byte = self.next_byte();
        if byte == b',' {
            self.at += 1;
        } else if byte == closer {
            self.close();
        } else {
            return Err(self.expected(wanted));
        }
        Ok(byte == b',')
    }

    /// Moves past white space, and returns the byte there or zero.
    #[inline(always)]
    pub(crate) fn next_byte(&mut self) -> u8 {
        let byte = byte_at(self.input, self.at);
        if byte > b' ' {
            return byte;
        }
        self.at = scan::skip_blanks(self.input, self.at);
        byte_at(self.input, self.at)
    }

    #[inline(always)]
    pub(crate) fn open(&mut self) -> Result<(), Error> {
        if self.depth >= self.options.max_depth {
            return Err(Error::too_deep(self.options.max_depth, self.input, self.at));
        }
        self.depth += 1;
        self.at += 1;
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn close(&mut self) {
        self.depth = self.depth.saturating_sub(1);
        self.at += 1;
    }

    /// Reads a key and its colon.
    #[inline(always)]
    pub(crate) fn key(&mut self) -> Result<Cow<'a, str>, Error> {
        if self.next_byte() != b'"' {
            return Err(self.expected("a quoted key"));
        }
        let key = self.string_here()?;
        if self.next_byte() != b':' {
            return Err(self.expected("`:`"));
        }
        self.at += 1;
        Ok(key)
    }

    #[inline(always)]
    pub(crate) fn string_here(&mut self) -> Result<Cow<'a, str>, Error> {
        let text;
        (text, self.at) = scan::string::string(self.input, self.at, &self.options)?;
        Ok(text)
    }

    #[inline(always)]
    pub(crate) fn number_here(&mut self) -> Result<Number, Error> {
        let number;
        (number, self.at) = scan::number::number(self.input, self.at, self.options.non_finite)?;
        Ok(number)
    }

    #[inline(always)]
    pub(crate) fn literal(&mut self, word: &'static str) -> Result<(), Error> {
        self.at = scan::literal(self.input, self.at, word)?;
        Ok(())
    }

    /// Whether `byte`, the next one, starts a word for NaN or infinity that the options allow.
    #[inline(always)]
    pub(crate) fn at_non_finite(&self, byte: u8) -> bool {
        let second = byte_at(self.input, self.at + 1);
        self.options.non_finite && matches!([byte | LOWER_CASE, second | LOWER_CASE], [b'n', b'a'] | [b'i', b'n'])
    }

    #[inline(always)]
    pub(crate) fn expected(&self, wanted: &str) -> Error {
        Error::expected(wanted, self.input, self.at)
    }
}

/// Whether `window` starts with `key` and its colon, written in the usual way.
#[inline(always)]
fn starts_with_key(window: &[u8; KEY_WINDOW], key: &str) -> bool {
    window[0] == b'"' && window[1..].strip_prefix(key.as_bytes()).is_some_and(|rest| rest.starts_with(b"\":"))
}

impl fmt::Debug for Reader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader").field("offset", &self.at).field("depth", &self.depth).finish_non_exhaustive()
    }
}
