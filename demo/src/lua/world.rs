//! What a script's objects refer to: the scene, its animators and, once something is drawn, a renderer.

use std::path::{Path, PathBuf};

use rigwork_anim::{Animator, Animators};
use rigwork_scene::{InstanceId, Mat3x4, ModelInstance, NodeId, Scene, Transform};
use rigwork_vulkan::Renderer;

use super::library::{Library, Source};
use crate::flags::{DrawingFlags, close_renderer};
use crate::output::PictureFile;
use crate::{Result, stage};

/// A script's `Model`, which has a place and a tint before anything is loaded into it.
pub struct Actor {
    pub instance: Option<InstanceId>,
    /// As the script set it: in the world, or relative to the `carrier`.
    transform: Transform,
    tint: [f32; 4],
    carrier: Option<(InstanceId, NodeId)>,
    pub on_event: Option<mlua::Function>,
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
    folder: PathBuf,
    library: Library,
    renderer: Option<Renderer>,
}

const UNLOADED: &str = "nothing is loaded into this model";
const GONE: &str = "its model has since been removed or loaded anew";

impl World {
    pub fn new(folder: &Path, flags: DrawingFlags, frames: Option<u32>) -> Self {
        let (scene, animators, actors, library) = Default::default();
        let folder = folder.to_owned();
        Self { scene, animators, actors, flags, frames, updates: 0, is_showing: false, folder, library, renderer: None }
    }

    /// Where a path that the script wrote leads.
    pub fn path(&self, relative: &str) -> PathBuf {
        self.folder.join(relative)
    }

    pub fn add_actor(&mut self) -> usize {
        let transform = Transform::IDENTITY;
        self.actors.push(Actor { instance: None, transform, tint: [1.0; 4], carrier: None, on_event: None });
        self.actors.len() - 1
    }

    /// Gives an actor a new instance. When loading fails, it keeps the one that it had.
    pub fn load(&mut self, actor: usize, source: &Source) -> Result<()> {
        let (mut instance, rig) = self.library.instance(source, &self.flags.loading)?;
        self.unload(actor);
        instance.set_tint(self.actors[actor].tint);
        let id = self.scene.add(instance);
        self.animators.attach(id, &rig);
        self.actors[actor].instance = Some(id);
        self.set_transform(actor, self.actors[actor].transform)
    }

    pub fn unload(&mut self, actor: usize) {
        self.detach(actor);
        self.actors[actor].transform = self.transform(actor);
        if let Some(id) = self.actors[actor].instance.take() {
            self.scene.remove(id);
            self.animators.detach(id, &mut self.scene);
        }
    }

    pub fn instance_of(&self, actor: usize) -> Result<InstanceId> {
        Ok(self.actors[actor].instance.ok_or(UNLOADED)?)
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
        let (rider, offset) = (self.instance_of(actor)?, Mat3x4::from(self.actors[actor].transform));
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
        Ok(self.animators.advance(0.0, &mut self.scene)?)
    }

    pub fn screenshot(&mut self, path: &str) -> Result<()> {
        // The camera, the lights and the ground go by the nodes.
        self.settle()?;
        self.animators.store_poses(&mut self.scene)?;
        let subject = stage::subject_of(&self.scene)?;
        let (mut view, _) = subject.view(&self.flags.camera, self.flags.picture.aspect(), false);
        let mut picture = PictureFile::create(&self.path(path), self.flags.picture.size, None)?;
        let renderer = match &mut self.renderer {
            Some(renderer) => renderer,
            empty => empty.insert(self.flags.offscreen_renderer()?),
        };
        if let Some(ground) = &mut renderer.settings_mut().ground {
            ground.bounds = Some(subject.bounds);
        }
        let mut frame = renderer.begin(&self.scene, &mut view)?;
        self.animators.evaluate(frame.poses());
        frame.draw()?;
        picture.add(&renderer.read_picture()?)?;
        picture.finish()
    }

    pub fn close(self) -> Result<()> {
        self.renderer.map_or(Ok(()), close_renderer)
    }
}
