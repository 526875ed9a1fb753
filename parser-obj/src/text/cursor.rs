//! Walks through statements and their words.

use super::encoding::UTF8_BOM;
use super::number;

/// Besides spaces and tabs: the padding and the end-of-file mark that old tools leave.
pub fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | 0 | 0x0B | 0x0C | 0x1A)
}

pub fn is_line_end(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

pub fn trim(mut text: &[u8]) -> &[u8] {
    while let [first, rest @ ..] = text
        && is_blank(*first)
    {
        text = rest;
    }
    trim_end(text)
}

pub fn trim_end(text: &[u8]) -> &[u8] {
    &text[..text.iter().rposition(|&byte| !is_blank(byte)).map_or(0, |last| last + 1)]
}

/// The line without its last backslash, if that continues it. In Shift JIS, GBK and Big5 the same byte can be the
/// second half of a name's last character.
fn before_continuation(line: &[u8]) -> Option<&[u8]> {
    let piece = trim(line).strip_suffix(b"\\")?;
    let ends_character = piece.last().is_some_and(|byte| !byte.is_ascii()) && str::from_utf8(piece).is_err();
    (!ends_character).then_some(piece)
}

/// More than any keyword of OBJ or MTL has.
const LONGEST_KEYWORD: usize = 24;

/// A keyword in lower case. One too long to be known is empty.
#[derive(Debug)]
pub struct Keyword {
    letters: [u8; LONGEST_KEYWORD],
    length: usize,
}

impl Keyword {
    #[inline]
    pub fn new(word: &[u8]) -> Self {
        let mut letters = [0; LONGEST_KEYWORD];
        let length = if word.len() <= letters.len() { word.len() } else { 0 };
        for (letter, byte) in letters.iter_mut().zip(word) {
            *letter = byte.to_ascii_lowercase();
        }
        Self { letters, length }
    }

    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        &self.letters[..self.length]
    }
}

/// An offset in the text, with its line. A backslash at the end of a line counts as a blank.
#[derive(Debug, Clone)]
pub struct Cursor<'a> {
    pub text: &'a [u8],
    pub at: usize,
    /// Counted from one.
    pub line: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, at: 0, line: 1 }
    }

    pub fn is_finished(&self) -> bool {
        self.at >= self.text.len()
    }

    /// The next byte. The end of the text reads as a line end.
    #[inline]
    pub fn peek(&self) -> u8 {
        self.text.get(self.at).copied().unwrap_or(b'\n')
    }

    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        &self.text[self.at..]
    }

    /// Moves to the next word and says whether the statement has one before its end or a comment.
    #[inline(always)]
    pub fn has_word(&mut self) -> bool {
        // Nearly always one space is followed by a number or a letter, or the line ends.
        self.at += usize::from(self.peek() == b' ');
        match self.peek() {
            b'-'..=b'9' | b'a'..=b'z' => true,
            b'\n' => false,
            _ => self.has_word_after_blanks(),
        }
    }

    fn has_word_after_blanks(&mut self) -> bool {
        loop {
            match self.peek() {
                b'\n' | b'\r' | b'#' => return false,
                b'\\' if self.is_at_continuation() => self.next_line(),
                byte if is_blank(byte) => self.at += 1,
                _ => return true,
            }
        }
    }

    #[inline(always)]
    pub fn is_at_word_end(&self) -> bool {
        match self.peek() {
            b' ' | b'\n' | b'\r' | b'#' => true,
            b'\\' => self.is_at_continuation(),
            byte => is_blank(byte),
        }
    }

    fn is_at_continuation(&self) -> bool {
        self.rest()[1..].iter().find(|&&byte| !is_blank(byte)).is_none_or(|&byte| is_line_end(byte))
    }

    /// The next word, which is empty at the end of the statement.
    #[inline(always)]
    pub fn word(&mut self) -> &'a [u8] {
        self.has_word();
        let start = self.at;
        while !self.is_at_word_end() {
            self.at += 1;
        }
        &self.text[start..self.at]
    }

    /// The first word of a statement. Joined files have a byte order mark before any line, not only the first.
    #[inline]
    pub fn first_word(&mut self) -> &'a [u8] {
        while self.rest().starts_with(UTF8_BOM) {
            self.at += UTF8_BOM.len();
        }
        self.word()
    }

    /// Reads the word at the cursor as a number, or gives the word back.
    #[inline(always)]
    pub fn number(&mut self) -> Result<f32, &'a [u8]> {
        let start = self.at;
        if let Some((value, length)) = number::plain_decimal(self.rest()) {
            self.at += length;
            if matches!(self.peek(), b' ' | b'\t' | b'\n' | b'\r') {
                return Ok(value);
            }
        }
        self.unusual_number(start)
    }

    /// The cursor is somewhere within the word that begins at `start`.
    fn unusual_number(&mut self, start: usize) -> Result<f32, &'a [u8]> {
        // Microsoft's spellings, such as 1.#QNAN, hold the mark that otherwise starts a comment.
        self.at += usize::from(self.peek() == b'#' && self.text[start..self.at].ends_with(b"1."));
        while !self.is_at_word_end() {
            self.at += 1;
        }
        let word = &self.text[start..self.at];
        number::any_decimal(word).ok_or(word)
    }

    /// What is left of this line, without moving.
    pub fn rest_of_line(&self) -> &'a [u8] {
        let rest = self.rest();
        &rest[..rest.iter().position(|&byte| is_line_end(byte)).unwrap_or(rest.len())]
    }

    /// Appends the trimmed rest of the statement to `out`. A `#` is kept, since names such as `Material #25` have one.
    pub fn take_rest(&mut self, out: &mut Vec<u8>) {
        let start = out.len();
        loop {
            let line = self.rest_of_line();
            let (piece, is_continued) = before_continuation(line).map_or((line, false), |piece| (piece, true));
            if out.len() > start && !trim(piece).is_empty() {
                out.push(b' ');
            }
            out.extend_from_slice(trim(piece));
            self.at += line.len();
            if !is_continued {
                return;
            }
            self.next_line();
        }
    }

    /// Moves past what is left of the statement, its continued lines included. A comment is never continued.
    #[inline(always)]
    pub fn next_statement(&mut self) {
        if self.text.get(self.at) == Some(&b'\n') {
            self.at += 1;
            self.line += 1;
        } else {
            self.skip_statement();
        }
    }

    fn skip_statement(&mut self) {
        while self.has_word() {
            self.word();
        }
        self.next_line();
    }

    #[inline]
    fn next_line(&mut self) {
        self.at += self.rest_of_line().len();
        self.at += if self.rest().starts_with(b"\r\n") { 2 } else { self.rest().len().min(1) };
        self.line += 1;
    }
}
