use rigwork_scene::Model;

use crate::fixture::{Fixture, assert_warns, node};

/// These nodes, with node 0 as the scene, over three meshes.
fn load(nodes: &str) -> Model {
    let mesh = |name| format!(r#"{{"name": "{name}", "primitives": [{{"attributes": {{"POSITION": 0}}}}]}}"#);
    let meshes = ["fine", "medium", "coarse"].map(mesh).join(",");
    Fixture::triangle().load(&format!(r#""meshes": [{meshes}], "scenes": [{{"nodes": [0]}}], "nodes": [{nodes}]"#))
}

/// The node and mesh of each part drawn, for each level.
fn drawn(model: &Model) -> Vec<Vec<(usize, usize)>> {
    let layout = model.nodes().layout();
    let at_level = |level| layout.parts(level).iter().map(|part| (part.node.index(), part.mesh.index())).collect();
    (0..layout.level_count()).map(at_level).collect()
}

#[test]
fn bare_stand_ins_become_levels_of_the_nodes_parts() {
    let model = load(
        r#"{"mesh": 0, "extensions": {"MSFT_lod": {"ids": [1, 2]}}, "extras": {"MSFT_screencoverage": [0.25, 0.0625, 0], "a": 1}},
        {"mesh": 1}, {}"#,
    );
    assert_eq!(drawn(&model), [vec![(0, 0)], vec![(0, 1)], vec![]]);
    assert_eq!([0, 1, 2].map(|level| model.assets().lod_screen_size(level)), [1.0, 0.5, 0.25]);
    assert_eq!((model.nodes().len(), node(&model, 0).extras.json()), (1, Some(r#"{"a":1}"#)));
}

#[test]
fn subtrees_are_swapped_whole_and_keep_their_transforms() {
    let model = load(
        r#"{"children": [1], "extensions": {"MSFT_lod": {"ids": [2, 4]}}}, {"mesh": 0},
        {"children": [3]}, {"mesh": 1}, {"mesh": 2, "scale": [5, 5, 5]}"#,
    );
    assert_eq!(drawn(&model), [[(1, 0)], [(3, 1)], [(4, 2)]]);
    assert_eq!(model.bounds().max.x, 5.0);
}

#[test]
fn a_stand_in_inside_the_tree_is_skipped() {
    let model = load(r#"{"mesh": 0, "children": [1], "extensions": {"MSFT_lod": {"ids": [1]}}}, {"mesh": 1}"#);
    assert_eq!(drawn(&model), [[(0, 0), (1, 1)]]);
    assert_warns(&model, &["/nodes/0/extensions/MSFT_lod"]);
}

#[test]
fn each_level_keeps_its_own_variants() {
    let mesh = |material: usize| {
        let mappings =
            format!(r#"{{"KHR_materials_variants": {{"mappings": [{{"material": {material}, "variants": [0]}}]}}}}"#);
        format!(r#"{{"primitives": [{{"attributes": {{"POSITION": 0}}, "material": 0, "extensions": {mappings}}}]}}"#)
    };
    let model = Fixture::triangle().load(&format!(
        r#""extensions": {{"KHR_materials_variants": {{"variants": [{{"name": "autumn"}}]}}}}, "materials": [{{}}, {{}}, {{}}],
        "meshes": [{}, {}], "scenes": [{{"nodes": [0]}}],
        "nodes": [{{"mesh": 0, "extensions": {{"MSFT_lod": {{"ids": [1, 2]}}}}}}, {{"mesh": 1}}, {{"mesh": 0}}]"#,
        mesh(1),
        mesh(2)
    ));
    assert_variants_by_level(&model);
    #[cfg(feature = "export")]
    {
        let copy = crate::fixture::load_with(rigwork_scene::Loader::new(), model.to_glb().unwrap().bytes()).unwrap();
        assert_variants_by_level(&copy);
        assert_eq!(copy.nodes().len(), 1);
    }
}

fn assert_variants_by_level(model: &Model) {
    let mut instance = model.instance();
    instance.set_variant(model.assets().find_variant("autumn")).unwrap();
    let materials = [0, 1, 2].map(|level| -> Vec<usize> {
        model.nodes().layout().parts(level).iter().map(|part| instance.material_of(part).index()).collect()
    });
    assert_eq!(materials, [[1], [2], [1]]);
}
