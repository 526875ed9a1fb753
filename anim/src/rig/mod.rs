//! What the characters of one model share: its skeleton, clips, names and bounds.
//!
//! Bounds come in steps. A [`survey`] reads from the keys what the clips can do to each node. [`reach`] turns that into
//! where each joint can be, and [`bounds`] into spheres around the meshes. What a character does beyond that is a
//! [`margin`] on those.
//!
//! An instance that has been edited is met through a [`binding`], which has its [`body`] and its own rest pose.

mod binding;
mod body;
mod bounds;
mod clip;
mod compress;
mod envelope;
mod expressions;
mod flesh;
mod grow;
mod lend;
mod margin;
mod morphs;
mod names;
mod options;
mod pointers;
mod prepare;
mod reach;
mod receipt;
mod shared;
mod survey;
mod tables;

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

pub(crate) use binding::Binding;
use body::SharedBodies;
pub(crate) use body::{Body, fresh_id};
pub(crate) use bounds::Bounds;
pub(crate) use clip::RigClip;
pub(crate) use expressions::Expressions;
use flesh::Flesh;
pub(crate) use margin::{ClipMargins, Margin};
pub(crate) use morphs::Morphs;
pub(crate) use names::find_bone;
pub use options::RigOptions;
pub(crate) use pointers::Pointers;
pub(crate) use reach::{Reach, SAFETY};
pub(crate) use receipt::{Driven, Receipt, RestPose};
use rigwork_scene::{ClipId, Model, ModelInstance, NodeId, Nodes, Stamp};
use shared::Shared;
use survey::Survey;

use crate::animator_error::Result;
use crate::{AnimatorError, BoneSelector, MorphSelector, PreparedClip, RootMotion, RootPath, SimdPath, Skeleton};

/// A model's skeleton and clips, prepared once for any number of [`Animator`](crate::Animator)s.
///
/// It is read-only, and clones share it. It holds the nodes and clips that the model had when it was made, can be
/// [grown](Self::with_clips) by more, and does not keep the model alive. Two rigs are equal when one is a clone of the other.
#[derive(Clone)]
pub struct Rig {
    pub(crate) data: Arc<RigData>,
}

#[derive(Clone)]
pub(crate) struct RigData {
    /// For an instance whose nodes are the rig's.
    pub binding: Binding,
    pub path: SimdPath,
    pub skeleton: Skeleton,
    pub clips: Vec<RigClip>,
    /// Has no tracks. It takes up the weight that the playing clips leave.
    pub rest_clip: PreparedClip,
    pub model_key: Stamp,
    pub nodes: Nodes,
    pub morphs: Morphs,
    pub pointers: Option<Arc<Pointers>>,
    pub expressions: Option<Arc<Expressions>>,
    /// Whether its clips or its expressions can change an instance's materials, lights, cameras or visibility.
    pub writes_parameters: bool,
    pub reach: Arc<Reach>,
    /// Settings and blend spaces that its animators have in common.
    pub shared: Arc<Shared>,
    /// The joints of clips that were added may lie past those that the skeleton ranks by size. A distant character
    /// samples at least this many places.
    pub least_places: usize,
    /// What a saved animator knows it by.
    pub fingerprint: OnceLock<u64>,
    /// What the bounds of further clips are worked out from.
    survey: Arc<Survey>,
    flesh: Arc<Flesh>,
    rest_radius: f32,
    /// In metres.
    clip_error: f32,
    clip_indices: HashMap<String, usize>,
    bone_indices: HashMap<String, usize>,
    bodies: Arc<SharedBodies>,
    /// Each kind of root motion that has been asked for, with its path in each clip.
    root_paths: Arc<Mutex<Vec<(RootMotion, RootPaths)>>>,
}

/// One for each of a rig's clips, and one more for its rest pose.
pub(crate) type RootPaths = Arc<[RootPath]>;

impl Rig {
    /// Prepares a model's nodes and clips. The nodes as they stand are the rest pose.
    ///
    /// Clips are made smaller within an error of half a millimetre at the skin, which [`RigOptions`] can change.
    pub fn new(model: &Model) -> Self {
        RigOptions::new().prepare(model)
    }

    /// As [`Rig::new`], for an instance's own nodes. Any rig of a model can drive any of its instances.
    ///
    /// An instance does not know its model's VRM data, so this rig has no [expressions](crate::Animator::set_expression).
    pub fn from_instance(instance: &ModelInstance) -> Self {
        RigOptions::new().prepare_instance(instance)
    }

    /// A rig whose characters are posed on `path`, as lockstep games need.
    #[must_use]
    pub fn with_path(mut self, path: SimdPath) -> Self {
        let data = Arc::make_mut(&mut self.data);
        data.path = path;
        // Characters with one body share a block, which those on two paths cannot.
        data.renew_bodies();
        self
    }

    /// The path that its characters are posed on.
    pub fn path(&self) -> SimdPath {
        self.data.path
    }

    /// The skeleton, whose joint indices are node ids.
    #[inline]
    pub fn skeleton(&self) -> &Skeleton {
        &self.data.skeleton
    }

    /// The nodes that it was made from.
    pub fn nodes(&self) -> &Nodes {
        &self.data.nodes
    }

    /// The number of clips. They have the ids that they have in the model.
    #[inline]
    pub fn clip_count(&self) -> usize {
        self.data.clips.len()
    }

    /// A clip, to sample it with a [`Poser`](crate::Poser).
    pub fn clip(&self, id: ClipId) -> Option<&PreparedClip> {
        self.data.clips.get(id.index()).map(|clip| &clip.prepared)
    }

    /// The first clip with this name in the model.
    pub fn find_clip(&self, name: &str) -> Option<ClipId> {
        self.data.clip_indices.get(name).copied().map(ClipId::new)
    }

    /// The first node with this name.
    pub fn find_bone(&self, name: &str) -> Option<NodeId> {
        self.data.bone_indices.get(name).copied().map(NodeId::new)
    }

    /// The id of a bone.
    ///
    /// # Errors
    /// There is no such bone.
    pub fn bone<'k>(&self, bone: impl Into<BoneSelector<'k>>) -> Result<NodeId> {
        find_bone(self.nodes(), bone.into(), |name| self.find_bone(name))
    }

    /// As [`bone`](Self::bone), and quick enough for goals that are set on every frame.
    #[inline]
    pub(crate) fn check_bone(&self, bone: NodeId) -> Result<()> {
        // A removed node has become a root, so a joint that has a parent is there.
        if self.skeleton().data.tree.parent(bone.index()).is_some() {
            return Ok(());
        }
        self.bone(bone).map(drop)
    }

    /// The names of the morph targets, each once, in the order of the nodes. A target that has no name is called by
    /// its index in its mesh: `"0"`, `"1"` and so on.
    pub fn morph_names(&self) -> &[String] {
        &self.data.morphs.names
    }

    /// The index of a name among the [`morph_names`](Self::morph_names).
    pub fn find_morph(&self, name: &str) -> Option<usize> {
        self.data.morphs.indices.get(name).copied()
    }

    pub(crate) fn morph(&self, selector: MorphSelector) -> Result<usize> {
        let names = self.morph_names();
        selector.index(|index| index < names.len(), |name| self.find_morph(name)).ok_or_else(|| {
            AnimatorError::not_found("morph target", selector, names.iter().map(String::as_str).enumerate())
        })
    }

    /// Measures every clip the first time that it is asked for `motion`.
    pub(crate) fn root_paths(&self, motion: RootMotion) -> Result<RootPaths> {
        let mut known = self.data.root_paths.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, paths)) = known.iter().find(|(other, _)| *other == motion) {
            return Ok(Arc::clone(paths));
        }
        let clips = self.data.clips.iter().map(|clip| &clip.prepared).chain([&self.data.rest_clip]);
        let paths = clips.map(|clip| RootPath::new(clip, motion)).collect::<Result<RootPaths>>()?;
        known.push((motion, Arc::clone(&paths)));
        Ok(paths)
    }
}

impl RigData {
    fn renew_bodies(&mut self) {
        self.binding = Binding::new(Body::of_skeleton(&self.skeleton, &self.nodes), &self.nodes);
        self.bodies = Arc::default();
    }
}

/// `node`, then its parent, and so on up to a root.
pub(crate) fn lineage(nodes: &Nodes, node: NodeId) -> impl Iterator<Item = NodeId> {
    std::iter::successors(Some(node), |&node| nodes.get(node).ok()?.parent())
}

impl PartialEq for Rig {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.data, &other.data)
    }
}

impl Eq for Rig {}

impl fmt::Debug for Rig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rig")
            .field("skeleton", self.skeleton())
            .field("clips", &self.clip_count())
            .finish_non_exhaustive()
    }
}
