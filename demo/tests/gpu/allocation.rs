//! A warm frame allocates nothing in scene, anim or the renderer.

use glam::{Vec2, Vec3};
use rigwork_anim::{Animators, Rig};
use rigwork_scene::{AlphaMode, Brush, Material, Mesh, Model, ModelBuilder, Node, NodePart, Scene, View, shapes};
use rigwork_scene::{Lamp, Light, LightKind, MaterialFactor, Parameter};
use rigwork_vulkan::{AmbientOcclusion, Background, Ground, PictureChannel, Posing};

use crate::validated;

/// A pane of glass with two levels of detail that dither.
fn pane() -> Model {
    let mut builder = ModelBuilder::new();
    let mut glass = Material::new("glass").with_base_color([1.0, 1.0, 1.0, 0.5]);
    glass.alpha_mode = AlphaMode::Blend;
    glass.lod_dither = true;
    let glass = builder.add_material(glass);
    builder.add_material(Material::new("board"));
    let [fine, coarse] =
        [4, 1].map(|segments| builder.add_mesh(Mesh::new(shapes::plane(Vec2::ONE, segments)).unwrap()));
    builder.add_node(Node::new("pane").with_part(NodePart::new(fine, glass).with_level(coarse, glass)));
    builder.build().unwrap()
}

#[test]
fn a_warm_frame_allocates_nothing() {
    let character = rigwork::character();
    let pane = pane();
    let rig = Rig::new(&character);
    let mut scene = Scene::new();
    let mut animators = Animators::new();
    let slots = ["glass", "board"].map(|name| pane.assets().find_material(name).unwrap());
    for index in 0..9 {
        let spot = Vec3::new((index % 3) as f32 - 1.0, 0.0, (index / 3) as f32 - 1.0);
        let animator = animators.attach(scene.add(character.instance().at(spot)), &rig);
        animator.play("Walk").unwrap();
        animator.crossfade("Run", 10.0).unwrap();
        let mut instance = pane.instance().at(spot + Vec3::Y);
        match index % 3 {
            0 => instance.set_material(slots[0], Some(slots[1])).unwrap(),
            1 => assert!(instance.paint(&Brush::new(spot, 5.0, [1.0, 0.0, 0.0, 1.0])).unwrap() > 0),
            _ => {}
        }
        instance
            .set_parameter(Parameter::Material(slots[0], MaterialFactor::Transmission), &[0.1 * index as f32])
            .unwrap();
        scene.add(instance);
    }
    let spot = Light::new(LightKind::Spot { inner_angle: 0.2, outer_angle: 0.5 });
    scene.lamps_mut().add(Lamp::new(spot).at(Vec3::Y * 3.0).with_shadow());
    validated(32, PictureChannel::Shaded, |renderer| {
        renderer.settings_mut().ground = Some(Ground::default());
        renderer.settings_mut().background = Background::Environment;
        renderer.settings_mut().ambient_occlusion = Some(AmbientOcclusion::default());
        renderer.settings_mut().motion = true;
        renderer.settings_mut().ids = true;
        let mut view = View::looking_at(Vec3::new(0.0, 3.0, 7.0), Vec3::ZERO);
        view.lod.transition_frames = 2;
        let mut run = || {
            for step in 0..6 {
                view.lod.forced_level = Some(step / 3);
                animators.advance(0.02, &mut scene).unwrap();
                renderer.settings_mut().posing = if step < 4 { Posing::Gpu } else { Posing::Cpu };
                let mut frame = renderer.begin(&scene, &mut view).unwrap();
                animators.write_recipes(frame.recipes());
                animators.evaluate(frame.poses());
                frame.draw().unwrap();
                assert_eq!(renderer.stats().visible, 18);
            }
        };
        let counts = [(); 3].map(|()| allocation_counter::measure(&mut run).count_total);
        assert!(counts[0] > 0 && counts[2] == 0, "{counts:?}");
    });
}
