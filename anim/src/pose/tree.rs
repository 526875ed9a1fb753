//! The hierarchy that a pose is walked through, and the palette that comes of it.
//!
//! It is a flat list of *steps*, one for each joint, depth first. So a parent comes before its children, and a branch
//! is a range of steps.
//!
//! A skeleton has one. An edited instance has another over the same places, so its clips need no second copy.

use std::ops::Range;

use glam::{Mat3, Vec3};
use rigwork_scene::{Mat3x4, NodeId, Nodes, Transform};

use super::{PaletteSlot, Selection};
use crate::simd::matrix;

/// The step of a joint that is not in the tree, and the place of one that no pose moves.
const NONE: u32 = u32::MAX;

#[derive(Debug, Clone)]
pub(crate) struct Tree {
    /// Depth first.
    pub steps: Vec<Step>,
    /// Both by joint.
    step_indices: Vec<u32>,
    parents: Vec<u32>,
    /// In the order of their steps.
    pub slots: Vec<Slot>,
    /// The number of joints on the longest path.
    pub height: usize,
    /// One more than the last place that a palette depends on.
    pub drawn_places: usize,
}

/// One joint, as the walk from the roots meets it.
#[derive(Debug, Clone)]
#[repr(C, align(64))] // Keeps what the walk reads of a joint that moves in one cache line.
pub(crate) struct Step {
    place: u32,
    /// Where the walk keeps its model-space matrix and its parent's. The first cell has the identity above the roots, and
    /// each depth has two more, so that no drawn step overwrites the one before it.
    pub cell: u32,
    pub parent_cell: u32,
    pub slot_count: u32,
    /// Whether it or a descendant fills a slot.
    pub is_drawn: bool,
    /// Whether its `still_scale` is not one.
    pub is_scaled: bool,
    /// Its local translation, and its scale if it is posed, where no pose says otherwise.
    pub still_translation: [f32; 3],
    pub still_scale: [f32; 3],
    pub joint: u32,
    parent: u32,
    /// The number of ancestors.
    pub depth: u32,
    /// The first step after its descendants.
    end: u32,
    /// The places of it and its ancestors: one more than the last, and which they are.
    pub chain_places: u32,
    pub chain: Selection,
    /// Its local matrix where no pose says otherwise.
    pub still: Mat3x4,
    /// The same, as a path that fuses products with sums rounds it.
    pub fused_still: Mat3x4,
}

/// One matrix of the palette: its joint's model-space matrix, times `offset`.
#[derive(Debug, Clone)]
pub(crate) struct Slot {
    pub offset: Mat3x4,
    pub joint: u32,
    /// The index in the palette.
    pub index: u32,
    /// True for rigid nodes, and for joints that were bound without a rotation.
    pub only_translates: bool,
}

/// How a joint of a [`Tree`] gets its local matrix.
#[derive(Debug, Clone, Copy)]
pub(crate) enum TreeJoint {
    /// From this place of a pose, or from the skeleton's rest transform for it.
    Posed(usize, Transform),
    Fixed(Mat3x4),
}

impl Step {
    /// Where a pose holds it. That is past every extent for a fixed matrix.
    #[inline(always)]
    pub fn place(&self) -> usize {
        self.place as usize
    }

    #[inline(always)]
    pub fn is_posed(&self) -> bool {
        self.place != NONE
    }

    /// The index of its parent's step.
    #[inline(always)]
    pub fn parent(&self) -> Option<usize> {
        (self.parent != NONE).then_some(self.parent as usize)
    }
}

impl Tree {
    /// Leaves out the joints that no root leads to. Every joint is fixed at the identity until [`set_joints`].
    ///
    /// [`set_joints`]: Self::set_joints
    pub fn new(parents: &[Option<usize>], palette: &[PaletteSlot]) -> Self {
        let mut tree = Self {
            steps: Vec::with_capacity(parents.len()),
            step_indices: vec![NONE; parents.len()],
            parents: vec![NONE; parents.len()],
            slots: Vec::with_capacity(palette.len()),
            height: 0,
            drawn_places: 0,
        };
        tree.add_steps(parents);

        // List the slots in the order in which the walk will fill them.
        for (index, &PaletteSlot { joint, offset }) in (0..).zip(palette) {
            let Some(step) = tree.step_index(joint) else { continue };
            tree.steps[step].slot_count += 1;
            tree.slots.push(Slot {
                offset,
                joint: joint as u32,
                index,
                only_translates: offset.linear() == Mat3::IDENTITY,
            });
        }
        tree.slots.sort_by_key(|slot| tree.step_indices[slot.joint as usize]);

        // Children come after their parents, so one backward pass hands everything up.
        for index in (0..tree.steps.len()).rev() {
            let step = &mut tree.steps[index];
            step.is_drawn |= step.slot_count > 0;
            let Step { is_drawn, end, .. } = *step;
            if let Some(parent) = step.parent() {
                tree.steps[parent].is_drawn |= is_drawn;
                tree.steps[parent].end = tree.steps[parent].end.max(end);
            }
        }
        tree.assign_cells();
        tree
    }

    fn assign_cells(&mut self) {
        let mut last_drawn = 0;
        for index in 0..self.steps.len() {
            let parent_cell = self.steps[index].parent().map_or(0, |parent| self.steps[parent].cell);
            let step = &mut self.steps[index];
            let first_of_depth = 1 + 2 * step.depth;
            step.cell = first_of_depth + u32::from(first_of_depth == last_drawn);
            step.parent_cell = parent_cell;
            if step.is_drawn {
                last_drawn = step.cell;
            }
        }
    }

    /// How many [cells](Step::cell) the walk needs.
    #[inline]
    pub fn cell_count(&self) -> usize {
        1 + 2 * self.height
    }

    /// With a joint for each node id and the palette of the nodes' layout. A removed node becomes a root.
    pub fn of_nodes(nodes: &Nodes) -> Self {
        let mut parents = vec![None; nodes.id_count()];
        for node in nodes.iter() {
            parents[node.id().index()] = node.parent().map(NodeId::index);
        }
        let slots = nodes.layout().slot_nodes().iter().zip(nodes.layout().slot_offsets());
        let palette: Vec<_> = slots.map(|(node, &offset)| PaletteSlot { joint: node.index(), offset }).collect();
        Self::new(&parents, &palette)
    }

    /// Lists the joints depth first, with a stack in place of recursion, since a file's tree may be of any height.
    fn add_steps(&mut self, parents: &[Option<usize>]) {
        // Siblings are listed backwards, so that they come off the stack in the order of their indices.
        let mut children = vec![Vec::new(); parents.len()];
        let mut pending = Vec::new();
        for (joint, parent) in parents.iter().enumerate().rev() {
            match *parent {
                Some(parent) => children[parent].push(joint),
                None => pending.push(joint),
            }
        }
        while let Some(joint) = pending.pop() {
            let index = self.steps.len() as u32;
            let parent = parents[joint].map_or(NONE, |parent| self.step_indices[parent]);
            let depth = self.steps.get(parent as usize).map_or(0, |parent| parent.depth + 1);
            self.step_indices[joint] = index;
            self.parents[joint] = parents[joint].map_or(NONE, |parent| parent as u32);
            self.height = self.height.max(depth as usize + 1);
            self.steps.push(Step {
                still: Mat3x4::IDENTITY,
                fused_still: Mat3x4::IDENTITY,
                still_translation: [0.0; 3],
                still_scale: [1.0; 3],
                is_scaled: false,
                joint: joint as u32,
                place: NONE,
                parent,
                depth,
                end: index + 1,
                slot_count: 0,
                cell: 0,
                parent_cell: 0,
                is_drawn: false,
                chain_places: 0,
                chain: Selection::NONE,
            });
            pending.extend(&children[joint]);
        }
    }

    /// Says where each joint's local matrix comes from. It allocates nothing.
    pub fn set_joints(&mut self, describe: impl Fn(usize) -> TreeJoint) {
        self.drawn_places = 0;
        for index in 0..self.steps.len() {
            let above = self.steps[index].parent().map(|parent| &self.steps[parent]);
            let places_above = above.map_or(0, |parent| parent.chain_places);
            let chain_above = above.map_or(Selection::NONE, |parent| parent.chain);
            let step = &mut self.steps[index];
            match describe(step.joint as usize) {
                TreeJoint::Posed(place, Transform { translation, rotation, scale }) => {
                    // The walk's own formula, so that a pose's bits do not depend on its neighbours in a block.
                    step.still = Mat3x4 { rows: matrix::compose(translation.into(), rotation.into(), scale.into()) };
                    step.fused_still =
                        Mat3x4 { rows: matrix::compose_fused(translation.into(), rotation.into(), scale.into()) };
                    step.still_scale = scale.into();
                    step.is_scaled = scale != Vec3::ONE;
                    step.place = place as u32;
                    step.chain_places = places_above.max(place as u32 + 1);
                    step.chain = chain_above | Selection::of(place);
                }
                TreeJoint::Fixed(matrix) => {
                    step.still = matrix;
                    step.fused_still = matrix;
                    step.place = NONE;
                    step.chain_places = places_above;
                    step.chain = chain_above;
                }
            }
            step.still_translation = step.still.translation().into();
            if step.is_drawn {
                self.drawn_places = self.drawn_places.max(step.chain_places as usize);
            }
        }
    }

    /// The number of joints, counting those left out.
    #[inline]
    pub fn joint_count(&self) -> usize {
        self.parents.len()
    }

    #[inline]
    pub fn step_index(&self, joint: usize) -> Option<usize> {
        self.step_indices.get(joint).filter(|&&step| step != NONE).map(|&step| step as usize)
    }

    #[inline]
    pub fn step(&self, joint: usize) -> Option<&Step> {
        self.steps.get(self.step_index(joint)?)
    }

    #[inline]
    pub fn parent(&self, joint: usize) -> Option<usize> {
        self.parents.get(joint).filter(|&&parent| parent != NONE).map(|&parent| parent as usize)
    }

    /// The ancestors of the joint at step `bottom`, from its parent up to the one at step `top`.
    #[inline]
    pub fn ancestors_up_to(&self, bottom: usize, top: usize) -> impl Iterator<Item = &Step> {
        // Steps are depth first, so those above the top come before it.
        let indices = std::iter::successors(self.steps[bottom].parent(), |&below| self.steps[below].parent());
        indices.take_while(move |&index| index >= top).map(|index| &self.steps[index])
    }

    /// The steps of a joint and its descendants.
    #[inline]
    pub fn branch(&self, joint: usize) -> Range<usize> {
        self.step_index(joint).map_or(0..0, |step| step..self.steps[step].end as usize)
    }

    /// Whether `joint` is `top` or descends from it.
    #[inline]
    pub fn carries(&self, top: usize, joint: usize) -> bool {
        self.step_index(joint).is_some_and(|step| self.branch(top).contains(&step))
    }

    /// Each step's model-space matrix while nothing is posed.
    pub fn still_globals(&self) -> Vec<Mat3x4> {
        let mut globals: Vec<Mat3x4> = Vec::with_capacity(self.steps.len());
        for step in &self.steps {
            globals.push(step.parent().map_or(step.still, |parent| globals[parent] * step.still));
        }
        globals
    }
}
