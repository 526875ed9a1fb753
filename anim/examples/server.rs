//! Poses and skins a character on a server, with no Vulkan, and checks a shot against its posed triangles.
//!
//! The character is built here; with the `gltf` feature of `rigwork-scene`, `Model::load` reads one from a file.

use std::error::Error;

use rigwork_anim::glam::{Quat, Vec3};
use rigwork_anim::{Animator, PosedMeshes, Ray, Rig, SimdPath};
use rigwork_scene::{
    Channel, Clip, InfluenceSet, Interpolation, Mat3x4, Material, Mesh, Model, ModelBuilder, Node, NodePart, Property,
    Scene, Skin, shapes,
};

fn main() -> Result<(), Box<dyn Error>> {
    let model = bowing_capsule()?;
    // Paths differ in rounding, so machines that must agree pin the same one.
    let mut animator = Animator::new(&Rig::new(&model).with_path(SimdPath::PORTABLE));
    let mut meshes = PosedMeshes::with_path(SimdPath::PORTABLE);
    let mut scene = Scene::new();
    let target = scene.add(model.instance());
    animator.play(0)?;

    let bounds = meshes.surface(&scene[target])?.bounds;
    let head = bounds.center() + Vec3::Y * bounds.size().y * 0.4;
    let shot = Ray::new(head - Vec3::X * bounds.size().length(), Vec3::X);
    for tick in 1..=4 {
        animator.update(0.2, &mut scene[target])?;
        let mut top = f32::NEG_INFINITY;
        meshes.for_each_part(&scene[target], 0, |part| {
            top = part.vertices.positions.iter().fold(top, |top, position| top.max(position[1]));
        })?;
        match meshes.raycast(&scene, shot)? {
            Some(hit) => println!("tick {tick}: top at {top:.2} m; hit triangle {} at {:.2}", hit.triangle, hit.point),
            None => println!("tick {tick}: top at {top:.2} m; missed"),
        }
    }
    Ok(())
}

/// A capsule whose upper half bends forward.
fn bowing_capsule() -> rigwork_scene::Result<Model> {
    let mut body = shapes::capsule(0.25, 1.3, 16);
    let joints = body.positions.iter().map(|position| [u16::from(position[1] > 0.0); 4]).collect();
    body.influences.push(InfluenceSet { joints, weights: vec![[1.0, 0.0, 0.0, 0.0]; body.positions.len()] });

    let mut builder = ModelBuilder::new();
    let hips = builder.add_node(Node::new("Hips"));
    let spine = builder.add_node(Node::new("Spine").with_parent(hips));
    let skin = builder.add_skin(Skin::new("", vec![hips, spine], vec![Mat3x4::IDENTITY; 2]));
    let part = NodePart::new(builder.add_mesh(Mesh::new(body)?), builder.add_material(Material::new("")));
    builder.add_node(Node::new("Body").with_part(part.with_skin(skin)));
    let keys = [Quat::IDENTITY, Quat::from_rotation_x(1.2)].map(|key| key.to_array());
    let bow = Channel::new(spine, Property::Rotation, Interpolation::Linear, [0.0, 1.0], keys.as_flattened());
    builder.add_clip(Clip::new("Bow", vec![bow]));
    builder.build()
}
