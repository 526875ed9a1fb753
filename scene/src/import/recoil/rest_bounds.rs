//! The exact box around a model at rest. [`Model::bounds`] is looser wherever a mesh is turned, skinned or morphed.

use glam::Vec3;

use crate::{Aabb, Mat3x4, Model, Result};

/// A model that draws nothing has a box of no size at the origin.
pub(super) fn measure(model: &Model) -> Result<Aabb> {
    let nodes = model.nodes();
    let palette: Vec<Mat3x4> = nodes.palette().collect();
    let mut bounds = Aabb::EMPTY;
    for part in nodes.layout().parts(0) {
        let geometry = model.assets().meshes()[part.mesh.index()].geometry()?;
        let matrices = &palette[part.palette.clone()];
        let mut is_drawn = vec![geometry.indices.is_none(); geometry.positions.len()];
        for &vertex in geometry.indices.iter().flatten() {
            is_drawn[vertex as usize] = true;
        }
        let positions = geometry.morphed_positions(&nodes.morph_weights()[part.weights.clone()]);
        for (vertex, position) in positions.into_iter().enumerate().filter(|&(vertex, _)| is_drawn[vertex]) {
            bounds = if part.skinned {
                let influences = geometry.influences_of(vertex);
                bounds.including(
                    influences.map(|(joint, weight)| matrices[joint].transform_point(position) * weight).sum(),
                )
            } else {
                matrices.iter().fold(bounds, |bounds, copy| bounds.including(copy.transform_point(position)))
            };
        }
    }
    Ok(if bounds.min.cmple(bounds.max).all() { bounds } else { Aabb { min: Vec3::ZERO, max: Vec3::ZERO } })
}
