//! One material and its statements.

use super::{Map, MapKind, finite_number};
use crate::Name;
use crate::text::cursor::{Cursor, Keyword};

/// A material, as written. A value that the file does not give is `None`; all numbers are finite.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// `newmtl`: what `usemtl` refers to.
    pub name: Name,
    /// `Ka`, RGB.
    pub ambient: Option<[f32; 3]>,
    /// `Kd`, RGB.
    pub diffuse: Option<[f32; 3]>,
    /// `Ks`, RGB.
    pub specular: Option<[f32; 3]>,
    /// `Ke`, RGB.
    pub emissive: Option<[f32; 3]>,
    /// `Tf` or `Kt`, RGB.
    pub transmission_filter: Option<[f32; 3]>,
    /// `Ns`: the specular exponent, usually 0 to 1000.
    pub shininess: Option<f32>,
    /// `Ni`: the index of refraction.
    pub refraction_index: Option<f32>,
    /// `d`: 1 is opaque.
    pub dissolve: Option<f32>,
    /// `Tr`: 0 is opaque, though some exporters mean the reverse. Prefer [`dissolve`](Self::dissolve) where both exist.
    pub transparency: Option<f32>,
    /// `illum`: the illumination model, 0 to 10.
    pub illumination: Option<u8>,
    /// `Pr`, 0 to 1.
    pub roughness: Option<f32>,
    /// `Pm`, 0 to 1.
    pub metallic: Option<f32>,
    /// `Ps`, 0 to 1.
    pub sheen: Option<f32>,
    /// `Pc`: the thickness of a clear coat, 0 to 1.
    pub clearcoat: Option<f32>,
    /// `Pcr`, 0 to 1.
    pub clearcoat_roughness: Option<f32>,
    /// `aniso`, 0 to 1.
    pub anisotropy: Option<f32>,
    /// `anisor`, in turns.
    pub anisotropy_rotation: Option<f32>,
    /// The texture maps, in file order: the last of each kind, and for reflections the last of each projection.
    pub maps: Vec<Map>,
}

impl Material {
    /// The last map of this kind.
    pub fn map(&self, kind: MapKind) -> Option<&Map> {
        self.maps.iter().rfind(|map| map.kind == kind)
    }

    /// Gives `None` if the keyword is known and its value cannot be read.
    pub(super) fn set(&mut self, keyword: &[u8], value: &[u8], line: usize) -> Option<()> {
        let cursor = &mut Cursor::new(value);
        if let Some(kind) = MapKind::from_keyword(keyword) {
            // Exporters write the keyword alone for a slot that has no texture.
            if !value.is_empty() {
                let map = Map::parse(kind, value, line)?;
                self.maps.retain(|old| {
                    old.kind != kind || (kind == MapKind::Reflection && old.projection != map.projection)
                });
                self.maps.push(map);
            }
        } else if let Some(slot) = self.color_slot(keyword) {
            *slot = Some(color(cursor)?);
        } else if let Some(slot) = self.number_slot(keyword) {
            *slot = Some(finite_number(cursor).or_else(|| after_halo(cursor))?);
        } else if keyword == b"illum" {
            self.illumination = Some(finite_number(cursor)? as u8);
        }
        Some(())
    }

    fn color_slot(&mut self, keyword: &[u8]) -> Option<&mut Option<[f32; 3]>> {
        Some(match keyword {
            b"ka" => &mut self.ambient,
            b"kd" => &mut self.diffuse,
            b"ks" => &mut self.specular,
            b"ke" => &mut self.emissive,
            b"tf" | b"kt" => &mut self.transmission_filter,
            _ => return None,
        })
    }

    fn number_slot(&mut self, keyword: &[u8]) -> Option<&mut Option<f32>> {
        Some(match keyword {
            b"ns" => &mut self.shininess,
            b"ni" => &mut self.refraction_index,
            b"d" => &mut self.dissolve,
            b"tr" => &mut self.transparency,
            b"pr" => &mut self.roughness,
            b"pm" => &mut self.metallic,
            b"ps" => &mut self.sheen,
            b"pc" => &mut self.clearcoat,
            b"pcr" => &mut self.clearcoat_roughness,
            b"aniso" => &mut self.anisotropy,
            b"anisor" => &mut self.anisotropy_rotation,
            _ => return None,
        })
    }
}

/// The factor of `d -halo factor`.
fn after_halo(cursor: &mut Cursor<'_>) -> Option<f32> {
    cursor.word().eq_ignore_ascii_case(b"-halo").then(|| finite_number(cursor))?
}

/// `r g b`, one grey value, or either after `xyz`.
fn color(cursor: &mut Cursor<'_>) -> Option<[f32; 3]> {
    const XYZ_TO_LINEAR_SRGB: [[f32; 3]; 3] =
        [[3.2406, -1.5372, -0.4986], [-0.9689, 1.8758, 0.0415], [0.0557, -0.2040, 1.0570]];
    let is_xyz = Keyword::new(cursor.clone().word()).as_bytes() == b"xyz";
    if is_xyz {
        cursor.word();
    }
    let first = finite_number(cursor)?;
    let values = if cursor.has_word() { [first, finite_number(cursor)?, finite_number(cursor)?] } else { [first; 3] };
    if !is_xyz {
        return Some(values);
    }
    let rgb = XYZ_TO_LINEAR_SRGB.map(|row| row.iter().zip(values).map(|(weight, value)| weight * value).sum::<f32>());
    rgb.iter().all(|value| value.is_finite()).then_some(rgb)
}
