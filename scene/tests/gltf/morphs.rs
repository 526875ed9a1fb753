//! Morphs of UVs and colours, and tangents that follow a normal map.

use crate::fixture::{Fixture, assert_warns, geometry, one_primitive};

/// Accessors 1 and 2 hold a UV and an RGB colour for each vertex, and 3 is zero but for the first UV at vertex 2.
fn surface() -> Fixture {
    Fixture::triangle().floats("VEC2", &[0.25, 0.5, 1.0, 0.5, 0.25, 0.0]).floats("VEC3", &[0.5; 9]).accessor(
        r#""componentType": 5126, "type": "VEC2", "count": 3,
        "sparse": {"count": 1, "indices": {"bufferView": 3, "componentType": 5121}, "values": {"bufferView": 1}}"#,
    )
}

#[test]
fn uv_and_colour_offsets_are_read_and_exported() {
    let model = surface().view(&[2]).load(&one_primitive(
        r#""attributes": {"POSITION": 0, "TEXCOORD_0": 1, "TEXCOORD_1": 1, "COLOR_0": 2},
        "targets": [{"TEXCOORD_0": 1, "COLOR_0": 2}, {"TEXCOORD_1": 3}]"#,
    ));
    assert_warns(&model, &[]);
    let [dense, sparse] = &geometry(&model, 0).morph_targets[..] else { panic!("there are two targets") };
    assert_eq!((dense.uv_sets[0][1], dense.colors[1]), ([1.0, 0.5], [0.5, 0.5, 0.5, 0.0]));
    assert_eq!((sparse.vertices.as_deref(), &*sparse.uv_sets), (Some(&[2][..]), &[vec![], vec![[0.25, 0.5]]][..]));

    #[cfg(feature = "export")]
    {
        let loader = rigwork_scene::Loader::new().strict(true);
        let copy = crate::fixture::load_with(loader, model.to_glb().unwrap().bytes()).unwrap();
        for (ours, theirs) in [dense, sparse].into_iter().zip(&geometry(&copy, 0).morph_targets) {
            assert_eq!((&ours.uv_sets, &ours.colors), (&theirs.uv_sets, &theirs.colors));
        }
    }
}

#[cfg(feature = "png")]
#[test]
fn generated_tangents_follow_the_normal_maps_transform() {
    let fixture = surface().view(&[2]).floats("VEC3", &[0.0, 0.0, 1.0].repeat(3)).view(&crate::fixture::png());
    for (transform, expected) in [
        (r#""scale": [2, 3]"#, [1.0, 0.0, 0.0, 1.0]),
        (r#""scale": [-1, 1]"#, [-1.0, 0.0, 0.0, -1.0]),
        (r#""rotation": 1.5707963"#, [0.0, -1.0, 0.0, 1.0]),
    ] {
        let primitive = one_primitive(r#""attributes": {"POSITION": 0, "NORMAL": 4, "TEXCOORD_0": 1}, "material": 0"#);
        let model = fixture.load(&format!(
            r#"{primitive}, "images": [{{"bufferView": 5}}], "textures": [{{"source": 0}}],
            "materials": [{{"normalTexture": {{"index": 0, "extensions": {{"KHR_texture_transform": {{{transform}}}}}}}}}]"#
        ));
        let tangent = geometry(&model, 0).tangents[0];
        assert!(tangent.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5), "{transform}: {tangent:?}");
    }
}
