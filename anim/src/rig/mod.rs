//! What the characters of one model share: its skeleton, clips, names and bounds.

mod clip;
mod envelope;
mod morphs;
mod reach;

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

pub(crate) use clip::{Properties, RigClip};
pub(crate) use morphs::Morphs;
use reach::Reach;
use rigwork_scene::{Assets, ClipId, Model, ModelInstance, NodeId, Nodes, Sphere, Stamp, Transform};

use crate::animator_error::Result;
use crate::{AnimatorError, BoneSelector, MorphSelector, PreparedClip, SimdPath, Skeleton};

/// A model's skeleton and clips, prepared once for any number of [`Animator`](crate::Animator)s.
///
/// It is read-only, and clones share it. It holds the nodes and clips that the model had when it was made, and does
/// not keep the model alive. Two rigs are equal when one is a clone of the other.
#[derive(Clone)]
pub struct Rig {
    pub(crate) data: Arc<RigData>,
}

#[derive(Clone)]
pub(crate) struct RigData {
    pub topology: Stamp,
    pub model_key: Stamp,
    pub path: SimdPath,
    pub skeleton: Skeleton,
    pub clips: Vec<RigClip>,
    /// Has no tracks. It takes up the weight that the playing clips leave.
    pub rest_clip: RigClip,
    pub nodes: Nodes,
    pub rest: Arc<RestPose>,
    pub morphs: Morphs,
    clip_indices: HashMap<String, usize>,
    bone_indices: HashMap<String, usize>,
    reach: Reach,
    /// Meshes can be replaced in a live model, so the sphere is kept with the state of the assets that it holds for.
    sphere: Arc<Mutex<(Stamp, Sphere)>>,
}

/// What a character shows where nothing drives it. Morph weights are placed as in the rig's nodes.
#[derive(Debug, Clone, Default)]
pub(crate) struct RestPose {
    pub locals: Vec<Transform>,
    pub weights: Vec<f32>,
}

impl Rig {
    /// Prepares a model's nodes and clips. The nodes as they stand are the rest pose.
    pub fn new(model: &Model) -> Self {
        Self::prepare(model.key(), model.nodes(), model.assets())
    }

    /// As [`Rig::new`], for an instance's own nodes.
    ///
    /// Any rig of a model can drive any of its instances, but only those whose nodes are the rig's take the fast path
    /// of [`Animators`](crate::Animators). So for a crowd of edited characters, edit one, make its rig and clone it.
    pub fn from_instance(instance: &ModelInstance) -> Self {
        Self::prepare(instance.model_key(), instance.nodes(), &instance.assets())
    }

    fn prepare(model_key: Stamp, nodes: &Nodes, assets: &Assets) -> Self {
        let skeleton = Skeleton::from_nodes(nodes);
        let (reach, slacks) = Reach::new(nodes, assets.clips());
        let prepare = |(clip, slack)| {
            let prepared = PreparedClip::from_clip(&skeleton, clip).expect("a model's clips have been checked");
            RigClip::new(&clip.name, prepared, slack)
        };
        let data = RigData {
            topology: nodes.topology_stamp(),
            model_key,
            path: SimdPath::best(),
            clips: assets.clips().iter().zip(slacks).map(prepare).collect(),
            rest_clip: RigClip::new("", PreparedClip::rest(&skeleton), 0.0),
            skeleton,
            nodes: nodes.clone(),
            rest: Arc::new(RestPose { locals: nodes.transforms().to_vec(), weights: nodes.morph_weights().to_vec() }),
            morphs: Morphs::new(nodes, assets),
            clip_indices: first_indices(assets.clips().iter().map(|clip| clip.name.as_str()).enumerate()),
            bone_indices: first_indices(bone_names(nodes)),
            sphere: Arc::new(Mutex::new((assets.stamp(), reach.sphere(nodes.layout(), assets)))),
            reach,
        };
        Self { data: Arc::new(data) }
    }

    /// A rig whose characters are posed on `path`, as lockstep games need.
    #[must_use]
    pub fn with_path(mut self, path: SimdPath) -> Self {
        Arc::make_mut(&mut self.data).path = path;
        self
    }

    /// The skeleton, whose joint indices are node ids.
    pub fn skeleton(&self) -> &Skeleton {
        &self.data.skeleton
    }

    /// The nodes that it was made from.
    pub fn nodes(&self) -> &Nodes {
        &self.data.nodes
    }

    /// The number of clips. They have the ids that they have in the model.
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

    /// Tells this rig from the others that exist now.
    #[inline]
    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.data).addr()
    }

    /// Holds every blend of the clips, once grown by their [slack](RigClip::slack). `assets` must be its model's.
    pub(crate) fn sphere(&self, assets: &Assets) -> Sphere {
        let mut known = self.data.sphere.lock().unwrap_or_else(PoisonError::into_inner);
        if known.0 != assets.stamp() {
            *known = (assets.stamp(), self.data.reach.sphere(self.nodes().layout(), assets));
        }
        known.1
    }
}

/// The node that `selector` picks, given a way to look up a name.
pub(crate) fn find_bone(
    nodes: &Nodes,
    selector: BoneSelector,
    find: impl FnOnce(&str) -> Option<NodeId>,
) -> Result<NodeId> {
    selector
        .index(|index| nodes.get(NodeId::new(index)).is_ok(), |name| find(name).map(NodeId::index))
        .map(NodeId::new)
        .ok_or_else(|| AnimatorError::not_found("bone", selector, bone_names(nodes)))
}

fn bone_names(nodes: &Nodes) -> impl Iterator<Item = (usize, &str)> {
    nodes.iter().map(|node| (node.id().index(), node.name()))
}

fn first_indices<'a>(names: impl Iterator<Item = (usize, &'a str)>) -> HashMap<String, usize> {
    let mut indices = HashMap::new();
    for (index, name) in names {
        indices.entry(name.to_owned()).or_insert(index);
    }
    indices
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
