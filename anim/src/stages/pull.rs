//! The stage that pulls a pose toward values from outside: one bone's, a morph weight, or a ragdoll's whole pose.

use glam::Quat;
use rigwork_scene::Transform;

use super::Staging;
use crate::pose::{Coverage, Extent, Planes, Property, Selection};
use crate::simd::{Register, Stage, quaternion};

impl Staging<'_> {
    /// Takes one property of the joint at `place` this much of the way to that of `target`.
    pub fn pull(&mut self, place: usize, property: Property, target: &Transform, weight: f32) {
        self.cover_value(property, place);
        if property == Property::Rotation {
            let pulled = toward(self.pose.value(property, place), target.rotation.to_array(), weight);
            self.pose.set_value(property, place, &pulled);
        } else {
            let target = if property == Property::Scale { target.scale } else { target.translation };
            let pulled = toward(self.pose.value(property, place), target.to_array(), weight);
            self.pose.set_value(property, place, &pulled);
        }
    }

    /// Adds this much of `offset`: its translation in the parent's space, or its rotation in the joint's own.
    pub fn offset(&mut self, place: usize, property: Property, offset: &Transform, weight: f32) {
        self.cover_value(property, place);
        if property == Property::Rotation {
            let turn = toward(quaternion::identity(), offset.rotation.to_array(), weight);
            self.pose.set_value(property, place, &quaternion::multiply(self.pose.value(property, place), turn));
        } else if property == Property::Translation {
            let moved = f32::mul_add_all(offset.translation.into(), weight, self.pose.value(property, place));
            self.pose.set_value(property, place, &moved);
        }
    }

    /// Turns a joint by a rotation in its parent's space, unless it is too small a joint to be wanted.
    pub fn turn(&mut self, place: usize, by: Quat) {
        if place < self.scope.limit[Property::Rotation] as usize {
            self.cover_value(Property::Rotation, place);
            let turned = quaternion::multiply(by.to_array(), self.pose.value(Property::Rotation, place));
            self.pose.set_value(Property::Rotation, place, &turned);
        }
    }

    pub fn set_morph_weight(&mut self, index: usize, value: f32) {
        self.cover_value(Property::MorphWeight, index);
        self.pose.morph_weights_mut()[index] = value;
    }

    /// Takes every joint this much of the way to `target`, which is in full.
    pub fn pull_all(&mut self, target: &Planes, weight: f32) {
        let extent = self.extent_for(Extent::new(self.skeleton.by_place.len(), 0));
        self.cover(extent);
        self.path.run_stage(PullAll { pose: self.pose, target, weight, extent, selection: self.scope.selection });
    }

    #[inline]
    pub(super) fn cover_value(&mut self, property: Property, index: usize) {
        if index >= self.pose.extent[property] as usize {
            let mut wanted = Extent::NOTHING;
            wanted.include(property, index);
            self.cover(wanted);
        }
    }
}

/// Four components are a rotation, and turn the short way.
#[inline(always)]
fn toward<R: Register, const N: usize>(from: [R; N], mut to: [R; N], weight: f32) -> [R; N] {
    if weight == 1.0 {
        return to;
    }
    match (<[R; 4]>::try_from(&from[..]), <&mut [R; 4]>::try_from(&mut to[..])) {
        (Ok(from), Ok(rotation)) => *rotation = quaternion::slerp(from, *rotation, R::splat(weight)),
        _ => to = R::mul_add_all(R::subtract_all(to, from), R::splat(weight), from),
    }
    to
}

struct PullAll<'a> {
    pose: &'a mut Planes,
    target: &'a Planes,
    weight: f32,
    extent: Extent,
    selection: Selection,
}

impl Stage for PullAll<'_> {
    #[inline(always)]
    fn run<R: Register>(mut self) {
        self.pull_plane::<R, 4>(Property::Rotation);
        self.pull_plane::<R, 3>(Property::Translation);
        self.pull_plane::<R, 3>(Property::Scale);
    }
}

impl PullAll<'_> {
    #[inline(always)]
    fn pull_plane<R: Register, const N: usize>(&mut self, property: Property) {
        let coverage = Coverage::new(property, self.extent, self.selection);
        let tiles = coverage.tiles_mut::<N>(self.pose.plane_mut(property));
        for (index, (tile, target)) in tiles.iter_mut().zip(self.target.tiles::<N>(property)).enumerate() {
            for register in (0..R::PER_TILE).filter(|&register| coverage.has::<R>(index, register)) {
                R::write_all(
                    toward(R::read_all(tile, register), R::read_all(target, register), self.weight),
                    tile,
                    register,
                );
            }
        }
    }
}
