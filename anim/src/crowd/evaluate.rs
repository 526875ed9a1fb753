//! Answers a renderer's requests for poses.
//!
//! Requests are taken a few hundred at a time and turned into jobs. Those are sorted by body, so that each block is
//! filled with characters that walk the same tree, and the palettes go straight into the renderer's memory.

use arrayvec::ArrayVec;
use rigwork_scene::internal::{Spot, prefetch_at};
use rigwork_scene::{Mat3x4, PoseRequest, PoseTargets, Scene};

use super::Animators;
use super::members::{LOOKAHEAD, Member, prefetch_blocks};
use crate::animator::{Subject, Wanted, Workspace, pose_block};
use crate::stages::{Palettes, write_palette};

/// How many requests are grouped by body at a time: enough to fill the SIMD lanes in a crowd of many models, and few
/// enough that their animators are still in the cache when they are posed.
pub(super) const GROUPED: usize = 512;

/// One bound character to pose, whose output is known to fit.
#[derive(Debug, Clone, Copy)]
pub(super) struct Job {
    /// The id of its body. Characters with one body share blocks.
    pub body: u64,
    pub seat: usize,
    /// How many of its joints are sampled.
    pub places: usize,
    pub palette_start: usize,
    pub weights_start: usize,
}

/// A renderer's slices, or a stretch of them.
pub(super) struct Output<'a> {
    pub palettes: &'a mut [Mat3x4],
    pub weights: &'a mut [f32],
    /// Where the stretches start, as requests count.
    pub first_matrix: usize,
    pub first_weight: usize,
}

impl Animators {
    /// Writes the poses, and places the nodes, that a renderer asks for. Characters that it has culled cost nothing here.
    ///
    /// A request is left unanswered when its instance has no animator here, or its pose does not fit the slices.
    pub fn evaluate(&mut self, targets: PoseTargets) {
        let PoseTargets { scene, requests, palettes, weights, nodes, .. } = targets;

        // Single nodes, such as those of lights and cameras, take only their own chains.
        for request in nodes {
            let character = self.get(request.instance).zip(scene.get(request.instance));
            let global =
                character.and_then(|(animator, instance)| animator.model_transform(request.node, instance).ok());
            request.global = global.unwrap_or(request.global);
        }

        // Each call passes over the requests that an earlier one has answered.
        let mut out = Output { palettes, weights, first_matrix: 0, first_weight: 0 };
        self.finish_head_starts(scene, requests, &mut out);
        #[cfg(feature = "rayon")]
        self.pose_on_all_cores(scene, requests, &mut out);
        for requests in requests.chunks_mut(GROUPED) {
            self.pose_near(scene, requests, &mut out);
            if requests.iter().any(|request| !request.written) {
                self.pose_remainder(scene, requests, &mut out);
            }
        }
    }

    /// Answers the requests that change an animator: for distant characters, and those edited since they advanced.
    fn pose_remainder(&mut self, scene: &Scene, requests: &mut [PoseRequest], out: &mut Output) {
        for request in requests.iter_mut().filter(|request| !request.written) {
            if let Some((member, instance)) = self.members.get_mut(request.instance).zip(scene.get(request.instance))
                && member.animator.bind(instance).is_ok()
                && self.distant.covers(request)
                && let Some(job) = self.job(request, scene, out)
            {
                request.written = true;
                self.distant.add(job);
            }
        }
        self.pose_near(scene, requests, out);
        self.distant.serve(&mut self.members.list, scene, out.palettes, out.weights);
    }

    /// Answers those of at most [`GROUPED`] requests that are posed on every frame.
    pub(super) fn pose_near(&self, scene: &Scene, requests: &mut [PoseRequest], out: &mut Output) {
        let mut jobs = ArrayVec::<Job, GROUPED>::new();
        // As in `look_up_pages`. A page holds more members than this step.
        for request in requests.iter().step_by(4).filter(|request| !request.written) {
            self.members.prefetch_by_id(request.instance, scene);
        }
        for index in 0..requests.len() {
            if requests[index].written || self.distant.covers(&requests[index]) {
                continue;
            }
            requests.get(index + LOOKAHEAD).inspect(|later| self.members.prefetch_by_id(later.instance, scene));
            let request = &mut requests[index];
            if let Some(job) = self.job(request, scene, out) {
                request.written = true;
                if !self.members.list[job.seat].copy_stored_pose(&job, scene, out) {
                    jobs.push(job);
                }
            }
        }
        pose_jobs(&mut jobs, &self.members.list, scene, out.palettes, out.weights);
    }

    /// `None` if the instance has no animator, was edited since that met it, or has a pose that does not fit `out`.
    #[inline(always)]
    pub(super) fn job(&self, request: &PoseRequest, scene: &Scene, out: &Output) -> Option<Job> {
        let seat = self.members.seat(request.instance)?;
        let instance = scene.get(request.instance)?;
        let animator = &self.members.list[seat].animator;
        let layout = instance.nodes().layout();
        let palette_start = request.palette_start.checked_sub(out.first_matrix)?;
        let weights_start = request.weights_start.checked_sub(out.first_weight)?;
        let fits = layout.palette_len() <= out.palettes.len().checked_sub(palette_start)?
            && layout.weight_count() <= out.weights.len().checked_sub(weights_start)?;
        let body = animator.binding(instance.nodes())?.body.id;
        let places = self.distant.places_to_sample(request, animator.rig().skeleton());
        fits.then_some(Job { body, seat, places, palette_start, weights_start })
    }
}

impl Member {
    /// Writes the pose from the nodes if it is there already, which is quicker than posing again. Says whether it did.
    #[inline]
    fn copy_stored_pose(&self, job: &Job, scene: &Scene, out: &mut Output) -> bool {
        if !self.is_up_to_date {
            return false;
        }
        let Subject { binding, placement, .. } = self.subject(scene, Wanted::Whole);
        // Goals are in world space, so they must be solved again for a character that has been moved.
        if binding.stored_at != Some(*placement) {
            return false;
        }
        let nodes = scene[self.id].nodes();
        let palette = &mut out.palettes[job.palette_start..];
        write_palette(self.animator.rig().path(), &binding.body.tree, nodes.globals(), palette);
        out.weights[job.weights_start..][..nodes.morph_weights().len()].copy_from_slice(nodes.morph_weights());
        true
    }
}

/// Asks for a little of the palette and the state of every job.
///
/// Even a prefetch holds a CPU up while it looks for a page that it has not met lately. Asked for many in a row, it looks
/// for several at once.
fn look_up_pages(jobs: &[Job], members: &[Member], palettes: &[Mat3x4]) {
    for job in jobs {
        prefetch_at(palettes, job.palette_start);
        members[job.seat].animator.visit_boxes(Spot::fetch_start);
    }
    // Goals are set later than the rest, and so lie on pages of their own, many to each.
    for job in jobs.iter().step_by(4) {
        members[job.seat].animator.prefetch_inputs();
    }
}

/// Poses the characters of `jobs`, which it reorders.
pub(super) fn pose_jobs(
    jobs: &mut [Job],
    members: &[Member],
    scene: &Scene,
    palettes: &mut [Mat3x4],
    weights: &mut [f32],
) {
    jobs.sort_unstable_by_key(|job| (job.body, job.palette_start));
    look_up_pages(jobs, members, palettes);
    let mut palettes = Palettes::new(palettes);
    Workspace::with(|Workspace { block, .. }| {
        for jobs in jobs.chunk_by(|a, b| a.body == b.body) {
            let first = members[jobs[0].seat].subject(scene, Wanted::Whole);
            let skeleton = &*first.animator.rig().skeleton().data;
            let body = &*first.binding.body;
            let width = first.animator.rig().path().width();
            for (index, lanes) in jobs.chunks(width).enumerate() {
                prefetch_blocks(block, width, members, scene, |lanes| Some(jobs.get(index * width + lanes)?.seat));
                let subjects = lanes.iter().enumerate().map(|(lane, job)| {
                    palettes.assign(lane, job.palette_start, &body.tree);
                    members[job.seat].subject(scene, Wanted::Drawn { places: job.places })
                });
                pose_block(block, subjects);
                palettes.write(block, skeleton, &body.tree);

                // Morph weights are not part of the walk.
                if skeleton.weight_count > 0 || body.moved_weights.is_some() {
                    for (lane, job) in lanes.iter().enumerate() {
                        let nodes = || scene[members[job.seat].id].nodes();
                        body.write_weights(
                            block.morph_weights(lane, skeleton),
                            nodes,
                            &mut weights[job.weights_start..],
                        );
                    }
                }
            }
        }
    });
}
