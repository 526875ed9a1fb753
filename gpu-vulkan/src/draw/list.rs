//! A frame's batches with their Vulkan handles, and the recording of them for one pass.

use std::ops::Range;

use ash::vk;
use glam::Mat4;
use rigwork_scene::{DepthDirection, ShaderId};

use super::pipelines::{ITEM_BINDING, PipelineKey, Pipelines, Purpose, STAGES};
use crate::batch::Batch;
use crate::error::Result;
use crate::gpu::{Attachments, Commands};
use crate::layouts::{DrawData, MeshData};
use crate::resources::{GpuModel, PackedMesh, Shape};
use crate::shaders::variant::{self, when};

/// The bits that move a vertex or leave out a fragment.
const SHAPE_BITS: u32 = variant::SKINNED | variant::MORE_JOINTS | variant::MORPHED | variant::FADING;
/// The bits that alpha depends on; the first texture bit is the base colour's.
const ALPHA_BITS: u32 = variant::TEXTURES | variant::COLORS | variant::PAINTED | variant::WIDE_UVS | variant::MORE_UVS;
const NORMAL_MAP: u32 = variant::TEXTURES << crate::shaders::shared("SLOT_NORMAL");

/// A batch, ready for any pass.
pub(super) struct Draw {
    pub(super) visible: Range<u32>,
    casters: Range<u32>,
    blended: bool,
    variant: u32,
    shader: Option<ShaderId>,
    pub(super) mesh: PackedMesh,
    vertices: vk::Buffer,
    /// The frame's, the material's and the geometry's.
    sets: [vk::DescriptorSet; 3],
    material_offset: u32,
    double_sided: bool,
    mirrored: bool,
    level: u16,
}

impl Draw {
    pub(super) fn new(batch: &Batch, model: &GpuModel, frame_set: vk::DescriptorSet, material_offset: u32) -> Self {
        let (mesh, material) =
            (&model.meshes[batch.key.mesh as usize], &model.materials.list[batch.key.material as usize]);
        // Points and lines have no face to take a normal from.
        let unshadable = mesh.packed.shape != Shape::Triangles && mesh.packed.variant & variant::NORMALS == 0;
        let unused = when(!batch.key.skinned, variant::MORE_JOINTS)
            | when(material.variant & (NORMAL_MAP | variant::CUSTOM) == 0, variant::TANGENTS);
        let bits = mesh.packed.variant
            | material.variant
            | when(batch.key.skinned, variant::SKINNED)
            | when(batch.painted, variant::PAINTED)
            | when(batch.fading, variant::FADING)
            | when(unshadable, variant::UNLIT);
        Self {
            visible: batch.visible.clone(),
            casters: batch.casters.clone(),
            blended: batch.blended,
            variant: bits & !unused,
            shader: material.shader,
            mesh: mesh.packed,
            vertices: mesh.block.vertices.raw(),
            sets: [frame_set, material.textures.set.raw(), mesh.block.set.raw()],
            material_offset,
            double_sided: material.double_sided,
            mirrored: batch.key.mirrored,
            level: batch.key.level,
        }
    }

    /// Its items in a pass; none if it has no place there.
    fn items(&self, pass: &PassPlan) -> Range<u32> {
        let triangles = self.mesh.shape == Shape::Triangles;
        match pass.purpose {
            _ if self.mesh.index_count == 0 => 0..0,
            Purpose::Shadow if triangles => self.casters.clone(),
            Purpose::Wire if triangles => self.visible.clone(),
            Purpose::Color | Purpose::Depth if pass.blended.is_none_or(|wanted| wanted == self.blended) => {
                self.visible.clone()
            }
            _ => 0..0,
        }
    }

    /// Only the bits that the pass can tell apart, so that it needs few pipelines.
    fn variant(&self, pass: &PassPlan) -> u32 {
        if pass.purpose == Purpose::Color {
            return (self.variant & !when(!self.blended, variant::BLEND)) | pass.variant;
        }
        let cuts = match pass.purpose {
            Purpose::Shadow => self.variant & (variant::MASK | variant::BLEND) != 0,
            _ => self.variant & variant::MASK != 0 && pass.purpose != Purpose::Wire,
        };
        let kept =
            if self.shader.is_some() { !(variant::MASK | variant::BLEND) } else { SHAPE_BITS | when(cuts, ALPHA_BITS) };
        (self.variant & kept) | when(cuts, variant::MASK) | variant::DEPTH_ONLY
    }
}

/// What one pass draws, and into what.
#[derive(Clone, Copy)]
pub(crate) struct PassPlan {
    pub(crate) purpose: Purpose,
    /// Draws only the blended batches, or only the others.
    pub(crate) blended: Option<bool>,
    /// The bits of lighting and output, for colour.
    pub(crate) variant: u32,
    pub(crate) attachments: Attachments,
    pub(crate) depth: DepthDirection,
    /// From positions relative to the eye to Vulkan's clip space.
    pub(crate) view_projection: Mat4,
}

impl PassPlan {
    fn key(&self, variant: u32, shape: Shape, shader: Option<ShaderId>) -> PipelineKey {
        PipelineKey { purpose: self.purpose, variant, shape, shader, attachments: self.attachments, depth: self.depth }
    }

    /// Whether the projection turns anticlockwise faces clockwise. Reversing depth flips the determinant's sign too.
    fn mirrors(&self) -> bool {
        (self.view_projection.as_dmat4().determinant() < 0.0) != (self.depth == DepthDirection::Reversed)
    }
}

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

/// What the last draw left bound.
#[derive(Default)]
struct Bound {
    pipeline: vk::Pipeline,
    sets: [vk::DescriptorSet; 3],
    material_offset: u32,
    faces: Option<(vk::CullModeFlags, vk::FrontFace)>,
}

#[derive(Default)]
pub(super) struct DrawList {
    pub(super) draws: Vec<Draw>,
    /// The items' buffer, and a frame set for what has no batch.
    pub(super) frame: (vk::Buffer, vk::DescriptorSet),
    /// The draws of every ready pass, each with its pipeline.
    steps: Vec<(usize, vk::Pipeline)>,
}

impl DrawList {
    pub(super) fn clear(&mut self) {
        self.draws.clear();
        self.steps.clear();
    }

    pub(super) fn ready(&mut self, pipelines: &mut Pipelines, plan: PassPlan) -> Result<ReadyPass> {
        let start = self.steps.len();
        if plan.purpose == Purpose::Ground {
            self.steps.push((0, pipelines.get(plan.key(plan.variant, Shape::Triangles, None))?));
        }
        for (index, draw) in self.draws.iter().enumerate().filter(|(_, draw)| !draw.items(&plan).is_empty()) {
            self.steps.push((index, pipelines.get(plan.key(draw.variant(&plan), draw.mesh.shape, draw.shader))?));
        }
        Ok(ReadyPass { plan, steps: start..self.steps.len() })
    }

    pub(super) fn record(&self, commands: &Commands, pipelines: &Pipelines, pass: &ReadyPass) {
        let (plan, steps, layout) = (&pass.plan, &self.steps[pass.steps.clone()], pipelines.layout.raw());
        let view_projection = plan.view_projection.to_cols_array();
        commands.push(layout, STAGES, 0, &DrawData { view_projection, mesh: MeshData::default() });
        if plan.purpose == Purpose::Ground {
            commands.bind_pipeline(steps[0].1);
            commands.set_faces(vk::CullModeFlags::BACK, vk::FrontFace::COUNTER_CLOCKWISE);
            commands.bind_set(layout, 0, self.frame.1, &[0]);
            return commands.draw_generated(6);
        }
        commands.bind_vertices(ITEM_BINDING, self.frame.0, [0]);
        let (mut bound, mirrors) = (Bound::default(), plan.mirrors());
        for &(index, pipeline) in steps {
            let draw = &self.draws[index];
            // A surface blocks light from both sides.
            let both_sides = draw.double_sided || plan.purpose == Purpose::Shadow;
            let cull = if both_sides { vk::CullModeFlags::NONE } else { vk::CullModeFlags::BACK };
            let front =
                if draw.mirrored == mirrors { vk::FrontFace::COUNTER_CLOCKWISE } else { vk::FrontFace::CLOCKWISE };
            if bound.faces.replace((cull, front)) != Some((cull, front)) {
                commands.set_faces(cull, front);
            }
            bound.bind(commands, pipelines, draw, pipeline);
            record_mesh(commands, layout, draw, draw.items(plan));
        }
    }
}

impl Bound {
    fn bind(&mut self, commands: &Commands, pipelines: &Pipelines, draw: &Draw, pipeline: vk::Pipeline) {
        let custom = draw.shader.map(|id| &pipelines.custom[id.index()]);
        let layout = custom.map_or(&pipelines.layout, |custom| &custom.layout).raw();
        if self.pipeline != pipeline {
            commands.bind_pipeline(pipeline);
        }
        if (self.sets[0], self.material_offset) != (draw.sets[0], draw.material_offset) {
            commands.bind_set(layout, 0, draw.sets[0], &[draw.material_offset]);
        }
        for index in (1..3).filter(|&index| self.sets[index] != draw.sets[index]) {
            commands.bind_set(layout, index as u32, draw.sets[index], &[]);
        }
        if let Some(set) = custom.and_then(|custom| custom.set) {
            commands.bind_set(layout, 3, set, &[]);
        }
        (self.pipeline, self.sets, self.material_offset) = (pipeline, draw.sets, draw.material_offset);
    }
}

fn record_mesh(commands: &Commands, layout: vk::PipelineLayout, draw: &Draw, items: Range<u32>) {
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
    commands.draw_indexed(mesh.index_count, items);
}
