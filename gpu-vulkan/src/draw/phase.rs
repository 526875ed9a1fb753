//! The phases of a picture, in the order that they are drawn. Every draw belongs to one.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    /// Opaque and masked parts.
    Opaque,
    /// A first visit to the blended parts, for the fragments whose alpha is 1. Their depth hides what lies behind them,
    /// in their own mesh too, whatever the order of its triangles.
    Solid,
    /// Parts that show a copy of the phases above through themselves. They write depth, so they need no sorting.
    Transmissive,
    /// From back to front.
    Blended,
}

impl Phase {
    pub(crate) const ALL: &[Self] = &[Self::Opaque, Self::Solid, Self::Transmissive, Self::Blended];
    /// Those that glass can see.
    pub(crate) const BEFORE_COPY: &[Self] = &[Self::Opaque, Self::Solid];
    pub(crate) const AFTER_COPY: &[Self] = &[Self::Transmissive, Self::Blended];
}
