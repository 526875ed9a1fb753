//! The affine matrix of palettes, node globals and placements.

use std::ops::Mul;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat3, Mat4, Vec3, Vec3A, Vec3Swizzles, Vec4};

/// An affine transform in 48 bytes: three rows of `[x, y, z, translation]`. `a * b` applies `b` first.
#[derive(Debug, Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Mat3x4 {
    /// Row `i` gives coordinate `i` of a point as its dot product with `[x, y, z, 1]`.
    pub rows: [[f32; 4]; 3],
}

impl Mat3x4 {
    /// Changes nothing.
    pub const IDENTITY: Self = Self::from_translation(Vec3::ZERO);

    /// A pure translation.
    #[inline]
    pub const fn from_translation(by: Vec3) -> Self {
        Self { rows: [[1.0, 0.0, 0.0, by.x], [0.0, 1.0, 0.0, by.y], [0.0, 0.0, 1.0, by.z]] }
    }

    /// `linear`, then `translation`.
    #[inline]
    pub fn from_linear_translation(linear: Mat3, translation: Vec3) -> Self {
        Self { rows: [0, 1, 2].map(|row| linear.row(row).extend(translation[row]).to_array()) }
    }

    /// The top three rows of `matrix`.
    #[inline]
    pub fn from_mat4(matrix: Mat4) -> Self {
        Self { rows: [0, 1, 2].map(|row| matrix.row(row).to_array()) }
    }

    /// Where the origin goes.
    #[inline]
    pub fn translation(&self) -> Vec3 {
        Vec3::from_array(self.rows.map(|row| row[3]))
    }

    /// The rotation, scale and shear.
    #[inline]
    pub fn linear(&self) -> Mat3 {
        Mat3::from_cols_array_2d(&[0, 1, 2].map(|column| self.rows.map(|row| row[column])))
    }

    /// Transforms a position.
    #[inline]
    pub fn transform_point(&self, point: Vec3) -> Vec3 {
        let Mat4 { x_axis, y_axis, z_axis, w_axis } = Mat4::from(*self);
        (x_axis * point.x + y_axis * point.y + z_axis * point.z + w_axis).truncate()
    }

    /// Transforms a direction or offset, ignoring the translation.
    #[inline]
    pub fn transform_vector(&self, vector: Vec3) -> Vec3 {
        Vec3::from_array(self.rows.map(|row| row[0] * vector.x + row[1] * vector.y + row[2] * vector.z))
    }

    /// Negative when the transform mirrors, zero when it flattens.
    #[inline]
    pub fn determinant(&self) -> f32 {
        let [top, middle, bottom] = self.linear_rows();
        // glam's own cross and dot products round differently on NEON, and lockstep play needs the same bits.
        let products = bottom * (top.yzx() * middle.zxy() - top.zxy() * middle.yzx());
        products.x + products.y + products.z
    }

    /// The inverse, unless the transform flattens space.
    pub fn try_inverse(&self) -> Option<Self> {
        if self.determinant() == 0.0 {
            return None;
        }
        let linear = self.linear().inverse();
        Some(Self::from_linear_translation(linear, -(linear * self.translation()))).filter(Self::is_finite)
    }

    /// An upper bound on how much any length is stretched. It is exact when the columns are perpendicular.
    #[inline]
    pub fn max_stretch(&self) -> f32 {
        // Gershgorin's bound on the largest eigenvalue of the Gram matrix stays safe under shear.
        let [top, middle, bottom] = self.linear_rows();

        // `diagonal` holds each column's squared length, and `beside` its dot product with the next column.
        let diagonal = top * top + middle * middle + bottom * bottom;
        let beside = (top * top.yzx() + middle * middle.yzx() + bottom * bottom.yzx()).abs();
        (diagonal + beside + beside.zxy()).max_element().sqrt()
    }

    #[inline]
    fn linear_rows(&self) -> [Vec3A; 3] {
        self.rows.map(|row| Vec3A::from_vec4(Vec4::from_array(row)))
    }

    /// Whether every element is finite.
    pub fn is_finite(&self) -> bool {
        self.rows.as_flattened().iter().all(|element| element.is_finite())
    }

    /// Whether no element differs from `other`'s by more than `tolerance`.
    pub fn abs_diff_eq(&self, other: &Self, tolerance: f32) -> bool {
        self.rows.as_flattened().iter().zip(other.rows.as_flattened()).all(|(a, b)| (a - b).abs() <= tolerance)
    }
}

impl Default for Mat3x4 {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Mul for Mat3x4 {
    type Output = Self;

    #[inline]
    fn mul(self, first: Self) -> Self {
        let [x, y, z] = first.rows.map(Vec4::from_array);
        Self { rows: self.rows.map(|row| (x * row[0] + y * row[1] + z * row[2] + Vec4::W * row[3]).to_array()) }
    }
}

impl From<Affine3A> for Mat3x4 {
    #[inline]
    fn from(affine: Affine3A) -> Self {
        Self::from_linear_translation(affine.matrix3.into(), affine.translation.into())
    }
}

impl From<Mat3x4> for Affine3A {
    #[inline]
    fn from(matrix: Mat3x4) -> Self {
        Self::from_mat3_translation(matrix.linear(), matrix.translation())
    }
}

impl From<Mat3x4> for Mat4 {
    #[inline]
    fn from(matrix: Mat3x4) -> Self {
        let [x, y, z] = matrix.rows.map(Vec4::from_array);
        Self::from_cols(x, y, z, Vec4::W).transpose()
    }
}
