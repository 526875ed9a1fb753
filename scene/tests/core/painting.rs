use rigwork_scene::glam::Vec3;
use rigwork_scene::{Brush, Mesh, ModelInstance, Scene, View};

use crate::fixtures::*;
use crate::frames::Engine;

const WHITE: [u8; 4] = [255; 4];
const RED: [u8; 4] = [255, 0, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];

fn red_brush(center: Vec3, radius: f32) -> Brush {
    Brush::new(center, radius, [1.0, 0.0, 0.0, 1.0])
}

fn coarsest_colors(instance: &ModelInstance) -> Vec<[u8; 4]> {
    let mut scene = Scene::new();
    let id = scene.add(instance.clone());
    scene[id].set_forced_lod(Some(2));
    let mut view = View::default();
    view.frame(&scene.bounds(), 1.0);
    Engine::default().draw(&scene, &mut view).remove(0).paint.unwrap()
}

#[test]
fn a_brush_paints_one_node_of_one_instance_in_world_space() {
    let mut painted = chain().instance().at(Vec3::Z * 10.0);
    let other = painted.clone();
    assert_eq!(painted.paint(&red_brush(Vec3::new(2.0, 2.0, 10.0), 0.5)).unwrap(), 1);
    assert_eq!(painted.vertex_colors(HAND, 0).unwrap(), [WHITE, RED, WHITE]);
    assert_eq!(painted.vertex_colors(BODY, 0).unwrap(), [WHITE; 3]);
    assert!(!other.is_painted());
    painted.clear_paint();
    assert_eq!(painted.vertex_colors(HAND, 0).unwrap(), [WHITE; 3]);
}

#[test]
fn falloff_and_channel_mask_limit_a_stroke() {
    let mut instance = chain().instance();
    let mut brush = red_brush(Vec3::ZERO, 2.0);
    brush.falloff = 1.0;
    brush.channels = [true, true, false, true];
    instance.paint(&brush).unwrap();
    let half = [255, 128, 255, 255];
    assert_eq!(instance.vertex_colors(BODY, 0).unwrap(), [[255, 0, 255, 255], half, half]);
}

#[test]
fn a_brush_finds_skinned_and_morphed_vertices_where_they_stand() {
    let mut instance = skinned().instance();
    let mut nodes = instance.nodes_mut();
    nodes.transform_mut(HAND).unwrap().translation.x = 20.0;
    nodes.morph_weights_mut()[0] = 1.0;
    drop(nodes);
    assert_eq!(instance.paint(&red_brush(Vec3::Y, 0.5)).unwrap(), 0);
    instance.paint(&red_brush(Vec3::new(20.0, 1.0, 3.0), 0.5)).unwrap();
    assert_eq!(instance.vertex_colors(BODY, 0).unwrap(), [WHITE, WHITE, RED]);
}

#[test]
fn paint_reaches_every_level() {
    let mut instance = three_levels().instance();
    instance.paint(&red_brush(Vec3::ZERO, 0.5)).unwrap();
    assert_eq!(coarsest_colors(&instance), [WHITE, WHITE, RED]);
    instance.set_vertex_colors(BODY, 0, &[BLUE, RED, WHITE]).unwrap();
    assert_eq!(coarsest_colors(&instance), [WHITE, RED, BLUE]);
    let refusal = instance.set_vertex_colors(BODY, 0, &[RED]).unwrap_err();
    assert_eq!(refusal.to_string(), "part 0 of node 0 has 3 vertices, and 1 colours were given");
}

#[test]
fn paint_does_not_show_on_a_replaced_mesh() {
    let mut model = chain();
    let mut instance = model.instance();
    instance.set_vertex_colors(BODY, 0, &[RED; 3]).unwrap();
    model.replace_mesh(MESH, Mesh::new(triangle()).unwrap()).unwrap();
    assert_eq!(instance.vertex_colors(BODY, 0).unwrap(), [WHITE; 3]);
}

#[test]
fn paint_becomes_the_colours_of_a_separate_model() {
    let model = chain();
    let mut painted = model.instance();
    painted.paint(&red_brush(Vec3::new(2.0, 2.0, 0.0), 0.5)).unwrap();
    let copy = model.with_paint(&painted).unwrap();
    assert_eq!(copy.instance().vertex_colors(HAND, 0).unwrap(), [WHITE, RED, WHITE]);
    assert_eq!(copy.instance().vertex_colors(BODY, 0).unwrap(), [WHITE; 3]);
    assert_eq!(model.instance().vertex_colors(HAND, 0).unwrap(), [WHITE; 3]);
    assert!(copy.with_paint(&painted).is_err());
}
