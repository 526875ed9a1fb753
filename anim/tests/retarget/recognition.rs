use rigwork_anim::Retarget;
use rigwork_anim::glam::{Quat, Vec3, vec3};
use rigwork_scene::Model;

use crate::person::Person;

const TRUNK: [&str; 5] = ["Hips", "Spine", "Spine1", "Neck", "Head"];
const LIMBS: [&str; 8] = ["Shoulder", "Arm", "ForeArm", "Hand", "UpLeg", "Leg", "Foot", "ToeBase"];

/// `names` lists the trunk and then the limbs, where `#` stands for one of `sides`.
fn named(names: &str, sides: [&str; 2]) -> Person {
    let names: Vec<_> = names.split(',').collect();
    Person::new().renamed(|role| {
        let part = role.trim_start_matches("Left").trim_start_matches("Right");
        let index = TRUNK.iter().chain(&LIMBS).position(|known| *known == part).unwrap();
        names[index].replace('#', sides[usize::from(role.starts_with("Right"))])
    })
}

/// For each matched bone of `target`, its role and its leader's.
fn matches(source: &Person, target: &Person) -> Vec<(String, String)> {
    let pairs = Retarget::by_roles(&source.model(), &target.model()).matched_bones().into_iter();
    pairs
        .map(|(leader, bone)| (target.bones[bone.index()].role.clone(), source.bones[leader.index()].role.clone()))
        .collect()
}

#[track_caller]
fn assert_all_roles_match(target: &Person) {
    let source = Person::new();
    for matches in [matches(&source, target), matches(target, &source)] {
        let is_right = matches.len() == source.bones.len() && matches.iter().all(|(bone, leader)| bone == leader);
        assert!(is_right, "with {:?}: {matches:?}", target.bones[6].name);
    }
}

#[test]
fn the_usual_names_give_the_roles() {
    let long = ["Left", "Right"];
    let conventions = [
        ("Hips,Spine,Chest,Neck,Head,#Shoulder,#UpperArm,#LowerArm,#Hand,#UpperLeg,#LowerLeg,#Foot,#Toes", long),
        ("Hips,Chest,Chest2,Neck,Head,#Collar,#Shoulder,#Elbow,#Wrist,#Hip,#Knee,#Ankle,#Toe", long),
        (
            "pelvis,spine_01,spine_02,neck_01,head,clavicle_#,upperarm_#,lowerarm_#,hand_#,thigh_#,calf_#,foot_#,ball_#",
            ["l", "r"],
        ),
        (
            "root,lowerback,thorax,lowerneck,head,#clavicle,#humerus,#radius,#wrist,#femur,#tibia,#foot,#toes",
            ["l", "r"],
        ),
        ("Pelvis,Spine1,Spine2,Neck,Head,#_Collar,#_Shoulder,#_Elbow,#_Wrist,#_Hip,#_Knee,#_Ankle,#_Foot", ["L", "R"]),
        (
            "DEF-spine,DEF-spine.001,DEF-spine.002,DEF-spine.003,DEF-spine.004,DEF-shoulder.#,DEF-upper_arm.#,\
             DEF-forearm.#,DEF-hand.#,DEF-thigh.#,DEF-shin.#,DEF-foot.#,DEF-toe.#",
            ["L", "R"],
        ),
    ];
    let decorations: [fn(&str) -> String; 4] = [
        |name| format!("mixamorig1{name}"),
        |name| format!("mixamorig:{name}_01"),
        |name| format!("Bip01 {name}"),
        |name| name.to_uppercase(),
    ];
    let by_convention = conventions.map(|(names, sides)| named(names, sides));
    for person in by_convention.into_iter().chain(decorations.map(|name| Person::new().renamed(name))) {
        // Lying down, so that the shape cannot help.
        assert_all_roles_match(&person.moved(|bone| vec3(bone.position.x, bone.position.z, -bone.position.y)));
    }
}

#[test]
fn the_shape_gives_the_roles_where_names_do_not() {
    for quarter_turns in 0..4 {
        let turn = Quat::from_rotation_y(quarter_turns as f32 * std::f32::consts::FRAC_PI_2);
        assert_all_roles_match(
            &Person::new().renamed(|_| String::new()).with_odd_axes().moved(|bone| turn * bone.position),
        );
    }
}

#[test]
fn matching_by_name_alone_guesses_no_role() {
    let unnamed = Person::new().renamed(|_| String::new());
    assert!(Retarget::new(&Person::new().model(), &unnamed.model()).matched_bones().is_empty());
}

#[test]
fn a_four_legged_animal_is_no_humanoid() {
    let on_all_fours = Person::new().renamed(|_| String::new()).moved(|bone| match bone.position {
        arm if arm.x.abs() > 0.15 => vec3(0.1 * arm.x.signum(), 1.2 - 1.5 * arm.x.abs(), 0.6),
        trunk if trunk.y > 1.0 => vec3(trunk.x, 1.0, trunk.y - 1.0),
        leg => leg,
    });
    assert!(!Retarget::by_roles(&Person::new().model(), &on_all_fours.model()).is_humanoid());
}

#[test]
fn spines_and_fingers_pair_up_whatever_their_number() {
    let mut source = Person::new();
    source.add_chain(Some("LeftHand"), "LeftHand", &[("Pinky1", [0.8, 1.5, 0.0]), ("Pinky2", [0.83, 1.5, 0.0])]);
    let mut target = Person::new().renamed(|role| format!("x_{role}"));
    target.insert_above("Spine1", "Abdomen", Vec3::Y * 1.15);
    target.insert_above("Spine1", "Waist", Vec3::Y * 1.2);
    target.add_chain(
        Some("LeftHand"),
        "",
        &[("little_metacarpal_l", [0.77, 1.5, 0.0]), ("little_01_l", [0.8, 1.5, 0.0])],
    );

    let leader = |matches: &[(String, String)], role: &str| {
        matches.iter().find(|(bone, _)| bone == role).map(|(_, leader)| leader.clone())
    };
    let longer = matches(&source, &target);
    let roles = ["Spine", "Abdomen", "Waist", "Spine1", "little_01_l"];
    assert_eq!(
        roles.map(|role| leader(&longer, role).unwrap()),
        ["Spine", "Spine", "Spine1", "Spine1", "LeftHandPinky1"]
    );
    assert_eq!(leader(&longer, "little_metacarpal_l"), None);
    let shorter = matches(&target, &source);
    assert_eq!(["Spine", "Spine1"].map(|role| leader(&shorter, role).unwrap()), ["Abdomen", "Spine1"]);
}

#[test]
fn pairs_made_by_hand_make_a_humanoid_of_what_was_not_recognised() {
    let source = Person::new();
    let lying = source
        .clone()
        .renamed(|_| String::new())
        .moved(|bone| Vec3::from_array([0, 2, 1].map(|axis| bone.position[axis])));
    let target: Model = lying.model();
    let mut retarget = Retarget::by_roles(&source.model(), &target);
    assert!(!retarget.is_humanoid());
    for bone in &source.bones {
        retarget = retarget.with_pair(&bone.name, lying.id(&bone.role)).unwrap();
    }
    assert!(retarget.is_humanoid());
}
