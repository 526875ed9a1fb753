//! The skull, ears and cheek tufts.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Vec2, Vec3, vec2, vec3};

use crate::character::atlas;
use crate::character::skeleton::{EAR_DIRECTION, EAR_ROOT, Side, Skeleton};
use crate::character::surface::{Binding, Sample, Solid, Spindle, Surface};

const CENTER: Vec3 = vec3(0.0, 1.115, 0.015);
const RADII: Vec3 = vec3(0.275, 0.24, 0.24);

/// The point `height` above the skin, at a yaw and pitch from the middle of the face.
pub fn point(at: Vec2, height: f32) -> Vec3 {
    let bump = |center: Vec2, spread: Vec2| (-((at.with_x(at.x.abs()) - center) / spread).length_squared()).exp();
    let direction = vec3(at.x.sin() * at.y.cos(), at.y.sin(), at.x.cos() * at.y.cos());
    let cheeks = 0.15 * bump(vec2(1.35, -0.4), vec2(0.65, 0.42));
    let muzzle = 0.066 * bump(vec2(0.0, -0.34), vec2(0.4, 0.3));
    CENTER + direction * (RADII * (1.0 + cheeks) + height) + Vec3::Z * muzzle
}

pub fn add(surface: &mut Surface, skeleton: &Skeleton) {
    const ROWS: usize = 21;
    let skull = Solid { around: 30, tile: &atlas::HEAD, binding: Binding::to(skeleton.head()) };
    surface.add(&skull, ROWS, |row, angle| {
        // The vertices crowd toward the muzzle, which curves the most.
        let even_pitch = FRAC_PI_2 - PI * row as f32 / (ROWS - 1) as f32;
        let pitch = even_pitch - 0.16 * (2.0 * even_pitch).sin() - 0.16 * even_pitch.cos();
        let at = vec2(angle - 0.42 * angle.sin(), pitch);
        Sample { position: point(at, 0.0), paint_at: at.with_x(at.x.abs()), along: 0.0 }
    });
    for side in Side::BOTH {
        add_ear(surface, skeleton, side);
        add_tufts(surface, skeleton, side);
    }
}

fn add_ear(surface: &mut Surface, skeleton: &Skeleton, side: Side) {
    let profile = [
        (-0.02, 0.0),
        (0.0, 0.085),
        (0.05, 0.106),
        (0.1, 0.104),
        (0.145, 0.09),
        (0.185, 0.067),
        (0.213, 0.036),
        (0.224, 0.0),
    ];
    let [ear, tip] = skeleton.limbs(side).ear;
    let binding = Binding::to(skeleton.head()).then(ear, 0.05, 0.04).then(tip, 0.14, 0.06);
    let front = side.point(vec3(0.2, 0.0, 1.0).reject_from(EAR_DIRECTION).normalize());
    let spindle = Spindle { origin: side.point(EAR_ROOT), axis: side.point(EAR_DIRECTION), front, depth: 0.52 };
    surface.add(&Solid { around: 14, tile: &atlas::EAR, binding }, profile.len(), |row, angle| {
        let mut sample = spindle.sample(profile[row], angle);
        // Pressing the front in leaves a cup with a rim.
        sample.position -= front * profile[row].1.powi(2) * 5.5 * angle.cos().max(0.0).powi(3);
        sample
    });
}

fn add_tufts(surface: &mut Surface, skeleton: &Skeleton, side: Side) {
    let first_vertex = surface.positions.len();
    let solid = Solid { around: 8, tile: &atlas::PALE_FUR, binding: Binding::to(skeleton.head()) };
    for (pitch, rise, length) in [(-0.25, -0.1, 0.056), (-0.47, -0.5, 0.05)] {
        let axis = side.point(vec3(1.0, rise, 0.0).normalize());
        let spindle = Spindle { origin: side.point(point(vec2(1.38, pitch), 0.0)), axis, front: Vec3::Z, depth: 1.0 };
        let profile = [(-0.07, 0.0), (-0.045, 0.055), (0.0, 0.04), (length * 0.6, 0.019), (length, 0.0)];
        surface.add_spindle(&solid, &spindle, &profile);
    }
    // Lit mostly as the cheek is, they read as its fur and not as things stuck on it.
    for (normal, &position) in surface.normals.iter_mut().zip(&surface.positions).skip(first_vertex) {
        *normal = normal.lerp((position - CENTER).normalize(), 0.85).normalize();
    }
}
