//! Blended parts, which are drawn back to front and batch only with their neighbours in that order.
//!
//! Each item of a blended run becomes an entry with the depth of its mesh's centre. Once sorted, neighbours that have
//! the same key are one batch.

use glam::Vec3;

use super::group::Group;
use super::input::Input;
use super::picked::id_of;
use super::run::Run;
use super::{Batch, Item};
use crate::{Mesh, View};

#[derive(Debug, Default)]
pub(super) struct Blended {
    eye: Vec3,
    forward: Vec3,
    runs: Vec<Run>,
    /// Each item, with the index of the run that it came from.
    entries: Vec<(Item, u32)>,
    /// Each entry's distance, then its instance's slot and its own index, which break ties alike in every frame.
    order: Vec<[u32; 3]>,
}

/// Bits that rise as `depth` falls.
fn farthest_first(depth: f32) -> u32 {
    const SIGN: u32 = 1 << 31;
    // A float's bits rise with its magnitude. So positive depths are inverted, and the sign puts negative ones last.
    let bits = depth.to_bits();
    if bits & SIGN == 0 { !bits & !SIGN } else { bits }
}

/// The joint that moves the part of a skinned mesh nearest to its middle.
fn central_joint(mesh: &Mesh) -> usize {
    let used = mesh.joint_bounds().iter().enumerate().filter(|(_, bounds)| !bounds.is_empty());
    let middle = mesh.bounds().center();
    used.min_by_key(|(_, bounds)| bounds.center().distance_squared(middle).to_bits()).map_or(0, |(joint, _)| joint)
}

impl Blended {
    pub fn look_from(&mut self, view: &View) {
        self.eye = view.eye;
        self.forward = view.forward();
    }

    pub fn clear(&mut self) {
        self.runs.clear();
        self.entries.clear();
        self.order.clear();
    }

    /// Adds a run of one copy of `mesh`, whose matrices start at `matrix` in its members' palettes.
    pub fn add(&mut self, input: &Input, group: &Group, run: &Run, mesh: &Mesh, matrix: usize) {
        // Find the matrix that places the mesh. A skin is placed as a whole, by one joint.
        let placing = matrix + if run.key.skinned { central_joint(mesh) } else { 0 };
        let center_in = |slot: usize| input.matrix(slot, placing).transform_point(mesh.bounds().center());

        // Members that share a pose share that centre in model space.
        let members = input.groups.members_in(&run.members);
        let shared_center = group.pose.map(|_| center_in(input.groups.slot_of(members[0])));
        for &member in members {
            let slot = input.groups.slot_of(member);
            let center = shared_center.unwrap_or_else(|| center_in(slot));
            let position = input.scene.instance_at(slot).placement().transform_point(center);
            let depth = (position - self.eye).dot(self.forward);
            self.order.push([farthest_first(depth), slot as u32, self.entries.len() as u32]);
            self.entries.push((run.item(input, member, run.matrices.start), self.runs.len() as u32));
        }
        self.runs.push(run.clone());
    }

    fn in_order(&self) -> impl Iterator<Item = &(Item, u32)> {
        self.order.iter().map(|&[.., index]| &self.entries[index as usize])
    }

    /// Sorts the entries, and appends their batches, whose items start at `first_item`.
    pub fn batch(&mut self, first_item: u32, batches: &mut Vec<Batch>) {
        self.order.sort_unstable_by_key(|&[depth, slot, index]| (u64::from(depth) << 32 | u64::from(slot), index));
        let mut last_key = None;
        for (item, &(_, run)) in (first_item..).zip(self.in_order()) {
            let run = &self.runs[run as usize];

            // Start a batch wherever the key changes, and add the item to the last.
            if last_key != Some(&run.key) {
                batches.push(run.key.batch_at(item));
            }
            let last = batches.len() - 1;
            let batch = &mut batches[last];
            last_key = Some(&run.key);
            batch.visible.end += 1;
            run.mark(batch);
        }
    }

    pub fn write_ids(&self, ids: &mut [[u32; 2]]) {
        for (id, &[_, slot, index]) in ids.iter_mut().zip(&self.order) {
            let (_, run) = self.entries[index as usize];
            *id = id_of(slot as usize, self.runs[run as usize].part_code);
        }
    }

    pub fn write(&self, items: &mut [Item]) {
        for (out, &(item, _)) in items.iter_mut().zip(self.in_order()) {
            *out = item;
        }
    }
}
