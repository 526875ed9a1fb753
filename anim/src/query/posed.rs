//! An instance in some pose, with each part split into a *local* shape and the *placings* of its copies.
//!
//! The local shape lies near the origin and the placings are in double precision, so a part that is millions of metres
//! away keeps its shape.

use glam::{DMat3, DVec3, Vec3};
use rigwork_scene::{Aabb, DrawPart, Mat3x4, Mesh, MeshId, ModelInstance, Stamp};

#[derive(Clone, Copy)]
pub(super) struct PosedInstance<'a> {
    pub instance: &'a ModelInstance,
    pub palette: &'a [Mat3x4],
    pub weights: &'a [f32],
}

/// From the local shape of a part to one of its copies in the world.
#[derive(Debug, Clone, Copy)]
pub(super) struct Placing {
    pub linear: DMat3,
    pub translation: DVec3,
    /// Whether the copy's front faces are clockwise.
    pub mirrored: bool,
}

impl<'a> PosedInstance<'a> {
    pub fn weights_of(&self, part: &DrawPart) -> &'a [f32] {
        &self.weights[part.weights.clone()]
    }

    pub fn is_morphed(&self, part: &DrawPart) -> bool {
        self.weights_of(part).iter().any(|&weight| weight != 0.0)
    }

    /// The model and mesh of a part whose local shape is just its mesh.
    pub fn undeformed(&self, part: &DrawPart) -> Option<(Stamp, MeshId)> {
        (!part.skinned && !self.is_morphed(part)).then(|| (self.instance.model_key(), part.mesh))
    }

    /// Whether a skinned part is mirrored. As in glTF, that is up to its node, and its joints have no say.
    pub fn mirrors_skin(&self, part: &DrawPart) -> bool {
        let mirrors = |matrix: &Mat3x4| matrix.linear().as_dmat3().determinant() < 0.0;
        mirrors(&self.instance.nodes().globals()[part.node.index()]) != mirrors(self.instance.placement())
    }

    /// The origin of a skinned part's local shape, in model space: where one of the joints that move it puts its own.
    fn skin_origin(&self, part: &DrawPart, mesh: &Mesh) -> Vec3 {
        let joint = mesh.joint_bounds().iter().position(|bounds| !bounds.is_empty()).unwrap_or(0);
        self.palette[part.palette.start + joint].translation()
    }

    /// The joints that give a skinned part its local shape.
    pub fn local_joints(&self, part: &DrawPart, mesh: &Mesh) -> impl Iterator<Item = Mat3x4> + use<'a> {
        let to_local = Mat3x4::from_translation(-self.skin_origin(part, mesh));
        self.palette[part.palette.start..][..mesh.joint_count()].iter().map(move |&joint| to_local * joint)
    }

    /// A box that holds a part's local shape.
    pub fn local_bounds(&self, part: &DrawPart, mesh: &Mesh) -> Aabb {
        if part.skinned {
            mesh.posed_bounds(true, self.local_joints(part, mesh), self.weights_of(part))
        } else {
            mesh.posed_bounds(false, std::iter::once(Mat3x4::IDENTITY), self.weights_of(part))
        }
    }

    /// One for each copy of the part.
    pub fn placings(&self, part: &DrawPart, mesh: &Mesh) -> impl Iterator<Item = Placing> + use<'a> {
        let skin =
            part.skinned.then(|| (Mat3x4::from_translation(self.skin_origin(part, mesh)), self.mirrors_skin(part)));
        let placement = self.instance.placement();
        let to_world = placement.linear().as_dmat3();
        self.palette[part.palette.start..][..part.copy_count()].iter().map(move |&copy| {
            let to_model = skin.map_or(copy, |(to_model, _)| to_model);
            let linear = to_world * to_model.linear().as_dmat3();
            Placing {
                linear,
                translation: to_world * to_model.translation().as_dvec3() + placement.translation().as_dvec3(),
                mirrored: skin.map_or(linear.determinant() < 0.0, |(_, mirrored)| mirrored),
            }
        })
    }
}
