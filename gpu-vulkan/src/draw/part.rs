//! One batch as a draw, and which pipeline it takes in each pass.

use std::ops::Range;

use ash::vk;
use rigwork_scene::{Batch, DepthDirection, MaterialId, MeshId, ShaderId};

use super::pass::PassPlan;
use super::phase::Phase;
use crate::constants::shared;
use crate::error::Result;
use crate::gpu::Attachments;
use crate::pipelines::{PipelineKey, Pipelines, Purpose};
use crate::resources::{GpuModel, PackedMesh};
use crate::variant::{Features, Primitive, TextureSlots, Variant, When};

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

/// What a batch's pipelines depend on, beyond its model.
#[derive(Clone, Copy)]
pub(super) struct PartState {
    pub(super) mesh: MeshId,
    pub(super) material: MaterialId,
    pub(super) skinned: bool,
    pub(super) painted: bool,
    pub(super) fading: bool,
    pub(super) blended: bool,
}

impl PartState {
    pub(super) fn of(batch: &Batch) -> Self {
        let Batch { mesh, material, skinned, painted, fading, .. } = *batch;
        Self { mesh, material, skinned, painted, fading, blended: batch.phase == rigwork_scene::Phase::Blended }
    }
}

/// A batch, ready for any pass.
pub(super) struct Draw {
    /// Its items that are in view, and those that cast shadows.
    pub(super) visible: Range<u32>,
    pub(super) casters: Range<u32>,
    phase: Phase,
    /// Whether it is drawn in [`Phase::Solid`] too.
    may_be_solid: bool,
    variant: Variant,
    features: Features,
    pub(super) slots: TextureSlots,
    pub(super) shader: Option<ShaderId>,
    pub(super) mesh: PackedMesh,
    pub(super) vertices: vk::Buffer,
    /// The frame's, the material's and the geometry's.
    pub(super) sets: [vk::DescriptorSet; 3],
    pub(super) material_offset: u32,
    pub(super) double_sided: bool,
    pub(super) mirrored: bool,
    pub(super) level: u16,
}

impl Draw {
    /// It has one item until it is [given a batch](Self::with_batch).
    /// The model's materials start at `first_material` in the uniforms.
    pub(super) fn new(part: PartState, model: &GpuModel, first_material: usize, shaded: bool) -> Self {
        let mesh = &model.meshes[part.mesh.index()];
        let material = &model.materials.list[part.material.index()];
        let blended = part.blended;
        // Points and lines have no face to take a normal from.
        let unshadable =
            mesh.packed.primitive != Primitive::Triangles && !mesh.packed.variant.contains(Variant::NORMALS);
        let features = material.features - (Features::LAYERS | Features::LAYER_TEXTURES).when(!shaded || unshadable);

        // Leave out the bits that the mesh has and this part never reads, since each would be another pipeline.
        let uses_tangents =
            material.variant.intersects(NORMAL_MAP | Variant::CUSTOM) || features.intersects(USE_TANGENTS);
        let unused = Variant::MORE_JOINTS.when(!part.skinned) | Variant::TANGENTS.when(!uses_tangents);
        let bits = mesh.packed.variant
            | material.variant
            | Variant::FAR_NODES.when(model.has_far_nodes)
            | Variant::SKINNED.when(part.skinned)
            | Variant::PAINTED.when(part.painted)
            | Variant::FADING.when(part.fading)
            | Variant::UNLIT.when(unshadable);

        let phase = if blended {
            Phase::Blended
        } else if features.contains(Features::TRANSMISSION) {
            Phase::Transmissive
        } else {
            Phase::Opaque
        };
        Self {
            visible: 0..1,
            casters: 0..1,
            phase,
            may_be_solid: blended && material.may_be_solid,
            variant: bits & !unused,
            features,
            slots: material.textures.slots,
            shader: material.shader,
            mesh: mesh.packed,
            vertices: mesh.buffers.vertices.raw(),
            sets: [vk::DescriptorSet::null(), material.textures.set.raw(), mesh.buffers.set.raw()],
            material_offset: (first_material + material.offset) as u32,
            double_sided: material.double_sided,
            mirrored: false,
            level: 0,
        }
    }

    pub(super) fn with_batch(mut self, batch: &Batch, frame_set: vk::DescriptorSet) -> Self {
        self.sets[0] = frame_set;
        let Batch { visible, casters, mirrored, level, .. } = batch.clone();
        Self { visible, casters, mirrored, level: level as u16, ..self }
    }

    /// Of one item.
    pub(super) fn triangle_count(&self) -> u64 {
        if self.mesh.primitive == Primitive::Triangles { u64::from(self.mesh.index_count / 3) } else { 0 }
    }

    /// Builds its pipelines in each of `passes`, with glass in view too if there may be any.
    pub(super) fn warm(&self, pipelines: &mut Pipelines, passes: &[PassPlan], may_show_glass: bool) -> Result<()> {
        for pass in passes {
            if pass.purpose == Purpose::Ground {
                pipelines.get(pass.key())?;
            }
            for &phase in pass.phases.iter().filter(|&&phase| self.is_in(phase, pass)) {
                pipelines.get(self.key(phase, pass, false))?;
                pipelines.get(self.key(phase, pass, may_show_glass))?;
            }
        }
        Ok(())
    }

    /// Of the pipeline that writes its vertices to a buffer.
    pub(super) fn key_for_vertices(&self) -> PipelineKey {
        PipelineKey {
            purpose: Purpose::Vertices,
            variant: self.variant & (Variant::SKINNED | Variant::MORE_JOINTS | Variant::MORPHED | Variant::NORMALS),
            features: Features::empty(),
            slots: TextureSlots::Core,
            primitive: Primitive::Points,
            shader: None,
            attachments: Attachments::depth_only(vk::Format::UNDEFINED),
            depth: DepthDirection::Reversed,
        }
    }

    pub(super) fn transmits(&self) -> bool {
        self.features.contains(Features::TRANSMISSION)
    }

    /// Its items in a pass; none if it has no place there.
    pub(super) fn items(&self, purpose: Purpose) -> Range<u32> {
        let triangles = self.mesh.primitive == Primitive::Triangles;
        match purpose {
            _ if self.mesh.index_count == 0 => 0..0,
            Purpose::Shadow if triangles => self.casters.clone(),
            Purpose::Wire if triangles => self.visible.clone(),
            Purpose::Color | Purpose::Depth | Purpose::Pick => self.visible.clone(),
            _ => 0..0,
        }
    }

    pub(super) fn is_in(&self, phase: Phase, pass: &PassPlan) -> bool {
        let belongs = match phase {
            Phase::Solid => self.may_be_solid && pass.purpose == Purpose::Color,
            _ => self.phase == phase,
        };
        belongs && !self.items(pass.purpose).is_empty()
    }

    /// Its pipeline in one phase of a pass.
    pub(super) fn key(&self, phase: Phase, pass: &PassPlan, shows_glass: bool) -> PipelineKey {
        let key = PipelineKey { slots: self.slots, primitive: self.mesh.primitive, shader: self.shader, ..pass.key() };
        // Only the blended phase blends, and only the opaque one is in the map of ambient occlusion.
        let shading = PipelineKey {
            variant: (self.variant & !Variant::BLEND.when(phase != Phase::Blended)) | pass.variant,
            features: self.features | (pass.features - Features::AMBIENT_OCCLUSION.when(phase != Phase::Opaque)),
            ..key
        };
        match (pass.purpose, phase) {
            // Glass is to see what is solid, so then that needs its colour as well as its depth.
            (_, Phase::Solid) if shows_glass && !self.transmits() => PipelineKey {
                variant: shading.variant | Variant::MASK,
                features: shading.features | Features::SOLID_ONLY,
                ..shading
            },
            // Otherwise its depth is enough: the blended phase colours it.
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
            (purpose, _) => self.colorless_key(purpose, key),
        }
    }

    /// Narrows `plain` for a pass of depth, shadows or ids, where a material matters only if it can leave out a fragment.
    fn colorless_key(&self, purpose: Purpose, plain: PipelineKey) -> PipelineKey {
        let is_shadow = purpose == Purpose::Shadow;
        // A blended part casts a shadow as if it were masked.
        let cuts = self.variant.intersects(Variant::MASK | Variant::BLEND.when(is_shadow));
        // Glass casts one where it is metallic, or passes little light.
        let is_glass_shadow = is_shadow && self.transmits();
        let reads_material = cuts || is_glass_shadow || self.shader.is_some();

        let glass_bits = (METALLIC_MAP | ALPHA_BITS).when(is_glass_shadow);
        let kept_features =
            Features::LEVEL_CUTOFFS | CLARITY.when(is_glass_shadow) | Features::OWN_VALUES.when(reads_material);
        PipelineKey {
            variant: self.depth_variant(cuts) | (self.variant & glass_bits),
            features: (self.features & kept_features) | Features::IDS.when(purpose == Purpose::Pick),
            ..plain
        }
    }

    /// Only the bits that a pass without colour can tell apart, so that it needs few pipelines.
    fn depth_variant(&self, cuts: bool) -> Variant {
        // A shader of the caller's may read anything.
        let kept =
            if self.shader.is_some() { !(Variant::MASK | Variant::BLEND) } else { SHAPE_BITS | ALPHA_BITS.when(cuts) };
        (self.variant & kept) | Variant::MASK.when(cuts) | Variant::DEPTH_ONLY
    }
}
