//! A frame's punctual lights, as `KHR_lights_punctual` defines them: the scene's lamps and the models' own.

use glam::Vec3;
use rigwork_scene::{LampId, Light, LightKind, Mat3x4, NodeRequest, Scene, Sphere, Visibility};

use crate::layouts::LightData;

/// In lux. A light without a range is taken to cast shadows as far as it is this bright.
const FAINTEST_SHADOWED: f32 = 0.002;

/// The least gap between the cosines of a spot light's two angles, as the extension's own sample code has it.
const HARDEST_EDGE: f32 = 1e-3;

/// One light in the world.
#[derive(Clone, Copy)]
pub(super) struct Punctual {
    pub(super) kind: LightKind,
    pub(super) position: Vec3,
    /// Of unit length.
    pub(super) direction: Vec3,
    /// Times its intensity.
    color: Vec3,
    pub(super) range: Option<f32>,
    pub(super) lamp: Option<LampId>,
    pub(super) wants_shadow: bool,
    /// On an animated node, where it may be once that is posed.
    pub(super) leeway: Option<Sphere>,
    /// Among the tiles of lights.
    pub(super) shadow_tile: Option<usize>,
}

impl Punctual {
    fn new(light: &Light, position: Vec3, direction: Vec3) -> Self {
        Self {
            kind: light.kind,
            position,
            direction: direction.normalize_or(Vec3::NEG_Z),
            color: Vec3::from(light.color) * light.intensity,
            range: light.range.filter(|&range| range > 0.0 && light.kind != LightKind::Directional),
            lamp: None,
            wants_shadow: false,
            leeway: None,
            shadow_tile: None,
        }
    }

    fn move_to(&mut self, to_world: &Mat3x4) {
        self.position = to_world.translation();
        self.direction = to_world.transform_vector(Vec3::NEG_Z).normalize_or(Vec3::NEG_Z);
    }

    /// One with a number that is not finite would blacken every pixel that it reaches.
    fn shines(&self) -> bool {
        self.color != Vec3::ZERO && self.color.is_finite() && self.position.is_finite()
    }

    /// How far its shadows are drawn.
    pub(super) fn reach(&self) -> f32 {
        self.range
            .filter(|range| range.is_finite())
            .unwrap_or_else(|| (self.color.abs().max_element() / FAINTEST_SHADOWED).sqrt())
    }

    pub(super) fn data(&self, eye: Vec3) -> LightData {
        // A line through 0 at the outer angle's cosine and 1 at the inner's; for other lights, 1 everywhere.
        let (cone_scale, cone_offset) = match self.kind {
            LightKind::Spot { inner_angle, outer_angle } => {
                let scale = (inner_angle.cos() - outer_angle.cos()).max(HARDEST_EDGE).recip();
                (scale, -outer_angle.cos() * scale)
            }
            _ => (0.0, 1.0),
        };
        let is_directional = self.kind == LightKind::Directional;
        LightData {
            position: if is_directional { [0.0; 3] } else { (self.position - eye).into() },
            inverse_range_squared: if is_directional { -1.0 } else { self.range.map_or(0.0, |range| range.powi(-2)) },
            direction: self.direction.into(),
            cone_scale,
            color: self.color.into(),
            cone_offset,
        }
    }
}

#[derive(Default)]
pub(crate) struct Punctuals {
    pub(super) list: Vec<Punctual>,
    /// Asks the animators where the lights on animated instances are.
    pub(crate) requests: Vec<NodeRequest>,
    /// For each request, its light's index in the list.
    carried: Vec<usize>,
}

impl Punctuals {
    pub(super) fn clear(&mut self) {
        self.list.clear();
        self.requests.clear();
        self.carried.clear();
    }

    /// Adds the models' lights as their nodes stand, with each instance's values. Says whether there are any, lit or not.
    pub(super) fn add_of_models(&mut self, seen: &Visibility, cast_shadows: bool) -> bool {
        let mut found = false;
        for id in seen.lit_instances() {
            let instance = &seen.scene()[id];
            let nodes = instance.nodes();
            let placement = instance.placement();
            for &(node, light) in nodes.layout().lights() {
                let Some(light) = instance.light(light) else { continue };
                found = true;
                let global = nodes.globals()[node.index()];
                let mut light =
                    Punctual { wants_shadow: cast_shadows, ..Punctual::new(&light, Vec3::ZERO, Vec3::NEG_Z) };
                light.move_to(&(*placement * global));
                if !light.shines() {
                    continue;
                }
                if let Some(bounds) = instance.animated_bounds() {
                    // The bounds hold what is drawn, which a light may lie outside of.
                    let center = placement.transform_point(bounds.center);
                    let radius = (bounds.radius * placement.max_stretch()).max(center.distance(light.position));
                    light.leeway = Some(Sphere { center, radius });
                    self.requests.push(NodeRequest::new(id, node, global));
                    self.carried.push(self.list.len());
                }
                self.list.push(light);
            }
        }
        found
    }

    pub(super) fn add_lamps(&mut self, scene: &Scene) {
        let lamps = scene.lamps().iter().map(|(id, lamp)| Punctual {
            lamp: Some(id),
            wants_shadow: lamp.casts_shadow,
            ..Punctual::new(&lamp.light, lamp.position, lamp.direction)
        });
        self.list.extend(lamps.filter(Punctual::shines));
    }

    /// Moves the lights on animated nodes to where the animator has said that those are.
    pub(crate) fn follow_poses(&mut self, scene: &Scene) {
        for (request, &index) in self.requests.iter().zip(&self.carried) {
            if let Some(instance) = scene.get(request.instance) {
                self.list[index].move_to(&(*instance.placement() * request.global));
            }
        }
    }
}
