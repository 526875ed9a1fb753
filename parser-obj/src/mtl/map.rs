//! Texture map statements and their options.

use super::finite_number;
use crate::Name;
use crate::text::cursor::{Cursor, Keyword, is_blank, trim};
use crate::text::encoding::excerpt;

/// What a [`Map`] controls.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MapKind {
    /// `map_Ka`.
    Ambient,
    /// `map_Kd`.
    Diffuse,
    /// `map_Ks`.
    Specular,
    /// `map_Ke`.
    Emissive,
    /// `map_Ns`.
    Shininess,
    /// `map_d` or `map_opacity`.
    Dissolve,
    /// `map_Tr`.
    Transparency,
    /// `bump` or `map_bump`: heights by definition, though Blender and others put normal maps here.
    Bump,
    /// `norm`, `map_norm`, `map_normal` or `map_Kn`.
    Normal,
    /// `disp` or `map_disp`.
    Displacement,
    /// `decal`.
    Decal,
    /// `refl` or `map_refl`.
    Reflection,
    /// `map_Pr`.
    Roughness,
    /// `map_Pm`.
    Metallic,
    /// `map_Ps`.
    Sheen,
    /// `map_ao`.
    Occlusion,
}

impl MapKind {
    pub(super) fn from_keyword(keyword: &[u8]) -> Option<Self> {
        Some(match keyword {
            b"map_ka" => Self::Ambient,
            b"map_kd" => Self::Diffuse,
            b"map_ks" => Self::Specular,
            b"map_ke" => Self::Emissive,
            b"map_ns" => Self::Shininess,
            b"map_d" | b"map_opacity" => Self::Dissolve,
            b"map_tr" => Self::Transparency,
            b"bump" | b"map_bump" => Self::Bump,
            b"norm" | b"map_norm" | b"map_normal" | b"map_kn" => Self::Normal,
            b"disp" | b"map_disp" => Self::Displacement,
            b"decal" => Self::Decal,
            b"refl" | b"map_refl" => Self::Reflection,
            b"map_pr" => Self::Roughness,
            b"map_pm" => Self::Metallic,
            b"map_ps" => Self::Sheen,
            b"map_ao" => Self::Occlusion,
            _ => return None,
        })
    }
}

/// The part of an image that a map of single values reads.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MapChannel {
    /// `r`.
    Red,
    /// `g`.
    Green,
    /// `b`.
    Blue,
    /// `m`: the matte, or alpha.
    Matte,
    /// `l`.
    Luminance,
    /// `z`.
    Depth,
}

/// A texture map. Options that the file does not give have the format's defaults.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Map {
    /// What it controls.
    pub kind: MapKind,
    /// The image's path as written, less any quotes around it. It may hold spaces and backslashes.
    pub path: Name,
    /// `-o`: added to the texture coordinate after scaling.
    pub offset: [f32; 3],
    /// `-s`: multiplies the texture coordinate.
    pub scale: [f32; 3],
    /// `-t`.
    pub turbulence: [f32; 3],
    /// `-bm`: the strength of a bump map.
    pub bump_multiplier: f32,
    /// `-clamp`: the image does not repeat.
    pub clamp: bool,
    /// `-blendu`.
    pub blend_u: bool,
    /// `-blendv`.
    pub blend_v: bool,
    /// `-cc`.
    pub color_correction: bool,
    /// `-boost`: sharpens mip maps.
    pub boost: f32,
    /// The first value of `-mm`: added to the image's values.
    pub base: f32,
    /// The second value of `-mm`: multiplies the image's values.
    pub gain: f32,
    /// `-texres`, in pixels.
    pub resolution: Option<u32>,
    /// `-imfchan`.
    pub channel: Option<MapChannel>,
    /// `-type`: how a reflection map is projected, as `sphere`, or a side such as `cube_top`.
    pub projection: Option<&'static str>,
    /// `-colorspace`, such as `sRGB` or `linear`.
    pub color_space: Option<String>,
}

impl Map {
    fn new(kind: MapKind) -> Self {
        Self {
            kind,
            path: Name::default(),
            offset: [0.0; 3],
            scale: [1.0; 3],
            turbulence: [0.0; 3],
            bump_multiplier: 1.0,
            clamp: false,
            blend_u: true,
            blend_v: true,
            color_correction: false,
            boost: 0.0,
            base: 0.0,
            gain: 1.0,
            resolution: None,
            channel: None,
            projection: None,
            color_space: None,
        }
    }

    /// Options may stand before and after the path. Gives `None` if there is no path.
    pub(super) fn parse(kind: MapKind, text: &[u8], line: usize) -> Option<Self> {
        let mut map = Self::new(kind);
        let mut cursor = Cursor::new(text);
        while map.read_option(&mut cursor) {}

        // The path may hold spaces, so it takes one word after another until an option follows.
        let start = cursor.at;
        let mut end = start;
        while end < text.len() {
            cursor.at = end;
            if end > start && map.read_option(&mut cursor) {
                while map.read_option(&mut cursor) {}
                break;
            }
            end += text[end..].iter().take_while(|&&byte| is_blank(byte)).count();
            end += text[end..].iter().take_while(|&&byte| !is_blank(byte)).count();
        }
        let path = match trim(&text[start..end]) {
            [b'"', quoted @ .., b'"'] => quoted,
            path => path,
        };
        map.path = Name::new(path, line);
        (!path.is_empty()).then_some(map)
    }

    /// Reads an option with its values, or else leaves the cursor where it was.
    fn read_option(&mut self, cursor: &mut Cursor<'_>) -> bool {
        let mut ahead = cursor.clone();
        let is_option = self.apply_option(Keyword::new(ahead.word()).as_bytes(), &mut ahead).is_some();
        if is_option {
            *cursor = ahead;
        }
        is_option
    }

    fn apply_option(&mut self, option: &[u8], cursor: &mut Cursor<'_>) -> Option<()> {
        match option {
            b"-o" => self.offset = numbers(cursor, [0.0; 3])?,
            b"-s" => self.scale = numbers(cursor, [1.0; 3])?,
            b"-t" => self.turbulence = numbers(cursor, [0.0; 3])?,
            b"-mm" => [self.base, self.gain] = numbers(cursor, [0.0, 1.0])?,
            b"-bm" => self.bump_multiplier = finite_number(cursor)?,
            b"-boost" => self.boost = finite_number(cursor)?,
            b"-texres" => self.resolution = Some(finite_number(cursor)? as u32),
            b"-clamp" => self.clamp = switch(cursor),
            b"-blendu" => self.blend_u = switch(cursor),
            b"-blendv" => self.blend_v = switch(cursor),
            b"-cc" => self.color_correction = switch(cursor),
            b"-imfchan" => self.channel = channel(cursor.word()),
            b"-type" => self.projection = projection(cursor.word()),
            b"-colorspace" => self.color_space = Some(excerpt(cursor.word())),
            _ => return None,
        }
        Some(())
    }
}

/// One number or more, in place of the first of `values`.
fn numbers<const N: usize>(cursor: &mut Cursor<'_>, mut values: [f32; N]) -> Option<[f32; N]> {
    values[0] = finite_number(cursor)?;
    for value in &mut values[1..] {
        *value = finite_number(cursor).unwrap_or(*value);
    }
    Some(values)
}

/// An option with no `on` or `off` after it is on.
fn switch(cursor: &mut Cursor<'_>) -> bool {
    let mut ahead = cursor.clone();
    let is_on = match Keyword::new(ahead.word()).as_bytes() {
        b"on" | b"1" | b"true" => true,
        b"off" | b"0" | b"false" => false,
        _ => return true,
    };
    *cursor = ahead;
    is_on
}

fn projection(word: &[u8]) -> Option<&'static str> {
    let known = ["sphere", "cube_top", "cube_bottom", "cube_front", "cube_back", "cube_left", "cube_right"];
    known.into_iter().find(|name| name.as_bytes().eq_ignore_ascii_case(word))
}

fn channel(word: &[u8]) -> Option<MapChannel> {
    Some(match Keyword::new(word).as_bytes() {
        b"r" => MapChannel::Red,
        b"g" => MapChannel::Green,
        b"b" => MapChannel::Blue,
        b"m" | b"a" => MapChannel::Matte,
        b"l" => MapChannel::Luminance,
        b"z" => MapChannel::Depth,
        _ => return None,
    })
}
