//! Maps from attribute names.

use std::fmt;

use rigwork_json::Reader;

use super::AccessorIndex;
use crate::Error;
use crate::field::{Context, Field};

/// What an attribute means. Numbers tell apart the sets of one kind. It displays as the file's name for it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Semantic {
    /// `POSITION`.
    Position,
    /// `NORMAL`.
    Normal,
    /// `TANGENT`.
    Tangent,
    /// `TEXCOORD_n`.
    TexCoord(u32),
    /// `COLOR_n`.
    Color(u32),
    /// `JOINTS_n`.
    Joints(u32),
    /// `WEIGHTS_n`.
    Weights(u32),
    /// `TRANSLATION`, of each copy of an instanced node.
    Translation,
    /// `ROTATION`, of each copy of an instanced node.
    Rotation,
    /// `SCALE`, of each copy of an instanced node.
    Scale,
    /// Any other name, such as `_TEMPERATURE`.
    Other(Box<str>),
}

impl Semantic {
    #[inline]
    fn from_name(name: &str) -> Self {
        match name {
            "POSITION" => Self::Position,
            "NORMAL" => Self::Normal,
            "TANGENT" => Self::Tangent,
            "TEXCOORD_0" => Self::TexCoord(0),
            _ => Self::from_rarer_name(name),
        }
    }

    fn from_rarer_name(name: &str) -> Self {
        match (name, name.split_once('_').map(|(kind, set)| (kind, set.parse()))) {
            ("TRANSLATION", _) => Self::Translation,
            ("ROTATION", _) => Self::Rotation,
            ("SCALE", _) => Self::Scale,
            (_, Some(("TEXCOORD", Ok(set)))) => Self::TexCoord(set),
            (_, Some(("COLOR", Ok(set)))) => Self::Color(set),
            (_, Some(("JOINTS", Ok(set)))) => Self::Joints(set),
            (_, Some(("WEIGHTS", Ok(set)))) => Self::Weights(set),
            _ => Self::Other(name.into()),
        }
    }
}

impl fmt::Display for Semantic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Position => f.write_str("POSITION"),
            Self::Normal => f.write_str("NORMAL"),
            Self::Tangent => f.write_str("TANGENT"),
            Self::TexCoord(set) => write!(f, "TEXCOORD_{set}"),
            Self::Color(set) => write!(f, "COLOR_{set}"),
            Self::Joints(set) => write!(f, "JOINTS_{set}"),
            Self::Weights(set) => write!(f, "WEIGHTS_{set}"),
            Self::Translation => f.write_str("TRANSLATION"),
            Self::Rotation => f.write_str("ROTATION"),
            Self::Scale => f.write_str("SCALE"),
            Self::Other(name) => f.write_str(name),
        }
    }
}

/// Longer maps are sorted, so that looking up each of many attributes is not quadratic.
const MAX_UNSORTED: usize = 16;

/// A map from attributes to accessors or, in a Draco stream, to attribute ids.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub struct Attributes<T = AccessorIndex>(Vec<(Semantic, T)>);

impl<T: Copy> Attributes<T> {
    /// The value for one attribute.
    #[inline]
    pub fn get(&self, semantic: &Semantic) -> Option<T> {
        let index = if self.0.len() > MAX_UNSORTED {
            self.0.binary_search_by(|(found, _)| found.cmp(semantic)).ok()
        } else {
            self.0.iter().rposition(|(found, _)| found == semantic)
        };
        index.map(|index| self.0[index].1)
    }

    /// Every attribute and its value, in no set order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Semantic, T)> {
        self.0.iter().map(|(semantic, value)| (semantic, *value))
    }
}

impl<'a, T: Field<'a>> Field<'a> for Attributes<T> {
    fn read(reader: &mut Reader<'a>, context: &mut Context<'_>) -> Result<Self, Error> {
        let mut entries = Vec::new();
        reader.object(|reader, name| {
            context.reserve(reader, entries.len(), size_of::<(Semantic, T)>())?;
            if reader.take_null() {
                context.ignore(reader, "is null, and is treated as absent");
            } else if let Some(value) = T::read_optional(reader, context)? {
                entries.push((Semantic::from_name(name), value));
            }
            Ok::<(), Error>(())
        })?;
        if entries.len() > MAX_UNSORTED {
            entries.sort_by(|left, right| left.0.cmp(&right.0));
        }
        Ok(Self(entries))
    }
}
