//! Cuts text between statements.

use crate::text::cursor::trim_end;

/// A piece and what is made of it stay in a core's own cache.
const PIECE_BYTES: usize = 128 << 10;

/// Whether a statement surely ends with the byte at `last`, whatever comes before and after `text`.
fn ends_statement(text: &[u8], last: usize) -> bool {
    let line = match text[last] {
        b'\n' => text[..last].strip_suffix(b"\r").unwrap_or(&text[..last]),
        b'\r' if text.get(last + 1).is_some_and(|&next| next != b'\n') => &text[..last],
        _ => return false,
    };
    trim_end(line).last().is_some_and(|&byte| byte != b'\\')
}

/// The first offset after `from` at which a statement surely starts.
pub fn next_boundary(text: &[u8], from: usize) -> Option<usize> {
    (from..text.len()).find(|&last| ends_statement(text, last)).map(|last| last + 1)
}

/// Pieces of whole statements, and what follows the last sure boundary.
pub fn into_pieces(text: &[u8]) -> (Vec<&[u8]>, &[u8]) {
    let end = (0..text.len()).rfind(|&last| ends_statement(text, last)).map_or(0, |last| last + 1);
    let (mut whole, unfinished) = text.split_at(end);
    let mut pieces = Vec::new();
    while !whole.is_empty() {
        let piece;
        (piece, whole) = whole.split_at(next_boundary(whole, PIECE_BYTES).unwrap_or(whole.len()));
        pieces.push(piece);
    }
    (pieces, unfinished)
}
