//! The encodings that editors and exporters save in.

use std::borrow::Cow;

pub const UTF8_BOM: &[u8] = b"\xEF\xBB\xBF";

/// How many bytes [`Utf16::detect`] looks at.
pub const DETECTION_BYTES: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Utf16 {
    LittleEndian,
    BigEndian,
}

impl Utf16 {
    /// Recognises a byte order mark or, without one, two ASCII characters.
    pub fn detect(start: &[u8]) -> Option<Self> {
        match start {
            [0xFF, 0xFE, ..] | [1..=127, 0, 1..=127, 0, ..] => Some(Self::LittleEndian),
            [0xFE, 0xFF, ..] | [0, 1..=127, 0, 1..=127, ..] => Some(Self::BigEndian),
            _ => None,
        }
    }

    pub fn to_utf8(self, bytes: &[u8]) -> Vec<u8> {
        let units = bytes.as_chunks().0.iter().map(|&pair| match self {
            Self::LittleEndian => u16::from_le_bytes(pair),
            Self::BigEndian => u16::from_be_bytes(pair),
        });
        let text: String = char::decode_utf16(units).map(|unit| unit.unwrap_or(char::REPLACEMENT_CHARACTER)).collect();
        text.into_bytes()
    }
}

/// What Windows-1252 has at 0x80 to 0x9F, where Latin-1 has control codes.
const WINDOWS_1252: [char; 32] = [
    '€', '\u{81}', '‚', 'ƒ', '„', '…', '†', '‡', 'ˆ', '‰', 'Š', '‹', 'Œ', '\u{8D}', 'Ž', '\u{8F}', '\u{90}', '‘', '’',
    '“', '”', '•', '–', '—', '˜', '™', 'š', '›', 'œ', '\u{9D}', 'ž', 'Ÿ',
];

/// UTF-8 where it is valid, else Windows-1252, in which different bytes always give different text.
pub fn decode_leniently(bytes: &[u8]) -> Cow<'_, str> {
    let legacy = |&byte: &u8| *WINDOWS_1252.get(usize::from(byte.wrapping_sub(0x80))).unwrap_or(&char::from(byte));
    str::from_utf8(bytes).map_or_else(|_| bytes.iter().map(legacy).collect(), Cow::Borrowed)
}

/// The start of `bytes`, short enough to quote in a message.
pub fn excerpt(bytes: &[u8]) -> String {
    const LONGEST: usize = 40;
    decode_leniently(&bytes[..bytes.len().min(LONGEST)]).into_owned()
}
