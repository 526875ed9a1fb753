//! Makes a rig from a model: surveys its clips, orders its skeleton by what it finds, and compresses the clips for that.

use std::sync::{Arc, OnceLock};

use rigwork_scene::{Assets, Avatar, Clip, Nodes, Stamp};

use super::compress::Compressor;
use super::flesh::Flesh;
use super::names::{bone_names, first_indices};
use super::survey::Survey;
use super::{Binding, Body, Expressions, Morphs, Pointers, Reach, Rig, RigClip, RigData, RigOptions};
use crate::clip::Draft;
use crate::pose::Importance;
use crate::{PreparedClip, SimdPath, Skeleton};

impl Rig {
    pub(super) fn prepare(
        model_key: Stamp,
        nodes: &Nodes,
        assets: &Assets,
        avatar: Option<&Avatar>,
        options: &RigOptions,
        skeleton: Option<Skeleton>,
    ) -> Self {
        // What the clips do and what the joints carry decides the order of the skeleton, unless one is given.
        let survey = Survey::new(nodes, assets.clips());
        let reach = Reach::new(nodes, &survey);
        let flesh = Flesh::new(nodes, assets);
        let importance = |joint: usize| Importance {
            span: match flesh.branch[joint] > 0.0 {
                true => {
                    flesh.own[joint] * reach.stretch(joint) + survey.nodes[joint].shift * reach.stretch_above(joint)
                }
                false => 0.0,
            },
            // A model without clips is waiting for them.
            is_animated: survey.nodes[joint].has_track || assets.clips().is_empty(),
            rarity: (assets.clips().len() / survey.nodes[joint].moving_clips.max(1)).max(1).ilog2(),
        };
        let skeleton = skeleton.unwrap_or_else(|| Skeleton::from_weighed_nodes(nodes, importance));

        let rest_radius = rest_radius(nodes, assets);
        let clip_error = options.clip_error(rest_radius);
        let mut compressor = Compressor::new(&skeleton, &reach, &flesh, rest_radius, clip_error);
        let prepare = |clip: &Clip| {
            let draft = Draft::from_clip(&skeleton, clip).expect("a model's clips have been checked");
            RigClip::new(&clip.name, compressor.pack(&draft))
        };
        let pointers = Pointers::new(nodes, assets);
        let expressions = avatar.and_then(|avatar| Expressions::new(avatar, nodes, assets));
        let mut data = RigData {
            binding: Binding::new(Body::of_skeleton(&skeleton, nodes), nodes),
            path: SimdPath::best(),
            clips: assets.clips().iter().map(prepare).collect(),
            rest_clip: PreparedClip::rest(&skeleton),
            skeleton,
            model_key,
            nodes: nodes.clone(),
            morphs: Morphs::new(nodes, assets),
            writes_parameters: pointers.is_some() || expressions.as_ref().is_some_and(Expressions::change_parameters),
            pointers: pointers.map(Arc::new),
            expressions: expressions.map(Arc::new),
            reach: Arc::new(reach),
            shared: Arc::default(),
            least_places: 0,
            fingerprint: OnceLock::new(),
            survey: Arc::new(survey),
            flesh: Arc::new(flesh),
            rest_radius,
            clip_error,
            clip_indices: first_indices(assets.clips().iter().map(|clip| clip.name.as_str()).enumerate()),
            bone_indices: first_indices(bone_names(nodes)),
            bodies: Arc::default(),
            root_paths: Arc::default(),
        };
        data.measure_clips();
        Self { data: Arc::new(data) }
    }
}

/// The radius of what `nodes` draw as they stand, or zero if that is nothing.
pub(super) fn rest_radius(nodes: &Nodes, assets: &Assets) -> f32 {
    let bounds = nodes.layout().bounds(assets, &nodes.palette().collect::<Vec<_>>(), nodes.morph_weights());
    if bounds.is_empty() { 0.0 } else { bounds.sphere().radius }
}
