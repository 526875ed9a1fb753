//! Splits BVH text into words, and knows the line that each is on.

use crate::{Error, Result};

/// How much of an unexpected word a message shows.
const MOST_SHOWN: usize = 40;

pub(super) struct Words<'a> {
    text: &'a str,
    /// Where the next word is looked for.
    cursor: usize,
}

impl<'a> Words<'a> {
    pub fn new(text: &'a str) -> Self {
        // DOS ends text with Ctrl-Z, and some writers pad with zeros.
        Self { text: text.trim_end_matches(|c: char| c <= ' '), cursor: 0 }
    }

    pub fn bytes_left(&self) -> usize {
        self.text.len() - self.cursor
    }

    /// Braces and colons are words of their own, even with no space around them.
    pub fn next(&mut self) -> Option<&'a str> {
        let rest = self.text[self.cursor..].trim_ascii_start();
        let end = rest.bytes().position(|byte| byte.is_ascii_whitespace() || matches!(byte, b'{' | b'}' | b':'));
        let word = &rest[..end.map_or(rest.len(), |end| end.max(1))];
        self.cursor = self.text.len() - rest.len() + word.len();
        (!word.is_empty()).then_some(word)
    }

    /// A name runs to the end of its line or to a brace, since it may hold spaces.
    pub fn name(&mut self) -> &'a str {
        let rest = &self.text[self.cursor..];
        let name = &rest[..rest.find(['\r', '\n', '{']).unwrap_or(rest.len())];
        self.cursor += name.len();
        name.trim()
    }

    pub fn expect(&mut self, keyword: &str) -> Result<()> {
        match self.next() {
            Some(word) if word.eq_ignore_ascii_case(keyword) => Ok(()),
            found => Err(self.unexpected(found, &format!("`{keyword}`"))),
        }
    }

    pub fn number(&mut self) -> Result<f64> {
        let word = self.next();
        let number = word.and_then(|word| word.parse().ok()).filter(|&number: &f64| (number as f32).is_finite());
        number.ok_or_else(|| self.unexpected(word, "a finite number"))
    }

    pub fn count(&mut self) -> Result<usize> {
        let word = self.next();
        word.and_then(|word| word.parse().ok()).ok_or_else(|| self.unexpected(word, "a count"))
    }

    /// Whether nothing more is on the line of the last word.
    pub fn is_at_line_end(&self) -> bool {
        let rest = self.text[self.cursor..].trim_start_matches([' ', '\t']);
        rest.is_empty() || rest.starts_with(['\r', '\n'])
    }

    pub fn unexpected(&self, found: Option<&str>, expected: &str) -> Error {
        self.error(match found {
            Some(word) => format!("expected {expected}, not {:?}", word.chars().take(MOST_SHOWN).collect::<String>()),
            None => format!("expected {expected}, but the file ends"),
        })
    }

    pub fn error(&self, message: impl Into<String>) -> Error {
        Error::invalid(message).at(self.place())
    }

    /// The line of the last word. Lines may end as on Unix, Windows or the classic Mac.
    pub fn place(&self) -> String {
        let before = &self.text[..self.cursor];
        format!("line {}", 1 + before.matches(['\r', '\n']).count() - before.matches("\r\n").count())
    }
}
