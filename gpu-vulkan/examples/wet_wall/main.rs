//! A material with a fragment shader of your own: walls that look wet where their red channel is painted.
//!
//! `cargo run -p rigwork-vulkan --example wet_wall [OUT.png]`; it needs the validation layers.

#[path = "../common/mod.rs"]
mod common;

use rigwork_scene::glam::{Quat, Vec2, Vec3};
use rigwork_scene::{Brush, Material, Mesh, Model, ModelBuilder, Node, NodePart, Pixels, Scene, ShaderId};
use rigwork_scene::{Transform, View, shapes};
use rigwork_vulkan::{Renderer, RendererOptions, ShaderDescription, Stats};

use crate::common::Result;

/// A wall two metres square that faces +Z. It has many vertices, to paint on, and they start black: dry.
fn wall(shader: ShaderId) -> Result<Model> {
    let mut geometry = shapes::plane(Vec2::splat(2.0), 40);
    geometry.colors = vec![[0.0, 0.0, 0.0, 1.0]; geometry.positions.len()];
    let mut bricks = Material::new("bricks").with_base_color([0.5, 0.19, 0.11, 1.0]);
    bricks.shader = Some(shader);

    let mut builder = ModelBuilder::new();
    let part = NodePart::new(builder.add_mesh(Mesh::new(geometry)?), builder.add_material(bricks));
    let upright = Transform::from_rotation(Quat::from_rotation_x(90f32.to_radians()));
    builder.add_node(Node::new("wall").with_transform(upright).with_part(part));
    Ok(builder.build()?)
}

/// Two walls. Water has run down the one on the right, and soaked it by this much.
fn draw(soaked: f32) -> Result<(Pixels, Stats)> {
    let mut options = RendererOptions::new(640, 360);
    options.validate = true;
    let mut renderer = Renderer::offscreen(&options)?;
    let description = ShaderDescription::new("wet wall", include_bytes!("spirv/wet.frag.spv"));
    // SAFETY: scripts/shaders compiled and validated it against this crate's includes, and it has no set of its own.
    let wall = wall(unsafe { renderer.resources_mut().add_shader(&description) }?)?;

    let mut scene = Scene::new();
    scene.add(wall.instance().at(Vec3::X * -1.02));
    let mut wet = wall.instance().at(Vec3::X * 1.02);
    wet.set_user_id(1);
    wet.set_user_data([soaked, 0.0, 0.0, 0.0]);
    for step in 0..=10 {
        let down = step as f32 / 10.0;
        let centre = Vec3::new(1.0 + 0.12 * (down * 7.0).sin(), 1.0 - 2.0 * down, 0.0);
        let mut brush = Brush::new(centre, 0.3 + 0.6 * down * down, [1.0; 4]);
        brush.channels = [true, false, false, false];
        wet.paint(&brush)?;
    }
    scene.add(wet);

    renderer.draw(&scene, &mut View::looking_at(Vec3::new(2.6, -0.9, 3.0), Vec3::new(0.3, -0.05, 0.0)))?;
    let drawn = (renderer.read_picture()?, renderer.stats().clone());
    let log = renderer.validation_log();
    drop(renderer);
    common::check(&log).map(|()| drawn)
}

fn main() -> Result<()> {
    let (picture, stats) = draw(1.0)?;
    println!("{} walls in {} draw", stats.visible, stats.draw_calls);
    common::save(&picture, "wet_wall.png")
}

#[test]
fn only_the_painted_wall_gets_wet_and_both_share_a_draw() -> Result<()> {
    let (dry, _) = draw(0.0)?;
    let (wet, stats) = draw(1.0)?;
    assert_eq!((stats.visible, stats.draw_calls), (2, 1));
    let pairs = dry.rgba().chunks(4).zip(wet.rgba().chunks(4)).enumerate();
    let changed: Vec<_> =
        pairs.filter(|(_, (dry, wet))| dry[0].abs_diff(wet[0]) > 20).map(|(at, _)| at % 640).collect();
    assert!(changed.len() > 10_000, "only {} pixels changed", changed.len());
    assert!(changed.iter().all(|&column| column > 280), "the wall on the left changed");
    Ok(())
}
