//! The numbers of materials, lights and cameras that each instance may have its own value for.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::Vec2;

use crate::{
    Assets, CameraId, Light, LightId, LightKind, Material, MaterialFactor, MaterialId, Projection, TextureSlot,
    UvTransform,
};

/// Keeps a lens from opening or closing all the way, and its planes apart, where a spline overshoots.
const LEAST: f32 = 1e-6;

/// A number, pair or colour of a model's materials, lights and cameras that can differ from instance to instance.
///
/// Clips drive them through `KHR_animation_pointer`, and [`set_parameter`](crate::ModelInstance::set_parameter) sets
/// one by hand. A value is four numbers, of which the first [`width`](Self::width) count and the rest are zero.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Parameter {
    /// One of a material's factors.
    Material(MaterialId, MaterialFactor),
    /// The [offset](crate::UvTransform::offset) of the texture in a slot.
    TextureOffset(MaterialId, TextureSlot),
    /// Its [rotation](crate::UvTransform::rotation), which blends as a plain number and so may pass a full turn.
    TextureRotation(MaterialId, TextureSlot),
    /// Its [scale](crate::UvTransform::scale).
    TextureScale(MaterialId, TextureSlot),
    /// [`Light::color`].
    LightColor(LightId),
    /// [`Light::intensity`].
    LightIntensity(LightId),
    /// [`Light::range`]; infinite for none.
    LightRange(LightId),
    /// A spot's inner angle.
    LightInnerAngle(LightId),
    /// A spot's outer angle.
    LightOuterAngle(LightId),
    /// A perspective's vertical field of view.
    CameraFovY(CameraId),
    /// A perspective's aspect; infinite for none.
    CameraAspect(CameraId),
    /// An orthographic camera's half width.
    CameraHalfWidth(CameraId),
    /// An orthographic camera's half height.
    CameraHalfHeight(CameraId),
    /// The nearest distance drawn.
    CameraNear(CameraId),
    /// The farthest distance drawn; infinite for none.
    CameraFar(CameraId),
}

/// `numbers`, followed by zeros.
pub(crate) fn padded(numbers: &[f32]) -> [f32; 4] {
    std::array::from_fn(|index| numbers.get(index).copied().unwrap_or(0.0))
}

impl Parameter {
    pub(crate) const OF_LIGHTS: [fn(LightId) -> Self; 5] =
        [Self::LightColor, Self::LightIntensity, Self::LightRange, Self::LightInnerAngle, Self::LightOuterAngle];
    /// The far plane is kept beyond the near one, so it comes last.
    pub(crate) const OF_CAMERAS: [fn(CameraId) -> Self; 6] = [
        Self::CameraFovY,
        Self::CameraAspect,
        Self::CameraHalfWidth,
        Self::CameraHalfHeight,
        Self::CameraNear,
        Self::CameraFar,
    ];

    /// How many numbers it has, from 1 to 4.
    pub fn width(self) -> usize {
        match self {
            Self::Material(_, factor) => Material::new("").factor(factor).len().max(1),
            Self::TextureOffset(..) | Self::TextureScale(..) => 2,
            Self::LightColor(_) => 3,
            _ => 1,
        }
    }

    /// The material that it belongs to, if it does.
    pub fn material(self) -> Option<MaterialId> {
        match self {
            Self::Material(id, _)
            | Self::TextureOffset(id, _)
            | Self::TextureRotation(id, _)
            | Self::TextureScale(id, _) => Some(id),
            _ => None,
        }
    }

    fn light(self) -> Option<LightId> {
        match self {
            Self::LightColor(id) | Self::LightIntensity(id) | Self::LightRange(id) => Some(id),
            Self::LightInnerAngle(id) | Self::LightOuterAngle(id) => Some(id),
            _ => None,
        }
    }

    fn camera(self) -> Option<CameraId> {
        match self {
            Self::CameraFovY(id) | Self::CameraAspect(id) | Self::CameraHalfWidth(id) => Some(id),
            Self::CameraHalfHeight(id) | Self::CameraNear(id) | Self::CameraFar(id) => Some(id),
            _ => None,
        }
    }

    fn of_light(self, light: &Light) -> Option<[f32; 4]> {
        Some(match (self, light.kind) {
            (Self::LightColor(_), _) => padded(&light.color),
            (Self::LightIntensity(_), _) => padded(&[light.intensity]),
            (Self::LightRange(_), _) => padded(&[light.range.unwrap_or(f32::INFINITY)]),
            (Self::LightInnerAngle(_), LightKind::Spot { inner_angle, .. }) => padded(&[inner_angle]),
            (Self::LightOuterAngle(_), LightKind::Spot { outer_angle, .. }) => padded(&[outer_angle]),
            _ => return None,
        })
    }

    fn of_projection(self, projection: Projection) -> Option<[f32; 4]> {
        use Projection::{Orthographic, Perspective};
        let number = match (self, projection) {
            (Self::CameraFovY(_), Perspective { fov_y, .. }) => fov_y,
            (Self::CameraAspect(_), Perspective { aspect, .. }) => aspect.unwrap_or(f32::INFINITY),
            (Self::CameraHalfWidth(_), Orthographic { half_width, .. }) => half_width,
            (Self::CameraHalfHeight(_), Orthographic { half_height, .. }) => half_height,
            (Self::CameraNear(_), Perspective { near, .. } | Orthographic { near, .. }) => near,
            (Self::CameraFar(_), Perspective { far, .. }) => far.unwrap_or(f32::INFINITY),
            (Self::CameraFar(_), Orthographic { far, .. }) => far,
            _ => return None,
        };
        Some(padded(&[number]))
    }
}

impl Assets {
    /// The model's own value. `None` if there is no such material, texture, light or camera, or it is of another kind.
    pub fn parameter(&self, parameter: Parameter) -> Option<[f32; 4]> {
        if let Some(id) = parameter.material() {
            return self.materials.get(id.index())?.parameter(parameter);
        }
        if let Some(id) = parameter.light() {
            return parameter.of_light(self.lights.get(id.index())?);
        }
        parameter.of_projection(self.cameras.get(parameter.camera()?.index())?.projection)
    }
}

impl Material {
    /// This material's value for a parameter, whichever material that names. `None` if it has no place for it.
    pub fn parameter(&self, parameter: Parameter) -> Option<[f32; 4]> {
        let transform = |slot| self.texture(slot).map(|texture| texture.transform);
        Some(match parameter {
            Parameter::Material(_, factor) => padded(self.factor(factor)),
            Parameter::TextureOffset(_, slot) => padded(transform(slot)?.offset.as_ref()),
            Parameter::TextureRotation(_, slot) => padded(&[transform(slot)?.rotation]),
            Parameter::TextureScale(_, slot) => padded(transform(slot)?.scale.as_ref()),
            _ => return None,
        })
    }

    /// Gives this material one of an instance's [`parameters`](crate::ModelInstance::parameters), whichever material
    /// that names. One that it has no place for changes nothing.
    pub fn apply(&mut self, parameter: Parameter, value: [f32; 4]) {
        match parameter {
            Parameter::Material(_, factor) => {
                let numbers = self.factor_mut(factor);
                numbers.copy_from_slice(&value[..numbers.len()]);
            }
            Parameter::TextureOffset(_, slot) => {
                self.edit_uv_transform(slot, |uvs| uvs.offset = Vec2::from_slice(&value))
            }
            Parameter::TextureRotation(_, slot) => self.edit_uv_transform(slot, |uvs| uvs.rotation = value[0]),
            Parameter::TextureScale(_, slot) => {
                self.edit_uv_transform(slot, |uvs| uvs.scale = Vec2::from_slice(&value))
            }
            _ => {}
        }
    }

    fn edit_uv_transform(&mut self, slot: TextureSlot, change: impl FnOnce(&mut UvTransform)) {
        if let Some(texture) = self.texture_mut(slot) {
            change(&mut texture.transform);
        }
    }
}

impl Light {
    pub(crate) fn apply(&mut self, parameter: Parameter, value: [f32; 4]) {
        let [first, second, third, _] = value.map(|number| number.max(0.0));
        match (parameter, &mut self.kind) {
            (Parameter::LightColor(_), _) => self.color = [first, second, third],
            (Parameter::LightIntensity(_), _) => self.intensity = first,
            (Parameter::LightRange(_), _) => self.range = Some(first.max(LEAST)),
            (Parameter::LightInnerAngle(_), LightKind::Spot { inner_angle, .. }) => *inner_angle = first.min(FRAC_PI_2),
            (Parameter::LightOuterAngle(_), LightKind::Spot { outer_angle, .. }) => *outer_angle = first.min(FRAC_PI_2),
            _ => {}
        }
    }
}

impl Projection {
    pub(crate) fn apply(&mut self, parameter: Parameter, [number, ..]: [f32; 4]) {
        use Projection::{Orthographic, Perspective};
        let positive = number.max(LEAST);
        let beyond = |near: f32| number.max(near + near.max(1.0) * LEAST);
        match (parameter, self) {
            (Parameter::CameraFovY(_), Perspective { fov_y, .. }) => *fov_y = positive.min(PI - LEAST),
            (Parameter::CameraAspect(_), Perspective { aspect, .. }) => *aspect = Some(positive),
            (Parameter::CameraHalfWidth(_), Orthographic { half_width, .. }) => *half_width = number.abs().max(LEAST),
            (Parameter::CameraHalfHeight(_), Orthographic { half_height, .. }) => {
                *half_height = number.abs().max(LEAST)
            }
            (Parameter::CameraNear(_), Perspective { near, .. }) => *near = positive,
            (Parameter::CameraNear(_), Orthographic { near, .. }) => *near = number.max(0.0),
            (Parameter::CameraFar(_), Perspective { near, far, .. }) => *far = Some(beyond(*near)),
            (Parameter::CameraFar(_), Orthographic { near, far, .. }) => *far = beyond(*near),
            _ => {}
        }
    }
}
