//! Where each instance was in the frame before, for motion vectors.
//!
//! Poses stay on the GPU. The last frame's are copied there to where this frame has each instance's, so a shader finds
//! both by one index.

use super::copies::PoseCopies;
use super::poses::Poses;
use crate::{InstanceId, Mat3x4, Scene, Stamp};

#[derive(Debug, Clone, Copy)]
struct Sighting {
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
    sightings: Vec<Option<Sighting>>,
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

    fn last_sighting(&self, id: InstanceId) -> Option<&Sighting> {
        self.sightings.get(id.index())?.as_ref().filter(|sighting| sighting.id == id && sighting.frame == self.frame)
    }

    /// Where the instance stood.
    pub fn last_placement(&self, scene: &Scene, id: InstanceId) -> Mat3x4 {
        self.last_sighting(id).map_or_else(|| *scene[id].placement(), |sighting| sighting.placement)
    }

    /// Works out the copies, and remembers this frame in place of the last.
    pub(super) fn follow(&mut self, scene: &Scene, poses: &Poses) {
        self.from_last_frame.clear();
        self.from_this_frame.clear();
        self.sightings.resize(scene.slot_count(), None);
        for slot in poses.seen_slots() {
            let id = scene.id_at(slot);
            let instance = scene.instance_at(slot);
            let topology = instance.nodes().topology_stamp();
            let pose = poses.indices(poses.of_slot(slot));
            let shape = poses.shape(slot);
            if !shape.shares_pose() {
                match self.last_sighting(id).filter(|last| last.topology == topology).map(|last| last.pose) {
                    Some(last) => self.from_last_frame.add(last, pose, shape.pose_len()),
                    None => self.from_this_frame.add(pose, pose, shape.pose_len()),
                }
            }
            let placement = *instance.placement();
            self.sightings[slot] = Some(Sighting { id, frame: self.frame + 1, topology, placement, pose });
        }
        for (pose, shape) in poses.shared_poses() {
            self.from_this_frame.add(pose, pose, shape.pose_len());
        }
        self.frame += 1;
    }
}
