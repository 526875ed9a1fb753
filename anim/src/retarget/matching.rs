//! Gives bones of the target a leader each: the bone of the source that they follow.

use std::collections::HashMap;
use std::sync::OnceLock;

use rigwork_scene::NodeId;

use super::figure::Figure;
use super::humanoid::Humanoid;

#[derive(Debug, Clone)]
pub(super) struct Matching {
    pub source: Figure,
    pub target: Figure,
    /// Whether the caller asked for two humanoids to be treated as such, and not only turned to face alike.
    pub uses_roles: bool,
    /// By target node.
    leaders: Vec<Option<NodeId>>,
    /// Follows from the leaders, and serves every clip.
    humanoids: OnceLock<Option<[Humanoid; 2]>>,
}

impl Matching {
    pub fn by_names(source: Figure, target: Figure) -> Self {
        let leaders = vec![None; target.nodes.id_count()];
        Self { source, target, uses_roles: false, leaders, humanoids: OnceLock::new() }.completed_by_names()
    }

    /// Roles come before names, since one name means different bones in different conventions.
    pub fn by_roles(source: Figure, target: Figure) -> Self {
        let mut leaders = vec![None; target.nodes.id_count()];
        if let Some(source) = source.humanoid()
            && let Some(target) = target.humanoid()
        {
            for (leader, bone) in source.pairs_with(target) {
                leaders[bone.index()] = Some(leader);
            }
        }
        Self { source, target, uses_roles: true, leaders, humanoids: OnceLock::new() }.completed_by_names()
    }

    fn completed_by_names(mut self) -> Self {
        self.match_names(str::to_owned);
        self.match_names(plain_name);
        self
    }

    /// Pairs the bones that are still free and have the same `spelling`. Those that share one pair up in order.
    fn match_names(&mut self, spelling: fn(&str) -> String) {
        let followers = self.followers();
        let sources: Vec<_> = self.source.nodes.iter().filter(|node| followers[node.id().index()].is_none()).collect();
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

    /// Replaces any match that either had.
    pub fn pair(&mut self, leader: NodeId, bone: NodeId) {
        for other in &mut self.leaders {
            other.take_if(|other| *other == leader);
        }
        self.leaders[bone.index()] = Some(leader);
        self.humanoids.take();
    }

    pub fn is_empty(&self) -> bool {
        self.leaders.iter().all(Option::is_none)
    }

    pub fn leader(&self, bone: NodeId) -> Option<NodeId> {
        self.leaders[bone.index()]
    }

    /// By source node, the bone that follows it; of several in a chain, the last.
    pub fn followers(&self) -> Vec<Option<NodeId>> {
        let mut followers = vec![None; self.source.nodes.id_count()];
        for bone in self.target.nodes.parents_first().map(|node| node.id()) {
            if let Some(leader) = self.leader(bone) {
                followers[leader.index()] = Some(bone);
            }
        }
        followers
    }

    /// Whether a bone and its leader are spelled alike, and so probably come from one rig.
    pub fn are_namesakes(&self, leader: NodeId, bone: NodeId) -> bool {
        plain_name(self.source.name(leader)) == plain_name(self.target.name(bone))
    }

    /// The source and the target as humanoids with the same bones. Roles pass along the matches, so pairs made by hand
    /// correct them, and it is enough that one model was recognised.
    pub fn humanoids(&self) -> Option<&[Humanoid; 2]> {
        self.humanoids.get_or_init(|| self.find_humanoids()).as_ref()
    }

    fn find_humanoids(&self) -> Option<[Humanoid; 2]> {
        let followers = self.followers();
        let through_source = self.source.humanoid().and_then(|own| own.map(|bone| followers[bone.index()]));
        let target =
            through_source.or_else(|| self.target.humanoid()?.map(|bone| self.leader(bone).and(Some(bone))))?;
        Some([target.map(|bone| self.leader(bone))?, target])
    }
}

/// `mixamorig:Left_Arm` gives `leftarm`.
fn plain_name(name: &str) -> String {
    let own = name.rsplit([':', '|']).next().unwrap_or(name);
    own.trim_start_matches("mixamorig").chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
