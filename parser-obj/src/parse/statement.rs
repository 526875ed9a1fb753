//! Reads any one OBJ statement, on any CPU. This is the definition that the fast path is tested against.

use std::ops::Range;

use super::chunk::{
    Chunk, Event, LARGEST_ABSOLUTE, LINES, MOST_ELEMENTS, NEVER_VALID, POINTS, RELATIVE_ORIGIN, RawCorner, Setting,
    TRIANGLES,
};
use crate::text::cursor::{Cursor, Keyword, trim};
use crate::text::encoding::excerpt;
use crate::text::number::{digits, wide_decimal};
use crate::{Attribute, ErrorKind, WarningKind, remainder};

impl Chunk {
    /// Leaves the cursor somewhere within the statement.
    #[inline]
    pub(super) fn read_statement(&mut self, cursor: &mut Cursor<'_>, limit: usize) -> Result<(), ErrorKind> {
        let word = cursor.first_word();
        let line = cursor.line;
        match word {
            [b'v' | b'V'] => self.read_position(cursor)?,
            [b'v' | b'V', b't' | b'T'] => {
                let (texcoord, _) = self.read_numbers(cursor, Attribute::Texcoord, 1)?;
                self.texcoords.push(texcoord);
            }
            [b'v' | b'V', b'n' | b'N'] => {
                let (normal, _) = self.read_numbers(cursor, Attribute::Normal, 3)?;
                self.normals.push(normal);
            }
            [b'f' | b'F'] | [b'f' | b'F', b'o' | b'O'] => self.read_face(cursor, limit)?,
            [b'l' | b'L'] => self.read_polyline(cursor, limit)?,
            [b'p' | b'P'] => {
                while let Some(corner) = self.read_corner(cursor, POINTS, limit)? {
                    self.corners[POINTS].push(corner);
                }
            }
            [] => self.read_comment(cursor),
            _ => self.read_setting(word, cursor, line),
        }
        Ok(())
    }

    #[inline]
    fn read_position(&mut self, cursor: &mut Cursor<'_>) -> Result<(), ErrorKind> {
        let mut numbers = cursor.clone();
        let ([x, y, z, red, green, blue], count) = self.read_numbers(cursor, Attribute::Position, 3)?;
        let position = [x, y, z];
        if count >= 6 {
            self.push_color([red, green, blue]);
        }
        if remainder::is_far(position) {
            let written = position.map(|rounded| wide_decimal(numbers.word()).unwrap_or(rounded.into()));
            self.push_remainder(written, position);
        }
        self.positions.push(position);
        Ok(())
    }

    /// The first `N` numbers, padded with zeros, and how many the statement has.
    #[inline]
    fn read_numbers<const N: usize>(
        &mut self,
        cursor: &mut Cursor<'_>,
        attribute: Attribute,
        fewest: usize,
    ) -> Result<([f32; N], usize), ErrorKind> {
        let mut values = [0.0; N];
        let mut count = 0;
        while cursor.has_word() {
            let value = cursor.number().map_err(|word| ErrorKind::InvalidNumber(excerpt(word)))?;
            if let Some(slot) = values.get_mut(count) {
                *slot = value;
            }
            count += 1;
        }
        if count < fewest {
            return Err(ErrorKind::TooFewNumbers(attribute));
        }
        if !values.iter().take(3).all(|value| value.is_finite()) {
            self.warnings.add(WarningKind::NotFinite(attribute), Some(cursor.line));
        }
        Ok((values, count))
    }

    #[inline]
    fn read_face(&mut self, cursor: &mut Cursor<'_>, limit: usize) -> Result<(), ErrorKind> {
        let start = self.corners[TRIANGLES].len();
        while let Some(corner) = self.read_corner(cursor, TRIANGLES, limit)? {
            self.push_face_corner(start, corner);
        }
        if !self.end_face(start) {
            self.warnings.add(WarningKind::TooFewCorners, Some(cursor.line));
        }
        Ok(())
    }

    fn read_polyline(&mut self, cursor: &mut Cursor<'_>, limit: usize) -> Result<(), ErrorKind> {
        let start = self.corners[LINES].len();
        let mut previous = None;
        while let Some(corner) = self.read_corner(cursor, LINES, limit)? {
            if let Some(previous) = previous.replace(corner) {
                self.corners[LINES].extend([previous, corner]);
            }
        }
        if self.corners[LINES].len() == start {
            self.warnings.add(WarningKind::TooFewCorners, Some(cursor.line));
        }
        Ok(())
    }

    /// The next corner of the statement, which is meant for `self.corners[list]`.
    #[inline(always)]
    fn read_corner(&self, cursor: &mut Cursor<'_>, list: usize, limit: usize) -> Result<Option<RawCorner>, ErrorKind> {
        if !cursor.has_word() {
            return Ok(None);
        }
        // Checked here too, because one line can be of any length.
        if self.corners[list].len() > limit {
            return Err(ErrorKind::TooManyElements { limit });
        }
        let start = cursor.at;
        let mut corner = [0, 0, 0, cursor.line as u32];
        for (lane, count) in self.counts().into_iter().enumerate() {
            // Exporters write zero for a texture coordinate or normal that a corner lacks.
            corner[lane] = read_index(cursor, count, if lane == 0 { NEVER_VALID } else { 0 });
            if cursor.peek() != b'/' {
                break;
            }
            cursor.at += 1;
        }
        if corner[0] == 0 || !cursor.is_at_word_end() {
            cursor.at = start;
            return Err(ErrorKind::InvalidCorner(excerpt(cursor.word())));
        }
        Ok(Some(corner))
    }

    /// Comments mean nothing, except the ones in which ZBrush keeps its paint.
    fn read_comment(&mut self, cursor: &Cursor<'_>) {
        const PAINT: &[u8] = b"#MRGB ";
        if !cursor.rest().starts_with(PAINT) {
            return;
        }
        // Each vertex has a mask, red, green and blue, in two hexadecimal digits each.
        let entries = trim(&cursor.rest_of_line()[PAINT.len()..]).as_chunks::<8>().0.iter();
        let values = entries.map_while(|entry| u32::from_str_radix(str::from_utf8(entry).ok()?, 16).ok());
        self.painted_colors
            .extend(values.map(|value| [16, 8, 0].map(|shift| f32::from((value >> shift) as u8) / 255.0)));
    }

    fn read_setting(&mut self, word: &[u8], cursor: &mut Cursor<'_>, line: usize) {
        let setting = match Keyword::new(word).as_bytes() {
            b"o" => Ok(Setting::Object(self.read_name(cursor))),
            b"g" => Ok(Setting::Group(self.read_name(cursor))),
            b"usemtl" => Ok(Setting::Material(self.read_name(cursor))),
            b"mtllib" => Ok(Setting::Library(self.read_name(cursor))),
            b"s" => smoothing_group(cursor.word()).map(Setting::SmoothingGroup),
            b"vp" | b"cstype" | b"deg" | b"bmat" | b"step" | b"curv" | b"curv2" | b"surf" | b"parm" | b"trim"
            | b"hole" | b"scrv" | b"sp" | b"end" | b"con" | b"bsp" | b"bzp" | b"cdc" | b"cdp" | b"res" => {
                Err(WarningKind::FreeForm)
            }
            // Hints for Wavefront's own renderer.
            b"mg" | b"bevel" | b"c_interp" | b"d_interp" | b"lod" | b"maplib" | b"usemap" | b"shadow_obj"
            | b"trace_obj" | b"ctech" | b"stech" => return,
            _ => Err(WarningKind::UnknownStatement(excerpt(word))),
        };
        match setting {
            Ok(setting) => {
                self.events.push(Event { setting, line, corners_before: self.corners.each_ref().map(Vec::len) });
            }
            Err(warning) => self.warnings.add(warning, Some(line)),
        }
    }

    fn read_name(&mut self, cursor: &mut Cursor<'_>) -> Range<usize> {
        let start = self.names.len();
        cursor.take_rest(&mut self.names);
        start..self.names.len()
    }
}

/// A raw index into an array of which this piece has `count` elements so far. Without digits it is 0 and nothing is read.
/// A written zero gives `for_zero`.
#[inline(always)]
fn read_index(cursor: &mut Cursor<'_>, count: usize, for_zero: u32) -> u32 {
    let sign = cursor.peek();
    let sign_length = usize::from(matches!(sign, b'-' | b'+'));
    let (value, length) = digits(&cursor.rest()[sign_length..]);
    if length == 0 {
        return 0;
    }
    cursor.at += sign_length + length;
    if value == 0 {
        for_zero
    } else if sign == b'-' && value > MOST_ELEMENTS as u64 {
        NEVER_VALID
    } else if sign == b'-' {
        // -1 is the last element so far, which lies `count` past the origin.
        (RELATIVE_ORIGIN + 1 - value as u32).saturating_add(count as u32)
    } else {
        value.min(LARGEST_ABSOLUTE.into()) as u32
    }
}

fn smoothing_group(word: &[u8]) -> Result<u32, WarningKind> {
    match (Keyword::new(word).as_bytes(), digits(word)) {
        (b"off" | b"null" | b"", _) => Ok(0),
        (b"on", _) => Ok(1),
        (_, (group, length)) if length == word.len() => Ok(u32::try_from(group).unwrap_or(u32::MAX)),
        _ => Err(WarningKind::InvalidValue("s".into())),
    }
}
