//! The local transforms of eight joints, stored component by component.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3};
use rigwork_scene::Transform;

use crate::simd::{Floats8, LANES};

/// Translation, rotation and scale as ten numbers.
pub(super) type Components = [f32; 10];

pub(super) const TRANSLATION: Range<usize> = 0..3;
pub(super) const ROTATION: Range<usize> = 3..7;
pub(super) const SCALE: Range<usize> = 7..10;

pub(super) fn to_components(transform: &Transform) -> Components {
    let Transform { translation, rotation, scale } = *transform;
    let [x, y, z, w] = rotation.to_array();
    [translation.x, translation.y, translation.z, x, y, z, w, scale.x, scale.y, scale.z]
}

pub(super) fn to_transform(components: &Components) -> Transform {
    Transform {
        translation: Vec3::from_slice(&components[TRANSLATION]),
        rotation: Quat::from_slice(&components[ROTATION]),
        scale: Vec3::from_slice(&components[SCALE]),
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Block {
    pub translation: [Floats8; 3],
    pub rotation: [Floats8; 4],
    pub scale: [Floats8; 3],
}

impl Block {
    pub(super) const IDENTITY: Self = {
        let (zero, one) = (Floats8([0.0; LANES]), Floats8([1.0; LANES]));
        Self { translation: [zero; 3], rotation: [zero, zero, zero, one], scale: [one; 3] }
    };

    #[inline(always)]
    pub(super) fn components(&self) -> &[Floats8; 10] {
        bytemuck::cast_ref(self)
    }

    pub(super) fn components_mut(&mut self) -> &mut [Floats8; 10] {
        bytemuck::cast_mut(self)
    }
}

/// Reads the transform at `place` in a skeleton's order.
pub(super) fn read(blocks: &[Block], place: usize) -> Transform {
    let block = &blocks[place / LANES];
    to_transform(&std::array::from_fn(|component| block.components()[component].0[place % LANES]))
}

pub(super) fn write(blocks: &mut [Block], place: usize, transform: &Transform) {
    write_lane(blocks[place / LANES].components_mut(), place % LANES, &to_components(transform));
}

pub(super) fn write_lane(vectors: &mut [Floats8], lane: usize, values: &[f32]) {
    for (vector, &value) in vectors.iter_mut().zip(values) {
        vector.0[lane] = value;
    }
}
