//! How Rust's own types are written.

use std::borrow::Cow;
use std::fmt::{self, Write};

use super::ValueWriter;
use crate::number::Repr;
use crate::{Number, Options, Reader, Value};

/// A value that can be written as JSON.
///
/// Floats get the shortest text that reads back to the same bits; NaN and infinities, which JSON lacks, become `null`.
/// Strings have every control character escaped, so the output is safe to show in a terminal.
pub trait ToJson {
    /// Writes the value.
    fn write_json(&self, writer: ValueWriter<'_>);

    /// Whether the value is a number, which [`Style::Pretty`](crate::Style::Pretty) keeps on its array's line.
    fn is_number(&self) -> bool {
        false
    }
}

/// JSON text to be written as it is.
///
/// The output stays well-formed: NaN and infinities inside the text become `null`, and so does the whole of a text that
/// is not one JSON value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Raw<'a>(pub &'a str);

impl ValueWriter<'_> {
    fn display(self, value: impl fmt::Display) {
        // Writing to a `String` cannot fail.
        let _ = write!(self.output.text, "{value}");
    }
}

impl ToJson for Raw<'_> {
    fn write_json(&self, writer: ValueWriter<'_>) {
        let options = Options::default().max_depth(usize::MAX);
        let mut reader = Reader::with_options(self.0.as_bytes(), options);
        match reader.raw() {
            Ok(text) if reader.finish().is_ok() => writer.display(text),
            _ => Value::parse_with(self.0.as_bytes(), options.allow_non_finite(true)).ok().write_json(writer),
        }
    }
}

impl ToJson for str {
    fn write_json(&self, writer: ValueWriter<'_>) {
        let text = &mut writer.output.text;
        text.push('"');
        for character in self.chars() {
            match character {
                '"' => text.push_str("\\\""),
                '\\' => text.push_str("\\\\"),
                '\n' => text.push_str("\\n"),
                '\r' => text.push_str("\\r"),
                '\t' => text.push_str("\\t"),
                // The two separators end a line in JavaScript and in some viewers.
                '\0'..='\x1F' | '\x7F'..='\u{9F}' | '\u{2028}' | '\u{2029}' => {
                    text.push_str(&format!("\\u{:04x}", u32::from(character)));
                }
                _ => text.push(character),
            }
        }
        text.push('"');
    }
}

impl ToJson for bool {
    fn write_json(&self, writer: ValueWriter<'_>) {
        writer.display(self);
    }
}

macro_rules! numbers_to_json {
    ($($number:ty),* => |$value:ident, $writer:ident| $write:expr) => {$(
        impl ToJson for $number {
            fn write_json(&self, $writer: ValueWriter<'_>) {
                let $value = *self;
                $write
            }

            fn is_number(&self) -> bool {
                true
            }
        }
    )*};
}

numbers_to_json!(u8, u16, u32, u64, usize, i8, i16, i32, i64, isize => |value, writer| writer.display(value));

numbers_to_json!(f32, f64 => |value, writer| {
    // Outside this range, the zeros would be longer than an exponent.
    if value == 0.0 || (1e-5..1e15).contains(&value.abs()) {
        writer.display(value);
    } else if value.is_finite() {
        writer.display(format_args!("{value:e}"));
    }
});

numbers_to_json!(Number => |number, writer| match number.0 {
    Repr::Unsigned(value) => value.write_json(writer),
    Repr::Negative(value) => value.write_json(writer),
    Repr::Float(value) => value.write_json(writer),
});

impl ToJson for Value {
    fn write_json(&self, writer: ValueWriter<'_>) {
        match self {
            Self::Null => {}
            Self::Bool(value) => value.write_json(writer),
            Self::Number(number) => number.write_json(writer),
            Self::String(text) => text.write_json(writer),
            Self::Array(items) => items.write_json(writer),
            Self::Object(members) => {
                writer.object(|object| {
                    for (key, value) in members {
                        object.member(key, value);
                    }
                });
            }
        }
    }

    fn is_number(&self) -> bool {
        matches!(self, Self::Number(_))
    }
}

impl<T: ToJson> ToJson for [T] {
    fn write_json(&self, writer: ValueWriter<'_>) {
        writer.array(|array| {
            for item in self {
                array.item(item);
            }
        });
    }
}

impl<T: ToJson, const N: usize> ToJson for [T; N] {
    fn write_json(&self, writer: ValueWriter<'_>) {
        self.as_slice().write_json(writer);
    }
}

impl<T: ToJson> ToJson for Vec<T> {
    fn write_json(&self, writer: ValueWriter<'_>) {
        self.as_slice().write_json(writer);
    }
}

impl ToJson for String {
    fn write_json(&self, writer: ValueWriter<'_>) {
        self.as_str().write_json(writer);
    }
}

impl ToJson for Cow<'_, str> {
    fn write_json(&self, writer: ValueWriter<'_>) {
        self.as_ref().write_json(writer);
    }
}

impl<T: ToJson> ToJson for Option<T> {
    fn write_json(&self, writer: ValueWriter<'_>) {
        if let Some(value) = self {
            value.write_json(writer);
        }
    }

    fn is_number(&self) -> bool {
        self.as_ref().is_some_and(T::is_number)
    }
}

impl<T: ToJson + ?Sized> ToJson for &T {
    fn write_json(&self, writer: ValueWriter<'_>) {
        T::write_json(self, writer);
    }

    fn is_number(&self) -> bool {
        T::is_number(self)
    }
}
