//! A specular-glossiness material is drawn as the metal that it describes.

use glam::Vec3;
use rigwork_scene::{Loader, Material, Mesh, Model, ModelBuilder, Node, NodePart, Scene, View, shapes};
use rigwork_vulkan::{Lighting, PictureChannel};

use crate::{picture, validated};

/// One texel of (255, 188, 0, 128): in linear terms a specular colour of (1, 0.5, 0), and half glossy.
const TEXEL: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR4nGP4v4ehAQAGtQI8HnznCAAAAABJRU5ErkJggg==";

/// A model with no nodes and one material, whose metallic-roughness fallback is blue.
fn glossy(members: &str) -> Model {
    let file = format!(
        r#"{{"asset": {{"version": "2.0"}}, "images": [{{"uri": "data:image/png;base64,{TEXEL}"}}],
        "textures": [{{"source": 0}}], "materials": [{{"pbrMetallicRoughness": {{"baseColorFactor": [0, 0, 1, 1]}},
        "extensions": {{"KHR_materials_pbrSpecularGlossiness": {{"diffuseFactor": [0, 0, 0, 1], {members}}}}}}}]}}"#
    );
    Loader::new().load_bytes(file.as_bytes(), "glossy.gltf").unwrap()
}

fn ball(material: &Material, images: &[rigwork_scene::Image]) -> Scene {
    let mut builder = ModelBuilder::new();
    for image in images {
        builder.add_image(image.clone());
    }
    let mesh = builder.add_mesh(Mesh::new(shapes::sphere(1.0, 24)).unwrap());
    let part = NodePart::new(mesh, builder.add_material(material.clone()));
    builder.add_node(Node::new("ball").with_part(part));
    let mut scene = Scene::new();
    scene.add(builder.build().unwrap().instance());
    scene
}

#[test]
fn its_factors_and_texture_win_over_the_fallback_and_survive_export() {
    let mut metal = Material::new("").with_base_color([1.0, 0.5, 0.0, 1.0]);
    metal.metallic = 1.0;
    metal.roughness = 0.6;
    validated(32, PictureChannel::Shaded, |renderer| {
        renderer.settings_mut().lighting = Lighting::Reference;
        let mut view = View::looking_at(Vec3::new(1.0, 2.0, 2.0), Vec3::ZERO);
        let expected = picture(renderer, &ball(&metal, &[]), &mut view);
        for members in [
            r#""specularFactor": [1, 0.5, 0], "glossinessFactor": 0.4"#,
            r#""specularGlossinessTexture": {"index": 0}, "glossinessFactor": 0.8"#,
        ] {
            let loaded = glossy(members);
            let converted = Loader::new().load_bytes(loaded.to_glb().unwrap().bytes(), "copy.glb").unwrap();
            for assets in [loaded.assets(), converted.assets()] {
                let drawn = picture(renderer, &ball(&assets.materials()[0], assets.images()), &mut view);
                let worst = drawn.rgba().iter().zip(expected.rgba()).map(|(a, b)| a.abs_diff(*b)).max();
                assert!(worst <= Some(3), "{members} is {worst:?} steps off");
            }
        }
    });
}
