//! A small renderer: opaque, flat-shaded triangles with a base colour and four joints a vertex.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use bytemuck::{NoUninit, cast_slice};
use rigwork_scene::glam::Mat4;
use rigwork_scene::{Assets, Batch, Batcher, MaterialId, MeshId, Stamp, TextureSlot};
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::*;

use crate::{Buffers, Result};

/// A multiple of 64, so that rows need no padding when they are read back.
pub const WIDTH: u32 = 1280;
pub const HEIGHT: u32 = 720;
const COLOR: TextureFormat = TextureFormat::Rgba8UnormSrgb;
const DEPTH: TextureFormat = TextureFormat::Depth32Float;

pub struct Gpu {
    device: Device,
    queue: Queue,
    pipeline: RenderPipeline,
    color: Texture,
    depth: Texture,
    /// A model's stamp changes when it is edited, so nothing here goes stale.
    parts: HashMap<(Stamp, MeshId, MaterialId, bool), Part>,
}

/// A mesh and its material, uploaded.
struct Part {
    vertices: Buffer,
    indices: Buffer,
    index_count: u32,
    material: BindGroup,
}

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct Vertex {
    position: [f32; 3],
    uv: [f32; 2],
    joints: [u16; 4],
    shares: [f32; 4],
}

impl Gpu {
    pub fn new() -> Result<Self> {
        let adapter = pollster::block_on(Instance::default().request_adapter(&Default::default()))?;
        println!("drawing on {}", adapter.get_info().name);
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
        let module = &device.create_shader_module(include_wgsl!("crowd.wgsl"));
        let buffers = &[Some(VertexBufferLayout {
            array_stride: size_of::<Vertex>() as u64,
            step_mode: VertexStepMode::Vertex,
            attributes: &vertex_attr_array![0 => Float32x3, 1 => Float32x2, 2 => Uint16x4, 3 => Float32x4],
        })];
        let targets = &[Some(COLOR.into())];
        let pipeline = device.create_render_pipeline(&RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: VertexState { module, entry_point: None, compilation_options: Default::default(), buffers },
            fragment: Some(FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets,
            }),
            primitive: Default::default(),
            depth_stencil: Some(DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(true),
                depth_compare: Some(CompareFunction::Greater),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        let [color, depth] =
            [COLOR, DEPTH].map(|format| device.create_texture(&describe(WIDTH, HEIGHT, format, usage)));
        Ok(Self { device, queue, pipeline, color, depth, parts: HashMap::new() })
    }

    pub fn draw(&mut self, to_clip: Mat4, buffers: &Buffers, batcher: &Batcher) -> Result<()> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&RenderPassDescriptor {
            color_attachments: &[Some(RenderPassColorAttachment {
                view: &self.color.create_view(&Default::default()),
                depth_slice: None,
                resolve_target: None,
                ops: Operations {
                    load: LoadOp::Clear(Color { r: 0.2, g: 0.3, b: 0.2, a: 1.0 }),
                    store: StoreOp::Store,
                },
            })],
            depth_stencil_attachment: Some(RenderPassDepthStencilAttachment {
                view: &self.depth.create_view(&Default::default()),
                depth_ops: Some(Operations { load: LoadOp::Clear(0.0), store: StoreOp::Discard }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        if !batcher.batches().is_empty() {
            // An engine would keep these buffers from frame to frame, and write into them.
            let contents = [
                cast_slice(to_clip.as_ref()),
                cast_slice(&buffers.placements),
                cast_slice(&buffers.palettes),
                cast_slice(&buffers.items),
            ];
            let storage = contents.map(|bytes| upload(&self.device, bytes, BufferUsages::STORAGE));
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(
                0,
                &bind(&self.device, &self.pipeline, 0, storage.each_ref().map(Buffer::as_entire_binding)),
                &[],
            );
        }
        for batch in batcher.batches() {
            let assets = &batcher.models()[batch.model].assets;
            let part = match self.parts.entry((assets.stamp(), batch.mesh, batch.material, batch.skinned)) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => {
                    entry.insert(Part::new(&self.device, &self.queue, &self.pipeline, assets, batch)?)
                }
            };
            if part.index_count > 0 {
                pass.set_bind_group(1, &part.material, &[]);
                pass.set_vertex_buffer(0, part.vertices.slice(..));
                pass.set_index_buffer(part.indices.slice(..), IndexFormat::Uint32);
                pass.draw_indexed(0..part.index_count, 0, batch.visible.clone());
            }
        }
        drop(pass);
        self.queue.submit([encoder.finish()]);
        Ok(())
    }

    /// The last frame, as RGBA.
    pub fn read_picture(&self) -> Result<Vec<u8>> {
        let usage = BufferUsages::COPY_DST | BufferUsages::MAP_READ;
        let size = (WIDTH * HEIGHT * 4).into();
        let buffer =
            &self.device.create_buffer(&BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
        let layout = TexelCopyBufferLayout { bytes_per_row: Some(WIDTH * 4), ..Default::default() };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(
            self.color.as_image_copy(),
            TexelCopyBufferInfo { buffer, layout },
            self.color.size(),
        );
        self.queue.submit([encoder.finish()]);
        // A failure shows when the range is asked for.
        buffer.map_async(MapMode::Read, .., |_| {});
        self.device.poll(PollType::wait_indefinitely())?;
        Ok(buffer.get_mapped_range(..)?.to_vec())
    }
}

impl Part {
    fn new(device: &Device, queue: &Queue, pipeline: &RenderPipeline, assets: &Assets, batch: &Batch) -> Result<Self> {
        let geometry = assets.meshes()[batch.mesh.index()].geometry()?;
        // A rigid mesh is a skin of one joint.
        let influences = geometry.influences.first().filter(|_| batch.skinned);
        let vertex = |index: usize| Vertex {
            position: geometry.positions[index],
            uv: geometry.uv_sets.first().map_or([0.0; 2], |set| set[index]),
            joints: influences.map_or([0; 4], |set| set.joints[index]),
            shares: influences.map_or([1.0, 0.0, 0.0, 0.0], |set| set.weights[index]),
        };
        let vertices: Vec<_> = (0..geometry.positions.len()).map(vertex).collect();
        let indices: Vec<_> = geometry.triangles().flatten().collect();

        let material = &assets.materials()[batch.material.index()];
        let image = material.texture(TextureSlot::BaseColor).map(|texture| &assets.images()[texture.image.index()]);
        let (width, height, rgba) = match image {
            Some(image) => (image.width(), image.height(), image.pixels()?.rgba()),
            None => (1, 1, &[u8::MAX; 4][..]),
        };
        let description = describe(width, height, COLOR, TextureUsages::TEXTURE_BINDING);
        let texture = device.create_texture_with_data(queue, &description, Default::default(), rgba);
        let view = texture.create_view(&Default::default());
        let sampler = device.create_sampler(&Default::default());
        let color = upload(device, cast_slice(&material.base_color), BufferUsages::STORAGE);
        let resources =
            [color.as_entire_binding(), BindingResource::TextureView(&view), BindingResource::Sampler(&sampler)];
        Ok(Self {
            vertices: upload(device, cast_slice(&vertices), BufferUsages::VERTEX),
            indices: upload(device, cast_slice(&indices), BufferUsages::INDEX),
            index_count: indices.len().try_into()?,
            material: bind(device, pipeline, 1, resources),
        })
    }
}

fn upload(device: &Device, contents: &[u8], usage: BufferUsages) -> Buffer {
    device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
}

fn bind<const N: usize>(
    device: &Device,
    pipeline: &RenderPipeline,
    group: u32,
    resources: [BindingResource; N],
) -> BindGroup {
    let entries: Vec<_> =
        (0..).zip(resources).map(|(binding, resource)| BindGroupEntry { binding, resource }).collect();
    device.create_bind_group(&BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(group),
        entries: &entries,
    })
}

fn describe(width: u32, height: u32, format: TextureFormat, usage: TextureUsages) -> TextureDescriptor<'static> {
    TextureDescriptor {
        label: None,
        size: Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}
