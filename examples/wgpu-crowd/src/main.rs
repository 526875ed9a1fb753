//! Draws a second of an animated crowd with wgpu, and saves the last frame: `wgpu-crowd MODEL.glb CLIP OUT.png`.
//!
//! This file is all that an engine does with Rigwork. `gpu.rs` is ordinary wgpu, and `crowd.wgsl` reads the buffers.

mod gpu;

use std::error::Error;

use rigwork_anim::{Animators, Rig};
use rigwork_scene::glam::Vec3;
use rigwork_scene::{BatchOptions, Batcher, DepthDirection, Item, Mat3x4, Model, RecordState, Scene, View};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const ROWS: u16 = 12;
const FRAMES: u16 = 10;
const ASPECT: f32 = gpu::WIDTH as f32 / gpu::HEIGHT as f32;

/// What the shader reads, as the batcher and the animators fill it.
#[derive(Default)]
struct Buffers {
    placements: Vec<Mat3x4>,
    palettes: Vec<Mat3x4>,
    items: Vec<Item>,
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [model, clip, output] = &arguments[..] else { return Err("usage: wgpu-crowd MODEL.glb CLIP OUT.png".into()) };
    let model = Model::load(model)?;
    let rig = Rig::new(&model);

    // A square of characters, each at its own time in the clip.
    let mut scene = Scene::new();
    let mut animators = Animators::new();
    let spacing = model.instance().bounds().size().max_element();
    for index in 0..ROWS * ROWS {
        let place = Vec3::new(f32::from(index % ROWS) - f32::from(ROWS / 2), 0.0, -f32::from(index / ROWS));
        let animator = animators.attach(scene.add(model.instance().at(place * spacing)), &rig);
        animator.play(clip.as_str())?;
        animator.advance(f32::from(index) * 0.37)?;
    }
    let mut view = View::looking_at(Vec3::new(1.0, 2.2, 3.0) * spacing, Vec3::new(0.0, 0.0, -2.5) * spacing);

    // These last from frame to frame.
    let mut gpu = gpu::Gpu::new()?;
    let mut batcher = Batcher::new();
    let mut record_state = RecordState::new();
    let mut buffers = Buffers::default();
    // The batcher also fills these, for a shader that morphs and paints.
    let mut weights = Vec::new();
    let mut paint = Vec::new();

    for frame in 1..=FRAMES {
        animators.advance(f32::from(FRAMES).recip(), &mut scene)?;
        let to_clip = view.projection_matrix(ASPECT, DepthDirection::Reversed) * view.view_matrix();

        // Cull, and record where each instance stands.
        let visibility = view.cull(&scene, ASPECT);
        let room = batcher.group(&visibility)?;
        buffers.placements.resize(room.records, Mat3x4::IDENTITY);
        batcher.write_records(&visibility, &mut record_state, &mut buffers.placements, |record| {
            *record.instance.placement()
        });

        // Pose only those in view.
        buffers.palettes.resize(room.matrices, Mat3x4::IDENTITY);
        weights.resize(room.weights, 0.0);
        animators.evaluate(batcher.poses(&scene, &mut buffers.palettes, &mut weights));
        batcher.finish_poses(&scene, &mut buffers.palettes, &mut weights);

        // Group their parts into instanced draws.
        let room = batcher.plan(&scene, BatchOptions::default())?;
        buffers.items.resize(room.items, Item::default());
        paint.resize(room.paint, [0; 4]);
        batcher.write_items(&scene, &mut buffers.items, &mut paint);

        gpu.draw(to_clip, &buffers, &batcher)?;
        if frame == FRAMES {
            println!("{} of {} characters in {} draws", visibility.len(), animators.len(), batcher.batches().len());
        }
        batcher.end_frame();
    }

    let mut encoder = png::Encoder::new(std::fs::File::create(output)?, gpu::WIDTH, gpu::HEIGHT);
    encoder.set_color(png::ColorType::Rgba);
    Ok(encoder.write_header()?.write_image_data(&gpu.read_picture()?)?)
}
