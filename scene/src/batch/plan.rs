//! The pass over the groups: which batch each of their parts goes to, and where its items lie.
//!
//! Each part of each span becomes a run, or a few. Runs with the same key are one batch, within which they lie by
//! section: in view only, both, and shadow only. So the batch's visible items and its casters are two ranges that
//! overlap. Blended parts in view go to `blend` instead, and their items come last.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::blend::Blended;
use super::group::{Fade, Section};
use super::input::Input;
use super::picked::part_code;
use super::run::{BatchKey, Run};
use super::span::Span;
use super::window::{Address, Cursor};
use super::{Batch, BatchOptions, Item, Phase, Windows};
use crate::{AlphaMode, DrawPart, Error, ErrorKind, Material, MeshId, NodeId, Result, View};

/// A run whose items need no sorting among themselves.
#[derive(Debug)]
struct KeyedRun {
    run: Run,
    /// An index into the plan's keys.
    key: u32,
    section: Section,
}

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
    /// Numbers the keys of `runs` as they are met.
    keys: FxHashMap<BatchKey, u32>,
    sorted_keys: Vec<(BatchKey, u32)>,
    /// For each key's number, its position among the sorted.
    ranks: Vec<u32>,
    runs: Vec<KeyedRun>,
    /// The rank, the section and the index of each run, in the order of their items.
    order: Vec<(u32, Section, u32)>,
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
        self.keys.clear();
        self.runs.clear();
        self.order.clear();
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
        for group in &input.groups.list {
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
        self.order_runs();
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
        let material = &input.assets(group.model).materials()[material_id.index()];

        // At the level that an instance is leaving, only what dithers is still drawn.
        if group.key.fade == Fade::Leaving && !material.lod_dither {
            return Ok(());
        }

        // A blended part in view is sorted by depth. Its shadow needs no order, and so has items of its own in a run.
        let phase = phase_of(material, options);
        let is_sorted = phase == Phase::Blended && group.key.section.in_view();
        let section = Section::of(group.key.section.in_view() && !is_sorted, group.key.section.casts());
        let items_a_copy = usize::from(is_sorted) + usize::from(section.is_some());
        self.count_items(span.members.len(), part.copy_count() * items_a_copy)?;

        // Describe the run. Its matrices count from the shared pose, each member's own, or the one that a record names.
        let paint = self.reserve_paint(input, span, part, paint)?;
        let counts_from_records = input.models.drawn()[group.model as usize].traits.has_shaders;
        let pose = group.pose.filter(|_| !counts_from_records).unwrap_or_default();
        let mut run = Run {
            key: BatchKey {
                phase,
                model: group.model,
                material: material_id,
                mesh: part.mesh,
                skinned: part.skinned,
                mirrored: false,
                level: if options.split_levels { group.key.level } else { 0 },
                windows: Windows { paint: paint.map_or(0, |address| address.window), ..span.windows },
            },
            members: span.members.clone(),
            own_poses: group.pose.is_none() && !counts_from_records,
            matrices: 0..0,
            weights: pose.weights.offset + part.weights.start as u32,
            paint: paint.map_or(Item::NO_PAINT, |address| address.offset),
            fading: group.key.fade != Fade::Steady && material.lod_dither,
            part_code: if options.ids { part_code(group.key.level, index) } else { 0 },
        };

        // Add it once for each copy, since copies may differ in winding.
        for matrix in part.palette.start..part.palette.start + part.copy_count() {
            let first = pose.palette.offset + matrix as u32;
            run.matrices = first..first + 1;
            run.key.mirrored = span.is_mirrored(input, part, matrix);
            if is_sorted {
                let mesh = &input.assets(group.model).meshes()[part.mesh.index()];
                self.blended.add(input, group, &run, mesh, matrix);
            }
            if let Some(section) = section {
                self.add_run(&run, section);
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
    fn add_run(&mut self, run: &Run, section: Section) {
        if !self.runs.last_mut().is_some_and(|last| last.run.absorb(run)) {
            let next = self.keys.len() as u32;
            let key = *self.keys.entry(run.key).or_insert(next);
            self.runs.push(KeyedRun { run: run.clone(), key, section });
        }
    }

    /// Keys are wide and few, so they are ranked first, and the runs are sorted by those ranks.
    fn order_runs(&mut self) {
        self.sorted_keys.clear();
        self.sorted_keys.extend(self.keys.iter().map(|(&key, &number)| (key, number)));
        self.sorted_keys.sort_unstable();
        self.ranks.resize(self.keys.len(), 0);
        for (rank, &(_, number)) in (0..).zip(&self.sorted_keys) {
            self.ranks[number as usize] = rank;
        }
        let entry = |(index, keyed): (u32, &KeyedRun)| (self.ranks[keyed.key as usize], keyed.section, index);
        self.order.extend((0..).zip(&self.runs).map(entry));
        self.order.sort_unstable();
    }

    /// Makes a batch of each key's runs. Returns where their items end.
    fn batch_runs(&mut self) -> u32 {
        let mut next_item = self.items.start as u32;
        for alike in self.order.chunk_by(|a, b| a.0 == b.0) {
            let mut batch = self.sorted_keys[alike[0].0 as usize].0.batch_at(next_item);
            for &(_, section, index) in alike {
                let run = &self.runs[index as usize].run;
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
        for &(_, _, index) in &self.order {
            let run = &self.runs[index as usize].run;
            let (own, later) = ids.split_at_mut(run.len());
            run.write_ids(input, own);
            ids = later;
        }
        self.blended.write_ids(ids);
    }

    /// Writes the runs in their order, then the blended items, then the paint.
    pub fn write(&self, input: &Input, items: &mut [Item], paint: &mut [[u8; 4]]) {
        let mut rest = &mut items[self.items()];
        for &(_, _, index) in &self.order {
            let run = &self.runs[index as usize].run;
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

fn phase_of(material: &Material, options: BatchOptions) -> Phase {
    match material.alpha_mode {
        AlphaMode::Blend if !options.blend_as_opaque => Phase::Blended,
        AlphaMode::Mask { .. } => Phase::Masked,
        _ => Phase::Opaque,
    }
}
