//! Works out the table that a unit's Lua file returns, without an interpreter.
//!
//! The file is assignments and then a `return`. Its expressions are constants, tables, variables, arithmetic, `..` and
//! `math`. There are no loops and no functions of its own, so each token is evaluated once, as it is read.

use std::collections::HashMap;
use std::fmt::Display;
use std::rc::Rc;

use super::lexer::{Lexer, Token, error, to_text};
use super::values::{Entry, Key, Table, Value};
use crate::{Error, ErrorKind, Result};

/// Expressions are read by recursion, so they nest no deeper than this whatever the limits say. Lua itself stops at
/// 200.
const DEEPEST: usize = 256;
/// How tightly a leading minus holds its operand: less than `^`, and more than the rest.
const NEGATION: u8 = 4;
const RESERVED: [&str; 21] = [
    "and", "break", "do", "else", "elseif", "end", "false", "for", "function", "if", "in", "local", "nil", "not", "or",
    "repeat", "return", "then", "true", "until", "while",
];

/// A value, in as much detail as a property needs.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Datum {
    Nil,
    Boolean(bool),
    Number(f64),
    Text(Rc<str>),
    /// A list of three numbers.
    Vector([f64; 3]),
    Other,
}

/// A named entry of the returned table.
#[derive(Debug)]
pub(super) struct Field {
    pub key: Rc<str>,
    pub value: Datum,
    pub line: usize,
}

/// The fields, in the order that they were set.
pub(super) fn parse(bytes: &[u8], max_depth: usize) -> Result<Vec<Field>> {
    let text = to_text(bytes);
    let mut parser = Parser {
        lexer: Lexer::new(&text),
        variables: HashMap::from([("math", Value::Math)]),
        tables: Vec::new(),
        assignments: 0,
        depth: 0,
        max_depth: max_depth.min(DEEPEST),
    };
    while !parser.accept(&Token::Word("return"))? {
        parser.statement()?;
        parser.accept(&Token::Mark(';'))?;
    }
    let returned = parser.expression(0)?;
    let Value::Table(table) = returned else { return Err(parser.error(returned.is_not("a table"))) };
    parser.accept(&Token::Mark(';'))?;
    parser.expect(&Token::End)?;

    let mut entries: Vec<_> = parser.tables[table].iter().collect();
    entries.sort_by_key(|(_, entry)| entry.order);
    let field = |(key, entry): (&Key, &Entry)| {
        let Key::Text(key) = key else { return None };
        Some(Field { key: Rc::clone(key), value: to_datum(&entry.value, &parser.tables), line: entry.line })
    };
    Ok(entries.into_iter().filter_map(field).collect())
}

fn to_datum(value: &Value, tables: &[Table]) -> Datum {
    match value {
        Value::Nil => Datum::Nil,
        Value::Boolean(boolean) => Datum::Boolean(*boolean),
        Value::Number(number) => Datum::Number(*number),
        Value::Text(text) => Datum::Text(Rc::clone(text)),
        Value::Table(table) if tables[*table].len() == 3 => {
            match [1.0, 2.0, 3.0].map(|index| value.index(&Key::number(index), tables)) {
                [Ok(Value::Number(x)), Ok(Value::Number(y)), Ok(Value::Number(z))] => Datum::Vector([x, y, z]),
                _ => Datum::Other,
            }
        }
        _ => Datum::Other,
    }
}

enum Operator {
    Join,
    Arithmetic(fn(f64, f64) -> f64),
}

/// A binary operator, and how tightly it holds its left and right operands. `..` and `^` group from the right.
fn operator(token: &Token<'_>) -> Option<(Operator, [u8; 2])> {
    use Operator::{Arithmetic, Join};
    Some(match token {
        Token::Join => (Join, [1, 0]),
        Token::Mark('+') => (Arithmetic(|a, b| a + b), [2, 2]),
        Token::Mark('-') => (Arithmetic(|a, b| a - b), [2, 2]),
        Token::Mark('*') => (Arithmetic(|a, b| a * b), [3, 3]),
        Token::Mark('/') => (Arithmetic(|a, b| a / b), [3, 3]),
        Token::Mark('%') => (Arithmetic(|a, b| a - (a / b).floor() * b), [3, 3]),
        Token::Mark('^') => (Arithmetic(f64::powf), [5, NEGATION]),
        _ => return None,
    })
}

struct Parser<'a> {
    lexer: Lexer<'a>,
    /// With no blocks, locals and globals have one scope.
    variables: HashMap<&'a str, Value>,
    tables: Vec<Table>,
    assignments: usize,
    depth: usize,
    max_depth: usize,
}

impl<'a> Parser<'a> {
    fn error(&self, message: String) -> Error {
        error(self.lexer.line, message)
    }

    fn unexpected(&self, found: &Token<'_>, wanted: impl Display) -> Error {
        self.error(format!("expected {wanted}, found {found}; only tables, variables, arithmetic and `math` are read"))
    }

    fn peek(&self) -> Result<Token<'a>> {
        self.lexer.clone().next()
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

    fn name(&mut self, wanted: &str) -> Result<&'a str> {
        match self.lexer.next()? {
            Token::Word(name) if !RESERVED.contains(&name) => Ok(name),
            other => Err(self.unexpected(&other, wanted)),
        }
    }

    /// One item or more, with commas between.
    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.accept(&Token::Mark(','))? {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn variable(&self, name: &str) -> Result<Value> {
        // Lua would give nil, but it may be one of the engine's own globals, whose value cannot be known here.
        let unknown = || self.error(format!("`{name:.40}` is not set in this file"));
        self.variables.get(name).cloned().ok_or_else(unknown)
    }

    fn set(&mut self, table: usize, key: Key, value: Value) {
        self.assignments += 1;
        self.tables[table].insert(key, Entry { value, line: self.lexer.line, order: self.assignments });
    }

    /// `local a, b = 1, 2`, `a, b = 1, 2` or `a.b[1] = 2`.
    fn statement(&mut self) -> Result<()> {
        let is_local = self.accept(&Token::Word("local"))?;
        let names = self.list(|parser| parser.name("an assignment or `return`"))?;
        if let [name] = names[..]
            && !is_local
            && let Some(key) = self.subscript()?
        {
            return self.assign_field(self.variable(name)?, key);
        }
        let mut values = Vec::new().into_iter();
        if !is_local || self.peek()? == Token::Mark('=') {
            self.expect(&Token::Mark('='))?;
            values = self.list(|parser| parser.expression(0))?.into_iter();
        }
        for name in names {
            self.variables.insert(name, values.next().unwrap_or(Value::Nil));
        }
        Ok(())
    }

    /// The rest of an assignment that starts with `owner[key]`.
    fn assign_field(&mut self, mut owner: Value, mut key: Key) -> Result<()> {
        while let Some(next) = self.subscript()? {
            owner = owner.index(&key, &self.tables).map_err(|cause| self.error(cause))?;
            key = next;
        }
        self.expect(&Token::Mark('='))?;
        let Value::Table(table) = owner else { return Err(self.error(owner.is_not("one of this file's tables"))) };
        let value = self.expression(0)?;
        self.set(table, key, value);
        Ok(())
    }

    /// `.name` or `[value]`, if one comes next.
    fn subscript(&mut self) -> Result<Option<Key>> {
        if self.accept(&Token::Mark('.'))? {
            return Ok(Some(Key::Text(self.name("a name")?.into())));
        }
        if !self.accept(&Token::Mark('['))? {
            return Ok(None);
        }
        let key = self.expression(0)?.to_key().map_err(|cause| self.error(cause))?;
        self.expect(&Token::Mark(']')).map(|()| Some(key))
    }

    /// Reads as far as the first operator that holds no tighter than `hold`: Pratt, "Top Down Operator Precedence",
    /// 1973.
    fn expression(&mut self, hold: u8) -> Result<Value> {
        if self.depth > self.max_depth {
            let message = format!("values nest past the limit max_depth of {}", self.max_depth);
            return Err(Error::new(ErrorKind::Limit, message).at(format_args!("line {}", self.lexer.line)));
        }
        self.depth += 1;
        let mut left = self.operand()?;
        while let Some((operator, [_, right_hold])) = operator(&self.peek()?).filter(|(_, [left, _])| *left > hold) {
            self.lexer.next()?;
            let right = self.expression(right_hold)?;
            left = match operator {
                Operator::Join => left.join(&right).map_err(|cause| self.error(cause))?,
                Operator::Arithmetic(apply) => Value::Number(apply(self.as_number(&left)?, self.as_number(&right)?)),
            };
        }
        self.depth -= 1;
        Ok(left)
    }

    fn as_number(&self, value: &Value) -> Result<f64> {
        value.to_number().map_err(|cause| self.error(cause))
    }

    fn number(&mut self, hold: u8) -> Result<f64> {
        let value = self.expression(hold)?;
        self.as_number(&value)
    }

    fn operand(&mut self) -> Result<Value> {
        match self.lexer.next()? {
            Token::Number(number) => Ok(Value::Number(number)),
            Token::Text(text) => Ok(Value::Text(text.into())),
            Token::Word("true") => Ok(Value::Boolean(true)),
            Token::Word("false") => Ok(Value::Boolean(false)),
            Token::Word("nil") => Ok(Value::Nil),
            Token::Word(name) if !RESERVED.contains(&name) => self.suffixes(self.variable(name)?),
            Token::Mark('-') => self.number(NEGATION).map(|number| Value::Number(-number)),
            Token::Mark('{') => self.table(),
            Token::Mark('(') => {
                let value = self.expression(0)?;
                self.expect(&Token::Mark(')'))?;
                self.suffixes(value)
            }
            other => Err(self.unexpected(&other, "a value")),
        }
    }

    /// Applies the subscripts and calls that follow `value`.
    fn suffixes(&mut self, mut value: Value) -> Result<Value> {
        loop {
            let outcome = if let Some(key) = self.subscript()? {
                value.index(&key, &self.tables)
            } else if self.accept(&Token::Mark('('))? {
                let arguments = self.list(|parser| parser.number(0))?;
                self.expect(&Token::Mark(')'))?;
                value.call(&arguments)
            } else {
                return Ok(value);
            };
            value = outcome.map_err(|cause| self.error(cause))?;
        }
    }

    /// What follows a `{`.
    fn table(&mut self) -> Result<Value> {
        let table = self.tables.len();
        self.tables.push(Table::new());
        let mut items = 0.0;
        while !self.accept(&Token::Mark('}'))? {
            let key = self.entry_key()?.unwrap_or_else(|| {
                items += 1.0;
                Key::number(items)
            });
            let value = self.expression(0)?;
            self.set(table, key, value);
            if self.peek()? != Token::Mark('}') && !self.accept(&Token::Mark(';'))? {
                self.expect(&Token::Mark(','))?;
            }
        }
        Ok(Value::Table(table))
    }

    /// `name =` or `[value] =`, if the entry starts with one.
    fn entry_key(&mut self) -> Result<Option<Key>> {
        let mut ahead = self.lexer.clone();
        match ahead.next()? {
            Token::Mark('[') => {
                let key = self.subscript()?;
                self.expect(&Token::Mark('=')).map(|()| key)
            }
            Token::Word(name) if ahead.next()? == Token::Mark('=') => {
                self.lexer = ahead;
                Ok(Some(Key::Text(name.into())))
            }
            _ => Ok(None),
        }
    }
}
