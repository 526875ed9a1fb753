//! A thousand coloured lamps among pillars, under a faint moon, and a searchlight with shadows.
//!
//! `cargo run -p rigwork-vulkan --example many_lights [OUT.png]`; it needs the validation layers.

#[path = "../common/mod.rs"]
mod common;

use rigwork_scene::glam::{Vec2, Vec3};
use rigwork_scene::{
    Geometry, Lamp, Light, LightKind, Material, Mesh, Model, ModelBuilder, Node, NodePart, Scene, View, shapes,
};
use rigwork_vulkan::{Background, Renderer, RendererOptions};

use crate::common::Result;

/// In metres.
const FIELD: f32 = 60.0;

fn stone(geometry: Geometry) -> Result<Model> {
    let mut builder = ModelBuilder::new();
    let material = builder.add_material(Material::new("stone").with_base_color([0.7, 0.7, 0.7, 1.0]));
    let part = NodePart::new(builder.add_mesh(Mesh::new(geometry)?), material);
    builder.add_node(Node::new("stone").with_part(part));
    Ok(builder.build()?)
}

/// Points that cover the field evenly and in no pattern: Roberts' R2 sequence.
fn scattered(index: u16) -> Vec3 {
    let share = (Vec2::new(0.754_877_7, 0.569_840_3) * f32::from(index)).fract() - 0.5;
    Vec3::new(share.x, 0.0, share.y) * FIELD
}

fn main() -> Result<()> {
    let mut scene = Scene::new();
    scene.add(stone(shapes::plane(Vec2::splat(FIELD), 1))?.instance());
    let pillar = stone(shapes::cylinder(0.3, 2.0, 16))?;
    for index in 1000..1300 {
        scene.add(pillar.instance().at(scattered(index) + Vec3::Y));
    }

    for index in 0..1000 {
        let mut glow = Light::new(LightKind::Point);
        glow.color = [0.0, 2.1, 4.2].map(|phase| (f32::from(index) + phase).sin().max(0.0));
        glow.intensity = 0.8;
        glow.range = Some(2.0);
        scene.lamps_mut().add(Lamp::new(glow).at(scattered(index) + Vec3::Y * 0.5));
    }
    let mut searchlight = Light::new(LightKind::Spot { inner_angle: 0.3, outer_angle: 0.35 });
    searchlight.intensity = 900.0;
    let searchlight = Lamp::new(searchlight).at(Vec3::new(-12.0, 7.0, 18.0)).facing(Vec3::new(0.0, 0.0, 20.0));
    scene.lamps_mut().add(searchlight.with_shadow());

    let mut options = RendererOptions::new(960, 540);
    options.validate = true;
    let mut renderer = Renderer::offscreen(&options)?;
    let settings = renderer.settings_mut();
    settings.background = Background::Color([4, 6, 12]);
    settings.environment_intensity = 0.05;
    settings.sun.illuminance = 0.15;
    renderer.draw(&scene, &mut View::looking_at(Vec3::new(0.0, 8.0, 33.0), Vec3::new(0.0, 0.0, 16.0)))?;
    let picture = renderer.read_picture()?;
    common::check(&renderer.validation_log())?;
    common::save(&picture, "many_lights.png")
}
