//! The engine's content: skinned reeds, and an animation system that is one sine wave.

use rigwork_scene::glam::{Quat, Vec3};
use rigwork_scene::{AlphaMode, InfluenceSet, Mat3x4, Material, Mesh, Model, ModelBuilder, Node, NodePart};
use rigwork_scene::{Lamp, Light, LightKind, Projection};
use rigwork_scene::{PoseTargets, Result, Scene, Skin, Sphere, Transform, View, shapes};

/// The times of the frames, in seconds.
pub const MOMENTS: [f32; 3] = [0.0, 0.95, 1.0];

/// A reed one metre tall. Its foot follows joint 0 and its tip joint 1.
fn reed() -> Result<Model> {
    let mut geometry = shapes::sphere(0.5, 24);
    for [x, y, z] in &mut geometry.positions {
        *x *= 0.25;
        *y += 0.5;
        *z *= 0.25;
    }
    for normal in &mut geometry.normals {
        *normal = (Vec3::from(*normal) * Vec3::new(4.0, 1.0, 4.0)).normalize().into();
    }
    let weights =
        geometry.positions.iter().map(|&[_, y, _]| y.clamp(0.0, 1.0)).map(|y| [1.0 - y, y, 0.0, 0.0]).collect();
    geometry.influences = vec![InfluenceSet { joints: vec![[0, 1, 0, 0]; geometry.positions.len()], weights }];

    let mut builder = ModelBuilder::new();
    let joints = ["foot", "tip"].map(|name| builder.add_node(Node::new(name)));
    let skin = builder.add_skin(Skin::new("reed", joints.into(), vec![Mat3x4::IDENTITY; 2]));
    let mut material = Material::new("stem");
    material.roughness = 0.35;
    let part = NodePart::new(builder.add_mesh(Mesh::new(geometry)?), builder.add_material(material));
    builder.add_node(Node::new("reed").with_part(part.with_skin(skin)));
    builder.build()
}

/// A bed with water over it.
fn pond() -> Result<Model> {
    let mut builder = ModelBuilder::new();
    let mesh = builder.add_mesh(Mesh::new(shapes::cylinder(2.1, 0.16, 48))?);
    let mut water = Material::new("water").with_base_color([0.1, 0.35, 0.5, 0.45]);
    water.alpha_mode = AlphaMode::Blend;
    water.roughness = 0.2;
    for (material, height) in [(Material::new("sand").with_base_color([0.6, 0.5, 0.35, 1.0]), -0.08), (water, 0.09)] {
        let part = NodePart::new(mesh, builder.add_material(material));
        builder
            .add_node(Node::new("layer").with_transform(Transform::from_translation(Vec3::Y * height)).with_part(part));
    }
    builder.build()
}

pub fn scene() -> Result<(Scene, View)> {
    let reed = reed()?;
    let mut scene = Scene::new();
    scene.add(pond()?.instance());
    for index in 0..25 {
        let mut instance = reed.instance().at(Vec3::new((index % 5 - 2) as f32, 0.0, (index / 5 - 2) as f32) * 0.6);
        instance.set_tint([0.1 + 0.025 * index as f32, 0.5, 0.08, 1.0]);
        // This tells the renderer to ask for its pose, and promises where it will stay.
        instance.set_animated_bounds(Some(Sphere { center: Vec3::ZERO, radius: 1.1 }));
        scene.add(instance);
    }

    // The engine's own light, which shines beside the sun.
    let mut lantern = Light::new(LightKind::Spot { inner_angle: 0.3, outer_angle: 0.45 });
    lantern.color = [1.0, 0.45, 0.15];
    lantern.intensity = 14.0;
    scene.lamps_mut().add(Lamp::new(lantern).at(Vec3::new(2.5, 2.2, -0.5)).facing(Vec3::ZERO).with_shadow());
    Ok((scene, View::looking_at(Vec3::new(1.5, 2.4, 3.9), Vec3::ZERO)))
}

/// The pond from straight above.
pub fn map_view() -> View {
    let mut view = View::looking_at(Vec3::Y * 5.0, Vec3::ZERO);
    view.projection = Projection::Orthographic { half_width: 2.2, half_height: 2.2, near: 0.0, far: 10.0 };
    view
}

/// Writes a palette for each reed that will be drawn. `Layout::slot_nodes` says which node each matrix is for.
pub fn sway(poses: PoseTargets, time: f32) {
    for request in poses.requests {
        let place = poses.scene[request.instance].placement().translation();
        let lean = Transform::from_rotation(Quat::from_rotation_z(0.5 * (2.0 * time + place.x + place.z).sin()));
        poses.palettes[request.palette_start..][..2].copy_from_slice(&[Mat3x4::IDENTITY, lean.into()]);
        request.written = true;
    }
}
