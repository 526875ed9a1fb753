//! How far a character can leave the bounds of its rig, from what it uses.

/// Bones do not stretch, so turning them in any way keeps a character inside a known sphere. A margin holds all else.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Margin {
    /// How far translations can carry a vertex, in model space. Infinite when only posing can tell.
    pub shift: f32,
    /// The factor by which scales can outgrow those of the rig's clips; one at least.
    pub growth: f32,
    /// How far morph weights can leave the ranges of the rig's clips.
    pub morph_excess: f32,
    /// The radius that a clip's scales give the character, for choosing its level of detail. Zero if it keeps its size.
    pub scaled_radius: f32,
    /// Whether it turns or scales a joint that no clip does.
    pub is_loose: bool,
    /// Whether it can mirror a node. A renderer reads the winding from the nodes, so the pose must then be kept there.
    pub mirrors: bool,
}

impl Margin {
    pub const NONE: Self =
        Self { shift: 0.0, growth: 1.0, morph_excess: 0.0, scaled_radius: 0.0, is_loose: false, mirrors: false };
    pub const UNBOUNDED: Self = Self { shift: f32::INFINITY, ..Self::NONE };

    /// For two things that can each count in full.
    #[inline]
    pub fn plus(self, other: Self) -> Self {
        Self { shift: self.shift + other.shift, morph_excess: self.morph_excess + other.morph_excess, ..self.or(other) }
    }

    /// For two things whose weights sum to one at most.
    #[inline]
    pub fn or(self, other: Self) -> Self {
        // Nothing here is NaN, and `f32::max` would pay for that case.
        let max = |a: f32, b: f32| if a > b { a } else { b };
        Self {
            shift: max(self.shift, other.shift),
            growth: self.growth * other.growth,
            morph_excess: max(self.morph_excess, other.morph_excess),
            scaled_radius: max(self.scaled_radius, other.scaled_radius),
            is_loose: self.is_loose | other.is_loose,
            mirrors: self.mirrors | other.mirrors,
        }
    }

    /// For a morph weight that is held at `value`. The rig's bounds cover 0 to 1.
    #[inline]
    pub fn of_morph_weight(value: f32) -> Self {
        Self { morph_excess: (value - value.clamp(0.0, 1.0)).abs(), ..Self::NONE }
    }
}

/// The margins of one clip, by the way that it is played.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ClipMargins {
    pub plain: Margin,
    pub additive: Margin,
    pub additive_from_rest: Margin,
}
