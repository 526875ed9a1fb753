//! The hoodie, scarf and tail.

use glam::{Vec3, vec2, vec3};

use crate::character::atlas;
use crate::character::skeleton::{Skeleton, TAIL_JOINTS, tail_curve};
use crate::character::surface::{Binding, Solid, Spindle, Surface};

pub fn add(surface: &mut Surface, skeleton: &Skeleton) {
    add_torso(surface, skeleton);
    add_collar(surface, skeleton);
    add_tail(surface, skeleton);
}

/// Follows the trunk's joints by height.
fn spine_binding(skeleton: &Skeleton) -> Binding {
    let joints = skeleton.trunk[1..5].iter().map(|&joint| (joint, skeleton.joints()[joint].position.y));
    joints.fold(Binding::to(skeleton.hips()), |binding, (joint, height)| binding.then(joint, height, 0.06))
}

fn add_torso(surface: &mut Surface, skeleton: &Skeleton) {
    let seat = [(0.435, 0.0), (0.455, 0.11), (0.503, 0.168)];
    let hem = [(0.509, 0.19), (0.545, 0.195), (0.562, 0.207)];
    let chest = [(0.61, 0.211), (0.68, 0.2), (0.75, 0.183), (0.82, 0.163), (0.87, 0.132), (0.91, 0.08), (0.93, 0.0)];
    let solid = Solid { around: 20, tile: &atlas::TORSO, binding: spine_binding(skeleton) };
    let spindle = Spindle { origin: Vec3::ZERO, axis: Vec3::Y, front: Vec3::Z, depth: 0.84 };
    surface.add_spindle(&solid, &spindle, &[&seat[..], &hem, &chest].concat());
}

/// A kerchief around the neck with its point on the chest, and the hood lying on the back.
fn add_collar(surface: &mut Surface, skeleton: &Skeleton) {
    let [.., upper_chest, neck, _] = skeleton.trunk;
    let roll = [(0.84, 0.0), (0.842, 0.135), (0.862, 0.162), (0.89, 0.163), (0.915, 0.135), (0.92, 0.0)];
    let binding = Binding::to(upper_chest).then(neck, 0.88, 0.05);
    let spindle = Spindle { origin: vec3(0.0, 0.0, 0.008), axis: Vec3::Y, front: Vec3::Z, depth: 0.95 };
    surface.add(&Solid { around: 16, tile: &atlas::SCARF, binding }, roll.len(), |row, angle| {
        let mut sample = spindle.sample(roll[row], angle);
        let hang = [0.0, 0.105, 0.05, 0.015, 0.0, 0.0][row] * (1.0 - angle.abs() / 1.2).max(0.0);
        sample.position += vec3(0.0, -hang, hang * 0.28);
        sample
    });

    let hood = [(-0.13, 0.0), (-0.11, 0.055), (-0.06, 0.11), (0.0, 0.14), (0.045, 0.13), (0.07, 0.08), (0.075, 0.0)];
    let axis = vec3(0.0, 0.96, 0.28);
    let front = vec3(0.0, -0.28, 0.96);
    let solid = Solid { around: 12, tile: &atlas::HOOD, binding: Binding::to(upper_chest) };
    surface.add_spindle(&solid, &Spindle { origin: vec3(0.0, 0.83, -0.135), axis, front, depth: 0.55 }, &hood);
}

fn add_tail(surface: &mut Surface, skeleton: &Skeleton) {
    let rising = [(0.0, 0.0), (0.02, 0.04), (0.12, 0.052), (0.22, 0.076), (0.32, 0.098), (0.42, 0.115), (0.52, 0.126)];
    let falling = [(0.62, 0.13), (0.72, 0.125), (0.81, 0.11), (0.89, 0.085), (0.96, 0.048), (1.0, 0.0)];
    let profile = [&rising[..], &falling].concat();
    let spacing = 1.0 / TAIL_JOINTS as f32;
    let binding = (0..).zip(skeleton.tail).fold(Binding::to(skeleton.hips()), |binding, (index, joint)| {
        binding.then(joint, index as f32 * spacing, spacing * 0.75)
    });
    surface.add(&Solid { around: 14, tile: &atlas::TAIL, binding }, profile.len(), |row, angle| {
        let (along, radius) = profile[row];
        let axis = (tail_curve(along + 0.01) - tail_curve(along - 0.01)).normalize();
        let ring = Spindle { origin: tail_curve(along), axis, front: Vec3::X, depth: 1.0 };
        let mut sample = ring.sample((0.0, radius), angle);
        sample.paint_at = vec2(0.0, along);
        sample.along = along;
        sample
    });
}
