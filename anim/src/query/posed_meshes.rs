//! The world-space vertices of an instance's parts.

use std::collections::HashMap;

use rigwork_scene::{DrawPart, Geometry, Mat3x4, Mesh, MeshId, ModelInstance, Result, Stamp};

use super::posed::PosedInstance;
use super::raycast::Candidate;
use super::surface::SharedSums;
use super::work::Trees;
use crate::{Deformer, PreparedMorphs, PreparedSkin, SimdPath, Vertices, VerticesMut};

/// Morphs and skins instances on the CPU, to read their vertices, measure them or cast rays at them.
///
/// It prepares each mesh when it first meets it and keeps the result, so repeated queries are faster and allocate
/// nothing. That memory is held until it is dropped.
#[derive(Debug, Clone, Default)]
pub struct PosedMeshes {
    pub(super) shaper: Shaper,
    pub(super) trees: Trees,
    pub(super) shared_sums: SharedSums,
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
        Self { shaper: Shaper { deformer: Deformer::with_path(path), ..Shaper::default() }, ..Self::default() }
    }

    /// Calls `visit` for all that `instance` draws at a level of detail, as its nodes stand.
    ///
    /// # Errors
    /// When the model has released its CPU copies.
    pub fn for_each_part(
        &mut self,
        instance: &ModelInstance,
        level: usize,
        mut visit: impl FnMut(PosedPart<'_>),
    ) -> Result<()> {
        let assets = instance.assets();
        self.as_nodes_stand(instance, |this, posed| {
            for part in instance.nodes().layout().parts(level) {
                this.shaper.visit_copies(posed, part, &assets.meshes()[part.mesh.index()], &mut visit)?;
            }
            Ok(())
        })
    }

    /// Runs `query` on the pose that the instance's nodes are in.
    pub(super) fn as_nodes_stand<R>(
        &mut self,
        instance: &ModelInstance,
        query: impl FnOnce(&mut Self, PosedInstance) -> R,
    ) -> R {
        let mut palette = std::mem::take(&mut self.palette);
        palette.clear();
        palette.extend(instance.nodes().palette());
        let result =
            query(self, PosedInstance { instance, palette: &palette, weights: instance.nodes().morph_weights() });
        self.palette = palette;
        result
    }
}

/// Morphs and skins one part at a time.
#[derive(Debug, Clone, Default)]
pub(super) struct Shaper {
    deformer: Deformer,
    prepared: PreparedMeshes,
    joints: Vec<Mat3x4>,
    morphed: Buffers,
    skinned: Buffers,
}

impl Shaper {
    /// Calls `visit` with each copy of `part`, in the world.
    fn visit_copies(
        &mut self,
        posed: PosedInstance,
        part: &DrawPart,
        mesh: &Mesh,
        visit: &mut impl FnMut(PosedPart<'_>),
    ) -> Result<()> {
        let geometry = mesh.geometry()?;
        let prepared = self.prepared.get(posed, part, mesh)?;
        let source = prepared.morph(&mut self.deformer, posed, part, geometry.into(), &mut self.morphed);
        let matrices_each = if part.skinned { mesh.joint_count() } else { 1 };
        let copies = posed.palette[part.palette.clone()].chunks(matrices_each).zip(posed.placings(part, mesh));
        for (copy, (matrices, placing)) in copies.enumerate() {
            self.joints.clear();
            self.joints.extend(matrices.iter().map(|&matrix| *posed.instance.placement() * matrix));
            self.deformer.skin(&prepared.skin, &self.joints, source, self.skinned.sized_like(source)).expect(CHECKED);
            visit(PosedPart { part, copy, geometry, vertices: self.skinned.vertices(), mirrored: placing.mirrored });
        }
        Ok(())
    }

    /// The positions of a part's local shape.
    pub fn local_positions<'a>(
        &'a mut self,
        posed: PosedInstance,
        part: &DrawPart,
        mesh: &'a Mesh,
    ) -> Result<&'a [[f32; 3]]> {
        let positions = &mesh.geometry()?.positions;
        if posed.undeformed(part).is_some() {
            return Ok(positions);
        }
        let prepared = self.prepared.get(posed, part, mesh)?;
        let source = Vertices { positions, ..Vertices::default() };
        let source = prepared.morph(&mut self.deformer, posed, part, source, &mut self.morphed);
        if !part.skinned {
            return Ok(source.positions);
        }
        self.joints.clear();
        self.joints.extend(posed.local_joints(part, mesh));
        self.deformer.skin(&prepared.skin, &self.joints, source, self.skinned.sized_like(source)).expect(CHECKED);
        Ok(&self.skinned.positions)
    }
}

/// By model, mesh and whether it is skinned, so that a replaced mesh takes its forerunner's place.
#[derive(Debug, Clone, Default)]
struct PreparedMeshes(HashMap<(Stamp, MeshId, bool), PreparedMesh>);

impl PreparedMeshes {
    fn get(&mut self, posed: PosedInstance, part: &DrawPart, mesh: &Mesh) -> Result<&PreparedMesh> {
        let geometry = mesh.geometry()?;
        let prepare = || PreparedMesh::new(mesh.stamp(), geometry, part.skinned);
        let prepared = self.0.entry((posed.instance.model_key(), part.mesh, part.skinned)).or_insert_with(prepare);
        if prepared.stamp != mesh.stamp() {
            *prepared = prepare();
        }
        Ok(prepared)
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

    /// `source`, or its morphed copy in `out`.
    fn morph<'a>(
        &self,
        deformer: &mut Deformer,
        posed: PosedInstance,
        part: &DrawPart,
        source: Vertices<'a>,
        out: &'a mut Buffers,
    ) -> Vertices<'a> {
        if !posed.is_morphed(part) {
            return source;
        }
        deformer.morph(&self.morphs, posed.weights_of(part), source, out.sized_like(source)).expect(CHECKED);
        out.vertices()
    }
}

impl PosedPart<'_> {
    /// The corners of each triangle, in the order of [`Geometry::triangles`].
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = [glam::Vec3; 3]> {
        self.geometry.triangles().map(|corners| corners.map(|vertex| self.vertices.positions[vertex as usize].into()))
    }
}
