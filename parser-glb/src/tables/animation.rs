//! Animations.

use std::borrow::Cow;

use super::{AccessorIndex, NodeIndex};
use crate::field::{json_enum, json_object};

json_object! {
    /// Channels that play together.
    Animation {
        /// A label, which need not be unique.
        "name" => name: Option<Cow<'a, str>>,
        /// What is animated.
        "channels" => channels: Vec<Channel<'a>>,
        /// The curves that the channels refer to.
        "samplers" => samplers: Vec<AnimationSampler<'a>>,
    }
}

json_object! {
    /// A curve applied to a property.
    Channel requires ["sampler", "target"] {
        /// A valid index into the animation's `samplers`.
        "sampler" => sampler: u32,
        /// The property.
        "target" => target: ChannelTarget<'a>,
    }
}

json_object! {
    /// An animated property. Skip a channel that has no `path`, or neither `node` nor `pointer`.
    ChannelTarget {
        /// The animated node.
        "node" => node: Option<NodeIndex>,
        /// Which of its properties; `None` if the file names an unknown one.
        "path" => path: Option<TargetPath>,
    }
    extensions {
        /// The JSON pointer of `KHR_animation_pointer`. It is not resolved here.
        "KHR_animation_pointer" / "pointer" => pointer: Option<Cow<'a, str>>,
    }
}

json_enum! {
    /// The properties that a channel can animate.
    TargetPath from str or warn {
        /// The node's translation.
        "translation" => Translation,
        /// The node's rotation.
        "rotation" => Rotation,
        /// The node's scale.
        "scale" => Scale,
        /// The weights of all the node's morph targets.
        "weights" => Weights,
        /// Whatever the target's `pointer` names.
        "pointer" => Pointer,
    }
}

json_object! {
    /// A curve.
    AnimationSampler requires ["input", "output"] {
        /// The scalar key times, in seconds.
        "input" => input: AccessorIndex,
        /// The keys' values.
        "output" => output: AccessorIndex,
        /// What happens between keys.
        "interpolation" => interpolation: Interpolation,
    }
}

json_enum! {
    /// What a curve does between keys.
    Interpolation from str or fail {
        /// Moves evenly; rotations take the short arc.
        "LINEAR" => Linear,
        /// Holds each key until the next.
        "STEP" => Step,
        /// A Hermite spline. Each key holds all in-tangents, then all values, then all out-tangents.
        "CUBICSPLINE" => CubicSpline,
    }
}
