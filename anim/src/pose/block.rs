//! The local transforms of eight joints, stored component by component.

use std::ops::{BitOr, Range};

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

/// The blocks in which a pose's translations and scales may differ from the rest pose's. Most clips only turn joints,
/// and then the others need not be sampled. Each mask has a bit for each block, and its last stands for all later ones.
#[derive(Debug, Clone, Copy)]
pub(super) struct Changes {
    translations: u64,
    scales: u64,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Changed {
    pub translation: bool,
    pub scale: bool,
}

impl Changes {
    pub(super) const NONE: Self = Self { translations: 0, scales: 0 };
    pub(super) const ALL: Self = Self { translations: u64::MAX, scales: u64::MAX };

    #[inline(always)]
    fn bit(block: usize) -> u64 {
        1 << block.min(63)
    }

    pub(super) fn at(place: usize, Changed { translation, scale }: Changed) -> Self {
        let bit = Self::bit(place / LANES);
        Self { translations: bit * u64::from(translation), scales: bit * u64::from(scale) }
    }

    #[inline(always)]
    pub(super) fn of_block(self, block: usize) -> Changed {
        Changed { translation: self.translations & Self::bit(block) != 0, scale: self.scales & Self::bit(block) != 0 }
    }
}

impl BitOr for Changes {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self { translations: self.translations | other.translations, scales: self.scales | other.scales }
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
