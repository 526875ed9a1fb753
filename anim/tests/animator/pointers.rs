//! Channels that drive materials, lights, cameras, visibility and single morph weights.

use rigwork_anim::{Animator, Animators, LayerBlend, Rig};
use rigwork_scene::glam::Vec3;
use rigwork_scene::*;

const METAL: Parameter = Parameter::Material(MaterialId::new(0), MaterialFactor::Metallic);
const LAMP: NodeId = NodeId::new(0);

/// From one value to another over a second.
fn ramp(pointer: &str, from: &[f32], to: &[f32]) -> Channel {
    let mut channel = Channel::new(LAMP, Property::Scale, Interpolation::Linear, [0.0, 1.0], [from, to].concat());
    channel.target = ChannelTarget::Pointer(pointer.to_owned());
    channel
}

fn model() -> Model {
    let mut builder = ModelBuilder::new();
    let mut geometry = shapes::cuboid(Vec3::ONE);
    geometry.morph_targets = ["wide", "tall"].map(|name| MorphTarget::new(name, geometry.positions.clone())).into();
    let mut material = Material::new("shade");
    material.metallic = 0.2;
    let part = NodePart::new(builder.add_mesh(Mesh::new(geometry).unwrap()), builder.add_material(material));
    let mut lamp = Node::new("lamp").with_part(part);
    lamp.light = Some(builder.add_light(Light::new(LightKind::Point)));
    lamp.camera = Some(builder.add_camera(Camera::default()));
    lamp.morph_weights = vec![0.25, 0.0];
    builder.add_node(lamp);

    let metal = "/materials/0/pbrMetallicRoughness/metallicFactor";
    builder.add_clip(Clip::new("polish", vec![ramp(metal, &[0.0], &[1.0])]));
    builder.add_clip(Clip::new("dull", vec![ramp(metal, &[0.1], &[0.1])]));
    builder.add_clip(Clip::new("hide", vec![ramp("/nodes/0/extensions/KHR_node_visibility/visible", &[0.0], &[0.0])]));
    builder.add_clip(Clip::new("grow", vec![ramp("/nodes/0/weights/1", &[0.0], &[6.0])]));
    let shot = vec![
        ramp("/extensions/KHR_lights_punctual/lights/0/color", &[1.0, 0.0, 0.0], &[0.0, 0.0, 1.0]),
        ramp("/extensions/KHR_lights_punctual/lights/0/range", &[2.0], &[4.0]),
        ramp("/cameras/0/perspective/yfov", &[0.5], &[1.5]),
        ramp("/materials/9/emissiveFactor", &[0.0; 3], &[1.0; 3]),
        ramp("/materials/0/emissiveFactor", &[0.0], &[1.0]),
    ];
    builder.add_clip(Clip::new("shot", shot));
    builder.build().unwrap()
}

#[track_caller]
fn assert_metal(instance: &ModelInstance, expected: f32) {
    let [found, ..] = instance.parameter(METAL).unwrap();
    assert!((found - expected).abs() < 1e-5, "{found} is not {expected}");
}

#[test]
fn a_parameter_fades_blends_and_layers_and_then_follows_the_model_again() {
    let mut model = model();
    let mut animator = Animator::new(&Rig::new(&model));
    let mut instance = model.instance();
    animator.crossfade("polish", 1.0).unwrap();
    animator.update(0.5, &mut instance).unwrap();
    assert_metal(&instance, 0.5 * 0.2 + 0.5 * 0.5);

    animator.play("dull").unwrap();
    let layer = animator.add_layer(LayerBlend::Additive, None).unwrap();
    animator.layer_mut(layer).unwrap().play("polish").unwrap();
    animator.layer_mut(layer).unwrap().set_weight(0.5, 0.0).unwrap();
    animator.update(0.6, &mut instance).unwrap();
    assert_metal(&instance, 0.1 + 0.5 * 0.6);

    instance.set_parameter(METAL, &[0.9]).unwrap();
    animator.update(0.0, &mut instance).unwrap();
    assert_eq!(instance.parameters().collect::<Vec<_>>(), [(METAL, [0.9, 0.0, 0.0, 0.0])]);
    instance.clear_parameter(METAL);
    assert_metal(&instance, 0.4);

    animator.reset_to_rest_pose();
    animator.update(0.0, &mut instance).unwrap();
    model.edit_material(MaterialId::new(0), |material| material.metallic = 0.7).unwrap();
    assert_metal(&instance, 0.7);
}

#[test]
fn each_member_of_a_crowd_has_its_own_values_without_being_drawn() {
    let model = model();
    let rig = Rig::new(&model);
    let mut scene = Scene::new();
    let mut animators = Animators::new();
    animators.set_storing_poses(false);
    let ids = [0.25, 0.5].map(|speed| {
        let id = scene.add(model.instance());
        let animator = animators.attach(id, &rig);
        animator.set_speed(speed).and_then(|()| animator.play("polish")).unwrap();
        id
    });
    animators.advance(1.0, &mut scene).unwrap();
    assert_metal(&scene[ids[0]], 0.25);
    assert_metal(&scene[ids[1]], 0.5);
    assert_metal(&model.instance(), 0.2);
}

#[test]
fn lights_and_cameras_follow_and_channels_that_fit_nothing_are_passed_over() {
    let model = model();
    let mut animator = Animator::new(&Rig::new(&model));
    let mut instance = model.instance();
    animator.play("shot").and_then(|()| animator.update(0.5, &mut instance)).unwrap();
    let light = instance.light(LightId::new(0)).unwrap();
    assert_eq!((light.color, light.range, light.intensity), ([0.5, 0.0, 0.5], Some(3.0), 1.0));
    assert_eq!(instance.projection(CameraId::new(0)), Some(Projection::perspective(1.0)));
    assert_eq!(instance.parameters().count(), 3);
}

#[test]
fn a_node_is_hidden_from_halfway_through_a_fade_until_the_clip_stops() {
    let model = model();
    let mut animator = Animator::new(&Rig::new(&model));
    let mut instance = model.instance();
    let mut draws_after = |animator: &mut Animator, seconds| {
        animator.update(seconds, &mut instance).unwrap();
        !instance.nodes().layout().parts(0).is_empty()
    };
    animator.crossfade("hide", 1.0).unwrap();
    assert!(draws_after(&mut animator, 0.4));
    assert!(!draws_after(&mut animator, 0.2));
    animator.play("dull").unwrap();
    assert!(draws_after(&mut animator, 0.0));
}

#[test]
fn one_morph_weight_moves_alone_and_stays_inside_the_bounds() {
    let model = model();
    let mut scene = Scene::new();
    let mut animators = Animators::new();
    let id = scene.add(model.instance());
    animators.attach(id, &Rig::new(&model)).play("grow").unwrap();
    animators.advance(0.5, &mut scene).unwrap();
    let bounds = scene[id].animated_bounds().unwrap();
    animators.store_poses(&mut scene).unwrap();
    let [wide, tall] = *scene[id].nodes().morph_weights() else { panic!("there are two weights") };
    assert!(wide == 0.25 && (tall - 3.0).abs() < 1e-3, "{wide} and {tall}");
    assert!(bounds.radius >= Vec3::splat(0.5 * 4.25).length());
}

#[test]
fn setting_a_parameter_checks_it() {
    let mut instance = model().instance();
    let offset = Parameter::TextureOffset(MaterialId::new(0), TextureSlot::BaseColor);
    assert_eq!(instance.set_parameter(offset, &[0.0; 2]).unwrap_err().kind(), ErrorKind::NotFound);
    assert!(instance.set_parameter(METAL, &[0.0; 2]).is_err() && instance.set_parameter(METAL, &[f32::NAN]).is_err());
    assert_eq!(instance.parameters().count(), 0);
}

#[test]
fn playing_pointers_allocates_nothing_once_warm() {
    let model = model();
    let mut animator = Animator::new(&Rig::new(&model));
    let mut instance = model.instance();
    let mut run = || {
        for clip in ["polish", "hide", "shot"] {
            animator.play(clip).and_then(|()| animator.update(0.3, &mut instance)).unwrap();
            instance.set_parameter(METAL, &[0.5]).unwrap();
            instance.clear_parameter(METAL);
        }
    };
    let counts = [(); 3].map(|()| allocation_counter::measure(&mut run).count_total);
    assert!(counts[0] > 0 && counts[2] == 0, "{counts:?}");
}
