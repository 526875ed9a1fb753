//! The eyes, brows, nose and mouth, as low domes that lie on the head.

use glam::{Vec2, vec2};

use super::head;
use crate::character::atlas::{self, Tile};
use crate::character::skeleton::{Side, Skeleton};
use crate::character::surface::{Binding, Sample, Solid, Surface};

/// The outline of a feature, in radians of yaw and pitch on the head.
#[derive(Clone, Copy)]
struct Outline {
    center: Vec2,
    radii: Vec2,
    /// How far its two ends rise above its middle.
    curl: f32,
    /// How far its outer end rises, and its inner end falls.
    slant: f32,
    /// How far its middle stands out, in metres.
    height: f32,
    /// How much of its height the middle of its tile takes. Near zero, only the colour of the rim shows.
    middle: f32,
}

impl Outline {
    const fn new(center: [f32; 2], radii: [f32; 2], curl: f32, height: f32) -> Self {
        Self { center: Vec2::from_array(center), radii: Vec2::from_array(radii), curl, slant: 0.0, height, middle: 1.0 }
    }
}

const EYE: Outline = Outline::new([0.47, 0.02], [0.165, 0.21], 0.0, 0.01);
const SHUT_EYE: Outline = Outline { middle: 0.01, ..Outline::new([0.47, 0.03], [0.18, 0.04], -0.1, 0.008) };
const BROW: Outline = Outline::new([0.43, 0.4], [0.125, 0.07], -0.015, 0.008);
const NOSE: Outline = Outline::new([0.0, -0.225], [0.125, 0.08], 0.035, 0.015);

pub struct Expression {
    /// Left, then right.
    eyes: [Outline; 2],
    brow: Outline,
    mouth: Outline,
}

impl Expression {
    pub const NEUTRAL: Self =
        Self { eyes: [EYE; 2], brow: BROW, mouth: Outline::new([0.0, -0.47], [0.17, 0.052], 0.07, 0.002) };

    pub const NAMED: [(&str, Self); 5] = [
        ("Smile", Self::SMILE),
        ("Blink", Self { eyes: [SHUT_EYE; 2], ..Self::NEUTRAL }),
        ("Wink", Self { eyes: [SHUT_EYE, EYE], ..Self::NEUTRAL }),
        ("Surprise", Self::SURPRISE),
        ("Frown", Self::FROWN),
    ];

    const SMILE: Self = Self {
        eyes: [Outline { center: vec2(0.47, 0.045), curl: -0.03, ..EYE }; 2],
        brow: Outline { center: vec2(0.43, 0.45), ..BROW },
        mouth: Outline::new([0.0, -0.51], [0.26, 0.115], 0.135, 0.002),
    };

    const SURPRISE: Self = Self {
        eyes: [Outline { radii: vec2(0.185, 0.245), ..EYE }; 2],
        brow: Outline { center: vec2(0.45, 0.52), curl: -0.04, slant: -0.03, ..BROW },
        mouth: Outline::new([0.0, -0.52], [0.1, 0.115], 0.0, 0.002),
    };

    const FROWN: Self = Self {
        eyes: [Outline { radii: vec2(0.165, 0.19), slant: 0.025, ..EYE }; 2],
        brow: Outline { center: vec2(0.39, 0.27), radii: vec2(0.15, 0.06), slant: 0.075, ..BROW },
        mouth: Outline::new([0.0, -0.45], [0.14, 0.022], -0.06, 0.002),
    };
}

pub fn surface(skeleton: &Skeleton, expression: &Expression) -> Surface {
    let mut surface = Surface::default();
    let solid = |around: usize, tile: &'static Tile| Solid { around, tile, binding: Binding::to(skeleton.head()) };
    for side in Side::BOTH {
        add_feature(&mut surface, &solid(18, &atlas::EYE), expression.eyes[side as usize], side);
        add_feature(&mut surface, &solid(12, &atlas::PALE_FUR), expression.brow, side);
    }
    add_feature(&mut surface, &solid(16, &atlas::MOUTH), expression.mouth, Side::Left);
    add_feature(&mut surface, &solid(12, &atlas::NOSE), NOSE, Side::Left);
    surface
}

fn add_feature(surface: &mut Surface, solid: &Solid, outline: Outline, side: Side) {
    // The head's triangles cut across its true shape, so the rim stands a little clear and a skirt goes down into it.
    let clearance = 0.002;
    let dome =
        [(0.0, 1.0), (0.55, 0.8), (0.92, 0.25)].map(|(radius, share)| (radius, clearance + share * outline.height));
    let rows = [dome[0], dome[1], dome[2], (1.04, -0.004), (0.0, -0.03)];
    surface.add(solid, rows.len(), |row, angle| {
        let (radius, height) = rows[row];
        // Only the outline is mirrored: both eyes catch the light on the same side.
        let on_disc = Vec2::from_angle(angle) * radius;
        let rise = outline.curl * on_disc.x.powi(2) + outline.slant * on_disc.x * side.sign();
        let squeeze = vec2(1.0, if row < dome.len() { outline.middle } else { 1.0 });
        let at = outline.center * vec2(side.sign(), 1.0) + on_disc * squeeze * outline.radii + Vec2::Y * rise;
        Sample { position: head::point(at, height), paint_at: on_disc, along: 0.0 }
    });
}
