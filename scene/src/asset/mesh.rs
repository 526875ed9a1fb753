//! Checked, shareable geometry.

use std::sync::{Arc, OnceLock};

use glam::Vec3;

use crate::error::ensure;
use crate::{Aabb, Error, ErrorKind, Geometry, Mat3x4, PrimitiveMode, Result, Stamp};

/// [`Geometry`] that has been checked and measured. It never changes, and a clone shares its arrays.
#[derive(Debug, Clone)]
pub struct Mesh {
    summary: Arc<Summary>,
    arrays: Arrays,
    /// Few meshes have joints or targets. Every part that is checked or laid out asks, and this answers without a
    /// trip to memory.
    is_rigid: bool,
}

#[derive(Debug, Clone)]
enum Arrays {
    Own(Arc<Geometry>),
    Shared(Arc<SharedVertices>),
    Released,
}

/// Triangles over the vertices of another mesh.
#[derive(Debug)]
struct SharedVertices {
    /// Has its own arrays.
    owner: Mesh,
    indices: Vec<u32>,
    /// The two together, made only if someone asks.
    whole: OnceLock<Geometry>,
}

/// What stays known after the arrays are released.
#[derive(Debug, Clone)]
struct Summary {
    stamp: Stamp,
    vertex_count: usize,
    triangle_count: usize,
    bounds: Aabb,
    joint_bounds: Vec<Aabb>,
    /// For each morph target, the box around its position offsets.
    morph_reach: Vec<Aabb>,
    morph_names: Vec<String>,
}

impl Mesh {
    /// Checks `geometry`, normalises its skin weights and stores mostly-zero morph targets sparse.
    ///
    /// # Errors
    /// When an array has the wrong length, an index is out of range or a number is not finite.
    pub fn new(mut geometry: Geometry) -> Result<Self> {
        geometry.validate()?;
        geometry.normalize_weights();
        let vertex_count = geometry.positions.len();
        for target in &mut geometry.morph_targets {
            target.compact(vertex_count);
        }
        let summary = Summary {
            stamp: Stamp::fresh(),
            vertex_count,
            triangle_count: geometry.triangle_count(),
            bounds: Aabb::from_points(geometry.positions.iter().copied().map(Vec3::from)),
            joint_bounds: joint_bounds(&geometry),
            morph_reach: geometry.morph_targets.iter().map(|target| target.reach()).collect(),
            morph_names: geometry.morph_targets.iter().map(|target| target.name.clone()).collect(),
        };
        let is_rigid = summary.joint_bounds.is_empty() && summary.morph_names.is_empty();
        Ok(Self { summary: Arc::new(summary), arrays: Arrays::Own(Arc::new(geometry)), is_rigid })
    }

    /// A mesh of other triangles over the same vertices, as a level of detail is. The vertices are held once, in
    /// memory, on the GPU and in an exported file. It has this mesh's bounds and vertex count.
    ///
    /// # Errors
    /// When `indices` is not a list of whole triangles of this mesh's vertices, and as [`geometry`](Self::geometry).
    pub fn with_triangles(&self, indices: Vec<u32>) -> Result<Self> {
        let owner = self.shared_vertices().map_or(self, |(owner, _)| owner);
        let vertices = owner.geometry()?.positions.len();
        ensure!(indices.len().is_multiple_of(3), "{} indices do not make whole triangles", indices.len());
        if let Some(&highest) = indices.iter().max() {
            ensure!((highest as usize) < vertices, "index {highest} is past its {vertices} vertices");
        }
        let summary = Summary { stamp: Stamp::fresh(), triangle_count: indices.len() / 3, ..(*self.summary).clone() };
        let shared = SharedVertices { owner: owner.clone(), indices, whole: OnceLock::new() };
        Ok(Self { summary: Arc::new(summary), arrays: Arrays::Shared(Arc::new(shared)), is_rigid: self.is_rigid })
    }

    /// For a mesh made [`with_triangles`](Self::with_triangles), the mesh that holds its vertices, and its own
    /// triangle list. `None` for any other, and once released.
    pub fn shared_vertices(&self) -> Option<(&Self, &[u32])> {
        let Arrays::Shared(shared) = &self.arrays else { return None };
        Some((&shared.owner, &shared.indices))
    }

    /// The geometry that holds its vertices, whose triangles may be another mesh's. It never copies.
    pub(crate) fn vertices(&self) -> Result<&Geometry> {
        self.shared_vertices().map_or(self, |(owner, _)| owner).geometry()
    }

    /// The arrays. A mesh that [shares its vertices](Self::shared_vertices) copies them on the first call.
    ///
    /// # Errors
    /// [`ErrorKind::Disposed`] after [`Model::release_cpu_copies`](crate::Model::release_cpu_copies).
    pub fn geometry(&self) -> Result<&Geometry> {
        match &self.arrays {
            Arrays::Own(geometry) => Ok(geometry),
            Arrays::Shared(shared) => {
                let vertices = shared.owner.geometry()?;
                let mode = PrimitiveMode::Triangles;
                let indices = &shared.indices;
                Ok(shared.whole.get_or_init(|| Geometry { mode, indices: Some(indices.clone()), ..vertices.clone() }))
            }
            Arrays::Released => {
                Err(Error::new(ErrorKind::Disposed, "the model has released its CPU copy of this mesh"))
            }
        }
    }

    /// Tells this mesh from every other; clones share it.
    pub fn stamp(&self) -> Stamp {
        self.summary.stamp
    }

    /// The number of vertices.
    pub fn vertex_count(&self) -> usize {
        self.summary.vertex_count
    }

    /// The number of triangles.
    pub fn triangle_count(&self) -> usize {
        self.summary.triangle_count
    }

    /// The fewest joints that a skin for this mesh can have; zero when it has no skin weights.
    pub fn joint_count(&self) -> usize {
        if self.is_rigid { 0 } else { self.summary.joint_bounds.len() }
    }

    /// The name of each morph target.
    pub fn morph_names(&self) -> &[String] {
        if self.is_rigid { &[] } else { &self.summary.morph_names }
    }

    /// The box around the positions, before morphing and skinning.
    pub fn bounds(&self) -> Aabb {
        self.summary.bounds
    }

    /// For each joint, the box around the positions that it moves, before morphing and skinning.
    pub fn joint_bounds(&self) -> &[Aabb] {
        &self.summary.joint_bounds
    }

    /// A box around every offset that morphing with `weights` can give a position.
    pub fn morph_reach(&self, weights: &[f32]) -> Aabb {
        let mut total = Aabb { min: Vec3::ZERO, max: Vec3::ZERO };
        for (reach, &weight) in self.summary.morph_reach.iter().zip(weights) {
            // A negative weight swaps the two ends.
            let low = reach.min * weight;
            let high = reach.max * weight;
            total = Aabb { min: total.min + low.min(high), max: total.max + low.max(high) };
        }
        total
    }

    /// A box that holds the mesh morphed by `weights` and then skinned by, or copied to each of, `palette`.
    pub fn posed_bounds(&self, skinned: bool, palette: impl Iterator<Item = Mat3x4>, weights: &[f32]) -> Aabb {
        // A skinned vertex is a weighted mean of its rigid positions, so the joints' boxes together hold it.
        let reach = self.morph_reach(weights);
        let whole = self.bounds();
        let used = if skinned { self.joint_count() } else { usize::MAX };
        palette.take(used).enumerate().fold(Aabb::EMPTY, |total, (joint, matrix)| {
            let rest = if skinned { &self.joint_bounds()[joint] } else { &whole };
            let morphed = Aabb { min: rest.min + reach.min, max: rest.max + reach.max };
            total.union(morphed.transformed(&matrix))
        })
    }

    pub(crate) fn release(&mut self) {
        self.arrays = Arrays::Released;
    }
}

/// For each joint up to the highest in use, the box around the positions that it moves.
fn joint_bounds(geometry: &Geometry) -> Vec<Aabb> {
    let mut bounds = Vec::new();
    for set in &geometry.influences {
        for ((joints, weights), &position) in set.joints.iter().zip(&set.weights).zip(&geometry.positions) {
            for (&joint, _) in joints.iter().zip(weights).filter(|&(&joint, &weight)| weight > 0.0 || joint > 0) {
                let joint = usize::from(joint);
                if joint >= bounds.len() {
                    bounds.resize(joint + 1, Aabb::EMPTY);
                }
                bounds[joint] = bounds[joint].including(position.into());
            }
        }
    }
    bounds
}
