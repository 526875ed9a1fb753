//! The joints, and the measurements that the body and the clips share.

use glam::{Quat, Vec3, vec3};

/// The direction in which the left arm hangs at rest.
pub const ARM_DIRECTION: Vec3 = vec3(0.6, -0.8, 0.0);
/// The direction in which the left palm faces at rest.
pub const PALM_DIRECTION: Vec3 = vec3(-0.8, -0.6, 0.0);
pub const SHOULDER: Vec3 = vec3(0.135, 0.835, 0.0);
/// Distances from the shoulder.
pub const ELBOW: f32 = 0.175;
pub const WRIST: f32 = 0.335;
pub const HIP: Vec3 = vec3(0.092, 0.53, 0.0);
pub const KNEE: Vec3 = vec3(0.092, 0.315, 0.008);
pub const ANKLE: Vec3 = vec3(0.092, 0.1, 0.0);
pub const BALL_OF_FOOT: Vec3 = vec3(0.092, 0.02, 0.095);
/// The rearmost point of the sole.
pub const HEEL: Vec3 = vec3(0.092, 0.0, -0.078);
pub const EAR_ROOT: Vec3 = vec3(0.165, 1.255, -0.01);
pub const EAR_DIRECTION: Vec3 = vec3(0.56, 0.828, 0.028);
pub const TAIL_JOINTS: usize = 5;

/// One finger of the left hand.
pub struct Finger {
    pub name: &'static str,
    pub length: f32,
    /// Where it starts: along the arm from the wrist, and forward.
    start: [f32; 2],
    /// How far it points forward of the arm's direction.
    spread: f32,
}

pub const FINGERS: [Finger; 4] = [
    Finger { name: "Thumb", length: 0.062, start: [0.03, 0.03], spread: 1.3 },
    Finger { name: "Index", length: 0.066, start: [0.066, 0.028], spread: 0.25 },
    Finger { name: "Middle", length: 0.07, start: [0.072, -0.002], spread: -0.03 },
    Finger { name: "Little", length: 0.06, start: [0.064, -0.03], spread: -0.32 },
];

impl Finger {
    pub fn root(&self) -> Vec3 {
        SHOULDER + ARM_DIRECTION * (WRIST + self.start[0]) + Vec3::Z * self.start[1]
    }

    pub fn direction(&self) -> Vec3 {
        (ARM_DIRECTION + Vec3::Z * self.spread).normalize()
    }
}

/// The tail's centre line, from its root at 0 to its tip at 1.
pub fn tail_curve(along: f32) -> Vec3 {
    let [a, b, c, d] = [vec3(0.0, 0.56, -0.08), vec3(0.0, 0.4, -0.3), vec3(0.0, 0.47, -0.58), vec3(0.0, 0.84, -0.6)];
    // A cubic Bézier curve, by de Casteljau's construction.
    let middle = b.lerp(c, along);
    a.lerp(b, along).lerp(middle, along).lerp(middle.lerp(c.lerp(d, along), along), along)
}

/// Limbs are described for the left side, and mirrored for the right.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    /// The sign of X on this side.
    pub fn sign(self) -> f32 {
        if self == Self::Left { 1.0 } else { -1.0 }
    }

    pub fn point(self, left: Vec3) -> Vec3 {
        left.with_x(left.x * self.sign())
    }

    pub fn rotation(self, left: Quat) -> Quat {
        Quat::from_xyzw(left.x, left.y * self.sign(), left.z * self.sign(), left.w)
    }

    fn prefix(self) -> &'static str {
        if self == Self::Left { "Left" } else { "Right" }
    }
}

pub struct Joint {
    pub name: String,
    pub parent: Option<usize>,
    /// In model space, at rest.
    pub position: Vec3,
}

/// The indices of one side's joints, each chain from the body outward.
#[derive(Default)]
pub struct Limbs {
    pub ear: [usize; 2],
    /// Shoulder, upper arm, lower arm and hand.
    pub arm: [usize; 4],
    pub fingers: [[usize; 3]; FINGERS.len()],
    /// Upper leg, lower leg, foot and toes.
    pub leg: [usize; 4],
}

#[derive(Default)]
pub struct Skeleton {
    joints: Vec<Joint>,
    /// Hips, spine, chest, upper chest, neck and head.
    pub trunk: [usize; 6],
    pub tail: [usize; TAIL_JOINTS],
    limbs: [Limbs; 2],
}

impl Skeleton {
    pub fn new() -> Self {
        let mut skeleton = Self::default();
        let heights =
            [("Hips", 0.56), ("Spine", 0.63), ("Chest", 0.71), ("UpperChest", 0.79), ("Neck", 0.88), ("Head", 0.95)];
        skeleton.trunk = skeleton.add_chain(None, heights.map(|(name, height)| (name.to_owned(), Vec3::Y * height)));
        skeleton.limbs = Side::BOTH.map(|side| skeleton.add_limbs(side));
        let tail_joint = |index: usize| (format!("Tail{}", index + 1), tail_curve(index as f32 / TAIL_JOINTS as f32));
        skeleton.tail = skeleton.add_chain(Some(skeleton.hips()), std::array::from_fn(tail_joint));
        skeleton
    }

    pub fn joints(&self) -> &[Joint] {
        &self.joints
    }

    pub fn limbs(&self, side: Side) -> &Limbs {
        &self.limbs[side as usize]
    }

    pub fn hips(&self) -> usize {
        self.trunk[0]
    }

    pub fn head(&self) -> usize {
        self.trunk[5]
    }

    /// A joint's position relative to its parent's.
    pub fn offset(&self, joint: usize) -> Vec3 {
        let Joint { parent, position, .. } = self.joints[joint];
        position - parent.map_or(Vec3::ZERO, |parent| self.joints[parent].position)
    }

    fn add_limbs(&mut self, side: Side) -> Limbs {
        let sided = |(name, position): (&str, Vec3)| (format!("{}{name}", side.prefix()), side.point(position));
        let [hips, _, _, upper_chest, _, head] = self.trunk.map(Some);
        let on_arm = |distance: f32| SHOULDER + ARM_DIRECTION * distance;
        let collar = SHOULDER.with_x(0.04);
        let arm = [("Shoulder", collar), ("UpperArm", SHOULDER), ("LowerArm", on_arm(ELBOW)), ("Hand", on_arm(WRIST))];
        let arm = self.add_chain(upper_chest, arm.map(sided));
        let fingers = FINGERS.map(|finger| {
            let knuckle = |index: usize| {
                let position = finger.root() + finger.direction() * finger.length * index as f32 / 3.0;
                sided((&format!("{}{}", finger.name, index + 1), position))
            };
            self.add_chain(Some(arm[3]), std::array::from_fn(knuckle))
        });
        let leg = [("UpperLeg", HIP), ("LowerLeg", KNEE), ("Foot", ANKLE), ("Toes", BALL_OF_FOOT)];
        let ear = [("Ear", EAR_ROOT + EAR_DIRECTION * 0.04), ("EarTip", EAR_ROOT + EAR_DIRECTION * 0.14)];
        Limbs { arm, fingers, leg: self.add_chain(hips, leg.map(sided)), ear: self.add_chain(head, ear.map(sided)) }
    }

    /// Adds joints that each hang from the one before.
    fn add_chain<const N: usize>(&mut self, mut parent: Option<usize>, chain: [(String, Vec3); N]) -> [usize; N] {
        chain.map(|(name, position)| {
            self.joints.push(Joint { name, parent, position });
            *parent.insert(self.joints.len() - 1)
        })
    }
}
