//! The middle of a frame: once it is posed, all that its passes will read is written, and its draws are listed.

use bytemuck::Pod;
use rigwork_scene::{BatchOptions, DepthDirection, Mat3x4, Scene, Windows};

use super::part::{Draw, PartState};
use super::poser::Poser;
use super::{Drawer, past_limit};
use crate::error::Result;
use crate::layouts::{FRAME_STRIDE, FrameData, MaterialData};
use crate::settings::PictureChannel;
use crate::stats::Stats;
use crate::viewport::Camera;

/// Counts what is about to be written.
fn counted<'a, T: Pod>(stats: &mut Stats, room: &'a mut [T]) -> &'a mut [T] {
    stats.frame_bytes += size_of_val(room) as u64;
    room
}

impl Drawer {
    /// Ends the posing and writes all that the passes will read. `picture` is the size of the scene's colour, where the
    /// views are parts of that and do not each fill it. `picks` asks for ids whatever the settings say.
    pub(crate) fn batch(&mut self, scene: &Scene, picture: Option<[u32; 2]>, picks: bool) -> Result<()> {
        if let Some(failure) = self.failure.take() {
            return Err(failure);
        }
        self.finish_poses(scene)?;
        self.stats.cpu.pose = self.lap();

        let has_ids = picks || self.settings.ids || self.settings.channel == PictureChannel::Id;
        self.write_items(scene, has_ids)?;
        self.write_uniforms(picture)?;
        self.list_draws()?;
        self.vertices.prepare(&self.resources.gpu, scene, &self.batcher, &self.list, &mut self.resources.pipelines)?;
        self.ready_shadows()?;
        self.count(scene);
        let elapsed = self.lap();
        self.stats.cpu.batch += elapsed;
        Ok(())
    }

    pub(super) fn make_poser(&mut self) -> Result<()> {
        if self.poser.is_none() {
            self.poser = Some(Poser::new(&self.resources.gpu, self.buffers.len())?);
        }
        Ok(())
    }

    fn finish_poses(&mut self, scene: &Scene) -> Result<()> {
        // Write the poses of the instances that no animator has posed.
        let written @ [matrices, weights] = self.batcher.written_poses(scene);
        let poses = &mut self.buffers[self.slot].poses;
        poses.grow(written)?;
        self.batcher.finish_poses(scene, poses.palettes.all(), poses.weights.all());
        self.stats.frame_bytes += (matrices * size_of::<Mat3x4>() + weights * size_of::<f32>()) as u64;
        self.light.punctuals.follow_poses(scene);

        // Make room for the poses in the device's memory.
        let has_recipes = self.recipes.count() > 0;
        let has_motion = self.settings.motion || self.settings.channel == PictureChannel::Motion;
        let needs_device_memory = has_recipes || !self.resources.gpu.is_software;
        let knows_last_frame = self.device_poses.provide(self.pose_lengths(), needs_device_memory, has_motion)?;
        if !knows_last_frame {
            self.last_cameras.clear();
        }

        // Plan the posing that was left to the GPU.
        if has_recipes {
            self.make_poser()?;
        }
        if let Some(poser) = self.poser.as_mut().filter(|_| has_recipes) {
            let poses = (&self.device_poses.current, self.batcher.window_sizes());
            self.stats.frame_bytes +=
                poser.prepare(self.slot, &self.recipes, poses, &mut self.resources.uploads)? as u64;
        }
        self.stats.posed_on_gpu = self.recipes.count();

        // Note where each instance stood in the frame before, and where it stands now for the next.
        if has_motion {
            let placements = self.buffers[self.slot].last_placements.room(self.room.map_or(0, |room| room.records))?;
            for (record, id) in self.batcher.drawn_records(scene) {
                placements[record] = self.device_poses.trail.last_placement(scene, id);
                self.stats.frame_bytes += size_of::<Mat3x4>() as u64;
            }
            self.batcher.follow(scene, &mut self.device_poses.trail);
        }
        Ok(())
    }

    fn write_items(&mut self, scene: &Scene, has_ids: bool) -> Result<()> {
        let Self { batcher, stats, .. } = self;
        let buffers = &mut self.buffers[self.slot];
        let mut options = BatchOptions::default();
        options.blend_as_opaque = self.settings.channel != PictureChannel::Shaded;
        options.split_levels = self.settings.lod_tint;
        options.ids = has_ids || self.vertices.are_wanted();
        let room = batcher.plan(scene, options).map_err(past_limit)?;
        batcher.write_items(
            scene,
            counted(stats, buffers.items.room(room.items)?),
            counted(stats, buffers.paint.room(room.paint)?),
        );
        if has_ids {
            // The viewports' items come first, and shadows need no ids.
            let ids = buffers.ids.room(batcher.items_of(self.cameras.len() - 1).end)?;
            for view in 0..self.cameras.len() {
                batcher.write_ids(scene, view, counted(stats, &mut ids[batcher.items_of(view)]));
            }
        }
        Ok(())
    }

    fn write_uniforms(&mut self, picture: Option<[u32; 2]>) -> Result<()> {
        self.light.shadows.finish(&self.light.punctuals, self.maps.shadow_size());
        self.light.data.environment_levels = self.maps.environment_levels() as f32;

        // Make room for the views and for the materials of each model that is on the device.
        self.clusters.clear();
        let buffers = &mut self.buffers[self.slot];
        let resident = self.batcher.models().iter().map(|model| self.resources.resident(model.key));
        let materials = resident.map(|held| held.map_or(&[][..], |held| &held.materials.uniforms));
        let mut next = self.cameras.len() * FRAME_STRIDE;
        // The descriptor spans a whole material, even from the start of a last one that is cut short.
        let length = next + materials.clone().map(<[u8]>::len).sum::<usize>() + size_of::<MaterialData>();
        let bytes = counted(&mut self.stats, buffers.uniforms.room(length)?);

        // Each view, whose lights go into the clusters on the way.
        for (number, camera) in self.cameras.iter().enumerate() {
            let last = self.last_cameras.get(number).unwrap_or(camera);
            let data = FrameData {
                scene_area: picture.map_or([0.5; 4], |size| share_of(camera, size)),
                to_clip: camera.projection(DepthDirection::Reversed).to_cols_array(),
                to_last_clip: camera.rebase(last.projection(DepthDirection::Reversed), last.eye).to_cols_array(),
                ..self.light.describe(number, camera, &mut self.clusters)
            };
            bytes[number * FRAME_STRIDE..][..size_of::<FrameData>()].copy_from_slice(bytemuck::bytes_of(&data));
        }
        self.last_cameras.clone_from(&self.cameras);

        // Each model's materials.
        self.material_offsets.clear();
        for uniforms in materials {
            self.material_offsets.push(next);
            bytes[next..][..uniforms.len()].copy_from_slice(uniforms);
            next += uniforms.len();
        }

        // The clusters of all views.
        let lights = &self.clusters.lights;
        let masks = &self.clusters.masks;
        counted(&mut self.stats, buffers.lights.room(lights.len())?).copy_from_slice(lights);
        counted(&mut self.stats, buffers.light_masks.room(masks.len())?).copy_from_slice(masks);
        Ok(())
    }

    /// Turns each batch of each view into a draw. A model that is still being uploaded has none.
    fn list_draws(&mut self) -> Result<()> {
        let buffers = &mut self.buffers[self.slot];
        buffers.check_sets(&self.device_poses, &self.maps);
        let streams = [buffers.items.buffer.raw(), buffers.ids.buffer.raw()];
        let sizes = self.batcher.window_sizes();
        let layouts = &self.resources.pipelines.layouts;
        let mut set =
            |windows, transmits| buffers.set((windows, transmits), sizes, layouts, &self.device_poses, &self.maps);
        let shaded = self.settings.channel == PictureChannel::Shaded;
        self.list.begin(streams, set(Windows::default(), false)?);
        for view in 0..self.batcher.view_count() {
            self.list.begin_view();
            for batch in self.batcher.batches_of(view) {
                let Some(held) = self.resources.resident(self.batcher.models()[batch.model].key) else { continue };
                let draw = Draw::new(PartState::of(batch), held, self.material_offsets[batch.model], shaded);
                let frame_set = set(batch.windows, draw.transmits() && !batch.visible.is_empty())?;
                self.list.push(draw.with_batch(batch, frame_set));
            }
        }
        Ok(())
    }

    /// Fills in the stats.
    fn count(&mut self, scene: &Scene) {
        let stats = &mut self.stats;
        stats.visible_by_lod.clear();
        stats.draw_calls = 0;
        stats.triangles = 0;
        for view in 0..self.cameras.len() {
            let levels = self.batcher.visible_by_level_of(view);
            stats.visible_by_lod.resize(stats.visible_by_lod.len().max(levels.len()), 0);
            for (total, count) in stats.visible_by_lod.iter_mut().zip(levels) {
                *total += count;
            }
            for (_, draw) in self.list.draws_of(view).filter(|(_, draw)| !draw.visible.is_empty()) {
                stats.draw_calls += usize::from(draw.mesh.index_count > 0);
                stats.triangles += draw.visible.len() as u64 * draw.triangle_count();
            }
        }
        stats.instances = scene.len();
        stats.visible = stats.visible_by_lod.iter().sum();

        let tiles = self.light.shadows.drawn_tiles();
        let casters = tiles.iter().flat_map(|tile| self.list.draws_of(tile.draws));
        stats.shadow_maps = tiles.len();
        stats.shadow_draw_calls = self.shadow_passes.iter().map(|pass| pass.draw_calls()).sum();
        stats.shadow_triangles = casters.map(|(_, draw)| draw.casters.len() as u64 * draw.triangle_count()).sum();
        stats.uploaded_bytes = self.resources.uploads.staged_bytes();
        stats.pending_bytes = self.resources.uploads.pending_bytes();
        stats.pipelines = self.resources.pipelines.count();
    }
}

/// A view's centre and half its size, as shares of a picture.
fn share_of(camera: &Camera, [width, height]: [u32; 2]) -> [f32; 4] {
    let ash::vk::Rect2D { offset, extent } = camera.area;
    let half = [extent.width as f32 / 2.0 / width as f32, extent.height as f32 / 2.0 / height as f32];
    [offset.x as f32 / width as f32 + half[0], offset.y as f32 / height as f32 + half[1], half[0], half[1]]
}
