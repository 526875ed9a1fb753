use rigwork_scene::glam::Vec3;
use rigwork_scene::*;

use crate::fixtures::*;

fn origin(nodes: &Nodes, id: NodeId) -> Vec3 {
    nodes.get(id).unwrap().global().translation()
}

#[test]
fn editing_one_instance_changes_no_other() {
    let model = chain();
    let mut edited = model.instance();
    let other = model.instance();
    let mut nodes = edited.nodes_mut();
    nodes.transform_mut(ARM).unwrap().translation.x = 5.0;
    nodes.set_name(HAND, "claw").unwrap();
    nodes.set_part_enabled(BODY, 0, false).unwrap();
    drop(nodes);
    let snapshot = edited.clone();
    edited.nodes_mut().remove(ARM).unwrap();

    assert_eq!(origin(snapshot.nodes(), HAND), Vec3::new(5.0, 2.0, 0.0));
    assert_eq!((snapshot.nodes().find("claw"), snapshot.nodes().layout().parts(0).len()), (Some(HAND), 1));
    for untouched in [other.nodes(), model.nodes()] {
        assert_eq!(origin(untouched, HAND), Vec3::new(1.0, 2.0, 0.0));
        assert_eq!((untouched.find("hand"), untouched.layout().parts(0).len()), (Some(HAND), 2));
    }
}

#[test]
fn posing_keeps_the_topology_shared_and_renaming_keeps_the_pose() {
    let model = chain();
    let mut posed = model.instance();
    let mut renamed = model.instance();
    posed.nodes_mut().transforms_mut()[1].scale = Vec3::splat(2.0);
    renamed.nodes_mut().set_name(ARM, "wing").unwrap();
    let shares = |instance: &ModelInstance| {
        let own = instance.nodes();
        let original = model.nodes();
        (own.topology_stamp() == original.topology_stamp(), own.pose_stamp() == original.pose_stamp())
    };
    assert_eq!((shares(&posed), shares(&renamed)), ((true, false), (false, true)));
}

#[test]
fn model_nodes_reach_later_instances_and_assets_reach_all() {
    let mut model = chain();
    let early = model.instance();
    assert_eq!(early.bounds().max, Vec3::new(2.0, 3.0, 0.0));
    model.nodes_mut().remove(HAND).unwrap();
    model.edit_material(PAINT, |material| material.roughness = 0.25).unwrap();
    let mut taller = triangle();
    taller.positions[2][1] = 10.0;
    model.replace_mesh(MESH, Mesh::new(taller).unwrap()).unwrap();

    assert_eq!((early.nodes().len(), model.instance().nodes().len()), (3, 2));
    assert_eq!(early.assets().materials()[0].roughness, 0.25);
    assert_eq!(early.bounds().max, Vec3::new(2.0, 12.0, 0.0));
}

#[test]
fn ids_are_never_reused() {
    let mut model = chain();
    let mut nodes = model.nodes_mut();
    nodes.remove(ARM).unwrap();
    assert_eq!(nodes.add(Node::new("tail").with_parent(BODY)).unwrap(), NodeId::new(3));
    assert_eq!(nodes.set_visible(HAND, false).unwrap_err().to_string(), "there is no node 2");
    drop(nodes);
    model.validate().unwrap();
}

#[test]
fn a_matrix_wins_until_cleared() {
    let mut instance = chain().instance();
    instance.nodes_mut().set_matrix(ARM, Some(Mat3x4::from_translation(Vec3::Z))).unwrap();
    instance.nodes_mut().transform_mut(ARM).unwrap().translation.x = 9.0;
    assert_eq!(origin(instance.nodes(), HAND), Vec3::new(0.0, 2.0, 1.0));
    instance.nodes_mut().set_matrix(ARM, None).unwrap();
    assert_eq!(origin(instance.nodes(), HAND), Vec3::new(9.0, 2.0, 0.0));
}

#[test]
fn reparenting_moves_a_subtree_and_refuses_a_cycle() {
    let mut model = chain();
    assert_eq!(model.nodes_mut().set_parent(BODY, Some(HAND)).unwrap_err().kind(), ErrorKind::Invalid);
    model.nodes_mut().set_parent(HAND, None).unwrap();
    model.nodes_mut().set_parent(BODY, Some(HAND)).unwrap();
    model.validate().unwrap();
    assert_eq!(origin(model.nodes(), ARM), Vec3::new(1.0, 2.0, 0.0));
    assert_eq!(model.nodes().layout().parts(0).len(), 2);
}

#[test]
fn hiding_a_node_hides_its_descendants() {
    let mut instance = chain().instance();
    instance.nodes_mut().set_visible(ARM, false).unwrap();
    let hand = instance.nodes().get(HAND).unwrap();
    assert!(hand.is_visible() && !hand.is_shown());
    assert_eq!(instance.bounds().max, Vec3::new(1.0, 1.0, 0.0));
}

#[test]
fn a_joint_in_use_cannot_be_removed() {
    let mut model = skinned();
    let part = model.nodes().get(BODY).unwrap().parts()[0].clone();
    let mut nodes = model.nodes_mut();
    let refusal = nodes.remove(ARM).unwrap_err().to_string();
    assert_eq!(refusal, "cannot remove node 1: node 1 is a joint of a skin that is in use");
    nodes.remove_part(BODY, 0).unwrap();
    nodes.remove(ARM).unwrap();
    assert_eq!(nodes.add_part(BODY, part).unwrap_err().to_string(), "node 0: there is no node 1");
}

#[test]
fn a_new_part_gets_morph_weights() {
    let mut model = skinned();
    let mut nodes = model.nodes_mut();
    nodes.node_morph_weights_mut(BODY).unwrap()[0] = 0.5;
    assert_eq!(nodes.add_part(HAND, NodePart::new(MESH, PAINT)).unwrap(), 0);
    nodes.node_morph_weights_mut(HAND).unwrap()[0] = -1.0;
    drop(nodes);
    model.validate().unwrap();
    assert_eq!(model.nodes().morph_weights(), [0.5, -1.0]);
    assert_eq!((model.bounds().min.z, model.bounds().max.z), (-3.0, 1.5));
}

#[test]
fn a_replacement_mesh_must_fit_existing_poses() {
    let refusal = skinned().replace_mesh(MESH, Mesh::new(triangle()).unwrap()).unwrap_err();
    assert_eq!(refusal.to_string(), "mesh 0 has 1 morph targets, and its replacement has 0");
}

#[test]
fn a_subtree_instance_keeps_what_moves_it() {
    let hand = chain().instance_of(HAND).unwrap();
    assert_eq!(hand.nodes().layout().parts(0).len(), 1);
    assert_eq!(hand.bounds().min, Vec3::new(1.0, 2.0, 0.0));

    let mut model = skinned();
    let prop =
        model.nodes_mut().add(Node::new("prop").with_parent(HAND).with_part(NodePart::new(MESH, PAINT))).unwrap();
    let body = model.instance_of(BODY).unwrap();
    assert_eq!(body.nodes().layout().slot_nodes(), [ARM, HAND]);
    assert!(body.nodes().get(prop).is_err() && body.nodes().get(HAND).unwrap().children().is_empty());
}

#[test]
fn appending_shifts_every_reference() {
    let mut model = chain();
    let mut rider = skinned();
    let channel = Channel::new(HAND, Property::Scale, Interpolation::Step, [0.0], [2.0; 3]);
    rider.add_clip(Clip::new("", vec![channel])).unwrap();
    assert_eq!(model.append(&rider, Some(HAND)).unwrap(), NodeId::new(3));
    model.validate().unwrap();

    let part = model.nodes().layout().parts(0).last().unwrap();
    assert_eq!((part.node.index(), part.mesh.index(), part.material.index(), part.skinned), (3, 1, 1, true));
    assert_eq!(model.assets().skins()[0].joints, [NodeId::new(4), NodeId::new(5)]);
    assert_eq!(origin(model.nodes(), NodeId::new(5)), Vec3::new(1.0, 2.0, 0.0));
    let clip = &model.assets().clips()[0];
    assert_eq!(clip.name, "Animation 0");
    assert_eq!(clip.channels[0].target, ChannelTarget::Node { node: NodeId::new(5), property: Property::Scale });
}

#[test]
fn a_variant_picks_the_slot_and_an_override_fills_it() {
    let mut builder = builder_with(triangle());
    let [gold, rust] = ["gold", "rust"].map(|name| builder.add_material(Material::new(name)));
    let deluxe = builder.add_variant("deluxe");
    let mut part = NodePart::new(MESH, PAINT);
    part.variants.push((deluxe, gold));
    builder.add_node(Node::new("body").with_part(part));
    let mut model = checked(builder);
    let part = &model.nodes().layout().parts(0)[0].clone();

    let mut instance = model.instance();
    instance.set_material(gold, Some(rust)).unwrap();
    assert_eq!(instance.material_of(part), PAINT);
    instance.set_variant(model.assets().find_variant("deluxe")).unwrap();
    assert_eq!(instance.material_of(part), rust);
    instance.set_material(gold, None).unwrap();
    assert_eq!(instance.material_of(part), gold);
    assert!(instance.set_material(PAINT, Some(MaterialId::new(3))).is_err());

    model.apply_variant(deluxe).unwrap();
    assert_eq!(model.nodes().layout().parts(0)[0].material, gold);
}

#[test]
fn scene_ids_outlive_other_removals_and_never_come_back() {
    let model = chain();
    let mut scene = Scene::new();
    let [first, second] = [1.0, 2.0].map(|x| scene.add(model.instance().at(Vec3::X * x)));
    assert!(scene.remove(first).is_some());
    let third = scene.add(model.instance());
    assert_eq!(third.index(), first.index());
    assert!(scene.get(first).is_none() && scene.remove(first).is_none());
    assert_eq!((scene[InstanceId::from_bits(second.to_bits())].placement().translation().x, scene.len()), (2.0, 2));
    scene.clear();
    assert!(scene.is_empty() && scene.get(third).is_none());

    // No id that was not given out finds an empty slot.
    for generation in 0..5 {
        let made_up = InstanceId::from_bits(generation << 32 | third.index() as u64);
        assert!(scene.get(made_up).is_none() && scene.get_mut(made_up).is_none());
    }
    let later = [(); 2].map(|()| scene.add(model.instance()));
    assert!([first, second, third].iter().all(|id| !later.contains(id) && scene.get(*id).is_none()));
}

#[test]
fn instances_that_are_edited_alike_share_one_topology() {
    let model = chain();
    let [mut first, mut second] = [model.instance(), model.instance()];
    let stamp = |instance: &ModelInstance| instance.nodes().topology_stamp();
    first.nodes_mut().set_visible(HAND, false).unwrap();
    let hidden = stamp(&first);
    first.nodes_mut().set_part_enabled(BODY, 0, false).unwrap();

    // The same edits, in the other order and through one guard.
    let mut nodes = second.nodes_mut();
    nodes.set_part_enabled(BODY, 0, false).unwrap();
    nodes.set_visible(HAND, false).unwrap();
    assert!(!nodes.get(HAND).unwrap().is_visible());
    drop(nodes);
    assert_eq!(stamp(&first), stamp(&second));
    assert!(second.nodes().layout().parts(0).is_empty());

    // Undoing them leads through a state that no instance holds any more, and back to the model's.
    second.nodes_mut().set_part_enabled(BODY, 0, true).unwrap();
    assert_eq!((stamp(&second), second.nodes().layout().parts(0).len()), (hidden, 1));
    second.nodes_mut().set_visible(HAND, true).unwrap();
    assert_eq!(stamp(&second), model.nodes().topology_stamp());
    assert!(first.nodes().layout().parts(0).is_empty());

    let [arm, same_arm, hand] = [ARM, ARM, HAND].map(|root| model.instance_of(root).unwrap());
    assert_eq!(stamp(&arm), stamp(&same_arm));
    assert!(hand.nodes().get(ARM).is_ok() && stamp(&hand) != model.nodes().topology_stamp());
    first.nodes_mut().set_name(ARM, "wing").unwrap();
    second.nodes_mut().set_name(ARM, "wing").unwrap();
    assert_ne!(stamp(&first), stamp(&second));
}

#[test]
fn a_written_pose_is_the_instances_own_and_is_measured_anew() {
    let model = chain();
    let mut instance = model.instance();
    for height in [5.0, 9.0] {
        let stamp = instance.nodes().pose_stamp();
        let top = instance.bounds().max.y;
        rigwork_scene::internal::write_pose(&mut instance).globals[HAND.index()] = moved(0.0, height, 0.0).into();
        assert!(instance.nodes().pose_stamp() != stamp && top < height);
        assert_eq!(instance.bounds().max.y, height + 1.0);
    }
    assert_eq!(model.bounds().max.y, 3.0);
}

/// Measuring each part of each copy would take hours.
#[test]
fn the_bounds_of_many_parts_in_many_copies_take_their_sum_in_time() {
    let mut node = rigwork_scene::Node::new("");
    node.parts = vec![rigwork_scene::NodePart::new(MESH, PAINT); 100_000];
    node.copies = (0..100_000).map(|x| moved(x as f32, 0.0, 0.0)).collect();
    let mut builder = builder_with(triangle());
    builder.add_node(node);
    assert_eq!(builder.build().unwrap().bounds().max, Vec3::new(100_000.0, 1.0, 0.0));
}
