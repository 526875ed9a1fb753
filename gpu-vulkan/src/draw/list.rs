//! A frame's draws, and the recording of them for one pass.

use std::ops::Range;

use ash::vk;

use super::part::Draw;
use super::pass::PassPlan;
use super::phase::Phase;
use crate::error::Result;
use crate::gpu::Commands;
use crate::layouts::{DrawData, FRAME_STRIDE, MeshData};
use crate::pipelines::{ITEM_BINDING, Pipelines, Purpose, STAGES};
use crate::variant::{Primitive, TextureSlots};

/// Each item of a blended, double-sided batch takes two draws, one for each wall. A batch of more is drawn in one.
const MOST_ITEMS_BY_WALL: usize = 256;

/// A pass whose pipelines are built, so that recording it cannot fail.
pub(crate) struct ReadyPass {
    plan: PassPlan,
    steps: Range<usize>,
}

impl ReadyPass {
    pub(crate) fn draw_calls(&self) -> usize {
        self.steps.len()
    }
}

/// One draw in one phase of a pass.
#[derive(Clone, Copy)]
struct Step {
    draw: usize,
    pipeline: vk::Pipeline,
    /// Whether each item's far wall is drawn before its near one.
    by_wall: bool,
}

/// What the last draw left bound.
#[derive(Default)]
struct Bound {
    pipeline: vk::Pipeline,
    slots: TextureSlots,
    /// As in a `Draw`.
    sets: [vk::DescriptorSet; 3],
    frame_offset: u32,
    material_offset: u32,
    faces: Option<(vk::CullModeFlags, vk::FrontFace)>,
}

#[derive(Default)]
pub(super) struct DrawList {
    draws: Vec<Draw>,
    /// For each of the batcher's views: its draws, and whether a transmissive part is among those in view.
    views: Vec<(Range<usize>, bool)>,
    /// Of the items and of their ids.
    streams: [vk::Buffer; 2],
    /// For what has no batch.
    frame_set: vk::DescriptorSet,
    /// The draws of every ready pass.
    steps: Vec<Step>,
}

impl DrawList {
    pub(super) fn begin(&mut self, streams: [vk::Buffer; 2], frame_set: vk::DescriptorSet) {
        self.draws.clear();
        self.views.clear();
        self.steps.clear();
        self.streams = streams;
        self.frame_set = frame_set;
    }

    pub(super) fn begin_view(&mut self) {
        self.views.push((self.draws.len()..self.draws.len(), false));
    }

    /// Adds to the last view.
    pub(super) fn push(&mut self, draw: Draw) {
        if let Some((draws, shows_glass)) = self.views.last_mut() {
            *shows_glass |= draw.transmits() && !draw.visible.is_empty();
            draws.end += 1;
            self.draws.push(draw);
        }
    }

    /// Each with its index.
    pub(super) fn draws_of(&self, view: usize) -> impl Iterator<Item = (usize, &Draw)> {
        self.views[view].0.clone().map(|index| (index, &self.draws[index]))
    }

    pub(super) fn shows_glass(&self, view: usize) -> bool {
        self.views[view].1
    }

    fn bind_streams(&self, commands: &Commands) {
        for (binding, buffer) in (ITEM_BINDING..).zip(self.streams) {
            commands.bind_vertices(binding, buffer, [0]);
        }
    }

    /// Runs the bound pipeline over the vertices of one item of a draw.
    pub(super) fn record_vertices(
        &self,
        commands: &Commands,
        layout: vk::PipelineLayout,
        draw: usize,
        item: u32,
        first: u32,
    ) {
        let draw = &self.draws[draw];
        commands.set_faces(vk::CullModeFlags::NONE, vk::FrontFace::COUNTER_CLOCKWISE);
        commands.bind_set(layout, 0, draw.sets[0], &[0, draw.material_offset]);
        commands.bind_set(layout, 2, draw.sets[2], &[]);
        commands.push(
            layout,
            STAGES,
            0,
            &DrawData { view_projection: [0.0; 16], mesh: draw.mesh.data, first_posed_vertex: first },
        );
        commands.bind_vertices(0, draw.vertices, draw.mesh.streams);
        self.bind_streams(commands);
        commands.draw_unindexed(draw.mesh.data.vertex_count, item);
    }

    /// Lists the steps of a pass, phase by phase, and builds their pipelines.
    pub(super) fn ready(&mut self, pipelines: &mut Pipelines, plan: PassPlan) -> Result<ReadyPass> {
        let start = self.steps.len();
        if plan.purpose == Purpose::Ground {
            self.steps.push(Step { draw: 0, pipeline: pipelines.get(plan.key())?, by_wall: false });
        }
        let (draws, shows_glass) = &self.views[plan.view];
        for &phase in plan.phases {
            for (index, draw) in
                draws.clone().zip(&self.draws[draws.clone()]).filter(|(_, draw)| draw.is_in(phase, &plan))
            {
                let has_walls = draw.double_sided && draw.mesh.primitive == Primitive::Triangles;
                let is_blended = phase == Phase::Blended && plan.purpose == Purpose::Color;
                self.steps.push(Step {
                    draw: index,
                    pipeline: pipelines.get(draw.key(phase, &plan, *shows_glass))?,
                    by_wall: has_walls && is_blended && draw.visible.len() <= MOST_ITEMS_BY_WALL,
                });
            }
        }
        Ok(ReadyPass { plan, steps: start..self.steps.len() })
    }

    pub(super) fn record(&self, commands: &Commands, pipelines: &Pipelines, pass: &ReadyPass) {
        let plan = &pass.plan;
        let steps = &self.steps[pass.steps.clone()];

        // Every layout has the same push constants and the same first set.
        let layout = pipelines.layout(TextureSlots::Core);
        let view_projection = plan.view_projection.to_cols_array();
        commands.push(
            layout,
            STAGES,
            0,
            &DrawData { view_projection, mesh: MeshData::default(), first_posed_vertex: 0 },
        );
        let frame_offset = (plan.camera * FRAME_STRIDE) as u32;

        // The ground is two triangles that its shader makes up.
        if plan.purpose == Purpose::Ground {
            commands.bind_pipeline(steps[0].pipeline);
            commands.set_faces(vk::CullModeFlags::BACK, vk::FrontFace::COUNTER_CLOCKWISE);
            commands.bind_set(layout, 0, self.frame_set, &[frame_offset, 0]);
            return commands.draw_generated(6);
        }

        // Each draw binds only what differs from the one before.
        self.bind_streams(commands);
        let mut bound = Bound { frame_offset, ..Bound::default() };
        let mirrors = plan.mirrors();
        for step in steps {
            let draw = &self.draws[step.draw];
            // A mirrored part seen through a mirroring projection is the right way round again.
            let front =
                if draw.mirrored == mirrors { vk::FrontFace::COUNTER_CLOCKWISE } else { vk::FrontFace::CLOCKWISE };
            bound.bind(commands, pipelines, draw, step.pipeline);
            bind_mesh(commands, layout, draw);
            let mut record = |cull, items| {
                if bound.faces.replace((cull, front)) != Some((cull, front)) {
                    commands.set_faces(cull, front);
                }
                commands.draw_indexed(draw.mesh.index_count, items);
            };
            if step.by_wall {
                // The far wall of a hollow mesh faces away. Items take turns, since they are in order themselves.
                for item in draw.items(plan.purpose) {
                    record(vk::CullModeFlags::FRONT, item..item + 1);
                    record(vk::CullModeFlags::BACK, item..item + 1);
                }
            } else {
                // A surface blocks light from both sides.
                let both_sides = draw.double_sided || plan.purpose == Purpose::Shadow;
                let cull = if both_sides { vk::CullModeFlags::NONE } else { vk::CullModeFlags::BACK };
                record(cull, draw.items(plan.purpose));
            }
        }
    }
}

impl Bound {
    fn bind(&mut self, commands: &Commands, pipelines: &Pipelines, draw: &Draw, pipeline: vk::Pipeline) {
        let custom = draw.shader.map(|id| &pipelines.custom[id.index()]);
        let layout = custom.map_or(pipelines.layout(draw.slots), |custom| custom.layout.raw());
        if self.pipeline != pipeline {
            commands.bind_pipeline(pipeline);
        }
        if (self.sets[0], self.material_offset) != (draw.sets[0], draw.material_offset) {
            commands.bind_set(layout, 0, draw.sets[0], &[self.frame_offset, draw.material_offset]);
        }
        // A material's set of another layout unbinds the set after it.
        for index in (1..3).filter(|&index| self.sets[index] != draw.sets[index] || self.slots != draw.slots) {
            commands.bind_set(layout, index as u32, draw.sets[index], &[]);
        }
        if let Some(set) = custom.and_then(|custom| custom.set) {
            commands.bind_set(layout, 3, set, &[]);
        }
        *self = Self { pipeline, slots: draw.slots, sets: draw.sets, material_offset: draw.material_offset, ..*self };
    }
}

fn bind_mesh(commands: &Commands, layout: vk::PipelineLayout, draw: &Draw) {
    let mesh = &draw.mesh;
    commands.push(
        layout,
        STAGES,
        std::mem::offset_of!(DrawData, mesh),
        &MeshData { level: draw.level.into(), ..mesh.data },
    );
    commands.bind_vertices(0, draw.vertices, mesh.streams);
    commands.bind_indices(
        draw.vertices,
        mesh.indices,
        if mesh.short_indices { vk::IndexType::UINT16 } else { vk::IndexType::UINT32 },
    );
}
