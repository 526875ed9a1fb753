//! Boxes and spheres.

use glam::{Vec3, Vec3A};

use crate::Mat3x4;

/// An axis-aligned box.
#[derive(Debug, Clone, Copy, PartialEq)]
#[repr(C)]
pub struct Aabb {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
}

impl Aabb {
    /// Holds nothing; its union with any box is that box.
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// The smallest box around `points`.
    pub fn from_points(points: impl IntoIterator<Item = Vec3>) -> Self {
        let mut min = Vec3A::INFINITY;
        let mut max = Vec3A::NEG_INFINITY;
        for point in points.into_iter().map(Vec3A::from) {
            min = min.min(point);
            max = max.max(point);
        }
        Self { min: min.into(), max: max.into() }
    }

    /// Whether it holds no point.
    #[inline]
    pub fn is_empty(&self) -> bool {
        !self.min.cmple(self.max).all()
    }

    /// Grown to hold `point`.
    #[inline]
    #[must_use]
    pub fn including(self, point: Vec3) -> Self {
        self.union(Self { min: point, max: point })
    }

    /// The smallest box around both.
    #[inline]
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The middle, or the origin when empty.
    #[inline]
    pub fn center(&self) -> Vec3 {
        if self.is_empty() { Vec3::ZERO } else { self.min * 0.5 + self.max * 0.5 }
    }

    /// The extent along each axis, or zero when empty.
    #[inline]
    pub fn size(&self) -> Vec3 {
        if self.is_empty() { Vec3::ZERO } else { self.max - self.min }
    }

    /// The eight corners.
    pub fn corners(&self) -> [Vec3; 8] {
        std::array::from_fn(|bits| {
            // Each bit of the index picks the high end of one axis.
            Vec3::select(glam::BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0), self.max, self.min)
        })
    }

    /// The smallest box around this one after `matrix`.
    #[inline]
    #[must_use]
    pub fn transformed(&self, matrix: &Mat3x4) -> Self {
        if self.is_empty() {
            return Self::EMPTY;
        }

        // Each new half extent is the sum of the old ones' absolute shares in it: Arvo, "Transforming Axis-Aligned
        // Bounding Boxes", Graphics Gems, 1990.
        let center = matrix.transform_point(self.center());
        let reach = matrix.linear().abs() * (self.size() * 0.5);
        Self { min: center - reach, max: center + reach }
    }

    /// The sphere through the corners; a point at the origin when empty.
    #[inline]
    pub fn sphere(&self) -> Sphere {
        Sphere { center: self.center(), radius: self.size().length() * 0.5 }
    }
}

impl Default for Aabb {
    fn default() -> Self {
        Self::EMPTY
    }
}

/// A solid sphere.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[repr(C)]
pub struct Sphere {
    /// The middle.
    pub center: Vec3,
    /// In metres.
    pub radius: f32,
}

impl Sphere {
    /// A sphere around this one after `matrix`.
    #[inline]
    #[must_use]
    pub fn transformed(&self, matrix: &Mat3x4) -> Self {
        Self { center: matrix.transform_point(self.center), radius: self.radius * matrix.max_stretch() }
    }

    /// The smallest box around it.
    #[inline]
    pub fn aabb(&self) -> Aabb {
        Aabb { min: self.center - self.radius, max: self.center + self.radius }
    }
}
