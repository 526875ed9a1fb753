//! Reads `return {...}` or `NAME = {...} return NAME` as data. Nothing is ever run.

use super::lexer::{Lexer, Token, to_text};
use crate::{Error, ErrorKind, Result};

/// A value, in as much detail as a property needs.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Datum {
    Nil,
    Boolean(bool),
    Number(f64),
    Text(String),
    /// A table that is a list of numbers.
    Numbers(Vec<f64>),
    /// Any other table.
    Other,
}

/// A named entry of the outermost table.
#[derive(Debug)]
pub(super) struct Field {
    pub key: String,
    pub value: Datum,
    pub line: usize,
}

pub(super) fn error(line: usize, message: impl Into<String>) -> Error {
    Error::invalid(message).at(format_args!("line {line}"))
}

pub(super) fn parse(bytes: &[u8], max_depth: usize) -> Result<Vec<Field>> {
    let text = to_text(bytes);
    let mut parser = Parser { lexer: Lexer::new(&text), max_depth };
    let fields = if parser.accept(&Token::Word("return"))? {
        parser.table()?
    } else {
        parser.accept(&Token::Word("local"))?;
        let name = match parser.lexer.next()? {
            name @ Token::Word(_) => name,
            other => return Err(parser.unexpected(&other, "`return {` or `NAME = {`")),
        };
        parser.expect(&Token::Mark('='))?;
        let fields = parser.table()?;
        parser.accept(&Token::Mark(';'))?;
        parser.expect(&Token::Word("return"))?;
        parser.expect(&name)?;
        fields
    };
    parser.accept(&Token::Mark(';'))?;
    parser.expect(&Token::End)?;
    Ok(fields)
}

struct Parser<'a> {
    lexer: Lexer<'a>,
    max_depth: usize,
}

impl Parser<'_> {
    fn unexpected(&self, found: &Token<'_>, wanted: impl std::fmt::Display) -> Error {
        error(self.lexer.line, format!("expected {wanted}, found {found}; this file is read as data and never run"))
    }

    fn accept(&mut self, wanted: &Token<'_>) -> Result<bool> {
        let mut ahead = self.lexer.clone();
        let is_there = ahead.next()? == *wanted;
        if is_there {
            self.lexer = ahead;
        }
        Ok(is_there)
    }

    fn expect(&mut self, wanted: &Token<'_>) -> Result<()> {
        let found = self.lexer.next()?;
        if found == *wanted { Ok(()) } else { Err(self.unexpected(&found, wanted)) }
    }

    /// Tables at every depth have one grammar, so a count of open ones does the work of recursion.
    fn table(&mut self) -> Result<Vec<Field>> {
        self.expect(&Token::Mark('{'))?;
        let (mut fields, mut depth) = (Vec::<Field>::new(), 1);
        while depth > 0 {
            if self.accept(&Token::Mark('}'))? {
                depth -= 1;
            } else {
                let key = self.key()?;
                let opens = self.accept(&Token::Mark('{'))?;
                let value = if opens { Datum::Numbers(Vec::new()) } else { self.scalar()? };
                if depth == 1 {
                    let key = if let Some(Datum::Text(key)) = key { key } else { String::new() };
                    fields.push(Field { key, value, line: self.lexer.line });
                } else if let Some(field) = fields.last_mut() {
                    add_item(&mut field.value, key, value);
                }
                if opens {
                    depth += 1;
                    self.check_depth(depth)?;
                    continue;
                }
            }
            if depth > 0 && self.lexer.clone().next()? != Token::Mark('}') && !self.accept(&Token::Mark(';'))? {
                self.expect(&Token::Mark(','))?;
            }
        }
        Ok(fields)
    }

    fn check_depth(&self, depth: usize) -> Result<()> {
        if depth > self.max_depth {
            let message = format!("tables nest past the limit max_depth of {}", self.max_depth);
            return Err(Error::new(ErrorKind::Limit, message).at(format_args!("line {}", self.lexer.line)));
        }
        Ok(())
    }

    /// `name =` or `[value] =`, if the entry starts with one.
    fn key(&mut self) -> Result<Option<Datum>> {
        if self.accept(&Token::Mark('['))? {
            let key = self.scalar()?;
            self.expect(&Token::Mark(']'))?;
            self.expect(&Token::Mark('='))?;
            return Ok(Some(key));
        }
        let mut ahead = self.lexer.clone();
        if let Token::Word(name) = ahead.next()?
            && ahead.next()? == Token::Mark('=')
        {
            self.lexer = ahead;
            return Ok(Some(Datum::Text(name.to_owned())));
        }
        Ok(None)
    }

    fn scalar(&mut self) -> Result<Datum> {
        let is_negative = self.accept(&Token::Mark('-'))?;
        match self.lexer.next()? {
            Token::Number(number) => Ok(Datum::Number(if is_negative { -number } else { number })),
            other if is_negative => Err(self.unexpected(&other, "a number")),
            Token::Text(text) => Ok(Datum::Text(text)),
            Token::Word("true") => Ok(Datum::Boolean(true)),
            Token::Word("false") => Ok(Datum::Boolean(false)),
            Token::Word("nil") => Ok(Datum::Nil),
            other => Err(self.unexpected(&other, "a number, string, boolean or table")),
        }
    }
}

/// A list stays one while its items are numbers, with no keys or with the next index.
fn add_item(table: &mut Datum, key: Option<Datum>, value: Datum) {
    match (&mut *table, value) {
        (Datum::Numbers(numbers), Datum::Number(number))
            if key.is_none_or(|key| key == Datum::Number(numbers.len() as f64 + 1.0)) =>
        {
            numbers.push(number);
        }
        _ => *table = Datum::Other,
    }
}
