//! The models' own lights, as `KHR_lights_punctual` defines them.

use glam::Vec3;
use rigwork_scene::{Light, LightKind, Mat3x4, Scene};

use crate::layouts::{LightData, MAX_LIGHTS};

/// Lists the scene's lights as their nodes stand, with each instance's values. If there are too many, it
/// keeps those nearest to `eye`.
pub(super) fn gather(scene: &Scene, eye: Vec3, lights: &mut Vec<LightData>) {
    for (_, instance) in scene.iter().filter(|(_, instance)| !instance.nodes().layout().lights().is_empty()) {
        for &(node, light) in instance.nodes().layout().lights() {
            let to_world = *instance.placement() * instance.nodes().globals()[node.index()];
            lights.extend(instance.light(light).map(|light| describe(&light, &to_world, eye)));
        }
    }
    if lights.len() > MAX_LIGHTS {
        lights.select_nth_unstable_by_key(MAX_LIGHTS, |light| Vec3::from(light.position).length_squared().to_bits());
        lights.truncate(MAX_LIGHTS);
    }
}

fn describe(light: &Light, to_world: &Mat3x4, eye: Vec3) -> LightData {
    let (cone_scale, cone_offset) = match light.kind {
        LightKind::Spot { inner_angle, outer_angle } => {
            let scale = (inner_angle.cos() - outer_angle.cos()).max(1e-3).recip();
            (scale, -outer_angle.cos() * scale)
        }
        _ => (0.0, 1.0),
    };
    let (position, inverse_range_squared) = match light.kind {
        LightKind::Directional => (Vec3::ZERO, -1.0),
        _ => {
            (to_world.translation() - eye, light.range.filter(|&range| range > 0.0).map_or(0.0, |range| range.powi(-2)))
        }
    };
    LightData {
        position: position.into(),
        inverse_range_squared,
        direction: to_world.transform_vector(Vec3::NEG_Z).normalize_or(Vec3::NEG_Z).into(),
        cone_scale,
        color: light.color.map(|value| value * light.intensity),
        cone_offset,
    }
}
