//! The pass over the groups: which batch each of their parts goes to, and where its items lie.
//!
//! Each part of each span becomes a run, or a few. Runs with the same key are one batch, within which they lie by
//! section: in view only, both, and shadow only. So the batch's visible items and its casters are two ranges that
//! overlap. Blended parts in view go to `blend` instead, and their items come last.

use std::ops::Range;

use super::blend::Blended;
use super::group::{Fade, Section};
use super::input::Input;
use super::order::Order;
use super::picked::part_code;
use super::run::{BatchKey, Run};
use super::span::Span;
use super::window::{Address, Cursor};
use super::{Batch, BatchOptions, Item, Phase, Windows};
use crate::prefetch::prefetch_far;
use crate::{DrawPart, Error, ErrorKind, MeshId, NodeId, Result, View};

/// How many groups ahead the parts are fetched.
const GROUPS_AHEAD: usize = 6;

#[derive(Debug)]
struct PaintCopy {
    slot: usize,
    model: u32,
    node: NodeId,
    mesh: MeshId,
    start: usize,
}

/// The draws of one view.
#[derive(Debug, Default)]
pub(super) struct Plan {
    batches: Vec<Batch>,
    /// Its part of the frame's items.
    items: Range<usize>,
    /// Those whose items need no sorting among themselves.
    runs: Vec<(Run, Section)>,
    order: Order,
    blended: Blended,
    paint_copies: Vec<PaintCopy>,
}

impl Plan {
    pub fn begin(&mut self, view: &View) {
        self.blended.look_from(view);
        self.clear();
    }

    fn clear(&mut self) {
        self.batches.clear();
        self.runs.clear();
        self.blended.clear();
        self.paint_copies.clear();
    }

    pub fn batches(&self) -> &[Batch] {
        &self.batches
    }

    /// Its items start at `first_item`, and it returns where they end.
    pub fn make(
        &mut self,
        input: &Input,
        options: BatchOptions,
        first_item: usize,
        paint: &mut Cursor,
    ) -> Result<usize> {
        self.clear();
        self.items = first_item..first_item;

        // Turn every part of every span into runs.
        for (index, group) in input.groups.list.iter().enumerate() {
            if let Some(later) = input.groups.list.get(index + GROUPS_AHEAD) {
                prefetch_far(
                    input.scene.instance_at(later.example as usize).nodes().layout().parts(later.key.level.into()),
                );
            }
            let mut start = group.members.start;
            while start < group.members.end {
                let span = Span::starting_at(input, group, start);
                let parts = span.instance.nodes().layout().parts(group.key.level.into());
                for (index, part) in parts.iter().enumerate() {
                    self.add_part(input, options, &span, index, part, paint)?;
                }
                start = span.members.end;
            }
        }

        // Sort the runs by key and section, and make a batch of each key.
        self.order.update(&self.runs);
        let first_blended = self.batch_runs();
        self.blended.batch(first_blended, &mut self.batches);
        Ok(self.items.end)
    }

    /// Adds the runs that draw `part` for the members of `span`. `index` counts the parts of its level.
    fn add_part(
        &mut self,
        input: &Input,
        options: BatchOptions,
        span: &Span,
        index: usize,
        part: &DrawPart,
        paint: &mut Cursor,
    ) -> Result<()> {
        let group = span.group;
        let material_id = span.instance.material_of(part);
        let (phase, dithers) = input.models.drawn()[group.model as usize].phase_and_dither(material_id);

        // At the level that an instance is leaving, only what dithers is still drawn.
        if group.key.fade == Fade::Leaving && !dithers {
            return Ok(());
        }

        // A blended part in view is sorted by depth. Its shadow needs no order, and so has items of its own in a run.
        let phase = if phase == Phase::Blended && options.blend_as_opaque { Phase::Opaque } else { phase };
        let is_sorted = phase == Phase::Blended && group.key.section.in_view();
        let section = Section::of(group.key.section.in_view() && !is_sorted, group.key.section.casts());
        let items_a_copy = usize::from(is_sorted) + usize::from(section.is_some());
        self.count_items(span.members.len(), part.copy_count() * items_a_copy)?;

        // Describe the run. Its matrices count from the shared pose, each member's own, or the one that a record names.
        let paint = self.reserve_paint(input, span, part, paint)?;
        let counts_from_records = input.models.drawn()[group.model as usize].traits.has_shaders;
        let pose = group.pose.filter(|_| !counts_from_records).unwrap_or_default();
        let run_of = |matrix: usize, mirrored| Run {
            key: BatchKey {
                phase,
                model: group.model,
                material: material_id,
                mesh: part.mesh,
                skinned: part.skinned,
                mirrored,
                level: if options.split_levels { group.key.level } else { 0 },
                windows: Windows { paint: paint.map_or(0, |address| address.window), ..span.windows },
            },
            members: span.members.clone(),
            own_poses: group.pose.is_none() && !counts_from_records,
            matrices: pose.palette.offset + matrix as u32..pose.palette.offset + matrix as u32 + 1,
            weights: pose.weights.offset + part.weights.start as u32,
            paint: paint.map_or(Item::NO_PAINT, |address| address.offset),
            fading: group.key.fade != Fade::Steady && dithers,
            part_code: if options.ids { part_code(group.key.level, index) } else { 0 },
        };

        // Add it once for each copy, since copies may differ in winding.
        for matrix in part.palette.start..part.palette.start + part.copy_count() {
            let mirrored = span.is_mirrored(input, part, matrix);
            if is_sorted {
                let mesh = &input.assets(group.model).meshes()[part.mesh.index()];
                self.blended.add(input, group, &run_of(matrix, mirrored), mesh, matrix);
            }
            if let Some(section) = section {
                self.add_run(run_of(matrix, mirrored), section);
            }
        }
        Ok(())
    }

    fn count_items(&mut self, members: usize, each: usize) -> Result<()> {
        self.items.end = members.saturating_mul(each).saturating_add(self.items.end);
        if self.items.end >= u32::MAX as usize {
            return Err(Error::new(
                ErrorKind::Limit,
                format!("a frame has more parts than the {} that a draw can count", u32::MAX),
            ));
        }
        Ok(())
    }

    /// Makes room for the part's paint, if it has any.
    fn reserve_paint(
        &mut self,
        input: &Input,
        span: &Span,
        part: &DrawPart,
        paint: &mut Cursor,
    ) -> Result<Option<Address>> {
        let model = span.group.model;
        let Some(colors) = span.instance.paint_on(input.assets(model), part.node, part.mesh) else { return Ok(None) };
        let address = paint.take(colors.len())?;
        let start = paint.index(address);
        self.paint_copies.push(PaintCopy { slot: span.slot, model, node: part.node, mesh: part.mesh, start });
        Ok(Some(address))
    }

    /// Lengthens the last run if `run` only adds its next copy.
    #[inline(always)]
    fn add_run(&mut self, run: Run, section: Section) {
        if !self.runs.last_mut().is_some_and(|(last, _)| last.absorb(&run)) {
            self.runs.push((run, section));
        }
    }

    /// Makes a batch of each key's runs. Returns where their items end.
    fn batch_runs(&mut self) -> u32 {
        let mut next_item = self.items.start as u32;
        for (key, indices) in self.order.by_key() {
            let mut batch = key.batch_at(next_item);
            for (run, section) in indices.map(|index| &self.runs[index]) {
                run.mark(&mut batch);
                next_item += run.len() as u32;

                // The visible range ends after the last run in view, and the casters start after the last that casts
                // nothing.
                if section.in_view() {
                    batch.visible.end = next_item;
                }
                if !section.casts() {
                    batch.casters.start = next_item;
                }
            }
            batch.casters.end = next_item;
            self.batches.push(batch);
        }
        next_item
    }

    pub fn items(&self) -> Range<usize> {
        self.items.clone()
    }

    /// `ids` are for its own items.
    pub fn write_ids(&self, input: &Input, mut ids: &mut [[u32; 2]]) {
        for (run, _) in self.order.indices().map(|index| &self.runs[index]) {
            let (own, later) = ids.split_at_mut(run.len());
            run.write_ids(input, own);
            ids = later;
        }
        self.blended.write_ids(ids);
    }

    /// Writes the runs in their order, then the blended items, then the paint.
    pub fn write(&self, input: &Input, items: &mut [Item], paint: &mut [[u8; 4]]) {
        let mut rest = &mut items[self.items()];
        for (run, _) in self.order.indices().map(|index| &self.runs[index]) {
            let (own, later) = rest.split_at_mut(run.len());
            run.write(input, own);
            rest = later;
        }
        self.blended.write(rest);
        for copy in &self.paint_copies {
            let instance = input.scene.instance_at(copy.slot);
            let colors = instance.paint_on(input.assets(copy.model), copy.node, copy.mesh).unwrap_or_default();
            paint[copy.start..][..colors.len()].copy_from_slice(colors);
        }
    }
}
