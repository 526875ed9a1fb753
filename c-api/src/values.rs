//! Plain values, as C has them.

use std::ffi::c_char;

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3};
use rigwork_scene::{Aabb, Mat3x4, Transform};

use crate::failure::{Failure, Result};

/// In place of an index: none.
pub const RIGWORK_NONE: u32 = 0xFFFF_FFFF;

/// UTF-8 that belongs to the object which gave it. It does not end in a zero: print it with "%.*s".
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct RigworkString {
    pub data: *const c_char,
    pub length: usize,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct RigworkVec3 {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

/// A rotation. It is normalised when given.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct RigworkQuat {
    pub x: f32,
    pub y: f32,
    pub z: f32,
    pub w: f32,
}

/// Scales, then rotates, then translates.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct RigworkTransform {
    pub translation: RigworkVec3,
    pub rotation: RigworkQuat,
    pub scale: RigworkVec3,
}

/// The top three rows of an affine matrix that multiplies column vectors. The translation is the last column.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct RigworkMatrix {
    pub rows: [[f32; 4]; 3],
}

/// An axis-aligned box. An empty one has its minimum above its maximum.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct RigworkBounds {
    pub min: RigworkVec3,
    pub max: RigworkVec3,
}

impl From<&str> for RigworkString {
    fn from(text: &str) -> Self {
        // An empty Rust string points at no memory, which C may not even print nothing from.
        Self { data: if text.is_empty() { c"".as_ptr() } else { text.as_ptr().cast() }, length: text.len() }
    }
}

impl From<Vec3> for RigworkVec3 {
    fn from(vector: Vec3) -> Self {
        bytemuck::cast(vector)
    }
}

impl From<Mat3x4> for RigworkMatrix {
    fn from(matrix: Mat3x4) -> Self {
        bytemuck::cast(matrix)
    }
}

impl From<Aabb> for RigworkBounds {
    fn from(bounds: Aabb) -> Self {
        Self { min: bounds.min.into(), max: bounds.max.into() }
    }
}

impl From<Transform> for RigworkTransform {
    fn from(Transform { translation, rotation, scale }: Transform) -> Self {
        Self { translation: translation.into(), rotation: bytemuck::cast(rotation.to_array()), scale: scale.into() }
    }
}

impl RigworkVec3 {
    pub(crate) fn checked(self, name: &str) -> Result<Vec3> {
        finite(&[self], name).map(|()| bytemuck::cast(self))
    }
}

impl RigworkQuat {
    pub(crate) fn checked(self, name: &str) -> Result<Quat> {
        let unit = glam::Vec4::new(self.x, self.y, self.z, self.w).try_normalize();
        unit.map(Quat::from_vec4).ok_or_else(|| Failure::invalid(format_args!("`{name}` is zero or not finite")))
    }
}

impl RigworkTransform {
    pub(crate) fn checked(self) -> Result<Transform> {
        let translation = self.translation.checked("translation")?;
        Ok(Transform { translation, rotation: self.rotation.checked("rotation")?, scale: self.scale.checked("scale")? })
    }
}

/// `values` must consist of floats.
pub(crate) fn finite<T: Pod>(values: &[T], name: &str) -> Result {
    let is_finite = bytemuck::cast_slice::<T, f32>(values).iter().all(|number| number.is_finite());
    if is_finite { Ok(()) } else { Err(Failure::invalid(format_args!("`{name}` has a number that is not finite"))) }
}

/// The start of an array that C reads in place; null if it is empty.
pub(crate) fn start_of<T, Element>(array: &[T]) -> *const Element {
    if array.is_empty() { std::ptr::null() } else { array.as_ptr().cast() }
}

/// What one of the header's constants means.
pub(crate) fn meaning<T: Copy>(table: &[(u32, T)], constant: u32, name: &str) -> Result<T> {
    let found = table.iter().find(|(known, _)| *known == constant).map(|&(_, meaning)| meaning);
    found.ok_or_else(|| Failure::invalid(format_args!("`{name}` cannot be {constant}")))
}

/// The header's constant for `meaning`.
pub(crate) fn constant<T: PartialEq>(table: &[(u32, T)], meaning: &T) -> u32 {
    table.iter().find(|(_, known)| known == meaning).map_or(RIGWORK_NONE, |&(constant, _)| constant)
}

/// One entry of a model's table.
pub(crate) fn entry<'a, T>(table: &'a [T], index: u32, what: &str) -> Result<&'a T> {
    table
        .get(index as usize)
        .ok_or_else(|| Failure::not_found(format_args!("{what} {index}; there are {}", table.len())))
}

/// `None` for [`RIGWORK_NONE`].
pub(crate) fn optional_index(index: u32) -> Option<usize> {
    (index != RIGWORK_NONE).then_some(index as usize)
}

pub(crate) fn index_or_none(index: Option<usize>) -> u32 {
    index.map_or(RIGWORK_NONE, |index| index as u32)
}

/// Zero, which an option has when it is not set, gives `default`.
pub(crate) fn or_default<T: Zeroable + PartialEq>(value: T, default: T) -> T {
    if value == T::zeroed() { default } else { value }
}
