//! Reads the lines that make up nearly all of a real file, 64 bytes at a time.
//!
//! Each class of character becomes a bit mask, from which a few integer operations both check a line's grammar and find
//! its fields. The fields are then converted side by side. Any line that is not plain is left to `statement`.
//!
//! The grammar is here, and the masks and conversions of each CPU are in `arch`.

#[cfg_attr(target_arch = "x86_64", path = "avx2.rs")]
#[cfg_attr(target_arch = "aarch64", path = "neon.rs")]
#[cfg_attr(target_arch = "wasm32", path = "wasm.rs")]
mod arch;

use self::arch::{Bytes, Numbers};
use super::chunk::{Chunk, RawCorner, Summary, TRIANGLES};
use crate::text::cursor::Cursor;

/// Fields are loaded as the eight bytes before or after a place, so a window has a margin on each side.
const MARGIN: usize = 8;
const WIDTH: usize = 64;
/// Longer faces go to the path that checks the limit on corners.
const MOST_WINDOWS_IN_A_FACE: usize = 16;

/// Proof that the CPU has the instructions used here.
#[derive(Debug, Clone, Copy)]
pub struct Detected(());

impl Detected {
    pub fn new() -> Option<Self> {
        arch::is_supported().then_some(Self(()))
    }

    /// Reads from the start of a line up to the start of the first that is not plain.
    #[cfg_attr(not(target_arch = "x86_64"), allow(unused_unsafe))]
    pub fn read_common_lines(self, chunk: &mut Chunk, cursor: &mut Cursor<'_>) {
        // SAFETY: `self` exists only if the CPU has every feature that the function enables.
        unsafe { read_common_lines(chunk, cursor) }
    }

    #[cfg_attr(not(target_arch = "x86_64"), allow(unused_unsafe))]
    pub fn summarize(self, corners: &[RawCorner]) -> Summary {
        // SAFETY: `self` exists only if the CPU has every feature that the function enables.
        unsafe { arch::summarize(corners) }
    }
}

#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt"))]
fn read_common_lines(chunk: &mut Chunk, cursor: &mut Cursor<'_>) {
    let text = cursor.text;
    let mut at = cursor.at;
    let mut line = cursor.line;
    loop {
        let next = match text[at..] {
            [b'f', b' ' | b'\t', ..] => read_face(chunk, text, at + 1, line as u32),
            [b'v', b' ' | b'\t', ..] => read_position(chunk, text, at + 1),
            [b'v', b't', b' ' | b'\t', ..] => read_texcoord(chunk, text, at + 2),
            [b'v', b'n', b' ' | b'\t', ..] => read_normal(chunk, text, at + 2),
            _ => None,
        };
        let Some(next) = next else { break };
        (at, line) = (next, line + 1);
    }
    (cursor.at, cursor.line) = (at, line);
}

/// 64 bytes of a line, starting with a blank.
#[derive(Clone, Copy)]
struct Window<'a> {
    bytes: &'a [u8; MARGIN + WIDTH + MARGIN],
    loaded: Bytes,
}

impl<'a> Window<'a> {
    #[inline]
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
    fn new(text: &'a [u8], start: usize) -> Option<Self> {
        let bytes: &[u8; MARGIN + WIDTH + MARGIN] = text.get(start.checked_sub(MARGIN)?..)?.first_chunk()?;
        Some(Self { bytes, loaded: Bytes::new(bytes[MARGIN..].first_chunk()?) })
    }

    /// The length of the line, if it ends at the place `stop`.
    #[inline]
    fn line_length(self, stop: usize) -> Option<usize> {
        match self.bytes[MARGIN + stop..] {
            [b'\r', b'\n', ..] => Some(stop + 2),
            [b'\n' | b'\r', ..] => Some(stop + 1),
            _ => None,
        }
    }

    /// The eight bytes that start `offset` after the lowest place in `places`, less the margin. Removes that place.
    #[inline]
    fn take(self, places: &mut u64, offset: usize) -> i64 {
        let start = places.trailing_zeros() as usize + offset;
        *places &= places.wrapping_sub(1);
        self.bytes[start..].first_chunk().map_or(0, |&bytes| i64::from_le_bytes(bytes))
    }
}

const BEFORE: usize = 0;
const AFTER: usize = MARGIN;

/// The places that end a run of at least eight set bits.
#[inline]
fn runs_of_eight(digits: u64) -> u64 {
    let two = digits & digits << 1;
    let four = two & two << 2;
    four & four << 4
}

/// A line of numbers like `-12.345`, with at most seven digits before the point and eight after it.
struct Decimals<'a> {
    window: Window<'a>,
    /// For each number, the place after its whole part, and the place of its fraction (or of a blank).
    points: u64,
    fractions: u64,
    next_line: usize,
}

impl<'a> Decimals<'a> {
    #[inline]
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt"))]
    fn new(text: &'a [u8], start: usize) -> Option<Self> {
        let window = Window::new(text, start)?;
        let digits = window.loaded.digits();
        let blanks = window.loaded.blanks();
        let dots = window.loaded.places_of(b'.');
        let minuses = window.loaded.places_of(b'-');
        let stop = (digits | blanks | dots | minuses).trailing_ones().min(WIDTH as u32 - 1);
        let next_line = start + window.line_length(stop as usize)?;
        let [digits, dots, minuses] = [digits, dots, minuses].map(|mask| mask & ((1 << stop) - 1));
        // Adding at the start of a run of digits carries to the place after it.
        let fraction_ends = (dots << 1).wrapping_add(digits) & !digits;
        let points = digits << 1 & !digits & !fraction_ends;
        let long_runs = runs_of_eight(digits) << 1;
        let faults = (fraction_ends & dots)
            | (dots & !points)
            | (minuses & !(blanks << 1 & digits >> 1))
            | (long_runs & (digits | points));
        (faults == 0).then_some(Self { window, points, fractions: dots << 1 | (points & !dots), next_line })
    }

    /// Converts the next three numbers.
    ///
    /// The numerator is exact in `f64`, and a quotient with so small a denominator is never close enough to a tie between
    /// two `f32` values for rounding twice to matter.
    #[inline]
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt"))]
    fn next_three(&mut self) -> Numbers {
        let take_three = |places: &mut u64, offset| {
            let first = self.window.take(places, offset);
            let second = self.window.take(places, offset);
            [first, second, self.window.take(places, offset)]
        };
        let wholes = take_three(&mut self.points, BEFORE);
        Numbers::new(wholes, take_three(&mut self.fractions, AFTER))
    }
}

// Each of these gives the start of the next line, or `None` with the chunk as it was.

#[inline]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt"))]
fn read_position(chunk: &mut Chunk, text: &[u8], start: usize) -> Option<usize> {
    let mut decimals = Decimals::new(text, start)?;
    let count = Some(decimals.points.count_ones()).filter(|&count| count >= 3)?;
    let position = decimals.next_three();
    if count >= 6 {
        chunk.push_color(decimals.next_three().rounded());
    }
    if position.is_far() {
        chunk.push_remainder(position.exact(), position.rounded());
    }
    chunk.positions.push(position.rounded());
    Some(decimals.next_line)
}

#[inline]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt"))]
fn read_texcoord(chunk: &mut Chunk, text: &[u8], start: usize) -> Option<usize> {
    let mut decimals = Decimals::new(text, start).filter(|decimals| decimals.points.count_ones() >= 2)?;
    let [u, v, _] = decimals.next_three().rounded();
    chunk.texcoords.push([u, v]);
    Some(decimals.next_line)
}

#[inline]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt"))]
fn read_normal(chunk: &mut Chunk, text: &[u8], start: usize) -> Option<usize> {
    let mut decimals = Decimals::new(text, start).filter(|decimals| decimals.points.count_ones() >= 3)?;
    chunk.normals.push(decimals.next_three().rounded());
    Some(decimals.next_line)
}

#[inline]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt"))]
fn read_face(chunk: &mut Chunk, text: &[u8], start: usize, line: u32) -> Option<usize> {
    let first_corner = chunk.corners[TRIANGLES].len();
    let next_line = read_corners(chunk, text, start, line).filter(|_| chunk.end_face(first_corner));
    if next_line.is_none() {
        chunk.corners[TRIANGLES].truncate(first_corner);
    }
    next_line
}

/// Reads corners whose indices are positive and have at most eight digits.
#[inline]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt"))]
fn read_corners(chunk: &mut Chunk, text: &[u8], mut start: usize, line: u32) -> Option<usize> {
    let first_corner = chunk.corners[TRIANGLES].len();
    for _ in 0..MOST_WINDOWS_IN_A_FACE {
        let window = Window::new(text, start)?;
        let digits = window.loaded.digits();
        let blanks = window.loaded.blanks();
        let slashes = window.loaded.places_of(b'/');
        let line_end = (digits | blanks | slashes).trailing_ones();
        let is_last = line_end < WIDTH as u32;
        // A line that goes on is read as far as its last blank here, where the next window starts.
        let stop = if is_last { line_end } else { (blanks | 1).ilog2() };
        let [digits, slashes] = [digits, slashes].map(|mask| mask & ((1 << stop) - 1));
        let leading_zeros = window.loaded.places_of(b'0') & digits & !(digits << 1);
        if leading_zeros | (slashes & blanks << 1) | (runs_of_eight(digits) << 1 & digits) != 0 {
            return None;
        }
        let words = digits | slashes;
        let fields = Fields { window, slashes, ends: words << 1 & !words, line };
        if slashes.count_ones() == 2 * fields.ends.count_ones() {
            fields.push_corners::<2>(chunk, first_corner)?;
        } else if slashes == 0 {
            fields.push_corners::<0>(chunk, first_corner)?;
        } else if slashes.count_ones() == fields.ends.count_ones() {
            fields.push_corners::<1>(chunk, first_corner)?;
        } else {
            return None;
        }
        if is_last {
            return Some(start + window.line_length(stop as usize)?);
        }
        start += stop as usize;
    }
    None
}

/// The places at which the indices in a window end.
struct Fields<'a> {
    window: Window<'a>,
    slashes: u64,
    /// The place after each corner.
    ends: u64,
    line: u32,
}

impl Fields<'_> {
    /// Gives `None` unless every corner has this many slashes.
    #[inline]
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt"))]
    fn push_corners<const SLASHES: u32>(mut self, chunk: &mut Chunk, first_corner: usize) -> Option<()> {
        while self.ends != 0 {
            if SLASHES > 0 && (self.slashes & (self.ends ^ (self.ends - 1))).count_ones() != SLASHES {
                return None;
            }
            let mut fields = [0; 3];
            for field in &mut fields[..SLASHES as usize] {
                *field = self.window.take(&mut self.slashes, BEFORE);
            }
            fields[SLASHES as usize] = self.window.take(&mut self.ends, BEFORE);
            chunk.push_face_corner(first_corner, arch::corner(fields, self.line));
        }
        Some(())
    }
}

#[cfg(test)]
mod tests;
