//! Splits a sheared matrix into two transforms, by the one-sided Jacobi SVD: Hestenes, "Inversion of Matrices by
//! Biorthogonalization and Related Results", 1958.

use glam::{DMat3, DQuat};

use crate::{Mat3x4, Transform};

/// Far more than a 3x3 matrix needs to converge.
const SWEEPS: usize = 12;

/// The transforms of a parent and its child that together are `matrix`.
pub(super) fn split(matrix: &Mat3x4) -> (Transform, Transform) {
    // Turning the input space until the columns are at right angles leaves a plain rotation and scale.
    let mut columns = matrix.linear().as_dmat3();
    let mut turn = DMat3::IDENTITY;
    for (first, second) in [(0, 1), (0, 2), (1, 2)].into_iter().cycle().take(3 * SWEEPS) {
        // Find the turn in their plane that puts this pair of columns at right angles.
        let a = columns.col(first);
        let b = columns.col(second);
        let angle = 0.5 * (2.0 * a.dot(b)).atan2(a.length_squared() - b.length_squared());
        let (sine, cosine) = angle.sin_cos();

        // Apply it, and add it to the whole turn.
        for turned in [&mut columns, &mut turn] {
            let a = turned.col(first);
            let b = turned.col(second);
            *turned.col_mut(first) = a * cosine + b * sine;
            *turned.col_mut(second) = b * cosine - a * sine;
        }
    }

    // The child undoes the turn.
    let parent = Mat3x4::from_linear_translation(columns.as_mat3(), matrix.translation());
    let child = DQuat::from_mat3(&turn.transpose()).normalize().as_quat();
    (Transform::from_matrix_lossy(&parent), Transform::from_rotation(child))
}
