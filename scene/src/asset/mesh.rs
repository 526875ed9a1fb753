//! Checked, shareable geometry.

use std::sync::Arc;

use glam::Vec3;

use crate::{Aabb, Error, ErrorKind, Geometry, Mat3x4, Result, Stamp};

/// [`Geometry`] that has been checked and measured. It never changes, and a clone shares its arrays.
#[derive(Debug, Clone)]
pub struct Mesh {
    summary: Arc<Summary>,
    geometry: Option<Arc<Geometry>>,
    /// Few meshes have joints or targets. Every part that is checked or laid out asks, and this answers without a
    /// trip to memory.
    is_rigid: bool,
}

/// What stays known after the arrays are released.
#[derive(Debug)]
struct Summary {
    stamp: Stamp,
    vertex_count: usize,
    triangle_count: usize,
    bounds: Aabb,
    joint_bounds: Vec<Aabb>,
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
        geometry.morph_targets.iter_mut().for_each(|target| target.compact(vertex_count));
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
        Ok(Self { summary: Arc::new(summary), geometry: Some(Arc::new(geometry)), is_rigid })
    }

    /// The arrays.
    ///
    /// # Errors
    /// [`ErrorKind::Disposed`] after [`Model::release_cpu_copies`](crate::Model::release_cpu_copies).
    pub fn geometry(&self) -> Result<&Geometry> {
        let released = || Error::new(ErrorKind::Disposed, "the model has released its CPU copy of this mesh");
        self.geometry.as_deref().ok_or_else(released)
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
            let (low, high) = (reach.min * weight, reach.max * weight);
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
            total.union(Aabb { min: rest.min + reach.min, max: rest.max + reach.max }.transformed(&matrix))
        })
    }

    pub(crate) fn release(&mut self) {
        self.geometry = None;
    }
}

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
