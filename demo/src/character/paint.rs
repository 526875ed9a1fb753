//! The colour of each point of each tile. Round solids give the angle from their front, then the distance along them.

use glam::{Vec2, Vec4, vec2};

use super::ramp;

/// An sRGB colour, and how far an instance's tint replaces it, each from 0 to 255.
#[derive(Clone, Copy)]
pub struct Paint(Vec4);

const RUST: Paint = Paint::fixed(0xE8_70_2E);
const RUSSET: Paint = Paint::fixed(0xB8_48_20);
const APRICOT: Paint = Paint::fixed(0xF6_A8_62);
pub const CREAM: Paint = Paint::fixed(0xFF_F4_E2);
pub const COCOA: Paint = Paint::fixed(0x5A_32_28);
const INK: Paint = Paint::fixed(0x20_12_12);
const AMBER: Paint = Paint::fixed(0x9C_52_22);
const PINK: Paint = Paint::fixed(0xFA_8C_86);
const WHITE: Paint = Paint::fixed(0xFF_FF_FF);
const DENIM: Paint = Paint::fixed(0x35_45_6E);
const FADED_DENIM: Paint = Paint::fixed(0x6C_84_B4);
pub const GOLD: Paint = Paint::fixed(0xFF_C2_3C);
pub const HOODIE: Paint = Paint::tinted(0x22_A8_B4, 255.0);
/// Mostly the hoodie's colour, but darker.
const RIBBING: Paint = Paint::tinted(0x10_50_5C, 150.0);

impl Paint {
    const fn fixed(rgb: u32) -> Self {
        Self::tinted(rgb, 0.0)
    }

    const fn tinted(rgb: u32, tint: f32) -> Self {
        let [_, red, green, blue] = rgb.to_be_bytes();
        Self(Vec4::new(red as f32, green as f32, blue as f32, tint))
    }

    /// With `other` laid over it.
    fn under(self, other: Self, coverage: f32) -> Self {
        Self(self.0.lerp(other.0, coverage))
    }

    pub fn to_bytes(self) -> [u8; 4] {
        (self.0 + 0.5).to_array().map(|channel| channel as u8)
    }
}

/// The coverage of an ellipse whose edge fades over `softness` of its radius, each way.
fn spot(at: Vec2, center: [f32; 2], radii: [f32; 2], softness: f32) -> f32 {
    ramp(1.0 + softness, 1.0 - softness, ((at - Vec2::from(center)) / Vec2::from(radii)).length())
}

/// The coverage of everything below `limit`, fading over `softness` each way.
fn below(value: f32, limit: f32, softness: f32) -> f32 {
    ramp(limit + softness, limit - softness, value)
}

fn stripe(value: f32, center: f32, half_width: f32, softness: f32) -> f32 {
    below((value - center).abs(), half_width, softness)
}

/// `at` is the yaw and pitch from the middle of the face.
pub fn head(at: Vec2) -> Paint {
    let fur =
        RUST.under(RUSSET, 0.55 * ramp(1.3, 3.0, at.x)).under(APRICOT, 0.45 * spot(at, [0.0, 0.15], [0.7, 0.6], 0.9));
    fur.under(RUSSET, 0.6 * spot(at, [0.48, -0.38], [0.2, 0.36], 0.7))
        .under(CREAM, spot(at, [1.1, -0.58], [0.64, 0.54], 0.04))
        .under(PINK, 0.75 * spot(at, [0.86, -0.3], [0.16, 0.11], 0.8))
        .under(CREAM, spot(at, [0.0, -0.54], [0.47, 0.47], 0.04))
        .under(CREAM, below(at.y, -0.56, 0.04) * below(at.x, 1.4, 0.1))
}

/// `at` is a point of the unit disc, with Y up.
pub fn eye(at: Vec2) -> Paint {
    let glow = spot(at, [0.0, -0.08], [0.8, 0.76], 0.06) * ramp(0.3, -0.7, at.y);
    INK.under(AMBER, glow)
        .under(INK, spot(at, [0.0, 0.06], [0.55, 0.55], 0.12))
        .under(WHITE, spot(at, [-0.28, 0.4], [0.32, 0.27], 0.12))
        .under(WHITE, 0.85 * spot(at, [0.36, -0.36], [0.14, 0.12], 0.25))
}

pub fn nose(at: Vec2) -> Paint {
    INK.under(WHITE, 0.35 * spot(at, [-0.15, 0.45], [0.4, 0.2], 0.6))
}

pub fn mouth(at: Vec2) -> Paint {
    INK.under(RUSSET, 0.25).under(PINK, spot(at, [0.0, -0.55], [0.6, 0.55], 0.15) * spot(at, [0.0; 2], [0.86; 2], 0.08))
}

pub fn ear(at: Vec2) -> Paint {
    let front = CREAM.under(APRICOT, spot(at, [0.0, 0.07], [0.85, 0.125], 0.12));
    let front = front.under(COCOA, spot(at, [0.0, 0.06], [0.62, 0.115], 0.4));
    RUSSET.under(COCOA, ramp(0.08, 0.2, at.y)).under(front, below(at.x, 1.8, 0.1))
}

pub fn torso(at: Vec2) -> Paint {
    let height = at.y;
    let pocket_width = 0.78 - (height - 0.57) * 3.0;
    let pocket = below(at.x, pocket_width, 0.03) * stripe(height, 0.615, 0.04, 0.004);
    let drawstring = stripe(at.x, 0.55, 0.035, 0.02) * stripe(height, 0.82, 0.075, 0.004);
    HOODIE
        .under(RIBBING, 0.6 * pocket)
        .under(CREAM, drawstring)
        .under(RIBBING, below(height, 0.548, 0.004))
        .under(DENIM, below(height, 0.507, 0.003))
}

pub fn sleeve(at: Vec2) -> Paint {
    HOODIE.under(CREAM, stripe(at.y, 0.11, 0.012, 0.003)).under(RIBBING, ramp(0.29, 0.298, at.y))
}

pub fn leg(at: Vec2) -> Paint {
    DENIM
        .under(FADED_DENIM, below(at.y, 0.262, 0.004))
        .under(COCOA, below(at.y, 0.222, 0.003))
        .under(CREAM, below(at.y, 0.165, 0.003))
}

pub fn shoe(at: Vec2) -> Paint {
    let laces = stripe(at.y, 0.102, 0.003, 0.0015) + stripe(at.y, 0.116, 0.003, 0.0015);
    GOLD.under(WHITE, spot(at, [0.0, 0.03], [0.85, 0.055], 0.04))
        .under(WHITE, laces * below(at.x, 0.55, 0.05))
        .under(HOODIE, stripe(at.y, 0.036, 0.004, 0.001))
        .under(WHITE, below(at.y, 0.032, 0.001))
}

pub fn tail(at: Vec2) -> Paint {
    let ring = |center: f32| spot(vec2(0.0, at.y), [0.0, center], [1.0, 0.05], 0.3);
    RUST.under(RUSSET, ramp(0.4, 0.0, at.y))
        .under(APRICOT.under(CREAM, 0.55), ring(0.3) + ring(0.5) + ring(0.7))
        .under(COCOA, ramp(0.84, 0.88, at.y))
}
