//! Which `KHR_animation_pointer` channels can be played.

use rigwork_scene::{MaterialFactor, MaterialId, Parameter, PointerTarget, TextureSlot};

use crate::fixture::{Fixture, assert_warns};

#[test]
fn a_pointer_that_cannot_be_played_is_kept_with_a_warning() {
    for (pointer, plays) in [
        ("/materials/0/extensions/KHR_materials_clearcoat/clearcoatFactor", true),
        ("/nodes/0/extensions/KHR_node_visibility/visible", true),
        ("/materials/1/pbrMetallicRoughness/metallicFactor", false),
        ("/materials/0/emissiveFactor", false),
        ("/materials/0/normalTexture/extensions/KHR_texture_transform/rotation", false),
        ("/materials/0/doubleSided", false),
        ("/nodes/0/weights/0", false),
    ] {
        let model = Fixture::default().floats("SCALAR", &[0.0]).load(&format!(
            r#""nodes": [{{}}], "materials": [{{}}], "animations": [{{"samplers": [{{"input": 0, "output": 0}}],
            "channels": [{{"sampler": 0, "target": {{"path": "pointer",
            "extensions": {{"KHR_animation_pointer": {{"pointer": "{pointer}"}}}}}}}}]}}]"#
        ));
        assert_eq!(model.assets().clips()[0].channels.len(), 1);
        assert_warns(&model, &[pointer][usize::from(plays)..]);
    }
}

#[test]
fn a_path_through_extensions_finds_its_slot_or_factor() {
    let parse = |rest| PointerTarget::parse(&format!("/materials/2/extensions/KHR_materials_clearcoat/{rest}"));
    let id = MaterialId::new(2);
    for (rest, parameter) in [
        ("clearcoatNormalTexture/scale", Parameter::Material(id, MaterialFactor::ClearcoatNormalScale)),
        (
            "clearcoatNormalTexture/extensions/KHR_texture_transform/scale",
            Parameter::TextureScale(id, TextureSlot::ClearcoatNormal),
        ),
    ] {
        assert_eq!(parse(rest), Some(PointerTarget::Parameter(parameter)));
    }
    assert_eq!(parse("sheenColorFactor"), None);
}
