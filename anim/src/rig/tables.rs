//! A rig as the plain tables that a GPU poses from.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use rigwork_scene::Mat3x4;
use rigwork_scene::internal::{ClipTableBuilder, JointSource, Table, TableJoint, Tables};

use super::{Body, RigData};
use crate::pose::Property;

/// On the GPU each joint walks up to the root by itself, which in a longer chain than this is more work than it saves.
const MOST_HEIGHT: usize = 1024;

impl RigData {
    /// Its clips, and after them one without tracks. `None` if they are too large for a table.
    pub fn clip_table(&self) -> Option<Table> {
        // The table's values are three for each place, and then the morph weights.
        let places = self.skeleton.data.by_place.len();
        let of_joints = (0..places).flat_map(|place| Property::OF_JOINTS.map(|property| (property, place)));
        let weights = (0..self.skeleton.data.weight_count).map(|index| (Property::MorphWeight, index));
        let values: Vec<_> = of_joints.chain(weights).collect();

        let mut builder = ClipTableBuilder::new(self.clips.len() + 1, values.len())?;
        let mut keys = Vec::new();
        for (number, clip) in self.clips.iter().enumerate() {
            let clip = &*clip.prepared.data;
            let mut timelines = HashMap::new();
            for (value, &(property, index)) in values.iter().enumerate() {
                if !clip.drives(property, index) {
                    continue;
                }

                // A value that holds still has one key and no times. The others share their timelines, as they do here.
                let Some(when) = clip.read_keys(property, index, &mut keys) else {
                    builder.add_track([number, value], 0, false, &keys)?;
                    continue;
                };
                let times = match timelines.entry(when.strand.map(|strand| (property as usize, strand))) {
                    Entry::Occupied(known) => *known.get(),
                    Entry::Vacant(room) => *room.insert(builder.add_times(when.times)?),
                };
                builder.add_track([number, value], times, when.is_cubic, &keys)?;
            }
        }
        Some(builder.build())
    }

    /// The tables of one of its bodies, which leave out the joints that no palette depends on. `None` if it is too tall.
    pub fn tables(&self, body: &Body, clips: Arc<Table>) -> Option<Tables> {
        let tree = Some(&body.tree).filter(|tree| tree.height <= MOST_HEIGHT)?;
        let mut joints = Vec::new();
        let mut joint_of_step = vec![0; tree.steps.len()];
        for (index, step) in tree.steps.iter().enumerate().filter(|(_, step)| step.is_drawn) {
            joint_of_step[index] = joints.len();
            let source = match step.is_posed() {
                true => JointSource::Posed(step.place(), self.skeleton.rest(step.joint as usize)),
                false => JointSource::Fixed(step.still),
            };
            joints.push(TableJoint { parent: step.parent().map(|parent| joint_of_step[parent]), source });
        }

        let mut slots = vec![(0, Mat3x4::IDENTITY); tree.slots.len()];
        for slot in &tree.slots {
            let step = tree.step_index(slot.joint as usize).expect("a slot's joint is in its tree");
            slots[slot.index as usize] = (joint_of_step[step], slot.offset);
        }
        Some(Tables::new(&joints, &slots, self.skeleton.rest_morph_weights(), clips, self.skeleton.data.by_place.len()))
    }
}
