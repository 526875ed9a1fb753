//! The `KHR_materials_*` extensions as fields, in and out.

use rigwork_scene::{Material, Model};

use crate::fixture::{Fixture, assert_warns};

const COAT: &str = "KHR_materials_clearcoat";

fn with_extensions(extensions: &str) -> Model {
    Fixture::default()
        .load(&format!(r#""extensionsRequired": ["{COAT}"], "materials": [{{"extensions": {{{extensions}}}}}]"#))
}

#[test]
fn an_extension_fills_the_fields_without_a_warning_and_keeps_its_text() {
    let model = with_extensions(&format!(r#""{COAT}": {{"clearcoatFactor": 1}}, "KHR_materials_volume": {{}}"#));
    let mut expected = Material::new("");
    expected.metallic = 1.0;
    expected.clearcoat = 1.0;
    let material = &model.assets().materials()[0];
    assert_eq!(*material, expected);
    assert_eq!(material.extras.extension(COAT), Some(r#"{"clearcoatFactor": 1}"#));
    assert_warns(&model, &[]);
}

#[test]
fn a_faulty_member_keeps_its_default_and_is_named() {
    let model = with_extensions(
        r#""KHR_materials_sheen": {"sheenColorFactor": [1, 1], "sheenRoughnessFactor": 0.5, "sheenColorTexture":
        {"index": 7}}, "KHR_materials_ior": {"ior": NaN}, "KHR_materials_volume": {"attenuationDistance": 0}"#,
    );
    let material = &model.assets().materials()[0];
    assert_eq!((material.sheen_color, material.sheen_roughness, material.ior), ([0.0; 3], 0.5, 1.5));
    assert_eq!(material.attenuation_distance, f32::INFINITY);
    assert_warns(&model, &["/materials/0/extensions/KHR_materials_ior/ior", "sheenColorFactor", "sheenColorTexture"]);
}

#[cfg(feature = "export")]
mod export {
    use rigwork_scene::{Extras, Loader, MaterialFactor, MaterialId, ModelBuilder};

    use super::*;

    /// The text of the coat in the file that `model` is saved as, which names it at most once.
    fn written_coat(model: &Model) -> Option<String> {
        let glb = model.to_glb().unwrap();
        assert!(String::from_utf8_lossy(glb.bytes()).matches(&format!("\"{COAT}\":")).count() <= 1);
        let copy = Loader::new().strict(true).load_bytes(glb.bytes(), "copy.glb").unwrap();
        copy.assets().materials()[0].extras.extension(COAT).map(str::to_owned)
    }

    fn built(material: Material) -> Model {
        let mut builder = ModelBuilder::new();
        builder.add_material(material);
        builder.build().unwrap()
    }

    #[test]
    fn every_factor_comes_back() {
        let mut material = Material::new("all");
        for (step, &factor) in (1_u8..).zip(MaterialFactor::ALL) {
            let least = if matches!(factor, MaterialFactor::Ior | MaterialFactor::IridescenceIor) { 1.0 } else { 0.0 };
            // These three are written with their textures.
            if !factor.name().ends_with("normal_scale") && factor != MaterialFactor::OcclusionStrength {
                material.factor_mut(factor).fill(least + f32::from(step) / 64.0);
            }
        }
        let glb = built(material.clone()).to_glb().unwrap();
        assert_eq!(glb.warnings(), []);
        assert_eq!(
            Loader::new().strict(true).load_bytes(glb.bytes(), "all.glb").unwrap().assets().materials(),
            [material]
        );
    }

    #[test]
    fn whichever_of_the_fields_and_the_text_was_edited_is_written() {
        let edited = |change: &dyn Fn(&mut Material)| {
            let mut model =
                with_extensions(&format!(r#""{COAT}": {{"clearcoatFactor": 1, "extras": {{"brand": 2}}}}"#));
            model.edit_material(MaterialId::new(0), change).unwrap();
            written_coat(&model)
        };
        assert_eq!(edited(&|_| {}).unwrap(), r#"{"clearcoatFactor":1,"extras":{"brand":2}}"#);
        assert_eq!(
            edited(&|material| material.clearcoat = 0.5).unwrap(),
            r#"{"clearcoatFactor":0.5,"extras":{"brand":2}}"#
        );
        assert_eq!(edited(&|material| material.extras = Extras::default()), None);
        let replace = |material: &mut Material| {
            material.extras = Extras::default();
            material.extras.add_extension(COAT, r#"{"clearcoatFactor":0.25}"#);
        };
        assert_eq!(edited(&replace).unwrap(), r#"{"clearcoatFactor":0.25}"#);

        let mut material = Material::new("by hand");
        replace(&mut material);
        assert_eq!(written_coat(&built(material.clone())).unwrap(), r#"{"clearcoatFactor":0.25}"#);
        material.clearcoat = 0.75;
        assert_eq!(written_coat(&built(material)).unwrap(), r#"{"clearcoatFactor":0.75}"#);
    }
}
