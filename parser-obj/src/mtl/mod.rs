//! Material libraries.

mod map;
mod material;

pub use self::map::{Map, MapChannel, MapKind};
pub use self::material::Material;
use crate::text::cursor::{Cursor, Keyword};
use crate::text::encoding::{Utf16, excerpt};
use crate::warning::Warnings;
use crate::{Name, Warning, WarningKind};

/// A parsed MTL file.
///
/// ```
/// use rigwork_obj::{MapKind, Mtl};
///
/// let mtl = Mtl::parse(b"newmtl old oak\nKd 0.8 0.6 0.4\nmap_Kd -s 2 2 bark 01.png\n");
/// let oak = &mtl.materials()[0];
/// assert_eq!((oak.name.as_bytes(), oak.diffuse), (&b"old oak"[..], Some([0.8, 0.6, 0.4])));
/// let map = oak.map(MapKind::Diffuse).unwrap();
/// assert_eq!((map.path.to_text(), map.scale), ("bark 01.png".into(), [2.0, 2.0, 1.0]));
/// ```
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Mtl {
    materials: Vec<Material>,
    warnings: Warnings,
}

impl Mtl {
    /// Reads what can be read. Unknown statements are skipped, since every renderer adds its own; a known one with an
    /// unreadable value is skipped with a warning. Bytes that are no MTL file give no materials.
    pub fn parse(bytes: &[u8]) -> Self {
        let transcoded = Utf16::detect(bytes).map(|encoding| encoding.to_utf8(bytes));
        let mut cursor = Cursor::new(transcoded.as_deref().unwrap_or(bytes));
        let mut mtl = Self::default();
        let mut rest = Vec::new();
        while !cursor.is_finished() {
            let word = cursor.first_word();
            let line = cursor.line;
            if !word.is_empty() {
                rest.clear();
                cursor.take_rest(&mut rest);
                mtl.read_statement(word, &rest, line);
            }
            cursor.next_statement();
        }
        mtl
    }

    /// The materials, in file order. Names may repeat.
    pub fn materials(&self) -> &[Material] {
        &self.materials
    }

    /// What was skipped.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings.0
    }

    fn read_statement(&mut self, word: &[u8], rest: &[u8], line: usize) {
        let keyword = Keyword::new(word);
        if keyword.as_bytes() == b"newmtl" {
            self.materials.push(Material { name: Name::new(rest, line), ..Material::default() });
        } else if let Some(material) = self.materials.last_mut()
            && material.set(keyword.as_bytes(), rest, line).is_none()
        {
            self.warnings.add(WarningKind::InvalidValue(excerpt(word)), Some(line));
        }
    }
}

/// The next word, if it is a finite number. Otherwise the cursor stays where it was.
fn finite_number(cursor: &mut Cursor<'_>) -> Option<f32> {
    let mut ahead = cursor.clone();
    let value = ahead.has_word().then(|| ahead.number().ok()).flatten().filter(|value| value.is_finite())?;
    *cursor = ahead;
    Some(value)
}
