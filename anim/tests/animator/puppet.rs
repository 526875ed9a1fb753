//! A small model whose poses can be worked out in the head.
//!
//! Root, at the origin, carries Hips at a height of 1. Those carry Spine and then Head, each 0.5 higher, and a straight
//! leg: Thigh 0.2 to the side, then Shin and Foot, each 0.5 lower. Prop stands alone. Head and Prop have a morph
//! target called Smile, and Head also has Blink, at 0.25 by default.

use std::f32::consts::FRAC_PI_2;

use rigwork_anim::glam::{Quat, Vec3};
use rigwork_anim::{Animator, Animators, EventKind, Interpolation, Mat3x4, MorphTarget, Rig, Transform};
use rigwork_scene::{
    Channel, Clip, Geometry, InstanceId, Material, Mesh, Model, ModelBuilder, ModelInstance, Node, NodeId, NodePart,
    PoseRequest, PoseTargets, PrimitiveMode, Property, Scene,
};

pub const ROOT: NodeId = NodeId::new(0);
pub const HIPS: NodeId = NodeId::new(1);
pub const SPINE: NodeId = NodeId::new(2);
pub const HEAD: NodeId = NodeId::new(3);
pub const THIGH: NodeId = NodeId::new(4);
pub const SHIN: NodeId = NodeId::new(5);
pub const FOOT: NodeId = NodeId::new(6);
pub const PROP: NodeId = NodeId::new(7);

pub const BONES: [(&str, Option<NodeId>, [f32; 3]); 8] = [
    ("Root", None, [0.0; 3]),
    ("Hips", Some(ROOT), [0.0, 1.0, 0.0]),
    ("Spine", Some(HIPS), [0.0, 0.5, 0.0]),
    ("Head", Some(SPINE), [0.0, 0.5, 0.0]),
    ("Thigh", Some(HIPS), [0.2, 0.0, 0.0]),
    ("Shin", Some(THIGH), [0.0, -0.5, 0.0]),
    ("Foot", Some(SHIN), [0.0, -0.5, 0.0]),
    ("Prop", None, [0.0; 3]),
];

/// Evenly spaced keys over `seconds`.
pub fn channel<const N: usize>(node: NodeId, property: Property, seconds: f32, keys: &[[f32; N]]) -> Channel {
    let times: Vec<_> = (0..keys.len()).map(|key| seconds * key as f32 / (keys.len() - 1).max(1) as f32).collect();
    Channel::new(node, property, Interpolation::Linear, times, keys.as_flattened())
}

pub fn slide(node: NodeId, seconds: f32, keys: &[[f32; 3]]) -> Channel {
    channel(node, Property::Translation, seconds, keys)
}

pub fn turn(node: NodeId, seconds: f32, axis: Vec3, angles: &[f32]) -> Channel {
    let keys: Vec<_> = angles.iter().map(|&angle| Quat::from_axis_angle(axis, angle).to_array()).collect();
    channel(node, Property::Rotation, seconds, &keys)
}

fn clips() -> Vec<Clip> {
    vec![
        // Prop's X is the time.
        Clip::new("Slide", vec![slide(PROP, 2.0, &[[0.0; 3], [2.0, 0.0, 0.0]])]),
        // Prop's Y is four times the time.
        Clip::new("Lift", vec![slide(PROP, 1.0, &[[0.0; 3], [0.0, 4.0, 0.0]])]),
        // One radian a second.
        Clip::new("Bow", vec![turn(SPINE, 1.0, Vec3::X, &[0.0, 1.0]), turn(THIGH, 1.0, Vec3::X, &[0.0, 1.0])]),
        // A single pose.
        Clip::new("Lean", vec![turn(SPINE, 0.0, Vec3::Z, &[0.8]), slide(PROP, 0.0, &[[0.0, 0.0, 8.0]])]),
        Clip::new("Grin", vec![channel(HEAD, Property::MorphWeights, 1.0, &[[0.0, 0.0], [1.0, 0.0]])]),
        // Two metres a second, with a bob.
        Clip::new("March", vec![slide(HIPS, 1.0, &[[0.0, 1.0, 0.0], [0.0, 1.5, 1.0], [0.0, 1.0, 2.0]])]),
        // One metre ahead and a quarter turn to the left.
        Clip::new(
            "Corner",
            vec![slide(HIPS, 1.0, &[[0.0, 1.0, 0.0], [0.0, 1.0, 1.0]]), turn(HIPS, 1.0, Vec3::Y, &[0.0, FRAC_PI_2])],
        ),
    ]
}

fn triangle(morphs: &[&str]) -> Mesh {
    let mut geometry = Geometry::new(PrimitiveMode::Triangles, vec![[0.0; 3], [0.1, 0.0, 0.0], [0.0, 0.1, 0.0]]);
    geometry.morph_targets = morphs.iter().map(|&name| MorphTarget::new(name, vec![[0.0, 0.3, 0.0]; 3])).collect();
    Mesh::new(geometry).unwrap()
}

pub fn model_with(clips: Vec<Clip>) -> Model {
    let mut builder = ModelBuilder::new();
    let material = builder.add_material(Material::new("plain"));
    for (name, parent, position) in BONES {
        let mut node = Node::new(name).with_transform(Transform::from_translation(position.into()));
        let (morphs, weights): (&[_], &[_]) = match name {
            "Head" => (&["Smile", "Blink"], &[0.0, 0.25]),
            "Prop" => (&["Smile"], &[]),
            _ => (&[], &[]),
        };
        (node.parent, node.morph_weights) = (parent, weights.to_vec());
        let part = NodePart::new(builder.add_mesh(triangle(morphs)), material);
        builder.add_node(node.with_part(part));
    }
    for clip in clips {
        builder.add_clip(clip);
    }
    builder.build().unwrap()
}

pub fn model() -> Model {
    model_with(clips())
}

/// One character, whose pose is kept in its nodes.
#[derive(Clone)]
pub struct Puppet {
    pub animator: Animator,
    pub instance: ModelInstance,
}

impl Puppet {
    pub fn new() -> Self {
        Self::of(&model())
    }

    pub fn of(model: &Model) -> Self {
        Self { animator: Animator::new(&Rig::new(model)), instance: model.instance() }
    }

    pub fn playing(clip: &str) -> Self {
        let mut puppet = Self::new();
        puppet.animator.play(clip).unwrap();
        puppet
    }

    pub fn step(&mut self, seconds: f32) -> &Self {
        self.animator.update(seconds, &mut self.instance).unwrap();
        self
    }

    pub fn local(&self, bone: NodeId) -> Transform {
        self.instance.nodes().transforms()[bone.index()]
    }

    pub fn world(&self, bone: NodeId) -> Mat3x4 {
        *self.instance.placement() * self.instance.nodes().globals()[bone.index()]
    }

    #[track_caller]
    pub fn assert_at(&self, bone: NodeId, expected: [f32; 3]) {
        assert_near(self.world(bone).translation(), expected);
    }

    #[track_caller]
    pub fn assert_turned(&self, bone: NodeId, expected: Quat) {
        let actual = self.local(bone).rotation;
        assert!(
            actual.abs_diff_eq(expected, 2e-4) || actual.abs_diff_eq(-expected, 2e-4),
            "{actual} is not {expected}"
        );
    }

    /// Head's Smile and Blink, and Prop's Smile.
    #[track_caller]
    pub fn assert_weights(&self, expected: [f32; 3]) {
        assert_near(Vec3::from_slice(self.instance.nodes().morph_weights()), expected);
    }
}

#[track_caller]
pub fn assert_near(actual: Vec3, expected: impl Into<Vec3>) {
    let expected = expected.into();
    assert!(actual.abs_diff_eq(expected, 3e-4), "{actual} is not {expected}");
}

/// Characters with a stand-in for a renderer.
#[derive(Default)]
pub struct Crowd {
    pub scene: Scene,
    pub animators: Animators,
    pub requests: Vec<PoseRequest>,
    pub palettes: Vec<Mat3x4>,
    pub weights: Vec<f32>,
}

impl Crowd {
    pub fn add(&mut self, model: &Model, rig: &Rig, clip: &str) -> InstanceId {
        let id = self.scene.add(model.instance());
        self.animators.attach(id, rig).play(clip).unwrap();
        id
    }

    pub fn animator(&mut self, id: InstanceId) -> &mut Animator {
        self.animators.get_mut(id).unwrap()
    }

    pub fn advance(&mut self, seconds: f32) {
        self.animators.advance(seconds, &mut self.scene).unwrap();
    }

    /// Asks for every pose that a renderer would, as if each character had this size on screen.
    pub fn draw(&mut self, screen_size: f32) {
        self.requests.clear();
        self.palettes.clear();
        self.weights.clear();
        for (id, instance) in self.scene.iter().filter(|(_, instance)| instance.animated_bounds().is_some()) {
            let layout = instance.nodes().layout();
            let palette_start = self.palettes.len();
            let weights_start = self.weights.len();
            self.requests.push(PoseRequest::new(id, palette_start, weights_start, screen_size));
            self.palettes.resize(palette_start + layout.palette_len(), Mat3x4::from_translation(Vec3::NAN));
            self.weights.resize(weights_start + layout.weight_count(), f32::NAN);
        }
        self.animators.evaluate(PoseTargets::new(
            &self.scene,
            &mut self.requests,
            &mut self.palettes,
            &mut self.weights,
        ));
    }

    /// The palette and the morph weights that a renderer would use.
    pub fn drawn(&self, id: InstanceId) -> (Vec<Mat3x4>, Vec<f32>) {
        let nodes = self.scene[id].nodes();
        match self.requests.iter().find(|request| request.instance == id && request.written) {
            Some(request) => (
                self.palettes[request.palette_start..][..nodes.layout().palette_len()].to_vec(),
                self.weights[request.weights_start..][..nodes.layout().weight_count()].to_vec(),
            ),
            None => (nodes.palette().collect(), nodes.morph_weights().to_vec()),
        }
    }

    /// Where a bone is drawn, in model space.
    pub fn drawn_at(&self, id: InstanceId, bone: NodeId) -> Vec3 {
        let slot = self.scene[id].nodes().layout().slot_nodes().iter().position(|&node| node == bone).unwrap();
        self.drawn(id).0[slot].translation()
    }
}

/// The names of the last update's events, with `+` before a state that was entered and `-` before one that was left.
pub fn event_names(animator: &Animator) -> Vec<String> {
    let name = |kind| match kind {
        EventKind::Enter(state) => format!("+{state}"),
        EventKind::Leave(state) => format!("-{state}"),
        EventKind::Marker(name) => name.to_owned(),
        other => format!("{other:?}"),
    };
    animator.events().map(|event| name(event.kind)).collect()
}

/// `count` bones called 0, 1 and so on, each `step` from the one before, with the first at the origin.
pub fn rope(count: usize, step: Vec3, clips: Vec<Clip>) -> Model {
    let mut builder = ModelBuilder::new();
    let part = NodePart::new(builder.add_mesh(triangle(&[])), builder.add_material(Material::new("plain")));
    for index in 0..count {
        let offset = Transform::from_translation(if index == 0 { Vec3::ZERO } else { step });
        let mut node = Node::new(index.to_string()).with_transform(offset).with_part(part.clone());
        node.parent = index.checked_sub(1).map(NodeId::new);
        builder.add_node(node);
    }
    for clip in clips {
        builder.add_clip(clip);
    }
    builder.build().unwrap()
}

/// Each component from -1 to 1.
pub fn random_vector(rng: &mut fastrand::Rng) -> Vec3 {
    Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0
}
