//! Answers a renderer's requests for poses.

use rigwork_scene::internal::prefetch_at;
use rigwork_scene::{Mat3x4, PoseRequest, PoseTargets, Scene};
use smallvec::SmallVec;

use super::Animators;
use super::members::{LOOKAHEAD, Member};
use crate::Sample;
use crate::animator::Workspace;

/// How many requests are grouped by rig at a time: enough to fill the SIMD lanes in a crowd of many models, and few
/// enough that their animators are still in the cache when they are posed.
pub(super) const GROUPED: usize = 512;

const CHECKED: &str = "a job fits its output, and its clips are of its rig";

/// One character to pose, whose output is known to fit.
#[derive(Debug, Clone, Copy)]
pub(super) struct Job {
    /// Characters that only blend clips have the address of their rig, and share a batch. The others have zero.
    pub batch: usize,
    pub member: usize,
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
    /// Writes the poses that a renderer asks for. Characters that it has culled cost nothing here.
    ///
    /// A request is left unanswered when its instance has no animator here, or its pose does not fit the slices.
    pub fn evaluate(&mut self, targets: PoseTargets) {
        let PoseTargets { scene, requests, palettes, weights, .. } = targets;
        let mut out = Output { palettes, weights, first_matrix: 0, first_weight: 0 };
        #[cfg(feature = "rayon")]
        self.pose_on_all_cores(scene, requests, &mut out);
        for requests in requests.chunks_mut(GROUPED) {
            self.pose_near(scene, requests, &mut out);
            for request in requests.iter_mut().filter(|request| !request.written) {
                if let Some(job) = self.job(request, scene, &out) {
                    request.written = true;
                    self.distant.add(job);
                }
            }
            self.distant.serve(&mut self.members.list, scene, out.palettes, out.weights);
        }
    }

    /// Answers those of at most [`GROUPED`] requests that are posed on every frame.
    pub(super) fn pose_near(&self, scene: &Scene, requests: &mut [PoseRequest], out: &mut Output) {
        let mut jobs = SmallVec::<[Job; GROUPED]>::new();
        for index in 0..requests.len() {
            if requests[index].written || self.distant.covers(&requests[index]) {
                continue;
            }
            requests.get(index + LOOKAHEAD).inspect(|later| self.members.prefetch_by_id(later.instance, scene));
            let request = &mut requests[index];
            if let Some(job) = self.job(request, scene, out) {
                request.written = true;
                jobs.push(job);
            }
        }
        run(&mut jobs, &self.members.list, scene, out.palettes, out.weights);
    }

    #[inline]
    fn job(&self, request: &PoseRequest, scene: &Scene, out: &Output) -> Option<Job> {
        let (member, instance) = (self.members.place(request.instance)?, scene.get(request.instance)?);
        let (animator, layout) = (&self.members.list[member].animator, instance.nodes().layout());
        let palette_start = request.palette_start.checked_sub(out.first_matrix)?;
        let weights_start = request.weights_start.checked_sub(out.first_weight)?;
        let fits = layout.palette_len() <= out.palettes.len().checked_sub(palette_start)?
            && layout.weight_count() <= out.weights.len().checked_sub(weights_start)?;
        let batch = match animator.matches(instance.nodes()) && animator.only_blends() {
            true => animator.rig().address(),
            false => animator.check_model(instance).map(|()| 0).ok()?,
        };
        fits.then_some(Job { batch, member, palette_start, weights_start })
    }
}

/// Poses the characters of `jobs`, which it reorders.
pub(super) fn run(jobs: &mut [Job], members: &[Member], scene: &Scene, palettes: &mut [Mat3x4], weights: &mut [f32]) {
    jobs.sort_unstable_by_key(|job| (job.batch, job.palette_start));
    Workspace::with(|workspace| {
        for jobs in jobs.chunk_by(|a, b| a.batch == b.batch) {
            if jobs[0].batch != 0 {
                run_batch(workspace, jobs, members, palettes, weights);
                continue;
            }
            for job in jobs {
                let Member { id, animator, .. } = &members[job.member];
                let (instance, layout) = (&scene[*id], scene[*id].nodes().layout());
                let palette = &mut palettes[job.palette_start..][..layout.palette_len()];
                workspace.write_pose(
                    animator,
                    instance,
                    palette,
                    &mut weights[job.weights_start..][..layout.weight_count()],
                );
            }
        }
    });
}

fn run_batch(
    workspace: &mut Workspace,
    jobs: &[Job],
    members: &[Member],
    palettes: &mut [Mat3x4],
    weights: &mut [f32],
) {
    let rig = members[jobs[0].member].animator.rig();
    let ((poser, pose), skeleton) = (workspace.tools(rig), rig.skeleton());
    let mut batch = poser.batch(skeleton, palettes);
    let weight_count = skeleton.rest_morph_weights().len();
    let mut samples = SmallVec::<[Sample; 16]>::new();
    for (index, job) in jobs.iter().enumerate() {
        jobs.get(index + 2).inspect(|later| prefetch_at(members, later.member));
        samples.clear();
        let animator = &members[job.member].animator;
        animator.samples().for_each(|sample| samples.push(sample));
        if let Some((root, in_place)) = animator.root_in_place() {
            batch.poser().sample(samples.iter().copied(), pose).expect(CHECKED);
            pose.set_local(root, in_place);
            batch.push_pose(job.palette_start, pose).expect(CHECKED);
        } else {
            batch.push(job.palette_start, samples.iter().copied()).expect(CHECKED);
        }
        if weight_count > 0 {
            let out = &mut weights[job.weights_start..][..weight_count];
            batch.poser().sample_morph_weights(skeleton, samples.iter().copied(), out).expect(CHECKED);
            animator.held_weights().for_each(|(weight, value)| out[weight] = value);
        }
    }
}
