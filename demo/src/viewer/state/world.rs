//! The scene on show, and the instance and node that the user has picked in it.

use std::collections::BTreeSet;

use glam::Vec3;
use rigwork_anim::{Animator, Animators, PosedMeshes, RayHit};
use rigwork_scene::{Aabb, InstanceId, MaterialId, ModelInstance, NodeId, Picked, Scene, VariantId};

use super::history::History;
use super::paint::Paint;
use crate::Result;
use crate::stage::{Stage, Subject};

/// More instances than this are measured by their culling bounds, which needs no skinning.
const MOST_MEASURED: usize = 64;

pub struct World {
    pub scene: Scene,
    pub animators: Animators,
    /// What the camera frames and the ground lies under.
    pub subject: Subject,
    /// The instance that the panels describe.
    pub focus: Option<InstanceId>,
    /// One of its nodes.
    pub selected: Option<NodeId>,
    /// What the last click met.
    picked: Option<Picked>,
    /// The nodes that the user has hidden.
    pub(super) hidden: BTreeSet<(InstanceId, NodeId)>,
    pub history: History,
    /// What the instances that the stroke under way has touched looked like before it.
    pub(super) before_stroke: Vec<(InstanceId, Paint)>,
    pub(super) has_unsaved_paint: bool,
    meshes: PosedMeshes,
}

impl Default for World {
    fn default() -> Self {
        Self {
            scene: Scene::new(),
            animators: Animators::new(),
            subject: Aabb::EMPTY.into(),
            focus: None,
            selected: None,
            picked: None,
            hidden: BTreeSet::new(),
            history: History::default(),
            before_stroke: Vec::new(),
            has_unsaved_paint: false,
            meshes: PosedMeshes::new(),
        }
    }
}

impl World {
    pub fn new(scene: Scene, animators: Animators) -> Self {
        let mut world = Self { scene, animators, ..Self::default() };
        world.follow_edits(true);
        world
    }

    pub fn on_stage(Stage { scene, animators, subject, first, .. }: Stage) -> Self {
        Self { scene, animators, subject, focus: Some(first), ..Self::default() }
    }

    /// Catches up with a script, which may have removed what was picked.
    pub fn follow_edits(&mut self, measure_again: bool) {
        if self.instance().is_none() {
            self.focus = self.scene.iter().next().map(|(id, _)| id);
            self.selected = None;
        }
        if measure_again {
            self.subject = self.measure().into();
        }
    }

    pub fn instance(&self) -> Option<&ModelInstance> {
        self.scene.get(self.focus?)
    }

    pub fn animator(&self) -> Option<&Animator> {
        self.animators.get(self.focus?)
    }

    /// The animators of every instance of the focused model, each with its instance's number.
    pub fn troupe(&mut self) -> impl Iterator<Item = (u32, &mut Animator)> {
        let model = self.instance().map(ModelInstance::model_key);
        let scene = &self.scene;
        let members =
            self.animators.iter_mut().filter(move |(id, _)| scene.get(*id).map(ModelInstance::model_key) == model);
        members.map(|(id, animator)| (id.index() as u32, animator))
    }

    /// Those of the [`troupe`](Self::troupe) whose clips no graph chooses.
    pub fn clip_players(&mut self) -> impl Iterator<Item = (u32, &mut Animator)> {
        self.troupe().filter(|(_, animator)| animator.graph().is_none())
    }

    /// Brings bounds and nodes up to date after a change to the animators.
    pub fn settle(&mut self) -> Result<()> {
        self.animators.settle(&mut self.scene)?;
        self.store_focused_pose();
        Ok(())
    }

    pub fn store_focused_pose(&mut self) {
        if let Some(id) = self.focus {
            self.store_pose(id);
        }
    }

    /// A crowd is posed straight into GPU memory, so whatever reads an instance's nodes asks for this first.
    pub fn store_pose(&mut self, id: InstanceId) {
        if let Some((animator, instance)) = self.animators.get_mut(id).zip(self.scene.get_mut(id)) {
            // Advancing the animators reports the same failures.
            _ = animator.store_pose(instance);
        }
    }

    /// A box around everything as it is posed now.
    pub fn measure(&mut self) -> Aabb {
        if self.scene.len() > MOST_MEASURED {
            return self.scene.bounds();
        }
        _ = self.animators.store_poses(&mut self.scene);
        let mut bounds = Aabb::EMPTY;
        for (_, instance) in self.scene.iter() {
            let measured = self.meshes.for_each_part(instance, 0, |part| {
                let points = part.vertices.positions.iter().copied().map(Vec3::from);
                bounds = bounds.union(Aabb::from_points(points.filter(|point| point.is_finite())));
            });
            if measured.is_err() {
                bounds = bounds.union(instance.bounds());
            }
        }
        bounds
    }

    /// A world-space box around the selected node's parts and those of its descendants, as they are posed now.
    pub fn selection_bounds(&self) -> Option<Aabb> {
        let instance = self.instance()?;
        let selected = self.selected?;
        let nodes = instance.nodes();
        let assets = instance.assets();
        let mut is_inside = vec![false; nodes.id_count()];
        for node in nodes.parents_first() {
            is_inside[node.id().index()] =
                node.id() == selected || node.parent().is_some_and(|id| is_inside[id.index()]);
        }
        let parts = nodes.layout().parts(0).iter().filter(|part| is_inside[part.node.index()]);
        let bounds = parts.fold(Aabb::EMPTY, |bounds, part| {
            let palette = part.palette.clone().map(|slot| *instance.placement() * nodes.palette_slot(slot));
            let weights = &nodes.morph_weights()[part.weights.clone()];
            bounds.union(assets.meshes()[part.mesh.index()].posed_bounds(part.skinned, palette, weights))
        });
        (!bounds.is_empty()).then_some(bounds)
    }

    /// The nearest surface along a ray, given by its origin and direction.
    pub fn hit(&mut self, ray: (Vec3, Vec3)) -> Option<RayHit> {
        self.meshes.raycast_animated(&self.scene, ray, |targets| self.animators.evaluate(targets)).ok()?
    }

    pub fn select(&mut self, picked: Option<Picked>) {
        self.focus = picked.map(|picked| picked.instance).or(self.focus);
        self.selected = picked.map(|picked| picked.node);
        self.picked = picked;
        self.store_focused_pose();
    }

    /// That of the part that was clicked, or else of the selected node's first.
    pub fn selected_material(&self) -> Option<MaterialId> {
        let instance = self.instance()?;
        let node = self.selected?;
        let clicked = self.picked.filter(|picked| Some(picked.instance) == self.focus && picked.node == node);
        let first = || instance.nodes().layout().parts(0).iter().find(|part| part.node == node);
        clicked.map(|picked| picked.material).or_else(|| first().map(|part| instance.material_of(part)))
    }

    /// Dresses every instance of the focused model.
    pub fn set_variant(&mut self, variant: Option<VariantId>) -> Result<()> {
        let model = self.instance().map(ModelInstance::model_key);
        for (_, instance) in self.scene.iter_mut().filter(|(_, instance)| Some(instance.model_key()) == model) {
            instance.set_variant(variant)?;
        }
        // The part that was clicked may have another material now.
        self.picked = None;
        Ok(())
    }
}
