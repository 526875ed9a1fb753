//! The points that one instance reaches, over the poses that it will take.

use glam::{DVec3, Vec3};
use rigwork_anim::{Animator, PosedMeshes, Rig};
use rigwork_scene::{Aabb, DrawPart, Model, ModelInstance};

use crate::Result;

/// With more vertices than this over all poses, visiting each would hold up the first frame.
const MOST_VERTICES: usize = 2_000_000;

/// An instance's own bounds are safe for culling, but too loose to frame it well.
pub struct Outline(Vec<Vec3>);

impl Outline {
    /// `pose` takes the number of one of the `samples`.
    pub fn new(
        model: &Model,
        rig: Option<&Rig>,
        samples: u32,
        pose: impl Fn(&mut Animator, u32) -> Result<()>,
    ) -> Result<Self> {
        let mut instance = model.instance();
        let mut meshes = PosedMeshes::new();
        let mut outline = Self(Vec::new());
        let samples = if rig.is_some() { samples } else { 1 };
        let vertices = vertices_drawn(&instance);
        for sample in 0..samples {
            if let Some(rig) = rig {
                let mut animator = Animator::new(rig);
                pose(&mut animator, sample)?;
                animator.update(0.0, &mut instance)?;
            }
            if vertices.saturating_mul(samples as usize) <= MOST_VERTICES {
                outline.add_vertices(&instance, &mut meshes)?;
            } else if !instance.bounds().is_empty() {
                outline.0.extend(instance.bounds().corners());
            }
        }
        Ok(outline)
    }

    /// Every instance of a scene, as its nodes stand.
    #[cfg(feature = "lua")]
    pub fn of_scene(scene: &rigwork_scene::Scene) -> Result<Self> {
        let mut meshes = PosedMeshes::new();
        let mut outline = Self(Vec::new());
        for (_, instance) in scene.iter().filter(|(_, instance)| !instance.bounds().is_empty()) {
            if outline.0.len().saturating_add(vertices_drawn(instance)) <= MOST_VERTICES {
                outline.add_vertices(instance, &mut meshes)?;
            } else {
                outline.0.extend(instance.bounds().corners());
            }
        }
        Ok(outline)
    }

    fn add_vertices(&mut self, instance: &ModelInstance, meshes: &mut PosedMeshes) -> Result<()> {
        Ok(meshes.for_each_part(instance, 0, |part| {
            // A vertex that no index names is not drawn, wherever it lies.
            let positions = part.vertices.positions;
            let indices = part.geometry.indices.as_ref();
            let mut is_drawn = vec![indices.is_none(); positions.len()];
            for &vertex in indices.into_iter().flatten() {
                is_drawn[vertex as usize] = true;
            }
            let drawn = positions.iter().zip(is_drawn).filter(|&(_, is_drawn)| is_drawn);
            self.0.extend(drawn.map(|(&position, _)| Vec3::from(position)).filter(|point| point.is_finite()));
        })?)
    }

    pub fn bounds(&self) -> Aabb {
        Aabb::from_points(self.0.iter().copied())
    }

    /// The largest dot product of a point with `direction`.
    pub fn reach(&self, direction: DVec3) -> f64 {
        self.0.iter().map(|point| point.as_dvec3().dot(direction)).fold(f64::NEG_INFINITY, f64::max)
    }
}

/// Over all copies. Corners are visited too, so a mesh with more of them than a closed surface has is charged for those.
fn vertices_drawn(instance: &ModelInstance) -> usize {
    const CORNERS_A_VERTEX: usize = 6;
    let assets = instance.assets();
    let cost = |part: &DrawPart| {
        let mesh = &assets.meshes()[part.mesh.index()];
        let corners = mesh.geometry().map_or(0, |geometry| geometry.corner_count());
        mesh.vertex_count().max(corners / CORNERS_A_VERTEX).saturating_mul(part.copy_count())
    };
    instance.nodes().layout().parts(0).iter().map(cost).fold(0, usize::saturating_add)
}
