//! A validated renderer, and simple things to draw with it.

use std::f32::consts::PI;
use std::ops::{Deref, DerefMut};

use rigwork_scene::glam::Vec3;
use rigwork_scene::{Geometry, Image, Material, Mesh, Model, ModelBuilder, ModelInstance, Node, NodePart};
use rigwork_scene::{Pixels, PrimitiveMode, Projection, Scene, View};
use rigwork_vulkan::{Background, PictureChannel, Renderer, RendererOptions, Tonemap, ValidationLog};

/// The side of every picture, in pixels.
pub const SIDE: u32 = 64;

pub const RED: [f32; 4] = [1.0, 0.0, 0.0, 1.0];
pub const GREEN: [f32; 4] = [0.0, 1.0, 0.0, 1.0];
pub const BLUE: [f32; 4] = [0.0, 0.0, 1.0, 1.0];
pub const WHITE: [f32; 4] = [1.0; 4];
pub const NOTHING: [f32; 4] = [0.0; 4];

/// Fails its test if the validation layers said anything, during destruction too.
struct Silence(ValidationLog);

impl Drop for Silence {
    fn drop(&mut self) {
        let messages = self.0.take();
        assert!(messages.is_empty() || std::thread::panicking(), "{}", messages.join("\n"));
    }
}

/// A renderer with a view of the square from -2 to 2, from +Z. It starts on the base colour over nothing.
pub struct Bench {
    renderer: Renderer,
    pub view: View,
    _silence: Silence,
}

impl Bench {
    pub fn new() -> Self {
        let mut options = RendererOptions::new(SIDE, SIDE);
        options.validate = true;
        let mut renderer = Renderer::offscreen(&options).unwrap();
        let settings = renderer.settings_mut();
        settings.samples = 1;
        settings.channel = PictureChannel::BaseColor;
        settings.background = Background::Transparent;
        let mut view = View::looking_at(Vec3::Z * 10.0, Vec3::ZERO);
        view.projection = Projection::Orthographic { half_width: 2.0, half_height: 2.0, near: 0.0, far: 20.0 };
        Self { _silence: Silence(renderer.validation_log()), renderer, view }
    }

    pub fn showing(channel: PictureChannel) -> Self {
        let mut bench = Self::new();
        bench.settings_mut().channel = channel;
        bench
    }

    pub fn try_draw(&mut self, scene: &Scene) -> rigwork_vulkan::Result<()> {
        self.renderer.draw(scene, &mut self.view)
    }

    pub fn picture(&mut self, scene: &Scene) -> Picture {
        self.try_draw(scene).unwrap();
        Picture(self.renderer.read_picture().unwrap())
    }

    pub fn picture_of(&mut self, model: &Model) -> Picture {
        self.picture(&scene_of([model.instance()]))
    }
}

impl Deref for Bench {
    type Target = Renderer;

    fn deref(&self) -> &Renderer {
        &self.renderer
    }
}

impl DerefMut for Bench {
    fn deref_mut(&mut self) -> &mut Renderer {
        &mut self.renderer
    }
}

#[derive(PartialEq)]
pub struct Picture(pub Pixels);

impl Picture {
    /// The pixel that shows the point (x, y), from 0 to 1.
    pub fn at(&self, x: f32, y: f32) -> [f32; 4] {
        let [column, row] = [x + 2.0, 2.0 - y].map(|value| (value / 4.0 * SIDE as f32) as usize);
        self.pixels()[row * SIDE as usize + column].map(|byte| f32::from(byte) / 255.0)
    }

    pub fn pixels(&self) -> &[[u8; 4]] {
        self.0.rgba().as_chunks().0
    }

    pub fn count(&self, color: [f32; 4]) -> usize {
        self.pixels().iter().filter(|&&pixel| pixel == color.map(|value| (value * 255.0) as u8)).count()
    }

    /// The share of the pixels that differ by more than rounding.
    pub fn share_unlike(&self, other: &Self) -> f32 {
        let pairs = self.pixels().iter().zip(other.pixels());
        let unlike = pairs.filter(|(ours, theirs)| ours.iter().zip(*theirs).any(|(a, b)| a.abs_diff(*b) > 2));
        unlike.count() as f32 / self.pixels().len() as f32
    }

    #[track_caller]
    pub fn assert_at(&self, x: f32, y: f32, expected: [f32; 4]) {
        let found = self.at(x, y);
        let near = found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 0.012);
        assert!(near, "({x}, {y}) is {found:?}, not {expected:?}");
    }
}

pub fn srgb(linear: f32) -> f32 {
    if linear <= 0.0031308 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

pub fn scene_of(instances: impl IntoIterator<Item = ModelInstance>) -> Scene {
    let mut scene = Scene::new();
    for instance in instances {
        scene.add(instance);
    }
    scene
}

/// A square about the origin that faces +Z. Its vertices go bottom left, bottom right, top left, top right.
pub fn square(side: f32) -> Geometry {
    let corners = [[-0.5, -0.5], [0.5, -0.5], [-0.5, 0.5], [0.5, 0.5]];
    let mut geometry =
        Geometry::new(PrimitiveMode::TriangleStrip, corners.map(|[x, y]| [x * side, y * side, 0.0]).into());
    geometry.normals = vec![[0.0, 0.0, 1.0]; 4];
    geometry.uv_sets = vec![corners.map(|[x, y]| [x + 0.5, 0.5 - y]).into()];
    geometry
}

pub fn colored(color: [f32; 4]) -> Material {
    Material::new("plain").with_base_color(color)
}

/// An image of one row.
pub fn strip(pixels: &[[u8; 4]]) -> Image {
    Image::from_pixels("strip", Pixels::new(pixels.len() as u32, 1, pixels.as_flattened().to_vec()).unwrap())
}

pub fn part(builder: &mut ModelBuilder, geometry: Geometry, material: Material) -> NodePart {
    NodePart::new(builder.add_mesh(Mesh::new(geometry).unwrap()), builder.add_material(material))
}

/// Adds one node that draws `geometry`.
pub fn finish(mut builder: ModelBuilder, geometry: Geometry, material: Material) -> Model {
    let part = part(&mut builder, geometry, material);
    builder.add_node(Node::new("only").with_part(part));
    builder.build().unwrap()
}

pub fn model(geometry: Geometry, material: Material) -> Model {
    finish(ModelBuilder::new(), geometry, material)
}

pub fn untonemapped() -> Bench {
    let mut bench = Bench::showing(PictureChannel::Shaded);
    bench.settings_mut().tonemap = Tonemap::None;
    bench
}

pub fn grey(linear: f32) -> [f32; 4] {
    [srgb(linear), srgb(linear), srgb(linear), 1.0]
}

pub fn unlit(color: [f32; 4]) -> Material {
    let mut material = colored(color);
    material.unlit = true;
    material
}

/// What a white, fully rough dielectric that faces the eye reflects of one lux at an angle, from glTF's BRDF.
pub fn matte(cosine: f32) -> f32 {
    matte_between(Vec3::Z, Vec3::new((1.0 - cosine * cosine).sqrt(), 0.0, cosine), Vec3::Z)
}

/// The same between any unit vectors.
pub fn matte_between(normal: Vec3, toward_light: Vec3, toward_eye: Vec3) -> f32 {
    let fresnel = 0.04 + 0.96 * (1.0 - toward_eye.dot((toward_light + toward_eye).normalize())).powi(5);
    let cosine = normal.dot(toward_light);
    ((1.0 - fresnel) / PI + fresnel / (2.0 * PI * (normal.dot(toward_eye) + cosine))) * cosine
}
