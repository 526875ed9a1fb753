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

use super::list::DrawList;
use super::pipelines::Pipelines;
use super::stream::Stream;
use crate::error::{Error, Result};
use crate::gpu::{self, Buffer, Commands, DescriptorSet, Gpu, MemoryKind, Use};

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
struct Job {
    draw: usize,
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
    jobs: Vec<Job>,
    output: Option<(Stream<PosedVertex>, Option<DescriptorSet>)>,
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
        self.output.as_ref().map(|(stream, _)| &stream.buffer)
    }

    /// None, if the last frame to begin was given up.
    pub(crate) fn written(&self) -> &[PosedMesh] {
        if self.is_recorded { &self.meshes } else { &[] }
    }

    pub(super) fn are_wanted(&self) -> bool {
        self.draws.is_some()
    }

    pub(super) fn cull(&mut self, first: &Visibility, batcher: &mut Batcher) {
        self.is_recorded = false;
        self.meshes.clear();
        self.jobs.clear();
        self.requested.retain(|&id| first.scene().get(id).is_some());
        self.requested.sort_unstable();
        self.view.lod.forced_level = Some(0);
        self.view.lod.transition_frames = 0;
        self.draws = (!self.requested.is_empty()).then(|| {
            batcher.add_view(&self.view.cull_subset(first.scene(), Some(first), 1.0, Subset::Listed(&self.requested)))
        });
    }

    pub(super) fn prepare(
        &mut self,
        gpu: &Arc<Gpu>,
        scene: &Scene,
        batcher: &Batcher,
        list: &DrawList,
        pipelines: &mut Pipelines,
    ) -> Result<()> {
        let Some(view) = self.draws else { return Ok(()) };
        let items = batcher.items_of(view);
        self.ids.resize(items.len(), [0; 2]);
        batcher.write_ids(scene, view, &mut self.ids);

        let mut end = 0;
        for (index, draw) in list.draws_of(view) {
            let pipeline = pipelines.get(draw.key_for_vertices())?;
            for item in draw.casters.clone() {
                let Some(part) = Picked::from_id(scene, self.ids[item as usize - items.start]) else { continue };
                let vertices = end..end + draw.mesh.data.vertex_count as usize;
                end = vertices.end;
                self.meshes.push(PosedMesh { part, vertices });
                self.jobs.push(Job { draw: index, item, pipeline });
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

        use vk::BufferUsageFlags as Usage;
        let usage = Usage::STORAGE_BUFFER | Usage::VERTEX_BUFFER | Usage::TRANSFER_SRC;
        let (stream, set) = match &mut self.output {
            Some(output) => output,
            none => none.insert((Stream::new(gpu, "posed vertices", usage, MemoryKind::Device)?, None)),
        };
        if stream.grow(end)?.is_some() {
            *set = None;
        }
        if set.is_none() {
            *set =
                Some(DescriptorSet::new(&pipelines.layouts.posed_vertices, |set| set.whole_storage(&stream.buffer))?);
        }
        Ok(())
    }

    /// Leaves the buffer ready for any use.
    pub(super) fn record(&mut self, commands: &Commands, list: &DrawList, pipelines: &Pipelines) {
        self.requested.clear();
        self.is_recorded = true;
        let Some((_, Some(set))) = self.output.as_ref().filter(|_| !self.jobs.is_empty()) else { return };
        commands.buffer_barrier(Use::Anything, Use::VertexTarget);
        commands.pass_within(gpu::area([1, 1]), None, None, || {
            for (job, mesh) in self.jobs.iter().zip(&self.meshes) {
                commands.bind_pipeline(job.pipeline);
                let layout = pipelines.vertices_layout.raw();
                commands.bind_set(layout, 3, set.raw(), &[]);
                list.record_vertices(commands, layout, job.draw, job.item, mesh.vertices.start as u32);
            }
        });
        commands.buffer_barrier(Use::VertexTarget, Use::Anything);
    }
}
