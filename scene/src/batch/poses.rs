//! Lays out a frame's palettes and morph weights, and writes those that no animator does.
//!
//! The animated instances come first, then those that stand in their own way, and then one pose for each shape whose
//! instances stand alike. Within each kind the positions rise with the slots.

use super::WindowSizes;
use super::group::Groups;
use super::models::Models;
use super::window::{Cursor, Position};
use crate::digest::{BLOCK, Flags, Shape, lanes};
use crate::{Mat3x4, Nodes, PoseRequest, PoseTargets, Result, Scene, Visibility};

/// Sorting blended parts by their animated positions takes a copy of the frame's palettes, which is made for at most
/// this many animated instances. In a larger crowd they are sorted as their nodes stand.
const MOST_POSES_COPIED_FOR_SORTING: usize = 1024;

/// Where a pose lies in the frame's buffers.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct PosePosition {
    pub palette: Position,
    pub weights: Position,
}

#[derive(Debug)]
pub(super) struct Poses {
    palettes: Cursor,
    weights: Cursor,
    /// By slot. It counts only for the instances in groups that share no pose.
    own: Vec<PosePosition>,
    /// By shape.
    shared: Vec<Option<PosePosition>>,
    requests: Vec<PoseRequest>,
    /// Each with the slot of an instance that stands so.
    standing: Vec<(u32, PosePosition)>,
    /// The animated palettes, when the plan must read them. GPU memory is too slow to read, so they are written here
    /// first. Otherwise it is empty.
    readable: Vec<Mat3x4>,
}

impl Poses {
    pub fn new(sizes: WindowSizes) -> Self {
        Self {
            palettes: Cursor::new(sizes.matrices, "matrices"),
            weights: Cursor::new(sizes.weights, "morph weights"),
            own: Vec::new(),
            shared: Vec::new(),
            requests: Vec::new(),
            standing: Vec::new(),
            readable: Vec::new(),
        }
    }

    pub fn lay_out(&mut self, visibility: &Visibility, groups: &mut Groups, models: &Models) -> Result<()> {
        self.palettes.rewind();
        self.weights.rewind();
        self.requests.clear();
        self.standing.clear();
        let shapes = visibility.digest.shapes.list();

        for slot in seen_slots(visibility, |flags| flags.animated) {
            let pose = self.take_own(slot, visibility.digest.shape(slot))?;
            self.requests.push(PoseRequest::new(
                visibility.scene.id_at(slot),
                self.palettes.index(pose.palette),
                self.weights.index(pose.weights),
                visibility.screen_size(slot),
            ));
        }
        let readable = if self.must_read(groups, models) { self.palettes.len() } else { 0 };
        self.readable.resize(readable, Mat3x4::IDENTITY);

        for slot in seen_slots(visibility, |flags| flags.own_stance & !flags.animated) {
            let pose = self.take_own(slot, visibility.digest.shape(slot))?;
            self.standing.push((slot as u32, pose));
        }

        self.shared.clear();
        self.shared.resize(shapes.len(), None);
        for group in &mut groups.list {
            let number = group.key.shape as usize;
            if self.shared[number].is_none() && shapes[number].shares_pose() {
                let pose = self.take(&shapes[number])?;
                self.standing.push((group.example, pose));
                self.shared[number] = Some(pose);
            }
            group.pose = self.shared[number];
        }
        Ok(())
    }

    /// Whether animation decides the order or the winding of some part.
    fn must_read(&self, groups: &Groups, models: &Models) -> bool {
        let is_few = self.requests.len() <= MOST_POSES_COPIED_FOR_SORTING;
        let animated = groups.list.iter().filter(|group| group.animated);
        let mut traits = animated.map(|group| models.drawn()[group.model as usize].traits);
        traits.any(|traits| traits.clips_mirror || traits.blends && is_few)
    }

    #[inline]
    fn take(&mut self, shape: &Shape) -> Result<PosePosition> {
        Ok(PosePosition {
            palette: self.palettes.take(shape.palette_len)?,
            weights: self.weights.take(shape.weight_count)?,
        })
    }

    #[inline]
    fn take_own(&mut self, slot: usize, shape: &Shape) -> Result<PosePosition> {
        if self.own.len() <= slot {
            self.own.resize((slot + 1).next_multiple_of(BLOCK), PosePosition::default());
        }
        self.own[slot] = self.take(shape)?;
        Ok(self.own[slot])
    }

    pub fn matrix_count(&self) -> usize {
        self.palettes.len()
    }

    pub fn weight_count(&self) -> usize {
        self.weights.len()
    }

    /// Where the pose of the instance in `slot` is, when its group shares none.
    #[inline]
    pub fn own(&self, slot: usize) -> PosePosition {
        self.own[slot]
    }

    pub fn is_readable(&self) -> bool {
        !self.readable.is_empty()
    }

    /// A matrix of the animated instance in `slot`, when the palettes are [readable](Self::is_readable).
    #[inline]
    pub fn animated_matrix(&self, slot: usize, matrix: usize) -> Mat3x4 {
        self.readable[self.palettes.index(self.own[slot].palette) + matrix]
    }

    pub fn targets<'a>(
        &'a mut self,
        scene: &'a Scene,
        palettes: &'a mut [Mat3x4],
        weights: &'a mut [f32],
    ) -> PoseTargets<'a> {
        let palettes = if self.is_readable() { &mut self.readable } else { &mut palettes[..self.palettes.len()] };
        PoseTargets::new(scene, &mut self.requests, palettes, &mut weights[..self.weights.len()])
    }

    pub fn finish(&mut self, scene: &Scene, palettes: &mut [Mat3x4], weights: &mut [f32]) {
        let animated = if self.is_readable() { &mut self.readable } else { &mut *palettes };
        for request in self.requests.iter().filter(|request| !request.written) {
            let nodes = scene[request.instance].nodes();
            write_standing(nodes, &mut animated[request.palette_start..], &mut weights[request.weights_start..]);
        }
        palettes[..self.readable.len()].copy_from_slice(&self.readable);
        for &(slot, pose) in &self.standing {
            let palette = &mut palettes[self.palettes.index(pose.palette)..];
            let weights = &mut weights[self.weights.index(pose.weights)..];
            write_standing(scene.instance_at(slot as usize).nodes(), palette, weights);
        }
    }
}

/// The slots that are seen and that `mask` picks from their blocks, rising.
#[inline]
fn seen_slots(visibility: &Visibility, mask: impl Fn(&Flags) -> u64) -> impl Iterator<Item = usize> {
    let blocks = visibility.digest.flags.iter().zip(visibility.sights()).enumerate();
    blocks.flat_map(move |(index, (flags, sight))| {
        lanes(mask(flags) & sight.seen()).map(move |lane| index * BLOCK + lane)
    })
}

fn write_standing(nodes: &Nodes, palette: &mut [Mat3x4], weights: &mut [f32]) {
    let (layout, globals) = (nodes.layout(), nodes.globals());
    let slots = layout.slot_nodes().iter().zip(layout.slot_offsets());
    for (out, (node, &offset)) in palette[..layout.palette_len()].iter_mut().zip(slots) {
        *out = globals[node.index()] * offset;
    }
    weights[..layout.weight_count()].copy_from_slice(&nodes.morph_weights()[..layout.weight_count()]);
}
