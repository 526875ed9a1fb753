//! The world bounds of consecutive slots, laid out for vectors.

use glam::Vec3;

use crate::mask::BLOCK;
use crate::prefetch::prefetch_far;
use crate::{Mat3x4, Sphere};

/// The slots in an *octet*: as many as the widest vectors that culling uses hold.
pub(crate) const OCTET: usize = 8;

/// The bounds of one octet. They lie together, so that culling reads one stream and a move dirties few cache lines.
#[derive(Debug, Clone, Copy, Default)]
#[repr(C, align(32))]
pub(crate) struct Spheres {
    /// The x, y and z of the spheres to cull by.
    pub centers: [[f32; OCTET]; 3],
    pub radii: [f32; OCTET],
    /// The radii to pick levels by, which an animator's loose bounds do not inflate.
    pub sizes: [f32; OCTET],
}

/// The bounds of one block.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct BlockSpheres(pub [Spheres; BLOCK / OCTET]);

impl BlockSpheres {
    #[inline]
    pub fn sphere(&self, lane: usize) -> Sphere {
        let octet = &self.0[lane / OCTET];
        let index = lane % OCTET;
        Sphere {
            center: Vec3::from_array(octet.centers.each_ref().map(|axis| axis[index])),
            radius: octet.radii[index],
        }
    }

    #[inline]
    pub fn size(&self, lane: usize) -> f32 {
        self.0[lane / OCTET].sizes[lane % OCTET]
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, lane: usize) {
        prefetch_far(&self.0[lane / OCTET]);
    }

    /// Takes model-space bounds, and the radius to pick a level by, to the world.
    #[inline(always)]
    pub(super) fn place(&mut self, lane: usize, placement: &Mat3x4, bounds: Sphere, size: f32) {
        let stretch = placement.max_stretch();
        let world = Sphere { center: placement.transform_point(bounds.center), radius: bounds.radius * stretch };
        self.set(lane, world, size * stretch);
    }

    #[inline(always)]
    fn set(&mut self, lane: usize, sphere: Sphere, size: f32) {
        let octet = &mut self.0[lane / OCTET];
        let index = lane % OCTET;
        for axis in 0..3 {
            octet.centers[axis][index] = sphere.center[axis];
        }
        octet.radii[index] = sphere.radius;
        octet.sizes[index] = size;
    }
}
