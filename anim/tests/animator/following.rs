use rigwork_anim::glam::{Quat, Vec3};
use rigwork_anim::{Mat3x4, Rig, Transform};
use rigwork_scene::{Model, ModelBuilder, Node, NodeId};

use crate::puppet::*;

/// It has only the spine and the head, under a root of its own, and a plume.
fn helmet() -> Model {
    let mut builder = ModelBuilder::new();
    let mut parent =
        builder.add_node(Node::new("Armature").with_transform(Transform::from_rotation(Quat::from_rotation_x(1.0))));
    for name in ["Spine", "Head", "Plume"] {
        parent =
            builder.add_node(Node::new(name).with_parent(parent).with_transform(Transform::from_translation(Vec3::Y)));
    }
    builder.build().unwrap()
}

#[test]
fn armour_takes_the_placement_and_the_bones_of_its_wearer_and_carries_riders() {
    let model = model();
    let helmet = helmet();
    let mut crowd = Crowd::default();
    let worn = crowd.scene.add(helmet.instance());
    crowd.animators.attach(worn, &Rig::new(&helmet));
    let hero = crowd.add(&model, &Rig::new(&model), "Corner");
    let feather = crowd.scene.add(model.instance());
    crowd.animator(hero).start("Bow", 1.0, 0.0).unwrap();
    crowd.animators.set_storing_poses(false);
    crowd.animators.follow_skeleton(worn, hero).unwrap();
    crowd.animators.attach_to_bone(feather, worn, "Plume", Mat3x4::IDENTITY).unwrap();
    assert!(crowd.animators.follow_skeleton(hero, worn).is_err());

    let world =
        |crowd: &Crowd, id, bone| crowd.animators.get(id).unwrap().world_transform(bone, &crowd.scene[id]).unwrap();
    let frame = |crowd: &mut Crowd, x: f32| {
        crowd.scene[hero].set_position(Vec3::X * x);
        crowd.advance(0.3);
        assert!(world(crowd, worn, "Head").abs_diff_eq(&world(crowd, hero, "Head"), 1e-4));
        assert_near(
            crowd.scene[feather].placement().translation(),
            world(crowd, hero, "Head").transform_point(Vec3::Y),
        );
    };
    frame(&mut crowd, 1.0);
    assert_eq!(allocation_counter::measure(|| frame(&mut crowd, 2.0)).count_total, 0);

    crowd.scene.remove(hero);
    crowd.advance(0.1);
    let head = crowd.animators.get(worn).unwrap().local_transform(NodeId::new(2), &crowd.scene[worn]).unwrap();
    assert_eq!(head, Transform::from_translation(Vec3::Y));
    assert!(!crowd.animators.stop_following(worn));
}
