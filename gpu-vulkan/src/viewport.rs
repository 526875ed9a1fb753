//! One of a frame's views.

use ash::vk;
use glam::{DMat4, Mat4, Quat, Vec2, Vec3};
use rigwork_scene::internal::Subset;
use rigwork_scene::{DepthDirection, Frustum, Projection, View};

/// A view, and the part of the target that shows it. A frame of several culls for each, and poses once for all.
///
/// Keep them in the same order from frame to frame: motion vectors compare each with the one that had its place.
#[derive(Debug)]
pub struct Viewport<'a> {
    pub(crate) view: &'a mut View,
    pub(crate) area: vk::Rect2D,
    pub(crate) aspect: f32,
    casters: Option<Frustum>,
    makes_picture: bool,
}

impl<'a> Viewport<'a> {
    /// How many a frame can have.
    pub const MAX_PER_FRAME: usize = 16;

    /// A picture through `view` that fills `area`, in pixels.
    pub fn new(view: &'a mut View, area: vk::Rect2D) -> Self {
        Self { view, area, aspect: aspect_of(area), casters: None, makes_picture: true }
    }

    /// The shadow casters that a light sees through `view`, for an engine's [`Pass::casters`](crate::Pass::casters): a
    /// cascade, say. Their levels of detail go by their size in this view.
    pub fn casters(view: &'a mut View, area: vk::Rect2D) -> Self {
        Self { makes_picture: false, ..Self::new(view, area) }
    }

    /// A picture of unknown size, which also keeps the shadow casters inside a volume.
    pub(crate) fn with_aspect(view: &'a mut View, aspect: f32, casters: Option<Frustum>) -> Self {
        Self { aspect, casters, ..Self::new(view, vk::Rect2D::default()) }
    }

    /// Cuts it down to what lies in a picture of this size.
    pub(crate) fn clipped(&mut self, size: [u32; 2]) -> Viewport<'_> {
        let clip = |start: i32, length: u32, side: u32| {
            let [start, end] = [0, length].map(|along| (i64::from(start) + i64::from(along)).clamp(0, side.into()));
            (start as i32, (end - start) as u32)
        };
        let (x, width) = clip(self.area.offset.x, self.area.extent.width, size[0]);
        let (y, height) = clip(self.area.offset.y, self.area.extent.height, size[1]);
        let area = crate::gpu::area([width, height]).offset(vk::Offset2D { x, y });
        Viewport { makes_picture: self.makes_picture, ..Viewport::new(self.view, area) }
    }

    pub(crate) fn split(&mut self) -> (&mut View, Subset<'_>) {
        (self.view, if self.makes_picture { Subset::Picture(self.casters.as_ref()) } else { Subset::Casters })
    }
}

fn aspect_of(area: vk::Rect2D) -> f32 {
    area.extent.width.max(1) as f32 / area.extent.height.max(1) as f32
}

/// What a frame keeps of a viewport once it has been culled.
#[derive(Clone, Copy)]
pub(crate) struct Camera {
    pub(crate) eye: Vec3,
    pub(crate) rotation: Quat,
    pub(crate) is_orthographic: bool,
    /// Half the width and height that it shows, one metre from the eye.
    pub(crate) half_extent: Vec2,
    pub(crate) area: vk::Rect2D,
    pub(crate) aspect: f32,
    pub(crate) makes_picture: bool,
    pub(crate) layers: u32,
    pub(crate) lod: rigwork_scene::LodSettings,
    /// In reversed and in forward Z.
    to_clip: [Mat4; 2],
}

impl Camera {
    pub(crate) fn new(viewport: &Viewport) -> Self {
        let Viewport { ref view, area, aspect, makes_picture, .. } = *viewport;
        let projection = view.projection_matrix(aspect, DepthDirection::Reversed);
        Self {
            eye: view.eye,
            rotation: view.rotation,
            is_orthographic: matches!(view.projection, Projection::Orthographic { .. }),
            half_extent: Vec2::new(projection.x_axis.x, projection.y_axis.y).recip(),
            area,
            aspect,
            makes_picture,
            layers: view.layers,
            lod: view.lod,
            to_clip: [DepthDirection::Reversed, DepthDirection::Forward].map(|depth| to_clip(view, aspect, depth)),
        }
    }

    /// From positions relative to the eye to Vulkan's clip space.
    pub(crate) fn projection(&self, depth: DepthDirection) -> Mat4 {
        self.to_clip[usize::from(depth == DepthDirection::Forward)]
    }

    pub(crate) fn forward(&self) -> Vec3 {
        self.rotation * Vec3::NEG_Z
    }

    /// Makes a matrix that takes positions relative to `origin` take those relative to the eye.
    pub(crate) fn rebase(&self, matrix: Mat4, origin: Vec3) -> Mat4 {
        (matrix.as_dmat4() * DMat4::from_translation(self.eye.as_dvec3() - origin.as_dvec3())).as_mat4()
    }

    pub(crate) fn has_area(&self) -> bool {
        self.area.extent.width > 0 && self.area.extent.height > 0
    }
}

/// From positions relative to a view's eye to Vulkan's clip space, whose +Y is down.
pub(crate) fn to_clip(view: &View, aspect: f32, depth: DepthDirection) -> Mat4 {
    Mat4::from_scale(Vec3::new(1.0, -1.0, 1.0))
        * view.projection_matrix(aspect, depth)
        * Mat4::from_quat(view.rotation.inverse())
}
