use rigwork_scene::{AlphaMode, MaterialId, VariantId};

use crate::fixture::{Fixture, assert_warns, node, one_primitive};

#[test]
fn factors_are_taken_as_written_and_the_default_material_is_metal() {
    let model = Fixture::triangle().load(&format!(
        r#"{}, "materials": [{{"pbrMetallicRoughness": {{"baseColorFactor": [0.5, 0.25, 0, 1], "metallicFactor": 0}},
        "alphaMode": "MASK", "alphaCutoff": 0.25, "doubleSided": true,
        "extensions": {{"KHR_materials_unlit": {{}}, "KHR_materials_emissive_strength": {{"emissiveStrength": 8}}}}}}]"#,
        one_primitive(r#""attributes": {"POSITION": 0}"#)
    ));
    let [given, default] = model.assets().materials() else { panic!("there are two materials") };
    assert_eq!((given.base_color, given.alpha_mode), ([0.5, 0.25, 0.0, 1.0], AlphaMode::Mask { cutoff: 0.25 }));
    assert_eq!((given.metallic, given.double_sided, given.unlit, given.emissive_strength), (0.0, true, true, 8.0));
    assert_eq!((default.metallic, node(&model, 0).parts[0].level(0).unwrap().material), (1.0, MaterialId::new(1)));
}

#[test]
fn an_unshaded_extension_is_kept_with_one_warning_even_if_required() {
    let misty = r#"{"extensions": {"KHR_materials_volume_scatter": {"scatterAnisotropy": 1}}}"#;
    let members = format!(r#""extensionsRequired": ["KHR_materials_volume_scatter"], "materials": [{misty}, {misty}]"#);
    let model = Fixture::default().load(&members);
    assert_eq!(
        model.assets().materials()[1].extras.extension("KHR_materials_volume_scatter"),
        Some(r#"{"scatterAnisotropy": 1}"#)
    );
    assert_warns(&model, &["KHR_materials_volume_scatter"]);
}

#[test]
fn variants_are_mapped() {
    let mappings = r#""extensions": {"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [1]}]}}"#;
    let model = Fixture::triangle().load(&format!(
        r#"{}, "materials": [{{}}, {{}}],
        "extensions": {{"KHR_materials_variants": {{"variants": [{{"name": "day"}}, {{"name": "night"}}]}}}}"#,
        one_primitive(&format!(r#""attributes": {{"POSITION": 0}}, "material": 0, {mappings}"#))
    ));
    assert_eq!(model.assets().find_variant("night"), Some(VariantId::new(1)));
    assert_eq!(node(&model, 0).parts[0].variants, [(VariantId::new(1), MaterialId::new(1))]);
}

#[cfg(feature = "png")]
mod textures {
    use rigwork_scene::glam::Vec2;
    use rigwork_scene::{Filter, Model, TextureSlot, Wrap};

    use crate::fixture::{Fixture, assert_warns, png};

    /// One material, whose texture 0 has these `images` to choose from. View 0 and "a b.png" hold a PNG.
    fn textured(material: &str, texture: &str, images: &str) -> Model {
        Fixture::default().view(&png()).side_file("a b.png", &png()).load(&format!(
            r#""materials": [{{{material}}}], "textures": [{{{texture}}}], "images": [{images}],
            "samplers": [{{"magFilter": 9728, "minFilter": 9729, "wrapS": 33071}}]"#
        ))
    }

    const EMISSIVE: &str = r#""emissiveTexture": {"index": 0}"#;

    #[test]
    fn each_slot_has_its_own_transform_and_shares_the_image() {
        let transform =
            r#""KHR_texture_transform": {"offset": [1, 0], "rotation": 1.5707964, "scale": [2, 1], "texCoord": 1}"#;
        let material = format!(r#"{EMISSIVE}, "normalTexture": {{"index": 0, "extensions": {{{transform}}}}}"#);
        let model = textured(&material, r#""source": 0, "sampler": 0"#, r#"{"uri": "a%20b.png"}"#);
        let [plain, turned] = [TextureSlot::Emissive, TextureSlot::Normal]
            .map(|slot| model.assets().materials()[0].texture(slot).unwrap());
        assert_eq!(
            (plain.image, plain.uv_set, turned.uv_set, plain.transform),
            (turned.image, 0, 1, Default::default())
        );
        assert!(turned.transform.to_affine().transform_point2(Vec2::X).abs_diff_eq(Vec2::new(1.0, -2.0), 1e-6));
        let sampler = plain.sampler;
        assert_eq!(
            (sampler.mag_filter, sampler.mip_filter, sampler.wrap_u),
            (Filter::Nearest, None, Wrap::ClampToEdge)
        );
    }

    #[test]
    fn images_are_known_by_content_and_unused_ones_are_not_read() {
        let model =
            textured(EMISSIVE, r#""source": 1"#, r#"{"uri": "gone.png"}, {"bufferView": 0, "mimeType": "image/jpeg"}"#);
        assert_eq!(model.assets().images()[0].pixels().unwrap().width(), 1);
        assert_warns(&model, &[]);
    }

    #[test]
    fn a_missing_or_broken_image_empties_its_slot_with_a_warning() {
        for (image, mention) in [
            (r#"{"uri": "gone.png"}"#, "gone.png not found"),
            (r#"{"uri": "data:image/png;base64,AAAA"}"#, "cannot be decoded"),
            (r#"{"uri": "data:image/png;base64,*"}"#, "base64"),
            ("{}", "neither"),
        ] {
            let model = textured(EMISSIVE, r#""source": 0"#, image);
            assert_eq!(model.assets().materials()[0].textures().count(), 0);
            assert_warns(&model, &[mention]);
        }
    }

    #[test]
    fn the_fallback_serves_when_an_extensions_image_cannot() {
        let texture = r#""source": 0, "extensions": {"EXT_texture_webp": {"source": 1}}"#;
        let model = textured(EMISSIVE, texture, r#"{"uri": "a b.png"}, {"uri": "gone.webp"}"#);
        assert_eq!(model.assets().images()[0].name, "a b.png");
        assert_warns(&model, if cfg!(feature = "webp") { &["gone.webp"] } else { &[] });
    }

    #[test]
    fn specular_glossiness_becomes_a_dielectric_of_infinite_index() {
        let material = r#""extensions": {"KHR_materials_pbrSpecularGlossiness":
            {"diffuseFactor": [1, 0, 0, 1], "diffuseTexture": {"index": 0}, "glossinessFactor": 0.75}}"#;
        let model = textured(material, r#""source": 0"#, r#"{"bufferView": 0}"#);
        let material = &model.assets().materials()[0];
        assert_eq!((material.base_color, material.metallic, material.roughness), ([1.0, 0.0, 0.0, 1.0], 0.0, 0.25));
        assert!(material.texture(TextureSlot::BaseColor).is_some());
        assert_eq!((material.ior, material.specular_color), (0.0, [1.0; 3]));
        assert_warns(&model, &[]);
    }

    #[test]
    fn our_own_extension_gives_the_tint_mask_and_dither() {
        let own = r#""extensions": {"RIGWORK_material": {"lodDither": true, "tintMaskTexture": {"index": 0, "texCoord": 1}}}"#;
        let model = textured(own, r#""source": 0"#, r#"{"bufferView": 0}"#);
        let material = &model.assets().materials()[0];
        assert_eq!(material.texture(TextureSlot::TintMask).unwrap().uv_set, 1);
        assert!(material.lod_dither && material.extras.is_empty());
    }
}
