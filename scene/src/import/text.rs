//! Bytes to text, for glTF, BVH and Lua. The OBJ parser and ufbx decode their own.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

/// The detector takes its expectations from a web domain. A name or two cannot tell the Latin code pages apart, and
/// Latin-1 is by far the commonest; other scripts still win on their own evidence.
const WESTERN: &[u8] = b"fr";

/// Decodes as UTF-16, else as UTF-8, else in the legacy code page that fits best. Names the encoding.
pub(super) fn decode(bytes: &[u8]) -> (Cow<'_, str>, &'static str) {
    let (text, encoding, _) = utf_16_of(bytes).unwrap_or_else(|| guess(bytes)).decode(bytes);
    (text, encoding.name())
}

pub(super) fn is_utf_16(bytes: &[u8]) -> bool {
    utf_16_of(bytes).is_some()
}

/// JSON, BVH and Lua start with ASCII, so two bytes tell UTF-16 even without a byte order mark (RFC 4627, section 3).
fn utf_16_of(bytes: &[u8]) -> Option<&'static Encoding> {
    match bytes {
        [0xFF, 0xFE, ..] | [1..0x80, 0, ..] => Some(UTF_16LE),
        [0xFE, 0xFF, ..] | [0, 1..0x80, ..] => Some(UTF_16BE),
        _ => None,
    }
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(Some(WESTERN), Utf8Detection::Allow)
}
