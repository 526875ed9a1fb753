//! Affine matrices, eight at a time and one at a time.

use bytemuck::cast;
use rigwork_scene::Mat3x4;

use super::{LANES, Lanes};

/// Eight matrices, one in each lane: three rows of `[x, y, z, translation]`.
pub(crate) type WideMatrix<L> = [[L; 4]; 3];

/// The same matrix in every lane.
#[inline(always)]
pub(crate) fn splat<L: Lanes>(matrix: &Mat3x4) -> WideMatrix<L> {
    let mut wide = [[L::splat(0.0); 4]; 3];
    for (wide_row, row) in wide.iter_mut().zip(&matrix.rows) {
        *wide_row = [L::splat(row[0]), L::splat(row[1]), L::splat(row[2]), L::splat(row[3])];
    }
    wide
}

/// From translation, rotation and scale, in that order. The rotation need not have unit length.
#[inline(always)]
pub(crate) fn from_components<L: Lanes>(components: [L; 10]) -> WideMatrix<L> {
    let [tx, ty, tz, x, y, z, w, sx, sy, sz] = components;
    // The division comes last, so that all else runs beside it. The nudge makes a zero rotation the identity.
    let (xx, yy, zz, ww) = (x * x, y * y, z * z, w.mul_add(w, L::splat(1e-24)));
    let (wx_sum, wx_gap, yz_sum, yz_gap) = (ww + xx, ww - xx, yy + zz, yy - zz);
    let inverse = L::splat(1.0) / (wx_sum + yz_sum);
    let (x2, y2, w2) = (x + x, y + y, w + w);
    let (xy, xz, yz, wx, wy, wz) = (x2 * y, x2 * z, y2 * z, w2 * x, w2 * y, w2 * z);
    let (sx, sy, sz) = (sx * inverse, sy * inverse, sz * inverse);
    [
        [(wx_sum - yz_sum) * sx, (xy - wz) * sy, (xz + wy) * sz, tx],
        [(xy + wz) * sx, (wx_gap + yz_gap) * sy, (yz - wx) * sz, ty],
        [(xz - wy) * sx, (yz + wx) * sy, (wx_gap - yz_gap) * sz, tz],
    ]
}

/// One row of a product.
#[inline(always)]
pub(crate) fn multiply_row<L: Lanes>([x, y, z, translation]: [L; 4], right: &WideMatrix<L>) -> [L; 4] {
    let [a, b, c] = right;
    [
        z.mul_add(c[0], y.mul_add(b[0], x * a[0])),
        z.mul_add(c[1], y.mul_add(b[1], x * a[1])),
        z.mul_add(c[2], y.mul_add(b[2], x * a[2])),
        z.mul_add(c[3], y.mul_add(b[3], x.mul_add(a[3], translation))),
    ]
}

/// The matrix of each lane.
#[inline(always)]
pub(crate) fn split<L: Lanes>(wide: &WideMatrix<L>) -> [Mat3x4; LANES] {
    let mut matrices = [[[0.0; 4]; 3]; LANES];
    for (row, &wide_row) in wide.iter().enumerate() {
        for (lane, pair) in L::transpose_halves(wide_row).into_iter().enumerate() {
            [matrices[lane][row], matrices[lane + 4][row]] = pair.to_halves();
        }
    }
    cast(matrices)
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
