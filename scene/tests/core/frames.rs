//! A renderer with vectors for buffers, which reads back what a GPU would draw from them.

use rigwork_scene::*;

/// What a buffer holds for one instance.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Written {
    pub user_id: u32,
    pub placement: Mat3x4,
    pub tint: [f32; 4],
    pub fade: f32,
}

impl Written {
    pub fn new(instance: &ModelInstance, fade: f32) -> Self {
        Self { user_id: instance.user_id(), placement: *instance.placement(), tint: instance.tint(), fade }
    }
}

/// One copy of one part, in one pass.
#[derive(Debug, Clone, PartialEq)]
pub struct Drawn {
    pub record: Written,
    pub is_shadow: bool,
    pub mesh: Stamp,
    pub material: MaterialId,
    pub phase: Phase,
    pub mirrored: bool,
    pub matrices: Vec<Mat3x4>,
    pub weights: Vec<f32>,
    pub paint: Option<Vec<[u8; 4]>>,
}

/// Shadows are wanted of all that is on one side of the world, in view or not.
pub fn wants_shadow(bounds: &Sphere) -> bool {
    bounds.center.x > 0.0
}

/// The stand-in animator answers for even user ids, with a pose that tells them apart.
pub fn animated_pose(instance: &ModelInstance) -> Option<(Vec<Mat3x4>, Vec<f32>)> {
    let mark = instance.user_id() as f32;
    let lift = Mat3x4::from_translation(glam::Vec3::Z * mark * 0.01);
    let palette = instance.nodes().palette().map(|matrix| lift * matrix).collect();
    instance.user_id().is_multiple_of(2).then(|| (palette, vec![mark; instance.nodes().layout().weight_count()]))
}

#[derive(Default)]
pub struct Engine {
    pub batcher: Batcher,
    /// One for each frame in flight.
    records: [(Vec<Written>, RecordState); 2],
    /// By the last frame.
    pub records_written: usize,
}

impl Engine {
    pub fn with_windows(sizes: WindowSizes) -> Self {
        Self { batcher: Batcher::with_window_sizes(sizes), ..Self::default() }
    }

    /// Everything that one frame draws, in order.
    pub fn draw(&mut self, scene: &Scene, view: &mut View) -> Vec<Drawn> {
        self.records.swap(0, 1);
        let (records, state) = &mut self.records[0];
        let visibility = view.cull_with_shadows(scene, 1.0, |bounds, _| wants_shadow(bounds));
        let room = self.batcher.group(&visibility).unwrap();
        records.resize(room.records.max(records.len()), Written::default());
        let mut written = Vec::new();
        self.batcher.write_records(&visibility, state, records, |record| {
            written.push(record.index);
            Written::new(record.instance, record.fade)
        });
        assert!(written.is_sorted_by(|a, b| a < b), "records are written once, in order");
        self.records_written = written.len();

        // Whatever is read from these without having been written fails every comparison.
        let mut palettes = vec![Mat3x4 { rows: [[f32::NAN; 4]; 3] }; room.matrices];
        let mut weights = vec![f32::NAN; room.weights];
        animate(self.batcher.poses(scene, &mut palettes, &mut weights));
        self.batcher.finish_poses(scene, &mut palettes, &mut weights);

        let room = self.batcher.plan(scene, BatchOptions::default()).unwrap();
        let mut items = vec![Item { record: u32::MAX, ..Item::default() }; room.items];
        let mut paint = vec![[0; 4]; room.paint];
        self.batcher.write_items(scene, &mut items, &mut paint);

        let sizes = self.batcher.window_sizes();
        let mut drawn = Vec::new();
        for batch in self.batcher.batches() {
            let mesh = &self.batcher.models()[batch.model].assets.meshes()[batch.mesh.index()];
            let matrix_count = if batch.skinned { mesh.joint_count() } else { 1 };
            for (range, is_shadow) in [(&batch.visible, false), (&batch.casters, true)] {
                for item in &items[range.start as usize..range.end as usize] {
                    let record = read(records, batch.windows.records, sizes.records.get(), item.record, 1)[0];
                    let is_painted = batch.painted && item.paint != Item::NO_PAINT;
                    drawn.push(Drawn {
                        record,
                        is_shadow,
                        mesh: mesh.stamp(),
                        material: batch.material,
                        phase: batch.phase,
                        mirrored: batch.mirrored,
                        matrices: read(
                            &palettes,
                            batch.windows.matrices,
                            sizes.matrices.get(),
                            item.matrix,
                            matrix_count,
                        ),
                        weights: read(
                            &weights,
                            batch.windows.weights,
                            sizes.weights.get(),
                            item.weights,
                            mesh.morph_names().len(),
                        ),
                        paint: is_painted.then(|| {
                            read(&paint, batch.windows.paint, sizes.paint.get(), item.paint, mesh.vertex_count())
                        }),
                    });
                    let dithers =
                        self.batcher.models()[batch.model].assets.materials()[batch.material.index()].lod_dither;
                    assert!(batch.fading || !dithers || record.fade == 1.0);
                }
            }
        }
        self.batcher.end_frame();
        drawn
    }
}

fn animate(targets: PoseTargets) {
    assert!(targets.requests.is_sorted_by_key(|request| request.palette_start));
    for request in targets.requests {
        if let Some((palette, weights)) = animated_pose(&targets.scene[request.instance]) {
            targets.palettes[request.palette_start..][..palette.len()].copy_from_slice(&palette);
            targets.weights[request.weights_start..][..weights.len()].copy_from_slice(&weights);
            request.written = true;
        }
    }
}

/// Reads as a shader does, which cannot see past its window.
fn read<T: Clone>(buffer: &[T], window: u32, window_size: u32, start: u32, count: usize) -> Vec<T> {
    assert!(start as usize + count <= window_size as usize);
    buffer[window as usize * window_size as usize + start as usize..][..count].to_vec()
}
