//! Clocks, fades and events: which clips play, where they are and how much each counts. Nothing here poses.

mod blend_space;
mod clock;
mod event;
mod fade;
mod library;
mod mixer;

pub use blend_space::BlendSpace;
pub(crate) use blend_space::SpaceState;
pub use clock::LoopMode;
pub(crate) use clock::Travel;
pub use event::{Event, EventKind};
pub(crate) use event::{Marker, events_of};
pub(crate) use fade::Fade;
pub(crate) use library::{ClipSettings, Library, Settings};
pub(crate) use mixer::{Mixer, Voice};
