//! Vectors in space, one in each lane.

use super::Register;

pub(crate) type Vector<R> = [R; 3];

#[inline(always)]
pub(crate) fn cross<R: Register>(a: Vector<R>, b: Vector<R>) -> Vector<R> {
    // Fusing would round only one of each two products, and a vector would no longer be parallel to itself.
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

#[inline(always)]
pub(crate) fn length<R: Register>(vector: Vector<R>) -> R {
    R::dot(&vector, &vector).sqrt()
}

/// The unit vector along `vector`, or zero if it has no direction.
#[inline(always)]
pub(crate) fn direction<R: Register>(vector: Vector<R>) -> Vector<R> {
    R::normalize_or(vector, [R::zeroed(); 3])
}

/// What is left of `vector` without its part along the unit vector `axis`.
#[inline(always)]
pub(crate) fn reject<R: Register>(vector: Vector<R>, axis: Vector<R>) -> Vector<R> {
    R::mul_add_all(axis, R::dot(&vector, &axis).negated(), vector)
}

/// Some unit vector at a right angle to the unit vector given.
///
/// From Duff and others, "Building an Orthonormal Basis, Revisited" (2017).
#[inline(always)]
pub(crate) fn any_perpendicular<R: Register>([x, y, z]: Vector<R>) -> Vector<R> {
    let sign = R::splat(1.0).flip_sign(z);
    let factor = R::splat(-1.0) / (sign + z);
    [x * y * factor, sign + y * y * factor, y.negated()]
}

/// `then` where all of `values` are finite, and `otherwise` in the other lanes.
#[inline(always)]
pub(crate) fn if_finite<R: Register, const N: usize>(values: [R; N], then: R, otherwise: R) -> R {
    // Zero times an infinity is NaN, and a NaN is less than nothing.
    R::dot(&values, &[R::zeroed(); N]).if_less(R::splat(1.0), then, otherwise)
}
