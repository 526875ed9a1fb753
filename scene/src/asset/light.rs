//! Punctual lights.

use crate::Extras;

/// A light that a node can carry. It shines down the node's -Z.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Light {
    /// Need not be unique.
    pub name: String,
    /// Its shape.
    pub kind: LightKind,
    /// Linear RGB.
    pub color: [f32; 3],
    /// In lux for a directional light, else in candela.
    pub intensity: f32,
    /// The distance in metres at which it has faded out; `None` for no limit.
    pub range: Option<f32>,
    /// Application data.
    pub extras: Extras,
}

impl Light {
    /// A white light of intensity 1.
    pub fn new(kind: LightKind) -> Self {
        Self { name: String::new(), kind, color: [1.0; 3], intensity: 1.0, range: None, extras: Extras::default() }
    }
}

/// The shape of a light.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum LightKind {
    /// Parallel rays, as from the sun.
    Directional,
    /// Shines every way from a point.
    Point,
    /// Shines in a cone.
    Spot {
        /// Radians from the axis at which it starts to fade.
        inner_angle: f32,
        /// Radians from the axis at which it has faded out.
        outer_angle: f32,
    },
}
