//! The same walk over a document, through each library's streaming interface.

use jiter::{Jiter, JiterError, Peek};
use rigwork_json::{Token, Tokenizer};
use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

/// A summary that depends on every token's value.
#[derive(Debug, Default, PartialEq)]
pub struct Digest {
    containers: u64,
    /// The length and last byte of every key and string, and the literals.
    text: u64,
    numbers: f64,
}

impl Digest {
    /// By default serde_json may round a number's last bit the wrong way.
    pub fn is_near(&self, other: &Self) -> bool {
        let same_tokens = (self.containers, self.text) == (other.containers, other.text);
        same_tokens && (self.numbers - other.numbers).abs() <= 1e-9 * self.numbers.abs()
    }

    #[inline(always)]
    fn text(&mut self, text: &str) {
        self.text += text.len() as u64 + u64::from(text.bytes().last().unwrap_or(0));
    }

    #[inline(always)]
    fn literal(&mut self, value: Option<bool>) {
        self.text += value.map_or(1, |value| 2 + u64::from(value));
    }
}

pub fn ours(json: &[u8]) -> Digest {
    let mut digest = Digest::default();
    for token in Tokenizer::new(json) {
        match token.expect("the input is valid") {
            Token::BeginArray | Token::BeginObject => digest.containers += 1,
            Token::EndArray | Token::EndObject => {}
            Token::Key(text) | Token::String(text) => digest.text(&text),
            Token::Number(number) => digest.numbers += number.as_f64(),
            Token::Bool(value) => digest.literal(Some(value)),
            Token::Null => digest.literal(None),
        }
    }
    digest
}

pub fn jiter(json: &[u8]) -> Digest {
    let mut parser = Jiter::new(json);
    let mut digest = Digest::default();
    let walked = parser.peek().and_then(|peek| jiter_value(&mut parser, peek, &mut digest));
    walked.and_then(|()| parser.finish()).expect("the input is valid");
    digest
}

fn jiter_value(parser: &mut Jiter<'_>, peek: Peek, digest: &mut Digest) -> Result<(), JiterError> {
    match peek {
        Peek::String => digest.text(parser.known_str()?),
        Peek::True | Peek::False => digest.literal(Some(parser.known_bool(peek)?)),
        Peek::Null => parser.known_null().map(|()| digest.literal(None))?,
        Peek::Array => {
            digest.containers += 1;
            let mut next = parser.known_array()?;
            while let Some(peek) = next {
                jiter_value(parser, peek, digest)?;
                next = parser.array_step()?;
            }
        }
        Peek::Object => {
            digest.containers += 1;
            let mut next = parser.known_object()?;
            while let Some(key) = next {
                digest.text(key);
                let peek = parser.peek()?;
                jiter_value(parser, peek, digest)?;
                next = parser.next_key()?;
            }
        }
        _ => digest.numbers += f64::from(parser.known_number(peek)?),
    }
    Ok(())
}

pub fn serde(json: &[u8]) -> Digest {
    let mut parser = serde_json::Deserializer::from_slice(json);
    let mut digest = Digest::default();
    digest.deserialize(&mut parser).and_then(|()| parser.end()).expect("the input is valid");
    digest
}

pub fn sonic(json: &[u8]) -> Digest {
    let mut parser = sonic_rs::Deserializer::from_slice(json);
    let mut digest = Digest::default();
    digest.deserialize(&mut parser).and_then(|()| parser.end()).expect("the input is valid");
    digest
}

impl<'de> DeserializeSeed<'de> for &mut Digest {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Digest {
    type Value = ();

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("any JSON")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.literal(None);
        Ok(())
    }

    fn visit_bool<E>(self, value: bool) -> Result<(), E> {
        self.literal(Some(value));
        Ok(())
    }

    fn visit_i64<E: serde::de::Error>(self, value: i64) -> Result<(), E> {
        self.visit_f64(value as f64)
    }

    fn visit_u64<E: serde::de::Error>(self, value: u64) -> Result<(), E> {
        self.visit_f64(value as f64)
    }

    fn visit_f64<E>(self, value: f64) -> Result<(), E> {
        self.numbers += value;
        Ok(())
    }

    fn visit_str<E>(self, text: &str) -> Result<(), E> {
        self.text(text);
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        self.containers += 1;
        while items.next_element_seed(&mut *self)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        self.containers += 1;
        while members.next_key_seed(&mut *self)?.is_some() {
            members.next_value_seed(&mut *self)?;
        }
        Ok(())
    }
}
