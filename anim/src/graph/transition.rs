//! The ways from one state to another.

use super::Condition;

/// How a [`Transition`] gets from one pose to the next.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
#[non_exhaustive]
pub enum Blend {
    /// As [`Animator::crossfade`](crate::Animator::crossfade).
    #[default]
    Crossfade,
    /// As [`Animator::inertialize`](crate::Animator::inertialize).
    Inertial,
}

/// Which transitions may start while one is still fading.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
#[non_exhaustive]
pub enum Interruption {
    /// Any that leaves the new state.
    #[default]
    Always,
    /// Those of them with a higher priority.
    ByPriority,
    /// None.
    Never,
}

/// A way from one state of a layer to another.
///
/// It is taken at the start of an update in which its conditions hold and its exit time has come. The layer is in the
/// new state from then on, while the old one fades out. A layer takes at most one transition in an update.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Transition {
    /// The state that it leaves. A machine stands for every state inside it, and `None` for any state. Neither leads to
    /// a state that the layer is in already.
    pub from: Option<String>,
    /// The state that it enters. For a machine, that leads on to its entry.
    pub to: String,
    /// All must hold.
    pub conditions: Vec<Condition>,
    /// How far the state that is left must have played, in cycles: 1 is its end. With conditions, a loop is left only
    /// as it passes this share of a cycle, in any cycle. A cycle of a state that has no length is one second.
    pub exit_time: Option<f32>,
    /// In seconds.
    pub fade: f32,
    /// The kind of fade.
    pub blend: Blend,
    /// Whether the new state starts [in step](crate::Animator::crossfade_in_step) with the old one.
    pub in_step: bool,
    /// The share of the new state's clip that is skipped, from 0 to 1. Without one a clip starts at its beginning, unless
    /// it is a loop that is still fading out.
    pub start: Option<f32>,
    /// Of several that could be taken, the highest is. Among equals it is the first listed.
    pub priority: i32,
    /// What may cut its fade short.
    pub interruption: Interruption,
    /// Whether only [`travel`](crate::Animator::travel) takes it.
    pub travel_only: bool,
}

impl Transition {
    /// A crossfade over `fade` seconds. Without a condition or an exit time, it is taken at once.
    pub fn new(from: impl Into<String>, to: impl Into<String>, fade: f32) -> Self {
        Self { from: Some(from.into()), ..Self::from_any(to, fade) }
    }

    /// As [`new`](Self::new), from every other state of the layer.
    pub fn from_any(to: impl Into<String>, fade: f32) -> Self {
        Self {
            from: None,
            to: to.into(),
            conditions: Vec::new(),
            exit_time: None,
            fade,
            blend: Blend::default(),
            in_step: false,
            start: None,
            priority: 0,
            interruption: Interruption::default(),
            travel_only: false,
        }
    }

    /// With one more condition.
    #[must_use]
    pub fn when(mut self, condition: Condition) -> Self {
        self.conditions.push(condition);
        self
    }

    /// With an [`exit_time`](Self::exit_time).
    #[must_use]
    pub fn with_exit_time(self, cycles: f32) -> Self {
        Self { exit_time: Some(cycles), ..self }
    }

    /// With another kind of fade.
    #[must_use]
    pub fn with_blend(self, blend: Blend) -> Self {
        Self { blend, ..self }
    }

    /// Starting the new state in step with the old one.
    #[must_use]
    pub fn keeping_step(self) -> Self {
        Self { in_step: true, ..self }
    }

    /// With a [`start`](Self::start).
    #[must_use]
    pub fn with_start(self, share: f32) -> Self {
        Self { start: Some(share), ..self }
    }

    /// With a [`priority`](Self::priority).
    #[must_use]
    pub fn with_priority(self, priority: i32) -> Self {
        Self { priority, ..self }
    }

    /// With another rule for interruption.
    #[must_use]
    pub fn with_interruption(self, interruption: Interruption) -> Self {
        Self { interruption, ..self }
    }

    /// Taken by [`travel`](crate::Animator::travel) alone.
    #[must_use]
    pub fn only_for_travel(self) -> Self {
        Self { travel_only: true, ..self }
    }
}
