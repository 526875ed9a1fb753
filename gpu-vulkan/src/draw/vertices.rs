//! Posed vertices in a buffer, for ray tracing, cloth and decals.
//!
//! The instances that are asked for form a view of their own, so they are posed even where no camera sees them. Their
//! meshes then go through the usual vertex code, in a pass that draws nothing.

use std::ops::Range;
use std::sync::Arc;

use ash::vk;
use bytemuck::{Pod, Zeroable};
use rigwork_scene::internal::Subset;
use rigwork_scene::{Batcher, InstanceId, Picked, Scene, View, Visibility};

use super::growable::Growable;
use super::list::DrawList;
use crate::error::{Error, Result};
use crate::gpu::{self, Buffer, Commands, DescriptorSet, Gpu, MemoryKind, Use};
use crate::pipelines::Pipelines;

/// One vertex, morphed and skinned, in its model's space.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct PosedVertex {
    /// Its `w` is 1.
    pub position: [f32; 4],
    /// Of unit length, or zero where the mesh has none. Its `w` is 0.
    pub normal: [f32; 4],
}

/// The posed vertices of one copy of one part, at its finest level and in the order of its mesh.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PosedMesh {
    /// Whose they are.
    pub part: Picked,
    /// Where they lie among all the frame's [`PosedVertex`]es.
    pub vertices: Range<usize>,
}

/// The draw of one [`PosedMesh`].
struct VertexDraw {
    /// In the frame's list of draws.
    index: usize,
    item: u32,
    pipeline: vk::Pipeline,
}

#[derive(Default)]
pub(crate) struct PosedVertices {
    /// For the next frame that is recorded.
    requested: Vec<InstanceId>,
    view: View,
    /// The number of their view in the batcher.
    draws: Option<usize>,
    ids: Vec<[u32; 2]>,
    meshes: Vec<PosedMesh>,
    is_recorded: bool,
    vertex_draws: Vec<VertexDraw>,
    output: Option<(Growable<PosedVertex>, Option<DescriptorSet>)>,
}

impl PosedVertices {
    pub(crate) fn request(&mut self, gpu: &Gpu, instance: InstanceId) -> Result<()> {
        if !gpu.features.vertex_stores {
            return Err(Error::Unsupported(
                "posed vertices need the feature vertexPipelineStoresAndAtomics".to_owned(),
            ));
        }
        self.requested.push(instance);
        Ok(())
    }

    pub(crate) fn buffer(&self) -> Option<&Buffer> {
        self.output.as_ref().map(|(vertices, _)| &vertices.buffer)
    }

    /// None, if the last frame to begin was given up.
    pub(crate) fn written(&self) -> &[PosedMesh] {
        if self.is_recorded { &self.meshes } else { &[] }
    }

    pub(super) fn are_wanted(&self) -> bool {
        self.draws.is_some()
    }

    /// Adds the view of the requested instances, at their finest level.
    pub(super) fn cull(&mut self, first: &Visibility, batcher: &mut Batcher) {
        self.is_recorded = false;
        self.meshes.clear();
        self.vertex_draws.clear();
        self.requested.retain(|&id| first.scene().get(id).is_some());
        self.requested.sort_unstable();
        self.view.lod.forced_level = Some(0);
        self.view.lod.transition_frames = 0;
        self.draws = (!self.requested.is_empty()).then(|| {
            batcher.add_view(&self.view.cull_subset(first.scene(), Some(first), 1.0, Subset::Listed(&self.requested)))
        });
    }

    /// Lays their meshes out in the buffer, and builds the pipelines.
    pub(super) fn prepare(
        &mut self,
        gpu: &Arc<Gpu>,
        scene: &Scene,
        batcher: &Batcher,
        list: &DrawList,
        pipelines: &mut Pipelines,
    ) -> Result<()> {
        let Some(view) = self.draws else { return Ok(()) };

        // The ids say which part each item is.
        let items = batcher.items_of(view);
        self.ids.resize(items.len(), [0; 2]);
        batcher.write_ids(scene, view, &mut self.ids);

        // Give each item the next run of vertices.
        let mut end = 0;
        for (index, draw) in list.draws_of(view) {
            let pipeline = pipelines.get(draw.key_for_vertices())?;
            for item in draw.casters.clone() {
                let Some(part) = Picked::from_id(scene, self.ids[item as usize - items.start]) else { continue };
                let vertices = end..end + draw.mesh.data.vertex_count as usize;
                end = vertices.end;
                self.meshes.push(PosedMesh { part, vertices });
                self.vertex_draws.push(VertexDraw { index, item, pipeline });
            }
        }
        let most = gpu.limits.max_storage_buffer_range as usize / size_of::<PosedVertex>();
        if end > most {
            // Otherwise every later frame would fail too.
            self.requested.clear();
            return Err(Error::Unsupported(format!(
                "{end} posed vertices were asked for, and the device binds {most}"
            )));
        }

        // Make the buffer at the first request, and a new set whenever it grows.
        use vk::BufferUsageFlags as Usage;
        let usage = Usage::STORAGE_BUFFER | Usage::VERTEX_BUFFER | Usage::TRANSFER_SRC;
        let (vertices, set) = match &mut self.output {
            Some(output) => output,
            none => none.insert((Growable::new(gpu, "posed vertices", usage, MemoryKind::Device)?, None)),
        };
        if vertices.grow(end)?.is_some() {
            *set = None;
        }
        if set.is_none() {
            *set =
                Some(DescriptorSet::new(&pipelines.layouts.posed_vertices, |set| set.whole_storage(&vertices.buffer))?);
        }
        Ok(())
    }

    /// Leaves the buffer ready for any use.
    pub(super) fn record(&mut self, commands: &Commands, list: &DrawList, pipelines: &Pipelines) {
        self.requested.clear();
        self.is_recorded = true;
        let Some((_, Some(set))) = self.output.as_ref().filter(|_| !self.vertex_draws.is_empty()) else { return };
        commands.buffer_barrier(Use::Anything, Use::VertexTarget);
        commands.pass_within(gpu::area([1, 1]), None, None, || {
            for (draw, mesh) in self.vertex_draws.iter().zip(&self.meshes) {
                commands.bind_pipeline(draw.pipeline);
                let layout = pipelines.vertices_layout.raw();
                commands.bind_set(layout, 3, set.raw(), &[]);
                list.record_vertices(commands, layout, draw.index, draw.item, mesh.vertices.start as u32);
            }
        });
        commands.buffer_barrier(Use::VertexTarget, Use::Anything);
    }
}
