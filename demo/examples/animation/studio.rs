//! What the examples share: a scene, a camera and a strip of film.

use std::fs::File;
use std::path::Path;

use glam::Vec3;
use rigwork_scene::{
    InstanceId, Material, Mesh, ModelBuilder, Node, NodePart, Pixels, Projection, Scene, View, shapes,
};
use rigwork_vulkan::{Renderer, RendererOptions};

use crate::Result;

pub struct Studio {
    pub scene: Scene,
    renderer: Renderer,
    frames: Vec<Pixels>,
    frame_size: u32,
}

impl Studio {
    pub fn new(frame_size: u32) -> Result<Self> {
        let renderer = Renderer::offscreen(&RendererOptions::new(frame_size, frame_size))?;
        Ok(Self { scene: Scene::new(), renderer, frames: Vec::new(), frame_size })
    }

    pub fn add_box(&mut self, size: Vec3, position: Vec3) -> Result<InstanceId> {
        let mut builder = ModelBuilder::new();
        let mesh = builder.add_mesh(Mesh::new(shapes::cuboid(size))?);
        let material = builder.add_material(Material::new("box"));
        builder.add_node(Node::new("Box").with_part(NodePart::new(mesh, material)));
        let id = self.scene.add(builder.build()?.instance().at(position));
        self.scene[id].set_tint([0.8, 0.4, 0.1, 1.0]);
        Ok(id)
    }

    /// Draws the scene as its nodes stand.
    pub fn shoot(&mut self, eye: Vec3, target: Vec3) -> Result {
        let mut view = View::looking_at(eye, target);
        view.projection = Projection::perspective(30_f32.to_radians());
        view.fit_depth(&self.scene.bounds());
        self.renderer.begin(&self.scene, &mut view)?.draw()?;
        let frame = self.renderer.read_picture()?;
        assert!(self.frames.iter().all(|earlier| earlier.rgba() != frame.rgba()), "nothing has moved");
        self.frames.push(frame);
        Ok(())
    }

    /// Writes the frames so far, and clears the scene.
    pub fn finish(&mut self, path: &Path) -> Result {
        let frames = std::mem::take(&mut self.frames);
        let row_bytes = self.frame_size as usize * 4;
        let row = |row: usize| frames.iter().flat_map(move |frame| &frame.rgba()[row * row_bytes..][..row_bytes]);
        let strip: Vec<u8> = (0..self.frame_size as usize).flat_map(row).copied().collect();
        let mut encoder =
            png::Encoder::new(File::create(path)?, self.frame_size * frames.len() as u32, self.frame_size);
        encoder.set_color(png::ColorType::Rgba);
        encoder.write_header()?.write_image_data(&strip)?;
        self.scene.clear();
        println!("wrote {}", path.display());
        Ok(())
    }
}
