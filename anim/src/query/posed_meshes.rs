//! The world-space vertices of an instance's parts.

use std::collections::HashMap;

use rigwork_scene::{DrawPart, Geometry, Mat3x4, Mesh, MeshId, ModelInstance, Result, Stamp};

use super::raycast::Candidate;
use crate::{Deformer, PreparedMorphs, PreparedSkin, SimdPath, Vertices, VerticesMut};

/// Morphs and skins instances on the CPU, to read their vertices, measure them or cast rays at them.
///
/// It prepares each mesh when it first meets it and keeps the result, so repeated queries are faster and allocate
/// nothing. That memory is held until it is dropped.
#[derive(Debug, Clone, Default)]
pub struct PosedMeshes {
    deformer: Deformer,
    /// By model, mesh and whether it is skinned, so that a replaced mesh takes its forerunner's place.
    prepared: HashMap<(Stamp, MeshId, bool), PreparedMesh>,
    world_palette: Vec<Mat3x4>,
    morphed: Buffers,
    posed: Buffers,
    /// Scratch for a pose, and for the instances near a ray.
    pub(super) palette: Vec<Mat3x4>,
    pub(super) weights: Vec<f32>,
    pub(super) candidates: Vec<Candidate>,
}

/// One drawn copy of a mesh, in world space.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct PosedPart<'a> {
    /// Its node, mesh and material.
    pub part: &'a DrawPart,
    /// Which of its node's copies it is; zero for a node without any.
    pub copy: usize,
    /// The mesh before posing, for its triangles and other attributes.
    pub geometry: &'a Geometry,
    /// The vertices after morphing, skinning and placing.
    pub vertices: Vertices<'a>,
    /// Whether its node or the instance's placement mirrors it, which reverses its winding and its tangents' handedness.
    pub mirrored: bool,
}

/// An instance in some pose.
#[derive(Clone, Copy)]
pub(super) struct Posed<'a> {
    pub instance: &'a ModelInstance,
    pub palette: &'a [Mat3x4],
    pub weights: &'a [f32],
}

/// What a query needs of an instance.
#[derive(Clone, Copy)]
pub(super) struct Detail {
    pub level: usize,
    /// Whether normals and tangents are posed.
    pub directions: bool,
}

impl Detail {
    pub(super) const FINEST_POSITIONS: Self = Self { level: 0, directions: false };
}

#[derive(Debug, Clone, Default)]
struct Buffers {
    positions: Vec<[f32; 3]>,
    normals: Vec<[f32; 3]>,
    tangents: Vec<[f32; 4]>,
}

impl Buffers {
    fn sized_like(&mut self, source: Vertices) -> VerticesMut<'_> {
        self.positions.resize(source.positions.len(), [0.0; 3]);
        self.normals.resize(source.normals.len(), [0.0; 3]);
        self.tangents.resize(source.tangents.len(), [0.0; 4]);
        VerticesMut { positions: &mut self.positions, normals: &mut self.normals, tangents: &mut self.tangents }
    }

    fn vertices(&self) -> Vertices<'_> {
        Vertices { positions: &self.positions, normals: &self.normals, tangents: &self.tangents }
    }
}

const CHECKED: &str = "a model's meshes fit its layout";

impl PosedMeshes {
    /// On the fastest path that this CPU has.
    pub fn new() -> Self {
        Self::default()
    }

    /// Pinned to `path`.
    pub fn with_path(path: SimdPath) -> Self {
        Self { deformer: Deformer::with_path(path), ..Self::default() }
    }

    /// Calls `visit` for all that `instance` draws at a level of detail, as its nodes stand.
    ///
    /// # Errors
    /// When the model has released its CPU copies.
    pub fn for_each_part(
        &mut self,
        instance: &ModelInstance,
        level: usize,
        visit: impl FnMut(PosedPart<'_>),
    ) -> Result<()> {
        self.as_nodes_stand(instance, |this, posed| {
            this.visit(posed, Detail { level, directions: true }, |_, _, _| true, visit)
        })
    }

    /// Runs `query` on the pose that the instance's nodes are in.
    pub(super) fn as_nodes_stand<R>(
        &mut self,
        instance: &ModelInstance,
        query: impl FnOnce(&mut Self, Posed) -> R,
    ) -> R {
        let mut palette = std::mem::take(&mut self.palette);
        palette.clear();
        palette.extend(instance.nodes().palette());
        let result = query(self, Posed { instance, palette: &palette, weights: instance.nodes().morph_weights() });
        self.palette = palette;
        result
    }

    /// Poses each copy of each part that is `wanted`, given its mesh, its description and its world-space palette.
    pub(super) fn visit(
        &mut self,
        posed: Posed,
        detail: Detail,
        mut wanted: impl FnMut(&Mesh, &DrawPart, &[Mat3x4]) -> bool,
        mut visit: impl FnMut(PosedPart<'_>),
    ) -> Result<()> {
        let (assets, placement) = (posed.instance.assets(), *posed.instance.placement());
        let Self { deformer, prepared, world_palette, morphed, posed: buffers, .. } = self;
        world_palette.clear();
        world_palette.extend(posed.palette.iter().map(|&matrix| placement * matrix));
        for part in posed.instance.nodes().layout().parts(detail.level) {
            let mesh = &assets.meshes()[part.mesh.index()];
            let geometry = mesh.geometry()?;
            let weights = &posed.weights[part.weights.clone()];
            let palettes = world_palette[part.palette.clone()].chunks(if part.skinned { usize::MAX } else { 1 });
            let mut copies = palettes.enumerate().filter(|(_, palette)| wanted(mesh, part, palette)).peekable();
            if copies.peek().is_none() {
                continue;
            }
            let prepare = || PreparedMesh::new(mesh.stamp(), geometry, part.skinned);
            let entry = prepared.entry((posed.instance.model_key(), part.mesh, part.skinned)).or_insert_with(prepare);
            if entry.stamp != mesh.stamp() {
                *entry = prepare();
            }
            let mut source = Vertices::from(geometry);
            if !detail.directions {
                source = Vertices { positions: source.positions, ..Vertices::default() };
            }
            if weights.iter().any(|&weight| weight != 0.0) {
                deformer.morph(&entry.morphs, weights, source, morphed.sized_like(source)).expect(CHECKED);
                source = morphed.vertices();
            }
            for (copy, palette) in copies {
                deformer.skin(&entry.skin, palette, source, buffers.sized_like(source)).expect(CHECKED);
                let mirrored =
                    if part.skinned { placement } else { palette[0] }.linear().as_dmat3().determinant() < 0.0;
                visit(PosedPart { part, copy, geometry, vertices: buffers.vertices(), mirrored });
            }
        }
        Ok(())
    }
}

#[derive(Debug, Clone)]
struct PreparedMesh {
    stamp: Stamp,
    skin: PreparedSkin,
    morphs: PreparedMorphs,
}

impl PreparedMesh {
    fn new(stamp: Stamp, geometry: &Geometry, skinned: bool) -> Self {
        let count = geometry.positions.len();
        let skin =
            if skinned { PreparedSkin::new(&geometry.influences).expect(CHECKED) } else { PreparedSkin::rigid(count) };
        Self { stamp, skin, morphs: PreparedMorphs::new(count, &geometry.morph_targets).expect(CHECKED) }
    }
}

impl PosedPart<'_> {
    /// The corners of each triangle, in the order of [`Geometry::triangles`].
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = [glam::Vec3; 3]> {
        self.geometry.triangles().map(|corners| corners.map(|vertex| self.vertices.positions[vertex as usize].into()))
    }
}
