//! What a `KHR_animation_pointer` path means, by the glTF Object Model.

use crate::{CameraId, LightId, MaterialFactor, MaterialId, NodeId, Parameter, TextureSlot};

/// What a [pointer channel](crate::ChannelTarget::Pointer) drives.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum PointerTarget {
    /// A number of a material, a light or a camera.
    Parameter(Parameter),
    /// Whether a node is visible: zero for no, and anything else for yes.
    Visible(NodeId),
    /// One of a node's morph weights.
    MorphWeight(NodeId, usize),
}

impl PointerTarget {
    /// Reads a JSON pointer such as `/materials/2/emissiveFactor`. `None` if it names nothing that can be played.
    /// Whether a model has what it names is not checked.
    pub fn parse(pointer: &str) -> Option<Self> {
        if let Some((index, rest)) = split_pointer(pointer, "/nodes/") {
            let node = NodeId::new(index);
            return match rest {
                "extensions/KHR_node_visibility/visible" => Some(Self::Visible(node)),
                _ => Some(Self::MorphWeight(node, rest.strip_prefix("weights/")?.parse().ok()?)),
            };
        }
        let parameter = if let Some((index, rest)) = split_pointer(pointer, "/materials/") {
            of_material(MaterialId::new(index), rest)
        } else if let Some((index, rest)) = split_pointer(pointer, "/cameras/") {
            of_camera(CameraId::new(index), rest)
        } else {
            let (index, rest) = split_pointer(pointer, "/extensions/KHR_lights_punctual/lights/")?;
            of_light(LightId::new(index), rest)
        };
        parameter.map(Self::Parameter)
    }

    /// How many numbers each of its keys has.
    pub fn width(self) -> usize {
        if let Self::Parameter(parameter) = self { parameter.width() } else { 1 }
    }
}

/// The index that follows `table` in `pointer`, and the path after it: `/nodes/2/scale` gives 2 and `scale`.
pub(crate) fn split_pointer<'a>(pointer: &'a str, table: &str) -> Option<(usize, &'a str)> {
    let (index, rest) = pointer.strip_prefix(table)?.split_once('/')?;
    Some((index.parse().ok()?, rest))
}

fn of_material(id: MaterialId, path: &str) -> Option<Parameter> {
    let (extension, path) = match path.strip_prefix("extensions/KHR_materials_") {
        Some(rest) => rest.split_once('/')?,
        None => ("", path),
    };
    let Some((texture, member)) = path.split_once("/extensions/KHR_texture_transform/") else {
        let factor = MaterialFactor::ALL.iter().find(|factor| factor.gltf_path() == (extension, path))?;
        return Some(Parameter::Material(id, *factor));
    };
    let slot = *TextureSlot::ALL.iter().find(|slot| slot.gltf_path() == (extension, texture))?;
    match member {
        "offset" => Some(Parameter::TextureOffset(id, slot)),
        "rotation" => Some(Parameter::TextureRotation(id, slot)),
        "scale" => Some(Parameter::TextureScale(id, slot)),
        _ => None,
    }
}

fn of_light(id: LightId, path: &str) -> Option<Parameter> {
    match path {
        "color" => Some(Parameter::LightColor(id)),
        "intensity" => Some(Parameter::LightIntensity(id)),
        "range" => Some(Parameter::LightRange(id)),
        "spot/innerConeAngle" => Some(Parameter::LightInnerAngle(id)),
        "spot/outerConeAngle" => Some(Parameter::LightOuterAngle(id)),
        _ => None,
    }
}

fn of_camera(id: CameraId, path: &str) -> Option<Parameter> {
    match path {
        "perspective/yfov" => Some(Parameter::CameraFovY(id)),
        "perspective/aspectRatio" => Some(Parameter::CameraAspect(id)),
        "orthographic/xmag" => Some(Parameter::CameraHalfWidth(id)),
        "orthographic/ymag" => Some(Parameter::CameraHalfHeight(id)),
        "perspective/znear" | "orthographic/znear" => Some(Parameter::CameraNear(id)),
        "perspective/zfar" | "orthographic/zfar" => Some(Parameter::CameraFar(id)),
        _ => None,
    }
}
