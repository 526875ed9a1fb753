//! Affine matrices, one in each lane and one at a time.

use bytemuck::cast;
use rigwork_scene::Mat3x4;

use super::vector::{Vector, cross};
use super::{Lanes, Register};

/// The numbers of one matrix, and so the registers of a [`WideMatrix`].
pub(crate) const MATRIX_FLOATS: usize = 12;

/// One matrix in each lane: three rows of `[x, y, z, translation]`.
pub(crate) type WideMatrix<L> = [[L; 4]; 3];

/// The same matrix in every lane.
#[inline(always)]
pub(crate) fn splat<L: Register>(matrix: &Mat3x4) -> WideMatrix<L> {
    let mut wide = [[L::splat(0.0); 4]; 3];
    for (wide_row, row) in wide.iter_mut().zip(&matrix.rows) {
        *wide_row = [L::splat(row[0]), L::splat(row[1]), L::splat(row[2]), L::splat(row[3])];
    }
    wide
}

/// Added to a quaternion's squared length. It makes a zero rotation the identity, and is lost in rounding for any other.
const NUDGE: f32 = 1e-24;

/// A rotation of any length, and two over its squared length.
///
/// It is a step of its own because the division is slow, and a CPU can only overlap it with work that follows closely.
#[inline(always)]
pub(crate) fn with_gain<L: Register>(rotation: [L; 4]) -> [L; 5] {
    with_gain_by(rotation, L::mul_add)
}

#[inline(always)]
fn with_gain_by<L: Register>([x, y, z, w]: [L; 4], mul_add: impl Fn(L, L, L) -> L) -> [L; 5] {
    let length_squared = mul_add(y, y, mul_add(x, x, L::splat(NUDGE))) + mul_add(w, w, z * z);
    [x, y, z, w, L::splat(2.0) / length_squared]
}

/// The matrix that turns by a rotation [with its gain](with_gain), and then moves.
#[inline(always)]
pub(crate) fn rigid<L: Register>(translation: Vector<L>, rotation: [L; 5]) -> WideMatrix<L> {
    rigid_by(translation, rotation, L::mul_add)
}

/// `mul_add` is given, so that [`compose_fused`] can round single floats as the wide paths do.
#[inline(always)]
fn rigid_by<L: Register>(
    [tx, ty, tz]: Vector<L>,
    [x, y, z, w, gain]: [L; 5],
    mul_add: impl Fn(L, L, L) -> L,
) -> WideMatrix<L> {
    let [x2, y2, z2] = L::scale_all([x, y, z], gain);
    let [xy, xz, yz] = [x * y2, x * z2, y * z2];
    let [minus_x, minus_y, minus_z, minus_w] = [x.negated(), y.negated(), z.negated(), w.negated()];
    let one_less_xx = mul_add(minus_x, x2, L::splat(1.0));
    let one_less_yy = mul_add(minus_y, y2, L::splat(1.0));
    [
        [mul_add(minus_z, z2, one_less_yy), mul_add(minus_w, z2, xy), mul_add(w, y2, xz), tx],
        [mul_add(w, z2, xy), mul_add(minus_z, z2, one_less_xx), mul_add(minus_w, x2, yz), ty],
        [mul_add(minus_w, y2, xz), mul_add(w, x2, yz), mul_add(minus_y, y2, one_less_xx), tz],
    ]
}

/// `matrix`, after a scale.
#[inline(always)]
pub(crate) fn scaled<L: Register>(mut matrix: WideMatrix<L>, [x, y, z]: Vector<L>) -> WideMatrix<L> {
    for row in &mut matrix {
        *row = [row[0] * x, row[1] * y, row[2] * z, row[3]];
    }
    matrix
}

/// The matrix that scales, then turns, then moves. The rotation need not have unit length.
#[inline(always)]
pub(crate) fn compose<L: Register>(translation: Vector<L>, rotation: [L; 4], scale: Vector<L>) -> WideMatrix<L> {
    scaled(rigid(translation, with_gain(rotation)), scale)
}

/// One matrix of [`compose`], with the bits that a [fused](Register::IS_FUSED) register gives it.
pub(crate) fn compose_fused(translation: Vector<f32>, rotation: [f32; 4], scale: Vector<f32>) -> WideMatrix<f32> {
    scaled(rigid_by(translation, with_gain_by(rotation, f32::mul_add), f32::mul_add), scale)
}

/// One row of a product.
#[inline(always)]
pub(crate) fn multiply_row<L: Register>([x, y, z, translation]: [L; 4], right: &WideMatrix<L>) -> [L; 4] {
    let [a, b, c] = right;
    [
        z.mul_add(c[0], y.mul_add(b[0], x * a[0])),
        z.mul_add(c[1], y.mul_add(b[1], x * a[1])),
        z.mul_add(c[2], y.mul_add(b[2], x * a[2])),
        z.mul_add(c[3], y.mul_add(b[3], x.mul_add(a[3], translation))),
    ]
}

#[inline(always)]
pub(crate) fn multiply<L: Register>(left: &WideMatrix<L>, right: &WideMatrix<L>) -> WideMatrix<L> {
    L::apart(
        #[inline(always)]
        || [multiply_row(left[0], right), multiply_row(left[1], right), multiply_row(left[2], right)],
    )
}

#[inline(always)]
pub(crate) fn column<L: Register>(matrix: &WideMatrix<L>, index: usize) -> Vector<L> {
    [matrix[0][index], matrix[1][index], matrix[2][index]]
}

#[inline(always)]
pub(crate) fn translation<L: Register>(matrix: &WideMatrix<L>) -> Vector<L> {
    column(matrix, 3)
}

#[inline(always)]
pub(crate) fn transform_point<L: Register>(matrix: &WideMatrix<L>, point: Vector<L>) -> Vector<L> {
    let along_x = L::mul_add_all(column(matrix, 0), point[0], translation(matrix));
    let along_y = L::mul_add_all(column(matrix, 1), point[1], along_x);
    L::mul_add_all(column(matrix, 2), point[2], along_y)
}

#[inline(always)]
pub(crate) fn transform_vector<L: Register>(matrix: &WideMatrix<L>, vector: Vector<L>) -> Vector<L> {
    transform_point(&without_translation(matrix), vector)
}

#[inline(always)]
pub(crate) fn untransform_vector<L: Register>(matrix: &WideMatrix<L>, vector: Vector<L>) -> Vector<L> {
    untransform_point(&without_translation(matrix), vector)
}

#[inline(always)]
fn without_translation<L: Register>(matrix: &WideMatrix<L>) -> WideMatrix<L> {
    let mut linear = *matrix;
    for row in &mut linear {
        row[3] = L::zeroed();
    }
    linear
}

/// The point that `matrix` takes to `point`, by Cramer's rule. It is not finite where the matrix flattens space.
#[inline(always)]
pub(crate) fn untransform_point<L: Register>(matrix: &WideMatrix<L>, point: Vector<L>) -> Vector<L> {
    L::apart(
        #[inline(always)]
        || {
            let [x, y, z] = [column(matrix, 0), column(matrix, 1), column(matrix, 2)];
            let offset = L::subtract_all(point, translation(matrix));
            let across_x = cross(y, z);
            let volumes = [L::dot(&offset, &across_x), L::dot(&offset, &cross(z, x)), L::dot(&offset, &cross(x, y))];
            L::scale_all(volumes, L::splat(1.0) / L::dot(&x, &across_x))
        },
    )
}

/// Hands over the matrix of each of eight lanes.
#[inline(always)]
pub(super) fn split<L: Lanes>(wide: &WideMatrix<L>, mut receive: impl FnMut(usize, Mat3x4)) {
    let [x, y, z] = [L::transpose_halves(wide[0]), L::transpose_halves(wide[1]), L::transpose_halves(wide[2])];
    for lane in 0..4 {
        let [x, y, z] = [x[lane].to_halves(), y[lane].to_halves(), z[lane].to_halves()];
        receive(lane, Mat3x4 { rows: [x[0], y[0], z[0]] });
        receive(lane + 4, Mat3x4 { rows: [x[1], y[1], z[1]] });
    }
}

/// The product of two single matrices, two rows to a register.
#[inline(always)]
pub(crate) fn multiply_single<L: Lanes>(left: &Mat3x4, right: &Mat3x4) -> Mat3x4 {
    let [a, b, c] = &left.rows;
    let [first, second] = multiply_row_pair(L::from_halves(a, b), right).to_halves();
    let [third, _] = multiply_row_pair(L::from_halves(c, c), right).to_halves();
    cast([first, second, third])
}

#[inline(always)]
fn multiply_row_pair<L: Lanes>(pair: L, right: &Mat3x4) -> L {
    const LAST_ROW: [f32; 4] = [0.0, 0.0, 0.0, 1.0];
    let [x, y, z, _] = pair.spread();
    let [a, b, c] = &right.rows;
    let translation = pair * L::from_halves(&LAST_ROW, &LAST_ROW);
    z.mul_add(L::from_halves(c, c), y.mul_add(L::from_halves(b, b), x.mul_add(L::from_halves(a, a), translation)))
}
