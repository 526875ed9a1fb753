//! The pass over the groups: which batch each of their parts goes to, and where its items lie.

use std::ops::Range;

use glam::Vec3;
use rigwork_scene::internal::{PaintLayer, paint_layer};
use rigwork_scene::{AlphaMode, DrawPart, Mat3x4, Mesh, MeshId, ModelInstance, NodeId, Scene};
use rustc_hash::FxHashMap;

use super::blend::Blended;
use super::group::{Group, Groups};
use super::window::{Cursor, Place};
use super::{Batch, BatchKey, BatchOptions, Capacities, Item, ItemRoom, Windows, instance_at};
use crate::error::{Error, Result};

const NO_PAINT: u32 = u32::MAX;

/// A batch's items are in three sections, so that those in view and those that cast are each one range.
const VIEW_ONLY: usize = 0;
const BOTH: usize = 1;
const SHADOW_ONLY: usize = 2;

pub(super) struct Input<'a> {
    pub(super) scene: &'a Scene,
    pub(super) groups: &'a Groups,
    pub(super) palettes: &'a [Mat3x4],
    pub(super) eye: Vec3,
    pub(super) forward: Vec3,
    pub(super) options: BatchOptions,
}

impl Input<'_> {
    /// One matrix of the pose by which a group's parts are sorted and wound.
    fn matrix(&self, group: &Group, instance: &ModelInstance, slot: usize) -> Mat3x4 {
        group.posed_palette.map_or_else(|| instance.nodes().palette_slot(slot), |start| self.palettes[start + slot])
    }
}

/// Consecutive copies of one part, for every member of one group.
#[derive(Clone, Debug)]
pub(super) struct Run {
    pub(super) key: BatchKey,
    group: u32,
    matrices: Range<u32>,
    weights: u32,
    paint: u32,
    fading: bool,
}

impl Run {
    pub(super) fn empty_batch(&self) -> Batch {
        Batch { key: self.key, blended: false, painted: false, fading: false, visible: 0..0, casters: 0..0 }
    }

    pub(super) fn mark(&self, batch: &mut Batch) {
        batch.painted |= self.paint != NO_PAINT;
        batch.fading |= self.fading;
    }

    fn item(&self, record: u32, matrix: u32) -> Item {
        Item { instance: record, matrix, weights: self.weights, paint: self.paint }
    }
}

#[derive(Debug)]
struct PaintCopy {
    group: u32,
    node: NodeId,
    mesh: MeshId,
    start: usize,
}

#[derive(Debug)]
pub(super) struct Plan {
    pub(super) batches: Vec<Batch>,
    by_key: FxHashMap<BatchKey, u32>,
    /// For each batch in the order of creation, the size of each section, and later its next item.
    sections: Vec<[usize; 3]>,
    /// The runs that need no sorting, each with its batch and section.
    runs: Vec<(Run, u32, u8)>,
    blended_runs: Vec<Run>,
    blended: Blended,
    first_blended: usize,
    paint: Cursor,
    paint_copies: Vec<PaintCopy>,
}

impl Plan {
    pub(super) fn new(capacities: Capacities) -> Self {
        let (batches, by_key, sections, runs, blended_runs, blended, paint_copies) = Default::default();
        let paint = Cursor::new(capacities.words, "painted vertices in a mesh");
        Self { batches, by_key, sections, runs, blended_runs, blended, first_blended: 0, paint, paint_copies }
    }

    pub(super) fn make(&mut self, input: &Input) -> Result<ItemRoom> {
        self.clear();
        for (index, group) in (0..).zip(&input.groups.list) {
            let instance = instance_at(input.scene, group.instance);
            for part in instance.nodes().layout().parts(group.level.into()) {
                self.add_part(input, index, instance, part)?;
            }
        }
        self.first_blended = self.sections.iter().flatten().sum();
        let items = self.first_blended + self.blended.len();
        if u32::try_from(items).is_err() {
            return Err(Error::Unsupported(format!("a frame has {items} parts, and a draw can count {}", u32::MAX)));
        }
        self.place_sections();
        self.batches.sort_unstable_by_key(|batch| batch.key);
        self.blended.batch(&self.blended_runs, self.first_blended as u32, &mut self.batches);
        Ok(ItemRoom { items, paint: self.paint.len() })
    }

    fn clear(&mut self) {
        self.batches.clear();
        self.by_key.clear();
        self.sections.clear();
        self.runs.clear();
        self.blended_runs.clear();
        self.blended.clear();
        self.paint.rewind();
        self.paint_copies.clear();
    }

    fn add_part(&mut self, input: &Input, group_index: u32, instance: &ModelInstance, part: &DrawPart) -> Result<()> {
        let group = &input.groups.list[group_index as usize];
        let assets = &input.groups.models.used[group.model as usize].assets;
        let material_index = instance.material_of(part).index();
        let (material, mesh) = (&assets.materials()[material_index], &assets.meshes()[part.mesh.index()]);
        if group.leaving() && !material.lod_dither {
            return Ok(());
        }
        let layer = paint_layer(instance, assets, part.node, part.mesh);
        let paint = layer.map(|layer| self.place_paint(group_index, part, layer)).transpose()?;
        let mut run = Run {
            key: BatchKey {
                masked: matches!(material.alpha_mode, AlphaMode::Mask { .. }),
                model: group.model,
                material: material_index as u32,
                mesh: part.mesh.index() as u32,
                skinned: part.skinned,
                mirrored: false,
                level: if input.options.split_levels { group.level } else { 0 },
                windows: Windows { paint: paint.map_or(0, |place| place.window), ..group.windows },
            },
            group: group_index,
            matrices: 0..0,
            weights: part.weights.start as u32,
            paint: paint.map_or(NO_PAINT, |place| place.offset),
            fading: group.fading() && material.lod_dither,
        };
        let blends = material.alpha_mode == AlphaMode::Blend && !input.options.blend_as_opaque;
        // A skin is placed and wound as a whole, by one joint.
        let lead = if part.skinned { leading_joint(mesh, blends) } else { 0 };
        for slot in part.palette.start..part.palette.start + part.copy_count() {
            let matrix = input.matrix(group, instance, slot + lead);
            run.key.mirrored = (matrix.determinant() < 0.0) != group.mirrored();
            run.matrices = slot as u32..slot as u32 + 1;
            if blends && group.in_view() {
                self.add_blended(input, &run, matrix.transform_point(mesh.bounds().center()));
            }
            let copies = input.groups.members(group).len();
            match (group.in_view() && !blends, group.casts()) {
                (true, false) => self.add_run(&run, VIEW_ONLY, copies),
                (true, true) => self.add_run(&run, BOTH, copies),
                (false, true) => self.add_run(&run, SHADOW_ONLY, copies),
                (false, false) => {}
            }
        }
        Ok(())
    }

    fn place_paint(&mut self, group: u32, part: &DrawPart, layer: &PaintLayer) -> Result<Place> {
        let place = self.paint.take(layer.colors.len())?;
        self.paint_copies.push(PaintCopy { group, node: part.node, mesh: part.mesh, start: self.paint.index(place) });
        Ok(place)
    }

    fn add_run(&mut self, run: &Run, section: usize, items: usize) {
        let follows = |last: &Run| {
            (last.group, last.matrices.end, last.weights, last.paint, last.key)
                == (run.group, run.matrices.start, run.weights, run.paint, run.key)
        };
        let batch = match self.runs.last_mut() {
            Some((last, batch, _)) if follows(last) => {
                last.matrices.end = run.matrices.end;
                *batch
            }
            _ => {
                let batch = *self.by_key.entry(run.key).or_insert_with(|| {
                    self.batches.push(run.empty_batch());
                    self.sections.push([0; 3]);
                    self.batches.len() as u32 - 1
                });
                run.mark(&mut self.batches[batch as usize]);
                self.runs.push((run.clone(), batch, section as u8));
                batch
            }
        };
        self.sections[batch as usize][section] += items;
    }

    /// `centre` is the part's, in model space.
    fn add_blended(&mut self, input: &Input, run: &Run, centre: Vec3) {
        let index = self.blended_runs.len() as u32;
        self.blended_runs.push(run.clone());
        for member in input.groups.members(&input.groups.list[run.group as usize]) {
            let position = instance_at(input.scene, member.instance).placement().transform_point(centre);
            self.blended.push(
                run.item(member.record, run.matrices.start),
                index,
                (position - input.eye).dot(input.forward),
            );
        }
    }

    /// Turns each section's size into the index of its first item.
    fn place_sections(&mut self) {
        let mut next = 0;
        for (batch, sections) in self.batches.iter_mut().zip(&mut self.sections) {
            for section in sections.iter_mut() {
                next += std::mem::replace(section, next);
            }
            batch.visible = sections[VIEW_ONLY] as u32..sections[SHADOW_ONLY] as u32;
            batch.casters = sections[BOTH] as u32..next as u32;
        }
    }

    pub(super) fn write(&mut self, scene: &Scene, groups: &Groups, items: &mut [Item], paint: &mut [[u8; 4]]) {
        for (run, batch, section) in &self.runs {
            let members = groups.members(&groups.list[run.group as usize]);
            let next = &mut self.sections[*batch as usize][usize::from(*section)];
            for matrix in run.matrices.clone() {
                for (slot, member) in items[*next..][..members.len()].iter_mut().zip(members) {
                    *slot = run.item(member.record, matrix);
                }
                *next += members.len();
            }
        }
        self.blended.write(&mut items[self.first_blended..]);
        for copy in &self.paint_copies {
            let group = &groups.list[copy.group as usize];
            let assets = &groups.models.used[group.model as usize].assets;
            if let Some(layer) = paint_layer(instance_at(scene, group.instance), assets, copy.node, copy.mesh) {
                paint[copy.start..][..layer.colors.len()].copy_from_slice(&layer.colors);
            }
        }
    }
}

/// A joint that moves the mesh; where its position matters, the one nearest its middle.
fn leading_joint(mesh: &Mesh, central: bool) -> usize {
    let mut used = mesh.joint_bounds().iter().enumerate().filter(|(_, bounds)| !bounds.is_empty());
    let middle = mesh.bounds().center();
    let found = if central {
        used.min_by_key(|(_, bounds)| bounds.center().distance_squared(middle).to_bits())
    } else {
        used.next()
    };
    found.map_or(0, |(joint, _)| joint)
}
