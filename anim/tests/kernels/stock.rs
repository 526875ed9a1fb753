//! Makes a random model, and keeps its keys for the oracle.

use fastrand::Rng;
use rigwork_anim::glam::Quat;
use rigwork_anim::{Interpolation, MorphTarget, TrackTarget};
use rigwork_scene::{
    Channel, Clip, Geometry, Material, Mesh, Model, ModelBuilder, Node, NodeId, NodePart, PrimitiveMode, Property,
};

use crate::oracle::Oracle;
use crate::random;
use crate::reference::Keys;

pub const CLIPS: usize = 6;
pub const MORPHS: usize = 18;
/// It has no parent, gives the root motion, and has the mesh with morph targets.
pub const ROOT: usize = 0;

/// A random model, with the keys of its clips.
pub struct Stock {
    pub model: Model,
    pub rest: Oracle,
    pub clips: Vec<Vec<Keys>>,
}

fn random_clip(rng: &mut Rng, joint_count: usize) -> Vec<Keys> {
    let steps = [4, 16, 1 << 16][rng.usize(..3)];
    let mut clip = random::clip(rng, joint_count, 0, steps);
    // The root walks and turns about +Y, so that the oracle knows its motion without measuring.
    clip.retain(|keys| keys.target.joint() != Some(ROOT));
    let mut add = |target, values| {
        clip.push(Keys { target, interpolation: Interpolation::Linear, times: vec![0.0, 0.7, 2.0], values })
    };
    let tilt = random::rotation(rng);
    add(TrackTarget::Translation(ROOT), (0..9).map(|_| random::number(rng)).collect());
    add(
        TrackTarget::Rotation(ROOT),
        (0..3).flat_map(|_| (Quat::from_rotation_y(random::number(rng)) * tilt).to_array()).collect(),
    );
    if rng.bool() {
        add(
            TrackTarget::MorphWeights { first: 0, count: MORPHS },
            (0..3 * MORPHS).map(|_| random::number(rng)).collect(),
        );
    }
    clip
}

fn channel(Keys { target, interpolation, times, values }: &Keys) -> Channel {
    let property = match target {
        TrackTarget::Translation(_) => Property::Translation,
        TrackTarget::Rotation(_) => Property::Rotation,
        TrackTarget::Scale(_) => Property::Scale,
        _ => Property::MorphWeights,
    };
    Channel::new(NodeId::new(target.joint().unwrap_or(ROOT)), property, *interpolation, &times[..], &values[..])
}

impl Stock {
    pub fn new(rng: &mut Rng, joint_count: usize) -> Self {
        let mut builder = ModelBuilder::new();
        let material = builder.add_material(Material::new(""));
        let mut rest = Oracle { parents: Vec::new(), locals: Vec::new(), weights: vec![0.0; MORPHS] };
        for joint in 0..joint_count {
            let mut geometry =
                Geometry::new(PrimitiveMode::Triangles, (0..3).map(|_| random::vector(rng).into()).collect());
            let morph = |_| MorphTarget::new("", vec![(random::vector(rng) * 0.1).into(); 3]);
            geometry.morph_targets = (0..if joint == ROOT { MORPHS } else { 0 }).map(morph).collect();
            let mut node = Node::new("").with_transform(random::transform(rng));
            node.parent = (joint != ROOT && rng.u8(..20) > 0).then(|| NodeId::new(rng.usize(joint / 3..joint)));
            // Joints that draw nothing, or little, take other places in the skeleton.
            if joint == ROOT || rng.u8(..4) > 0 {
                node.parts.push(NodePart::new(builder.add_mesh(Mesh::new(geometry).unwrap()), material));
            }
            rest.parents.push(node.parent.map(NodeId::index));
            rest.locals.push(node.transform.into());
            builder.add_node(node);
        }
        let clips: Vec<_> = (0..CLIPS).map(|_| random_clip(rng, joint_count)).collect();
        for clip in &clips {
            builder.add_clip(Clip::new("", clip.iter().map(channel).collect()));
        }
        Self { model: builder.build().unwrap(), rest, clips }
    }

    pub fn random_joint(&self, rng: &mut Rng) -> usize {
        rng.usize(..self.rest.locals.len())
    }
}
