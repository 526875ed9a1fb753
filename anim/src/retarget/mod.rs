//! Carries clips from one model's skeleton to another's.

mod bake;
mod fit;
mod key_times;

use std::collections::HashMap;

use fit::Fit;
use rigwork_scene::{ChannelTarget, Clip, Model, NodeId, Nodes};

use crate::animator_error::Result;
use crate::rig::{Morphs, find_bone};
use crate::{AnimatorError, BoneSelector, PreparedClip, Skeleton};

/// Matches the bones of two models, and rewrites clips of the first for the second.
///
/// Each matched bone turns in model space as its counterpart does, whatever their own axes, and keeps its own length.
/// Travel is scaled by the ratio of the hips' heights. Morph targets are matched by name. Both models should face the
/// same way. The results are ordinary clips, so they cost nothing extra to play and can be exported.
///
/// ```
/// # use rigwork_anim::{Retarget, Rig};
/// # use rigwork_scene::Model;
/// # fn lend(library: &Model, mut hero: Model) -> Result<Rig, Box<dyn std::error::Error>> {
/// let retarget = Retarget::new(library, &hero).with_pair("pelvis", "Hips")?;
/// println!("left at rest: {:?}", retarget.unmatched_target_bones());
/// for clip in library.assets().clips() {
///     hero.add_clip(retarget.clip(clip)?)?;
/// }
/// let rig = Rig::new(&hero);
/// # Ok(rig) }
/// ```
#[derive(Debug, Clone)]
pub struct Retarget {
    source: Side,
    target: Side,
    skeleton: Skeleton,
    /// By target node, the source node that it follows.
    leaders: Vec<Option<NodeId>>,
    aligns_rest_poses: bool,
}

#[derive(Debug, Clone)]
struct Side {
    nodes: Nodes,
    morphs: Morphs,
    /// By node, whether it is worth reporting.
    is_bone: Vec<bool>,
}

impl Side {
    fn new(model: &Model) -> Self {
        let (nodes, assets) = (model.nodes(), model.assets());
        let animated =
            assets.clips().iter().flat_map(|clip| &clip.channels).filter_map(|channel| match channel.target {
                ChannelTarget::Node { node, .. } => Some(node),
                _ => None,
            });
        let mut is_bone = vec![assets.skins().is_empty(); nodes.id_count()];
        for bone in assets.skins().iter().flat_map(|skin| skin.joints.iter().copied()).chain(animated) {
            is_bone[bone.index()] = true;
        }
        Self { nodes: nodes.clone(), morphs: Morphs::new(nodes, assets), is_bone }
    }

    fn bones(&self) -> impl Iterator<Item = NodeId> {
        self.nodes.iter().map(|node| node.id()).filter(|node| self.is_bone[node.index()])
    }
}

impl Retarget {
    /// Matches bones by name. Where no name is equal, it ignores case, punctuation and a prefix such as `mixamorig:`.
    pub fn new(source: &Model, target: &Model) -> Self {
        let mut retarget = Self {
            skeleton: Skeleton::from_nodes(source.nodes()),
            source: Side::new(source),
            target: Side::new(target),
            leaders: vec![None; target.nodes().id_count()],
            aligns_rest_poses: true,
        };
        retarget.match_names(str::to_owned);
        retarget.match_names(plain_name);
        retarget
    }

    /// Pairs the bones that are still free and have the same `spelling`. Those that share one pair up in order.
    fn match_names(&mut self, spelling: fn(&str) -> String) {
        let followed = self.followed();
        let sources: Vec<_> = self.source.nodes.iter().filter(|node| !followed[node.id().index()]).collect();
        let mut free: HashMap<String, Vec<NodeId>> = HashMap::new();
        for node in sources.iter().rev() {
            free.entry(spelling(node.name())).or_default().push(node.id());
        }
        free.remove("");
        for node in self.target.nodes.iter() {
            let leader = &mut self.leaders[node.id().index()];
            *leader = leader.or_else(|| free.get_mut(&spelling(node.name()))?.pop());
        }
    }

    /// Makes the `target` model's bone follow the `source` model's, in place of any match that either had.
    ///
    /// # Errors
    /// There is no such bone.
    pub fn with_pair<'k>(
        mut self,
        source: impl Into<BoneSelector<'k>>,
        target: impl Into<BoneSelector<'k>>,
    ) -> Result<Self> {
        let find = |nodes: &Nodes, selector| find_bone(nodes, selector, |name| nodes.find(name));
        let (source, target) = (find(&self.source.nodes, source.into())?, find(&self.target.nodes, target.into())?);
        self.leaders.iter_mut().for_each(|leader| *leader = leader.filter(|&leader| leader != source));
        self.leaders[target.index()] = Some(source);
        Ok(self)
    }

    /// Takes the two rest poses to mean the same, so that a character keeps its own stance, such as a stoop.
    ///
    /// By default limbs are first pointed the way that the source's point, so that clips made for a T-pose also fit a
    /// character whose arms rest at its sides.
    #[must_use]
    pub fn keeping_stance(self) -> Self {
        Self { aligns_rest_poses: false, ..self }
    }

    /// The source's joints and animated nodes that no bone follows. Their motion still reaches matched bones below.
    pub fn unmatched_source_bones(&self) -> Vec<NodeId> {
        let followed = self.followed();
        self.source.bones().filter(|bone| !followed[bone.index()]).collect()
    }

    /// The target's joints and animated nodes that follow no bone. They stay at rest, relative to their parents.
    pub fn unmatched_target_bones(&self) -> Vec<NodeId> {
        self.target.bones().filter(|bone| self.leaders[bone.index()].is_none()).collect()
    }

    /// One of the source's clips, rewritten for the target. Add it to that model before making its rig.
    ///
    /// # Errors
    /// No bone or morph target was matched, or the clip's keys are malformed.
    pub fn clip(&self, clip: &Clip) -> Result<Clip> {
        let shares_morphs = self.target.morphs.names.iter().any(|name| self.source.morphs.indices.contains_key(name));
        if !shares_morphs && self.leaders.iter().all(Option::is_none) {
            return Err(AnimatorError::invalid("the two models have no bone in common; pair some by hand"));
        }
        let prepared = PreparedClip::from_clip(&self.skeleton, clip)
            .map_err(|error| AnimatorError::invalid(format_args!("clip {:?}: {error}", clip.name)))?;
        let mut baked = Clip::new(&clip.name, bake::channels(self, &Fit::new(self), prepared, key_times::of(clip)));
        baked.extras = clip.extras.clone();
        Ok(baked)
    }

    /// By source node, whether a bone follows it.
    fn followed(&self) -> Vec<bool> {
        let mut followed = vec![false; self.source.nodes.id_count()];
        self.leaders.iter().flatten().for_each(|leader| followed[leader.index()] = true);
        followed
    }
}

/// `mixamorig:Left_Arm` gives `leftarm`.
fn plain_name(name: &str) -> String {
    let own = name.rsplit([':', '|']).next().unwrap_or(name);
    own.trim_start_matches("mixamorig").chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
