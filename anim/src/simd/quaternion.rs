//! Rotations, one in each lane. Nothing here calls the platform's trigonometry, so every system gives the same bits.

use glam::{Quat, Vec3};

use super::Register;
use super::matrix::with_gain;
use super::vector::{Vector, any_perpendicular, cross, direction};

/// `[x, y, z, w]`. It may have any length, unless a function asks for a unit one.
pub(crate) type Quaternion<R> = [R; 4];

#[inline(always)]
pub(crate) fn identity<R: Register>() -> Quaternion<R> {
    R::splat_all([0.0, 0.0, 0.0, 1.0])
}

/// At unit length. One that has no direction becomes the identity.
#[inline(always)]
pub(crate) fn unit<R: Register>(rotation: Quaternion<R>) -> Quaternion<R> {
    R::normalize_or(rotation, identity())
}

/// `second` after `first`.
#[inline(always)]
pub(crate) fn multiply<R: Register>(second: Quaternion<R>, first: Quaternion<R>) -> Quaternion<R> {
    let [x, y, z, w] = second;
    let [a, b, c, d] = first;
    [
        w.mul_add(a, x * d) + z.mul_subtract(b, y * c),
        w.mul_add(b, y * d) + x.mul_subtract(c, z * a),
        w.mul_add(c, z * d) + y.mul_subtract(a, x * b),
        x.mul_subtract(a, w * d) - y.mul_add(b, z * c),
    ]
}

/// The opposite rotation, at the same length.
#[inline(always)]
pub(crate) fn opposite<R: Register>([x, y, z, w]: Quaternion<R>) -> Quaternion<R> {
    // Negating all four changes no rotation, so negating `w` does what negating the other three would.
    [x, y, z, w.negated()]
}

/// Turns `vector` by a unit quaternion.
#[inline(always)]
pub(crate) fn rotate<R: Register>([x, y, z, w]: Quaternion<R>, vector: Vector<R>) -> Vector<R> {
    rotate_with_gain([x, y, z, w, R::splat(2.0)], vector)
}

/// Turns `vector` by a quaternion of any length, in half the time that normalising it first would take.
#[inline(always)]
pub(crate) fn rotate_by_any<R: Register>(rotation: Quaternion<R>, vector: Vector<R>) -> Vector<R> {
    rotate_with_gain(with_gain(rotation), vector)
}

#[inline(always)]
fn rotate_with_gain<R: Register>([x, y, z, w, gain]: [R; 5], vector: Vector<R>) -> Vector<R> {
    let across = cross([x, y, z], vector);
    R::mul_add_all(R::mul_add_all(across, w, cross([x, y, z], across)), gain, vector)
}

/// A rotation of at most half a turn, in a form that can be taken in part: the axis times the tangent of a quarter of the
/// angle, and then the square of that tangent.
pub(crate) struct Turn<R>(pub [R; 4]);

impl<R: Register> Turn<R> {
    #[inline(always)]
    pub fn new(rotation: Quaternion<R>) -> Self {
        let [x, y, z, w] = rotation;
        let length = R::nonzero_length_squared(&rotation).sqrt();
        // The sign of `w` picks the short way round.
        let factor = R::splat(1.0) / (length.flip_sign(w) + w);
        Self([x * factor, y * factor, z * factor, R::dot(&[x, y, z], &[x, y, z]) * factor * factor])
    }

    /// A quarter of the angle, over its tangent.
    #[inline(always)]
    fn angle_over_tangent(&self) -> R {
        /// `atan(x) / x` in powers of `x * x` from 0 to 1, after the first term of one: Abramowitz and Stegun, 4.4.49.
        const SERIES: [[f32; 2]; 4] = [
            [-0.333_331_45, 0.199_935_51],
            [-0.142_089, 0.106_562_64],
            [-0.075_289_64, 0.042_909_615],
            [-0.016_165_737, 0.002_866_225_8],
        ];

        let x = self.0[3];
        let pairs = pairs_of(SERIES, x);
        let square = x * x;
        let low = pairs[1].mul_add(square, pairs[0]).mul_add(x, R::splat(1.0));
        pairs[3].mul_add(square, pairs[2]).mul_add(square * square * x, low)
    }

    /// In radians.
    #[inline(always)]
    pub fn angle(&self) -> R {
        R::splat(4.0) * self.0[3].sqrt() * self.angle_over_tangent()
    }

    /// The rotation by `share` of the angle, from 0 to 1. Its length is between a half and one.
    #[inline(always)]
    pub fn by_share(&self, share: R) -> Quaternion<R> {
        let [x, y, z, tangent_squared] = self.0;

        // The new quarter angle, over the old tangent, and then its square.
        let over_tangent = share * self.angle_over_tangent();
        let quarter_squared = over_tangent * over_tangent * tangent_squared;
        // The new quarter's tangent is the old one times `above / below`, by the Padé approximant of degrees 3 and 4.
        let above = over_tangent * quarter_squared.mul_add(R::splat(-10.0 / 105.0), R::splat(1.0));
        let below = quarter_squared.mul_add(R::splat(1.0 / 105.0), R::splat(-45.0 / 105.0));
        let below = quarter_squared.mul_add(below, R::splat(1.0));
        // The sine and cosine of twice an angle are as `2 tan` to `1 - tan²`.
        let [x, y, z] = R::scale_all([x, y, z], above * (below + below));
        [x, y, z, below * below - above * above * tangent_squared]
    }
}

/// A share of any rotation's angle. Unlike a [`Turn`] it takes no division, and most of its work is done once for a share.
///
/// A share `t` of the rotation `[axis * sin a, cos a]` is `[t * axis * sin a, t * sin a / tan(t * a)]`, but for its
/// length. That last number is nearly a straight line in `1 - cos a`, and exactly so for a half and for the whole.
#[derive(Clone, Copy)]
pub(crate) struct Share<R> {
    share: R,
    /// The last number in powers of `1 - cos a`, after the first term of one.
    series: [R; 4],
}

impl<R: Register> Share<R> {
    /// From 0 to 1.
    #[inline(always)]
    pub fn new(share: R) -> Self {
        let square = share * share;
        let slope = square.mul_add(R::splat(-2.0 / 3.0), R::splat(-1.0 / 3.0));
        let bend = (R::splat(1.0) - square) * (square - R::splat(0.25));
        // A minimax fit. The angle is within 4e-5 radians for half a turn, and 2e-6 for an eighth.
        let second = R::splat(0.094_133_39);
        let third = square.mul_add(R::splat(0.005_023_59), R::splat(0.006_792_14));
        let fourth = square.mul_add(R::splat(0.010_391_86), R::splat(0.022_222_93));
        let fourth = square.mul_add(fourth, R::splat(0.019_260_86));
        Self { share, series: [slope, second * bend, third * bend, fourth * bend] }
    }

    #[inline(always)]
    pub fn amount(&self) -> R {
        self.share
    }

    /// This share of a unit rotation, the short way round. Its length is from 0.6 to one.
    #[inline(always)]
    pub fn of(&self, [x, y, z, w]: Quaternion<R>) -> Quaternion<R> {
        let [first, second, third, fourth] = self.series;
        let arc = R::splat(1.0) - w.abs();
        let square = arc * arc;
        let higher = fourth.mul_add(square, third.mul_add(arc, second));
        let [x, y, z] = R::scale_all([x, y, z], self.share.flip_sign(w));
        [x, y, z, higher.mul_add(square, first.mul_add(arc, R::splat(1.0)))]
    }
}

/// The first step of Estrin's scheme, whose chain of results is half as long as Horner's.
#[inline(always)]
fn pairs_of<R: Register>(series: [[f32; 2]; 4], x: R) -> [R; 4] {
    let mut pairs = [x; 4];
    for (pair, [constant, linear]) in pairs.iter_mut().zip(series) {
        *pair = x.mul_add(R::splat(linear), R::splat(constant));
    }
    pairs
}

/// The unit rotation that is `share` of the short way from one to another, at a steady speed.
#[inline(always)]
pub(crate) fn slerp<R: Register>(from: Quaternion<R>, to: Quaternion<R>, share: R) -> Quaternion<R> {
    R::apart(
        #[inline(always)]
        || unit(multiply(Turn::new(multiply(to, opposite(from))).by_share(share), from)),
    )
}

/// The rotation about the unit vector `axis` by the angle whose sine and cosine are in the ratio given. It is as small as
/// they are.
#[inline(always)]
pub(crate) fn about_axis<R: Register>(axis: Vector<R>, sine: R, cosine: R) -> Quaternion<R> {
    // Of the two formulas for the tangent of half the angle, take the one in which nothing cancels.
    let far = sine.mul_add(sine, cosine * cosine).sqrt() + cosine.abs();
    let [half_sine, half_cosine] = cosine.all_if_less(R::zeroed(), [far, sine], [sine, far]);
    let [x, y, z] = R::scale_all(axis, half_sine);
    [x, y, z, half_cosine]
}

/// [`least_turn`] for one pair of directions.
pub(crate) fn least_single_turn(from: Vec3, to: Vec3) -> Quat {
    Quat::from_array(least_turn(from.into(), to.into()))
}

/// The least unit rotation from one direction to another, or none if either is no direction.
#[inline(always)]
pub(crate) fn least_turn<R: Register>(from: Vector<R>, to: Vector<R>) -> Quaternion<R> {
    R::apart(
        #[inline(always)]
        || unit(least_turn_of_units(direction(from), direction(to))),
    )
}

/// [`least_turn`] between vectors that are of unit length or zero. Its own length is from 1e-5 to 2.
#[inline(always)]
pub(crate) fn least_turn_of_units<R: Register>(from: Vector<R>, to: Vector<R>) -> Quaternion<R> {
    /// A shorter sum is of opposite directions, and is all rounding.
    const SHORTEST_SUM: f32 = 1e-5;

    // The turn is twice that to the vectors' sum. In these terms nothing cancels when they are nearly opposite.
    let sum = R::mul_add_all(from, R::splat(1.0), to);
    let [x, y, z] = cross(from, sum);
    let sum_squared = R::dot(&sum, &sum);
    let turn = [x, y, z, R::splat(0.5) * sum_squared];

    R::splat(SHORTEST_SUM * SHORTEST_SUM).usually_less(
        sum_squared,
        turn,
        #[inline(always)]
        || {
            // Any axis will do for half a turn. Two zero vectors have no sum either.
            let [x, y, z] = any_perpendicular(from);
            R::splat(0.5).all_if_less(R::dot(&from, &from), [x, y, z, R::zeroed()], identity())
        },
    )
}
