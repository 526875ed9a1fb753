//! The poses of a block with a character in each lane, and the transposing that makes them.
//!
//! With a width of two, and characters `a` and `b`:
//!
//! ```text
//! staged       first planes: [a0 a1] [a2 a3]   second planes: [b0 b1] [b2 b3]
//! transposed   [a0 b0] [a1 b1] [a2 b2] [a3 b3]
//! ```

use bytemuck::{cast_slice, cast_slice_mut};
use rigwork_scene::internal::prefetch;

use super::staging::grow;
use crate::pose::{Coverage, Extent, Planes, Property, Selection};
use crate::simd::{Floats16, Register, Stage, TILE, matrix, quaternion};

/// A rotation is kept [with its gain](matrix::with_gain), whose division would otherwise hold up the walk.
pub(super) const ROTATION_FLOATS: usize = 5;

/// A register for each component of each joint.
#[derive(Debug, Clone, Default)]
pub(crate) struct Joints {
    /// The rotations, then the translations, then the scales, each as far as `extent`.
    values: Vec<Floats16>,
    pub(super) extent: Extent,
    /// The values of other joints are unspecified.
    pub(super) selection: Selection,
}

/// [`Joints`] as registers, by place.
pub(super) struct Registers<'a, R> {
    pub rotations: &'a mut [[R; ROTATION_FLOATS]],
    pub translations: &'a mut [[R; 3]],
    pub scales: &'a mut [[R; 3]],
}

/// How many registers hold the rotations, the translations and the scales.
#[inline(always)]
fn register_counts(extent: Extent) -> [usize; 3] {
    let places = |property| extent[property] as usize;
    [places(Property::Rotation) * ROTATION_FLOATS, places(Property::Translation) * 3, places(Property::Scale) * 3]
}

fn tile_count(extent: Extent, width: usize) -> usize {
    (register_counts(extent).iter().sum::<usize>() * width).div_ceil(TILE)
}

impl Joints {
    #[inline]
    pub fn make_room(&mut self, extent: Extent, width: usize) {
        grow(&mut self.values, tile_count(extent.in_whole_registers(TILE), width));
    }

    /// Asks for one lane's share of the memory that it last used.
    #[inline(always)]
    pub fn prefetch(&self, lane: usize) {
        let share = tile_count(self.extent, 1);
        prefetch(self.values.get(lane * share..(lane + 1) * share).unwrap_or_default());
    }

    #[inline(always)]
    pub(super) fn registers<R: Register>(&mut self) -> Registers<'_, R> {
        let [rotation_count, translation_count, scale_count] = register_counts(self.extent);
        let (rotations, later) = cast_slice_mut(&mut self.values).split_at_mut(rotation_count);
        let (translations, later) = later.split_at_mut(translation_count);
        Registers {
            rotations: rotations.as_chunks_mut().0,
            translations: translations.as_chunks_mut().0,
            scales: later[..scale_count].as_chunks_mut().0,
        }
    }

    /// One character's value at a place, if that is within the extent.
    #[inline(always)]
    pub(super) fn value<const N: usize>(
        &self,
        property: Property,
        place: usize,
        lane: usize,
        width: usize,
    ) -> Option<[f32; N]> {
        let [rotation_count, translation_count, _] = register_counts(self.extent);
        let first = match property {
            Property::Rotation => place * ROTATION_FLOATS,
            Property::Translation => rotation_count + place * 3,
            _ => rotation_count + translation_count + place * 3,
        };
        let floats: &[f32] = cast_slice(&self.values);
        let component = |index: usize| floats[(first + index) * width + lane];
        (place < self.extent[property] as usize).then(|| std::array::from_fn(component))
    }
}

/// Calls `visit`, which must be `#[inline(always)]`, with the places of each register of a plane that are covered: the
/// index of their tile, that of the register within it, and their values.
#[inline(always)]
fn visit_places<R: Register, T>(coverage: Coverage, values: &mut [T], mut visit: impl FnMut(usize, usize, &mut [T])) {
    for index in 0..values.len() / R::WIDTH {
        let (tile, register) = (index / R::PER_TILE, index % R::PER_TILE);
        if coverage.has::<R>(tile, register) {
            visit(tile, register, &mut values[index * R::WIDTH..][..R::WIDTH]);
        }
    }
}

#[inline(always)]
pub(super) fn rotation_of<R: Register>([x, y, z, w, _]: [R; ROTATION_FLOATS]) -> [R; 4] {
    [x, y, z, w]
}

/// Fills `joints`, as far as their extent and selection say.
pub(super) struct Transpose<'a> {
    pub poses: &'a [Planes],
    pub joints: &'a mut Joints,
}

impl Stage for Transpose<'_> {
    #[inline(always)]
    fn run<R: Register>(self) {
        let Joints { extent, selection, .. } = *self.joints;
        let coverage = |property| (property, Coverage::new(property, extent, selection));
        let Registers { rotations, translations, scales } = self.joints.registers::<R>();
        transpose_plane::<R, 4, ROTATION_FLOATS>(self.poses, coverage(Property::Rotation), rotations);
        transpose_plane::<R, 3, 3>(self.poses, coverage(Property::Translation), translations);
        transpose_plane::<R, 3, 3>(self.poses, coverage(Property::Scale), scales);
    }
}

/// A plane has `N` components, and each of `values` room for `M`.
#[inline(always)]
fn transpose_plane<R: Register, const N: usize, const M: usize>(
    poses: &[Planes],
    (property, coverage): (Property, Coverage),
    values: &mut [[R; M]],
) {
    if values.is_empty() {
        return;
    }
    let len = coverage.tile_count() * N * R::PER_TILE;
    let mut planes: [&[R]; TILE] = [&[]; TILE];
    for (lane, pose) in poses[..R::WIDTH].iter().enumerate() {
        planes[lane] = &cast_slice(pose.plane(property))[..len];
    }
    visit_places::<R, _>(
        coverage,
        values,
        #[inline(always)]
        |tile, register, values| {
            // The registers at one index, one from each character, make a square.
            for component in 0..N {
                let index = (tile * N + component) * R::PER_TILE + register;
                let mut square = [R::zeroed(); TILE];
                for lane in 0..R::WIDTH {
                    square[lane] = planes[lane][..len][index];
                }
                R::transpose_square(&mut square);
                for (value, register) in values.iter_mut().zip(square) {
                    value[component] = register;
                }
            }
            if M == ROTATION_FLOATS {
                for value in values {
                    value[M - 1] = matrix::with_gain(std::array::from_fn(|axis| value[axis]))[M - 1];
                }
            }
        },
    );
}

/// Gives each character its rotations back, which are all that changes in `joints`.
pub(super) struct TransposeBack<'a> {
    pub poses: &'a mut [Planes],
    pub joints: &'a mut Joints,
}

impl Stage for TransposeBack<'_> {
    #[inline(always)]
    fn run<R: Register>(self) {
        visit_places::<R, _>(
            Coverage::new(Property::Rotation, self.joints.extent, self.joints.selection),
            self.joints.registers::<R>().rotations,
            #[inline(always)]
            |tile, register, rotations| {
                for component in 0..4 {
                    let mut square = [R::zeroed(); TILE];
                    for (register, rotation) in square.iter_mut().zip(&*rotations) {
                        *register = rotation[component];
                    }
                    R::transpose_square(&mut square);
                    for (values, pose) in square.iter().zip(&mut self.poses[..R::WIDTH]) {
                        values.write(&mut pose.plane_mut(Property::Rotation)[tile * 4 + component], register);
                    }
                }
            },
        );
    }
}

/// Brings the rotations to unit length.
pub(super) struct NormaliseJoints<'a>(pub &'a mut Joints);

impl Stage for NormaliseJoints<'_> {
    #[inline(always)]
    fn run<R: Register>(self) {
        visit_places::<R, _>(
            Coverage::new(Property::Rotation, self.0.extent, self.0.selection),
            self.0.registers::<R>().rotations,
            #[inline(always)]
            |_, _, rotations| {
                for rotation in rotations {
                    *rotation = matrix::with_gain(quaternion::unit(rotation_of(*rotation)));
                }
            },
        );
    }
}
