//! Finds the nearest posed triangle along a ray: instances by their bounds, then parts by theirs, then triangles.

use std::mem;

use glam::{DMat3, DVec3, Vec3};
use rigwork_scene::{Aabb, InstanceId, Mat3x4, MeshId, NodeId, PoseRequest, PoseTargets, Result, Scene};

use super::box_tree::{Seeker, Triangle};
use super::posed::{Placing, PosedInstance};
use super::work::{Budget, VISITS_FOR_A_COPY};
use super::{PosedMeshes, Ray};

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
    /// [`Limit`](rigwork_scene::ErrorKind::Limit) when it would take more than 500 million visits to triangles.
    pub fn raycast(&mut self, scene: &Scene, ray: impl Into<Ray>) -> Result<Option<RayHit>> {
        self.raycast_animated(scene, ray, |_| ())
    }

    /// As [`raycast`](Self::raycast), for a scene whose animators pose instances without touching their nodes.
    ///
    /// As a renderer does, it asks `pose` for the poses of instances that have
    /// [animated bounds](rigwork_scene::ModelInstance::set_animated_bounds), but only of those near the ray. To
    /// paint at the hit, use [`Scene::paint_animated`].
    ///
    /// # Errors
    /// As for [`raycast`](Self::raycast).
    pub fn raycast_animated(
        &mut self,
        scene: &Scene,
        ray: impl Into<Ray>,
        mut pose: impl FnMut(PoseTargets<'_>),
    ) -> Result<Option<RayHit>> {
        let mut search = Search { ray: ray.into(), nearest: None, budget: Budget::FULL };
        self.trees.begin_query();

        // List the instances whose bounds the ray enters, nearest first.
        let mut candidates = mem::take(&mut self.candidates);
        candidates.clear();
        candidates.extend(scene.iter().filter_map(|(id, instance)| {
            let animated = instance.animated_bounds().map(|sphere| sphere.transformed(instance.placement()).aabb());
            Some((search.ray.enters(&instance.bounds().union(animated.unwrap_or_default()))?, id))
        }));
        candidates.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));

        // Each hit shortens the ray, which rules out all that it enters later.
        for &(distance, id) in &candidates {
            if distance > search.ray.max_distance {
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

        // Ask for the pose of an animated instance. Without an answer, its nodes have it.
        let mut requests = [PoseRequest::new(id, 0, 0, f32::INFINITY)];
        if instance.animated_bounds().is_some() {
            self.palette.resize(instance.nodes().layout().palette_len(), Mat3x4::IDENTITY);
            self.weights.resize(instance.nodes().layout().weight_count(), 0.0);
            pose(PoseTargets::new(scene, &mut requests, &mut self.palette, &mut self.weights));
        }
        if !requests[0].written {
            return self.as_nodes_stand(instance, |this, posed| search.through(this, id, posed));
        }
        let palette = mem::take(&mut self.palette);
        let weights = mem::take(&mut self.weights);
        let result = search.through(self, id, PosedInstance { instance, palette: &palette, weights: &weights });
        self.palette = palette;
        self.weights = weights;
        result
    }
}

struct Search {
    /// Ends at the nearest hit so far.
    ray: Ray,
    nearest: Option<RayHit>,
    budget: Budget,
}

impl Search {
    /// Looks for a nearer hit in one instance.
    fn through(&mut self, meshes: &mut PosedMeshes, instance: InstanceId, posed: PosedInstance) -> Result<()> {
        let assets = posed.instance.assets();
        let parts = posed.instance.nodes().layout().parts(0);
        self.budget.spend(parts.iter().map(|part| part.copy_count()).sum(), VISITS_FOR_A_COPY)?;
        for part in parts {
            if self.ray.passes_through(&posed.instance.nodes().get(part.node)?) {
                continue;
            }
            let mesh = &assets.meshes()[part.mesh.index()];
            mesh.geometry()?;
            self.budget.spend(1, mesh.joint_count())?;

            // A part is deformed only if the ray comes near one of its copies.
            let bounds = posed.local_bounds(part, mesh);
            let is_near = |ray: Ray, placing: &Placing| LocalRay::new(ray, placing).enters(&bounds).is_some();
            if mesh.triangle_count() == 0 || !posed.placings(part, mesh).any(|placing| is_near(self.ray, &placing)) {
                continue;
            }
            let undeformed = posed.undeformed(part);
            self.budget.spend(usize::from(undeformed.is_none()), mesh.vertex_count())?;
            let positions = meshes.shaper.local_positions(posed, part, mesh)?;
            let mut triangles = meshes.trees.triangles(undeformed, mesh)?;

            // All copies share that shape.
            for (copy, placing) in posed.placings(part, mesh).enumerate() {
                if !is_near(self.ray, &placing) {
                    continue;
                }
                let mut seeker = Nearest { ray: LocalRay::new(self.ray, &placing), positions, found: None };
                triangles.search(&mut seeker, &mut self.budget)?;
                let Some(Found { triangle, distance, barycentric, normal }) = seeker.found else { continue };
                self.ray.max_distance = distance;
                self.nearest = Some(RayHit {
                    instance,
                    node: part.node,
                    part: part.part,
                    copy,
                    mesh: part.mesh,
                    triangle: triangle as usize,
                    barycentric,
                    point: self.ray.at(distance),
                    normal: if placing.mirrored { -normal } else { normal },
                    distance,
                });
            }
        }
        Ok(())
    }
}

/// A ray, for the local shape of one copy. The shape is turned to meet it, since a placing may have no inverse.
struct LocalRay {
    ray: Ray,
    linear: DMat3,
    /// The same, for boxes.
    turn: Mat3x4,
}

impl LocalRay {
    fn new(ray: Ray, placing: &Placing) -> Self {
        let turn = Mat3x4::from_linear_translation(placing.linear.as_mat3(), Vec3::ZERO);
        Self { ray: ray.relative_to(placing.translation), linear: placing.linear, turn }
    }

    fn enters(&self, bounds: &Aabb) -> Option<f32> {
        self.ray.enters(&bounds.transformed(&self.turn))
    }
}

#[derive(Clone, Copy)]
struct Found {
    triangle: u32,
    distance: f32,
    barycentric: Vec3,
    normal: Vec3,
}

/// Looks for the nearest triangle of one copy; of several, the first in the mesh.
struct Nearest<'a> {
    ray: LocalRay,
    positions: &'a [[f32; 3]],
    found: Option<Found>,
}

impl Seeker for Nearest<'_> {
    fn least_within(&self, bounds: &Aabb) -> f64 {
        self.ray.enters(bounds).map_or(f64::INFINITY, f64::from)
    }

    fn best(&self) -> f64 {
        // A triangle at just this distance is still of interest, since it may come earlier in the mesh.
        f64::from(self.ray.ray.max_distance.next_up())
    }

    fn consider(&mut self, triangle: Triangle) {
        let corners: [DVec3; 3] = triangle.corners(self.positions).map(|corner| self.ray.linear * corner.as_dvec3());
        let Some((distance, barycentric)) = self.ray.ray.meets(corners) else { return };
        if self.found.is_none_or(|found| (distance, triangle.index) < (found.distance, found.triangle)) {
            let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]).normalize_or_zero().as_vec3();
            self.found = Some(Found { triangle: triangle.index, distance, barycentric, normal });
            self.ray.ray.max_distance = distance;
        }
    }
}
