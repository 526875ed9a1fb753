//! A skeleton described by where its joints are, from which models of any naming, axes and proportions are made.

use rigwork_anim::glam::{Quat, Vec3, vec3};
use rigwork_anim::{Animator, Interpolation, Mat3x4, Retarget, RigOptions, Transform};
use rigwork_scene::{Channel, Clip, Model, ModelBuilder, Node, NodeId, Property, Skin};

#[derive(Clone)]
pub struct Bone {
    /// What tests call it: its Mixamo name, if it has one.
    pub role: String,
    pub name: String,
    pub parent: Option<String>,
    /// In model space.
    pub position: Vec3,
}

#[derive(Clone)]
pub struct Person {
    /// Parents first.
    pub bones: Vec<Bone>,
    /// Whether each bone gets axes of its own.
    pub has_odd_axes: bool,
    pub has_skin: bool,
}

impl Person {
    /// In a T-pose, facing +Z, with legs 0.8 long.
    pub fn new() -> Self {
        let mut person = Self { bones: Vec::new(), has_odd_axes: false, has_skin: true };
        person.add_chain(
            None,
            "",
            &[("Hips", [0.0, 1.0, 0.0]), ("Spine", [0.0, 1.1, 0.0]), ("Spine1", [0.0, 1.3, 0.0])],
        );
        person.add_chain(Some("Spine1"), "", &[("Neck", [0.0, 1.55, 0.0]), ("Head", [0.0, 1.65, 0.0])]);
        for (side, x) in [("Left", 1.0), ("Right", -1.0)] {
            let arm = [("Shoulder", 0.05), ("Arm", 0.2), ("ForeArm", 0.5), ("Hand", 0.75)];
            person.add_chain(Some("Spine1"), side, &arm.map(|(name, out)| (name, [out * x, 1.5, 0.0])));
            let leg = [("UpLeg", 0.9, 0.0), ("Leg", 0.5, 0.0), ("Foot", 0.1, 0.0), ("ToeBase", 0.0, 0.15)];
            person.add_chain(Some("Hips"), side, &leg.map(|(name, y, z)| (name, [0.1 * x, y, z])));
        }
        person
    }

    pub fn add_chain(&mut self, parent: Option<&str>, prefix: &str, joints: &[(&str, [f32; 3])]) {
        let mut parent = parent.map(str::to_owned);
        for &(name, position) in joints {
            let role = format!("{prefix}{name}");
            let parent = parent.replace(role.clone());
            self.bones.push(Bone { name: role.clone(), role, parent, position: position.into() });
        }
    }

    /// Puts a new bone between `child` and its parent.
    pub fn insert_above(&mut self, child: &str, role: &str, position: Vec3) {
        let index = self.id(child).index();
        let parent = self.bones[index].parent.replace(role.into());
        self.bones.insert(index, Bone { role: role.into(), name: role.into(), parent, position });
    }

    pub fn id(&self, role: &str) -> NodeId {
        NodeId::new(self.bones.iter().position(|bone| bone.role == role).unwrap_or_else(|| panic!("no {role}")))
    }

    pub fn moved(mut self, position: impl Fn(&Bone) -> Vec3) -> Self {
        for bone in &mut self.bones {
            bone.position = position(bone);
        }
        self
    }

    pub fn renamed(mut self, name: impl Fn(&str) -> String) -> Self {
        for bone in &mut self.bones {
            bone.name = name(&bone.role);
        }
        self
    }

    pub fn with_odd_axes(self) -> Self {
        Self { has_odd_axes: true, ..self }
    }

    pub fn without_skin(self) -> Self {
        Self { has_skin: false, ..self }
    }

    fn global(&self, id: NodeId) -> Mat3x4 {
        let turns = if self.has_odd_axes { id.index() as f32 + 1.0 } else { 0.0 };
        let rotation = Quat::from_scaled_axis(vec3(1.0, -0.7, 0.4) * turns);
        Transform { translation: self.bones[id.index()].position, rotation, scale: Vec3::ONE }.into()
    }

    pub fn model(&self) -> Model {
        let mut builder = ModelBuilder::new();
        let ids = (0..self.bones.len()).map(NodeId::new);
        for (id, bone) in ids.clone().zip(&self.bones) {
            let mut node = Node::new(&bone.name);
            node.parent = bone.parent.as_deref().map(|parent| self.id(parent));
            let above = node.parent.map_or(Mat3x4::IDENTITY, |parent| self.global(parent));
            node.transform = Transform::from_matrix_lossy(&(above.try_inverse().unwrap() * self.global(id)));
            builder.add_node(node);
        }
        if self.has_skin {
            let inverse_binds = ids.clone().map(|id| self.global(id).try_inverse().unwrap()).collect();
            builder.add_skin(Skin::new("", ids.collect(), inverse_binds));
        }
        builder.build().unwrap()
    }

    /// A second of keys at 30 a second, for a person with plain axes. `hips` gives their position at a time.
    pub fn clip(&self, hips: impl Fn(f32) -> Vec3, turns: &[(&str, &dyn Fn(f32) -> Quat)]) -> Clip {
        let times: Vec<f32> = (0..=30).map(|key| key as f32 / 30.0).collect();
        let channel = |role, property, values: Vec<f32>| {
            Channel::new(self.id(role), property, Interpolation::Linear, &times[..], values)
        };
        let mut channels = vec![channel(
            "Hips",
            Property::Translation,
            times.iter().flat_map(|&time| hips(time).to_array()).collect(),
        )];
        for (role, turn) in turns {
            channels.push(channel(
                role,
                Property::Rotation,
                times.iter().flat_map(|&time| turn(time).to_array()).collect(),
            ));
        }
        Clip::new("Motion", channels)
    }

    /// Walks forward while it bows, raises a knee and bends an arm.
    pub fn dance(&self, standing: Vec3, unit: f32) -> Clip {
        self.clip(
            |time| (standing + vec3(0.1, 0.0, 0.5) * time) * unit,
            &[
                ("Hips", &|time| Quat::from_rotation_y(0.6 * time)),
                ("Spine", &|time| Quat::from_rotation_x(0.5 * time)),
                ("Head", &|time| Quat::from_rotation_y(-time)),
                ("LeftArm", &|time| Quat::from_rotation_z(-time)),
                ("LeftForeArm", &|time| Quat::from_rotation_y(-1.5 * time)),
                ("RightUpLeg", &|time| Quat::from_rotation_x(-1.2 * time)),
                ("RightLeg", &|time| Quat::from_rotation_x(1.5 * time)),
            ],
        )
    }
}

/// Every node's place in model space at `time`.
pub fn pose(model: &Model, clip: Clip, time: f32) -> Vec<Mat3x4> {
    let mut builder = ModelBuilder::new();
    for node in model.nodes().iter() {
        builder.add_node(node.to_node());
    }
    let id = builder.add_clip(clip);
    let model = builder.build().unwrap();
    let mut animator = Animator::new(&RigOptions::new().with_clip_error(0.0).prepare(&model));
    let mut instance = model.instance();
    animator.play(id).unwrap();
    animator.update(time, &mut instance).unwrap();
    instance.nodes().globals().to_vec()
}

/// The pose of `target` at `time` of a clip of `source`.
pub fn borrowed_pose(source: &Model, clip: &Clip, target: &Model, time: f32) -> Vec<Mat3x4> {
    let retarget = Retarget::by_roles(source, target);
    assert!(retarget.is_humanoid());
    pose(target, retarget.clip(clip).unwrap(), time)
}

#[track_caller]
pub fn assert_near(actual: Vec3, expected: Vec3, what: &str) {
    assert!(actual.abs_diff_eq(expected, 1e-3), "{what} is at {actual}, not {expected}");
}
