//! Translation, rotation and scale.

use glam::{Mat3, Quat, Vec3};

use crate::Mat3x4;

/// How far a matrix may be from the one rebuilt from its parts, as a share of its scale: about sixteen roundings.
const SPLIT_TOLERANCE: f32 = 2e-6;
/// How far from one the squared length of a quaternion is after it was normalised in `f32`.
const UNIT_TOLERANCE: f32 = 1e-6;
/// The squared sine of the angle below which two directions are too alike to span a plane.
const PARALLEL: f32 = 1e-8;

/// Scales, then rotates, then translates.
#[derive(Debug, Clone, Copy, PartialEq)]
#[repr(C)]
pub struct Transform {
    /// A unit quaternion.
    pub rotation: Quat,
    /// In metres.
    pub translation: Vec3,
    /// Along each axis; negative mirrors.
    pub scale: Vec3,
}

impl Transform {
    /// Changes nothing.
    pub const IDENTITY: Self = Self { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };

    /// A pure translation.
    pub const fn from_translation(translation: Vec3) -> Self {
        Self { translation, ..Self::IDENTITY }
    }

    /// A pure rotation.
    pub const fn from_rotation(rotation: Quat) -> Self {
        Self { rotation, ..Self::IDENTITY }
    }

    /// A pure scale.
    pub const fn from_scale(scale: Vec3) -> Self {
        Self { scale, ..Self::IDENTITY }
    }

    /// Splits `matrix`, dropping any shear. Zero scales give a valid rotation; a mirror goes to the X scale.
    pub fn from_matrix_lossy(matrix: &Mat3x4) -> Self {
        let linear = matrix.linear();
        let mut columns = [linear.x_axis, linear.y_axis, linear.z_axis];
        let mut scale = Vec3::from_array(columns.map(|column| column.as_dvec3().length() as f32));
        if linear.as_dmat3().determinant() < 0.0 {
            scale.x = -scale.x;
            columns[0] = -columns[0];
        }
        Self { translation: matrix.translation(), rotation: rotation_along(columns), scale }
    }

    /// Splits `matrix`, unless it is sheared by more than rounding explains.
    pub fn try_from_matrix(matrix: &Mat3x4) -> Option<Self> {
        let split = Self::from_matrix_lossy(matrix);
        let given = matrix.linear();
        let rebuilt = Mat3x4::from(split).linear();
        let agrees =
            |axis: usize| given.col(axis).abs_diff_eq(rebuilt.col(axis), SPLIT_TOLERANCE * split.scale[axis].abs());
        (0..3).all(agrees).then_some(split)
    }

    /// Whether every component is finite.
    pub fn is_finite(&self) -> bool {
        self.translation.is_finite() && self.rotation.is_finite() && self.scale.is_finite()
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl From<Transform> for Mat3x4 {
    #[inline]
    fn from(Transform { translation, rotation, scale }: Transform) -> Self {
        let Mat3 { x_axis, y_axis, z_axis } = Mat3::from_quat(rotation);
        let linear = Mat3::from_cols(x_axis * scale.x, y_axis * scale.y, z_axis * scale.z);
        Self::from_linear_translation(linear, translation)
    }
}

/// `written` at unit length. One that has it already keeps its bits, so that export writes what was read, and one that
/// is not finite stays so, to be reported.
pub(crate) fn unit_rotation(written: [f32; 4]) -> Quat {
    let vector = glam::Vec4::from(written);
    let is_unit = (length_squared(written) - 1.0).abs() <= UNIT_TOLERANCE && vector.abs().max_element() <= 1.0;
    if is_unit || !vector.is_finite() {
        return Quat::from_vec4(vector);
    }
    vector.as_dvec4().try_normalize().map_or(Quat::IDENTITY, |unit| Quat::from_vec4(unit.as_vec4()))
}

/// The rotation whose axes follow `columns`, with a direction made up for each column that has none.
fn rotation_along(columns: [Vec3; 3]) -> Quat {
    // The first column that has a direction leads.
    let directions = columns.map(|column| column.as_dvec3().try_normalize().map(|unit| unit.as_vec3()));
    let Some((first, lead)) = (0..3).find_map(|axis| Some((axis, directions[axis]?))) else {
        return Quat::IDENTITY;
    };

    // The next axis is the part of its own column that is at right angles to that, or else follows from the third.
    let second = (first + 1) % 3;
    let third = (first + 2) % 3;
    let across = |direction: Option<Vec3>| {
        Some(direction?.reject_from_normalized(lead))
            .filter(|rest| rest.length_squared() > PARALLEL)
            .map(Vec3::normalize)
    };
    let next = across(directions[second])
        .or_else(|| across(directions[third]).map(|last| last.cross(lead)))
        .unwrap_or_else(|| lead.any_orthonormal_vector());

    // The last completes a right-handed set.
    let mut axes = [lead; 3];
    axes[second] = next;
    axes[third] = lead.cross(next);
    let rotation = Quat::from_mat3(&Mat3::from_cols(axes[0], axes[1], axes[2]));
    rotation / length_squared(rotation.to_array()).sqrt()
}

/// In one order on every CPU, which glam's is not, since lockstep play needs the same bits.
fn length_squared([x, y, z, w]: [f32; 4]) -> f32 {
    (x * x + z * z) + (y * y + w * w)
}
