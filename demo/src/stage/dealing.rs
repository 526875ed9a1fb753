//! Makes the members of a crowd differ, with no random numbers, so that a picture is the same every time.
//!
//! The fractions of the multiples of an irrational number spread evenly, never repeat, and keep neighbours far apart.

use std::f64::consts::{GOLDEN_RATIO, SQRT_2};

/// Which of `choices` a member gets. Steps of the silver ratio leave no stripes on a grid.
pub fn deal(member: u32, choices: usize) -> usize {
    ((f64::from(member) * SQRT_2).fract() * choices as f64) as usize
}

/// As [`deal`] in another order, so that a member's tint does not follow from its clip.
pub fn deal_tint(member: u32, choices: usize) -> usize {
    const LARGE_PRIME: u32 = 7919;
    deal(member.wrapping_mul(LARGE_PRIME), choices)
}

/// How far through its clip a member starts, from 0 to 1.
pub fn phase_of(member: u32) -> f32 {
    (f64::from(member) * GOLDEN_RATIO).fract() as f32
}
