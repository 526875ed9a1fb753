//! Bytes to text.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

/// The detector takes its expectations from a web domain. A name or two cannot tell the Latin code pages apart, and
/// Latin-1 is by far the commonest; other scripts still win on their own evidence.
const WESTERN: &[u8] = b"fr";

/// Decodes by the byte order mark, else as UTF-8, else in the legacy code page that fits best. Names the encoding.
pub(super) fn decode(bytes: &[u8]) -> (Cow<'_, str>, &'static str) {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    let (text, encoding, _) = detector.guess(Some(WESTERN), Utf8Detection::Allow).decode(bytes);
    (text, encoding.name())
}
