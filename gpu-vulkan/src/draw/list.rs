//! A frame's batches with their Vulkan handles, and the recording of them for one pass.

use std::ops::Range;

use ash::vk;
use glam::Mat4;
use rigwork_scene::{Batch, DepthDirection, ShaderId};

use super::phase::Phase;
use super::pipelines::{ITEM_BINDING, PipelineKey, Pipelines, Purpose, STAGES};
use crate::error::Result;
use crate::gpu::{Attachments, Commands};
use crate::layouts::{DrawData, MeshData};
use crate::resources::{GpuModel, PackedMesh, Shape, Slots};
use crate::shaders::shared;
use crate::variant::{Features, Variant, When};

/// The bits that move a vertex or leave out a fragment.
const SHAPE_BITS: Variant = Variant::SKINNED
    .union(Variant::MORE_JOINTS)
    .union(Variant::MORPHED)
    .union(Variant::FADING)
    .union(Variant::FAR_NODES);
/// The bits that alpha depends on.
const ALPHA_BITS: Variant = Variant::texture(shared("SLOT_BASE_COLOR"))
    .union(Variant::COLORS)
    .union(Variant::PAINTED)
    .union(Variant::WIDE_UVS)
    .union(Variant::MORE_UVS)
    .union(Variant::SURFACE_MORPHS);
const NORMAL_MAP: Variant = Variant::texture(shared("SLOT_NORMAL"));
const METALLIC_MAP: Variant = Variant::texture(shared("SLOT_METALLIC_ROUGHNESS"));
const USE_TANGENTS: Features = Features::ANISOTROPY.union(Features::layer_texture(shared("SLOT_CLEARCOAT_NORMAL")));
/// What decides whether glass casts a shadow.
const CLARITY: Features = Features::TRANSMISSION.union(Features::layer_texture(shared("SLOT_TRANSMISSION")));

/// Each item of a blended, double-sided batch takes two draws, one for each wall. A batch of more is drawn in one.
const MOST_ITEMS_BY_WALL: usize = 256;

/// A batch, ready for any pass.
pub(super) struct Draw {
    pub(super) visible: Range<u32>,
    casters: Range<u32>,
    phase: Phase,
    /// Whether it is drawn in [`Phase::Solid`] too.
    may_be_solid: bool,
    variant: Variant,
    features: Features,
    slots: Slots,
    shader: Option<ShaderId>,
    pub(super) mesh: PackedMesh,
    vertices: vk::Buffer,
    /// The frame's, the material's and the geometry's.
    pub(super) sets: [vk::DescriptorSet; 3],
    material_offset: u32,
    double_sided: bool,
    mirrored: bool,
    level: u16,
}

impl Draw {
    /// It lacks the frame's set. The model's materials start at `first_material` in the uniforms.
    pub(super) fn new(batch: &Batch, model: &GpuModel, first_material: usize, shaded: bool) -> Self {
        let (mesh, material) = (&model.meshes[batch.mesh.index()], &model.materials.list[batch.material.index()]);
        let blended = batch.phase == rigwork_scene::Phase::Blended;
        // Points and lines have no face to take a normal from.
        let unshadable = mesh.packed.shape != Shape::Triangles && !mesh.packed.variant.contains(Variant::NORMALS);
        let features = material.features - (Features::LAYERS | Features::LAYER_TEXTURES).when(!shaded || unshadable);
        let uses_tangents =
            material.variant.intersects(NORMAL_MAP | Variant::CUSTOM) || features.intersects(USE_TANGENTS);
        let unused = Variant::MORE_JOINTS.when(!batch.skinned) | Variant::TANGENTS.when(!uses_tangents);
        let bits = mesh.packed.variant
            | material.variant
            | Variant::FAR_NODES.when(model.has_far_nodes)
            | Variant::SKINNED.when(batch.skinned)
            | Variant::PAINTED.when(batch.painted)
            | Variant::FADING.when(batch.fading)
            | Variant::UNLIT.when(unshadable);
        Self {
            visible: batch.visible.clone(),
            casters: batch.casters.clone(),
            phase: match features.contains(Features::TRANSMISSION) {
                _ if blended => Phase::Blended,
                true => Phase::Transmissive,
                false => Phase::Opaque,
            },
            may_be_solid: blended && material.may_be_solid,
            variant: bits & !unused,
            features,
            slots: material.textures.slots,
            shader: material.shader,
            mesh: mesh.packed,
            vertices: mesh.block.vertices.raw(),
            sets: [vk::DescriptorSet::null(), material.textures.set.raw(), mesh.block.set.raw()],
            material_offset: (first_material + material.offset) as u32,
            double_sided: material.double_sided,
            mirrored: batch.mirrored,
            level: batch.level as u16,
        }
    }

    pub(super) fn transmits(&self) -> bool {
        self.features.contains(Features::TRANSMISSION)
    }

    /// Its items in a pass; none if it has no place there.
    fn items(&self, purpose: Purpose) -> Range<u32> {
        let triangles = self.mesh.shape == Shape::Triangles;
        match purpose {
            _ if self.mesh.index_count == 0 => 0..0,
            Purpose::Shadow if triangles => self.casters.clone(),
            Purpose::Wire if triangles => self.visible.clone(),
            Purpose::Color | Purpose::Depth => self.visible.clone(),
            _ => 0..0,
        }
    }

    fn is_in(&self, phase: Phase, pass: &PassPlan) -> bool {
        let belongs = match phase {
            Phase::Solid => self.may_be_solid && pass.purpose == Purpose::Color,
            _ => self.phase == phase,
        };
        belongs && !self.items(pass.purpose).is_empty()
    }

    /// Its pipeline in one phase of a pass.
    fn key(&self, phase: Phase, pass: &PassPlan, shows_glass: bool) -> PipelineKey {
        let key = PipelineKey { slots: self.slots, shape: self.mesh.shape, shader: self.shader, ..pass.key() };
        let shading = PipelineKey {
            variant: (self.variant & !Variant::BLEND.when(phase != Phase::Blended)) | pass.variant,
            features: self.features | pass.features.when(phase == Phase::Opaque),
            ..key
        };
        match (pass.purpose, phase) {
            // Glass is to see what is solid, so then that needs its colour as well as its depth.
            (_, Phase::Solid) if shows_glass && !self.transmits() => PipelineKey {
                variant: shading.variant | Variant::MASK,
                features: shading.features | Features::SOLID_ONLY,
                ..shading
            },
            (_, Phase::Solid) => PipelineKey {
                purpose: Purpose::Depth,
                variant: self.depth_variant(true),
                features: Features::SOLID_ONLY | (self.features & Features::OWN_VALUES),
                ..key
            },
            (Purpose::Color, _) => shading,
            (Purpose::Wire, _) => PipelineKey {
                variant: self.depth_variant(false),
                features: self.features & Features::OWN_VALUES,
                ..key
            },
            (purpose, _) => {
                let is_shadow = purpose == Purpose::Shadow;
                let is_clear = is_shadow && self.transmits();
                let cuts = self.variant.intersects(Variant::MASK | Variant::BLEND.when(is_shadow));
                let reads_material = cuts || is_clear || self.shader.is_some();
                PipelineKey {
                    variant: self.depth_variant(cuts) | (self.variant & (METALLIC_MAP | ALPHA_BITS).when(is_clear)),
                    features: self.features
                        & (Features::LEVEL_CUTOFFS
                            | CLARITY.when(is_clear)
                            | Features::OWN_VALUES.when(reads_material)),
                    ..key
                }
            }
        }
    }

    /// Only the bits that a pass without colour can tell apart, so that it needs few pipelines.
    fn depth_variant(&self, cuts: bool) -> Variant {
        let kept =
            if self.shader.is_some() { !(Variant::MASK | Variant::BLEND) } else { SHAPE_BITS | ALPHA_BITS.when(cuts) };
        (self.variant & kept) | Variant::MASK.when(cuts) | Variant::DEPTH_ONLY
    }
}

/// What one pass draws, and into what.
#[derive(Clone, Copy)]
pub(crate) struct PassPlan {
    pub(crate) purpose: Purpose,
    pub(crate) phases: &'static [Phase],
    /// The bits of lighting and output, for colour.
    pub(crate) variant: Variant,
    /// For opaque parts and the ground.
    pub(crate) features: Features,
    pub(crate) attachments: Attachments,
    pub(crate) depth: DepthDirection,
    /// From positions relative to the eye to Vulkan's clip space.
    pub(crate) view_projection: Mat4,
}

impl PassPlan {
    /// The pipeline of plain triangles.
    fn key(&self) -> PipelineKey {
        let Self { purpose, variant, features, attachments, depth, .. } = *self;
        let shape = Shape::Triangles;
        PipelineKey { purpose, variant, features, slots: Slots::Core, shape, shader: None, attachments, depth }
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
    slots: Slots,
    sets: [vk::DescriptorSet; 3],
    material_offset: u32,
    faces: Option<(vk::CullModeFlags, vk::FrontFace)>,
}

#[derive(Default)]
pub(super) struct DrawList {
    pub(super) draws: Vec<Draw>,
    /// The items' buffer, and a frame set for what has no batch.
    pub(super) frame: (vk::Buffer, vk::DescriptorSet),
    /// Whether a transmissive part is in view.
    pub(super) shows_glass: bool,
    /// The draws of every ready pass.
    steps: Vec<Step>,
}

impl DrawList {
    pub(super) fn clear(&mut self) {
        self.draws.clear();
        self.steps.clear();
        self.shows_glass = false;
    }

    pub(super) fn push(&mut self, draw: Draw) {
        self.shows_glass |= draw.transmits() && !draw.visible.is_empty();
        self.draws.push(draw);
    }

    pub(super) fn ready(&mut self, pipelines: &mut Pipelines, plan: PassPlan) -> Result<ReadyPass> {
        let start = self.steps.len();
        if plan.purpose == Purpose::Ground {
            self.steps.push(Step { draw: 0, pipeline: pipelines.get(plan.key())?, by_wall: false });
        }
        for &phase in plan.phases {
            for (index, draw) in self.draws.iter().enumerate().filter(|(_, draw)| draw.is_in(phase, &plan)) {
                let has_walls = draw.double_sided && draw.mesh.shape == Shape::Triangles;
                let is_blended = phase == Phase::Blended && plan.purpose == Purpose::Color;
                self.steps.push(Step {
                    draw: index,
                    pipeline: pipelines.get(draw.key(phase, &plan, self.shows_glass))?,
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
        let layout = pipelines.layout(Slots::Core);
        let view_projection = plan.view_projection.to_cols_array();
        commands.push(layout, STAGES, 0, &DrawData { view_projection, mesh: MeshData::default() });
        if plan.purpose == Purpose::Ground {
            commands.bind_pipeline(steps[0].pipeline);
            commands.set_faces(vk::CullModeFlags::BACK, vk::FrontFace::COUNTER_CLOCKWISE);
            commands.bind_set(layout, 0, self.frame.1, &[0]);
            return commands.draw_generated(6);
        }
        commands.bind_vertices(ITEM_BINDING, self.frame.0, [0]);
        let mut bound = Bound::default();
        let mirrors = plan.mirrors();
        for step in steps {
            let draw = &self.draws[step.draw];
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
            commands.bind_set(layout, 0, draw.sets[0], &[draw.material_offset]);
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
