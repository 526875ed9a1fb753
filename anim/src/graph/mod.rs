//! State machines that choose what an [`Animator`](crate::Animator) plays.
//!
//! A [`Description`] is plain data, written in code or read from JSON. [`Graph::new`] checks it against a rig, and any
//! number of animators then [run](crate::Animator::set_graph) that one graph, each with its own parameters.
//!
//! ```
//! use rigwork_anim::graph::{Condition, Description, Layer, Parameter, State, Transition};
//!
//! let base = Layer::new("Base")
//!     .with_states([State::clip("Standing", "Idle"), State::clip("Moving", "Walk")])
//!     .with_transitions([
//!         Transition::new("Standing", "Moving", 0.2).when(Condition::above("speed", 0.1)),
//!         Transition::new("Moving", "Standing", 0.3).when(Condition::below("speed", 0.1)),
//!     ]);
//! let description = Description::new([Parameter::new("speed", 0.0)], [base]);
//! ```

mod compile;
mod condition;
mod description;
#[cfg(feature = "json")]
mod json;
mod plan;
mod route;
mod run;
mod saved;
mod transition;

pub use condition::{Comparison, Condition, Parameter, ParameterSelector, Value};
pub use description::{ClipMarker, Description, Layer, Motion, State};
pub use plan::Graph;
pub(crate) use plan::{Index, Source};
pub use run::Status;
pub(crate) use run::{GraphRun, Move, Request};
pub use transition::{Blend, Interruption, Transition};
