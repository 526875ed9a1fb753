//! Cameras.

use crate::Extras;

/// A camera that a node can carry. It looks down the node's -Z, with +Y up.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct Camera {
    /// Need not be unique.
    pub name: String,
    /// Its lens.
    pub projection: Projection,
    /// Application data.
    pub extras: Extras,
}

/// How a camera maps space to the picture. Distances are in metres.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Projection {
    /// Distant things look smaller.
    Perspective {
        /// The vertical field of view, in radians.
        fov_y: f32,
        /// The width over the height that the author meant. A view always takes its picture's own.
        aspect: Option<f32>,
        /// The nearest distance drawn; above zero.
        near: f32,
        /// The farthest distance drawn; `None` for no limit.
        far: Option<f32>,
    },
    /// Size does not change with distance.
    Orthographic {
        /// Half the width that the author meant. A view always takes its picture's own shape.
        half_width: f32,
        /// Half the height shown.
        half_height: f32,
        /// The nearest distance drawn.
        near: f32,
        /// The farthest distance drawn.
        far: f32,
    },
}

impl Projection {
    /// A perspective with `fov_y` in radians, from 1 cm to infinity.
    pub const fn perspective(fov_y: f32) -> Self {
        Self::Perspective { fov_y, aspect: None, near: 0.01, far: None }
    }
}

impl Default for Projection {
    fn default() -> Self {
        Self::perspective(40f32.to_radians())
    }
}
