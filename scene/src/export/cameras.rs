//! Cameras and punctual lights.

use std::f32::consts::{FRAC_PI_2, PI};

use rigwork_json::ObjectWriter;

use super::Document;
use super::extras::Additions;
use super::table::{object, unless};
use crate::{Camera, CameraId, Light, LightId, LightKind, Projection};

// These stay clear of zero and of the largest float, so that a far plane can always lie beyond a near one.
const POSITIVE: [f32; 2] = [1e-9, 1e37];
const NOT_NEGATIVE: [f32; 2] = [0.0, 1e37];

/// Far is at least this many times near, a gap that no reader's rounding closes.
const LEAST_FAR_OVER_NEAR: f32 = 1.001;
/// The inner angle must be less than the outer, so that cannot be zero.
const LEAST_OUTER_ANGLE: f32 = 1e-6;

impl Document<'_> {
    pub fn add_cameras_and_lights(&mut self) {
        let assets = self.model.assets();
        for (id, camera) in (0..).map(CameraId::new).zip(assets.cameras()) {
            let entry = object(|entry| {
                entry.optional("name", unless(camera.name.as_str(), ""));
                self.write_projection(entry, id, camera);
                self.write_extras(entry, &camera.extras, id, Additions::default());
            });
            self.tables.cameras.push(entry);
        }
        for (id, light) in (0..).map(LightId::new).zip(assets.lights()) {
            let entry = object(|entry| self.write_light(entry, id, light));
            self.tables.lights.push(entry);
        }
    }

    fn write_projection(&mut self, entry: &mut ObjectWriter<'_>, id: CameraId, camera: &Camera) {
        let beyond = |near: f32| [(near * LEAST_FAR_OVER_NEAR).max(POSITIVE[0]), f32::MAX];
        match camera.projection {
            Projection::Perspective { fov_y, aspect, near, far } => {
                entry.member("type", "perspective").object("perspective", |lens| {
                    let near = self.clamp(id, "near distance", near, POSITIVE);
                    lens.member("yfov", self.clamp(id, "field of view", fov_y, [POSITIVE[0], PI.next_down()]))
                        .member("znear", near);
                    lens.optional(
                        "zfar",
                        far.filter(|far| far.is_finite()).map(|far| self.clamp(id, "far distance", far, beyond(near))),
                    );
                    lens.optional("aspectRatio", aspect.filter(|aspect| aspect.is_finite() && *aspect > 0.0));
                    self.write_label(lens, camera.extras.inner("perspective"), id);
                })
            }
            Projection::Orthographic { half_width, half_height, near, far } => {
                entry.member("type", "orthographic").object("orthographic", |lens| {
                    let near = self.clamp(id, "near distance", near, NOT_NEGATIVE);
                    lens.member("xmag", self.clamp(id, "width", half_width.abs(), POSITIVE).copysign(half_width));
                    lens.member("ymag", self.clamp(id, "height", half_height.abs(), POSITIVE).copysign(half_height));
                    lens.member("znear", near).member("zfar", self.clamp(id, "far distance", far, beyond(near)));
                    self.write_label(lens, camera.extras.inner("orthographic"), id);
                })
            }
        }
    }

    fn write_light(&mut self, entry: &mut ObjectWriter<'_>, id: LightId, light: &Light) {
        let kind = match light.kind {
            LightKind::Directional => "directional",
            LightKind::Point => "point",
            LightKind::Spot { inner_angle, outer_angle } => {
                let outer = self.clamp(id, "outer angle", outer_angle, [LEAST_OUTER_ANGLE, FRAC_PI_2]);
                // The float that is nearest to a right angle is a little more, and glTF allows no more.
                let outer = outer.min(FRAC_PI_2.next_down());
                let inner = self.clamp(id, "inner angle", inner_angle, [0.0, outer.next_down()]);
                entry.object("spot", |spot| {
                    spot.member("innerConeAngle", inner).member("outerConeAngle", outer);
                    self.write_label(spot, light.extras.inner("spot"), id);
                });
                "spot"
            }
        };
        // A colour above 1 gives the same light as a darker one with more intensity.
        let excess = light.color.into_iter().fold(1.0, f32::max);
        entry.member("type", kind).optional("name", unless(light.name.as_str(), ""));
        entry.member("color", light.color.map(|channel| self.clamp(id, "colour", channel / excess, [0.0, 1.0])));
        entry.member("intensity", self.clamp(id, "intensity", light.intensity * excess, NOT_NEGATIVE));
        entry.optional("range", light.range.filter(|range| range.is_finite() && *range > 0.0));
        self.write_extras(entry, &light.extras, id, Additions::default());
    }
}
