//! The matrices that one mesh uses, copied to where they load fastest.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use rigwork_scene::Mat3x4;

/// A matrix keeps angles if its rows are square and equally long to this share, which no eye could see in a normal.
const EVEN_ENOUGH: f32 = 1e-4;

/// A matrix's three rows and a row of zeros: one cache line.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct JointMatrix(pub [[f32; 4]; 4]);

/// A power of two of matrices. Masking an index then replaces a bounds check, of which a vertex would need four.
#[derive(Clone, Copy)]
pub(super) struct Matrices<'a> {
    matrices: &'a [JointMatrix],
    mask: usize,
}

impl<'a> Matrices<'a> {
    #[inline(always)]
    pub(super) fn new(matrices: &'a [JointMatrix]) -> Self {
        let mask = (1 << matrices.len().ilog2()) - 1;
        Self { matrices: &matrices[..mask + 1], mask }
    }

    #[inline(always)]
    pub(super) fn get(self, joint: u16) -> &'a JointMatrix {
        &self.matrices[usize::from(joint) & self.mask]
    }
}

impl JointMatrix {
    #[inline]
    pub(super) fn new(matrix: &Mat3x4) -> Self {
        let [x, y, z] = matrix.rows;
        Self([x, y, z, [0.0; 4]])
    }

    #[inline]
    fn linear_rows(&self) -> [Vec3; 3] {
        [0, 1, 2].map(|row| Vec3::from_slice(&self.0[row]))
    }

    /// Whether it only turns, mirrors and scales evenly. Such a matrix serves for normals as it is.
    #[inline]
    pub(super) fn keeps_angles(&self) -> bool {
        let [x, y, z] = self.linear_rows();
        let scale = x.dot(x);
        let faults = [y.dot(y) - scale, z.dot(z) - scale, x.dot(y), y.dot(z), z.dot(x)];
        faults.iter().all(|fault| fault.abs() <= EVEN_ENOUGH * scale)
    }

    /// The inverse transpose, scaled to the size of `self` so that it equals `self` wherever that keeps angles.
    pub(super) fn for_normals(&self) -> Self {
        let [x, y, z] = self.linear_rows();

        // The cofactors are the inverse transpose times the determinant, whose size and sign are then put right.
        let cofactors = [y.cross(z), z.cross(x), x.cross(y)];
        let size = |rows: [Vec3; 3]| rows.iter().map(|row| row.length_squared()).sum::<f32>().sqrt();
        let ratio = size([x, y, z]) / size(cofactors);
        if !ratio.is_finite() {
            // Everything is squashed onto a line or a point, where any normal will do.
            return *self;
        }
        let scale = if x.dot(cofactors[0]) < 0.0 { -ratio } else { ratio };
        let [x, y, z] = cofactors.map(|row| (row * scale).extend(0.0).to_array());
        Self([x, y, z, [0.0; 4]])
    }
}
