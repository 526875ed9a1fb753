use std::collections::HashSet;

use rigwork_scene::glam::{Vec2, Vec3};
use rigwork_scene::{
    Geometry, InfluenceSet, LodGeneration, Mat3x4, Material, Mesh, Model, ModelBuilder, MorphTarget, Node, NodePart,
    Skin, Transform, shapes,
};

use crate::measure::{area, corners, drawn, volume};

fn model_of(geometry: Geometry, count: usize) -> Model {
    let mut builder = ModelBuilder::new();
    let material = builder.add_material(Material::new(""));
    let mesh = Mesh::new(geometry).unwrap();
    for index in 0..count {
        let mesh = builder.add_mesh(mesh.clone());
        let transform = Transform::from_translation(Vec3::Y * index as f32);
        builder.add_node(Node::new("").with_transform(transform).with_part(NodePart::new(mesh, material)));
    }
    builder.build().unwrap()
}

fn levels_of(geometry: Geometry, settings: &LodGeneration) -> Vec<Geometry> {
    let mut model = model_of(geometry, 1);
    let earlier = model.instance();
    model.generate_lods(settings).unwrap();
    model.validate().unwrap();
    assert_eq!(earlier.nodes().layout().level_count(), 1);
    let layout = model.nodes().layout();
    let meshes = (0..layout.level_count()).map(|level| &model.assets().meshes()[layout.parts(level)[0].mesh.index()]);
    meshes.map(|mesh| mesh.geometry().unwrap().clone()).collect()
}

fn used_vertices(geometry: &Geometry) -> HashSet<u32> {
    geometry.triangles().flatten().collect()
}

#[test]
fn each_level_halves_the_triangles_and_keeps_shape_and_seam() {
    let levels = levels_of(shapes::sphere(1.0, 64), &LodGeneration::new(4));
    assert_eq!(levels.len(), 4);
    for pair in levels.windows(2) {
        let share = pair[1].triangle_count() as f32 / pair[0].triangle_count() as f32;
        assert!((0.45..=0.5).contains(&share), "{share}");
        assert!(volume(corners(&pair[1])) > 4.0);
        // A triangle that crossed the seam would span most of the image.
        for triangle in pair[1].triangles() {
            let mut us = triangle.map(|vertex| pair[1].uv_sets[0][vertex as usize][0]);
            us.sort_by(f32::total_cmp);
            assert!(us[2] - us[0] < 0.5, "{us:?}");
        }
    }
}

#[test]
fn borders_stay_unless_unlocked() {
    let on_border = |geometry: &Geometry| {
        let used = used_vertices(geometry).into_iter().map(|vertex| geometry.positions[vertex as usize]);
        used.filter(|[x, _, z]| x.abs() == 1.0 || z.abs() == 1.0).count()
    };
    let plane = shapes::plane(Vec2::splat(2.0), 16);
    let mut settings = LodGeneration::new(5);
    for level in levels_of(plane.clone(), &settings) {
        assert!(on_border(&level) == 64 && (area(corners(&level)) - 4.0).abs() < 1e-4);
    }
    settings.lock_borders = false;
    assert!(on_border(&levels_of(plane, &settings)[4]) < 64);
}

#[test]
fn weights_and_morphs_follow_their_vertices_and_a_bump_survives() {
    let mut plane = shapes::plane(Vec2::splat(2.0), 16);
    let weights = |[x, ..]: [f32; 3]| [0.5 - x / 4.0, 0.5 + x / 4.0, 0.0, 0.0];
    let bump = |position: [f32; 3]| if position == [0.25, 0.0, 0.25] { [0.0, 0.5, 0.0] } else { [0.0; 3] };
    let all = plane.positions.iter().copied();
    plane.influences =
        vec![InfluenceSet { joints: vec![[0, 1, 0, 0]; all.len()], weights: all.clone().map(weights).collect() }];
    plane.morph_targets = vec![MorphTarget::new("bump", all.map(bump).collect())];

    let coarsest = levels_of(plane, &LodGeneration::new(3)).remove(2);
    assert!(coarsest.positions.iter().copied().map(weights).eq(coarsest.influences[0].weights.iter().copied()));
    let target = &coarsest.morph_targets[0];
    assert_eq!((target.name.as_str(), &target.positions[..]), ("bump", &[[0.0, 0.5, 0.0]][..]));
    assert_eq!(coarsest.positions[target.vertex(0)], [0.25, 0.0, 0.25]);
    assert!(used_vertices(&coarsest).contains(&(target.vertex(0) as u32)));
}

#[test]
fn a_faceted_mesh_with_no_shared_vertices_is_simplified() {
    let sphere = shapes::sphere(1.0, 32);
    let mut faceted = Geometry::new(sphere.mode, corners(&sphere).flatten().map(Into::into).collect());
    faceted.normals = corners(&sphere).flat_map(|[a, b, c]| [(b - a).cross(c - a).normalize().into(); 3]).collect();
    assert!(levels_of(faceted, &LodGeneration::new(2))[1].triangle_count() <= sphere.triangle_count() / 2);
}

#[test]
fn settings_are_obeyed_and_checked() {
    let mut settings = LodGeneration::new(2);
    (settings.ratio, settings.screen_sizes) = (0.25, vec![1.0, 0.1]);
    let mut model = model_of(shapes::sphere(1.0, 64), 1);
    model.generate_lods(&settings).unwrap();
    assert!(drawn(&model, 1).len() <= drawn(&model, 0).len() / 4);
    assert_eq!(model.assets().lod_screen_size(1), 0.1);

    assert_eq!(levels_of(shapes::cuboid(Vec3::ONE), &settings).len(), 1);
    settings.max_error = 1e-6;
    assert_eq!(levels_of(shapes::sphere(1.0, 16), &settings).len(), 1);
    settings.ratio = 1.5;
    assert!(model.generate_lods(&settings).unwrap_err().to_string().contains("ratio"));
}

#[test]
fn a_model_holds_six_levels_of_4096_meshes() {
    let mut settings = LodGeneration::new(6);
    (settings.ratio, settings.max_error, settings.lock_borders) = (0.7, 1.0, false);
    let mut model = model_of(shapes::plane(Vec2::ONE, 3), 4096);
    model.generate_lods(&settings).unwrap();
    let count_meshes = |model: &Model| {
        let parts = (0..6).flat_map(|level| model.nodes().layout().parts(level));
        parts.map(|part| part.mesh).collect::<HashSet<_>>().len()
    };
    assert_eq!((model.nodes().layout().level_count(), count_meshes(&model)), (6, 6 * 4096));
}

#[test]
fn a_small_mesh_that_a_joint_enlarges_gets_the_levels_of_one_made_large() {
    let triangle_counts = |scale: f32| {
        let mut ball = shapes::sphere(1.0 / scale, 24);
        let count = ball.positions.len();
        ball.influences
            .push(InfluenceSet { joints: vec![[1, 0, 0, 0]; count], weights: vec![[1.0, 0.0, 0.0, 0.0]; count] });
        let mut builder = ModelBuilder::new();
        let idle = builder.add_node(Node::new(""));
        let moving = builder.add_node(Node::new("").with_transform(Transform::from_scale(Vec3::splat(scale))));
        let skin = builder.add_skin(Skin::new("", vec![idle, moving], vec![Mat3x4::IDENTITY; 2]));
        let part = NodePart::new(builder.add_mesh(Mesh::new(ball).unwrap()), builder.add_material(Material::new("")));
        builder.add_node(Node::new("").with_part(part.with_skin(skin)));
        let mut model = builder.build().unwrap();
        let settings = &mut LodGeneration::new(5);
        settings.max_error = 0.002;
        model.generate_lods(settings).unwrap();
        model.assets().meshes().iter().map(Mesh::triangle_count).collect::<Vec<_>>()
    };
    // A power of two changes no rounding.
    assert_eq!(triangle_counts(128.0), triangle_counts(1.0));
}

#[test]
fn a_flat_strip_keeps_its_triangles_where_it_bends() {
    // Its weights pass evenly from one joint to the next between 0 and 1, and stay put on either side.
    let mut strip = shapes::plane(Vec2::new(6.0, 1.0), 24);
    let along = |position: &[f32; 3]| position[0].clamp(0.0, 1.0);
    let weights: Vec<_> = strip.positions.iter().map(|at| [1.0 - along(at), along(at), 0.0, 0.0]).collect();
    strip.influences.push(InfluenceSet { joints: vec![[0, 1, 0, 0]; weights.len()], weights });
    let mut builder = ModelBuilder::new();
    let joints = [(); 2].map(|()| builder.add_node(Node::new("")));
    let skin = builder.add_skin(Skin::new("", joints.to_vec(), vec![Mat3x4::IDENTITY; 2]));
    let part = NodePart::new(builder.add_mesh(Mesh::new(strip).unwrap()), builder.add_material(Material::new("")));
    builder.add_node(Node::new("").with_part(part.with_skin(skin)));
    let mut model = builder.build().unwrap();
    let mut settings = unlocked(2);
    settings.ratio = 0.02;
    model.generate_lods(&settings).unwrap();

    let level = model.assets().meshes()[1].geometry().unwrap();
    let kept: Vec<f32> = used_vertices(level).into_iter().map(|vertex| level.positions[vertex as usize][0]).collect();
    let count_within = |from: f32, to: f32| kept.iter().filter(|&&x| x > from + 0.1 && x < to - 0.1).count();
    assert!(count_within(0.0, 1.0) >= 4, "{kept:?}");
    assert_eq!(count_within(-3.0, 0.0) + count_within(1.0, 3.0), 0, "{kept:?}");
}

/// A model whose nodes draw these geometries, each inner list on one node.
fn model_with(nodes: Vec<Vec<Geometry>>) -> Model {
    let mut builder = ModelBuilder::new();
    let material = builder.add_material(Material::new(""));
    for geometries in nodes {
        let mut node = Node::new("");
        for geometry in geometries {
            node.parts.push(NodePart::new(builder.add_mesh(Mesh::new(geometry).unwrap()), material));
        }
        builder.add_node(node);
    }
    builder.build().unwrap()
}

fn unlocked(level_count: usize) -> LodGeneration {
    let mut settings = LodGeneration::new(level_count);
    settings.lock_borders = false;
    settings
}

#[test]
fn levels_share_the_vertices_of_the_original() {
    let mut model = model_of(shapes::sphere(1.0, 32), 1);
    model.generate_lods(&LodGeneration::new(3)).unwrap();
    let [original, _, last] = model.assets().meshes() else { panic!() };
    let (owner, indices) = last.shared_vertices().unwrap();
    assert_eq!((owner.stamp(), indices.len()), (original.stamp(), 3 * last.triangle_count()));
    assert!(original.shared_vertices().is_none() && original.with_triangles(vec![0, 1, u32::MAX]).is_err());
}

#[test]
fn halves_stay_joined_on_one_node_and_on_two() {
    let sphere = shapes::sphere(1.0, 32);
    let half = |is_upper: bool| {
        let height = |triangle: &[u32; 3]| triangle.iter().map(|&at| sphere.positions[at as usize][1]).sum::<f32>();
        let mut half = sphere.clone();
        half.indices =
            Some(sphere.triangles().filter(|corners| (height(corners) > 0.0) == is_upper).flatten().collect());
        half.optimize().unwrap();
        half
    };
    for nodes in [vec![vec![half(true), half(false)]], vec![vec![half(true)], vec![half(false)]]] {
        let mut model = model_with(nodes);
        model.generate_lods(&unlocked(4)).unwrap();
        let coarsest = drawn(&model, 3);
        assert!(coarsest.len() < sphere.triangle_count() / 5);
        // On a closed surface each edge is run along once in each direction.
        let key = |corner: Vec3| (corner * 1e4).round().as_ivec3();
        let edges = coarsest.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).map(|edge| edge.map(key));
        let edges: HashSet<_> = edges.collect();
        assert!(edges.iter().all(|&[from, to]| edges.contains(&[to, from])));
    }
}

#[test]
fn a_fine_mesh_gives_up_triangles_before_a_coarse_one() {
    let mut model = model_with(vec![vec![shapes::sphere(1.0, 64)], vec![shapes::sphere(1.1, 12)]]);
    model.generate_lods(&unlocked(2)).unwrap();
    let level_counts: Vec<_> = model.nodes().iter().map(|node| node.parts()[0].levels.len()).collect();
    assert_eq!(level_counts, [2, 1]);
    assert!(drawn(&model, 1).len() <= drawn(&model, 0).len() / 2);
}

#[test]
fn a_speck_vanishes_but_a_wall_of_specks_does_not() {
    let speck = |place: usize| {
        let mut speck = shapes::cuboid(Vec3::splat(0.004));
        for position in &mut speck.positions {
            position[0] += place as f32 * 0.005;
        }
        vec![speck]
    };
    let mut model = model_with(vec![vec![shapes::sphere(1.0, 32)], speck(0)]);
    model.generate_lods(&unlocked(2)).unwrap();
    assert_eq!(model.nodes().layout().parts(1).len(), 1);

    let mut wall = model_with((0..400).map(speck).collect());
    wall.generate_lods(&unlocked(3)).unwrap();
    assert_eq!(wall.nodes().layout().parts(2).len(), 400);
}
