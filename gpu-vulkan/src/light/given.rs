//! Shadow maps that an engine has drawn.

use ash::vk;
use glam::Mat4;
use rigwork_scene::{DepthDirection, LampId};

/// An engine's own shadows, as tiles of one depth image. See
/// [`EmbeddedRenderer::set_shadow_map`](crate::EmbeddedRenderer::set_shadow_map).
#[derive(Clone, Debug)]
pub struct ShadowMap {
    pub(crate) view: vk::ImageView,
    pub(super) size: [u32; 2],
    pub(super) depth: DepthDirection,
    pub(crate) tiles: ShadowTiles,
}

impl ShadowMap {
    /// A view of a depth image of this size.
    pub fn new(view: vk::ImageView, size: vk::Extent2D, depth: DepthDirection, tiles: ShadowTiles) -> Self {
        Self { view, size: [size.width, size.height], depth, tiles }
    }
}

/// Which parts of a [`ShadowMap`] hold which shadows. The default has none.
#[derive(Clone, Debug, Default)]
pub struct ShadowTiles {
    /// Each with the lamp that it is for, or `None` for the sun.
    pub(super) list: Vec<(Option<LampId>, Mat4, vk::Rect2D)>,
}

impl ShadowTiles {
    /// Removes the tiles, to describe those of another frame.
    pub fn clear(&mut self) {
        self.list.clear();
    }

    /// Adds one of the sun's cascades, which was drawn into `area` through this matrix from the world to Vulkan's clip
    /// space. Add the sharpest first; the first four count.
    pub fn add_cascade(&mut self, view_projection: Mat4, area: vk::Rect2D) {
        self.list.push((None, view_projection, area));
    }

    /// Adds a lamp's shadow in the same way. The first sixteen count.
    pub fn add_lamp(&mut self, lamp: LampId, view_projection: Mat4, area: vk::Rect2D) {
        self.list.push((Some(lamp), view_projection, area));
    }
}
