//! One character's local transforms and morph weights, stored component by component.
//!
//! Each property has a *plane*: a run of *tiles*, each of which holds sixteen joints or weights. A joint is found by its
//! *place* in the skeleton's order. Most clips only turn joints, so a plane is filled only up to its *extent*, and the
//! rest pose stands for all after that.
//!
//! ```text
//! rotations      [x0..x15] [y0..y15] [z0..z15] [w0..w15]   [x16..x31] ...
//! translations   [x0..x15] [y0..y15] [z0..z15]             [x16..x31] ...
//! ```

use std::ops::{BitOr, Index, IndexMut, Range};

use glam::{Quat, Vec3, Vec4};
use rigwork_scene::Transform;

use crate::simd::{Floats16, LANES, Register, TILE};

/// Sixteen values of `N` components.
pub(crate) type Tile<const N: usize> = [Floats16; N];

/// One tile of a plane. It is quicker than cutting the plane into tiles, which takes a division.
#[inline(always)]
pub(crate) fn tile_of<const N: usize>(plane: &[Floats16], index: usize) -> Option<&Tile<N>> {
    let first = index.checked_mul(N)?;
    plane.get(first..first.checked_add(N)?)?.as_array()
}

#[inline(always)]
pub(crate) fn tile_of_mut<const N: usize>(plane: &mut [Floats16], index: usize) -> Option<&mut Tile<N>> {
    let first = index.checked_mul(N)?;
    plane.get_mut(first..first.checked_add(N)?)?.as_mut_array()
}

/// What a plane holds. Generic code tells them apart by their number of components: four are always a rotation.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Property {
    Rotation,
    Translation,
    Scale,
    MorphWeight,
}

impl Property {
    pub const ALL: [Self; 4] = [Self::Rotation, Self::Translation, Self::Scale, Self::MorphWeight];
    pub const OF_JOINTS: [Self; 3] = [Self::Translation, Self::Rotation, Self::Scale];

    #[inline(always)]
    pub const fn components(self) -> usize {
        match self {
            Self::Rotation => 4,
            Self::Translation | Self::Scale => 3,
            Self::MorphWeight => 1,
        }
    }

    /// Copies this property of a joint. A transform has no morph weight.
    #[inline]
    pub fn copy(self, from: &Transform, to: &mut Transform) {
        match self {
            Self::Rotation => to.rotation = from.rotation,
            Self::Translation => to.translation = from.translation,
            Self::Scale => to.scale = from.scale,
            Self::MorphWeight => {}
        }
    }
}

/// One `T` for each plane.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct PerProperty<T>(pub [T; 4]);

impl<T> Index<Property> for PerProperty<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, property: Property) -> &T {
        &self.0[property as usize]
    }
}

impl<T> IndexMut<Property> for PerProperty<T> {
    #[inline(always)]
    fn index_mut(&mut self, property: Property) -> &mut T {
        &mut self.0[property as usize]
    }
}

/// How many of the first values of each plane are meant.
pub(crate) type Extent = PerProperty<u32>;

impl Extent {
    pub const NOTHING: Self = Self([0; 4]);

    #[inline]
    pub fn new(joints: usize, morph_weights: usize) -> Self {
        Self([joints as u32, joints as u32, joints as u32, morph_weights as u32])
    }

    #[inline]
    pub fn max(self, other: Self) -> Self {
        Self(std::array::from_fn(|plane| self.signed(plane).max(other.signed(plane)) as u32))
    }

    #[inline]
    pub fn min(self, other: Self) -> Self {
        Self(std::array::from_fn(|plane| self.signed(plane).min(other.signed(plane)) as u32))
    }

    /// Whether it reaches further than `other` in any plane.
    #[inline]
    pub fn exceeds(self, other: Self) -> bool {
        (0..4).fold(false, |any, plane| any | (self.signed(plane) > other.signed(plane)))
    }

    /// A skeleton's size fits, and SSE2 compares only signed numbers.
    #[inline(always)]
    fn signed(self, plane: usize) -> i32 {
        self.0[plane] as i32
    }

    /// Grown to whole registers of `width` lanes, and of eight at least, which is what [`Planes::cover`] copies.
    #[inline]
    pub fn in_whole_registers(self, width: usize) -> Self {
        let spare_bits = width.max(LANES) as u32 - 1;
        Self(self.0.map(|extent| (extent + spare_bits) & !spare_bits))
    }

    /// Grows to take in one value.
    #[inline]
    pub fn include(&mut self, property: Property, index: usize) {
        self[property] = self[property].max(index as u32 + 1);
    }
}

/// The joints that matter, roughly: a bit for every eight places, which starts over after 512. It may take in more
/// joints than were asked for, and never fewer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct Selection(u64);

impl Selection {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u64::MAX);

    #[inline(always)]
    pub fn of(place: usize) -> Self {
        Self(1 << (place / LANES % u64::BITS as usize))
    }

    /// All bits for no places too, as the shift wraps.
    #[inline(always)]
    fn of_first(places: usize) -> Self {
        let bits_past = (u64::BITS as usize * LANES).saturating_sub(places) / LANES;
        Self(u64::MAX.wrapping_shr(bits_past as u32))
    }

    #[inline(always)]
    pub fn has(self, place: usize) -> bool {
        self.and(Self::of(place)) != Self::NONE
    }

    /// With all of each register of `width` lanes that it has a part of.
    #[inline(always)]
    pub fn in_whole_registers(self, width: usize) -> Self {
        const FIRST_HALVES: u64 = u64::MAX / 3;
        if width > LANES { Self(((self.0 | self.0 >> 1) & FIRST_HALVES) * 3) } else { self }
    }

    #[inline(always)]
    pub fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Selection {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// The registers of one plane that a stage works on.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Coverage {
    extent: usize,
    selection: Selection,
}

impl Coverage {
    /// A selection is of joints, so it leaves out no morph weight.
    #[inline(always)]
    pub fn new(property: Property, extent: Extent, selection: Selection) -> Self {
        let selection = if property == Property::MorphWeight { Selection::ALL } else { selection };
        let extent = extent[property] as usize;
        Self { extent, selection: selection.and(Selection::of_first(extent)) }
    }

    #[inline(always)]
    pub fn tile_count(self) -> usize {
        self.extent.div_ceil(TILE)
    }

    /// Those of a plane that has `N` components, up to the extent.
    #[inline(always)]
    pub fn tiles<const N: usize>(self, plane: &[Floats16]) -> &[Tile<N>] {
        plane[..self.tile_count() * N].as_chunks().0
    }

    #[inline(always)]
    pub fn tiles_mut<const N: usize>(self, plane: &mut [Floats16]) -> &mut [Tile<N>] {
        plane[..self.tile_count() * N].as_chunks_mut().0
    }

    /// The lowest two bits say which halves of a tile are selected.
    #[inline(always)]
    fn halves(self, tile: usize) -> u64 {
        self.selection.0.rotate_right((tile * 2) as u32)
    }

    /// Calls `visit`, which must be `#[inline(always)]`, with each register that it has of one of its tiles.
    #[inline(always)]
    pub fn visit_tile<R: Register>(self, tile: usize, mut visit: impl FnMut(usize)) {
        // Written out, so that each call knows its register. The compiler would not unroll so long a body.
        if R::PER_TILE == 2 {
            let halves = self.halves(tile);
            if halves & 1 != 0 {
                visit(0);
            }
            if halves & 2 != 0 {
                visit(1);
            }
        } else {
            for register in (0..R::PER_TILE).filter(|&register| self.has::<R>(tile, register)) {
                visit(register);
            }
        }
    }

    /// Whether it has any value of one register of a tile.
    #[inline(always)]
    pub fn has<R: Register>(self, tile: usize, register: usize) -> bool {
        let first = tile * TILE + register * R::WIDTH;
        first < self.extent && (self.selection.has(first) || R::WIDTH > LANES && self.selection.has(first + LANES))
    }
}

/// A pose, or anything else that has a value for each joint and morph weight.
#[derive(Debug, Default)]
pub(crate) struct Planes {
    values: PerProperty<Vec<Floats16>>,
    /// A multiple of eight. What lies past it is unspecified.
    pub extent: Extent,
}

impl Planes {
    /// Identity transforms and zero weights, in full.
    pub fn identity(joints: usize, morph_weights: usize) -> Self {
        let mut planes =
            Self { extent: Extent::new(joints, morph_weights).in_whole_registers(TILE), ..Self::default() };
        planes.make_room(planes.extent);
        planes.values[Property::Scale].fill(Floats16([1.0; TILE]));
        for [.., w] in planes.tiles_mut::<4>(Property::Rotation) {
            *w = Floats16([1.0; TILE]);
        }
        planes
    }

    /// It never shrinks, so that scratch planes can serve many skeletons.
    pub fn make_room(&mut self, extent: Extent) {
        for property in Property::ALL {
            let needed = (extent[property] as usize).div_ceil(TILE) * property.components();
            let plane = &mut self.values[property];
            plane.resize(needed.max(plane.len()), Floats16::default());
        }
    }

    #[inline(always)]
    pub fn plane(&self, property: Property) -> &[Floats16] {
        &self.values[property]
    }

    #[inline(always)]
    pub fn plane_mut(&mut self, property: Property) -> &mut [Floats16] {
        &mut self.values[property]
    }

    /// `N` must be the property's number of components.
    #[inline(always)]
    pub fn tiles<const N: usize>(&self, property: Property) -> &[Tile<N>] {
        self.values[property].as_chunks().0
    }

    #[inline(always)]
    pub fn tiles_mut<const N: usize>(&mut self, property: Property) -> &mut [Tile<N>] {
        self.values[property].as_chunks_mut().0
    }

    /// Grows the extent to `wanted`, a multiple of eight, with the values of `source`.
    #[inline(always)]
    pub fn cover(&mut self, source: &Self, wanted: Extent) {
        if wanted.exceeds(self.extent) {
            self.grow(source, wanted);
        }
    }

    /// Grows the extent by as much of `changes` as lies within `limit`, for values that are about to be written.
    #[inline(always)]
    pub fn widen(&mut self, changes: &Extent, limit: &Extent, width: usize) {
        let spare_bits = width.max(LANES) as u32 - 1;
        for plane in 0..4 {
            let wanted = (changes.0[plane].min(limit.0[plane]) + spare_bits) & !spare_bits;
            self.extent.0[plane] = self.extent.0[plane].max(wanted);
        }
    }

    /// Covers as much of `changes` as lies within `limit`, in registers of `width`. Most layers change no more than the
    /// pose below them.
    #[inline(always)]
    pub fn cover_changes(&mut self, rest: &Self, changes: Extent, limit: Extent, width: usize) {
        if changes.exceeds(self.extent) {
            self.cover(rest, changes.min(limit).in_whole_registers(width));
        }
    }

    #[inline(never)]
    fn grow(&mut self, source: &Self, wanted: Extent) {
        for property in Property::ALL {
            if self.extent[property] < wanted[property] {
                self.copy(source, property, self.extent[property] as usize..wanted[property] as usize);
                self.extent[property] = wanted[property];
            }
        }
    }

    /// Copies the values at `indices`, whose ends are multiples of eight, and any after those in their last tile.
    #[inline(always)]
    fn copy(&mut self, source: &Self, property: Property, indices: Range<usize>) {
        let components = property.components();
        let [begun, whole, end] = [indices.start / TILE, indices.start.div_ceil(TILE), indices.end.div_ceil(TILE)]
            .map(|tile| tile * components);
        let from = source.plane(property);
        let to = self.plane_mut(property);
        for (to, from) in to[begun..whole].iter_mut().zip(&from[begun..whole]) {
            to.0[LANES..].copy_from_slice(&from.0[LANES..]);
        }
        to[whole..end].copy_from_slice(&from[whole..end]);
    }

    #[inline(always)]
    pub fn value<const N: usize>(&self, property: Property, index: usize) -> [f32; N] {
        f32::read_all(tile_of(self.plane(property), index / TILE).expect("the plane has the value"), index)
    }

    /// As [`value`](Self::value), for any property, with zeros after its components.
    pub fn padded_value(&self, property: Property, index: usize) -> Vec4 {
        let tile = &self.plane(property)[index / TILE * property.components()..][..property.components()];
        Vec4::from_array(std::array::from_fn(|axis| tile.get(axis).map_or(0.0, |stored| stored.0[index % TILE])))
    }

    /// Takes as many of `value` as the property has components.
    #[inline]
    pub fn set_value(&mut self, property: Property, index: usize, value: &[f32]) {
        let components = property.components();
        let tile = &mut self.values[property][index / TILE * components..][..components];
        for (stored, &component) in tile.iter_mut().zip(value) {
            stored.0[index % TILE] = component;
        }
    }

    #[inline]
    pub fn transform(&self, place: usize) -> Transform {
        Transform {
            translation: Vec3::from_array(self.value(Property::Translation, place)),
            rotation: Quat::from_array(self.value(Property::Rotation, place)),
            scale: Vec3::from_array(self.value(Property::Scale, place)),
        }
    }

    #[inline]
    pub fn set_transform(&mut self, place: usize, transform: &Transform) {
        self.set_value(Property::Translation, place, transform.translation.as_ref());
        self.set_value(Property::Rotation, place, transform.rotation.as_ref());
        self.set_value(Property::Scale, place, transform.scale.as_ref());
    }

    /// With padding at the end.
    #[inline]
    pub fn morph_weights(&self) -> &[f32] {
        bytemuck::cast_slice(self.plane(Property::MorphWeight))
    }

    #[inline]
    pub fn morph_weights_mut(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(self.plane_mut(Property::MorphWeight))
    }
}

impl Clone for Planes {
    fn clone(&self) -> Self {
        Self { values: self.values.clone(), extent: self.extent }
    }

    fn clone_from(&mut self, source: &Self) {
        self.values.0.clone_from(&source.values.0);
        self.extent = source.extent;
    }
}
