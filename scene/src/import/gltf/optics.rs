//! Cameras and lights.

use std::f32::consts::{FRAC_PI_2, PI};

use rigwork_glb as glb;

use super::{Importer, add_inner, extras, spend_on, text};
use crate::{Camera, Light, LightKind, Projection, Result, WarningKind};

// What replaces a value that is out of range. The first two are those of the default projection.
const USUAL_NEAR: f32 = 0.01;
const USUAL_FOV_DEGREES: f32 = 40.0;
/// Metres of depth for an orthographic camera, enough for most scenes.
const USUAL_DEPTH: f32 = 1000.0;

impl Importer<'_, '_> {
    pub(super) fn add_optics(&mut self) -> Result<()> {
        let document = self.document;
        spend_on::<Camera>(self.context, document.cameras.len())?;
        spend_on::<Light>(self.context, document.lights.len())?;
        for (index, camera) in document.cameras.iter().enumerate() {
            let written = projection(camera);
            let projection = usable(written);
            if projection != written {
                let message = "a camera's angles or distances are out of range, and are replaced";
                self.warn(WarningKind::Repaired, format_args!("/cameras/{index}"), message);
            }
            let mut extras = extras(&camera.extra);
            if let Some(lens) = &camera.perspective {
                add_inner(&mut extras, "perspective", &lens.extra);
            }
            if let Some(lens) = &camera.orthographic {
                add_inner(&mut extras, "orthographic", &lens.extra);
            }
            self.builder.add_camera(Camera { name: text(&camera.name), projection, extras });
        }
        self.builder.assets.lights = document.lights.iter().map(light).collect();
        Ok(())
    }
}

fn projection(camera: &glb::Camera<'_>) -> Projection {
    match (camera.kind, &camera.perspective, &camera.orthographic) {
        (glb::CameraKind::Orthographic, _, Some(lens)) => {
            Projection::Orthographic { half_width: lens.xmag, half_height: lens.ymag, near: lens.znear, far: lens.zfar }
        }
        (_, Some(lens), _) => {
            Projection::Perspective { fov_y: lens.yfov, aspect: lens.aspect_ratio, near: lens.znear, far: lens.zfar }
        }
        _ => Projection::default(),
    }
}

/// With every value that would make the projection singular replaced.
fn usable(projection: Projection) -> Projection {
    let or = |value: f32, fits: bool, default: f32| if fits { value } else { default };
    match projection {
        Projection::Perspective { fov_y, aspect, near, far } => {
            let near = or(near, near > 0.0, USUAL_NEAR);
            let fov_y = or(fov_y, fov_y > 0.0 && fov_y < PI, USUAL_FOV_DEGREES.to_radians());
            let aspect = aspect.filter(|&aspect| aspect > 0.0);
            let far = far.filter(|&far| far > near);
            Projection::Perspective { fov_y, aspect, near, far }
        }
        Projection::Orthographic { half_width, half_height, near, far } => Projection::Orthographic {
            half_width: or(half_width, half_width != 0.0, 1.0),
            half_height: or(half_height, half_height != 0.0, 1.0),
            near,
            far: or(far, far > near, (2.0 * near.abs() + USUAL_DEPTH).min(f32::MAX)),
        },
    }
}

fn light(light: &glb::Light<'_>) -> Light {
    let outer_angle = light.spot.outer_cone_angle.clamp(0.0, FRAC_PI_2);
    let kind = match light.kind {
        glb::LightKind::Directional => LightKind::Directional,
        glb::LightKind::Spot => {
            LightKind::Spot { inner_angle: light.spot.inner_cone_angle.clamp(0.0, outer_angle), outer_angle }
        }
        _ => LightKind::Point,
    };
    let mut extras = extras(&light.extra);
    add_inner(&mut extras, "spot", &light.spot.extra);
    Light {
        name: text(&light.name),
        kind,
        color: light.color,
        intensity: light.intensity,
        // Exporters write zero for "no limit".
        range: light.range.filter(|&range| range > 0.0),
        extras,
    }
}
