//! The instances whose shadows a view may see under parallel light, and the room that they take.
//!
//! A renderer fits its shadow cascades to these bounds. The casters' spheres are measured along four axes at once: the
//! light's three, and the view's depth.

use glam::{Mat3, Vec3, Vec4};

use super::{Frustum, Visibility};
use crate::Aabb;
use crate::digest::OCTET;
use crate::mask::{BLOCK, lanes};

/// The lanes of a `Vec4`.
const WIDTH: usize = 4;
/// A bit for each of them.
const ALL_LANES: u64 = (1 << WIDTH) - 1;

/// Among the axes that casters are measured along, the light's Z, which points toward the light.
const TO_LIGHT: usize = 2;
/// The view's forward direction, which follows the light's three axes.
const DEPTH: usize = 3;

/// The lowest four bits of `bits`, as a mask for vectors.
fn lane_mask(bits: u64) -> glam::BVec4A {
    glam::BVec4A::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0, bits & 8 != 0)
}

/// The shadow casters that matter to one view.
#[derive(Debug, Clone, Default)]
pub struct Casters {
    /// For each block, a bit for each slot that holds one.
    pub(super) masks: Vec<u64>,
}

/// Where some casters lie, relative to the view's eye.
#[derive(Debug, Clone, Copy)]
pub struct CasterBounds {
    /// In the light's space.
    pub bounds: Aabb,
    /// The least depth in the view that any reaches.
    pub nearest: f32,
    /// How deep into the view their shadows are taken to reach.
    pub reach: f32,
    /// Of their bounding spheres.
    pub mean_radius: f32,
}

impl Casters {
    /// A shadow is taken to end this many radii from the centre of its caster.
    const SHADOW_LENGTH: f32 = 3.0;

    /// Finds the casters within `distance` of depth whose shadows may fall in `frustum`, which is the view's.
    /// `to_light` turns the world's axes into the light's, whose +Z is toward the light. `None` if there is no such
    /// caster.
    pub fn gather(
        &mut self,
        seen: &Visibility,
        frustum: &Frustum,
        to_light: Mat3,
        distance: f32,
    ) -> Option<CasterBounds> {
        let digest = &*seen.digest;
        let eye = seen.view.eye;
        let axes = [to_light.row(0), to_light.row(1), to_light.row(2), seen.view.forward()];
        let mut least = [Vec4::INFINITY; 4];
        let mut most = [Vec4::NEG_INFINITY; 4];
        let mut radii = Vec4::ZERO;
        self.masks.clear();
        for ((spheres, flags), sight) in digest.spheres.iter().zip(&digest.flags).zip(seen.sights()) {
            // One that is out of view counts if its shadow travels into it.
            let mut mask = sight.in_view & flags.casts;
            for lane in lanes(sight.shown & flags.casts & !sight.in_view) {
                mask |= u64::from(frustum.may_see_swept(&spheres.sphere(lane), -axes[TO_LIGHT])) << lane;
            }

            // Measure them along each axis, four at a time.
            for first in (0..BLOCK).step_by(WIDTH) {
                if (mask >> first) & ALL_LANES == 0 {
                    continue;
                }
                let octet = &spheres.0[first / OCTET];
                let load = |values: &[f32; OCTET]| Vec4::from_slice(&values[first % OCTET..]);
                let [x, y, z] = [0, 1, 2].map(|axis| load(&octet.centers[axis]) - eye[axis]);
                let along = axes.map(|axis| x * axis.x + y * axis.y + z * axis.z);
                let radius = load(&octet.radii);

                // Drop those that lie wholly beyond the shadow distance.
                let too_far = (along[DEPTH] - radius).cmpgt(Vec4::splat(distance));
                mask &= !(u64::from(too_far.bitmask()) << first);

                // A radius of minus infinity takes a lane out of the bounds, whatever an empty slot holds.
                let counts = lane_mask(mask >> first);
                let reach = Vec4::select(counts, radius, Vec4::NEG_INFINITY);
                let along = along.map(|along| Vec4::select(counts, along, Vec4::ZERO));

                // Widen the bounds by the rest.
                for axis in 0..DEPTH {
                    least[axis] = least[axis].min(along[axis] - reach);
                    most[axis] = most[axis].max(along[axis] + reach);
                }
                least[DEPTH] = least[DEPTH].min(along[DEPTH] - reach);
                most[DEPTH] = most[DEPTH].max(along[DEPTH].abs() + reach * Self::SHADOW_LENGTH);
                radii += reach.max(Vec4::ZERO);
            }
            self.masks.push(mask);
        }

        // Each lane has bounds of its own so far. Join the four.
        let count: u32 = self.masks.iter().map(|mask| mask.count_ones()).sum();
        let least = least.map(Vec4::min_element);
        let most = most.map(Vec4::max_element);
        (count > 0).then(|| CasterBounds {
            bounds: Aabb { min: Vec3::from_slice(&least), max: Vec3::from_slice(&most) },
            nearest: least[DEPTH],
            reach: most[DEPTH],
            mean_radius: radii.element_sum() / count as f32,
        })
    }
}
