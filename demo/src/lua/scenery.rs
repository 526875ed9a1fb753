//! What a script has said about the camera, the sun and the floor. Screenshots and the window both follow it.

use glam::Vec3;
use rigwork_scene::{Aabb, LodSettings};
use rigwork_vulkan::Settings;

use crate::flags::CameraFlags;

/// `None` leaves a setting to the flags.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Scenery {
    pub eye_and_target: Option<(Vec3, Vec3)>,
    pub field_of_view: Option<f32>,
    pub lod_bias: Option<f32>,
    pub sun_direction: Option<Vec3>,
    pub sun_color: Option<[f32; 3]>,
    pub sun_illuminance: Option<f32>,
    pub environment_intensity: Option<f32>,
    pub ground_height: Option<f32>,
}

impl Scenery {
    /// Only what differs from `before`, so that in the window it does not undo what the user has changed.
    #[cfg(feature = "viewer")]
    pub fn since(&self, before: &Self) -> Self {
        fn changed<T: PartialEq>(now: Option<T>, before: Option<T>) -> Option<T> {
            now.filter(|now| before.as_ref() != Some(now))
        }
        Self {
            eye_and_target: changed(self.eye_and_target, before.eye_and_target),
            field_of_view: changed(self.field_of_view, before.field_of_view),
            lod_bias: changed(self.lod_bias, before.lod_bias),
            sun_direction: changed(self.sun_direction, before.sun_direction),
            sun_color: changed(self.sun_color, before.sun_color),
            sun_illuminance: changed(self.sun_illuminance, before.sun_illuminance),
            environment_intensity: changed(self.environment_intensity, before.environment_intensity),
            ground_height: changed(self.ground_height, before.ground_height),
        }
    }

    pub fn place_camera(&self, camera: &mut CameraFlags) {
        if let Some((eye, target)) = self.eye_and_target {
            camera.aim(eye, target);
        }
        camera.fov = self.field_of_view.unwrap_or(camera.fov);
    }

    pub fn bias_levels(&self, lod: &mut LodSettings) {
        lod.bias = self.lod_bias.unwrap_or(lod.bias);
    }

    pub fn light(&self, settings: &mut Settings) {
        let sun = &mut settings.sun;
        sun.direction = self.sun_direction.unwrap_or(sun.direction);
        sun.color = self.sun_color.unwrap_or(sun.color);
        sun.illuminance = self.sun_illuminance.unwrap_or(sun.illuminance);
        settings.environment_intensity = self.environment_intensity.unwrap_or(settings.environment_intensity);
    }
}

/// The box that the floor lies under. It keeps its middle, and widens to reach whatever has moved off it.
pub fn widen_floor(floor: Aabb, scene: Aabb) -> Aabb {
    if floor.is_empty() {
        return scene;
    }
    let both = floor.union(scene);
    let reach = (both.max - floor.center()).max(floor.center() - both.min);
    let widening = (reach - floor.size() / 2.0).with_y(0.0);
    Aabb { min: floor.min - widening, max: floor.max + widening }
}
