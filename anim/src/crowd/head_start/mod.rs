//! Poses a carrier once a frame, for both its riders and its palette.
//!
//! Riders are placed before culling, which takes the chain of a bone. Most of that work is the same for a few joints as
//! for all. So carriers that are likely to be drawn are posed in full then, up to the walk that writes their palettes,
//! and their block is kept as a *head start*. The poses are the same either way.

mod finish;
mod make;

use rigwork_scene::{InstanceId, Mat3x4, Stamp};

use super::Animators;
use crate::stages::Joints;

/// The head starts of more carriers would leave the cache before they are used.
const MOST_CARRIERS: usize = 4096;

/// What has become of a member since its riders were last moved.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Carrying {
    /// It has none, or it may have changed.
    Unknown,
    Unchanged,
    /// It is unchanged, and was posed in this lane of this head start. That may have been used for others since.
    Ahead {
        head_start: u16,
        lane: u8,
    },
}

/// What carriers do about head starts while their riders are moved.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
enum Plan {
    #[default]
    Never,
    Later,
    Now,
}

/// A block of carriers that share a body.
#[derive(Debug, Clone, Default)]
struct HeadStart {
    joints: Joints,
    /// The morph weights of each lane in turn.
    weights: Vec<f32>,
    body: u64,
    /// By lane. It is empty while the head start is not in use.
    carriers: Vec<Carrier>,
}

/// What one lane was posed for.
#[derive(Debug, Clone)]
struct Carrier {
    id: InstanceId,
    seat: usize,
    nodes: Stamp,
    /// Goals are in world space.
    placement: Mat3x4,
    /// Where its palette and its morph weights start, once they are asked for.
    request: Option<[usize; 2]>,
}

#[derive(Debug, Clone, Default)]
pub(super) struct HeadStarts {
    /// Enough for all carriers, so that a frame in which one comes into view takes no memory.
    list: Vec<HeadStart>,
    /// How many of them this step has set aside.
    reserved: usize,
    plan: Plan,
    /// A game with a fixed time step takes several before it draws, most likely as many as in the last frame.
    steps_in_this_frame: u32,
    steps_in_last_frame: u32,
}

impl Animators {
    /// Counts a step, and drops the head starts of the last.
    pub(super) fn plan_head_starts(&mut self) {
        // Riders are moved on one thread, which must not take over work that all would share.
        #[cfg(feature = "rayon")]
        let is_shared = self.shares_posing(self.len());
        #[cfg(not(feature = "rayon"))]
        let is_shared = false;

        let own = &mut self.head_starts;
        for head_start in &mut own.list[..std::mem::take(&mut own.reserved)] {
            head_start.carriers.clear();
        }
        own.steps_in_this_frame = own.steps_in_this_frame.saturating_add(1);
        own.plan = match own.steps_in_this_frame == own.steps_in_last_frame {
            _ if is_shared || self.attachments.len() > MOST_CARRIERS => Plan::Never,
            true => Plan::Now,
            false => Plan::Later,
        };
    }
}

impl HeadStarts {
    /// For the rest of this step.
    pub fn make_no_more(&mut self) {
        self.plan = Plan::Never;
    }
}
