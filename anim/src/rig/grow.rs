//! Adds clips to a rig. Its skeleton and the clips that it has are shared, and only the bounds are worked out again.

use std::sync::Arc;

use rigwork_scene::Clip;

use super::clip::{Measures, RigClip};
use super::compress::Compressor;
use super::{Reach, Rig, RigData};
use crate::AnimatorError;
use crate::animator_error::{Result, finite};
use crate::clip::Draft;

impl Rig {
    /// A rig that has `clips` after this one's, and shares all that this has prepared. The clips name nodes by their ids
    /// in its model, as those from [`Retarget`](crate::Retarget) and [`ClipEditor`](crate::ClipEditor) do.
    ///
    /// [`Animator::set_rig`](crate::Animator::set_rig) moves a character to it in mid-play. Masks and graphs serve both
    /// rigs. Of materials, lights and cameras, the new clips can drive only what one of the model's own clips does.
    ///
    /// # Errors
    /// A clip's times go backwards, a number is not finite, or a channel has the wrong number of values.
    pub fn with_clips<'a>(&self, clips: impl IntoIterator<Item = &'a Clip>) -> Result<Self> {
        let clips: Vec<&Clip> = clips.into_iter().collect();
        let mut data = RigData::clone(&self.data);

        // Check and survey all the clips first, since how each may be compressed depends on what all can do.
        let mut drafts = Vec::new();
        for clip in &clips {
            let in_clip = |error: AnimatorError| error.within(format_args!("clip {:?}", clip.name));
            finite("its duration", clip.duration()).map_err(in_clip)?;
            drafts.push(Draft::from_clip(&data.skeleton, clip).map_err(AnimatorError::invalid).map_err(in_clip)?);
            if let Some(pointers) = &mut data.pointers {
                Arc::make_mut(pointers).add_clip(clip).map_err(AnimatorError::invalid).map_err(in_clip)?;
            }
            Arc::make_mut(&mut data.survey).add_clip(&data.nodes, clip);
        }

        let reach = Reach::new(&data.nodes, &data.survey);
        let mut compressor = Compressor::new(&data.skeleton, &reach, &data.flesh, data.rest_radius, data.clip_error);
        for (clip, draft) in clips.iter().zip(&drafts) {
            data.clip_indices.entry(clip.name.clone()).or_insert(data.clips.len());
            data.clips.push(RigClip::new(&clip.name, compressor.pack(draft)));
        }

        // Whatever was worked out from the earlier clips alone no longer holds.
        data.reach = Arc::new(reach);
        data.measure_clips();
        data.fingerprint.take();
        data.root_paths = Arc::default();
        data.renew_bodies();
        Ok(Self { data: Arc::new(data) })
    }

    /// Whether it is `other`, or that with more clips or on another path.
    pub(crate) fn extends(&self, other: &Self) -> bool {
        let mut pairs = self.data.clips.iter().zip(&other.data.clips);
        self == other
            || self.skeleton() == other.skeleton()
                && self.clip_count() >= other.clip_count()
                && pairs.all(|(own, other)| Arc::ptr_eq(&own.prepared.data, &other.prepared.data))
    }
}

impl RigData {
    /// Works out what follows from the survey of all its clips.
    pub(super) fn measure_clips(&mut self) {
        let Self { nodes, skeleton, reach, flesh, survey, clips, .. } = self;
        let measures = Measures { nodes, tree: &skeleton.data.tree, reach, flesh, rest_radius: self.rest_radius };
        for (clip, survey) in clips.iter_mut().zip(&survey.clips) {
            clip.margins = measures.margins(survey);
        }

        // Joints that only added clips move were given late places, which a distant character would leave out.
        let animated = skeleton.data.tree.steps.iter().filter(|step| survey.nodes[step.joint as usize].has_track);
        let unranked = animated.filter(|step| step.is_drawn).map(|step| step.chain_places as usize);
        self.least_places = unranked.filter(|&places| places > skeleton.data.ranked_places()).max().unwrap_or(0);
    }
}
