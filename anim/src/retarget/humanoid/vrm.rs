//! A humanoid from the roles that a VRM or VRMA file states.

use rigwork_scene::{Avatar, NodeId, Nodes};

use super::words::{FINGERS, SIDES, finger_role};
use super::{Humanoid, Limb, Trunk};

pub(super) fn humanoid(avatar: &Avatar, nodes: &Nodes) -> Option<Humanoid> {
    let bone = |name: &str| avatar.bone(name).filter(|&node| nodes.get(node).is_ok());
    let chain = |names: &[&str]| names.iter().filter_map(|name| bone(name)).collect();
    let limbs = |parts: [&str; 5]| {
        let [left, right] = SIDES.map(|side| {
            let [collar, upper, lower, end, toes] = parts.map(|part| bone(&format!("{side}{part}")));
            Some(Limb { collar, upper: upper?, lower: lower?, end, toes })
        });
        Some([left?, right?])
    };

    let mut roles = vec!["jaw".to_owned(), "leftEye".to_owned(), "rightEye".to_owned()];
    for side in 0..SIDES.len() {
        roles.extend((0..FINGERS.len()).flat_map(|finger| (0..3).map(move |joint| finger_role(side, finger, joint))));
    }
    let details: Vec<(String, NodeId)> =
        roles.into_iter().filter_map(|role| bone(&role).map(|node| (role, node))).collect();

    Some(Humanoid {
        trunk: Trunk {
            hips: bone("hips")?,
            spine: chain(&["spine", "chest", "upperChest"]),
            neck: chain(&["neck"]),
            head: bone("head"),
        },
        arms: limbs(["Shoulder", "UpperArm", "LowerArm", "Hand", ""])?,
        legs: limbs(["", "UpperLeg", "LowerLeg", "Foot", "Toes"])?,
        details,
    })
}
