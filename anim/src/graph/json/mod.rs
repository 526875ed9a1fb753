//! A description as JSON. The manual's page on animation lists the keys.

mod located;
mod read;
mod write;

use super::{Blend, Comparison, Interruption, Value};
use crate::{LayerBlend, LoopMode};

/// Raised when an older reader would misread a file.
const VERSION: u64 = 1;

/// What each choice is called in a file.
type Words<T> = &'static [(&'static str, T)];

const TYPES: Words<Value> = &[
    ("float", Value::Float(0.0)),
    ("int", Value::Int(0)),
    ("bool", Value::Bool(false)),
    ("trigger", Value::Trigger(false)),
];
const LAYER_BLENDS: Words<LayerBlend> = &[
    ("override", LayerBlend::Override),
    ("additive", LayerBlend::Additive),
    ("additive_from_rest", LayerBlend::AdditiveFromRest),
];
const LOOP_MODES: Words<LoopMode> =
    &[("loop", LoopMode::Loop), ("once", LoopMode::Once), ("ping_pong", LoopMode::PingPong)];
const BLENDS: Words<Blend> = &[("crossfade", Blend::Crossfade), ("inertial", Blend::Inertial)];
const INTERRUPTIONS: Words<Interruption> =
    &[("always", Interruption::Always), ("by_priority", Interruption::ByPriority), ("never", Interruption::Never)];
const COMPARISONS: Words<Comparison> = &[
    ("==", Comparison::Equal),
    ("!=", Comparison::NotEqual),
    ("<", Comparison::Below),
    ("<=", Comparison::AtMost),
    (">", Comparison::Above),
    (">=", Comparison::AtLeast),
];
