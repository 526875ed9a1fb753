//! Scenes, nodes and what nodes carry besides meshes.

use std::borrow::Cow;

use super::{AccessorIndex, Attributes, CameraIndex, LightIndex, MeshIndex, NodeIndex, SkinIndex};
use crate::field::{color, json_enum, json_object};

json_object! {
    /// A set of root nodes.
    Scene {
        /// A label, which need not be unique.
        "name" => name: Option<Cow<'a, str>>,
        /// The roots, each once. One that has a parent leaves a warning, and stays in the list.
        "nodes" => nodes: Vec<NodeIndex>,
    }
}

json_object! {
    /// A transform in the hierarchy, and what it places.
    Node {
        /// A label, which need not be unique.
        "name" => name: Option<Cow<'a, str>>,
        /// The mesh drawn here.
        "mesh" => mesh: Option<MeshIndex>,
        /// The offset from the parent, in metres.
        "translation" => translation: [f32; 3],
        /// The quaternion x, y, z, w, as written: it may not have unit length.
        "rotation" => rotation: [f32; 4] = [0.0, 0.0, 0.0, 1.0],
        /// The factors along each axis, which may be zero or negative.
        "scale" => scale: [f32; 3] = [1.0; 3],
        /// A column-major local transform, in place of translation, rotation and scale.
        "matrix" => matrix: Option<Box<[f32; 16]>>,
        /// The children, each once.
        "children" => children: Vec<NodeIndex>,
        /// The skin that deforms the mesh.
        "skin" => skin: Option<SkinIndex>,
        /// The camera placed here, which looks along -Z.
        "camera" => camera: Option<CameraIndex>,
        /// Morph weights that replace the mesh's own.
        "weights" => weights: Vec<f32>,
    }
    extensions {
        /// The light of `KHR_lights_punctual` placed here, which shines along -Z.
        "KHR_lights_punctual" / "light" => light: Option<LightIndex>,
        /// False if `KHR_node_visibility` hides this node and all below it.
        "KHR_node_visibility" / "visible" => visible: bool = true,
        /// The transforms of the mesh's copies, from `EXT_mesh_gpu_instancing`. All have the same count.
        "EXT_mesh_gpu_instancing" / "attributes" => instancing: Option<Box<Attributes>>,
        /// The nodes that stand in for this one at ever coarser levels of detail, from `MSFT_lod`.
        "MSFT_lod" / "ids" => lods: Vec<NodeIndex>,
    }
}

json_object! {
    /// The joints that deform a mesh.
    Skin requires ["joints"] {
        /// A label, which need not be unique.
        "name" => name: Option<Cow<'a, str>>,
        /// The nodes that `JOINTS_n` attributes count in.
        "joints" => joints: Vec<NodeIndex>,
        /// At least one 4x4 matrix for each joint. Without it, each is the identity.
        "inverseBindMatrices" => inverse_bind_matrices: Option<AccessorIndex>,
        /// The joints' common root.
        "skeleton" => skeleton: Option<NodeIndex>,
    }
}

json_object! {
    /// A projection. The field that `kind` names is present.
    Camera requires ["type"] {
        /// A label, which need not be unique.
        "name" => name: Option<Cow<'a, str>>,
        /// Which projection applies.
        "type" => kind: CameraKind,
        /// The settings of a perspective camera.
        "perspective" => perspective: Option<Perspective<'a>>,
        /// The settings of an orthographic camera.
        "orthographic" => orthographic: Option<Orthographic<'a>>,
    }
}

json_enum! {
    /// The kinds of projection.
    CameraKind from str or fail {
        /// Farther things are smaller.
        "perspective" => Perspective,
        /// Size does not depend on distance.
        "orthographic" => Orthographic,
    }
}

json_object! {
    /// A perspective projection.
    Perspective requires ["yfov", "znear"] {
        /// The vertical field of view, in radians.
        "yfov" => yfov: f32,
        /// Width over height. Without it, the picture's is used.
        "aspectRatio" => aspect_ratio: Option<f32>,
        /// The distance to the near plane.
        "znear" => znear: f32,
        /// The distance to the far plane. Without it there is none.
        "zfar" => zfar: Option<f32>,
    }
}

json_object! {
    /// An orthographic projection.
    Orthographic requires ["xmag", "ymag", "znear", "zfar"] {
        /// Half the width of the view.
        "xmag" => xmag: f32,
        /// Half the height of the view.
        "ymag" => ymag: f32,
        /// The distance to the near plane.
        "znear" => znear: f32,
        /// The distance to the far plane.
        "zfar" => zfar: f32,
    }
}

json_object! {
    /// A light of `KHR_lights_punctual`.
    Light requires ["type"] {
        /// A label, which need not be unique.
        "name" => name: Option<Cow<'a, str>>,
        /// The shape of the light.
        "type" => kind: LightKind,
        /// Linear RGB.
        "color" by color => color: [f32; 3] = [1.0; 3],
        /// Lux for a directional light, else candela.
        "intensity" => intensity: f32 = 1.0,
        /// The distance at which the light ends. Without it there is none.
        "range" => range: Option<f32>,
        /// The cone of a spot light.
        "spot" => spot: Spot<'a>,
    }
}

json_enum! {
    /// The shapes of light.
    LightKind from str or warn {
        /// Shines in all directions.
        "point" => Point,
        /// Parallel rays from far away.
        "directional" => Directional,
        /// Shines in a cone.
        "spot" => Spot,
    }
}

json_object! {
    /// A spot light's cone, as angles from its axis in radians.
    Spot {
        /// Where the light starts to fade.
        "innerConeAngle" => inner_cone_angle: f32,
        /// Where it ends.
        "outerConeAngle" => outer_cone_angle: f32 = std::f32::consts::FRAC_PI_4,
    }
}
