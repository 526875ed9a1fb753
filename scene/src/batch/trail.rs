//! Where each instance was in the frame before, for motion vectors.
//!
//! Poses stay on the GPU. The last frame's are copied there to where this frame has each instance's, so a shader finds
//! both by one index.

use super::copies::PoseCopies;
use super::poses::Poses;
use crate::{InstanceId, Mat3x4, Scene, Stamp};

#[derive(Debug, Clone, Copy)]
struct LastDrawn {
    id: InstanceId,
    frame: u64,
    topology: Stamp,
    placement: Mat3x4,
    pose: [usize; 2],
}

/// What was drawn in the frame before. An instance that was not counts as having stood still.
#[derive(Debug, Default)]
pub struct Trail {
    /// By slot.
    last_drawn: Vec<Option<LastDrawn>>,
    frame: u64,
    /// From the last frame's poses, for the instances that had one.
    pub from_last_frame: PoseCopies,
    /// From this frame's poses, for the others.
    pub from_this_frame: PoseCopies,
}

impl Trail {
    /// The last frame's poses are gone.
    pub fn forget(&mut self) {
        self.frame += 1;
    }

    fn in_last_frame(&self, id: InstanceId) -> Option<&LastDrawn> {
        self.last_drawn.get(id.index())?.as_ref().filter(|last| last.id == id && last.frame == self.frame)
    }

    /// Where the instance stood.
    pub fn last_placement(&self, scene: &Scene, id: InstanceId) -> Mat3x4 {
        self.in_last_frame(id).map_or_else(|| *scene[id].placement(), |last| last.placement)
    }

    /// Works out the copies, and remembers this frame in place of the last.
    pub(super) fn follow(&mut self, scene: &Scene, poses: &Poses) {
        self.from_last_frame.clear();
        self.from_this_frame.clear();
        self.last_drawn.resize(scene.slot_count(), None);
        for slot in poses.seen_slots() {
            let id = scene.id_at(slot);
            let instance = scene.instance_at(slot);
            let topology = instance.nodes().topology_stamp();
            let pose = poses.indices(poses.of_slot(slot));
            let shape = poses.shape(slot);

            // A pose of its own comes from the last frame, if it was drawn then with the same layout.
            if !shape.shares_pose() {
                match self.in_last_frame(id).filter(|last| last.topology == topology).map(|last| last.pose) {
                    Some(last) => self.from_last_frame.add(last, pose, shape.pose_len()),
                    None => self.from_this_frame.add(pose, pose, shape.pose_len()),
                }
            }
            let placement = *instance.placement();
            self.last_drawn[slot] = Some(LastDrawn { id, frame: self.frame + 1, topology, placement, pose });
        }

        // A shared pose is not animated, so it was as it is.
        for (pose, shape) in poses.shared_poses() {
            self.from_this_frame.add(pose, pose, shape.pose_len());
        }
        self.frame += 1;
    }
}
