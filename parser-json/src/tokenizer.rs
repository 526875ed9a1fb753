//! Reading any JSON, one token at a time.

use std::borrow::Cow;
use std::iter::FusedIterator;

use crate::{Error, Number, Options, Reader};

/// One piece of a JSON document. Text is borrowed unless it holds an escape.
#[derive(Debug, Clone, PartialEq)]
pub enum Token<'a> {
    /// `{`.
    BeginObject,
    /// `}`.
    EndObject,
    /// `[`.
    BeginArray,
    /// `]`.
    EndArray,
    /// The name of the member whose value comes next.
    Key(Cow<'a, str>),
    /// A string value.
    String(Cow<'a, str>),
    /// A number.
    Number(Number),
    /// `true` or `false`.
    Bool(bool),
    /// `null`.
    Null,
}

/// What the grammar allows next.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Expect {
    Value,
    FirstItem,
    NextItem,
    FirstMember,
    NextMember,
    End,
    Nothing,
}

/// An iterator over the tokens of one JSON document, which checks the whole grammar and never recurses.
///
/// It ends after the document, or after the first error.
///
/// ```
/// use rigwork_json::{Token, Tokenizer};
///
/// let tokens: Vec<Token> = Tokenizer::new(b"[true]").collect::<Result<_, _>>()?;
/// assert_eq!(tokens, [Token::BeginArray, Token::Bool(true), Token::EndArray]);
/// # Ok::<(), rigwork_json::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Tokenizer<'a> {
    reader: Reader<'a>,
    expect: Expect,
    /// What follows a value in the innermost open array or object.
    after_value: Expect,
    /// `after_value` of the levels around it.
    outer: Vec<Expect>,
}

impl<'a> Tokenizer<'a> {
    /// Starts on strict JSON. A byte order mark is skipped.
    #[inline]
    pub fn new(input: &'a [u8]) -> Self {
        Self::with_options(input, Options::default())
    }

    /// Starts with other limits or tolerances. A byte order mark is skipped.
    #[inline]
    pub fn with_options(input: &'a [u8], options: Options) -> Self {
        Self::from_reader(Reader::with_options(input, options))
    }

    /// How many bytes have been read.
    #[inline]
    pub fn offset(&self) -> usize {
        self.reader.at
    }

    #[inline]
    fn from_reader(reader: Reader<'a>) -> Self {
        Self { reader, expect: Expect::Value, after_value: Expect::End, outer: Vec::new() }
    }

    /// The end of the value that `reader` stands before.
    pub(crate) fn skip_value(reader: Reader<'a>) -> Result<usize, Error> {
        let mut tokens = Self::from_reader(reader);
        while tokens.expect != Expect::End {
            tokens.step()?;
        }
        Ok(tokens.offset())
    }

    #[inline(always)]
    fn step(&mut self) -> Result<Option<Token<'a>>, Error> {
        // Pass the comma that is due, or close the array or object that ends here.
        let wants_key = match self.expect {
            Expect::Value => false,
            Expect::NextMember if self.reader.separator(b'}', "`,` or `}`")? => true,
            Expect::NextMember => return Ok(Some(self.leave(Token::EndObject))),
            Expect::NextItem if self.reader.separator(b']', "`,` or `]`")? => false,
            Expect::NextItem => return Ok(Some(self.leave(Token::EndArray))),
            Expect::FirstMember if self.reader.next_byte() != b'}' => true,
            Expect::FirstItem if self.reader.next_byte() != b']' => false,
            Expect::FirstMember | Expect::FirstItem => {
                self.reader.close();
                let token = if self.expect == Expect::FirstItem { Token::EndArray } else { Token::EndObject };
                return Ok(Some(self.leave(token)));
            }
            Expect::End => return self.reader.finish().map(|()| None),
            Expect::Nothing => return Ok(None),
        };
        if wants_key {
            self.expect = Expect::Value;
            return Ok(Some(Token::Key(self.reader.key()?)));
        }
        self.value().map(Some)
    }

    #[inline(always)]
    fn value(&mut self) -> Result<Token<'a>, Error> {
        self.expect = self.after_value;
        let byte = self.reader.next_byte();
        // One test for digits and the minus sign, since the sign of a coordinate cannot be predicted.
        if byte.wrapping_sub(b'-') <= b'9' - b'-' {
            return self.reader.number_here().map(Token::Number);
        }
        match byte {
            b'"' => self.reader.string_here().map(Token::String),
            b'{' => self.enter(Expect::FirstMember, Expect::NextMember).map(|()| Token::BeginObject),
            b'[' => self.enter(Expect::FirstItem, Expect::NextItem).map(|()| Token::BeginArray),
            b't' => self.reader.literal("true").map(|()| Token::Bool(true)),
            b'f' => self.reader.literal("false").map(|()| Token::Bool(false)),
            _ if self.reader.at_non_finite(byte) => self.reader.number_here().map(Token::Number),
            b'n' => self.reader.literal("null").map(|()| Token::Null),
            _ => Err(self.reader.expected("a value")),
        }
    }

    #[inline(always)]
    fn enter(&mut self, first: Expect, after_value: Expect) -> Result<(), Error> {
        self.reader.open()?;
        self.outer.push(self.after_value);
        self.expect = first;
        self.after_value = after_value;
        Ok(())
    }

    #[inline(always)]
    fn leave(&mut self, token: Token<'a>) -> Token<'a> {
        self.after_value = self.outer.pop().unwrap_or(Expect::End);
        self.expect = self.after_value;
        token
    }
}

impl<'a> Iterator for Tokenizer<'a> {
    type Item = Result<Token<'a>, Error>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        match self.step() {
            Ok(token) => token.map(Ok),
            Err(error) => {
                self.expect = Expect::Nothing;
                Some(Err(error))
            }
        }
    }
}

impl FusedIterator for Tokenizer<'_> {}
