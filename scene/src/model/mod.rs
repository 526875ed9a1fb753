//! A model: shared assets and the node tree that its instances start from.

mod append;
mod builder;
mod edit;
mod painted;
#[cfg(feature = "recoil")]
mod recoil;
pub(crate) mod source;
mod validate;

use std::collections::HashSet;
use std::sync::Arc;

pub use builder::ModelBuilder;
#[cfg(feature = "recoil")]
pub use recoil::RecoilProperties;

use crate::image::decode_all;
use crate::shared::Shared;
use crate::{Aabb, Assets, Avatar, Disposable, Extras, ModelInstance, NodeId, Nodes, NodesMut, Result, Stamp, Warning};

/// One of the arrangements that a file offers.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct ModelScene {
    /// Need not be unique.
    pub name: String,
    /// The nodes that it shows, with their descendants.
    pub roots: Vec<NodeId>,
    /// Application data.
    pub extras: Extras,
}

impl ModelScene {
    /// A scene of these nodes.
    pub fn new(name: impl Into<String>, roots: Vec<NodeId>) -> Self {
        Self { name: name.into(), roots, extras: Extras::default() }
    }
}

/// Geometry, materials, images, skins, clips and a node tree. A model is never drawn itself: its
/// [instances](Self::instance) are.
///
/// Edits to its nodes reach only instances made afterwards. Its materials, images and meshes are live in all.
#[derive(Debug)]
pub struct Model {
    shared: Arc<Shared>,
    /// The same state that `shared` publishes, held here so that reading takes no lock.
    assets: Arc<Assets>,
    nodes: Nodes,
    scenes: Vec<ModelScene>,
    chosen_scene: Option<usize>,
    pub(crate) notes: Notes,
}

/// What a model says about itself, none of which affects drawing.
#[derive(Debug, Clone, Default)]
pub(crate) struct Notes {
    pub copyright: String,
    pub extras: Extras,
    pub asset_extras: Extras,
    pub warnings: Vec<Warning>,
    pub extensions_used: Vec<String>,
    pub source: Arc<source::Source>,
    /// The name and text of each extension that came with an appended model, and counts in that one's indices.
    pub displaced_extensions: HashSet<(String, String)>,
    pub avatar: Option<Arc<Avatar>>,
    #[cfg(feature = "recoil")]
    pub recoil: Option<RecoilProperties>,
}

impl Model {
    /// An instance at the origin. It allocates nothing until it is edited.
    pub fn instance(&self) -> ModelInstance {
        ModelInstance::new(Arc::clone(&self.shared), self.nodes.clone())
    }

    /// An instance that draws only `root` and its descendants, where they stand in the model. Ids stay the same.
    /// Of the other nodes it keeps those that move it: ancestors and joints.
    ///
    /// # Errors
    /// When there is no such node.
    pub fn instance_of(&self, root: NodeId) -> Result<ModelInstance> {
        let mut instance = self.instance();
        instance.nodes_mut().isolate(root)?;
        Ok(instance)
    }

    /// Tells this model from every other, whatever its edits. Its instances report the same key.
    pub fn key(&self) -> Stamp {
        self.shared.key
    }

    /// Its meshes, materials, images, skins, clips, cameras and lights.
    pub fn assets(&self) -> &Assets {
        &self.assets
    }

    /// The nodes that new instances start with.
    pub fn nodes(&self) -> &Nodes {
        &self.nodes
    }

    /// Edits the nodes that new instances start with.
    pub fn nodes_mut(&mut self) -> NodesMut<'_> {
        NodesMut::new(&mut self.nodes, &self.shared.assets, None)
    }

    /// A box that holds what an instance at the origin draws. Around skinned and morphed meshes it is not tight.
    pub fn bounds(&self) -> Aabb {
        self.nodes.bounds(&self.assets)
    }

    /// The file's scenes. The chosen one follows the edits made to the nodes.
    pub fn scenes(&self) -> Vec<ModelScene> {
        let mut scenes = self.scenes.clone();
        for (index, scene) in scenes.iter_mut().enumerate() {
            if Some(index) == self.chosen_scene {
                scene.roots = self.shown_roots();
            } else {
                scene.roots.retain(|&root| self.nodes.get(root).is_ok());
            }
        }
        scenes
    }

    /// The scene that new instances show. A model with no scenes shows every node.
    pub fn chosen_scene(&self) -> Option<usize> {
        self.chosen_scene
    }

    /// Chooses the scene that new instances show.
    ///
    /// # Errors
    /// When there is no such scene.
    pub fn choose_scene(&mut self, index: usize) -> Result<()> {
        self.scenes = self.scenes();
        let roots = validate::scene_roots(&self.scenes, index)?;
        self.nodes_mut().list(|node, _| roots.contains(&node));
        self.chosen_scene = Some(index);
        Ok(())
    }

    /// The topmost nodes of the chosen scene.
    fn shown_roots(&self) -> Vec<NodeId> {
        let in_scene = |node: NodeId| self.nodes.get(node).is_ok_and(|node| node.is_in_scene());
        let topmost = self.nodes.iter().filter(|node| node.is_in_scene() && !node.parent().is_some_and(in_scene));
        topmost.map(|node| node.id()).collect()
    }

    /// What was repaired or left out while loading.
    pub fn warnings(&self) -> &[Warning] {
        &self.notes.warnings
    }

    /// The file's copyright notice; empty when it has none.
    pub fn copyright(&self) -> &str {
        &self.notes.copyright
    }

    /// The glTF extensions that its file says it uses.
    pub fn extensions_used(&self) -> &[String] {
        &self.notes.extensions_used
    }

    /// The application data of the file as a whole.
    pub fn extras(&self) -> &Extras {
        &self.notes.extras
    }

    /// The application data of the file's `asset` object, where authors and licences are often named.
    pub fn asset_extras(&self) -> &Extras {
        &self.notes.asset_extras
    }

    /// Its VRM data, if its file had any.
    pub fn avatar(&self) -> Option<&Avatar> {
        self.notes.avatar.as_deref()
    }

    /// Decodes every image now, so that later calls of [`Image::pixels`](crate::Image::pixels) return at once. With the
    /// `rayon` feature this uses every core. Gives a warning for each image that cannot be decoded.
    pub fn decode_images(&self) -> Vec<Warning> {
        decode_all(self.assets().images()).into_iter().map(|(_, warning)| warning).collect()
    }

    /// Hands the model something to release with it.
    ///
    /// # Errors
    /// [`Disposed`](crate::ErrorKind::Disposed) when it is too late; `disposable` is then released at once.
    pub fn manage(&self, disposable: impl Disposable) -> Result<()> {
        self.shared.manage(Box::new(disposable))
    }

    /// The labels of what it manages, oldest first.
    pub fn managed(&self) -> Vec<String> {
        self.shared.managed()
    }

    /// Releases everything it manages, newest first, its GPU resources included. Without this call that happens
    /// when the model and its last instance are gone. Its CPU data stays usable, but it can no longer be drawn.
    pub fn dispose(&self) {
        self.shared.dispose();
    }

    /// Whether [`dispose`](Self::dispose) was called.
    pub fn is_disposed(&self) -> bool {
        self.shared.is_disposed()
    }
}
