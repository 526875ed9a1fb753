//! Carries clips from one model's skeleton to another's.
//!
//! [`matching`] gives each bone of the target a leader in the source, by its role in a [`humanoid`] or by its name.
//! [`fit`] compares the two rest poses once for a clip. [`bake`] then plays the clip, turns each bone as its leader
//! turns, lets [`grounding`] place the hips and the feet, and records the result.

mod bake;
mod bind_pose;
mod face;
mod figure;
mod fit;
mod floor;
mod grounding;
mod humanoid;
mod key_times;
mod matching;
mod player;
mod stance;
mod twist;

use rigwork_scene::{Clip, Model, NodeId, Nodes};

use self::face::Face;
use self::figure::Figure;
use self::fit::Fit;
use self::matching::Matching;
use self::player::Player;
use crate::animator_error::Result;
use crate::rig::find_bone;
use crate::{AnimatorError, BoneSelector, PreparedClip, Skeleton};

/// Matches the bones of two models, and rewrites clips of the first for the second.
///
/// Each matched bone turns in model space as its counterpart does, whatever their own axes, and keeps its own length.
/// Two humanoids may face different ways. Morph targets are matched by name, and a VRMA file's expressions by the target's
/// VRM data. The results are ordinary clips, so they cost nothing extra to play and can be exported.
///
/// ```
/// # use rigwork_anim::{Retarget, Rig};
/// # use rigwork_scene::Model;
/// # fn lend(library: &Model, mut hero: Model) -> Result<Rig, Box<dyn std::error::Error>> {
/// let retarget = Retarget::by_roles(library, &hero).with_pair("pelvis", "Hips")?;
/// println!("left at rest: {:?}", retarget.unmatched_target_bones());
/// for clip in library.assets().clips() {
///     hero.add_clip(retarget.clip(clip)?)?;
/// }
/// let rig = Rig::new(&hero);
/// # Ok(rig) }
/// ```
#[derive(Debug, Clone)]
pub struct Retarget {
    matching: Matching,
    /// The source's.
    skeleton: Skeleton,
    keeps_stance: bool,
}

impl Retarget {
    /// Matches bones by name alone. Where no name is equal, it ignores case, punctuation and a prefix such as `mixamorig:`.
    ///
    /// The rest poses are those that the nodes were saved in, and every bone points as its counterpart does.
    pub fn new(source: &Model, target: &Model) -> Self {
        Self::with_matching(source, Matching::by_names(Figure::new(source), Figure::new(target)))
    }

    /// Matches the bones of two humanoids by their roles, which it takes from VRM data, else from the usual names, else
    /// from the skeleton's shape. Other bones, and other creatures, are matched as by [`new`](Self::new).
    ///
    /// The rest poses are those of the skins' bind matrices. Two humanoids may differ in their number of spine and twist
    /// bones and in their hierarchy, and feet that are planted stay planted.
    pub fn by_roles(source: &Model, target: &Model) -> Self {
        Self::with_matching(source, Matching::by_roles(Figure::new(source), Figure::new(target)))
    }

    fn with_matching(source: &Model, matching: Matching) -> Self {
        Self { matching, skeleton: Skeleton::from_nodes(source.nodes()), keeps_stance: false }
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
        let leader = find(&self.matching.source.nodes, source.into())?;
        let bone = find(&self.matching.target.nodes, target.into())?;
        self.matching.pair(leader, bone);
        Ok(self)
    }

    /// Takes the poses that the two models' nodes were saved in to mean the same, so that a character keeps its own
    /// stance, such as a stoop.
    ///
    /// By default limbs are first pointed the way that the source's point, so that clips made for a T-pose also fit a
    /// character whose arms rest at its sides.
    #[must_use]
    pub fn keeping_stance(self) -> Self {
        Self { keeps_stance: true, ..self }
    }

    /// Whether the hips, both arms and both legs of a humanoid are matched. If not, both models should face the same
    /// way.
    pub fn is_humanoid(&self) -> bool {
        self.matching.humanoids().is_some()
    }

    /// Each matched bone of the target, after the source's bone that it follows. Several may follow one.
    pub fn matched_bones(&self) -> Vec<(NodeId, NodeId)> {
        self.matching.target.bones().filter_map(|bone| Some((self.matching.leader(bone)?, bone))).collect()
    }

    /// The source's joints and animated nodes that no bone follows. Their motion still reaches matched bones below.
    pub fn unmatched_source_bones(&self) -> Vec<NodeId> {
        let followers = self.matching.followers();
        self.matching.source.bones().filter(|bone| followers[bone.index()].is_none()).collect()
    }

    /// The target's joints and animated nodes that follow no bone. They stay at rest, relative to their parents, except
    /// that a humanoid's twist bones take their share of the limb's twist.
    pub fn unmatched_target_bones(&self) -> Vec<NodeId> {
        self.matching.target.bones().filter(|&bone| self.matching.leader(bone).is_none()).collect()
    }

    /// One of the source's clips, rewritten for the target.
    ///
    /// # Errors
    /// No bone or morph target was matched, or the clip's keys are malformed.
    pub fn clip(&self, clip: &Clip) -> Result<Clip> {
        let Matching { source, target, .. } = &self.matching;
        if self.matching.is_empty() && !face::can_follow(source, target) {
            return Err(AnimatorError::invalid("the two models have no bone in common; pair some by hand"));
        }
        let prepared = PreparedClip::from_clip(&self.skeleton, clip)
            .map_err(|error| AnimatorError::invalid(format_args!("clip {:?}: {error}", clip.name)))?;
        let times = key_times::of(clip);
        let mut player = Player::new(&source.nodes, &self.skeleton, prepared);
        let fit = Fit::new(&self.matching, self.keeps_stance, &mut player, &times);
        let face = Face::new(source, target, &player);
        let mut baked = Clip::new(&clip.name, bake::channels(&fit, face, player, times));
        baked.extras = clip.extras.clone();
        Ok(baked)
    }
}
