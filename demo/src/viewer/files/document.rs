//! A model, and the flags that set it on its stage.

use std::path::{Path, PathBuf};

use rigwork_anim::graph::Description;
use rigwork_anim::{Graph, Rig, Springs};
use rigwork_scene::Model;

use crate::flags::DrawingFlags;
use crate::stage::{self, Motion, Stage};
use crate::{Result, about, inputs};

/// Springs are swung for every instance, seen or not, which a larger crowd cannot afford.
const MOST_SWINGING: usize = 100;

#[derive(Debug, Clone)]
pub struct Request {
    /// `None` is the built-in character.
    pub path: Option<PathBuf>,
    pub flags: DrawingFlags,
    /// The files whose clips the user has added since it was opened.
    pub added_clips: Vec<PathBuf>,
    /// The file of the graph that it runs.
    pub graph: Option<PathBuf>,
}

impl Request {
    pub fn new(path: Option<&Path>, flags: &DrawingFlags) -> Self {
        Self { path: path.map(Path::to_owned), flags: flags.clone(), added_clips: Vec::new(), graph: None }
    }

    pub fn is_for(&self, file: &Path) -> bool {
        self.path.as_deref().is_some_and(|own| inputs::is_same_file(own, file))
    }

    pub fn name(&self) -> String {
        let Some(path) = &self.path else { return "Built-in character".to_owned() };
        path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
    }
}

/// The viewer keeps the flags in step with the user's choices, so that a reload or a new crowd looks as before.
pub struct Document {
    pub request: Request,
    pub model: Model,
    pub graph: Option<Description>,
}

impl Document {
    /// Every instance of a model that can move gets an animator, whether or not it plays anything yet.
    pub fn stage(&self) -> Result<Stage> {
        let model = &self.model;
        let flags = &self.request.flags;
        let mut stage = Stage::new(model, flags, Motion::Playing)?;
        let has_morphs = model.assets().meshes().iter().any(|mesh| !mesh.morph_names().is_empty());
        let swinging =
            model.avatar().filter(|avatar| !avatar.springs().is_empty() && stage.scene.len() <= MOST_SWINGING);
        let can_move = has_morphs || !model.assets().clips().is_empty() || swinging.is_some() || self.graph.is_some();
        if stage.animators.is_empty() && can_move {
            let rig = Rig::new(model);
            for (id, _) in stage.scene.iter() {
                stage.animators.attach(id, &rig);
            }
        }
        if let Some(rig) = stage.animators.get(stage.first).map(|animator| animator.rig().clone()) {
            let springs = swinging.map(|avatar| Springs::of_avatar(&rig, avatar)).transpose()?;
            let graph = self.graph.clone().map(|description| Graph::new(&rig, description)).transpose();
            let graph = graph.map_err(|error| about(self.request.graph.as_deref(), error.into()))?;
            for (id, animator) in stage.animators.iter_mut() {
                animator.set_springs(springs.as_ref())?;
                if let Some(graph) = &graph {
                    animator.set_graph(Some(graph))?;
                    // Up to a second's lead keeps a crowd out of step.
                    animator.advance(stage::phase_of(id.index() as u32))?;
                }
            }
            stage.animators.settle(&mut stage.scene)?;
        }
        if let Some(variant) = flags.loading.variant(model)? {
            for (_, instance) in stage.scene.iter_mut() {
                instance.set_variant(Some(variant))?;
            }
        }
        Ok(stage)
    }

    /// Drops the choices that name something which a new version of the file no longer has.
    pub fn forget_what_is_gone(&mut self) {
        let model = &self.model;
        let flags = &mut self.request.flags;
        if flags.posing.clip(model).is_err() {
            flags.posing.clip = None;
        }
        if flags.loading.variant(model).is_err() {
            flags.loading.variant = None;
        }
        let meshes = model.assets().meshes();
        flags.posing.morph.retain(|(name, _)| meshes.iter().any(|mesh| mesh.morph_names().contains(name)));
        // The viewer's own camera stays as it is over a reload.
        flags.camera.camera = None;
    }
}
