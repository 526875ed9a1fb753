//! Fits the sun's shadow map to the casters whose shadows can be seen.

use glam::{Mat3, Mat4, Vec2, Vec3, Vec3Swizzles, vec2};
use rigwork_scene::{Aabb, DepthDirection, Frustum, Sphere, View};

use crate::settings::Shadows;

/// How far above a surface its shadow is looked up; about the filter's radius.
pub(super) const NORMAL_OFFSET_TEXELS: f32 = 2.4;

/// The map's border fades out, so what must be shadowed is kept inside this share of it.
const USABLE: f32 = 0.94;

/// *Light space* is centred on the eye and has +Z toward the sun.
pub(crate) struct ShadowFit {
    pub(crate) size: u32,
    frustum: Frustum,
    eye: Vec3,
    forward: Vec3,
    travel: Vec3,
    distance: f32,
    to_light: Mat3,
    /// The start, relative to the eye, and the step per metre of depth of each edge of the view.
    edges: [(Vec3, Vec3); 4],
    /// In light space.
    casters: Aabb,
    /// How deep into the view the casters' shadows are taken to reach.
    reach: f32,
}

impl ShadowFit {
    pub(super) fn new(view: &View, aspect: f32, travel: Vec3, shadows: Shadows) -> Self {
        let right = Vec3::Y.cross(-travel).normalize_or(Vec3::X);
        let edges = [vec2(0.0, 0.0), vec2(1.0, 0.0), vec2(0.0, 1.0), vec2(1.0, 1.0)].map(|corner| {
            let (start, direction) = view.ray_through(corner, aspect);
            (start - view.eye, direction / direction.dot(view.forward()))
        });
        Self {
            size: shadows.size,
            frustum: Frustum::new(&(view.projection_matrix(aspect, DepthDirection::Reversed) * view.view_matrix())),
            eye: view.eye,
            forward: view.forward(),
            travel,
            distance: shadows.distance,
            to_light: Mat3::from_cols(right, right.cross(travel), -travel).transpose(),
            edges,
            casters: Aabb::EMPTY,
            reach: 0.0,
        }
    }

    /// Whether this caster's shadow may be seen. If so, the map will cover it.
    #[inline]
    pub(crate) fn admit(&mut self, bounds: &Sphere, in_view: bool) -> bool {
        let offset = bounds.center - self.eye;
        let depth = offset.dot(self.forward);
        if depth - bounds.radius > self.distance || !(in_view || self.frustum.may_see_swept(bounds, self.travel)) {
            return false;
        }
        self.casters = self.casters.union(Sphere { center: self.to_light * offset, radius: bounds.radius }.aabb());
        self.reach = self.reach.max(depth.abs() + 3.0 * bounds.radius);
        true
    }

    /// From positions relative to the eye to the map's clip space, in reversed Z; and a texel's width in metres.
    pub(super) fn projection(&self) -> (Mat4, f32) {
        let casters = if self.casters.is_empty() { Aabb { min: Vec3::NEG_ONE, max: Vec3::ONE } } else { self.casters };
        let reach = self.reach.min(self.distance);
        let ends = self.edges.into_iter().flat_map(|(start, step)| [start, start + step * reach]);
        let seen = Aabb::from_points(ends.map(|point| self.to_light * point));
        let (low, high) = (casters.min.max(seen.min).xy(), casters.max.min(seen.max).xy());
        let depth = casters.size().z.max(f32::MIN_POSITIVE);

        // With the width in steps and the centre on a grid fixed to the world, edges keep still as the camera moves.
        let needed = ((high - low).max_element() / USABLE).max(depth * 1e-4);
        let width = ((needed.log2() * 4.0).ceil() / 4.0).exp2();
        let texel = width / self.size as f32;
        let eye = (self.to_light * self.eye).xy();
        let centre = ((low.midpoint(high) + eye) / texel).round() * texel - eye;

        // Vulkan's +Y is down; a margin keeps the farthest caster apart from the cleared depth.
        let scale = (Vec2::new(2.0, -2.0) / width).extend(0.98 / depth);
        let origin = centre.extend(casters.min.z - depth * 0.01);
        (Mat4::from_scale(scale) * Mat4::from_translation(-origin) * Mat4::from_mat3(self.to_light), texel)
    }
}
