//! Lua's tokens.

use std::fmt;

use crate::import::text;
use crate::{Error, Result};

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Token<'a> {
    Word(&'a str),
    Number(f64),
    Text(String),
    Mark(char),
    /// `..`
    Join,
    End,
}

impl fmt::Display for Token<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Word(word) => write!(f, "`{word:.40}`"),
            Self::Number(_) => f.write_str("a number"),
            Self::Text(_) => f.write_str("a string"),
            Self::Mark(mark) => write!(f, "`{}`", mark.escape_debug()),
            Self::Join => f.write_str("`..`"),
            Self::End => f.write_str("the end of the file"),
        }
    }
}

pub(super) fn error(line: usize, message: impl Into<String>) -> Error {
    Error::invalid(message).at(format_args!("line {line}"))
}

/// Ends every line with `\n`, and drops the padding and the end-of-file mark that old editors leave.
pub(super) fn to_text(bytes: &[u8]) -> String {
    text::decode(bytes).0.trim_end_matches(['\0', '\u{1A}']).replace("\r\n", "\n").replace('\r', "\n")
}

#[derive(Debug, Clone)]
pub(super) struct Lexer<'a> {
    rest: &'a str,
    /// Where the last token ended, counted from one.
    pub line: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, line: 1 }
    }

    pub fn next(&mut self) -> Result<Token<'a>> {
        self.skip_blanks_and_comments()?;
        let Some(first) = self.rest.chars().next() else { return Ok(Token::End) };
        if let Some(text) = self.long_bracket()? {
            return Ok(Token::Text(text.strip_prefix('\n').unwrap_or(text).to_owned()));
        }
        match self.rest.as_bytes() {
            [b'"' | b'\'', ..] => self.quoted(first),
            [b'.', b'.', ..] => {
                self.take(2);
                Ok(Token::Join)
            }
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => self.number(),
            _ if first.is_ascii_alphabetic() || first == '_' => {
                Ok(Token::Word(self.take_while(|next| next.is_ascii_alphanumeric() || next == '_')))
            }
            _ => {
                self.take(first.len_utf8());
                Ok(Token::Mark(first))
            }
        }
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        self.line += taken.matches('\n').count();
        taken
    }

    fn take_while(&mut self, mut accept: impl FnMut(char) -> bool) -> &'a str {
        self.take(self.rest.find(|next| !accept(next)).unwrap_or(self.rest.len()))
    }

    fn skip_blanks_and_comments(&mut self) -> Result<()> {
        loop {
            self.take_while(char::is_whitespace);
            if !self.rest.starts_with("--") {
                return Ok(());
            }
            self.take(2);
            if self.long_bracket()?.is_none() {
                self.take_while(|next| next != '\n');
            }
        }
    }

    /// The inside of `[[...]]` or `[==[...]==]`, if one starts here.
    fn long_bracket(&mut self) -> Result<Option<&'a str>> {
        let Some(after) = self.rest.strip_prefix('[') else { return Ok(None) };
        let level = after.bytes().take_while(|&byte| byte == b'=').count();
        if !after[level..].starts_with('[') {
            return Ok(None);
        }
        self.take(level + 2);
        let closing = format!("]{}]", &after[..level]);
        let inside = self.take(self.rest.find(&closing).ok_or_else(|| error(self.line, "this `[[` is never closed"))?);
        self.take(closing.len());
        Ok(Some(inside))
    }

    fn number(&mut self) -> Result<Token<'a>> {
        let is_hexadecimal = matches!(self.rest.as_bytes(), [b'0', b'x' | b'X', ..]);
        let mut previous = ' ';
        let text = self.take_while(|next| {
            let follows_exponent = matches!(std::mem::replace(&mut previous, next), 'e' | 'E') && !is_hexadecimal;
            next.is_ascii_alphanumeric() || next == '.' || (follows_exponent && matches!(next, '-' | '+'))
        });
        let number = if is_hexadecimal {
            u64::from_str_radix(&text[2..], 16).ok().map(|it| it as f64)
        } else {
            text.parse().ok()
        };
        number.map(Token::Number).ok_or_else(|| error(self.line, format!("`{text:.40}` is not a number")))
    }

    fn quoted(&mut self, quote: char) -> Result<Token<'a>> {
        self.take(1);
        let mut bytes = Vec::new();
        loop {
            bytes.extend_from_slice(self.take_while(|next| ![quote, '\\', '\n'].contains(&next)).as_bytes());
            if self.rest.is_empty() || self.rest.starts_with('\n') {
                return Err(error(self.line, "this string is never closed"));
            }
            if self.take(1) != "\\" {
                return Ok(Token::Text(
                    String::from_utf8(bytes).unwrap_or_else(|raw| text::decode(raw.as_bytes()).0.into()),
                ));
            }
            if self.rest.starts_with('z') {
                self.take(1);
                self.take_while(char::is_whitespace);
            } else if let Some(character) = self.unicode_escape() {
                bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
            } else {
                bytes.push(self.escape()?);
            }
        }
    }

    /// The character of a `u{...}` that starts here.
    fn unicode_escape(&mut self) -> Option<char> {
        let (digits, _) = self.rest.strip_prefix("u{")?.split_once('}')?;
        let character = char::from_u32(u32::from_str_radix(digits, 16).ok()?)?;
        self.take("u{}".len() + digits.len());
        Some(character)
    }

    /// What else may follow a backslash.
    fn escape(&mut self) -> Result<u8> {
        let digits = self.rest.bytes().take(3).take_while(u8::is_ascii_digit).count();
        let (byte, length) = match self.rest.as_bytes() {
            [b'0'..=b'9', ..] => (self.rest[..digits].parse().ok(), digits),
            [b'x', ..] => (self.rest.get(1..3).and_then(|hex| u8::from_str_radix(hex, 16).ok()), 3),
            [letter, ..] => {
                let known = b"abfnrtv\\\"'\n".iter().position(|known| known == letter);
                (known.map(|at| b"\x07\x08\x0C\n\r\t\x0B\\\"'\n"[at]), 1)
            }
            [] => (None, 0),
        };
        let byte =
            byte.ok_or_else(|| error(self.line, r"this string has an unknown escape; write \\ for a backslash"))?;
        self.take(length);
        Ok(byte)
    }
}
