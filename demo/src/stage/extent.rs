//! How much room one instance takes.

use glam::Vec3;
use rigwork_anim::{Animator, PosedMeshes, Rig};
use rigwork_scene::{Aabb, Model, ModelInstance};

use crate::Result;

/// A tight box around the model in `samples` poses. `pose` takes a sample's number and its phase in the clip.
pub fn over_poses(
    model: &Model,
    rig: Option<&Rig>,
    samples: u32,
    pose: impl Fn(&mut Animator, u32, f32) -> Result<()>,
) -> Result<Aabb> {
    let (mut instance, mut meshes) = (model.instance(), PosedMeshes::new());
    let Some(rig) = rig else { return as_it_stands(&instance, &mut meshes) };
    (0..samples).try_fold(Aabb::EMPTY, |extent, sample| {
        let mut animator = Animator::new(rig);
        pose(&mut animator, sample, super::phase_of(sample))?;
        animator.update(0.0, &mut instance)?;
        Ok(extent.union(as_it_stands(&instance, &mut meshes)?))
    })
}

/// An instance's own bounds are safe for culling, but too loose around deformed meshes to frame them well.
fn as_it_stands(instance: &ModelInstance, meshes: &mut PosedMeshes) -> Result<Aabb> {
    let parts = instance.nodes().layout().parts(0);
    if parts.iter().all(|part| !part.skinned && part.weights.is_empty()) {
        return Ok(instance.bounds());
    }
    let mut extent = Aabb::EMPTY;
    meshes.for_each_part(instance, 0, |part| {
        extent = extent.union(Aabb::from_points(part.vertices.positions.iter().copied().map(Vec3::from)));
    })?;
    Ok(extent)
}
