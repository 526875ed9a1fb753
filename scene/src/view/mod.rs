//! A camera on a scene: what it sees, and in how much detail.

mod casters;
mod cull;
mod frustum;
mod lens;
mod lod;
mod memory;
mod visibility;

pub use casters::{CasterBounds, Casters};
pub use cull::Subset;
pub use frustum::Frustum;
use glam::{Mat3, Mat4, Quat, Vec2, Vec3, Vec4};
pub(crate) use lens::Lens;

pub use lod::LodSettings;

pub use visibility::{Visibility, Visible};

use self::memory::Memory;
use crate::{Aabb, Mat3x4, Projection, Transform};

/// Which end of the depth range, 0 to 1, is near.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
pub enum DepthDirection {
    /// Near is 1, which spreads the precision of a float depth buffer evenly.
    #[default]
    Reversed,
    /// Near is 0.
    Forward,
}

/// A camera and its level-of-detail settings. It remembers each instance's level from frame to frame, so keep one
/// view for each camera and scene.
#[derive(Debug, Clone)]
pub struct View {
    /// Where the camera is, in the world.
    pub eye: Vec3,
    /// How it is turned. Unturned, it looks down -Z with +Y up.
    pub rotation: Quat,
    /// Its lens.
    pub projection: Projection,
    /// How levels of detail are picked.
    pub lod: LodSettings,
    /// A bit for each of the [layers](crate::ModelInstance::set_layers) that it shows; by default, all.
    pub layers: u32,
    pub(crate) memory: Memory,
}

impl Default for View {
    fn default() -> Self {
        Self {
            eye: Vec3::ZERO,
            rotation: Quat::IDENTITY,
            projection: Projection::default(),
            lod: LodSettings::default(),
            layers: u32::MAX,
            memory: Memory::default(),
        }
    }
}

impl View {
    /// A camera at `eye` that looks at `target`.
    pub fn looking_at(eye: Vec3, target: Vec3) -> Self {
        let mut view = Self::default();
        view.look_at(eye, target);
        view
    }

    /// Moves the camera to `eye` and turns it toward `target`, with +Y up. Looking straight down, -Z is up.
    pub fn look_at(&mut self, eye: Vec3, target: Vec3) {
        let back = (eye - target).normalize_or(Vec3::Z);
        let right = Vec3::Y.cross(back).normalize_or(Vec3::X);
        let up = back.cross(right);
        self.eye = eye;
        self.rotation = Quat::from_mat3(&Mat3::from_cols(right, up, back)).normalize();
    }

    /// Puts the camera where `to_world` puts a camera node, ignoring scale.
    pub fn set_placement(&mut self, to_world: &Mat3x4) {
        let Transform { translation, rotation, .. } = Transform::from_matrix_lossy(to_world);
        self.eye = translation;
        self.rotation = rotation;
    }

    /// Takes a camera's projection for a picture whose width over height is `aspect`. Where the picture is narrower
    /// than the camera's author meant, the view is made taller, so that nothing is cropped or stretched.
    pub fn fit_projection(&mut self, projection: Projection, aspect: f32) {
        self.projection = projection;
        match &mut self.projection {
            Projection::Perspective { fov_y, aspect: Some(meant), .. } if *meant > aspect => {
                *fov_y = 2.0 * ((*fov_y * 0.5).tan() * *meant / aspect).atan();
                *meant = aspect;
            }
            Projection::Perspective { .. } => {}
            Projection::Orthographic { half_width, half_height, .. } => {
                *half_height = half_height.abs().max(half_width.abs() / aspect).copysign(*half_height);
            }
        }
    }

    /// The unit vector along which it looks.
    #[inline]
    pub fn forward(&self) -> Vec3 {
        self.rotation * Vec3::NEG_Z
    }

    /// Moves the camera, without turning it, so that `bounds` fills a picture whose width over height is `aspect`.
    /// Returns the point that it then looks at. Near and far are [fitted](Self::fit_depth) too.
    pub fn frame(&mut self, bounds: &Aabb, aspect: f32) -> Vec3 {
        /// Leaves a little room at the picture's edges.
        const MARGIN: f32 = 1.08;
        /// Of the box's radius: the least half height shown, so that a line seen end on still gives a projection.
        const LEAST_HALF_HEIGHT: f32 = 1e-3;

        // A box with no size is framed as a cube of one metre.
        let center = bounds.center();
        let has_size = bounds.sphere().radius.is_normal();
        let bounds = if has_size { *bounds } else { Aabb { min: center - 0.5, max: center + 0.5 } };

        // Turn the corners into the camera's axes, where each needs the picture to be so high.
        let corners = bounds.corners().map(|corner| self.rotation.inverse() * (corner - center));
        let half_height_for = |corner: &Vec3| (corner.x.abs() / aspect).max(corner.y.abs()) * MARGIN;

        // Step back until every corner shows, and at least until the eye is outside the bounding sphere.
        let clearance = bounds.sphere().radius * MARGIN;
        let distance = match &mut self.projection {
            Projection::Perspective { fov_y, .. } => {
                let slope = (*fov_y * 0.5).tan();
                corners.iter().map(|corner| corner.z + half_height_for(corner) / slope).fold(clearance, f32::max)
            }
            Projection::Orthographic { half_width, half_height, .. } => {
                *half_height = corners.iter().map(half_height_for).fold(clearance * LEAST_HALF_HEIGHT, f32::max);
                *half_width = *half_height * aspect;
                clearance * 2.0
            }
        };
        self.eye = center - self.forward() * distance;
        self.fit_depth(&bounds);
        center
    }

    /// Sets near and far so that nothing in `bounds` is clipped, at any scale. A perspective gets no far limit.
    pub fn fit_depth(&mut self, bounds: &Aabb) {
        /// Keeps near above zero for a point that lies at the eye.
        const LEAST_REACH: f32 = 1e-12;
        /// Near lies this share of the way to the nearest point, which leaves room for a pose to leave `bounds`.
        const NEAR_SHARE: f32 = 0.25;
        /// With the eye inside the bounds, near is this share of the distance to their far side.
        const NEAR_SHARE_FROM_INSIDE: f32 = 1e-5;

        let sphere = bounds.sphere();
        let depth = (sphere.center - self.eye).dot(self.forward());
        let reach = (depth.abs() + sphere.radius).max(LEAST_REACH);
        match &mut self.projection {
            Projection::Perspective { near, far, .. } => {
                *near = ((depth - sphere.radius) * NEAR_SHARE).max(reach * NEAR_SHARE_FROM_INSIDE);
                *far = None;
            }
            Projection::Orthographic { near, far, .. } => {
                *near = 0.0;
                *far = reach * 2.0;
            }
        }
    }

    /// From the world to the camera's space.
    pub fn view_matrix(&self) -> Mat4 {
        Mat4::from_quat(self.rotation.inverse()) * Mat4::from_translation(-self.eye)
    }

    /// From the camera's space to clip space, with +Y up and depth from 0 to 1, for a picture whose width over
    /// height is `aspect`.
    pub fn projection_matrix(&self, aspect: f32, direction: DepthDirection) -> Mat4 {
        let reversed = direction == DepthDirection::Reversed;
        let (z_axis, w_axis) = match self.projection {
            Projection::Perspective { near, far, .. } => {
                // Reversed depth is `offset / distance - near_share`: one at near, and zero at far. Forward depth is
                // one less that.
                let near_share = far.map_or(0.0, |far| near / (far - near));
                let offset = near * (1.0 + near_share);
                let (scale, offset) = if reversed { (near_share, offset) } else { (-1.0 - near_share, -offset) };
                (Vec4::new(0.0, 0.0, scale, -1.0), Vec4::Z * offset)
            }
            Projection::Orthographic { near, far, .. } => {
                let (scale, offset) = if reversed { (1.0, far) } else { (-1.0, -near) };
                (Vec4::Z * scale / (far - near), Vec4::new(0.0, 0.0, offset / (far - near), 1.0))
            }
        };
        let zoom = self.half_height().recip();
        Mat4::from_cols(Vec4::X * zoom / aspect, Vec4::Y * zoom, z_axis, w_axis)
    }

    /// The origin and unit direction of the ray through a point of the picture, given from (0, 0) at the top left to
    /// (1, 1) at the bottom right.
    pub fn ray_through(&self, point: Vec2, aspect: f32) -> (Vec3, Vec3) {
        // From the middle of the picture to the point, one metre from the eye.
        let across = Vec2::new((point.x * 2.0 - 1.0) * aspect, 1.0 - point.y * 2.0) * self.half_height();
        let across = self.rotation * across.extend(0.0);
        if self.is_perspective() {
            (self.eye, (across + self.forward()).normalize())
        } else {
            (self.eye + across, self.forward())
        }
    }

    fn is_perspective(&self) -> bool {
        matches!(self.projection, Projection::Perspective { .. })
    }

    /// Half the height shown, one metre from the eye.
    fn half_height(&self) -> f32 {
        match self.projection {
            Projection::Perspective { fov_y, .. } => (fov_y * 0.5).tan(),
            Projection::Orthographic { half_height, .. } => half_height,
        }
    }
}
