//! A walk over hills, driven by a graph file, with planted feet and a swinging tail.

use glam::{Vec2, Vec3};
use rigwork_anim::graph::Description;
use rigwork_anim::{Animators, Collider, FootPlacement, Graph, Ground, Rig, Spring, SpringChain, Springs};
use rigwork_scene::{Geometry, Material, Mesh, Model, ModelBuilder, Node, NodePart, PrimitiveMode};

use crate::{Result, Studio};

const FRAME: f32 = 1.0 / 60.0;
/// In metres a second, as the clip was made for.
const WALKING: f32 = 0.75;

pub fn run(studio: &mut Studio) -> Result {
    // All this is made once, and would serve a crowd.
    let model = rigwork::character();
    let rig = Rig::new(&model);
    let graph = Graph::new(&rig, Description::from_json(include_str!("walker.json"))?)?;
    let hips = rig.bone("Hips")?;
    let feet = [rig.bone("LeftFoot")?, rig.bone("RightFoot")?];
    let fur = Spring::default().with_stiffness(0.6).with_drag(0.2).with_gravity(Vec3::NEG_Y * 0.1).with_radius(0.06);
    let tail =
        SpringChain::between(&rig, "Tail1", "Tail5", fur)?.with_colliders(&[Collider::sphere(hips, Vec3::ZERO, 0.14)]);
    let springs = Springs::new(&rig, &[tail])?;

    studio.scene.add(hills()?.instance());
    let hero = studio.scene.add(model.instance());
    let mut animators = Animators::new();
    let animator = animators.attach(hero, &rig);
    animator.set_graph(Some(&graph))?;
    animator.set_foot_placement(Some(FootPlacement::new(hips, feet)))?;
    animator.set_springs(Some(&springs))?;

    let mut position = Vec3::ZERO;
    for frame in 0..=330 {
        let speed = if (10..240).contains(&frame) { WALKING } else { 0.0 };
        position = on_ground(position + Vec3::Z * speed * FRAME);
        studio.scene[hero].set_position(position);
        for (_, animator) in animators.iter_mut() {
            animator.set_parameter("speed", speed)?;
            if frame == 280 {
                animator.trigger("wave")?;
            }
        }

        animators.advance_clocks(FRAME, &mut studio.scene)?;
        for (id, animator) in animators.iter_mut() {
            animator.place_feet(&studio.scene[id], |foot| Some(Ground::new(on_ground(foot), normal_at(foot))))?;
        }
        animators.settle(&mut studio.scene)?;

        if [60, 112, 165, 252, 330].contains(&frame) {
            let eye = if frame == 330 { Vec3::new(-0.8, 1.0, 3.6) } else { Vec3::new(-3.6, 1.0, 0.8) };
            studio.shoot(position + eye, position + Vec3::Y * 0.7)?;
        }
    }

    // It has come to a stop across the slope, with both ankles at their own height above it.
    let [left, right] = feet.map(|foot| studio.scene[hero].nodes().globals()[foot.index()].translation() + position);
    assert!((left.y - right.y).abs() > 0.03);
    assert!([left, right].iter().all(|&ankle| (ankle.y - on_ground(ankle).y - 0.1).abs() < 0.015));
    Ok(())
}

/// A game would cast a ray here.
fn on_ground(point: Vec3) -> Vec3 {
    point.with_y(0.16 * (point.z * 2.4).sin() + 0.3 * point.x)
}

fn normal_at(point: Vec3) -> Vec3 {
    let slope = |step: Vec3| on_ground(point + step * 0.01) - on_ground(point - step * 0.01);
    slope(Vec3::Z).cross(slope(Vec3::X)).normalize()
}

/// A strip of the ground, in rows across the way.
fn hills() -> Result<Model> {
    let row = |row: u8| [-0.6, 0.6].map(|x| Vec2::new(x, f32::from(row) * 0.05 - 1.0));
    let points: Vec<_> = (0..110)
        .flat_map(|index| row(index).into_iter().rev())
        .map(|at| on_ground(Vec3::new(at.x, 0.0, at.y)))
        .collect();
    let quad = |first: u32| [0, 1, 2, 2, 1, 3].map(|corner| first + corner);
    let mut geometry = Geometry::new(PrimitiveMode::Triangles, points.iter().map(|point| point.to_array()).collect());
    geometry.normals = points.iter().map(|&point| normal_at(point).into()).collect();
    geometry.indices = Some((0..points.len() as u32 - 2).step_by(2).flat_map(quad).collect());

    let mut builder = ModelBuilder::new();
    let mut grass = Material::new("Grass");
    grass.base_color = [0.2, 0.35, 0.1, 1.0];
    let part = NodePart::new(builder.add_mesh(Mesh::new(geometry)?), builder.add_material(grass));
    builder.add_node(Node::new("Hills").with_part(part));
    Ok(builder.build()?)
}
