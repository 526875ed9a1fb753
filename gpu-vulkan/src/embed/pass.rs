//! An engine's description of one of its passes.

use ash::vk;
use glam::{Mat4, Vec3};
use rigwork_scene::DepthDirection;

use crate::draw::{Drawer, PassPlan, Phase};
use crate::error::{Error, Result};
use crate::gpu::Attachments;
use crate::pipelines::Purpose;
use crate::settings::Tonemap;
use crate::variant::{Variant, When};

/// What to draw in one of the engine's passes, and into what.
///
/// Depth passes as nearer or equal, so a colour pass can follow a depth pass without changing anything.
#[derive(Clone, Copy, Debug)]
pub struct Pass {
    purpose: Purpose,
    phases: &'static [Phase],
    attachments: Attachments,
    pub(super) area: vk::Rect2D,
    view: usize,
    depth: DepthDirection,
    view_projection: Option<Mat4>,
}

impl Pass {
    /// Everything in view: opaque and masked parts, transmissive ones, and then blended ones from back to front.
    pub fn color(attachments: Attachments, area: vk::Rect2D) -> Self {
        Self {
            purpose: Purpose::Color,
            phases: Phase::ALL,
            attachments,
            area,
            view: 0,
            depth: DepthDirection::Reversed,
            view_projection: None,
        }
    }

    /// Only the opaque and masked parts, and the depth of blended ones where their alpha is 1. The engine can then draw
    /// its sky, and copy the picture for [`set_scene_color`](crate::EmbeddedRenderer::set_scene_color).
    pub fn opaque(attachments: Attachments, area: vk::Rect2D) -> Self {
        Self { phases: Phase::BEFORE_COPY, ..Self::color(attachments, area) }
    }

    /// The rest: transmissive parts, which write depth, and blended ones.
    pub fn blended(attachments: Attachments, area: vk::Rect2D) -> Self {
        Self { phases: Phase::AFTER_COPY, ..Self::color(attachments, area) }
    }

    /// The depth of the opaque and masked parts in view. A colour attachment is left as it is.
    pub fn depth(attachments: Attachments, area: vk::Rect2D) -> Self {
        Self { purpose: Purpose::Depth, ..Self::opaque(attachments, area) }
    }

    /// The depth of the shadow casters, from both sides and with a slope-scaled bias, as a light sees them through
    /// `view_projection`. Give the light a [`Viewport::casters`](crate::Viewport::casters), or begin the frame with
    /// [`begin_with_casters`](crate::EmbeddedRenderer::begin_with_casters).
    pub fn casters(attachments: Attachments, area: vk::Rect2D, view_projection: Mat4) -> Self {
        Self { purpose: Purpose::Shadow, ..Self::color(attachments, area).with_view_projection(view_projection) }
    }

    /// With this direction of depth; reversed by default.
    #[must_use]
    pub fn with_depth_direction(self, depth: DepthDirection) -> Self {
        Self { depth, ..self }
    }

    /// With the engine's own matrix from the world to Vulkan's clip space (+Y down), such as a jittered one, in place
    /// of the view's. Its depth must run in the pass's direction. Culling and sorting still follow the view.
    #[must_use]
    pub fn with_view_projection(self, view_projection: Mat4) -> Self {
        Self { view_projection: Some(view_projection), ..self }
    }

    /// For the [`Viewport`](crate::Viewport) with this index, in a frame of several; the first by default.
    #[must_use]
    pub fn with_viewport(self, index: usize) -> Self {
        Self { view: index, ..self }
    }

    /// What its pipelines depend on, but for the frame's light.
    pub(super) fn plain_plan(&self, drawer: &Drawer) -> Result<PassPlan> {
        let attachments = self.attachments;
        let settings = &drawer.settings;
        let invalid = |reason: &str| Err(Error::Invalid(reason.to_owned()));
        if self.purpose == Purpose::Color && !attachments.has_color() {
            return invalid("a colour pass needs a colour attachment");
        }
        if attachments.has_motion() && !settings.motion {
            return invalid("an attachment for motion vectors needs Settings::motion");
        }
        if attachments.has_ids() && !settings.ids {
            return invalid("an attachment for ids needs Settings::ids");
        }
        if (attachments.has_motion() || attachments.has_ids()) && !drawer.resources.gpu.features.independent_blend {
            return Err(Error::Unsupported("motion vectors and ids need the feature independentBlend".to_owned()));
        }
        let plan = drawer.plain_pass(self.purpose, attachments, self.depth);
        let variant = plan.variant | Variant::TONEMAP.when(settings.tonemap == Tonemap::Neutral);
        Ok(PassPlan { phases: self.phases, variant, ..plan })
    }

    pub(super) fn plan(&self, drawer: &Drawer) -> Result<PassPlan> {
        let Some(camera) = drawer.cameras.get(self.view) else {
            let view = self.view;
            let count = drawer.cameras.len();
            return Err(Error::Invalid(format!("a pass is for view {view}, and the frame has {count}")));
        };
        let plan = drawer.in_view(self.plain_plan(drawer)?, self.view);
        let own = self.view_projection.map(|own| camera.rebase(own, Vec3::ZERO));
        Ok(PassPlan { view_projection: own.unwrap_or(plan.view_projection), ..plan })
    }
}
