//! Clocks, fades and events: which clips play, where they are and how much each counts. Nothing here poses.

mod blend_space;
mod clock;
mod event;
mod fade;
mod library;
mod mixer;
mod settings;
mod step;
mod stored;
mod voice;
mod warp;

pub use blend_space::BlendSpace;
pub(crate) use blend_space::{FURTHEST_POSITION, SpaceLayout, SpaceState};
pub use clock::LoopMode;
pub(crate) use clock::Travel;
pub(crate) use event::events_of;
pub use event::{Event, EventKind};
pub(crate) use fade::Fade;
pub(crate) use library::Library;
pub(crate) use mixer::{Cue, Mixer};
pub(crate) use settings::{ClipSettings, Marker, Settings, check_loop_range};
pub(crate) use voice::Voice;
pub(crate) use warp::Timing;
