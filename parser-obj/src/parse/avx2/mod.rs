//! Reads the lines that make up nearly all of a real file, 64 bytes at a time.
//!
//! Each class of character becomes a bit mask, from which a few integer operations both check a line's grammar and find
//! its fields. The fields are then converted side by side. Any line that is not plain is left to `statement`.

use std::arch::x86_64::*;

use super::chunk::{Chunk, RawCorner, Summary, TRIANGLES};
use crate::remainder;
use crate::text::cursor::Cursor;

/// Fields are loaded as the eight bytes before or after a place, so a window has a margin on each side.
const MARGIN: usize = 8;
const WIDTH: usize = 64;
/// Longer faces go to the path that checks the limit on corners.
const MOST_WINDOWS_IN_A_FACE: usize = 16;

/// Proof that the CPU has the instructions used here.
#[derive(Debug, Clone, Copy)]
pub struct Avx2(());

impl Avx2 {
    pub fn detect() -> Option<Self> {
        let has_bit_tricks = is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt");
        (is_x86_feature_detected!("avx2") && has_bit_tricks).then_some(Self(()))
    }

    /// Reads from the start of a line up to the start of the first that is not plain.
    pub fn read_common_lines(self, chunk: &mut Chunk, cursor: &mut Cursor<'_>) {
        // SAFETY: `self` exists only if `detect` found every feature that the function enables.
        unsafe { read_common_lines(chunk, cursor) }
    }

    pub fn summarize(self, corners: &[RawCorner]) -> Summary {
        // SAFETY: `self` exists only if `detect` found AVX2.
        unsafe { summarize(corners) }
    }
}

#[target_feature(enable = "avx2")]
fn summarize(corners: &[RawCorner]) -> Summary {
    let (mut largest, mut difference) = (_mm_setzero_si128(), _mm_setzero_si128());
    for &[position, texcoord, normal, line] in corners {
        let corner = _mm_setr_epi32(position as i32, texcoord as i32, normal as i32, line as i32);
        largest = _mm_max_epu32(largest, corner);
        difference = _mm_or_si128(difference, _mm_xor_si128(corner, _mm_broadcastd_epi32(corner)));
    }
    Summary { largest: lanes(largest), difference: lanes(difference) }
}

#[inline]
fn lanes(vector: __m128i) -> [u32; 4] {
    // SAFETY: both types have 16 bytes, and any bits are a valid array of integers.
    unsafe { std::mem::transmute(vector) }
}

#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
fn read_common_lines(chunk: &mut Chunk, cursor: &mut Cursor<'_>) {
    let (text, mut at, mut line) = (cursor.text, cursor.at, cursor.line);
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
    halves: [__m256i; 2],
}

impl<'a> Window<'a> {
    #[inline]
    #[target_feature(enable = "avx2")]
    fn new(text: &'a [u8], start: usize) -> Option<Self> {
        let bytes: &[u8; MARGIN + WIDTH + MARGIN] = text.get(start.checked_sub(MARGIN)?..)?.first_chunk()?;
        // SAFETY: the array has 64 bytes after the margin, and the read needs no alignment.
        let halves = unsafe { bytes[MARGIN..].as_ptr().cast::<[__m256i; 2]>().read_unaligned() };
        Some(Self { bytes, halves })
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn mask(self, test: impl Fn(__m256i) -> __m256i) -> u64 {
        let low = _mm256_movemask_epi8(test(self.halves[0])) as u32;
        let high = _mm256_movemask_epi8(test(self.halves[1])) as u32;
        u64::from(low) | u64::from(high) << 32
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn places_of(self, byte: u8) -> u64 {
        self.mask(|half| equal(half, byte))
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn blanks(self) -> u64 {
        self.mask(|half| _mm256_or_si256(equal(half, b' '), equal(half, b'\t')))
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

#[inline]
#[target_feature(enable = "avx2")]
fn equal(bytes: __m256i, byte: u8) -> __m256i {
    _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(byte as i8))
}

#[inline]
#[target_feature(enable = "avx2")]
fn is_digit(bytes: __m256i) -> __m256i {
    // Moves the digits to the bottom of the signed range.
    _mm256_cmpgt_epi8(_mm256_set1_epi8(-128 + 10), _mm256_add_epi8(bytes, _mm256_set1_epi8(0x50)))
}

/// The places that end a run of at least eight set bits.
#[inline]
fn runs_of_eight(digits: u64) -> u64 {
    let two = digits & digits << 1;
    let four = two & two << 2;
    four & four << 4
}

/// In each 64-bit lane, all bits before the first byte that is no digit, and the lowest bit of that byte.
///
/// The bytes are digits, blanks and the punctuation below `0` as far as that first one.
#[inline]
#[target_feature(enable = "avx2")]
fn leading_digits(bytes: __m256i) -> (__m256i, __m256i) {
    let others = _mm256_cmpgt_epi8(_mm256_set1_epi8(b'0' as i8), bytes);
    let borrowed = _mm256_add_epi64(others, _mm256_set1_epi64x(-1));
    (_mm256_andnot_si256(others, borrowed), _mm256_andnot_si256(borrowed, others))
}

/// Reverses each 64-bit lane, so that a number that ends there comes first, with its units in front.
#[inline]
#[target_feature(enable = "avx2")]
fn reverse(bytes: __m256i) -> __m256i {
    let (low, high) = (0x0001_0203_0405_0607, 0x0809_0A0B_0C0D_0E0F);
    _mm256_shuffle_epi8(bytes, _mm256_setr_epi64x(low, high, low, high))
}

/// The value of each 64-bit lane's digits within `keep`, units first.
#[inline]
#[target_feature(enable = "avx2")]
fn digit_values(bytes: __m256i, keep: __m256i) -> __m128i {
    let digits = _mm256_and_si256(_mm256_and_si256(bytes, _mm256_set1_epi8(0x0F)), keep);
    let pairs = _mm256_maddubs_epi16(digits, _mm256_set1_epi16(10 << 8 | 1));
    let quads = _mm256_madd_epi16(pairs, _mm256_set1_epi32(100 << 16 | 1));
    let packed = _mm_packus_epi32(_mm256_castsi256_si128(quads), _mm256_extracti128_si256::<1>(quads));
    _mm_madd_epi16(packed, _mm_set1_epi32(10_000 << 16 | 1))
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
    #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
    fn new(text: &'a [u8], start: usize) -> Option<Self> {
        let window = Window::new(text, start)?;
        let (digits, blanks) = (window.mask(|half| is_digit(half)), window.blanks());
        let (dots, minuses) = (window.places_of(b'.'), window.places_of(b'-'));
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
    #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
    fn next_three(&mut self) -> __m256d {
        let take_three = |places: &mut u64, offset| {
            let first = self.window.take(places, offset);
            let second = self.window.take(places, offset);
            _mm256_setr_epi64x(first, second, self.window.take(places, offset), 0)
        };
        let wholes = reverse(take_three(&mut self.points, BEFORE));
        let fractions = take_three(&mut self.fractions, AFTER);
        let (whole_digits, first_other) = leading_digits(wholes);
        let whole = _mm256_cvtepi32_pd(digit_values(wholes, whole_digits));
        let fraction = _mm256_cvtepi32_pd(digit_values(reverse(fractions), reverse(leading_digits(fractions).0)));
        let scale = _mm256_set1_pd(1e8);
        let magnitude = _mm256_div_pd(_mm256_add_pd(_mm256_mul_pd(whole, scale), fraction), scale);
        let minus = _mm256_and_si256(equal(wholes, b'-'), first_other);
        let sign = _mm256_and_si256(_mm256_sub_epi64(_mm256_setzero_si256(), minus), _mm256_set1_epi64x(i64::MIN));
        _mm256_or_pd(magnitude, _mm256_castsi256_pd(sign))
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn rounded(numbers: __m256d) -> [f32; 3] {
    let [x, y, z, _] = lanes(_mm_castps_si128(_mm256_cvtpd_ps(numbers)));
    [f32::from_bits(x), f32::from_bits(y), f32::from_bits(z)]
}

#[inline]
#[target_feature(enable = "avx2")]
fn is_far(position: __m256d) -> bool {
    let magnitudes = _mm_andnot_ps(_mm_set1_ps(-0.0), _mm256_cvtpd_ps(position));
    _mm_movemask_ps(_mm_cmpge_ps(magnitudes, _mm_set1_ps(remainder::FAR))) != 0
}

// Each of these gives the start of the next line, or `None` with the chunk as it was.

#[inline]
#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
fn read_position(chunk: &mut Chunk, text: &[u8], start: usize) -> Option<usize> {
    let mut decimals = Decimals::new(text, start)?;
    let count = Some(decimals.points.count_ones()).filter(|&count| count >= 3)?;
    let position = decimals.next_three();
    if count >= 6 {
        chunk.push_color(rounded(decimals.next_three()));
    }
    if is_far(position) {
        // SAFETY: both types have 32 bytes, and any bits are a valid array of floats.
        let [x, y, z, _]: [f64; 4] = unsafe { std::mem::transmute(position) };
        chunk.push_remainder([x, y, z], rounded(position));
    }
    chunk.positions.push(rounded(position));
    Some(decimals.next_line)
}

#[inline]
#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
fn read_texcoord(chunk: &mut Chunk, text: &[u8], start: usize) -> Option<usize> {
    let mut decimals = Decimals::new(text, start).filter(|decimals| decimals.points.count_ones() >= 2)?;
    let [u, v, _] = rounded(decimals.next_three());
    chunk.texcoords.push([u, v]);
    Some(decimals.next_line)
}

#[inline]
#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
fn read_normal(chunk: &mut Chunk, text: &[u8], start: usize) -> Option<usize> {
    let mut decimals = Decimals::new(text, start).filter(|decimals| decimals.points.count_ones() >= 3)?;
    chunk.normals.push(rounded(decimals.next_three()));
    Some(decimals.next_line)
}

#[inline]
#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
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
#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
fn read_corners(chunk: &mut Chunk, text: &[u8], mut start: usize, line: u32) -> Option<usize> {
    let first_corner = chunk.corners[TRIANGLES].len();
    for _ in 0..MOST_WINDOWS_IN_A_FACE {
        let window = Window::new(text, start)?;
        let (digits, blanks, slashes) = (window.mask(|half| is_digit(half)), window.blanks(), window.places_of(b'/'));
        let line_end = (digits | blanks | slashes).trailing_ones();
        let is_last = line_end < WIDTH as u32;
        // A line that goes on is read as far as its last blank here, where the next window starts.
        let stop = if is_last { line_end } else { (blanks | 1).ilog2() };
        let [digits, slashes] = [digits, slashes].map(|mask| mask & ((1 << stop) - 1));
        let leading_zeros = window.places_of(b'0') & digits & !(digits << 1);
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
    #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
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
            let bytes = reverse(_mm256_setr_epi64x(fields[0], fields[1], fields[2], 0));
            let indices = digit_values(bytes, leading_digits(bytes).0);
            chunk.push_face_corner(first_corner, lanes(_mm_insert_epi32::<3>(indices, self.line as i32)));
        }
        Some(())
    }
}

#[cfg(test)]
mod tests;
