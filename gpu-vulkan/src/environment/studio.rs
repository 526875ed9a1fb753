//! The built-in environment: a photographer's studio, with soft boxes around a grey sweep.
//!
//! Its directions, sizes and colours are a choice of look. They stand for nothing that was measured.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, vec2, vec3};

pub(super) const SIZE: [u32; 2] = [256, 128];

/// A glowing rectangle that faces the centre.
struct SoftBox {
    toward: Vec3,
    right: Vec3,
    up: Vec3,
    radiance: Vec3,
}

impl SoftBox {
    /// `half_size` is measured at a distance of 1.
    fn new(toward: Vec3, half_size: Vec2, radiance: Vec3) -> Self {
        let toward = toward.normalize();
        let right = Vec3::Y.cross(toward).normalize();
        Self { toward, right: right / half_size.x, up: toward.cross(right) / half_size.y, radiance }
    }

    fn seen_along(&self, direction: Vec3) -> Vec3 {
        // No box reaches 60 degrees from its own middle.
        let facing = direction.dot(self.toward);
        if facing < 0.5 {
            return Vec3::ZERO;
        }
        // Where the ray meets the box's plane, from -1 to 1 across the box, whose edges are soft.
        let at = vec2(direction.dot(self.right), direction.dot(self.up)) / facing;
        let inside = smooth_step(1.08, 0.84, at.x.abs()) * smooth_step(1.08, 0.84, at.y.abs());
        // Diffusers are brightest in the middle.
        self.radiance * inside * (1.0 - 0.2 * at.length_squared())
    }
}

fn smooth_step(from: f32, to: f32, value: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

/// The room at a given height, from -1 straight down to 1 straight up. A darker band gives metals a horizon.
fn room(height: f32) -> Vec3 {
    let floor = vec3(0.14, 0.135, 0.13).lerp(vec3(0.34, 0.33, 0.31), smooth_step(-0.05, -0.7, height));
    let walls = vec3(0.36, 0.38, 0.42).lerp(vec3(0.33, 0.36, 0.41), smooth_step(0.0, 0.8, height));
    floor.lerp(walls, smooth_step(-0.06, 0.04, height))
}

/// Linear RGB, row by row from straight up to straight down.
pub(super) fn pixels() -> Vec<[f32; 3]> {
    let key = SoftBox::new(vec3(-0.55, 0.6, 0.6), vec2(0.36, 0.27), vec3(3.3, 3.15, 2.95));
    let fill = SoftBox::new(vec3(0.85, 0.25, 0.45), vec2(0.24, 0.42), vec3(2.0, 2.15, 2.4));
    let rim = SoftBox::new(vec3(0.55, 0.4, -0.75), vec2(0.13, 0.5), vec3(5.5, 5.8, 6.3));
    let kicker = SoftBox::new(vec3(-0.8, 0.25, -0.55), vec2(0.1, 0.42), vec3(3.0, 2.9, 2.8));
    let bounce = SoftBox::new(vec3(0.1, 0.05, 1.0), vec2(0.5, 0.3), Vec3::splat(0.35));
    let lights = [key, fill, rim, kicker, bounce];

    // A column is an angle about +Y, and a row an angle down from it.
    let [width, height] = SIZE;
    let around: Vec<_> = (0..width).map(|x| (((x as f32 + 0.5) / width as f32 - 0.5) * TAU).sin_cos()).collect();
    let mut pixels = Vec::with_capacity((width * height) as usize);
    for y in 0..height {
        let (radius, up) = ((y as f32 + 0.5) / height as f32 * PI).sin_cos();
        let room = room(up);
        pixels.extend(around.iter().map(|(sine, cosine)| {
            let direction = vec3(sine * radius, up, -cosine * radius);
            lights.iter().fold(room, |sum, light| sum + light.seen_along(direction)).to_array()
        }));
    }
    pixels
}
