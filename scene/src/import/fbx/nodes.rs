//! Nodes, with their cameras and lights.

use std::f32::consts::{FRAC_PI_2, PI};

use super::{Importer, convert, place};
use crate::error::ensure;
use crate::{Camera, CameraId, Light, LightId, LightKind, Node, Projection, Result};

/// Keeps a lens or a cone from closing, and the near plane off the eye.
const LEAST: f32 = 1e-4;
/// In older files, every node reads as hidden.
const FIRST_WITH_VISIBILITY: u32 = 6000;

impl Importer<'_, '_> {
    pub(super) fn add_nodes(&mut self) -> Result<()> {
        self.spend(self.scene.nodes.len(), size_of::<[Node; 2]>(), "nodes")?;
        for source in &self.scene.nodes {
            let mut node = node(source).map_err(|error| error.at(place("node", &source.element)))?;
            node.visible |= self.scene.metadata.version < FIRST_WITH_VISIBILITY;
            self.builder.add_node(node);
        }
        // The children of a LOD group are alternatives, finest first, and must not be drawn over each other.
        for group in self.scene.lod_groups.iter().flat_map(|group| group.element.instances.iter()) {
            for coarser in group.children.iter().filter(|child| !is_helper(child)).skip(1) {
                self.builder.nodes[convert::node_id(coarser).index()].visible = false;
            }
        }
        for source in &self.scene.cameras {
            let name = convert::name(&source.element).to_owned();
            self.builder.add_camera(Camera { name, projection: projection(source), ..Camera::default() });
        }
        for source in &self.scene.lights {
            self.builder.add_light(light(source));
        }
        Ok(())
    }
}

fn is_helper(node: &ufbx::Node) -> bool {
    node.is_scale_helper || node.is_geometry_transform_helper
}

fn name(node: &ufbx::Node) -> String {
    match &node.parent {
        None => "RootNode".to_owned(),
        Some(parent) if node.is_scale_helper => format!("{} (scale helper)", parent.element.name),
        Some(parent) if node.is_geometry_transform_helper => format!("{} (geometry helper)", parent.element.name),
        Some(_) => node.element.name.to_string(),
    }
}

fn node(source: &ufbx::Node) -> Result<Node> {
    let mut node = Node::new(name(source));
    node.parent = source.parent.as_deref().map(convert::node_id);
    node.transform = convert::transform(&source.local_transform);
    ensure!(node.transform.is_finite(), "its transform is not finite");
    // Artists hide a skeleton to see the skin, and do not mean to hide the sword in its hand.
    node.visible = source.visible || source.bone.is_some();
    node.camera = source.camera.as_ref().map(|camera| CameraId::new(camera.element.typed_id as usize));
    node.light = source.light.as_ref().map(|light| LightId::new(light.element.typed_id as usize));
    Ok(node)
}

/// `value`, or `least` where it is smaller or not finite.
fn at_least(value: f64, least: f32) -> f32 {
    Some(value as f32).filter(|value| value.is_finite()).map_or(least, |value| value.max(least))
}

fn projection(camera: &ufbx::Camera) -> Projection {
    let near = at_least(camera.near_plane, LEAST);
    let far = at_least(camera.far_plane, near * 2.0);
    match camera.projection_mode {
        ufbx::ProjectionMode::Perspective => Projection::Perspective {
            fov_y: at_least(camera.field_of_view_deg.y.to_radians(), LEAST).min(PI - LEAST),
            aspect: Some(at_least(camera.aspect_ratio, 0.0)).filter(|&aspect| aspect > 0.0),
            near,
            far: Some(far),
        },
        ufbx::ProjectionMode::Orthographic => Projection::Orthographic {
            half_width: at_least(camera.orthographic_size.x / 2.0, LEAST),
            half_height: at_least(camera.orthographic_size.y / 2.0, LEAST),
            near,
            far,
        },
    }
}

/// FBX's intensity has no unit. Its default becomes one lux or one candela.
fn light(source: &ufbx::Light) -> Light {
    let half_angle = |degrees: f64, least| at_least(degrees.to_radians() / 2.0, least).min(FRAC_PI_2);
    let mut light = Light::new(match source.type_ {
        ufbx::LightType::Directional => LightKind::Directional,
        ufbx::LightType::Spot => {
            let outer_angle = half_angle(source.outer_angle, LEAST);
            LightKind::Spot { inner_angle: half_angle(source.inner_angle, 0.0).min(outer_angle - LEAST), outer_angle }
        }
        _ => LightKind::Point,
    });
    light.name = convert::name(&source.element).to_owned();
    light.color = [source.color.x, source.color.y, source.color.z].map(|channel| at_least(channel, 0.0).min(1.0));
    light.intensity = if source.cast_light { at_least(source.intensity, 0.0) } else { 0.0 };
    light
}
