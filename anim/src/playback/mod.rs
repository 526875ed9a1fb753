//! Clocks, fades and events: which clips play, where they are and how much each counts. Nothing here poses.

mod blend_space;
mod clock;
mod event;
mod fade;
mod in_step;
mod layer_id;
mod library;
mod mixer;
mod saved;
mod settings;
mod voice;
mod warp;

pub use blend_space::BlendSpace;
pub(crate) use blend_space::{FURTHEST_POSITION, SpaceLayout, SpaceState};
pub use clock::LoopMode;
pub(crate) use clock::Sweep;
pub(crate) use event::events_of;
pub use event::{Event, EventKind};
pub(crate) use fade::Fade;
pub use layer_id::LayerId;
pub(crate) use library::Library;
pub(crate) use mixer::{Cue, Mixer};
pub(crate) use settings::{ClipSettings, Marker, Settings, check_loop_range};
pub(crate) use voice::Voice;
pub(crate) use warp::Timing;
