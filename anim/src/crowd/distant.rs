//! Spends less on small, distant characters: poses them with fewer joints, or less often.

use rigwork_scene::{Mat3x4, PoseRequest, Scene, Stamp};

use super::Animators;
use super::evaluate::{Job, pose_jobs};
use super::members::Member;
use crate::Skeleton;

/// The last pose of a distant character.
#[derive(Debug, Clone)]
pub(super) struct HeldPose {
    frame: u64,
    /// Of the nodes whose layout it follows.
    topology: Stamp,
    palette: Vec<Mat3x4>,
    weights: Vec<f32>,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Distant {
    /// Joints that move less of the picture than this stay at rest.
    smallest_branch: f32,
    screen_size: f32,
    interval: u64,
    frame: u64,
    waiting: Vec<Job>,
    /// Those of `waiting` whose turn it is. They are posed into `palettes` and `weights`, which may be read back.
    due: Vec<Job>,
    palettes: Vec<Mat3x4>,
    weights: Vec<f32>,
}

impl Animators {
    /// Poses characters smaller than `screen_size` only every `frames` frames, in turns, and repeats their last pose in
    /// between. Their clocks, events and placements are not affected. An interval of one, the default, turns this off.
    ///
    /// `screen_size` is a bounding sphere's diameter over the picture's height. A character takes memory for one pose
    /// when it is first that small.
    pub fn set_distant_interval(&mut self, screen_size: f32, frames: u32) {
        self.distant.screen_size = screen_size;
        self.distant.interval = frames.into();
        if frames <= 1 {
            for member in self.members.list.iter_mut() {
                member.held = None;
            }
        }
    }

    /// Leaves joints in the rest pose when all that they move is smaller on screen than `screen_size`: first fingers and
    /// faces, and further away hands and feet. Zero, the default, turns this off. Only what is drawn is affected.
    ///
    /// `screen_size` is a share of the picture's height, so 0.004 is about four pixels at 1080p.
    pub fn set_smallest_joint(&mut self, screen_size: f32) {
        self.distant.smallest_branch = screen_size;
    }
}

impl Distant {
    pub fn count_frame(&mut self) {
        self.frame += 1;
    }

    /// Whether the character is small enough to be posed only in its turn.
    #[inline]
    pub fn covers(&self, request: &PoseRequest) -> bool {
        self.interval > 1 && request.screen_size < self.screen_size
    }

    /// How many of a skeleton's places are worth sampling for a request.
    #[inline]
    pub fn places_to_sample(&self, request: &PoseRequest, skeleton: &Skeleton) -> usize {
        match self.smallest_branch > 0.0 {
            true => skeleton.data.places_spanning(self.smallest_branch / request.screen_size),
            false => usize::MAX,
        }
    }

    pub fn add(&mut self, job: Job) {
        self.waiting.push(job);
    }

    /// Writes a pose, new or held, for each job that was added.
    pub fn serve(&mut self, members: &mut [Member], scene: &Scene, palettes: &mut [Mat3x4], weights: &mut [f32]) {
        self.pose_those_due(members, scene);
        for job in self.waiting.drain(..) {
            let Some(held) = &members[job.seat].held else { continue };
            palettes[job.palette_start..][..held.palette.len()].copy_from_slice(&held.palette);
            weights[job.weights_start..][..held.weights.len()].copy_from_slice(&held.weights);
        }
    }

    fn pose_those_due(&mut self, members: &mut [Member], scene: &Scene) {
        let mut palette_start = 0;
        let mut weights_start = 0;

        // A pose is due if it is older than its character's last turn. Turns are spread over the interval by seat.
        self.due.clear();
        for job in &self.waiting {
            let member = &members[job.seat];
            let nodes = scene[members[job.seat].id].nodes();
            let since_its_turn = (self.frame + job.seat as u64) % self.interval;
            let is_fresh =
                |held: &HeldPose| held.topology == nodes.topology_stamp() && self.frame - held.frame <= since_its_turn;
            if !member.held.as_deref().is_some_and(is_fresh) {
                self.due.push(Job { palette_start, weights_start, ..*job });
                palette_start += nodes.layout().palette_len();
                weights_start += nodes.layout().weight_count();
            }
        }

        // Pose those into memory that can be read back, as a renderer's may not.
        self.palettes.resize(palette_start.max(self.palettes.len()), Mat3x4::IDENTITY);
        self.weights.resize(weights_start.max(self.weights.len()), 0.0);
        pose_jobs(&mut self.due, members, scene, &mut self.palettes, &mut self.weights);

        // Each keeps its own, for the frames until its next turn.
        for job in &self.due {
            let member = &mut members[job.seat];
            let nodes = scene[member.id].nodes();
            let frame = self.frame;
            let topology = nodes.topology_stamp();
            let empty = || Box::new(HeldPose { frame, topology, palette: Vec::new(), weights: Vec::new() });
            let held = member.held.get_or_insert_with(empty);
            held.frame = frame;
            held.topology = topology;
            self.palettes[job.palette_start..][..nodes.layout().palette_len()].clone_into(&mut held.palette);
            self.weights[job.weights_start..][..nodes.layout().weight_count()].clone_into(&mut held.weights);
        }
    }
}
