//! What a script's objects refer to: the scene, its animators and, once something is drawn, a renderer.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rigwork_anim::{Animator, Animators, PosedMeshes, Ray, RayHit, Rig};
use rigwork_scene::{Aabb, InstanceId, Mat3x4, Model, ModelInstance, NodeId, Nodes, Scene, Transform};
use rigwork_vulkan::Renderer;

use super::asset::{Asset, SharedAsset};
use super::library::{Library, Source};
use super::scenery::Scenery;
use crate::Result;
use crate::flags::{DrawingFlags, LoadingFlags, close_renderer};

/// A script's `Model`, which has a place and a tint before anything is loaded into it.
pub struct Actor {
    pub instance: Option<InstanceId>,
    /// What that instance is of.
    pub asset: Option<SharedAsset>,
    /// The nodes that the script has shown or hidden, as opposed to a clip.
    pub visibility: BTreeMap<NodeId, bool>,
    /// As the script set it: in the world, or relative to the `carrier`.
    transform: Transform,
    tint: [f32; 4],
    carrier: Option<(InstanceId, NodeId)>,
    pub on_event: Option<mlua::Function>,
    /// What its feet are placed on.
    pub terrain: Option<Terrain>,
}

#[derive(Clone)]
pub enum Terrain {
    Actor(usize),
    /// Is given where a foot is, and says what lies under it.
    Function(mlua::Function),
}

pub struct World {
    pub scene: Scene,
    pub animators: Animators,
    pub actors: Vec<Actor>,
    pub flags: DrawingFlags,
    /// After how many frames a window closes.
    #[cfg_attr(not(feature = "viewer"), expect(dead_code))]
    pub frames: Option<u32>,
    /// How many times the script's clock has been advanced.
    pub updates: u64,
    #[cfg_attr(not(feature = "viewer"), expect(dead_code))]
    pub is_showing: bool,
    pub scenery: Scenery,
    /// The box that the floor lies under; empty until something is drawn.
    pub floor: Aabb,
    pub renderer: Option<Renderer>,
    actors_by_instance: HashMap<InstanceId, usize>,
    folder: PathBuf,
    library: Library,
    meshes: PosedMeshes,
}

const UNLOADED: &str = "nothing is loaded into this model";
const GONE: &str = "its model has since been removed or loaded anew";

impl World {
    pub fn new(folder: &Path, flags: DrawingFlags, frames: Option<u32>) -> Self {
        Self {
            scene: Scene::new(),
            animators: Animators::new(),
            actors: Vec::new(),
            flags,
            frames,
            updates: 0,
            is_showing: false,
            scenery: Scenery::default(),
            floor: Aabb::EMPTY,
            renderer: None,
            actors_by_instance: HashMap::new(),
            folder: folder.to_owned(),
            library: Library::default(),
            meshes: PosedMeshes::new(),
        }
    }

    /// Where a path that the script wrote leads.
    pub fn path(&self, relative: &str) -> PathBuf {
        self.folder.join(relative)
    }

    pub fn add_actor(&mut self) -> usize {
        self.actors.push(Actor {
            instance: None,
            asset: None,
            visibility: BTreeMap::new(),
            transform: Transform::IDENTITY,
            tint: [1.0; 4],
            carrier: None,
            on_event: None,
            terrain: None,
        });
        self.actors.len() - 1
    }

    /// Gives an actor a new instance. When loading fails, it keeps the one that it had.
    pub fn load(&mut self, actor: usize, source: &Source) -> Result<()> {
        let asset = self.library.asset(source, &self.flags.loading)?;
        self.put(actor, asset)
    }

    /// Gives an actor a new instance of `asset`.
    pub fn put(&mut self, actor: usize, asset: SharedAsset) -> Result<()> {
        self.unload(actor);
        let id = self.scene.add(asset.borrow().model.instance());
        self.scene[id].set_tint(self.actors[actor].tint);
        self.animators.attach(id, &asset.borrow().rig);
        self.actors_by_instance.insert(id, actor);
        self.actors[actor].instance = Some(id);
        self.actors[actor].asset = Some(asset);
        self.set_transform(actor, self.actors[actor].transform)
    }

    pub fn unload(&mut self, actor: usize) {
        self.detach(actor);
        self.actors[actor].transform = self.transform(actor);
        self.actors[actor].asset = None;
        self.actors[actor].terrain = None;
        self.actors[actor].visibility.clear();
        if let Some(id) = self.actors[actor].instance.take() {
            self.actors_by_instance.remove(&id);
            self.scene.remove(id);
            self.animators.detach(id, &mut self.scene);
        }
    }

    pub fn instance_of(&self, actor: usize) -> Result<InstanceId> {
        Ok(self.actors[actor].instance.ok_or(UNLOADED)?)
    }

    pub fn asset_of(&self, actor: usize) -> Result<SharedAsset> {
        Ok(self.actors[actor].asset.clone().ok_or(UNLOADED)?)
    }

    pub fn actor_of(&self, instance: InstanceId) -> Result<usize> {
        Ok(*self.actors_by_instance.get(&instance).ok_or(GONE)?)
    }

    /// Changes the parts of an actor's asset, for every actor that shares it.
    pub fn edit_parts(&mut self, actor: usize, change: impl FnOnce(&mut Model) -> Result<()>) -> Result<()> {
        let shared = self.asset_of(actor)?;
        let mut asset = shared.borrow_mut();
        let before = asset.model.nodes().clone();
        change(&mut asset.model)?;
        let parts = |nodes: &Nodes| nodes.iter().map(|node| node.parts().to_vec()).collect::<Vec<_>>();
        if parts(&before) == parts(asset.model.nodes()) {
            return Ok(());
        }
        // The animators that there are follow the edit. Later ones get a rig that needs no following.
        asset.rig = Rig::new(&asset.model);
        for id in self.instances_of(&shared) {
            asset.update_parts_of(&mut self.scene[id])?;
        }
        Ok(())
    }

    /// Adds clips to an actor's asset, and lets every actor that shares it play on with them.
    pub fn add_clips<T>(
        &mut self,
        actor: usize,
        add: impl FnOnce(&mut Asset, &LoadingFlags) -> Result<T>,
    ) -> Result<T> {
        let shared = self.asset_of(actor)?;
        let mut asset = shared.borrow_mut();
        let known = asset.model.assets().clips().len();
        let added = add(&mut asset, &self.flags.loading);
        let clips = &asset.model.assets().clips()[known..];
        if clips.is_empty() {
            return added;
        }

        // Actors that were loaded before a merge have an earlier rig. Each rig is grown once.
        let mut grown = vec![(asset.rig.clone(), asset.rig.with_clips(clips)?)];
        for id in self.instances_of(&shared) {
            let (animator, _) = self.character(id)?;
            if grown.iter().all(|(old, _)| old != animator.rig()) {
                grown.push((animator.rig().clone(), animator.rig().with_clips(clips)?));
            }
        }
        for (_, rig) in &grown {
            self.animators.set_rig(rig);
        }
        asset.rig = grown.swap_remove(0).1;
        added
    }

    fn instances_of(&self, asset: &SharedAsset) -> Vec<InstanceId> {
        let sharers = self.actors.iter().filter(|actor| actor.asset.as_ref().is_some_and(|own| Rc::ptr_eq(own, asset)));
        sharers.filter_map(|sharer| sharer.instance).collect()
    }

    pub fn set_visible(&mut self, instance: InstanceId, node: NodeId, is_visible: bool) -> Result<()> {
        let actor = self.actor_of(instance)?;
        self.scene[instance].nodes_mut().set_visible(node, is_visible)?;
        self.actors[actor].visibility.insert(node, is_visible);
        Ok(())
    }

    pub fn character(&mut self, id: InstanceId) -> Result<(&mut Animator, &ModelInstance)> {
        Ok(self.animators.get_mut(id).zip(self.scene.get(id)).ok_or(GONE)?)
    }

    fn carrier(&self, actor: usize) -> Option<(InstanceId, NodeId)> {
        self.actors[actor].carrier.filter(|&(carrier, _)| self.scene.get(carrier).is_some())
    }

    /// What the script set, unless root motion or a former carrier has moved the instance since.
    pub fn transform(&self, actor: usize) -> Transform {
        let Actor { instance, transform, .. } = self.actors[actor];
        let placement = instance.filter(|_| self.carrier(actor).is_none()).map(|id| self.scene[id].placement());
        placement.filter(|&&placement| placement != transform.into()).map_or(transform, Transform::from_matrix_lossy)
    }

    pub fn set_transform(&mut self, actor: usize, transform: Transform) -> Result<()> {
        if !transform.is_finite() {
            return Err("a model's position, rotation and scale must be finite".into());
        }
        self.actors[actor].transform = transform;
        match (self.actors[actor].instance, self.carrier(actor)) {
            (Some(_), Some((carrier, bone))) => self.attach(actor, carrier, bone)?,
            (Some(id), None) => self.scene[id].set_placement(transform),
            (None, _) => {}
        }
        Ok(())
    }

    pub fn set_tint(&mut self, actor: usize, tint: [f32; 4]) {
        self.actors[actor].tint = tint;
        if let Some(id) = self.actors[actor].instance {
            self.scene[id].set_tint(tint);
        }
    }

    /// Makes the actor's transform relative to a bone.
    pub fn attach(&mut self, actor: usize, carrier: InstanceId, bone: NodeId) -> Result<()> {
        let rider = self.instance_of(actor)?;
        let offset = Mat3x4::from(self.actors[actor].transform);
        let (animator, instance) = self.character(carrier)?;
        let placement = animator.world_transform(bone, instance)? * offset;
        self.animators.attach_to_bone(rider, carrier, bone, offset)?;
        self.scene[rider].set_placement(placement);
        self.actors[actor].carrier = Some((carrier, bone));
        Ok(())
    }

    pub fn detach(&mut self, actor: usize) {
        if let Some((id, _)) = self.actors[actor].instance.zip(self.actors[actor].carrier.take()) {
            self.animators.detach_from_bone(id);
        }
    }

    /// Brings bounds and attachments up to date with what the script has changed, without letting time pass.
    pub fn settle(&mut self) -> Result<()> {
        Ok(self.animators.settle(&mut self.scene)?)
    }

    /// The nearest surface along `ray`, of the whole scene or of `only` one actor.
    pub fn raycast(&mut self, only: Option<usize>, ray: Ray) -> Result<Option<RayHit>> {
        let Some(actor) = only else {
            self.settle()?;
            return Ok(self.meshes.raycast_animated(&self.scene, ray, |targets| self.animators.evaluate(targets))?);
        };
        // A scene of its own holds a posed copy, which shares its meshes.
        let id = self.instance_of(actor)?;
        let (animator, instance) = self.animators.get_mut(id).zip(self.scene.get_mut(id)).ok_or(GONE)?;
        animator.store_pose(instance)?;
        let mut alone = Scene::new();
        alone.add(instance.clone());
        let mut hit = self.meshes.raycast(&alone, ray)?;
        if let Some(hit) = &mut hit {
            hit.instance = id;
        }
        Ok(hit)
    }

    pub fn close(self) -> Result<()> {
        self.renderer.map_or(Ok(()), close_renderer)
    }
}
