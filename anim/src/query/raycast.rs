//! Finds the nearest posed triangle along a ray: instances by their bounds, then parts by theirs, then triangles.

use std::cell::Cell;
use std::mem;

use glam::Vec3;
use rigwork_scene::{DrawPart, InstanceId, Mat3x4, Mesh, MeshId, NodeId, PoseRequest, PoseTargets, Result, Scene};

use super::posed_meshes::{Detail, Posed};
use super::{PosedMeshes, PosedPart, Ray};

/// Where a ray met a scene.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// The instance.
    pub instance: InstanceId,
    /// The node that draws the triangle.
    pub node: NodeId,
    /// The part's index among that node's parts.
    pub part: usize,
    /// Which of the node's copies it is; zero for a node without any.
    pub copy: usize,
    /// The part's mesh at the finest level of detail.
    pub mesh: MeshId,
    /// The index among the mesh's [triangles](rigwork_scene::Geometry::triangles).
    pub triangle: usize,
    /// The weight of each of the triangle's corners at the point, for interpolating their attributes.
    pub barycentric: Vec3,
    /// In world space.
    pub point: Vec3,
    /// The unit normal of the triangle's front, in world space. The ray may have met either side.
    pub normal: Vec3,
    /// From the ray's origin, in metres.
    pub distance: f32,
}

/// An instance whose bounds the ray enters, after the distance at which it does.
pub(super) type Candidate = (f32, InstanceId);

impl PosedMeshes {
    /// The nearest triangle that `ray` meets, with each instance at its finest level of detail and as its nodes stand.
    ///
    /// Triangles are hit from both sides, whatever their material.
    ///
    /// # Errors
    /// When an instance near the ray has a model that released its CPU copies.
    pub fn raycast(&mut self, scene: &Scene, ray: impl Into<Ray>) -> Result<Option<RayHit>> {
        self.raycast_animated(scene, ray, |_| ())
    }

    /// As [`raycast`](Self::raycast), for a scene whose animators pose instances without touching their nodes.
    ///
    /// As a renderer does, it asks `pose` for the poses of instances that have
    /// [animated bounds](rigwork_scene::ModelInstance::set_animated_bounds), but only of those near the ray.
    ///
    /// # Errors
    /// When an instance near the ray has a model that released its CPU copies.
    pub fn raycast_animated(
        &mut self,
        scene: &Scene,
        ray: impl Into<Ray>,
        mut pose: impl FnMut(PoseTargets<'_>),
    ) -> Result<Option<RayHit>> {
        let mut search = Search { ray: Cell::new(ray.into()), nearest: None };
        let mut candidates = mem::take(&mut self.candidates);
        candidates.clear();
        candidates.extend(scene.iter().filter_map(|(id, instance)| {
            let animated = instance.animated_bounds().map(|sphere| sphere.transformed(instance.placement()).aabb());
            Some((search.ray.get().enters(&instance.bounds().union(animated.unwrap_or_default()))?, id))
        }));
        candidates.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        for &(distance, id) in &candidates {
            if distance > search.ray.get().max_distance {
                break;
            }
            self.search_instance(scene, id, &mut pose, &mut search)?;
        }
        self.candidates = candidates;
        Ok(search.nearest)
    }

    fn search_instance(
        &mut self,
        scene: &Scene,
        id: InstanceId,
        pose: &mut dyn FnMut(PoseTargets<'_>),
        search: &mut Search,
    ) -> Result<()> {
        let instance = &scene[id];
        let mut requests = [PoseRequest::new(id, 0, 0, f32::INFINITY)];
        if instance.animated_bounds().is_some() {
            self.palette.resize(instance.nodes().layout().palette_len(), Mat3x4::IDENTITY);
            self.weights.resize(instance.nodes().layout().weight_count(), 0.0);
            pose(PoseTargets::new(scene, &mut requests, &mut self.palette, &mut self.weights));
        }
        if !requests[0].written {
            return self.as_nodes_stand(instance, |this, posed| search.through(this, id, posed));
        }
        let (palette, weights) = (mem::take(&mut self.palette), mem::take(&mut self.weights));
        let result = search.through(self, id, Posed { instance, palette: &palette, weights: &weights });
        (self.palette, self.weights) = (palette, weights);
        result
    }
}

struct Search {
    /// Ends at the nearest hit so far.
    ray: Cell<Ray>,
    nearest: Option<RayHit>,
}

impl Search {
    fn through(&mut self, meshes: &mut PosedMeshes, instance: InstanceId, posed: Posed) -> Result<()> {
        let Self { ray, nearest } = self;
        let is_near = |mesh: &Mesh, part: &DrawPart, palette: &[Mat3x4]| {
            let bounds = mesh.posed_bounds(part.skinned, palette.iter().copied(), &posed.weights[part.weights.clone()]);
            mesh.triangle_count() > 0 && ray.get().enters(&bounds).is_some()
        };
        meshes.visit(posed, Detail::FINEST_POSITIONS, is_near, |part| {
            if let Some(hit) = nearest_in_part(ray.get(), instance, &part) {
                ray.set(ray.get().with_max_distance(hit.distance));
                *nearest = Some(hit);
            }
        })
    }
}

fn nearest_in_part(ray: Ray, instance: InstanceId, posed: &PosedPart) -> Option<RayHit> {
    let hits = posed.triangles().enumerate().filter_map(|(index, corners)| Some((ray.meets(corners)?, index, corners)));
    let ((distance, barycentric), triangle, corners) = hits.min_by(|a, b| a.0.0.total_cmp(&b.0.0))?;
    let [a, b, c] = corners.map(|corner| corner.as_dvec3());
    let normal = (b - a).cross(c - a).normalize_or_zero().as_vec3();
    let DrawPart { node, part, mesh, .. } = *posed.part;
    Some(RayHit {
        instance,
        node,
        part,
        copy: posed.copy,
        mesh,
        triangle,
        barycentric,
        point: ray.at(distance),
        normal: if posed.mirrored { -normal } else { normal },
        distance,
    })
}
